"""The writes: storing, editing, confirming, promoting, archiving and restoring memories."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import Count

from agents.conversations.external_ids import ExternalIds
from agents.conversations.models import Session
from agents.memories import approval, corrections, hand_overs, rules, states, takeover
from agents.memories.approval import Edit
from agents.memories.drafts import Drafter, Item
from agents.memories.models import Memory
from agents.memories.policy import WORKING_MEMORY_LIMIT
from agents.memories.repeats import Repeats
from agents.memories.rules import Values
from core import kinds
from core.access import limits
from core.access.actors import Actor
from core.errors import Conflict, Invalid, at_item
from core.models import Source, Space
from core.operations import Writer, Written, operation, provenance
from core.operations.provenance import Reference

_ADDED_BY_A_REPEAT = ("tags", "entities", "method", "importance", "confidence", "pinned")


def create_memories(
    actor: Actor, space: Space, items: Sequence[Item], *, upsert: bool = False
) -> list[Written[Memory]]:
    """Store memories, all or nothing. An exact repeat confirms the memory that it repeats."""
    with operation(actor, space, "create_memories") as op:
        items = [op.redacted(Memory, item) for item in items]
        batch = _Batch(op, items, upsert)
        written = []
        for index, item in enumerate(items):
            with at_item(index):
                written.append(batch.add(item))
        batch.save()
        states.settle(op, [item.row for item in written])
    return written


def change_memory(actor: Actor, space: Space, id: object, fields: Item) -> Memory:
    """Edit a memory in place. Where approval is required, the edit waits and the memory stays as it is.

    If the conflict strategy protects another agent's words, the new ones are returned as a rival memory.
    """
    with operation(actor, space, "change_memory") as op:
        memory = kinds.of(Memory).get(actor, space, id)
        fields = op.redacted(Memory, fields)
        batch = _Batch(op, [fields], upsert=True)
        memory = batch.edit(memory, fields).row
        batch.save()
        states.settle(op, [memory])
    return memory


def _waiting(
    op: Writer, memory: Memory, values: Values, evidence: Collection[Reference] | None = None
) -> list[Edit]:
    """The part of an edit that waits. Making a memory private does not: it only takes away."""
    if values.get("visibility") == Memory.Visibility.PRIVATE:
        op.update(memory, visibility=values.pop("visibility"))
    return [Edit(memory, values, evidence=evidence)] if values else []


class _Batch:
    """Reads what a batch needs in a few queries, and writes it in a few more."""

    def __init__(self, op: Writer, items: Sequence[Item], upsert: bool) -> None:
        self.op = op
        self.upsert = upsert
        self.visible = kinds.of(Memory).rows(op.actor, op.space)
        self.known = ExternalIds(op, Memory, items, upsert=upsert)
        self.drafter = Drafter(op, items)
        self.evidence = provenance.Evidence(op, (id for item in items for id in item.get("episodes", ())))
        self.stored = Repeats(op, items, self.known, self.evidence.since)
        self.new: list[Memory] = []
        self.claims: list[tuple[Memory, list[Reference]]] = []
        self.repeats: list[tuple[Memory, Values, list[Reference]]] = []
        self.sent: dict[Memory, Item] = {}  # all that the batch has said of each memory that it edits
        self.edits: dict[Memory, tuple[Values, list[Reference] | None]] = {}
        self.restored: list[Memory] = []

    def add(self, item: Item) -> Written[Memory]:
        if (old := self.known.find(item)) is None:
            return self.store(item)
        written = self.edit(old, item if self.upsert else self._additions(old, item))
        # It is said again, so it holds again. But a retry does not take back what somebody archived.
        lapsed = old.decayed or (old.expires_at is not None and old.expires_at <= self.op.now)
        if written.row is old and (lapsed or (self.upsert and not old.folded_into_id)):
            self.restored.append(old)
        return written

    def store(self, item: Item, other_sources: Sequence[Reference] = ()) -> Written[Memory]:
        evidence = self.evidence.references(item.get("episodes", ()))
        draft = self.drafter.new(item, self.evidence.earliest(evidence))
        evidence += other_sources
        if memory := self.stored.original(draft, item):
            said = {name: item[name] for name in _ADDED_BY_A_REPEAT if name in item}
            if memory.expires_at:
                said["expires_at"] = draft.expires_at
            self.repeats.append((memory, said, evidence))
            return Written(memory, created=False)
        self.new.append(self.known.add(draft))
        self.stored.add(draft)
        self.claims.append((draft, evidence))
        return Written(draft, created=True)

    def _additions(self, memory: Memory, item: Item) -> Item:
        """What an item adds to the memory that has its external id and text."""
        sent = dict(item)
        # A retry is no contradiction of what promotion, repeats and folding have made of the memory since.
        for name in ("importance", "confidence", "pinned"):
            if name in sent and sent[name] < getattr(memory, name):
                del sent[name]
        if memory.promoted_at and sent.get("kind") == Memory.Kind.WORKING:
            del sent["kind"]
        expired = memory.expires_at is not None and memory.expires_at <= self.op.now
        renewed = {name: sent.pop(name) for name in sent.keys() & {"ttl_seconds"} if expired}
        if memory.expires_at or memory.promoted_at:
            sent.pop("ttl_seconds", None)
        values = self.drafter.edit(memory, sent)
        links = {"session": "session_id", "supersedes": "supersedes_id", "ttl_seconds": "expires_at"}
        columns = {name: links.get(name, name) for name in sent if name != "episodes"}
        added = self.known.changes(memory, {column: values[column] for column in columns.values()})
        return renewed | {
            name: added.get(name, value)
            for name, value in sent.items()
            if name == "episodes" or columns[name] in added
        }

    def edit(self, memory: Memory, fields: Item) -> Written[Memory]:
        """Set the fields that were sent, and keep the others."""
        op = self.op
        fields = {**self.sent.get(memory, {}), **fields}
        values = rules.differing(memory, self.drafter.edit(memory, fields))
        rules.check_edit(op, memory, values)
        evidence = self.evidence.references(fields["episodes"]) if "episodes" in fields else None
        if takeover.applies(op, memory, values):
            if takeover.is_disputed(op, memory, fields):
                if memory.session:
                    self.drafter.sessions[memory.session.name] = memory.session
                return self.store(takeover.rival(op, memory, fields))
            values |= takeover.credit(op, fields)
            evidence = takeover.evidence(memory) if evidence is None else evidence
        if "text" in values and (memory.folded_into_id or memory.decayed):
            self.restored.append(memory)  # neither the memory it is folded into nor its age fits new words
        self.sent[memory], self.edits[memory] = fields, (values, evidence)
        return Written(memory, created=False)

    def save(self) -> None:
        self.op.create_all(self.new)
        self._check_working_limit()
        states.restore(self.op, {*self.restored, *(row for row, _, _ in self.repeats if row.decayed)})
        waiting = self._save_edits() if self.edits else []
        provenance.add(self.op, self.claims)
        approval.propose(self.op, waiting + (self._repeat() if self.repeats else []))

    def _save_edits(self) -> list[Edit]:
        waiting, direct = [], {}
        for memory, (values, evidence) in self.edits.items():
            if approval.must_wait(self.op, memory):
                waiting += _waiting(self.op, memory, values, evidence)
            else:
                ids = [id for _, id in evidence or ()]
                direct[memory] = (corrections.noted(self.op, memory, values, ids), evidence)
        cited = {memory: evidence for memory, (_, evidence) in direct.items() if evidence is not None}
        # Sources that come with new text replace those of the old text.
        reworded = {memory.id for memory in cited if "text" in direct[memory][0]}
        self.op.delete(*Source.objects.filter(subject_id__in=reworded))
        self.claims = [*(claim for claim in self.claims if claim[0].id not in reworded), *cited.items()]
        self.op.update_each((memory, values) for memory, (values, _) in direct.items())
        return waiting

    def _repeat(self) -> list[Edit]:
        op = self.op
        direct = [repeat for repeat in self.repeats if not approval.must_wait(op, repeat[0])]
        waiting = [repeat for repeat in self.repeats if approval.must_wait(op, repeat[0])]
        op.update_each((memory, rules.with_repeat(memory, said, op.actor.name)) for memory, said, _ in direct)
        news = provenance.add(op, [(memory, evidence) for memory, _, evidence in direct])
        confirmed = Counter(repeat[0] for repeat, is_news in zip(direct, news, strict=True) if is_news)
        op.update_each(
            (memory, rules.confirmed(memory, op.actor.name, op.now, count))
            for memory, count in confirmed.items()
            if not memory.pending
        )
        own = Source.objects.filter(subject_id__in=[repeat[0].id for repeat in waiting], agent=op.actor.agent)
        said_before = set(own.values_list("subject_id", "source_id"))
        edits = []
        for memory, said, evidence in waiting:
            ids: list[Any] = [id for _, id in evidence] or [None]
            if (
                rules.with_repeat(memory, said, op.actor.name)
                or {(memory.id, id) for id in ids} - said_before
            ):
                edits.append(Edit(memory, said, "repeat", evidence))
        return edits

    def _check_working_limit(self) -> None:
        filled = {memory.session_id for memory in self.new if memory.kind == Memory.Kind.WORKING}
        if not filled or (limit := WORKING_MEMORY_LIMIT.of(self.op.space)) is None:
            return
        held = self.visible.filter(kind=Memory.Kind.WORKING, session__in=filled)
        held = held.exclude(Memory.in_status(Memory.Status.ARCHIVED, self.op.now))
        for name, count in held.values_list("session__name").annotate(Count("id")):
            if count > limit:
                detail = f"The session {name!r} would have {count} working memories. The limit is {limit}."
                raise Conflict(detail, code="working_memory_full")


@contextmanager
def _acting(actor: Actor, space: Space, id: object, verb: str) -> Iterator[tuple[Writer, Memory]]:
    with operation(actor, space, f"{verb}_memory") as op:
        memory = kinds.of(Memory).get(actor, space, id)
        yield op, memory
        states.settle(op, [memory])


def confirm(actor: Actor, space: Space, id: object) -> Memory:
    """Unlike a repeat, this counts every time. As a vote between agents it counts once."""
    with _acting(actor, space, id, "confirm") as (op, memory):
        _require_in_use(op, memory)
        op.update(memory, **rules.confirmed(memory, actor.name, op.now))
    return memory


def acknowledge(actor: Actor, space: Space, id: object) -> Memory:
    """Take up a hand-over, so that it no longer leads the actor's recalls."""
    with operation(actor, space, "acknowledge_memory") as op:
        memory = hand_overs.find(actor, space, id)
        if actor.name not in (memory.to or ()):
            raise Invalid("This memory was not handed over to you.", code="not_addressed")
        if actor.name in memory.waits_for:
            op.update(memory, acknowledged_by=[*(memory.acknowledged_by or ()), actor.name])
    return memory


def hand_over_session(op: Writer, session: Session, to: Sequence[str]) -> None:
    """Ending a session again tells only those who have not been told the same."""
    text = hand_overs.text_of(session)
    limits.TEXT_BYTES.check(len(text.encode()), "summary")
    sent = Memory.objects.filter(session=session, agent=op.actor.agent, text=text, archived_at=None)
    told = {name for names in sent.values_list("to", flat=True) for name in names or ()}
    if untold := [name for name in to if name not in told]:
        item = {"text": text, "kind": Memory.Kind.EPISODIC, "session": session.name, "to": untold}
        batch = _Batch(op, [item], upsert=False)
        # It rests on the session alone, so that erasing the session erases it.
        batch.store(item, [("session", session.id)])
        batch.save()


def promote(actor: Actor, space: Space, id: object, kind: str | None = None) -> Memory:
    """A job may have promoted it first. It then takes the `kind`, if one is given."""
    with _acting(actor, space, id, "promote") as (op, memory):
        if memory.kind != Memory.Kind.WORKING and memory.promoted_at is None:
            raise Invalid(
                f"Only a working memory is promoted, and this one is {memory.kind}.", code="not_working"
            )
        _require_in_use(op, memory)
        if memory.kind == Memory.Kind.WORKING:
            states.promote(op, [memory], kind or Memory.Kind.EPISODIC)
        elif kind:
            batch = _Batch(op, [], upsert=True)
            batch.edit(memory, {"kind": kind})
            batch.save()
    return memory


def archive(actor: Actor, space: Space, id: object) -> Memory:
    with _acting(actor, space, id, "archive") as (op, memory):
        states.archive(op, [memory], Memory.ArchiveReason.REQUESTED)
    return memory


def restore(actor: Actor, space: Space, id: object) -> Memory:
    with _acting(actor, space, id, "restore") as (op, memory):
        if memory.status_at(op.now) == Memory.Status.SUPERSEDED:
            detail = "The memory is not archived: its period has ended. Store it again to make it hold."
            raise Conflict(detail, code="memory_superseded")
        states.restore(op, [memory])
    return memory


def delete_working_memories(op: Writer, sessions: Sequence[Session]) -> None:
    """Delete the working memories of these sessions that the actor can see."""
    memories = kinds.of(Memory).rows(op.actor, op.space)
    op.delete(*memories.filter(session__in=sessions, kind=Memory.Kind.WORKING))


def _require_in_use(op: Writer, memory: Memory) -> None:
    """One that has only faded wakes."""
    if memory.decayed and not (memory.expires_at and memory.expires_at <= op.now):
        states.restore(op, [memory])
    if memory.status_at(op.now) == Memory.Status.ARCHIVED:
        raise Conflict("The memory is archived or has expired. Restore it first.", code="memory_archived")
    if memory.pending:
        raise Conflict("The memory still waits for approval.", code="memory_pending")
