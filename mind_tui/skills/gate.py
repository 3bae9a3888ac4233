"""Whether a skill's trials allow it to become active."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import overload

from mind_tui.domain.live_trials import LiveTrial
from mind_tui.domain.skills import Approval, Trial, TrialVerdict
from mind_tui.language.display import count
from mind_tui.skills.live_results import LiveResult, live_result
from mind_tui.skills.results import TrialResult, compare

AnyTrial = Trial | LiveTrial
AnyResult = TrialResult | LiveResult


class GateState(StrEnum):
    OPEN = "open"
    NEEDS_REASON = "needs a reason"
    SHUT = "shut"


@dataclass(frozen=True, slots=True)
class Gate:
    state: GateState
    reason: str
    trial: AnyTrial | None = None
    """The trial that decides: the latest finished one of this very content."""
    result: AnyResult | None = None
    why_no_trial: str = "no trial"
    """In brief, why there is no such trial."""


@overload
def result_of(trial: Trial) -> TrialResult: ...
@overload
def result_of(trial: LiveTrial) -> LiveResult: ...
def result_of(trial: AnyTrial) -> AnyResult:
    if isinstance(trial, LiveTrial):
        return live_result(trial)
    return compare(trial.spec.tasks, trial.runs)


def gate(content_hash: str, trials: Sequence[AnyTrial]) -> Gate:
    """`trials` are those of one skill, oldest first."""
    own = [trial for trial in trials if trial.content_hash == content_hash]
    finished = [trial for trial in own if trial.finished_at is not None]
    if not finished:
        if own:
            return Gate(
                GateState.SHUT,
                f"its trial {own[-1].id} has not finished",
                why_no_trial="trial unfinished",
            )
        if trials:
            reason = f"it was edited after trial {trials[-1].id}, which no longer counts"
            return Gate(GateState.SHUT, reason, why_no_trial="edited since")
        return Gate(GateState.SHUT, "it has had no trial")

    trial, result = finished[-1], result_of(finished[-1])
    if result.verdict is TrialVerdict.HELPS:
        return Gate(
            GateState.OPEN, f"trial {trial.id} found that it {result.summary}", trial, result
        )
    if result.verdict is TrialVerdict.INVALID:
        return Gate(GateState.SHUT, f"trial {trial.id} was {result.summary}", trial, result)
    if result.leans_against:
        fared = "had more losses than wins" if isinstance(trial, Trial) else "did worse"
        reason = f"it {fared} in trial {trial.id}, {result.summary}"
        return Gate(GateState.SHUT, reason, trial, result)
    if harm := _standing_harm(finished):
        reason = f"trial {harm.id} found that it harms, and only a trial that helps overturns that"
        return Gate(GateState.SHUT, reason, trial, result)
    reason = f"trial {trial.id} was {result.summary}"
    if isinstance(result, TrialResult):
        reason += f"; {count(result.more_tasks, 'more win')} would settle it"
    return Gate(GateState.NEEDS_REASON, reason, trial, result)


def _standing_harm(trials: Sequence[AnyTrial]) -> AnyTrial | None:
    """Otherwise one tied task and a reason would wash a proven harm away."""
    for trial in reversed(trials):
        verdict = result_of(trial).verdict
        if verdict is TrialVerdict.HELPS:
            return None
        if verdict is TrialVerdict.HARMS:
            return trial
    return None


def reason_to_deactivate(
    content_hash: str, line: str, approvals: Sequence[Approval], trials: Sequence[AnyTrial]
) -> str | None:
    """Why an accepted skill may not stay active, by whatever route it came to be accepted."""
    own = [t for t in trials if t.content_hash == content_hash and t.finished_at is not None]
    approved = {approval.trial for approval in approvals if approval.line == line}
    if not any(trial.number in approved for trial in own):
        return "what it now says was never tried and approved"
    # A later trial whose runner was broken says nothing against it.
    valid = [trial for trial in own if result_of(trial).verdict is not TrialVerdict.INVALID]
    current = gate(content_hash, valid or own)
    return current.reason if current.state is GateState.SHUT else None
