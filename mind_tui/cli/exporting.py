"""Taking memory out: export and backup."""

from pathlib import Path
from typing import Annotated

import typer

from mind_tui.cli.terminal import Json, ProjectPath, emit, note, open_mind, say
from mind_tui.errors import MindError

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
    from mind_tui.files.links import require_inside
    from mind_tui.transfer import export as archive
    from mind_tui.transfer import instruction_block, team_export, team_file

    if (team and block) or (with_global and not block):
        raise MindError("Give --team or --block, not both; --global goes with --block.")
    _require_name(file)
    with open_mind(project) as mind:
        root = Path(mind.top)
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
            total = instruction_block.write(mind, mind.project(), file, with_global=with_global)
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
    from mind_tui.transfer.export import back_up

    _require_name(file)
    with open_mind(project) as mind:
        written = back_up(mind, file)
    if as_json:
        emit({"file": str(written)})
    else:
        say(f"Wrote {written}.")


def _require_name(file: Path | None) -> None:
    if str(file) == "-":
        raise MindError("This is written to a file, not to standard output. Name one.")
