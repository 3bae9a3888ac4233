"""Why: each request for context, read from the trace that was stored when it was answered."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType

from mind_tui import styles
from mind_tui.domain.context import Context, Decision, MemoryType, Request, Trace
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import HUMAN, Kind, Seen
from mind_tui.errors import MindError, NotFound, Refused
from mind_tui.screens.base import ConsoleScreen, Hints
from mind_tui.screens.dialogs.prompts import Entry, matching
from mind_tui.screens.shell.keys import Command, key
from mind_tui.screens.shell.paged import Paged
from mind_tui.screens.shell.panes import Detail, Rows, Stack
from mind_tui.screens.shell.text import ID, MUTED, line, text, wrap
from mind_tui.screens.why import reason, rows
from mind_tui.screens.why.rows import Row

_LISTED = 200


class WhyScreen(ConsoleScreen):
    CSS_PATH = styles.sheet("why")
    ABOUT = (
        "What each client was given and what it was not, as recorded at the time. "
        "Undo cannot recall what was already sent."
    )
    FILTER_HINT = "a client, words of the action, or an id that was sent"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("open", "enter", "enter", "open", "Open the item where it lives"),
        key("next", "],right", "step(1)", "later", "Next request, later in time"),
        key("previous", "[,left", "step(-1)", "earlier", "Previous request"),
        key("why.budget", "b", "budget", "budget", "Try another budget, without saving"),
        key("why.output", "o", "output", "exact text", "Show the exact text sent"),
        key("why.ask", "W", "ask", "why not", "Ask why any belief was not sent"),
        key("why.requests", "l", "requests", "requests", "Pick a request from the list"),
        key("why.where", "w", "where", "who got it", "Every session that received the item"),
        key("why.edit", "e", "edit", "edit", "Edit the belief"),
        key("why.retire", "x", "retire", "retire", "Retire the belief"),
    ]
    COMMANDS_WITHOUT_KEYS = (Command("contest", "Show this request's competition in Society"),)

    def __init__(self) -> None:
        super().__init__()
        self.items: Rows[Row] = Rows(
            "Items",
            rows.item_row,
            identify=lambda row: row if isinstance(row, str) else row.id,
            moved=self._explain,
            header=rows.item_header,
            selectable=lambda row: not isinstance(row, str),
            id="items",
        )
        self.requests: Rows[Request] = Rows(
            "Requests",
            rows.request_row,
            identify=lambda request: request.number,
            moved=self._turn,
            id="requests",
            classes="wide-only",
        )
        self.detail = Detail(id="reason")
        self._stored: Trace | None = None
        self._trial: Trace | None = None
        self._asked: Decision | None = None
        self._jumped_to: str | None = None

    def panes(self) -> ComposeResult:
        yield Stack(self.items, self.requests, id="lists")
        yield self.detail

    def hints(self) -> Hints:
        if self.wide:
            return [
                "previous",
                "why.budget",
                "why.output",
                "why.ask",
                "why.where",
                "why.edit",
                "why.retire",
                "undo",
            ]
        return ["why.requests", "why.budget", "why.output", "why.ask", "why.retire", "undo"]

    def reload(self) -> None:
        why, project, words = self.mind.recall.why, self.project, self.filter.split()
        total = why.count(project, words)
        # New requests arrive at the top, and do not move the cursor off the one being read.
        place = why.count(project, words, self._stored.request.number) if self._stored else 0
        self.requests.empty = "None match." if words else "None yet."
        self.requests.show(
            Paged(total, lambda offset, limit: why.requests(project, offset, limit, words)),
            cursor=place,
        )
        self.requests.entitle(f"Requests · {self.filter}" if words else "Requests")

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        self._jumped_to = self._arriving
        if self.shell.shown != self.shell.current_mode and self.requests.cursor == 0:
            self._stored = None  # whoever left on the latest request wants the latest on return

    def on_resize(self) -> None:
        self._draw_bar()

    def reveal(self, id: str) -> None:
        why = self.mind.recall.why
        prefix, number = parse(id)
        if prefix is not Prefix.REQUEST:
            self.items.select(id)
            if id == self._jumped_to:  # an undo also reveals its item, but asks for no list
                self._jumped_to = None
                self._show_deliveries(id)
            return
        request = why.trace(id).request
        if self.project and request.project_id != self.project.id:
            self.shell.switch_project(None)
        self.set_filter("")
        self.reload()
        self.requests.jump(why.count(self.project, after=number))

    def current_id(self) -> str | None:
        if self.focused is not self.requests and isinstance(self.items.current, Decision):
            return self.items.current.id
        return self._stored.request.id if self._stored else None

    def back(self) -> bool:
        if self._trial is None and self._asked is None:
            return False
        self._trial = self._asked = None
        self.say("")
        self._list()
        return True

    def action_open(self) -> None:
        if self.focused is self.requests:
            self.set_focus(self.items)
        else:
            self.go_to(self._decision().id)

    def action_step(self, by: int) -> None:
        self._shown()
        if self.requests.at(self.requests.cursor - by) is None:
            raise Refused(f"This is the {'latest' if by > 0 else 'earliest'} request.")
        self.requests.move(-by)

    def action_budget(self) -> None:
        shown = self._shown().request
        request = self._stored.request if self._stored else shown
        recall = self.mind.recall

        def arrived(context: Context) -> str | None:
            if self._stored is None or self._stored.request != request:
                return None
            tried = replace(context.trace.request, number=request.number)
            self._trial = recall.why.readable(replace(context.trace, request=tried))
            self._asked = None
            self._list()
            return (
                f"At {tried.budget:,} B, on today's memory: {tried.sent} in, against "
                f"{request.sent}. Not saved; {self.key_for('back')} returns."
            )

        def attempt(typed: str) -> None:
            digits = typed.lower().replace(",", "").replace("_", "").rstrip(" b").strip()
            if not (digits.isascii() and digits.isdigit() and len(digits) < 12):
                raise MindError(f"A budget is a number of bytes, not {typed!r}.")
            project = recall.why.project_of(request)
            self.shell.read("why", partial(recall.retry, request, project, int(digits)), arrived)

        self.ask("Try a budget, in bytes", attempt, body=f"Now {shown.budget:,}. Nothing is saved.")

    def action_output(self) -> None:
        trace = self._shown()
        verb = "would send" if self._trial else "sent"
        self.show_text(
            f"Exactly what {trace.request.id} {verb}: {trace.request.used:,} bytes",
            lambda width, _: wrap(trace.text or ("Nothing at all.", MUTED), width),
        )

    def action_ask(self) -> None:
        trace, recall = self._shown(), self.mind.recall
        project = recall.why.project_of(trace.request)

        def answer(id: str) -> None:
            self._asked = recall.why.decision(trace, id)
            self._list()
            self.items.select(self._asked.id)

        def find(query: str) -> list[Entry]:
            try:
                named = recall.why.decision(trace, query)
                found = [(named.id, named.words)]
            except NotFound:
                types = (MemoryType.BELIEF, MemoryType.SKILL)
                search = partial(recall.search, query, project, 30, types=types, prefix=True)
                hits = search() or search(everywhere=True)  # "another project's" is an answer too
                latest = [] if query.strip() else self.mind.beliefs.find("", project, limit=30)
                found = [(hit.id, hit.text) for hit in hits] + [(i.id, i.text) for i in latest]
            return [
                Entry(text((f"{id} ", ID), line(words)), partial(answer, id)) for id, words in found
            ]

        self.pick(f"Why was it not in {trace.request.id}?", find, "an id, or some of its words")

    def action_requests(self) -> None:
        self._shown()
        width = min(self.app.size.width - 14, 70)

        def find(query: str) -> list[Entry]:
            found = self.mind.recall.why.requests(self.project, 0, _LISTED, query.split())
            return [
                Entry(rows.request_row(each, width), partial(self.reveal, each.id))
                for each in found
            ]

        self.pick("Requests", find, self.FILTER_HINT)

    def action_where(self) -> None:
        self._show_deliveries(self._decision().id)

    def action_edit(self) -> None:
        from mind_tui.screens.beliefs.editing import edit_belief

        edit_belief(self, self._belief("edited"))

    def action_retire(self) -> None:
        decision = self._decision()
        item = self.mind.beliefs.get(self._belief("retired"))
        if item.kind is Kind.SKILL:
            raise Refused(f"A skill is retired on Skills: {self.key_for('open')} goes there.")
        if decision.revision not in (0, item.revision):
            raise Refused(
                f"{item.id} was edited since; {self.key_for('open')} shows it as it is now."
            )
        self.shell.write(
            lambda: self.mind.beliefs.retire(Seen.of(item), HUMAN),
            lambda _: self.undoable(f"Retired {item.id}. What was already sent stays sent."),
        )

    def action_contest(self) -> None:
        self.go("society", self._shown().request.id)

    def _show_deliveries(self, id: str) -> None:
        sent, days = self.mind.recall.why.deliveries(id), self.mind.config.trace_days
        if not sent:
            raise Refused(f"{id} has not been sent to any client in the last {days} days.")

        def visit(request: Request) -> None:
            self.reveal(request.id)
            self.items.select(id)

        width = min(self.app.size.width - 14, 70)
        entries = [
            Entry(rows.delivery_row(each, width), partial(visit, each.request)) for each in sent
        ]
        self.pick(
            f"Where {id} was sent", partial(matching, entries), "a client, a session, or words"
        )

    def _shown(self) -> Trace:
        if (trace := self._trial or self._stored) is None:
            raise Refused("No request has been made yet.")
        return trace

    def _decision(self) -> Decision:
        self._shown()
        if not isinstance(self.items.current, Decision):
            raise Refused("This request considered nothing.")
        return self.items.current

    def _belief(self, verb: str) -> str:
        if (id := self._decision().id).startswith(Prefix.EPISODE):
            raise Refused(f"An episode is a record of what happened, and cannot be {verb}.")
        return id

    def _turn(self) -> None:
        """Show the request under the cursor."""
        request = self.requests.current
        is_same = (
            request is not None and self._stored is not None and self._stored.request == request
        )
        try:
            self._stored = self.mind.recall.why.trace(request.id) if request else None
        except NotFound:  # it expired a moment ago
            self._stored = None
        if not is_same:
            self._trial = self._asked = None
        self._list(cursor=None if is_same else 0)

    def _list(self, cursor: int | None = None) -> None:
        trace = self._trial or self._stored
        if trace is not None:
            self.items.empty = (
                "Nothing bore on this action and there are no standing rules, so nothing was sent."
            )
        elif self.filter:
            self.items.empty = f"No request matches. {self.key_for('back')} clears the filter."
        else:
            self.items.empty = (
                "Each request for context appears here, with what went in and what stayed out.\n\n"
                'Make one with `mind context "add a migration"`, or connect a client with '
                "`mind connect claude-code`."
            )
        title = rows.summary(trace) if trace else "Items"
        if trace and self.filter and not self.wide:  # the filter's field hides the bar
            title = f"{trace.request.id} {trace.request.client} · {title}"
        self.items.entitle(title)
        self.items.show(rows.listed(trace, self._asked) if trace else [], cursor=cursor)
        self.set_vacant(not self.items.length)
        self._draw_bar()

    def _draw_bar(self) -> None:
        if (trace := self._trial or self._stored) is None:
            self.bar.show([("No requests", MUTED)])
            return
        width = self.app.size.width
        gauge = rows.gauge(trace.request, width)
        room = width - gauge.cell_length - 5
        self.bar.show([rows.headline(trace.request, self._trial is not None, room)], [gauge])

    def _explain(self) -> None:
        trace, decision = self._trial or self._stored, self.items.current
        if trace is None or not isinstance(decision, Decision):
            self.detail.show(lambda width, height: (), title="Why")
            return
        why = self.mind.recall.why
        since = "" if self._trial else why.since(decision, trace.request)
        self.detail.show(
            partial(reason.lines, decision, trace.request, since, why.deliveries(decision.id)),
            title=reason.title(decision),
            subject=(trace.request.number, decision.id),
        )
