"""The doctor's checks of each client: its settings, a trial prompt, and its latest transcripts."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mind_tui.admin import connect
from mind_tui.admin.health import (
    DRIFTED,
    ClientHealth,
    HealthFinding,
    Level,
    client_health,
    reconnect,
)
from mind_tui.capture.hook_log import HookLog
from mind_tui.clients.codex.trust import listed_hooks
from mind_tui.clients.fields import json_object, mapping, string
from mind_tui.clients.hooks import prompt_event
from mind_tui.clients.records import Records
from mind_tui.clients.settings import ClientSettings
from mind_tui.domain.work import Role
from mind_tui.errors import MindError
from mind_tui.language.display import ago
from mind_tui.redaction import redact
from mind_tui.shell import processes
from mind_tui.transfer.importing.job import Format
from mind_tui.transfer.importing.sessions import SESSION_FORMATS
from mind_tui.transfer.importing.walk import is_subagents, status_of
from mind_tui.wire.client import TRIAL

PROMPT = "Does this trial prompt reach Mind?"
TIMEOUT = 20
_SWITCHES = {
    TRIAL: "1",
    # An older Mind knows of no trial, but with these two off it does nothing at all.
    "MIND_CAPTURE": "off",
    "MIND_INJECT": "off",
    "MIND_HOOK_TIMEOUT": str(TIMEOUT / 2),
}
_LATEST_FILES = 3
_RECORDS_OF_A_SESSION = 8


def check_up(
    client: ClientSettings, log: HookLog, environment: Mapping[str, str], now: float, *, tried: bool
) -> tuple[ClientHealth, HealthFinding]:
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
                if setting := file.blocking_setting(text):
                    remedy = f"Remove that from {file.path}."
                    return replace(health, problem=f"Hooks are off: {setting}.", remedy=remedy)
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


def _finding(health: ClientHealth, proof: str, now: float) -> HealthFinding:
    name = health.client
    last = f"last event {ago(health.last_event, now)}" if health.last_event else "no event yet"
    if health.problem:
        state = f"Connected, {last}.{proof} " * health.connected
        return HealthFinding(name, Level.WARNING, state + health.problem, health.remedy)
    if health.connected:
        trust = "trusted, " * bool(health.trusted)
        return HealthFinding(name, Level.OK, f"Connected, {trust}{last}.{proof}")
    if health.last_event:  # from a project's own settings, or from before disconnecting
        return HealthFinding(
            name, Level.OK, f"Not connected; {last}.", f"Run `mind connect {name}`."
        )
    if health.installed:
        return HealthFinding(name, Level.OK, "Not connected.", f"Run `mind connect {name}`.")
    return HealthFinding(name, Level.OK, "Not installed.")


class HookProbe(NamedTuple):
    seconds: float
    problem: str | None


def try_hook(
    client: ClientSettings, home: Path, environment: Mapping[str, str]
) -> HookProbe | None:
    """Runs the very command that the client's settings give for a prompt, if they give one."""
    moment = prompt_event(client.name)
    command = client.hooks.commands(connect.text_of(connect.read(client.hooks.path))).get(moment)
    if command is None:
        return None
    payload = {"hook_event_name": moment, "session_id": "mind-doctor", "prompt": PROMPT}
    done = processes.run(
        command,
        cwd=client.folder,
        timeout=TIMEOUT,
        stdin=json.dumps(payload),
        env={**environment, **_SWITCHES},
    )
    return HookProbe(done.seconds, _fault(done, home))


def _fault(done: processes.Finished, home: Path) -> str | None:
    if not done.passed:
        ending = done.ending if done.exit_code is None else f"exited {done.exit_code}"
        said = redact(done.output).strip().rpartition("\n")[2][-200:]
        return f"Its hook {ending} on a trial prompt{f': {said}' if said else '.'}"
    reply = json_object(done.output)
    nested = mapping(reply.get("hookSpecificOutput")).get("additionalContext")
    heard, _, its_home = string(reply.get("additional_context") or nested).partition("\n")
    if heard != PROMPT:
        return "Its hook did not answer a trial prompt. It may be an older Mind's."
    if os.path.realpath(its_home) != os.path.realpath(home):
        return f"Its hooks use the memory in {its_home}, not this one."
    return None


def unread_transcript(client: ClientSettings) -> Path | None:
    """The latest, if each of the latest few is long and yet has no dialogue that Mind can read."""
    transcripts = next(each for each in SESSION_FORMATS if each.name == client.title)
    files, unread = transcripts.usual_files(), []
    for path in sorted(files, key=lambda path: -status_of(path)[1])[: 5 * _LATEST_FILES]:
        if has := _has_dialogue(transcripts, path):
            return None
        unread += [path] * (has is False)
        if len(unread) == _LATEST_FILES:
            break
    return next(iter(unread), None)


def _has_dialogue(transcripts: Format, path: Path) -> bool | None:
    """None for a file that says nothing either way: a subagent's, or a session never begun."""
    try:
        events = transcripts.events(Records(path))
        if any(event.role is Role.HUMAN and event.text.strip() for event in events):
            return True
        records = list(islice(Records(path).lines(), _RECORDS_OF_A_SESSION))
    except (MindError, OSError):
        return None
    is_delegated = is_subagents(path) or "subagent" in str(records[:1])
    return None if is_delegated or len(records) < _RECORDS_OF_A_SESSION else False
