"""Finds the hours and minutes that an English question names, such as "2 hours ago" or "at 3pm". Pure."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from search.text.english.dates import COUNTS

HOUR, MINUTE = timedelta(hours=1), timedelta(minutes=1)
NEAR = 30 * MINUTE  # either side of "at 3pm"
ROUGH, VAGUE = 0.25, 0.6  # the share by which "2 hours ago", and "a few hours ago", may be off


class Hours(NamedTuple):
    start: datetime
    end: datetime
    span: tuple[int, int]  # where the text names them


_FLAGS = re.IGNORECASE | re.ASCII
_VAGUE = {"a couple of": 2, "couple of": 2, "a few": 3, "few": 3, "several": 4}
_AMOUNTS: dict[str, float] = {
    **{"half an": 0.5, "a half": 0.5, "half": 0.5, "a quarter of an": 0.25, **_VAGUE, "an": 1, "a": 1},
    **{"fifteen": 15, "twenty": 20, "thirty": 30, "forty-five": 45, "forty": 40, "fifty": 50, "ninety": 90},
    **{word: at + 1 for at, word in enumerate(COUNTS)},
}
_AMOUNT = rf"(?P<amount>\d{{1,3}}(?:\.\d\d?)?|{'|'.join(_AMOUNTS)})"
_LENGTH = rf"{_AMOUNT}(?P<half> and a half)? ?(?P<unit>hour|hr|minute|min)s?(?P<half_more> and a half)?"
_AGO = re.compile(rf"(?<![\w.]){_LENGTH} ago\b", _FLAGS)
_STRETCH = re.compile(rf"\b(?:the )?(?P<side>last|past|previous|next) (?:{_LENGTH}|hour)\b(?! of\b)", _FLAGS)
_TIME = r"(?:\d\d?(?::[0-5]\d)? ?[ap]\.?m\b\.?|\d\d?:[0-5]\d(?![:\d])|noon\b)"
_CLOCK = re.compile(
    rf"\b(?:(?:between|from) (?P<first>{_TIME}|\d\d?) (?:and|to|until) "
    rf"|(?P<word>at|around|since|after|before|until) )(?P<time>{_TIME})",
    _FLAGS,
)


def counted(text: str, now: datetime) -> Hours | None:
    """Hours that are counted from now: "10 minutes ago", "in the last hour"."""
    now = now.astimezone(UTC)  # in which every hour is an hour long
    if match := _AGO.search(text):
        length = _length(match)
        least = min(length / 2, NEAR)
        off = max(least, length * (VAGUE if match["amount"].lower() in _VAGUE else ROUGH), MINUTE)
        if text[: match.start()].lower().endswith("since "):
            return Hours(now - length - off, now + MINUTE, match.span())
        return Hours(now - length - off, now - length + off, match.span())
    if match := _STRETCH.search(text):
        length = _length(match) if match["amount"] else HOUR
        if match["side"].lower() == "next":
            return Hours(now, now + length + MINUTE, match.span())
        return Hours(now - length - MINUTE, now + MINUTE, match.span())
    return None


def of_day(text: str, now: datetime, day: date | None) -> Hours | None:
    """A time on the clock, in the zone of `now`. Without a day it is the latest such time."""
    if not (match := _CLOCK.search(text)) or not (named := _time(match["time"])):
        return None
    first = _time(match["first"], until=named) if match["first"] else named
    if first is None:
        return None
    day = day or now.date() - timedelta(days=first > now.time())
    start, end, midnight = (datetime.combine(day, one, now.tzinfo) for one in (first, named, time()))
    word = (match["word"] or "").lower()
    if match["first"]:
        end += timedelta(days=end <= start)
    elif word == "since":
        end = max(now, start) + MINUTE
    elif word == "after":
        end = midnight + timedelta(days=1)
    elif word in ("before", "until"):
        start = midnight - timedelta(days=end == midnight)
    else:
        start, end = start - NEAR, end + NEAR
    start, end = start.astimezone(UTC), end.astimezone(UTC)
    return Hours(start, end, match.span()) if start < end else None


def _length(match: re.Match[str]) -> timedelta:
    word = match["amount"].lower()
    amount = (_AMOUNTS.get(word) or float(word)) + 0.5 * bool(match["half"] or match["half_more"])
    return amount * (HOUR if match["unit"].lower().startswith("h") else MINUTE)


def _time(written: str, until: time | None = None) -> time | None:
    """`until` gives the half of the day to the 2 in "between 2 and 4pm"."""
    written = written.lower()
    if written == "noon":
        return time(12)
    hour, minute = [*map(int, re.findall(r"\d+", written)), 0][:2]
    if "m" in written:
        return time(hour % 12 + 12 * ("p" in written), minute) if 1 <= hour <= 12 else None
    if until and written.isdigit() and hour + 12 < until.hour:
        hour += 12
    return time(hour, minute) if hour < 24 else None
