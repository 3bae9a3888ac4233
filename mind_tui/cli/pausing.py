"""`mind pause` and `mind resume`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from mind_tui.beliefs.authority import require_person
from mind_tui.cli.terminal import Json, ProjectPath, actor, emit, open_mind, say
from mind_tui.errors import MindError
from mind_tui.language.display import count

commands = typer.Typer()

Capture = Annotated[bool, typer.Option("--capture", help="Only the recording of work.")]
Inject = Annotated[bool, typer.Option("--inject", help="Only the sending of context.")]
Everywhere = Annotated[bool, typer.Option("--global", "--all", help="In every project.")]


@commands.command()
def pause(
    capture: Capture = False,
    inject: Inject = False,
    everywhere: Everywhere = False,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Stop recording work and sending context, here and below, or everywhere."""
    _switch(False, capture, inject, everywhere, project, as_json)


@commands.command()
def resume(
    capture: Capture = False,
    inject: Inject = False,
    everywhere: Everywhere = False,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """End a pause."""
    require_person(actor(), "end a pause")
    _switch(True, capture, inject, everywhere, project, as_json)


def _switch(
    on: bool, capture: bool, inject: bool, everywhere: bool, project: Path | None, as_json: bool
) -> None:
    from mind_tui import config, home
    from mind_tui.admin import pause as pausing
    from mind_tui.repository import locate

    if everywhere and project:
        raise MindError("Give --global or --project, not both.")
    if project and not project.expanduser().exists():
        raise MindError(f"There is no folder {project}.")
    named = [s for s, given in zip(config.PAUSABLE, (capture, inject), strict=True) if given]
    chosen = named or config.PAUSABLE
    lifted = 0 if on or "inject" not in chosen else _armed_guards(project, everywhere)
    if lifted:
        require_person(actor(), "pause Mind's guards (`mind pause --capture` leaves them armed)")
    if everywhere:
        pausing.switch_everywhere(Path(home.folder()), chosen, on)
        now, place = config.load(home.folder()), None
    else:
        with open_mind(project) as mind:
            pausing.switch_here(mind, chosen, on)
            now, place = pausing.in_force(mind), locate(mind.folder).root
    if as_json:
        emit({"project": place, "capture": now.capture, "inject": now.inject})
        return
    states = ["on" if value else "paused" for value in (now.capture, now.inject)]
    where = f"{place} and below" if place else "every project"
    say(f"In {where}: capture is {states[0]}, injection is {states[1]}.")
    if lifted:
        say(f"That lifts {count(lifted, 'guard')}.")
    for switch in now.environment.keys() & set(config.PAUSABLE):
        say(f"MIND_{switch.upper()} is set in this shell, and outranks the setting.")
    if not everywhere and not on:
        say("Add --global for every project. `mind resume` ends the pause.")
    elif on and now.projects:
        with open_mind(project) as mind:
            for cause in pausing.still_around(mind) if place else ():
                say(f"The pause by {cause} still holds wherever it has no exception.")
            for name in pausing.paused_alone(mind, place or "/"):
                say(f"Still paused by itself: {name}")


def _armed_guards(project: Path | None, everywhere: bool) -> int:
    """A store that cannot be read stops nothing, and must not stand in the way of a pause."""
    from mind_tui import home

    if os.path.exists(home.guard_mark(home.folder())):
        with suppress(MindError), open_mind(project) as mind:
            return mind.guards.count_armed(mind.project(), everywhere=everywhere)
    return 0
