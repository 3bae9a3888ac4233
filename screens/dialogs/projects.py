"""The project list: switch to one, rename it, or merge it into another."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from mind_tui.admin import projects
from mind_tui.domain.items import HUMAN
from mind_tui.domain.work import Project
from mind_tui.errors import Refused
from mind_tui.language.display import count
from mind_tui.screens.controller import Controller
from mind_tui.screens.dialogs.base import DIALOG, Dialog
from mind_tui.screens.dialogs.prompts import (
    PICKING,
    SUBMIT,
    ChoiceDialog,
    KeyChoice,
    Picker,
    TextPrompt,
)
from mind_tui.screens.keys import key
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import MUTED, STRONG, line, text
from mind_tui.screens.widgets.search_list import PickerEntry, SearchList, matching
from mind_tui.store.projects import Projects
from mind_tui.store.totals import project_totals

PROJECTS = [
    key("project.rename", "ctrl+r", "rename", "rename", "Rename the project"),
    key("project.merge", "ctrl+g", "merge", "merge", "Merge the project into another"),
]


def project_entries(controller: Controller, then: Callable[[Project], object]) -> list[PickerEntry]:
    return [
        PickerEntry(
            text(line(total.project.name), "  ", line(total.project.root, MUTED)),
            partial(then, total.project),
            f"{count(total.beliefs, 'belief')}, {count(total.candidates, 'candidate')}",
            total.project,
        )
        for total in project_totals(controller.mind.store)
    ]


class ProjectSwitcher(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*PROJECTS, *DIALOG, SUBMIT, *PICKING]
    AUTO_FOCUS = "Input"

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Projects", classes="-picker")
        entries = [
            PickerEntry(("All projects", STRONG), partial(controller.switch_project, None)),
            *project_entries(controller, controller.switch_project),
        ]
        self._matches = SearchList(partial(matching, entries), "Type a name")
        self.keys.delegate_to(self._matches)

    def compose_contents(self) -> ComposeResult:
        yield self._matches

    def hints(self) -> Hints:
        return [("dialog.submit", "switch"), "project.rename", "project.merge", "dialog.close"]

    def on_option_list_option_highlighted(self) -> None:
        self.show_hints()

    def on_option_list_option_selected(self) -> None:
        self.keys.perform("submit")

    def action_submit(self) -> None:
        self.finish(self._matches.chosen().then)

    def require_rename(self) -> Project:
        if not (entry := self._matches.current) or not isinstance(entry.subject, Project):
            raise Refused(f"Move to a project first, with {self.keys.key_for('dialog.down')}.")
        return entry.subject

    def action_rename(self) -> None:
        self.finish(partial(_ask_name, self.controller, self.require_rename()))

    def require_merge(self) -> Project:
        project = self.require_rename()
        if len(Projects(self.mind.store).all()) < 2:
            raise Refused("There is no other project to merge it into.")
        return project

    def action_merge(self) -> None:
        self.finish(partial(_pick_target, self.controller, self.require_merge()))


def _ask_name(controller: Controller, project: Project) -> None:
    def rename(name: str) -> None:
        controller.tasks.write(
            partial(projects.rename, controller.mind, project, name, HUMAN),
            lambda _: f"Renamed {project.name} to {name}.",
        )

    title = f"Rename {project.name}"
    controller.open(TextPrompt(controller, title, rename, project.root, project.name))


def _pick_target(controller: Controller, source: Project) -> None:
    def merge(target: Project) -> None:
        controller.tasks.write(
            partial(projects.merge, controller.mind, source, target, HUMAN),
            lambda _: f"Merged {source.name} into {target.name}.",
        )

    def confirm(target: Project) -> None:
        title = f"Merge {source.name} into {target.name}?"
        body = (
            f"The beliefs, skills and episodes of {source.name} become {target.name}'s, and "
            f"work in {source.root} will count as {target.name}. This can be undone."
        )
        choice = KeyChoice("y", "Merge them", partial(merge, target))
        controller.open(ChoiceDialog(controller, title, [choice], body))

    others = [entry for entry in project_entries(controller, confirm) if entry.subject != source]
    title = f"Merge {source.name} into"
    controller.open(Picker(controller, title, partial(matching, others), "Type a name"))
