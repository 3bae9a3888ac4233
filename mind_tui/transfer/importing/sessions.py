"""The formats that hold sessions: the clients' transcripts and the event log."""

from collections.abc import Callable, Iterator
from pathlib import Path

from mind_tui.clients import event_log
from mind_tui.clients.claude_code import transcript as claude_code
from mind_tui.clients.codex import transcript as codex
from mind_tui.clients.cursor import transcript as cursor
from mind_tui.clients.fields import Record, mapping
from mind_tui.clients.gemini import transcript as gemini
from mind_tui.clients.records import Records
from mind_tui.domain.work import Event
from mind_tui.errors import MindError
from mind_tui.transfer.importing.job import FileResult, Format, ImportJob, Sample
from mind_tui.transfer.importing.walk import files_under

EDITION = 2
"""Raised when the readers find what they once missed, so that unchanged files are read again."""
_SUFFIXES = (".jsonl", ".jsonl.zst")
_EVENTS_PER_ADVANCE = 500


def _format(
    name: str,
    recognises: Callable[[Record], bool],
    read: Callable[[Records], Iterator[Event]],
    folders: Callable[[], list[Path]] = list,
    suffixes: tuple[str, ...] = _SUFFIXES,
) -> Format:
    return Format(
        name,
        recognises=lambda sample: any(map(recognises, sample.records)) and not is_qwens(sample),
        load=lambda job: _load(job, read),
        usual_files=lambda: [
            path for top in folders() for path in files_under(top) if path.name.endswith(suffixes)
        ],
        events=read,
    )


def _load(job: ImportJob, read: Callable[[Records], Iterator[Event]]) -> FileResult:
    records, seen = Records(job.path), 0

    def events() -> Iterator[Event]:
        nonlocal seen
        for seen, event in enumerate(read(records), 1):
            if seen % _EVENTS_PER_ADVANCE == 0:
                job.advance(records.position)
            yield event

    recorded = job.mind.capture.replay(
        events(),
        project=job.project,
        fallback=job.mind.folder,
        found_in=str(job.path.absolute().parent),
    )
    if read is event_log.read and not seen and records.first_problem:
        raise MindError(f"an event log with no usable line ({records.first_problem})")
    note = f"skipped {records.skipped:,} ({records.first_problem})" if records.first_problem else ""
    return FileResult(recorded.new, records.skipped, note, not recorded.withheld, recorded.withheld)


def is_qwens(sample: Sample) -> bool:
    """Claude Code's envelope around Gemini's messages."""
    return any(
        "uuid" in each and "parts" in mapping(each.get("message")) for each in sample.records
    )


SESSION_FORMATS = (
    _format("Claude Code", claude_code.recognises, claude_code.read, claude_code.usual_folders),
    _format("Codex", codex.recognises, codex.read, codex.usual_folders),
    _format("Cursor", cursor.recognises, cursor.read, cursor.usual_folders),
    _format(
        "Gemini CLI", gemini.recognises, gemini.read, gemini.usual_folders, (".jsonl", ".json")
    ),
    _format("event log", event_log.recognises, event_log.read),
)
