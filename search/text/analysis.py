"""Cuts texts and queries into words, alike. Pure: the stems come from the caller.

Postgres's own parser does not segment CJK and mangles `C++` or `v1.2.3`, so only its stemmers are used.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

Stems = Mapping[str, Sequence[str]]  # a word's terms; none for a stop word

LONGEST_TERM = 100
PART_WEIGHT = 0.4  # of `foo` in a query for `foo_bar`
SHORT_HASH = 7  # characters by which a commit is known

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HANGUL = "\uac00-\ud7af"
# Scripts that do not end a word with a space: Thai and Lao, Myanmar, Khmer, kana.
UNSPACED = f"{_HAN}{_HANGUL}\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc-\u30ff"
# Vowel signs and accents, which \w leaves out.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
WORD = rf"(?:[^\W_{UNSPACED}]|[{_MARKS}])+"
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({WORD}(?:(?:[-./:@'&]|_+|::){WORD})*(?:(?:\+\+?|#)(?![\w+#]))?)")
_SIMPLE = re.compile(rf"(?:[a-z0-9]{{1,{LONGEST_TERM}}}+(?![a-z0-9])|[ ,;!?()]|[.:](?= |\Z))*+")
_BLANKS = str.maketrans(dict.fromkeys(",;!?().:", " "))
_JOINER = re.compile(r"[-./:@'&_]+")
_PROSE = re.compile(r"[^\W\d_]+(?:[-'][^\W\d_]+)+")
_NUMBER = re.compile(r"v?(\d+(?:\.\d+)+|\d+(?::\d+)+)")
_CLITIC = re.compile(r"(?<=\w)'(?:s|m|re|ve|ll|d)$")
_SYLLABLE = re.compile(f"[{_HAN}{_HANGUL}]")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]")
_PLAIN = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "þ": "th", "ς": "σ"}
)
_TYPOGRAPHY = str.maketrans({"’": "'", "ʼ": "'", "‐": "-", "\u00ad": None, "\u200c": None, "\u200d": None})
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_MIXED = re.compile(r"[A-Za-z\d][A-Z]|[0-9a-f]{8}")
_ALNUM = re.compile(r"[^\W_]+")
_HASH = re.compile(rf"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{{{SHORT_HASH + 1},64}}")
_PHRASE = re.compile(r'(?<![a-zA-Z\d])["“„]([^"“”„]+)["”“]')


def indexed_text(heading: str, text: str) -> str:
    """What is analysed and embedded of a passage."""
    return f"{heading}: {text}" if heading else text


def normalise(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).lower().replace("i\u0307", "i")


def unaccent(word: str) -> str:
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word))).translate(_PLAIN)


def words(text: str) -> list[str]:
    """Every word under which a text is found, repeats included."""
    found = _identifier_parts(text)
    text = normalise(text)
    if _SIMPLE.fullmatch(text):  # most texts, and five times as fast
        return found + text.translate(_BLANKS).split()
    for run, token in _TOKEN.findall(text):
        if run:
            found += _bigrams(run)
            if len(run) > 1:
                found += _SYLLABLE.findall(run)  # one of these can be a word, and a query
        elif token.isalnum():
            found.append(token[:LONGEST_TERM])
        else:
            found += (word for word, _ in _compound(token))
    return found


def query_words(query: str) -> dict[str, float]:
    """The words that a query looks for, with their weights."""
    found = written_words(query)
    for part in _identifier_parts(query):
        found[part] = max(found.get(part, 0), PART_WEIGHT)
    return found


def written_words(query: str) -> dict[str, float]:
    """Those of a query's words that do not depend on its letter case, nor shorten a hash."""
    found: dict[str, float] = {}
    for run, token in _TOKEN.findall(normalise(query)):
        if token.isalnum():
            found[token[:LONGEST_TERM]] = 1.0
            continue
        for word, weight in [(pair, 1.0) for pair in _bigrams(run)] if run else _compound(token):
            if weight > found.get(word, 0):
                found[word] = weight
    return found


def plain_words(text: str) -> list[str]:
    """The words that a text has however it is punctuated: those of letters or digits alone."""
    return [word for word in written_words(text) if word.isalnum() and not is_unspaced(word)]


def is_unspaced(text: str) -> bool:
    """Whether the text starts in a script that has no spaces between words."""
    match = _TOKEN.match(text)
    return bool(match and match[1])


def phrases(query: str) -> list[str]:
    """What a query has in quotation marks."""
    return [phrase.strip() for phrase in _PHRASE.findall(query) if phrase.strip()]


def _identifier_parts(text: str) -> list[str]:
    """The words within `fetchInvoiceTotals` or `HTTPServer`, and the short form of a commit's hash."""
    found: list[str] = []
    for token in _ALNUM.findall(text) if _MIXED.search(text) else ():
        if len(token) > SHORT_HASH and _HASH.fullmatch(token.lower()):
            found.append(token[:SHORT_HASH].lower())
        elif not token[1:].islower() and len(token) <= LONGEST_TERM and len(parts := _HUMP.split(token)) > 1:
            found += (normalise(part) for part in parts if len(part) > 1)
    return found


def _bigrams(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(1, len(run) - 1))]


def _compound(token: str) -> Iterator[tuple[str, float]]:
    """A token, whole and in parts, with what each part counts for in a query."""
    if token.endswith("n't"):
        return
    token = _CLITIC.sub("", token)
    yield token[:LONGEST_TERM], 1.0
    if not _JOINER.search(token):
        return
    weight = 1.0 if _PROSE.fullmatch(token) else PART_WEIGHT
    pieces = re.split("[/@]" if _NUMBER.fullmatch(token) else "[/@:]+", token)
    for piece in pieces:
        if number := _NUMBER.fullmatch(piece):
            # 2.10.3 is v2.10.3, but has nothing to do with 10.
            if number[1] != token:
                yield number[1][:LONGEST_TERM], weight
            yield from ((part[:LONGEST_TERM], 0.0) for part in _JOINER.split(number[1]))
            continue
        inner = [piece] if len(pieces) > 1 else []
        if "." in piece:
            inner += piece.split(".")
        for part in dict.fromkeys(inner + _JOINER.split(piece)):
            if part:
                yield part[:LONGEST_TERM], weight


def terms(found: Iterable[str], stems: Stems) -> list[str]:
    return [term for word in found for term in stems[word]]


@lru_cache(maxsize=4096)
def quote(term: str) -> str:
    """A term as one lexeme of a tsvector or tsquery, whatever it holds."""
    return "'" + term.replace("\\", "\\\\").replace("'", "''") + "'"


def tsvector(found: Sequence[str]) -> str:
    """The literal of a tsvector. Its positions serve only to count each term."""
    return " ".join([f"{quote(term)}:{at}" for at, term in enumerate(found, 1)])
