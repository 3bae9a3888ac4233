"""The weekly trend: in how many of the sessions that had a rule one was said again or broken."""

import time
from collections.abc import Sequence
from functools import partial
from statistics import median

from textual.containers import HorizontalGroup
from textual.widgets import Sparkline, Static

from mind_tui.beliefs.adherence import monday_of
from mind_tui.domain.adherence import WeeklyCounts
from mind_tui.errors import Refused
from mind_tui.language.display import count
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.text import (
    BLANK,
    KEY,
    MUTED,
    STRONG,
    WARN,
    Link,
    PaneLine,
    TextPart,
    bar,
    columns,
    text,
    wrap,
)
from mind_tui.screens.widgets.bars import BarParts, TextBar

_CELLS = 2
"""Of a week's bar."""
_EXPLAINED = (
    "Each session counts in the week in which it was first sent a rule. Mind sees a rule being "
    "broken only if it has a guard or is a learned pitfall. A rule's card has its own counts."
)


class TrendLine(HorizontalGroup):
    """It takes no room until there is something to show."""

    def __init__(self, screen: ConsoleScreen) -> None:
        self._owner = screen
        self._label = Static("Rules said again or broken")
        self._bars, self._figures = Sparkline(summary_function=median), TextBar()
        super().__init__(self._label, self._bars, self._figures, id="trend")
        self._weeks: Sequence[WeeklyCounts] = ()
        self._to_decide = 0
        self.display = False

    def reload(self, to_decide: int) -> None:
        screen, self._to_decide = self._owner, to_decide
        self._show(self._weeks)
        trend = partial(screen.mind.adherence.trend, screen.project)
        screen.tasks.read("review.trend", trend, self._show, lazily=bool(self._weeks))

    def _show(self, weeks: Sequence[WeeklyCounts]) -> None:
        if weeks != self._weeks:
            self._weeks = weeks
            # A sparkline spans its data, so each cell is the median of 0, the share and 1.
            self._bars.data = [value for week in weeks for value in (0, week.share, 1) * _CELLS]
            self._bars.styles.width = _CELLS * len(weeks)
        self._label.display = self._bars.display = bool(weeks)
        self.display = bool(weeks or self._to_decide)
        self._figures.show([], *self._parts())

    def _parts(self) -> list[BarParts]:
        """The longest first."""
        screen, forms = self._owner, list[BarParts]()

        def key(id: str, action: str, label: TextPart) -> Link:
            shown = text("  ", (screen.key_for(id), KEY), " ", label)
            return Link(shown, partial(screen.keys.perform, action))

        waiting = (f"{self._to_decide} to decide", WARN)
        jump = [key("review.reflections", "reflections", waiting)] * bool(self._to_decide)
        for week in self._weeks[-1:]:
            is_current = week.monday == monday_of(time.time())
            when = " this week" if is_current else f", week of {_day(week)}"
            whole = (f"{week.lapsed} of {count(week.sessions, 'session')}", STRONG)
            brief = (f"{week.lapsed} of {week.sessions}", STRONG)
            table = key("review.trend", "trend", ("by week", MUTED))
            forms += [[whole, when, table, *jump], [whole, when, *jump], [brief, when, *jump]]
            forms.append([brief, *jump])
        return [*forms, jump]

    def require_trend(self) -> None:
        if not self._weeks:
            raise Refused("No recorded session has had a rule yet, so there is no trend.")

    def action_trend(self) -> None:
        self._owner.dialogs.show_text("Did the rules hold?", partial(_table, self._weeks))


def _table(weeks: Sequence[WeeklyCounts], width: int, height: int) -> list[PaneLine]:
    def row(*cells: TextPart) -> PaneLine:
        return columns(width, *zip(cells, (7, -8, -10, -6, -9, 0), strict=True), gap=2)

    titles = ("week of", "sessions", "said again", "broken", "either", "")
    lines = [row(*((title, MUTED) for title in titles))]
    for week in weeks:
        figures = (f"{number:,}" for number in (week.sessions, week.repeated, week.broken))
        share = bar(week.share, 1, max(1, width - 50), WARN)
        lines.append(row(_day(week), *figures, f"{week.lapsed} ({week.share:.0%})", share))
    return [*lines, BLANK, *wrap((_EXPLAINED, MUTED), width)]


def _day(week: WeeklyCounts) -> str:
    return f"{week.monday.day} {week.monday:%b}"
