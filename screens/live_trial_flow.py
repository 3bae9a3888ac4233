"""One key for a trial on real sessions: it shows the plan, or offers to stop the one that runs."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from mind_tui.domain.items import HUMAN, Item
from mind_tui.errors import MindError
from mind_tui.learning.trial_forecast import forecast
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.controller import Controller
from mind_tui.screens.dialogs.trial_preview import TrialPreview
from mind_tui.screens.keys import key
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import BLANK, WARN, PaneLine, heading, quoting, wrap
from mind_tui.skills.content import from_body
from mind_tui.skills.display import trial_line
from mind_tui.skills.live_trials import FEWEST_SESSIONS, MOST_SESSIONS, LivePlan


class LiveTrialPreview(TrialPreview):
    BINDINGS: ClassVar[list[BindingType]] = [
        *TrialPreview.BINDINGS,
        key("skills.sessions", "n", "resize", "sessions", "Set the number of sessions"),
    ]

    def __init__(
        self,
        controller: Controller,
        plan: LivePlan,
        start: Callable[[], object],
        resize: Callable[[], object],
    ) -> None:
        self._plan, self._outline, self._resize = plan, plan.outline, resize
        lines = partial(self._lines, "History: reading…")
        super().__init__(controller, f"Try {plan.item.id} in your real sessions?", lines, start)

    def show_history(self, history: str) -> None:
        if self.is_attached:
            self._reading.pane.show(partial(self._lines, history))

    def _lines(self, history: str, width: int, height: int) -> list[PaneLine]:
        content, page = from_body(self._plan.item.body), list[PaneLine]()
        page += [line for said in self._plan.cautions for line in wrap((f"! {said}", WARN), width)]
        page += [line for said in (*self._outline, history) for line in wrap(said, width)]
        page += [BLANK, heading(content.name, width), *wrap(content.trigger, width)]
        return [*page, *wrap(quoting(content.steps), width, limit=200)]

    def hints(self) -> Hints:
        start, *rest = super().hints()
        return [start, "skills.sessions", *rest]

    def action_resize(self) -> None:
        self.finish(self._resize)


class LiveTrialFlow:
    def __init__(self, screen: ConsoleScreen, item: Item) -> None:
        self._screen, self._item = screen, item
        self._trials = screen.mind.skills.live_trials

    def begin(self) -> None:
        screen, item = self._screen, self._item
        if trial := self._trials.running(item):
            screen.dialogs.choose(
                f"Trial {trial.id} of {item.id}",
                ("y", "Stop it, with no verdict", self._stop),
                body=f"It is {trial_line(trial)}.",
            )
        else:
            self._preview()

    def _preview(self, sessions: int | None = None) -> None:
        screen, plan = self._screen, self._trials.plan(self._item, sessions)
        start = partial(self._start, plan)
        preview = LiveTrialPreview(screen.controller, plan, start, self._ask_sessions)
        screen.controller.open(preview)
        screen.tasks.read(
            "skills.forecast",
            lambda: forecast(screen.mind.store, plan.item).outline(plan.design),
            preview.show_history,
        )

    def _ask_sessions(self) -> None:
        def answered(typed: str) -> None:
            if not (typed.strip().isdecimal() and len(typed) < 10):
                raise MindError("Give the number of sessions in digits, such as 30.")
            self._preview(int(typed))

        body = f"From {FEWEST_SESSIONS} to {MOST_SESSIONS}, in both arms together."
        self._screen.dialogs.ask("How many sessions?", answered, body=body)

    def _start(self, plan: LivePlan) -> None:
        def work() -> str:
            return f"{plan.item.id} is on trial ({self._trials.start(plan, HUMAN).id})."

        self._screen.tasks.write(work, self._screen.undoable)

    def _stop(self) -> None:
        def work() -> str:
            return f"Stopped {self._trials.stop(self._item, HUMAN).id}."

        self._screen.tasks.write(work, self._screen.undoable)
