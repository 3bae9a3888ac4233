"""`mind guard`: try, arm, list and remove guards."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from mind_tui.cli.terminal import (
    Json,
    ProjectPath,
    RevisionOption,
    actor,
    confirm,
    emit,
    iso,
    item_json,
    note,
    open_mind,
    safe,
    say,
    table,
)
from mind_tui.errors import MindError

if TYPE_CHECKING:
    from mind_tui.beliefs.guards.replay import Replay
    from mind_tui.domain.guards import Guard, GuardCondition
    from mind_tui.domain.items import Item
    from mind_tui.mind import Mind

commands = typer.Typer()
guard = typer.Typer(help="Try, arm and remove guards, which stop a client from breaking a belief.")
commands.add_typer(guard, name="guard")

Belief = Annotated[str, typer.Argument(metavar="ID", help="The belief, such as b12.")]
CommandGlob = Annotated[
    str | None, typer.Option("--command", metavar="GLOB", help="Stop a command that matches.")
]
PathGlob = Annotated[
    str | None, typer.Option("--path", metavar="GLOB", help="Stop an edit to a path that matches.")
]
BeforeFinish = Annotated[
    str | None,
    typer.Option(
        metavar="COMMAND", help="Stop a finish until this has passed since the last edit."
    ),
]
_SHOWN = 10
_ROOM = 100


@guard.callback(invoke_without_command=True)
def default(context: typer.Context, as_json: Json = False, project: ProjectPath = None) -> None:
    if context.invoked_subcommand is None:
        list_(None, as_json, project)


@guard.command()
def add(
    belief: Belief,
    command: CommandGlob = None,
    path: PathGlob = None,
    before_finish: BeforeFinish = None,
    always: Annotated[
        bool | None,
        typer.Option("--always/--once", help="Every time, or (for a new guard) once a session."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Arm it without being asked.")] = False,
    revision: RevisionOption = None,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Replay a guard on your history, then arm it. Default: one that is off, or a suggestion."""
    from mind_tui.admin.guarding import hindrances
    from mind_tui.beliefs.authority import require_person
    from mind_tui.domain.guards import GuardState
    from mind_tui.domain.review import Seen

    require_person(actor(), "arm a guard")
    with open_mind(project) as mind:
        item = mind.beliefs.get(Seen(belief, revision))
        mind.guards.require_guardable(item)
        known = {each.condition: each for each in mind.guards.of(item)}
        conditions = (
            _given(mind, item, command, path, before_finish)
            or [each.condition for each in known.values() if each.state is GuardState.DISARMED]
            or mind.guards.suggest(item)
        )
        if not conditions:
            raise MindError(_no_suggestion(item))
        if always is None:
            always = conditions[0] in known and known[conditions[0]].always
        replay = mind.guards.replay(item, conditions[:1])
        note(f"{item.id} {item.text}\nThe guard {conditions[0]}.")
        note("\n".join(_lines(replay, _SHOWN)))
        confirm("Arm it?", yes)
        armed = mind.guards.arm(Seen(item.id, item.revision), conditions[0], actor(), always=always)
        if as_json:
            emit(_json(mind, armed) | _replay_json(replay))
        else:
            say(f"Armed {armed.id}, {armed.how_often}. `mind undo` takes it back.")
        for hindrance in hindrances(mind, item, armed.condition.kind):
            note(hindrance)


@guard.command("try")
def try_(
    belief: Belief,
    command: CommandGlob = None,
    path: PathGlob = None,
    before_finish: BeforeFinish = None,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Show what a belief's guards, or the condition given, would have stopped. Arms nothing."""
    with open_mind(project) as mind:
        item = mind.beliefs.get(belief)
        if item.project_id is None and not actor().is_human:  # a client sees no other project
            item = replace(item, project_id=here.id if (here := mind.project()) else 0)
        tried = _given(mind, item, command, path, before_finish)
        tried = tried or [each.condition for each in mind.guards.of(item)]
        replay = mind.guards.replay(item, tried)
        suggested = [] if tried else mind.guards.suggest(item)
        others = {condition: mind.guards.replay(item, [condition]) for condition in suggested}
    if as_json:
        suggestions = [asdict(c) | _replay_json(r) for c, r in others.items()]
        conditions = list(map(asdict, tried))
        emit({"conditions": conditions, **_replay_json(replay), "suggestions": suggestions})
        return
    if tried:
        say("\n".join([*(f"A guard that {each}" for each in tried), *_lines(replay, None)]))
    elif not others:
        say(f"{item.id} has no guard. {_no_suggestion(item)}")
    for condition, found in others.items():
        say(safe(f"Suggested: mind guard add {item.id} {condition.as_option}", "bold"))
        say("\n".join(_lines(found, _SHOWN)))


@guard.command("list")
def list_(
    belief: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Only this belief's.")
    ] = None,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Show the guards of this project and of global beliefs."""
    with open_mind(project) as mind:
        guards = mind.guards
        found = guards.of(mind.beliefs.get(belief)) if belief else guards.in_scope(mind.project())
        if as_json:
            emit([_json(mind, one) for one in found])
        elif not found:
            say("No guards here. See what Mind suggests for a belief: mind guard try b12")
        else:
            listing = table("Guard", "Belief", "What it does", "State")
            for one in found:
                listing.add_row(one.id, one.belief, safe(str(one.condition)), one.standing)
            say(listing)
            if not mind.settings().inject:
                note("Mind is paused here, so no guard stops anything.")


@guard.command()
def remove(
    guard_id: Annotated[str, typer.Argument(metavar="GUARD", help="A guard's id, such as g3.")],
    as_json: Json = False,
) -> None:
    """Take a guard off its belief."""
    with open_mind(None) as mind:
        removed = mind.guards.remove(guard_id, actor())
        if as_json:
            emit(_json(mind, removed))
        else:
            say(f"Removed {removed.id} from {removed.belief}. `mind undo` puts it back.")


def _given(mind: "Mind", item: "Item", *patterns: str | None) -> "list[GuardCondition]":
    """From the three options, in the order of the kinds."""
    from mind_tui.admin.guarding import typed_condition
    from mind_tui.domain.guards import GuardKind

    given = [(k, typed) for k, typed in zip(GuardKind, patterns, strict=True) if typed is not None]
    if len(given) > 1:
        raise MindError("Give only one of --command, --path and --before-finish.")
    return [typed_condition(mind, item, kind, typed) for kind, typed in given]


def _no_suggestion(item: "Item") -> str:
    return f"Mind can suggest none for {item.id}: give --command, --path or --before-finish."


def _lines(replay: "Replay", most: int | None) -> list[str]:
    from mind_tui.domain.ids import Prefix
    from mind_tui.language.display import shortened
    from mind_tui.recall.context.request import day

    def brief(text: str) -> str:
        return shortened(" ".join(text.split()), _ROOM)

    lines = [str(replay)]
    for breach in replay.breaches[:most]:
        lines.append(
            f"  {Prefix.EVENT.of(breach.event)}  {day(breach.time)}  {brief(breach.action)}"
        )
        lines += [f"      The task: {brief(breach.task)}"] * bool(breach.task)
        lines += [f"      You then said: {brief(breach.correction)}"] * bool(breach.correction)
    if most and (more := len(replay.breaches) - most) > 0:
        lines.append(f"  and {more:,} more, which `mind guard try` lists.")
    return lines + ["`mind show` opens one by its id."] * bool(replay.breaches)


def _json(mind: "Mind", one: "Guard") -> dict[str, object]:
    from mind_tui.cli.item_output import guard_json

    return guard_json(one) | {"item": item_json(mind.beliefs.get(one.belief))}


def _replay_json(replay: "Replay") -> dict[str, object]:
    from mind_tui.domain.ids import Prefix

    actions = [
        {
            "event": Prefix.EVENT.of(breach.event),
            "episode": breach.episode and Prefix.EPISODE.of(breach.episode),
            "time": iso(breach.time),
            "kind": breach.kind,
            "action": breach.action,
            "correction": breach.correction or None,
        }
        for breach in replay.breaches
    ]
    counts = {"fired": len(actions), "sessions": replay.sessions, "corrected": replay.corrected}
    return {**counts, "actions": actions}
