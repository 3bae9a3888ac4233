"""What history says of a live trial beforehand: how long it takes, and how much it can show."""

import random
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from mind_tui.domain.durations import DAY
from mind_tui.domain.items import Item
from mind_tui.domain.live_trials import TESTING, Design, SessionOutcome
from mind_tui.domain.triggers import ToolCall
from mind_tui.domain.work import Episode, Outcome, StoredEvent
from mind_tui.language.display import count
from mind_tui.learning.trial_outcomes import outcome_of
from mind_tui.recall.context.skill_requests import is_asked_for
from mind_tui.skills.content import from_body
from mind_tui.skills.drafting import relative_to
from mind_tui.skills.live_results import FULL_SCORE, ArmOutcomes, LiveResult
from mind_tui.skills.triggers import triggered_by
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.projects import Projects

_EPISODES_READ = 1500
_WEEK = 7 * DAY
_DRAWS = 300


@dataclass(frozen=True, slots=True)
class PastSession:
    trigger: StoredEvent
    outcome: SessionOutcome


@dataclass(frozen=True, slots=True)
class Forecast:
    matched: tuple[PastSession, ...]
    """The recorded sessions that would have joined."""
    weeks: int
    """Of history that was read."""

    def weeks_for(self, design: Design) -> int | None:
        return -(-design.sessions * self.weeks // len(self.matched)) if self.matched else None

    def best_power(self, design: Design) -> float:
        """The chance of "helps" for a skill that made every such session score in full."""
        chance, helps = random.Random(0), 0
        for _ in range(_DRAWS if self.matched else 0):
            offered = chance.getrandbits(design.sessions).bit_count()
            past = chance.choices(self.matched, k=design.sessions - offered)
            control = ArmOutcomes(tuple(each.outcome for each in past))
            flawless = SessionOutcome(Outcome.SUCCESS, False, False, (*control.usual_work, TESTING))
            result = LiveResult(control, ArmOutcomes((flawless,) * offered), design.alpha)
            helps += result.p_helps <= design.alpha
        return helps / _DRAWS

    def outline(self, design: Design) -> str:
        if (needed := self.weeks_for(design)) is None:
            return "History: no recorded session matches its trigger, so the trial may never end."
        troubled = sum(each.outcome.most < FULL_SCORE for each in self.matched)
        return (
            f"History: {count(len(self.matched), 'session')} matched in "
            f"{count(self.weeks, 'week')}, so expect it to take about {count(needed, 'week')}. "
            f"{troubled} had a failure or a correction; a skill that prevented all of that would "
            f"be found {round(10 * self.best_power(design))} times in 10, at best."
        )


def forecast(store: Store, item: Item) -> Forecast:
    """A file that was only read is not recorded, so a trigger on that is undercounted."""
    content, events = from_body(item.body), Events(store)
    root_of = cache(lambda project: Projects(store).get(project).root)

    def is_trigger(event: StoredEvent) -> bool:
        if event.is_prompt:
            return is_asked_for(content.trigger, event.text)
        changed = tuple(relative_to(root_of(event.project_id), path) for path in event.files)
        call = ToolCall(event.command or "", event.text, event.exit_code, changed=changed)
        return bool((call.command or changed) and triggered_by(content.trigger, call))

    episodes = Episodes(store).page(item.project_id, 0, _EPISODES_READ)
    sessions: defaultdict[int, list[Episode]] = defaultdict(list)
    for episode in reversed(episodes):
        sessions[episode.session_id].append(episode)
    matched = []
    for tasks in sessions.values():
        work = (event for task in tasks for event in events.of_episode(task.number))
        if trigger := next(filter(is_trigger, work), None):
            matched.append(PastSession(trigger, outcome_of(list(work), trigger.time)))
    span = episodes[0].ended_at - episodes[-1].started_at if episodes else 0
    return Forecast(tuple(matched), max(1, round(span / _WEEK)))
