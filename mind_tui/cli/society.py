"""`mind society`: see, check and steer what decides a context."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mind_tui.cli.terminal import Json, ProjectPath, actor, emit, note, open_mind, safe, say, table
from mind_tui.errors import MindError, NotFound

if TYPE_CHECKING:
    from mind_tui.domain.reflections import Reflection
    from mind_tui.domain.society import StoredKLine
    from mind_tui.domain.work import Project
    from mind_tui.reflection.brains import Brains

commands = typer.Typer()
society = typer.Typer(help="See and steer the agents that compete for a context's budget.")
kline = typer.Typer(help="Symbols that wake agents and memories.", no_args_is_help=True)
commands.add_typer(society, name="society")
society.add_typer(kline, name="kline")

Everywhere = Annotated[bool, typer.Option("--global", help="In every project.")]
ReflectionId = Annotated[str, typer.Argument(metavar="ID", help="A reflection, such as f3.")]


@society.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: Json = False, project: ProjectPath = None) -> None:
    if context.invoked_subcommand is None:
        show(as_json, project)
    elif as_json or project:
        raise MindError(f"Put --json and --project after `{context.invoked_subcommand}`.")


@society.command()
def show(as_json: Json = False, project: ProjectPath = None) -> None:
    """The agents in force here, with their agencies and strengths."""
    from mind_tui.society.activation import agent_strengths, base_strength
    from mind_tui.society.conditions import describe

    with open_mind(project) as mind:
        here, steering = mind.project(), mind.reflection.steering
        defined, warning = steering.society_at(mind.top)
        tuning = steering.tuning(here.id if here else None)
    at_rest = agent_strengths(defined, tuning, None, ())
    agents: list[dict[str, Any]] = [
        agent._asdict()
        | {
            "agency": agency.id if (agency := defined.agency_of(name)) else None,
            "activates_when": [describe(condition) for condition in agent.activates_when],
            "strength": base_strength(defined, tuning, name),
            "asleep": not at_rest[name],
        }
        for name, agent in defined.agents.items()
    ]
    if warning:
        note(warning)
    if as_json:
        report = {
            "agents": agents,
            "agencies": [agency._asdict() for agency in defined.agencies.values()],
            "rooms": list(defined.rooms),
            "room": tuning.room,
            "adjustments": tuning.adjustments,
            "episode_share": tuning.episode_share,
            "muted": sorted(tuning.muted),
            "warning": warning,
        }
        emit(report)
        return
    rows = table("agency", "agent", "strength", "function")
    for each in agents:
        adjusted = tuning.adjustments.get(each["id"])
        strength = f"{each['strength']:g}" + (f" ({adjusted:+g})" if adjusted else "")
        cells = (each["agency"] or "-", each["id"], "asleep" if each["asleep"] else strength)
        rows.add_row(*map(safe, (*cells, each["function"])))
    say(rows)
    say(f"Room: {tuning.room or 'inferred from each action'} ({', '.join(defined.rooms)}).")
    if tuning.episode_share < 1:
        say(f"Episodes are capped at {tuning.episode_share:.0%} of the budget.")


@society.command()
def check(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Check these instead of the files in force.")
    ] = None,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Find mistakes, agents that can never win, and agents suppressed by accident."""
    from mind_tui.society import check as checking
    from mind_tui.society.loading import BUILT_IN, society_files

    with open_mind(project) as mind:
        paths = [BUILT_IN, *files] if files else society_files(mind.home, mind.top)
    problems = checking.check(paths).problems
    rows = [
        {
            "file": problem.place.file,
            "line": problem.place.line,
            "level": "error" if problem.fatal else "warning",
            "message": problem.message,
        }
        for problem in problems
    ]
    if as_json:
        emit({"files": [str(path) for path in paths], "problems": rows})
    elif not problems:
        say(f"No problems in {', '.join(map(str, paths[1:])) or 'the built-in society'}.")
    for row in () if as_json else rows:
        note("{file}:{line}: {level}: {message}".format(**row))
    if any(problem.fatal for problem in problems):
        raise MindError("A society with an error is passed over for the built-in one.")


@society.command()
def debate(
    id: Annotated[str, typer.Argument(help="A belief or a skill.")],
    as_prompt: Annotated[
        bool, typer.Option("--prompt", help="Print it as one multi-voice prompt for a model.")
    ] = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """The committee's motion, objections and vote on a card."""
    from dataclasses import asdict

    from mind_tui.reflection import committee

    with open_mind(project) as mind:
        card = mind.beliefs.card(id)
    held = committee.debate(card)
    if as_json:
        emit({"id": card.item.id, **asdict(held), "prompt": committee.prompt(card)})
    elif as_prompt:
        say(committee.prompt(card))
    else:
        say(safe(f"Motion: {held.motion}", "bold"))
        rows = table("member", "asks", "votes", "because")
        for voice in held.voices:
            rows.add_row(*map(safe, (voice.member, voice.question, voice.vote, voice.reason)))
        say(rows)
        say(safe(f"Advice: {held.line}", "bold"))


@society.command()
def rounds(
    request: Annotated[str | None, typer.Argument(help="Default: the latest request.")] = None,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Who bid for what in each round of a request."""
    from mind_tui.domain.ids import Prefix, parse
    from mind_tui.reflection.standings import addition, coalitions, figure

    with open_mind(project) as mind:
        contests, here = mind.reflection.contests, mind.project()
        if request:
            contest = contests.get(parse(request, Prefix.REQUEST)[1])
        else:
            contest = next(iter(contests.of_project(here.id if here else None, 1)), None)
    if contest is None:
        raise NotFound(
            f"No competition is on record for {request or 'this project'}. "
            "`mind context ACTION` holds one."
        )
    id = Prefix.REQUEST.of(contest.request)
    if as_json:
        played = [
            each._asdict()
            | {"bids": [bid._asdict() | {"strength": round(bid.strength, 1)} for bid in each.bids]}
            for each in contest.rounds
        ]
        emit({"request": id, "room": contest.room, "klines": contest.klines, "rounds": played})
        return
    say(f"{id}  room: {contest.room or 'none'}  K-lines: {', '.join(contest.klines) or 'none'}")
    rows = table("round", "free", "winner", "against")
    for number, each in enumerate(contest.rounds, 1):
        won, *lost = (
            f"{c.item}: {addition(c)}" + f" = {figure(c.total)}" * (len(c.bids) > 1)
            for c in coalitions(each)
        )
        rows.add_row(*map(safe, (str(number), f"{each.free} B", won, "\n".join(lost))))
    say(rows)


@society.command()
def reflections(
    everywhere: Annotated[bool, typer.Option("--all", help="Of every project.")] = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """What the B-brain and the C-brain have noticed, the newest first."""
    with open_mind(project) as mind:
        brains, for_client = mind.reflection, not actor().is_human
        brains.work()
        found = brains.reflections(mind.project(), everywhere=everywhere, for_client=for_client)
        elsewhere = not found and brains.reflections(None, everywhere=True, for_client=for_client)
    rows = [_reflection_json(reflection) for reflection in found]
    if as_json:
        emit(rows)
        return
    if not rows:
        say("No reflections here." + " Other projects have some: add --all." * bool(elsewhere))
    for row in rows:
        style = {"awaiting you": "bold yellow", "applied": "bold green"}.get(row["state"], "dim")
        say(safe(f"{row['id']}  {row['brain']}-brain", "bold"), safe(row["standing"], style))
        lines = [row["text"], row["proposal"] and f"Proposal: {row['proposal']}."]
        lines += [
            row["command"] and f"To do it: {row['command']}",
            f"Rows: {' '.join(row['cites'])}",
        ]
        say("\n".join(f"    {line}" for line in lines if line))


@society.command()
def trend(
    everywhere: Annotated[bool, typer.Option("--all", help="Of every project.")] = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """By week, the sessions that had a rule, and those in which one was said again or broken."""
    with open_mind(project) as mind:
        here = None if everywhere else mind.project()
        weeks = mind.adherence.trend(here) if here or everywhere else []
    if as_json:
        emit([week._asdict() | {"monday": week.monday.isoformat()} for week in weeks])
    elif weeks:
        rows = table("week of", "sessions", "said again", "broken", "either")
        for week in weeks:
            rows.add_row(*map(str, week[:-1]), f"{week.lapsed} ({week.share:.0%})")
        say(rows)
    else:
        say("No recorded session here has had a rule yet.")


@society.command()
def apply(id: ReflectionId, as_json: Json = False, project: ProjectPath = None) -> None:
    """Apply a reflection's proposal."""
    with open_mind(project) as mind:
        _done(mind.reflection.apply(mind.reflection.get(id), actor()), as_json)


@society.command()
def dismiss(id: ReflectionId, as_json: Json = False, project: ProjectPath = None) -> None:
    """Dismiss a reflection."""
    with open_mind(project) as mind:
        _done(mind.reflection.dismiss(mind.reflection.get(id), actor()), as_json)


@society.command()
def strength(
    agent: Annotated[str, typer.Argument(help="An agent, or a skill's id.")],
    value: float,
    everywhere: Everywhere = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Set an agent's base strength."""
    with _scoped(project, everywhere) as (brains, scope):
        _done(brains.steering.set_strength(scope, agent, value, actor()), as_json)


@society.command()
def room(
    name: Annotated[str, typer.Argument(help="A room, or `auto` to infer it from each action.")],
    everywhere: Everywhere = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Set the working mode by hand."""
    with _scoped(project, everywhere) as (brains, scope):
        _done(brains.steering.set_room(scope, None if name == "auto" else name, actor()), as_json)


@society.command()
def cap(
    percent: Annotated[int, typer.Argument(help="From 10 to 100; 100 lifts the cap.")],
    everywhere: Everywhere = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Cap the share of a budget that episodes may take."""
    with _scoped(project, everywhere) as (brains, scope):
        _done(brains.steering.set_cap(scope, percent, actor()), as_json)


@society.command()
def reset(
    everywhere: Everywhere = False, as_json: Json = False, project: ProjectPath = None
) -> None:
    """Drop the strengths, room, cap and mutes set here, and go back to the definition."""
    with _scoped(project, everywhere) as (brains, scope):
        _done(brains.steering.reset(scope, actor()), as_json)


@kline.command("add")
def add_kline(
    symbol: Annotated[str, typer.Argument(help="Words, a path pattern, or '$ a command'.")],
    wakes: Annotated[list[str], typer.Argument(help="Ids of memories, and names of agents.")],
    is_command: Annotated[bool, typer.Option("--command", help="SYMBOL is a command.")] = False,
    everywhere: Everywhere = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Write a K-line: whenever SYMBOL comes up, these wake."""
    from mind_tui.reflection.klines import summary

    with _scoped(project, everywhere) as (brains, scope):
        written = brains.klines.write(
            scope, symbol, wakes, actor(), "command" if is_command else None
        )
    if as_json:
        emit(_kline_json(written))
    else:
        say(f"Wrote {written.id}: {summary(written)}.")


@kline.command("list")
def list_klines(as_json: Json = False, project: ProjectPath = None) -> None:
    """The written and learned K-lines of this project and of global scope."""
    from mind_tui.reflection.klines import summary

    with open_mind(project) as mind:
        mind.reflection.work()
        found = mind.reflection.klines.in_scope(mind.project())
    if as_json:
        emit([_kline_json(each) for each in found])
        return
    if not found:
        say("No K-lines yet. Verified work forms them; `mind society kline add` writes one.")
    for each in found:
        say(f"{each.id:<5} {'learned' if each.learned else 'written'}  {summary(each)}")


@kline.command("remove")
def remove_kline(id: str, as_json: Json = False, project: ProjectPath = None) -> None:
    """Remove a K-line."""
    with open_mind(project) as mind:
        _done(mind.reflection.klines.remove(id, actor()), as_json)


@contextmanager
def _scoped(project: ProjectPath, everywhere: bool) -> "Iterator[tuple[Brains, Project | None]]":
    with open_mind(project) as mind:
        yield mind.reflection, None if everywhere else mind.own_project()


def _done(summary: str, as_json: bool) -> None:
    if as_json:
        emit({"done": summary})
    else:
        say(f"{summary}. `mind undo` reverses it.")


def _reflection_json(reflection: "Reflection") -> dict[str, Any]:
    from mind_tui.reflection import sentences

    finding = reflection.finding
    return {
        "id": reflection.id,
        "brain": finding.concern.brain,
        "concern": finding.concern,
        "text": sentences.observation(reflection),
        "cites": finding.cites,
        "proposal": sentences.proposal(reflection) or None,
        "state": reflection.state,
        "standing": sentences.standing(reflection),
        "about": finding.about or None,
        "step": finding.step and finding.step.kind,
        "command": sentences.command_for(reflection) if reflection.needs_decision else None,
    }


def _kline_json(line: "StoredKLine") -> dict[str, Any]:
    return {
        "id": line.id,
        "form": line.form,
        "symbol": line.symbol,
        "learned": line.learned,
        "global": line.project_id is None,
        "agents": line.agents,
        "memories": line.links,
    }
