"""Memory: search everything, and correct, retire or erase what is wrong."""

import time
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from mind_tui import styles
from mind_tui.beliefs import rules
from mind_tui.domain.filters import Field, Order
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import HUMAN, Card, Flag, Item, Kind, Seen, Status
from mind_tui.domain.work import Episode
from mind_tui.errors import Refused
from mind_tui.language.display import age
from mind_tui.screens import episode_mute
from mind_tui.screens.base import Hints
from mind_tui.screens.beliefs import labels
from mind_tui.screens.beliefs.item_list import Listed, SavedView
from mind_tui.screens.beliefs.verdicts import CHANGING, BeliefScreen
from mind_tui.screens.keys import MARKING, key
from mind_tui.screens.memory.matches import matched, matched_lines, speaker
from mind_tui.screens.memory.search import (
    STANDING,
    FoundEpisode,
    SearchQuery,
    episodes_in_order,
    find,
    past_items,
)
from mind_tui.screens.text import ID, KEY, MUTED, WARN, PaneLine, TextPart, columns, line, text
from mind_tui.screens.widgets.paged import Paged
from mind_tui.store.projects import Projects
from mind_tui.store.work_filter import WorkFilter

EPISODES = SavedView(
    "Episodes", "", "No episodes yet. Each task of a session becomes one: run `mind import`."
)


class MemoryScreen(BeliefScreen):
    CSS_PATH = styles.sheet("memory")
    AUTO_FOCUS = "#items"
    ORDER = Order.NEWEST
    VIEWS = (
        SavedView(
            "All", "", "Nothing is remembered yet. Write a belief here, or run `mind import`."
        ),
        SavedView("Accepted", "is:accepted", "Nothing is accepted yet. Cards wait on Review."),
        SavedView(
            "Pinned", "is:pinned", "Nothing is pinned. What you pin is sent with every request."
        ),
        SavedView(
            "Past",
            "-is:accepted -is:candidate",
            "Nothing has been rejected, retired or superseded. What is, can be restored from here.",
        ),
        EPISODES,
    )
    ABOUT = (
        "Everything Mind holds, with its standing. Search with /, by words or a question: "
        "beliefs that hold all your words come first, then messages and the beliefs marked ~, "
        "which are only close, and last what no longer stands. since: until: on: session: and "
        "branch: choose episodes. Every change can be undone, except erasing."
    )
    FILTER_HINT = "words or a question  since:7d  on:yesterday  branch:main  is:accepted  by:codex"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("memory.new", "N", "new", "new", "Write a new belief"),
        key(
            "memory.accept", "a", "accept", "accept", "Accept a candidate, or restore what is past"
        ),
        key("memory.retire", "x", "retire", "retire", "Retire, or reject a candidate"),
        key("memory.supersede", "S", "supersede", "supersede", "Supersede it with a new belief"),
        key("memory.pin", "P", "pin", "pin", "Pin it into every context, or unpin it"),
        key("memory.where", "w", "where", "where", "Show where it was injected"),
        episode_mute.MUTE,
        *CHANGING,
        key("memory.forget", "ctrl+d", "forget", "erase", "Erase for good, after a confirmation"),
        key("filter", "/", "filter", "search", "Search by words or meaning, and filter"),
        key("open", "enter", "enter", "open", "Open the history, skill or episode"),
        *MARKING,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._related: list[Listed] = []
        self._past: list[Item] = []
        self._searching = False
        self._projects: dict[int, str] = {}

    def panes(self) -> ComposeResult:
        yield self.rows
        yield self.detail

    # Showing

    @property
    def _on_episodes(self) -> bool:
        """In All, a date, session or branch means episodes, unless another term means beliefs."""
        query = SearchQuery.of(self.query_text)
        return self.VIEWS[self.view] is EPISODES or bool(query.within and not query.of_items)

    @property
    def listed_query(self) -> str:
        """What no longer stands follows everything else, unless a state was asked for."""
        query = SearchQuery.of(self.query_text)
        sinks = query.words and not any(term.field is Field.IS for term in query.of_items)
        return f"{STANDING} {query.text}" if sinks else query.text

    def reload(self, *, restart: bool = False) -> None:
        query = SearchQuery.of(self.query_text)
        if self._on_episodes:
            self._require_episode_filter()
        self._projects = {project.id: project.name for project in Projects(self.mind.store).all()}
        if restart or not query.words:
            self._related, self._past = [], []
        self._searching = bool(query.words or query.within)
        if self._on_episodes:
            project = self.project.id if self.project else None
            work = WorkFilter(self.mind.store, query.within, project)

            def page(offset: int, limit: int) -> list[Episode]:
                return episodes_in_order(self.mind, work.episodes(offset, limit))

            self.list_rows(
                Paged(0 if query.words else work.count_episodes(), page), restart=restart
            )
        else:
            super().reload(restart=restart)
        self._search(typing=restart)

    def list_rows(self, rows: Paged[Listed], *, restart: bool) -> None:
        rows.tail = self._tail()
        super().list_rows(rows, restart=restart)

    def _tail(self) -> list[Listed]:
        """Of what no longer stands too, exact matches come before those that are only close."""
        sunk = [row for row in self._related if isinstance(row, Item) and row.is_past]
        return [*(row for row in self._related if row not in sunk), *self._past, *sunk]

    def _search(self, *, typing: bool) -> None:
        """Words answer at once. Meaning, and events not yet indexed, follow when the keys pause."""
        mind, query, project = self.mind, SearchQuery.of(self.query_text), self.project
        items = not self._on_episodes
        sinks = items and self.listed_query != query.text

        def search() -> tuple[list[Listed], list[Item]]:
            related = find(mind, query, project, typing=typing, items=items)
            return related, past_items(mind, query, project) if sinks else []

        def found(rows: tuple[list[Listed], list[Item]]) -> None:
            self._related, self._past = rows
            self._show_tail(self._tail())
            if typing and query.words and (mind.embedder or mind.recall.unindexed()):
                self._search(typing=False)

        self.shell.read("memory.search", search, found, lazily=not (typing and self.counted))

    def _show_tail(self, related: list[Listed]) -> None:
        if isinstance(listed := self.rows.rows, Paged) and listed.tail != related:
            chosen = self.current_id() if self.focused is self.rows else None
            listed.tail = related
            self.rows.show(listed, cursor=self.rows.cursor)
            if chosen:
                self.rows.select(chosen)

    def _columns(self, width: int, *row: TextPart) -> Content:
        id, kind, claim, standing, project, since = row
        if self._searching:
            return columns(
                width,
                (id, self.id_width),
                (kind, 5),
                (claim, 0),
                *([(standing, 10)] if standing else []),
                *([(project, 10)] if self._shows_scope(width) else []),
                (since, 10),
            )
        return columns(
            width,
            (id, self.id_width),
            (kind, 5),
            (claim, 0),
            (standing, 10),
            *([(project, 10 if width < 90 else 16)] if width >= 70 else []),
            *([(since, -4)] if width >= 90 else []),
        )

    def _shows_scope(self, width: int) -> bool:
        return width >= 90 and self.project is None

    def _dated(self, then: float) -> TextPart:
        day = time.strftime("%Y-%m-%d", time.localtime(then))
        return day if self._searching else age(then, time.time()), MUTED

    def draw_header(self, width: int) -> Content:
        if self._searching:
            return self._columns(width, "id", "kind", "text", "", "scope", "date")
        return self._columns(width, "id", "kind", "text", "standing", "scope", "age")

    def remark(self, row: Listed) -> tuple[str, str]:
        return "~ " if isinstance(row, Item) and row in self._related else "", KEY

    def draw_row(self, row: Listed, width: int) -> Content:
        near = self.remark(row)
        if isinstance(row, FoundEpisode):
            best = row.hits[0]
            room = width - self.id_width - 18 - 11 * self._shows_scope(width)
            said = (row.id, ID), speaker(best), matched(best, row.terms, room), ""
            scope = self._projects.get(row.project_id, ""), MUTED
            return self._columns(width, *said, scope, self._dated(best.time))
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
            place, since = self._projects.get(row.project_id, ""), row.started_at
        else:
            claim = line(row.text, "" if row.status.is_live else MUTED)
            shown = (row.id, ID), labels.KINDS[row.kind], text(near, claim)
            flags = labels.flags(row) if row.status is Status.ACCEPTED else []
            standing = flags[0] if flags else labels.status(row)
            place, since = labels.where(row), row.aged_from
        return self._columns(width, *shown, standing, (place, MUTED), self._dated(since))

    def show_detail(self) -> None:
        if isinstance(episode := self.rows.current, Episode):
            from mind_tui.screens.dialogs.episode import episode_lines

            def lines(width: int, height: int) -> list[PaneLine]:
                matches = matched_lines(episode, width) if isinstance(episode, FoundEpisode) else []
                return matches + episode_lines(self.mind, episode, width, preview=True)

            self.detail.show(
                lines,
                title=text(
                    (episode.id, ID),
                    " · episode",
                    (" · muted" * episode_mute.is_muted(self, episode.id), WARN),
                ),
                subject=episode.id,
            )
        else:
            super().show_detail()

    def notes(self, card: Card) -> Sequence[tuple[str, TextPart]]:
        if (revision := card.item.revision) == 1:
            return []
        history = (self.key_for("belief.history"), KEY)
        return [("Revision", text(f"{revision}; ", history, " shows what changed"))]

    def hints(self) -> Hints:
        row = self.rows.current
        if self.marks:
            return [
                ("memory.retire", f"retire {len(self.marks):,}"),
                "mark",
                ("back", "unmark"),
                "undo",
            ]
        if not isinstance(row, Item):
            about = (
                "open",
                episode_mute.hint(self, self.current_id()),
                "memory.where",
                "memory.forget",
            )
            return ["filter", *about, "memory.new", "next", "undo"]
        verdict = {Status.ACCEPTED: "memory.retire", Status.CANDIDATE: "memory.accept"}
        return [
            *("filter", "memory.new", "belief.edit"),
            verdict.get(row.status, ("memory.accept", "restore")),
            *("belief.history", "memory.where", "undo", "memory.pin", "memory.supersede", "next"),
        ]

    def reveal(self, id: str) -> None:
        if not id.startswith((Prefix.BELIEF, Prefix.SKILL)) or self.rows.select(id):
            return
        item = self.mind.beliefs.get(id)
        if self.project and item.project_id not in (None, self.project.id):
            self.shell.switch_project(None)
        self.filter = ""
        self.action_view(0)
        if not self.rows.select(item.id):
            self.set_filter(item.id)

    # Actions

    def action_open(self) -> None:
        row = self.rows.current
        if isinstance(row, Item) and row.kind is not Kind.SKILL:
            self.action_history()
        elif isinstance(row, FoundEpisode):
            self.go_to(row.hits[0].id)
        else:
            super().action_open()

    def _chosen_id(self) -> str:
        return self.current_id() or self.item.id

    require_forget = _chosen_id

    def require_where(self) -> str:
        id = self._chosen_id()
        self.mind.recall.why.require_delivered(id, self.mind.config.trace_days)
        return id

    def action_where(self) -> None:
        self.go("why", self.require_where())

    def require_mute(self) -> str:
        return episode_mute.require_episode(self, self._chosen_id())

    def action_mute(self) -> None:
        episode_mute.toggle(self, self.require_mute())

    def require_step(self, by: int) -> None:
        if self.VIEWS[(self.view + by) % len(self.VIEWS)] is EPISODES:
            self._require_episode_filter()

    def _require_episode_filter(self) -> None:
        if SearchQuery.of(self.filter).of_items:
            raise Refused("Episodes take only words and since: until: on: session: branch:")

    def action_new(self) -> None:
        self._write(None)

    def require_supersede(self) -> None:
        rules.require_live(self.require_belief(), "supersede")

    def action_supersede(self) -> None:
        self._write(self.target)

    def _write(self, old: Item | None) -> None:
        from mind_tui.screens.beliefs.editing import write_belief

        write_belief(self, lambda new: self.reveal(new.id), old)

    def require_accept(self) -> None:
        if not self.marks and self.item.status is Status.ACCEPTED and not self.item.needs_review:
            raise Refused(f"{self.item.id} is already accepted.")

    def action_accept(self) -> None:
        if self.marks:
            self.decide_marked("accept", "Accepted")
        elif not self.item.status.is_live:
            item = self.target
            self.shell.write(
                partial(self.mind.beliefs.verdicts.restore, Seen.of(item), HUMAN),
                lambda new: self.undoable(f"Restored {new.id}: it is {new.status} again."),
            )
        elif not self.sent_to_skills():
            self.accept_item(self.target)

    def require_retire(self) -> None:
        self.require_dismissible()

    def action_retire(self) -> None:
        if self.marks:
            self.decide_marked("retire", "Retired")
        else:
            self.dismiss_item(self.target)

    def require_pin(self) -> None:
        rules.require_accepted(self.item, "pinned")

    def action_pin(self) -> None:
        item = self.target
        pin = Flag.PINNED not in item.flags
        self.decide(
            partial(self.mind.beliefs.editing.pin, Seen.of(item), HUMAN, pin),
            f"Pinned {item.id}: it goes first in every context." if pin else f"Unpinned {item.id}.",
        )

    def action_forget(self) -> None:
        from mind_tui.screens.erase import ask_to_erase

        row = self.rows.current if isinstance(self.rows.current, Episode) else self.target

        def let_go() -> None:
            self.marks.pop(row.id, None)
            self.shell.drafts.pop(row.id, None)
            self._related, self._past = [], []

        ask_to_erase(self, row.id if isinstance(row, Episode) else Seen.of(row), let_go)
