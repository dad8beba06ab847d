"""What must be true of a memory, however it is written."""

from collections.abc import Mapping, Sequence
from copy import copy
from datetime import datetime
from typing import Any

from agents.memories.models import Memory
from core.access import limits
from core.errors import Conflict, Forbidden, Invalid
from core.kinds.deltas import same
from core.models import Change, Source
from core.operations import Writer

Values = dict[str, Any]  # by column attribute, such as `session_id`


def check_new(memory: Memory) -> None:
    if memory.kind == Memory.Kind.WORKING and memory.session_id is None:
        raise Invalid("A working memory needs a session.", code="required", attr="session")
    _check_sense(memory)


def _check_sense(memory: Memory) -> None:
    if memory.to and memory.agent_id is None:
        raise Invalid("A hand-over comes from an agent, and no agent wrote this memory.", attr="to")
    if memory.to and memory.visibility == Memory.Visibility.SHARED:
        detail = "Only the agents in `to` see a hand-over, so it cannot be shared. To share it, empty `to`."
        raise Invalid(detail, attr="visibility")
    if memory.visibility == Memory.Visibility.PRIVATE and memory.agent_id is None:
        raise Invalid("A private memory belongs to an agent, and no agent wrote this one.", attr="visibility")
    if memory.valid_to and memory.valid_to <= memory.valid_from:
        raise Invalid("valid_to must be later than valid_from, which is now by default.", attr="valid_to")


def check_edit(op: Writer, memory: Memory, values: Mapping[str, Any]) -> None:
    """`values` are those that differ."""
    edited = copy(memory)
    vars(edited).update(values)
    (check_new if values.keys() & {"kind", "session_id"} else _check_sense)(edited)
    if values.get("supersedes_id"):
        _check_no_cycle(edited)
    if "visibility" in values:
        _check_visibility(op, edited)


def _check_no_cycle(memory: Memory) -> None:
    seen, target = {memory.id}, memory.supersedes_id
    while target:
        if target in seen:
            detail = "A memory cannot supersede itself, or one that supersedes it."
            raise Invalid(detail, code="cycle_detected", attr="supersedes")
        seen.add(target)
        target = Memory.objects.filter(id=target).values_list("supersedes_id", flat=True).first()


def _check_visibility(op: Writer, edited: Memory) -> None:
    peers = Memory.objects.filter(space=op.space, visibility=edited.visibility)
    if edited.owner_id:
        if not op.actor.may_see(edited.owner_id):
            raise Forbidden("Only the agent that wrote a memory may make it private.", attr="visibility")
        others = (
            Source.objects.filter(subject_id=edited.id).exclude(agent=None).exclude(agent=edited.owner_id)
        )
        # Its history would become private too, with the words of an agent that it was taken over from.
        taken = Change.objects.filter(subject_id=edited.id, after__agent_id=str(edited.owner_id))
        if others.exists() or taken.exclude(before__agent_id=None).exists():
            detail = "Another agent has stated this memory too, and would lose it if it became private."
            raise Conflict(detail, code="stated_by_others", attr="visibility")
        peers = peers.filter(agent=edited.owner_id)
    if edited.external_id and peers.filter(external_id=edited.external_id).exists():
        detail = f"A {edited.visibility} memory already has the external_id {edited.external_id!r}."
        raise Conflict(detail, code="external_id_taken", attr="visibility")


def differing(memory: Memory, values: Mapping[str, Any]) -> Values:
    return {name: value for name, value in values.items() if not same(getattr(memory, name), value)}


def confirmed(memory: Memory, by: str, now: datetime, times: int = 1) -> Values:
    """The values after the actor named `by` has confirmed the memory. Its writer and jobs cast no vote."""
    voter = [] if _wrote(by, memory) or by.startswith("job:") else [by]
    return {
        "confirmations": memory.confirmations + times,
        "confirmed_by": _union(memory.confirmed_by or (), voter),
        "reinforced_at": now,
    }


def _wrote(name: str, memory: Memory) -> bool:
    return memory.agent is not None and memory.agent.name == name


def with_repeat(memory: Memory, said: Mapping[str, Any], by: str) -> Values:
    """The values that differ after a repeat.

    A repeat can add tags, entities and the like, and never removes any. Only the writer can lower a weight.
    """
    values: Values = {
        name: _union(getattr(memory, name), said.get(name, ())) for name in ("tags", "entities")
    }
    limits.TAGS.check(len(values["tags"]), "tags")
    values["metadata"] = said.get("metadata", {}) | memory.metadata
    values["method"] = memory.method or said.get("method")
    for name in said.keys() & {"importance", "confidence", "pinned"}:
        values[name] = said[name] if _wrote(by, memory) else max(getattr(memory, name), said[name])
    if memory.expires_at and "expires_at" in said:
        values["expires_at"] = said["expires_at"] and max(memory.expires_at, said["expires_at"])
    return differing(memory, values)


def _union(old: Sequence[str], new: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*old, *new]))
