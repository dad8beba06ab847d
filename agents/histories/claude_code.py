"""Reads the lines of a Claude Code transcript as messages for `POST /messages`.

Pure, and quick to import: a hook runs it before each prompt. The lines may start anywhere in a transcript.
Claude Code keeps adding types of lines, so those that are not known here are passed over.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agents.conversations.parts import unread_types
from agents.histories.abridging import abridged, abridged_values, text_of
from agents.histories.records import Json, member, objects

_NOT_SAID = ("isSidechain", "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
# Claude Code, its hooks and an editor wrap in these tags what they add to the user's message.
_ADDED = re.compile(
    r"<(system-reminder|ide_[a-z_]+|local-command-[a-z]+|command-[a-z]+|bash-(?:input|stdout|stderr)"
    r"|[a-z-]+-hook|task-notification|teammate-message|cross-session-message|tick)(?: [^<>\n]*)?>"
)
_COMMAND = re.compile(r"<command-name>([^<]*)</command-name>")
# Older versions mark these with no flag.
_NOTICE = re.compile(
    r"\[Request interrupted by user|Caveat: The messages below were generated"
    r"|This session is being continued from a previous conversation|\w+ hook feedback:"
    r"|<(?:bash|local-command)-std(?:out|err)>"  # cut off before its closing tag
)
# Fields of a result that only confirms an edit of a file or of the tasks. The call tells what was done.
_RECEIPTS = {"structuredPatch", "newTodos"}
_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}  # the best first


def messages(lines: Iterable[Any]) -> list[Json]:
    """What was said in these decoded lines, on the branch that they end on."""
    return Transcript(lines).messages()


class _Exchange:
    """A prompt, and all that answers it."""

    def __init__(self, previous: "_Exchange | None", prompt: str | None = None) -> None:
        self.previous, self.prompt = previous, prompt
        self.messages: list[Json] = []
        self.answer: object = None  # the API's id of the first answer


class Transcript:
    """The lines of one session, which is stored under its `sessionId`.

    Each line names its parent, but parallel tools and hooks fork that tree too. Only a prompt starts another
    branch: after a rewind, it follows an earlier exchange than the last one.
    """

    def __init__(self, lines: Iterable[Any] = ()) -> None:
        self._start = self._last = _Exchange(None)
        self._exchanges: dict[str, _Exchange] = {}  # by the id of each line
        self._linked = False
        self.unread: list[str] = []  # the unknown type of each part whose words were left out
        self._titles: dict[tuple[str, str | None], str] = {}
        for line in lines:
            self.add(line)

    def add(self, line: Any) -> None:
        if not isinstance(line, dict):
            return
        kind, id = str(line.get("type")), _string(line, "uuid")
        if kind in _TITLES and (title := _string(line, _TITLES[kind])):
            self._titles[kind, _string(line, "leafUuid")] = title
        if id in self._exchanges or line.get("isSidechain"):  # a resumed session writes lines again
            return
        said = list(_said(line))
        self.unread += unread_types(member(line, "message").get("content"))
        parent = _string(line, "parentUuid")
        self._linked |= parent in self._exchanges
        # Compaction breaks the chain. What follows it goes on from where the session was.
        exchange = self._exchanges.get(parent or "", self._last)
        if kind == "user" and [message["role"] for message in said] == ["user"]:
            from_the_top = self._linked and line.get("parentUuid", "") is None
            exchange = self._last = _Exchange(self._start if from_the_top else exchange, id)
        elif kind == "assistant" and parent and parent == exchange.prompt:
            answer = member(line, "message").get("id")
            if answer != exchange.answer:  # it was generated again
                del exchange.messages[1:]
            exchange.answer = answer
        if id:
            self._exchanges[id] = exchange
        exchange.messages += (one | {"id": id, "occurred_at": _string(line, "timestamp")} for one in said)

    def messages(self) -> list[Json]:
        branch = [self._last]
        while previous := branch[-1].previous:
            branch.append(previous)
        return [message for exchange in reversed(branch) for message in exchange.messages]

    @property
    def title(self) -> str | None:
        """A file may open with the summaries of other sessions, which name a line that is not in it."""
        own = {
            kind: title for (kind, leaf), title in self._titles.items() if not leaf or leaf in self._exchanges
        }
        return next((own[kind] for kind in _TITLES if kind in own), None)


def _string(owner: Json, field: str) -> str | None:
    return value if isinstance(value := owner.get(field), str) and value else None


def _said(line: Json) -> Iterator[Json]:
    message, attachment = member(line, "message"), member(line, "attachment")
    if any(map(line.get, _NOT_SAID)) or message.get("model") == "<synthetic>":
        return
    if line.get("type") == "assistant":
        if parts := list(_answer(message.get("content"))):
            yield {"role": "assistant", "content": parts}
    elif line.get("type") == "user":
        is_receipt = not _RECEIPTS.isdisjoint(member(line, "toolUseResult"))
        for part in () if is_receipt else _parts(message.get("content")):
            if part.get("type") == "tool_result" and (
                text := _without_additions(text_of(part.get("content")))
            ):
                yield {
                    "role": "tool",
                    "tool_call_id": _string(part, "tool_use_id"),
                    "content": abridged(text),
                }
        yield from _prompt(line, message.get("content"))
    elif attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
        yield from _prompt(attachment, attachment.get("prompt"))  # typed while the agent was working


def _parts(content: Any) -> list[Json]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return objects(content)


def _answer(content: Any) -> Iterator[Json]:
    for part in _parts(content):
        if part.get("type") == "text" and (text := _string(part, "text")) and text != "(no content)":
            yield {"type": "text", "text": text}
        elif part.get("type") == "tool_use" and (tool := _string(part, "name")):
            arguments = abridged_values(part.get("input"))
            yield {"type": "tool_use", "id": _string(part, "id"), "name": tool, "input": arguments}


def _prompt(owner: Json, content: Any) -> Iterator[Json]:
    by_a_person = member(owner, "origin").get("kind", "human") == "human"
    if by_a_person and owner.get("promptSource") != "system" and not owner.get("isMeta"):
        typed = (
            _typed(_string(part, "text") or "") for part in _parts(content) if part.get("type") == "text"
        )
        if text := "\n".join(filter(None, typed)):
            yield {"role": "user", "content": text}


def _typed(text: str) -> str:
    """A slash command counts if words follow it."""
    if text.lstrip().startswith("<command-") and (command := _COMMAND.search(text)):
        words = text.partition("<command-args>")[2].partition("</command-args>")[0].strip()
        return words and f"{command[1]} {words}"
    text = _without_additions(text)
    if text.startswith("<user-memory-input>"):  # a line that the user began with #
        return text.removeprefix("<user-memory-input>").removesuffix("</user-memory-input>").strip()
    return "" if _NOTICE.match(text) else text


def _without_additions(text: str) -> str:
    """A tag that is never closed is one that the user writes about."""
    kept, at, unclosed = [], 0, set()
    for tag in _ADDED.finditer(text):
        if tag.start() >= at and tag[1] not in unclosed:
            if (end := text.find(closing := f"</{tag[1]}>", tag.end())) < 0:
                unclosed.add(tag[1])
            else:
                kept.append(text[at : tag.start()])
                at = end + len(closing)
    return "".join([*kept, text[at:]]).strip()
