"""A reflection in plain words: what was seen, what is proposed, and how that stands."""

import time

from mind_tui.domain.reflections import Answer, Concern, NextStep, Reflection, StepKind
from mind_tui.language.display import one_line, shortened
from mind_tui.society import tuning as tunings

_QUOTED = 60
_DONE = {
    StepKind.REWORD: "you reworded it",
    StepKind.SCOPE: "you changed its scope",
    StepKind.GUARD: "you armed a guard",
    StepKind.RETIRE: "you retired it",
    StepKind.MUTE: "you muted it",
}


def observation(reflection: Reflection) -> str:
    """With the opening words of the belief or episode that it names."""
    finding = reflection.finding
    if not reflection.words:
        return finding.text
    quoted = shortened(one_line(reflection.words[:1000]).rstrip("."), _QUOTED)
    return finding.text.replace(finding.about, f"{finding.about} “{quoted}”", 1)


def proposal(reflection: Reflection) -> str:
    """As an instruction without a full stop. Empty if it proposes nothing."""
    finding = reflection.finding
    if finding.step:
        return _describe(finding.step)
    return tunings.describe(finding.proposal) if finding.proposal else ""


def standing(reflection: Reflection) -> str:
    """Only a change that was made is called applied."""
    step = reflection.finding.step
    if reflection.answer is Answer.DISMISSED:
        return "Dismissed."
    if reflection.answer is Answer.APPLIED:
        day = time.strftime("%Y-%m-%d", time.localtime(reflection.answered_at))
        return f"Applied on {day}" + (f": {_DONE[step.kind]}." if step else ".")
    if reflection.passed_at is not None:
        return "No longer holds" + ("; its proposal was not used." if proposal(reflection) else ".")
    if reflection.finding.concern is Concern.TOO_EARLY:
        return "Waiting for more work."
    return "Awaiting your decision." if reflection.needs_decision else "For your information."


def command_for(reflection: Reflection) -> str:
    """What takes the step on the command line."""
    step, about = reflection.finding.step, reflection.finding.about
    if step and step.kind is StepKind.GUARD:
        return f"mind guard add {about} {step.condition.as_option}"
    if step and step.kind is StepKind.REWORD and not step.detail:
        return f"mind edit {about}"
    return f"mind society apply {reflection.id}"


def _describe(step: NextStep) -> str:
    match step.kind:
        case StepKind.REWORD if step.detail:
            return f"reword it as “{step.detail.rstrip('.')}”"
        case StepKind.REWORD:
            return "reword it, to say when it applies and what exactly to do"
        case StepKind.SCOPE if step.detail:
            return f"limit it to {step.detail}, so that it arrives when work gets there"
        case StepKind.SCOPE:
            return "limit it to that project"
        case StepKind.GUARD:
            return f"add a guard that {step.condition}"
    return f"{step.kind} it"
