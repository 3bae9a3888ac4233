"""A society file as YAML values that know their lines.

Values are read from PyYAML's nodes and never constructed, so `no` and `1e3` stay as they were
written. They are read only as deep as the schema asks, since anchors can make a small file endless.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import yaml

from mind_tui.errors import MindError
from mind_tui.files.links import leads_to, way_out
from mind_tui.files.text import read_text
from mind_tui.redaction import redact

LARGEST_FILE = 256 * 1024
LONGEST_LIST = 200
DEEPEST = 20


class FileLine(NamedTuple):
    file: str
    line: int


class Problem(NamedTuple):
    place: FileLine
    message: str
    fatal: bool = True
    """An error, which keeps the file from being used; otherwise a warning."""

    def __str__(self) -> str:
        return f"{self.place.file}:{self.place.line}: {self.message}"


class YamlFile:
    """What is wrong with the file is noted in `problems`, never raised."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.problems: list[Problem] = []
        self.root: YamlValue | None = None
        try:
            text = _text(path)
            _refuse_depth(text)
            if node := yaml.compose(text, yaml.SafeLoader):
                self.root = YamlValue(self, node, node)
        except (OSError, MindError) as error:
            self.note(0, str(error))
        except yaml.MarkedYAMLError as error:
            mark, begun = error.problem_mark or error.context_mark, error.context_mark
            context = f" ({error.context}, from line {begun.line + 1})" if begun else ""
            is_tab = "'\\t'" in str(error.problem)
            problem = "indent with spaces, not tabs" if is_tab else f"{error.problem}{context}"
            self.note(mark.line if mark else 0, f"Not valid YAML: {problem}.")
        except yaml.reader.ReaderError as error:
            self.note(text.count("\n", 0, error.position), f"Not valid YAML: {error.reason}.")

    def note(self, lines_above: int, message: str) -> None:
        self.problems.append(Problem(FileLine(self.name, lines_above + 1), redact(message)[:500]))


@dataclass(slots=True)
class YamlValue:
    file: YamlFile
    node: yaml.Node
    label: yaml.Node
    """What names it: its key, its id, or else itself."""
    children: dict[str, "YamlValue"] = field(default_factory=dict)
    """By name, once it has been read."""

    def note(self, message: str, at: yaml.Node | None = None) -> None:
        self.file.note((at or self.node).start_mark.line, message)

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise ValueError("Expected one value here, not a list or a mapping.")
        return redact(" ".join(self.node.value.split()))

    def word(self) -> str:
        """A key, an id or a keyword, in any case or width."""
        text = self.text().encode(errors="backslashreplace").decode()  # pydantic needs UTF-8
        return unicodedata.normalize("NFKC", text).lower()

    def items(self, too_many: str = "") -> list["YamlValue"]:
        """A list; one value stands for a list of one."""
        nodes = [] if self._is_null() else [self.node]
        if isinstance(self.node, yaml.SequenceNode):
            nodes = self.node.value
        if len(nodes) > LONGEST_LIST:
            self.note(too_many or f"A list has at most {LONGEST_LIST} values.", self.label)
            return []
        return [YamlValue(self.file, node, node) for node in nodes]

    def pairs(self) -> dict[str, "YamlValue"]:
        """A mapping, as far as its first bad key."""
        if not isinstance(self.node, yaml.MappingNode) and not self._is_null():
            raise ValueError("Expected `name: value` pairs here.")
        for key, node in () if self._is_null() else self.node.value:
            try:
                name = YamlValue(self.file, key, key).word()
                if name in self.children:
                    raise ValueError(f"{name!r} is given twice.")
            except ValueError as error:
                self.note(str(error), key)
                break
            self.children[name] = YamlValue(self.file, node, key)
        return self.children

    def find(self, path: Sequence[str]) -> "YamlValue | None":
        """In a file that was validated: by section, id, key and then a value of a list."""
        if not path:
            return self
        if not self.children and not isinstance(self.node, yaml.MappingNode):
            self.children = {item.word(): item for item in self.items()}
        return self.children[path[0]].find(path[1:]) if path[0] in self.children else None

    def _is_null(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode) and self.node.tag.endswith(":null")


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
