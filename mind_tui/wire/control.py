"""Starting, stopping and questioning a home's daemon."""

import contextlib
import json
import os
import signal
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path

from mind_tui.errors import MindError
from mind_tui.wire import client, launch

START_TIMEOUT = 30.0
STOP_TIMEOUT = 3.0
UNIT = "mind.service"
UNIT_TEXT = """\
[Unit]
Description=Mind, a local memory for coding agents

[Service]
ExecStart={program} daemon run
Environment={home}
Restart=on-failure
RestartSec=2

[Install]
WantedBy=default.target
"""


@dataclass(frozen=True, slots=True)
class DaemonStatus:
    running: bool = False
    semantic: bool = False
    """The model answers."""
    pid: int | None = None
    """Set although it is not running: the process is there but does not answer."""
    version: str | None = None
    model: str | None = None
    model_state: str | None = None
    uptime: float | None = None
    requests: int = 0
    working: bool = False
    problem: str | None = None


def status(home: str, timeout: float = 2.0) -> DaemonStatus:
    try:
        report = json.loads(client.ask(home, "status", timeout=timeout)[0])
    except client.NotRunning:
        return DaemonStatus()
    except MindError as error:
        return DaemonStatus(pid=launch.lock_holder(home), problem=str(error))
    return DaemonStatus(
        **{f.name: report[f.name] for f in fields(DaemonStatus) if f.name in report}
    )


def start(home: str, *, semantic: bool) -> DaemonStatus:
    found = wake(home, "--warm" if semantic else "--text-only")
    if semantic and not found.semantic:
        client.ask(home, "model", b"retry", timeout=2.0)
        return status(home)
    return found


def wake(home: str, *flags: str) -> DaemonStatus:
    """Return once it answers, without waiting for the model. One that hangs is replaced."""
    deadline = time.monotonic() + START_TIMEOUT
    child = None
    while not (found := status(home)).running:
        if child is not None and child.poll() is not None:
            raise MindError(f"The daemon ended as it started.{_last_words(home)}")
        if time.monotonic() > deadline:
            raise MindError(
                f"The daemon did not start in {START_TIMEOUT:g} s. See {log_path(home)}."
            )
        if child is None and found.pid is not None:
            stop(home)
        try:
            child = child or launch.spawn(home, *flags)
        except OSError as error:
            raise MindError(f"Cannot start the daemon in {home}: {error.strerror}.") from None
        time.sleep(0.02)
    return found


def stop(home: str) -> bool:
    """Whether there was one to stop. Only the process that holds this home's lock is signalled."""
    pid = launch.lock_holder(home)
    if pid is None:
        return False
    steps: list[Callable[[], object]] = [lambda: client.ask(home, "stop", timeout=1.0)]
    if _is_daemon(pid):
        steps += [lambda: os.kill(pid, signal.SIGTERM), lambda: os.kill(pid, signal.SIGKILL)]
    for step in steps:
        try:
            step()
        except client.NotRunning:
            pass  # it may be on its way out, or in
        except (MindError, OSError):
            continue
        deadline = time.monotonic() + STOP_TIMEOUT
        while time.monotonic() < deadline:
            if launch.lock_holder(home) != pid:
                with contextlib.suppress(ChildProcessError):
                    os.waitpid(pid, os.WNOHANG)
                return True
            time.sleep(0.01)
    if launch.lock_holder(home) == pid:
        raise MindError(f"The daemon, process {pid}, would not stop.")
    return True


def become_daemon(home: str, *, semantic: bool) -> None:
    """Replace this process with a daemon that stays, taking over from one started on demand."""
    stop(home)
    flags = ["--stay", "--warm" if semantic else "--text-only"]
    os.execv(sys.executable, [sys.executable, "-P", "-m", launch.MODULE, home, *flags])


def log_path(home: str) -> Path:
    return Path(home, "logs", "daemon.log")


def unit_path(environment: Mapping[str, str]) -> Path:
    config = environment.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return Path(config, "systemd", "user", UNIT)


def unit_text(program: str, home: str) -> str:
    command = _quoted(program).replace("$", "$$")
    return UNIT_TEXT.format(program=command, home=_quoted(f"MIND_HOME={home}"))


def _quoted(word: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        word = word.replace(plain, escaped)
    return f'"{word}"'


def _last_words(home: str) -> str:
    """The end of its log, which is the exception's line if it failed."""
    try:
        last = log_path(home).read_text("utf-8", "replace").strip().rpartition("\n")[2]
    except OSError:
        return ""
    return f" {log_path(home)} ends: {last[-300:]}"


def _is_daemon(pid: int) -> bool:
    """A home shared with a container holds a process id that means something else here."""
    try:
        return launch.MODULE.encode() in Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return not os.path.isdir("/proc/self")
