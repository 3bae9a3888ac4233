"""Why: each request for context, read from the trace that was stored when it was answered."""

from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType

from mind_tui.domain.context import Decision, Request
from mind_tui.domain.ids import Prefix, parse
from mind_tui.errors import Refused
from mind_tui.screens import episode_mute
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.controller import Controller
from mind_tui.screens.keys import PaletteCommand, key
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import MUTED
from mind_tui.screens.why import rows
from mind_tui.screens.why.actions import RequestQuestions, SentItemActions
from mind_tui.screens.why.trace_panel import TracePanel
from mind_tui.screens.widgets.bars import TextBar
from mind_tui.screens.widgets.paged import Paged
from mind_tui.screens.widgets.pane_area import Stack
from mind_tui.screens.widgets.row_list import RowList
from mind_tui.screens.widgets.search_list import PickerEntry, matching
from mind_tui.store.episodes import Episodes

_LISTED = 200


class WhyScreen(ConsoleScreen):
    ABOUT = (
        "What each client was given and what it was not, as recorded at the time. "
        "Undo cannot recall what was already sent."
    )
    FILTER_HINT = "a client, words of the action, or an id that was sent"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("open", "enter", "enter", "open", "Open the item where it lives"),
        key("next", "],right", "step(1)", "later", "Next request, later in time"),
        key("previous", "[,left", "step(-1)", "earlier", "Previous request"),
        key("why.later", "}", "sending(1)", "later sent", "Next request that sent something"),
        key("why.earlier", "{", "sending(-1)", "last sent", "Previous request that sent something"),
        key("why.day", "D", "day", "sessions", "A day's sessions, and what each was sent"),
        episode_mute.MUTE,
        key(
            "why.unhelpful", "!", "unhelpful", "no help", "It did not help here; or take that back"
        ),
        key("why.budget", "b", "budget", "budget", "Try another budget, without saving"),
        key("why.output", "o", "output", "exact text", "Show the exact text sent"),
        key("why.ask", "W", "ask", "why not", "Ask why any belief was not sent"),
        key("why.requests", "l", "requests", "requests", "Pick a request from the list"),
        key("why.where", "w", "where", "who got it", "Every session that received the item"),
        key("why.edit", "e", "edit", "edit", "Edit the belief"),
        key("why.retire", "x", "retire", "retire", "Retire the belief"),
    ]
    COMMANDS_WITHOUT_KEYS = (
        PaletteCommand("contest", "Show this request's competition in Society"),
    )

    def __init__(self, controller: Controller) -> None:
        self.bar = TextBar(id="bar")
        super().__init__(controller, "why", self.bar)
        self.trace = TracePanel(self)
        self.requests: RowList[Request] = RowList(
            "Requests",
            rows.request_row,
            identify=lambda request: request.number,
            id="requests",
            classes="wide-only",
        )
        self._jumped_to: str | None = None
        self.keys.delegate_to(SentItemActions(self, self.trace), RequestQuestions(self, self.trace))
        self.watch(self.requests, "cursor", self._show_request, init=False)

    def compose_panes(self) -> ComposeResult:
        yield Stack(self.trace.items, self.requests, id="lists")
        yield self.trace.detail

    def hints(self) -> Hints:
        id, remarks = self.trace.item_id, self.trace.feedback
        mute = episode_mute.hint(self, id)
        unhelpful = ("why.unhelpful", "take back" if id in remarks.unhelpful else "no help")
        silent = self.trace.stored and not self.trace.stored.request.sent
        return [
            *(["previous", "next"] if self.wide else ["why.requests"]),
            *(["why.earlier"] if silent else []),
            *("why.day", mute, unhelpful, "why.retire", "undo", "why.ask", "why.output"),
            *("why.budget", "why.edit", "why.where", "open"),
        ]

    def reload(self) -> None:
        why, project, words = self.mind.recall.why, self.project, self.filter.text.split()
        total = why.count(project, words)
        # New requests arrive at the top, and do not move the cursor off the one being read.
        stored = self.trace.stored
        place = why.count(project, words, stored.request.number) if stored else 0
        self.requests.empty = "None match." if words else "None yet."
        self.requests.show(
            Paged(total, lambda offset, limit: why.requests(project, offset, limit, words)),
            cursor=place,
        )
        self.requests.set_titles(f"Requests · {self.filter.text}" if words else "Requests")

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        self._jumped_to = self.controller.arriving
        # Whoever left on the latest request wants the latest on return.
        if self.controller.current != self.name and self.requests.cursor == 0:
            self.trace.stored = None

    def show_bar(self) -> None:
        if (trace := self.trace.shown) is None:
            self.bar.show([("No requests", MUTED)])
            return
        width = self.app.size.width
        gauge = rows.gauge(trace.request, width)
        room = width - gauge.cell_length - 5
        self.bar.show([rows.headline(trace.request, self.trace.trial is not None, room)], [gauge])

    def _show_request(self) -> None:
        self.trace.show(self.requests.current)

    def reveal(self, id: str) -> None:
        why = self.mind.recall.why
        prefix, number = parse(id)
        if prefix is not Prefix.REQUEST:
            self.trace.items.select(id)
            if id == self._jumped_to:  # an undo also reveals its item, but asks for no list
                self._jumped_to = None
                self._show_deliveries(id)
            return
        request = why.trace(id).request
        if self.project and request.project_id != self.project.id:
            self.controller.switch_project(None)
        self.filter.apply("")
        self.reload()
        self.requests.jump(why.count(self.project, after=number))

    def current_id(self) -> str | None:
        if self.focused is not self.requests and isinstance(self.trace.items.current, Decision):
            return self.trace.items.current.id
        return self.trace.stored.request.id if self.trace.stored else None

    def back(self) -> bool:
        return self.trace.back()

    def require_open(self) -> None:
        if self.focused is not self.requests:
            self.navigator.require_reachable(self.trace.require_decision().id)

    def action_open(self) -> None:
        if self.focused is self.requests:
            self.set_focus(self.trace.items)
        else:
            self.navigator.go_to(self.trace.require_decision().id)

    def require_step(self, by: int) -> None:
        self.trace.require_shown()
        if self.requests.at(self.requests.cursor - by) is None:
            raise Refused(f"This is the {'latest' if by > 0 else 'earliest'} request.")

    def action_step(self, by: int) -> None:
        self.requests.move(-by)

    def require_sending(self, by: int) -> int:
        why, start = self.mind.recall.why, self.trace.require_shown().request
        number = why.next_sending(self.project, self.filter.text.split(), start, later=by > 0)
        if number is None:
            raise Refused(f"No {'later' if by > 0 else 'earlier'} request sent anything.")
        return number

    def action_sending(self, by: int) -> None:
        words, number = self.filter.text.split(), self.require_sending(by)
        self.requests.jump(self.mind.recall.why.count(self.project, words, after=number))

    def require_day(self) -> None:
        project = self.project.id if self.project else None
        if self.trace.stored is None and not Episodes(self.mind.store).page(project, 0, 1):
            raise Refused("There is no session yet. `mind import` reads past ones.")

    def action_day(self) -> None:
        from mind_tui.screens.why.day import DayDialog

        request = self.trace.stored.request if self.trace.stored else None
        self.controller.open(DayDialog(self.controller, request, self.navigator.go_to))

    def require_requests(self) -> None:
        self.trace.require_shown()

    def require_contest(self) -> None:
        if not (request := self.trace.require_shown().request).is_for_prompt:
            raise Refused(f"{request.id} did not answer a prompt. Society shows only those.")

    def action_requests(self) -> None:
        width = min(self.app.size.width - 14, 70)

        def find(query: str) -> list[PickerEntry]:
            found = self.mind.recall.why.requests(self.project, 0, _LISTED, query.split())
            return [
                PickerEntry(rows.request_row(each, width), partial(self.reveal, each.id))
                for each in found
            ]

        self.dialogs.pick("Requests", find, self.FILTER_HINT)

    def require_where(self) -> None:
        self.mind.recall.why.require_delivered(
            self.trace.require_decision().id, self.mind.config.trace_days
        )

    def action_where(self) -> None:
        self._show_deliveries(self.trace.require_decision().id)

    def action_contest(self) -> None:
        self.controller.go("society", self.trace.require_shown().request.id)

    def _show_deliveries(self, id: str) -> None:
        self.mind.recall.why.require_delivered(id, self.mind.config.trace_days)
        sent = self.mind.recall.why.deliveries(id)

        def visit(request: Request) -> None:
            self.reveal(request.id)
            self.trace.items.select(id)

        width = min(self.app.size.width - 14, 70)
        entries = [
            PickerEntry(rows.delivery_row(each, width), partial(visit, each.request))
            for each in sent
        ]
        self.dialogs.pick(
            f"Where {id} was sent", partial(matching, entries), "a client, a session, or words"
        )
