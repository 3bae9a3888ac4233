"""`mind skill offer` and `mind skill stop`: a trial on real sessions."""

from dataclasses import asdict
from typing import Annotated

import typer

from mind_tui.cli import trial_output as output
from mind_tui.cli.live_trial_output import live_trial_json
from mind_tui.cli.skill_output import Key, report
from mind_tui.cli.terminal import (
    Json,
    ProjectPath,
    RevisionOption,
    actor,
    confirm,
    emit,
    note,
    open_mind,
    say,
)

subcommands = typer.Typer()


@subcommands.command()
def offer(
    key: Key,
    sessions: Annotated[
        int | None, typer.Option(metavar="N", help="How many, in both arms together. Default: 20.")
    ] = None,
    revision: RevisionOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the plan.")] = False,
    yes: output.Yes = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Start a live trial: offer a candidate in a random half of the sessions that it is for."""
    from mind_tui.beliefs.authority import require_person
    from mind_tui.domain.review import Seen
    from mind_tui.learning.trial_forecast import forecast

    require_person(actor(), "start a trial")
    with open_mind(project) as mind:
        item = mind.beliefs.get(Seen(mind.skills.get(key, mind.project()).id, revision))
        plan, past = mind.skills.live_trials.plan(item, sessions), forecast(mind.store, item)
        outline = [*plan.outline, past.outline(plan.design)]
        for line in (f"{item.id} {item.text}", *outline, *(f"! {c}" for c in plan.cautions)):
            note(line)
        if dry_run:
            powers = [dict(zip(("without", "with", "power"), p, strict=True)) for p in plan.powers]
            history = {
                "matched": len(past.matched),
                "weeks": past.weeks,
                "best_power": past.best_power(plan.design),
            }
            shown = {"plan": outline, "cautions": plan.cautions, "power": powers}
            if as_json:
                emit({**asdict(plan.design), **shown, "history": history})
            return
        confirm("Start?", yes)
        trial = mind.skills.live_trials.start(plan, actor())
        if not (mind.settings().capture and mind.settings().inject):
            note("Capture or injection is off here, and no session joins while it is.")
        if as_json:
            emit(live_trial_json(trial))
        else:
            report(mind, item, as_json=False)


@subcommands.command()
def stop(key: Key, as_json: Json = False, project: ProjectPath = None) -> None:
    """Stop a live trial. It gives no verdict, and stays on the card."""
    with open_mind(project) as mind:
        trial = mind.skills.live_trials.stop(mind.skills.get(key, mind.project()), actor())
    if as_json:
        emit(live_trial_json(trial))
    else:
        say(f"Stopped {trial.id}, with no verdict. `mind undo` lets it go on.")
