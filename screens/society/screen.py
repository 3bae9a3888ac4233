"""The Society screen: recorded rounds as they arrive, and the reflections on them."""

import time
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.events import DescendantFocus

from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import HUMAN
from mind_tui.domain.reflections import Reflection
from mind_tui.domain.society import Contest
from mind_tui.domain.work import Project
from mind_tui.errors import Refused
from mind_tui.language.display import count
from mind_tui.reflection.standings import Standing, standings
from mind_tui.screens import reflections
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.controller import Controller
from mind_tui.screens.keys import PaletteCommand, key
from mind_tui.screens.reflections import ReflectionLine, reflection_lines, reflection_rows
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.society import controls, views
from mind_tui.screens.society.views import ShownRound
from mind_tui.screens.text import GOOD, ID, MUTED, WARN, line, when
from mind_tui.screens.widgets.bars import BarParts, TextBar
from mind_tui.screens.widgets.pane_area import Stack
from mind_tui.screens.widgets.row_list import RowList
from mind_tui.screens.widgets.text_pane import TextPane
from mind_tui.store.projects import Projects
from mind_tui.store.traces import Traces

IDLE_AFTER = 30.0
"""Seconds without a request after which the screen says that it is idle."""
HISTORY = 12
"""How many requests the sparklines draw on."""


class SocietyScreen(ConsoleScreen):
    ABOUT = (
        "Agencies bid for each part of a context's budget. Allies add their strengths, and a "
        "loser gains for the next round. The B-brain watches the rounds and may propose a change."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("society.follow", "f", "follow", "pause", "Pause, or follow new requests"),
        key("next", "],right", "step(1)", "round", "Next round"),
        key("previous", "[,left", "step(-1)", "round", "Previous round"),
        key("society.later", "}", "request(1)", "request", "Next request"),
        key("society.earlier", "{", "request(-1)", "request", "Previous request"),
        key("society.try", "i", "try", "try an action", "Type an action and watch the competition"),
        key("society.why", "w", "why", "why", "Open this request in Why"),
        key("open", "enter", "enter", "evidence", "Show what is behind this row"),
        key("society.apply", "a", "apply", "apply", "Apply the reflection's proposal"),
        key("society.dismiss", "x", "dismiss_reflection", "dismiss", "Dismiss the reflection"),
        key("society.strength", "e", "strength", "strength", "Adjust an agent's strength"),
        key("society.room", "O", "room", "room", "Set the room by hand, or infer it"),
        key("society.klines", "L", "klines", "K-lines", "List, write or remove K-lines"),
    ]
    COMMANDS_WITHOUT_KEYS = (
        PaletteCommand("reset", "Reset this project's society to its definition"),
    )

    def __init__(self, controller: Controller) -> None:
        self.bar = TextBar(id="bar")
        super().__init__(controller, "society", self.bar)
        self.agencies: RowList[Standing] = RowList(
            "Competition",
            views.agency_row,
            identify=lambda standing: standing.agency,
            header=views.agency_header,
            id="agencies",
        )
        self.rounds = TextPane("Coalitions", id="rounds")
        self.detail = TextPane(id="detail", classes="wide-only")
        self.reflections: RowList[ReflectionLine] = RowList(
            "Reflections",
            lambda row, width: row.content,
            identify=lambda row: (row.reflection.number, row.part),
            selectable=lambda row: row.part == 0,
            id="reflections",
        )
        self.reflections.empty = (
            "The B-brain has noticed nothing. It speaks up when a rule is said again or broken, "
            "never applies or is crowded out, or when episodes stray or mislead."
        )
        self.following = True
        self._contests: list[Contest] = []
        self._shown: ShownRound | None = None
        self._scope: Project | None = None
        self._raised: list[Reflection] = []
        self._warning: str | None = None
        self._newer = 0
        self._about_reflection = False
        self._reflecting = False
        for rows in (self.agencies, self.reflections):
            self.watch(rows, "cursor", self._show_detail, init=False)

    def compose_panes(self) -> ComposeResult:
        yield Stack(Stack(self.agencies, self.rounds, id="contest"), self.detail, id="arena")
        yield self.reflections

    def hints(self) -> Hints:
        follow = ("society.follow", "pause" if self.following else "follow")
        chosen = self.reflections.current
        answers = (
            ["society.apply", "society.dismiss"] if chosen and chosen.reflection.awaits else []
        )
        rest = ["society.try", "society.why", "society.strength", "open", "undo", "society.klines"]
        return [follow, ("previous", "earlier"), ("next", "later"), *answers, *rest]

    # Reading

    def reload(self) -> None:
        brains, contest = self.mind.reflection, self._contest
        stale = contest and self.project and contest.project_id != self.project.id
        if self.following or stale or not self._shown or not contest:
            self._load(None, 0)
        else:
            self._load(contest.request, self._shown.at)
        raised = brains.reflections(self.project, everywhere=self.project is None)
        if raised != self._raised:
            self._raised = raised
            self._show_reflections()
        # With no daemon running, nobody else would reflect on what this screen shows.
        if not self._reflecting and brains.pending():
            self._reflecting = True
            self.tasks.job(brains.work, self._reflected, lambda error: self._reflected(0))

    def _reflected(self, done: int) -> None:
        self._reflecting = False
        if done and self.is_current:
            self.reload()  # more may have come meanwhile

    @property
    def _contest(self) -> Contest | None:
        return self._contests[-1] if self._contests else None

    @property
    def _project_id(self) -> int | None:
        return self.project.id if self.project else None

    def _load(self, request: int | None, at: int) -> None:
        """Show round `at` of a request, by default the latest."""
        brains, before = self.mind.reflection, self._contest
        self._contests = brains.contests.up_to(self._project_id, request, HISTORY)
        contest = self._contest
        self._newer = brains.contests.count_after(self._project_id, request) if request else 0
        self._scope = self.project
        if contest and contest.project_id and not self.project:
            self._scope = Projects(self.mind.store).get(contest.project_id)
        society, self._warning = brains.steering.society(self._scope)
        tuning = brains.steering.tuning(self._scope.id if self._scope else None)
        trace = Traces(self.mind.store).get(contest.request) if contest else None
        self._shown = ShownRound(society, tuning, contest, trace)
        if contest and contest != before and (left := contest.time + IDLE_AFTER - time.time()) > 0:
            self.set_timer(min(left, IDLE_AFTER) + 0.1, self.show_bar)
        self._show_round(at)

    # Drawing

    def _show_round(self, at: int) -> None:
        if self._shown is None:
            return
        rounds = len(self._contest.rounds) if self._contest else 0
        shown = self._shown = replace(self._shown, at=max(0, min(at, rounds - 1)))
        title = "Competition"
        if shown.played:
            title = f"Round {shown.at + 1} of {rounds}, for {shown.played.free:,} B"
        self.agencies.set_titles(title)
        self.agencies.show(standings(shown.society, self._contests, shown.at))
        self.agencies.border_subtitle = None
        self.rounds.show(partial(views.round_lines, shown, self.navigator.link))
        self.rounds.set_titles("Coalitions", views.setting(shown))
        self.show_bar()

    def show_bar(self) -> None:
        contest, now = self._contest, time.time()
        if not self.following:
            state = (f"PAUSED (+{self._newer} new)" if self._newer else "PAUSED", f"bold {WARN}")
        elif contest and now - contest.time < IDLE_AFTER:
            state = ("LIVE", f"bold {GOOD}")
        else:
            state = ("IDLE", f"bold {MUTED}")
        parts: BarParts = [state]
        if self._warning:
            parts = [state, "  ", line(self._warning, WARN)]
        elif contest and self._shown and self._shown.trace:
            request = self._shown.trace.request
            where = f" in {self._scope.name}" if self._scope and not self.project else ""
            parts = [
                state,
                "  ",
                self.navigator.link((request.id, ID), request.id),
                (f"  {when(contest.time, now)}  {request.client}{where}  ", MUTED),
                line(request.action) if request.action else ("the standing rules", MUTED),
            ]
        self.bar.show(parts)

    def _show_reflections(self) -> None:
        rows = reflection_rows(self._raised, self.app.size.width - 5, time.time())
        # The cursor is what `a` applies, so it leaves only a reflection that needs no answer.
        chosen, cursor = self.reflections.current, None
        if not chosen or not (self.reflections.has_focus or chosen.reflection.needs_decision):
            cursor = next((at for at, row in enumerate(rows) if row.reflection.needs_decision), 0)
        self.reflections.show(rows, cursor=cursor)
        self.show_hints()

    def _show_detail(self) -> None:
        waiting = sum(each.needs_decision for each in self._raised)
        self.reflections.set_titles("Reflections", f"{waiting} awaiting you" if waiting else "")
        shown, standing, chosen = self._shown, self.agencies.current, self.reflections.current
        if self._about_reflection and chosen:
            reflection = chosen.reflection
            self.detail.show(
                partial(reflection_lines, self, reflection),
                title=f"{reflection.id}, {reflection.finding.concern.brain}-brain",
                subject=reflection.id,
            )
        elif shown and standing:
            self.detail.show(
                lambda width, _: views.agency_lines(shown, standing, self.navigator.link, width),
                title=standing.agency,
                subject=standing.agency,
            )

    def on_resize(self) -> None:
        if self._shown:
            self._show_reflections()

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        if not self.detail.has_focus:
            self._about_reflection = self.reflections.has_focus
            self._show_detail()

    # Moving

    def current_id(self) -> str | None:
        if self._about_reflection and self.reflections.current:
            return self.reflections.current.reflection.id
        return Prefix.REQUEST.of(self._contest.request) if self._contest else None

    def reveal(self, id: str) -> None:
        prefix, number = parse(id)
        if prefix is Prefix.KLINE:
            controls.show_kline(self, self.mind.reflection.klines.get(id))
        elif prefix is Prefix.REQUEST:
            contest = self.mind.reflection.contests.get(number)
            if contest is None or self._project_id not in (None, contest.project_id):
                raise Refused(f"This project has no competition on record for {id}.")
            self._pause()
            self._load(number, 0)
        elif prefix is Prefix.REFLECTION:
            if not self.reflections.select((number, 0)):
                raise Refused(f"{id} is not among the reflections of this project.")
            self.set_focus(self.reflections)

    def _pause(self) -> None:
        self.following = False
        self.show_bar()
        self.show_hints()

    def action_move(self, by: int) -> None:
        if self._contest and not self.reflections.has_focus:
            self._pause()
        self.panes.action_move(by)
        self.show_hints()

    def action_follow(self) -> None:
        self.following = not self.following
        self.say("Following." if self.following else "Paused. New requests are counted.")
        self.reload()
        self.show_hints()

    def require_step(self, by: int) -> None:
        rounds = self._watched().rounds
        if not (self._shown and 0 <= self._shown.at + by < len(rounds)):
            self.require_request(by)

    def action_step(self, by: int) -> None:
        contest, shown = self._watched(), self._shown
        assert shown is not None
        self._pause()
        if 0 <= shown.at + by < len(contest.rounds):
            self._show_round(shown.at + by)
        else:
            self._to_neighbour(by, last_round=by < 0)

    def require_request(self, by: int) -> Contest:
        request = self._watched().request
        if by > 0:
            other = self.mind.reflection.contests.after(self._project_id, request)
        else:
            other = self._contests[-2] if len(self._contests) > 1 else None
        if other is None:
            raise Refused(f"That is the {'latest' if by > 0 else 'earliest'} on record.")
        return other

    def action_request(self, by: int) -> None:
        self._pause()
        self._to_neighbour(by, last_round=False)

    def _to_neighbour(self, by: int, *, last_round: bool) -> None:
        other = self.require_request(by)
        self._load(other.request, len(other.rounds) if last_round else 0)

    def _watched(self) -> Contest:
        if self._contest is None:
            raise Refused(f"No request yet. Press {self.key_for('society.try')} to try an action.")
        return self._contest

    def require_why(self) -> None:
        request = Prefix.REQUEST.of(self._watched().request)
        if not (self._shown and self._shown.trace):
            raise Refused(f"The trace of {request} has expired.")

    def action_why(self) -> None:
        self.controller.go("why", Prefix.REQUEST.of(self._watched().request))

    def require_open(self) -> None:
        """There is always an agency to show."""

    def action_open(self) -> None:
        shown, standing, chosen = self._shown, self.agencies.current, self.reflections.current
        if self.wide and not self.detail.has_focus:
            self.set_focus(self.detail)
        elif self._about_reflection and chosen:
            lines = partial(reflection_lines, self, chosen.reflection)
            self.dialogs.show_text(chosen.reflection.id, lines)
        elif shown and standing:
            self.dialogs.show_text(
                standing.agency,
                lambda width, _: views.agency_lines(shown, standing, self.navigator.link, width),
            )

    # Changing

    def action_try(self) -> None:
        scope = self._scope or self.mind.project()

        def request(action: str) -> str | None:
            return self.mind.recall.context(action, scope, None, "console").request

        def watch(id: str | None) -> str:
            if id is None:
                raise Refused("The request was not recorded, so there is nothing to watch.")
            self.reveal(id)
            rounds = count(len(self._watched().rounds), "round")
            keys = f"{self.key_for('next')} steps, {self.key_for('society.follow')} follows again"
            return f"{id} took {rounds}; no client received it. {keys}."

        self.dialogs.ask(
            f"Try an action in {scope.name}" if scope else "Try an action",
            lambda action: self.tasks.write(partial(request, action), watch),
            body="What a person might ask a client to do, such as: fix the flaky checkout test",
        )

    def require_apply(self) -> None:
        self.mind.reflection.require_applicable(self._chosen())

    def action_apply(self) -> None:
        reflections.apply(self, self._chosen())

    def require_dismiss_reflection(self) -> None:
        self.mind.reflection.require_open(self._chosen())

    def action_dismiss_reflection(self) -> None:
        reflections.dismiss(self, self._chosen())

    def _chosen(self) -> Reflection:
        if self.reflections.current is None:
            raise Refused("There is no reflection to answer.")
        return self.reflections.current.reflection

    def action_strength(self) -> None:
        if self._shown:
            controls.adjust(self, self._scope, self._shown, self.agencies.current)

    def action_room(self) -> None:
        if self._shown:
            controls.set_room(self, self._scope, self._shown)

    def action_klines(self) -> None:
        controls.list_klines(self, self._scope)

    def action_reset(self) -> None:
        reflections.change(self, partial(self.mind.reflection.steering.reset, self._scope, HUMAN))
