"""ChatGPT's export. Each conversation is a tree, with a branch for each edit and each new answer."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from agents.histories.abridging import abridged, text_of
from agents.histories.records import Conversation, Damaged, Json, branch, member, objects, string

_UNSAID = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
_ANSWERS = ("text", "multimodal_text", "code")
_HIDDEN = ("is_visually_hidden_from_conversation", "is_user_system_message", "is_thinking_preamble_message")
# Where the page shows a source or a widget: characters for private use, or in 2023 such as 【4†source】.
_WIDGET = re.compile("( ?)\ue200([^\ue200\ue201]*)\ue201|【[^【】†]{1,20}†[^【】]*】|[\ue203\ue204\ue206]")


def recognises(row: Json) -> bool:
    nodes = member(row, "mapping").values()
    has_nodes = any(isinstance(node, dict) and "message" in node for node in nodes)
    return has_nodes or row.keys() >= {"mapping", "current_node"}


def conversation(row: Json) -> Conversation:
    if not isinstance(row.get("mapping"), dict):
        raise Damaged("its `mapping` of messages is missing")
    nodes = {id: node for id, node in row["mapping"].items() if isinstance(node, dict)}
    parents = {id: string(node, "parent") for id, node in nodes.items()}
    leaf = string(row, "current_node")
    if leaf not in nodes:
        inner = set(parents.values())
        leaves = [id for id in reversed(nodes) if id not in inner] or list(nodes)
        leaf = max(leaves, key=lambda id: _time(nodes[id]), default=None)
    path = branch(parents, leaf) if leaf else []
    if path and parents[path[0]] and len(path) < len(nodes):
        raise Damaged("a message in the middle of it is missing")
    messages = [message for id in path for message in _messages(id, member(nodes[id], "message"))]
    id = string(row, "conversation_id", "id")
    unread = [kind for node in path if (kind := _unread_type(member(nodes[node], "message")))]
    return Conversation(id, string(row, "title"), messages, row.get("create_time"), unread=unread)


def _unread_type(message: Json) -> str | None:
    content = member(message, "content")
    kind = content.get("content_type", "text")
    is_answer = member(message, "author").get("role") == "assistant" and not _is_call(message)
    is_known = kind in (*_ANSWERS, *_UNSAID, "system_error")
    return str(kind) if is_answer and not is_known and _text(content) else None


def _is_call(message: Json) -> bool:
    return string(message, "recipient") not in (None, "all")


def _time(node: Json) -> float:
    time = member(node, "message").get("create_time")
    return time if isinstance(time, int | float) else 0


def _messages(id: str, message: Json) -> Iterator[Json]:
    content, metadata = member(message, "content"), member(message, "metadata")
    if content.get("content_type") in _UNSAID or any(map(metadata.get, _HIDDEN)):
        return
    author, text = member(message, "author"), _text(content)
    role, recipient = author.get("role"), string(message, "recipient")
    common = {"id": id, "occurred_at": message.get("create_time") or None}
    if role == "user":
        files = (
            f"[file: {name}]" for one in objects(metadata.get("attachments")) if (name := one.get("name"))
        )
        yield common | {"role": role, "content": "\n".join([text, *files]).strip()}
    elif role == "assistant" and _is_call(message):
        if text:
            yield common | {"type": "function_call", "name": recipient, "arguments": text}
    elif role == "assistant" and message.get("channel") != "analysis":
        if content.get("content_type", "text") in _ANSWERS:
            yield common | {"role": role, "content": _WIDGET.sub(_shown, text)}
    # The first models that thought did so as a tool, and mark the end of it.
    elif role == "tool" and "finished_text" not in metadata:
        yield common | {"role": role, "name": string(author, "name"), "content": abridged(text)}


def _text(content: Json) -> str:
    if not isinstance(parts := content.get("parts"), list):
        return string(content, "text", "result") or ""
    return text_of(parts)  # in voice mode, a part is an object with the transcript


def _shown(widget: re.Match[str]) -> str:
    """A widget for a place, person or product stands for its name, within the sentence."""
    kind, _, arguments = (widget[2] or "").partition("\ue202")
    if kind.endswith("entity"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            return f"{widget[1]}{json.loads(arguments)[1]}"
    return ""
