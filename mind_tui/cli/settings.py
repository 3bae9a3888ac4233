"""`mind config`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from mind_tui import config, home
from mind_tui.cli.terminal import Json, actor, emit, note, open_mind, safe, say, table
from mind_tui.errors import MindError, StoreError

commands = typer.Typer()
settings = typer.Typer()
commands.add_typer(settings, name="config")

Key = Annotated[str, typer.Argument(metavar="KEY", help="A setting, or keys.ID for a binding.")]
OneProject = Annotated[
    Path | None, typer.Option("--project", metavar="PATH", help="For this project alone.")
]


@settings.callback(invoke_without_command=True)
def _config(context: typer.Context, project: OneProject = None, as_json: Json = False) -> None:
    """Show or change settings."""
    if context.invoked_subcommand is None:
        list_settings(project, as_json)


@settings.command("list")
def list_settings(project: OneProject = None, as_json: Json = False) -> None:
    """Show every setting as it applies here."""
    values = _values(project)
    if as_json:
        emit(values)
        return
    listing = table("Key", "Value", "Meaning")
    for key, value in values.items():
        style = "" if value == getattr(config.Config, key, None) else "bold yellow"
        meaning = config.SETTINGS[key].meaning if key in config.SETTINGS else "A console key."
        listing.add_row(safe(key, "cyan"), safe(_shown(value), style), safe(meaning, "dim"))
    say(listing)
    say(safe(f"\n{Path(home.folder(), config.FILE)}", "dim"))


@settings.command()
def get(key: Key, project: OneProject = None, as_json: Json = False) -> None:
    """Print one setting."""
    values = _values(project)
    if key not in values:
        if key.startswith("keys."):
            raise MindError(f"`{key}` is not remapped.")
        config.checked(key, "")
    if as_json:
        emit(values[key])
    else:
        say(_shown(values[key]))


@settings.command("set")
def set_setting(
    key: Key,
    value: Annotated[list[str], typer.Argument(metavar="VALUE")],
    project: OneProject = None,
    as_json: Json = False,
) -> None:
    """Change a setting."""
    if len(value) == 2 and value[0] == "=":  # as the file and this command's answer write it
        value = value[1:]
    if len(value) > 1:
        raise MindError(f"`{key}` takes one value. Put quotes around one that holds spaces.")
    _change(key, value[0], project, as_json)


@settings.command()
def unset(key: Key, project: OneProject = None, as_json: Json = False) -> None:
    """Return a setting to its default."""
    _change(key, None, project, as_json)


def _change(key: str, value: str | None, project: Path | None, as_json: bool) -> None:
    from mind_tui.admin import pause
    from mind_tui.admin.settings import change, project_key
    from mind_tui.beliefs.authority import require_person

    require_person(actor(), "change settings")
    if key.startswith("keys.") and value is not None:
        _check_binding(key.removeprefix("keys."), value)
    if project and key in config.PAUSABLE:
        on = None if value is None else config.checked(key, value)
        with open_mind(project) as mind:
            pause.clear_here(mind, key)
            if on is not None:
                pause.set_here(mind, key, bool(on))
    else:
        change(Path(home.folder()), key, value, project_key(project) if project else None)
    now = _values(project).get(key, "")
    if as_json:
        emit({key: now})
    else:
        say(f"{key} = {_shown(now)}")
    if not project and now != getattr(config.load(home.folder()), key, now):
        note(f"This project has its own `{key}`, or a folder above it has. See --project.")


def _check_binding(id: str, keys: str) -> None:
    """A clash is only named, since swapping two keys passes through one."""
    from mind_tui.screens.keymap import checked, mistake

    if problem := mistake(id, keys):
        raise MindError(problem)
    for problem in checked({**config.load(home.folder()).keys, id: keys})[1]:
        note(problem)


def _values(project: Path | None) -> dict[str, object]:
    from mind_tui.admin.pause import in_force

    loaded = config.load(home.folder()).for_path(str((project or Path.cwd()).absolute()))
    if loaded.projects:
        with suppress(StoreError), open_mind(project) as mind:
            loaded = in_force(mind)
    bindings = {f"keys.{name}": keys for name, keys in loaded.keys.items()}
    return {key: getattr(loaded, key) for key in config.SETTINGS} | bindings


def _shown(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)
