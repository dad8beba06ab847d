"""A LangGraph store. It needs the extra `langgraph`."""

import asyncio
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, islice, takewhile
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)
from langgraph.store.base.embed import get_text_at_path

from memoryproject_client import types
from memoryproject_client.adapter_episodes import ROLES, batches, compact_json, searchable, sync_client
from memoryproject_client.client import Memory
from memoryproject_client.errors import NotFound
from memoryproject_client.value_filters import fields_test

MARK = "langgraph"  # an item's tag, and its key in the metadata
MOST_RANKED = 200  # the largest limit of a search
QUERY_CHARACTERS = 8000
LABEL_CHARACTERS = 80  # a recall shows no more of a name


class MemoryStore(BaseStore):
    """Keeps each item as an episode of the client's space. The server embeds it, so no index is set up.

    Args:
        memory: By default one from `MEMORY_URL`, `MEMORY_KEY` and `MEMORY_SPACE`.
        fields: The paths in a value that a query searches, as in LangGraph's index. By default all of it.
    """

    def __init__(self, memory: Memory | None = None, *, fields: Sequence[str] | None = None) -> None:
        self.memory = sync_client(memory)
        self.fields = fields

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads see the store as it was before the batch, and the last write to a key wins."""
        ops = list(ops)
        results = [None if isinstance(op, PutOp) else self._read(op) for op in ops]
        writes = {_address(op): op for op in ops if isinstance(op, PutOp)}
        episodes = [self._episode(op, op.value) for op in writes.values() if op.value is not None]
        for batch in batches(episodes):
            self.memory.episodes.create_many(batch, upsert=True)
        for op in writes.values():
            if op.value is None and (episode := self._find(op)):
                with suppress(NotFound):  # another caller was quicker
                    self.memory.episodes.delete(episode["id"])
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def recall(self, namespace_prefix: Sequence[str], query: str | None = None, **options: Any) -> str:
        """Text for a prompt, only from the items under a namespace. `options` go to `Memory.recall`."""
        own = {MARK: {"terms": [_digest(tuple(namespace_prefix))], "indexed": True}}
        return self.memory.recall(query, metadata=own, brief=True, **options)["context"]

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            episode = self._find(op)
            return Item(**_item_fields(episode["metadata"], episode["occurred_at"])) if episode else None
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        raise ValueError(f"Unknown operation type: {type(op)}")

    def _find(self, op: GetOp | PutOp) -> types.Episode | None:
        return self.memory.episodes.list(external_id=_address(op)).first()

    def _episode(self, op: PutOp, value: Mapping[str, Any]) -> types.NewEpisode:
        item = compact_json({"namespace": op.namespace, "key": op.key, "value": dict(value)})
        value = json.loads(item)["value"]
        text = "\n".join(_words(value, self.fields if op.index is None else op.index))
        prefixes = (op.namespace[:length] for length in range(len(op.namespace) + 1))
        about = {
            "item": item,
            "updated_at": datetime.now(UTC).isoformat(),
            "indexed": bool(text.strip()),
            "terms": [*map(_digest, prefixes), *_equalities(value)],
        }
        return {
            "text": searchable(text, f"[{MARK} item]"),
            "source": "text",
            "name": _label(op.namespace),
            "role": ROLES.get(str(value.get("role") or value.get("type"))) if "content" in value else None,
            "external_id": _address(op),
            "tags": [MARK],
            "metadata": {MARK: about},
        }

    def _search(self, op: SearchOp) -> list[SearchItem]:
        passes = fields_test(op.filter or {})
        terms = [_digest(op.namespace_prefix), *_equalities(op.filter or {})]
        end = op.offset + op.limit
        # With no filter to apply here, what is asked for is all that is needed.
        needed = None if op.filter else max(end, 0)
        ranked = self._ranked(op.query or "", terms, needed)
        seen = {(item.namespace, item.key) for item in ranked}
        rest = (item for item in self._listed(terms, needed) if (item.namespace, item.key) not in seen)
        return list(islice((item for item in chain(ranked, rest) if passes(item.value)), op.offset, end))

    def _ranked(self, query: str, terms: list[str], limit: int | None) -> list[SearchItem]:
        query = query.replace('"', " ").strip()[:QUERY_CHARACTERS]  # to the server, quotes demand a phrase
        if not query or limit == 0:
            return []
        found = self.memory.search(
            query,
            kinds=["episode"],
            metadata={MARK: {"terms": terms, "indexed": True}},
            limit=min(limit or MOST_RANKED, MOST_RANKED),
        )
        return [
            SearchItem(**_item_fields(hit["metadata"], hit["time"]), score=hit["score"])
            for hit in found["results"]
        ]

    def _listed(self, terms: list[str], limit: int | None = None) -> Iterator[SearchItem]:
        for episode in self.memory.episodes.list(metadata={MARK: {"terms": terms}}, limit=limit):
            yield SearchItem(**_item_fields(episode["metadata"], episode["occurred_at"]))

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        conditions = op.match_conditions or ()
        prefix = next((path for side, path in conditions if side == "prefix"), ())
        fixed = list(takewhile(lambda label: label != "*", prefix))
        found = {
            item.namespace[: op.max_depth]
            for item in self._listed([_digest(fixed)])
            if all(_meets(item.namespace, condition) for condition in conditions)
        }
        return sorted(found)[op.offset : op.offset + op.limit]


def _digest(value: Any) -> str:
    """Labels and keys may be any strings. The server's names are trimmed, normalised and short."""
    return hashlib.blake2b(compact_json(value).encode(), digest_size=16).hexdigest()


def _label(namespace: Sequence[str]) -> str:
    """What a recall calls an item. LangGraph allows no dot inside a label."""
    label = searchable(".".join(namespace), MARK)
    if len(label) <= LABEL_CHARACTERS:
        return label
    return f"{label[: LABEL_CHARACTERS - 9]}~{_digest(namespace)[:8]}"


def _address(op: GetOp | PutOp) -> str:
    return f"{MARK}:{_digest([op.namespace, op.key])}"


def _equalities(fields: Mapping[str, Any]) -> list[str]:
    """Terms by which the server narrows a search to the values that have these strings."""
    wanted = {key: item.get("$eq") if isinstance(item, Mapping) else item for key, item in fields.items()}
    return [_digest({key: item}) for key, item in wanted.items() if isinstance(item, str)]


def _item_fields(metadata: Mapping[str, Any], created_at: str) -> dict[str, Any]:
    item = json.loads(metadata[MARK]["item"])
    created, updated = map(datetime.fromisoformat, (created_at, metadata[MARK]["updated_at"]))
    # The two times come from two clocks.
    return item | {
        "namespace": tuple(item["namespace"]),
        "created_at": created,
        "updated_at": max(created, updated),
    }


def _words(value: dict[str, Any], paths: Sequence[str] | bool | None) -> Iterator[str]:
    if isinstance(paths, bool):
        paths = None if paths else []
    for path in ["$"] if paths is None else [paths] if isinstance(paths, str) else paths:
        yield from _leaves(value, "") if path == "$" else get_text_at_path(value, path)


def _leaves(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{name} {key}".strip())
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, name)
    elif value is not None:
        yield f"{name}: {value}"


def _meets(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    side, path = condition
    if side not in ("prefix", "suffix"):
        raise ValueError(f"Unsupported match type: {side}")
    if len(namespace) < len(path):
        return False
    labels = namespace if side == "prefix" else namespace[len(namespace) - len(path) :]
    return all(wanted in ("*", label) for wanted, label in zip(path, labels, strict=False))
