"""A day's use of the Mind that this Python has installed, in a throwaway home."""

import asyncio
import json
import os
import pty
import select
import subprocess
import sys
import tempfile
import termios
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

PROGRAMS = Path(sys.executable).parent
PASSED_ON = ("HF_", "SSL_", "REQUESTS_", "HTTPS_PROXY", "https_proxy")
RULE = "Always use pnpm in this repo, never npm."


def run(*command: str, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and "Warning" not in done.stderr, done
    return done.stdout


def mind(*arguments: str) -> Any:
    return json.loads(run("mind", *arguments, "--json"))


def review() -> str:
    event = {"id": "1", "session": "a", "time": "2026-01-05T09:00:00Z", "role": "human"}
    Path("log.jsonl").write_text(json.dumps(event | {"text": RULE}))
    assert mind("import", "log.jsonl")["candidates"] == 1
    (card,) = mind("list", "is:candidate")
    mind("accept", card["id"])
    assert card["id"] in [hit["id"] for hit in mind("search", "pnpm")]
    return "a log becomes a card, which is accepted and found"


def daemon() -> str:
    mind("daemon", "start")
    deadline = time.monotonic() + 900
    while not (status := mind("daemon", "status"))["semantic"]:
        assert status["running"] and time.monotonic() < deadline, status
        if status["model_state"].startswith("model unavailable"):
            assert not find_spec("torch") and "its libraries" in status["model_state"], status
            return f"runs, and WORDS ALONE SEARCH ({status['model_state']})"
        time.sleep(1)
    assert (state := mind("model")["state"]) == "compiled to int8", state
    return "runs, and its compiled model answers"


def hook() -> str:
    def requests() -> int:
        return int(mind("daemon", "status")["requests"])

    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "b", "cwd": os.getcwd()}
    before = requests()
    idle = requests() - before  # what asking costs by itself
    reply = run("mind-hook", "claude-code", stdin=json.dumps(payload | {"prompt": "Add zod."}))
    assert "pnpm" in json.loads(reply)["hookSpecificOutput"]["additionalContext"]
    assert requests() - before > 2 * idle, "the hook did not reach the daemon"
    assert (failures := mind("doctor")["hook_errors"]) == [], failures
    return "injects the rule, through the daemon"


def mcp() -> str:
    async def ask() -> Any:
        server = StdioServerParameters(command="mind", args=["mcp"], env=dict(os.environ))
        async with Client(server) as client:
            return await client.call_tool("context", {"action": "add a dependency"})

    answer = asyncio.run(asyncio.wait_for(ask(), 120))
    assert not answer.is_error and "pnpm" in answer.content[0].text, answer
    return "gives the rule over stdio"


def console() -> str:
    mind("propose", "Always deploy from the zeppelin branch.")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 140))
    process = subprocess.Popen(["mind"], stdin=theirs, stdout=theirs, stderr=theirs)
    screen, deadline, pressed = b"", time.monotonic() + 120, 0.0
    try:
        while process.poll() is None:
            assert time.monotonic() < deadline, screen[-3000:]
            if select.select([ours], [], [], 0.2)[0]:
                screen += os.read(ours, 1 << 16)
            if b"zeppelin" in screen and time.monotonic() > pressed + 1:
                os.write(ours, b"q")
                pressed = time.monotonic()
    finally:
        process.kill()
    assert process.returncode == 0 and pressed, screen[-3000:]
    return "shows a card in a terminal, and quits"


def main(home: str) -> None:
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    passed = {name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)}
    os.environ.clear()
    os.environ.update(
        {"HF_HOME": f"{cache}/huggingface", **passed},
        PATH=f"{PROGRAMS}:/usr/bin:/bin",
        HOME=home,
        MIND_HOME=f"{home}/mind",
        MIND_HOOK_TIMEOUT="20",
        LANG="C.UTF-8",
        TERM="xterm-256color",
    )
    os.mkdir(f"{home}/project")
    os.chdir(f"{home}/project")
    try:
        for step in (review, daemon, hook, mcp, console):
            print(f"{step.__name__}: {step()}", flush=True)
    finally:
        subprocess.run(["mind", "daemon", "stop"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
