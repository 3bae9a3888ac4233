"""What a trial or a pilot will run, checked and said before anything starts."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mind_tui.domain.skills import Task, TrialSpec
from mind_tui.errors import MindError
from mind_tui.language.display import count
from mind_tui.redaction import redact
from mind_tui.skills.project_copies import resolve_commit
from mind_tui.skills.results import tasks_to_settle
from mind_tui.skills.runners import command_for

DEFAULT_TIMEOUT = 600.0


def make_spec(
    root: Path, tasks: Sequence[Task], runner: str, timeout: float, seed: int | None = None
) -> TrialSpec:
    """Commits are pinned now, so that a branch that moves cannot split a pair."""
    if not root.is_dir():
        raise MindError(f"The project's folder {root} is gone, so there is nothing to copy.")
    if not runner.strip():
        raise MindError("The runner is empty. Give claude-code, codex or a shell command.")
    if not 0 < timeout < math.inf:
        raise MindError("The time limit must be a positive number of seconds.")
    commits = {name: resolve_commit(root, name) for name in {t.commit for t in tasks} if name}
    for task in tasks:
        if task.commit and not commits[task.commit]:
            raise MindError(f"Task {task.name!r}: {root} has no commit {task.commit!r}.")
    return TrialSpec(
        root=str(root),
        # A name is never run, and keys the stored runs, so it is redacted from the start.
        tasks=tuple(
            replace(task, name=redact(task.name), commit=commits.get(task.commit or ""))
            for task in tasks
        ),
        runner=command_for(runner),
        timeout=timeout,
        seed=secrets.randbits(31) if seed is None else seed % 2**31,
    )


def redacted(spec: TrialSpec) -> TrialSpec:
    """The form that is stored and shown. The commands run as they were given."""
    tasks = tuple(
        replace(
            task,
            prompt=redact(task.prompt),
            check=redact(task.check),
            setup=task.setup and redact(task.setup),
            episode=task.episode and redact(task.episode),
            needs=tuple(map(redact, task.needs)),
        )
        for task in spec.tasks
    )
    return replace(spec, tasks=tasks, runner=redact(spec.runner))


def lacks_a_secret(stored: TrialSpec) -> bool:
    """Then its commands cannot be run again as they are. A prompt can do without one."""
    commands = (stored.runner, *(f"{task.check} {task.setup}" for task in stored.tasks))
    return any("[redacted]" in command for command in commands)


def outline(spec: TrialSpec, arms: int, done: int = 0) -> list[str]:
    calls = len(spec.tasks) * arms - done
    earlier = f" ({done} already done)" if done else ""
    return [
        f"{count(len(spec.tasks), 'task')} in {arms} arms: up to {count(calls, 'run')} of the "
        f"runner{earlier}, so up to {count(calls, 'model call')}, each a whole agent session.",
        f"Runner: {redact(spec.runner)}",
        f"Each runs as you, in a fresh copy of {spec.root}, for at most {spec.timeout:g} s.",
    ]


def task_lines(spec: TrialSpec) -> list[str]:
    lines = []
    for task in redacted(spec).tasks:
        parts = [
            f"at {task.commit[:10]}" if task.commit else "",
            f"setup: {task.setup}" if task.setup else "",
            f"check: {task.check}",
            "" if task.held_out else "NOT HELD OUT",
        ]
        lines.append(f"{task.name}  {'  '.join(filter(None, parts))}")
    return lines


def cautions(spec: TrialSpec, *other_texts: str) -> list[str]:
    found = []
    if len(spec.tasks) < (fewest := tasks_to_settle(0, 0)):
        found.append(f"With fewer than {fewest} tasks the result can only be inconclusive.")
    texts = [f"{task.prompt} {task.check} {task.setup}" for task in spec.tasks]
    if any(spec.root in text for text in (*texts, *other_texts)):
        found.append(f"{spec.root} is named in full: a command that goes there leaves the copy.")
    return found
