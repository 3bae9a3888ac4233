"""Whether a statement depends on the day it was said ("today"), and when it ends ("until Friday").

A wrong end stops a lasting rule, and a missed one is still sent with its day. So a time that may
come round again, or that only explains the rule, dates a statement without ending it.
"""

import re
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from mind_tui.domain.items import NO_END
from mind_tui.errors import MindError
from mind_tui.language.cues import cues, reads_as
from mind_tui.language.lexicon import expressions, phrases
from mind_tui.language.time.dates import ahead, last_day, period
from mind_tui.language.time.named_times import NamedTime, TimeKind, named_times
from mind_tui.language.tokens import fold

_QUOTED = re.compile(r"`[^`]{0,200}`|\"[^\"]{0,200}\"|“[^“”]{0,200}”|(?<!\w)'[^']{0,60}'(?!\w)")
_SENTENCE_END = re.compile(r"(?<=[a-z)][.!?]) (?!\d)|[\n。]")
_CLAUSE_END = re.compile(r"[,;:] |[(),，；›—]| - | (?=(?:because|since|so|but) )")
_IN_A_NAME = re.compile(r"[/\\.$@#=<{\[-]")
_GOES_ON = re.compile(r"[/\\(=>}\]]|[.-]\w")
_DESCRIBING = re.compile(r"(?<!be )\b(?:\w{2,20}ed|made|written|built|sent|older) $")
_HOUR = re.compile(r"(?:\d{1,2}(?::\d\d)? ?[ap]m|\d{1,2}:\d\d|noon|eod|end of day) (?:on )?$")
"""Passed over, so that "until 5pm on Friday" lasts as long as Friday."""
_NEAR = 40
_REACH = 200
_DAY = timedelta(1)


class StatedTimes(NamedTuple):
    words: tuple[str, ...]
    """Those that name its times. Two wordings with the same ones end together."""
    end: float | None


def timing(text: str, said_at: float) -> StatedTimes | None:
    """None for a statement that reads the same on any day. Reckoned in local time."""
    said = datetime.fromtimestamp(said_at)
    words: list[str] = []
    ends: list[datetime] = []
    for part in _SENTENCE_END.split(_QUOTED.sub("…", fold(text).replace("’", "'"))):
        sentence = _Sentence(" ".join(part.split()), said)
        for time in sentence.times:
            if sentence.leans_on(time):
                words.append(f"{sentence.link(time)} {sentence.text[slice(*time.at)]}")
                ends += filter(None, [sentence.end(time)])
        if not (vague := phrases("times", "vague").findall(sentence.text)):
            continue
        if not (sentence.recurs or sentence.supposes):
            words += vague
    if not words:
        return None
    return StatedTimes(tuple(words), max(ends).timestamp() if ends else None)


def typed_end(typed: str, now: float) -> float:
    """The first moment after the day, month or time that a person gave as a belief's last."""
    word = " ".join(fold(typed[:_REACH]).split())
    if word in ("", "never", "none"):
        return NO_END
    try:
        named = named_times(word, datetime.fromtimestamp(now))
        if span := re.fullmatch(r"\+?([0-9]{1,6})([hdwy])", word):
            end = ahead(int(span[1]), span[2], now)
        elif named and named[0].at == (0, len(word)):
            end = named[0].end.timestamp()
        else:
            end = period(word, "until", now).end
        shown = last_day(end)
    except (MindError, ValueError, OverflowError, OSError):
        raise MindError(
            f"{typed[:40]!r} is not a date. Give the last day on which it holds, as 2027-03-02, "
            "2027-03-02T09:30, friday, March 3, 3d or 2w; or never."
        ) from None
    if end <= now:
        raise MindError(f"{shown} has passed. Give a later day, or retire the belief.")
    return end


def _has(section: str, text: str) -> bool:
    return phrases("times", section).search(text) is not None


def _is_about_data(clause: str) -> bool:
    return _has("about data", clause) and "prohibition" not in cues(clause)


def _means_the_day(clause: str) -> bool:
    orders = cues(clause) & {"prohibition", "usage", "request", "ban", "desist"}
    is_order = bool(orders) and not re.match(r"(?:today )?(?:we|it|the|this|there) ", clause)
    is_state = reads_as("state", clause) or _has("for the day", clause)
    return is_order or is_state or reads_as("order", clause)


@cache
def _leading(section: str) -> re.Pattern[str]:
    listed = "|".join(expressions("times", section))
    between = "(?: (?:at least|after|the|on|el|la|le|[ao]|early|late))"
    return re.compile(f"(?<![a-zа-я])(?:{listed}){between}{{0,2}} ?$")


class _Sentence:
    def __init__(self, text: str, said: datetime) -> None:
        self.text, self._said = text, said
        self.times = named_times(text, said)
        self.recurs, self.supposes = _has("recurring", text), _has("supposing", text)
        self._cues = cues(text) if self.times else frozenset()

    def link(self, time: NamedTime) -> str:
        """How the sentence stands to the time: until, by, before, from, on, or nothing."""
        lead, trail = _HOUR.sub("", self._lead(time)), self._trail(time).lstrip()
        for name in ("until", "by", "before", "from", "on"):
            if _leading(name).search(lead):
                return name
        for name in ("until", "before", "from"):
            if phrases("times", f"{name} after").match(trail):
                return name
        return ""

    def leans_on(self, time: NamedTime) -> bool:
        lead, trail, link = self._lead(time), self._trail(time), self.link(time)
        if _IN_A_NAME.match(lead[-1:]) or _GOES_ON.match(trail) or _leading("value").search(lead):
            return False
        is_limit = link in ("until", "by", "before")
        if time.sort is TimeKind.DATE:
            # "Rows written before March 3" sorts rows, and "by 2020-01-01" tells history.
            is_ahead = time.end > self._said and not _DESCRIBING.search(
                lead.removesuffix("before ")
            )
            return link == "until" or (is_limit and is_ahead)
        if link == "until" and time.sort is TimeKind.COMING:
            return True
        if self.recurs or (link != "until" and _is_about_data(self._clause(time))):
            return time.sort is TimeKind.SPAN and self.text.startswith("for the ")
        if time.sort in (TimeKind.COMING, TimeKind.SPAN):
            return True
        if self.supposes or (self._is_general and not self._outweighs_always(time, link)):
            return False
        if time.sort is TimeKind.ROUND:
            if re.match(r" \w{2,20}s\b", trail):  # "until May approves"
                return False
            return link == "until" or (is_limit and self.text.startswith(("end", "eo"), time.at[0]))
        return time.sort is TimeKind.TODAY or bool(link)

    def end(self, time: NamedTime) -> datetime | None:
        link, lead, clause = self.link(time), self._lead(time), self._clause(time)
        if link == "from" or phrases("times", "reason").match(clause):
            return None
        if time.sort is TimeKind.ROUND and _has("lifetime", clause):
            return None
        is_later = time.sort is TimeKind.COMING and time.start.date() > self._said.date()
        if is_later and self.supposes and not _has("supposing", clause):
            return None  # "if CI is down, try again tomorrow"
        if link == "until":
            # "Until next month" is over when that month comes; "through next month" is not.
            whole = time.start <= self._said or re.search("(?:through|thru|after) (?:the )?$", lead)
            is_long = time.end - time.start > _DAY
            return time.start + _DAY if is_long and not whole else time.end
        if _has("past", clause) or "henceforth" in self._cues:
            return None
        if link == "before":
            return time.start if time.start > self._said else time.end
        if link == "by":
            return time.end
        if self._trail(time).startswith("'s"):
            return None
        if time.sort is TimeKind.WEEKDAY:  # "on Friday" may be every Friday
            return None
        if time.sort is TimeKind.TODAY and not _means_the_day(
            self.text if clause == "today" else clause
        ):
            return None
        return time.end

    @property
    def _is_general(self) -> bool:
        return bool(self._cues & {"always", "never", "each time"})

    def _outweighs_always(self, time: NamedTime, link: str) -> bool:
        """As in "never push until Friday", and "for today, always ask first"."""
        if time.sort is TimeKind.TODAY:
            return not self._trail(time).startswith("'s")
        return time.sort is TimeKind.WEEKDAY and link == "until"

    def _lead(self, time: NamedTime) -> str:
        return self.text[max(0, time.at[0] - _NEAR) : time.at[0]]

    def _trail(self, time: NamedTime) -> str:
        return self.text[time.at[1] : time.at[1] + _NEAR]

    def _clause(self, time: NamedTime) -> str:
        start, end = time.at
        lead = _CLAUSE_END.split(self.text[max(0, start - _REACH) : start])[-1]
        trail = _CLAUSE_END.split(self.text[end : end + _REACH])[0]
        return f"{lead}{self.text[start:end]}{trail}".strip()
