"""An episode that keeps going to unrelated prompts: mute it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mind_tui.domain.context import Request
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.live_trials import whole_session
from mind_tui.domain.reflections import Concern, Finding, NextStep, StepKind
from mind_tui.domain.work import Episode
from mind_tui.language.intent import Intent, intent_of
from mind_tui.language.mentions import has_name
from mind_tui.recall.context.admit import are_alike
from mind_tui.reflection.watchers import CLOCK_SKEW, MOST_CITED, PATTERN
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.feedback import Feedback
from mind_tui.store.sessions import Sessions
from mind_tui.store.traces import Traces

_MOSTLY = 2 / 3
_SENDINGS_READ = 30


class OffTopicEpisodes:
    def __init__(self, store: Store) -> None:
        self._store, self._traces, self._episodes = store, Traces(store), Episodes(store)
        self._feedback = Feedback(store)

    def findings(self) -> Iterator[tuple[int | None, Finding]]:
        """Each with the project that it belongs to."""
        numbers = [parse(id)[1] for id in self._traces.episodes_sent(PATTERN)]
        muted = self._feedback.muted(numbers)
        for episode in self._episodes.many(n for n in numbers if n not in muted):
            sendings = self._traces.deliveries(episode.id, _SENDINGS_READ)[::-1]
            prompts = [each.request for each in sendings if each.request.action]
            astray = self.unrelated(episode, prompts)
            sessions = {whole_session(each.session or each.id) for each in astray}
            if len(sessions) >= PATTERN and len(astray) >= _MOSTLY * len(prompts):
                text = (
                    f"{episode.id} went to {len(prompts)} prompts, and {len(astray)} were "
                    "unrelated: you marked it as no help, or the work had nothing to do with it."
                )
                cites = tuple(each.id for each in astray[-MOST_CITED:])
                step = NextStep(StepKind.MUTE)
                found = Finding(Concern.OFF_TOPIC, episode.id, text, cites, None, step, episode.id)
                yield episode.project_id, found

    def unrelated(self, episode: Episode, prompts: Sequence[Request]) -> list[Request]:
        """Of the requests that were sent it."""
        marked = {mark.request for mark in self._feedback.marks_on(episode.id)}
        return [each for each in prompts if each.id in marked or self._strayed(episode, each)]

    def misled(self, prompts: Sequence[Request]) -> list[Request]:
        """Those that were sent any unrelated episode."""
        by_number = {each.number: each for each in prompts}
        sent: dict[int, list[Request]] = defaultdict(list)
        for request, decisions in self._traces.sent_by(list(by_number)).items():
            for each in decisions:
                if each.id.startswith(Prefix.EPISODE):
                    sent[parse(each.id)[1]].append(by_number[request])
        found = {r for e in self._episodes.many(sent) for r in self.unrelated(e, sent[e.number])}
        return [each for each in prompts if each in found]

    def _strayed(self, episode: Episode, request: Request) -> bool:
        """It was not asked for, the prompt is unlike its own, and none of its files were used."""
        if intent_of(request.action) is not Intent.WORK or are_alike(episode.goal, request.action):
            return False
        if (task := self._task_after(request)) is None:
            return False
        done = " ".join((*task.files, *(run.command for run in task.commands)))
        return not any(has_name(done, posixpath.basename(name)) for name in episode.files)

    def _task_after(self, request: Request) -> Episode | None:
        """None while it is under way, or if it was not recorded."""
        session = Sessions(self._store).find(request.client, whole_session(request.session or ""))
        tasks = self._episodes.of_session(session.id) if session else []
        begun = [task for task in tasks if task.started_at <= request.time + CLOCK_SKEW]
        nearest = min(begun, key=lambda task: abs(task.started_at - request.time), default=None)
        return nearest if nearest and nearest.closed else None
