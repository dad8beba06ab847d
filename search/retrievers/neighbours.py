"""Reads what scoring needs of the retrieved passages, and of their neighbours under the same condition."""

from collections.abc import Sequence

import numpy as np

from search import sql
from search.query.cached_space import Visible
from search.query.planning import Plan
from search.query.records import MOST_SCOPES, SCORED, Layout, distinct, has_no_thread, joined, of_scope
from search.query.scopes import Scope
from search.ranking.slots import REACH
from search.retrievers import keyword
from search.text import analysis

# Of the told period that fits best, how much lies in the query's. Half is as good as all: both are vague.
_TOLD = """(
    SELECT least(1, max(2.0 * (upper(one * asked) - lower(one * asked)) / (upper(one) - lower(one))))::real
    FROM unnest(p.told) one, unnest(%(days)s::datemultirange) asked)"""

CANDIDATE = Layout(
    *SCORED,
    ("thread_size", ">i4", "int4send(thread_size)"),
    ("told", ">f4", f"float4send(CASE WHEN p.told && %(days)s::datemultirange THEN {_TOLD} ELSE 0 END)"),
    (
        "by_speaker",
        "?",
        "boolsend(coalesce(lower(p.speaker) = lower(%(named)s), p.terms @@ %(name_terms)s::tsquery, false))",
    ),
)

_COLUMNS = "id, seq, thread, position, length, time, told, text, traits, speaker, terms, role, chunk, chunks"
_LONE = f"SELECT {_COLUMNS}, 1 AS thread_size FROM search_passage p WHERE id = ANY(%(lone)s) AND {{check}}"
_RUNS = f"""
    SELECT p.*, last.position + 1 AS thread_size
    FROM unnest(%(threads)s::bigint[], %(firsts)s::int[], %(lasts)s::int[]) AS run (thread, first, last),
    LATERAL (
        SELECT position FROM search_passage WHERE thread = run.thread AND space_id + 0 = %(space)s
        ORDER BY position DESC LIMIT 1) last,
    LATERAL (
        SELECT {_COLUMNS} FROM search_passage p
        WHERE thread = run.thread AND position BETWEEN run.first AND run.last AND {{check}} OFFSET 0) p
"""
# A long reply has many chunks, so the turns before and after it are not among a chunk's neighbours.
_AROUND_REPLIES = f"""
    SELECT p.*, 1 AS thread_size FROM search_passage reply, LATERAL (
        SELECT {_COLUMNS} FROM search_passage p
        WHERE thread = reply.thread AND {{check}}
            AND position IN (reply.position - reply.chunk - 1, reply.position - reply.chunk + reply.chunks)
        OFFSET 0) p
    WHERE reply.id = ANY(%(threaded)s) AND reply.role IN ('assistant', 'tool') AND reply.chunks > {REACH}
"""


def read(scopes: Sequence[Scope], plan: Plan, places: np.ndarray) -> np.ndarray:
    """Records of the layout CANDIDATE."""
    return joined(*(_read(scope, plan, of_scope(places, scope.number)) for scope in scopes))


def _read_cached(cached: Visible, plan: Plan, seeds: np.ndarray, name_terms: list[str]) -> np.ndarray:
    space, rows = cached.space, cached.space.rows_of(seeds["id"])
    own, rows = space.passages, rows[rows >= 0]

    def at(slots: np.ndarray) -> np.ndarray:
        marked, places = np.zeros(len(cached.allowed), dtype=bool), space.slots.searchsorted(slots)
        marked[places[space.slots.take(places, mode="clip") == slots]] = True
        return (marked & cached.allowed).nonzero()[0]

    found = at(np.add.outer(space.slots[rows], np.arange(-REACH, REACH + 1)).ravel())
    sizes = space.thread_sizes[found]
    if len(replies := rows[own["by_assistant"][rows] & (own["chunks"][rows] > REACH)]):
        firsts = space.slots[replies] - own["chunk"][replies]
        around = at(np.concatenate([firsts - 1, firsts + own["chunks"][replies]]))
        found, sizes = np.concatenate([found, around]), np.concatenate([sizes, np.ones_like(around)])
    by_speaker: np.ndarray | list[bool] | bool = False
    if plan.speaker:
        named, naming = plan.speaker.lower(), set(cached.holding(name_terms)[0].tolist())
        speakers = zip(found.tolist(), own["speaker"][found].tolist(), strict=True)
        by_speaker = [row in naming if one is None else one.lower() == named for row, one in speakers]
    return cached.records(CANDIDATE, found, thread_size=sizes, told=0, by_speaker=by_speaker)


def _read(scope: Scope, plan: Plan, seeds: np.ndarray) -> np.ndarray:
    name_terms = list(keyword.terms_of(scope, plan.speaker_words[:1]))
    if scope.cached and not plan.days:  # the copy lacks the days that passages tell of
        return _read_cached(scope.cached, plan, seeds, name_terms)
    seeds = distinct(seeds)
    threads = seeds["thread"] // MOST_SCOPES
    lone = has_no_thread(seeds)
    runs: list[list[int]] = []
    for thread, position in sorted(
        zip(threads[~lone].tolist(), seeds["position"][~lone].tolist(), strict=True)
    ):
        if runs and runs[-1][0] == thread and position - REACH <= runs[-1][2] + 1:
            runs[-1][2] = position + REACH
        else:
            runs.append([thread, position - REACH, position + REACH])
    needs = {_LONE: lone.any(), _RUNS: runs, _AROUND_REPLIES: runs and scope.has_assistant}
    sources = " UNION ALL ".join(source for source, needed in needs.items() if needed)
    if not sources:
        return CANDIDATE.empty
    return CANDIDATE.read(
        scope.rows(
            f"SELECT {CANDIDATE.sql} FROM ({sources.format(check=scope.check)}) p",
            lone=sql.integers(seeds["id"][lone].tolist()),
            threaded=sql.integers(seeds["id"][~lone].tolist() if scope.has_assistant else ()),
            threads=sql.integers(run[0] for run in runs),
            firsts=sql.integers(run[1] for run in runs),
            lasts=sql.integers(run[2] for run in runs),
            days=plan.days,
            named=plan.speaker,
            name_terms=" | ".join(map(analysis.quote, name_terms)) or None,
        )
    )
