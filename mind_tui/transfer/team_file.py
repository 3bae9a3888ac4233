"""The file in which a project's accepted memory travels by git. It holds no events or checks."""

import hashlib
import json
import re
import tomllib
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import tomlkit

from mind_tui.domain.items import Item, Kind
from mind_tui.domain.skills import SkillContent
from mind_tui.errors import MindError
from mind_tui.files.atomic import write_atomically
from mind_tui.files.text import read_text
from mind_tui.language.time.dates import Period, last_day, period
from mind_tui.skills.content import decode_file

TEAM_FORMAT = 1
MARK = "mind_team"
USUAL_PATH = ".mind/team.toml"
OCCASION = "team "
LARGEST_FILE = 16 << 20

Entry = dict[str, Any]

_CLAIM = ("kind", "text", "name", "trigger", "steps", "settings", "file", "paths")
# A container's or a server's home names nobody, and is not the reader's `~`.
_SERVICE_HOMES = "app|appuser|node|runner|ubuntu|ec2-user|deploy|git|vscode|jovyan|linuxbrew|Shared"
_HOME = re.compile(
    rf"(?<![\w.~/:-])(?:/home/|/Users/|[A-Z]:\\Users\\)(?!(?:{_SERVICE_HOMES})(?![\w-]))[\w.-]+"
)


@dataclass(frozen=True, slots=True)
class TeamFile:
    entries: dict[str, Entry]
    """By id."""
    removed: set[str]
    """The ids of entries that someone took out, so that nobody's export puts them back."""


def read(path: Path) -> TeamFile:
    text = read_text(path, LARGEST_FILE)
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        merging = "it has an unresolved merge conflict" if "\n<<<<<<< " in text else ""
        raise MindError(f"{path.name} is not valid TOML: {merging or error}.") from None
    version, entries = document.get(MARK), document.get("memory", [])
    removed = document.get("removed", [])
    if not (isinstance(version, int) and isinstance(entries, list) and isinstance(removed, list)):
        raise MindError(f"{path.name} is not a Mind team file.")
    if version > TEAM_FORMAT:
        raise MindError(f"{path.name} is team format {version}, which needs a newer Mind.")
    seen = set()
    for number, entry in enumerate(entries, 1):
        needed = ("id", "kind", *(("name", "trigger", "steps") if _is_skill(entry) else ("text",)))
        for key in needed:
            if not isinstance(entry, dict) or not isinstance(entry.get(key), str):
                raise MindError(f"[[memory]] number {number} of {path.name} needs `{key}` as text.")
        if not entry["id"].strip() or entry["id"] in seen:
            raise MindError(f"[[memory]] number {number} of {path.name} needs an `id` of its own.")
        seen.add(entry["id"])
        entry["kind"] = entry["kind"].strip().lower()
    by_id = {"".join(entry["id"].split())[:64]: entry for entry in entries}
    return TeamFile(by_id, {*map(str, removed)} - {*by_id})


def write(path: Path, shared: TeamFile) -> None:
    document = tomlkit.document()
    document.add(
        tomlkit.comment("Written by `mind export --team`. `mind import` proposes each entry.")
    )
    document.add(MARK, tomlkit.integer(TEAM_FORMAT))
    if shared.removed:
        document.add("removed", tomlkit.item(sorted(shared.removed)).multiline(True))
    document.add("memory", [_table(shared.entries[key]) for key in sorted(shared.entries)])
    write_atomically(path, tomlkit.dumps(document), mode=0o644)


def digest(entry: Entry) -> str:
    """Of what an entry says and where it holds, whoever proposed it."""
    said = {name: entry[name] for name in _CLAIM if entry.get(name)}
    return hashlib.sha256(json.dumps(said, sort_keys=True, default=str).encode()).hexdigest()[:12]


def occasion(key: str, entry: Entry) -> str:
    """Each version of an entry is an occasion of its own, so a changed one is proposed again."""
    return f"{OCCASION}{key} {digest(entry)} {entry.get('until', '')}".rstrip()


def moment(entry: Entry, key: str) -> Period | None:
    """A day is taken in the reader's time zone."""
    return period(str(entry[key]), key) if key in entry else None


def dates_of(item: Item) -> Entry:
    """Not part of the digest, which a Mind that knows no end dates must arrive at too."""
    until = item.ends_at and last_day(item.ends_at)
    if item.ends_at and ":" in str(until):
        until = datetime.fromtimestamp(item.ends_at, UTC).isoformat(timespec="minutes")
    return {
        "said_on": item.said_at and date.fromtimestamp(item.said_at).isoformat(),
        "until": until,
    }


def skill_of(entry: Entry) -> SkillContent:
    files = tuple(map(decode_file, entry.get("file", ())))
    settings = str(entry.get("settings", ""))
    return SkillContent(entry["name"], entry["trigger"], entry["steps"], files, settings)


def without_private_paths(text: str, root: str) -> str:
    if root != "/":
        text = re.sub(rf"{re.escape(root)}(?:/|(?![\w.-]))", "./", text)
    if (home := str(Path.home())) not in ("/", "/root"):
        text = re.sub(rf"{re.escape(home)}(?![\w.-])", "~", text)
    return _HOME.sub("~", text)


def _table(entry: Entry) -> Entry:
    """Several lines stay several lines, which is what makes a diff readable."""
    return {
        name: [_table(inner) for inner in value]
        if name == "file"
        else tomlkit.string(value, multiline=True)
        if isinstance(value, str)
        and "\n" in value
        and not value.startswith("\n")
        and "\r" not in value
        else value
        for name, value in entry.items()
    }


def _is_skill(entry: object) -> bool:
    return isinstance(entry, dict) and entry.get("kind") == Kind.SKILL
