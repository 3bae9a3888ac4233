"""The Skills screen."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from mind_tui.beliefs import rules
from mind_tui.domain.durations import DAY
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import HUMAN, Item, Status
from mind_tui.domain.review import Seen
from mind_tui.domain.skills import Trial
from mind_tui.errors import Refused
from mind_tui.language.display import count
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.controller import Controller
from mind_tui.screens.keys import PaletteCommand, key
from mind_tui.screens.live_trial_key import OFFER, LiveTrialKey
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.skills import views
from mind_tui.screens.text import MUTED, WARN, Link, TextPart, bar
from mind_tui.screens.widgets.paged import Paged
from mind_tui.screens.widgets.pane_area import Stack
from mind_tui.screens.widgets.row_list import RowList
from mind_tui.screens.widgets.tabs import ViewBar
from mind_tui.screens.widgets.text_pane import TextPane
from mind_tui.skills.content import from_body
from mind_tui.skills.folder import parse as parse_skill
from mind_tui.skills.folder import read_folder, render
from mind_tui.skills.gate import AnyTrial, GateState
from mind_tui.skills.library import SkillCard
from mind_tui.skills.results import Pair, TrialResult

if TYPE_CHECKING:
    from mind_tui.screens.skills.trial_flow import TrialFlow

VIEWS = {
    "Candidates": "is:candidate -is:snoozed",
    "Active": "is:accepted",
    "Snoozed": "is:candidate is:snoozed",
    "Retired": "-is:candidate -is:accepted",
}
_EMPTY = (
    "Procedures that succeeded in three sessions appear here, with the lessons that clients "
    "report. `mind import` reads past sessions, `mind skill add DIR` takes a SKILL.md folder, "
    "and {new} writes one.",
    "A skill becomes active after a trial with and without it, and your approval.",
    "Nothing is snoozed.",
    "Skills that you rejected or retired are kept here.",
)
_TEMPLATE = "---\nname: \ndescription: Use when \n---\n\n1. "


class SkillsScreen(ConsoleScreen):
    ABOUT = (
        "A skill becomes active only after a trial with and without it, and your approval. "
        "Both belong to what it says now: an edit makes it a candidate again."
    )
    FILTER_HINT = "by:codex migration"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("skills.approve", "a", "approve", "approve", "Activate a skill whose trial helps"),
        key("skills.anyway", "A", "anyway", "anyway", "Activate after an inconclusive trial"),
        key("skills.reject", "x", "reject", "reject", "Reject a candidate, or retire a skill"),
        key("skills.snooze", "s", "snooze", "snooze", "Snooze, wake, or restore a retired skill"),
        key("skills.edit", "e", "edit", "edit", "Edit its name, trigger and steps"),
        key("skills.diff", "d", "diff", "diff", "Show what changed between revisions"),
        key("skills.trial", "T", "trial", "trial", "Run, stop or resume a trial on tasks"),
        OFFER,
        key("skills.new", "N", "new", "new", "Write a new skill"),
        key("skills.install", "I", "install", "install", "Write or remove its SKILL.md folders"),
        key("open", "enter", "enter", "read", "Read the skill and its files, or a task's logs"),
    ]
    COMMANDS_WITHOUT_KEYS = (PaletteCommand("add", "Add a skill from a SKILL.md folder"),)

    def __init__(self, controller: Controller) -> None:
        self.bar = ViewBar([*VIEWS])
        super().__init__(controller, "skills", self.bar)
        self._counts = [0] * len(VIEWS)
        self.view = 0
        self.card: SkillCard | None = None
        self._flow: TrialFlow | None = None
        self.skills: RowList[Item] = RowList(
            "Skills",
            self._row,
            identify=lambda item: item.id,
            header=views.header,
            id="skills",
        )
        self.trials = TextPane("Trials", id="trials", classes="wide-only")
        self.detail = TextPane(id="detail")
        self.keys.delegate_to(LiveTrialKey(self, lambda: self._chosen().item))
        self.watch(self.skills, "cursor", self._show_skill, init=False)

    def compose_panes(self) -> ComposeResult:
        yield Stack(self.skills, self.trials)
        yield self.detail

    def on_unmount(self) -> None:
        if self._flow:
            self._flow.stop()

    # Reading

    def reload(self) -> None:
        beliefs, project, everywhere = self.mind.beliefs, self.project, self.project is None
        filters = [f"is:skill {terms} {self.filter.text}" for terms in VIEWS.values()]
        counts = [beliefs.count(each, project, everywhere=everywhere) for each in filters]
        find = partial(beliefs.find, filters[self.view], project, everywhere=everywhere)
        self.skills.empty = (
            "No skill matches the filter."
            if self.filter.text
            else _EMPTY[self.view].format(new=self.key_for("skills.new"))
        )
        self.skills.show(Paged(counts[self.view], lambda at, limit: find(offset=at, limit=limit)))
        self.panes.set_vacant(not counts[self.view])
        self._counts = counts
        self.show_bar()

    def show_bar(self) -> None:
        counted = zip(VIEWS, self._counts, strict=True)
        labels = [f"{name} {number or ''}".strip() for name, number in counted]
        self.bar.show(labels, self.view, *self._progress())

    def _progress(self) -> list[list[TextPart | Link]]:
        if not (self._flow and (item := self._flow.running)):
            return [[(f"/ {self.filter.text}", MUTED)]] if self.filter.text else []
        done, total = self._flow.progress
        label = (f"trying {item.id}: {done}/{total} ", WARN)
        return [[label, bar(done, total, 16)], [label]]

    def _row(self, item: Item, width: int) -> Content:
        gate, running = self.mind.skills.gate(item), self.mind.skills.live_trials.running(item)
        return views.row(item, from_body(item.body), gate, running, width)

    def _show_skill(self) -> None:
        item = self.skills.current
        self.card = card = self.mind.skills.card(item.id) if item else None
        if card is None:
            self.detail.show(lambda width, height: (), title="")
            self.trials.show(lambda width, height: ())
        else:
            links = views.SkillLinks(self.navigator.link, self._show_logs, self._show_trial)
            page = partial(views.detail, card, links, self._advice(card), time.time())
            self.detail.show(page, title=views.title(card), subject=card.item.id)
            self.trials.show(partial(views.trials, card, links, time.time()), subject=card.item.id)
        self.show_hints()

    def _advice(self, card: SkillCard) -> str:
        if card.item.status is not Status.CANDIDATE:
            return ""
        if card.gate.state is GateState.OPEN:
            return f"Press {self.key_for('skills.approve')} to activate this revision."
        result, offer = card.gate.result, self.key_for("skills.offer")
        if card.running:
            return f"The verdict comes after the last session. {offer} stops the trial."
        if card.gate.state is GateState.NEEDS_REASON:
            anyway = f"{self.key_for('skills.anyway')} activates it anyway."
            if isinstance(result, TrialResult):
                return f"{count(result.more_tasks, 'more win')} would settle it. {anyway}"
            return anyway
        if result and (result.fault or result.leans_against):
            return "It cannot be activated."
        tries = f"{offer} tries it in real sessions, {self.key_for('skills.trial')} on tasks."
        return f"It cannot be activated: {card.gate.reason}. {tries}"

    def hints(self) -> Hints:
        if self.card is None:
            return ["skills.new", "next", "undo"]
        status = self.card.item.status
        if status is Status.ACCEPTED:
            retire = ("skills.reject", "retire")
            return [retire, "skills.install", "skills.edit", "skills.diff", "skills.trial", "undo"]
        if status is not Status.CANDIDATE:
            return [("skills.snooze", "restore"), "skills.diff", "open", "undo"]
        approve = "anyway" if self.card.gate.state is GateState.NEEDS_REASON else "approve"
        offer = ("skills.offer", "stop trial" if self.card.running else "offer")
        rest = ("skills.trial", "skills.edit", "skills.diff", "undo", "open", "skills.snooze")
        return [f"skills.{approve}", "skills.reject", offer, *rest]

    def current_id(self) -> str | None:
        return self.card.item.id if self.card else None

    def reveal(self, id: str) -> None:
        prefix, number = parse(id)
        trial = self.mind.skills.trial(id) if prefix is Prefix.TRIAL else None
        if not trial and prefix is not Prefix.SKILL:
            return
        item = self.mind.skills.get(Prefix.SKILL.of(trial.skill if trial else number))
        self.filter.text = ""
        if self.project and item.project_id not in (None, self.project.id):
            raise Refused(f"{item.id} belongs to {item.project_name}; switch project to see it.")
        for self.view in range(len(VIEWS)):
            self.reload()
            rows = (self.skills.at(index) for index in range(self.skills.length))
            if found := [at for at, row in enumerate(rows) if row and row.id == item.id]:
                self.skills.jump(found[0])
                break
        if trial:
            self._show_trial(trial)

    def action_view(self, view: int) -> None:
        self.view = view % len(VIEWS)
        self.reload()
        self.skills.jump(0)

    def action_step(self, by: int) -> None:
        self.action_view(self.view + by)

    def require_open(self) -> None:
        self._chosen()

    require_edit = require_open

    def action_open(self) -> None:
        card = self._chosen()
        self.dialogs.show_text(views.title(card), partial(views.whole, card.content))

    def require_diff(self) -> None:
        self.mind.skills.changes(self._chosen().item)

    def action_diff(self) -> None:
        item = self._chosen().item
        history = self.mind.beliefs.revisions(item.id)
        self.dialogs.show_text(f"{item.id}: changes, newest first", partial(views.changes, history))

    def _show_logs(self, pair: Pair) -> None:
        self.dialogs.show_text(f"Task {pair.task.name}", partial(views.logs, pair))

    def _show_trial(self, trial: AnyTrial) -> None:
        links = views.SkillLinks(self.navigator.link, self._show_logs, self._show_trial)
        self.dialogs.show_text(f"Trial {trial.id}", partial(views.trial_page, trial, links))

    # Deciding

    def _chosen(self) -> SkillCard:
        if self.card is None:
            raise Refused(f"There is no skill here. {self.key_for('skills.new')} writes one.")
        return self.card

    def _decide(self, verb: str, verdict: Callable[[], Item]) -> None:
        def work() -> str:
            return " ".join((f"{verb} {verdict().id}.", *self.mind.skills.sync_files()))

        self.tasks.write(work, self.undoable)

    def require_anyway(self) -> SkillCard:
        card = self._chosen()
        if card.item.status is Status.ACCEPTED and not card.item.needs_review:
            raise Refused(f"{card.item.id} is already active.")
        if card.gate.state is GateState.SHUT:
            raise Refused(f"Refused: {card.gate.reason}.")
        return card

    def require_approve(self) -> None:
        if self.require_anyway().gate.state is GateState.NEEDS_REASON:
            anyway = self.key_for("skills.anyway")
            raise Refused(
                f"The trial was inconclusive. {anyway} activates it anyway, with a reason."
            )

    def action_approve(self) -> None:
        self._activate(self._chosen().item, "")

    def action_anyway(self) -> None:
        card = self._chosen()
        why = f"{card.gate.reason[0].upper()}{card.gate.reason[1:]}."
        self.dialogs.ask(
            f"Why activate {card.item.id}?", partial(self._activate, card.item), body=why
        )

    def _activate(self, item: Item, reason: str) -> None:
        self._decide("Activated", partial(self.mind.skills.activate, Seen.of(item), HUMAN, reason))

    def require_reject(self) -> None:
        rules.require_live(self._chosen().item, "reject")

    def action_reject(self) -> None:
        item, beliefs = self._chosen().item, self.mind.beliefs
        if item.status is Status.ACCEPTED:
            self._decide("Retired", partial(beliefs.verdicts.retire, Seen.of(item), HUMAN))
        else:
            self._decide("Rejected", partial(beliefs.verdicts.reject, Seen.of(item), HUMAN))

    def require_snooze(self) -> None:
        if (item := self._chosen().item).status.is_live:
            rules.require_waiting(item, ())

    def action_snooze(self) -> None:
        item, beliefs = self._chosen().item, self.mind.beliefs
        seen = Seen.of(item)
        if not item.status.is_live:
            self._decide("Restored", partial(beliefs.verdicts.restore, seen, HUMAN))
        elif list(VIEWS)[self.view] == "Snoozed":
            self._decide("Woke", partial(beliefs.verdicts.wake, seen, HUMAN))
        else:

            def snooze(until: float | None) -> None:
                self._decide("Snoozed", partial(beliefs.verdicts.snooze, seen, HUMAN, until))

            self.dialogs.choose(
                f"Snooze {item.id}",
                ("t", "Until tomorrow", partial(snooze, time.time() + DAY)),
                ("n", "Until there is new evidence", partial(snooze, None)),
            )

    def require_install(self) -> None:
        if (item := self._chosen().item).status is not Status.ACCEPTED:
            raise Refused(f"{item.id} is not active. Only an active skill is written for clients.")

    def action_install(self) -> None:
        card, skills = self._chosen(), self.mind.skills
        item = card.item
        home = item.project_id is None
        root = Path.home() if home else Path(skills.trials.project_for(item, self.project).root)
        if card.written_to:
            label, work = "Remove what Mind wrote", partial(skills.uninstall, item.id, HUMAN)
        else:
            label, work = "Write them", partial(skills.install, item.id, HUMAN, root)
        where = ", ".join(card.written_to) or str(root)
        self.dialogs.choose(
            f"Folders of {item.id}",
            ("y", label, partial(self.tasks.write, work, " ".join)),
            body=f".claude/skills and .agents/skills in {where}",
        )

    def require_trial(self) -> None:
        item = self._chosen().item
        if not (self._flow and self._flow.running):
            self.mind.skills.trials.project_for(item, self.project)

    def action_trial(self) -> None:
        from mind_tui.screens.skills.trial_flow import TrialFlow

        card = self._chosen()
        self._flow = self._flow or TrialFlow(self)
        self._flow.begin(card.item, [trial for trial in card.trials if isinstance(trial, Trial)])

    # Writing

    def action_edit(self) -> None:
        from mind_tui.screens.dialogs.editor import EditForm, EditorDraft

        item, skills = self._chosen().item, self.mind.skills

        def load() -> EditorDraft:
            stored = skills.get(item.id)
            return EditorDraft(render(from_body(stored.body)).rstrip(), stored.revision)

        def save(draft: EditorDraft) -> Item:
            files = from_body(skills.get(item.id).body).files
            content = replace(parse_skill(draft.text), files=files)
            return skills.edit(Seen(item.id, draft.revision), HUMAN, content)

        note = "Saving makes it a candidate, and no earlier trial counts for the new wording."
        self.dialogs.edit(
            EditForm(item.id, f"Editing {item.id}", load, save, self._saved, notes=lambda _: note)
        )

    def action_new(self) -> None:
        from mind_tui.screens.dialogs.editor import EditForm, EditorDraft

        def save(draft: EditorDraft) -> Item:
            scope = project.id if project and draft.options["Scope"] != "global" else None
            return self.mind.skills.add(parse_skill(draft.text), scope, HUMAN, channel="console")

        project = self.project or self.mind.project()
        options = {"Scope": [*([f"project {project.name}"] if project else []), "global"]}
        note = "Let the name say when it applies: Codex shows a model nothing else."
        start = partial(EditorDraft, _TEMPLATE)
        self.dialogs.edit(
            EditForm("new skill", "New skill", start, save, self._saved, options, lambda _: note)
        )

    def action_add(self) -> None:
        def add(path: str) -> Item:
            folder, project = Path(path).expanduser(), self.project or self.mind.own_project()
            content, origin = read_folder(folder)[0], str(folder.resolve())
            return self.mind.skills.add(content, project.id, HUMAN, channel="file", origin=origin)

        self.dialogs.ask(
            "SKILL.md folder", lambda path: self.tasks.write(partial(add, path), self._saved)
        )

    def _saved(self, item: Item) -> TextPart:
        self.reveal(item.id)
        return self.undoable(f"Saved {item.id} at revision {item.revision}.")
