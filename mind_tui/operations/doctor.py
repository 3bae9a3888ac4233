"""A thorough look at the store, daemon, model and clients, with a remedy for each fault."""

import contextlib
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mind_tui import config as configuration
from mind_tui.capture.spool import Spool
from mind_tui.clients.catalogue import all_clients
from mind_tui.clients.codex.trust import listed_hooks
from mind_tui.clients.settings import ClientSettings
from mind_tui.config import Config
from mind_tui.domain.durations import DAY, HOUR, MINUTE
from mind_tui.errors import MindError, StoreBusy
from mind_tui.language.model_cache import CachedModel
from mind_tui.mind import Mind
from mind_tui.operations import connect, daemon_control
from mind_tui.operations.daemon_control import DaemonStatus
from mind_tui.operations.health import ClientHealth, Finding, Level, client_health, pauses
from mind_tui.operations.hook_log import HookFailure, HookLog
from mind_tui.repository import locate
from mind_tui.society.check import check
from mind_tui.society.loading import society_files
from mind_tui.store import integrity
from mind_tui.store.database import FILE, Store

LITTLE_SPACE = 20 * 1024 * 1024
REPAIR = "Run `mind doctor --repair`."
START_AFRESH = (
    "Keep the file: move it out of Mind's home, with its -wal and -shm. Then restore a backup or "
    "an export with `mind import FILE`, or read your transcripts again with `mind import`."
)
HOOK_REMEDIES = {
    "call": "Mend any setting named here. `mind connect` rewrites a hook's command.",
    "daemon": "The hook did the work itself. If it goes on, run `mind daemon stop`.",
    "store": "Events wait in the spool while the store cannot take them; see the store's line.",
    "deadline": "The client went on without Mind. On a slow machine, set MIND_HOOK_TIMEOUT=2.",
    "crash": "This is a bug in Mind. Please report this line.",
}


@dataclass(frozen=True, slots=True)
class Diagnosis:
    findings: tuple[Finding, ...]
    clients: tuple[ClientHealth, ...]
    daemon: DaemonStatus
    hook_failures: tuple[HookFailure, ...]

    @property
    def failures(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.level is Level.FAILURE)


def diagnose(home: str | Path, environment: Mapping[str, str] = os.environ) -> Diagnosis:
    """Reads the whole store and may start Codex to ask it, so it can take seconds. Never raises."""
    home, now, findings = Path(home), time.time(), []
    try:
        config = configuration.load(home, environment)
    except MindError as error:
        config = Config(home)
        with contextlib.suppress(MindError):  # the variables still count, unless they are the fault
            config = replace(configuration.load(os.devnull, environment), home=home)
        findings.append(
            Finding("config", Level.FAILURE, str(error), "Hooks do nothing until then.")
        )
    if paused := pauses(config, most=20):
        detail = f"Paused: {'; '.join(paused)}."
        findings.append(Finding("config", Level.WARNING, detail, "`mind resume` ends a pause."))
    daemon = daemon_control.status(str(home))
    findings += [*_store(config), _daemon(daemon, config), _model(daemon, config)]
    findings += _society(home)
    log, clients = HookLog(home), []
    for client in all_clients(environment):
        health = _examined(client, client_health(client, log, environment), environment)
        clients.append(health)
        findings.append(_client(health, now))
    failures = tuple(log.failures(now))
    return Diagnosis((*findings, *_hooks(failures, now)), tuple(clients), daemon, failures)


def ago(seconds: float) -> str:
    for unit, length in (("day", DAY), ("hour", HOUR), ("minute", MINUTE)):
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"


def _store(config: Config) -> Iterator[Finding]:
    home, path, spool = config.home, config.home / FILE, Spool(config.home)
    nearest = next(folder for folder in (home, *home.parents) if os.path.exists(folder))
    if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)):
        detail = f"{nearest} is read-only or not a folder, so nothing can be recorded."
        yield Finding("store", Level.FAILURE, detail, "Make it writable, or set MIND_HOME.")
        return
    if (free := shutil.disk_usage(nearest).free) < LITTLE_SPACE:
        detail = f"The disk that holds {home} is full or nearly so: {free >> 10:,} KB free."
        yield Finding("disk", Level.WARNING, detail, "Free some space.")
    if os.path.lexists(path) or spool.pending():
        yield from _opened(config, path, spool)
    else:
        yield Finding("store", Level.OK, f"None yet. It will be {path}.")
    if waiting := spool.pending():
        detail = f"{waiting} event{'s' * (waiting > 1)} from hooks could not be stored yet."
        yield Finding("spool", Level.WARNING, detail, "They go in once the store can be written.")


def _opened(config: Config, path: Path, spool: Spool) -> Iterator[Finding]:
    try:
        with Mind(Store(config.home, busy_timeout=2.0), config) as mind:
            if fault := _fault(mind, path):
                yield Finding("store", Level.FAILURE, *fault)
                return
            spool.drain(mind.store, config)
            yield Finding(
                "store", Level.OK, f"{path} is whole, {path.stat().st_size / 1e6:.1f} MB."
            )
            for problem in mind.learner.problems():
                remedy = (
                    "Its work waits. `mind consolidate` tries again; for history, `mind extract`."
                )
                yield Finding("learning", Level.WARNING, problem, remedy)
    except StoreBusy:
        detail = f"Another process has been holding {path} for writing."
        yield Finding(
            "store", Level.WARNING, detail, "Let it finish. Hooks lose nothing meanwhile."
        )
    except (MindError, OSError) as error:
        detail = str(error).removesuffix(" Run `mind doctor` for a remedy.")
        remedy = START_AFRESH if "damaged" in detail else f"Check that you can write to {path}."
        yield Finding("store", Level.FAILURE, detail, remedy)


def _fault(mind: Mind, path: Path) -> tuple[str, str] | None:
    if found := integrity.damage(mind.store):
        detail = f"{path} is damaged ({found}) and was left as it is."
        return detail, f"{REPAIR} If it cannot: {START_AFRESH}"
    if not os.access(path, os.W_OK):
        return f"{path} is read-only.", "Make it writable."
    if not mind.recall.is_sound():
        return "The search index is damaged.", REPAIR
    return None


def _daemon(daemon: DaemonStatus, config: Config) -> Finding:
    if daemon.running and daemon.problem:
        remedy = f"See {daemon_control.log_path(str(config.home))}."
        return Finding("daemon", Level.WARNING, daemon.problem, remedy)
    if daemon.running:
        return Finding("daemon", Level.OK, f"Running as process {daemon.pid}.")
    if daemon.problem:
        remedy = "Run `mind daemon stop`. The next hook starts a new one."
        return Finding("daemon", Level.WARNING, f"It hangs. {daemon.problem}", remedy)
    if not config.daemon:
        detail = "Switched off. Cards are made when you run `mind` or `mind consolidate`."
        return Finding("daemon", Level.OK, detail)
    return Finding("daemon", Level.OK, "Not running. The next hook starts it.")


def _model(daemon: DaemonStatus, config: Config) -> Finding:
    if not config.semantic:
        return Finding("model", Level.OK, "Switched off. Search uses words alone.")
    model = CachedModel.of(config.model)
    manifest, state = model.manifest(), daemon.model_state or ""
    if daemon.semantic and manifest and manifest.fallback:
        detail = f"{model.name} answers slowly, since it could not be compiled: {manifest.fallback}"
        return Finding("model", Level.WARNING, detail, "Choose another with `mind config`.")
    if daemon.semantic:
        return Finding("model", Level.OK, f"{daemon.model} answers.")
    if state.startswith("model unavailable"):
        remedy = "Check the network and the `model` setting, then run `mind daemon start`."
        return Finding("model", Level.WARNING, f"Words alone search; {state}", remedy)
    if manifest is None:
        detail = f"{model.name}: {model.progress() or 'not downloaded yet'}. Words alone search."
        return Finding(
            "model", Level.OK, detail, "`mind daemon start` fetches it in the background."
        )
    if model.is_damaged():
        return Finding("model", Level.WARNING, f"The files in {model.folder} are damaged.", REPAIR)
    return Finding("model", Level.OK, f"{model.name} is ready for the daemon to load.")


def _society(home: Path) -> Iterator[Finding]:
    checked = check(society_files(home, locate(os.curdir).root))
    if checked.society is None:
        remedy = "The built-in society is used. `mind society check` lists every mistake."
        yield Finding("society", Level.WARNING, str(checked.problems[0]), remedy)


def _examined(
    client: ClientSettings, health: ClientHealth, environment: Mapping[str, str]
) -> ClientHealth:
    """What a glance has no time for: the client's other files, and Codex's own word on trust."""
    if not health.connected or health.problem:
        return health
    reconnect = f"Run `mind connect {client.name}`."
    try:
        for file in client.files[1:]:
            with connect.understanding(file):
                text = connect.text_of(connect.read(file.path))
                if hindrance := file.hindrance(text):
                    remedy = f"Remove that from {file.path}."
                    return replace(health, problem=f"Hooks are off: {hindrance}.", remedy=remedy)
                if not file.programs(text):
                    return replace(health, problem="It has no MCP entry.", remedy=reconnect)
    except MindError as error:
        return replace(health, problem=str(error), remedy="Mend that file.")
    if health.trusted and (program := connect.executable_of(client, environment)):
        listed = listed_hooks(program, client.folder, environment)
        if any(hook.get("trustStatus") in ("untrusted", "modified") for hook in listed):
            problem = "Its hooks have changed since they were trusted."
            return replace(health, trusted=False, problem=problem, remedy=client.next_step)
    return health


def _client(health: ClientHealth, now: float) -> Finding:
    name = health.client
    last = f"last event {ago(now - health.last_event)}" if health.last_event else "no event yet"
    if health.problem:
        state = f"Connected, {last}. " * health.connected
        return Finding(name, Level.WARNING, state + health.problem, health.remedy)
    if health.connected:
        return Finding(name, Level.OK, f"Connected, {'trusted, ' * bool(health.trusted)}{last}.")
    if health.last_event:  # from a project's own settings, or from before disconnecting
        return Finding(name, Level.OK, f"Not connected; {last}.", f"Run `mind connect {name}`.")
    if health.installed:
        return Finding(name, Level.OK, "Not connected.", f"Run `mind connect {name}`.")
    return Finding(name, Level.OK, "Not installed.")


def _hooks(failures: tuple[HookFailure, ...], now: float) -> Iterator[Finding]:
    if not failures:
        yield Finding("hooks", Level.OK, "No errors in the last day.")
    counts = Counter((f.client, f.message) for f in failures)
    latest = {(f.client, f.message): f for f in failures}
    for key, failure in sorted(latest.items(), key=lambda pair: -pair[1].time)[:8]:
        when = f"{counts[key]} times, last " * (counts[key] > 1) + ago(now - failure.time)
        detail = f"{failure.client or 'no client named'}, {when}: {failure.message}"
        yield Finding("hooks", Level.WARNING, detail, HOOK_REMEDIES.get(failure.kind))
