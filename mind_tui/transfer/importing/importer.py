"""One run of `mind import`: each file goes to the first format that recognises it."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from mind_tui import __version__
from mind_tui.capture.projects import foresee
from mind_tui.config_tables import describe_key
from mind_tui.domain.items import HUMAN, Actor
from mind_tui.domain.work import Project
from mind_tui.errors import MindError, StoreError
from mind_tui.files.links import leads_to
from mind_tui.language.display import count
from mind_tui.mind import Mind
from mind_tui.repository import locate
from mind_tui.store.imports import Imports
from mind_tui.transfer.importing import lock
from mind_tui.transfer.importing.instructions import FILE, INSTRUCTIONS
from mind_tui.transfer.importing.job import FileResult, Format, ImportJob, Paused, Sample
from mind_tui.transfer.importing.restore import BACKUP_FILES, EXPORTS
from mind_tui.transfer.importing.sessions import EDITION, SESSION_FORMATS, is_qwens
from mind_tui.transfer.importing.team import TEAM_FILES
from mind_tui.transfer.importing.walk import (
    IgnoredCopies,
    files_under,
    instruction_files_of,
    is_expected,
    is_projects,
    is_subagents,
    outside_target,
    status_of,
)

READING = "Reading"
CONSOLIDATING = "Consolidating"
REPOSITORY = "This project"


@dataclass(frozen=True, slots=True)
class Found:
    """What one client keeps in its usual folders, or a repository for its clients."""

    name: str
    paths: tuple[Path, ...]
    size: int

    @property
    def sessions(self) -> int:
        return sum(not is_subagents(path) for path in self.paths) if self.is_history else 0

    @property
    def is_history(self) -> bool:
        return self.name not in (REPOSITORY, INSTRUCTIONS.name)


@dataclass(frozen=True, slots=True)
class ImportProgress:
    stage: str
    done: int
    total: int | None
    """Bytes while reading; unknown while consolidating."""


@dataclass(frozen=True, slots=True)
class FileNote:
    path: Path
    text: str


@dataclass(slots=True)
class LeftOut:
    """What one pause kept out."""

    pause: str
    events: int = 0
    files: int = 0
    """Instruction, memory, skill and team files."""

    def __str__(self) -> str:
        amounts = (
            count(n, unit) for n, unit in ((self.events, "event"), (self.files, "file")) if n
        )
        return f"Left out {' and '.join(amounts)}: capture is paused by {self.pause}."


@dataclass(slots=True)
class ImportReport:
    events: int = 0
    candidates: int = 0
    files: int = 0
    """Read, or known to be unchanged."""
    unchanged: int = 0
    skipped: int = 0
    notes: list[FileNote] = field(default_factory=list)
    passed_over: list[FileNote] = field(default_factory=list)
    """Files of another kind."""
    failed: list[FileNote] = field(default_factory=list)
    """Files that are missing, unreadable or damaged."""
    left_out: dict[str, LeftOut] = field(default_factory=dict)

    def kept_out_by(self, pause: str) -> LeftOut:
        return self.left_out.setdefault(pause, LeftOut(describe_key(pause)))


def destination(mind: Mind) -> Project:
    """The project of `--project`. If it is paused it gets nothing, so it is not recorded."""
    project = foresee(mind.store, mind.folder)
    return mind.own_project() if mind.config.on_request().for_project(project).capture else project


def discover() -> list[Found]:
    """What the clients keep in their usual folders. No file is opened."""
    return [_found(each.name, paths) for each in FORMATS if (paths := each.usual_files())]


def on_offer(folder: str) -> list[Found]:
    """What an import without paths would read in this folder."""
    usual = discover()
    taken = {path for found in usual for path in found.paths}
    own = [path for path in instruction_files_of(folder) if path not in taken]
    return [_found(REPOSITORY, own), *usual] if own else usual


def _found(name: str, paths: Sequence[Path]) -> Found:
    return Found(name, tuple(paths), sum(status_of(path)[0] for path in paths))


def import_paths(
    mind: Mind,
    paths: Sequence[Path] = (),
    *,
    project: Project | None = None,
    actor: Actor = HUMAN,
    progress: Callable[[ImportProgress], None] = lambda _: None,
    consolidate: bool = True,
) -> ImportReport:
    """Import files and folders, by default those `on_offer`. `progress` may raise, to stop.

    Cards are made as it goes. Comparing them, and embedding more than a few memories, is left to
    the daemon or to `mind consolidate`.
    """
    report, imports = ImportReport(), Imports(mind.store)
    items_before = imports.latest_item()
    reading = _read(mind, _gather(paths, mind.folder, report), project, actor, progress, report)
    if consolidate:
        from mind_tui.transfer.importing.consolidation import Consolidation

        consolidation = Consolidation(mind)
        with lock.announced(mind.home):
            for so_far in reading:
                consolidation.after_session(partial(progress, so_far))
            if report.files:
                consolidation.finish(partial(progress, ImportProgress(CONSOLIDATING, 0, None)))
    else:
        deque(reading, maxlen=0)
    report.candidates = imports.candidates_after(items_before)
    return report


def _read(
    mind: Mind,
    files: dict[Path, bool],
    project: Project | None,
    actor: Actor,
    progress: Callable[[ImportProgress], None],
    report: ImportReport,
) -> Iterator[ImportProgress]:
    """Pauses after each file that brought events."""
    sizes = {path: status_of(path)[0] for path in files}
    done, total = 0, sum(sizes.values())

    def advance(read: int) -> None:
        progress(ImportProgress(READING, min(done + read, total), total))

    for path, named in files.items():
        advance(0)
        events_before = report.events
        try:
            _import_file(ImportJob(mind, path, project, actor, advance), named, report)
        except StoreError:
            raise
        except Paused as pause:
            report.files += 1
            report.kept_out_by(str(pause)).files += 1
        except MindError as error:
            report.failed.append(FileNote(path, str(error)))
        except OSError as error:
            report.failed.append(FileNote(path, error.strerror or str(error)))
        done += sizes[path]
        if report.events > events_before:
            yield ImportProgress(READING, done, total)
    advance(0)


def _gather(paths: Sequence[Path], folder: str, report: ImportReport) -> dict[Path, bool]:
    """Each file once, with whether it was named itself."""

    def unreadable(error: OSError) -> None:
        report.failed.append(FileNote(Path(error.filename), error.strerror or "unreadable"))

    def stays(path: Path, root: str, *, is_wanted: bool) -> bool:
        if target := outside_target(path, root):
            remark = FileNote(path, f"it {leads_to(target)}; if you mean it, give that real path")
            (report.failed if is_wanted else report.passed_over).append(remark)
        return target is None

    here = locate(folder).root
    given = [Path(os.path.expanduser(path)) for path in paths]
    inside = [path for path in given if stays(path, here, is_wanted=True)]
    named = {path for path in inside if not os.path.isdir(path)}
    files = []
    for path in inside:
        if path in named:
            files.append(path)
            continue
        root, ignored = locate(path).root, IgnoredCopies(path)
        for file in files_under(path, unreadable):
            if ignored.holds(file):
                report.passed_over.append(FileNote(file, "it is in a folder that git ignores"))
            elif not os.path.islink(file) or (
                stays(file, root, is_wanted=is_projects(file)) and not file.is_dir()
            ):
                files.append(file)
    for found in () if given else on_offer(folder):
        is_own = found.name == REPOSITORY
        files += [path for path in found.paths if not is_own or stays(path, here, is_wanted=True)]
    # Oldest first, so that a correction follows what it corrects. Subagents follow their sessions.
    files.sort(key=lambda path: (is_subagents(path), status_of(path)[1]))
    return {path: path in named for path in files}


def _version(path: Path) -> str:
    status = path.stat()
    if not path.is_file():
        raise MindError("not a regular file; save a pipe's output to a file first")
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {__version__} {EDITION}"


def _import_file(job: ImportJob, named: bool, report: ImportReport) -> None:
    path, imports = job.path, Imports(job.mind.store)
    sample, is_wanted = Sample(path, named=named), named or is_expected(path)
    found: Format | None = None
    try:
        version = _version(path)
        if imports.version_read(path) == version:
            report.files += 1
            report.unchanged += 1
            return
        if sample.opening.strip():
            found = format_of(sample)
        elif is_wanted:
            report.files += 1
            report.notes.append(FileNote(path, "the file is empty"))
            return
        reason = "" if found else describe_unknown(sample)
    except (MindError, OSError) as error:
        if is_wanted or isinstance(error, StoreError):
            raise
        reason = getattr(error, "strerror", None) or str(error)
    if found is None:
        report.passed_over.append(FileNote(path, reason))
        return
    loaded = found.load(job)
    if loaded.final:
        imports.mark_read(path, version)
    report.files += 1
    report.events += loaded.events
    report.skipped += loaded.skipped
    for pause, events in loaded.withheld.items():
        report.kept_out_by(pause).events += events
    if loaded.note:
        report.notes.append(FileNote(path, loaded.note))


def _load_skill(job: ImportJob) -> FileResult:
    from mind_tui.skills.folder import read_folder

    project = job.own_project(by_place=False)
    content, remarks = read_folder(job.path.parent)
    item = job.mind.skills.add(content, project.id, FILE, channel="file")
    return FileResult(note="; ".join([f"skill {item.id}, {item.status}", *remarks]))


SKILL_FOLDERS = Format("Skills", lambda sample: sample.path.name == "SKILL.md", _load_skill)
FORMATS: tuple[Format, ...] = (
    EXPORTS,
    BACKUP_FILES,
    TEAM_FILES,
    SKILL_FOLDERS,
    INSTRUCTIONS,
    *SESSION_FORMATS,
)


def format_of(sample: Sample) -> Format | None:
    return next((each for each in FORMATS if each.recognises(sample)), None)


def describe_unknown(sample: Sample) -> str:
    """What a file is instead, as far as can be told. Clients keep many that look like sessions."""
    fields = {name for record in sample.records for name in record}
    if is_qwens(sample):
        return "a Qwen Code transcript, which Mind does not read"
    if "hook_event_name" in fields:
        return "hook payloads, not a transcript"
    if "type" in fields and fields & {"session_id", "thread_id"}:
        return "a client's command-line output, not a transcript"
    if "hooks" in fields or '"hooks"' in sample.opening or sample.path.suffix == ".toml":
        return "settings, not a transcript"
    if fields & {"role", "text"}:
        return "not an event log, whose lines need id, session, time, role and text"
    return "not a format that Mind imports"
