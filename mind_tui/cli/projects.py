"""`mind project`: list, rename and merge."""

import os
import time
from typing import TYPE_CHECKING, Annotated

import typer

from mind_tui.cli.terminal import Json, actor, emit, open_mind, safe, say, table
from mind_tui.store.totals import project_totals

if TYPE_CHECKING:
    from mind_tui.domain.work import Project

commands = typer.Typer()
project = typer.Typer(help="List, rename and merge projects.")
commands.add_typer(project, name="project")

Named = Annotated[str, typer.Argument(help="A project's name, or a folder in it.")]


@project.callback(invoke_without_command=True)
def default(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_(as_json)


@project.command("list")
def list_(as_json: Json = False) -> None:
    """Show every project."""
    from mind_tui.admin.projects import merge_offers

    with open_mind(None) as mind:
        totals, here = project_totals(mind.store), mind.project()
        offers = merge_offers(mind.store)
    current = here.id if here else None
    if as_json:
        emit(
            [
                _project_json(each.project)
                | {"current": each.project.id == current, "episodes": each.episodes}
                | {"candidates": each.candidates, "beliefs": each.beliefs}
                for each in totals
            ]
        )
        return
    if not totals:
        say("No projects yet. `mind import` finds the sessions on this machine.")
        return
    listing = table("Project", "Beliefs", "Candidates", "Episodes", "Last work", "Folder")
    for each in totals:
        root, is_here = each.project.root, each.project.id == current
        day = (
            time.strftime("%Y-%m-%d", time.localtime(each.last_active)) if each.last_active else ""
        )
        listing.add_row(
            safe(each.project.name + (" (here)" if is_here else ""), "bold" if is_here else ""),
            *(f"{count:,}" for count in (each.beliefs, each.candidates, each.episodes)),
            day,
            safe(root if os.path.isdir(root) else f"{root} (gone)", "dim"),
        )
    say(listing)
    for offer in offers:
        say(" ".join(offer))


@project.command()
def rename(
    project: Named,
    name: Annotated[str, typer.Argument(help="The new name.")],
    as_json: Json = False,
) -> None:
    """Give a project another name."""
    from mind_tui.admin import projects

    with open_mind(None) as mind:
        before = projects.project_named(mind, project)
        after = projects.rename(mind, before, name, actor())
    if as_json:
        emit(_project_json(after))
    else:
        say(f"Renamed {before.name} to {after.name}. `mind undo` reverses it.")


@project.command()
def merge(source: Named, into: Named, as_json: Json = False) -> None:
    """Move everything of one project, and its folders, into another."""
    from mind_tui.admin import projects

    with open_mind(None) as mind:
        moved = projects.project_named(mind, source)
        target = projects.merge(mind, moved, projects.project_named(mind, into), actor())
    if as_json:
        emit(_project_json(target))
    else:
        say(f"Merged {moved.name} into {target.name}. `mind undo` reverses it.")


def _project_json(project: "Project") -> dict[str, object]:
    return {"uuid": project.uuid, "name": project.name, "root": project.root}
