"""Keeps the experience graph in sync with the attempts and skills that it is derived from."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from agents.experience import graph_queue, subgraphs, task_statistics, track_records
from agents.experience.models import Attempt, QueuedChange, Skill, SkillLink
from agents.experience.subgraphs import Subgraph
from core.access.actors import Actor
from core.errors import Busy, NotFound
from core.jobs.fair_queue import FairQueue, next_space_in
from core.models import Source, Space
from core.operations import Writer, operation
from graph import names
from graph.entities.actions import add_entities
from graph.models import Entity, Observation, Relation
from search.models import SpaceIndex

BATCH = 30  # tasks and skills at a time, since writers wait meanwhile
MOST_CHANGES = 1000
TURN_SECONDS = 3  # after which other chores get the thread
MOST_SOURCES = 8  # of an entity, for one task. With no bound, every attempt would add several rows

_OURS = Entity.Origin.EXPERIENCE
_MARK = {"origin": "experience"}  # in the metadata of the relations that this module creates
_SUBJECTS = ("task", "skill")

_queue = FairQueue()


def sync_waiting() -> bool:
    """A batch of each space in turn, for a while. Returns whether more is waiting."""
    return _queue.drain(next_space_in(QueuedChange.objects.all()), _serve, TURN_SECONDS)


def _serve(space_id: int) -> bool:
    try:
        _sync_batch(Space.objects.get(id=space_id))
    except (Busy, NotFound, Space.DoesNotExist):
        return False  # the next sweep finds what is left
    return True


def _sync_batch(space: Space) -> None:
    with operation(Actor.system("experience"), space, "draw_experience") as op:
        changes = _take(space)
        keys = {change.task_key for change in changes if change.task_key}
        skills = subgraphs.of_skills(space, {change.thing_id for change in changes if not change.task_key})
        planned = [*skills.values(), *subgraphs.of_tasks(space, keys)]

        known, new = _entities(op, planned)
        tried = Attempt.objects.filter(space=space, task_key__in=keys).values("id")
        cited = Source.objects.filter(space=space, subject_kind="entity")
        held = {
            *cited.filter(source_id__in=[c.thing_id for c in changes]),
            *cited.filter(source_id__in=tried),
        }
        former = Entity.objects.filter(id__in={row.subject_id for row in held}, origin=_OURS).in_bulk()
        _sync_relations(op, planned, known, [row for row in former.values() if row.type in _SUBJECTS])
        _sync_sources(op, planned, known, [row for row in held if row.subject_id in former])
        _enqueue_neighbours(op, [skill for skill, subgraph in skills.items() if subgraph.name in new])
        op.flush()
        if planned:  # search follows these entities as it does stated ones
            SpaceIndex.objects.filter(space=space, has_listed_entities=False).update(has_listed_entities=True)


def _take(space: Space) -> list[QueuedChange]:
    """The oldest changes, with later ones to the same tasks and skills."""
    waiting = QueuedChange.objects.filter(space=space).order_by("id")
    oldest = list(waiting[:BATCH])
    same = Q(task_key__in=[row.task_key for row in oldest if row.task_key])
    same |= Q(thing_id__in=[row.thing_id for row in oldest if not row.task_key])
    changes = list(waiting.filter(same)[:MOST_CHANGES])
    QueuedChange.objects.filter(id__in=[row.id for row in changes]).delete()
    return changes


def _entities(op: Writer, planned: Sequence[Subgraph]) -> tuple[dict[str, Entity], set[str]]:
    """The entity for each name that has one, and the names that are new. A stated entity is left as it is."""
    wanted = dict.fromkeys(name for subgraph in planned for name in subgraph.sources)
    known = names.resolve(op.space, [*wanted, *(end for subgraph in planned for _, end in subgraph.weights)])
    missing = [name for name in wanted if name not in known]
    if missing:
        items = [{"name": name, "type": name.partition(":")[0], "origin": _OURS} for name in missing]
        known.update(zip(missing, (item.row for item in add_entities(op, items)), strict=True))
    return known, set(missing)


def _sync_relations(
    op: Writer, planned: Sequence[Subgraph], known: dict[str, Entity], former: Collection[Entity]
) -> None:
    """Give each task and skill the relations of its subgraph. One that no longer has a subgraph loses all."""
    own = [subgraph for subgraph in planned if known[subgraph.name].origin == _OURS]
    wanted = {
        (known[subgraph.name].id, type, known[end].id): round(weight, 3)
        for subgraph in own
        for (type, end), weight in subgraph.weights.items()
        if end in known
    }
    starts = {*former, *(known[subgraph.name] for subgraph in own)}
    kept, gone = [], []
    for row in Relation.objects.filter(source__in=starts, metadata__contains=_MARK).order_by("seq"):
        weight = wanted.pop((row.source_id, row.type, row.target_id), None)
        gone.append(row) if weight is None else kept.append((row, {"weight": weight}))
    op.delete(*gone)
    op.update_each(kept)
    same = {"method": Relation.Method.INFERRED, "valid_from": op.now, "metadata": _MARK}
    op.create_all(
        [
            Relation(source_id=a, type=type, target_id=b, weight=weight, **same)
            for (a, type, b), weight in wanted.items()
        ]
    )


def _sync_sources(
    op: Writer, planned: Sequence[Subgraph], known: dict[str, Entity], held: Collection[Source]
) -> None:
    """Record the attempts and skills that name each entity as its sources. Delete entities with none left."""
    stale = {(row.subject_id, row.source_id): row for row in held}
    cited, new = set(stale), []
    for subgraph in planned:
        for name, ids in subgraph.sources.items():
            if (entity := known[name]).origin != _OURS:
                continue
            # Prefer its existing sources, then the newest attempts, which stay longest in the window of
            # recent ones.
            for id in sorted(ids, key=lambda id: (entity.id, id) in cited)[-MOST_SOURCES:]:
                stale.pop((entity.id, id), None)
                if (entity.id, id) not in cited:
                    cited.add((entity.id, id))
                    new.append(
                        Source(
                            subject_kind="entity",
                            subject_id=entity.id,
                            source_kind=subgraph.kind,
                            source_id=id,
                        )
                    )
    op.create_all(new)

    losing_sources: dict[UUID, list[Source]] = defaultdict(list)
    for row in stale.values():
        losing_sources[row.subject_id].append(row)
    others = Source.objects.filter(subject_id=OuterRef("pk")).exclude(
        id__in=[row.id for row in stale.values()]
    )
    unsourced = Entity.objects.filter(id__in=losing_sources).exclude(Exists(others))
    for id in unsourced.filter(_used_by_agents()).values_list("id", flat=True):
        del losing_sources[id]  # it stays with its last sources, so that erasing those still finds it
    op.delete(*unsourced.filter(id__in=losing_sources))
    op.delete(*Source.objects.filter(id__in=[row.id for rows in losing_sources.values() for row in rows]))


def _used_by_agents() -> Q:
    """The condition for entities of which an agent has said something."""
    stated = Relation.objects.exclude(metadata__contains=_MARK)
    return Q(
        Exists(Observation.objects.filter(entity=OuterRef("pk"))),
        Exists(stated.filter(source=OuterRef("pk"))),
        Exists(stated.filter(target=OuterRef("pk"))),
        Exists(Entity.objects.filter(parent=OuterRef("pk"))),
        _connector=Q.OR,
    )


def _enqueue_neighbours(op: Writer, skills: Collection[Skill]) -> None:
    """Queue the neighbours of these skills, whose relations to them could not be made before they had
    entities.
    """
    links = SkillLink.objects.filter(Q(source__in=skills) | Q(target__in=skills))
    graph_queue.enqueue(op, ((id, None) for ends in links.values_list("source", "target") for id in ends))
    for skill in skills:
        graph_queue.enqueue(
            op, task_statistics.firsts(track_records.attempts_of(skill)).values_list("id", "task_key")
        )
