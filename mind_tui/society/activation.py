"""Which agents are awake for an action, and how strongly: character, room, K-lines, tuning."""

from collections.abc import Iterable

from mind_tui.society.definition import Room, Society
from mind_tui.society.symbols import ParsedAction, matches
from mind_tui.society.tuning import Tuning

WOKEN = 1.25
"""How much stronger a woken agent is."""
CONNECTED = 1.1
"""How much stronger an agent is when one that connects to it was woken."""


def infer_room(society: Society, action: ParsedAction) -> Room | None:
    """The room with the most cues in the action. Of equals, the one defined first."""
    best, most = None, 0
    for room in society.rooms.values():
        cues = sum(matches(cue, action) for cue in room.cues)
        if cues > most:
            best, most = room, cues
    return best


def base_strength(society: Society, tuning: Tuning, agent: str) -> float:
    written = society.character.strengths.get(agent, society.agents[agent].strength)
    return max(0.0, written + tuning.adjustments.get(agent, 0.0))


def agent_strengths(
    society: Society, tuning: Tuning, room: Room | None, called: Iterable[str]
) -> dict[str, float]:
    """Each agent's strength for this request; 0 for one that sleeps.

    `called` are the agents that K-lines wake. The more particular cause prevails: a K-line over
    the room, and the room over the character.
    """
    character = society.character
    called = set(called)
    woken = {*character.default_active, *(room.wakes if room else ()), *called}
    asleep = set(character.default_suppressed) - tuning.awake - woken
    asleep |= set(room.suppresses if room else ()) - called
    connected = {
        other
        for name in woken - asleep
        if name in society.agents
        for other in society.agents[name].connects_to
    }
    return {
        name: 0.0
        if name in asleep
        else base_strength(society, tuning, name)
        * (WOKEN if name in woken else CONNECTED if name in connected else 1.0)
        for name in society.agents
    }
