"""Proof for the doctor that a connected client can be heard: by its hooks, and in its files."""

import json
import os
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mind_tui import processes
from mind_tui.clients.fields import embedded, mapping, string
from mind_tui.clients.hooks import prompt_moment
from mind_tui.clients.records import Records
from mind_tui.clients.settings import ClientSettings
from mind_tui.domain.work import Role
from mind_tui.errors import MindError
from mind_tui.operations import connect
from mind_tui.operations.importing.files import is_subagents, status_of
from mind_tui.operations.importing.loading import Format
from mind_tui.operations.importing.sessions import SESSION_FORMATS
from mind_tui.redaction import redact
from mind_tui.wire.client import TRIAL

PROMPT = "Does this trial prompt reach Mind?"
PATIENCE = 20
_SWITCHES = {
    TRIAL: "1",
    # An older Mind knows of no trial, but with these two off it does nothing at all.
    "MIND_CAPTURE": "off",
    "MIND_INJECT": "off",
    "MIND_HOOK_TIMEOUT": str(PATIENCE / 2),
}
_LATEST_FILES = 3
_RECORDS_OF_A_SESSION = 8


class Trial(NamedTuple):
    seconds: float
    problem: str | None


def try_hook(client: ClientSettings, home: Path, environment: Mapping[str, str]) -> Trial | None:
    """Runs the very command that the client's settings give for a prompt, if they give one."""
    moment = prompt_moment(client.name)
    command = client.hooks.commands(connect.text_of(connect.read(client.hooks.path))).get(moment)
    if command is None:
        return None
    payload = {"hook_event_name": moment, "session_id": "mind-doctor", "prompt": PROMPT}
    done = processes.run(
        command,
        cwd=client.folder,
        timeout=PATIENCE,
        stdin=json.dumps(payload),
        env={**environment, **_SWITCHES},
    )
    return Trial(done.seconds, _fault(done, home))


def _fault(done: processes.Finished, home: Path) -> str | None:
    if not done.passed:
        ending = done.ending if done.exit_code is None else f"exited {done.exit_code}"
        said = redact(done.output).strip().rpartition("\n")[2][-200:]
        return f"Its hook {ending} on a trial prompt{f': {said}' if said else '.'}"
    reply = embedded(done.output)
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
