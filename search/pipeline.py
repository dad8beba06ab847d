"""The one way to read: plan, retrieve, score, hydrate, rerank."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from core.access.actors import Actor
from core.models import Space
from search import earlier, embedding, hydration
from search.policy import RANKING_WEIGHTS
from search.query import planning, vocabulary
from search.query.arrays import is_among
from search.query.planning import Plan
from search.query.records import distinct, joined, of_scope
from search.query.scopes import Scope, scopes, surveyed
from search.query.types import Answer, Filters, Hit, SearchRequest
from search.ranking import fusion, reranking, scoring, signals
from search.ranking.candidates import NOTHING, Candidates
from search.ranking.scoring import Ranking
from search.retrievers import neighbours, semantic
from search.retrievers.base import Retriever
from search.retrievers.graph import GraphRetriever
from search.retrievers.keyword import KeywordRetriever, TermCounter
from search.retrievers.period import PeriodRetriever
from search.retrievers.reserved import ReservedRetriever
from search.retrievers.semantic import SemanticRetriever
from search.retrievers.statements import StatementRetriever
from search.text import analysis
from search.text.english.rewriting import ROLE_NAMES

# They run in this order, and each is given what those before it found.
RETRIEVERS: list[type[Retriever]] = [
    # These need no vector, so they run while the model embeds the query.
    KeywordRetriever,
    GraphRetriever,
    # These wait for it.
    SemanticRetriever,
    StatementRetriever,
    PeriodRetriever,
    ReservedRetriever,
    # This completes what all the others found.
    TermCounter,
]


def search(actor: Actor, spaces: Sequence[Space], request: SearchRequest) -> Answer:
    """Search spaces that the actor may read, as one. The first gives the settings."""
    by_model: dict[str, list[Space]] = defaultdict(list)
    for space in spaces:
        by_model["" if request.mode == "keyword" else space.answering_model].append(space)
    answers = []
    for alike in by_model.values():
        with embedding.one_model(alike[0]):
            answers.append(_search(actor, spaces[0], alike, request))
    return answers[0] if len(answers) == 1 else fusion.fuse(answers, request.limit, request.order)


def _search(actor: Actor, home: Space, spaces: Sequence[Space], request: SearchRequest) -> Answer:
    """Search spaces that have the same model."""
    required = analysis.phrases(request.query) if request.phrases_required else ()
    seen = surveyed(actor, spaces, request.filters, required)
    plan = _plan(home, seen, request)
    retrievers = [retriever(seen, plan) for retriever in RETRIEVERS]
    hits, shares, degraded, likeness = [], {}, [], 0.0

    if seen:
        ranking = _score(seen, plan, retrievers, _retrieve(retrievers))
        if plan.vector.failed and request.mode == "semantic":
            by_keyword = _search(actor, home, spaces, replace(request, mode="keyword"))
            return replace(by_keyword, degraded=["semantic", *by_keyword.degraded])
        shares, degraded, likeness = ranking.shares, ["semantic"] * plan.vector.failed, ranking.likeness

        reranks = request.rerank and request.order == "relevance"
        most = max(request.limit, reranking.COUNT.value * reranks)
        chosen = scoring.choose(ranking, most)
        hits = hydration.of_ranking(seen, ranking, chosen, request.explain)
        hits = earlier.rewound(spaces, hits, request.filters.as_of, request.query)

        if reranks:
            weight = plan.weights.get("rerank", signals.WEIGHTS["rerank"]) * reranking.readable(plan.focus)
            reranked = reranking.rerank(plan.focus, hits, weight)
            degraded += ["rerank"] * (reranked is None)
            hits = (reranked or hits)[: request.limit + len(hits[most:])]

    explained = None
    if request.explain:
        explained = plan.described() | {"retrievers": {scope.space.name: scope.notes for scope in seen}}
        for retriever in retrievers:
            explained |= retriever.explained()
    return Answer(
        hits, degraded, explained, plan.weights, shares, likeness, plan.wants_whole_period, plan.speaker
    )


def _plan(space: Space, seen: Sequence[Scope], request: SearchRequest) -> Plan:
    # A speaker called "user" is not named by "the user table".
    speakers = frozenset(name for scope in seen for name in scope.speakers if name.lower() not in ROLE_NAMES)
    plan = planning.plan(request, space, speakers)
    plan = vocabulary.fitted(plan, seen)
    # The mode `semantic` orders by cosine alone, whatever weights the space has learnt.
    learnt = {} if request.mode == "semantic" else RANKING_WEIGHTS.of(space)
    return replace(plan, weights=signals.weights(plan, {**learnt, **request.weights}))


def _retrieve(retrievers: Sequence[Retriever]) -> Candidates:
    found = NOTHING
    for retriever in retrievers:
        found += retriever.retrieve(found)
    return found


def _score(seen: Sequence[Scope], plan: Plan, retrievers: Sequence[Retriever], found: Candidates) -> Ranking:
    """Score the candidates and their neighbours, and again as long as a retriever finds more."""
    passages, unread = neighbours.CANDIDATE.empty, found.passages
    while True:
        read = neighbours.read(seen, plan, unread)
        if plan.request.min_similarity is not None and (probe := plan.vector.probe):
            cosines = [semantic.of_ids(one, probe, of_scope(read, one.number)["id"]) for one in seen]
            found += Candidates(cosines=joined(*cosines))
        passages = distinct(joined(passages, read))
        ranking = scoring.score(plan, passages, found)
        if not (more := [one for retriever in retrievers if (one := retriever.expand(ranking))]):
            return ranking
        found = sum(more, found)
        unread = found.passages.compress(~is_among(found.passages["id"], passages["id"]))


def newest(actor: Actor, spaces: Sequence[Space], filters: Filters, limit: int) -> list[Hit]:
    """The latest things that meet the filters, for when there is no query."""
    hits = [hit for scope in scopes(actor, spaces, filters) for hit in hydration.newest(scope, limit)]
    hits = earlier.rewound(spaces, hits, filters.as_of)
    return sorted(hits, key=lambda hit: (hit.time, hit.seq), reverse=True)[:limit]
