"""Periods of validity."""

from datetime import datetime


def earliest(*times: datetime | None) -> datetime | None:
    """The first of several ends, None being an open one."""
    return min((time for time in times if time is not None), default=None)
