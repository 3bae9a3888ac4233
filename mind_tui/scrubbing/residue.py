"""Clears the copies that outlive an erased row: index entries, skill folders, logs and backups."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from mind_tui.beliefs.service import Beliefs
from mind_tui.capture.episodes import redescribe
from mind_tui.capture.spool import Spool
from mind_tui.config import Config
from mind_tui.domain.index import MemoryTable
from mind_tui.errors import MindError
from mind_tui.learning.command_evidence import CommandEvidence
from mind_tui.recall.search.indexing import Indexer
from mind_tui.skills.library import Skills
from mind_tui.store import maintenance, text_columns, transfer
from mind_tui.store.checks import CitedFiles
from mind_tui.store.database import Store
from mind_tui.store.erasure_state import ErasureState
from mind_tui.store.items import Items
from mind_tui.store.word_index import IndexBacklog, WordIndex
from mind_tui.store.write_lock import BRIEF, WriteThrottle

_AT_ONCE = 50
_BEING_COPIED = 60.0
"""Seconds for which an unfinished backup may still have a writer."""


def turn(home: Path) -> BaseFileLock:
    """One process erases at a time."""
    return FileLock(home / "erasing.lock", mode=0o600)


def clear(store: Store, config: Config, timeout: float = 10.0) -> list[str]:
    """Follows every erasure. Returns what the person should know."""
    throttle = WriteThrottle(BRIEF)
    for _ in _index_steps(store):
        throttle.pause_if_due()
    lines = Skills(store, config).sync_files()
    if cause := maintenance.compact(store, timeout):
        lines.append(
            f"Erased words may remain in unused parts of {store.path}, because {cause}. "
            "Mind tries again at its next use."
        )
    else:
        ErasureState(store).note_residue(False)
    return lines


def follow(store: Store, row: text_columns.TextRow) -> None:
    """In the transaction that rewrote the row: what is derived from it with no trigger's help."""
    if row.episode:
        redescribe(store, row.episode)
    for item in Items(store).many([row.number]) if row.is_item else ():
        CommandEvidence(store).index(item)
        cited = CitedFiles(store)
        files = cited.of_items([item.number]).get(item.number, {})
        cited.replace(item.number, {path: files[path] for path in files if path in item.text})


def clean_files(store: Store, config: Config, rewrite: text_columns.Rewrite) -> None:
    spool = Spool(config.home)
    spool.drain(store, config)
    spool.discard_unfinished()
    for path in (config.home / "logs").glob("*.log*"):
        # In place, because the daemon holds its log open.
        with suppress(FileNotFoundError), path.open("r+", errors="surrogateescape") as log:
            old = log.read().split("\n")
            if (new := [text_columns.within_json(line, rewrite) for line in old]) != old:
                log.seek(0)
                log.write("\n".join(new))
                log.truncate()


def clean_backups(home: Path, clean: Callable[[Store], object]) -> list[str]:
    """Returns a line for each that could not be cleaned."""
    lines = []
    for path in transfer.own_backups(home):
        try:
            if path.suffix != ".partial":
                with transfer.rewriting_backup(home, path) as store:
                    clean(store)
            elif time.time() - path.stat().st_mtime > _BEING_COPIED:
                path.unlink()
        except (MindError, OSError) as error:
            cause = str(error.strerror if isinstance(error, OSError) else error).rstrip(".")
            lines.append(f"{path} could not be cleaned ({cause}). Delete it if you can spare it.")
    return lines


def _index_steps(store: Store) -> Iterator[object]:
    backlog, indexer, subjects = (
        IndexBacklog(store),
        Indexer(store),
        Beliefs(store).duplicates.subjects,
    )
    for source in MemoryTable:
        while backlog.has_changes(source):
            yield indexer.index(source, _AT_ONCE)
    while subjects.due() and subjects.catch_up(_AT_ONCE):
        yield None
    yield from WordIndex(store).compact()
