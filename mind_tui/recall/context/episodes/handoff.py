"""The last work on this branch, for a session that picks it up."""

from collections.abc import Collection, Sequence

from mind_tui.domain.context import Fate
from mind_tui.domain.work import Episode
from mind_tui.language.display import count
from mind_tui.language.intent import Intent, intent_of, picked_up
from mind_tui.recall.context.episodes.handoff_lines import Speaker, fitted, owed, placed
from mind_tui.recall.context.episodes.last_work import (
    RECENT,
    LastWork,
    latest_stretch,
    names_subject,
    picks_up,
    telling_requests,
)
from mind_tui.recall.context.episodes.screening import EpisodeFilter, offered
from mind_tui.recall.context.episodes.summary import Summariser
from mind_tui.recall.context.episodes.topic import core_of
from mind_tui.recall.context.offers import Judged, left_out
from mind_tui.recall.context.relevance import terms_of
from mind_tui.recall.context.request import ContextRequest, day
from mind_tui.repository import head_branch, head_commit
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.handoffs import Handoffs
from mind_tui.store.memories import Memories
from mind_tui.store.timeline import SessionSummaries

TASKS_READ = 60
REMINDER = 100
SUBJECT_TERMS = 6
REFUSALS_EXPLAINED = 3


class Handoff:
    def __init__(self, store: Store) -> None:
        self._handoffs, self._memories = Handoffs(store), Memories(store)
        self._episodes, self._summaries = Episodes(store), SessionSummaries(store)
        self._screen, self._summariser = EpisodeFilter(store), Summariser(store)

    def episodes(self, request: ContextRequest, space: int, branch: str | None = None) -> Judged:
        """A line each for the goal, the last change, the last result and what was left."""
        branch = branch or _branch(request)
        latest = self._handoffs.latest(request.project_id, branch, TASKS_READ)
        kept, refused = self._sift(latest, request)
        tasks = latest_stretch(kept)
        if subject := sorted(core_of(picked_up(request.action)))[:SUBJECT_TERMS]:
            tasks = self._about(subject, request, branch, tasks) or tasks
        if not tasks:
            return [*refused[:REFUSALS_EXPLAINED], *self._elsewhere(request, branch)]
        work = LastWork(self._handoffs, tasks, latest)
        openings = [telling_requests(tasks), telling_requests(work.in_hand)]
        listing = {item.episode for item in work.to_dos}
        wanted = [work.change, work.result and work.result.task, work.last]
        wanted += [task for task in tasks if task.number in listing]
        heard = [task for task in tasks if task in (*wanted, *openings[0], *openings[1])]
        speakers = self._speakers(heard, request)
        goals = [_first_to_speak(opening, speakers).task for opening in openings]
        lines = fitted(work, goals, [s for s in speakers if s.task in (*wanted, *goals)], space)
        return [*lines, *refused[:REFUSALS_EXPLAINED]]

    def reminder(self, request: ContextRequest) -> Judged:
        """One line for a session's start, without the client's prose."""
        project, branch = request.project_id, _branch(request)
        if not self._handoffs.latest(project, branch, 1, since=request.now - RECENT):
            return []
        latest = self._handoffs.latest(project, branch, TASKS_READ)
        kept, refused = self._sift(latest, request)
        tasks = latest_stretch(kept)
        if not tasks or request.now - tasks[-1].ended_at > RECENT:
            return []
        # Whoever mutes the line does not want it back under another of that work's episodes.
        muted = {each.id for each in refused}
        if any(
            task.id in muted
            for task in latest
            if task.session_id in {each.session_id for each in tasks}
            or (task.did_work and task.ended_at > tasks[-1].ended_at)
        ):
            return refused[:1]
        work = LastWork(self._handoffs, tasks, latest)
        if not work.looks_unfinished(head_commit(request.root) if request.root else None):
            return []
        goal = self._goal(work.in_hand, request)
        parts = [goal.request(REMINDER), "Mind's `recent` tool has more, if the user goes on."]
        return [owed(goal.told, parts, [placed("unfinished work", work.last)], brief=True)]

    def sessions(self, request: ContextRequest, limit: int, branch: str | None) -> Judged:
        """A line for each of the latest, with what was first asked in it."""
        judged: Judged = []
        for summary in self._summaries.recent(request.project_id, limit, branch=branch):
            held = self._episodes.of_session(summary.number)
            here = [task for task in held if task.branch == summary.branch][:TASKS_READ]
            tasks, _ = self._sift(here, request)
            if tasks:
                goal = self._goal(tasks, request)
                where = f"session on {summary.branch}" if summary.branch else "session"
                size = f"It had {count(summary.tasks, 'task')} and ended {day(summary.ended_at)}."
                parts, labels = [goal.request(2 * REMINDER), size], [where, f"in {summary.client}"]
                judged.append(offered(goal.told, parts, labels, brief=True))
        return judged

    def _about(
        self,
        subject: Sequence[str],
        request: ContextRequest,
        branch: str | None,
        last: list[Episode],
    ) -> list[Episode]:
        """The latest work that names the most of the subject, with the tasks that carried it on."""
        parts = [term[:-1] if len(term) > 4 else term for term in subject]  # "queri" is in no query
        found = self._handoffs.mentioning(request.project_id, branch, parts, TASKS_READ)
        kept, _ = self._sift(found, request)
        named = [task for task in (*last[::-1], *kept) if task.did_work or not picks_up(task)]
        best = max((_cover(task, subject) for task in named), default=0)
        if 2 * best < len(subject):
            return []
        named = [task for task in named if _cover(task, subject) == best]
        newest = next((task for task in named if task.did_work), named[0])
        if newest in last:
            first, run = next(task for task in last if task in named), last
        else:
            first = [task for task in named if task.session_id == newest.session_id][-1]
            run = self._sift(self._handoffs.of_session(first, TASKS_READ), request)[0][::-1]
        tasks: list[Episode] = []
        for task in run[run.index(first) :] if first in run else [first]:
            files = {path for each in tasks for path in each.files}
            is_next = bool(tasks) and run[run.index(task) - 1] == tasks[-1]
            follows = is_next and (picks_up(task) or not names_subject(task))
            if task in named or follows or files.intersection(task.files):
                tasks.append(task)
        return tasks

    def _sift(
        self, tasks: Sequence[Episode], request: ContextRequest
    ) -> tuple[list[Episode], Judged]:
        others = [task for task in tasks if not request.session.remembers(task)]
        return self._screen.sift(others, request, unread_too=True)

    def _elsewhere(self, request: ContextRequest, branch: str | None) -> Judged:
        """Another branch's work is not this one's. Whoever asks where it was is told only that."""
        last = next(iter(self._handoffs.last_anywhere(request.project_id)), None)
        if last is None or last.branch in (None, branch):
            return []
        latest = self._handoffs.latest(request.project_id, last.branch, TASKS_READ)
        tasks = latest_stretch(self._sift(latest, request)[0])
        if not tasks or intent_of(request.action) not in (Intent.LEFT_OFF, Intent.PAST):
            reason = f"It was on another branch, {last.branch}."
            return [left_out(last.id, last.goal, Fate.IRRELEVANT, reason)]
        goal = self._goal(tasks, request)
        parts = ["This branch has no recorded work.", goal.request(2 * REMINDER)]
        return [owed(goal.told, parts, [f"work on another branch, {last.branch}"], brief=True)]

    def _goal(self, tasks: Sequence[Episode], request: ContextRequest) -> Speaker:
        opening = telling_requests(tasks)
        return _first_to_speak(opening, self._speakers(opening, request))

    def _speakers(self, tasks: Sequence[Episode], request: ContextRequest) -> list[Speaker]:
        """A weak card is most often the very request, which is the goal."""
        unread = self._memories.unread([task.number for task in tasks])
        summaries = self._summariser.summarise(
            tasks, request.root, (), lambda claim: claim.is_open and claim.is_weak
        )
        return [Speaker(told, is_unread=told.episode.number in unread) for told in summaries]


def _branch(request: ContextRequest) -> str | None:
    return head_branch(request.root) if request.root else None


def _first_to_speak(tasks: Sequence[Episode], speakers: Sequence[Speaker]) -> Speaker:
    """A request that waits for review, or was turned down, cannot be told as the goal."""
    ordered = [speaker for task in tasks for speaker in speakers if speaker.task == task]
    return next((speaker for speaker in ordered if speaker.request(REMINDER)), ordered[0])


def _cover(task: Episode, subject: Collection[str]) -> int:
    return len(terms_of("\n".join([task.goal, *task.files])).intersection(subject))
