"""Finds the passages that tell of a topic by themselves.

Unlike a search it reads what has ended or is archived too, keeps equal texts apart, and fills no limit.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from agents.conversations import roles
from agents.forgetting.topic import (
    ALIKE,
    BEST_SHARE,
    LEAD,
    LEADING,
    TELLS,
    Topic,
    describes_speaker,
    is_question,
    sentences_of,
)
from search import hydration, sql
from search.query.scopes import Scope
from search.query.types import Hit
from search.query.vector import Probe
from search.retrievers import semantic
from search.text import analysis, sentences

MOST_HOLDERS = 1000  # passages that are read for a word
NEAREST = 60
MOST_COMPARED = 30  # statements that are compared with each other
NEWEST_UNREAD = 60  # passages that have no vector yet
LEAST_PERSONAL = 0.3  # the chance from which a sentence counts as telling of its speaker

# An entity's passages repeat its observations, and the others are derived.
SAYS_SOMETHING = "p.kind NOT IN ('entity', 'community', 'transition')"

_HOLDERS = """SELECT id FROM search_passage p WHERE {where} AND p.terms @@ %(terms)s::tsquery
    ORDER BY seq DESC LIMIT %(most)s"""
_NEAREST_STATEMENTS = f"""
    SELECT p.id FROM search_statement s JOIN search_passage p ON p.id = s.passage_id
    WHERE s.space_id = %(space)s AND s.model = %(model)s AND s.personal >= %(personal)s AND {{check}}
    ORDER BY ({semantic.DISTANCE}) + 0 LIMIT %(most)s
"""
_STATEMENTS = f"""
    SELECT p.id, substr(p.text, s.start + 1, s."end" - s.start), -({semantic.DISTANCE}), s.personal
    FROM search_statement s JOIN search_passage p ON p.id = s.passage_id
    WHERE p.id = ANY(%(ids)s) AND s.model = %(model)s
"""
_SPEAKS = """SELECT 1 FROM search_passage p
    WHERE {where} AND lower(split_part(p.speaker, ' ', 1)) = %(name)s LIMIT 1"""
_UNREAD = """
    SELECT p.id FROM search_waiting w JOIN search_passage p ON p.id = w.passage_id
    WHERE w.space_id = %(space)s AND w.model = %(model)s AND {check}
    ORDER BY p.role IN ('assistant', 'tool') IS TRUE, p.id DESC LIMIT %(most)s
"""


@dataclass
class Match:
    hit: Hit
    sentence: str  # the one that tells of the topic
    cosine: float
    reason: str = "It tells of the topic"
    asks: bool = False  # it is an assistant's question, which tells nothing until it is answered


def is_reply(hit: Hit) -> bool:
    return hit.role in (roles.ASSISTANT, roles.TOOL)


def holders(scope: Scope, terms: Collection[str]) -> dict[int, Hit]:
    """The passages that have all of these terms, by their ids, newest first."""
    if not terms:
        return {}
    every = " & ".join(map(analysis.quote, terms))
    ids = [id for (id,) in scope.rows(_HOLDERS.format(where=scope.where), terms=every, most=MOST_HOLDERS)]
    hits = hydration.by_id(scope, ids)
    return {id: hits[id] for id in ids if id in hits}


def sentence_with(topic: Topic, text: str, terms: Collection[str]) -> str:
    """The sentence that has most of the terms."""
    return max(sentences_of(text) or [text], key=lambda one: len(topic.words(one).keys() & terms))


def speakers_in(scope: Scope, about: str) -> list[str]:
    """The words of a topic that name somebody who speaks in the space."""
    named = [
        word for word in analysis.plain_words(about) if word.title() in about and not roles.is_role_name(word)
    ]
    return [word for word in named if scope.rows(_SPEAKS.format(where=scope.where), name=word)]


def least_cosine(topic: Topic, found: Collection[Match]) -> float:
    """From which a text matches by its meaning alone, given how well the others do."""
    return max(topic.level(TELLS), BEST_SHARE * max((one.cosine for one in found if not one.asks), default=0))


def find(scope: Scope, topic: Topic) -> list[Match]:
    """Best first. A thing may match in several places."""
    found = list(_by_words(scope, topic))
    if topic.probe and not topic.is_quoted and not (topic.is_name and _is_written_so(topic, found)):
        if topic.speaker_terms:  # a turn's terms include its speaker's name
            either = " | ".join(map(analysis.quote, topic.speaker_terms))
            scope = scope.where_also("p.terms @@ %(speakers)s::tsquery")
            scope.condition.params = scope.condition.params | {"speakers": either}
        near = [one for one in _nearest(scope, topic, topic.probe) if topic.is_more_than_names(one.sentence)]
        least = least_cosine(topic, [*found, *near])
        found += [one for one in near if one.cosine >= least]
        weaker = [one for one in near if one.cosine < least and not one.asks]
        stated = [one for one in weaker if topic.is_personal or not is_question(one.sentence)]
        found += [one for one in stated if one.cosine >= topic.level(0) / 2 and topic.instances(one.sentence)]
        if topic.is_personal:
            told = sorted((one for one in near if not one.asks), key=lambda match: -match.cosine)
            found += _standing_out(topic, told)
            found += _likest(topic, [one for one in found if not one.asks], told[:MOST_COMPARED])
    return sorted(found, key=lambda match: -match.cosine)


def _standing_out(topic: Topic, told: Sequence[Match]) -> list[Match]:
    """A broad topic, such as "my health", is not close to any statement, but far closer to one or two."""
    rest = told[3].cosine if len(told) > 3 else topic.level(0) / 2
    return [one for one in told[:2] if one.cosine >= max(topic.level(LEADING), rest + LEAD)]


def _likest(topic: Topic, found: Sequence[Match], told: Sequence[Match]) -> Iterator[Match]:
    """An earlier or later statement on a subject is often closer to the other one than to the topic."""
    anchors = sorted(found, key=lambda match: -match.cosine)[:MOST_COMPARED]
    vectors = topic.vectors(one.sentence for one in (*anchors, *told)) if anchors else {}
    known = {one.sentence for one in found}
    for anchor in (one for one in anchors if one.sentence in vectors):
        likeness = [
            (float(vectors[one.sentence] @ vectors[anchor.sentence]), one)
            for one in told
            if one.sentence in vectors and one.sentence != anchor.sentence
            if one.hit.speaker == anchor.hit.speaker
        ]
        cosine, likest = max(likeness, key=lambda pair: pair[0], default=(0, anchor))
        if cosine >= topic.level(ALIKE) and likest.sentence not in known:
            yield replace(likest, reason="It is on the same subject as an offered statement")


def _is_written_so(topic: Topic, found: Collection[Match]) -> bool:
    """A capital makes no name of "Medication", unless the texts have it so too."""
    words = topic.words(topic.about).values()
    return any(all(word not in one.sentence or topic.is_rare(word) for word in words) for one in found)


def _by_words(scope: Scope, topic: Topic) -> Iterator[Match]:
    """An assistant talks of all sorts of things, so for ordinary words its turns are not enough."""
    hits, about = holders(scope, topic.terms), topic.about.casefold()
    told = {
        id: sentence_with(topic, hit.chunk, topic.terms)
        for id, hit in hits.items()
        if topic.is_name or not is_reply(hit) or any(map(topic.is_rare, topic.words(about).values()))
    }
    cosines = topic.cosines(() if topic.is_name else told.values())
    statements = _statements(scope, topic, told)
    personal = {(id, sentence) for id, sentence, _, chance in statements if chance >= LEAST_PERSONAL}
    judged = {id for id, *_ in statements}
    for id, sentence in told.items():
        at_large = topic.is_personal and (id in judged or not sentences.is_prose(sentence))
        at_large &= (id, sentence) not in personal and bool(hits[id].role)
        if (
            topic.is_name
            or (topic.is_personal and about in sentence.casefold())
            or (not at_large and topic.bears(sentence))
        ):
            cosine = cosines.get(sentence, topic.level(TELLS))
            yield Match(hits[id], sentence, cosine, "It has the topic's words")


def _statements(scope: Scope, topic: Topic, ids: Collection[int]) -> list[tuple[int, str, float, float]]:
    """The sentences that people said to an assistant in these passages, with their cosines and chances."""
    if not (probe := topic.probe):
        return []
    return scope.rows(_STATEMENTS, ids=sql.integers(ids), vector=probe.vector, model=probe.model)


def _nearest(scope: Scope, topic: Topic, probe: Probe) -> Iterator[Match]:
    """The sentences that come near the topic, however weakly."""
    personal = LEAST_PERSONAL * topic.is_personal
    asked = {"vector": probe.vector, "model": probe.model, "personal": personal}
    stating = scope.rows(_NEAREST_STATEMENTS.format(check=scope.check), **asked, most=NEAREST)
    unread = scope.rows(_UNREAD.format(check=scope.check), **asked, most=NEWEST_UNREAD)
    near = {
        id: cosine
        for side, least in (("IS NOT TRUE", topic.level(0) / 2), ("IS TRUE", topic.level(0)))
        for part in [scope.where_also(f"p.role IN ('assistant', 'tool') {side}")]
        for id, cosine in semantic.nearest(part, probe, NEAREST)[["id", "cosine"]].tolist()
        if cosine >= least
    }
    ids = dict.fromkeys([*(id for (id,) in (*stating, *unread)), *near])
    hits = hydration.by_id(scope, list(ids))
    for id, sentence, cosine, chance in _statements(scope, topic, hits):
        ids.pop(id, None)
        if (chance >= personal or describes_speaker(sentence)) and cosine >= topic.level(0) / 2:
            yield Match(hits[id], sentence, cosine)
    for id in filter(hits.__contains__, ids):
        hit = hits[id]
        parts = sentences_of(hit.chunk)
        if is_reply(hit):
            parts = [part for part in parts[-1:] if is_question(part) and hit.role == roles.ASSISTANT]
        elif hit.role:
            # "hello" lies near everything.
            parts = [part for part in parts if sentences.is_prose(part) or describes_speaker(part)]
        if cosines := topic.cosines(parts):
            sentence = max(cosines, key=cosines.__getitem__)
            whole = 0 if hit.role else near.get(id, 0)  # with its heading, such as its entity's name
            yield Match(hit, sentence, max(cosines[sentence], whole), asks=is_reply(hit))
