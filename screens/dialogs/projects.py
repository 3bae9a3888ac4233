"""The project list: switch to one, rename it, or merge it into another."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from mind_tui.admin import projects
from mind_tui.domain.items import HUMAN
from mind_tui.domain.work import Project
from mind_tui.errors import Refused
from mind_tui.language.display import count
from mind_tui.screens.controller import Shell
from mind_tui.screens.dialogs.prompts import (
    ChoiceDialog,
    KeyChoice,
    Picker,
    PickerEntry,
    TextPrompt,
    matching,
)
from mind_tui.screens.keys import key
from mind_tui.screens.text import MUTED, STRONG, line, text
from mind_tui.store.projects import Projects
from mind_tui.store.totals import project_totals

PROJECTS = [
    key("project.rename", "ctrl+r", "rename", "rename", "Rename the project"),
    key("project.merge", "ctrl+g", "merge", "merge", "Merge the project into another"),
]


def project_entries(shell: Shell, then: Callable[[Project], object]) -> list[PickerEntry]:
    return [
        PickerEntry(
            text(line(total.project.name), "  ", line(total.project.root, MUTED)),
            partial(then, total.project),
            f"{count(total.beliefs, 'belief')}, {count(total.candidates, 'candidate')}",
            total.project,
        )
        for total in project_totals(shell.mind.store)
    ]


class ProjectSwitcher(Picker):
    BINDINGS: ClassVar[list[BindingType]] = [*PROJECTS]

    def __init__(self, shell: Shell) -> None:
        entries = [
            PickerEntry(("All projects", STRONG), partial(shell.switch_project, None)),
            *project_entries(shell, shell.switch_project),
        ]
        super().__init__("Projects", partial(matching, entries), "Type a name")

    def hints(self) -> Sequence[str | tuple[str, str]]:
        return [("dialog.submit", "switch"), "project.rename", "project.merge", "dialog.close"]

    def _chosen(self) -> Project:
        self._search()
        if not (entry := self.rows.current) or not isinstance(entry.subject, Project):
            raise Refused(f"Move to a project first, with {self.key_for('dialog.down')}.")
        return entry.subject

    def require_rename(self) -> None:
        self._chosen()

    def require_merge(self) -> None:
        self._chosen()
        if len(Projects(self.mind.store).all()) < 2:
            raise Refused("There is no other project to merge it into.")

    def action_rename(self) -> None:
        project, shell = self._chosen(), self.shell

        def rename(name: str) -> None:
            shell.write(
                partial(projects.rename, shell.mind, project, name, HUMAN),
                lambda _: f"Renamed {project.name} to {name}.",
            )

        dialog = TextPrompt(f"Rename {project.name}", rename, project.root, project.name, False)
        self.finish(partial(shell.open, dialog))

    def action_merge(self) -> None:
        source, shell = self._chosen(), self.shell

        def merge(target: Project) -> None:
            shell.write(
                partial(projects.merge, shell.mind, source, target, HUMAN),
                lambda _: f"Merged {source.name} into {target.name}.",
            )

        def confirm(target: Project) -> None:
            body = (
                f"The beliefs, skills and episodes of {source.name} become {target.name}'s, and "
                f"work in {source.root} will count as {target.name}. This can be undone."
            )
            choice = KeyChoice("y", "Merge them", partial(merge, target))
            shell.open(
                ChoiceDialog(f"Merge {source.name} into {target.name}?", [choice], body, False)
            )

        others = [entry for entry in project_entries(shell, confirm) if entry.subject != source]
        dialog = Picker(f"Merge {source.name} into", partial(matching, others), "Type a name")
        self.finish(partial(shell.open, dialog))
