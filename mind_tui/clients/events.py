"""Builds neutral events. Hooks and transcripts both come through here, so that they agree."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from mind_tui.clients.fields import Record, string
from mind_tui.domain.work import Event, Launch, Role

_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.*\S)", re.M)
_TARGET_FIELDS = ("pattern", "glob_pattern", "query", "url", "skill", "name", "prompt")
_PATH_FIELDS = (
    *("file_path", "path", "absolute_path", "notebook_path", "target_file", "dir_path"),
    "filePath",
)
_TO_DO_FIELDS = ("subject", "taskId", "status")
_LISTS = ("questions", "todos", "plan")
_MINDS_TOOL = re.compile(r"mcp_+(?:plugin_\w+_)?mind_|MCP:mind\b|mind__")


@dataclass(frozen=True, slots=True)
class Origin:
    """Where and when something happened."""

    client: str
    session: str
    time: float
    cwd: str | None = None
    turn: str | None = None
    remote: str | None = None
    commit: str | None = None
    lineage: str | None = None
    launch: Launch = Launch.TERMINAL
    branch: str | None = None

    def said(self, role: Role, text: str, aside: str | None = None) -> Event:
        """Words have no id that hooks and transcripts share, so they go without one."""
        return self._event("", role, text, aside)

    def ran(self, call: str, tool: str, command: str, output: str, code: int | None) -> Event:
        return self._event(call, Role.TOOL, output, tool, command, code)

    def edited(self, call: str, tool: str, paths: Iterable[str]) -> Event:
        """Only which files changed: their contents are in the repository."""
        files = tuple(path for path in paths if path)
        return self._event(call, Role.TOOL, "", tool, files=files)

    def read(self, call: str, tool: str, arguments: Record) -> Event:
        """Only what was read or searched for, for the same reason."""
        target = next(filter(None, (string(arguments.get(key)) for key in _TARGET_FIELDS)), "")
        return self._event(call, Role.TOOL, f"{target} {path_in(arguments)}".strip(), tool)

    def used(self, call: str, tool: str, output: str) -> Event | None:
        """Any other tool. What Mind's own tools answer is an echo, not news."""
        return None if _MINDS_TOOL.match(tool) else self._event(call, Role.TOOL, output, tool)

    def _event(
        self,
        call: str,
        role: Role,
        text: str,
        tool: str | None = None,
        command: str | None = None,
        exit_code: int | None = None,
        files: tuple[str, ...] = (),
    ) -> Event:
        return Event(
            client=self.client,
            session=self.session,
            source=call,
            time=self.time,
            role=role,
            text=text,
            cwd=self.cwd,
            tool=tool,
            command=command or None,
            exit_code=exit_code,
            files=files,
            remote=self.remote,
            commit=self.commit,
            branch=self.branch,
            turn=None if call else self.turn,
            lineage=self.lineage,
            launch=self.launch,
        )


def path_in(arguments: Record) -> str:
    return next(filter(None, (string(arguments.get(key)) for key in _PATH_FIELDS)), "")


def patch_files(patch: str) -> list[str]:
    return _PATCHED_FILE.findall(patch)


class Calls:
    """Tool calls that wait for their results. Bounded, because some results never come."""

    _MOST = 256
    _LONGEST_ARGUMENT = 8000

    def __init__(self) -> None:
        self._waiting: dict[str, tuple[str, Record]] = {}

    def start(self, call: str, tool: str, arguments: Record) -> None:
        half = self._LONGEST_ARGUMENT // 2
        self._waiting[call[:200]] = (
            tool[:200],
            {
                key: value if len(value) <= 2 * half else f"{value[:half]}\n{value[-half:]}"
                for key in ("command", *_TARGET_FIELDS, *_PATH_FIELDS, *_TO_DO_FIELDS)
                if (value := string(arguments.get(key)))
            }
            | {"run_in_background": arguments.get("run_in_background") is True}
            | {key: arguments[key] for key in _LISTS if isinstance(arguments.get(key), list)},
        )
        if len(self._waiting) > self._MOST:
            del self._waiting[next(iter(self._waiting))]

    def finish(self, call: str) -> tuple[str, Record] | None:
        return self._waiting.pop(call[:200], None)
