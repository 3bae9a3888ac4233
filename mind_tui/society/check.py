"""Builds a society from its files and says what is wrong with it, by file and line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mind_tui.society.conditions import suggestion
from mind_tui.society.definition import (
    CHOICES,
    FIELDS,
    SHARES,
    Agency,
    Agent,
    Character,
    Condition,
    KLine,
    Room,
    Society,
)
from mind_tui.society.opinions import TESTS
from mind_tui.society.source import Draft, Problem, read_into

_NAMES_AGENTS = ("agents", "suppresses", "amplifies", "connects_to", "wakes")

# An agent that asks for one of these of another type of memory will never see it.
_ONLY_OF = {
    "kind": "belief",
    "standing": "belief",
    "bearing": "belief",
    "waited": "belief",
    "outcome": "episode",
    "basis": "episode",
    "overlap": "episode",
}


@dataclass(frozen=True, slots=True)
class Checked:
    society: Society | None
    """None when there is a mistake."""
    problems: tuple[Problem, ...]


def check(files: Sequence[Path]) -> Checked:
    """Read the files in order, each overriding those before it."""
    draft = Draft()
    for file in files:
        read_into(draft, file)
    # What a half-read entry seems to lack is only an echo of the mistake already found.
    problems = draft.problems or [*_missing(draft), *_unknown_names(draft)]
    if not problems:
        society = _build(draft)
        problems = list(_unknown_fields(draft, society))
        if not problems:
            return Checked(society, tuple(_warnings(draft, society)))
    return Checked(None, tuple(sorted(problems, key=lambda p: (p.place.file, p.place.line))))


def _build(draft: Draft) -> Society:
    entries = draft.entries
    members = {name: list(entry.get("agents", ())) for name, entry in entries["agencies"].items()}
    agents = {}
    for name, entry in entries["agents"].items():
        agents[name] = Agent(name, **{key: entry[key] for key in entry if key != "agency"})
        if "agency" in entry:
            members = {group: [a for a in own if a != name] for group, own in members.items()}
            members[entry["agency"]].append(name)
    return Society(
        agents,
        {
            name: Agency(name, **{**entry, "agents": tuple(members[name])})
            for name, entry in entries["agencies"].items()
        },
        {name: Room(name, **entry) for name, entry in entries.get("rooms", {}).items()},
        {name: KLine(name, **entry) for name, entry in entries.get("klines", {}).items()},
        Character(**draft.character),
    )


def _missing(draft: Draft) -> Iterator[Problem]:
    for section, needed in (("agents", "function"), ("agencies", "purpose"), ("klines", "symbols")):
        entries = draft.entries.get(section, {})
        for name, entry in entries.items():
            if not entry.get(needed):
                yield Problem(
                    draft.place(section, name), f"{name!r} is new, so it needs `{needed}`."
                )


def _unknown_names(draft: Draft) -> Iterator[Problem]:
    agents, agencies = tuple(draft.entries["agents"]), tuple(draft.entries["agencies"])
    mentions: list[tuple[str, ...]] = [
        (section, name, key, agent)
        for section, entries in draft.entries.items()
        for name, entry in entries.items()
        for key in _NAMES_AGENTS
        for agent in entry.get(key, ())
    ]
    mentions += [
        ("character", key, agent) for key, names in draft.character.items() for agent in names
    ]
    for path in mentions:
        if path[-1] not in agents:
            hint = suggestion(path[-1], agents)
            yield Problem(draft.place(*path), f"There is no agent {path[-1]!r}.{hint}")
    for name, entry in draft.entries["agents"].items():
        if entry.get("agency", agencies[0]) not in agencies:
            message = f"There is no agency {entry['agency']!r}."
            hint = suggestion(entry["agency"], agencies)
            yield Problem(draft.place("agents", name, "agency"), message + hint)


def _unknown_fields(draft: Draft, society: Society) -> Iterator[Problem]:
    for agent in society.agents.values():
        used = {
            "activates_when": [condition.field for condition in agent.activates_when],
            "scales_with": list(agent.scales_with),
        }
        for key, fields in used.items():
            for field in dict.fromkeys(fields):
                if field not in agent.knows:
                    written = (draft.place("agents", agent.id, k) for k in (key, "knows"))
                    own = draft.place("agents", agent.id).file
                    place = next((p for p in written if p.file == own), None)
                    yield Problem(
                        place or draft.place("agents", agent.id),
                        f"{agent.id!r} uses {field!r} but does not know it; add it to `knows`.",
                    )


def _warnings(draft: Draft, society: Society) -> Iterator[Problem]:
    for agent in society.agents.values():
        if why := _hopeless(society, agent):
            place = draft.place("agents", agent.id)
            if why == _POWERLESS and agent.id in society.character.strengths:
                place = draft.place("character", "strengths", agent.id)
            elif why == _HOMELESS:
                homes = (n for n, e in draft.entries["agencies"].items() if "agents" in e)
                dropped = [
                    draft.place("agencies", home, "agents")
                    for home in homes
                    if ("agencies", home, "agents", agent.id) in draft.places
                ]
                place = dropped[0] if dropped else place
            yield Problem(place, f"{agent.id!r} can never win: {why}.", fatal=False)
    for path, message in _accidents(society):
        yield Problem(draft.place(*path), message, fatal=False)


_HOMELESS = "it is in no agency; give it `agency: NAME`"
_POWERLESS = "its strength is 0; to switch it off on purpose, use `default_suppressed`"


def _hopeless(society: Society, agent: Agent) -> str | None:
    agency = society.agency_of(agent.id)
    if agency is None:
        return _HOMELESS
    if _strength(society, agent) == 0:
        return _POWERLESS
    conditions = [*agent.activates_when, *(Condition(f, ">", 0.0) for f in agent.scales_with)]
    for field in dict.fromkeys(condition.field for condition in conditions):
        if not _possible(society, field, [c for c in conditions if c.field == field]):
            return f"no value of {field} meets its conditions"
    types = [condition for condition in conditions if condition.field == "type"]
    types += [
        Condition("type", "=", _ONLY_OF[field])
        for field, sign, value in conditions
        if field in _ONLY_OF and not TESTS[sign](FIELDS[field](), value)
    ]
    if not _possible(society, "type", types):
        return "no type of memory has all that it asks for"
    if agency.coordination == "strongest":
        for other in (society.agents[name] for name in agency.agents):
            if (
                _strength(society, other) > _strength(society, agent)
                and other.id not in society.character.default_suppressed
                and set(other.activates_when) <= set(agent.activates_when)
                and set(other.scales_with) <= set(agent.scales_with)
            ):
                return f"only the strongest of {agency.id!r} speaks, and {other.id!r} always is"
    return None


def _possible(society: Society, field: str, conditions: list[Condition]) -> bool:
    values: Sequence[object]
    if FIELDS[field] is bool:
        values = (True, False)
    elif FIELDS[field] is float:
        top = 1.0 if field in SHARES else math.inf
        edges = (0.0, 1.0, *(condition.value for condition in conditions))
        near = (edge + step for edge in edges for step in (-1e-6, 0, 1e-6))
        values = [value for value in near if 0 <= value <= top]
    elif field in CHOICES:
        values = CHOICES[field]
    elif field == "room":
        values = ("", *society.rooms)
    else:
        return True
    return any(all(TESTS[sign](value, to) for _, sign, to in conditions) for value in values)


def _accidents(society: Society) -> Iterator[tuple[tuple[str, ...], str]]:
    def accident(name: str, why: str) -> str:
        return f"{name!r} seems suppressed by accident: {why}."

    path: tuple[str, ...]
    for agent in society.agents.values():
        home = society.agency_of(agent.id)
        for name in agent.suppresses:
            path = ("agents", agent.id, "suppresses", name)
            if name == agent.id:
                yield path, accident(name, "it suppresses itself")
            elif name in agent.amplifies:
                yield path, accident(name, f"{agent.id!r} also amplifies it")
            elif home and name in home.agents:
                yield path, accident(name, f"{agent.id!r} is its ally in {home.id!r}")
    for room in society.rooms.values():
        for name in room.suppresses:
            path = ("rooms", room.id, "suppresses", name)
            if name in room.wakes:
                yield path, accident(name, f"the room {room.id!r} also wakes it")
            elif Condition("room", "=", room.id) in society.agents[name].activates_when:
                yield path, accident(name, f"it acts only in {room.id!r}, which suppresses it")
    character = society.character
    for name in character.default_suppressed:
        path = ("character", "default_suppressed", name)
        if name in character.default_active:
            yield path, accident(name, "it is in `default_active` too")
        elif character.strengths.get(name):
            yield path, accident(name, "the character also gives it a strength")


def _strength(society: Society, agent: Agent) -> float:
    return society.character.strengths.get(agent.id, agent.strength)
