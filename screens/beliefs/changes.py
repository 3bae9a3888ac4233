"""The small dialogs that change one belief: kind, scope, merge, evidence and checks."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from mind_tui.domain.checks import Check, Condition, Probe
from mind_tui.domain.items import BELIEF_KINDS, HUMAN, Item, Kind, Source
from mind_tui.domain.review import Evidence, Scope, Seen, Testimony
from mind_tui.language import globs
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs import labels
from mind_tui.screens.dialog_opener import ChoiceSpec
from mind_tui.screens.dialogs.projects import project_entries
from mind_tui.screens.text import BAD, GOOD, MUTED, STRONG, WARN, TextPart, fit, line, text
from mind_tui.screens.widgets.search_list import PickerEntry, matching

if TYPE_CHECKING:
    from mind_tui.beliefs.service import Beliefs

_MEANINGS = {
    Kind.DIRECTIVE: "how you want it done",
    Kind.PREFERENCE: "what you like",
    Kind.HYPOTHESIS: "a claim that needs evidence",
    Kind.OBSERVATION: "what a program showed",
}


class BeliefChanges:
    def __init__(self, screen: ConsoleScreen, item: Item) -> None:
        self._screen, self._item, self._seen = screen, item, Seen.of(item)
        self._beliefs: Beliefs = screen.mind.beliefs
        self._claim = line(item.text, STRONG)

    def _write(self, work: Callable[[], object], message: str) -> None:
        self._screen.tasks.write(work, lambda _: self._screen.undoable(message))

    def kind(self) -> None:
        def change(kind: Kind) -> None:
            work = partial(self._beliefs.editing.edit, self._seen, HUMAN, kind=kind)
            self._write(work, f"{self._item.id} is now of the kind {kind}.")

        self._screen.dialogs.choose(
            f"Kind of {self._item.id}, now {self._item.kind}",
            *(
                (kind[0], text(fit(kind, 13), (_MEANINGS[kind], MUTED)), partial(change, kind))
                for kind in BELIEF_KINDS
            ),
            body=self._claim,
        )

    def scope(self) -> None:
        screen, item = self._screen, self._item

        def save(scope: Scope) -> tuple[Item, str]:
            from mind_tui.beliefs.scopes import scope_warning

            new = self._beliefs.editing.edit(self._seen, HUMAN, scope=scope)
            return new, scope_warning(screen.mind.store, new)

        def saved(outcome: tuple[Item, str]) -> TextPart:
            new, warning = outcome
            said = f"{new.id} now holds in {labels.scope(new)}."
            return screen.undoable((f"Saved {new.id}. {warning}", WARN) if warning else said)

        def change(project: int | None, paths: tuple[str, ...] = ()) -> None:
            screen.tasks.write(partial(save, Scope(project, paths)), saved)

        def pick_project() -> None:
            entries = project_entries(screen.controller, lambda project: change(project.id))
            screen.dialogs.pick(f"Move {item.id} to", partial(matching, entries), "Type a name")

        def ask_paths() -> None:
            screen.dialogs.ask(
                f"Paths within {item.project_name}",
                lambda typed: change(item.project_id, tuple(globs.split(typed))),
                body="Patterns with commas between, such as src/**, *.sql, !src/gen/**. "
                "Empty: everywhere.",
                value=", ".join(item.paths),
                optional=True,
            )

        choices: list[ChoiceSpec] = [
            ("p", "Another project" if item.project_id else "One project", pick_project)
        ]
        if item.project_id:
            choices.insert(0, ("g", "Global: every project", partial(change, None)))
            choices.append(("f", f"Some files of {item.project_name}", ask_paths))
        screen.dialogs.choose(
            f"Scope of {item.id}, now {labels.scope(item)}", *choices, body=self._claim
        )

    def merge(self) -> None:
        item = self._item

        def into(survivor: Item) -> None:
            work = partial(self._beliefs.verdicts.merge, self._seen, survivor.id, HUMAN)
            self._write(work, f"Merged {item.id} into {survivor.id}, which has its evidence.")

        def find(query: str) -> list[PickerEntry]:
            return [
                PickerEntry(labels.mention(other), partial(into, other), labels.status(other))
                for other in self._beliefs.duplicates.merge_targets(item, query)
            ]

        self._screen.dialogs.pick(f"{item.id} is a duplicate of", find, "Type words, or an id")

    def add_evidence(self) -> None:
        screen, item = self._screen, self._item

        def add(supports: bool, quote: str) -> None:
            testimony = Testimony(Source.HUMAN, quote, supports)
            screen.tasks.write(
                partial(
                    self._beliefs.proposals.add_evidence, item.id, testimony, HUMAN, by_hand=True
                ),
                lambda added: (
                    screen.undoable(f"Added evidence {'for' if supports else 'against'} {item.id}.")
                    if added
                    else f"{item.id} already has that."
                ),
            )

        def ask(supports: bool) -> None:
            title = f"What speaks {'for' if supports else 'against'} {item.id}?"
            screen.dialogs.ask(title, partial(add, supports), body=self._claim)

        screen.dialogs.choose(
            f"Add evidence to {item.id}",
            ("f", "For it", partial(ask, True)),
            ("a", "Against it", partial(ask, False)),
            body=self._claim,
        )

    def remove_evidence(self, selected: Evidence | None) -> None:
        def remove(evidence: Evidence) -> None:
            work = partial(self._beliefs.editing.remove_evidence, evidence.id, HUMAN)
            self._write(work, f"Removed that evidence from {self._item.id}.")

        if selected:
            remove(selected)
            return
        card = self._beliefs.card(self._item.id)
        entries = [
            PickerEntry(
                text(("+ ", GOOD) if each.supports else ("- ", BAD), line(each.quote)),
                partial(remove, each),
                each.source.value,
            )
            for each in (*card.contradicting, *card.supporting)
        ]
        title = f"Which evidence does not belong to {self._item.id}?"
        self._screen.dialogs.pick(title, partial(matching, entries), "Type words")

    def revalidate(self) -> None:
        """By its checks when it has any that may run, else on the person's word."""
        screen, id = self._screen, self._item.id
        if not any(check.approved for check in screen.mind.checks.of(id)):
            work = partial(self._beliefs.verdicts.revalidate, self._seen, HUMAN)
            self._write(work, f"Revalidated {id} on your word.")
            return
        self._run_checks()

    def _run_checks(self) -> None:
        screen = self._screen
        screen.say(f"Running the checks of {self._item.id}…")
        screen.tasks.job(
            partial(screen.mind.checks.run_for, self._item.id, HUMAN),
            lambda checks: "; ".join(check.describe for check in checks),
        )

    def checks(self) -> None:
        screen, item, checks = self._screen, self._item, self._screen.mind.checks

        def folder() -> str:
            return checks.folder_for(item.id, screen.mind.folder, screen.mind.project())

        def add(probe: Probe, target: str, pattern: str = "") -> None:
            condition = Condition(probe, target, pattern)
            work = partial(checks.add, item.id, condition, folder(), HUMAN, approve=True)
            screen.tasks.write(work, lambda _: self._run_checks())

        def ask_text(path: str) -> None:
            screen.dialogs.ask(f"What must {path} contain?", partial(add, Probe.CONTAINS, path))

        def review(check: Check) -> None:
            remove = partial(checks.remove, check.id, HUMAN)
            choices: list[ChoiceSpec] = [
                ("x", "Remove it", partial(self._write, remove, f"Removed {check.id}."))
            ]
            if not check.approved:
                approve = partial(checks.approve, check, folder(), HUMAN)
                run = partial(screen.tasks.write, approve, lambda _: self._run_checks())
                choices.insert(0, ("y", f"Approve exactly this, and run it in {folder()}", run))
            body = f"{check.condition}\n\nAdded by {labels.who(check.added_by)}; {check.state}."
            screen.dialogs.choose(
                f"Check {check.id}", *choices, body=body, danger=not check.approved
            )

        path = "A path within the project."
        command = "Mind will run exactly this in the project, now and whenever the belief is due."
        exists, succeeds = partial(add, Probe.EXISTS), partial(add, Probe.COMMAND)
        screen.dialogs.choose(
            f"Checks of {item.id}",
            *(
                (str(n), c.describe, partial(review, c))
                for n, c in enumerate(checks.of(item.id)[:9], 1)
            ),
            (
                "f",
                "Add: a file exists",
                partial(screen.dialogs.ask, "Which file?", exists, body=path),
            ),
            (
                "t",
                "Add: a file contains a text",
                partial(screen.dialogs.ask, "Which file?", ask_text, body=path),
            ),
            (
                "c",
                "Add: a command succeeds",
                partial(screen.dialogs.ask, "Which command?", succeeds, body=command),
            ),
            body=self._claim,
        )
