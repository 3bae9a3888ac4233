"""From a tool's event to what it ran and which of the project's files it touched."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from mind_tui.clients.missing_paths import missing_path
from mind_tui.domain.triggers import ToolCall
from mind_tui.domain.work import Event
from mind_tui.repository import locate
from mind_tui.shell import commands

_MOST_PATHS = 200
_EACH_END = 20_000
"""Characters of output that are read. Clients show a model less."""


def tool_call(
    event: Event, root: str | None, opened: Sequence[str] = (), cwd: str = ""
) -> ToolCall:
    """`opened` is what a tool that is no shell was given to read; `cwd`, where a shell was sent."""
    tree = _WorkingTree(os.path.join(event.cwd or root or os.sep, cwd), root)
    if event.command:
        return _shell_call(event.command, event.text, event.exit_code, tree)
    if missed := missing_path(event.text):
        return ToolCall(missing=tree.inside([missed]), is_astray=tree.is_from_top(missed))
    if event.files:
        return ToolCall(changed=tree.inside(event.files))
    return ToolCall(read=tree.inside(opened))


def _shell_call(line: str, output: str, code: int | None, tree: "_WorkingTree") -> ToolCall:
    from mind_tui.shell import reads, writes  # other tools' hooks are spared them

    if len(output) > 2 * _EACH_END:
        output = f"{output[:_EACH_END]}\n{output[-_EACH_END:]}"
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;?]{0,40}[A-Za-z]", "", output)
    absent = dict(_not_found(line, output, code, reads.not_found(output)))
    moved_to = "" if code else "".join(s.folder for s in commands.steps(line)[-1:])

    def inside(paths: Iterable[str]) -> tuple[str, ...]:
        return tree.inside(tree.despite_cd(path, moved_to) for path in paths)

    return ToolCall(
        line,
        output,
        code,
        read=inside(path for path in reads.read(line) if os.path.normpath(path) not in absent),
        changed=inside(path for path in writes.written(line) if path not in absent),
        missing=inside(absent),
        is_astray=any(tree.is_from_top(path) for path, is_bare in absent.items() if is_bare),
    )


def _not_found(
    line: str, output: str, code: int | None, complaints: set[str]
) -> Iterator[tuple[str, bool]]:
    """Each path of the line that the output complains of, and whether no `cd` came before it."""
    if complaints:
        for step, passed in commands.results(line, code, output):
            for word in () if passed else step.core[1:]:
                name = word.removeprefix("./").removesuffix("/...").rstrip("/")
                if name in complaints:
                    yield os.path.normpath(os.path.join(step.folder, name)), not step.folder


class _WorkingTree:
    def __init__(self, cwd: str, root: str | None) -> None:
        self._cwd = _real(cwd)
        self._root = root or locate(self._cwd).root

    def inside(self, paths: Iterable[str]) -> tuple[str, ...]:
        """Those in the project, from its top. A link counts as itself and as what it leads to."""
        found: dict[str, None] = {}
        for path, _ in zip(paths, range(_MOST_PATHS), strict=False):
            given = os.path.normpath(os.path.join(self._cwd, _expanded(path)))
            for each in dict.fromkeys((given, _real(given))):
                top = self._top(os.path.dirname(each)).rstrip(os.sep) + os.sep
                if each.startswith(top):
                    found[each.removeprefix(top)] = None
        return tuple(found)

    def despite_cd(self, path: str, moved_to: str) -> str:
        """Claude Code reports the folder in which a line ended, the others where it began."""
        rest = path.removeprefix(f"{moved_to}/")
        if not moved_to or rest == path or os.path.lexists(os.path.join(self._cwd, path)):
            return path
        has_moved = self._cwd.endswith(f"/{moved_to}")
        return rest if has_moved or os.path.lexists(os.path.join(self._cwd, rest)) else path

    def is_from_top(self, missing: str) -> bool:
        """The shell is in a subfolder, and the path would have been right at the top."""
        if os.path.isabs(missing) or not self._cwd.startswith(self._root + os.sep):
            return False
        first = os.path.relpath(self._cwd, self._root).partition(os.sep)[0]
        is_there = os.path.lexists(os.path.join(self._root, missing))
        return is_there or missing.partition("/")[0] == first

    def _top(self, folder: str) -> str:
        """Another worktree of the repository has a top of its own, even inside this one."""
        while folder != self._root and not os.path.lexists(os.path.join(folder, ".git")):
            parent = os.path.dirname(folder)
            folder = parent if parent != folder else self._root
        if folder == self._root:
            return folder
        place = locate(folder)
        is_ours = place.common_dir and place.common_dir == locate(self._root).common_dir
        return place.root if is_ours else self._root


def _expanded(path: str) -> str:
    return os.path.expanduser(path.replace("\0", ""))


def _real(path: str) -> str:
    return os.path.realpath(path.replace("\0", ""))
