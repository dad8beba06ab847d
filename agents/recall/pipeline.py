"""A recall: lead with the profile, gather candidates, rank them by salience, and pack them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from agents.causal import uplift
from agents.certificates import log
from agents.memories.consolidation.wordings import is_english
from agents.recall import (
    candidates,
    grouping,
    intent,
    leading,
    news,
    outdated,
    outlook,
    profile,
    ranking,
    steps,
    timelines,
    tokens,
    usage,
)
from agents.recall.candidates import RecallRequest
from agents.recall.context import ContextFormatter
from agents.recall.excerpts import Excerpter
from agents.recall.intent import Intent
from agents.recall.leading import PROFILE_TOKENS
from agents.recall.news import News
from agents.recall.outlook import Outlook
from agents.recall.packing import Excluded, Pack
from agents.recall.repeats import Repeats
from agents.recall.timelines import Earlier
from core import credentials, policy
from core.access.actors import Actor
from core.ids import new_id
from core.models import Space
from search import embedding
from search.query.types import Answer, Filters, Hit
from search.text import analysis, stemming

__all__ = ["Recall", "RecallRequest", "recall"]

TOKENS_PER_CANDIDATE = 16  # about the smallest item, so that there are enough to fill the budget
FEWEST_CANDIDATES, MOST_CANDIDATES = 50, 2000
WORKING_SHARE = 0.5  # of the budget that working memory may take before the query has had its turn
SHORTEST_QUOTED = 20  # characters. A shorter text may be in the conversation by chance
BELIEF_SHARE = 0.6  # with no query: what is believed may fill this much before the latest talk competes


@dataclass(frozen=True)
class Profile:
    context: str
    items: list[Hit]

    def shown(self) -> dict[str, Any]:
        items = [hit.shown() for hit in self.items]
        return {"context": self.context, "items": items, "total_tokens": tokens.count(self.context)}


@dataclass(frozen=True)
class Recall:
    id: UUID
    context: str
    items: list[Hit]
    total_tokens: int
    excluded: list[Excluded]
    degraded: list[str]
    plan: dict[str, Any] | None = None
    salience: dict[UUID, dict[str, float]] = field(default_factory=dict)

    def shown(self, *, brief: bool = False) -> dict[str, Any]:
        """As the API gives it."""
        body: dict[str, Any] = {"id": str(self.id), "context": self.context}
        body |= {"total_tokens": self.total_tokens, "degraded": self.degraded}
        if brief:
            return body
        body["items"] = [hit.shown() if self.plan is None else self._explained(hit) for hit in self.items]
        body["excluded"] = [out.shown() for out in self.excluded]
        return body if self.plan is None else body | {"plan": self.plan}

    def _explained(self, hit: Hit) -> dict[str, Any]:
        shares, signals = self.salience.get(hit.id, {}), dict(hit.signals)
        for name in shares.keys() - {"relevance"}:
            signals[name] = signals.get(name, 0) + shares[name]
        return hit.shown() | {"signals": _rounded(signals), "salience": _rounded(shares)}


def _rounded(shares: dict[str, float]) -> dict[str, float]:
    return {name: round(share, 6) for name, share in sorted(shares.items())}


def recall(actor: Actor, spaces: Sequence[Space], asked: RecallRequest) -> Recall:
    """Recall from spaces that the actor may read, within one budget. The first gives the settings."""
    with embedding.one_model(spaces[0]):
        return _recall(actor, spaces, asked)


def _recall(actor: Actor, spaces: Sequence[Space], asked: RecallRequest) -> Recall:
    home, moment = spaces[0], asked.filters.as_of or timezone.now()
    now = asked.now or moment
    wants = Intent(asked.query) if asked.messages is None else intent.of_messages(asked.messages)
    when = outlook.of(wants.query, now, policy.zone(home), policy.LANGUAGE.of(home))
    said = [message.text for message in asked.messages or ()]
    said += [stored for text in said if (stored := credentials.redact(text)) != text]
    request = replace(asked, query=wants.query, filters=replace(asked.filters, without=said))
    words = _words(home, request.query)

    filters = replace(request.filters, also_during=when.periods(moment))
    if new := news.of(actor, spaces, asked.filters, asked.since) if asked.since else None:
        filters = new.narrowed(filters)
    limit = min(max(request.max_tokens // TOKENS_PER_CANDIDATE, FEWEST_CANDIDATES), MOST_CANDIDATES)

    def search(wants: Intent) -> Answer:
        if not (wants.searches or (wants.overview and (asked.profile is False or new))):
            return Answer([], [], {"mode": "none"} if request.explain else None)
        question = replace(request, filters=filters, query=request.query if wants.searches or not new else "")
        found = candidates.found(actor, spaces, question, limit, now)
        if question.query.strip():
            found = replace(found, results=steps.with_answers(actor, spaces, filters, found.results, words))
        _pass_over(found.results, said)
        return found

    # A query is classified after its search, which has embedded it. A question about a speaker was embedded
    # in other words, but has a subject anyway.
    found = search(wants)
    if asked.messages is None and not (found.speaker and "?" in asked.query):
        wants = intent.of_query(asked.query)
        found = found if wants.searches else search(wants)

    pack = _pack(home, request.max_tokens, words, clock=when.to_the_hour or bool(asked.since))
    lead = leading.lead(pack, actor, spaces, asked, wants)
    by_id = {hit.id: hit for hit in found.results}
    working = [
        by_id.setdefault(hit.id, hit) for hit in candidates.working_memory(actor, home, request, limit)
    ]
    besides = candidates.recent_events(actor, home, request, now) if wants.searches and not new else []
    if found.whole_period:
        # A question with no subject is a little like any text, so a few hours are held to strictly.
        for hit in found.results if when.to_the_hour else ():
            hit.related = hit.related and when.touches(hit, pack.formatter.zone)
        besides += timelines.ended_in(actor, spaces, filters, when.named)
    if when.all_ahead:
        besides += timelines.upcoming_in(actor, spaces, filters, when.periods(moment))
    for hit in (*working, *(by_id.setdefault(hit.id, hit) for hit in besides)):
        hit.related = True

    hits, weights = list(by_id.values()), ranking.weights_for(home, request.weights)
    uplifts = uplift.of(actor, spaces, by_id, request.filters.as_of)
    salience = ranking.rank(
        hits, spaces, weights, now, request.current_session, uplifts, explain=request.explain
    )
    related = [hit for hit in hits if hit.related]
    outdated.mark(actor, spaces, related, request.filters.as_of)
    if new:
        new.mark(related)
    earlier = _earlier_values(actor, spaces, request, when, new, related, lead.lines, moment)
    if when.only_then and not request.history:
        related = _as_it_was(related, earlier, when)

    pack.offer(working, pack.share_used + WORKING_SHARE * (1 - pack.share_used))
    first = set(pack.items)
    if not request.query.strip():
        beliefs = [hit for hit in related if not hit.prompt.conversational]
        pack.offer(beliefs, BELIEF_SHARE, until_full=True, earlier=earlier)
    pack.offer(_with_successors(related), ranked=bool(request.query.strip()), earlier=earlier)
    pack.offer(lead.lines, earlier=earlier)

    place = {hit.id: at for at, hit in enumerate(related)} | dict.fromkeys(first, -1)
    lines = sorted(pack.lines[len(lead.lines) :], key=lambda hit: place.get(hit.id, len(hits)))
    if new:
        lines.sort(key=lambda hit: (hit.time, hit.seq))
    items = [pack.items[id] for id in dict.fromkeys(hit.id for hit in (*lead.lines, *lines))]
    for hit in items:
        if (scored := by_id.get(hit.id)) and scored is not hit:
            hit.score, hit.signals, hit.place = scored.score, scored.signals, scored.place
    unrelated = (Excluded(hit, "unrelated") for hit in hits if not hit.related and hit.id not in pack.items)

    # What is served only because it leads has not been asked for.
    usage.record([hit.id for hit in related if hit.memory_kind and hit.id in pack.items])
    context = _context(pack, lead.lines, lines, earlier, lead.notice)
    log.record(id := new_id(), actor, spaces, request, items, found, context)
    plan = None if found.plan is None else found.plan | {"salience": weights}
    excluded = [*pack.excluded.values(), *unrelated]
    return Recall(id, context, items, tokens.count(context), excluded, found.degraded, plan, salience)


def read_profile(
    actor: Actor, space: Space, max_tokens: int = PROFILE_TOKENS, speaker: str | None = None
) -> Profile:
    pack = _pack(space, max_tokens)
    hits = [
        hit for hit in profile.candidates(actor, [space], Filters(), speaker) if not profile.is_waiting(hit)
    ]
    outdated.mark(actor, [space], hits)
    pack.offer(hits)
    items = grouping.together(profile.in_order(pack.lines), {}, pack.formatter)
    return Profile(pack.formatter.context(items, ()), items)


def _earlier_values(
    actor: Actor,
    spaces: Sequence[Space],
    request: RecallRequest,
    when: Outlook,
    new: News | None,
    related: Sequence[Hit],
    lead: Sequence[Hit],
    moment: datetime,
) -> Earlier:
    """Those that the request asks for. A plain one asks for none, and costs no query here."""
    if request.history or when.earlier:
        hits = [*related, *lead] if request.history else related
        return timelines.earlier_values(actor, spaces, request.filters, hits, moment)
    if new:
        related = [hit for hit in related if hit.id not in new.editors]
        return news.replaced(
            timelines.earlier_values(actor, spaces, request.filters, related, moment), related
        )
    return timelines.asked_for(actor, spaces, request.filters, related, when, request.now or moment)


def _as_it_was(related: Sequence[Hit], earlier: Earlier, when: Outlook) -> list[Hit]:
    """A value that began after the periods gives its place to those that held in them."""
    found: dict[UUID, Hit] = {}
    known = {hit.id: hit for hit in related}
    for hit in related:
        if hit.id in earlier and not any(map(hit.held_in, when.named)):
            hit.related = False
            for value in earlier[hit.id]:
                found.setdefault(value.id, known.get(value.id, value))
        else:
            found.setdefault(hit.id, hit)
    return list(found.values())


def _context(pack: Pack, lead: Sequence[Hit], lines: Sequence[Hit], earlier: Earlier, notice: str) -> str:
    said = [hit for hit in lines if hit.prompt.conversational]
    others = [*lead, *(hit for hit in lines if not hit.prompt.conversational)]
    return pack.formatter.context(
        grouping.together(others, earlier, pack.formatter), said, notice, pack.written
    )


def _pass_over(hits: Sequence[Hit], said: Sequence[str]) -> None:
    """Mark as unrelated what the conversation quotes already."""
    conversation = "\n".join(said)
    for hit in hits if said else ():
        if len(hit.chunk) >= SHORTEST_QUOTED and hit.chunk in conversation:
            hit.related = False


def _with_successors(hits: Sequence[Hit]) -> list[Hit]:
    """Each is offered after the later one on its subject, so that the budget never ends between the two."""
    if not any(hit.successor for hit in hits):
        return list(hits)
    by_id = {hit.id: hit for hit in hits}
    pairs = [(hit.successor, hit.id) if at else (hit.id, hit.successor) for at, hit in enumerate(hits)]
    return [by_id[id] for id in dict.fromkeys(id for pair in pairs for id in pair) if id in by_id]


def _pack(space: Space, budget: int, words: Sequence[str] = (), *, clock: bool = False) -> Pack:
    formatter = ContextFormatter(policy.zone(space), space.name, clock)
    excerpter = Excerpter(words, budget)
    return Pack(formatter, excerpter, Repeats(formatter.zone, is_english(space)))


def _words(space: Space, query: str) -> list[str]:
    """Without the stop words."""
    stems = stemming.stems(analysis.query_words(query), policy.LANGUAGE.of(space))
    return [word for word, terms in stems.items() if terms]
