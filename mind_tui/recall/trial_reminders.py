"""The skills on trial whose trigger a tool call meets."""

from mind_tui.domain.ids import Prefix
from mind_tui.domain.live_trials import whole_session
from mind_tui.domain.skills import Arm
from mind_tui.domain.triggers import ItemTrigger, ToolCall
from mind_tui.store.database import Store
from mind_tui.store.live_trials import LiveTrialRows


def trial_reminders(
    store: Store, call: ToolCall, project_id: int | None, client: str, session: str
) -> list[ItemTrigger]:
    """For a session that may yet join, or that drew the skill and does not have it."""
    found = []
    for trial, words in LiveTrialRows(store).triggers_in(project_id):
        enrolment = trial.enrolment_of(client, whole_session(session))
        if enrolment.arm is Arm.WITHOUT if enrolment else trial.is_full:
            continue
        from mind_tui.skills.triggers import triggered_by
        from mind_tui.store.held_lines import held_lines

        skill, met = Prefix.SKILL.of(trial.skill), triggered_by(words, call)
        if met and skill not in held_lines(store, client, session):
            found.append(ItemTrigger(skill, trial.revision, project_id or 0, 1.0, met, True))
    return found
