"""Connecting clients: plan the change to their settings, then make it, all or nothing."""

import contextlib
import difflib
import os
import shutil
import stat
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from mind_tui.clients.catalogue import all_clients
from mind_tui.clients.settings import ClientSettings, LaunchCommands, SettingsFile
from mind_tui.errors import Changed, MindError
from mind_tui.files.atomic import replacing
from mind_tui.redaction import redact

PRIVACY_NOTICE = (
    "Once connected, Mind keeps excerpts of your prompts, commands and their output on this "
    "machine, with secrets redacted. It adds accepted memory and notes on past tasks to your "
    "prompts, and these pass through the client's model provider like the rest of a prompt. "
    "`mind pause` stops either, for one project or all."
)
LARGEST = 64 * 1024 * 1024
_BOM = "\ufeff"
_ANY_COMMANDS = LaunchCommands(("mind-hook", "client"), ("mind", "mcp"), None)


@dataclass(frozen=True, slots=True)
class FileChange:
    path: Path
    before: bytes | None
    """None when there is no such file."""
    after: bytes | None
    backup: Path | None = None
    """Where `before` is kept."""
    spent_backup: Path | None = None
    """A backup that the change restores in full, and so removes."""

    @property
    def diff(self) -> str:
        """For showing, so a key that happens to lie beside the change is redacted."""
        old, new = (text_of(data).splitlines() for data in self._sides)
        source, target = (os.devnull if data is None else str(self.path) for data in self._sides)
        lines = difflib.unified_diff(old, new, source, target, n=1, lineterm="")
        return "\n".join(map(redact, lines))

    @property
    def _sides(self) -> tuple[bytes | None, bytes | None]:
        return self.before, self.after


@dataclass(frozen=True, slots=True)
class ConnectPlan:
    client: ClientSettings
    changes: tuple[FileChange, ...]


def installed_clients(environment: Mapping[str, str]) -> list[ClientSettings]:
    return [client for client in all_clients(environment) if is_installed(client, environment)]


def is_installed(client: ClientSettings, environment: Mapping[str, str]) -> bool:
    has_been_used = os.path.isdir(client.folder) and not client.used_by
    return has_been_used or executable_of(client, environment) is not None


def mistaken_identity(client: ClientSettings, environment: Mapping[str, str]) -> str | None:
    if not client.used_by or is_installed(client, environment):
        return None
    return (
        f"{client.title} was not found. {client.folder} is {client.used_by}'s, "
        "which does not run these hooks and which Mind does not support."
    )


def executable_of(client: ClientSettings, environment: Mapping[str, str]) -> str | None:
    found = (shutil.which(name, path=environment.get("PATH", "")) for name in client.executables)
    return next(filter(None, found), None)


def program(name: str) -> str:
    """The full path of one of this installation's commands: a client's PATH may not hold it."""
    folders = (sysconfig.get_path("scripts"), sysconfig.get_path("scripts", "posix_user"))
    beside = Path(sys.argv[0]).resolve().parent
    found = shutil.which(name, path=os.pathsep.join([str(beside), *folders])) or shutil.which(name)
    if found is None:
        raise MindError(f"The `{name}` command is not installed beside Mind. Reinstall Mind.")
    return os.path.abspath(found)


def launch_commands(client: ClientSettings, moved_home: str | None) -> LaunchCommands:
    hook, server = program("mind-hook"), program("mind")
    return LaunchCommands((hook, client.name), (server, "mcp", "--client", client.name), moved_home)


def plan_connect(client: ClientSettings, commands: LaunchCommands) -> ConnectPlan:
    changes = []
    for file in client.files:
        with understanding(file):
            before = read(file.path)
            text = text_of(before)
            if (edited := file.connect(text, commands)) != text:
                # The backup is of the file as it was without Mind, so reconnecting leaves it be.
                backup = None if before is None or file.programs(text) else _backup_of(file.path)
                changes.append(FileChange(file.path, before, _bytes_like(before, edited), backup))
    return ConnectPlan(client, tuple(changes))


def plan_disconnect(client: ClientSettings) -> ConnectPlan:
    changes = []
    for file in client.files:
        with understanding(file):
            before = read(file.path)
            text = text_of(before)
            if (edited := file.disconnect(text)) != text:
                changes.append(_reversal(file, before, edited))
    return ConnectPlan(client, tuple(changes))


def apply(plan: ConnectPlan) -> None:
    for change in plan.changes:
        if read(change.path) != change.before:
            raise Changed(f"{change.path} changed while you were deciding. Run the command again.")
    done: list[FileChange] = []
    try:
        for change in plan.changes:
            if change.backup is not None:
                _write(change.backup, change.before, like=change.path)
            _write(change.path, change.after)
            done.append(change)
    except OSError as error:
        for earlier in done:
            with contextlib.suppress(OSError):
                _write(earlier.path, earlier.before)
        cause = f"Cannot write {change.path}: {error.strerror}."
        raise MindError(f"{cause} {plan.client.title}'s settings are as they were.") from None
    for change in plan.changes:
        if change.spent_backup is not None:
            change.spent_backup.unlink(missing_ok=True)


def read(path: Path) -> bytes | None:
    try:
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            raise MindError(f"{path} is not a file, so Mind left it alone.")
        if found.st_size > LARGEST:
            raise MindError(f"{path} is over the limit of {LARGEST >> 20} MB; Mind left it alone.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise MindError(f"Cannot read {path}: {error.strerror}.") from None


def text_of(data: bytes | None) -> str:
    try:
        return (data or b"").decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None


def _write(path: Path, data: bytes | None, like: Path | None = None) -> None:
    if data is None:
        path.resolve().unlink(missing_ok=True)
        return
    with replacing(path, like=like) as file:
        file.write(data)


@contextlib.contextmanager
def understanding(file: SettingsFile) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise MindError(f"Mind left {file.path} alone because {error}.") from None


def _reversal(file: SettingsFile, before: bytes | None, edited: str) -> FileChange:
    """If nothing else has changed since connecting, the file gets its very bytes back."""
    backup = _backup_of(file.path)
    original = read(backup)
    with contextlib.suppress(ValueError):
        if (
            file.disconnect(file.connect(text_of(original), _ANY_COMMANDS)).strip()
            == edited.strip()
        ):
            return FileChange(file.path, before, original, spent_backup=backup)
    return FileChange(file.path, before, _bytes_like(before, edited))


def _backup_of(path: Path) -> Path:
    # Beside the file, not in Mind's home: settings often hold keys.
    return path.with_name(f"{path.name}.before-mind")


def _bytes_like(before: bytes | None, text: str) -> bytes:
    return (_BOM * (before or b"").startswith(_BOM.encode()) + text).encode()
