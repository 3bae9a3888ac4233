"""The inbox: its views, and the columns of its rows."""

import time
from collections.abc import Sequence

from textual.content import Content

from mind_tui.domain.items import Item
from mind_tui.domain.reflections import Reflection
from mind_tui.language.display import age
from mind_tui.screens.beliefs import labels
from mind_tui.screens.beliefs.item_list import Listed, SavedView
from mind_tui.screens.controller import Controller
from mind_tui.screens.text import BAD, ID, MUTED, WARN, TextPart, columns, line, text
from mind_tui.store.items import Items
from mind_tui.store.projects import Projects

VIEWS = (
    SavedView(
        "Needs me",
        "is:review",
        "Nothing needs you.\n\nRules that you state to an agent, and what its commands show, "
        "arrive here as cards. `mind connect` captures them live; `mind import` reads the past.",
    ),
    SavedView(
        "Contested",
        "is:contested",
        "Nothing is contested. A belief comes here when later work speaks against it.",
    ),
    SavedView(
        "Stale",
        "is:stale",
        "Nothing is stale. A fact comes here when its check fails, its file changes, or it ages. "
        "`mind check` attaches a check.",
    ),
    SavedView(
        "Snoozed", "is:snoozed", "Nothing is snoozed. A snoozed card waits here until it is due."
    ),
    SavedView(
        "Weak",
        "is:weak",
        "No weak cards. What might be a rule, but was not clearly meant as one, waits here.",
    ),
    SavedView(
        "Auto",
        "is:auto",
        "Nothing was accepted automatically. Only a check of yours can do that: `mind check`.",
    ),
)


_HEADINGS = ("id", "kind", "claim", "project", "ev.", "age")


def _columns(width: int, id_width: int, all_projects: bool, *row: TextPart) -> Content:
    id, kind, claim, project, tally, since = row
    return columns(
        width,
        (id, id_width),
        (kind, 5),
        (claim, 0),
        *([(project, 10 if width < 90 else 16)] if all_projects and width >= 70 else []),
        (tally, -7),
        *([(since, -5)] if width >= 70 else []),
    )


class InboxFormat:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._in_conflict: set[str] = set()

    def fetched(self, items: Sequence[Item]) -> None:
        self._in_conflict -= {item.id for item in items}
        self._in_conflict |= Items(self._controller.mind.store).in_conflict(items)

    def header(self, width: int, id_width: int) -> Content:
        return _columns(width, id_width, self._controller.project is None, *_HEADINGS)

    def remark(self, row: Listed) -> tuple[str, str]:
        if not isinstance(row, Item):
            return "", ""
        if row.id in self._in_conflict:
            return "conflict ", BAD
        doubts = ((f"{word} ", style) for word, style in labels.flags(row) if style in (BAD, WARN))
        return next(doubts, ("", ""))

    def row(self, row: Listed, width: int, id_width: int) -> Content:
        if isinstance(row, Reflection):
            step = row.finding.step
            what = (
                text((f"{step.kind} {row.finding.about}? ", WARN), line(row.words))
                if step
                else line(row.finding.text)
            )
            projects = Projects(self._controller.mind.store)
            where = projects.get(row.project_id).name if row.project_id else "global"
            since = (age(row.raised_at, time.time()), MUTED)
            cells = ((row.id, ID), ("refl", WARN), what, (where, MUTED), "", since)
            return _columns(width, id_width, self._controller.project is None, *cells)
        assert isinstance(row, Item)
        return _columns(
            width,
            id_width,
            self._controller.project is None,
            (row.id, ID),
            labels.KINDS[row.kind],
            text(self.remark(row), line(row.text)),
            (labels.where(row), MUTED),
            labels.tally(row),
            (age(row.aged_from, time.time()), MUTED),
        )
