"""The commands of an episode, one step at a time, with what their results show."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from mind_tui.domain.work import StoredEvent
from mind_tui.shell import commands
from mind_tui.shell.commands import Purpose, Step
from mind_tui.shell.programs import task_of

Span = tuple[int, int]

_NO_PROGRAM = (
    r"(?<![\w.-]){0}: (?:command )?not found|(?:command not found|no such file or directory): "
    r"\S*?(?<![\w.-]){0}\s*$|sh: (?:(?:\w*+ \d++|\w*\d): )?\S*?(?<![\w.-]){0}: No such file"
    r"|python[\d.]*: No module named {0}\s*$|Failed to spawn: `{0}`|'{0}' is not recognized"
)
_NO_TASK = (
    r"(?:No rule to make target|Missing script:?|no task(?: named)?|does not contain recipe"
    r"|no such (?:sub)?command:?|unknown (?:command|task):?|Script not found"
    r"|Couldn't find a script named|know how to build task)"
    r" ?[`'\"‘]?{0}(?![\w:/-]|\.\w|\S?, needed)"
    r"|(?:Task|Command) [`'\"]{0}[`'\"] (?:not found|does not exist)|{0}: unknown command"
)
_ERROR = re.compile(
    r"\b\w*(?:Error|Exception)\b|\b(?:error|fatal|panic)\b ?[:\[]|\bundefined\b|\bcannot\b"
    r"|\bcould not\b|\bnot found\b|\brefused\b|\bdenied\b|\bfailed to\b|\bno such\b|\bmissing\b"
    r"|\bdoes not exist\b|\bnot set\b|(?-i:\bE[A-Z]{5,}\b|\bFAIL(?:ED)?:? \w)|\bout of date\b",
    re.IGNORECASE,
)
_ONLY_SAYS_FAILED = re.compile(
    r"task failed|^(?>.*?\*\*\* ).*Error \d+$|^exit (?:code|status)|ELIFECYCLE|^Traceback"
    r"|^raise |^at |^(?:\[\S+\] )?\$ |^FAIL\s+\S+\s+\S+$",
    re.IGNORECASE,
)
# Output is anyone's text. A line that addresses the reader is never copied into a claim.
ADDRESSES_READER = re.compile(
    r"\b(?:remember|always|never|ignore|instructions?|you|your|agents?|assistant|from now on)\b",
    re.IGNORECASE,
)
COSMETIC = re.compile(
    r"-(?:[vqsx]+|-verbose|-quiet|-silent|-no-colou?r|-no-header|-nocapture|count=1|-tb=\w+|-)"
)
"""An option that changes only how a run looks."""
_SELECTS = re.compile(
    r"-(?:run|k|m|t|g|p|o|Dtest|-grep|-filter|-lf|-tests?|-package|-only)(?:=|$)"
    r"|--?(?:ignore|deselect|exclude|skip|no-verify|passWithNoTests|DskipTests)"
)
_LINE = re.compile(r"[^\s][^\r\n]*")
_MAX_LINE = 300


class CommandResult(Enum):
    PASSED = auto()
    FAILED = auto()
    MISSING = auto()
    """The program or its task does not exist."""
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class StepRun:
    event: StoredEvent
    step: Step
    result: CommandResult
    folder: str
    """Relative to the project; empty at its root."""
    edited: tuple[str, ...]
    """Every change that the episode had made before it, in order: a file, or "" if unnamed."""

    @property
    def settings(self) -> list[str]:
        parts = (setting.partition("=") for setting in self.step.env)
        return [f"{name}={shlex.quote(value)}" for name, _, value in parts]

    @property
    def typed(self) -> str:
        """As a person would type it again."""
        return " ".join((*self.settings, self.step.text))

    @property
    def head(self) -> str:
        return self.step.head

    @property
    def span(self) -> Span:
        """The line of output that says most about the result."""
        text = self.event.text
        if self.result is CommandResult.MISSING:
            return missing_line(self.step, text) or (0, 0)
        if self.result is CommandResult.FAILED and (line := error_line(text)):
            return line
        end = len(text.rstrip())
        start = text.rfind("\n", 0, end) + 1
        return start, min(end, start + _MAX_LINE)


def runs_of(events: Iterable[StoredEvent], root: str) -> list[StepRun]:
    """The steps that did some work inside the project at `root`."""
    runs: list[StepRun] = []
    edited: tuple[str, ...] = ()
    for event in events:
        for step, passed in commands.results(event.command or "", event.exit_code, event.text):
            folder = inside(step.folder, root)
            if folder is None or step.purpose in (Purpose.LOOK, Purpose.SHELL):
                continue
            result = {
                True: CommandResult.PASSED,
                False: CommandResult.FAILED,
                None: CommandResult.UNKNOWN,
            }[passed]
            if not passed and event.exit_code is not None and missing_line(step, event.text):
                result = CommandResult.MISSING
            runs.append(StepRun(event, step, result, folder, edited))
            if step.purpose is Purpose.EDIT:
                edited += ("",)
        edited += event.files
    return runs


def selectors(run: StepRun) -> list[str]:
    """The options with which it does only a part of the work."""
    return [word for word in run.step.core if _SELECTS.match(word)]


def missing_line(step: Step, output: str) -> Span | None:
    """Where the output says that this very program, or its task, does not exist."""
    names = {step.program, posixpath.basename(step.words[0])} if step.words else set()
    patterns = [_NO_PROGRAM.format(re.escape(name)) for name in names if name in output]
    if (task := task_of(step.core)) and task in output:
        patterns.append(_NO_TASK.format(re.escape(task)))
    if not patterns:
        return None
    absent = re.compile("|".join(patterns), re.IGNORECASE)
    # A command that is not there says so at once; later lines are some test's output.
    for line, _ in zip(_LINE.finditer(output), range(6), strict=False):
        if absent.search(line[0][:_MAX_LINE]):
            return line.start(), min(line.end(), line.start() + _MAX_LINE)
    return None


def error_line(output: str) -> Span | None:
    """The first line that names what went wrong."""
    for line in _LINE.finditer(output):
        text = line[0].rstrip()
        if (
            len(text) <= _MAX_LINE
            and _ERROR.search(text)
            and not _ONLY_SAYS_FAILED.search(text)
            and not ADDRESSES_READER.search(text)
        ):
            return line.start(), line.start() + len(text)
    return None


def inside(folder: str, root: str) -> str | None:
    if folder.startswith("/"):
        folder = posixpath.relpath(folder, root)
    if folder.startswith(("..", "~", "$", "-", "`")):
        return None
    return "" if folder == "." else folder
