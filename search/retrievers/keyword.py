"""Finds passages by their terms, and gives the counts from which BM25 is computed."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, combinations
from math import prod

import numpy as np

from search import sql
from search.query import conditions, records, vocabulary
from search.query.arrays import is_among
from search.query.planning import Plan
from search.query.records import POSTING, count_things, joined
from search.query.scopes import Scope
from search.ranking import slots
from search.ranking.candidates import NOTHING, Candidates, Postings, TermCounts
from search.retrievers.base import Retriever
from search.text import analysis, stemming

BUDGET = 2000  # passages to be read for single terms
PAIR_SHARE = 0.25  # of that, for pairs. Their words tend to go together, so more match than is expected
PAIRED_TERMS = 12
HUGE_SPACE = 300_000  # passages
LITERAL_REACH = 20_000  # the newest passages that are read for a query with no term
LONGEST_LITERAL = 200

_READ = "SELECT id, seq, thread, position, length, time, role, terms FROM search_passage p"
_POSTINGS = f"""
    SELECT {POSTING.sql} FROM ({{passages}}) p, LATERAL (
        SELECT (%(words)s::int[])[array_position(%(terms)s::text[], lexeme)] AS word,
            cardinality(positions) AS count
        FROM unnest(ts_filter(setweight(p.terms, 'A', %(terms)s::text[]), '{{{{a}}}}'))) found
"""
_LITERAL = f"""
    SELECT {POSTING.sql} FROM (
        SELECT *, 0 AS word, 1 AS count
        FROM (SELECT * FROM search_passage p WHERE {{where}} ORDER BY time DESC LIMIT %(reach)s) p
        WHERE heading || ' ' || text ~* %(pattern)s LIMIT %(most)s) p
"""


class KeywordRetriever(Retriever):
    """Offers the best matches by BM25. It runs early, while the model is still embedding the query."""

    def retrieve(self, found: Candidates) -> Candidates:
        plan = self.plan
        if plan.mode == "semantic":
            return NOTHING
        terms = TermCounts(plan, self.scopes, [_matches(scope, plan) for scope in self.scopes])
        matches = terms.passages
        (at,) = slots.of_records(matches)
        scorer = terms.scorer(at)
        lone = records.has_no_thread(matches)
        scores = scorer.score(scorer.in_context(at, lone, lone), matches["length"])
        orders = [scores]
        if plan.windows:  # matches in the period are offered apart, lest better ones crowd them out
            orders.append(scores + 1e6 * plan.period_credit(matches["time"]))
        if plan.request.order == "newest":
            orders.append(matches["time"])
        ordered = (matches.take(np.lexsort((-matches["id"], -order))) for order in orders)
        # An assistant writes ten times as much as a person, so each has a share of its own.
        shares = (one.compress(one["by_assistant"] == role) for one in ordered for role in (False, True))
        if not any(scope.has_assistant for scope in self.scopes):
            shares = ordered
        best = records.places(*(_offered(one, plan) for one in shares))
        quoted = {id: share for scope in self.scopes for id, share in _quoted(scope, plan, best).items()}
        return Candidates(best, terms=terms, credits={"phrase": quoted})


def _offered(ordered: np.ndarray, plan: Plan) -> np.ndarray:
    """The best passage of each of the best things, and their next best if the request wants several."""
    firsts = records.first_things(ordered, plan.depth)
    return joined(firsts, ordered[: plan.depth]) if plan.request.chunks > 1 else firsts


class TermCounter(Retriever):
    """Counts the query's terms in what other retrievers found, where a scope's matches were not all read."""

    def retrieve(self, found: Candidates) -> Candidates:
        if not found.terms or all(scope.small for scope in self.scopes):
            return NOTHING
        every = []
        for scope, postings in zip(self.scopes, found.terms.found, strict=True):
            unread = set(found.ids_in(scope)).difference(postings.records["id"].tolist())
            if unread and postings.asked and not scope.small:
                terms = terms_of(scope, list(self.plan.words))
                asked = {term: at for term, at in terms.items() if at in postings.asked}
                more = _postings(scope, asked, f"{_READ} WHERE id = ANY(%(ids)s)", ids=sql.integers(unread))
                postings = replace(postings, records=joined(postings.records, more))
            every.append(postings)
        return Candidates(terms=TermCounts(self.plan, self.scopes, every))


def terms_of(scope: Scope, words: Sequence[str]) -> dict[str, int]:
    """The terms to look for, each with the place of its word."""
    found: dict[str, int] = {}
    for language in scope.languages:
        stems = stemming.stems(words, language)
        for at, word in enumerate(words):
            for term in stems[word]:
                found.setdefault(term, at)
    return found


def _matches(scope: Scope, plan: Plan) -> Postings:
    words = list(plan.words)
    every = terms_of(scope, words)
    if not every:
        return _literal(scope, plan)
    # A speaker's name is in half of all turns, so it is a signal, and a term only for want of others.
    name = plan.speaker_words
    terms = {term: at for term, at in every.items() if words[at] not in name} or every
    found = _search(scope, plan, terms)
    if (
        plan.mode == "keyword"
        and len(terms) < len(every)
        and count_things(found.records) < plan.request.limit
    ):
        return _search(scope, plan, every)
    return found


def _search(scope: Scope, plan: Plan, terms: Mapping[str, int]) -> Postings:
    scope.notes["terms"] = list(terms)
    size = len(plan.words)
    if scope.small:
        scope.notes["keyword"] = "all matches"
        postings = _all_postings(scope, terms)
        return Postings(postings, np.bincount(postings["word"], minlength=size), list(terms.values()))

    scope.notes["keyword"] = "rarest terms"
    held = vocabulary.frequencies(scope, list(terms), 10 * BUDGET)
    frequencies = np.zeros(size)
    np.maximum.at(frequencies, list(terms.values()), list(held.values()))
    if not (held := {term: count for term, count in held.items() if count}):
        return Postings(POSTING.empty, frequencies)
    postings = POSTING.empty
    if rare := rare_query(held, scope.passages):
        postings = _read_matches(
            scope, terms, rare, f"{_by_terms(scope)} ORDER BY id + 0 DESC LIMIT {2 * BUDGET}"
        )
    rarest = min(held, key=held.__getitem__)
    if held[rarest] > BUDGET and count_things(postings) < plan.depth:
        postings = _with_newest(postings, scope, terms, [rarest])
    if count_things(postings) < plan.request.limit and sum(held.values()) > BUDGET:
        scope.notes["keyword"] = "widened"
        postings = _with_newest(postings, scope, terms, list(held))
    return Postings(postings, frequencies, list(terms.values()))


def _all_postings(scope: Scope, terms: Mapping[str, int]) -> np.ndarray:
    if not scope.cached:
        return _postings(
            scope, terms, f"{_READ} WHERE {scope.where} AND (p.terms @@ %(any)s::tsquery) IS TRUE"
        )
    rows, which, counts = scope.cached.holding(list(terms))
    return scope.cached.records(POSTING, rows, word=np.array(list(terms.values()))[which], count=counts)


def rare_query(held: Mapping[str, int], passages: int) -> str:
    """A tsquery of rare terms and of pairs, which keeps a large scope within the budget. It may be empty."""

    def expected(together: Sequence[str]) -> float:
        return passages * prod(held[term] / max(passages, 1) for term in together)

    rarest = sorted(held, key=held.__getitem__)
    singles = int(np.searchsorted(np.cumsum([held[term] for term in rarest]), BUDGET, side="right"))
    rest = rarest[singles : singles + PAIRED_TERMS]
    pairs = sorted(combinations(rest, 2), key=expected)
    groups: list[Sequence[str]] = [
        *pairs[: bisect(list(accumulate(map(expected, pairs))), PAIR_SHARE * BUDGET)]
    ]
    if pairs and not groups:  # even the rarest pair is too common, so it takes more terms
        longer = (rest[:size] for size in range(3, len(rest)))
        groups = [next((group for group in longer if expected(group) <= PAIR_SHARE * BUDGET), rest)]
    return " | ".join(" & ".join(map(analysis.quote, one)) for one in [*zip(rarest[:singles]), *groups])


def _by_terms(scope: Scope) -> str:
    """The scope's condition, for passages that are found by their terms.

    To narrow them to the space, the index reads a list of all its passages. Where one huge space has most of
    the table, it is quicker to read the few matches of the others and drop them.
    """
    if scope.passages < HUGE_SPACE:
        return scope.where
    [(every,)] = scope.rows("SELECT sum(passages) FROM search_spaceindex")
    return scope.check if 2 * scope.passages > every else scope.where


def _read_matches(scope: Scope, terms: Mapping[str, int], query: str, rest: str) -> np.ndarray:
    passages = f"{_READ} WHERE p.terms @@ %(query)s::tsquery AND {rest}"
    return _postings(scope, terms, passages, query=query)


def _with_newest(
    found: np.ndarray, scope: Scope, terms: Mapping[str, int], common: Sequence[str]
) -> np.ndarray:
    """Adds the newest passages that hold one of the common terms."""
    newest = _read_matches(scope, terms, _any(common), f"{scope.where} ORDER BY time DESC LIMIT {BUDGET}")
    return joined(found, newest.compress(~is_among(newest["id"], found["id"])))


def _postings(scope: Scope, terms: Mapping[str, int], passages: str, **params: str) -> np.ndarray:
    statement = _POSTINGS.format(passages=passages)
    words = sql.integers(terms.values())
    return POSTING.read(
        scope.rows(statement, terms=list(terms), words=words, any=_any(list(terms)), **params)
    )


def _quoted(scope: Scope, plan: Plan, offered: np.ndarray) -> dict[int, float]:
    """For those of the offered passages that hold a phrase of the query, the share of the phrases held."""
    if plan.request.phrases_required or not plan.phrases:
        return {}
    ids = records.of_scope(offered, scope.number)["id"].tolist()
    each = conditions.holding(plan.phrases, scope.languages)
    held = " + ".join(f"({one})::int" for one in each)
    params = {name: value for one in each for name, value in one.params.items()}
    statement = f"SELECT id, {held} FROM search_passage p WHERE id = ANY(%(ids)s)"
    return {
        id: count / len(each) for id, count in scope.rows(statement, ids=sql.integers(ids), **params) if count
    }


def _literal(scope: Scope, plan: Plan) -> Postings:
    """Stop words and punctuation are not indexed, so a query of nothing else is looked for as it stands."""
    scope.notes["keyword"] = "literal"
    text = (plan.phrases[0] if plan.phrases else plan.focus).strip()[:LONGEST_LITERAL]
    statement = _LITERAL.format(where=scope.where)
    postings = POSTING.read(
        scope.rows(statement, pattern=conditions.literal(text), reach=LITERAL_REACH, most=BUDGET)
    )
    return Postings(postings, np.bincount(postings["word"], minlength=max(1, len(plan.words))))


def _any(terms: Sequence[str]) -> str:
    return " | ".join(map(analysis.quote, terms))
