"""Whether a tool call is the one that a trigger waits for."""

import re
from collections.abc import Sequence
from functools import lru_cache

from mind_tui.domain.triggers import ToolCall, Trigger, TriggerKind
from mind_tui.language import globs
from mind_tui.shell import commands
from mind_tui.shell.commands import Purpose, Step
from mind_tui.shell.programs import TASK_RUNNERS, task_of
from mind_tui.triggers.keywords import message_parts, tokens, unwrapped

_LONGEST_LINE = 2000
_RUN_OTHERS = frozenset(
    ("make", "gmake", "just", "task", "mise", "npm", "pnpm", "yarn", "bun", "tox", "nox", "rake")
)
# Mind quotes a message without the absolute paths in it.
_ABSOLUTE = r"(?: (?:in|at|from))? ['\"]?/\S+"
_COMPLAINT = (
    r"(?m)\b(?i:error|fatal|panic)(?: ?\[?[A-Z]+\d+\]?)?:|\b[A-Z]\w{1,40}Error:"
    r"|\b(?:FAIL(?:ED)?|ERROR)\b"
    r"|^Traceback|\*\*\* |npm (?:ERR!|error)|\b[1-9]\d{0,5} errors?\b|command not found"
    r"|^[\w./-]{1,200}:\d+:\d+: (?!warning|note)"
)


def is_met(trigger: Trigger, call: ToolCall) -> bool:
    match trigger.kind:
        case TriggerKind.TOUCH:
            return _any_within(trigger, (*call.changed, *call.read))
        case TriggerKind.EDIT:
            return _any_within(trigger, call.changed)
        case TriggerKind.MISSING:
            return _any_within(trigger, call.missing)
        case TriggerKind.ASTRAY:
            return call.is_astray
        case TriggerKind.RUN:
            return any(_is_named(trigger, step) for step in commands.steps(call.command))
        case TriggerKind.LINT_RULE:
            return _breaks(trigger.message, call)
        case TriggerKind.FAILURE:
            return _fails_saying(trigger, call) if trigger.message else _fails(trigger, call)


def _any_within(trigger: Trigger, paths: Sequence[str]) -> bool:
    """A K-line's path holds in any case."""
    return globs.holds_any(trigger.paths, map(str.casefold, paths) if trigger.kline else paths)


def _is_named(trigger: Trigger, step: Step) -> bool:
    """It is the command, with whatever launcher and further arguments."""
    if trigger.job:
        return step.purpose == trigger.job
    named = commands.main_step(trigger.command)
    if named is None or _has(step, trigger.without):
        return False
    named, step = unwrapped(named), unwrapped(step)
    if step.only_asks and not named.only_asks:  # `make deploy --help`
        return False
    given = {word.strip("./") for word in step.core[1:]}
    wanted = {word.strip("./") for word in named.core[1:]} - {"", "…", "run"}
    return wanted <= given and _is_called(named.key, step)


def _is_called(name: str, step: Step) -> bool:
    """`npm run e2e` goes by `npm e2e`, by `npm` and by `e2e`."""
    return name in (step.key, step.program, task_of(step.core))


def _has(step: Step, options: str) -> bool:
    given = f" {' '.join((*step.env, *step.words))} ".replace("=", " ")
    return bool(options) and all(f" {each} ".replace("=", " ") in given for each in options.split())


def _suspects(call: ToolCall) -> list[tuple[Step, bool]]:
    """The steps that did some work and may have failed, each with whether it is known to have."""
    results = commands.results(call.command, call.exit_code, call.output)
    return [
        (step, passed is False)
        for step, passed in results
        if not passed and step.purpose is not Purpose.SHELL and step.program != "mind"
    ]


def _fails(trigger: Trigger, call: ToolCall) -> bool:
    from mind_tui.shell.diagnostics import diagnostics
    from mind_tui.shell.runner_output import tally

    suspects = _suspects(call)
    working = [step for step, _ in suspects if not step.only_asks]
    counted = tally(call.output)
    tests = {part for name in counted.failing for part in re.split(r"::|/", name) if part}
    if working and trigger.command in tests:
        return True  # it names a test
    for step, is_known in suspects:
        if not _is_named(trigger, step):
            continue
        if is_known or (step.purpose is Purpose.TEST and (counted.failed or counted.failing)):
            return True
        if step.purpose is Purpose.LINT and diagnostics(call.output):
            return True
        if working == [step] and not _shows_a_pass(call) and re.search(_COMPLAINT, call.output):
            return True
    return False


def _fails_saying(trigger: Trigger, call: ToolCall) -> bool:
    said = f"{call.output}\nexit code {call.exit_code}" if call.exit_code else call.output
    # A commit's subject or a search's pattern comes back in the output.
    if not _says(said, trigger.message) or _says(call.command, trigger.message):
        return False
    if _shows_a_pass(call):
        return False
    if not trigger.command:
        return bool(_speakers(call))
    named = commands.main_step(trigger.command)
    steps = [step for step, _ in _suspects(call) if not _has(step, trigger.without)]
    if named is None or not steps:
        return False
    if any(_is_called(unwrapped(named).key, unwrapped(step)) for step in steps):
        return True
    # `make test` may well be pytest, and what failed may be a test and no command.
    speakers = [step for step in _speakers(call) if step in steps]
    is_same_job = any(
        step.purpose is named.purpose and step.purpose.verifies and _either_delegates(step, named)
        for step in speakers
    )
    return is_same_job or (bool(speakers) and _says(call.output, named.key))


def _either_delegates(*steps: Step) -> bool:
    return any(
        step.program in _RUN_OTHERS or (step.program not in TASK_RUNNERS and "/" in step.core[0])
        for step in steps
    )


def _speakers(call: ToolCall) -> list[Step]:
    """The suspects whose own complaint the output may be, as opposed to a file or log on show."""
    suspects = _suspects(call)
    if call.exit_code:
        return [step for step, is_known in suspects if is_known or not step.only_asks]
    steps = commands.steps(call.command)
    shows = any(
        s.only_asks and (at == 0 or steps[at - 1].then != "|") for at, s in enumerate(steps)
    )
    return [s for s, _ in suspects if not s.only_asks and (s.purpose.verifies or not shows)]


def _shows_a_pass(call: ToolCall) -> bool:
    """With the exit code hidden, a test runner's summary still tells."""
    from mind_tui.shell.runner_output import tally

    if call.exit_code:
        return False
    last = call.output.rstrip().rpartition("\n")[2]
    if last.split()[:1] in (["ok"], ["OK"], ["PASS"], ["?"]):  # Go and unittest count no passes
        return "FAIL" not in call.output
    counted = tally(call.output)
    has_errors = re.search(r"\b[1-9]\d{0,5} errors?\b", call.output[-300:])
    return bool(counted.passed) and not (counted.failed or counted.failing or has_errors)


def _breaks(rule: str, call: ToolCall) -> bool:
    from mind_tui.shell.diagnostics import diagnostics

    reported = (found.rule for found in diagnostics(call.output)) if _speakers(call) else ()
    return any(rule in (each, *re.split("[ /]", each)) for each in reported)


def _says(output: str, message: str) -> bool:
    """In one line, whatever its case and punctuation."""
    parts = [f" {' '.join(part)} " for part in message_parts(message)]
    if not (parts and _holds_in_order(plain := _plain(output), parts)):
        return False
    return any(_holds_in_order(line, parts) for line in plain.splitlines())


def _holds_in_order(line: str, parts: Sequence[str]) -> bool:
    at = 0
    for part in parts:
        if (at := line.find(part, at)) < 0:
            return False
        at += len(part) - 1
    return True


@lru_cache(maxsize=2)
def _plain(output: str) -> str:
    lines = [line[:_LONGEST_LINE] for line in output.splitlines()]
    lines += [re.sub(_ABSOLUTE, "", line) for line in lines if "/" in line]
    return "\n".join(f" {' '.join(tokens(line))} " for line in lines)
