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
from mind_tui.store import integrity, prose
from mind_tui.store.database import Store
from mind_tui.store.owed import Owed
from mind_tui.store.redacting import Redaction, Rules


def catch_up(store: Store, config: Config) -> None:
    """Do what an upgrade, or an erasure that was cut short, has left to do."""
    owed, turn = Owed(store), residue.turn(config.home)
    # Whoever waits here would otherwise read secrets. Unused bytes are worth no wait.
    with suppress(Timeout), turn.acquire(timeout=-1 if owed.redaction else 0):
        if owed.redaction:
            _redact_home(store, config)
        elif owed.residue:
            residue.clear(store, config, patience=0.5)


def redact_home(store: Store, config: Config) -> None:
    with residue.turn(config.home):
        _redact_home(store, config)


def redact_rows(
    store: Store, rules: Rules | None = None, note: Callable[[str, str | None], None] | None = None
) -> None:
    """`note` hears of each changed row, inside its transaction."""
    redaction = Redaction(store, rules or _rules())

    def rewrite(unit: list[prose.Row]) -> None:
        for row in unit:
            if redaction.apply(row) and note:
                note(*redaction.tally(row))
            residue.follow(store, row)

    prose.briefly(store, redaction.traces())
    prose.briefly(store, (partial(rewrite, unit) for unit in redaction.units()))


def _redact_home(store: Store, config: Config) -> None:
    if not integrity.is_readable(store):
        raise StoreError(f"{store.path} is damaged. Run `mind doctor` for a remedy.")
    owed, news, rules = Owed(store), RedactionNotices.of(store), _rules()

    def note(sort: str, short_id: str | None) -> None:
        news.add(sort, short_id)
        news.keep(store)

    Spool(config.home).drain(store, config)
    owed.note_residue(True)
    redact_rows(store, rules, note)
    residue.clean_files(store, config, rules.apply)
    news.remarks += residue.clean_backups(config.home, partial(redact_rows, rules=rules))
    news.remarks += residue.clear(store, config)
    with store.writing():
        news.keep(store)
        owed.note_redacted()


def _rules() -> Rules:
    return Rules(lru_cache(4096)(identifier), lru_cache(4096)(_masked))


def _masked(key: str) -> str:
    """A stand-in stays as it is: it is what the real folder comes to at every look-up."""
    return key if MARK in key and re.search(r"-[0-9a-f]{8}$", key) else masked_path(key)
