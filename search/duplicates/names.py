"""How two names relate: the same, a spelling apart, or told apart by a number or a qualifier."""

import html
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from rapidfuzz.distance import OSA


class _Folding(dict[int, str]):
    """For `str.translate`: drops accents and apostrophes, and turns other punctuation into blanks."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        # Only these marks are accents. Those of other scripts are vowels or voicing.
        if 0x300 <= code <= 0x36F or char in "'’ʼ`\xad":
            folded = ""
        else:
            folded = char if unicodedata.category(char)[0] in "LNM" or char in "+#" else " "
        self[code] = folded
        return folded


_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_FOLDING = _Folding({ord(letter): plain for letter, plain in _LETTERS.items()})
_WORD = re.compile(r"[^\s+#]+(?:[+#]+(?!\S))?")  # C++ and C# are not C
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_DIGITS = re.compile(r"\d+")
_SIGNS = re.compile(
    r"(?<!\w)[-−.](?=\w)|(?<=\b\w)[-−*'′](?!\w)|[^\w\s\x00-\x7f\u0300-\u036f\u2010-\u201f]|[$%<>=]|(?<=\d)[-./:](?=\d)"
)
_CODE = re.compile(r"(?=.*[a-z].*[a-z])(?=.*\d.*\d)(?!.*[a-z]{6})(?!\d+[a-z]+$)[a-z\d]{5,20}")  # not 128gb
_ROMAN = re.compile(r"x{0,3}(ix|iv|v?i{0,3})")

_SHORT_FORMS = "ltd inc corp co llc llp plc gmbh ag sa sarl srl bv nv oy ab pty kk".split()  # noqa: SIM905
_FORMS = {
    **{form: form for form in _SHORT_FORMS},
    **{"limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co"},
}
_LOOSE_FORMS = frozenset({"inc", "corp", "co"})  # people write one for another
_TITLES = frozenset(["mr", "mrs", "ms", "miss", "dr", "prof", "professor", "sir"])
_FILLERS = frozenset({"the", "and"})
_MINOR = frozenset(["of", "for", "in", "on", "at", "a", "an", "de"])
_ABBREVIATED = frozenset(
    """university institute international association avenue brothers laboratory laboratories
    technology technologies""".split()  # noqa: SIM905
)
_COUNTING = frozenset(
    """one two three four five six seven eight nine ten eleven twelve first second third fourth fifth
    sixth seventh eighth ninth tenth jr sr junior senior north south east west northern southern
    eastern western upper lower left right alpha beta gamma delta january february march april june
    july august september october november december monday tuesday wednesday thursday friday
    saturday sunday""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    return _WORD.findall(unicodedata.normalize("NFKD", html.unescape(text)).casefold().translate(_FOLDING))


@dataclass(frozen=True, slots=True)
class Name:
    words: tuple[str, ...]  # without title, legal form and qualifier
    qualifier: tuple[str, ...]  # what stands in brackets
    form: frozenset[str]  # Ltd, GmbH
    title: str
    numbers: tuple[str, ...]
    signs: tuple[str, ...]  # punctuation that carries meaning: -5, A*, .NET, €
    inverted: bool  # Smith, John
    codes: frozenset[str]  # model numbers and the like, without their punctuation

    @property
    def joined(self) -> str:
        return "".join(self.words)

    @property
    def acronym(self) -> str:
        letters = "".join(word[0] for word in self.words if word not in _MINOR)
        return letters if 3 <= len(letters) <= 8 else ""


@lru_cache(maxsize=20_000)
def parse(text: str) -> Name:
    found, qualifier = words(_BRACKETS.sub(" ", text)), words(" ".join(_BRACKETS.findall(text)))
    if not found:
        found, qualifier = qualifier, []
    numbers = tuple(run.lstrip("0") or "0" for run in _DIGITS.findall(" ".join(found + qualifier)))
    found = [word for word in found if word not in _FILLERS] or found
    title = found.pop(0) if len(found) > 1 and found[0] in _TITLES else ""
    forms = set()
    while length := _form_length(found):
        forms.add(_FORMS["".join(found[-length:])])
        del found[-length:]
    signs = tuple(_SIGNS.findall(text))
    codes = frozenset(code for chunk in text.split() if _CODE.fullmatch(code := "".join(words(chunk))))
    return Name(
        tuple(found), tuple(qualifier), frozenset(forms), title[:4], numbers, signs, "," in text, codes
    )


def _form_length(found: list[str]) -> int:
    """How many of the last words are a legal form: one, or several if it is written with dots."""
    for length in range(1, min(len(found), 5)):
        if "".join(found[-length:]) in _FORMS and (length == 1 or max(map(len, found[-length:])) == 1):
            return length
    return 0


class Match(Enum):
    """From the closest to the furthest. Each value is its reason in words."""

    SAME = "The names are the same but for case, accents, spacing or punctuation."
    AFFIX = "The names are the same but for a title or a legal form, such as Ltd."
    REORDERED = "The names have the same words in another order."
    INITIALS = "One name has initials or an abbreviation where the other has words."
    SPELLING = "The names are a slip of spelling apart."
    ACRONYM = "One name is the other's acronym."
    MIDDLE = "One name has a middle word that the other lacks."
    CODE = "The names hold the same code, such as a model number."
    VARIANT = "A word of one name is a shorter or a similar form of the other's."
    PART = "One name is a part of the other."
    NONE = "The names differ."


class Clash(Enum):
    NUMBER = "The names differ in a number."
    DESIGNATOR = "The names differ in a designator, such as a letter, a sign or a legal form."
    QUALIFIERS = "The names have different qualifiers in brackets."
    ONE_SIDED = "One name has a number or a qualifier that the other lacks."


_ORDER = list(Match)


def closest(matches: list[Match]) -> int:
    """The position of the closest."""
    return min(range(len(matches)), key=lambda at: _ORDER.index(matches[at]))


def _unshared(a: Name, b: Name) -> tuple[list[str], list[str]]:
    left, right = list(a.words), []
    for word in b.words:
        left.remove(word) if word in left else right.append(word)
    return left, right


def match(a: Name, b: Name) -> Match:
    found = _by_words(a, b)
    return Match.CODE if found is Match.NONE and _share_code(a, b) else found


def _share_code(a: Name, b: Name) -> bool:
    """Only between long names that are worded differently: "QX410 crew" is not "QX410 delay"."""
    reworded = min(len(a.words), len(b.words)) > 2 and sum(map(len, _unshared(a, b))) > 2
    return reworded and any(
        re.search(rf"{code}(?!\d)", other.joined) or code in other.codes
        for one, other in ((a, b), (b, a))
        for code in one.codes
    )


def _by_words(a: Name, b: Name) -> Match:
    if not a.words or not b.words:
        return Match.NONE
    if a.joined == b.joined:
        return Match.SAME if (a.form, a.title) == (b.form, b.title) else Match.AFFIX
    if a.acronym == b.joined or b.acronym == a.joined:
        return Match.ACRONYM
    fewer, more = sorted(_unshared(a, b), key=len)
    if not fewer and all(word in _MINOR and len(word) > 1 for word in more):
        return Match.REORDERED
    shared = max(len(a.words), len(b.words)) - len(more)
    found = []
    for word in fewer:
        options = [_word_match(word, other, alone=not shared) for other in more]
        found.append(options[at := closest(options)])
        del more[at]
    if more:
        same_ends = (a.words[0], a.words[-1]) == (b.words[0], b.words[-1]) and shared > 1
        found.append(Match.MIDDLE if same_ends and len(more) == 1 else Match.PART)
    if not shared and (more or Match.INITIALS in found):
        return Match.NONE
    return max(found, key=_ORDER.index)


def _word_match(a: str, b: str, *, alone: bool) -> Match:
    short, long = sorted((a, b), key=len)
    if len(short) == 1 < len(long) and long.startswith(short) and short.isalpha():
        return Match.INITIALS
    if not alone and len(short) >= 3 and long.startswith(short) and long in _ABBREVIATED:
        return Match.INITIALS
    edits = OSA.distance(a, b, score_cutoff=2)
    if edits == 1 and len(short) >= 3:
        # Another first or last letter, or another letter in a short word, usually makes another word.
        replaced = len(a) == len(b) and sorted(a) != sorted(b)
        another_word = (
            (a[0] != b[0] and len(short) < 8)
            or (replaced and (len(a) < 6 or a[-1] != b[-1]))
            or (alone and len(long) < 6)
        )
        return Match.VARIANT if another_word else Match.SPELLING
    if (edits == 2 and len(short) >= 7) or (len(short) >= 3 and long.startswith(short)):
        return Match.VARIANT
    return Match.NONE


def clash(a: Name, b: Name) -> Clash | None:
    """What, if anything, marks them as the names of two things, however alike they look."""
    ours, theirs = Counter(a.numbers), Counter(b.numbers)
    uneven = len(a.numbers) != len(b.numbers)
    nested = uneven and (ours.keys() <= theirs.keys() or theirs.keys() <= ours.keys())
    if (not nested and ours - theirs and theirs - ours) or (ours == theirs and _renumbered(a, b)):
        return Clash.NUMBER
    left, right = _unshared(a, b)
    if a.joined != b.joined and _designates(left, right, b) and _designates(right, left, a):
        return Clash.DESIGNATOR
    if a.joined != b.joined and a.joined.rstrip("+#") == b.joined.rstrip("+#"):
        return Clash.DESIGNATOR
    titles = {a.title, b.title}
    forms_differ = not _same_form(a, b) and not (a.form | b.form) <= _LOOSE_FORMS
    if forms_differ or ("mr" in titles and titles & {"mrs", "ms", "miss"}):
        return Clash.DESIGNATOR
    if a.qualifier and b.qualifier and set(a.qualifier).isdisjoint(b.qualifier):
        return Clash.QUALIFIERS
    if ours != theirs or sorted(a.qualifier) != sorted(b.qualifier):
        return Clash.ONE_SIDED
    return None


def _renumbered(a: Name, b: Name) -> bool:
    """The same numbers in other places, as in 1.2 and 2.1."""
    return a.numbers != b.numbers and _DIGITS.sub("", a.joined) == _DIGITS.sub("", b.joined)


def _designates(own: list[str], theirs: list[str], other: Name) -> bool:
    """Whether the few words that only one name has hold a label, such as B, VIII, 12a or north."""

    def labels(word: str) -> bool:
        if _DIGITS.search(word):
            return len(word) < 4 or word not in other.joined  # a code may be spaced in another way
        if len(word) == 1:
            return not any(
                len(full) > 1 and full[0] == word and not _ROMAN.fullmatch(full) for full in theirs
            )
        return word in _COUNTING or bool(_ROMAN.fullmatch(word))

    return len(own) <= 2 and any(map(labels, own))


def _same_form(a: Name, b: Name) -> bool:
    return a.form <= b.form or b.form <= a.form


def interchangeable(a: Name, b: Name, *, corroborated: bool) -> bool:
    """Whether the names allow a merge that no person has looked at.

    A changed word may be another name (Daniel, Danielle), so only a dropped or swapped letter inside a
    long word passes, and only if all else that is known agrees.
    """
    if clash(a, b) or not _same_form(a, b) or a.signs != b.signs or a.numbers != b.numbers:
        return False
    found = match(a, b)
    if found is Match.REORDERED:
        plain = sorted(a.words) == sorted(b.words) and min(map(len, a.words)) > 1 and not a.numbers
        return plain and (corroborated or a.inverted != b.inverted)
    left, right = _unshared(a, b)
    if found is Match.SPELLING and corroborated and len(left) == len(right) == 1:
        ours, theirs = left[0], right[0]
        slipped = len(ours) != len(theirs) or sorted(ours) == sorted(theirs)
        inside = ours[:2] == theirs[:2] and ours[-2:] == theirs[-2:]
        return slipped and inside and min(len(ours), len(theirs)) >= 7 and (ours + theirs).isalpha()
    return found in (Match.SAME, Match.AFFIX)
