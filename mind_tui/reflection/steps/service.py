"""Raises the next steps, follows what the person does about them, and has them reported on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from mind_tui.domain.adherence import LapseKind
from mind_tui.domain.durations import DAY
from mind_tui.domain.ids import parse
from mind_tui.domain.items import Status
from mind_tui.domain.reflections import Answer, Concern, Finding, Reflection, StepKind
from mind_tui.reflection.oversight import follow_up_subject
from mind_tui.reflection.steering import Steering
from mind_tui.reflection.steps.breaches import BreachFinder
from mind_tui.reflection.steps.taking import TakenSteps
from mind_tui.reflection.watchers import PATTERN
from mind_tui.store.adherence import AdherenceRows
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal, JournalWriter
from mind_tui.store.learning import LearningProgress
from mind_tui.store.models.meta import Cursor
from mind_tui.store.reflections import Reflections
from mind_tui.store.remarks import RemarkIndex
from mind_tui.store.word_index import IndexBacklog

MOST_OPEN = 3
"""Of one concern in one project. Others wait until these have been decided."""
_LAPSES_READ = 90 * DAY

_Found = tuple[int | None, Finding]
"""A finding with its project."""


class NextSteps:
    def __init__(self, store: Store, steering: Steering) -> None:
        self._store, self._steering, self._items = store, steering, Items(store)
        self._reflections, self._rows = Reflections(store), AdherenceRows(store)
        self._taken, self._progress = TakenSteps(store), LearningProgress(store)
        self._breaches = BreachFinder(store)

    def as_it_stands(self, reflection: Reflection) -> Reflection:
        """A step counts as applied for as long as its effect is there, whoever's key it was."""
        step, about = reflection.finding.step, reflection.finding.about
        if step is None or reflection.answer is Answer.DISMISSED or reflection.passed_at:
            return reflection
        if (at := self._taken.taken_at(reflection, step)) is not None:
            return replace(
                reflection, answer=Answer.APPLIED, answered_at=reflection.answered_at or at
            )
        item = self._items.find(parse(about)[1]) if step.kind is not StepKind.MUTE else None
        passed_at = item.updated_at if item and item.status is not Status.ACCEPTED else None
        return replace(reflection, answer=Answer.OPEN, answered_at=None, passed_at=passed_at)

    def take(self, reflection: Reflection, entry: JournalWriter) -> str:
        assert reflection.finding.step is not None
        return self._taken.take(reflection, reflection.finding.step, entry)

    def pending(self) -> bool:
        is_new = self._changes() != self._progress.position(Cursor.STEPS)
        return self._breaches.pending() or (is_new and self._is_all_read())

    def work(self, now: float) -> None:
        if self._breaches.pending():
            self._breaches.work()
        if not self._breaches.pending() and self._is_all_read():
            self._reflect(now)

    def _changes(self, *, closed: bool = True) -> int:
        """It rises with every episode that is closed, or else written, and with every entry."""
        return Episodes(self._store).latest_change(closed=closed) + Journal(self._store).latest()

    def _is_all_read(self) -> bool:
        """Until work is learned from and indexed, nothing seems to have happened in it."""
        remarks = self._progress.position(Cursor.REMARKS)
        unread = self._progress.unread_episodes() or IndexBacklog(self._store).size()
        return not (unread or RemarkIndex(self._store).any_message_after(remarks))

    def _reflect(self, now: float) -> None:
        from mind_tui.reflection.steps.off_topic import OffTopicEpisodes
        from mind_tui.reflection.steps.unused import UnusedRules

        read = {Cursor.STEPS: self._changes(), Cursor.UNUSED: self._rows.latest_session()}
        changes, stored = self._changes(closed=False), self._reflections.about_memories()
        past = list(map(self.as_it_stands, stored))
        reports = list(self._reports(past, now))
        found = {
            Concern.LAPSING: list(self._lapsing(past, [each for _, each in reports], now)),
            Concern.OFF_TOPIC: list(OffTopicEpisodes(self._store).findings()),
        }
        if read[Cursor.UNUSED] != self._progress.position(Cursor.UNUSED):
            own = [each for each in past if each.finding.concern is Concern.UNUSED]
            found[Concern.UNUSED] = list(UnusedRules(self._store).findings(now, own, MOST_OPEN))
        with self._store.writing():
            # Meanwhile something may have been answered or forgotten, here or by another process.
            if (
                self._changes(closed=False) != changes
                or self._reflections.about_memories() != stored
            ):
                return
            for was, each in zip(stored, past, strict=True):
                if (was.answer, was.answered_at) != (each.answer, each.answered_at):
                    self._reflections.set_answer(each.number, each.answer, each.answered_at)
            for concern, findings in found.items():
                self._raise(findings, [r for r in past if r.finding.concern is concern], now)
            self._oversee(reports, past, now)
            for cursor, position in read.items():
                self._progress.advance(cursor, self._progress.position(cursor), position)

    def _lapsing(
        self, past: Sequence[Reflection], reports: Sequence[Finding], now: float
    ) -> Iterator[_Found]:
        """The rules that fail most come first. Each answer starts a rule's count afresh."""
        sessions = {
            (each.item, each.client, each.session)
            for each in self._rows.all_lapses(now - _LAPSES_READ)
            if each.kind is not LapseKind.STOPPED
        }
        lapsed = Counter(item for item, _, _ in sessions)
        if not (numbers := sorted(n for n in lapsed if lapsed[n] >= PATTERN)):
            return
        from mind_tui.reflection.steps.lapsing import LapsingRules

        rules, ruled_out = LapsingRules(self._store), self._ruled_out(past, reports)
        for item in self._items.many(sorted(numbers, key=lambda number: -lapsed[number])):
            if item.status is not Status.ACCEPTED:
                continue
            own = [each for each in past if each.finding.key == (Concern.LAPSING, item.id)]
            changed_at = self._taken.unchanged_since(item, item.revision)
            answers = (each.answered_at or 0 for each in own)
            since = max(changed_at, self._taken.armed_at(item) or 0, *answers)
            steps = [
                (r, r.finding.step) for r in own if r.finding.step and r.raised_at >= changed_at
            ]
            declined = {step.kind for r, step in steps if r.answer is Answer.DISMISSED}
            declined |= ruled_out[item.id]
            standing = next((s for r, s in steps if r.awaits and s.kind not in declined), None)
            if finding := rules.finding(item, since, standing, declined):
                yield item.project_id, finding

    def _ruled_out(
        self, past: Sequence[Reflection], reports: Sequence[Finding]
    ) -> defaultdict[str, set[StepKind]]:
        """By rule. One that was put in another's place inherits the steps taken there."""
        from mind_tui.reflection.steps.reports import steps_ruled_out

        settled = (each.finding for each in past if each.finding.concern is Concern.FOLLOW_UP)
        said = {finding.subject: finding for finding in (*settled, *reports)}
        kinds: defaultdict[str, set[StepKind]] = defaultdict(set)
        for each in past:
            step, report = each.finding.step, said.get(follow_up_subject(each))
            if step and report and each.finding.concern is Concern.LAPSING:
                for item in self._items.many([parse(report.about)[1]]):
                    kinds[(self._taken.successor(item) or item).id] |= steps_ruled_out(step, report)
        return kinds

    def _raise(self, findings: Iterable[_Found], past: Sequence[Reflection], now: float) -> None:
        """Only a rule that goes on failing is brought up again after an answer."""
        latest = {each.finding.subject: each for each in past}
        holding, new = [], []
        for project, finding in findings:
            earlier = latest.get(finding.subject)
            if (
                earlier
                and earlier.awaits
                and (earlier.project_id, earlier.finding.step) == (project, finding.step)
            ):
                holding.append(earlier)
                if earlier.finding != finding:
                    self._reflections.update_text(earlier.number, finding)
            elif not earlier or earlier.answer is Answer.OPEN or finding.concern is Concern.LAPSING:
                new.append((project, finding, earlier))
        for gone in past:
            if gone.awaits and gone not in holding:
                self._reflections.mark_passed(gone.number, now)
        waiting = Counter(each.project_id for each in holding)
        for project, finding, earlier in new:
            is_muted = finding.concern in self._steering.tuning(project).muted
            if is_muted or waiting[project] >= MOST_OPEN:
                continue
            waiting[project] += 1
            if earlier and earlier.answer is Answer.OPEN and earlier.project_id == project:
                self._reflections.reopen(earlier.number, finding, now)
            else:
                self._reflections.add(project, finding, now)

    def _reports(
        self, past: Sequence[Reflection], now: float
    ) -> Iterator[tuple[Reflection, Finding]]:
        """On each step that has been taken, until there is an answer."""
        for each in past:
            step, at = each.finding.step, each.answered_at
            if step and at and each.answer is Answer.APPLIED and each.passed_at is None:
                from mind_tui.reflection.steps.reports import report

                if finding := report(self._store, each, step, at, now):
                    yield each, finding

    def _oversee(
        self, reports: Iterable[tuple[Reflection, Finding]], past: Sequence[Reflection], now: float
    ) -> None:
        """A report takes the place of the word that it was too early, and closes the matter."""
        early = {r.finding.subject: r for r in past if r.finding.concern is Concern.TOO_EARLY}
        for applied, finding in reports:
            if finding.concern is Concern.FOLLOW_UP:
                self._reflections.add(applied.project_id, finding, now)
                self._reflections.mark_passed(applied.number, now)
            elif (earlier := early.pop(finding.subject, None)) is None:
                self._reflections.add(applied.project_id, finding, now)
            elif earlier.finding != finding:
                self._reflections.update_text(earlier.number, finding)
        for outdated in early.values():
            self._reflections.delete(outdated.number)
