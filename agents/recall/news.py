"""For `since`: what others have added, changed, replaced or ended while an agent was away."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from agents.recall import timelines
from core import kinds
from core.access.actors import Actor
from core.kinds.columns import Holds
from core.kinds.prompts import quoted
from core.models import Authored, Change, Operation, Space
from graph.sql import array
from search import hydration
from search.query.scopes import scopes
from search.query.types import ALWAYS, Filters, Hit

MOST = 2000  # of each kind, the newest

_ASIDES = ("metadata", "extraction_error")
_PERIOD = ("valid_from", "valid_to", "overruled_by_id")


@dataclass(frozen=True)
class News:
    ids: set[UUID]
    editors: dict[UUID, str]  # who last changed each of those that were there before

    def narrowed(self, filters: Filters) -> Filters:
        ids = array(self.ids)
        return replace(
            filters, among=("SELECT unnest(%(news)s::uuid[])", {"news": ids}), also_during=[ALWAYS]
        )

    def mark(self, hits: Sequence[Hit]) -> None:
        for hit in hits:
            if editor := self.editors.get(hit.id):
                hit.marks = [*hit.marks, f"changed by {quoted(editor)}"]


def of(actor: Actor, spaces: Sequence[Space], filters: Filters, since: datetime) -> News:
    """It goes by when things were written, whatever dates they were given."""
    added: set[UUID] = set()
    own: dict[str, set[UUID]] = {}
    editors: dict[UUID, str] = {}
    searchable = [one for one in kinds.public() if one.searchable and issubclass(one.model, Authored)]
    for space in spaces:
        own[space.name] = set()
        for kind in searchable:
            new = kind.readable(actor, space).filter(created_at__gt=since).order_by("-seq")
            mine = Q(agent=actor.agent) if actor.agent else Q(pk__in=())
            added.update(new.exclude(mine).values_list("id", flat=True)[:MOST])
            if kind.prompt.factual:
                own[space.name].update(new.filter(mine).values_list("id", flat=True)[:MOST])
        edits = _edits(actor, space, searchable, since)
        added.update(edits.filter(after__pending=False).values_list("subject_id", flat=True)[:MOST])
        editors |= dict(reversed(list(edits.values_list("subject_id", "operation__actor")[:MOST])))
    ended = {hit.id for hit in timelines.ended_in(actor, spaces, filters, [(since, None)])}
    ended -= _own_doing(actor, spaces, own) if ended else set()
    return News(added | ended | editors.keys(), {id: editors[id] for id in editors.keys() - added})


def _edits(
    actor: Actor, space: Space, searchable: Sequence[kinds.Kind[Any]], since: datetime
) -> QuerySet[Change]:
    """Other agents' and operators' changes to what a thing says, or to when it holds, the latest first."""
    substantial = Q(pk__in=())
    for kind in searchable:
        said = [
            name
            for name, column in kind.declared.items()
            if column.holds in (Holds.PROSE, Holds.NOTE, Holds.TREE)
        ]
        names = [*(name for name in said if name not in _ASIDES), *_PERIOD, "pending", "to"]
        substantial |= Q(kind=kind.name, after__has_any_keys=names)
    others = Operation.objects.filter(space=space, created_at__gt=since).exclude(actor=actor.name)
    others = others.filter(Q(agent__isnull=False) | Q(actor__startswith="operator:"))
    return Change.objects.filter(substantial, operation__in=others, action=Change.Action.UPDATE).order_by(
        "-id"
    )


def _own_doing(actor: Actor, spaces: Sequence[Space], own: dict[str, set[UUID]]) -> set[UUID]:
    """The values that the actor's own new things have ended."""
    every = scopes(actor, spaces, Filters(also_during=[ALWAYS]))
    hits = [hit for scope in every for hit in hydration.by_thing(scope, own[scope.space.name]).values()]
    earlier = timelines.earlier_values(actor, spaces, Filters(), hits, timezone.now())
    return {one.id for values in replaced(earlier, hits).values() for one in values}


def replaced(earlier: timelines.Earlier, hits: Sequence[Hit]) -> timelines.Earlier:
    """Of the earlier values of these hits, those whose place they took."""
    starts = {hit.id: hit.time for hit in hits}
    return {id: [one for one in own if one.ends_at == starts[id]] for id, own in earlier.items()}
