"""Rebuilding whatever Mind can make again, and redacting what is stored once more."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mind_tui import config as configuration
from mind_tui.admin.doctor import START_AFRESH
from mind_tui.capture.hook_log import HookLog
from mind_tui.config import Config
from mind_tui.embedding.model_cache import CachedModel
from mind_tui.errors import MindError, StoreBusy, StoreError
from mind_tui.mind import Mind
from mind_tui.scrubbing.redacting import redact_home
from mind_tui.store import maintenance
from mind_tui.store.database import FILE, Store
from mind_tui.store.migrations.upgrade import BACKUPS
from mind_tui.wire import control, launch


def rebuild(home: str) -> list[str]:
    """What was done, a line each."""
    config, done = configuration.load(home), []
    try:
        with _without_daemon(home):
            if (model := CachedModel.of(config.model)).is_damaged():
                model.discard()
                done.append("Removed the damaged model. It is compiled again at its next use.")
            if (config.home / FILE).exists():
                done += _rebuild_store(config)
                done += _redact(config)
            HookLog(home).clear()
    except StoreBusy:
        raise MindError(
            "The store is in use. Close the console and your clients, and retry."
        ) from None
    except StoreError as error:
        cause = str(error).removesuffix(" Run `mind doctor` for a remedy.")
        raise MindError(f"{cause} {START_AFRESH}" if "damaged" in cause else cause) from None
    except OSError as error:
        raise MindError(f"Cannot repair {home}: {error.strerror}.") from None
    return done


def _rebuild_store(config: Config) -> list[str]:
    with Mind(Store(config.home), config) as mind:
        if maintenance.damage(mind.store) is None:
            with suppress(
                StoreError
            ):  # damage within the word index, which SQLite's check does not read
                return [_reindex(mind)]
    kept = Path(config.home, BACKUPS, time.strftime("damaged-%Y%m%d-%H%M%S.db"))
    maintenance.rewrite(config.home / FILE, kept)
    with Mind(Store(config.home), config) as mind:
        return [f"Rewrote the store with nothing lost. The old file is {kept}.", _reindex(mind)]


def _redact(config: Config) -> list[str]:
    with Mind(Store(config.home), config) as mind:
        redact_home(mind.store, config)
        return mind.news() or ["Found no secret in what is stored."]


def _reindex(mind: Mind) -> str:
    return f"Indexed {mind.recall.rebuild():,} memories again. Vectors follow in the background."


@contextmanager
def _without_daemon(home: str) -> Iterator[None]:
    """Holding its lock keeps a hook from starting the next one meanwhile."""
    deadline = time.monotonic() + control.START_TIMEOUT
    while (lock := launch.take_lock(home)) is None:
        if time.monotonic() > deadline:
            raise MindError("Another repair is under way.")
        control.stop(home)
        time.sleep(0.02)
    try:
        yield
    finally:
        os.close(lock)
