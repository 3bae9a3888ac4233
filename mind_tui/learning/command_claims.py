"""Which commands a belief speaks of, and what a later result means for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from mind_tui.language.named_commands import CODE, commands_in
from mind_tui.learning.command_runs import CommandResult, StepRun
from mind_tui.shell.commands import Purpose, Step
from mind_tui.shell.programs import operands

_QUOTED = re.compile(r'"[^"\n]*"')
_CLAUSE = re.compile(r"[;；。]|\.\s|, (?=but|not|never|and)|\b(?=instead of|rather than)")
_SETTING = re.compile(r"\b[A-Z][A-Z0-9_]+=[\w./:-]*\w")


def _cues(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_FAILS = _cues(
    r"\b(?:fails?|failed|failing|broken|crashes|(?:does ?n.?t|do ?n.?t|does not|no longer) "
    r"(?:pass|work|exist)\w*|falha|falla|падает|не работает)\b|失败|失敗"
)
_NEGATED = _cues(
    r"\b(?:never|not|no|\w+n['’]t|avoid|instead of|rather than|nunca|não|не|никогда)\b|不|别|ない"
)
_CONDITIONAL = _cues(
    r"\b(?:when|if|unless|only|without|because|sometimes|flaky|on|under|since|quando|cuando|если)\b"
)
_PASSES = _cues(r"\b(?:pass(?:es|ing)?|succeeds?|works?|green|passa|pasa|проход\w+)\b|通过|成功")
_HOW = _cues(
    r"\b(?:runs?|use[sd]?|with|via|builds|lints|command|rod[ea]r?|usa|ejecut\w+|запуск\w+"
    r"|используй\w*)\b|运行|使用|用|実行"
)
_SAYS_MORE = _cues(
    r"\b(?:takes?|slow\w*|fast\w*|caus\w+|because|rewrites?|deletes?|leaks?|hangs?|skips?"
    r"|parallel|twice|seconds?|minutes?|needs?|requires?)\b"
)
_NEEDS = _cues(r"\b(?:needs?|requires?|only pass(?:es)? with|fails? without|must be set)\b")
_ALL_PASSES = _cues(
    r"(?:all )?(?:of )?(?:the )?(test|build|lint)(?:s| suite|er)? (?:all |now |still )?"
    r"(?:pass(?:es)?|succeeds?|(?:is|are) (?:passing|green|clean))(?: here| now)?[.!]?"
)
_PURPOSES = {Purpose.TEST: "test", Purpose.BUILD: "build", Purpose.LINT: "lint"}


class CommandStance(Enum):
    """What a belief says of a command."""

    IS_THE_WAY = auto()
    """"Run the tests with `make test`": true even while some test fails."""
    PASSES = auto()
    FAILS = auto()
    NEEDS = auto()
    """"The tests need TZ=UTC"."""
    EXISTS = auto()
    """It says something that an exit code cannot show, but the command must at least be there."""


DESCRIBES = (CommandStance.IS_THE_WAY, CommandStance.PASSES)


@dataclass(frozen=True, slots=True)
class CommandMention:
    key: str
    """A step's key, or a purpose when any command that serves it will do."""
    stance: CommandStance
    needs: frozenset[str] = frozenset()
    """Settings and operands that a run must have to be the command that is meant."""
    folder: str = ""

    @property
    def topics(self) -> set[str]:
        """What it is indexed under: an episode meets only the beliefs that its runs can bear on."""
        missing = f"missing {self.key}"
        if self.stance is CommandStance.EXISTS:
            return {missing}
        if self.stance in (CommandStance.NEEDS, CommandStance.IS_THE_WAY) or self.key in _PURPOSES:
            return {missing, f"any {self.key}"}
        return {missing, _exactly(self.key, self.needs)}


@dataclass(frozen=True, slots=True)
class RunEvidence:
    supports: bool
    run: StepRun


def topics_of(run: StepRun) -> set[str]:
    key = run.step.key
    if run.result is CommandResult.MISSING:
        return {f"missing {key}"}
    if run.result is CommandResult.UNKNOWN:
        return set()
    return {_exactly(key, _particulars(run.step)), f"any {key}", f"any {run.step.purpose}"}


def _exactly(key: str, particulars: frozenset[str]) -> str:
    return " ".join(("ran", key, *sorted(particulars)))


@lru_cache(maxsize=2048)
def mentions(text: str) -> Sequence[CommandMention]:
    text = _QUOTED.sub("", text)
    folder = match[1] if (match := re.search(r"\bin ([\w./-]+)/(?:\W|$)", text)) else ""
    found = [
        CommandMention(step.key, stance, _particulars(step), step.folder or folder)
        for clause in _CLAUSE.split(text)
        for step in commands_in(clause)
        if (stance := _stance(clause, text))
    ]
    settings = frozenset(_SETTING.findall(text))
    if settings and _NEEDS.search(text) and not _NEGATED.search(text):
        keys = [m.key for m in found] or [str(p) for p, w in _PURPOSES.items() if w in text.lower()]
        return [CommandMention(key, CommandStance.NEEDS, settings, folder) for key in keys]
    if not found and (whole := _ALL_PASSES.fullmatch(text.strip())):
        return [
            CommandMention(str(p), CommandStance.PASSES)
            for p, w in _PURPOSES.items()
            if w == whole[1].lower()
        ]
    return found


def evidence_from(mention: CommandMention, runs: Sequence[StepRun]) -> RunEvidence | None:
    """What an episode's runs show about the belief. The last word on a command counts."""
    runs = [
        run
        for run in runs
        if mention.key in (run.step.key, run.step.purpose)
        and run.result is not CommandResult.UNKNOWN
        and run.folder == mention.folder
    ]
    if mention.stance is CommandStance.NEEDS:
        return _on_a_need(mention, runs)
    if runs and runs[-1].result is CommandResult.MISSING and mention.key not in _PURPOSES:
        # `pytest` being absent says nothing of `uv run pytest`.
        launched = {word for word in mention.needs if word.startswith("via ")}
        if mention.stance is CommandStance.FAILS or not launched <= _particulars(runs[-1].step):
            return None
        return RunEvidence(False, runs[-1])
    same = [run for run in runs if _is_meant(mention, run.step)]
    passed = [run for run in same if run.result is CommandResult.PASSED]
    # Once the episode has changed something, a failure is about the change.
    failed = [run for run in same if run.result is CommandResult.FAILED and not run.edited]
    match mention.stance:
        case CommandStance.IS_THE_WAY | CommandStance.PASSES if passed:
            return RunEvidence(True, passed[-1])
        case CommandStance.PASSES if failed and not any(run.edited for run in runs):
            return RunEvidence(False, failed[-1])
        case CommandStance.FAILS if passed:
            return RunEvidence(False, passed[-1])
        case CommandStance.FAILS if failed:
            return RunEvidence(True, failed[-1])
    return None


def _is_meant(mention: CommandMention, step: Step) -> bool:
    if mention.key in _PURPOSES:
        return _is_everything(step)
    # One test file passing shows how tests are run, but not that they all pass.
    if mention.stance is CommandStance.IS_THE_WAY:
        return mention.needs <= _particulars(step)
    return mention.needs == _particulars(step)


def _on_a_need(mention: CommandMention, runs: Sequence[StepRun]) -> RunEvidence | None:
    names = {setting.partition("=")[0] for setting in mention.needs}
    without = [r for r in runs if not any(s.partition("=")[0] in names for s in r.step.env)]
    for run in runs:
        if run.result is CommandResult.PASSED and mention.needs <= set(run.step.env):
            if any(r.result is CommandResult.FAILED and r.edited == run.edited for r in without):
                return RunEvidence(True, run)
        elif run.result is CommandResult.PASSED and run in without and _is_everything(run.step):
            return RunEvidence(False, run)
    return None


def _stance(clause: str, text: str) -> CommandStance | None:
    prose = CODE.sub(" ", clause)
    if _FAILS.search(prose):
        return CommandStance.EXISTS if _CONDITIONAL.search(prose) else CommandStance.FAILS
    if _NEGATED.search(prose):
        return None
    if _SAYS_MORE.search(CODE.sub(" ", text)):
        return CommandStance.EXISTS
    if _PASSES.search(prose):
        return CommandStance.EXISTS if _CONDITIONAL.search(prose) else CommandStance.PASSES
    return CommandStance.IS_THE_WAY if _HOW.search(prose) else CommandStance.EXISTS


def _is_everything(step: Step) -> bool:
    return not {word for word in _particulars(step) if not word.startswith("via ")}


def _particulars(step: Step) -> frozenset[str]:
    """What sets a run apart from others with its key: settings, launcher and chosen targets."""
    launcher = {f"via {step.words[0]}"} if step.words != step.core else set()
    general = {*step.key.split(), "run", "check", ".", "./...", "tests", "test"}
    targets = {word.rstrip("/") or word for word in operands(step.core)} - general
    return frozenset({*step.env, *launcher, *targets})
