"""Turns repeated complaints such as "the tests fail" into a rule to run them before finishing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from mind_tui.domain.remarks import Follows, StoredRemark
from mind_tui.language.named_commands import check_named, commands_named
from mind_tui.learning.habits.grouping import Habit, sessions
from mind_tui.learning.habits.wording import HabitWording
from mind_tui.shell import commands
from mind_tui.shell.commands import Purpose, Step

LEAST_SESSIONS = 3
_STRENGTH = 0.9
_JOBS = {Purpose.TEST: "the tests", Purpose.LINT: "the linter", Purpose.BUILD: "the build"}


def find_unfinished(
    complaints: Sequence[StoredRemark], commands_after: Callable[[int], Sequence[str]]
) -> list[Habit]:
    """One habit for each of a project's tests, linter and build."""
    groups: dict[tuple[int, Purpose], list[tuple[StoredRemark, Step | None]]] = defaultdict(list)
    for one in complaints:
        job = check_named(one.remark.wording)
        if job in _JOBS:
            named = next(commands_named(one.remark.wording), None)
            ran = (step for line in commands_after(one.event) for step in commands.steps(line))
            answer = next((step for step in ran if step.purpose is job), None)
            groups[one.project, job].append((one, named or answer))
    return [habit for (_, job), group in groups.items() if (habit := _habit(job, group))]


def _habit(job: Purpose, group: list[tuple[StoredRemark, Step | None]]) -> Habit | None:
    occasions = tuple(one for one, _ in group)
    after_work = [one for one in occasions if one.follows is not Follows.NOTHING]
    # A session may well open with a failure that no client caused.
    if sessions(occasions) < LEAST_SESSIONS or sessions(after_work) < LEAST_SESSIONS - 1:
        return None
    seen = Counter(text for _, text in {(one.session, step.text) for one, step in group if step})
    command, times = max(sorted(seen.items()), key=lambda pair: pair[1], default=("", 0))
    check = f"`{command}`" if times > 1 and "`" not in command else _JOBS[job]
    text = f"Run {check} before you call work done, and fix whatever fails."
    source = next((one for one, step in group if step and step.text == command), occasions[-1])
    return Habit(HabitWording(text, source, constrains=True, by_mind=True), occasions, _STRENGTH)
