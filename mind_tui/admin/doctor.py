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
from mind_tui import home as homes
from mind_tui.admin.client_checks import check_up
from mind_tui.admin.health import ClientHealth, HealthFinding, Level, pauses
from mind_tui.admin.projects import merge_offers
from mind_tui.capture.hook_log import HookFailure, HookLog
from mind_tui.capture.spool import Spool
from mind_tui.clients.catalogue import all_clients
from mind_tui.config import Config
from mind_tui.embedding.embedder import absence
from mind_tui.embedding.model_cache import CachedModel
from mind_tui.errors import MindError, StoreBusy
from mind_tui.language.display import ago, count
from mind_tui.mind import Mind
from mind_tui.repository import locate
from mind_tui.society.loading import BUILT_IN, society_files
from mind_tui.store import maintenance
from mind_tui.store.database import FILE, Store
from mind_tui.store.engine import UnfitSqlite, require_sqlite
from mind_tui.wire import control
from mind_tui.wire.control import DaemonStatus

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
    findings: tuple[HealthFinding, ...]
    clients: tuple[ClientHealth, ...]
    daemon: DaemonStatus
    hook_failures: tuple[HookFailure, ...]

    @property
    def failures(self) -> tuple[HealthFinding, ...]:
        return tuple(finding for finding in self.findings if finding.level is Level.FAILURE)


def diagnose(home: str | Path, environment: Mapping[str, str] = os.environ) -> Diagnosis:
    """Reads the whole store, starts the daemon and runs hooks, for some seconds. Never raises."""
    home, now, findings = Path(home), time.time(), []
    try:
        config = configuration.load(home, environment)
    except MindError as error:
        config = Config(home)
        with contextlib.suppress(MindError):  # the variables still count, unless they are the fault
            config = replace(configuration.load(os.devnull, environment), home=home)
        findings.append(
            HealthFinding("config", Level.FAILURE, str(error), "Hooks do nothing until then.")
        )
    if paused := pauses(config, most=20):
        detail = f"Paused: {'; '.join(paused)}."
        findings.append(
            HealthFinding("config", Level.WARNING, detail, "`mind resume` ends a pause.")
        )
    findings += _store(config)
    # Hooks would reach another store than the demo's, and nothing works after a failure.
    is_live = home == Path(homes.folder()) and all(f.level is not Level.FAILURE for f in findings)
    daemon, verdict = _daemon(config, start=is_live)
    findings += [verdict, _model(daemon, config), *_society(home)]
    log, clients = HookLog(home), []
    for client in all_clients(environment):
        health, verdict = check_up(client, log, environment, now, tried=is_live)
        clients.append(health)
        findings.append(verdict)
    if seen := log.last_seen("vscode"):
        detail = f"VS Code runs Claude Code's hooks; last event {ago(seen, now)}."
        findings.append(HealthFinding("vscode", Level.OK, detail))
    failures = tuple(log.failures(now))
    return Diagnosis((*findings, *_hooks(failures, now)), tuple(clients), daemon, failures)


def _store(config: Config) -> Iterator[HealthFinding]:
    try:
        require_sqlite()
    except UnfitSqlite as error:
        yield HealthFinding("store", Level.FAILURE, str(error))
        return
    home, path, spool = config.home, config.home / FILE, Spool(config.home)
    nearest = next(folder for folder in (home, *home.parents) if os.path.exists(folder))
    if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)):
        detail = f"{nearest} is read-only or not a folder, so nothing can be recorded."
        yield HealthFinding("store", Level.FAILURE, detail, "Make it writable, or set MIND_HOME.")
        return
    if (free := shutil.disk_usage(nearest).free) < LITTLE_SPACE:
        detail = f"The disk that holds {home} is full or nearly so: {free >> 10:,} KB free."
        yield HealthFinding("disk", Level.WARNING, detail, "Free some space.")
    if os.path.lexists(path) or spool.pending():
        yield from _opened(config, path, spool)
    else:
        yield HealthFinding("store", Level.OK, f"None yet. It will be {path}.")
    if waiting := spool.pending():
        detail = f"{count(waiting, 'event')} from hooks could not be stored yet."
        yield HealthFinding(
            "spool", Level.WARNING, detail, "They go in once the store can be written."
        )


def _opened(config: Config, path: Path, spool: Spool) -> Iterator[HealthFinding]:
    try:
        with Mind(Store(config.home, busy_timeout=2.0), config) as mind:
            if fault := _fault(mind, path):
                yield HealthFinding("store", Level.FAILURE, *fault)
                return
            spool.drain(mind.store, config)
            yield HealthFinding(
                "store", Level.OK, f"{path} is whole, {path.stat().st_size / 1e6:.1f} MB."
            )
            for offer in merge_offers(mind.store):
                yield HealthFinding("projects", Level.WARNING, *offer)
            for problem in mind.learner.problems():
                remedy = (
                    "Its work waits. `mind consolidate` tries again; for history, `mind extract`."
                )
                yield HealthFinding("learning", Level.WARNING, problem, remedy)
    except StoreBusy:
        detail = f"Another process has been holding {path} for writing."
        yield HealthFinding(
            "store", Level.WARNING, detail, "Let it finish. Hooks lose nothing meanwhile."
        )
    except (MindError, OSError) as error:
        detail = str(error).removesuffix(" Run `mind doctor` for a remedy.")
        remedy = START_AFRESH if "damaged" in detail else f"Check that you can write to {path}."
        yield HealthFinding("store", Level.FAILURE, detail, remedy)


def _fault(mind: Mind, path: Path) -> tuple[str, str] | None:
    if found := maintenance.damage(mind.store):
        detail = f"{path} is damaged ({found}) and was left as it is."
        return detail, f"{REPAIR} If it cannot: {START_AFRESH}"
    if not os.access(path, os.W_OK):
        return f"{path} is read-only.", "Make it writable."
    if not mind.recall.is_sound():
        return "The search index is damaged.", REPAIR
    return None


def _daemon(config: Config, *, start: bool) -> tuple[DaemonStatus, HealthFinding]:
    daemon = control.status(home := str(config.home))
    if start and config.daemon and not (daemon.running or daemon.problem):
        try:
            daemon = control.wake(home)
        except MindError as error:
            remedy = "Hooks work alone meanwhile: slower, by words only, and making no cards."
            return daemon, HealthFinding(
                "daemon", Level.WARNING, f"It cannot start. {error}", remedy
            )
    return daemon, _verdict_on(daemon, config)


def _verdict_on(daemon: DaemonStatus, config: Config) -> HealthFinding:
    if daemon.running and daemon.problem:
        remedy = f"See {control.log_path(str(config.home))}."
        return HealthFinding("daemon", Level.WARNING, daemon.problem, remedy)
    if daemon.running:
        return HealthFinding("daemon", Level.OK, f"Running as process {daemon.pid}.")
    if daemon.problem:
        remedy = "Run `mind daemon stop`. The next hook starts a new one."
        return HealthFinding("daemon", Level.WARNING, f"It hangs. {daemon.problem}", remedy)
    if not config.daemon:
        detail = "Switched off. Cards are made when you run `mind` or `mind consolidate`."
        return HealthFinding("daemon", Level.OK, detail)
    return HealthFinding("daemon", Level.OK, "Not running. The next hook starts it.")


def _model(daemon: DaemonStatus, config: Config) -> HealthFinding:
    if not config.semantic:
        return HealthFinding("model", Level.OK, "Switched off. Search uses words alone.")
    model = CachedModel.of(config.model)
    if not daemon.semantic and (absent := absence(model)):
        remedy = "Install Mind where they run, or `mind config set semantic off`."
        return HealthFinding("model", Level.WARNING, f"Words alone search: {absent}.", remedy)
    manifest, state = model.manifest(), daemon.model_state or ""
    if daemon.semantic and manifest and manifest.fallback:
        detail = f"{model.name} answers slowly, since it could not be compiled: {manifest.fallback}"
        return HealthFinding("model", Level.WARNING, detail, "Choose another with `mind config`.")
    if daemon.semantic:
        return HealthFinding("model", Level.OK, f"{daemon.model} answers.")
    if state.startswith("model unavailable"):
        remedy = "Check the network and the `model` setting, then run `mind daemon start`."
        return HealthFinding("model", Level.WARNING, f"Words alone search; {state}", remedy)
    if manifest is None:
        detail = f"{model.name}: {model.progress() or 'not downloaded yet'}. Words alone search."
        return HealthFinding(
            "model", Level.OK, detail, "`mind daemon start` fetches it in the background."
        )
    if model.is_damaged():
        return HealthFinding(
            "model", Level.WARNING, f"The files in {model.folder} are damaged.", REPAIR
        )
    return HealthFinding("model", Level.OK, f"{model.name} is ready for the daemon to load.")


def _society(home: Path) -> Iterator[HealthFinding]:
    files = society_files(home, locate(os.curdir).root)
    if files == [BUILT_IN]:
        return
    from mind_tui.society.check import check  # only a person's own file is worth loading pydantic

    checked = check(files)
    if checked.society is None:
        remedy = "The built-in society is used. `mind society check` lists every mistake."
        yield HealthFinding("society", Level.WARNING, str(checked.problems[0]), remedy)


def _hooks(failures: tuple[HookFailure, ...], now: float) -> Iterator[HealthFinding]:
    if not failures:
        yield HealthFinding("hooks", Level.OK, "No errors in the last day.")
    counts = Counter((f.client, f.message) for f in failures)
    latest = {(f.client, f.message): f for f in failures}
    for key, failure in sorted(latest.items(), key=lambda pair: -pair[1].time)[:8]:
        when = f"{counts[key]} times, last " * (counts[key] > 1) + ago(failure.time, now)
        detail = f"{failure.client or 'no client named'}, {when}: {failure.message}"
        yield HealthFinding("hooks", Level.WARNING, detail, HOOK_REMEDIES.get(failure.kind))
