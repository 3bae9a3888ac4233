"""What a condition would have stopped in the recorded history."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from mind_tui.beliefs.guards import finishing, matching
from mind_tui.beliefs.guards.corrections import Corrections
from mind_tui.domain.guards import Breach, GuardCondition, GuardKind
from mind_tui.domain.items import Item
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.language.display import count
from mind_tui.store.actions import RecordedActions
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.projects import Projects


@dataclass(frozen=True, slots=True)
class Replay:
    breaches: Sequence[Breach]
    """The latest first."""

    @property
    def sessions(self) -> int:
        return len({breach.session_id for breach in self.breaches})

    @property
    def corrected(self) -> int:
        return sum(bool(breach.correction) for breach in self.breaches)

    def __str__(self) -> str:
        if not self.breaches:
            return "Would have stopped nothing in the recorded history."
        kinds = {breach.kind.action for breach in self.breaches}
        noun = kinds.pop() if len(kinds) == 1 else "action"
        stopped = count(len(self.breaches), noun, "finishes" if noun == "finish" else "")
        said = f" You went on to correct {self.corrected:,}." if self.corrected else ""
        return f"Would have stopped {stopped} in {count(self.sessions, 'session')}.{said}"


class _Matched(NamedTuple):
    event: StoredEvent
    action: str
    task: str = ""


class Replayer:
    """For one belief. No event says in which folder a command ran, so that is taken as the root."""

    def __init__(self, store: Store, item: Item) -> None:
        self._item, self._actions = item, RecordedActions(store)
        self._root = cache(lambda project: Projects(store).get(project).root)
        self._overridden = cache(lambda project: item.number in Items(store).overridden(project))

    def replay(self, conditions: Sequence[GuardCondition], since: float = 0.0) -> Replay:
        corrections = Corrections(self._actions, self._item)
        found: dict[int, Breach] = {}
        for condition in conditions:
            for event, action, task in self._matches(condition, since):
                if event.number not in found and not self._overridden(event.project_id):
                    where = event.number, event.session_id, event.episode_id, event.time
                    said = corrections.after(event, condition, action)
                    found[event.number] = Breach(condition.kind, *where, action, said, task)
        return Replay(sorted(found.values(), key=lambda breach: (-breach.time, -breach.event)))

    def in_task(self, condition: GuardCondition, events: Sequence[StoredEvent]) -> list[int]:
        """The numbers of those that it matches, among the events of one episode."""
        if condition.kind is GuardKind.BEFORE_FINISH:
            return [each.event.number for each in self._finishes(condition.pattern, events)]
        return [each.event.number for each in self._among(condition, events)]

    def _matches(self, condition: GuardCondition, since: float) -> Iterator[_Matched]:
        pattern, project = condition.pattern, self._item.project_id
        if condition.kind is GuardKind.BEFORE_FINISH:
            for session in self._actions.sessions(project, since):
                yield from (f for f in self._finishes(pattern, session) if f.event.time >= since)
            return
        pieces = matching.plain_pieces(pattern)
        yield from self._among(condition, self._actions.mentioning(project, pieces, since))

    def _among(
        self, condition: GuardCondition, events: Iterable[StoredEvent]
    ) -> Iterator[_Matched]:
        pattern = condition.pattern
        for event in events:
            if condition.kind is GuardKind.PATH:
                root = self._root(event.project_id)
                edited = matching.edited_by(event.command, event.files)
                paths = filter(None, (matching.within(root, path) for path in edited))
                if guarded := [path for path in paths if matching.matches_path(pattern, path)]:
                    yield _Matched(event, ", ".join(guarded))
            elif event.command and matching.matches_command(pattern, event.command):
                yield _Matched(event, event.command)

    def _finishes(self, pattern: str, session: Sequence[StoredEvent]) -> Iterator[_Matched]:
        """A turn counts for its own edits alone: sent back, the client would have run it."""
        for turn in _turns(session):
            root = self._root(turn[-1].project_id)
            is_finished = turn[-1].role is Role.AGENT and not turn[-1].tool
            if is_finished and (
                left := finishing.unverified(pattern, turn, self._item.paths, root)
            ):
                yield _Matched(turn[-1], left, turn[0].text * finishing.starts_turn(turn[0]))


def _turns(session: Sequence[StoredEvent]) -> Iterator[list[StoredEvent]]:
    turn: list[StoredEvent] = []
    for event in session:
        if turn and finishing.starts_turn(event):
            yield turn
            turn = []
        turn.append(event)
    yield turn
