"""The words in which the console and the command line both describe a skill's record."""

from collections.abc import Sequence

from mind_tui.domain.ids import Prefix
from mind_tui.domain.live_trials import Design, Enrolment, LiveTrial
from mind_tui.domain.skills import Arm, RunEnding, SkillUse, TrialRun
from mind_tui.domain.work import Outcome
from mind_tui.language.display import count
from mind_tui.skills.gate import AnyTrial, result_of
from mind_tui.skills.live_results import LiveResult, live_result
from mind_tui.skills.results import Pair

ARM_HEADINGS = ("", "without", "with")
_SHOWN = {
    Outcome.SUCCESS: "ended on a pass",
    Outcome.FAILURE: "ended on a failure",
    Outcome.UNKNOWN: "ended unproven",
}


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


def trial_line(trial: AnyTrial) -> str:
    """Its verdict, or else how far it got."""
    if trial.finished_at:
        return result_of(trial).summary
    if not isinstance(trial, LiveTrial):
        return f"unfinished, {count(sum(run.arm is not Arm.BEFORE for run in trial.runs), 'run')}"
    joined = f"{len(trial.enrolments)} of {trial.design.sessions} sessions"
    if not trial.is_running:
        return f"stopped at {joined}, with no verdict"
    offered = sum(each.arm is Arm.WITH for each in trial.enrolments)
    return f"running: {joined} ({offered} offered it), {trial.judged} judged"


def design_line(design: Design) -> str:
    return (
        f"Fixed at the start: {design.sessions} real sessions, scored by {design.measure}, "
        f"and an exact test at {design.alpha:g} each way."
    )


def arm_rows(result: LiveResult) -> list[tuple[str, ...]]:
    arms = result.control, result.treated
    return [
        ("sessions", *(str(len(arm.sessions)) for arm in arms)),
        *((said, *(str(a.showing(o)) for a in arms)) for o, said in _SHOWN.items()),
        ("a step failed", *(str(arm.any_failed) for arm in arms)),
        ("you corrected", *(str(arm.corrected) for arm in arms)),
        ("mean points", *(arm.points for arm in arms)),
    ]


def session_outcome(trial: LiveTrial, enrolment: Enrolment) -> str:
    """Held back until the trial has finished, so that a running score tempts nobody to stop it."""
    if (outcome := enrolment.outcome) is None or trial.finished_at is None:
        return "judged" if outcome else "under way"

    def cited(words: str, event: int | None) -> str:
        return f"{words} ({Prefix.EVENT.of(event)})" if event else words

    is_idle = not outcome.work and outcome.programs is Outcome.UNKNOWN
    parts = ["did no work" if is_idle else cited(_SHOWN[outcome.programs], outcome.proof)]
    if enrolment.arm is Arm.WITH and live_result(trial).did_less(outcome):
        parts.append("but did less than usual")
    if outcome.any_failed and outcome.programs is not Outcome.FAILURE:
        parts.append("a step failed")
    if outcome.corrected:
        parts.append(cited("corrected", outcome.correction))
    return ", ".join(parts)
