"""Which memories an erasure reaches, and what it must change in those that stay."""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from django.db.models import Q

from agents.conversations.models import Session
from agents.memories import erased_words
from agents.memories.models import Memory
from core import erasure, kinds
from core.erasure import former_names
from core.kinds import IdsByKind
from core.models import Change, Review, Source, Space
from core.operations import Writer
from graph import names


def erased_with(space: Space, to_erase: IdsByKind) -> set[UUID]:
    """A session's working memory, the memories about an entity, and the originals of a folded memory."""
    kind, found = kinds.of(Memory), set()
    if sessions := to_erase.get("session"):
        found |= erasure.pointing_at(space, kind, "session_id", sessions, kind=Memory.Kind.WORKING)
        cut = erasure.cut_from(space, kind, "session_id", kinds.of(Session), sessions)
        found |= _among(space, cut, kind=Memory.Kind.WORKING, session_id=None)
    if memories := to_erase.get("memory"):
        found |= erasure.pointing_at(space, kind, "folded_into_id", memories)
        cut = erasure.cut_from(space, kind, "folded_into_id", kind, memories)
        found |= _among(space, cut, archive_reason=Memory.ArchiveReason.FOLDED, folded_into_id=None)
    if named := _names(space, to_erase):
        # After a merge, live memories that hold the name are about the survivor.
        held = {
            name
            for name, entity in names.resolve(space, named).items()
            if entity.id not in to_erase["entity"]
        }
        about = kind.stored(space).filter(entities__overlap=list(set(named) - held))
        found.update(about.values_list("id", flat=True))
        deleted = erasure.gone(space, kind).filter(before__entities__has_any_keys=named)
        found.update(deleted.values_list("subject_id", flat=True))
    return found


def _among(space: Space, ids: Collection[UUID], **values: object) -> set[UUID]:
    """Those of the memories, live or deleted, that have these values."""
    live = Memory.objects.filter(id__in=ids, **values)
    deleted = erasure.gone(space, kinds.of(Memory)).filter(subject_id__in=ids, before__contains=values)
    return {*live.values_list("id", flat=True), *deleted.values_list("subject_id", flat=True)}


def _names(space: Space, to_erase: IdsByKind) -> list[str]:
    """Former names count too, since a memory that was deleted before a rename still holds one."""
    if not (ids := to_erase.get("entity")):
        return []
    former = former_names.of(ids)
    return [*names.of(space, ids), *former - names.resolve(space, former).keys()]


def forget_names(op: Writer, to_erase: IdsByKind) -> None:
    """A memory that stays may once have named the entity, or have an edit waiting that would."""
    if not (named := _names(op.space, to_erase)):
        return
    changes = Change.objects.filter(space=op.space, action=Change.Action.UPDATE, kind="memory")
    former = changes.filter(Q(before__entities__has_any_keys=named) | Q(after__entities__has_any_keys=named))
    edits = Review.objects.filter(space=op.space, details__changes__entities__has_any_keys=named)
    undone = erasure.gone(op.space, kinds.of(Review)).filter(
        before__details__changes__entities__has_any_keys=named
    )
    erasure.forget_answers(
        op.space, [*former.values_list("subject_id", flat=True), *edits.values_list("id", flat=True)]
    )
    erasure.blank(former)
    erasure.blank(undone)
    op.delete(*edits)


def reword_folded(op: Writer, to_erase: IdsByKind) -> None:
    """If the source of a folded memory's text is erased, give it the text of a surviving original."""
    erased = {id for ids in to_erase.values() for id in ids}
    staying = Memory.objects.filter(space=op.space).exclude(id__in=to_erase.get("memory", ()))
    losing_sources = Source.objects.filter(id__in=to_erase.get("source", ())).values("subject_id")
    parents = Memory.objects.filter(id__in=to_erase.get("memory", ())).values("folded_into")
    originals = Memory.objects.filter(
        folded_into__in=staying.filter(Q(id__in=losing_sources) | Q(id__in=parents))
    ).select_related("folded_into")
    groups = defaultdict(list)
    for original in originals.order_by("seq"):
        groups[original.folded_into].append(original)
    involved = [memory.id for survivor, group in groups.items() for memory in (survivor, *group) if memory]
    # A memory's text comes from its first source.
    origins = dict(
        Source.objects.filter(subject_id__in=involved).order_by("-seq").values_list("subject_id", "source_id")
    )
    facts = erased_words.facts(op.space, to_erase) if groups else []
    leaking = {fact.id for fact in facts if fact.leaks(fact.values.get("text"))}
    reworded = []
    for survivor, group in groups.items():
        surviving = [memory for memory in group if not {memory.id, origins.get(memory.id)} & erased]
        if (
            survivor
            and surviving
            and survivor.fingerprint not in {memory.fingerprint for memory in surviving}
        ):
            borrowed = survivor.fingerprint in {memory.fingerprint for memory in group}
            if borrowed or survivor.id in leaking or origins.get(survivor.id) in erased:
                reworded.append(
                    (survivor, {"text": surviving[0].text, "fingerprint": surviving[0].fingerprint})
                )
    op.update_each(reworded)
    if ids := [survivor.id for survivor, _ in reworded]:
        erasure.forget_answers(op.space, ids)
        erasure.blank(Change.objects.filter(subject_id__in=ids, before__has_key="text"))
