"""Reads and checks a history outside the space's lock, and keeps it in a temporary file."""

import pickle
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, groupby
from typing import Any

from rest_framework.exceptions import ValidationError

from agents.conversations.messages import Message
from agents.conversations.parts import is_unread, unread_types
from agents.conversations.serializers import NewEpisode, NewMessages
from agents.histories import chatgpt, chats, claude, claude_code, codex, mem0, notes, rows
from agents.histories.abridging import fitting
from agents.histories.records import Conversation, Damaged, Json, objects, string
from agents.memories.serializers import NewMemory
from core.access import limits, sealing
from core.fields import LocalTime, parse_time
from core.text import normal_name, storable
from core.web.reporting import report
from graph.transfer.formats import values
from graph.transfer.formats.context import Context, FormatError, OverLimit, quote
from graph.transfer.formats.decoding import Text

_CHECKED_AT_ONCE = 100  # messages, so that a conversation may be longer than one request
_CHARACTERS_OF_A_ROW = 200  # a longer text weighs as several rows
_LIGHTEST = 5  # the weight of a short text
_WITH_PARTS = ("content", "parts")
_READERS: dict[str, Callable[[Json], Conversation]] = {
    "chatgpt": chatgpt.conversation,
    "claude": claude.conversation,
    "messages": chats.conversation,
}


@dataclass
class Turns:
    session: str
    title: str | None
    metadata: Json
    started: datetime | None
    messages: list[Message]


def weight(record: Turns | Json) -> int:
    """How much work it is to store."""
    texts = [turn.text for turn in record.messages] if isinstance(record, Turns) else [record["text"]]
    return sum(_LIGHTEST + len(text) // _CHARACTERS_OF_A_ROW for text in texts)


class Stage:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        # Where each record is in the file.
        self.conversations: dict[str, list[int]] = defaultdict(list)  # by session
        self.notes: list[int] = []
        self.memories: dict[str | None, list[int]] = defaultdict(list)  # by mem0's user
        self.folder = ""  # that the notes are from, if that is known
        self.rows = 0  # that would be written
        self._weights: Counter[str] = Counter()  # by session
        self._source = ""  # the file that is being read, as the start of a warning
        self._openings: dict[str, int] = defaultdict(int)
        fields = {"zone": context.zone}
        self._messages: Any = NewMessages(context=fields).fields["messages"]
        self._note, self._memory = NewEpisode(context=fields), NewMemory(context=fields)

    def close(self) -> None:
        self._file.close()

    def get(self, place: int) -> Any:
        self._file.seek(place)
        return pickle.load(self._file)

    def of_user(self, user: str | None) -> "Stage":
        """The part that is one user's of mem0. All that is nobody's is one part too."""
        part = copy(self)
        part.memories = {user: self.memories.get(user, [])}
        if user:
            part.conversations, part.notes, part.rows = {}, [], len(part.memories[user])
        else:
            part.rows -= sum(len(places) for name, places in self.memories.items() if name)
        return part

    def parts(self, most_weight: int) -> list["Stage"]:
        """First all notes and memories, then whole sessions, as many in a part as the weight allows."""
        first = copy(self)
        first.conversations, first.rows = {}, len(self.notes) + sum(map(len, self.memories.values()))
        groups: list[list[str]] = []
        room = 0
        for name in self.conversations:
            if room < self._weights[name]:
                groups.append([])
                room = most_weight
            groups[-1].append(name)
            room -= self._weights[name]
        return [first] * bool(first.rows) + [self._of_sessions(names) for names in groups]

    def _of_sessions(self, names: Iterable[str]) -> "Stage":
        part = copy(self)
        part.conversations = {name: self.conversations[name] for name in names}
        part.notes, part.memories = [], {}
        part.rows = sum(self._weights[name] for name in part.conversations) // _LIGHTEST
        return part

    def _put(self, record: object, rows: int = 1) -> int:
        place = self._file.seek(0, 2)
        pickle.dump(record, self._file)
        self.rows += rows
        return place

    def load(
        self,
        text: Text,
        format: str,
        path: str,
        modified: datetime | None,
        progress: Callable[[int], None],
        *,
        is_alone: bool = True,
    ) -> None:
        """Warnings name a file that is not alone. `progress` is told how many bytes have been read."""
        self._source = "" if is_alone else f"{quote(path)}: "
        if format == "markdown":
            return self._load_note(text, path, modified)
        found = self._objects(text, format, progress)
        if format == "mem0":
            for line, row in found:
                self._load_memory(row, line)
        elif format == "codex":
            for conversation in codex.conversations(row for _, row in found):
                self._load_turns(conversation, format)
        elif format == "claude_code":
            self._load_transcripts(row for _, row in found)
        else:
            self._load_conversations(found, format)

    def _objects(
        self, text: Text, format: str, progress: Callable[[int], None]
    ) -> Iterator[tuple[int, Json]]:
        is_log = format in ("claude_code", "codex")
        for line, row in rows.read(text.head, text.chunks(), self.context, is_log=is_log):
            progress(text.furthest)
            if isinstance(row, list) and format == "messages":
                row = {"messages": row}
            if isinstance(row, dict):
                yield line, row
            elif isinstance(row, OverLimit):
                limit = limits.NESTING if row.limit == "nesting" else limits.BODY_BYTES
                self._warn("A row", limit.message(), line)
            else:
                self._warn("A row", str(row) if isinstance(row, FormatError) else "it is no object", line)

    def _warn(self, what: str, why: str, line: int | None = None) -> None:
        where = self._source + (f"Line {line}: " if line else "")
        self.context.warnings.add("parts passed over", f"{where}{what} was passed over: {why.rstrip('.')}.")

    @contextmanager
    def _passing_over(self, what: str, label: str | None, line: int | None = None) -> Iterator[None]:
        what = f"The {what} {quote(label)}" if label else f"A {what}"
        try:
            yield
        except Damaged as error:
            self._warn(what, str(error), line)
        except ValidationError as error:
            first = report(error).errors[0]
            self._warn(what, f"{first.attr}: {first.detail}" if first.attr else first.detail, line)

    def _load_conversations(self, found: Iterator[tuple[int, Json]], format: str) -> None:
        def is_whole(item: tuple[int, Json]) -> bool:
            return format != "messages" or chats.is_conversation(item[1])

        for whole, group in groupby(found, is_whole):
            if whole:
                for line, row in group:
                    label = string(row, "title", "name", "conversation_id", "uuid", "id")
                    with self._passing_over("conversation", label, line):
                        self._stage(_READERS[format](row), format)
                continue
            unnamed = None
            for part in chats.gathered(row for line, row in group if self._is_sound(row, line)):
                if part.id:
                    self._load_turns(part, format)
                else:
                    part.id = unnamed
                    unnamed = self._load_turns(part, format) or unnamed

    def _is_sound(self, row: Json, line: int) -> bool:
        """One faulty line of a log does not cost the others."""
        with self._passing_over("message", None, line):
            self._turns(next(chats.gathered([row])).messages)
            return True
        return False

    def _load_transcripts(self, lines: Iterator[Json]) -> None:
        """A file has the lines of several sessions after a resume, or if files were joined."""
        transcripts: dict[str | None, claude_code.Transcript] = defaultdict(claude_code.Transcript)
        folders: dict[str | None, str | None] = {}
        summaries, session = [], None
        for line in lines:
            if line.get("type") == "summary":
                summaries.append(line)
                continue
            session = string(line, "sessionId") or session
            transcripts[session].add(line)
            folders[session] = folders.get(session) or string(line, "cwd")
        for session, transcript in transcripts.items():
            for summary in summaries:
                transcript.add(summary)
            where = {"cwd": folders[session]} if folders[session] else {}
            conversation = Conversation(
                session, transcript.title, transcript.messages(), None, where, transcript.unread
            )
            self._load_turns(conversation, "claude_code")

    def _load_turns(self, conversation: Conversation, format: str) -> str | None:
        with self._passing_over("conversation", conversation.title or conversation.id):
            return self._stage(conversation, format)
        return None

    def _stage(self, conversation: Conversation, format: str) -> str | None:
        """Gives the name of its session, unless nothing was said in it."""
        self._warn_of_unread(conversation)
        if not (turns := self._turns(conversation.messages)):
            return None
        name = normal_name(conversation.id or "").replace("/", "-")[: limits.NAME_LENGTH.value]
        name = name if name.strip(".") else self._name_by_opening(turns)
        title = storable(conversation.title or "")[: limits.NAME_LENGTH.value] or None
        metadata = {key: storable(value) for key, value in conversation.metadata.items()}
        started = self._time(conversation.started)
        record = Turns(name, title, metadata | {"imported_from": format}, started, turns)
        self.conversations[name].append(self._put(record, len(turns)))
        self._weights[name] += weight(record)
        return name

    def _warn_of_unread(self, conversation: Conversation) -> None:
        given = (message.get(field) for message in objects(conversation.messages) for field in _WITH_PARTS)
        label = conversation.title or conversation.id
        what = f"Text in the conversation {quote(label)}" if label else "Text in a conversation"
        for kind in dict.fromkeys([*conversation.unread, *chain.from_iterable(map(unread_types, given))]):
            self._warn(what, f"its type {quote(kind)} is not known")

    def _name_by_opening(self, turns: list[Message]) -> str:
        """The same in a later, longer file. Conversations of one import that open alike are numbered."""
        opening = "\n".join(f"{turn.occurred_at or ''} {turn.text}" for turn in turns[:2])
        name = f"chat-{sealing.keyed(opening)[:10]}"
        self._openings[name] += 1
        return name if self._openings[name] == 1 else f"{name}-{self._openings[name]}"

    def _turns(self, messages: list[Any]) -> list[Message]:
        sent = [piece for message in messages for piece in self._pieces(message)]
        turns: list[Message] = []
        for start in range(0, len(sent), _CHECKED_AT_ONCE):
            try:
                turns += self._messages.run_child_validation(sent[start : start + _CHECKED_AT_ONCE])
            except ValidationError as error:
                first = report(error).errors[0]
                place, _, field = (first.attr or "0").partition(".")
                where = [f"message {start + int(place) + 1}"] * (len(sent) > 1) + [field] * bool(field)
                raise Damaged(": ".join([*where, first.detail])) from None
        return turns

    def _pieces(self, message: Any) -> list[Any]:
        """With a time that a request could have, and in several messages if its text is too long for one."""
        if not isinstance(message, dict):
            return [message]
        message = message | {"occurred_at": _as_sent(self._time(message.get("occurred_at")))}
        # A request would be refused for parts of an unknown type, but they cost an import only a warning.
        for field in _WITH_PARTS:
            if isinstance(message.get(field), list):
                message = (
                    {"content": []}
                    | message
                    | {field: [part for part in message[field] if not is_unread(part)]}
                )
        if not isinstance(text := message.get("content"), str):
            return [message]
        return [message | {"content": piece} for piece in fitting(text, limits.EPISODE_BYTES.value)]

    def _time(self, value: Any) -> datetime | None:
        """A time that cannot be read does not cost the words."""
        if value in (None, ""):
            return None
        if isinstance(value, str) and value[4:5] == "-":
            with suppress(ValueError):  # as a request's, so that one with no offset follows the space's zone
                return parse_time(value, self.context.zone)
        try:
            return values.moment(value, self.context)
        except ValueError as error:
            self.context.warnings.add("times", f"{self._source}{quote(value)} {error}. It was left out.")
        return None

    def _load_memory(self, row: Json, line: int) -> None:
        with self._passing_over("memory", string(row, "id"), line):
            if not mem0.is_in_use(row):
                raise Damaged("it was no longer in use")
            item = mem0.memory(row)
            start, end = self._time(item.pop("valid_from")), self._time(item.pop("valid_to"))
            if start and end and end <= start:
                raise Damaged("it expired before it was stored")
            item |= {
                name: _as_sent(time) for name, time in (("valid_from", start), ("valid_to", end)) if time
            }
            self.memories[mem0.user(row)].append(self._put(dict(self._memory.run_validation(item))))

    def _load_note(self, text: Text, path: str, modified: datetime | None) -> None:
        with self._passing_over("note", None):
            if text.size > limits.BODY_BYTES.value:
                raise Damaged(limits.BODY_BYTES.message())
            note = notes.note("".join(text.chunks()), path, modified, self.context)
            pieces = fitting(note["text"], limits.EPISODE_BYTES.value) if note["text"] else []
            for number, piece in enumerate(pieces, 1):
                id = note["external_id"] + (f" ({number})" if number > 1 else "")
                metadata = note["metadata"] | {"digest": sealing.keyed(storable(piece))[:24]}
                metadata["folder_digest"] = sealing.keyed(storable(self.folder))[:24] if path else None
                item = note | {"text": piece, "external_id": id, "metadata": metadata}
                self.notes.append(self._put(dict(self._note.run_validation(item))))


def _as_sent(time: datetime | None) -> datetime | str | None:
    return time.as_given if isinstance(time, LocalTime) else time
