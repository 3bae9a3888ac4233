"""The times that a person types and reads, in their own time zone."""

import re
import time
from datetime import date, datetime, timedelta
from typing import NamedTuple

from mind_tui.domain.durations import HOUR
from mind_tui.errors import MindError

_DAYS = {"d": 1, "w": 7, "y": 365}


class Period(NamedTuple):
    start: float
    end: float
    """The first moment that is no longer in it."""


def period(text: str, name: str, now: float | None = None) -> Period:
    """A day, a month or a moment. `7d` is the day a week ago; `name` is the filter, for errors."""
    now = time.time() if now is None else now
    word = text.strip().lower()
    word = {"today": "0d", "yesterday": "1d"}.get(word, word)
    try:
        if ago := re.fullmatch("([0-9]{1,6})([hdwy])", word):
            if ago[2] == "h":
                return Period(*[now - int(ago[1]) * HOUR] * 2)
            return _days(date.fromtimestamp(now) - timedelta(int(ago[1]) * _DAYS[ago[2]]), 1)
        if re.fullmatch("[0-9]{4}-[0-9]{2}", word):
            first = date.fromisoformat(f"{word}-01")
            return _days(first, ((first + timedelta(31)).replace(day=1) - first).days)
        if ":" in word:
            return Period(*[datetime.fromisoformat(word.upper()).timestamp()] * 2)
        return _days(date.fromisoformat(word), 1)
    except (ValueError, OverflowError, OSError):
        raise MindError(
            f"`{name}` takes a date, and {text[:40]!r} is none. "
            "Use 2026-03-02, 2026-03, 2026-03-02T09:30, today, yesterday, 12h, 7d or 2w."
        ) from None


def ahead(count: int, unit: str, now: float) -> float:
    """The end of the day that is so many days, weeks or years away; or so many hours away."""
    if unit == "h":
        return now + count * HOUR
    return _days(date.fromtimestamp(now) + timedelta(count * _DAYS[unit]), 1).end


def _days(first: date, count: int) -> Period:
    midnights = (datetime(d.year, d.month, d.day) for d in (first, first + timedelta(count)))
    return Period(*(midnight.timestamp() for midnight in midnights))


def last_day(end: float) -> str:
    """An end as a person would type it: the last day that it leaves, or else its very minute."""
    moment = datetime.fromtimestamp(end)
    if moment.hour or moment.minute:
        return moment.isoformat(" ", "minutes")
    return (moment.date() - timedelta(1)).isoformat()
