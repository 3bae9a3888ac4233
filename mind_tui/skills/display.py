"""The words in which the console and the command line both describe a skill's record."""

from collections.abc import Sequence

from mind_tui.domain.skills import RunEnding, SkillUse, TrialRun
from mind_tui.language.display import count
from mind_tui.skills.results import Pair


def mark(run: TrialRun | None) -> str:
    if run is None:
        return "-"
    if run.passed:
        return "pass"
    return {RunEnding.FINISHED: "fail", RunEnding.TIMED_OUT: "timeout"}.get(run.ending, "error")


def remark(pair: Pair) -> str:
    return pair.outcome + ("" if pair.task.held_out else ", not held out")


def usage(uses: Sequence[SkillUse]) -> str:
    if not uses:
        return "never"
    fates = [use.succeeded for use in uses]
    return (
        f"{count(len(uses), 'time')}: {fates.count(True)} succeeded, "
        f"{fates.count(False)} failed, {fates.count(None)} unknown"
    )
