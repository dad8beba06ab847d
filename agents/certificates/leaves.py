"""What a certificate commits to, byte for byte. Uses no database."""

import hashlib
import json
from collections.abc import Iterable

import orjson

from agents.certificates import merkle
from search.query.types import Hit
from search.text import blobs

SEED_BYTES = SALT_BYTES = 16
MARK_BYTES = 4
# By the version of the leaf: the fields of an item that came with it.
_FIELDS_ADDED = {1: (), 2: ("role", "agent", "disputed_by")}

_CANONICAL = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def canonical(value: object) -> str:
    return _CANONICAL.encode(value)


def salts(seed: bytes, count: int) -> list[bytes]:
    """One salt for each leaf, so that disclosing one item does not help to guess another."""
    return split(hashlib.shake_256(seed).digest(SALT_BYTES * count), SALT_BYTES)


def split(joined: bytes, size: int) -> list[bytes]:
    return [joined[at : at + size] for at in range(0, len(joined), size)]


def of_query(salt: bytes, query: str) -> bytes:
    return merkle.leaf_hash(salt + canonical({"query": query}).encode())


def of_item(salt: bytes, hit: Hit, version: int = max(_FIELDS_ADDED)) -> bytes:
    """The leaf of an item as the API shows it, without its score.

    It gives the same bytes as `canonical`, five times faster.
    """
    shown = {
        "agent": hit.agent,
        "disputed_by": [rival.id for rival in hit.disputed_by],
        "entity": hit.entity,
        "external_id": hit.external_id,
        "id": hit.id,
        "kind": hit.kind,
        "memory_kind": hit.memory_kind,
        "metadata": orjson.Fragment(canonical(dict(hit.metadata))) if hit.metadata else {},
        "role": hit.role,
        "session": hit.session,
        "space": hit.space,
        "speaker": hit.speaker,
        "tags": hit.tags,
        "text": blobs.marked(hit.text),
        "time": hit.time,
    }
    for later in range(version + 1, len(_FIELDS_ADDED) + 1):
        shown = {name: value for name, value in shown.items() if name not in _FIELDS_ADDED[later]}
    return merkle.leaf_hash(salt + orjson.dumps(shown, option=orjson.OPT_UTC_Z))


def is_of_item(leaf: bytes, salt: bytes, hit: Hit) -> bool:
    """Whether the leaf was made of this item, by this release or an earlier one."""
    return any(of_item(salt, hit, version) == leaf for version in reversed(_FIELDS_ADDED))


def marks(seed: bytes, terms: Iterable[str]) -> list[bytes]:
    """Short hashes of terms, so that a query's terms can be recognised in an item without storing them."""
    return [hashlib.blake2s(term.encode(), key=seed, digest_size=MARK_BYTES).digest() for term in terms]
