"""What a condition would have stopped in the recorded history."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from mind_tui.beliefs.guards import finishing, matching
from mind_tui.domain.guards import Breach, GuardCondition, GuardKind
from mind_tui.domain.items import Item
from mind_tui.domain.work import REFUSAL, Role, StoredEvent
from mind_tui.language.cues import cues
from mind_tui.language.display import count
from mind_tui.language.lexicon import phrases
from mind_tui.language.sentences.prose import own_sentences
from mind_tui.language.tokens import fold, terms
from mind_tui.store.actions import RecordedActions
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.projects import Projects

_MESSAGES_READ = 2
"""Of the person's after an action. A correction that comes later is too hard to tie to it."""
_OBJECTS = frozenset({"never", "ban", "desist", "prohibition", "contrast"})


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


class Replayer:
    """For one belief. No event says in which folder a command ran, so that is taken as the root."""

    def __init__(self, store: Store, item: Item) -> None:
        self._item, self._actions = item, RecordedActions(store)
        self._root = cache(lambda project: Projects(store).get(project).root)
        self._overridden = cache(lambda project: item.number in Items(store).overridden(project))

    def replay(self, conditions: Sequence[GuardCondition], since: float = 0.0) -> Replay:
        quotes = self._actions.quotes_for(self._item.number)
        found: dict[int, Breach] = {}
        for condition in conditions:
            for event, action in self._matches(condition, since):
                if event.number not in found and not self._overridden(event.project_id):
                    where = event.number, event.session_id, event.episode_id, event.time
                    correction = self._correction(condition, event, action, quotes)
                    found[event.number] = Breach(condition.kind, *where, action, correction)
        return Replay(sorted(found.values(), key=lambda breach: (-breach.time, -breach.event)))

    def _matches(
        self, condition: GuardCondition, since: float
    ) -> Iterator[tuple[StoredEvent, str]]:
        pattern, project = condition.pattern, self._item.project_id
        if condition.kind is GuardKind.BEFORE_FINISH:
            for session in self._actions.sessions(project, since):
                yield from (f for f in self._finishes(pattern, session) if f[0].time >= since)
            return
        for event in self._actions.mentioning(project, matching.plain_pieces(pattern), since):
            if condition.kind is GuardKind.PATH:
                root = self._root(event.project_id)
                edited = matching.edited_by(event.command, event.files)
                paths = filter(None, (matching.within(root, path) for path in edited))
                if guarded := [path for path in paths if matching.matches_path(pattern, path)]:
                    yield event, ", ".join(guarded)
            elif event.command and matching.matches_command(pattern, event.command):
                yield event, event.command

    def _finishes(
        self, pattern: str, session: Sequence[StoredEvent]
    ) -> Iterator[tuple[StoredEvent, str]]:
        """A turn counts for its own edits alone: sent back, the client would have run it."""
        for turn in _turns(session):
            root = self._root(turn[-1].project_id)
            is_finished = turn[-1].role is Role.AGENT and not turn[-1].tool
            if is_finished and (
                left := finishing.unverified(pattern, turn, self._item.paths, root)
            ):
                yield turn[-1], left

    def _correction(
        self, condition: GuardCondition, event: StoredEvent, action: str, quotes: Mapping[int, str]
    ) -> str:
        """Words that became evidence for the belief, or that speak against this very thing."""
        is_finish = condition.kind is GuardKind.BEFORE_FINISH
        subject = _subject(condition, action)
        for message in self._actions.after(event, 1 if is_finish else _MESSAGES_READ):
            if message.number in quotes:
                return quotes[message.number]
            for span in own_sentences(message.text):
                sentence = message.text[span.start : span.end]
                names_it = not subject.isdisjoint(terms(sentence))
                if names_it and is_finish:
                    return sentence
                objects = not is_finish and _objects(sentence, message)
                if objects and (names_it or not self._actions.acted_between(event, message)):
                    return sentence
        return ""


def _turns(session: Sequence[StoredEvent]) -> Iterator[list[StoredEvent]]:
    turn: list[StoredEvent] = []
    for event in session:
        if turn and finishing.starts_turn(event):
            yield turn
            turn = []
        turn.append(event)
    yield turn


def _subject(condition: GuardCondition, action: str) -> set[str]:
    """The words by which a person would name what the condition is about."""
    glob = matching.parts(condition.pattern)[0]
    if condition.kind is GuardKind.PATH:
        names = [path.rpartition("/")[2].rsplit(".", 1)[0] for path in action.split(", ")]
        return set(terms(" ".join((*names, glob.rstrip("/*").rpartition("/")[2]))))
    # In `git push` and `make test`, the program says too little.
    return set(terms(" ".join(glob.split()[1:]) or glob)) - {"run"} or set(terms(glob))


def _objects(sentence: str, message: StoredEvent) -> bool:
    reverses = phrases("aftermath", "reversal").search(fold(sentence))
    return bool(message.tool == REFUSAL or reverses or cues(sentence) & _OBJECTS)
