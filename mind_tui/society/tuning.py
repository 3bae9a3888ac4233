"""The bounded changes that a person can make to a society without editing its definition."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mind_tui.domain.society import TuningChange

STRENGTH = "strength"
AWAKE = "awake"
EPISODE_SHARE = "episode-share"
ROOM = "room"
MUTED = "muted"

LARGEST_ADJUSTMENT = 10.0
SMALLEST_SHARE = 0.1

_REASON_TO_WAKE = {
    "habituation": ", to keep such repeats out",
    "hearsay": ", to keep self-reported episodes out",
}


class Tuning(NamedTuple):
    """The changes in force for one project."""

    adjustments: Mapping[str, float] = {}
    """Added to an agent's base strength."""
    awake: frozenset[str] = frozenset()
    """Agents that the character suppresses, but the person has woken."""
    episode_share: float = 1.0
    """The most of a budget that episodes may take."""
    room: str | None = None
    """Set by hand."""
    muted: frozenset[str] = frozenset()
    """The concerns that the B-brain no longer raises."""


def in_force(changes: Iterable[TuningChange]) -> Tuning:
    """Of several changes to one setting, the last holds."""
    latest: dict[str, dict[str, float]] = {}
    room = None
    for setting, subject, value in changes:
        latest.setdefault(setting, {})[subject] = value
        if setting == ROOM:
            room = subject or None
    return Tuning(
        {agent: value for agent, value in latest.get(STRENGTH, {}).items() if value},
        frozenset(agent for agent, on in latest.get(AWAKE, {}).items() if on),
        latest.get(EPISODE_SHARE, {}).get("", 1.0),
        room,
        frozenset(concern for concern, on in latest.get(MUTED, {}).items() if on),
    )


def value_of(tuning: Tuning, change: TuningChange) -> float:
    """What the setting that a change names is now."""
    if change.setting == STRENGTH:
        return tuning.adjustments.get(change.subject, 0.0)
    if change.setting == EPISODE_SHARE:
        return tuning.episode_share
    if change.setting == ROOM:
        return float((tuning.room or "") == change.subject)
    return float(change.subject in (tuning.awake if change.setting == AWAKE else tuning.muted))


def describe(change: TuningChange) -> str:
    """A change as an instruction, without a full stop."""
    setting, subject, value = change
    if setting == STRENGTH:
        if not value:
            return f"return {subject} to its written strength"
        side = "above" if value > 0 else "below"
        return f"set {subject} {abs(value):g} {side} its written strength"
    if setting == AWAKE:
        if not value:
            return f"let the agent {subject} sleep again"
        return f"wake the agent {subject}{_REASON_TO_WAKE.get(subject, '')}"
    if setting == EPISODE_SHARE:
        return f"cap episodes at {value:.0%} of the budget" if value < 1 else "lift the episode cap"
    if setting == ROOM:
        return f"stay in the room {subject}" if subject else "infer the room from each action"
    return f"{'mute' if value else 'unmute'} reflections on {subject}"
