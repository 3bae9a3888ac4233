"""Taking memory out: export, backup, and erasing it for good."""

from pathlib import Path
from typing import Annotated

import typer

from mind_tui.cli.shell import Json, ProjectPath, actor, confirm, emit, note, open_mind, say
from mind_tui.errors import MindError
from mind_tui.language.display import count, one_line

commands = typer.Typer()


@commands.command()
def export(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE",
            readable=False,
            help="With --team it defaults to .mind/team.toml, and with --block to AGENTS.md.",
        ),
    ] = None,
    team: Annotated[
        bool, typer.Option("--team", help="This project's accepted memory, to commit and share.")
    ] = False,
    block: Annotated[
        bool, typer.Option("--block", help="Its accepted beliefs, as a block in a Markdown file.")
    ] = False,
    with_global: Annotated[
        bool, typer.Option("--global", help="With --block: your global beliefs too.")
    ] = False,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Write the whole store to a file that `mind import` restores, or share a project's memory."""
    from mind_tui.links import require_inside
    from mind_tui.operations import archive, managed_block, team_export, team_file
    from mind_tui.repository import locate

    if (team and block) or (with_global and not block):
        raise MindError("Give --team or --block, not both; --global goes with --block.")
    _require_name(file)
    with open_mind(project) as mind:
        root = Path(locate(mind.folder).root)
        usual = root / (team_file.USUAL_PATH if team else "AGENTS.md")
        if file or team or block:
            require_inside(file or usual, root, given=file is not None)
        if team:
            file = file or usual
            written = team_export.write(mind, mind.own_project(), file)
            name, total = "entries", written.entries
            for done, ids in (
                ("changed", written.changed_there),
                ("removed", written.removed_there),
            ):
                if ids:
                    note(f"Left as it is, because a teammate has {done} it: {', '.join(ids)}.")
        elif block:
            file = file or usual
            total = managed_block.write(mind, mind.project(), file, with_global=with_global)
            name = "beliefs"
        elif file is None:
            raise MindError("Name the file to write: mind export FILE")
        elif file.name.upper() in ("AGENTS.MD", "CLAUDE.MD", "GEMINI.MD"):
            raise MindError(f"That would fill {file} with the whole store. Did you mean --block?")
        else:
            name, total = "rows", archive.export(mind, file)
    if as_json:
        emit({"file": str(file), name: total})
    else:
        say(f"Wrote {file} ({name}: {total:,}).")


@commands.command()
def backup(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="Default: a dated file in Mind's backups folder."),
    ] = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Copy the store while it is in use. `mind import` restores the copy."""
    from mind_tui.operations.archive import back_up

    _require_name(file)
    with open_mind(project) as mind:
        written = back_up(mind, file)
    if as_json:
        emit({"file": str(written)})
    else:
        say(f"Wrote {written}.")


@commands.command()
def forget(
    short_id: Annotated[str, typer.Argument(metavar="ID", help="A belief, skill or episode.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Erase a memory from the store, its indexes and Mind's backups. This cannot be undone."""
    from mind_tui.beliefs.authority import require_person
    from mind_tui.operations import forget as forgetting

    require_person(actor(), "forget a memory")
    with open_mind(project) as mind:
        short_id, text = forgetting.describe(mind, short_id)
        confirm(f'Erase {short_id}, "{one_line(text)[:200]}", for good?', yes)
        result = forgetting.forget(mind, short_id, actor())
    if as_json:
        emit({"id": result.id, "places": result.places, "also_in": result.also_in})
    else:
        say(f"Erased {result.id}, and its words from {count(result.places, 'other row')}.")
    if result.also_in:
        note(
            f"The same words are in {', '.join(result.also_in)}, which you may want to forget too."
        )
    for warning in result.warnings:
        note(warning)


def _require_name(file: Path | None) -> None:
    if str(file) == "-":
        raise MindError("This is written to a file, not to standard output. Name one.")
