"""Read-only git queries on a project's folder, within a time limit."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from mind_tui.repository import locate
from mind_tui.shell import processes

COMMAND_SECONDS = 10.0
VISIT_SECONDS = 30.0
MOST_BRANCHES = 20
MOST_LOOSE_FILES = 20_000
"""A folder outside git with more than these is not searched."""

INSTALLED = ("node_modules", ".venv")

_OUTPUT = 8 << 20
_TRUNKS = ("main", "master", "trunk")
# `mind consolidate` may run in a git hook, whose variables name that hook's repository.
_INHERITED = ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "LITERAL_PATHSPECS", "DIFF_OPTS")
_SETTINGS = (
    *("core.quotePath=false", "core.fsmonitor=false", "color.ui=never", "log.follow=false"),
    *("log.showSignature=false", "log.showRoot=true", "submodule.recurse=false"),
)
_GIT = (
    *("env", *(part for name in _INHERITED for part in ("-u", f"GIT_{name}")), "git"),
    *(part for setting in _SETTINGS for part in ("-c", setting)),
)
_ENV = {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}


class GitOutput(NamedTuple):
    text: str
    whole: bool
    """If not, what it holds is true, but what it lacks proves nothing."""

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")[:-1]

    @property
    def fields(self) -> list[str]:
        return self.text.split("\0")[:-1]


class Branch(NamedTuple):
    name: str
    """Without its remote."""
    tip: str
    time: float


class GitTree:
    """One visit: what it has learned is kept, and its time runs from its making."""

    def __init__(self, root: str) -> None:
        self.root = root
        place = locate(root)
        self.in_git = place.common_dir is not None and place.root == os.path.realpath(root)
        self._deadline = time.monotonic() + VISIT_SECONDS

    def git(self, *arguments: str) -> GitOutput:
        # Never all the time that is left, so that a long history cannot starve what follows.
        seconds = min(COMMAND_SECONDS, (self._deadline - time.monotonic()) / 2)
        if seconds <= 0:
            return GitOutput("", whole=False)
        done = processes.run(
            [*_GIT, *arguments],
            cwd=self.root,
            timeout=seconds,
            env=_ENV,
            output_limit=4 * _OUTPUT,
            keep_stderr=False,
            keep_nul=True,
        )
        ended = done.exit_code in (0, 1)  # 1 is git's "no"
        return GitOutput(done.output[:_OUTPUT], ended and len(done.output) <= _OUTPUT)

    def holds(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    @cached_property
    def stamp(self) -> str | None:
        """The same for as long as a search would find the same. None if it cannot be searched."""
        if not self.in_git:
            paths = self.files.fields
            return self._digest([], paths) if paths and self.files.whole else None
        if not self._status.whole:
            return None
        refs = [self.head, self.branch, self.is_shallow, *self.branches]
        return self._digest(refs, self.dirty)

    @cached_property
    def position(self) -> str:
        """Where a look was taken: the commit or, for want of one, a digest of the folder's path."""
        return self.head or f"folder-{self._digest([], [])}"

    @cached_property
    def head(self) -> str:
        return self._one("rev-parse", "--quiet", "--verify", "HEAD")

    @cached_property
    def branch(self) -> str:
        return self._one("symbolic-ref", "--quiet", "--short", "HEAD")

    @cached_property
    def dirty(self) -> set[str]:
        return {entry[3:] for entry in self._status.fields}

    @cached_property
    def files(self) -> GitOutput:
        if self.in_git:
            return self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        paths = list(islice(self._walk(), MOST_LOOSE_FILES + 1))
        return GitOutput("".join(f"{path}\0" for path in paths), len(paths) <= MOST_LOOSE_FILES)

    @cached_property
    def branches(self) -> list[Branch]:
        """Local and remote, the newest first."""
        return self._branches()

    @cached_property
    def trunk(self) -> Branch | None:
        """The branch that work ends up on, unless that is the one checked out."""
        named = self._one("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
        names = (named.partition("/")[2], *_TRUNKS)
        if self.branch and self.branch in names:
            return None
        trunk = next((one for name in names for one in self.branches if one.name == name), None)
        return trunk if trunk and (self.branch or trunk.tip != self.head) else None

    @cached_property
    def unmerged(self) -> list[Branch]:
        others = self._branches("--no-merged=HEAD") if self.head else []
        tips = {one.tip: one for one in others if one.name != self.branch}
        return list(tips.values())[:MOST_BRANCHES]

    @cached_property
    def is_shallow(self) -> bool:
        return self._one("rev-parse", "--is-shallow-repository") == "true"

    def dated(self, revision: str) -> tuple[str, float] | None:
        """The commit's hash and time, if this repository has it."""
        said = self._one("log", "-1", "--format=%H %ct", "--end-of-options", revision, "--").split()
        return (said[0], float(said[1])) if len(said) == 2 else None

    @cached_property
    def _status(self) -> GitOutput:
        return self.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")

    def _one(self, *arguments: str) -> str:
        return self.git(*arguments).text.strip() if self.in_git else ""

    def _branches(self, *only: str) -> list[Branch]:
        shape = ("--sort=-committerdate", "--format=%(refname) %(objectname) %(committerdate:unix)")
        listed = self._one("for-each-ref", *shape, *only, "refs/heads", "refs/remotes")
        found = []
        for ref, tip, at in (line.split(" ") for line in listed.split("\n") if line):
            name = ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]
            if name != "HEAD":
                found.append(Branch(name, tip, float(at or 0)))
        return found

    def _walk(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name not in (".git", *INSTALLED)]
            yield from (os.path.relpath(os.path.join(folder, name), self.root) for name in names)

    def _digest(self, parts: Sequence[object], paths: Iterable[str]) -> str:
        versions = [(path, self._version(path)) for path in sorted(paths)]
        return hashlib.sha256(ascii([self.root, parts, versions]).encode()).hexdigest()[:24]

    def _version(self, path: str) -> tuple[int, int] | None:
        try:
            status = os.lstat(os.path.join(self.root, path))
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size
