"""A scope is what one search may see of one space, with what is known of its size."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from django.utils import timezone

from core import hooks
from core.access.actors import Actor
from core.models import Space
from core.postgres import prepared
from search import embedding, sql
from search.index import writers
from search.index.statistics import SMALL_SPACE
from search.query import cache, conditions
from search.query.cached_space import LISTING, Listing, Visible
from search.query.conditions import Condition
from search.query.types import Filters
from search.text.english.traits import Trait

USUAL_LENGTH = 20.0  # until a large space has been counted

_INDEX = f"""
    SELECT passages, language || stale_languages, approximate_models, average_length, speakers,
        {writers.SOME},
        has_entities, has_listed_entities, has_assistant,
        EXISTS (SELECT FROM search_statement WHERE {prepared.in_space()})
    FROM search_spaceindex WHERE space_id = %(space)s
"""
_SURVEY = """
    SELECT count(*), avg(length)::float8, array_remove(array_agg(DISTINCT speaker), NULL), {ids}
    FROM (SELECT id, length, speaker FROM search_passage p WHERE {where} LIMIT %(most)s) p
"""


@dataclass
class Scope:
    actor: Actor
    space: Space
    number: int  # its place among the spaces of the search
    condition: Condition
    standing: Condition  # the part of it that is no choice: who may see what, and what held when
    languages: list[str]
    passages: int
    average_length: float
    speakers: list[str]
    approximate_models: list[str]  # the models whose vectors may be searched through HNSW
    filters: Filters
    moment: datetime  # at which things are judged to hold
    several_writers: bool
    has_entities: bool
    has_listed_entities: bool
    has_assistant: bool
    has_statements: bool
    small: bool = False  # every passage in it can be read
    ids: str | None = None  # all its passages, where a filter has made a large space small
    notes: dict[str, Any] = field(default_factory=dict)  # what the retrievers did, for `explain`
    # The same passages in this process's memory. A scope that is made from this one does not inherit them.
    cached: Visible | None = field(default=None, init=False)

    @property
    def model(self) -> str:
        """The name under which the vectors that answer here are stored."""
        with embedding.one_model(self.space):
            return embedding.model_name()

    @property
    def where(self) -> str:
        """The condition on `p` for a statement that looks through the scope."""
        if self.ids is not None:
            return "p.id = ANY(%(scope_ids)s)"
        return f"p.space_id = %(space)s AND {self.condition}"

    @property
    def awake(self) -> str:
        """For a statement with no query: it leaves out what has faded, unless the archive was asked for."""
        return f"p.traits & {Trait.FADED.value} = 0" if "NOT p.archived" in self.standing.clauses else "true"

    @property
    def check(self) -> str:
        """The same for passages that are reached by key: it does not tempt the planner to read the space."""
        return f"p.space_id + 0 = %(space)s AND ({self.condition}) IS TRUE"

    @property
    def passable(self) -> str:
        """The condition on a passage that a walk through the graph passes."""
        return f"({self.standing}) IS TRUE"

    def where_also(self, clause: str) -> "Scope":
        """The part of it that meets a further condition on `p`. It keeps the statistics of the whole."""
        return replace(self, condition=replace(self.condition, clauses=[*self.condition.clauses, clause]))

    def filtered(self) -> "Scope":
        """The same, narrowed only by the filters that a caller states."""
        stated = replace(self.filters, among=None, without=())
        return replace(self, condition=conditions.condition(self.actor, stated, self.moment), ids=None)

    def rows(self, statement: str, **params: Any) -> list[tuple[Any, ...]]:
        return sql.rows(statement, self._params(), **params)

    def prepared_rows(self, statement: str, **params: Any) -> list[tuple[Any, ...]]:
        """For a statement that suits `core.postgres.prepared`. Filters combine in too many ways for that."""
        if self.condition.narrowed:
            return self.rows(statement, **params)
        return prepared.rows(statement, self._params() | params)

    def _params(self) -> dict[str, Any]:
        return self.condition.params | {"space": self.space.id, "number": self.number, "scope_ids": self.ids}

    def survey_cached(self) -> bool:
        """As `survey`, by way of the process's copy of the space. Returns whether it can have one."""
        model = self.model
        if self.passages > SMALL_SPACE.value or not cache.admits(self.space, model, self.passages):
            return False
        listing = Listing(*self.prepared_rows(LISTING.format(condition=self.condition), model=model)[0])
        if (copy := cache.current(self.space, model, listing)) is None:
            return False
        self.cached = Visible.of(copy, listing, self.number)
        lengths = self.cached.column("length")
        self.small, self.passages = True, len(lengths)
        self.average_length = int(lengths.sum()) / (len(lengths) or 1)
        self.speakers = sorted(set(self.cached.column("speaker").tolist()) - {None})
        return True

    def survey(self) -> None:
        """Count what the search may see, if that is little enough to be read in full."""
        large = self.passages > SMALL_SPACE.value
        if large and not self.condition.narrowed:
            return
        statement = _SURVEY.format(where=self.where, ids="array_agg(id)::text" if large else "NULL")
        [(count, average_length, speakers, ids)] = self.rows(statement, most=SMALL_SPACE.value + 1)
        if count <= SMALL_SPACE.value:
            self.small, self.ids = True, ids
            self.passages, self.average_length, self.speakers = count, average_length or 0, speakers


def scopes(
    actor: Actor, spaces: Sequence[Space], filters: Filters, phrases: Sequence[str] = ()
) -> list[Scope]:
    """One for each space that holds anything."""
    found: list[Scope] = []
    now = timezone.now()
    standing = conditions.standing(actor, filters, now)
    for space in {space.id: space for space in spaces if space.exists}.values():
        for prepare in hooks.read_preparers:
            prepare(space)
        for row in prepared.rows(_INDEX, {"space": space.id, "agent": actor.agent_id, "name": actor.name}):
            passages, languages, approximate, length, speakers, agents, *holds = row
            where = conditions.condition(actor, filters, now, phrases, languages)
            found.append(
                Scope(
                    actor,
                    space,
                    len(found),
                    where,
                    standing,
                    languages,
                    passages,
                    length or USUAL_LENGTH,
                    speakers,
                    approximate,
                    filters,
                    filters.as_of or now,
                    len(set(agents) - {None}) > 1,
                    *holds,
                )
            )
    return found


def surveyed(
    actor: Actor, spaces: Sequence[Space], filters: Filters, phrases: Sequence[str] = ()
) -> list[Scope]:
    """One for each space in which the search may see anything, with its statistics."""
    found = scopes(actor, spaces, filters, phrases)
    for scope in found:
        if not scope.survey_cached():
            scope.survey()
    return [scope for scope in found if scope.passages]
