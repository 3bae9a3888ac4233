"""What the client did around the words and failures that a belief cites, and in its scope."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from mind_tui.beliefs.guards import matching
from mind_tui.domain.items import Item, Source
from mind_tui.domain.pitfalls import Incident
from mind_tui.domain.work import REFUSED_CALLS, REFUSED_COMMAND, REFUSED_EDIT, Role, StoredEvent
from mind_tui.shell.commands import Purpose, Step, steps
from mind_tui.store.actions import RecordedActions
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.incidents import Incidents
from mind_tui.store.learned_cards import LearnedCards
from mind_tui.store.projects import Projects
from mind_tui.store.remarks import RemarkIndex

_MOST_CITED = 20
_RARE = 10
"""A command is not usual if the commonest ran in this many times more sessions."""
_LEAD_IN = 30
"""Events read before the person's words, and commands after them."""
_MOST_COMMANDS, _MOST_EPISODES = 400, 200


@dataclass(frozen=True, slots=True)
class Attempt:
    """A command or an edit that came just before the person's words."""

    steps: tuple[Step, ...]
    paths: tuple[str, ...]
    was_refused: bool


class Surroundings:
    """Every read is bounded, and made only when it is needed."""

    def __init__(self, store: Store, item: Item) -> None:
        self._store, self._item = store, item

    @cached_property
    def attempts(self) -> list[Attempt]:
        """Since the person's message before each one that is cited. The latest first."""
        found = []
        for message in self._messages:
            root = Projects(self._store).get(message.project_id).root
            earlier = reversed(Incidents(self._store).events_before(message, _LEAD_IN))
            for event in takewhile(lambda event: event.role is not Role.HUMAN, earlier):
                line = event.text if event.tool == REFUSED_COMMAND else event.command
                files = (event.text,) if event.tool == REFUSED_EDIT else event.files
                paths = (matching.within(root, path) for path in matching.edited_by(line, files))
                did, edited = tuple(_working([line or ""])), tuple(filter(None, paths))
                found.append(Attempt(did, edited, event.tool in REFUSED_CALLS))
        return found

    @cached_property
    def incidents(self) -> list[Incident]:
        """Those from which the belief was made, if it is a pitfall's card."""
        subject, project = (
            LearnedCards(self._store).subject(self._item.number),
            self._item.project_id,
        )
        found = Incidents(self._store).about(subject, project) if subject and project else []
        return [incident for incident in found if not incident.disproved][-_MOST_CITED:]

    def answer(self, fits: Callable[[Step], bool]) -> str:
        """The fitting command that the client ran after most of the person's requests."""
        remarks = RemarkIndex(self._store)
        answers = [
            {step.head for step in _working(lines) if fits(step)}
            for message in self._messages
            if (lines := remarks.commands_after(message.number, _LEAD_IN))
        ]
        return _commonest(answers)

    def usual(self, fits: Callable[[Step], bool], word: str) -> list[str]:
        """The fitting commands among the lines with that word, that of the most sessions first."""
        ran = {
            (step.head, event.session_id): None
            for event in self._recent([word])
            for step in _working([event.command or ""])
            if fits(step)
        }
        counts = Counter(command for command, _ in ran).most_common()
        return [command for command, sessions in counts if _RARE * sessions >= counts[0][1]]

    def has_edited(self, pattern: str) -> bool:
        project = self._item.project_id
        episodes = Episodes(self._store).page(project, 0, _MOST_EPISODES)
        paths = {path for episode in episodes for path in episode.files if path[:1] != "/"}
        return any(matching.matches_path(pattern, path) for path in paths)

    def all_that(self, fits: Callable[[Step], bool], word: str) -> list[Step]:
        lines = (event.command or "" for event in self._recent([word]))
        return [step for step in _working(lines) if fits(step)]

    def matches(self, pattern: str) -> list[StoredEvent]:
        """The latest commands that the pattern would have stopped."""
        first, *others = map(set, matching.plain_pieces(pattern))
        recent = self._recent(sorted(first.intersection(*others)))
        return [event for event in recent if matching.matches_command(pattern, event.command or "")]

    def request(self, event: StoredEvent) -> str:
        """What the person had asked for."""
        episode = Episodes(self._store).find(event.episode_id) if event.episode_id else None
        return episode.goal if episode else ""

    def _recent(self, pieces: list[str]) -> list[StoredEvent]:
        actions = RecordedActions(self._store)
        return actions.recent_commands(self._item.project_id, pieces, _MOST_COMMANDS)

    @cached_property
    def _messages(self) -> list[StoredEvent]:
        pieces = EvidenceRows(self._store).of_item(self._item.number)
        numbers = [p.event for p in pieces if p.supports and p.source is Source.HUMAN and p.event]
        return list(filter(None, map(Events(self._store).find, numbers[:_MOST_CITED])))


def _working(lines: Iterable[str]) -> Iterator[Step]:
    for step in (step for line in lines for step in steps(line)):
        if step.purpose is not Purpose.SHELL and not step.only_asks:
            yield step


def _commonest(occasions: Iterable[set[str]]) -> str:
    """Empty unless it is in more than half of those that have any, and ahead of the rest."""
    telling = [each for each in occasions if each]
    counts = Counter(command for each in telling for command in each).most_common(2)
    (best, times), (_, second), *_ = [*counts, ("", 0), ("", 0)]
    return best if 2 * times > len(telling) and times > second else ""
