"""How to find each kind of name in a repository: in its files now, and in its history.

A locator looks for all of its names in one run of git.
"""

import fnmatch
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from mind_tui.beliefs.names.tree import INSTALLED, GitOutput, GitTree
from mind_tui.domain.names import Name, NameKind

_DOCUMENTS = (
    *(f"*.{ending}" for ending in ("md", "mdx", "mdc", "markdown", "rst", "adoc")),
    *(
        f"{name}{end}"
        for name in ("readme", "changelog", "changes", "news")
        for end in ("", ".txt")
    ),
    *("doc*/**/*.txt", "doc*/**/*.html", "llms*.txt", ".*rules", ".*rules/**", ".cursor/rules/**"),
)
_RECORDS = ("*.log", "*.jsonl", ".specstory/**", ".aider*", ".entire/metadata/**", ".mind/**")
_TALK = (*_DOCUMENTS, *_RECORDS)
"""Files that speak of the code. A name that survives only in these has left it."""

_MAKE = ("makefile", "gnumakefile", "makefile.*", "*.mk")
_MISE = ("*mise*.toml", "mise/**/*.toml", ".mise/**/*.toml")
_VERSION = r"[\^~<>=*\d]|(?:latest|next)\"|(?:workspace|npm|file|link|catalog|github):"
_SCRIPT = (("package.json",), rf'"(?P<tasks>[^" ]+)"\s*:\s*"(?!{_VERSION})')
_MANIFESTS = {
    "make": (_MAKE, r"^(?P<tasks>[^\s#:=][^#:=]*)::?(?![:=])"),
    "just": (("justfile", ".justfile", "*.just"), r"^(?:alias\s+|@)?(?P<tasks>[\w-]++)[^#]*:"),
    "mise": (
        _MISE,
        r"""^\s*(?:\[?tasks\.|alias\s*=\W*+)?["']?(?P<tasks>[\w:/-]+)["']?\s*+(?:[]=.]|$)""",
    ),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _SCRIPT),
}
"""For each task runner, its files, and how a line of them defines tasks."""

_GREP = ("grep", "-I", "-z", "-E", "--no-color", "--no-line-number", "--no-column")
_DIFF = ("--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")
COMMIT = "\x01"
"""Opens a commit's line in a log."""

Holders = dict[Name, set[str]]


class NameChange(NamedTuple):
    name: Name
    commit: str
    added: bool


class Locator(ABC):
    """`whole` turns false once git has failed to give all of an answer."""

    def __init__(self, tree: GitTree) -> None:
        self.tree, self.whole = tree, True

    @abstractmethod
    def holders(self, commit: str = "") -> Holders:
        """The files that hold each name, in that commit or else in the working tree."""

    @abstractmethod
    def changes(self, *command: str) -> Iterator[NameChange]:
        """Each coming and going of a name in what this `log` or `diff` shows, in its order."""

    def _kept(self, answer: GitOutput) -> GitOutput:
        self.whole &= answer.whole
        return answer

    def _diffed(self, *command: str) -> Iterator[tuple[str, str]]:
        commit = ""
        for line in self._kept(self.tree.git(command[0], *_DIFF, *command[1:])).lines:
            if line.startswith(COMMIT):
                commit = line[1:]
            else:
                yield commit, line


class TextLocator(Locator):
    """Names within files."""

    def __init__(self, tree: GitTree, pathspecs: Sequence[str], *options: str) -> None:
        super().__init__(tree)
        installed = _anywhere([f"{folder}/**" for folder in INSTALLED], "exclude,")
        self._pathspecs, self._options = [*pathspecs, *installed], options
        self._pattern = ""

    @abstractmethod
    def _names_in(self, line: str) -> Collection[Name]: ...

    def holders(self, commit: str = "") -> Holders:
        found: Holders = defaultdict(set)
        for source in [(commit,)] if commit else self._sources():
            asked = (*_GREP, *self._options, "-e", self._pattern, *source, "--", *self._pathspecs)
            for hit in set(self._kept(self.tree.git(*asked)).lines):
                path, _, line = hit.partition("\0")
                for name in self._names_in(line):
                    found[name].add(path.removeprefix(f"{commit}:") if commit else path)
        return found

    def changes(self, *command: str) -> Iterator[NameChange]:
        in_hunk = False
        asked = (*command, "-p", "-U0", f"-G{self._pattern}", "--", *self._pathspecs)
        for commit, line in self._diffed(*asked):
            if line.startswith(("diff ", "@@")):
                in_hunk = line[0] == "@"
            elif in_hunk and line.startswith(("+", "-")):
                for name in self._names_in(line[1:]):
                    yield NameChange(name, commit, added=line[0] == "+")

    def _sources(self) -> list[tuple[str, ...]]:
        if not self.tree.in_git:
            return [("--no-index", "--exclude-standard")]
        return [("--untracked",), *[("--recurse-submodules",)] * self.tree.holds(".gitmodules")]


class WordLocator(TextLocator):
    def __init__(self, tree: GitTree, names: Collection[Name], *, in_talk: bool = False) -> None:
        pathspecs = _anywhere(_TALK, "" if in_talk else "exclude,")
        super().__init__(tree, pathspecs, "-o", "-w")
        self._names: dict[str, list[Name]] = defaultdict(list)
        for name in names:
            # An option is often declared without its dashes, or as a parameter.
            bare = name.text.removeprefix("--")
            for spelling in {bare, bare.replace("-", "_")} if bare != name.text else {bare}:
                self._names[spelling].append(name)
        self._pattern = "|".join(sorted(self._names))
        self._dashed = [word for word in self._names if "-" in word]

    def _names_in(self, line: str) -> Collection[Name]:
        words = {*re.findall(r"\w+", line, re.ASCII)}
        words.update(one for one in self._dashed if one in line and re.search(rf"\b{one}\b", line))
        return [name for word in words & self._names.keys() for name in self._names[word]]


class TaskLocator(TextLocator):
    def __init__(self, tree: GitTree, runner: str, names: Collection[Name]) -> None:
        files, definition = _MANIFESTS[runner]
        super().__init__(tree, _anywhere(files))
        self._definition, self._names = re.compile(definition), names
        tasks = sorted({_task(name).replace(".", r"\.") for name in names})
        self._pattern = "|".join([*tasks, "%"] if runner == "make" else tasks)

    def _names_in(self, line: str) -> Collection[Name]:
        defined = [task for one in self._definition.finditer(line) for task in one["tasks"].split()]
        patterns = [task.replace("%", "*") for task in defined if task != "%"]
        return [
            name
            for name in self._names
            if any(fnmatch.fnmatchcase(_task(name), pattern) for pattern in patterns)
        ]


class FileLocator(Locator):
    """Names of files and folders. People write the end of a path as often as all of it."""

    def __init__(self, tree: GitTree, endings: Mapping[Name, Sequence[str]]) -> None:
        super().__init__(tree)
        self._by_last_part: dict[str, list[tuple[Name, str]]] = defaultdict(list)
        for name, paths in endings.items():
            for path in paths:
                self._by_last_part[path.rpartition("/")[2]].append((name, f"/{path}"))

    def holders(self, commit: str = "") -> Holders:
        tree, found = self.tree, Holders()
        listed = tree.git("ls-tree", "-rz", "--name-only", commit) if commit else tree.files
        for path in self._kept(listed).fields:
            for name, place in self._names_in(path):
                if commit or tree.holds(path):
                    found.setdefault(name, set()).add(place)
        return found

    def changes(self, *command: str) -> Iterator[NameChange]:
        for commit, line in self._diffed(*command, "--name-status", "--diff-filter=AD", "--"):
            for name, _ in self._names_in(line[2:]):
                yield NameChange(name, commit, added=line[0] == "A")

    def _names_in(self, path: str) -> Iterator[tuple[Name, str]]:
        parts = path.split("/")
        for at, part in enumerate(parts):
            for name, ending in self._by_last_part.get(part, ()):
                if f"/{(place := '/'.join(parts[: at + 1]))}".endswith(ending):
                    yield name, place


def locators(tree: GitTree, names: Collection[Name]) -> list[Locator]:
    words = [name for name in names if name.sort is NameKind.IDENTIFIER]
    endings = {name: [name.text] for name in names if name.sort is NameKind.PATH}
    tasks = defaultdict(list)
    for name in names:
        if name.sort is NameKind.TASK:
            tasks[runner := name.text.split()[0]].append(name)
            if runner == "mise":  # a task may be a file, too
                folders = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks")
                endings[name] = [
                    f"{folder}/{_task(name).replace(':', '/')}{extension}"
                    for folder in folders
                    for extension in ("", ".sh", ".py")
                ]
    return [
        *([WordLocator(tree, words)] if words else []),
        *([FileLocator(tree, endings)] if endings else []),
        *(TaskLocator(tree, runner, named) for runner, named in tasks.items()),
    ]


def _task(name: Name) -> str:
    return name.text.rpartition(" ")[2]


def _anywhere(patterns: Sequence[str], magic: str = "") -> list[str]:
    return [f":({magic}glob,icase)**/{pattern}" for pattern in patterns]
