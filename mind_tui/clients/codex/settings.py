"""Where Codex keeps its hooks and MCP servers."""

import contextlib
import copy
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import dropwhile
from pathlib import Path
from typing import Any

from mind_tui.clients import folders
from mind_tui.clients.settings import (
    SERVER,
    ClientSettings,
    HookEntry,
    JsonSettings,
    LaunchCommands,
    add_server,
    server_program,
    switched_off,
)
from mind_tui.wire.client import SWITCHES

# Changing any of these values voids every user's approval of the hook.
HOOKS = (
    HookEntry("SessionStart", 5),
    HookEntry("SubagentStart", 5),
    HookEntry("UserPromptSubmit", 5),
    HookEntry("PreToolUse", 5, "Bash|apply_patch"),
    HookEntry("PostToolUse", 5),
    HookEntry("Stop", 5),
    HookEntry("SessionEnd", 3),
)
TRUST_STEP = (
    "Start Codex, type /hooks and trust Mind's hooks. Until then Codex skips them silently."
)
PASSED_ON = ("MIND_HOME", *SWITCHES, "XDG_CACHE_HOME", "HF_HOME", "CODEX_HOME")
"""Codex strips every variable from an MCP server's environment that is not named to it."""


@dataclass(frozen=True, slots=True)
class ConfigToml:
    path: Path

    def connect(self, text: str, commands: LaunchCommands) -> str:
        import tomlkit  # slow, and the console only reads

        servers = parse_config(text).get("mcp_servers", {})
        if not isinstance(servers, dict):
            raise ValueError("'mcp_servers' is not a table")
        entry = add_server(copy.deepcopy(servers), commands)
        entry.setdefault("env_vars", list(PASSED_ON))
        if servers.get(SERVER) == entry:
            return text
        # A table at the end touches nothing else, but TOML does not always allow one.
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        table = tomlkit.dumps({"mcp_servers": {SERVER: entry}})
        with contextlib.suppress(ValueError):
            return _checked(text, text + gap + table)
        document: Any = tomlkit.parse(text)
        document["mcp_servers"][SERVER] = entry
        return _checked(text, _with_comments(text, tomlkit.dumps(document)))

    def disconnect(self, text: str) -> str:
        if not self.programs(text):
            return text
        import tomlkit

        document: Any = tomlkit.parse(text)
        del document["mcp_servers"][SERVER]
        return _checked(text, _with_comments(text, tomlkit.dumps(document)))

    def programs(self, text: str) -> list[str]:
        program = server_program(parse_config(text).get("mcp_servers"))
        return [program] if program else []

    def blocking_setting(self, text: str) -> str | None:
        return switched_off(parse_config(text), ("features", "hooks"), False)


def parse_config(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"it is not valid TOML ({error})") from None


def _with_comments(original: str, edited: str) -> str:
    """To tomlkit, the comments after a table are part of it, and go when it goes."""
    old, new = original.splitlines(keepends=True), edited.splitlines(keepends=True)
    lines = []
    for change, start, end, *now in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        lines += new[slice(*now)]
        if change != "equal":
            loose = [line for line in old[start:end] if line.lstrip()[:1] in ("#", "")]
            if kept := list(dropwhile(str.isspace, loose)):
                lines += [old[start]] * old[start].isspace() + kept
    return "".join(lines)


def _checked(original: str, edited: str) -> str:
    """TOML has many layouts, and in some an added table captures the keys that follow it."""
    if "\r\n" in original:
        edited = edited.replace("\r\n", "\n").replace("\n", "\r\n")
    before, after = parse_config(original), parse_config(edited)
    for config in (before, after):
        config.setdefault("mcp_servers", {}).pop(SERVER, None)
    if before != after:
        raise ValueError("its layout does not allow the change without touching other settings")
    return edited


def settings(user_home: Path, environment: Mapping[str, str]) -> ClientSettings:
    folder = folders.codex(environment, user_home)
    return ClientSettings(
        name="codex",
        title="Codex",
        folder=folder,
        executables=("codex",),
        hooks=JsonSettings(folder / "hooks.json", HOOKS),
        other_files=(ConfigToml(folder / "config.toml"),),
        next_step=TRUST_STEP,
    )
