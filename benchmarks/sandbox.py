"""Mind's real programs in a throwaway home, with an environment built from nothing."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Self

from mind_tui.wire import control

PROGRAMS = Path(sys.executable).parent
PASSED_ON = ("HF_", "SSL_", "REQUESTS_", "MIND_HOOK_TIMEOUT")
Payload = Mapping[str, Any]
Finished = subprocess.CompletedProcess[str]


class Sandbox:
    def __init__(self, folder: Path, home: Path | None = None, **variables: str) -> None:
        self.folder = folder
        self.home = home or folder / "mind"
        self.repo = folder / "shop"
        self.repo.mkdir(parents=True, exist_ok=True)
        (folder / "user").mkdir(exist_ok=True)
        self.environment = {
            **{k: v for k, v in os.environ.items() if k.startswith(PASSED_ON)},
            "PATH": f"{PROGRAMS}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HOME": str(folder / "user"),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),
            "MIND_HOME": str(self.home),
            "MIND_SEMANTIC": "off",
            **variables,
        }
        subprocess.run(["git", "init", "-q"], cwd=self.repo, env=self.environment, check=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        control.stop(str(self.home))

    def start(self, *command: object, **variables: str) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [str(word) for word in command],
            cwd=self.repo,
            env=self.environment | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def run(self, *command: object, stdin: bytes = b"", **variables: str) -> Finished:
        process = self.start(*command, **variables)
        out, err = process.communicate(stdin)
        return subprocess.CompletedProcess(
            process.args, process.returncode, out.decode(), err.decode()
        )

    def mind(self, *arguments: object, **variables: str) -> Any:
        done = self.run("mind", *arguments, "--json", **variables)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def hook(self, payload: Payload | bytes, *arguments: str, **variables: str) -> str:
        """The reply. Whatever happens, a hook must exit 0 and write nothing to stderr."""
        raw = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        done = self.run("mind-hook", *(arguments or ["claude-code"]), stdin=raw, **variables)
        assert (done.returncode, done.stderr) == (0, ""), done
        return done.stdout

    def payload(self, name: str, session: str = "s1", **fields: object) -> Payload:
        return {"hook_event_name": name, "session_id": session, "cwd": str(self.repo), **fields}

    def prompt(self, text: str, session: str = "s1") -> Payload:
        return self.payload("UserPromptSubmit", session, prompt=text)

    def command(self, call: str, output: str = "12 passed", session: str = "s1") -> Payload:
        return self.payload(
            "PostToolUse",
            session,
            tool_name="Bash",
            tool_use_id=call,
            tool_input={"command": "pytest -q"},
            tool_response={"stdout": output, "stderr": "", "interrupted": False},
        )

    def query(self, sql: str) -> list[Any]:
        """The first column, read behind Mind's back."""
        with closing(sqlite3.connect(self.home / "mind.db", timeout=30)) as store:
            return [row[0] for row in store.execute(sql)]

    def processes(self) -> dict[int, str]:
        """The command line of every live process that names this home. Linux only."""
        found = {}
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            try:
                words = path.read_bytes().split(b"\0")
            except OSError:
                continue
            if os.fsencode(self.home) in words:
                found[int(path.parent.name)] = b" ".join(words).decode()
        return found


def eventually(condition: Callable[[], Any], timeout: float = 60.0) -> Any:
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout:g} s"
        time.sleep(0.02)
    return result
