"""The tasks file: TOML with one `[[task]]` table a task."""

import difflib
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from mind_tui.domain.skills import Task
from mind_tui.errors import MindError
from mind_tui.files.links import require_inside
from mind_tui.files.text import read_text

MAX_TASKS = 500
MAX_BYTES = 4_000_000

_REQUIRED = ("name", "prompt", "check")
_OPTIONAL = ("commit", "setup", "episode")
_KEYS = (*_REQUIRED, *_OPTIONAL, "needs", "held_out")


def read_tasks(path: Path) -> tuple[Task, ...]:
    require_inside(path, given=True)
    return parse_tasks(read_text(path, MAX_BYTES), str(path))


def parse_tasks(text: str, path: str) -> tuple[Task, ...]:
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MindError(f"{path} is not valid TOML: {error}.") from None
    tables = [
        table
        for key, value in document.items()
        if key.lower() in ("task", "tasks")
        for table in (value if isinstance(value, list) else [value])
    ]
    if stray := [key for key in document if key.lower() in ("commit", "setup", "check")]:
        raise MindError(f"{path}: `{stray[0]}` belongs inside each [[task]] table.")
    if not tables:
        raise MindError(f"{path} has no [[task]] table. Each needs a name, a prompt and a check.")
    if len(tables) > MAX_TASKS:
        raise MindError(f"{path} has {len(tables):,} tasks; the limit is {MAX_TASKS}.")
    tasks: dict[str, Task] = {}
    for position, table in enumerate(tables, 1):
        where = f"{path}, task {position}"
        if not isinstance(table, dict):
            raise MindError(f"{where}: expected a [[task]] table.")
        task = _task({key.lower().replace("-", "_"): value for key, value in table.items()}, where)
        if tasks.setdefault(task.name, task) is not task:
            raise MindError(f"{where}: an earlier task is also named {task.name!r}.")
    return tuple(tasks.values())


def render_tasks(tasks: Sequence[Task], heading: str = "") -> str:
    import tomlkit  # only drafting writes TOML

    document = tomlkit.document()
    for line in heading.splitlines():
        document.add(tomlkit.comment(line))
    tables = tomlkit.aot()
    for task in tasks:
        table = tomlkit.table()
        for key in (*_REQUIRED, *_OPTIONAL):
            if value := getattr(task, key):
                table[key] = tomlkit.string(value, multiline="\n" in value and "\r" not in value)
        if task.needs:
            table["needs"] = list(task.needs)
        if not task.held_out:
            table["held_out"] = tomlkit.item(False).comment("the skill was learned from it")
        tables.append(table)
    document["task"] = tables
    return tomlkit.dumps(document)


def _task(table: Mapping[str, object], where: str) -> Task:
    # A misspelt `setup` or `commit` would quietly change what is measured. Other keys are notes.
    for key in table.keys() - set(_KEYS):
        if (close := difflib.get_close_matches(key, _KEYS, 1, 0.8)) and close[0] not in table:
            raise MindError(f"{where}: unknown key `{key}`; did you mean `{close[0]}`?")
    words: dict[str, str] = {}
    for key in (*_REQUIRED, *_OPTIONAL):
        value = table.get(key, "")
        if not isinstance(value, str):
            raise MindError(f"{where}: `{key}` must be text in quotes.")
        if "\0" in value:
            raise MindError(f"{where}: `{key}` holds a NUL character.")
        if key in ("check", "setup") and "\xa0" in value and not {"'", '"'} & set(value):
            raise MindError(f"{where}: `{key}` has a no-break space; retype it as a plain space.")
        if key in _REQUIRED and not value.strip():
            raise MindError(f"{where} has no `{key}`.")
        words[key] = value
    needs = table.get("needs", [])
    needs = [needs] if isinstance(needs, str) else needs
    if not isinstance(needs, list) or not all(isinstance(need, str) for need in needs):
        raise MindError(f'{where}: `needs` must be a list of ids, such as ["b12"].')
    held_out = table.get("held_out", True)
    if not isinstance(held_out, bool):
        raise MindError(f"{where}: `held_out` must be true or false.")
    return Task(
        name=" ".join(words["name"].split()),
        prompt=words["prompt"],
        check=words["check"].strip(),
        commit=words["commit"].strip() or None,
        setup=words["setup"].strip() or None,
        episode=words["episode"].strip().lower() or None,
        needs=tuple(needs),
        held_out=held_out,
    )
