"""Runs the B-brain and the C-brain over what is new, and takes the person's answers."""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from mind_tui.beliefs.authority import require_person
from mind_tui.config import Config
from mind_tui.domain.durations import DAY
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import MIND, Actor
from mind_tui.domain.reflections import Answer, Concern, Finding, Reflection
from mind_tui.domain.society import Contest, TuningChange
from mind_tui.domain.work import Project
from mind_tui.errors import Changed, NotFound, Refused
from mind_tui.reflection import oversight
from mind_tui.reflection.klines import KLineEditor
from mind_tui.reflection.steering import Steering
from mind_tui.reflection.steps.service import NextSteps
from mind_tui.reflection.watchers import CLOCK_SKEW, PATTERN, WINDOW, RecentHistory, watch
from mind_tui.society import tuning as tunings
from mind_tui.store.contests import Contests, session_key
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal
from mind_tui.store.models.meta import MetaKey
from mind_tui.store.models.reflections import ReflectionRow
from mind_tui.store.projects import Projects
from mind_tui.store.reflections import Reflections
from mind_tui.store.traces import Traces

_LESSONS_AT_ONCE = 50


class _Position(NamedTuple):
    """How far the brains have read."""

    request: int = 0
    journal: int = 0
    swept_at: float = 0.0


class Brains:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._reflections = Reflections(store)
        self.contests = Contests(store)
        self.steering = Steering(store, config)
        self.klines = KLineEditor(store, self.steering)
        self.steps = NextSteps(store, self.steering)

    def pending(self, now: float | None = None) -> int:
        mark = self._mark()
        return (
            self.contests.count_after(None, mark.request)
            + self._reflections.count_lessons()
            + self._sweep_due(mark, now or time.time())
            + self.steps.pending()
        )

    def work(self, now: float | None = None) -> int:
        """One bounded step. Returns how many things it took in."""
        now = now or time.time()
        if not (pending := self.pending(now)):
            return 0
        mark, sweep = self._mark(), self._sweep_due(self._mark(), now)
        reached = _Position(
            self.contests.latest(), Journal(self._store).latest(), now if sweep else mark.swept_at
        )
        projects = {*self.contests.projects_after(mark.request), *self._learn()}
        if sweep:
            projects |= {None, *(project.id for project in Projects(self._store).all())}
        for project_id in sorted(projects, key=lambda id: id or 0):
            self._reflect(project_id, now)
        self.steps.work(now)
        with self._store.writing():
            self._store.set_meta(MetaKey.REFLECTION, json.dumps(reached))
        return max(1, pending - self._reflections.count_lessons())

    def reflections(
        self, project: Project | None, *, everywhere: bool = False, for_client: bool = False
    ) -> list[Reflection]:
        """The newest first. One on a global rule draws on every project, so no client sees it."""
        found = self._reflections.recent(project.id if project else None, everywhere=everywhere)
        if project and not everywhere:
            found += [each for each in self._reflections.recent(None) if each.finding.about]
        if for_client:
            found = [each for each in found if each.project_id or not each.finding.about]
        return sorted(map(self.steps.as_it_stands, found), key=lambda each: -each.raised_at)

    def to_decide(self, project: Project | None) -> list[Reflection]:
        """For Review, the oldest first. Without a project, those of all."""
        scopes = (None, project.id) if project else None
        ours = (r for r in self._reflections.unanswered() if not scopes or r.project_id in scopes)
        return [each for each in map(self.steps.as_it_stands, ours) if _is_question(each)]

    def get(self, id: str) -> Reflection:
        if (reflection := self._reflections.get(parse(id, Prefix.REFLECTION)[1])) is None:
            raise NotFound(f"There is no reflection {id}.")
        return self.steps.as_it_stands(reflection)

    def caption(self, id: str) -> str:
        """A few words on a row that a reflection cites."""
        prefix, number = parse(id)
        if prefix is Prefix.REQUEST and (trace := Traces(self._store).get(number)):
            return trace.request.action or "the standing rules"
        if prefix is Prefix.EPISODE and (episode := Episodes(self._store).find(number)):
            return episode.goal
        if prefix is Prefix.EVENT and (event := Events(self._store).find(number)):
            return event.command or ", ".join(event.files) or event.text
        if prefix is Prefix.REFLECTION and (reflection := self._reflections.get(number)):
            return reflection.finding.text
        if prefix is Prefix.BELIEF and (item := Items(self._store).find(number)):
            return item.text
        return "no longer stored"

    def apply(self, seen: Reflection, actor: Actor, now: float | None = None) -> str:
        require_person(actor, "apply a proposal")
        self.require_applicable(seen)
        if (change := seen.finding.proposal) is None:
            with Journal(self._store).entry(actor, "apply", now=now) as entry:
                self.require_applicable(current := self._unchanged(seen))
                entry.summary = f"Applied {seen.id}: {self.steps.take(current, entry)}"
            return entry.summary
        summary = f"Applied {seen.id}: {tunings.describe(change)}"
        with Journal(self._store).entry(actor, "apply", summary, now=now) as entry:
            self.require_applicable(self._unchanged(seen))
            replaced = tunings.value_of(self.steering.tuning(seen.project_id), change)
            entry.update(
                ReflectionRow,
                seen.number,
                answer=Answer.APPLIED,
                answered_at=entry.now,
                replaced=replaced,
            )
            self.steering.change(seen.project_id, change, actor, summary)
        return summary

    def dismiss(self, seen: Reflection, actor: Actor, now: float | None = None) -> str:
        require_person(actor, "dismiss a reflection")
        summary = f"Dismissed {seen.id}"
        with Journal(self._store).entry(actor, "dismiss", summary, now=now) as entry:
            self.require_open(self._unchanged(seen))
            entry.update(ReflectionRow, seen.number, answer=Answer.DISMISSED, answered_at=entry.now)
        return summary

    @staticmethod
    def require_applicable(reflection: Reflection) -> None:
        if not (reflection.finding.proposal or reflection.finding.step):
            raise Refused(f"{reflection.id} proposes nothing; it can only be dismissed.")
        if reflection.answer is Answer.APPLIED:
            raise Refused(f"{reflection.id} has already been applied.")
        if reflection.finding.step and reflection.passed_at is not None:
            raise Refused(f"{reflection.id} no longer holds, so there is nothing to apply.")

    @staticmethod
    def require_open(reflection: Reflection) -> None:
        if reflection.answer is not Answer.OPEN:
            raise Refused(f"{reflection.id} has already been {reflection.answer}.")

    def _unchanged(self, seen: Reflection) -> Reflection:
        current = self.get(seen.id)
        now, then = current.finding, seen.finding
        if (now.proposal, now.step) != (then.proposal, then.step):
            raise Changed(f"{seen.id} now proposes something else. Read it again first.")
        return current

    def _mark(self) -> _Position:
        return _Position(*json.loads(self._store.meta(MetaKey.REFLECTION) or "[]"))

    def _sweep_due(self, mark: _Position, now: float) -> bool:
        """Any project may have changed after a verdict, and a queue ages by itself."""
        latest = Journal(self._store).latest()
        return latest != mark.journal or (latest > 0 and abs(now - mark.swept_at) > DAY)

    def _learn(self) -> set[int]:
        """Form K-lines from episodes that have ended. Returns their projects."""
        projects = set()
        with self._store.writing():
            lessons = self._reflections.lessons(_LESSONS_AT_ONCE)
            for lesson in lessons:
                if episode := Episodes(self._store).find(lesson.episode):
                    span = episode.started_at - CLOCK_SKEW, episode.ended_at
                    key = session_key(lesson.client, lesson.session)
                    self.klines.learn(episode, self.contests.during(episode.project_id, key, *span))
                    projects.add(episode.project_id)
            self._reflections.mark_learned([lesson.episode for lesson in lessons])
        return projects

    def _reflect(self, project_id: int | None, now: float) -> None:
        contests = self.contests.of_project(project_id, WINDOW)
        records = RecentHistory(
            contests,
            self._reflections.claims(project_id),
            self._reflections.waiting(project_id, now),
            self.steering.tuning(project_id),
            now,
        )
        findings = watch(records)
        if not findings and not self._reflections.recent(project_id):
            return
        with self._store.writing():  # the daemon and a console may both be here
            past = self._reflections.recent(project_id)[::-1]
            self._oversee(project_id, past, now)
            muted = self.steering.tuning(project_id).muted
            heard = [finding for finding in findings if finding.concern not in muted]
            self._raise(project_id, heard, past, contests, now)

    def _raise(
        self,
        project_id: int | None,
        findings: Sequence[Finding],
        past: Sequence[Reflection],
        contests: Sequence[Contest],
        now: float,
    ) -> None:
        """A finding is raised once, and again only after it has stopped holding in between."""
        ours = (r for r in past if r.finding.concern.brain == "B" and not r.finding.about)
        latest = {each.finding.key: each for each in ours}
        for finding in findings:
            earlier = latest.pop(finding.key, None)
            if earlier is None or (earlier.passed_at and earlier.answer is not Answer.OPEN):
                self._reflections.add(project_id, finding, now)
            elif earlier.passed_at:
                self._reflections.reopen(earlier.number, finding, now)
        for gone in latest.values():
            # Just after a change the person may still undo it, and the finding with it.
            since = sum(contest.time > (gone.answered_at or 0) for contest in contests)
            if gone.passed_at is None and (gone.answer is not Answer.APPLIED or since >= PATTERN):
                self._reflections.mark_passed(gone.number, now)

    def _oversee(self, project_id: int | None, past: Sequence[Reflection], now: float) -> None:
        followed = {each.finding.subject: each for each in past}
        standing = set()
        for applied in past:
            change, at = applied.finding.proposal, applied.answered_at
            if applied.answer is not Answer.APPLIED or change is None or at is None:
                continue
            standing.add(subject := oversight.follow_up_subject(applied))
            if subject not in followed and applied.finding.concern.brain == "B":
                before = self.contests.of_project(project_id, WINDOW, until=at)
                after = self.contests.of_project(project_id, WINDOW, since=at)
                reverse = change._replace(value=applied.replaced or 0.0)
                if finding := oversight.follow_up(applied, before, after, reverse):
                    self._reflections.add(project_id, finding, now)
        for each in past:
            is_report = each.finding.concern is Concern.FOLLOW_UP and not each.finding.about
            if is_report and each.awaits and each.finding.subject not in standing:
                self._reflections.mark_passed(each.number, now)  # its change was undone
        for finding in oversight.to_mute(past):
            self._reflections.add(project_id, finding, now)
            mute = TuningChange(tunings.MUTED, finding.subject, 1)
            self.steering.change(project_id, mute, MIND, f"Muted reflections on {finding.subject}")


def _is_question(reflection: Reflection) -> bool:
    """The notice that a concern is muted offers to unmute it, but asks nothing."""
    return reflection.needs_decision and reflection.finding.concern is not Concern.MUTING
