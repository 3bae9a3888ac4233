"""Reads a society file, laying its entries over those before it and keeping their line numbers."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from mind_tui.errors import MindError
from mind_tui.files.links import leads_to, way_out
from mind_tui.files.text import read_text
from mind_tui.redaction import redact
from mind_tui.society import definition as model
from mind_tui.society.conditions import read_condition, suggestion
from mind_tui.society.symbols import read_symbol

LARGEST_FILE = 256 * 1024
MOST_ENTRIES = 200
DEEPEST = 20


@dataclass(frozen=True, slots=True)
class Place:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Problem:
    place: Place
    message: str
    fatal: bool = True
    """A mistake, which keeps the file from being used; otherwise a warning."""

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


@dataclass(slots=True)
class Draft:
    """A society's entries so far, and where each of their fields was written."""

    entries: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    character: dict[str, Any] = field(default_factory=lambda: {"strengths": {}})
    places: dict[tuple[str, ...], Place] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def place(self, *path: str) -> Place:
        """Where something was written, or else the nearest thing that holds it."""
        while path not in self.places:
            path = path[:-1]
        return self.places[path]


class _Mistake(Exception):
    def __init__(self, node: yaml.Node, message: str) -> None:
        self.node, self.message = node, message


def _scalar(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _Mistake(node, "Expected one value here, not a list or a mapping.")
    return redact(" ".join(node.value.split()))


def _word(node: yaml.Node) -> str:
    """A key, an id or a keyword, in any case or width."""
    return unicodedata.normalize("NFKC", _scalar(node)).lower()


def _is_empty(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.tag.endswith(":null")


def _items(node: yaml.Node) -> list[yaml.Node]:
    """A list; one value stands for a list of one."""
    if isinstance(node, yaml.SequenceNode):
        return list(node.value)
    return [] if _is_empty(node) else [node]


def _pairs(node: yaml.Node) -> Iterator[tuple[str, yaml.Node, yaml.Node]]:
    if _is_empty(node):
        return
    if not isinstance(node, yaml.MappingNode):
        raise _Mistake(node, "Expected `name: value` pairs here.")
    seen = set()
    for key, value in node.value:
        name = _word(key)
        if name in seen:
            raise _Mistake(key, f"{name!r} is given twice.")
        seen.add(name)
        yield name, key, value


def _name(node: yaml.Node) -> str:
    name = _word(node)
    if not 0 < len(name) <= 40 or not name.replace("-", "").replace("_", "").isalnum():
        raise _Mistake(node, f"{name[:40]!r} is not an id: up to 40 letters, digits, - and _.")
    return name


def _strength(node: yaml.Node) -> float:
    text = _scalar(node)
    try:
        if 0 <= float(text) <= model.STRONGEST:
            return float(text)
    except ValueError:
        pass
    raise _Mistake(node, f"A strength is a number from 0 to {model.STRONGEST:g}, not {text!r}.")


def _one_of(choices: tuple[str, ...], what: str) -> Callable[[yaml.Node], str]:
    def read(node: yaml.Node) -> str:
        text = _word(node)
        if text not in choices:
            raise _Mistake(node, f"{text[:40]!r} is not {what}.{suggestion(text[:40], choices)}")
        return text

    return read


def _parsed(parse: Callable[[str], Any]) -> Callable[[yaml.Node], Any]:
    def read(node: yaml.Node) -> Any:
        try:
            return parse(_scalar(node))
        except MindError as error:
            raise _Mistake(node, str(error)) from None

    return read


# A reader in a list reads a list of such values.
_FIELDS: dict[str, dict[str, Any]] = {
    "agents": {
        "function": _scalar,
        "knows": [_one_of(tuple(model.FIELDS), "a field")],
        "activates_when": [_parsed(read_condition)],
        "strength": _strength,
        "scales_with": [_one_of(model.SHARES, "a field that runs from 0 to 1")],
        "suppresses": [_name],
        "amplifies": [_name],
        "connects_to": [_name],
        "agency": _name,
    },
    "agencies": {
        "purpose": _scalar,
        "agents": [_name],
        "coordination": _one_of(model.COORDINATIONS, "a coordination"),
        "emergence": _scalar,
    },
    "rooms": {"cues": [_parsed(read_symbol)], "wakes": [_name], "suppresses": [_name]},
    "klines": {"symbols": [_parsed(read_symbol)], "wakes": [_name]},
}
_CHARACTER = {"strengths": None, "default_active": [_name], "default_suppressed": [_name]}


def read_into(draft: Draft, path: Path) -> None:
    """Add one file to the draft. Its mistakes are noted there, never raised."""
    reader = _Reader(draft, str(path))
    try:
        text = _text(path)
        _refuse_depth(text)
        root = yaml.compose(text, yaml.SafeLoader)
    except (OSError, MindError) as error:
        reader.note(1, str(error))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        begun = error.context_mark
        context = f" ({error.context}, from line {begun.line + 1})" if begun else ""
        is_tab = "'\\t'" in str(error.problem)
        problem = "indent with spaces, not tabs" if is_tab else f"{error.problem}{context}"
        reader.note(mark.line + 1 if mark else 1, f"Not valid YAML: {problem}.")
    except yaml.reader.ReaderError as error:
        reader.note(text.count("\n", 0, error.position) + 1, f"Not valid YAML: {error.reason}.")
    else:
        if root is not None:
            reader.attempt(reader.read, root)


def _text(path: Path) -> str:
    if path.parent.name == ".mind" and (outside := way_out(path, path.parent.parent, given=True)):
        raise MindError(f"It {leads_to(outside)}.")
    if not path.is_file():
        raise MindError("It is not a file.")
    text = read_text(path, LARGEST_FILE)
    # YAML takes a tab for the start of a token even where a line has nothing more to say.
    return "\n".join(line.rstrip() for line in text.replace("\xa0", " ").splitlines())


def _refuse_depth(text: str) -> None:
    """The composer recurses, and the scanner slows with depth."""
    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST:
            raise MindError(f"It is nested more than {DEEPEST} deep.")


class _Reader:
    def __init__(self, draft: Draft, file: str) -> None:
        self._draft, self._file = draft, file

    def note(self, line: int, message: str) -> None:
        self._draft.problems.append(Problem(Place(self._file, line), redact(message)[:500]))

    def attempt(self, step: Callable[..., None], *arguments: Any) -> None:
        """One mistake does not hide the next."""
        try:
            step(*arguments)
        except _Mistake as mistake:
            self.note(mistake.node.start_mark.line + 1, mistake.message)

    def read(self, root: yaml.Node) -> None:
        for section, key, node in _pairs(root):
            self.attempt(self._section, section, key, node)

    def _section(self, section: str, key: yaml.Node, node: yaml.Node) -> None:
        _one_of((*_FIELDS, "character"), "a section")(key)
        self._mark(key, section)
        if section == "character":
            for pair in _pairs(node):
                self.attempt(self._field, self._draft.character, _CHARACTER, ("character",), *pair)
            return
        entries = _items(node)
        if len(entries) > MOST_ENTRIES:
            raise _Mistake(key, f"A file has at most {MOST_ENTRIES} {section}.")
        seen: set[str] = set()
        for entry in entries:
            self.attempt(self._entry, section, entry, seen)

    def _entry(self, section: str, node: yaml.Node, seen: set[str]) -> None:
        pairs = list(_pairs(node))
        named = next((value for name, _, value in pairs if name == "id"), None)
        if named is None:
            raise _Mistake(node, f"Each of the {section} needs an id, as in `- id: my-name`.")
        name = _name(named)
        if name in seen:
            raise _Mistake(named, f"{name!r} is defined twice in this file.")
        seen.add(name)
        self._mark(named, section, name)
        entry = self._draft.entries.setdefault(section, {}).setdefault(name, {})
        for pair in pairs:
            if pair[0] != "id":
                self.attempt(self._field, entry, _FIELDS[section], (section, name), *pair)

    def _field(
        self,
        entry: dict[str, Any],
        readers: dict[str, Any],
        path: tuple[str, ...],
        name: str,
        key: yaml.Node,
        node: yaml.Node,
    ) -> None:
        reader = readers[_one_of(tuple(readers), f"a key of {path[0]}")(key)]
        self._mark(key, *path, name)
        if name == "strengths":
            for agent, at, value in _pairs(node):
                self._mark(at, *path, name, agent)
                entry[name][agent] = _strength(value)
        elif isinstance(reader, list):
            items = _items(node)
            if len(items) > MOST_ENTRIES:
                raise _Mistake(key, f"A list has at most {MOST_ENTRIES} values.")
            entry[name] = tuple(dict.fromkeys(reader[0](item) for item in items))
            for item in items:
                self._mark(item, *path, name, _word(item))
        else:
            entry[name] = reader(node)

    def _mark(self, node: yaml.Node, *path: str) -> None:
        self._draft.places[path] = Place(self._file, node.start_mark.line + 1)
