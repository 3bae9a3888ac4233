"""A home on a small file system of its own, which fills up or turns read-only.

It is mounted in a private namespace, so this needs Linux but no privileges.
"""

import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from benchmarks.faults.stores import Counts, fill_store, opened, stored
from benchmarks.sandbox import Finished, Sandbox
from mind_tui.background import finish
from mind_tui.wire import control

PRIVATE = ("unshare", "--user", "--map-root-user", "--mount")
NEW_RULE = "Use tabs for indentation."

Seen = TypeVar("Seen")


class FullDisk(NamedTuple):
    before: Counts
    """One prompt was sent before it filled; one tool call and `NEW_RULE` once it had room again."""
    contexts: list[str]
    remember: Finished
    doctor: Finished
    same_daemon: bool


class ReadOnlyHome(NamedTuple):
    before: Counts
    commands: list[Finished]
    context_afterwards: str


def available() -> bool:
    probe = [*PRIVATE, "true"]
    return (
        bool(shutil.which("unshare")) and not subprocess.run(probe, capture_output=True).returncode
    )


def full_disk(box: Sandbox) -> FullDisk:
    return _in_namespace(_fill_up, box)


def read_only_home(box: Sandbox) -> ReadOnlyHome:
    return _in_namespace(_remount, box)


def _in_namespace(staging: Callable[[Sandbox], Seen], box: Sandbox) -> Seen:
    program = f"from {__name__} import _stage, {staging.__name__} as staging; _stage(staging)"
    root = str(Path(__file__).parents[2])
    done = box.run(*PRIVATE, sys.executable, "-c", program, box.folder, box.home, PYTHONPATH=root)
    assert done.returncode == 0, done.stderr
    return pickle.loads((box.folder / "seen.pickle").read_bytes())


def _stage(staging: Callable[[Sandbox], object]) -> None:
    """The small disk goes with the namespace, so its home is copied to the caller's."""
    folder, outer_home = map(Path, sys.argv[1:])
    (disk := folder / "disk").mkdir()
    _mount("-t", "tmpfs", "-o", "size=32m", "none", disk)
    with Sandbox(folder, disk / "mind") as box:
        fill_store(box)
        (folder / "seen.pickle").write_bytes(pickle.dumps(staging(box)))
    shutil.copytree(box.home, outer_home, ignore=shutil.ignore_patterns("*.sock"))


def _fill_up(box: Sandbox) -> FullDisk:
    before, pid = stored(box), box.mind("daemon", "start")["pid"]
    contexts = [box.hook(box.prompt("Add a table.", "warm"))]
    with opened(box) as mind:
        finish(mind)
    box.query("PRAGMA wal_checkpoint(TRUNCATE)")  # or the log has room of its own
    ballast = box.home.parent / "ballast"
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    for switch in ("on", "off"):
        contexts.append(box.hook(box.prompt("Add a table.", switch), MIND_DAEMON=switch))
    remember, doctor = box.run("mind", "remember", NEW_RULE), box.run("mind", "doctor")
    ballast.unlink()
    box.hook(box.command("call-1"))
    box.mind("remember", NEW_RULE)
    same_daemon = control.status(str(box.home), 30).pid == pid
    return FullDisk(before, contexts, remember, doctor, same_daemon)


def _remount(box: Sandbox) -> ReadOnlyHome:
    before = stored(box)
    _mount("-o", "remount,ro", box.home.parent)
    box.hook(box.prompt("Add a table."))
    arguments = (["remember", NEW_RULE], ["daemon", "start"], ["doctor"])
    commands = [box.run("mind", *each) for each in arguments]
    _mount("-o", "remount,rw", box.home.parent)
    return ReadOnlyHome(before, commands, box.hook(box.prompt("Add a column.")))


def _mount(*arguments: object) -> None:
    subprocess.run(["mount", *map(str, arguments)], check=True)
