"""A session for OpenAI's Agents SDK. `Session` is a protocol, so this module loads without the SDK."""

from __future__ import annotations

import asyncio
import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from memoryproject_client import types
from memoryproject_client.adapter_episodes import ROLES, batches, compact_json, searchable, sync_client
from memoryproject_client.client import Memory
from memoryproject_client.errors import NotFound

if TYPE_CHECKING:
    from agents.items import TResponseInputItem
    from agents.memory import SessionSettings

T = TypeVar("T")

MARK = "openai_agents"  # an item's key in the metadata
_WORDS = ("content", "text", "refusal", "transcript", "output")  # not images, files or ciphertext


class MemorySession:
    """Keeps a conversation as the episodes of one session, where search and recall find its turns.

    Args:
        session_id: The conversation. It is the session's name too, if the server allows it as one.
        memory: By default one from `MEMORY_URL`, `MEMORY_KEY` and `MEMORY_SPACE`.
        session_settings: The SDK's settings, or a dict of them. Their `limit` is that of `get_items`.
    """

    def __init__(
        self,
        session_id: str,
        memory: Memory | None = None,
        *,
        session_settings: SessionSettings | dict[str, Any] | None = None,
    ) -> None:
        if isinstance(session_settings, dict):
            from agents.memory.session_settings import coerce_session_settings

            session_settings = coerce_session_settings(session_settings)
        self.session_id = session_id
        self.session_settings: SessionSettings | None = session_settings
        self.memory = sync_client(memory)
        self.name = _session_name(session_id)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The last `limit` items, or all of them, oldest first."""
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        return [_item(episode) for episode in await asyncio.to_thread(self._last, limit)]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        await _write(self._add, [self._episode(item) for item in items])

    async def pop_item(self) -> TResponseInputItem | None:
        """Remove the last item, and return it."""
        return await _write(self._pop)

    async def clear_session(self) -> None:
        """Delete the session with all its episodes, as one operation that can be undone."""
        with suppress(NotFound):
            await _write(self.memory.strict().sessions.delete, self.name)

    def _last(self, limit: int | None) -> list[types.Episode]:
        if limit is not None and limit <= 0:
            return []
        newest = self.memory.episodes.list(
            session=self.name, metadata={MARK: {}}, order="newest", limit=limit
        )
        return newest.all()[::-1]

    def _add(self, episodes: list[types.NewEpisode]) -> None:
        for batch in batches(episodes):
            self.memory.episodes.create_many(batch)

    def _pop(self) -> TResponseInputItem | None:
        while last := self._last(1):
            with suppress(NotFound):  # another caller took it
                self.memory.strict().episodes.delete(last[0]["id"])
                return _item(last[0])
        return None

    def _episode(self, item: Mapping[str, Any]) -> types.NewEpisode:
        kind = str(item.get("type") or "message")
        speaker = item.get("role") or ("tool" if kind.endswith("_output") else "assistant")
        if kind == "reasoning" or speaker in ("system", "developer"):
            text = ""  # it is given back, but is no evidence
        elif "arguments" in item:
            text = f"{item.get('name', kind)}({item['arguments']})"
        else:
            text = "\n".join(_words(item))
        return {
            "text": searchable(text, f"[{kind}]"),
            "speaker": speaker,
            "role": ROLES.get(speaker),
            "session": self.name,
            "metadata": {MARK: {"type": kind, "item": compact_json(item)}},
        }


async def _write(work: Callable[..., T], *arguments: Any) -> T:
    """A thread cannot be stopped. A cancelled caller waits for it, or its write could land late."""
    running = asyncio.ensure_future(asyncio.to_thread(work, *arguments))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        while not running.done():
            with suppress(asyncio.CancelledError, Exception):
                await asyncio.shield(running)
        raise


def _item(episode: types.Episode) -> TResponseInputItem:
    return json.loads(episode["metadata"][MARK]["item"])


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _words([value.get(key) for key in _WORDS])
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _words(part)


def _session_name(session_id: str) -> str:
    """The id itself where the server would keep it as it is. No two ids share a name."""
    name = unicodedata.normalize("NFC", re.sub("[/\x00-\x1f\ud800-\udfff]", "_", session_id).strip())
    if name == session_id and 0 < len(name) <= 500 and name not in (".", ".."):
        return name
    return f"{name[:400]}~{hashlib.blake2b(compact_json(session_id).encode(), digest_size=16).hexdigest()}"
