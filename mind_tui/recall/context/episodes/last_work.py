"""Which tasks make up the last work on a branch, and the state in which they left it."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from mind_tui.clients import to_dos
from mind_tui.domain.durations import DAY
from mind_tui.domain.work import CommandRun, Episode, Outcome
from mind_tui.language.intent import Intent, intent_of
from mind_tui.language.lexicon import phrases
from mind_tui.language.tokens import fold
from mind_tui.recall.context.episodes.withheld_claims import sentences
from mind_tui.recall.context.relevance import breadth, terms_of
from mind_tui.shell.commands import Purpose, purpose, steps
from mind_tui.shell.runner_output import Tally, tally
from mind_tui.store.handoffs import Handoffs

RECENT = 4 * DAY
"""Long enough for a weekend."""
SESSIONS = 4
"""How far back past sessions that only talked, or only went on with earlier work, it looks."""
OPENING = 300
"""The characters of a request in which it names its subject."""
LIST_OUTLIVES = 2
"""A to-do list was abandoned once more tasks than this have changed files without touching it."""
RUNS_READ = 6
GOALS_TRIED = 3


MOST_LISTED = 6

_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_ITEM = re.compile(r"(\s*)(?:[-*•]|\d{1,2}[.)]) ")
_HEADING = re.compile(r"\s*+(?:#{1,6} .*|\*\*[^*]+\*\*\W*|.*[:：][\s*]*)")
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"')


class LastResult(NamedTuple):
    task: Episode
    run: CommandRun
    tally: Tally
    is_edited: bool
    """Files were changed after it."""
    is_rerun: bool
    """Such a check was run again, with a result that is not known or may not be told."""

    @property
    def has_failed(self) -> bool:
        code = self.run.exit_code
        return bool(self.tally.failed or self.tally.failing) if code is None else code != 0

    @property
    def stands(self) -> bool:
        return not (self.is_edited or self.is_rerun)


class LastWork:
    def __init__(self, handoffs: Handoffs, tasks: Sequence[Episode], around: Sequence[Episode]):
        """`tasks` may be told, and are in order. `around` is all of the branch's latest."""
        self._handoffs, self.tasks, self.last = handoffs, tasks, tasks[-1]
        self._around = list({task.number: task for task in (*tasks, *around)}.values())

    @cached_property
    def change(self) -> Episode | None:
        return next((task for task in reversed(self.tasks) if task.files), None)

    @cached_property
    def in_hand(self) -> Sequence[Episode]:
        """From the last task that did or planned something, backwards: a long session drifts."""
        listing = {item.episode for item in self.to_dos}
        active = [at for at, t in enumerate(self.tasks) if t.did_work or t.number in listing]
        return self.tasks[active[-1] :: -1] if active else self.tasks[::-1]

    @cached_property
    def is_cut_off(self) -> bool:
        return self._handoffs.is_cut_off(self.last)

    @cached_property
    def result(self) -> LastResult | None:
        """The last that is known. A clean lint does not hide tests that still fail."""
        runs = [
            (task, run)
            for task in reversed(self.tasks)
            for run in reversed(task.commands)
            if run.event == task.proof or purpose(run.command).verifies
        ]
        known = [found for each in runs[:RUNS_READ] if (found := self._result(*each))]
        tests = [each for each in known if purpose(each.run.command) is Purpose.TEST]
        proofs = [each for each in known if each.run.event == each.task.proof and each.stands]
        standing = [each for each in (*proofs[:1], *tests[:1]) if each.stands]
        failing = (each for each in standing if each.has_failed and self._is_unanswered(each))
        return next(iter([*failing, *standing, *known]), None)

    @cached_property
    def to_dos(self) -> Sequence[to_dos.ToDo]:
        """The open items of the last session's list."""
        session = [task for task in self._around if task.session_id == self.last.session_id]
        written = self._handoffs.to_dos([task.number for task in session])
        touched = next((t for t in session if written and t.number == written[-1].episode), None)
        if touched is None:
            return []
        since = sum(bool(task.files) for task in session if task.started_at > touched.started_at)
        return to_dos.still_open(written) if since <= LIST_OUTLIVES else []

    @cached_property
    def is_committed(self) -> bool:
        """By the client, since its last edit."""
        return any(
            not (task.files and self._handoffs.edited_after(task, run))
            for task in self.tasks
            if self.change is None or task.started_at >= self.change.started_at
            for run in task.commands
            if not run.exit_code and any(step.key == "git commit" for step in steps(run.command))
        )

    def looks_unfinished(self, head: str | None) -> bool:
        """`head` is the commit that is checked out. Mere words count only until the next one."""
        last, result = self.last, self.result
        if self.to_dos:
            return True
        if self.is_committed:
            return False
        if self.change and result and result.has_failed and result.stands:
            return True
        if head and last.commit and not head.startswith(last.commit):
            return False
        if self.is_cut_off:
            return bool(last.files) or (self.change is not None and names_subject(last))
        has_passed = result is not None and result.stands and not result.has_failed
        gave_up = last.outcome is Outcome.FAILURE and bool(last.files)
        return gave_up or bool(left_to_do(last.report, or_next=bool(last.files) and not has_passed))

    def _result(self, task: Episode, run: CommandRun) -> LastResult | None:
        counted = tally(self._handoffs.output(run))
        if run.exit_code is None and not any(counted):
            return None
        later = [each for each in self._around if each.ended_at > task.ended_at]
        own = task.commands[task.commands.index(run) + 1 :]
        others = [each for after in later for each in after.commands]
        # An episode's proof is known to come after its own edits.
        suspects = others if run.event == task.proof else [*own, *others]
        is_edited = (
            any(each.files for each in later)
            or any(purpose(each.command) is Purpose.EDIT for each in suspects)
            or self._handoffs.edited_after(task, run)
        )
        check = _checks(run)
        is_rerun = any(check & _checks(each) for each in suspects)
        return LastResult(task, run, counted, is_edited, is_rerun)

    def _is_unanswered(self, failed: LastResult) -> bool:
        """Its task's own verdict knows of a repair by another command."""
        return failed.run.exit_code is None or failed.task.outcome is not Outcome.SUCCESS


def latest_stretch(kept: Sequence[Episode]) -> list[Episode]:
    """From tasks that are newest first. It spans sessions that each began by going on."""
    by_session: dict[int, list[Episode]] = {}
    for task in kept:
        by_session.setdefault(task.session_id, []).insert(0, task)
    substantial = (tasks for tasks in by_session.values() if any(map(_has_substance, tasks)))
    sessions = list(islice(substantial, SESSIONS))
    # A question asked in passing does not hide the work that was in hand.
    working = (
        at
        for at, tasks in enumerate(sessions)
        if any(task.did_work for task in tasks) and kept[0].ended_at - tasks[-1].ended_at < RECENT
    )
    found: list[Episode] = []
    for tasks in sessions[next(working, 0) :]:
        found = [*tasks, *found]
        if not picks_up(tasks[0]):
            break
    while found and not _has_substance(found[-1]):
        found.pop()
    return found


def telling_requests(tasks: Sequence[Episode]) -> list[Episode]:
    """The first few that name a subject of their own, or else the first of all."""
    named = (task for task in tasks if names_subject(task))
    return sorted(islice(named, GOALS_TRIED), key=picks_up) or [*tasks[:1]]


def names_subject(task: Episode) -> bool:
    return breadth(terms_of(task.goal[:OPENING])) >= 2


def picks_up(task: Episode) -> bool:
    return intent_of(task.goal) in (Intent.GO_ON, Intent.LEFT_OFF)


def _has_substance(task: Episode) -> bool:
    """Not a farewell, nor the answer to an earlier handoff."""
    is_busy = bool(task.report and task.commands)
    return task.did_work or ((is_busy or names_subject(task)) and not picks_up(task))


def _checks(run: CommandRun) -> set[str]:
    return {step.key for step in steps(run.command) if step.purpose.verifies} or {run.command}


def left_to_do(report: str, *, or_next: bool = True) -> list[str]:
    """The sentences that say so, and the lists under headings that do.

    `or_next` includes next steps, which are as often advice after work that is finished.
    """
    names = ("left to do", "next steps") if or_next else ("left to do",)
    lines = [line for line in _CODE.sub("", report).splitlines() if line.strip()]
    left: list[str] = []
    for at, line in enumerate(lines):
        said = [] if line.lstrip().startswith("|") else sentences(line.lstrip("# "))
        if said and _HEADING.fullmatch(line) and _says(names, said[-1]):
            said.pop()
            left += _listed(lines[at:])
        left += [sentence for sentence in said if _says(names, sentence)]
    return list(dict.fromkeys(left))


def prose(report: str) -> list[str]:
    """The sentences that can stand alone: no heading, no item of a list, no bare "Perfect!"."""
    lines = [
        line
        for line in _CODE.sub("", report).splitlines()
        if not (_ITEM.match(line) or line.lstrip().startswith(("|", "#", "[…]")))
    ]
    said = (each for line in lines for each in sentences(line))
    return [each for each in said if each[-1] in ".!?;。！？" and len(terms_of(each)) > 1]


def _listed(lines: list[str]) -> list[str]:
    """What stands under the first of these lines: a list's outer items, or else one line."""
    heading, *rest = lines
    first = _ITEM.match(rest[0]) if rest else None
    if first is None:
        items = [line for line in rest[:1] if not line.startswith(("#", "|"))]
    else:
        own, items = _ITEM.match(heading), []
        for line in rest:
            item, depth = _ITEM.match(line), len(line) - len(line.lstrip())
            if (own and depth <= len(own[1])) or (not item and depth <= len(first[1])):
                break
            items += [line] * (depth <= len(first[1]))
    said = [sentence for item in items[:MOST_LISTED] for sentence in sentences(item)[:1]]
    return [each for each in said if not phrases("aftermath", "nothing").fullmatch(_bare(each))]


def _says(names: tuple[str, ...], sentence: str) -> bool:
    """Not in a quotation, and not after a denial, as in "no issues remain"."""
    folded = _QUOTED.sub("it", fold(sentence))
    for name in names:
        if found := phrases("aftermath", name).search(folded):
            clause = re.split("[,;:—]| but | and ", folded[: found.start()])[-1]
            nothing, rest = phrases("aftermath", "nothing"), folded[found.end() :].lstrip(": ")
            return not (nothing.search(clause) or nothing.fullmatch(_bare(rest)))
    return False


def _bare(words: str) -> str:
    return fold(words).strip(" .!")
