"""The window on a day's sessions, and on what each prompt of one was sent."""

import time
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from mind_tui.domain.context import Decision, Request
from mind_tui.errors import Refused
from mind_tui.language.display import count
from mind_tui.recall.days import Attendance, Day, Prompt
from mind_tui.screens.controller import Controller
from mind_tui.screens.dialogs.base import DIALOG, Dialog
from mind_tui.screens.keys import MOVING, key
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import GOOD, ID, MUTED, TextPart, columns, joined, line, text
from mind_tui.screens.why.rows import action_of, bytes_sent
from mind_tui.screens.widgets.row_list import RowList
from mind_tui.store.projects import Projects

DAY = [
    key("open", "enter", "enter", "open", "To the prompts; then a prompt's request or episode"),
    key("next_pane", "tab", "pane", "pane", "Between the sessions and the prompts"),
    key("next", "],right", "step(1)", "later", "Next day with a session"),
    key("previous", "[,left", "step(-1)", "earlier", "Previous day with a session"),
    key("day.close", "q,D", "close", "close", "Close the window"),
]

_LINES_SHOWN = 4
_ROOMY = 90

PromptLine = Prompt | Decision | str
"""Under a prompt stand the lines that it was sent, and a string that counts the rest."""


def _first_day(controller: Controller, request: Request | None) -> Day:
    """That of the request; without one, the latest with a session."""
    day_of = partial(Day, controller.mind.store, controller.project)
    day = day_of(date.fromtimestamp(request.time) if request else date.today())
    return day_of(other) if not day.sessions and (other := day.earlier or day.later) else day


class DayDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, *MOVING, *DAY]
    AUTO_FOCUS = "#sessions"

    def __init__(
        self, controller: Controller, request: Request | None, go_to: Callable[[str], object]
    ) -> None:
        """It opens on the session and the prompt of `request`."""
        super().__init__(controller, "", classes="-large")
        self._day, self._request, self._go_to = _first_day(controller, request), request, go_to
        self._projects: dict[int | None, str] = {}
        self.sessions: RowList[Attendance] = RowList(
            "",
            self._session_row,
            identify=lambda session: (session.client, session.name),
            id="sessions",
        )
        self.prompts: RowList[PromptLine] = RowList(
            "",
            _prompt_row,
            identify=lambda row: row.id if isinstance(row, Prompt) else None,
            selectable=lambda row: isinstance(row, Prompt),
            id="prompts",
        )
        self.prompts.empty = "Nobody typed a prompt in this session on this day."
        self.watch(self.sessions, "cursor", self._show_prompts, init=False)
        self.watch(self.prompts, "cursor", self._show_lines_sent, init=False)

    def compose_contents(self) -> ComposeResult:
        yield self.sessions
        yield self.prompts

    def hints(self) -> Hints:
        row, opens = self.prompts.current, "prompts"
        if self.focused is self.prompts and isinstance(row, Prompt):
            opens = "why" if row.request else "episode"
        return [("open", opens), "next_pane", "previous", "next", "dialog.close"]

    def on_mount(self) -> None:
        if self.controller.project is None and len(known := Projects(self.mind.store).all()) > 1:
            self._projects = {project.id: project.name for project in known}
        self._show_day()
        if self._request:
            self.prompts.select(self._request.id)
        self.show_hints()

    def on_row_list_opened(self) -> None:
        self.keys.perform("enter")

    def on_descendant_focus(self) -> None:
        self.show_hints()

    def _show_day(self) -> None:
        day, sessions = self._day.date, self._day.sessions
        self.window.border_title = text(f"{day:%A} {day.day} {day:%B %Y}")
        total = sum(session.bytes_sent for session in sessions)
        self.sessions.set_titles(
            joined([count(len(sessions), "session"), f"{total:,} B sent" if total else "none sent"])
        )
        self.sessions.styles.height = max(2, len(sessions)) + 2
        own = (at for at, each in enumerate(sessions) if self._request in each.requests)
        self.sessions.show(sessions, cursor=next(own, 0))

    def _session_row(self, session: Attendance, width: int) -> Content:
        roomy, projects = width >= _ROOMY, self._projects
        branched = any(each.branch for each in self._day.sessions)
        return columns(
            width,
            ((f"{self._clock(session.started_at)}-{self._clock(session.ended_at)}", MUTED), 11),
            (line(session.client), 11),
            *[(line(projects.get(session.project_id, ""), MUTED), 10)] * bool(roomy and projects),
            *[(line(session.branch or "", ID), 20 if roomy else 12)] * branched,
            (line(session.summary), 0),
            (bytes_sent(session.bytes_sent), -9),
        )

    def _clock(self, moment: float) -> str:
        """A time on another day is left open."""
        return _clock(moment) if date.fromtimestamp(moment) == self._day.date else "  …  "

    def _show_prompts(self) -> None:
        session = self.sessions.current
        prompts = self._day.prompts(session) if session else []
        rows: list[PromptLine] = []
        for prompt in prompts:
            rows += [prompt, *prompt.sent[:_LINES_SHOWN]]
            if rest := prompt.sent[_LINES_SHOWN:]:
                rows.append(f"and {len(rest):,} more")
        self.prompts.show(rows, cursor=0)
        if session:
            typed = [each for each in prompts if not each.request or each.request.is_for_prompt]
            served, others = sum(bool(prompt.sent) for prompt in typed), len(prompts) - len(typed)
            account = f"{served:,} sent something" if session.requests else "no request on record"
            account += f", as did {count(others, 'other action')}" if others else ""
            name = line(session.name or "outside any session").truncate(20, ellipsis=True)
            self.prompts.set_titles(joined([name, count(len(typed), "prompt"), account]))

    def _show_lines_sent(self) -> None:
        prompts = self.prompts
        prompts.set_titles(subtitle="")  # it would count those lines too
        if isinstance(row := prompts.current, Prompt):
            prompts.bring_into_view(prompts.cursor + min(len(row.sent), _LINES_SHOWN + 1))
            prompts.bring_into_view(prompts.cursor)

    @property
    def _list(self) -> RowList[PromptLine] | RowList[Attendance]:
        return self.prompts if self.focused is self.prompts else self.sessions

    def action_move(self, by: int) -> None:
        self._list.move(by)

    def action_page(self, direction: int) -> None:
        self._list.move(direction * self._list.room)

    def action_edge(self, direction: int) -> None:
        self._list.move(direction * self._list.length)

    def action_pane(self) -> None:
        self.set_focus(self.sessions if self.focused is self.prompts else self.prompts)

    def require_step(self, by: int) -> date:
        if (other := self._day.later if by > 0 else self._day.earlier) is None:
            raise Refused(f"This is the {'latest' if by > 0 else 'earliest'} day with a session.")
        return other

    def action_step(self, by: int) -> None:
        self._day = Day(self.mind.store, self.controller.project, self.require_step(by))
        self._show_day()
        self.set_focus(self.sessions)

    def require_enter(self) -> Prompt:
        if not isinstance(row := self.prompts.current, Prompt):
            raise Refused("This session has no prompt on this day.")
        return row

    def action_enter(self) -> None:
        if self.focused is self.sessions:
            self.set_focus(self.prompts)
        else:  # an episode opens over this window, and a request in place of it
            self._go_to(self.require_enter().id)


def _clock(moment: float) -> str:
    return time.strftime("%H:%M", time.localtime(moment))


def _prompt_row(row: PromptLine, width: int) -> Content:
    if isinstance(row, str):
        return text((row, MUTED)).pad_left(17)
    if isinstance(row, Decision):
        return columns(width, ("", 12), (("in", GOOD), 3), (line(row.line, MUTED), 0))
    words: TextPart = action_of(row.request) if row.request else line(row.text)
    return columns(
        width,
        ((_clock(row.time), MUTED), 5),
        ((row.id if row.request else "", ID), 6),
        (text(("subagent: " if row.aside else "", MUTED), words), 0),
        (bytes_sent(row.request.used) if row.request else "", -9),
    )
