"""`mind extract`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mind_tui.cli.terminal import Json, actor, confirm, emit, note, open_mind, say
from mind_tui.errors import MindError
from mind_tui.language.display import count

if TYPE_CHECKING:
    from mind_tui.admin.extract import ExtractionPlan, ExtractionReport

commands = typer.Typer()


@commands.command()
def extract(
    use: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Turn this extractor on: claude-code, codex, gemini or a command."
        ),
    ] = None,
    max_calls: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Stop after so many. Default: 20.")
    ] = None,
    project: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Only this project. Default: all.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what would be sent.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: Json = False,
) -> None:
    """Have your own model read the history that it has not read, and write cards."""
    from mind_tui.admin import extract as extracting
    from mind_tui.admin.projects import project_named
    from mind_tui.beliefs.authority import require_person

    with open_mind(None, embedder=True) as mind:
        setting = mind.config.extractor_command if use is None else use.strip()
        extracting.require_usable(setting)
        only = project_named(mind, str(project)) if project else None
        plan = extracting.plan(
            mind, only, extracting.MOST_CALLS if max_calls is None else max_calls
        )
        for label, sentence in plan.terms(setting, lending=bool(use)):
            note(f"{label + ':':8}{sentence}")
        report = extracting.ExtractionReport(remaining=len(plan.calls + plan.beyond_cap))
        if not dry_run and (plan.calls or use):
            require_person(actor(), "send history to a model")
            confirm("Go ahead?", yes)
            if use:
                extracting.lend(mind, setting, actor())
            report = extracting.carry_out(
                mind, plan, setting, actor(), lambda so_far: _show_progress(plan, so_far)
            )
    if as_json:
        emit(_as_json(plan, report))
    elif report.calls:
        say(report.summary(), "Run `mind` to review them.")
    if report.failure:
        raise MindError(f"{report.failure} Nothing is lost: `mind extract` goes on from there.")
    if report.remaining and not dry_run:
        note(f"{count(report.remaining, 'call')} to go: run `mind extract` again.")


def _show_progress(plan: "ExtractionPlan", so_far: "ExtractionReport") -> None:
    done = len(plan.calls + plan.beyond_cap) - so_far.remaining
    note(f"Call {done + 1} of {len(plan.calls)}: {plan.calls[done].subject}…")


def _as_json(plan: "ExtractionPlan", report: "ExtractionReport") -> dict[str, object]:
    from mind_tui.learning.extractor.changes import Effect

    return {
        **{effect.value: report.effects[effect] for effect in Effect},
        "calls": report.calls,
        "remaining_calls": report.remaining,
        "failure": report.failure or None,
        "plan": {
            "calls": len(plan.calls),
            "messages": plan.messages,
            "skills": plan.skills,
            "characters": plan.characters,
            "projects": plan.projects,
            "paused": plan.paused,
        },
    }
