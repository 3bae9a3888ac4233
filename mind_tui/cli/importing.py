"""`mind import` and `mind prune`."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mind_tui.cli.terminal import Json, actor, confirm, emit, note, open_mind, say
from mind_tui.errors import MindError
from mind_tui.language.display import count

if TYPE_CHECKING:
    from mind_tui.mind import Mind
    from mind_tui.transfer.importing.importer import FileNote, ImportProgress, ImportReport

commands = typer.Typer()

_MOST_NAMED = 50
_FEW = 4


@commands.command("import")
def import_(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Files or folders. Default: the clients' usual folders, and this project's rules.",
            metavar="PATH",
            readable=False,
        ),
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="Send everything to this project. Default: where it ran."
        ),
    ] = None,
    consolidate: Annotated[
        bool, typer.Option(help="Find candidates now, or leave that to `mind consolidate`.")
    ] = True,
    as_json: Json = False,
) -> None:
    """Import transcripts, event logs and other supported files."""
    from mind_tui.transfer.importing.consolidation import embedder_for_import
    from mind_tui.transfer.importing.importer import destination, import_paths

    with open_mind(project) as mind, _progress_bar() as progress:
        if consolidate:
            mind.embedder = embedder_for_import(mind.settings())
        report = import_paths(
            mind,
            paths or (),
            project=destination(mind) if project else None,
            actor=actor(),
            progress=progress,
            consolidate=consolidate,
        )
        later = _left_for_later(mind) if consolidate and report.files else ""
    _name_passed_over(report.passed_over, paths or [])
    _name("Could not import", report.failed)
    _name("In", report.notes)
    for left_out in report.left_out.values():
        note(f"{left_out} After `mind resume` there, import again.")
    if as_json:
        emit(_report_json(report))
    elif report.files:
        _summarise(report, consolidated=consolidate)
        if later:
            say(later)
    elif not paths:
        say("Found no sessions of Claude Code, Codex, Cursor or Gemini CLI in their usual folders.")
        say("Name a file or a folder: mind import PATH")
    if report.failed:
        raise MindError(f"{count(len(report.failed), 'file')} could not be imported.")
    if paths and not report.files:
        raise MindError("Nothing there is in a format that Mind imports.")


@commands.command()
def prune(
    older_than: Annotated[
        str, typer.Option(metavar="AGE", help="In days, weeks or years: 90, 90d, 12w, 1y.")
    ] = "90d",
    project: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Only this project. Default: all.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: Json = False,
) -> None:
    """Drop old events for good, except those cited as evidence."""
    from mind_tui.admin import prune as pruning
    from mind_tui.admin.projects import project_named

    with open_mind(None) as mind:
        only = project_named(mind, str(project)) if project else None
        plan = pruning.plan(mind, older_than, only)
        events, episodes, freed = plan.events, 0, 0
        if plan.events and not dry_run:
            confirm(f"Drop {count(plan.events, 'event')}? This cannot be undone.", yes)
            events, episodes, freed = pruning.carry_out(mind, plan, actor())
    if as_json:
        counts = {"events": events, "episodes": episodes, "cited": plan.cited}
        emit({**counts, "bytes_freed": freed, "dry_run": dry_run})
        return
    if dry_run:
        say(f"Would drop {count(events, 'event')}.")
    elif events:
        went = f"{count(events, 'event')} and {count(episodes, 'episode')}"
        say(f"Dropped {went}, which freed {freed / 1e6:,.1f} MB.")
    else:
        say("Nothing to drop.")
    if plan.cited:
        say(f"Kept as evidence: {count(plan.cited, 'old event')}.")


@contextmanager
def _progress_bar() -> Iterator[Callable[["ImportProgress"], None]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = ("{task.description}", bars.BarColumn(), bars.TaskProgressColumn())
    console = Console(stderr=True)
    with bars.Progress(*columns, bars.TimeElapsedColumn(), console=console, transient=True) as bar:
        tasks: dict[str, bars.TaskID] = {}

        def show(now: "ImportProgress") -> None:
            if now.stage not in tasks:
                tasks[now.stage] = bar.add_task(now.stage, total=now.total)
            bar.update(tasks[now.stage], completed=now.done, total=now.total)

        yield show


def _name(what: str, remarks: "list[FileNote]") -> None:
    here = "/"
    with suppress(OSError):  # the folder may be gone
        here = os.getcwd()
    for remark in remarks[:_MOST_NAMED]:
        note(f"{what} {str(remark.path).removeprefix(here + '/')}: {remark.text}.")
    if len(remarks) > _MOST_NAMED:
        note(f"… and {len(remarks) - _MOST_NAMED:,} more; --json lists them all.")


def _name_passed_over(remarks: "list[FileNote]", given: list[Path]) -> None:
    """A file that the person named gets its reason. What else lay in a folder gets one line."""
    named = {path.expanduser() for path in given}
    rest = [remark for remark in remarks if remark.path not in named]
    _name("Passed over", [each for each in remarks if each.path in named or len(rest) == 1])
    if len(rest) > 1:
        few = f" ({', '.join(each.path.name for each in rest)})" if len(rest) <= _FEW else ""
        note(f"Passed over {len(rest):,} files that are not Mind's{few}; --json says why.")


def _summarise(report: "ImportReport", *, consolidated: bool) -> None:
    unchanged = f" ({report.unchanged:,} unchanged)" if report.unchanged else ""
    new = count(report.events, "new event")
    if consolidated or report.candidates:
        new += f" and {count(report.candidates, 'new candidate')}"
    say(f"Read {count(report.files, 'file')}{unchanged}: {new}.")
    if report.skipped:
        say(f"Skipped {count(report.skipped, 'torn or unknown record')}.")
    if report.candidates:
        say("Run `mind` to review them.")


def _left_for_later(mind: "Mind") -> str:
    if mind.embedder is None or not (mind.recall.pending() or mind.learner.pending_comparisons()):
        return ""
    if mind.config.daemon:
        return "Search by meaning and the check for conflicts follow in the background."
    return "The daemon is off: run `mind consolidate` for search by meaning and subtler conflicts."


def _report_json(report: "ImportReport") -> dict[str, object]:
    def listed(remarks: "list[FileNote]") -> list[dict[str, str]]:
        return [{"path": str(remark.path), "reason": remark.text} for remark in remarks]

    return {
        "events": report.events,
        "candidates": report.candidates,
        "files": report.files,
        "unchanged": report.unchanged,
        "skipped": report.skipped,
        "notes": listed(report.notes),
        "passed_over": listed(report.passed_over),
        "failed": listed(report.failed),
        "left_out": [asdict(each) for each in report.left_out.values()],
    }
