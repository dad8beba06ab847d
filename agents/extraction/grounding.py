"""Keeps only those of a model's findings that the episode's text supports. Uses no database."""

import re
from collections.abc import Collection, Iterable

from agents.extraction import name_rules, specifics
from agents.extraction.prompt import ENTITY_TYPES, Findings, FoundEntity, FoundMemory, FoundRelation
from core.text import normal_name
from search.text.spotting import words

MOST_ITEMS = 40  # of each sort, from one answer
LONGEST_NAME, LONGEST_SENTENCE = 100, 1000
LEAST_SHARE = 0.5  # of a statement's words that must stand in what the model was shown
_STEM = 4  # letters, so that it serves in any language

_FILLERS = frozenset(
    """a an and are as at be been by did do does for from had has have he her his i in is it its my of on or s
    she that the their they this to user was were will with""".split()  # noqa: SIM905
)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|neither|nor)\b|n['’]t\b", re.IGNORECASE)
_CLAUSE = re.compile(r"[.!?;,]\s|\n|\b(?:but|because|so|although|though|and)\b")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\n。]")
_ADDRESSES = re.compile(r"\byour?\b", re.IGNORECASE)
_UP_TO = ("until", "till", "to")
_SPECIFIC = re.compile(r"(?<=[\w,] )[^\W\d_]\w*|\d+")


def _stems(text: str) -> set[str]:
    return {word[:_STEM].rstrip("s") for word in words(text) if word not in _FILLERS}


def _spelt(text: str) -> str:
    return f" {' '.join(words(text))} "


def holds(text: str, part: str) -> bool:
    """Whether the words of `part` stand in `text`, whatever their case and punctuation."""
    return bool(words(part)) and _spelt(part) in _spelt(text)


def invents(statement: str, shown: str) -> bool:
    """Whether a statement has a name or a number that was not shown."""
    specific = (word for word in _SPECIFIC.findall(statement) if not word[0].islower() and word != "I")
    known = {*words(shown), *re.findall(r"\d+", shown), *specifics.counts(shown), "user", "the"}
    return any(word not in known for found in specific for word in words(found))


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def overlap(one: str, other: str) -> bool:
    return not _stems(one).isdisjoint(_stems(other))


class Evidence:
    """An episode's text, and the other places that a name may come from: speakers, earlier turns and known
    entities. A number may come from the text alone, or be a part of one of the `names`.
    """

    def __init__(self, text: str, speaker: str | None, names: Iterable[str], around: Iterable[str]) -> None:
        self.text, self.speaker = text, speaker or ""
        self._names = [self.speaker, *names]
        self.shown = "\n".join([text, *self._names, *around])
        self._text, self._shown, self._stems = _spelt(text), _spelt(self.shown), _stems(self.shown)
        self._whole_stems, self._counts = specifics.stems(self.shown), specifics.counts(text)
        self._clauses = [(_stems(clause), clause) for clause in _CLAUSE.split(text)]

    def quotes(self, quote: str | None) -> bool:
        return bool(quote and words(quote)) and _spelt(quote or "") in self._text

    def name(self, name: str) -> str | None:
        """The name as it is to be stored, if it stands anywhere."""
        name = normal_name(name)
        if name.lower() in ("i", "me", "myself"):
            name = self.speaker or "user"
        sound = (
            words(name)
            and len(name) <= LONGEST_NAME
            and name.isprintable()
            and not name_rules.is_pronoun(name)
        )
        return name if sound and (_spelt(name) in self._shown or name.lower() == "user") else None

    def clause(self, statement: str, quote: str) -> str:
        """The clause of the text that a statement rests on most."""
        told, quoted = _stems(statement) - _stems(self.speaker), _stems(quote)
        return max(self._clauses, key=lambda one: (len(one[0] & told), len(one[0] & quoted)))[1]

    def sentences(self, quote: str) -> str:
        """The sentences that a quotation lies in."""
        parts = [part for part in SENTENCE_END.split(quote) if words(part)]
        return " ".join(
            one for one in SENTENCE_END.split(self.text) if any(holds(one, part) for part in parts)
        )

    def states(self, statement: str, quote: str, *, about: str = "", either_way: bool = False) -> bool:
        """A true quotation is not enough: it may stand beside a claim that it does not make."""
        if not (self.quotes(quote) and len(statement) <= LONGEST_SENTENCE) or invents(statement, self.shown):
            return False
        told = _stems(statement) - _stems(self.speaker)
        if not told & _stems(quote) or len(told & self._stems) < LEAST_SHARE * len(told):
            return False
        clause, nameless = self.clause(statement, quote), statement
        for name in filter(None, self._names):
            nameless = nameless.replace(name, "it")
        return (
            (bool(about) or not specifics.invents_subject(statement, self._whole_stems))
            and not specifics.swaps_subject(f"{about} {statement}", clause)
            and not specifics.miscounts(nameless, self._counts)
            and (either_way or is_negated(clause) == is_negated(statement))
        )

    def date(self, said: str | None, quote: str) -> str | None:
        """Words for a time count only in the sentence that states the fact."""
        return said if said and holds(self.sentences(quote), said) else None


def grounded(found: Findings, evidence: Evidence) -> Findings:
    kept = Findings()
    for entity in found.entities[:MOST_ITEMS]:
        if (name := evidence.name(entity.name)) and evidence.quotes(entity.quote):
            attributes = [
                one
                for one in entity.attributes[:MOST_ITEMS]
                if evidence.states(one.text, one.quote, about=name)
            ]
            values = {"name": name, "type": _entity_type(entity, name, evidence), "attributes": attributes}
            kept.entities.append(entity.model_copy(update=values))
    for stated in found.relations[:MOST_ITEMS]:
        if relation := _relation(stated, evidence):
            verb = _stems(relation.type.replace("_", " "))
            if not verb or verb & _stems(f"{relation.sentence} {relation.quote}"):
                kept.relations.append(relation)
            else:  # the sentence rests on the episode, but the type says something else
                kept.memories.append(FoundMemory.of(relation, relation.fact))
    for memory in found.memories[:MOST_ITEMS]:
        if evidence.states(memory.text, memory.quote):
            kept.memories.append(
                memory.model_copy(update={"since": evidence.date(memory.since, memory.quote)})
            )
    return kept


def _entity_type(entity: FoundEntity, name: str, evidence: Evidence) -> str:
    type = _identifier(entity.type)
    if type.replace("z", "s") in ENTITY_TYPES:
        return type
    stated = evidence.states(f"{name} is a {type.replace('_', ' ')}", entity.quote)
    return type if stated and holds(evidence.sentences(entity.quote), type.replace("_", " ")) else ""


def _relation(found: FoundRelation, evidence: Evidence) -> FoundRelation | None:
    source, target, type = evidence.name(found.source), evidence.name(found.target), _identifier(found.type)
    if not (source and target and type and source != target and evidence.quotes(found.quote)):
        return None
    dates = {end: evidence.date(getattr(found, end), found.quote) for end in ("since", "until")}
    relation = found.model_copy(update={"source": source, "target": target, "type": type, **dates})
    clause = evidence.clause(relation.sentence, relation.quote)
    bounded = relation.until and any(holds(clause, f"{word} {relation.until}") for word in _UP_TO)
    if not (bounded or specifics.tells_of_an_end(clause, type, target)):
        if relation.ended:
            return None
        relation.until = None
    # The graph holds the triple, and that would affirm what a negated sentence denies.
    denied = is_negated(relation.fact) and not (relation.ended or is_negated(type.replace("_", " ")))
    about = all(overlap(end, relation.sentence) or name_rules.is_role(end) for end in (source, target))
    stated = about and evidence.states(relation.sentence, relation.quote, either_way=relation.ended)
    return relation if stated and not denied else None


def without_claims_about(people: Collection[str], found: Findings) -> Findings:
    """For an assistant's or a tool's turn. What it says about a person may be a guess, or an echo of what
    is no longer true. Only their own words make it a fact.
    """

    def impersonal(*said: str, quote: str) -> bool:
        named = any(holds(text, person) for text in said for person in ("user", *people))
        return not (named or _ADDRESSES.search(quote))

    entities = [
        entity.model_copy(
            update={
                "attributes": [a for a in entity.attributes if impersonal(entity.name, a.text, quote=a.quote)]
            }
        )
        for entity in found.entities
    ]
    return Findings(
        entities=entities,
        relations=[one for one in found.relations if impersonal(one.source, one.target, quote=one.quote)],
        memories=[one for one in found.memories if impersonal(one.text, quote=one.quote)],
    )


def _identifier(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text.lower()))[:60]
