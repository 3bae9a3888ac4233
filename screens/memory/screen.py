"""Memory: search everything, and correct, retire or erase what is wrong."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from mind_tui.beliefs import rules
from mind_tui.domain.filters import Field, Order
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import HUMAN, Flag, Item, Kind, Status
from mind_tui.domain.review import Card, Seen
from mind_tui.domain.work import Episode
from mind_tui.errors import Refused
from mind_tui.screens import episode_mute
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs.actions import CHANGING, BeliefActions
from mind_tui.screens.beliefs.card_panel import CardPanel
from mind_tui.screens.beliefs.item_list import ItemList, Listed
from mind_tui.screens.beliefs.marks import MarkedItems
from mind_tui.screens.beliefs.verdicts import VerdictFlow
from mind_tui.screens.controller import Controller
from mind_tui.screens.keys import MARKING, key
from mind_tui.screens.memory.matches import matched_lines
from mind_tui.screens.memory.search import (
    STANDING,
    FoundEpisode,
    SearchQuery,
    episodes_in_order,
    find,
    past_items,
)
from mind_tui.screens.memory.views import EPISODES, VIEWS, ResultFormat
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import ID, KEY, WARN, PaneLine, TextPart, text
from mind_tui.screens.widgets.paged import Paged
from mind_tui.screens.widgets.tabs import ViewBar
from mind_tui.store.projects import Projects
from mind_tui.store.work_filter import WorkFilter

_VIEW_NAMES = [view.name for view in VIEWS]


class MemoryScreen(ConsoleScreen):
    AUTO_FOCUS = "#items"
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

    def __init__(self, controller: Controller) -> None:
        self.bar = ViewBar(_VIEW_NAMES)
        super().__init__(controller, "memory", self.bar)
        self._format = ResultFormat(controller)
        self.items = items = ItemList(self, VIEWS, Order.NEWEST, self._format)
        self.marks = marks = MarkedItems(items, self._show_marks)
        self.card = card = CardPanel(self, items, marks, self._notes)
        self.verdicts = VerdictFlow(self, items, marks, card)
        self._changes = BeliefActions(self, items, card, self.verdicts)
        self._past: list[Item] = []
        self.keys.delegate_to(self._changes, items, marks)
        self.watch(items.rows, "cursor", self._show_card, init=False)

    def compose_panes(self) -> ComposeResult:
        yield self.items.rows
        yield self.card.pane

    # Showing

    @property
    def _on_episodes(self) -> bool:
        """In All, a date, session or branch means episodes, unless another term means beliefs."""
        query = SearchQuery.of(self.items.query)
        return VIEWS[self.items.view] is EPISODES or bool(query.within and not query.of_items)

    @property
    def _listed_query(self) -> str:
        """What no longer stands follows everything else, unless a state was asked for."""
        query = SearchQuery.of(self.items.query)
        sinks = query.words and not any(term.field is Field.IS for term in query.of_items)
        return f"{STANDING} {query.text}" if sinks else query.text

    def reload(self, *, from_top: bool = False) -> None:
        query = SearchQuery.of(self.items.query)
        if self._on_episodes:
            self._require_episode_filter()
        self._format.projects = {
            project.id: project.name for project in Projects(self.mind.store).all()
        }
        if from_top or not query.words:
            self._format.related, self._past = [], []
        self._format.searching = bool(query.words or query.within)
        if self._on_episodes:
            project = self.project.id if self.project else None
            work = WorkFilter(self.mind.store, query.within, project)

            def page(offset: int, limit: int) -> list[Episode]:
                return episodes_in_order(self.mind, work.episodes(offset, limit))

            rows: Paged[Listed] = Paged(0 if query.words else work.count_episodes(), page)
            rows.tail = self._tail()
            self.items.show(rows, from_top=from_top)
        else:
            self.items.load(self._listed_query, from_top=from_top, tail=self._tail())
        self.show_bar()
        self._search(typing=from_top)

    def reload_from_top(self) -> None:
        self.reload(from_top=True)

    def store_changed(self) -> None:
        self.items.reload_after_other_writer()

    def show_bar(self) -> None:
        self.bar.show(_VIEW_NAMES, self.items.view, self.marks.bar_notes())

    def _tail(self) -> list[Listed]:
        """Of what no longer stands too, exact matches come before those that are only close."""
        sunk = [row for row in self._format.related if isinstance(row, Item) and row.is_past]
        return [*(row for row in self._format.related if row not in sunk), *self._past, *sunk]

    def _search(self, *, typing: bool) -> None:
        """Words answer at once. Meaning, and events not yet indexed, follow when the keys pause."""
        mind, query, project = self.mind, SearchQuery.of(self.items.query), self.project
        items = not self._on_episodes
        sinks = items and self._listed_query != query.text

        def search() -> tuple[list[Listed], list[Item]]:
            related = find(mind, query, project, typing=typing, items=items)
            return [*related], past_items(mind, query, project) if sinks else []

        def found(rows: tuple[list[Listed], list[Item]]) -> None:
            self._format.related, self._past = rows
            self._show_tail(self._tail())
            if typing and query.words and (mind.embedder or mind.recall.unindexed()):
                self._search(typing=False)

        self.tasks.read("memory.search", search, found, lazily=not (typing and self.items.counted))

    def _show_tail(self, related: list[Listed]) -> None:
        if isinstance(listed := self.items.rows.rows, Paged) and listed.tail != related:
            chosen = self.current_id() if self.focused is self.items.rows else None
            listed.tail = related
            self.items.rows.show(listed, cursor=self.items.rows.cursor)
            if chosen:
                self.items.rows.select(chosen)

    def _show_card(self) -> None:
        if isinstance(row := self.items.rows.current, Episode):
            self.controller.attempt(partial(self._show_episode, row))
        else:
            self.controller.attempt(self.card.show)
        self.show_hints()

    def _show_episode(self, episode: Episode) -> None:
        from mind_tui.screens.dialogs.episode import episode_lines

        def lines(width: int, height: int) -> list[PaneLine]:
            matches = matched_lines(episode, width) if isinstance(episode, FoundEpisode) else []
            return matches + episode_lines(self.mind, episode, width, preview=True)

        muted = (" · muted" * episode_mute.is_muted(self, episode.id), WARN)
        self.card.show_other(lines, text((episode.id, ID), " · episode", muted), episode.id)

    def _show_marks(self) -> None:
        self.card.end_preview()
        self.show_bar()
        self.show_hints()

    def _notes(self, card: Card) -> Sequence[tuple[str, TextPart]]:
        if (revision := card.item.revision) == 1:
            return []
        history = (self.key_for("belief.history"), KEY)
        return [("Revision", text(f"{revision}; ", history, " shows what changed"))]

    def hints(self) -> Hints:
        row = self.items.rows.current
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
            *(
                "belief.guard",
                "memory.where",
                "undo",
                "belief.history",
                "memory.pin",
                "memory.supersede",
                "next",
            ),
        ]

    # Moving about

    def current_id(self) -> str | None:
        return self.items.current_id

    def back(self) -> bool:
        return self.marks.clear()

    def action_step(self, by: int) -> None:
        self.action_view(self.items.view + by)

    def action_view(self, index: int) -> None:
        self.items.show_view(index)
        self.marks.clear()

    def reveal(self, id: str) -> None:
        if not id.startswith((Prefix.BELIEF, Prefix.SKILL)) or self.items.rows.select(id):
            return
        item = self.mind.beliefs.get(id)
        if self.project and item.project_id not in (None, self.project.id):
            self.controller.switch_project(None)
        self.filter.text = ""
        self.action_view(0)
        if not self.items.rows.select(item.id):
            self.filter.apply(item.id)

    # Actions

    def action_open(self) -> None:
        row = self.items.rows.current
        if isinstance(row, Item) and row.kind is not Kind.SKILL:
            self._changes.action_history()
        elif isinstance(row, FoundEpisode):
            self.navigator.go_to(row.hits[0].id)
        else:
            self.navigator.go_to(self._chosen_id())

    def _chosen_id(self) -> str:
        return self.current_id() or self.items.item.id

    require_forget = _chosen_id

    def require_where(self) -> str:
        id = self._chosen_id()
        self.mind.recall.why.require_delivered(id, self.mind.config.trace_days)
        return id

    def action_where(self) -> None:
        self.controller.go("why", self.require_where())

    def require_mute(self) -> str:
        return episode_mute.require_episode(self, self._chosen_id())

    def action_mute(self) -> None:
        episode_mute.toggle(self, self.require_mute())

    def require_step(self, by: int) -> None:
        if VIEWS[(self.items.view + by) % len(VIEWS)] is EPISODES:
            self._require_episode_filter()

    def _require_episode_filter(self) -> None:
        if SearchQuery.of(self.filter.text).of_items:
            raise Refused("Episodes take only words and since: until: on: session: branch:")

    def action_new(self) -> None:
        self._write(None)

    def require_supersede(self) -> None:
        rules.require_live(self.verdicts.require_belief(), "supersede")

    def action_supersede(self) -> None:
        self._write(self.items.target)

    def _write(self, old: Item | None) -> None:
        from mind_tui.screens.beliefs.editing import write_belief

        write_belief(self, lambda new: self.reveal(new.id), old)

    def require_accept(self) -> None:
        if (
            not self.marks
            and self.items.item.status is Status.ACCEPTED
            and not self.items.item.needs_review
        ):
            raise Refused(f"{self.items.item.id} is already accepted.")

    def action_accept(self) -> None:
        if self.marks:
            self.verdicts.decide_marked("accept", "Accepted")
        elif not self.items.item.status.is_live:
            item = self.items.target
            self.tasks.write(
                partial(self.mind.beliefs.verdicts.restore, Seen.of(item), HUMAN),
                lambda new: self.undoable(f"Restored {new.id}: it is {new.status} again."),
            )
        elif not self.verdicts.sent_to_skills():
            self.verdicts.accept_item(self.items.target)

    def require_retire(self) -> None:
        self.verdicts.require_dismissible()

    def action_retire(self) -> None:
        if self.marks:
            self.verdicts.decide_marked("retire", "Retired")
        else:
            self.verdicts.dismiss_item(self.items.target)

    def require_pin(self) -> None:
        rules.require_accepted(self.items.item, "pinned")

    def action_pin(self) -> None:
        item = self.items.target
        pin = Flag.PINNED not in item.flags
        self.verdicts.decide(
            partial(self.mind.beliefs.editing.pin, Seen.of(item), HUMAN, pin),
            f"Pinned {item.id}: it goes first in every context." if pin else f"Unpinned {item.id}.",
        )

    def action_forget(self) -> None:
        from mind_tui.screens.dialogs.erase import ask_to_erase

        row = (
            self.items.rows.current
            if isinstance(self.items.rows.current, Episode)
            else self.items.target
        )

        def let_go() -> None:
            self.marks.seen.pop(row.id, None)
            self.controller.drafts.pop(row.id, None)
            self._format.related, self._past = [], []

        ask_to_erase(self.controller, row.id if isinstance(row, Episode) else Seen.of(row), let_go)
