"""Review's figures: the count of each view, new arrivals, today, and the last decisions."""

import time
from collections.abc import Sequence

from mind_tui.beliefs.today import today
from mind_tui.domain.checks import Today
from mind_tui.domain.review import JournalEntry
from mind_tui.language.display import count
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs.item_list import ItemList
from mind_tui.screens.review.views import VIEWS
from mind_tui.screens.text import (
    BAD,
    GOOD,
    MUTED,
    STRONG,
    WARN,
    PaneLine,
    TextPart,
    columns,
    joined,
    line,
    text,
    when,
)
from mind_tui.screens.widgets.text_pane import TextPane
from mind_tui.store.journal import Journal

_TRAIL = 5


class Overview:
    def __init__(self, screen: ConsoleScreen, items: ItemList) -> None:
        self._screen, self._items = screen, items
        self.today = TextPane("Today", id="today", classes="wide-only", can_focus=False)
        self.trail = TextPane("Last decisions", id="trail", classes="wide-only", can_focus=False)
        self._counts: list[int | None] = [None] * len(VIEWS)
        self._arrived = 0
        self._before_arrivals: int | None = None
        self._greeted = False

    def reload(self, reflections: int) -> None:
        """So many rows of the list are reflections."""
        screen, items = self._screen, self._items
        if items.counted and not screen.filter.text:
            self._counts[items.view] = items.rows.length - reflections
        entries, now = Journal(screen.mind.store).recent(_TRAIL, by_person=True), time.time()
        self.trail.show(lambda width, height: _trail_lines(entries, now, width))
        screen.tasks.read("review.counts", self._count, self._counted, lazily=not items.counted)

    def expect_arrivals(self) -> None:
        """Another process wrote, so any more cards at the next count are new."""
        if self._before_arrivals is None and not self._items.hidden:
            self._before_arrivals = self._counts[0]

    def forget_arrivals(self) -> None:
        self._arrived = 0

    def view_names(self, reflections: int) -> list[str]:
        cards, *others = self._counts
        counted = zip(
            VIEWS, (cards if cards is None else cards + reflections, *others), strict=True
        )
        return [view.name + (f" {number:,}" if number else "") for view, number in counted]

    def bar_notes(self) -> list[TextPart]:
        return [(f"+{self._arrived:,} new", GOOD)] if self._arrived else []

    def _count(self) -> tuple[list[int | None], Today]:
        figures = today(self._screen.mind.store, self._screen.project, time.time())
        return [self._items.count(view.query) for view in VIEWS], figures

    def _counted(self, counted: tuple[list[int | None], Today]) -> TextPart | None:
        self._counts, figures = counted
        waiting = self._counts[0] or 0
        if self._before_arrivals is not None:
            self._arrived += max(0, waiting - self._before_arrivals)
            self._before_arrivals = None
        self._arrived = min(self._arrived, waiting)
        parts = _today_parts(figures)
        self.today.show(lambda width, height: [joined(parts[:2]), joined(parts[2:])])
        self._screen.show_bar()
        greet, self._greeted = not self._greeted, True
        quiet = not self._screen.controller.status and not self._items.hidden
        if greet and quiet and not self._screen.wide:
            return text(("Today: ", MUTED), joined(parts, ", "))
        return None


def _today_parts(today: Today) -> list[TextPart]:
    figures = (
        (today.sessions, "session", "", STRONG),
        (today.new_cards, "new card", "", STRONG),
        (today.contested, "contested", "contested", BAD),
        (today.stale, "stale", "stale", WARN),
        (today.auto_accepted, "auto-accepted", "auto-accepted", STRONG),
    )
    return [(count(n, one, many), style if n else MUTED) for n, one, many, style in figures]


def _trail_lines(entries: Sequence[JournalEntry], now: float, width: int) -> list[PaneLine]:
    return [
        columns(
            width,
            ((when(entry.time, now), MUTED), 6),
            (line(_described(entry), f"{MUTED} strike" if entry.undone else ""), 0),
        )
        for entry in entries
    ] or [text(("Your verdicts will be listed here.", MUTED))]


def _described(entry: JournalEntry) -> str:
    return f"{entry.verb}: {entry.summary}" if entry.verb in ("undo", "redo") else entry.summary
