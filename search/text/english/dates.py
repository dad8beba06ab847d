"""Finds the periods that English text names, such as "in May 2023" or "last week". Pure.

Everything is reckoned in whole days from `today`; the caller places those in a time zone. A date with no year
is the latest such date that has begun, as memories lie in the past, unless its sentence looks ahead.
"""

import calendar
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from search.text.english import tense
from search.text.english.tense import Tense

DAY = timedelta(days=1)
Days = tuple[date, date]  # the first day, and the day after the last
Match = re.Match[str]


@dataclass(frozen=True)
class Period:
    start: date | None  # None: since ever
    end: date | None  # the day after its last; None: for ever
    span: tuple[int, int]  # where the text names it
    has_year: bool = True


MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
COUNTS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_VAGUE_COUNTS = {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 4}
_ORDINALS = {
    "first": 1,
    "second": 2,
    "third": 3,
    "fourth": 4,
    "1st": 1,
    "2nd": 2,
    "3rd": 3,
    "4th": 4,
    "last": 0,
}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_SHIFTS = {"last": -1, "previous": -1, "past": -1, "this": 0, "current": 0, "next": 1}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}

_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_NO_VERB = r"(?<!\d may(?= [a-z]{2})(?! (?:to|and|last|this|in|at)\b))"  # as in "those 3 may fail"
_ISO_YEAR = r"(?P<year>(?:19|20)\d\d)"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b(?![-/.:,]\d)"
_SHIFT = rf"(?P<shift>{'|'.join(_SHIFTS)})"
_OF_YEAR = rf"(?:(?:,? ?| of | in ){_YEAR}|,? (?:of )?(?P<year_shift>last|this|next) year)?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?![a-z]|\d|[.:]\d)"
_TO_DAY = r"(?: ?(?:-|–|to|and|through) ?(?P<last_day>[0-3]?\d)(?:st|nd|rd|th)?\b)?"
_COUNT = rf"(?:a )?(?P<count>\d{{1,3}}|{'|'.join([*COUNTS, *_VAGUE_COUNTS])})(?: of)?"
_UNIT = r"(?P<unit>day|week|month|quarter|year)"
_WEEKDAY = rf"(?:(?P<weekday>{'|'.join(WEEKDAYS)})|(?P<weekend>weekend))"
_OF_OTHER = r" (?:of|before|after)\b"  # it is reckoned from something else than today
_ORDINAL = rf"(?P<ordinal>{'|'.join(_ORDINALS)})"

# A bare month, season or year is a date only after one of these: "may" and 2023 are much else too.
_CUE = re.compile(
    r"\b(?:in|during|of|since|before|after|until|till|from|between|throughout|through|early|late|mid|around|"
    r"year|over)[ -](?:the )?$"
)
_SURE_CUE = re.compile(
    r"\b(?:in|during|since|until|throughout|early|late|mid|(?:end|start|half|week) of)[ -]$"
)
_IDENTIFIER = re.compile(
    r"(?:\b(?:invoice|order|ticket|case|number|no\.|id|version|build|release) |\b(?!mid-)[a-z]+-)$"
)
_QUANTITY = re.compile(
    r" ?(?:%|(?:dollars|euros|pounds|usd|eur|items|rows|words|tokens|ms|km|miles|steps)\b)"
)
_PART = re.compile(
    r"\b(?:(?P<part>early|mid|late)[ -]|(?P<edge>beginning|start|middle|end) of |"
    rf"{_ORDINAL} (?:(?P<count>two|three) )?(?P<unit>weekend|week|half|quarter|day|month)s? "
    r"(?:of|in) )(?:the )?$"
)
_NEAR = re.compile(rf"\b(?:{_COUNT} )?(?:{_UNIT}s?|{_WEEKDAY}) (?P<side>before|after|of) $")
_OPEN = re.compile(r"\b(before|prior to|after|since|until|till|up to) (?:the )?$")
_RANGE = re.compile(r" ?(?:-|–|to|until|till|through|(?P<both>and)) ?(?:the )?")


def periods(text: str, today: date, *, open_ended: bool = True, usual: Tense = Tense.PAST) -> list[Period]:
    """The periods that the text names, in its order. What is no real date is passed over.

    `usual` is the tense of a sentence that shows none.
    """
    lowered = "".join(" " if letter.isspace() else letter.lower()[0] for letter in text)
    found: list[Period] = []
    for period in _mentions(lowered, text, today, usual):
        try:
            joined = _range(lowered, found[-1], period) if found else None
        except ValueError:  # beyond the calendar
            joined = None
        if joined:
            found[-1] = joined
        else:
            found.append(period)
    return [_opened(lowered, period) for period in found] if open_ended else found


def _mentions(lowered: str, text: str, today: date, usual: Tense) -> Iterator[Period]:
    found: list[Period] = []
    ends: set[int] = set()
    rest = lowered
    for pattern, read in _FORMS:
        for match in pattern.finditer(rest):
            rest = rest[: match.start()] + "\0" * len(match[0]) + rest[match.end() :]
            try:
                days = read(match, today)
                named = match.groupdict()
                has_year = any(named.get(name) for name in ("year", "year_shift", "shift"))
                if not has_year and days[1] <= today:
                    days = _ahead(match, days, today, tense.at(text, *match.span()), usual)
                period = Period(*days, match.span(), has_year or "month" not in named)
                period = _narrowed(lowered, period, days)
            except (ValueError, OverflowError):
                continue
            if _is_meant(lowered, text, match, ends):
                found.append(period)
                ends.add(match.end())
    yield from sorted(found, key=lambda period: period.span)


def _ahead(match: Match, last: Days, today: date, shown: Tense | None, usual: Tense) -> Days:
    """Of something that recurs, the next time instead of the `last`, if that is what the tense means."""
    named = match.groupdict()
    if named.get("weekday") or named.get("weekend"):
        coming = shown in (Tense.PRESENT, Tense.FUTURE)
        return (last[0] + 7 * DAY, last[1] + 7 * DAY) if coming else last
    if not named.keys() & {"month", "season", "quarter"} or (shown or usual) is Tense.PAST:
        return last
    start = add_months(last[0], 12)
    if start.day != last[0].day:  # 29 February
        return last
    end = add_months(last[1], 12) if (last[1] - last[0]).days >= 28 else start + (last[1] - last[0])
    return (start, end) if shown is Tense.FUTURE or start - today < today - last[1] else last


def _is_meant(lowered: str, text: str, match: Match, ends: set[int]) -> bool:
    """Whether what has the form of a date is one. `ends` are where the dates found so far end."""
    start = match.start()
    if match[0][0].isdigit() and _IDENTIFIER.search(lowered, max(0, start - 20), start):
        return bool(re.search("[a-z]{3}", match[0]))
    if text[start : match.end()].endswith(("his may", "his march")):
        return False
    named = [name for name, value in match.groupdict().items() if value]
    bare = named in (["month"], ["season"], ["year"], ["quarter"], ["year", "last_year"])
    return not bare or _is_cued(lowered, text, match, ends)


def _is_cued(lowered: str, text: str, match: Match, ends: set[int]) -> bool:
    start, end = match.span()
    before, word = lowered[max(0, start - 40) : start], match[0].rstrip(".")
    if word.isdigit():
        if _QUANTITY.match(lowered, end) or re.search(
            r"(?<!half )(?<!end )(?<!quarter )(?:of|over) $", before
        ):
            return False
    elif word in ("april", "may", "june", "august", "jan"):  # also people
        if lowered.startswith(("'s", "’s"), end):
            return False
        if before.endswith(("from ", "of ")) and not _RANGE.match(lowered, end):
            return bool(_SURE_CUE.search(before) or _PART.search(before))
    elif word in MONTHS and (word != "march" or (start > 0 and text[start] == "M")):
        return True
    elif word in _SEASONS and re.match(r" (?:boot|framework|of (?!\d))", lowered[end:]):
        return False
    near = ends.intersection(range(start - len(" through the "), start + 1))
    in_range = any(_RANGE.fullmatch(lowered, other, start) for other in near)
    return in_range or bool(_CUE.search(before))


def _narrowed(lowered: str, period: Period, days: Days) -> Period:
    """Applies "the second week of", "late" or "the Friday before"."""
    start, end = period.span
    if (days[1] - days[0]).days >= 7 and (match := _PART.search(lowered, max(0, start - 40), start)):
        days, start = _part(match, *days), match.start()
    elif match := _NEAR.search(lowered, max(0, start - 40), start):
        days, start = _near(match, *days), match.start()
    return Period(*days, (start, end), period.has_year)


def _part(match: Match, start: date, end: date) -> Days:
    if not match["unit"]:
        word = match["part"] or match["edge"]
        return _share(start, end, {"mid": 1, "middle": 1, "late": 2, "end": 2}.get(word, 0), 3)
    nth, unit = _ORDINALS[match["ordinal"]], match["unit"]
    if unit in ("half", "quarter", "month"):
        parts = {"half": 2, "quarter": 4}.get(unit) or max(1, round((end - start).days / 30.4))
        return _share(start, end, (nth - 1) % parts, parts)
    if unit == "weekend":
        saturday = _weekday_before(start + 7 * nth * DAY if nth else end, 5)
        return saturday, saturday + 2 * DAY
    length = (7 if unit == "week" else 1) * _count(match) * DAY
    return (start + (nth - 1) * length, start + nth * length) if nth else (end - length, end)


def _share(start: date, end: date, index: int, parts: int) -> Days:
    months = (end.year - start.year) * 12 + end.month - start.month
    if start.day == end.day == 1 and months % parts == 0:
        return add_months(start, months // parts * index), add_months(start, months // parts * (index + 1))
    length = (end - start).days
    return start + length * index // parts * DAY, start + length * (index + 1) // parts * DAY


def _near(match: Match, start: date, end: date) -> Days:
    side, unit = match["side"], match["unit"]
    if side == "of":
        return _whole("week", start) if unit == "week" and end - start == DAY else (start, end)
    if unit:
        count = _count(match)
        if side == "before":
            return _moved(start, unit, -count), _moved(start, unit, 1 - count)
        return _moved(end, unit, count - 1), _moved(end, unit, count)
    weekday = 5 if match["weekend"] else WEEKDAYS.index(match["weekday"])
    day = _weekday_before(start if side == "before" else end + 7 * DAY, weekday)
    return day, day + (2 if match["weekend"] else 1) * DAY


def _range(lowered: str, first: Period, last: Period) -> Period | None:
    link = _RANGE.fullmatch(lowered, first.span[1], last.span[0])
    if not (link and first.start and last.start and last.end):
        return None
    start, end = first.start, last.end
    if not first.has_year:  # "from May to July 2023"
        start = add_months(start, 12 * (last.start.year - start.year))
        start = start if start < end else add_months(start, -12)
    elif not last.has_year:
        end = add_months(end, 12 * (start.year - last.start.year))
        end = end if start < end else add_months(end, 12)
    if link["both"] and not lowered[: first.span[0]].removesuffix("the ").endswith("between "):
        return None
    return Period(start, end, (first.span[0], last.span[1])) if start < end else None


def _opened(lowered: str, period: Period) -> Period:
    match = _OPEN.search(lowered, max(0, period.span[0] - 20), period.span[0])
    if not match:
        return period
    period = replace(period, span=(match.start(), period.span[1]))
    if match[1] in ("before", "prior to"):
        return replace(period, start=None, end=period.start)
    if match[1] == "after":
        return replace(period, start=period.end, end=None)
    return replace(period, end=None) if match[1] == "since" else replace(period, start=None)


def add_months(day: date, count: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _moved(day: date, unit: str, count: int) -> date:
    if unit in _MONTHS_IN:
        return add_months(day, count * _MONTHS_IN[unit])
    return day + count * (7 if unit == "week" else 1) * DAY


def _whole(unit: str, day: date) -> Days:
    """The calendar day, week, month, quarter or year that holds a day."""
    if unit in _MONTHS_IN:
        day = date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
    elif unit == "week":
        day -= day.weekday() * DAY
    return day, _moved(day, unit, 1)


def _weekday_before(day: date, weekday: int) -> date:
    return day - ((day.weekday() - weekday - 1) % 7 + 1) * DAY


def _count(match: Match) -> int:
    word = match["count"] or "1"
    return int(word) if word.isdigit() else _VAGUE_COUNTS.get(word) or COUNTS.index(word) + 1


def _month_of(match: Match) -> int:
    word = match["month"]
    return int(word) if word.isdigit() else [name[:3] for name in MONTHS].index(word[:3]) + 1


def _yearly(match: Match, today: date, month: int, months: int, day: int = 1) -> Days:
    """Something that comes each year, in the year that the match gives or implies."""
    named = match.groupdict()

    def of(year: int) -> Days:
        start = date(year, month, day)
        return start, add_months(start, months)

    if named.get("year"):
        return of(int(named["year"]))
    if named.get("year_shift"):
        return of(today.year + _SHIFTS[named["year_shift"]])
    latest = today.year - ((month, day) > (today.month, today.day))
    while (month, day) == (2, 29) and not calendar.isleap(latest):
        latest -= 1
    shift, running = _SHIFTS.get(named.get("shift") or ""), today < of(latest)[1]
    if shift == 0 and not running:
        return of(today.year)
    return of(latest + (shift == 1) - (shift == -1 and running))


def _day(match: Match, today: date) -> Days:
    start, _ = _yearly(match, today, _month_of(match), 0, int(match["day"]))
    last = int(match.groupdict().get("last_day") or 0)
    return start, start.replace(day=max(last, start.day)) + DAY


def _numeric_day(match: Match, today: date) -> Days:
    """3/9/2024 is read month first and 3.9.2024 day first, unless that cannot be."""
    month, day = int(match["first"]), int(match["second"])
    if match["mark"] != "/":
        month, day = day, month
    if month > 12:
        month, day = day, month
    return _whole("day", date(int(match["year"]), month, day))


def _years(match: Match, today: date) -> Days:
    first, last = sorted((int(match["year"]), int(match["last_year"])))
    return date(first, 1, 1), date(last + 1, 1, 1)


def _season(match: Match, today: date) -> Days:
    start, end = _yearly(match, today, _SEASONS[match["season"]], 3)
    if match["season"] == "winter" and match["year"]:  # either of that year's two winters
        return add_months(start, -12), end
    return start, end


def _ago(match: Match, today: date) -> Days:
    count, unit = _count(match), match["unit"]
    spread = match["count"] in ("couple", "few", "several")
    first, last = _moved(today, unit, -count - spread), _moved(today, unit, spread - count)
    return _whole(unit, first)[0], _whole(unit, last)[1]


def _relative(match: Match, today: date) -> Days:
    if match["shift"] == "past" or (match["the"] and match["shift"] == "last"):
        return _moved(today, match["unit"], -1), today + DAY
    return _whole(match["unit"], _moved(today, match["unit"], _SHIFTS[match["shift"]]))


def _weekday(match: Match, today: date) -> Days:
    weekday, length = (5, 2) if match["weekend"] else (WEEKDAYS.index(match["weekday"]), 1)
    shift = _SHIFTS.get(match["shift"] or "")
    if shift == 0:
        day = today + (weekday - today.weekday()) * DAY
    else:
        day = _weekday_before(today + {None: 1, -1: 1 - length, 1: 8}[shift] * DAY, weekday)
    return day, day + length * DAY


def _offset(days: int) -> Callable[[Match, date], Days]:
    return lambda match, today: _whole("day", today + days * DAY)


# The most specific first: a form does not see what an earlier one has read.
_READERS: list[tuple[str, Callable[[Match, date], Days]]] = [
    (rf"{_ISO_YEAR}[-/.](?P<month>[01]?\d)[-/.](?P<day>[0-3]?\d)(?:t[\d:.+z-]+)?(?![-.]?\d)", _day),
    (rf"(?P<first>[0-3]?\d)(?P<mark>[-/.])(?P<second>[0-3]?\d)(?P=mark){_YEAR}", _numeric_day),
    (rf"{_ISO_YEAR}-(?P<month>0[1-9]|1[0-2])(?![-.]?\d)", lambda m, t: _yearly(m, t, _month_of(m), 1)),
    (rf"{_DAY}{_TO_DAY}(?: of | |-){_MONTH}{_NO_VERB}-?{_OF_YEAR}", _day),
    (rf"{_MONTH} (?:the )?{_DAY}{_TO_DAY}{_OF_YEAR}", _day),
    (rf"(?:{_SHIFT} )?{_MONTH}{_OF_YEAR}", lambda m, t: _yearly(m, t, _month_of(m), 1)),
    (rf"(?:{_SHIFT} )?(?P<season>{'|'.join(_SEASONS)}){_OF_YEAR}", _season),
    (rf"q(?P<quarter>[1-4]){_OF_YEAR}", lambda m, t: _yearly(m, t, int(m["quarter"]) * 3 - 2, 3)),
    (rf"{_ISO_YEAR}-(?P<last_year>(?:19|20)\d\d)", _years),
    (_YEAR, lambda m, t: _yearly(m, t, 1, 12)),
    (rf"{_COUNT} {_UNIT}s? (?:ago|back)", _ago),
    (rf"(?:last|past|previous) {_COUNT} {_UNIT}s", lambda m, t: (_moved(t, m["unit"], -_count(m)), t + DAY)),
    (rf"next {_COUNT} {_UNIT}s", lambda m, t: (t, _moved(t, m["unit"], _count(m)) + DAY)),
    (rf"{_UNIT} before last(?! \w)", lambda m, t: _whole(m["unit"], _moved(t, m["unit"], -2))),
    (rf"(?P<the>the )?{_SHIFT} (?!day){_UNIT}(?!{_OF_OTHER}| in \0)", _relative),
    (rf"(?:{_SHIFT}|on|since|over the) {_WEEKDAY}(?!,? \0|{_OF_OTHER})", _weekday),
    ("yesterday|last night", _offset(-1)),
    ("today|tonight|this (?:morning|afternoon|evening)", _offset(0)),
    ("tomorrow", _offset(1)),
]  # fmt: skip
_FORMS = [(re.compile(rf"(?<![\w#$€£/])(?<!\d[.,:])(?:{form})(?!\w)"), read) for form, read in _READERS]
