"""A topic, and how much a piece of text has to do with it."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np

from search import embedding
from search.query.vector import Probe
from search.text import analysis, sentences, stemming

MOST_EMBEDDED = 800  # sentences and words, for one request
MOST_KEY_WORDS = 2  # of one sentence
_AT_ONCE = 16
_LONGEST = 300  # characters of a sentence that are embedded

# Cosines, each as a share of the way from the model's floor to 1.
TELLS = 0.14  # from which a sentence tells of the topic by its meaning alone
BEARS = 0.0  # from which one does that has the topic's words, or repeats a key word
NAMELESS = 0.04  # from which one does once a name that the two share is taken out
INSTANCE = 0.27  # from which a name is an instance of the topic, as "Zoloft" is of "medication"
KEY_WORD = 0.06  # from which a name in a telling sentence can be what the topic comes down to
LEADING = 0.04  # from which a statement tells of the topic if it stands out from the others
ALIKE = 0.2  # between two statements, from which they are on one subject

LEAD = 0.12  # in cosine, by which a statement that stands out is ahead of the fourth
BEST_SHARE = 0.6  # of the best match's cosine, which a match by meaning alone needs too
KEY_WORD_LAG = 0.08  # in cosine, by which a key word may lag behind the best of its sentence

# A few bare words lie near any short text. In these frames they lie nearer to statements on their subject.
_ENGLISH_FRAMES = ("Let me tell you about {}.", "What is {}?")
_FIRST_PERSON = re.compile(r"\b(?:i|me|my|mine|we|us|our)\b", re.IGNORECASE)
_SELF_DESCRIPTION = re.compile(r"I(?:['’]m| am)\b", re.IGNORECASE)


class Topic:
    def __init__(self, about: str, language: str, speakers: Collection[str] = ()) -> None:
        """The names of `speakers` say whose topic it is. In its vector they would draw every greeting."""
        self.about, self.language = about, language
        self.terms = set(self.words(about))
        self.speaker_terms = set(self.words(" ".join(speakers)))
        self.is_quoted = bool(analysis.phrases(about))
        self.is_personal = bool(_FIRST_PERSON.search(about))  # so talk of the subject at large is not it
        self.degraded = False
        self._vectors: dict[str, np.ndarray] = {}
        meant = _without(about, speakers) if self.terms - self.speaker_terms else about
        subject = " ".join(reversed(self.words(meant).values())) or meant
        forms = [meant, *(frame.format(meant) for frame in _ENGLISH_FRAMES if language == "english")]
        self.vector = self._bare = None
        known = self.vectors([subject, *forms])
        if known and not self.degraded and embedding.readable(about, language):
            total = np.sum([known[form] for form in forms], axis=0)
            self.vector, self._bare = total / np.linalg.norm(total), np.array([known[meant], known[subject]])
        self._names = [word for word in self.words(meant).values() if word.title() in meant]
        self._meant = meant

    @cached_property
    def probe(self) -> Probe | None:
        return None if self.vector is None else Probe.of(self.vector)

    @cached_property
    def is_name(self) -> bool:
        """Its words mean one thing wherever they stand, so every text that has them tells of it."""
        words = self.words(self.about).values()
        named = all(self.is_rare(word) or word.title() in self.about or not word.isalpha() for word in words)
        return self.is_quoted or (named and not self.is_personal)

    def level(self, share: float) -> float:
        floor = embedding.floor()
        return floor + share * (1 - floor)

    def words(self, text: str) -> dict[str, str]:
        """The terms of a text, each with the word that it has for it, the last first."""
        words = [word for word, weight in analysis.written_words(text).items() if weight == 1]
        stems = stemming.stems(words, self.language)
        return {stems[word][0]: word for word in reversed(words) if stems[word]}

    def is_rare(self, word: str) -> bool:
        """The model has no such word, though it has the common ones: the name of a drug, say."""
        return word.isascii() and embedding.knows("word") and not embedding.knows(word)

    def vectors(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        """Those that could not be embedded are left out."""
        wanted = list(dict.fromkeys(texts))
        new = [text for text in wanted if text not in self._vectors][: MOST_EMBEDDED - len(self._vectors)]
        for at in range(0, 0 if self.degraded else len(new), _AT_ONCE):
            some = new[at : at + _AT_ONCE]
            try:
                found = embedding.embed_texts([text[:_LONGEST] for text in some], in_request=True)
            except embedding.Unavailable:
                self.degraded = True
                break
            self._vectors |= zip(some, found, strict=True)
        return {text: self._vectors[text] for text in wanted if text in self._vectors}

    def cosines(self, texts: Iterable[str]) -> dict[str, float]:
        if self.vector is None:
            return {}
        return {text: float(vector @ self.vector) for text, vector in self.vectors(texts).items()}

    def bears(self, sentence: str) -> bool:
        """For a sentence that has the right words. If its meaning is unknown, they are enough."""
        return self.cosines([sentence]).get(sentence, 1) >= self.level(BEARS)

    def is_theirs(self, text: str) -> bool:
        return not self.speaker_terms or not self.speaker_terms.isdisjoint(self.words(text))

    def is_more_than_names(self, sentence: str) -> bool:
        """A shared name alone brings "Orla plays chess" near to "where Orla lives"."""
        if self.is_name or not any(name in sentence.casefold() for name in self._names):
            return True
        vectors = self.vectors(_without(text, self._names, "someone") for text in (self._meant, sentence))
        return len(vectors) < 2 or float(np.dot(*vectors.values())) >= self.level(NAMELESS)

    def names(self, sentence: str) -> dict[str, float]:
        """The rare words and proper names of a sentence, besides the topic's own, each with its cosine."""
        named = [
            word
            for term, word in self.words(sentence).items()
            if term not in self.terms and len(word) > 2 and word.isalpha()
            if self.is_rare(word) or word.title() in sentence[1:]
        ]
        if self._bare is None:
            return {}
        return {word: float((self._bare @ vector).max()) for word, vector in self.vectors(named).items()}

    def instances(self, sentence: str) -> list[str]:
        names = self.names(sentence)
        return [word for word in names if names[word] >= self.level(INSTANCE) and self.is_rare(word)]

    def key_words(self, sentence: str, unless: Iterable[str] = ()) -> dict[str, str]:
        """The names in a sentence that the topic comes down to, as "Lisbon" for "where I live". By term."""
        skipped = {word for text in unless for word in self.words(text).values()}
        names = {word: cosine for word, cosine in self.names(sentence).items() if word not in skipped}
        least = max(self.level(KEY_WORD), max(names.values(), default=0) - KEY_WORD_LAG)
        best = sorted((word for word in names if names[word] >= least), key=names.__getitem__)
        return self.words(" ".join(best[-MOST_KEY_WORDS:]))


def _without(text: str, names: Collection[str], instead: str = "") -> str:
    for name in names:
        ending = "" if instead else "(?:['’]s)?"
        text = re.sub(rf"\b{re.escape(name)}{ending}\b", instead, text, flags=re.IGNORECASE)
    return " ".join(text.split())


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences.spans(text)]


def describes_speaker(sentence: str) -> bool:
    """Such as "I'm 43", which is too short for the classifier of statements."""
    return bool(_SELF_DESCRIPTION.match(sentence)) and not is_question(sentence)


def is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？", "؟"))
