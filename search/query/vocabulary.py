"""Fits a query's words to what the spaces hold: mends a typo, and picks the words of a long query."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase

from search import embedding
from search.query import conditions
from search.query.planning import MOST_WORDS, Plan
from search.query.scopes import Scope
from search.text import analysis, focus, stemming

MOST_WEIGHED = 256  # words of a long query whose rarity is looked up
PASTED_SHARE = 0.5  # what all the pasted words together weigh, against those of the question
MOST_COUNTED = 200  # passages. Beyond this a word is simply common

MOST_TYPOS = 3
# A short word, and a name above all, has too many neighbours that mean something else.
SHORTEST_TYPO, SHORTEST_NAME, LONGEST_TYPO = 6, 7, 20
TYPO_WEIGHT = 0.8

_IN_SMALL = """
    SELECT term, count(*) FROM search_passage p, unnest(tsvector_to_array(p.terms)) term
    WHERE {where} AND term = ANY(%(terms)s::text[]) GROUP BY 1
"""
# The subquery hides the tsquery from the planner, which would read the whole space for one of many terms.
_IN_LARGE = """
    WITH held AS MATERIALIZED (
        SELECT terms FROM search_passage p
        WHERE p.space_id = %(space)s AND p.terms @@ (SELECT %(any)s::tsquery) AND ({condition}) IS TRUE)
    SELECT term, count(*) FROM (SELECT terms FROM held LIMIT %(most)s) p,
        unnest(tsvector_to_array(terms)) term
    WHERE term = ANY(%(terms)s::text[]) GROUP BY 1
"""
# With the limit in sight, the planner would read the space from its start for a term that it lacks.
_FREQUENCIES = """
    SELECT coalesce(
        (SELECT passages FROM search_term WHERE space_id = %(space)s AND term = asked.term),
        (WITH held AS MATERIALIZED (
            SELECT FROM search_passage p
            WHERE p.space_id = %(space)s AND p.terms @@ asked.query AND {visible})
        SELECT count(*) FROM (SELECT FROM held LIMIT %(most)s) counted))
    FROM unnest(%(terms)s::text[], %(queries)s::tsquery[]) WITH ORDINALITY AS asked (term, query, at)
    ORDER BY at
"""


def fitted(plan: Plan, scopes: Sequence[Scope]) -> Plan:
    if plan.mode == "semantic" or not scopes:
        return plan
    words = _mended(plan, scopes)
    if plan.focus != plan.query:
        words |= _pasted(plan, words, scopes)
    return replace(plan, words=words)


def frequencies(scope: Scope, terms: list[str], most: int) -> dict[str, int]:
    """How many passages of the whole space hold each term, of those that the actor may see."""
    statement = _FREQUENCIES.format(visible=conditions.visible(scope.actor))
    counts = scope.rows(statement, terms=terms, queries=list(map(analysis.quote, terms)), most=most)
    return {term: count for term, (count,) in zip(terms, counts, strict=True)}


def _pasted(plan: Plan, asked: Mapping[str, float], scopes: Sequence[Scope]) -> dict[str, float]:
    """The rarest words outside the question. However many they are, they do not outweigh it."""
    every = {word: weight for word, weight in focus.words(plan.query).items() if word not in plan.words}
    others = [word for word in every if every[word] and word not in asked][:MOST_WEIGHED]
    held: Counter[str] = Counter()
    for scope in scopes:
        terms = _terms(scope, others)
        counts = _counts(scope, list(terms)) if scope.small else frequencies(scope, list(terms), MOST_COUNTED)
        held.update({terms[term]: count for term, count in counts.items() if count})
    rarest = sorted(held, key=lambda word: (held[word], word))[: MOST_WORDS - len(asked)]
    question = max(1, len(_terms(scopes[0], list(asked))))
    return {word: every[word] * PASTED_SHARE * min(1, question / len(rarest)) for word in rarest}


def _mended(plan: Plan, scopes: Sequence[Scope]) -> dict[str, float]:
    """A word that neither the spaces nor the model know gives way to the commonest one a letter away."""
    words = dict(plan.words)
    quoted = analysis.query_words(" ".join(plan.phrases))
    doubted = [word for word in words if word not in quoted and _may_be_typo(word, plan)]
    for scope in scopes:
        terms = _terms(scope, doubted)
        held = frequencies(scope, list(terms), 1) if terms else {}
        lacked = set(terms.values()) - {terms[term] for term, count in held.items() if count}
        doubted = [word for word in doubted if word in lacked]
    for word in doubted[:MOST_TYPOS]:
        near: Counter[str] = Counter()
        for scope in scopes:
            terms = _terms(scope, _neighbours(word))
            near.update({terms[term]: count for term, count in _counts(scope, list(terms)).items()})
        if near:
            words.setdefault(min(near, key=lambda one: (-near[one], one)), TYPO_WEIGHT * words.pop(word))
    return words


def _may_be_typo(word: str, plan: Plan) -> bool:
    shortest = SHORTEST_NAME if word.title() in plan.focus else SHORTEST_TYPO
    return shortest <= len(word) <= LONGEST_TYPO and word.isalpha() and not embedding.knows(word)


def _neighbours(word: str) -> list[str]:
    """The words with a letter less, more or different, or with two letters swapped."""
    word = analysis.unaccent(word)
    around = map(chr, range(ord(word[0]) - 32, ord(word[0]) + 33))  # the rest of its alphabet
    letters = ascii_lowercase if word.isascii() else [one for one in around if one.islower()]
    found = set()
    for at in range(len(word) + 1):
        start, rest = word[:at], word[at:]
        found |= {start + rest[1:], start + rest[1:2] + rest[:1] + rest[2:]}
        found |= {start + letter + end for letter in letters for end in (rest, rest[1:])}
    return sorted(found)


def _terms(scope: Scope, words: Sequence[str]) -> dict[str, str]:
    """Each term with the first of the words that has it."""
    found: dict[str, str] = {}
    for language in scope.languages:
        stems = stemming.stems(words, language)
        found = {term: word for word in reversed(words) for term in stems[word]} | found
    return found


def _counts(scope: Scope, terms: list[str]) -> dict[str, int]:
    """Of the terms that the scope has, in how many passages; in a large scope, among the first few."""
    if not terms:
        return {}
    if scope.small:
        return dict(scope.rows(_IN_SMALL.format(where=scope.where), terms=terms))
    statement, either = _IN_LARGE.format(condition=scope.condition), " | ".join(map(analysis.quote, terms))
    return dict(scope.rows(statement, terms=terms, any=either, most=MOST_COUNTED))
