"""Restoring an export or a backup into an empty store."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from mind_tui.beliefs.authority import require_person
from mind_tui.clients.records import decompressed
from mind_tui.domain.items import Actor
from mind_tui.errors import MindError
from mind_tui.files.text import json_lines
from mind_tui.language.display import count
from mind_tui.mind import Mind
from mind_tui.scrubbing.redacting import redact_rows
from mind_tui.store import transfer
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.totals import store_totals
from mind_tui.transfer.export import EXPORT_FORMAT, MARK
from mind_tui.transfer.importing.job import FileResult, Format, ImportJob, Sample


def _is_export(sample: Sample) -> bool:
    return MARK in sample.opening and bool(sample.records) and MARK in sample.records[0]


def _is_backup(sample: Sample) -> bool:
    with sample.path.open("rb") as file:
        return sample.named and file.read(len(transfer.SQLITE_HEADER)) == transfer.SQLITE_HEADER


def _restore_export(job: ImportJob) -> FileResult:
    reader = _ExportReader(job)
    return _restore(
        job.mind,
        job.actor,
        lambda: transfer.staged(job.mind.home, reader.header(), reader.tables()),
    )


def _restore_backup(job: ImportJob) -> FileResult:
    return _restore(job.mind, job.actor, lambda: transfer.staged_copy(job.mind.home, job.path))


def _restore(
    mind: Mind, actor: Actor, stage: Callable[[], AbstractContextManager[Store]]
) -> FileResult:
    require_person(actor, "restore a store")
    transfer.require_empty(mind.store)
    with stage() as source:
        try:
            Items(source).require_readable()
        except ValueError as error:
            raise MindError(f"an item in it cannot be read ({error})") from None
        redact_rows(source)
        transfer.replace_contents(mind.store, source)
    mind.recall.rebuild()
    mind.skills.sync_files()
    found = store_totals(mind.store)
    note = (
        f"restored {count(found.beliefs, 'belief')}, {count(found.skills, 'skill')} and "
        f"{count(found.episodes, 'episode')}; checks and guards need approval again"
    )
    return FileResult(events=found.events, note=note, final=True)


class _ExportReader:
    """Unlike a transcript, an export is restored whole or not at all: no line is skipped."""

    def __init__(self, job: ImportJob) -> None:
        self._values = self._read(job)
        self._ahead: Any = None
        self._rows = 0

    def header(self) -> int:
        header = next(self._values)
        version, store_format = (header.get(key) for key in (MARK, "store_format"))
        if not isinstance(version, int) or not isinstance(store_format, int) or store_format < 1:
            raise MindError("its header does not give its format")
        if version > EXPORT_FORMAT:
            raise MindError(f"it is export format {version}, which needs a newer Mind")
        return store_format

    def tables(self) -> Iterator[transfer.TableRows]:
        self._ahead = next(self._values, None)
        while isinstance(start := self._ahead, dict) and isinstance(start.get("columns"), list):
            yield transfer.TableRows(
                str(start.get("table")), [*map(str, start["columns"])], self._body()
            )
        if not isinstance(self._ahead, dict) or self._ahead.get("rows") != self._rows:
            raise MindError("the export is incomplete: rows are missing. Nothing was restored")

    def _body(self) -> Iterator[list[Any]]:
        self._ahead = None
        for value in self._values:
            if not isinstance(value, list):
                self._ahead = value
                return
            self._rows += 1
            yield value

    @staticmethod
    def _read(job: ImportJob) -> Iterator[Any]:
        with job.path.open("rb") as raw, decompressed(raw) as data:
            for number, (line, encoding) in enumerate(json_lines(data), 1):
                try:
                    if encoding != "utf-8":  # Mind wrote it, so a stray byte is damage
                        raise ValueError(encoding)
                    if line.strip():
                        yield json.loads(line)
                except (ValueError, RecursionError):
                    raise MindError(f"line {number} is damaged. Nothing was restored") from None
                if number % 5000 == 0:
                    job.advance(raw.tell())


EXPORTS = Format("Mind export", _is_export, _restore_export)
BACKUP_FILES = Format("Mind backup", _is_backup, _restore_backup)
