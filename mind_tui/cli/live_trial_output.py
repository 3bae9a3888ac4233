"""A live trial, as the command line prints it. No outcome shows before it has finished."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from mind_tui.cli.terminal import iso, safe, say, table
from mind_tui.domain.ids import Prefix
from mind_tui.domain.work import Outcome

if TYPE_CHECKING:
    from mind_tui.domain.live_trials import Enrolment, LiveTrial
    from mind_tui.skills.live_results import ArmOutcomes


def live_trial_json(trial: "LiveTrial") -> dict[str, Any]:
    from mind_tui.skills.display import trial_line
    from mind_tui.skills.live_results import live_result

    result = live_result(trial) if trial.finished_at else None
    return {
        "id": trial.id,
        "kind": "live",
        "skill": Prefix.SKILL.of(trial.skill),
        "revision": trial.revision,
        "content_hash": trial.content_hash,
        "state": trial.state,
        **asdict(trial.design),
        "enrolled": len(trial.enrolments),
        "judged": trial.judged,
        "started_at": iso(trial.started_at),
        "finished_at": iso(trial.finished_at),
        "summary": trial_line(trial),
        "verdict": result and result.verdict,
        "p_value": result and result.p_value,
        "without": result and _arm_json(result.control),
        "with": result and _arm_json(result.treated),
        "notes": result.notes if result else [],
    }


def sessions_json(trial: "LiveTrial") -> list[dict[str, Any]]:
    return [_session_json(each, bool(trial.finished_at)) for each in trial.enrolments]


def say_live_trial(trial: "LiveTrial") -> None:
    from mind_tui.skills.display import ARM_HEADINGS, arm_rows, design_line, trial_line
    from mind_tui.skills.live_results import live_result

    result = live_result(trial)
    if trial.finished_at:
        rows = table(*ARM_HEADINGS)
        for cells in arm_rows(result):
            rows.add_row(*map(safe, cells))
        say(rows)
    say(safe(f"Trial {trial.id} {trial_line(trial)}", "bold"))
    for line in (*(result.notes if trial.finished_at else ()), design_line(trial.design)):
        say(line)


def say_sessions(trial: "LiveTrial") -> None:
    from mind_tui.skills.display import session_outcome

    rows = table("joined", "client", "session", "arm", "outcome")
    for each in trial.enrolments:
        joined = (iso(each.time) or "")[:10]
        cells = (joined, each.client, each.session, each.arm, session_outcome(trial, each))
        rows.add_row(*map(safe, cells))
    say(rows if trial.enrolments else "No session has joined.")
    say_live_trial(trial)


def _arm_json(arm: "ArmOutcomes") -> dict[str, Any]:
    return {
        "sessions": len(arm.sessions),
        "passed": arm.showing(Outcome.SUCCESS),
        "failed": arm.showing(Outcome.FAILURE),
        "unknown": arm.showing(Outcome.UNKNOWN),
        "any_failed": arm.any_failed,
        "corrected": arm.corrected,
        "points": [sum(scores) for scores in arm.scorings],
    }


def _session_json(enrolment: "Enrolment", is_finished: bool) -> dict[str, Any]:
    outcome = enrolment.outcome if is_finished else None
    return {
        "client": enrolment.client,
        "session": enrolment.session,
        "time": iso(enrolment.time),
        "arm": enrolment.arm,
        "judged": enrolment.outcome is not None,
        "programs": outcome and outcome.programs,
        "any_failed": outcome and outcome.any_failed,
        "corrected": outcome and outcome.corrected,
        "points": outcome and [outcome.least, outcome.most],
        "proof": outcome and outcome.proof and Prefix.EVENT.of(outcome.proof),
        "correction": outcome and outcome.correction and Prefix.EVENT.of(outcome.correction),
    }
