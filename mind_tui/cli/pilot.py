"""`mind pilot`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mind_tui.cli import trial_output as output
from mind_tui.cli.terminal import (
    Json,
    ProjectPath,
    actor,
    confirm,
    emit,
    open_mind,
    safe,
    say,
    table,
)

if TYPE_CHECKING:
    from mind_tui.admin.pilot import Pilot

commands = typer.Typer()

_LOG_LINES = 4


@commands.command()
def pilot(
    tasks: Annotated[
        Path, typer.Option(metavar="FILE", help="Tasks whose specification only memory holds.")
    ],
    runner: Annotated[str, typer.Option(metavar="COMMAND", help=output.RUNNER_HELP)],
    instructions: Annotated[
        Path, typer.Option(metavar="FILE", help="The curated instruction file to compare with.")
    ],
    budget: Annotated[int | None, typer.Option(min=1, help="Bytes of context a task.")] = None,
    workers: output.Workers = 1,
    timeout: output.TimeLimit = 600,
    seed: output.Seed = None,
    dry_run: output.DryRun = False,
    yes: output.Yes = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Test memory itself: each task with Mind, without it, and with an instruction file."""
    from mind_tui.admin.pilot import ARMS, read_instructions, run_pilot
    from mind_tui.beliefs.authority import require_person
    from mind_tui.skills import plan
    from mind_tui.skills.tasks import read_tasks

    require_person(actor(), "run a pilot")
    chosen, curated = read_tasks(tasks), read_instructions(instructions)
    with open_mind(project, embedder=True) as mind:
        place = mind.own_project()
        spec = plan.make_spec(Path(place.root), chosen, runner, timeout, seed)
        outline, lines = plan.outline(spec, len(ARMS)), plan.task_lines(spec)
        if not output.announce(outline, lines, plan.cautions(spec), dry_run, as_json):
            return
        confirm("Start?", yes)
        with output.until_interrupted() as cancelled:
            done = run_pilot(
                mind,
                place,
                spec,
                curated,
                actor(),
                hidden=(tasks, instructions),
                budget=budget,
                workers=workers,
                report=output.show_progress,
                cancelled=cancelled,
            )
    if as_json:
        emit(_json(done))
    else:
        _say(done)
    if not done.complete:
        raise typer.Exit(130)


def _json(done: "Pilot") -> dict[str, Any]:
    return {
        "complete": done.complete,
        "against_nothing": output.result_json(done.against_nothing),
        "against_file": output.result_json(done.against_file),
        "failures": [
            {"task": run.task, "arm": run.arm, "ending": run.ending, "log": run.log}
            for run in done.failures
        ],
        "omissions": [asdict(omission) for omission in done.omissions],
        "context_bytes": done.context_bytes,
        "file_bytes": done.file_bytes,
        "limits": done.limits,
    }


def _say(done: "Pilot") -> None:
    from mind_tui.admin.pilot import ARMS
    from mind_tui.skills.display import mark

    nothing, file = done.against_nothing, done.against_file
    rows = table("task", *ARMS.values(), "")
    for pair, other in zip(nothing.pairs, file.pairs, strict=True):
        marks = map(mark, (pair.treated, pair.control, other.control))
        rows.add_row(
            *map(safe, (pair.task.name, *marks, "" if pair.outcome.counts else pair.outcome))
        )
    totals = (nothing.treated, nothing.control, file.control)
    rows.add_row(*map(safe, ("passed", *(total.score for total in totals), "")))
    rows.add_row(*map(safe, ("spent", *(total.spent for total in totals), "")))
    say(rows)
    if not done.complete:
        say(safe("Stopped early: this covers only the tasks that finished.", "yellow"))
    for rival, result in (("no memory", nothing), ("the curated file", file)):
        say(safe(f"Mind against {rival}: {result.summary}", "bold"))
        for line in result.notes:
            say(f"  {line}")
    largest = max(done.context_bytes.values())
    say(f"Context: at most {largest:,} bytes a task. The file: {done.file_bytes:,} bytes.")
    sections = {
        "Failures": [
            f"{run.task}, {ARMS[run.arm]}: " + " / ".join(run.log.splitlines()[-_LOG_LINES:])[-200:]
            for run in done.failures
        ],
        "Missed the budget, or needed and not sent": [
            f"{each.task}: {each.id}{' (needed)' * each.needed}. {each.reason} "
            f"(mind why {each.request})"
            for each in done.omissions
        ],
        "What this cannot prove": done.limits,
    }
    for title, lines in sections.items():
        say(safe(f"\n{title}", "bold"))
        for line in lines or ["Nothing."]:
            say(f"  {line}")
