"""Turning what a caller says of a memory into the values of its columns."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from agents.conversations.actions import open_sessions
from agents.memories import approval, hand_overs, policy, rules
from agents.memories.models import Memory, normal_key
from agents.memories.privacy import DefaultVisibility
from agents.memories.rules import Values
from agents.memories.serializers import NewMemory
from core import kinds
from core.access.actors import Actor
from core.errors import Invalid
from core.ids import parse_id
from core.operations import Writer, local_times
from core.text import fingerprint

Item = Mapping[str, Any]

PLAIN = [
    name for name in NewMemory.names() if name not in ("session", "supersedes", "ttl_seconds", "episodes")
]


def trust_of(actor: Actor) -> float:
    if actor.agent:
        return actor.agent.trust
    return 1 if approval.is_operator(actor) else Memory._meta.get_field("trust").get_default()


class Drafter:
    """Reads the sessions and memories that some items name, once. New sessions are opened."""

    def __init__(self, op: Writer, items: Sequence[Item]) -> None:
        self.op = op
        self.sessions = open_sessions(op, (item.get("session") for item in items))
        named = {parse_id(item["supersedes"]) for item in items if item.get("supersedes")}
        self._targets = kinds.of(Memory).rows(op.actor, op.space).in_bulk(named) if named else {}
        self._visibility = DefaultVisibility(op, items)
        self._recipients: set[str] = set()

    def new(self, item: Item, said_at: datetime | None) -> Memory:
        """A memory that is not stored yet."""
        op, agent = self.op, self.op.actor.agent
        memory = Memory(
            importance=policy.DEFAULT_IMPORTANCE.of(op.space),
            confidence=policy.DEFAULT_CONFIDENCE.of(op.space),
            fingerprint=fingerprint(item["text"]),
            session=self.sessions.get(item.get("session")),
            valid_from=said_at or op.now,
            agent=agent,
            trust=trust_of(op.actor),
            pending=approval.required(op),
            reinforced_at=op.now,
        )
        vars(memory).update({name: item[name] for name in PLAIN if name in item})
        memory.local_times = local_times.noted({"valid_from": memory.valid_from, "valid_to": memory.valid_to})
        superseded = self._targets.get(parse_id(item["supersedes"])) if item.get("supersedes") else None
        if superseded and memory.key is None:  # or the key's next value would not end this one
            memory.key = superseded.key
        memory.normal_key = normal_key(memory.key)
        if memory.to:
            self._check_recipients(memory.to)
            memory.visibility = item.get("visibility", Memory.Visibility.PRIVATE)
        elif "visibility" not in item and agent:
            memory.visibility = self._visibility.of(memory, superseded)
            if "to" not in item:
                memory.to = self._visibility.recipients(memory, superseded)
        self._visibility.add(memory)
        memory.expires_at = self._expiry(item.get("ttl_seconds"), memory.kind)
        memory.supersedes_id = self._superseded(item, memory.visibility)
        memory.ends_at = memory.valid_to
        rules.check_new(memory)
        return memory

    def edit(self, memory: Memory, fields: Item) -> Values:
        """The values that a partial change sets."""
        values = {name: fields[name] for name in PLAIN if name in fields}
        kind = fields.get("kind", memory.kind)
        values["local_times"] = local_times.noted(values, memory)
        if fields.get("text", memory.text) != memory.text:
            # Nobody has voted for the new words yet.
            values |= {"fingerprint": fingerprint(fields["text"]), "reinforced_at": self.op.now}
            values["confirmed_by"] = [] if memory.confirmations else None
            values["acknowledged_by"] = None
        if fields.get("to") and fields["to"] != memory.to:
            self._check_recipients(fields["to"])
            values.setdefault("visibility", Memory.Visibility.PRIVATE)
        if "session" in fields:
            values["session_id"] = self.sessions[fields["session"]].id if fields["session"] else None
        if "supersedes" in fields:
            values["supersedes_id"] = self._superseded(fields, fields.get("visibility", memory.visibility))
        if kind != memory.kind and memory.kind == Memory.Kind.WORKING:
            values |= memory.promotion(kind, self.op.now)
        if "ttl_seconds" in fields or (kind != memory.kind and kind == Memory.Kind.WORKING):
            values["expires_at"] = self._expiry(fields.get("ttl_seconds"), kind)
        return values

    def _check_recipients(self, names: Sequence[str]) -> None:
        if unchecked := [name for name in names if name not in self._recipients]:
            hand_overs.check_recipients(self.op.space, unchecked)
            self._recipients.update(unchecked)

    def _expiry(self, seconds: float | None, kind: str) -> datetime | None:
        if seconds is None and kind == Memory.Kind.WORKING:
            seconds = policy.WORKING_MEMORY_HOURS.of(self.op.space) * 3600
        return self.op.now + timedelta(seconds=seconds) if seconds else None

    def _superseded(self, item: Item, visibility: str) -> UUID | None:
        if not item.get("supersedes"):
            return None
        target = self._targets.get(parse_id(item["supersedes"]))
        if target is None:
            detail = f"There is no memory {item['supersedes']} in this space."
            raise Invalid(detail, code="does_not_exist", attr="supersedes")
        if visibility == Memory.Visibility.PRIVATE and target.owner_id is None:
            detail = "A private memory cannot supersede a shared one. Share it, or leave out `supersedes`."
            raise Invalid(detail, attr="supersedes")
        return target.id
