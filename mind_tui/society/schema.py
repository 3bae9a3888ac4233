"""What one society file may hold. pydantic validates it, and the messages are Mind's own."""

from collections.abc import Collection
from contextlib import suppress
from typing import Annotated, TypeVar

import pydantic
from pydantic import BeforeValidator, FailFast, PlainValidator, ValidationInfo
from typing_extensions import TypedDict  # pydantic takes typing's own only from Python 3.12

from mind_tui.society.conditions import parse_condition, suggestion
from mind_tui.society.definition import COORDINATIONS, FIELDS, FRACTIONS, STRONGEST
from mind_tui.society.symbols import parse_symbol
from mind_tui.society.yaml_file import LONGEST_LIST, YamlFile, YamlValue

T = TypeVar("T")


def _id(value: YamlValue) -> str:
    name = value.word()
    if not 0 < len(name) <= 40 or not name.replace("-", "").replace("_", "").isalnum():
        raise ValueError(f"{name[:40]!r} is not an id: up to 40 letters, digits, - and _.")
    return name


def _strength(value: YamlValue) -> float:
    text = value.text()
    with suppress(ValueError):
        if 0 <= float(text) <= STRONGEST:
            return float(text)
    raise ValueError(f"A strength is a number from 0 to {STRONGEST:g}, not {text!r}.")


def _is_not(word: str, what: str, choices: Collection[str]) -> str:
    return f"{word[:40]!r} is not {what}.{suggestion(word[:40], tuple(choices))}"


def _one_of(choices: Collection[str], what: str) -> PlainValidator:
    def validate(value: YamlValue) -> str:
        if (word := value.word()) not in choices:
            raise ValueError(_is_not(word, what, choices))
        return word

    return PlainValidator(validate)


def _by_id(section: YamlValue, info: ValidationInfo) -> dict[str, dict[str, YamlValue]]:
    what = info.field_name
    for entry in section.items(f"A file has at most {LONGEST_LIST} {what}."):
        named, noted = entry, len(entry.file.problems)
        try:
            pairs = entry.pairs()
            if len(entry.file.problems) > noted:
                continue  # its id may be among the keys that were not read
            if "id" not in pairs:
                raise ValueError(f"Each of the {what} needs an id, as in `- id: my-name`.")
            named = pairs.pop("id")
            if (name := _id(named)) in section.children:
                raise ValueError(f"{name!r} is defined twice in this file.")
            section.children[name], entry.label = entry, named.node
        except ValueError as error:
            named.note(str(error))
    return {name: entry.children for name, entry in section.children.items()}


Text = Annotated[str, PlainValidator(YamlValue.text)]
Id = Annotated[str, PlainValidator(_id)]
Strength = Annotated[float, PlainValidator(_strength)]
Cue = Annotated[object, PlainValidator(lambda value: parse_symbol(value.text()))]
When = Annotated[object, PlainValidator(lambda value: parse_condition(value.text()))]
Pairs = Annotated[T, BeforeValidator(YamlValue.pairs)]
Entries = Annotated[dict[str, T], BeforeValidator(_by_id)]
List = Annotated[list[T], FailFast(), BeforeValidator(YamlValue.items)]


class AgentFields(TypedDict, total=False):
    function: Text
    knows: List[Annotated[str, _one_of(FIELDS, "a field")]]
    activates_when: List[When]
    strength: Strength
    scales_with: List[Annotated[str, _one_of(FRACTIONS, "a field that runs from 0 to 1")]]
    suppresses: List[Id]
    amplifies: List[Id]
    connects_to: List[Id]
    agency: Id


class AgencyFields(TypedDict, total=False):
    purpose: Text
    agents: List[Id]
    coordination: Annotated[str, _one_of(COORDINATIONS, "a coordination")]
    emergence: Text


class RoomFields(TypedDict, total=False):
    cues: List[Cue]
    wakes: List[Id]
    suppresses: List[Id]


class KLineFields(TypedDict, total=False):
    symbols: List[Cue]
    wakes: List[Id]


class CharacterFields(TypedDict, total=False):
    strengths: Pairs[dict[str, Strength]]
    default_active: List[Id]
    default_suppressed: List[Id]


class SocietyFile(TypedDict, total=False):
    """Every key is optional, because a file changes only what it names."""

    agents: Entries[AgentFields]
    agencies: Entries[AgencyFields]
    rooms: Entries[RoomFields]
    klines: Entries[KLineFields]
    character: Pairs[CharacterFields]


_SCHEMA = pydantic.TypeAdapter[SocietyFile](Pairs[SocietyFile])
_SECTIONS = {
    "agents": AgentFields,
    "agencies": AgencyFields,
    "rooms": RoomFields,
    "klines": KLineFields,
    "character": CharacterFields,
}


def validate(file: YamlFile) -> SocietyFile:
    """The file's sections, with their entries by id. Errors are noted in its `problems`."""
    try:
        return _SCHEMA.validate_python(file.root, extra="forbid") if file.root else {}
    except pydantic.ValidationError as failure:
        for error in failure.errors():
            value, (*within, key) = error["input"], map(str, error["loc"] or [""])
            if error["type"] != "extra_forbidden":
                value.note(str(error["ctx"]["error"]))
            elif within:
                keys = _SECTIONS[within[0]].__annotations__
                value.note(_is_not(key, f"a key of {within[0]}", keys), value.label)
            else:
                value.note(_is_not(key, "a section", _SECTIONS), value.label)
        return {}
