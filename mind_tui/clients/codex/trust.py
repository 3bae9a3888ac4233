"""Whether the user has approved Mind's hooks in Codex, which skips unapproved ones silently."""

import contextlib
import json
import os
import re
import signal
import subprocess
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mind_tui import __version__
from mind_tui.clients import json_text
from mind_tui.clients.codex.settings import parse_config
from mind_tui.clients.fields import mapping
from mind_tui.clients.settings import hook_program

TIMEOUT = 10.0


def approvals_on_file(hooks_path: Path, hooks_text: str, config_text: str) -> bool:
    """Whether each hook was approved once. Only Codex can tell if it has been changed since."""
    state = mapping(mapping(parse_config(config_text).get("hooks")).get("state"))
    for event, groups in mapping(json_text.parse(hooks_text).get("hooks")).items():
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for row, group in enumerate(_items(groups)):
            for column, handler in enumerate(_items(mapping(group).get("hooks"))):
                keys = (f"{p}:{name}:{row}:{column}" for p in (hooks_path, hooks_path.resolve()))
                if hook_program(handler) and not any(_approves(state.get(key)) for key in keys):
                    return False
    return True


def listed_hooks(
    program: str, folder: Path, environment: Mapping[str, str]
) -> list[dict[str, Any]]:
    """Mind's hooks as Codex reports them, each with its `trustStatus`; none if it will not."""
    client = {"clientInfo": {"name": "mind", "version": __version__}}
    conversation = (
        {"id": 1, "method": "initialize", "params": client},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(folder)]}},
    )
    try:
        with subprocess.Popen(
            [program, "app-server"],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as codex:
            return _converse(codex, conversation)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []


def _converse(
    codex: "subprocess.Popen[bytes]", conversation: tuple[Mapping[str, Any], ...]
) -> list[dict[str, Any]]:
    assert codex.stdin is not None and codex.stdout is not None
    limit = threading.Timer(TIMEOUT, _end, [codex])
    limit.start()
    try:
        codex.stdin.write("".join(f"{json.dumps(line)}\n" for line in conversation).encode())
        codex.stdin.flush()
        for line in codex.stdout:
            if (answer := json.loads(line)).get("id") == 2:
                return [h for h in answer["result"]["data"][0]["hooks"] if hook_program(h)]
        return []
    finally:
        limit.cancel()
        _end(codex)


def _end(codex: "subprocess.Popen[bytes]") -> None:
    # The whole group: npm's `codex` is a script that starts the real program.
    with contextlib.suppress(ProcessLookupError):
        os.killpg(codex.pid, signal.SIGKILL)


def _approves(entry: object) -> bool:
    return isinstance(entry, dict) and "trusted_hash" in entry and entry.get("enabled", True)


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else []
