"""Memory's views, and the columns of its rows."""

import time
from collections.abc import Sequence

from textual.content import Content

from mind_tui.domain.items import Item, Status
from mind_tui.domain.work import Episode
from mind_tui.language.display import age
from mind_tui.screens.beliefs import labels
from mind_tui.screens.beliefs.item_list import Listed, SavedView
from mind_tui.screens.controller import Controller
from mind_tui.screens.memory.matches import matched, speaker
from mind_tui.screens.memory.search import FoundEpisode
from mind_tui.screens.text import ID, KEY, MUTED, TextPart, columns, line, text

EPISODES = SavedView(
    "Episodes", "", "No episodes yet. Each task of a session becomes one: run `mind import`."
)
VIEWS = (
    SavedView("All", "", "Nothing is remembered yet. Write a belief here, or run `mind import`."),
    SavedView("Accepted", "is:accepted", "Nothing is accepted yet. Cards wait on Review."),
    SavedView("Pinned", "is:pinned", "Nothing is pinned. What you pin is sent with every request."),
    SavedView(
        "Past",
        "-is:accepted -is:candidate",
        "Nothing has been rejected, retired or superseded. What is, can be restored from here.",
    ),
    EPISODES,
)


class ResultFormat:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self.searching = False
        """Results are dated, where a plain listing gives ages."""
        self.related: list[Listed] = []
        """What is listed though it does not hold all the words."""
        self.projects: dict[int, str] = {}

    def fetched(self, items: Sequence[Item]) -> None:
        """A row needs nothing but its item."""

    def _columns(self, width: int, id_width: int, *row: TextPart) -> Content:
        id, kind, claim, standing, project, since = row
        if self.searching:
            return columns(
                width,
                (id, id_width),
                (kind, 5),
                (claim, 0),
                *([(standing, 10)] if standing else []),
                *([(project, 10)] if self._shows_scope(width) else []),
                (since, 10),
            )
        return columns(
            width,
            (id, id_width),
            (kind, 5),
            (claim, 0),
            (standing, 10),
            *([(project, 10 if width < 90 else 16)] if width >= 70 else []),
            *([(since, -4)] if width >= 90 else []),
        )

    def _shows_scope(self, width: int) -> bool:
        return width >= 90 and self._controller.project is None

    def _dated(self, then: float) -> TextPart:
        day = time.strftime("%Y-%m-%d", time.localtime(then))
        return day if self.searching else age(then, time.time()), MUTED

    def header(self, width: int, id_width: int) -> Content:
        if self.searching:
            return self._columns(width, id_width, "id", "kind", "text", "", "scope", "date")
        return self._columns(width, id_width, "id", "kind", "text", "standing", "scope", "age")

    def remark(self, row: Listed) -> tuple[str, str]:
        return "~ " if isinstance(row, Item) and row in self.related else "", KEY

    def row(self, row: Listed, width: int, id_width: int) -> Content:
        near = self.remark(row)
        if isinstance(row, FoundEpisode):
            best = row.hits[0]
            room = width - id_width - 18 - 11 * self._shows_scope(width)
            said = (row.id, ID), speaker(best), matched(best, row.terms, room), ""
            scope = self.projects.get(row.project_id, ""), MUTED
            return self._columns(width, id_width, *said, scope, self._dated(best.time))
        if isinstance(row, Episode):
            from mind_tui.screens.dialogs.episode import outcome

            words, style = outcome(row)
            shown = (row.id, ID), ("task", MUTED), text(near, line(row.goal or row.report))
            brief = {
                "self-reported": "claimed",
                "observed": row.outcome.value,
                "contradicted": "refuted",
            }
            standing = (brief.get(words.split()[0], words), style)
            place, since = self.projects.get(row.project_id, ""), row.started_at
        else:
            assert isinstance(row, Item)
            claim = line(row.text, "" if row.status.is_live else MUTED)
            shown = (row.id, ID), labels.KINDS[row.kind], text(near, claim)
            flags = labels.flags(row) if row.status is Status.ACCEPTED else []
            standing = flags[0] if flags else labels.status(row)
            place, since = labels.where(row), row.aged_from
        return self._columns(width, id_width, *shown, standing, (place, MUTED), self._dated(since))
