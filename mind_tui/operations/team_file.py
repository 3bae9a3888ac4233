"""The file in which a project's accepted memory travels by git. It holds no events or checks."""

import base64
import re
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import tomlkit

from mind_tui.domain.items import Card, Kind, Status
from mind_tui.domain.skills import BundledFile, SkillContent
from mind_tui.domain.work import Project
from mind_tui.errors import MindError
from mind_tui.mind import Mind
from mind_tui.operations.files import write_atomically
from mind_tui.skills.content import from_body, text_of
from mind_tui.store import origins
from mind_tui.store.items import Items
from mind_tui.textfiles import read_text

TEAM_FORMAT = 1
MARK = "mind_team"
USUAL_PATH = ".mind/team.toml"
OCCASION = "team "
LARGEST_FILE = 16 << 20

Entry = dict[str, Any]

_HOME = re.compile(
    r"(?<![\w.~/:-])(?:/home/[\w.-]+|/Users/[\w.-]+|/root|[A-Z]:\\Users\\[\w.-]+)(?![\w.-])"
)


def read(path: Path) -> list[Entry]:
    text = read_text(path, LARGEST_FILE)
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        merging = "it has an unresolved merge conflict" if "\n<<<<<<< " in text else ""
        raise MindError(f"{path.name} is not valid TOML: {merging or error}.") from None
    version, entries = document.get(MARK), document.get("memory", [])
    if not isinstance(version, int) or not isinstance(entries, list):
        raise MindError(f"{path.name} is not a Mind team file.")
    if version > TEAM_FORMAT:
        raise MindError(f"{path.name} is team format {version}, which needs a newer Mind.")
    for number, entry in enumerate(entries, 1):
        needed = ("id", "kind", *(("name", "trigger", "steps") if _is_skill(entry) else ("text",)))
        for key in needed:
            if not isinstance(entry, dict) or not isinstance(entry.get(key), str):
                raise MindError(f"[[memory]] number {number} of {path.name} needs `{key}` as text.")
    return entries


def write(mind: Mind, project: Project, path: Path) -> int:
    """Entries are sorted by id and hold nothing that changes with use, so diffs show decisions.

    What teammates put there stays, unless it has been retired or superseded here.
    """
    entries = {entry["id"]: entry for entry in read(path)} if _has_content(path) else {}
    items = Items(mind.store)
    for status in (Status.RETIRED, Status.SUPERSEDED, Status.ACCEPTED):
        for item in items.in_scope(project.id, status):
            arrived = origins.occasion_of(mind.store, item.number, OCCASION)
            key = arrived.split()[1] if arrived else item.uuid
            if item.project_id is None:
                continue
            if status is not Status.ACCEPTED:
                # If a teammate has reworded the entry since, it is no longer ours to remove.
                ours = without_private_paths(item.text, project.root)
                if entries.get(key, {}).get("text", ours) == ours:
                    entries.pop(key, None)
            elif not (arrived and item.revision == 1 and key in entries):
                entries[key] = _entry(key, mind.beliefs.card(item.id), project)
    document = tomlkit.document()
    document.add(
        tomlkit.comment("Written by `mind export --team`. `mind import` proposes each entry.")
    )
    document.add(MARK, tomlkit.integer(TEAM_FORMAT))
    document.add("memory", [_table(entries[key]) for key in sorted(entries)])
    write_atomically(path, tomlkit.dumps(document), mode=0o644)
    return len(entries)


def skill_of(entry: Entry) -> SkillContent:
    files = tuple(
        BundledFile(
            file["path"],
            file["text"].encode() if "text" in file else base64.b64decode(file["base64"]),
            bool(file.get("executable")),
        )
        for file in entry.get("file", ())
    )
    settings = str(entry.get("settings", ""))
    return SkillContent(entry["name"], entry["trigger"], entry["steps"], files, settings)


def without_private_paths(text: str, root: str) -> str:
    if root != "/":
        text = re.sub(rf"{re.escape(root)}(?:/|(?![\w.-]))", "./", text)
    if (home := str(Path.home())) != "/":
        text = re.sub(rf"{re.escape(home)}(?![\w.-])", "~", text)
    return _HOME.sub("~", text)


def _entry(key: str, card: Card, project: Project) -> Entry:
    item = card.item

    def public(text: str) -> str:
        return without_private_paths(text, project.root)

    entry: Entry = {"id": key, "kind": item.kind.value}
    content = from_body(item.body) if item.kind is Kind.SKILL else None
    if content:
        entry |= {"name": content.name, "trigger": public(content.trigger)}
        entry |= {"steps": public(content.steps), "settings": public(content.settings)}
    else:
        entry["text"] = public(item.text)
    entry |= {
        "paths": [public(path).removeprefix("./") for path in item.paths],
        "proposed_by": item.proposer,
        "proposed_on": datetime.fromtimestamp(item.created_at, UTC).date().isoformat(),
        "supported_by": sorted({piece.source.value for piece in card.supporting}),
        "contradicted_by": sorted({piece.source.value for piece in card.contradicting}),
        "replaces": sorted(old.uuid for old in card.supersedes if old.project_id),
        "file": [
            {"path": file.path, "executable": file.executable}
            | (
                {"text": public(text)}
                if (text := text_of(file)) is not None
                else {"base64": base64.b64encode(file.data).decode()}
            )
            for file in (content.files if content else ())
        ],
    }
    return {name: value for name, value in entry.items() if value}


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


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
