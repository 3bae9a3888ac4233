"""Taking a proposed step, and telling from the store whether it has been taken, by any way."""

from mind_tui.beliefs.editing import Editing
from mind_tui.beliefs.verdicts import Verdicts
from mind_tui.domain.guards import GuardState
from mind_tui.domain.ids import parse
from mind_tui.domain.items import Item, Revision, Status, Tie
from mind_tui.domain.reflections import NextStep, Reflection, StepKind
from mind_tui.errors import Refused
from mind_tui.reflection.sentences import command_for
from mind_tui.store.database import Store
from mind_tui.store.feedback import Feedback
from mind_tui.store.guards import GuardRows
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal, JournalWriter
from mind_tui.store.links import Links


class TakenSteps:
    def __init__(self, store: Store) -> None:
        self._store, self._items = store, Items(store)

    def take(self, reflection: Reflection, step: NextStep, entry: JournalWriter) -> str:
        """Returns what it did. The reflection's own row is left for `taken_at` to settle."""
        about, actor = reflection.finding.about, entry.actor
        if step.kind is StepKind.MUTE:
            Feedback(self._store).mute(entry, parse(about)[1])
            return f"muted {about}"
        editing = Editing(self._store)
        if step.kind is StepKind.RETIRE:
            Verdicts(self._store).retire(about, actor, now=entry.now)
            return f"retired {about}"
        if step.kind is StepKind.SCOPE:
            item = editing.edit(
                about, actor, scope=step.scope(reflection.project_id), now=entry.now
            )
            return f"limited {about} to {step.detail or item.project_name}"
        if step.kind is StepKind.REWORD and step.detail:
            editing.edit(about, actor, text=step.detail, now=entry.now)
            return f"reworded {about}"
        lacks = "A guard is tried before it is armed" if step.detail else "It needs your words"
        raise Refused(f"{lacks}, so run: {command_for(reflection)}")

    def taken_at(self, reflection: Reflection, step: NextStep) -> float | None:
        """None if it has not been taken, or has been undone."""
        number = parse(reflection.finding.about)[1]
        if step.kind is StepKind.MUTE:
            if not Feedback(self._store).muted([number]):
                return None
            return (
                reflection.answered_at
                or Feedback(self._store).muted_at(number)
                or reflection.raised_at
            )
        if (item := self._items.find(number)) is None:
            return None
        if step.kind is StepKind.RETIRE:
            return item.updated_at if item.status in (Status.RETIRED, Status.REJECTED) else None
        if step.kind is StepKind.GUARD:
            return self.armed_at(item)
        revisions = self._items.revisions(number)
        part = (lambda one: one.text) if step.kind is StepKind.REWORD else _place
        was = next(part(each) for each in revisions if each.number == step.revision)
        if (heir := self.successor(item)) and part(heir) != was:
            return item.updated_at
        later = [each for each in revisions if each.number > step.revision]
        changes = [each.time for each in later if part(each) == part(item) != was]
        return min(changes, default=None)

    def armed_at(self, item: Item) -> float | None:
        """When the person last armed a guard on it. None if it has none that is armed."""
        guards = GuardRows(self._store).of_items([item.number])
        if all(guard.state is GuardState.DISARMED for guard in guards):
            return None
        entries = Journal(self._store).of_item(item.number)
        return max((each.time for each in entries if each.verb == "guard"), default=item.created_at)

    def successor(self, item: Item) -> Item | None:
        """A rule can also be reworded by putting another in its place."""
        if item.status is not Status.SUPERSEDED:
            return None
        heirs = self._items.many(Links(self._store).sources(item.number, Tie.SUPERSEDES))
        return next((each for each in heirs if each.status is Status.ACCEPTED), None)

    def unchanged_since(self, item: Item, revision: int) -> float:
        """When it first had that revision's words and scope: an undone edit is no change."""
        forms = {
            each.number: ((each.text, _place(each)), each.time if each.number > 1 else 0.0)
            for each in self._items.revisions(item.number)
        }
        return min(time for form, time in forms.values() if form == forms[revision][0])


def _place(version: Item | Revision) -> object:
    return version.project_id, version.paths
