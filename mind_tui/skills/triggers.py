"""Whether a tool call is the occasion that a skill's trigger names."""

from mind_tui.domain.triggers import ToolCall, Trigger
from mind_tui.triggers.matching import is_met
from mind_tui.triggers.reading import occasions_in


def triggered_by(trigger: str, call: ToolCall) -> Trigger | None:
    """The command, failure or path in a skill's trigger that the call bears out, if any."""
    return next((each for each in occasions_in(trigger) if is_met(each, call)), None)
