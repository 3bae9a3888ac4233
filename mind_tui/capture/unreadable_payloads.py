"""Payloads that a hook could make nothing of. A client whose format drifts fails in silence."""

import contextlib
import os
from pathlib import Path

from mind_tui.capture.hook_log import HookLog
from mind_tui.clients.hook_request import UNKNOWN_EVENT, HookRequest
from mind_tui.domain.work import Event

_EMPTY, _WORDLESS = "empty", "wordless"
_ENOUGH = {_EMPTY: 2, _WORDLESS: 3}
"""In a row. One prompt may be only a picture, and programs send some too."""
_SHELLS = ("Bash", "Shell", "run_shell_command")
_REMEMBERED = 50


class UnreadablePayloads:
    """A file for each moment lists the misses since its last payload that could be read."""

    def __init__(self, home: str | os.PathLike[str], client: str) -> None:
        self._log, self._client = HookLog(home), client

    def note(self, request: HookRequest, kept: Event | None) -> None:
        """`kept` is what is left of the request's event once it is cleaned."""
        if (miss := _miss(request, kept)) is None:
            return
        is_prompt = request.action is not None or miss == UNKNOWN_EVENT
        name = self._name("prompt" if is_prompt else request.name)
        with contextlib.suppress(OSError):
            if miss:
                lines = [*self._lines(name), miss][-_REMEMBERED:]
                with open(self._log.open(name, os.O_TRUNC), "w", encoding="utf-8") as file:
                    file.write("\n".join(lines))
            else:
                os.unlink(os.path.join(self._log.folder, name))

    def complaint(self) -> str | None:
        for path in sorted(Path(self._log.folder).glob(self._name("*"))):
            moment, misses = path.name.split(".")[1], self._lines(path.name)
            if not misses or len(misses) < _ENOUGH.get(last := misses[-1], 1):
                continue
            if last == _EMPTY:
                return f"Its last {len(misses)} prompts arrived empty."
            if last == _WORDLESS:
                return f"Its last {len(misses)} prompts were empty of words of yours."
            return f"Its {moment} payloads lack {last}, so they are empty to Mind."
        return None

    def _name(self, moment: str) -> str:
        return f"{self._client}.{moment}.unread"

    def _lines(self, name: str) -> list[str]:
        try:
            with open(os.path.join(self._log.folder, name), encoding="utf-8") as file:
                return file.read().splitlines()
        except (OSError, ValueError):
            return []


def _miss(request: HookRequest, kept: Event | None) -> str | None:
    """Empty when the payload was read, and None when it shows nothing either way."""
    event = request.event
    if request.subagent or request.lacks is None:
        return None
    if request.lacks or event is None:
        return request.lacks
    if event.tool in _SHELLS and not event.command:
        return "`tool_input.command`"
    if request.action is None or kept:
        return ""
    if not event.text.strip():
        return _EMPTY
    return None if "-notification>" in event.text[:100] else _WORDLESS
