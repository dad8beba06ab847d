"""Approval: new memories wait unseen, and edits wait on a review while the approved text stays live."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from agents.conversations.models import Session
from agents.memories import corrections, rules
from agents.memories.models import Memory
from agents.memories.policy import REQUIRE_APPROVAL
from agents.memories.rules import Values
from core import kinds, reviews
from core.access.actors import Actor
from core.errors import Conflict, Forbidden
from core.kinds.deltas import Delta
from core.models import Change, Review, Source
from core.operations import Writer, journal, provenance
from core.postgres import bulk
from core.reviews import Proposal, ReviewType
from core.text import fingerprint

_NEW = "new:"  # how the variant of a new memory's review starts
_CONTENT = (
    *("text", "kind", "key", "valid_from", "valid_to", "importance", "confidence", "method", "visibility"),
    *("pinned", "tags", "metadata", "to"),
)
# These operations move tags and the like between approved memories. For any other, every content field is
# checked.
_FOLDING = ("fold", "consolidate_session", "end_session", "undo_job", "accept_review")
_WORDS = {
    "edit": "An edit waits for approval. The memory stays as it is meanwhile.",
    "repeat": "A repeat waits for approval. It would confirm the memory, and add to it.",
    "promotion": "The promotion of a working memory waits for approval.",
}


def is_operator(actor: Actor) -> bool:
    return actor.agent is None and not actor.unattended


def required(op: Writer) -> bool:
    """Whether what this operation states has to wait. An operator's writes never do."""
    return REQUIRE_APPROVAL.of(op.space) and not is_operator(op.actor)


def must_wait(op: Writer, memory: Memory) -> bool:
    """Whether an edit needs approval. Only its own writer may change a pending memory directly."""
    if memory.pending:
        return memory.agent_id != op.actor.agent_id and not is_operator(op.actor)
    return required(op)


@dataclass(frozen=True)
class Edit:
    memory: Memory
    values: Values
    action: str = "edit"  # one of _WORDS
    evidence: Collection[provenance.Reference] | None = None  # None: it states nothing anew


def propose(op: Writer, edits: Iterable[Edit]) -> None:
    """Open a review for each edit. These reviews are what the agent asserted, so they are journalled."""
    drafts = {
        (edit.memory.id, review.variant): (review, edit) for edit in edits for review in [_draft(op, edit)]
    }
    if not drafts:
        return
    known = reviews.about(op.space, [id for id, _ in drafts]).filter(kind=Review.Kind.APPROVAL)
    for old in known.exclude(status=Review.Status.ACCEPTED):
        # An agent may ask again after a refusal. A job must not.
        if old.status == Review.Status.OPEN or op.actor.agent is None:
            drafts.pop((old.subject_ids[0], old.variant), None)
    op.create_all([review for review, _ in drafts.values()])
    provenance.add(
        op, [(review, edit.evidence) for review, edit in drafts.values() if edit.evidence is not None]
    )


def _draft(op: Writer, edit: Edit) -> Review:
    memory = edit.memory
    changes = json.loads(bulk.to_json({k: v for k, v in edit.values.items() if k != "fingerprint"}))
    stated = {name: value for name, value in edit.values.items() if value != op.now}  # so a retry is the same
    identity = [memory.text, op.actor.name, stated, sorted(edit.evidence or ())]
    promotion = edit.action == "promotion"
    proposal = Proposal(
        [memory],
        [_WORDS[edit.action]],
        details={"action": edit.action, "by": op.actor.name, "changes": changes},
        writers=[op.actor.agent_id, memory.agent_id if memory.pending or promotion else None],
        variant=f"promotion:{changes['kind']}" if promotion else reviews.digest(bulk.to_json(identity)),
    )
    return reviews.draft(op, Review.Kind.APPROVAL, proposal)


def waiting_edits(actor: Actor, memories: Sequence[Memory]) -> dict[UUID, list[UUID]]:
    """For each memory, the open reviews of edits to it."""
    found: dict[UUID, list[UUID]] = {memory.id: [] for memory in memories}
    waiting = Review.objects.filter(
        subject_ids__overlap=list(found), kind=Review.Kind.APPROVAL, status=Review.Status.OPEN
    ).exclude(variant__startswith=_NEW)
    for id, subjects, owner in waiting.order_by("seq").values_list("id", "subject_ids", "owner_id"):
        if actor.may_see(owner):
            found[subjects[0]].append(id)
    return found


class MemoryApproval(ReviewType[Memory]):
    kind = Review.Kind.APPROVAL
    model = Memory

    def standing(self) -> Q:
        return ~(Q(pending=True) & Memory.in_status(Memory.Status.ARCHIVED, timezone.now()))

    def accept(self, op: Writer, review: Review, subjects: Sequence[Memory], options: dict[str, Any]) -> None:
        (memory,) = subjects
        if review.variant.startswith(_NEW):
            op.update(memory, pending=False, reinforced_at=op.now)
            return
        values = journal.decode(kinds.of(Memory), review.details["changes"]) or {}
        if review.details["action"] == "repeat":
            values = rules.with_repeat(memory, values, review.details["by"])
            if _take_sources(op, review, memory) and not memory.pending:
                values |= rules.confirmed(memory, review.details["by"], op.now)
        else:
            values = rules.differing(memory, values)
            _check_links(op, values)
            rules.check_edit(op, memory, values)
            offered = Source.objects.filter(subject_id=review.id).values_list("source_id", flat=True)
            values = corrections.noted(op, memory, values, set(offered))
            _take_sources(op, review, memory, replace="text" in values)
        if "text" in values:
            values["fingerprint"] = fingerprint(values["text"])
        op.update(memory, **values)

    def reject(self, op: Writer, review: Review, subjects: Sequence[Memory]) -> None:
        if review.variant.startswith(_NEW):
            op.update_all(subjects, archived_at=op.now, archive_reason=Memory.ArchiveReason.REJECTED)


def _check_links(op: Writer, values: Values) -> None:
    for name, model in (("session_id", Session), ("promoted_from_id", Session), ("supersedes_id", Memory)):
        if values.get(name) and not model._default_manager.filter(space=op.space, id=values[name]).exists():
            detail = f"The {model._meta.verbose_name} that the edit names is gone. It can only be rejected."
            raise Conflict(detail, code="stale_review")


def _take_sources(op: Writer, review: Review, memory: Memory, *, replace: bool = False) -> bool:
    """Give the memory the edit's sources, still attributed to their writer. Returns whether any was new."""
    offered = list(Source.objects.filter(subject_id=review.id).order_by("seq"))
    held = list(Source.objects.filter(subject_id=memory.id))
    if offered and replace:
        op.delete(*held)
        held = []
    known = {(source.agent_id, source.source_id) for source in held}
    new = [
        Source(
            subject_kind="memory",
            subject_id=memory.id,
            source_kind=source.source_kind,
            source_id=source.source_id,
            agent_id=source.agent_id,
        )
        for source in offered
        if (source.agent_id, source.source_id) not in known
    ]
    return bool(op.create_all(new, copies=True))


# Checks that run in every operation, including undo and import


def guard(op: Writer, changed: Mapping[UUID, Delta]) -> None:
    """No agent puts unapproved content before readers, except by deciding another's review."""
    if op.actor.agent is None or op.erasing or not REQUIRE_APPROVAL.of(op.space):
        return
    stored, name = Memory.objects.filter(space=op.space), op.record.name
    if name == "change_settings":  # a new time zone moves the dates that were given without one
        return
    if name not in ("undo", "undo_job"):  # an undone delete brings back what was there, approved or not
        created = [id for id, delta in changed.items() if delta.before is None]
        op.update_all(stored.filter(id__in=created), pending=True, agent_id=op.actor.agent_id)
    watched = {"pending", *(("text", "visibility") if name in _FOLDING else _CONTENT)}
    edited = [
        id
        for id, delta in changed.items()
        if delta.before is not None and watched & _without_hiding(delta.after or {})
    ]
    if live := set(stored.filter(id__in=edited, pending=False).values_list("id", flat=True)):
        decisions = Change.objects.filter(operation=op.record, kind="review", after__has_key="status")
        decided = Review.objects.filter(id__in=decisions.values("subject_id"), kind=Review.Kind.APPROVAL)
        if live - {review.subject_ids[0] for review in decided}:
            raise Forbidden(
                "This would change an approved memory without a review. Edit the memory, or ask an operator.",
                code="approval_required",
            )


def _without_hiding(after: Mapping[str, Any]) -> set[str]:
    hiding = after.get("visibility") == Memory.Visibility.PRIVATE
    return after.keys() - ({"visibility"} if hiding else set())


def repair(op: Writer, changed: Mapping[UUID, Delta]) -> None:
    """Each pending memory has one open review. A change replaces it, so nothing is approved unseen."""
    waiting = Memory.objects.filter(space=op.space, id__in=changed, pending=True, archived_at=None)
    proposals = {memory.id: _new(memory) for memory in waiting.select_related("agent").order_by("seq")}
    if earlier := [id for id, delta in changed.items() if delta.before is not None]:
        known = reviews.about(op.space, earlier)
        variants = {id: proposal.variant for id, proposal in proposals.items()}
        asking = known.filter(status=Review.Status.OPEN, variant__startswith=_NEW)
        if outdated := [one.id for one in asking if one.variant != variants.get(one.subject_ids[0])]:
            reviews.withdraw(known.filter(id__in=outdated))
    reviews.propose(op, Review.Kind.APPROVAL, proposals.values())


def _new(memory: Memory) -> Proposal:
    stated = [getattr(memory, name) for name in (*_CONTENT, "entities", "supersedes_id", "reinforced_at")]
    return Proposal(
        [memory],
        ["A new memory waits for approval."],
        details={"action": "create", "by": memory.agent.name if memory.agent else None},
        writers=[memory.agent_id],
        variant=_NEW + reviews.digest(bulk.to_json(stated)),
    )


def only_an_operator_turns_it_off(op: Writer, was: bool, now: bool) -> None:
    if was and not now and not is_operator(op.actor):
        raise Forbidden("Only an operator turns require_approval off, in the admin.", attr="require_approval")
