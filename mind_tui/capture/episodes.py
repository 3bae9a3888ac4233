"""Cuts a session's events into tasks, and describes each as an episode."""

import re
from collections.abc import Iterable, Iterator, Sequence

from mind_tui.capture.excerpts import MOST_FILES, excerpt
from mind_tui.capture.outcomes import judge
from mind_tui.domain.work import ANSWER, REQUEST, CommandRun, Episode, Role, StoredEvent
from mind_tui.shell.commands import trusted_exit_code
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.ingestion import EpisodeIngestion, Position

LONGEST_TASK = 500
"""In events. It bounds the work that one more event can cause."""

_PAGE = 2 * LONGEST_TASK
_SUMMARY_LIMIT = 2_000
_NUDGE = re.compile(
    r"(?:(?:y|yes|yeah|yep|ok|okay|sure|great|good|perfect|nice|cool|please|thanks|thank you|thx"
    r"|continue|go on|go ahead|keep going|proceed|do it|do that|try again|retry|sounds good|lgtm"
    r"|sim|sí|oui|ja|да|继续|好的)\b[\s,.!。]*){1,4}",
    re.I,
)


def catch_up(store: Store, session: int, *, closing: bool) -> bool:
    """Rewrite a page of the session's episodes, from the first that is out of date.

    Call it inside a transaction. Returns whether more remain.
    """
    events, episodes = Events(store), EpisodeIngestion(store)
    if (due := episodes.due_from(session)) is None:
        return False
    page = events.starting_at(session, episodes.start_before(session, due) or due, _PAGE)
    tasks = list(_split(page))
    unfinished = tasks.pop() if len(page) == _PAGE else None
    for task in tasks:
        # A client's words end its turn. If the task goes on after all, it is opened again.
        has_reported = task[-1].role is Role.AGENT and not task[-1].tool
        closed = closing or task[-1] is not page[-1] or has_reported
        episode = _describe(task, commit=episodes.commit_of(task[0].number), closed=closed)
        episodes.save(episode, task)
    if unfinished:
        # Saved as far as it goes, which is what makes the next page start there.
        episodes.save(_describe(unfinished, commit=None, closed=False), unfinished)
    rest = Position(unfinished[0].time, unfinished[0].number) if unfinished else None
    episodes.set_due(session, rest)
    return unfinished is not None


def redescribe(store: Store, number: int, *, was_cut: bool = False) -> None:
    """Inside a transaction: some of the episode's events were rewritten, or with `was_cut` erased.

    One that was pruned says more than its remaining events can, and keeps its words.
    """
    events, episodes = Events(store), Episodes(store)
    if not ((old := episodes.find(number)) and (task := events.of_episode(number))):
        return
    if was_cut or (task[0].number, task[-1].time) == (episodes.first_event(number), old.ended_at):
        EpisodeIngestion(store).save(_describe(task, commit=old.commit, closed=old.closed), task)
    else:
        episodes.index_again(number)


def is_nudge(prompt: str) -> bool:
    """A mere "go on"."""
    return _NUDGE.fullmatch(prompt) is not None


def _split(events: Iterable[StoredEvent]) -> Iterator[list[StoredEvent]]:
    """Each request starts a task, unless it is a nudge. No task spans two projects."""
    task: list[StoredEvent] = []
    for event in events:
        if task and (
            (_is_request(event) and not is_nudge(event.text))
            or event.project_id != task[0].project_id
            or len(task) >= LONGEST_TASK
        ):
            yield task
            task = []
        task.append(event)
    if task:
        yield task


def _describe(task: Sequence[StoredEvent], *, commit: str | None, closed: bool) -> Episode:
    """The episode of a task. Its number is the store's to give."""
    first, finding = task[0], judge(task)
    goal = next((event.text for event in task if _is_request(event)), "")
    commands = (
        CommandRun(
            event.number,
            event.command,
            trusted_exit_code(event.command, event.exit_code, event.text),
        )
        for event in task
        if event.command
    )
    return Episode(
        number=0,
        session_id=first.session_id,
        project_id=first.project_id,
        client=first.client,
        started_at=first.time,
        ended_at=task[-1].time,
        goal=_summary(goal),
        report=_summary(finding.report),
        commands=tuple(commands),
        files=tuple(dict.fromkeys(path for event in task for path in event.files))[:MOST_FILES],
        outcome=finding.outcome,
        basis=finding.basis,
        proof=finding.proof,
        commit=commit,
        closed=closed,
        branch=next((event.branch for event in reversed(task) if event.branch), None),
    )


def _is_request(event: StoredEvent) -> bool:
    return event.tool != ANSWER if event.role is Role.HUMAN else event.tool == REQUEST


def _summary(text: str) -> str:
    return text if len(text) <= _SUMMARY_LIMIT else excerpt(text, _SUMMARY_LIMIT)
