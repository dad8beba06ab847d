"""Checks the model's word that a new fact is the same as a known one, or cannot hold beside it.

It embeds text, so it runs before the space is locked.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from agents.extraction import grounding, specifics
from agents.extraction.context import Context
from agents.extraction.prompt import Attribute, Findings, FoundRelation
from agents.memories.models import Memory
from agents.memories.policy import FOLD_SIMILARITY
from agents.memories.rewordings import Verdict, judge, parse
from graph.models import Relation
from search import embedding

Fact = Attribute | FoundRelation
Known = Relation | Memory

# The cosine from which two statements are on one subject, once the speaker's name is taken out of both.
ONE_SUBJECT = 0.2
MOST_CONTRADICTED = 3  # by one fact. A model that names more is listing what it was shown


@dataclass
class Verdicts:
    same: Known | None = None
    contradicted: list[Known] = field(default_factory=list)
    doubted: list[Known] = field(default_factory=list)  # said to be contradicted, but on another subject

    @property
    def rivals(self) -> list[Known]:
        return [*self.contradicted, *self.doubted]

    def among(self, rows: Sequence[Known]) -> "Verdicts":
        contradicted, doubted = (
            [row for row in some if row in rows] for some in (self.contradicted, self.doubted)
        )
        return Verdicts(self.same, contradicted, doubted)


class Checked:
    def __init__(self, found: Findings, context: Context) -> None:
        self.context = context
        with embedding.one_model(context.space):
            self._verdicts = {_key(fact): self._check(fact) for fact in found.facts}

    def of(self, fact: Fact) -> Verdicts:
        return self._verdicts[_key(fact)]

    def _check(self, fact: Fact) -> Verdicts:
        known, verdicts = self.context.facts, Verdicts()
        if (row := known.get(fact.same_as or 0)) and self._may_be_the_same(fact.sentence, text_of(row)):
            verdicts.same = row
        rivals = [known[number] for number in dict.fromkeys(fact.contradicts) if number in known]
        for row in rivals if len(rivals) <= MOST_CONTRADICTED else ():
            if (
                row is verdicts.same
                or judge(parse(fact.sentence), parse(text_of(row))).verdict is Verdict.SAME
            ):
                continue
            ours, quote, theirs = (
                self._predicate(text) for text in (fact.sentence, fact.quote, text_of(row))
            )
            cosine = _likeness(theirs, ours, quote)
            alike = grounding.overlap(f"{ours} {quote}", theirs) if cosine is None else cosine >= ONE_SUBJECT
            (verdicts.contradicted if alike else verdicts.doubted).append(row)
        return verdicts

    def _predicate(self, text: str) -> str:
        speaker = re.escape(self.context.episode.speaker or "user")
        return re.sub(rf"(?i)\b(?:the )?(?:user|{speaker})\b", "", text).strip() or text

    def _may_be_the_same(self, new: str, old: str) -> bool:
        """A wrong "the same" loses the new fact, so names, numbers and negation must agree."""
        verdict = judge(parse(new), parse(old)).verdict
        if verdict is not Verdict.NEITHER:
            return verdict is Verdict.SAME
        shown = f"{old} {self.context.episode.speaker or ''}"
        return (
            not grounding.invents(new, shown)
            and not specifics.invents_subject(new, specifics.stems(shown))
            and specifics.counts(new).keys() <= specifics.counts(old).keys()
            and grounding.is_negated(new) == grounding.is_negated(old)
            and (_likeness(self._predicate(old), self._predicate(new)) or 0)
            >= FOLD_SIMILARITY.of(self.context.space)
        )


def _key(fact: Fact) -> tuple[object, ...]:
    return fact.quote, fact.sentence, fact.same_as, *fact.contradicts


def text_of(row: Known) -> str:
    return row.text if isinstance(row, Memory) else row.fact or str(row).replace("_", " ")


def _likeness(text: str, *others: str) -> float | None:
    """Its highest cosine with the others. None without an embedding model."""
    try:
        first, *rest = embedding.embed_texts([text, *others])
    except embedding.Unavailable:
        return None
    return max(float(first @ other) for other in rest)
