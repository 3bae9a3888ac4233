"""The times that a text names, as stretches of the calendar seen from when it was said."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from mind_tui.language.lexicon import entries, expressions, phrases

_DAY = timedelta(1)
_DAWN = timedelta(hours=6)
_LATELY = timedelta(60)
"""A date without a year that passed this recently is not next year's."""
_UNITS = (timedelta(minutes=1), timedelta(hours=1), _DAY, 7 * _DAY, 30 * _DAY)


class TimeKind(Enum):
    TODAY = auto()
    """Which may also mean "nowadays"."""
    COMING = auto()
    """Only one stretch can be meant: "tonight", "next Monday"."""
    SPAN = auto()
    """Counted from the moment of speaking: "the next two days"."""
    DATE = auto()
    WEEKDAY = auto()
    ROUND = auto()
    """Comes round again: "the end of the day", "5pm", "March"."""


class NamedTime(NamedTuple):
    at: tuple[int, int]
    sort: TimeKind
    start: datetime
    end: datetime
    """The first moment that is no longer in it. Like `start`, in local time."""


Reading = tuple[TimeKind, datetime, datetime]


def named_times(folded: str, said: datetime) -> list[NamedTime]:
    """In the text's order. Of two that overlap, the longer counts."""
    found: list[NamedTime] = []
    for each in sorted(_readings(folded, said), key=lambda one: (one.at[0], -one.at[1])):
        if not found or each.at[0] >= found[-1].at[1]:
            found.append(each)
    return found


def _readings(folded: str, said: datetime) -> Iterator[NamedTime]:
    for name, reading in _fixed(said).items():
        for match in phrases("times", name).finditer(folded):
            yield NamedTime(match.span(), *reading)
    for pattern, read in _forms():
        for match in pattern.finditer(folded):
            try:
                yield NamedTime(match.span(), *read(match, said))
            except (ValueError, OverflowError):  # February 30
                continue


def _fixed(said: datetime) -> dict[str, Reading]:
    today = _midnight(said)
    night = _midnight(said - _DAWN)
    fixed = {
        "today": (TimeKind.TODAY, today, today + _DAY),
        "tonight": (TimeKind.COMING, night + _DAY - _DAWN, night + _DAY + _DAWN),
        "tomorrow": (TimeKind.COMING, today + _DAY, today + 2 * _DAY),
        "day after tomorrow": (TimeKind.COMING, today + 2 * _DAY, today + 3 * _DAY),
    }
    for unit in ("week", "month", "quarter", "year"):
        start, end = _around(unit, said)
        fixed[f"this {unit}"] = (TimeKind.COMING, start, end)
        fixed[f"next {unit}"] = (TimeKind.COMING, *_around(unit, end))
    return fixed


def _midnight(moment: datetime) -> datetime:
    return datetime(moment.year, moment.month, moment.day)


def _around(unit: str, moment: datetime) -> tuple[datetime, datetime]:
    today = _midnight(moment)
    if unit == "day":
        return today, today + _DAY
    if unit in ("week", "weekend"):
        monday = today - today.weekday() * _DAY
        return monday + 5 * _DAY * (unit == "weekend"), monday + 7 * _DAY
    length = {"month": 1, "quarter": 3, "year": 12}[unit]
    first = (today.month - 1) // length * length
    start, end = (datetime(today.year + n // 12, n % 12 + 1, 1) for n in (first, first + length))
    return start, end


def _any(section: str) -> str:
    return "|".join(expressions("times", section))


def _place(section: str, word: str) -> int:
    lines = entries("times")[section]
    return next(n for n, line in enumerate(lines) if re.fullmatch("|".join(line), word))


@cache
def _forms() -> list[tuple[re.Pattern[str], Callable[[re.Match[str], datetime], Reading]]]:
    month, year = f"(?P<month>{_any('months')})", r"(?:,? (?:de )?(?P<year>\d{4}))?"
    day = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
    weekday = rf"(?:(?:{_any('weekdays')}),? (?:the )?)?"
    count, unit = rf"(?P<count>\d{{1,3}}|{_any('numbers')})", f"(?P<unit>{_any('units')})"
    which = f"(?:(?P<next>{_any('next')})|(?P<this>{_any('this')})) ?"
    forms = {
        rf"{weekday}(?P<year>\d{{4}})[-/](?P<month>\d\d)[-/](?P<day>\d\d)": _date,
        rf"{weekday}{month}\.? (?:the )?{day}{year}": _date,
        rf"{weekday}{day} (?:of |de )?{month}{year}": _date,
        r"(?:(?P<year>\d{4})年)?(?P<month>\d{1,2})月(?P<day>\d{1,2})[日号]": _date,
        r"(?P<day>\d{1,2})\.(?P<month>\d{1,2})\.(?P<year>\d{4})": _date,
        r"(?<=until )(?P<one>\d{1,2})/(?P<other>\d{1,2})(?:/(?P<year>\d{4}))?": _either_way,
        r"(?P<close>end of )?q(?P<quarter>[1-4])": _quarter,
        r"the (?P<day>\d{1,2})(?:st|nd|rd|th)(?! (?!of the month)[a-z])": _day_of_month,
        rf"(?P<close>end of )?{month}{year}(?! \d)": _month,
        rf"(?:{which})?(?P<day>{_any('weekdays')})(?P<later> next week| prochain)?": _weekday,
        rf"(?:{_any('next')}|another|coming) {count} ?(?:working |business )?{unit}": _span,
        rf"{count} more {unit}": _span,
        rf"(?:(?<=for )the next|(?<=for )another) {unit}": _span,
        r"(?P<part>end|rest) of (?:the |(?P<which>this|next) )?"
        r"(?P<unit>day|week|month|quarter|year)|eo(?P<letter>[dwmqy])": _close,
        r"the (?P<unit>weekend)": _close,
        r"(?P<hour>\d{1,2})(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)": _clock,
        r"(?P<hour>\d{1,2}):(?P<minute>\d\d)|(?P<word>noon|midnight)": _clock,
    }
    letter = "[a-z0-9_а-я]"
    edge = f"(?:(?<!{letter})|(?!{letter}))"
    return [(re.compile(f"{edge}(?:{form}){edge}"), read) for form, read in forms.items()]


def _date(match: re.Match[str], said: datetime) -> Reading:
    name = match["month"]
    month = int(name) if name.isdigit() else _place("months", name) + 1
    start = _next(month, int(match["day"]), match["year"], said)
    return TimeKind.DATE, start, start + _DAY


def _either_way(match: re.Match[str], said: datetime) -> Reading:
    """Of the two days that 3/4 may be, the nearer."""
    one, other = int(match["one"]), int(match["other"])
    days = (_next(m, d, match["year"], said) for m, d in ((one, other), (other, one)) if m <= 12)
    start = min(days, key=lambda day: (day + _DAY <= said, abs(day - said)))
    return TimeKind.DATE, start, start + _DAY


def _next(month: int, day: int, year: str | None, said: datetime) -> datetime:
    earliest = said - _LATELY
    likely = earliest.year + ((month, day) < (earliest.month, earliest.day))
    return datetime(int(year or likely), month, day)


def _quarter(match: re.Match[str], said: datetime) -> Reading:
    last = 3 * int(match["quarter"])
    start, end = _around("quarter", datetime(said.year + (last < said.month), last, 1))
    return TimeKind.ROUND, end if match["close"] else start, end


def _day_of_month(match: re.Match[str], said: datetime) -> Reading:
    day = int(match["day"])
    start = _around("month", said)[day < said.day].replace(day=day)
    return TimeKind.ROUND, start, start + _DAY


def _month(match: re.Match[str], said: datetime) -> Reading:
    month = _place("months", match["month"]) + 1
    first = datetime(int(match["year"] or said.year + (month < said.month)), month, 1)
    start, end = _around("month", first)
    return TimeKind.DATE if match["year"] else TimeKind.ROUND, end if match["close"] else start, end


def _weekday(match: re.Match[str], said: datetime) -> Reading:
    """Of the two readings of "next Friday", that of next week ends nothing early."""
    ahead = _place("weekdays", match["day"]) - said.weekday()
    is_next = match["next"] or match["later"]
    days = ahead + 7 if is_next else ahead % 7 or (0 if match["this"] else 7)
    start = _midnight(said) + days * _DAY
    return TimeKind.COMING if is_next or match["this"] else TimeKind.WEEKDAY, start, start + _DAY


def _span(match: re.Match[str], said: datetime) -> Reading:
    word = match.groupdict().get("count") or "1"
    count = int(word) if word.isdigit() else _place("numbers", word) + 1
    unit = _UNITS[_place("units", match["unit"])]
    end = said + count * unit
    if " working " in match[0] or " business " in match[0]:
        end += (said.weekday() + count) // 5 * 2 * _DAY
    return TimeKind.SPAN, said, end if unit < _DAY else _midnight(end) + _DAY


def _close(match: re.Match[str], said: datetime) -> Reading:
    parts = match.groupdict()
    letters = {"d": "day", "w": "week", "m": "month", "q": "quarter", "y": "year"}
    unit = parts["unit"] or letters[parts["letter"]]
    start, end = _around(unit, said)
    if parts.get("which") == "next":
        start, end = _around(unit, end)
    if parts.get("part") == "rest":
        return TimeKind.SPAN, said, end
    sort = TimeKind.COMING if parts.get("which") else TimeKind.ROUND
    return sort, start if unit == "weekend" else end, end


def _clock(match: re.Match[str], said: datetime) -> Reading:
    parts = match.groupdict()
    hour = int(parts["hour"] or 12 * (parts["word"] == "noon"))
    if half := parts.get("half"):
        hour = hour % 12 + 12 * (half == "pm")
    moment = _midnight(said).replace(hour=hour, minute=int(parts["minute"] or 0))
    moment += _DAY * (moment <= said)
    return TimeKind.ROUND, moment, moment
