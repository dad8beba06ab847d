"""A framework's objects as episodes: words for search in the text, and the object in the metadata."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from memoryproject_client import types
from memoryproject_client.client import Memory

# Within the server's default limits, at four bytes for a character.
TEXT_CHARACTERS = 250_000
BATCH_ITEMS, BATCH_BYTES = 1000, 12 * 1024 * 1024

# The server's roles, by what the frameworks call them.
ROLES: dict[str, Literal["user", "assistant", "tool"]] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "tool": "tool",
}


def sync_client(memory: Memory | None) -> Memory:
    if memory is not None and not isinstance(memory, Memory):
        raise TypeError("Give a Memory, also in async code: the adapter calls it in a thread.")
    return memory or Memory()


def compact_json(value: Any) -> str:
    """As one ASCII string, which the server keeps exactly. In metadata it reorders keys and replaces NUL."""
    return json.dumps(value, separators=(",", ":"))


def searchable(text: str, otherwise: str) -> str:
    return text[:TEXT_CHARACTERS] if text[:TEXT_CHARACTERS].strip() else otherwise


def batches(episodes: Sequence[types.NewEpisode]) -> Iterator[Sequence[types.NewEpisode]]:
    """As few requests as the server's limits allow."""
    start = size = 0
    for index, episode in enumerate(episodes):
        length = len(compact_json(episode))
        if index - start == BATCH_ITEMS or (index > start and size + length > BATCH_BYTES):
            yield episodes[start:index]
            start, size = index, 0
        size += length
    if episodes:
        yield episodes[start:]
