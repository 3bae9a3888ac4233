"""Fresh copies of a project. The person's own tree and repository are only ever read."""

import hashlib
import os
import shutil
import stat
import subprocess
import tempfile
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from mind_tui.domain.skills import SkillContent
from mind_tui.errors import MindError
from mind_tui.files.links import way_out
from mind_tui.skills.folder import CLIENT_FOLDERS, MANIFEST, folder_files, name_in, write_file

MAX_FILES = 250_000

REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "CLAUDE_PROJECT_DIR",
    "PWD",
    "OLDPWD",
)


_QUIET_GIT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1"}


def _detached_environment() -> dict[str, str]:
    """The environment without what would lead a program back to the person's repository."""
    return {key: value for key, value in os.environ.items() if key not in REPOSITORY_VARIABLES}


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    try:
        done = subprocess.run(
            ["git", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=", *arguments],
            cwd=folder,
            env=_detached_environment() | _QUIET_GIT,
            input=os.fsencode(stdin),
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise MindError(f"Cannot run git in {folder}: {error.strerror}.") from None
    if done.returncode:
        raise MindError(
            f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}"
        )
    return os.fsdecode(done.stdout)


def is_repository(root: Path) -> bool:
    return (root / ".git").exists()


def resolve_commit(root: Path, commit: str) -> str | None:
    with suppress(MindError):
        if is_repository(root):
            revision = f"{commit}^{{commit}}"
            return git(root, "rev-parse", "--verify", "--end-of-options", revision).strip()
    return None


@dataclass(frozen=True, slots=True)
class Base:
    folder: Path
    fingerprint: str


class Copies:
    """Takes each starting point once, so every run of a task begins from the same files."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self._root = root.resolve()
        self._scratch = scratch
        self._bases: dict[str | None, Base] = {}
        self._lock = threading.Lock()

    def base(self, commit: str | None) -> Base:
        """A commit, or with None the working tree as it stands, less what git ignores."""
        with self._lock:
            if commit not in self._bases:
                folder = self._scratch / f"base-{len(self._bases)}"
                try:
                    self._bases[commit] = Base(folder, self._snapshot(folder, commit))
                except OSError as error:
                    raise MindError(f"Cannot copy {self._root}: {error}") from None
            return self._bases[commit]

    @contextmanager
    def fresh(self, base: Base) -> Iterator[Path]:
        # Not beside the others, and named at random: a run can tell neither its arm nor its twin.
        with tempfile.TemporaryDirectory(prefix="mind-run-", ignore_cleanup_errors=True) as parent:
            copy = Path(parent).resolve() / (self._root.name or "project")
            try:
                shutil.copytree(base.folder, copy, symlinks=True)
                self._confine_links(copy)
            except OSError as error:
                raise MindError(f"Cannot make a copy in {parent}: {error}") from None
            yield copy

    def _snapshot(self, folder: Path, commit: str | None) -> str:
        if not is_repository(self._root):
            return self._copy_files(list(_walk(self._root)), folder)
        # One private copy of the objects, shared by all runs: git touches the files it borrows.
        objects = self._scratch / "objects.git"
        if not objects.exists():
            git(
                self._scratch,
                "clone",
                "-q",
                "--bare",
                "--no-hardlinks",
                str(self._root),
                str(objects),
            )
        git(self._scratch, "clone", "-q", "-sn", "--origin=origin", str(objects), str(folder))
        git(folder, "remote", "remove", "origin")
        with (folder / ".git" / "config").open("a") as config:
            config.write("[user]\nname = Trial\nemail = trial@example.invalid\n")
            config.write("[commit]\ngpgsign = false\n[gc]\nauto = 0\n")
        if commit is None:
            git(folder, "reset", "-q")
            listed = git(self._root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            names = {name for entry in listed.split("\0") if entry for name in self._expand(entry)}
            return self._copy_files(sorted(names), folder)
        git(folder, "checkout", "-q", "--detach", commit)
        # Later commits may hold the solution.
        references = git(folder, "for-each-ref", "--format=delete %(refname)")
        git(folder, "update-ref", "--no-deref", "--stdin", stdin=references)
        shutil.rmtree(folder / ".git" / "logs", ignore_errors=True)
        return commit

    def _expand(self, entry: str) -> list[str]:
        """Git lists a submodule or a nested repository as one entry."""
        path = self._root / entry
        if path.is_dir() and not path.is_symlink():
            return [os.path.join(entry, name) for name in _walk(path)]
        return [entry]

    def _copy_files(self, names: list[str], folder: Path) -> str:
        folder.mkdir(exist_ok=True)
        digest = hashlib.sha256()
        for name in names:
            source, target = self._root / name, folder / name
            try:
                status = source.lstat()
            except (FileNotFoundError, NotADirectoryError):  # deleted, but still in the index
                continue
            if not target.parent.resolve().is_relative_to(folder.resolve()):
                continue  # a tracked folder has been replaced by a link
            if stat.S_ISDIR(status.st_mode):
                target.mkdir(parents=True, exist_ok=True)
            elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(source, target, follow_symlinks=False)
                digest.update(os.fsencode(f"{name}\0{status.st_size}\0{status.st_mtime_ns}\0"))
        return digest.hexdigest()

    def _confine_links(self, copy: Path) -> None:
        """A link into the person's tree would let a runner write there."""
        for name in _walk(copy):
            link = copy / name
            if link.is_symlink():
                target = Path(os.path.realpath(link))
                if target.is_relative_to(self._root):
                    link.unlink()
                    link.symlink_to(copy / target.relative_to(self._root))


def remove_skill(copy: Path, names: Collection[str]) -> None:
    """Take out every folder that holds the skill: the project may be where it came from."""
    for folder in CLIENT_FOLDERS:
        own_folder(copy, folder)
    folders = {
        path if path.is_symlink() and path.is_dir() else path.parent
        for path in (copy / name for name in _walk(copy))
        if path.name.lower() == MANIFEST.lower() or path.is_symlink()
    }
    doomed = [f for f in folders if name_in(f) in names]
    doomed += [copy / folder / name for folder in CLIENT_FOLDERS for name in names]
    doomed = [folder / MANIFEST if folder == copy else folder for folder in doomed]
    for path in doomed:
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif path.exists():
            shutil.rmtree(path)
    with suppress(MindError):  # a task's setup may break the repository on purpose
        _hide_from_git(copy, [path.relative_to(copy).as_posix() for path in doomed], names)


def place_skill(copy: Path, content: SkillContent) -> None:
    for folder in CLIENT_FOLDERS:
        for file in folder_files(content):
            write_file(copy / folder / content.name, file)


def own_folder(copy: Path, relative: str) -> None:
    """Replace any link on this path that leads out of the copy, so that writing stays inside."""
    path = copy
    for part in Path(relative).parts:
        path /= part
        target = Path(os.path.realpath(path))
        if not path.is_symlink():
            continue
        if way_out(path, copy):
            path.unlink()
        else:
            target.mkdir(parents=True, exist_ok=True)


def _hide_from_git(copy: Path, removed: list[str], names: Collection[str]) -> None:
    """So that `git status` is the same in both arms, to the runner and to the check."""
    if not (copy / ".git").is_dir():
        return
    (copy / ".git" / "info").mkdir(exist_ok=True)
    with (copy / ".git" / "info" / "exclude").open("a") as exclude:
        exclude.writelines(f"\n/{folder}/{name}/" for folder in CLIENT_FOLDERS for name in names)
    if removed and (
        tracked := git(copy, "ls-files", "-z", "--", *(f":(literal){path}" for path in removed))
    ):
        git(copy, "update-index", "-z", "--skip-worktree", "--stdin", stdin=tracked)


def _walk(root: Path) -> Iterator[str]:
    """Every folder, file and link below `root`, leaving out repositories' own data."""
    seen = 0
    for parent, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if name != ".git")
        seen += len(files)
        if seen > MAX_FILES:
            raise MindError(f"{root} has over {MAX_FILES:,} files, the limit for a trial's copy.")
        prefix = parent[len(str(root)) :].lstrip(os.sep)
        yield from (os.path.join(prefix, n) for n in (*folders, *sorted(files)) if n != ".git")
