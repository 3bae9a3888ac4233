"""Why: each request for context, read from the trace that was stored when it was answered."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType

from mind_tui import styles
from mind_tui.admin import feedback
from mind_tui.beliefs import rules
from mind_tui.domain.context import Context, Decision, MemoryType, Request, Trace
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import HUMAN, Item, Kind, Seen
from mind_tui.errors import MindError, NotFound, Refused
from mind_tui.recall.context.why import RequestFeedback
from mind_tui.screens import episode_mute
from mind_tui.screens.base import ConsoleScreen, Hints
from mind_tui.screens.dialogs.prompts import PickerEntry, matching
from mind_tui.screens.keys import PaletteCommand, key
from mind_tui.screens.text import ID, MUTED, line, text, wrap
from mind_tui.screens.why import reason, rows
from mind_tui.screens.why.rows import DecisionLine
from mind_tui.screens.widgets.paged import Paged
from mind_tui.screens.widgets.panes import RowList, Stack, TextPane
from mind_tui.store.episodes import Episodes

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

    def __init__(self) -> None:
        super().__init__()
        self.items: RowList[DecisionLine] = RowList(
            "Items",
            lambda row, width: rows.item_row(row, self._remarks, width),
            identify=lambda row: row if isinstance(row, str) else row.id,
            moved=self._explain,
            header=rows.item_header,
            selectable=lambda row: not isinstance(row, str),
            id="items",
        )
        self.requests: RowList[Request] = RowList(
            "Requests",
            rows.request_row,
            identify=lambda request: request.number,
            moved=self._turn,
            id="requests",
            classes="wide-only",
        )
        self.detail = TextPane(id="reason")
        self._stored: Trace | None = None
        self._trial: Trace | None = None
        self._asked: Decision | None = None
        self._jumped_to: str | None = None
        self._remarks = RequestFeedback()

    def panes(self) -> ComposeResult:
        yield Stack(self.items, self.requests, id="lists")
        yield self.detail

    def hints(self) -> Hints:
        id, remarks = self._item_id, self._remarks
        mute = episode_mute.hint(self, id)
        unhelpful = ("why.unhelpful", "take back" if id in remarks.unhelpful else "no help")
        silent = self._stored and not self._stored.request.sent
        return [
            *(["previous", "next"] if self.wide else ["why.requests"]),
            *(["why.earlier"] if silent else []),
            *("why.day", mute, unhelpful, "why.retire", "undo", "why.ask", "why.output"),
            *("why.budget", "why.edit", "why.where", "open"),
        ]

    @property
    def _item_id(self) -> str | None:
        return row.id if isinstance(row := self.items.current, Decision) else None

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

    def require_open(self) -> None:
        if self.focused is not self.requests:
            self.require_reachable(self._decision().id)

    def action_open(self) -> None:
        if self.focused is self.requests:
            self.set_focus(self.items)
        else:
            self.go_to(self._decision().id)

    def require_step(self, by: int) -> None:
        self._shown()
        if self.requests.at(self.requests.cursor - by) is None:
            raise Refused(f"This is the {'latest' if by > 0 else 'earliest'} request.")

    def action_step(self, by: int) -> None:
        self.requests.move(-by)

    def require_sending(self, by: int) -> int:
        why, start = self.mind.recall.why, self._shown().request
        number = why.next_sending(self.project, self.filter.split(), start, later=by > 0)
        if number is None:
            raise Refused(f"No {'later' if by > 0 else 'earlier'} request sent anything.")
        return number

    def action_sending(self, by: int) -> None:
        words, number = self.filter.split(), self.require_sending(by)
        self.requests.jump(self.mind.recall.why.count(self.project, words, after=number))

    def require_day(self) -> None:
        project = self.project.id if self.project else None
        if self._stored is None and not Episodes(self.mind.store).page(project, 0, 1):
            raise Refused("There is no session yet. `mind import` reads past ones.")

    def action_day(self) -> None:
        from mind_tui.screens.why.day import DayDialog, first_day

        request = self._stored.request if self._stored else None
        self.shell.open(DayDialog(first_day(self.shell, request), request, self.go_to))

    def require_mute(self) -> str:
        return episode_mute.require_episode(self, self._decision().id)

    def action_mute(self) -> None:
        episode_mute.toggle(self, self.require_mute())

    def require_unhelpful(self) -> str:
        if self._trial:
            raise Refused(f"This was only tried, not sent. {self.key_for('back')} returns.")
        return feedback.require_sent(self.mind, self._shown(), self._decision().id)

    def action_unhelpful(self) -> None:
        id, request = self.require_unhelpful(), self._shown().request.id
        change: Callable[..., object] = feedback.mark_unhelpful
        if id in self._remarks.unhelpful:
            change, said = feedback.take_back, f"Took back that {id} did not help."
        elif feedback.is_sent_regardless(self.mind, id):
            said = f"Noted. {id} is a standing rule, so it is sent until you retire it."
        else:
            said = f"Noted: prompts like this one will not get {id}."
        work = partial(change, self.mind, id, request, None, HUMAN)
        self.shell.write(work, lambda _: self.undoable(said))

    def require_budget(self) -> None:
        self._shown()

    require_ask = require_requests = require_contest = require_output = require_budget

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

        def find(query: str) -> list[PickerEntry]:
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
                PickerEntry(text((f"{id} ", ID), line(words)), partial(answer, id))
                for id, words in found
            ]

        self.pick(f"Why was it not in {trace.request.id}?", find, "an id, or some of its words")

    def action_requests(self) -> None:
        width = min(self.app.size.width - 14, 70)

        def find(query: str) -> list[PickerEntry]:
            found = self.mind.recall.why.requests(self.project, 0, _LISTED, query.split())
            return [
                PickerEntry(rows.request_row(each, width), partial(self.reveal, each.id))
                for each in found
            ]

        self.pick("Requests", find, self.FILTER_HINT)

    def require_where(self) -> None:
        self.mind.recall.why.require_delivered(self._decision().id, self.mind.config.trace_days)

    def action_where(self) -> None:
        self._show_deliveries(self._decision().id)

    def require_edit(self) -> Item:
        return self._belief("edited")

    def action_edit(self) -> None:
        from mind_tui.screens.beliefs.editing import edit_belief

        edit_belief(self, self.require_edit().id)

    def require_retire(self) -> Item:
        item = self._belief("retired")
        rules.require_live(item, "retire")
        if self._decision().revision not in (0, item.revision):
            raise Refused(
                f"{item.id} was edited since; {self.key_for('open')} shows it as it is now."
            )
        return item

    def action_retire(self) -> None:
        item = self.require_retire()
        self.shell.write(
            lambda: self.mind.beliefs.verdicts.retire(Seen.of(item), HUMAN),
            lambda _: self.undoable(f"Retired {item.id}. What was already sent stays sent."),
        )

    def action_contest(self) -> None:
        self.go("society", self._shown().request.id)

    def _show_deliveries(self, id: str) -> None:
        self.mind.recall.why.require_delivered(id, self.mind.config.trace_days)
        sent = self.mind.recall.why.deliveries(id)

        def visit(request: Request) -> None:
            self.reveal(request.id)
            self.items.select(id)

        width = min(self.app.size.width - 14, 70)
        entries = [
            PickerEntry(rows.delivery_row(each, width), partial(visit, each.request))
            for each in sent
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

    def _belief(self, verb: str) -> Item:
        if (id := self._decision().id).startswith(Prefix.EPISODE):
            raise Refused(
                f"An episode is a record of what happened, and cannot be {verb}. "
                f"{self.key_for('episode.mute')} mutes it."
            )
        if (item := self.mind.beliefs.get(id)).kind is Kind.SKILL:
            raise Refused(f"A skill is {verb} on Skills: {self.key_for('open')} goes there.")
        return item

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
            self.items.empty = rows.silence(trace.request, self.key_for("why.ask"))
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
        listed = rows.listed(trace, self._asked) if trace else []
        decisions = [row for row in listed if isinstance(row, Decision)]
        why = self.mind.recall.why
        self._remarks = why.remarks(trace.request, decisions) if trace else RequestFeedback()
        self.items.show(listed, cursor=cursor)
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
        self.show_hints()
        if trace is None:
            self.detail.show(lambda width, height: (), title="Why")
            return
        if not isinstance(decision, Decision):
            self.detail.show(partial(reason.prompt_lines, trace.request), title="The prompt")
            return
        why = self.mind.recall.why
        said, sendings = why.said_of(decision.id, trace.request), why.deliveries(decision.id)
        since = "" if self._trial else why.since(decision, trace.request)
        self.detail.show(
            partial(reason.lines, decision, trace.request, since, said, sendings),
            title=reason.title(decision),
            subject=(trace.request.number, decision.id),
        )
