"""One request's trace: what it considered, and the reason for the item under the cursor."""

from functools import partial

from mind_tui.domain.context import Decision, Request, Trace
from mind_tui.errors import NotFound, Refused
from mind_tui.recall.context.why import RequestFeedback
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.why import reason, rows
from mind_tui.screens.why.rows import DecisionLine
from mind_tui.screens.widgets.row_list import RowList
from mind_tui.screens.widgets.text_pane import TextPane


class TracePanel:
    def __init__(self, screen: ConsoleScreen) -> None:
        self._screen = screen
        self.items: RowList[DecisionLine] = RowList(
            "Items",
            lambda row, width: rows.item_row(row, self.feedback, width),
            identify=lambda row: row if isinstance(row, str) else row.id,
            header=rows.item_header,
            selectable=lambda row: not isinstance(row, str),
            id="items",
        )
        self.detail = TextPane(id="reason")
        self.stored: Trace | None = None
        self.trial: Trace | None = None
        """The same request at another budget, shown in its place."""
        self.feedback = RequestFeedback()
        self._asked: Decision | None = None
        screen.watch(self.items, "cursor", self._explain, init=False)

    @property
    def shown(self) -> Trace | None:
        return self.trial or self.stored

    @property
    def item_id(self) -> str | None:
        return row.id if isinstance(row := self.items.current, Decision) else None

    def require_shown(self) -> Trace:
        if (trace := self.shown) is None:
            raise Refused("No request has been made yet.")
        return trace

    def require_decision(self) -> Decision:
        self.require_shown()
        if not isinstance(self.items.current, Decision):
            raise Refused("This request considered nothing.")
        return self.items.current

    def show(self, request: Request | None) -> None:
        is_same = request is not None and self.stored is not None and self.stored.request == request
        try:
            self.stored = self._screen.mind.recall.why.trace(request.id) if request else None
        except NotFound:  # it expired a moment ago
            self.stored = None
        if not is_same:
            self.trial = self._asked = None
        self._list(cursor=None if is_same else 0)

    def show_trial(self, trial: Trace) -> None:
        self.trial, self._asked = trial, None
        self._list()

    def show_asked(self, decision: Decision) -> None:
        """An item that the person asked about, which the request may not have considered."""
        self._asked = decision
        self._list()
        self.items.select(decision.id)

    def back(self) -> bool:
        if self.trial is None and self._asked is None:
            return False
        self.trial = self._asked = None
        self._screen.say("")
        self._list()
        return True

    def _list(self, cursor: int | None = None) -> None:
        trace = self.shown
        if trace is not None:
            self.items.empty = rows.silence(trace.request, self._screen.key_for("why.ask"))
        elif self._screen.filter.text:
            self.items.empty = (
                f"No request matches. {self._screen.key_for('back')} clears the filter."
            )
        else:
            self.items.empty = (
                "Each request for context appears here, with what went in and what stayed out.\n\n"
                'Make one with `mind context "add a migration"`, or connect a client with '
                "`mind connect claude-code`."
            )
        title = rows.summary(trace) if trace else "Items"
        if (
            trace and self._screen.filter.text and not self._screen.wide
        ):  # the filter's field hides the bar
            title = f"{trace.request.id} {trace.request.client} · {title}"
        self.items.set_titles(title)
        listed = rows.listed(trace, self._asked) if trace else []
        decisions = [row for row in listed if isinstance(row, Decision)]
        why = self._screen.mind.recall.why
        self.feedback = why.remarks(trace.request, decisions) if trace else RequestFeedback()
        self.items.show(listed, cursor=cursor)
        self._screen.panes.set_vacant(not self.items.length)
        self._screen.show_bar()

    def _explain(self) -> None:
        trace, decision = self.shown, self.items.current
        self._screen.show_hints()
        if trace is None:
            self.detail.show(lambda width, height: (), title="Why")
            return
        if not isinstance(decision, Decision):
            self.detail.show(partial(reason.prompt_lines, trace.request), title="The prompt")
            return
        why = self._screen.mind.recall.why
        said, sendings = why.said_of(decision.id, trace.request), why.deliveries(decision.id)
        since = "" if self.trial else why.since(decision, trace.request)
        self.detail.show(
            partial(reason.lines, decision, trace.request, since, said, sendings),
            title=reason.title(decision, trace.request),
            subject=(trace.request.number, decision.id),
        )
