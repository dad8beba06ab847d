"""One question to local memory and to outside sources, answered as one ranking."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import connection

from agents.ask.serializers import LIMIT, MAX_TOKENS
from agents.recall import tokens
from agents.recall.context import CONTINUED, ContextFormatter
from core import policy
from core.access.actors import Actor
from core.errors import Invalid
from core.kinds.prompts import quoted
from core.models import Space
from search import embedding, pipeline
from search.query.types import Filters, Hit, SearchRequest
from search.sources.fanout import Call, Outcome, query_of
from search.sources.interface import Finding
from search.sources.models import LOCAL_NAMES, OutsideSource
from search.sources.ranking import Scorer, WordSequence

MEMORY = "memory"
_FEWEST_CANDIDATES = 30  # from each outside source, whose order is not ours
_LOCAL_ONLY = dict.fromkeys(("space", "memory_kind", "session", "speaker", "entity", "agent")) | {
    "disputed_by": ()
}


@dataclass
class _Result:
    shown: dict[str, Any]
    line: str  # for the context
    scored: str  # the text that is compared with the question
    rivals: list[str] = field(default_factory=list)  # the lines that must stand with it
    duplicates: list[dict[str, Any]] = field(default_factory=list)


def ask(
    actor: Actor,
    space: Space,
    question: str,
    *,
    sources: Sequence[str] | None = None,
    include_slow: bool | None = None,
    include_memory: bool | None = None,
    limit: int | None = None,
    max_tokens: int | None = None,
) -> dict[str, Any]:
    """Takes the fields of `Ask`, and gives the body of the answer. Nothing from outside is stored."""
    names, limit = set(sources or ()), limit or LIMIT
    attached = list(OutsideSource.objects.filter(space_id=space.id, enabled=True).order_by("name"))
    chosen = _named(attached, names) if names else attached if include_slow else []
    calls = {}
    if chosen:
        query = query_of(space, question, max(limit, _FEWEST_CANDIDATES))
        calls = {source.name: Call(source, query) for source in chosen}

    local, hits, degraded = Outcome(MEMORY, MEMORY, "skipped"), [], []
    if include_memory is not False:
        only_documents = names & {"documents", "yaml"} and MEMORY not in names
        request = SearchRequest(
            question,
            Filters(kinds=["document"] if only_documents else ()),
            limit=limit,
            phrases_required=False,
        )
        started, answer = time.monotonic(), pipeline.search(actor, [space], request)
        hits, degraded = [hit for hit in answer.results if hit.related], answer.degraded
        local = Outcome(MEMORY, MEMORY, seconds=time.monotonic() - started)

    if calls and not connection.in_atomic_block:
        connection.close()  # back to the pool, which slow sources must not use up
    outcomes = [
        calls[source.name].outcome() if source.name in calls else Outcome(source.name, source.type, "skipped")
        for source in attached
    ]

    scorer = Scorer(question, policy.LANGUAGE.of(space))
    with embedding.one_model(space):
        results = _distinct(_rank(space, scorer, hits, outcomes), limit)
    return {
        "results": [result.shown | {"duplicates": result.duplicates} for result in results],
        "context": _context(results, outcomes, max_tokens or MAX_TOKENS),
        "sources": [local.shown() | {"count": len(hits)}, *(outcome.shown() for outcome in outcomes)],
        "degraded": sorted({*degraded, *["semantic"] * scorer.degraded}),
    }


def _named(attached: Sequence[OutsideSource], names: set[str]) -> list[OutsideSource]:
    """A source's own name wins over a type. `jira` stands for both types of Jira."""
    chosen = []
    for name in sorted(names.difference(LOCAL_NAMES)):
        found = [source for source in attached if source.name == name]
        found = found or [source for source in attached if f"{source.type}_".startswith(f"{name}_")]
        if not found:
            known = ", ".join([MEMORY, "documents", *(source.name for source in attached)])
            detail = f"This space has no source {name!r}. It has: {known}. An operator can attach more."
            raise Invalid(detail, code="unknown_source", attr="sources")
        chosen += found
    return list(dict.fromkeys(chosen))


def _rank(space: Space, scorer: Scorer, hits: Sequence[Hit], outcomes: Sequence[Outcome]) -> list[_Result]:
    formatter = ContextFormatter(policy.zone(space), space.name)
    results = [_local(hit, formatter) for hit in hits]
    results += [_outside(one.name, found, scorer, formatter) for one in outcomes for found in one.findings]
    if len(results) > len(hits):
        scores = scorer.scores([result.scored for result in results], always=len(hits))
        # Local search knows more than these texts, such as speakers and dates, so its order stands.
        scores[: len(hits)] = sorted(scores[: len(hits)], reverse=True)
        for result, score in zip(results, scores, strict=True):
            result.shown["score"] = score
    return sorted(results, key=lambda result: -result.shown["score"])


def _local(hit: Hit, formatter: ContextFormatter) -> _Result:
    title = hit.prompt.name(hit)
    line = formatter.line(hit).removeprefix("- ")
    origin = f"{hit.kind} {hit.day(formatter.zone)}" if hit.prompt.conversational else hit.kind
    if title and quoted(title) not in line:
        origin += f" {quoted(title)}"
    return _Result(
        hit.shown() | {"source": MEMORY, "title": title, "url": None},
        f"- [{origin}] {line}",
        f"{title or hit.speaker or hit.entity or ''} {hit.chunk}".strip(),
        [_local(replace(one, rivals=()), formatter).line for one in hit.rivals],
    )


def _outside(source: str, finding: Finding, scorer: Scorer, formatter: ContextFormatter) -> _Result:
    text = f"{finding.title}\n{scorer.excerpt(finding.text)}".strip()
    shown = {
        "source": source,
        **{name: getattr(finding, name) for name in ("kind", "id", "title", "tags", "metadata")},
        "external_id": finding.id,
        "text": text,
        "url": finding.url or None,
        "time": finding.time and finding.time.isoformat().replace("+00:00", "Z"),
    }
    facts = [finding.time and finding.time.astimezone(formatter.zone).date(), finding.metadata.get("status")]
    label = ", ".join(quoted(str(fact), 40) for fact in facts if fact)
    lines = CONTINUED.join(line.rstrip() for line in [*text.splitlines(), finding.url] if line.strip())
    line = f"- [{source} {finding.id}] {f'({label}) ' if label else ''}{lines}"
    return _Result(_LOCAL_ONLY | shown, line, f"{finding.id} {text}")


def _distinct(ranked: Sequence[_Result], limit: int) -> list[_Result]:
    """Of results that say the same, the best stays and names the others."""
    kept: list[tuple[_Result, WordSequence]] = []
    for result in ranked:
        shown = result.shown
        wording = WordSequence(result.scored if shown["source"] == MEMORY else shown["text"])
        for better, said in kept:
            if (shown["url"] and shown["url"] == better.shown["url"]) or wording.repeats(said):
                better.duplicates.append({name: shown[name] for name in ("source", "kind", "id", "url")})
                break
        else:
            if len(kept) < limit:
                kept.append((result, wording))
    return [result for result, _ in kept]


def _context(results: Sequence[_Result], outcomes: Sequence[Outcome], budget: int) -> str:
    """Whole items, best first. It names failed sources, or their silence would read as "nothing there"."""
    failed = ", ".join(f"{outcome.name} ({outcome.error.code})" for outcome in outcomes if outcome.error)
    notes = [f"## Sources that failed: {failed}"] if failed else []
    lines: list[str] = []
    for group in [notes, *([result.line, *result.rivals] for result in results)]:
        text = "\n".join(fresh := [line for line in group if line not in lines])
        if text and tokens.at_least(text) <= budget and (cost := tokens.count(text)) <= budget:
            lines += fresh
            budget -= cost + 1
    return "\n".join(sorted(lines, key=lambda line: line in notes))
