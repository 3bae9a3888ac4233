"""The background step that proposes skills from episodes, and watches how active ones fare."""

from collections import defaultdict
from collections.abc import Sequence

from mind_tui.beliefs.service import Beliefs
from mind_tui.config import Config
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import MIND, Item, Source
from mind_tui.domain.review import Testimony
from mind_tui.domain.work import Episode
from mind_tui.learning.routines.mining import RoutineMiner
from mind_tui.skills.content import from_body
from mind_tui.skills.library import Skills
from mind_tui.skills.uses import FAILURES_IN_A_ROW, keeps_failing, use_in
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.models.meta import MetaKey
from mind_tui.store.projects import Projects
from mind_tui.store.sessions import Sessions
from mind_tui.store.skills import SkillRows
from mind_tui.store.traces import Traces

_BATCH = 2000


class Procedures:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._skills, self._beliefs = Skills(store, config), Beliefs(store)
        self._rows, self._episodes = SkillRows(store), Episodes(store)
        self._miner = RoutineMiner(store, config)

    def pending(self) -> int:
        return self._rows.episodes_changed(self._cursor())

    def work(self) -> int:
        """Safe to repeat: an episode can come again, changed."""
        changed = self._episodes.changed(self._cursor(), _BATCH)
        if not changed:
            return 0
        self._skills.sync_files()
        by_project = defaultdict(list)
        for episode in (each.episode for each in changed):
            if episode.closed:
                by_project[episode.project_id].append(episode)
        for project_id, episodes in by_project.items():
            if not self._miner.mine(Projects(self._store).get(project_id), episodes):
                return len(changed)
            for item in self._rows.active():
                if item.project_id in (None, project_id):
                    self._watch(item, episodes)
        self._store.set_meta(MetaKey.PROCEDURES, str(changed[-1].change))
        return len(changed)

    def _cursor(self) -> int:
        return int(self._store.meta(MetaKey.PROCEDURES) or 0)

    def _watch(self, item: Item, episodes: Sequence[Episode]) -> None:
        content, since = from_body(item.body), self._rows.approvals(item.number)[-1].time
        for episode in episodes:
            if episode.ended_at < since:
                continue
            session = Sessions(self._store).get(episode.session_id)
            offered = any(
                sent.id == item.id
                and episode.started_at - 60 <= sent.request.time <= episode.ended_at
                for sent in Traces(self._store).sent_in_session(session.client, session.name)
            )
            events = Events(self._store).of_episode(episode.number)
            if use := use_in(episode, events, content, offered):
                self._rows.set_use(item.number, use)
        uses = self._rows.uses(item.number)
        seen = {episode.number for episode in episodes}
        if any(use.episode in seen for use in uses) and keeps_failing(uses, since):
            failed = [use.episode for use in uses if use.succeeded is False][-FAILURES_IN_A_ROW:]
            with self._store.writing():
                for episode in self._episodes.many(failed):
                    quote = f"{episode.id} failed with the skill in use"
                    against = Testimony(Source.PROGRAM, quote, supports=False, event=episode.proof)
                    self._beliefs.proposals.add_evidence(item.id, against, MIND)
                where = ", ".join(map(Prefix.EPISODE.of, failed))
                reason = f"it failed in {FAILURES_IN_A_ROW} sessions in a row ({where})"
                self._beliefs.upkeep.return_to_review(item.id, reason)
            self._skills.sync_files()
