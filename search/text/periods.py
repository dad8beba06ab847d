"""Finds the periods that a text names, in the language of its space. Pure.

The words for months, weekdays and "last week" are dateparser's. Its own search is not used: it finds single
moments and not periods, misses many, and takes milliseconds for a sentence. English is read in every space.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, tzinfo
from functools import cache, partial
from typing import Any

from search.text import analysis, languages
from search.text.english import date_ranges, dates
from search.text.english.dates import DAY, Days, Period, add_months

Match = re.Match[str]
Reader = Callable[[Match, date], Days]

SHORTEST_NAME = 3  # letters of a month or weekday, beside which its abbreviations are everyday words
AHEAD_DAYS = 120  # a stored text may tell of a date with no year that lies this far ahead

_SHIFT = re.compile(r"(?P<ahead>in )?(?P<count>\d+|\\1) (?P<unit>day|week|month|year)(?: ago)?")
_DECLINED = {"hy", "eu", "fi", "el", "hu", "lt", "ru", "sr", "ta", "tr"}  # their months take endings
_ALSO_MORNING = {"morgen", "mañana"}
_YEAR = r"(?:19|20)\d\d"
_NUMERAL = r"\d{1,2}|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九]"
# The days of a month's first, middle and last third.
_THIRDS = {"上旬": 0, "初": 0, "초": 0, "中旬": 1, "중순": 1, "下旬": 2, "底": 2, "末": 2, "말": 2}
_RANGE = re.compile(r"\s*(?:[-–~〜到至]|から|부터|bis(?: zum)?|hasta(?: el)?|al?|au)\s*")


def periods_named(query: str, today: date, language: str) -> list[Period]:
    """The periods that a query names, in its order. A date with no year is the latest that has begun."""
    return _with_english(_local(query, today, language, 0), dates.periods(query, today))


def days_told(text: str, said: datetime, zone: tzinfo, language: str) -> str | None:
    """The days that a stored text tells of, as the literal of a datemultirange."""
    found: list[Period] = []
    if _forms(language):
        with suppress(OverflowError):
            found = _local(text, said.astimezone(zone).date(), language, AHEAD_DAYS)
    if not found:
        return date_ranges.days_told(text, said, zone)
    return date_ranges.literal((period.start, period.end) for period in found[: date_ranges.MOST_PERIODS])


def _with_english(local: list[Period], english: list[Period]) -> list[Period]:
    apart = [
        one
        for one in english
        if all(one.span[1] <= own.span[0] or own.span[1] <= one.span[0] for own in local)
    ]
    return sorted(local + apart, key=lambda period: period.span)


def _local(text: str, today: date, language: str, ahead: int) -> list[Period]:
    if not (forms := _forms(language)):
        return []
    lowered = rest = "".join(" " if letter.isspace() else letter.lower()[0] for letter in text)
    found = []
    for pattern, read in forms:
        for match in pattern.finditer(rest):
            parts = match.groupdict()
            has_year = "month" not in parts or any(parts.get(name) for name in ("year", "shift"))
            with suppress(ValueError, OverflowError):  # no real date
                found.append(
                    Period(*read(match, today + DAY * ahead * (not has_year)), match.span(), has_year)
                )
        rest = pattern.sub(lambda match: "\0" * len(match[0]), rest)
    return _joined(lowered, sorted(found, key=lambda period: period.span))


def _joined(text: str, found: Iterable[Period]) -> list[Period]:
    """Two periods with "to" between them are one."""
    joined: list[Period] = []
    for period in found:
        last = joined[-1] if joined else None
        between = last and _RANGE.fullmatch(text, last.span[1], period.span[0])
        if last and between and last.start and period.end and 0 < (period.end - last.start).days <= 366:
            joined[-1] = replace(last, end=period.end, span=(last.span[0], period.span[1]))
        else:
            joined.append(period)
    return joined


@cache
def _forms(language: str) -> list[tuple[re.Pattern[str], Reader]]:
    """The longer forms come first, and what they match is not read again."""
    code = next((code for code, name in languages.NAMES.items() if name == language), "en")
    if code == "en":
        return []
    from dateparser.languages.loader import default_loader

    words = default_loader.get_locale("nb" if code == "no" else code).info
    shifts = [
        (shift, phrase.lower())
        for meaning, phrases in (words["relative-type"] | words.get("relative-type-regex", {})).items()
        if (shift := _SHIFT.fullmatch(meaning))
        for phrase in phrases
        if phrase.lower() not in _ALSO_MORNING
    ]
    years = {
        phrase: _count(shift) for shift, phrase in shifts if shift["unit"] == "year" and "\\" not in phrase
    }
    is_unspaced = language in languages.UNSPACED
    forms = [*(_counted_dates(years) if is_unspaced else _worded_dates(words, code, years))]
    numbers = _number_words(words)
    for shift, phrase in sorted(shifts, key=lambda pair: -len(pair[1])):
        if "\\" in shift["count"]:
            count = rf"(?P<count>\d{{1,3}}|{_any(numbers)})"
            pattern = re.sub(r"\(\\d[^()]*\)", count.replace("\\", "\\\\"), phrase, count=1)
        else:
            pattern = _phrase(phrase)
        forms.append((pattern, partial(_shifted, shift, numbers)))
    for number, name in enumerate(dates.WEEKDAYS):
        if len(longest := max(words[name], key=len).lower()) >= SHORTEST_NAME:
            forms.append((re.escape(longest), partial(_weekday, number)))
    whole = r"(?<!\d)(?:{})" if is_unspaced else r"(?<!\w)(?:{})(?!\w)"
    return [(re.compile(whole.format(pattern)), read) for pattern, read in forms]


def _counted_dates(years: dict[str, int]) -> Iterator[tuple[str, Reader]]:
    """Chinese, Japanese and Korean number their months."""
    year = rf"(?:(?P<year>{_YEAR}) ?[年년]|(?P<shift>{_any(years)}))[的の]? ?"
    within = rf"(?: ?(?P<day>{_NUMERAL}) ?[日号號일]| ?(?P<third>{_any(_THIRDS)}))?"
    yield rf"(?:{year})?(?P<month>{_NUMERAL}) ?[月월]份?{within}", partial(_date, {}, years)
    yield rf"(?P<year>{_YEAR}) ?[年년]", partial(_date, {}, years)


def _worded_dates(words: dict[str, Any], code: str, years: dict[str, int]) -> Iterator[tuple[str, Reader]]:
    names = {
        name.lower(): number
        for number, month in enumerate(dates.MONTHS, 1)
        for name in _in_full(words[month])
    }
    months = {_inflected(name) if code in _DECLINED else re.escape(name): at for name, at in names.items()}
    read, link = partial(_date, months, years), r",? (?:(?:del?|di|van) )?"
    month = f"(?P<month>{'|'.join(months)})"
    year = rf"(?:(?P<year>{_YEAR})|(?P<shift>{'|'.join(map(_phrase, years))}))"
    if words["date_order"] == "YMD":
        yield rf"(?P<year>{_YEAR})\.? {month}(?: (?P<day>[0-3]?\d))?", read
    if words["date_order"] == "DMY":
        yield rf"(?P<day>[0-3]?\d)[./](?P<month>[01]?\d)[./](?P<year>{_YEAR})", read
    yield rf"(?:(?P<day>[0-3]?\d)(?:\.|er|º)?{link})?{month}(?:{link}{year})?", read
    if cues := [*words.get("in", ()), *(one for one in words["year"] if len(one) >= SHORTEST_NAME)]:
        yield rf"(?:{_any(one.lower() for one in cues)}) (?P<year>{_YEAR})(?![-./,]\d)", read


def _in_full(names: list[str]) -> list[str]:
    """Without the abbreviations, which are shorter than the month's longest name, and short."""
    longest = max(map(len, names))
    return [name for name in names if len(name) >= min(longest - 1, 5) and len(name) >= SHORTEST_NAME]


def _phrase(phrase: str) -> str:
    """Korean is written with or without the spaces. A single word with another ending is another word."""
    if analysis.is_unspaced(phrase):
        return " ?".join(map(re.escape, phrase.replace(" ", "")))
    return " ".join(map(_inflected, phrase.split())) if " " in phrase else re.escape(phrase)


def _inflected(word: str) -> str:
    """A pattern for a word with any ending: "letzte" is also "letzten", and "март" also "марте"."""
    if len(word) <= SHORTEST_NAME:
        return re.escape(word).replace("й", "[йе]")  # май, в мае
    return rf"{re.escape(word[:-1])}[^\W\d]{{0,3}}" if len(word) > 4 else rf"{re.escape(word)}[^\W\d]{{0,2}}"


def _number_words(words: dict[str, Any]) -> dict[str, int]:
    """Those that dateparser knows of the language, and the Chinese numerals."""
    pairs = (pair for rule in words.get("simplifications", ()) for pair in rule.items())
    known = {word: int(number) for word, number in pairs if word.isalpha() and str(number).isdecimal()}
    return known | {numeral: _number(numeral) for numeral in "一二三四五六七八九十"} | {"两": 2}


def _any(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def _number(written: str) -> int:
    if written.isdecimal():
        return int(written)
    tens, ten, ones = written.rpartition("十")
    return int(10 * bool(ten) * unicodedata.numeric(tens or "一") + unicodedata.numeric(ones or "0"))


def _count(shift: Match, count: int | None = None) -> int:
    return (int(shift["count"]) if count is None else count) * (1 if shift["ahead"] else -1)


def _date(months: dict[str, int], years: dict[str, int], match: Match, today: date) -> Days:
    parts = match.groupdict()
    year = int(parts.get("year") or today.year)
    if shift := parts.get("shift"):
        year += next(by for phrase, by in years.items() if re.fullmatch(_phrase(phrase), shift))
    if not (written := parts.get("month")):
        return date(year, 1, 1), date(year + 1, 1, 1)
    month = next((at for name, at in months.items() if re.fullmatch(name, written)), 0) or _number(written)
    day = _number(parts.get("day") or "1") + 10 * _THIRDS.get(parts.get("third") or "", 0)
    year -= not (parts.get("year") or shift) and (month, day) > (today.month, today.day)
    start = date(year, month, day)
    if parts.get("day"):
        return start, start + DAY
    return start, start + 10 * DAY if parts.get("third") and day < 21 else add_months(start.replace(day=1), 1)


def _shifted(shift: Match, numbers: dict[str, int], match: Match, today: date) -> Days:
    """The whole day, week, month or year that lies so many of them away."""
    written = match.groupdict().get("count")
    count = _count(shift, None if written is None else numbers.get(written) or int(written))
    if shift["unit"] in ("day", "week"):
        days = 7 if shift["unit"] == "week" else 1
        start = today + DAY * (days * count - today.weekday() % days)
        return start, start + DAY * days
    months = 12 if shift["unit"] == "year" else 1
    start = add_months(today.replace(day=1), months * count - (today.month - 1) % months)
    return start, add_months(start, months)


def _weekday(number: int, match: Match, today: date) -> Days:
    start = today - DAY * ((today.weekday() - number) % 7)
    return start, start + DAY
