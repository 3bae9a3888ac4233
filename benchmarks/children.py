"""Runs Mind in a child process with a home of its own, and reports what that cost."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    peak_mb: float
    output: str


def python(home: Path, *arguments: object) -> Cost:
    """With no models and no daemon, so that all the work is in this one process."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home.parent), "MIND_HOME": str(home)}
    environment |= {"MIND_SEMANTIC": "off", "MIND_DAEMON": "off", "LANG": "C.UTF-8"}
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RSS_UNIT / 1e6
    return Cost(time.perf_counter() - started, cpu, peak, output)


def mind(home: Path, *arguments: object) -> Cost:
    return python(home, "-m", "mind_tui", *arguments)
