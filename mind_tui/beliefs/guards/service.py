"""Trying, arming and removing guards. Only a person arms one."""

from collections.abc import Sequence
from contextlib import suppress

from mind_tui.beliefs import rules
from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.guards.finishing import required
from mind_tui.beliefs.guards.matching import parts
from mind_tui.beliefs.guards.replay import Replay, Replayer
from mind_tui.beliefs.lookup import Ref, get_item
from mind_tui.beliefs.service import Beliefs
from mind_tui.beliefs.writer import BeliefWriter
from mind_tui.domain import ids
from mind_tui.domain.guards import Guard, GuardCondition, GuardKind, GuardState
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Actor, Item
from mind_tui.domain.work import Project
from mind_tui.errors import NotFound, Refused
from mind_tui.redaction import redact
from mind_tui.shell import parser
from mind_tui.store.database import Store
from mind_tui.store.guards import GuardRows
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal

LONGEST_PATTERN = 500
MOST_GUARDS = 200
"""On one belief."""


class Guards:
    def __init__(self, store: Store) -> None:
        self._store, self._rows = store, GuardRows(store)

    def get(self, guard_id: str) -> Guard:
        if guard := self._rows.find(ids.parse(guard_id, Prefix.GUARD)[1]):
            return guard
        raise NotFound(f"There is no guard {guard_id}. `mind guard list` shows them.")

    def of(self, item: Item) -> list[Guard]:
        return self._rows.of_items([item.number])

    def in_scope(self, project: Project | None) -> list[Guard]:
        return self._rows.in_scope(project.id if project else None)

    def count_armed(self, project: Project | None, *, everywhere: bool = False) -> int:
        found = self._rows.all() if everywhere else self.in_scope(project)
        return sum(guard.state is GuardState.ARMED for guard in found)

    def suggest(self, item: Item) -> list[GuardCondition]:
        """The best first."""
        from mind_tui.beliefs.guards.suggesting.suggester import Suggester

        found = []
        for condition in Suggester(self._store, item).conditions():
            with suppress(Refused):
                found.append(checked(condition))
        return list(dict.fromkeys(found))

    def replay(self, item: Item, conditions: Sequence[GuardCondition]) -> Replay:
        """Over the recorded work in the belief's scope. An action counts once."""
        return Replayer(self._store, item).replay(conditions)

    def require_guardable(self, item: Item) -> None:
        rules.require_belief(item, "Only a belief can have a guard.")
        rules.require_accepted(item, "guarded")

    def arm(
        self, ref: Ref, condition: GuardCondition, actor: Actor, *, always: bool = False
    ) -> Guard:
        """For a person who has been shown its replay."""
        require_person(actor, "arm a guard")
        condition = checked(condition)
        with Journal(self._store).entry(actor, "guard") as entry:
            item = get_item(Items(self._store), ref)
            self.require_guardable(item)
            if sum(guard.condition != condition for guard in self.of(item)) >= MOST_GUARDS:
                raise Refused(f"A belief can have at most {MOST_GUARDS} guards.")
            guard_id = Prefix.GUARD.of(self._rows.arm(entry, item.number, condition, always))
            entry.summary = f"Armed guard {guard_id} on {item.id}"
        return self.get(guard_id)

    def accept_and_arm(
        self, ref: Ref, condition: GuardCondition, actor: Actor, *, always: bool = False
    ) -> Guard:
        """As one entry, and so one undo. A card that needs a closer look is refused."""
        beliefs = Beliefs(self._store)
        with BeliefWriter(self._store).verdict(ref, actor, "accept", "", None) as (_, item):
            card = beliefs.card(item.id)
            if card.conflicts or card.warning:
                why = card.warning or "It conflicts with another belief."
                raise Refused(f"{why} Accept {item.id} by itself first.")
            beliefs.verdicts.accept(item.id, actor)
            return self.arm(item.id, condition, actor, always=always)

    def remove(self, guard_id: str, actor: Actor) -> Guard:
        require_person(actor, "remove a guard")
        with Journal(self._store).entry(actor, "unguard") as entry:
            guard = self.get(guard_id)
            entry.summary = f"Removed guard {guard.id} from {guard.belief}"
            self._rows.remove(entry, guard)
        return guard


def checked(condition: GuardCondition) -> GuardCondition:
    """In its usual spelling. Refuses one that could never do what it seems to."""
    kind, pattern = condition.kind, condition.pattern.strip()
    if len(pattern) > LONGEST_PATTERN:
        raise Refused(f"A guard's pattern can have at most {LONGEST_PATTERN} characters.")
    if not pattern or pattern.startswith("!"):
        raise Refused(f"A guard needs a {'path' if kind is GuardKind.PATH else 'command'}.")
    if not pattern.isprintable():
        raise Refused("A guard's pattern is one line, with no control characters.")
    if redact(pattern) != pattern:
        raise Refused("The pattern seems to hold a secret. Put * in its place.")
    if kind is GuardKind.PATH and (pattern[0] in "/~" or ".." in pattern.split("/")):
        raise Refused("A guard's path starts at the top of the project, and stays within it.")
    if kind is GuardKind.COMMAND and not all(map(_is_one_command, parts(pattern))):
        raise Refused(
            "A pattern is matched against one command at a time, so it cannot hold "
            "|, &&, ; or a redirection. Add a guard for each command."
        )
    if kind is GuardKind.BEFORE_FINISH and not (required(pattern) and _is_chain(parts(pattern)[0])):
        raise Refused("Give the command that must pass, or several joined by && or ||.")
    return GuardCondition(kind, pattern)


def _is_one_command(glob: str) -> bool:
    return [(each.then, each.writes) for each in parser.split(glob)] == [("", ())]


def _is_chain(line: str) -> bool:
    return all(each.then in ("&&", "||", "") for each in parser.split(line))
