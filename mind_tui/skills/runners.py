"""The command that does a trial's tasks, the settings that it needs, and what it says it spent."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mind_tui.clients.catalogue import client_named
from mind_tui.clients.fields import json_object, mapping
from mind_tui.files.text import read_text

SETTINGS_VARIABLE = "MIND_PROVIDER_SETTINGS"
"""Names a file, because these settings hold keys and a runner's command line is stored."""

_CLAUDE_CODE = (
    # User settings would bring the user's own skills, and auto-memory what earlier runs learned.
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1 claude -p --output-format json --no-session-persistence "
    f'--setting-sources project --settings "${SETTINGS_VARIABLE}" '
    "--permission-mode acceptEdits --allowedTools Bash,Skill"
)

PRESETS = {
    "claude-code": _CLAUDE_CODE,
    "codex": "codex exec --json --ephemeral --skip-git-repo-check -s workspace-write",
}
"""Neither leaves a transcript, which a later import would take for real work."""

_COST = re.compile(r'"total_cost_usd":\s*(\d{1,9}(?:\.\d+)?(?:[eE]-\d+)?)')
_USAGE = re.compile(r'"usage":\s*\{([^{}]*)')
_TOKENS = re.compile(
    r'"(?:input|output|cache_creation_input|cache_read_input)_tokens":\s*(\d{1,12})'
)

_FOR_THE_PROVIDER = re.compile(r"(?i)auth|login|credential|helper|model|provider|gateway|proxy")
_TRIALS_OWN = ("MIND_", "CLAUDE_CODE_DISABLE_AUTO_MEMORY")
_LARGEST_SETTINGS = 8 * 1024 * 1024


def command_for(runner: str) -> str:
    """A preset may be followed by more flags: `claude-code --model haiku`."""
    first, _, flags = runner.strip().partition(" ")
    words = flags.split()
    if first in PRESETS and (not words or words[0].startswith("-")) and "exec" not in words:
        return f"{PRESETS[first]} {flags}".strip()
    return runner.strip()


def without_own_copies(command: str, folders: Sequence[Path]) -> str:
    """Codex has no switch for all of the user's skills, so each copy is turned off by its path."""
    if not folders or "skills.config" in command or not command.startswith(PRESETS["codex"]):
        return command
    paths = (json.dumps(str(folder / "SKILL.md"), ensure_ascii=False) for folder in folders)
    entries = ",".join(f"{{path={path},enabled=false}}" for path in paths)
    return f"{command} -c {shlex.quote(f'skills.config=[{entries}]')}"


def spending(output: str) -> tuple[float | None, int | None]:
    """Dollars and tokens. Read by pattern, because the middle of a long output is cut out."""
    costs, usages = _COST.findall(output), _USAGE.findall(output)
    tokens = sum(map(int, _TOKENS.findall(usages[-1]))) if usages else 0
    return (float(costs[-1]) if costs else None), (tokens or None)


def write_provider_settings(project: Path, target: Path) -> None:
    """The part of a person's Claude Code settings that a trial needs to reach their model.

    The rest would bring their hooks, plugins and skills into both arms. The project's own settings
    outrank the person's, as they do outside a trial.
    """
    own = client_named("claude-code", os.environ).hooks.path
    kept: dict[str, Any] = {}
    variables: dict[str, Any] = {}
    for path in (own, project / ".claude/settings.json", project / ".claude/settings.local.json"):
        settings = json_object(read_text(path, _LARGEST_SETTINGS)) if os.path.isfile(path) else {}
        kept |= {key: value for key, value in settings.items() if _FOR_THE_PROVIDER.search(key)}
        variables |= mapping(settings.get("env"))
    kept["env"] = {k: v for k, v in variables.items() if not k.startswith(_TRIALS_OWN)}
    target.touch(0o600)
    target.write_text(json.dumps(kept), encoding="utf-8")
