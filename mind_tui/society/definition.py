"""A society as it is written down: agents, agencies, rooms, K-lines and a character."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from mind_tui.errors import MindError

FIELDS: dict[str, type] = {
    "id": str,
    "type": str,
    "kind": str,
    "text": list,
    "size": float,
    "standing": bool,
    "wording": float,
    "meaning": float,
    "relevance": float,
    "bearing": float,
    "pull": float,
    "age": float,
    "freshness": float,
    "repeats": float,
    "outcome": str,
    "basis": str,
    "support": float,
    "doubted": bool,
    "waited": float,
    "overlap": float,
    "room": str,
    "client": str,
    "action": list,
}
"""Everything that an agent can be allowed to know. A list is a text's terms."""

FRACTIONS = ("wording", "meaning", "relevance", "bearing", "pull", "freshness", "waited", "overlap")
"""The fields that run from 0 to 1, by which a strength can be scaled."""

CHOICES = {
    "type": ("belief", "skill", "episode"),
    "kind": ("directive", "preference", "hypothesis", "observation"),
    "outcome": ("success", "failure", "unknown"),
    "basis": ("observed", "self-reported", "contradicted", "unverified"),
}
COORDINATIONS = ("sum", "strongest", "oppose")
STRONGEST = 50.0
"""No agent's base strength is above this."""

SKILL_AGENT = "procedure"
"""Each active skill is a copy of this agent, named by the skill's id, that backs only itself."""


class ParseError(MindError, ValueError):
    """A condition or a symbol cannot be read. pydantic reports only a ValueError."""


class AgentCondition(NamedTuple):
    field: str
    operator: str
    value: Any


class Agent(NamedTuple):
    id: str
    function: str
    knows: tuple[str, ...] = ()
    activates_when: tuple[AgentCondition, ...] = ()
    strength: float = 5.0
    scales_with: tuple[str, ...] = ()
    suppresses: tuple[str, ...] = ()
    amplifies: tuple[str, ...] = ()
    connects_to: tuple[str, ...] = ()


class Agency(NamedTuple):
    id: str
    purpose: str
    agents: tuple[str, ...] = ()
    coordination: str = "sum"
    emergence: str = ""


class Symbol(NamedTuple):
    """What wakes a K-line."""

    form: str
    """word, path or command."""
    text: str
    parts: tuple[str, ...]
    """What is matched: a phrase's terms, a command's words, or the one path pattern."""


class Room(NamedTuple):
    id: str
    cues: tuple[Symbol, ...] = ()
    wakes: tuple[str, ...] = ()
    suppresses: tuple[str, ...] = ()


class KLine(NamedTuple):
    id: str
    symbols: tuple[Symbol, ...] = ()
    wakes: tuple[str, ...] = ()


class Character(NamedTuple):
    strengths: Mapping[str, float]
    default_active: tuple[str, ...] = ()
    default_suppressed: tuple[str, ...] = ()


class Society(NamedTuple):
    agents: Mapping[str, Agent]
    agencies: Mapping[str, Agency]
    rooms: Mapping[str, Room]
    klines: Mapping[str, KLine]
    character: Character

    def agency_of(self, agent: str) -> Agency | None:
        return next((group for group in self.agencies.values() if agent in group.agents), None)


def build(sections: Mapping[str, Any]) -> Society:
    """From the sections of valid files, with their entries by id."""
    members = {name: entry.get("agents", ()) for name, entry in sections["agencies"].items()}
    agents = {}
    for name, entry in sections["agents"].items():
        agents[name] = Agent(name, **{key: entry[key] for key in entry if key != "agency"})
        if "agency" in entry:
            members = {group: tuple(a for a in own if a != name) for group, own in members.items()}
            members[entry["agency"]] += (name,)
    return Society(
        agents,
        {
            name: Agency(name, **{**entry, "agents": members[name]})
            for name, entry in sections["agencies"].items()
        },
        {name: Room(name, **entry) for name, entry in sections["rooms"].items()},
        {name: KLine(name, **entry) for name, entry in sections["klines"].items()},
        Character(**{"strengths": {}, **sections["character"]}),
    )


def to_json(society: Society) -> list[Any]:
    """The society as lists that JSON can hold."""
    groups = (society.agents, society.agencies, society.rooms, society.klines)
    return [*(list(group.values()) for group in groups), society.character]


def from_json(lists: list[Any]) -> Society:
    agents, agencies, rooms, klines, (strengths, active, suppressed) = _frozen(lists)
    return Society(
        {row[0]: _agent(Agent(*row)) for row in agents},
        {row[0]: Agency(*row) for row in agencies},
        {name: Room(name, _symbols(cues), wakes, quiet) for name, cues, wakes, quiet in rooms},
        {name: KLine(name, _symbols(symbols), wakes) for name, symbols, wakes in klines},
        Character(strengths, active, suppressed),
    )


def _agent(agent: Agent) -> Agent:
    return agent._replace(
        activates_when=tuple(AgentCondition(*row) for row in agent.activates_when)
    )


def _symbols(rows: Any) -> tuple[Symbol, ...]:
    return tuple(Symbol(*row) for row in rows)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
