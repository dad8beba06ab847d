"""Finding attempts, skills and patterns that bear on a task."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from agents.experience import formulas
from agents.experience.models import Attempt, Pattern, Practised, Skill
from core import hooks, kinds
from core.access import presence
from core.access.actors import Actor
from core.models import Space, Thing
from search import pipeline
from search.query.types import Filters, Reserved, SearchRequest, pick
from search.ranking import signals

T = TypeVar("T", bound=Thing)
Asked = Mapping[str, Any]

MOST_LESSONS = 3
FEWEST_CANDIDATES = 50

# The signals that measure how alike two tasks are. Those for dates, length and the graph suit only questions.
_LIKENESS = ("keyword", "coverage", "session", "semantic", "answer", "context", "topic")
_TAUGHT = "NOT success AND critique ~ '\\S'"
_PROVEN = "(success_rate >= %(x_min_success_rate)s OR uses = 0 AND stated_success_rate IS NULL)"
_PROVEN_SKILL = f"({_PROVEN} OR uses = 0 AND revised_at IS NOT NULL)"


@dataclass
class Match(Generic[T]):
    row: T
    score: float
    related: bool  # False for a poor match that is returned only to fill the limit


@dataclass(frozen=True)
class Found(Generic[T]):
    results: list[Match[T]]
    degraded: list[str]

    @property
    def related(self) -> list[T]:
        return [match.row for match in self.results if match.related]


def _among(model: type[Thing], spaces: Sequence[Space], clauses: Sequence[str], asked: Asked) -> Any:
    """The filter for things whose rows meet the clauses, in which `x_name` is what was asked."""
    if not clauses:
        return None
    where = " AND ".join(["space_id = ANY(%(x_spaces)s)", *clauses])
    params = {f"x_{name}": value for name, value in asked.items()}
    ids = [space.id for space in spaces]
    return f"SELECT id FROM {model._meta.db_table} WHERE {where}", params | {"x_spaces": ids}


def _ranked(
    actor: Actor,
    space: Space,
    model: type[T],
    text: str,
    asked: Asked,
    clauses: Sequence[str],
    score: Callable[[T, float], float],
) -> Found[T]:
    """`score` is given a row and its likeness to the text, which is 1 for the best."""
    kind = kinds.of(model)
    filters = Filters(**pick(Filters, asked), kinds=[kind.name], among=_among(model, [space], clauses, asked))
    request = SearchRequest(
        text.replace('"', " "),  # a quoted phrase would have to match
        filters,
        weights={name: 0.0 for name in signals.WEIGHTS if name not in _LIKENESS},
        limit=max(FEWEST_CANDIDATES, asked["limit"]),
    )
    answer = pipeline.search(actor, [space], request)
    rows = kind.rows(actor, space).in_bulk([hit.id for hit in answer.results])
    best = max((hit.score for hit in answer.results), default=0) or 1
    matches = [
        Match(rows[hit.id], round(score(rows[hit.id], hit.score / best), 6), hit.related)
        for hit in answer.results
        if hit.id in rows
    ]
    for boosts_of in hooks.experience_boosts:
        boosts = boosts_of(actor, space, rows)
        for match in matches:
            match.score = round(match.score + boosts.get(match.row.id, 0) * match.related, 6)
    matches.sort(key=lambda match: -match.score)
    return Found(matches[: asked["limit"]], answer.degraded)


def _likeness(row: Attempt, likeness: float) -> float:
    return likeness


def _merit(row: Practised, likeness: float) -> float:
    if row.untried:
        return formulas.merit(likeness, formulas.UNKNOWN, formulas.UNKNOWN, 0)
    return formulas.merit(likeness, row.success_rate, row.avg_reward, row.uses)


def attempts(actor: Actor, space: Space, asked: Asked) -> Found[Attempt]:
    clauses = {"success": ["success"], "failure": ["NOT success"]}.get(asked.get("outcome") or "", [])
    clauses += ["reward >= %(x_min_reward)s"] * (asked.get("min_reward") is not None)
    return _ranked(actor, space, Attempt, asked["task"], asked, clauses, _likeness)


def lessons(actor: Actor, space: Space, asked: Asked) -> list[str]:
    """The different critiques of the nearest failures."""
    wide = {**asked, "limit": FEWEST_CANDIDATES}
    found = _ranked(actor, space, Attempt, asked["task"], wide, [_TAUGHT], _likeness)
    critiques = ((row.critique or "").strip() for row in found.related)
    return list(dict.fromkeys(critiques))[:MOST_LESSONS]


def skills(actor: Actor, space: Space, asked: Asked) -> Found[Skill]:
    return _ranked(actor, space, Skill, asked["query"], asked, [_PROVEN_SKILL], _merit)


def patterns(actor: Actor, space: Space, asked: Asked) -> Found[Pattern]:
    clauses = [_PROVEN] + ["task_type = %(x_task_type)s"] * bool(asked.get("task_type"))
    return _ranked(actor, space, Pattern, asked["query"], asked, clauses, _merit)


def places_for_lessons(spaces: Sequence[Space]) -> Reserved | None:
    """For a recall: however many successes there are, the nearest failures get a place."""
    taught = [space for space in spaces if presence.has(space, Attempt._meta.db_table, _TAUGHT)]
    return Reserved(_among(Attempt, taught, [_TAUGHT], {}), MOST_LESSONS) if taught else None
