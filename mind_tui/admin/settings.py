"""Changing `config.toml`, keeping the person's comments and layout."""

import os
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.exceptions import TOMLKitError

from mind_tui import config
from mind_tui import home as homes
from mind_tui.errors import MindError
from mind_tui.files.atomic import write_atomically
from mind_tui.repository import locate


def project_key(folder: str | Path) -> str:
    """The remote where there is one, so that the setting holds in every clone."""
    place = locate(os.path.abspath(folder))
    return place.remote or str(place.root)


def change(home: Path, key: str, value: object | None, project: str | None = None) -> None:
    """Set a key, for everyone or under a `project_key`. A value of None removes it."""
    is_binding = key.startswith("keys.") and project is None
    if value is not None and not is_binding:
        value = config.checked(key, value, project)
    elif is_binding and value is not None and not str(value).strip():
        raise MindError(f'`{key}` must name keys, as in "y" or "y,ctrl+y".')
    route = ["keys"] if is_binding else ["projects", project] if project else []
    name = key.removeprefix("keys.") if is_binding else key
    homes.make_private(home)
    path = home / config.FILE
    with FileLock(home / "config.lock"):
        text = config.text_of(path)
        try:
            document = tomlkit.parse(text)
        except TOMLKitError as error:
            raise config.invalid(path, text, error) from None
        table: Any = document
        for step in route:
            table = table.setdefault(step, tomlkit.table(is_super_table=step == "projects"))
            if not isinstance(table, dict):
                raise MindError(f"{path}: `{step}` must be a table.")
        while is_binding and isinstance(table.get(name.partition(".")[0]), dict) and "." in name:
            table, name = table[name.partition(".")[0]], name.partition(".")[2]
        if value is not None:
            table[name] = value
        elif table.pop(name, None) is None and not is_binding:
            config.checked(key, getattr(config.Config, key, ""), project)
        if project and not table:
            del document["projects"][project]
        write_atomically(path, tomlkit.dumps(document))
