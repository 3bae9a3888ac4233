"""Whether a remark says that one of a project's checks fails, and which."""

from collections.abc import Iterator

from mind_tui.language.commands import Purpose, Step
from mind_tui.language.cues import reads_as
from mind_tui.language.named_commands import commands_in

_JOBS = {"lint job": Purpose.LINT, "test job": Purpose.TEST, "build job": Purpose.BUILD}


def complains(remark: str) -> bool:
    named = job_named(remark) or next(commands_named(remark), None)
    return named is not None and reads_as("failing", remark) and not reads_as("expected", remark)


def job_named(remark: str) -> Purpose | None:
    return next((job for section, job in _JOBS.items() if reads_as(section, remark)), None)


def commands_named(remark: str) -> Iterator[Step]:
    return (step for step in commands_in(remark) if step.purpose.verifies)
