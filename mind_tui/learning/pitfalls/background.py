"""The background step that notes each episode's incidents and raises cards for those that recur."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from mind_tui.domain.items import MIND, Item
from mind_tui.domain.pitfalls import Incident
from mind_tui.domain.work import Project, Role, StoredEvent
from mind_tui.learning.command_claims import mentions
from mind_tui.learning.command_runs import runs_of
from mind_tui.learning.pitfalls.cards import PitfallCards
from mind_tui.learning.pitfalls.incidents import Disproof
from mind_tui.learning.pitfalls.paths import wrong_paths
from mind_tui.learning.pitfalls.retries import retries
from mind_tui.learning.pitfalls.routine import ROUTINE, routine_runs
from mind_tui.learning.pitfalls.rules import broken_rules
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.incidents import Incidents
from mind_tui.store.learning import LearningProgress
from mind_tui.store.models.meta import MetaKey
from mind_tui.store.projects import Projects
from mind_tui.store.skills import SkillRows

_EPISODES_AT_ONCE = 200
_LEAD_IN = 20
"""Events read before an episode: a mistake is often put right only after the person speaks."""


class Pitfalls:
    """It keeps its own place, so a store from before it is read from the start."""

    def __init__(self, store: Store) -> None:
        self._store, self._incidents = store, Incidents(store)

    def pending(self) -> int:
        return SkillRows(self._store).episodes_changed(self._cursor())

    def work(self, now: float) -> int:
        start = self._cursor()
        if not (changed := Episodes(self._store).changed(start, _EPISODES_AT_ONCE)):
            return 0
        found: defaultdict[Project, list[Incident | Disproof]] = defaultdict(list)
        read: dict[int, StoredEvent] = {}
        for episode in (each.episode for each in changed):
            events = Events(self._store).of_episode(episode.number)
            if any(event.role is Role.TOOL for event in events):
                project = Projects(self._store).get(episode.project_id)
                events = self._incidents.events_before(events[0], _LEAD_IN) + events
                found[project] += findings(events, project.root)
                read |= {event.number: event for event in events}
        with self._store.writing():
            # What was forgotten, pruned or regrouped in the meantime must not be cited.
            intact = LearningProgress(self._store).are_intact([*read.values()])
            if intact and self._cursor() == start:
                self._store.set_meta(MetaKey.PITFALLS, str(changed[-1].change))
                for project, seen in found.items():
                    self._note(project, seen, now)
        return len(changed)

    def follow(self, changed: Iterable[Item], now: float) -> None:
        """Inside a transaction: a verdict makes room, and a new belief may give a command."""
        changed = [item for item in changed if item.project_id]
        ours = {item.project_id for item in changed if item.worded_by == MIND.name}
        told = {i.project_id for i in changed if i.proposer != MIND.name and mentions(i.text)}
        for number in filter(None, ours | told):
            cards = PitfallCards(self._store, Projects(self._store).get(number), now)
            if number in told:
                cards.review(ROUTINE)
            cards.rank()

    def _cursor(self) -> int:
        return int(self._store.meta(MetaKey.PITFALLS) or 0)

    def _note(self, project: Project, seen: Sequence[Incident | Disproof], now: float) -> None:
        cards = PitfallCards(self._store, project, now)
        incidents = [one for one in seen if isinstance(one, Incident)]
        self._incidents.add(incidents)
        subjects = dict.fromkeys(incident.subject for incident in incidents)
        routine = [incident for incident in incidents if incident.subject == ROUTINE]
        if routine and cards.confirm_routine(routine):
            del subjects[ROUTINE]
        disproofs = [one for one in seen if isinstance(one, Disproof)]
        latest = {one.premise: one for one in sorted(disproofs, key=lambda one: one.event.time)}
        standing = self._incidents.resting_on(latest, project.id)
        held_at = {
            incident.premise: incident.time for incident in sorted(standing, key=lambda s: s.time)
        }
        for incident in standing:
            if (disproof := latest[incident.premise]).event.time > held_at[incident.premise]:
                self._incidents.disprove(incident)
                cards.contest(incident.subject, disproof)
                subjects[incident.subject] = None
        for subject in subjects:
            cards.review(subject)
        if subjects:
            cards.rank()


def findings(events: Sequence[StoredEvent], root: str) -> Iterator[Incident | Disproof]:
    runs = runs_of(events, root)
    yield from routine_runs(runs)
    yield from broken_rules(events, runs)
    yield from retries(runs)
    yield from wrong_paths(events, root)
