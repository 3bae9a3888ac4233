"""How Mind's live side is doing, cheaply enough for the console to ask every few seconds."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from mind_tui import config as configuration
from mind_tui.admin import connect, pause
from mind_tui.capture.hook_log import HookFailure, HookLog
from mind_tui.capture.spool import Spool
from mind_tui.capture.unreadable_payloads import UnreadablePayloads
from mind_tui.clients.catalogue import all_clients
from mind_tui.clients.settings import ClientSettings
from mind_tui.config import Config
from mind_tui.errors import MindError
from mind_tui.language.display import count
from mind_tui.wire import control
from mind_tui.wire.control import DaemonStatus

if TYPE_CHECKING:
    from mind_tui.mind import Mind

DRIFTED = "The client's format may have changed. Upgrade Mind, or report the client's version."


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILURE = "failure"


@dataclass(frozen=True, slots=True)
class HealthFinding:
    subject: str
    level: Level
    detail: str
    remedy: str | None = None


@dataclass(frozen=True, slots=True)
class ClientHealth:
    client: str
    installed: bool
    connected: bool
    trusted: bool | None
    """None when it is not connected, or does not ask the user to approve hooks."""
    last_event: float | None
    """When one of its hooks last ran."""
    problem: str | None = None
    remedy: str | None = None


@dataclass(frozen=True, slots=True)
class Glance:
    daemon: DaemonStatus
    clients: tuple[ClientHealth, ...]
    hook_failures: tuple[HookFailure, ...]
    """Those of the last day, oldest first."""
    spooled: int
    paused: tuple[str, ...]
    """`capture`, `injection`, or either with where it is paused."""
    problems: tuple[str, ...]
    """Whatever needs the person, a sentence each. `mind doctor` has the remedies."""

    @property
    def connected(self) -> tuple[ClientHealth, ...]:
        return tuple(client for client in self.clients if client.connected)

    @property
    def line(self) -> str:
        """Such as `claude-code, codex · daemon and model`, the most pressing part first."""
        daemon = "daemon and model" if self.daemon.semantic else "daemon"
        parts = (
            self.problems and count(len(self.problems), "problem"),
            self.paused and f"paused: {', '.join(self.paused)}",
            ", ".join(client.client for client in self.connected) or "no client connected",
            daemon if self.daemon.running else "no daemon",
        )
        return " · ".join(part for part in parts if part)


def glance(mind: "Mind") -> Glance:
    """Reads a few small files and asks the daemon, for at most a second. Never raises."""
    home, problems = str(mind.home), []
    log = HookLog(home)
    daemon = control.status(home, timeout=1.0)
    clients = tuple(client_health(c, log, os.environ) for c in all_clients(os.environ))
    failures = tuple(log.failures(time.time()))
    try:
        config = configuration.load(home)
    except MindError as error:
        config = mind.config
        problems.append(str(error))
    problems += [f"{c.client}: {c.problem}" for c in clients if c.problem and c.connected]
    problems += [daemon.problem] if daemon.problem else []
    if failures:
        hooks = "A hook" if len(failures) == 1 else f"{len(failures)} hooks"
        problems.append(f"{hooks} failed in the last day. Latest: {failures[-1].message}")
    return Glance(daemon, clients, failures, Spool(home).pending(), pauses(config), tuple(problems))


def pauses(config: Config, most: int = 1) -> tuple[str, ...]:
    """Such as `capture and injection in ~/clients`. More than `most` places are only counted."""

    def listed(places: list[str]) -> str:
        return ", ".join(places) if len(places) <= most else f"{len(places)} places"

    names: dict[str, list[str]] = {}
    for switch, name in (("capture", "capture"), ("inject", "injection")):
        off, on = (pause.places(config, switch, value) for value in (False, True))
        but = f" except {listed(on)}" if on and switch not in config.environment else ""
        if not getattr(config, switch):
            names.setdefault(but, []).append(name)
        elif off and switch not in config.environment:
            names.setdefault(f" in {listed(off)}{but}", []).append(name)
    return tuple(" and ".join(switches) + where for where, switches in names.items())


def client_health(
    client: ClientSettings, log: HookLog, environment: Mapping[str, str]
) -> ClientHealth:
    connected, trusted = False, None
    problem: tuple[str, str] | None = None
    try:
        with connect.understanding(file := client.hooks):
            programs = file.programs(text := connect.text_of(connect.read(file.path)))
            setting, present = file.blocking_setting(text), file.commands(text)
        if connected := bool(programs):
            trusted = _approved(client, text)
        lacking = [entry.event for entry in file.hooks if entry.event not in present]
        if missing := [p for p in programs if os.path.isabs(p) and not os.access(p, os.X_OK)]:
            problem = f"Its hooks run {missing[0]}, which is gone.", reconnect(client)
        elif connected and (mistake := connect.mistaken_identity(client, environment)):
            problem = mistake, f"Run `mind disconnect {client.name}`."
        elif connected and setting:
            problem = f"Hooks are off: {setting}.", f"Remove that from {file.path}."
        elif connected and lacking:
            problem = f"It lacks Mind's hooks for {', '.join(lacking)}.", reconnect(client)
        elif trusted is False:
            problem = "Its hooks are not trusted yet.", client.next_step
        elif connected and (unread := UnreadablePayloads(log.home, client.name).complaint()):
            problem = unread, DRIFTED
    except MindError as error:
        problem = str(error), "Mend that file."
    installed, seen = connect.is_installed(client, environment), log.last_seen(client.name)
    return ClientHealth(client.name, installed, connected, trusted, seen, *problem or ())


def _approved(client: ClientSettings, hooks_text: str) -> bool | None:
    if client.name != "codex":
        return None
    from mind_tui.clients.codex.trust import approvals_on_file

    hooks, config = client.files
    with connect.understanding(config):
        return approvals_on_file(hooks.path, hooks_text, connect.text_of(connect.read(config.path)))


def reconnect(client: ClientSettings) -> str:
    return f"Run `mind connect {client.name}`."
