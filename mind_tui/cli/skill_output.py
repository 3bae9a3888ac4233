"""A skill and its trial, as the command line prints them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mind_tui.cli.live_trial_output import live_trial_json, say_live_trial
from mind_tui.cli.terminal import emit, item_json, note, safe, say, table
from mind_tui.cli.trial_output import result_json
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Item, Status
from mind_tui.domain.live_trials import LiveTrial

if TYPE_CHECKING:
    from mind_tui.mind import Mind
    from mind_tui.skills.gate import AnyTrial

Key = Annotated[str, typer.Argument(metavar="ID", help="A skill's id or name.")]


def report(mind: "Mind", item: Item, as_json: bool, notes: Sequence[str] = ()) -> None:
    """Where the skill stands, and what can be done next."""
    from mind_tui.skills.display import trial_line
    from mind_tui.skills.gate import GateState

    for line in notes:
        note(line)
    if as_json:
        emit(skill_json(mind, item))
        return
    card = mind.skills.card(item.id)
    standing = "active" if item.status is Status.ACCEPTED else item.status
    say(f"{item.id} {card.content.name} (revision {item.revision}): {standing}")
    if card.returned:
        say(safe(f"Back in review: {card.returned}.", "yellow"))
    for risk in card.risks:
        say(safe(f"! {risk}", "yellow"))
    if item.status is Status.ACCEPTED and not card.written_to:
        say(f"It is offered as context. To write its folders too: mind skill install {item.id}")
    elif item.status is not Status.CANDIDATE:
        return
    elif card.running:
        say(f"Trial {card.running.id} is {trial_line(card.running)}.")
        say(f"You will be told when it has finished. To end it early: mind skill stop {item.id}")
    elif card.gate.state is GateState.OPEN:
        say(f"Next: mind skill activate {item.id}")
    elif card.gate.state is GateState.NEEDS_REASON:
        say(f"Next: a larger trial, or mind skill activate {item.id} --anyway REASON")
    elif card.gate.trial:
        say(f"It cannot be activated: {card.gate.reason}.")
    else:
        say(f"Next: mind skill offer {item.id}, to try it in your real sessions")
        say(f"  or: mind skill trial {item.id} --tasks FILE --runner claude-code")
        say(f"      (mind skill tasks {item.id} -o FILE drafts the tasks)")


def skill_json(mind: "Mind", item: Item) -> dict[str, Any]:
    from mind_tui.skills.content import content_hash

    card = mind.skills.card(item.id)
    return {
        **item_json(item),
        "name": card.content.name,
        "trigger": card.content.trigger,
        "steps": card.content.steps,
        "files": [file.path for file in card.content.files],
        "content_hash": content_hash(card.content),
        "risks": [{"hazard": r.hazard, "file": r.file, "line": r.line} for r in card.risks],
        "gate": {"state": card.gate.state, "reason": card.gate.reason},
        "trial": card.gate.trial and trial_json(card.gate.trial),
        "trials": [trial.id for trial in card.trials],
        "live_trials": [live_trial_json(t) for t in card.trials if isinstance(t, LiveTrial)],
        "learned_from": [Prefix.EPISODE.of(number) for number in card.sources],
        "uses": [
            {"episode": Prefix.EPISODE.of(use.episode), "how": use.how, "succeeded": use.succeeded}
            for use in card.uses
        ],
        "written_to": card.written_to,
    }


def trial_json(trial: "AnyTrial") -> dict[str, Any]:
    from mind_tui.skills.gate import result_of

    if isinstance(trial, LiveTrial):
        return live_trial_json(trial)
    return {
        "id": trial.id,
        "kind": "tasks",
        "skill": Prefix.SKILL.of(trial.skill),
        "revision": trial.revision,
        "content_hash": trial.content_hash,
        "runner": trial.spec.runner,
        "seed": trial.spec.seed,
        **result_json(result_of(trial)),
    }


def say_trials(trials: Iterable["AnyTrial"]) -> None:
    from mind_tui.skills.display import trial_line

    for trial in trials:
        say(f"Trial {trial.id}, of revision {trial.revision}, {trial_line(trial)}.")


def say_trial(trial: "AnyTrial") -> None:
    from mind_tui.skills.display import mark, remark
    from mind_tui.skills.gate import result_of

    if isinstance(trial, LiveTrial):
        say_live_trial(trial)
        return
    result, rows = result_of(trial), table("task", "without", "with", "")
    for pair in result.pairs:
        cells = (pair.task.name, mark(pair.control), mark(pair.treated), remark(pair))
        rows.add_row(*map(safe, cells))
    rows.add_row(*map(safe, ("passed", result.control.score, result.treated.score, "")))
    say(rows)
    say(safe(f"Trial {trial.id} {result.summary}", "bold"))
    for line in result.notes:
        say(line)
    say(f"Runner: {result.control.spent} without; {result.treated.spent} with.")
