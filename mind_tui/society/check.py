"""Lays society files over one another and says what is wrong with the whole, by file and line."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mind_tui.society.conditions import suggestion
from mind_tui.society.definition import (
    CHOICES,
    FIELDS,
    FRACTIONS,
    Agent,
    AgentCondition,
    Society,
    build,
)
from mind_tui.society.schema import validate
from mind_tui.society.scoring import COMPARISONS
from mind_tui.society.yaml_file import FileLine, Problem, YamlFile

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


class CheckResult(NamedTuple):
    society: Society | None
    """None when there is an error."""
    problems: tuple[Problem, ...]


class _Layers:
    """The files, and the sections that they make together."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.files = [YamlFile(path) for path in paths]
        self.sections: dict[str, Any] = {}
        for file in self.files:
            _overlay(self.sections, validate(file))

    def find(self, *path: str) -> FileLine | None:
        """Where something was written last."""
        for file in reversed(self.files):
            if file.root and (value := file.root.find(path)):
                return FileLine(file.name, value.label.start_mark.line + 1)
        return None

    def place(self, *path: str) -> FileLine:
        """Where something was written, or else the nearest thing that holds it."""
        return self.find(*path) or self.place(*path[:-1])


def check(paths: Sequence[Path]) -> CheckResult:
    """Read the files in order, each overriding those before it."""
    layers = _Layers(paths)
    # What a half-read entry seems to lack is only an echo of the error already found.
    errors = [problem for file in layers.files for problem in file.problems]
    errors = errors or [*_missing(layers), *_unknown_names(layers)] or [*_unknown_fields(layers)]
    if errors:
        return CheckResult(None, tuple(sorted(errors, key=lambda problem: problem.place)))
    society = build(layers.sections)
    return CheckResult(society, tuple(_warnings(layers, society)))


def _overlay(below: dict[str, Any], above: Mapping[str, Any]) -> None:
    for key, value in above.items():
        if isinstance(value, dict):
            _overlay(below.setdefault(key, {}), value)
        else:
            below[key] = tuple(dict.fromkeys(value)) if isinstance(value, list) else value


def _missing(layers: _Layers) -> Iterator[Problem]:
    for section, key in (("agents", "function"), ("agencies", "purpose"), ("klines", "symbols")):
        for name, entry in layers.sections[section].items():
            if not entry.get(key):
                yield Problem(layers.place(section, name), f"{name!r} is new, so it needs `{key}`.")


def _unknown_names(layers: _Layers) -> Iterator[Problem]:
    sections = layers.sections
    agents, agencies = tuple(sections["agents"]), tuple(sections["agencies"])
    lists: dict[tuple[str, ...], Any] = {
        (section, name, key): entry.get(key, ())
        for section in ("agents", "agencies", "rooms", "klines")
        for name, entry in sections[section].items()
        for key in _NAMES_AGENTS
    }
    lists |= {("character", key): names for key, names in sections["character"].items()}
    for path, names in lists.items():
        for name in (name for name in names if name not in agents):
            message = f"There is no agent {name!r}.{suggestion(name, agents)}"
            yield Problem(layers.place(*path, name), message)
    for name, entry in sections["agents"].items():
        if (agency := entry.get("agency")) and agency not in agencies:
            message = f"There is no agency {agency!r}.{suggestion(agency, agencies)}"
            yield Problem(layers.place("agents", name, "agency"), message)


def _unknown_fields(layers: _Layers) -> Iterator[Problem]:
    for name, entry in layers.sections["agents"].items():
        tested = dict.fromkeys(condition.field for condition in entry.get("activates_when", ()))
        used = {"activates_when": tested, "scales_with": entry.get("scales_with", ())}
        for key, fields in used.items():
            for field in (field for field in fields if field not in entry.get("knows", ())):
                own = layers.place("agents", name)
                written = (layers.place("agents", name, each) for each in (key, "knows"))
                yield Problem(
                    next((place for place in written if place.file == own.file), own),
                    f"{name!r} uses {field!r} but does not know it; add it to `knows`.",
                )


def _warnings(layers: _Layers, society: Society) -> Iterator[Problem]:
    for agent in society.agents.values():
        if why := _why_it_cannot_win(society, agent):
            place = layers.place("agents", agent.id)
            if why == _NO_STRENGTH and agent.id in society.character.strengths:
                place = layers.place("character", "strengths", agent.id)
            elif why == _NO_AGENCY:
                lists = (("agencies", name, "agents") for name in society.agencies)
                dropped = (layers.place(*path) for path in lists if layers.find(*path, agent.id))
                place = next(dropped, place)
            yield Problem(place, f"{agent.id!r} can never win: {why}.", fatal=False)
    for path, message in _accidental_suppressions(society):
        yield Problem(layers.place(*path), message, fatal=False)


_NO_AGENCY = "it is in no agency; give it `agency: NAME`"
_NO_STRENGTH = "its strength is 0; to switch it off on purpose, use `default_suppressed`"


def _why_it_cannot_win(society: Society, agent: Agent) -> str | None:
    agency = society.agency_of(agent.id)
    if agency is None:
        return _NO_AGENCY
    if _strength(society, agent) == 0:
        return _NO_STRENGTH
    conditions = [*agent.activates_when, *(AgentCondition(f, ">", 0.0) for f in agent.scales_with)]
    for field in dict.fromkeys(condition.field for condition in conditions):
        if not _satisfiable(society, field, [c for c in conditions if c.field == field]):
            return f"no value of {field} meets its conditions"
    types = [condition for condition in conditions if condition.field == "type"]
    types += [
        AgentCondition("type", "=", _ONLY_OF[field])
        for field, sign, value in conditions
        if field in _ONLY_OF and not COMPARISONS[sign](FIELDS[field](), value)
    ]
    if not _satisfiable(society, "type", types):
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


def _satisfiable(society: Society, field: str, conditions: list[AgentCondition]) -> bool:
    values: Sequence[object]
    if FIELDS[field] is bool:
        values = (True, False)
    elif FIELDS[field] is float:
        top = 1.0 if field in FRACTIONS else math.inf
        edges = (0.0, 1.0, *(condition.value for condition in conditions))
        near = (edge + step for edge in edges for step in (-1e-6, 0, 1e-6))
        values = [value for value in near if 0 <= value <= top]
    elif field in CHOICES:
        values = CHOICES[field]
    elif field == "room":
        values = ("", *society.rooms)
    else:
        return True
    return any(all(COMPARISONS[sign](value, to) for _, sign, to in conditions) for value in values)


def _accidental_suppressions(society: Society) -> Iterator[tuple[tuple[str, ...], str]]:
    def warning(name: str, why: str) -> str:
        return f"{name!r} seems suppressed by accident: {why}."

    path: tuple[str, ...]
    for agent in society.agents.values():
        agency = society.agency_of(agent.id)
        for name in agent.suppresses:
            path = ("agents", agent.id, "suppresses", name)
            if name == agent.id:
                yield path, warning(name, "it suppresses itself")
            elif name in agent.amplifies:
                yield path, warning(name, f"{agent.id!r} also amplifies it")
            elif agency and name in agency.agents:
                yield path, warning(name, f"{agent.id!r} is its ally in {agency.id!r}")
    for room in society.rooms.values():
        for name in room.suppresses:
            path = ("rooms", room.id, "suppresses", name)
            if name in room.wakes:
                yield path, warning(name, f"the room {room.id!r} also wakes it")
            elif AgentCondition("room", "=", room.id) in society.agents[name].activates_when:
                yield path, warning(name, f"it acts only in {room.id!r}, which suppresses it")
    character = society.character
    for name in character.default_suppressed:
        path = ("character", "default_suppressed", name)
        if name in character.default_active:
            yield path, warning(name, "it is in `default_active` too")
        elif character.strengths.get(name):
            yield path, warning(name, "the character also gives it a strength")


def _strength(society: Society, agent: Agent) -> float:
    return society.character.strengths.get(agent.id, agent.strength)
