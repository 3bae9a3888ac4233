"""The last work on this branch, for a session that picks it up."""

from collections.abc import Sequence

from mind_tui.domain.context import Fate
from mind_tui.domain.durations import DAY
from mind_tui.domain.work import CommandRun, Episode, Outcome
from mind_tui.language.asking import Intent, intent_of
from mind_tui.language.commands import purpose
from mind_tui.language.display import count
from mind_tui.recall.context.admission import left_out
from mind_tui.recall.context.occasion import Occasion, day
from mind_tui.recall.context.passages import passage
from mind_tui.recall.context.relevance import telling
from mind_tui.recall.context.retelling import Reteller, Retelling, quoted
from mind_tui.recall.context.screening import Judged, Screen, offered
from mind_tui.recall.context.sequels import left_to_do
from mind_tui.recall.context.voicing import terms_of
from mind_tui.repository import head_branch
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.memories import Memories
from mind_tui.store.sittings import Sittings

RECENT = 4 * DAY
"""Long enough for a weekend."""
TASKS_READ = 60
SESSIONS = 4
"""How far back past sessions that only talked, or only went on with earlier work, it looks."""
GOAL, LAST_WORDS, REMINDER, FILES = 300, 400, 100, 6

_PICKS_UP = (Intent.GO_ON, Intent.LEFT_OFF)


class Handoff:
    def __init__(self, store: Store) -> None:
        self._memories, self._episodes = Memories(store), Episodes(store)
        self._sittings = Sittings(store)
        self._screen, self._reteller = Screen(store), Reteller(store)

    def episodes(self, occasion: Occasion, space: int, branch: str | None = None) -> Judged:
        """A line each for the goal, the last change, the last result and the last words."""
        branch = branch or self._branch(occasion)
        tasks, refused = self._last_work(occasion, branch)
        if not tasks:
            return [*refused, *self._elsewhere(occasion, branch)]
        last, result = tasks[-1], _last_result(tasks)
        change = next((task for task in reversed(tasks) if task.files), None)
        wanted = (_goal(tasks), change, result and result[0], last)
        room = min(1.0, space / 2000)
        judged: Judged = []
        for told in self._retell([task for task in tasks if task in wanted], occasion):
            task, requests = told.episode, told.requests
            asked = passage(requests, {}, int(GOAL * room) + 40, told.may_quote).text
            parts = [told.asked(asked), told.changed(int(FILES * room) + 1)]
            if task == change:
                earlier = [path for each in reversed(tasks) for path in each.files]
                others = [path for path in dict.fromkeys(earlier) if path not in task.files]
                more = told.changed(int(FILES * room), others).removeprefix("Changed")
                parts.append(more and f"Before that, changed{more}")
            if result and task == result[0] and (ran := told.ran(result[1])):
                is_old = change is not None and self._memories.edited_after(change, result[1])
                parts += [ran, "Files were edited after that run." * is_old]
            if task == last:
                parts += _last_words(told, int(LAST_WORDS * room) + 60)
            stage = "last work" if task == last else "earlier in that work"
            if any(parts):
                judged.append(offered(told, parts, [_placed(stage, task), f"in {task.client}"]))
        return [*judged, *refused]

    def reminder(self, occasion: Occasion) -> Judged:
        """One line for a session's start, without the client's prose."""
        tasks, _ = self._last_work(occasion, self._branch(occasion))
        if not tasks or occasion.now - tasks[-1].ended_at > RECENT:
            return []
        result = _last_result(tasks)
        is_failing = result is not None and bool(result[1].exit_code)
        [goal, *_, last] = self._retell([_goal(tasks), tasks[-1]], occasion)
        is_cut_off = not last.episode.report and bool(last.episode.files or last.episode.commands)
        gave_up = last.episode.outcome is Outcome.FAILURE
        if not (is_failing or is_cut_off or gave_up or left_to_do(last.account)):
            return []
        asked = goal.asked(passage(goal.requests, {}, REMINDER, goal.may_quote).text)
        hint = "If the user wants to go on with it, Mind's `recent` tool has more."
        return [
            offered(goal, [asked, hint], [_placed("unfinished work", last.episode)], brief=True)
        ]

    def sessions(self, occasion: Occasion, limit: int, branch: str | None) -> Judged:
        """A line for each of the latest, with what was first asked in it."""
        judged: Judged = []
        for sitting in self._sittings.recent(occasion.project_id, limit, branch=branch):
            held = self._episodes.of_session(sitting.number)[:TASKS_READ]
            tasks, _ = self._screen.sift(held, occasion, unread_too=True)
            for told in self._retell([_goal(tasks)] if tasks else [], occasion):
                asked = passage(told.requests, {}, 2 * REMINDER, told.may_quote).text
                where = f"session on {sitting.branch}" if sitting.branch else "session"
                size = f"It had {count(sitting.tasks, 'task')} and ended {day(sitting.ended_at)}."
                labels = [where, f"in {sitting.client}"]
                judged.append(offered(told, [told.asked(asked), size], labels, brief=True))
        return judged

    def _branch(self, occasion: Occasion) -> str | None:
        return head_branch(occasion.root) if occasion.root else None

    def _last_work(self, occasion: Occasion, branch: str | None) -> tuple[list[Episode], Judged]:
        """Its tasks in order. They may span sessions that each began by going on."""
        latest = self._memories.latest(occasion.project_id, branch, TASKS_READ)
        others = [task for task in latest if not occasion.session.remembers(task)]
        kept, refused = self._screen.sift(others, occasion, unread_too=True)
        by_session: dict[int, list[Episode]] = {}
        for task in kept:
            if _did_work(task) or (task.report and intent_of(task.goal) not in _PICKS_UP):
                by_session.setdefault(task.session_id, []).insert(0, task)
        sessions = list(by_session.values())[:SESSIONS]
        # A question asked in passing does not hide the work that was in hand.
        start = next(
            (
                at
                for at, tasks in enumerate(sessions)
                if any(map(_did_work, tasks)) and kept[0].ended_at - tasks[-1].ended_at < RECENT
            ),
            0,
        )
        found: list[Episode] = []
        for tasks in sessions[start:]:
            found = [*tasks, *found]
            if intent_of(tasks[0].goal) not in _PICKS_UP:
                break
        return found, refused[:3]

    def _elsewhere(self, occasion: Occasion, branch: str | None) -> Judged:
        """For the trace alone: another branch's work is not this one's."""
        latest = self._memories.latest(occasion.project_id, None, 1) if branch else []
        return [
            left_out(task.id, task.goal, Fate.IRRELEVANT, f"It was on {task.branch}, not {branch}.")
            for task in latest
            if task.branch not in (None, branch)
        ]

    def _retell(self, tasks: Sequence[Episode], occasion: Occasion) -> list[Retelling]:
        """A weak card is most often the very request, which is the goal."""
        return self._reteller.retell(
            tasks, occasion.root, (), lambda claim: claim.is_open and claim.is_weak
        )


def _did_work(task: Episode) -> bool:
    return bool(task.files or task.proof)


def _goal(tasks: Sequence[Episode]) -> Episode:
    """The first request that names a subject."""
    named = (task for task in tasks if len(telling(terms_of(task.goal[:GOAL]))) >= 2)
    return next((task for task in named if intent_of(task.goal) not in _PICKS_UP), tasks[0])


def _last_result(tasks: Sequence[Episode]) -> tuple[Episode, CommandRun] | None:
    for task in reversed(tasks):
        known = [run for run in task.commands if run.exit_code is not None]
        proofs = [run for run in known if run.event == task.proof]
        if runs := proofs or [run for run in known if purpose(run.command).verifies]:
            return task, runs[-1]
    return None


def _last_words(told: Retelling, room: int) -> list[str]:
    if not told.episode.report:
        return ["The client stopped before it reported."]
    if told.read_the_web:
        return ["The client's account is left out, since it drew on the web."]
    left = left_to_do(told.account)
    to_do = passage(left, {}, room, lambda sentence: told.may_report(sentence, to_do=True)).text
    rest = [sentence for sentence in told.account if sentence not in left]
    done = passage(rest, {}, max(room // 3, room - len(to_do)), told.may_report).text
    return [quoted("The client said: ", done), quoted("Left to do, by its account: ", to_do)]


def _placed(what: str, task: Episode) -> str:
    return f"{what} on {task.branch}" if task.branch else what
