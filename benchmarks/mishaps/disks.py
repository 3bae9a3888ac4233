"""A home on a small file system of its own, which fills up or turns read-only.

It is mounted in a private namespace, so this needs Linux but no privileges.
"""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from benchmarks.mishaps.stores import (
    RULE,
    assert_clear_failure,
    assert_whole,
    furnish,
    opened,
    stored,
)
from benchmarks.sandbox import Sandbox
from mind_tui.background import finish
from mind_tui.wire import control

PRIVATE = ("unshare", "--user", "--map-root-user", "--mount")


def available() -> bool:
    probe = [*PRIVATE, "true"]
    return (
        bool(shutil.which("unshare")) and not subprocess.run(probe, capture_output=True).returncode
    )


def full_disk(box: Sandbox) -> str:
    return _in_namespace("_fill_up", box)


def read_only_home(box: Sandbox) -> str:
    return _in_namespace("_freeze", box)


def _in_namespace(mishap: str, box: Sandbox) -> str:
    root = str(Path(__file__).parents[2])
    done = box.run(*PRIVATE, sys.executable, "-m", __name__, mishap, box.folder, PYTHONPATH=root)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def _fill_up(box: Sandbox) -> str:
    (events, beliefs), pid = stored(box), box.mind("daemon", "start")["pid"]
    assert RULE in box.hook(box.prompt("Add a table.", "warm"))
    with opened(box) as mind:
        finish(mind)
        mind.store.rows("PRAGMA wal_checkpoint(TRUNCATE)")  # or the log has room of its own
    ballast = box.home.parent / "ballast"
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    for switch in ("on", "off"):
        assert RULE in box.hook(box.prompt("Add a table.", switch), MIND_DAEMON=switch)
    assert_clear_failure(box, "remember", "Use tabs for indentation.", naming="full")
    assert "full" in box.run("mind", "doctor").stdout
    ballast.unlink()
    box.hook(box.command("call-1"))
    box.mind("remember", "Use tabs for indentation.")
    assert stored(box) == (events + 2, beliefs + 1)
    assert control.status(str(box.home), 30).pid == pid
    assert_whole(box)
    return (
        "context is still sent, new events are dropped, commands name the cause; then all resumes"
    )


def _freeze(box: Sandbox) -> str:
    events, _ = stored(box)
    _mount("-o", "remount,ro", box.home.parent)
    box.hook(box.prompt("Add a table."))
    for command in (["remember", "Use tabs."], ["daemon", "start"], ["doctor"]):
        assert_clear_failure(box, *command, naming="ead-only")
    _mount("-o", "remount,rw", box.home.parent)
    assert stored(box)[0] == events
    assert RULE in box.hook(box.prompt("Add a table."))
    assert_whole(box)
    return "hooks stay silent, commands and the doctor name the cause; then all resumes"


def _mount(*arguments: object) -> None:
    subprocess.run(["mount", *map(str, arguments)], check=True)


if __name__ == "__main__":
    (disk := Path(sys.argv[2], "disk")).mkdir()
    _mount("-t", "tmpfs", "-o", "size=32m", "none", disk)
    with Sandbox(disk.parent, disk / "mind") as sandbox:
        furnish(sandbox)
        print(globals()[sys.argv[1]](sandbox))
