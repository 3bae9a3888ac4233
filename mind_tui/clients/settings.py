"""Mind's entries in a client's settings: how they are recognised, added and taken out again.

Everything here turns text into text. Reading and writing the files is for `admin.connect`.
"""

import os
import shlex
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from mind_tui.clients import json_text

SERVER = "mind"
"""The name under which the MCP server is registered."""


@dataclass(frozen=True, slots=True)
class LaunchCommands:
    """How a client reaches this installation of Mind."""

    hook: tuple[str, ...]
    server: tuple[str, ...]
    home: str | None
    """Set unless it is the default: a client started from the desktop lacks shell variables."""

    @property
    def hook_command(self) -> str:
        return shlex.join((*self.hook, "--home", self.home) if self.home else self.hook)


class SettingsFile(Protocol):
    """Every method raises ValueError, with the cause, for text that it cannot understand."""

    @property
    def path(self) -> Path: ...

    def connect(self, text: str, commands: LaunchCommands) -> str: ...

    def disconnect(self, text: str) -> str: ...

    def programs(self, text: str) -> list[str]:
        """The program of each of Mind's entries."""

    def blocking_setting(self, text: str) -> str | None:
        """A setting of the user's that keeps hooks from running."""


@dataclass(frozen=True, slots=True)
class ClientSettings:
    name: str
    title: str
    folder: Path
    """Exists once the client has been used."""
    executables: tuple[str, ...]
    hooks: "JsonSettings"
    other_files: tuple[SettingsFile, ...]
    next_step: str
    used_by: str | None = None
    """Another program, if the folder shows signs of that one alone."""

    @property
    def files(self) -> tuple[SettingsFile, ...]:
        return self.hooks, *self.other_files


@dataclass(frozen=True, slots=True)
class HookEntry:
    event: str
    timeout: int
    """In the client's own unit."""
    matcher: str | None = None


@dataclass(frozen=True, slots=True)
class JsonSettings:
    path: Path
    hooks: tuple[HookEntry, ...] = ()
    grouped: bool = True
    """Handlers lie in groups with a matcher, as everywhere but in Cursor."""
    server: Mapping[str, str] | None = None
    """When the MCP server is registered here, the extra keys of its entry."""
    required: Mapping[str, int] = field(default_factory=dict)
    off_switch: tuple[tuple[str, ...], bool] | None = None
    """The path of a setting, and the value at which it turns all hooks off."""
    comments: bool = False
    """The client allows them."""

    def connect(self, text: str, commands: LaunchCommands) -> str:
        document = self._parse(text)
        for key, value in self.required.items():
            document.setdefault(key, value)
        for entry in self.hooks:
            self._add_hook(
                _member(_member(document, "hooks", {}), entry.event, []), entry, commands
            )
        if self.server is not None:
            add_server(_member(document, "mcpServers", {}), commands).update(self.server)
        return json_text.rewrite(text, document)

    def disconnect(self, text: str) -> str:
        if not self.programs(text):
            return text
        document = self._parse(text)
        if self.hooks and isinstance(events := document.get("hooks"), dict):
            for event, entries in list(events.items()):
                if our_handlers(entries):
                    events[event] = _without_ours(entries)
                    _drop_if_empty(events, event)
            _drop_if_empty(document, "hooks")
        if self.server is not None and server_program(servers := document.get("mcpServers")):
            assert servers is not None
            del servers[SERVER]
            _drop_if_empty(document, "mcpServers")
        return json_text.rewrite(text, document)

    def programs(self, text: str) -> list[str]:
        document = self._parse(text)
        events = document.get("hooks") if self.hooks else None
        found = [
            hook_program(handler)
            for entries in (events.values() if isinstance(events, dict) else ())
            for handler in our_handlers(entries)
        ]
        if self.server is not None:
            found.append(server_program(document.get("mcpServers")))
        return [program for program in found if program]

    def blocking_setting(self, text: str) -> str | None:
        return switched_off(self._parse(text), *self.off_switch) if self.off_switch else None

    def commands(self, text: str) -> dict[str, str]:
        """The command line of Mind's hook at each moment that has one."""
        events = self._parse(text).get("hooks")
        pairs = events.items() if isinstance(events, dict) else ()
        return {event: each["command"] for event, listed in pairs for each in our_handlers(listed)}

    def _parse(self, text: str) -> dict[str, Any]:
        return json_text.parse(text, comments=self.comments)

    def _add_hook(self, entries: list[Any], entry: HookEntry, commands: LaunchCommands) -> None:
        if present := our_handlers(entries):
            # In place: Codex knows an approved hook by its position, and the timeout may be tuned.
            for handler in present:
                handler["command"] = commands.hook_command
            return
        handler = {"command": commands.hook_command, "timeout": entry.timeout}
        matcher = {"matcher": entry.matcher} if entry.matcher else {}
        if self.grouped:
            entries.append({**matcher, "hooks": [{"type": "command", **handler}]})
        else:
            entries.append({**handler, **matcher})


def hook_program(handler: object) -> str | None:
    """The program of a handler of Mind's. A command that the user built around it is theirs."""
    command = handler.get("command") if isinstance(handler, dict) else None
    if not isinstance(command, str):
        return None
    try:
        program, *arguments = shlex.split(command)
    except ValueError:
        return None
    plain = len(arguments) == 1 or (len(arguments) == 3 and arguments[1] == "--home")
    return program if plain and os.path.basename(program) == "mind-hook" else None


def our_handlers(entries: object) -> list[dict[str, Any]]:
    found = []
    for entry in entries if isinstance(entries, list) else ():
        if hook_program(entry):
            found.append(entry)
        elif isinstance(entry, dict):
            found += our_handlers(entry.get("hooks"))
    return found


def server_program(servers: object) -> str | None:
    entry = servers.get(SERVER) if isinstance(servers, Mapping) else None
    if not isinstance(entry, Mapping) or not isinstance(arguments := entry.get("args"), list):
        return None
    program = str(entry.get("command"))
    return program if os.path.basename(program) == "mind" and arguments[:1] == ["mcp"] else None


def add_server(
    servers: MutableMapping[str, Any], commands: LaunchCommands
) -> MutableMapping[str, Any]:
    """Register the MCP server, keeping whatever the user added to an earlier entry."""
    if SERVER in servers and not server_program(servers):
        raise ValueError(f"it already has another MCP server named {SERVER!r}")
    entry: dict[str, Any] = _member(servers, SERVER, {})
    for key, value in (("command", commands.server[0]), ("args", list(commands.server[1:]))):
        if entry.get(key) != value:
            entry[key] = value
    if commands.home:
        _member(entry, "env", {})["MIND_HOME"] = commands.home
    elif "MIND_HOME" in entry.get("env", ()):
        del _member(entry, "env", {})["MIND_HOME"]
    return entry


def switched_off(document: Mapping[str, Any], path: tuple[str, ...], off: bool) -> str | None:
    value: Any = document
    for key in path:
        value = value.get(key) if isinstance(value, Mapping) else None
    return f"{'.'.join(path)} is {str(off).lower()}" if value is off else None


def _member(parent: MutableMapping[str, Any], key: str, empty: Any) -> Any:
    if parent.get(key) is None:
        parent[key] = empty
    if not isinstance(parent[key], type(empty)):
        raise ValueError(f"{key!r} is not {'a list' if empty == [] else 'an object'}")
    return parent[key]


def _without_ours(entries: list[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        if hook_program(entry):
            continue
        if isinstance(entry, dict) and our_handlers(entry.get("hooks")):
            entry = {**entry, "hooks": _without_ours(entry["hooks"])}
            if not entry["hooks"]:
                continue
        kept.append(entry)
    return kept


def _drop_if_empty(parent: dict[str, Any], key: str) -> None:
    if not parent[key]:
        del parent[key]
