"""The doctor's look at each client: its settings, a trial prompt, and its latest transcripts."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from mind_tui.clients.codex.trust import listed_hooks
from mind_tui.clients.settings import ClientSettings
from mind_tui.domain.durations import DAY, HOUR, MINUTE
from mind_tui.errors import MindError
from mind_tui.operations import connect
from mind_tui.operations.client_trials import try_hook, unread_transcript
from mind_tui.operations.health import (
    DRIFTED,
    ClientHealth,
    Finding,
    Level,
    client_health,
    reconnect,
)
from mind_tui.operations.hook_log import HookLog


def check_up(
    client: ClientSettings, log: HookLog, environment: Mapping[str, str], now: float, *, tried: bool
) -> tuple[ClientHealth, Finding]:
    """`tried`: whether to send a trial prompt."""
    health, proof = _examined(client, client_health(client, log, environment), environment), ""
    if tried and health.connected and (trial := try_hook(client, Path(log.home), environment)):
        if not trial.problem:
            proof = f" A trial prompt was answered in {trial.seconds * 1000:.0f} ms."
        elif health.remedy != reconnect(client):
            problem = f"{trial.problem} {health.problem or ''}".strip()
            health = replace(health, problem=problem, remedy=reconnect(client))
    if health.connected and not health.problem and (path := unread_transcript(client)):
        problem = f"Mind can read no prompt in its latest transcripts, such as {path}."
        health = replace(health, problem=problem, remedy=DRIFTED)
    return health, _finding(health, proof, now)


def ago(seconds: float) -> str:
    for unit, length in (("day", DAY), ("hour", HOUR), ("minute", MINUTE)):
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"


def _examined(
    client: ClientSettings, health: ClientHealth, environment: Mapping[str, str]
) -> ClientHealth:
    """What a glance has no time for: the client's other files, and Codex's own word on trust."""
    if not health.connected or health.problem:
        return health
    try:
        for file in client.other_files:
            with connect.understanding(file):
                text = connect.text_of(connect.read(file.path))
                if hindrance := file.hindrance(text):
                    remedy = f"Remove that from {file.path}."
                    return replace(health, problem=f"Hooks are off: {hindrance}.", remedy=remedy)
                if not file.programs(text):
                    return replace(health, problem="It has no MCP entry.", remedy=reconnect(client))
    except MindError as error:
        return replace(health, problem=str(error), remedy="Mend that file.")
    if health.trusted and (program := connect.executable_of(client, environment)):
        listed = listed_hooks(program, client.folder, environment)
        if any(hook.get("trustStatus") in ("untrusted", "modified") for hook in listed):
            problem = "Its hooks have changed since they were trusted."
            return replace(health, trusted=False, problem=problem, remedy=client.next_step)
    return health


def _finding(health: ClientHealth, proof: str, now: float) -> Finding:
    name = health.client
    last = f"last event {ago(now - health.last_event)}" if health.last_event else "no event yet"
    if health.problem:
        state = f"Connected, {last}.{proof} " * health.connected
        return Finding(name, Level.WARNING, state + health.problem, health.remedy)
    if health.connected:
        trust = "trusted, " * bool(health.trusted)
        return Finding(name, Level.OK, f"Connected, {trust}{last}.{proof}")
    if health.last_event:  # from a project's own settings, or from before disconnecting
        return Finding(name, Level.OK, f"Not connected; {last}.", f"Run `mind connect {name}`.")
    if health.installed:
        return Finding(name, Level.OK, "Not connected.", f"Run `mind connect {name}`.")
    return Finding(name, Level.OK, "Not installed.")
