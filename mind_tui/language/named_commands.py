"""The commands that a sentence names, and the checks that it says are failing."""

import re
from collections.abc import Iterator

from mind_tui.language.cues import reads_as
from mind_tui.shell import commands
from mind_tui.shell.commands import Purpose, Step
from mind_tui.shell.programs import TASK_RUNNERS, task_of

CODE = re.compile(r"`([^`\n]{2,200})`")
_WORD = re.compile(r"(?<![\w./:=@+-])[\w./:=@+-]*[\w/]", re.ASCII)


_JOBS = {"lint job": Purpose.LINT, "test job": Purpose.TEST, "build job": Purpose.BUILD}


def commands_in(clause: str) -> Iterator[Step]:
    for code in CODE.findall(clause):
        for step in commands.steps(code):
            if step.purpose not in (Purpose.LOOK, Purpose.SHELL, Purpose.EDIT):
                yield step
    # Outside backticks only a well-known command is told from prose: "make sure" is none.
    words = _WORD.findall(CODE.sub(" ", clause))
    at = 0
    while at < len(words):
        length = 1
        for size in (1, 2, 3):
            bare = commands.main_step(" ".join(words[at : at + size]))
            if bare and bare.purpose.verifies and _stands_alone(bare):
                length = size
                yield bare
                break
        at += length


def _stands_alone(step: Step) -> bool:
    if step.program in TASK_RUNNERS:
        return task_of(step.core) not in ("", "all")
    return step.program not in ("build", "prove", "behave", "cc") and not re.search(
        r"^[^/]*+/.*\.(?!sh$)\w+$|^[^.](?>.*/)[^.]*$", step.core[0]
    )


def complains(remark: str) -> bool:
    is_failing = reads_as("failing", remark) and not reads_as("expected", remark)
    return is_failing and check_named(remark) is not None


def check_named(remark: str) -> Purpose | None:
    """By its command, or else in words."""
    named = next(commands_named(remark), None)
    return named.purpose if named else job_named(remark)


def job_named(remark: str) -> Purpose | None:
    return next((job for section, job in _JOBS.items() if reads_as(section, remark)), None)


def commands_named(remark: str) -> Iterator[Step]:
    return (step for step in commands_in(remark) if step.purpose.verifies)
