"""Who sees a memory that states no visibility. What continues a private memory stays private."""

from collections.abc import Mapping, Sequence
from typing import Any

from agents.memories.models import Memory, normal_key
from agents.memories.policy import DEFAULT_VISIBILITY
from core.operations import Writer
from core.text import fingerprint
from search import sql

_OWN = """
    SELECT seq, normal_key, fingerprint, visibility, "to" FROM agents_memory
    WHERE space_id = %(space)s AND agent_id = %(agent)s AND kind <> 'working'
"""
# `+ 0` keeps the planner from walking back through the whole space for words that it does not have.
_LATEST = f"""
    SELECT m.* FROM unnest(%(keys)s::varchar[]) AS wanted,
        LATERAL ({_OWN} AND normal_key = wanted ORDER BY seq DESC LIMIT 1) m
    UNION ALL
    SELECT m.* FROM unnest(%(words)s::varchar[]) AS wanted,
        LATERAL ({_OWN} AND fingerprint = wanted ORDER BY seq + 0 DESC LIMIT 1) m
    ORDER BY seq
"""


class DefaultVisibility:
    """Knows the visibility that the acting agent last chose for the keys and words of a batch."""

    def __init__(self, op: Writer, items: Sequence[Mapping[str, Any]]) -> None:
        self._default = DEFAULT_VISIBILITY.of(op.space)
        self._by_key: dict[str | None, str] = {}
        self._by_words: dict[str, str] = {}
        self._to_by_key: dict[str | None, list[str] | None] = {}
        unstated = [item for item in items if "text" in item and "visibility" not in item]
        if not unstated or op.actor.agent is None:
            return
        keys = list({normal_key(item.get("key")) for item in unstated} - {None})
        words = list({fingerprint(item["text"]) for item in unstated})
        for _, *chosen in sql.rows(
            _LATEST, space=op.space.id, agent=op.actor.agent_id, keys=keys, words=words
        ):
            self._note(*chosen)

    def of(self, draft: Memory, superseded: Memory | None) -> str:
        continued = (
            self._by_key.get(draft.normal_key),
            self._by_words.get(draft.fingerprint),
            superseded and superseded.visibility,
        )
        if draft.kind == Memory.Kind.WORKING or Memory.Visibility.PRIVATE in continued:
            return Memory.Visibility.PRIVATE
        return self._default

    def recipients(self, draft: Memory, superseded: Memory | None) -> list[str] | None:
        """What replaces a hand-over goes to the same agents, or they would lose the old and miss the new."""
        return (superseded and superseded.to) or self._to_by_key.get(draft.normal_key)

    def add(self, draft: Memory) -> None:
        if draft.kind != Memory.Kind.WORKING:  # its privacy is the default, and no choice
            self._note(draft.normal_key, draft.fingerprint, draft.visibility, draft.to)

    def _note(self, key: str | None, words: str, visibility: str, to: list[str] | None) -> None:
        self._by_words[words] = visibility
        if key is not None:
            self._by_key[key], self._to_by_key[key] = visibility, to
