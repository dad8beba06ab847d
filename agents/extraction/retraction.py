"""Takes back what was read from an episode that is changed, deleted, undone or erased."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from agents.conversations.models import Episode
from agents.extraction import extracted
from agents.extraction.models import Find, Sighting
from agents.extraction.rule_pass import GUESSING
from agents.memories import corrections
from agents.memories.models import Memory
from core import erasure, kinds
from core.ids import parse_id
from core.kinds import IdsByKind
from core.kinds.deltas import Delta
from core.models import Source, Space
from core.operations import Writer
from graph.models import Entity, Observation, Relation

READ_FIELDS = {"text", "speaker", "occurred_at"}
_CURATED = ("tags", "aliases", "metadata", "importance", "parent_id", "archived")


def follow(op: Writer, changed: Mapping[UUID, Delta]) -> None:
    """Retract what was extracted from changed or deleted episodes. New episodes cost no query."""
    gone = {id for id, delta in changed.items() if delta.before and delta.after is None}
    edited = {id for id, delta in changed.items() if delta.before and READ_FIELDS & set(delta.after or ())}
    if edited:
        Sighting.objects.filter(episode__in=edited).delete()
        Episode.objects.filter(id__in=edited).update(**Episode.UNREAD)
    rewritten = {id for id in edited if "text" in (changed[id].after or ())}
    if void := rewritten | (gone if op.erasing else set()):
        corrections.forget(op, void)
    if gone or edited:
        ends = dict(Find.objects.filter(ended_by__in=gone | edited).values_list("thing_id", "ended_at"))
        # An end that somebody has set since is theirs, and stays.
        ended = [row for row in Relation.objects.filter(id__in=ends) if row.valid_to == ends[row.id]]
        op.update_all(ended, valid_to=None)
        if not op.erasing:
            _retract(op, gone, edited)
    if len(gone) < len(changed):
        GUESSING.hint()


def _retract(op: Writer, gone: set[UUID], edited: set[UUID]) -> None:
    made = Find.objects.filter(thing_id=OuterRef("subject_id"))
    cited = Source.objects.filter(Exists(made), source_id__in=gone | edited, agent=None)
    affected = set(cited.values_list("subject_id", flat=True))
    if not affected:
        return
    # An edited episode is no longer a source for what was extracted from its old text.
    op.delete(*cited.filter(source_id__in=edited).exclude(subject_kind="entity"))
    live = Exists(Episode.objects.filter(id=OuterRef("source_id")))
    stated = Q(source_id=None) & ~Q(subject_kind="entity")
    held = Source.objects.filter(live | stated | ~Q(agent=None), subject_id__in=affected)
    unsupported = affected - set(held.values_list("subject_id", flat=True))
    for model in (Relation, Observation, Memory):
        op.delete(*model.objects.filter(id__in=unsupported))
    # Only an undo removes the entity too. After a plain delete it stays, because extracting the same name
    # again would block undoing that delete.
    if op.record.name in ("undo", "undo_job"):
        rows = Entity.objects.filter(id__in=unsupported)
        bare = [row for row in rows if _is_bare(op.space, row.id, vars(row), ())]
        op.delete(*bare)
        Find.objects.filter(thing_id__in=[row.id for row in bare]).update(fingerprint=None)


def _is_bare(space: Space, id: UUID, entity: Mapping[str, Any], episodes: Collection[UUID]) -> bool:
    """Whether nobody has stated the entity or anything of it, and all else is from these episodes."""
    if entity.get("origin") not in extracted.DERIVED or any(entity.get(name) for name in _CURATED):
        return False
    own = Source.objects.filter(subject_id=OuterRef("id"))
    lasting = ~Exists(own) | Exists(own.exclude(source_id__in=episodes))
    users = (
        Relation.objects.filter(lasting, Q(source=id) | Q(target=id)),
        Observation.objects.filter(lasting, entity=id),
        Memory.objects.filter(lasting, space=space, entities__contains=[entity["name"]]),
        Entity.objects.filter(parent=id),
    )
    return not any(rows.exists() for rows in users)


def erased_entities(space: Space, to_erase: IdsByKind) -> Iterator[tuple[str, UUID]]:
    """The guessed and extracted entities, live or deleted, whose last episodes are being erased."""
    if not (rows := to_erase.get("source")):
        return
    affected = {subject for _, subject, _ in _source_rows(space, Q(id__in=rows), Q(subject_id__in=rows))}
    if not affected:
        return
    episodes, held = defaultdict(set), set()
    sources = _source_rows(space, Q(subject_id__in=affected), Q(refers_to__overlap=list(affected)))
    for id, subject, episode in sources:
        episodes[subject].add(episode)
        if id not in rows:
            held.add(subject)
    unsupported = affected - held
    deleted = erasure.gone(space, kinds.of(Entity)).filter(subject_id__in=unsupported).order_by("id")
    found: dict[UUID, Any] = dict(deleted.values_list("subject_id", "before"))
    found |= {row["id"]: dict(row) for row in Entity.objects.filter(id__in=unsupported).values()}
    for id, entity in found.items():
        if _is_bare(space, id, entity, episodes[id]):
            yield "entity", id


def _source_rows(space: Space, live: Q, deleted: Q) -> Iterator[tuple[UUID, UUID, Any]]:
    """Rows of the sources table by which an entity rests on an episode: id, entity and episode."""
    kind = {"subject_kind": "entity", "source_kind": "episode"}
    yield from Source.objects.filter(live, space=space, **kind).values_list("id", "subject_id", "source_id")
    gone = erasure.gone(space, kinds.of(Source)).filter(deleted, before__contains=kind)
    for id, entity, episode in gone.values_list("subject_id", "before__subject_id", "before__source_id"):
        yield id, parse_id(entity), parse_id(episode)


def stop_reading(op: Writer, naming: IdsByKind) -> None:
    """The model reads no more of an episode that names an erased entity: that would bring it back."""
    unread = Episode.objects.filter(id__in=naming.get("episode", ()))
    done = {"extraction": Episode.Extraction.DONE, "model_reading": Episode.ModelReading.DONE}
    unread.exclude(model_reading=Episode.ModelReading.DONE).update(**Episode.UNREAD | done)


def forget(op: Writer, to_erase: IdsByKind) -> None:
    ids = [id for name in ("entity", "relation", "observation", "memory") for id in to_erase.get(name, ())]
    Find.objects.filter(thing_id__in=ids).delete()
