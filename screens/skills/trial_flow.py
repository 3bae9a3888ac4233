"""Starting a trial: which tasks, which runner, what that will run, and then its progress."""

import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from mind_tui.domain.items import HUMAN, Item
from mind_tui.domain.skills import Arm, Task, Trial
from mind_tui.errors import MindError
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.dialog_opener import ChoiceSpec
from mind_tui.screens.dialogs.editor import EditForm, EditorDraft
from mind_tui.screens.dialogs.trial_preview import TrialPreview
from mind_tui.screens.text import BLANK, WARN, PaneLine, heading, wrap
from mind_tui.skills.drafting import HEADING
from mind_tui.skills.gate import result_of
from mind_tui.skills.harness import TrialProgress
from mind_tui.skills.plan import lacks_a_secret, task_lines
from mind_tui.skills.runners import PRESETS
from mind_tui.skills.tasks import parse_tasks, read_tasks, render_tasks
from mind_tui.skills.trials import TrialPlan

_BLANK_TASK = '[[task]]\nname = ""\nprompt = ""\ncheck = ""\n'
_STOPPING_SECONDS = 10


class TrialFlow:
    def __init__(self, screen: ConsoleScreen) -> None:
        self._screen = screen
        self._trials = screen.mind.skills.trials
        self._cancel, self._ended = threading.Event(), threading.Event()
        self.running: Item | None = None
        self.progress = (0, 0)

    def begin(self, item: Item, earlier: Sequence[Trial]) -> None:
        screen = self._screen
        if self.running:
            screen.dialogs.choose(
                f"The trial of {self.running.id} is running",
                ("y", "Stop it; finished runs are kept, and it can be resumed", self._cancel.set),
            )
            return
        repeatable = [trial for trial in earlier if not lacks_a_secret(trial.spec)]
        self._item, self._last = item, repeatable[-1] if repeatable else None
        self._project = self._trials.project_for(item, screen.project)
        choices: list[ChoiceSpec] = []
        if stopped := self._trials.unfinished(item):
            choices.append(("c", f"Continue {stopped.id}", self._resume))
        if self._last:
            again = partial(self._choose_runner, self._last.spec.tasks)
            choices.append(("l", f"The same as last time ({self._last.id})", again))
        choices += [
            ("d", "Draft them from recorded episodes", self._draft),
            ("w", "Write them here", partial(self._write, _BLANK_TASK)),
            (
                "f",
                "Read them from a tasks file",
                partial(screen.dialogs.ask, "Tasks file", self._read),
            ),
        ]
        screen.dialogs.choose(f"Trial of {item.id}: which tasks?", *choices)

    def stop(self) -> None:
        """Leaving the console must leave no runner and no copy behind."""
        if self.running:
            self._cancel.set()
            self._ended.wait(_STOPPING_SECONDS)

    def _resume(self) -> None:
        self._preview(self._trials.resumption(self._item))

    def _draft(self) -> None:
        self._screen.say("Drafting tasks…")
        self._screen.tasks.read(
            "skills.draft",
            partial(self._trials.draft, self._item, self._project),
            lambda tasks: self._write(render_tasks(tasks, HEADING)),
        )

    def _write(self, text: str) -> None:
        self._screen.say("")
        self._screen.dialogs.edit(
            EditForm(
                f"tasks of {self._item.id}",
                f"Tasks for {self._item.id}",
                load=lambda: EditorDraft(text),
                save=lambda draft: parse_tasks(draft.text, "The text"),
                saved=self._choose_runner,
                notes=lambda draft: "Saving goes on to the runner. Nothing runs yet.",
            )
        )

    def _read(self, path: str) -> None:
        self._choose_runner(read_tasks(Path(path).expanduser()))

    def _choose_runner(self, tasks: Sequence[Task]) -> None:
        def plan(runner: str) -> None:
            self._preview(self._trials.plan(self._item, self._project, tasks, runner))

        body = "It runs in a fresh copy of the project, with the prompt on standard input."
        choices: list[ChoiceSpec] = [
            (str(number), name, partial(plan, name)) for number, name in enumerate(PRESETS, 1)
        ]
        choices.append(
            ("o", "Another command", partial(self._screen.dialogs.ask, "Runner", plan, body=body))
        )
        if self._last:
            runner = self._last.spec.runner
            choices.insert(0, ("l", f"As last time: {runner}", partial(plan, runner)))
        self._screen.dialogs.choose(f"Trial of {self._item.id}: which runner?", *choices)

    def _preview(self, plan: TrialPlan) -> None:
        def lines(width: int, height: int) -> list[PaneLine]:
            page: list[PaneLine] = [line for said in plan.outline for line in wrap(said, width)]
            page += [line for said in plan.cautions for line in wrap((said, WARN), width)]
            page += [BLANK, heading("Tasks", width)]
            return page + [line for said in task_lines(plan.spec) for line in wrap(said, width)]

        title = f"{'Resume' if plan.resumes else 'Start'} a trial of {plan.item.id}?"
        controller = self._screen.controller
        controller.open(TrialPreview(controller, title, lines, partial(self._start, plan)))

    def _start(self, plan: TrialPlan) -> None:
        def report(progress: TrialProgress) -> None:
            # The stored run makes the screen reload; this only gives it the count.
            self.progress = (progress.done, progress.total)

        def work() -> Trial:
            try:
                return self._trials.run(plan, HUMAN, report=report, cancelled=self._cancel.is_set)
            finally:
                self.running = None
                self._ended.set()

        done = sum(run.arm is not Arm.BEFORE for run in plan.resumes.runs) if plan.resumes else 0
        self.running, self.progress = plan.item, (done, 2 * len(plan.spec.tasks))
        self._cancel.clear()
        self._ended.clear()
        self._screen.tasks.job(work, self._finished, self._failed)
        self._screen.reload()
        self._screen.say(f"Trial started. {self._screen.key_for('skills.trial')} stops it.")

    def _finished(self, trial: Trial) -> str:
        if trial.finished_at is None:
            return f"Stopped {trial.id}. {self._screen.key_for('skills.trial')} resumes it."
        return f"Trial {trial.id} {result_of(trial).summary}."

    def _failed(self, error: MindError) -> None:
        self._screen.say(f"The trial stopped: {error}", WARN)
