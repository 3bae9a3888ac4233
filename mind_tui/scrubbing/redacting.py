"""Redacting what is already stored, when the rules have improved. A kill loses nothing."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

from filelock import Timeout

from mind_tui.capture.excerpts import identifier, masked_path
from mind_tui.capture.spool import Spool
from mind_tui.config import Config
from mind_tui.errors import StoreError
from mind_tui.redaction import MARK
from mind_tui.scrubbing import residue
from mind_tui.scrubbing.notices import RedactionNotices
from mind_tui.store import maintenance, text_columns, write_lock
from mind_tui.store.database import Store
from mind_tui.store.erasure_state import ErasureState
from mind_tui.store.redacting import RedactedRow, Redaction, RedactionRules


def catch_up(store: Store, config: Config) -> None:
    """Do what an upgrade, or an erasure that was cut short, has left to do."""
    state, turn = ErasureState(store), residue.turn(config.home)
    # Whoever waits here would otherwise read secrets. Unused bytes are worth no wait.
    with suppress(Timeout), turn.acquire(timeout=-1 if state.needs_redaction else 0):
        if state.needs_redaction:
            _redact_home(store, config)
        elif state.has_residue:
            residue.clear(store, config, timeout=0.5)


def redact_home(store: Store, config: Config) -> None:
    with residue.turn(config.home):
        _redact_home(store, config)


def redact_rows(
    store: Store,
    rules: RedactionRules | None = None,
    note: Callable[[RedactedRow], None] | None = None,
) -> None:
    """`note` hears of each changed row, inside its transaction."""
    redaction = Redaction(store, rules or _rules())

    def rewrite(unit: list[text_columns.TextRow]) -> None:
        for row in unit:
            if redaction.apply(row) and note:
                note(redaction.describe(row))
            residue.follow(store, row)

    write_lock.in_short_transactions(store, redaction.traces())
    write_lock.in_short_transactions(store, (partial(rewrite, unit) for unit in redaction.units()))


def _redact_home(store: Store, config: Config) -> None:
    if not maintenance.is_readable(store):
        raise StoreError(f"{store.path} is damaged. Run `mind doctor` for a remedy.")
    state, news, rules = ErasureState(store), RedactionNotices.of(store), _rules()

    def note(row: RedactedRow) -> None:
        news.add(row.kind, row.id)
        news.keep(store)

    Spool(config.home).drain(store, config)
    state.note_residue(True)
    redact_rows(store, rules, note)
    residue.clean_files(store, config, rules.apply)
    news.remarks += residue.clean_backups(config.home, partial(redact_rows, rules=rules))
    news.remarks += residue.clear(store, config)
    with store.writing():
        news.keep(store)
        state.note_redacted()


def _rules() -> RedactionRules:
    return RedactionRules(lru_cache(4096)(identifier), lru_cache(4096)(_masked))


def _masked(key: str) -> str:
    """A stand-in stays as it is: it is what the real folder comes to at every look-up."""
    return key if MARK in key and re.search(r"-[0-9a-f]{8}$", key) else masked_path(key)
