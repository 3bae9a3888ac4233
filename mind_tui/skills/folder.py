"""SKILL.md folders, as the Agent Skills format describes them and as people really write them."""

import difflib
import os
import re
import shlex
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import yaml

from mind_tui.domain.skills import BundledFile, SkillContent
from mind_tui.errors import MindError
from mind_tui.files.links import leads_to, require_inside, way_out
from mind_tui.files.text import read_text
from mind_tui.skills.content import MAX_STEPS_BYTES, check_bundle, slug, text_of, tidy

MANIFEST = "SKILL.md"
CLIENT_FOLDERS = (".claude/skills", ".agents/skills")
"""Claude Code reads only the first and Codex only the second."""

_IGNORED = {".git", "__pycache__", "node_modules", ".venv", ".DS_Store", "Thumbs.db"}
_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.S | re.M)
_FIELD = re.compile(r"^([\w-]+)[ \t]*:(.*(?:\n(?:[ \t-].*)?$)*)", re.M)
_MAX_FRONTMATTER = 20_000


def read_folder(path: Path) -> tuple[SkillContent, list[str]]:
    """The skill in a folder (or the folder of a SKILL.md), and what was changed or left out."""
    require_inside(path, given=True)
    manifest = _manifest(path)
    folder = manifest.parent.resolve()
    require_inside(manifest, folder, given=True)
    raw = parse(read_text(manifest, 2 * MAX_STEPS_BYTES), folder.name, str(manifest))
    files, notes = _bundle(folder, manifest.name)
    try:
        content = tidy(SkillContent(raw.name, raw.trigger, raw.steps, files, raw.settings))
    except MindError as error:
        raise MindError(f"{manifest}: {error}") from None
    if content.name != raw.name:
        notes.append(f"It is named {content.name}, as clients require.")
    changed = [file.path for file in content.files if file not in files]
    if content.steps.split() != raw.steps.split():
        changed.insert(0, MANIFEST)
    if changed:
        notes.append(f"Secrets were redacted in {', '.join(changed)}.")
    return content, notes


def parse(text: str, default_name: str = "", where: str = MANIFEST) -> SkillContent:
    """The text of a SKILL.md, not yet tidied."""
    found = _FRONTMATTER.match(text)
    if not found:
        raise MindError(
            f"{where} must start with frontmatter: `name` and `description` between two --- lines."
        )
    if len(found[1]) > _MAX_FRONTMATTER:
        raise MindError(f"{where}: the frontmatter is over {_MAX_FRONTMATTER:,} characters.")
    fields = _fields(found[1])
    name, trigger = (_pop_text(fields, key, where) for key in ("name", "description"))
    settings = _as_written(found[1], fields) if fields else ""
    return SkillContent(
        name if slug(name) else default_name, trigger, text[found.end() :], (), settings.strip()
    )


def render(content: SkillContent) -> str:
    head = _dump({"name": content.name, "description": content.trigger})
    settings = f"{content.settings}\n" if content.settings else ""
    return f"---\n{head}{settings}---\n\n{content.steps}\n"


def with_bundle_list(content: SkillContent, key: str = "") -> str:
    """For a reader that has no folder: SKILL.md, and how to fetch each file that it may name."""
    return render(content) + "".join(
        f"Bundled file: mind skill cat {key or content.name} {shlex.quote(file.path)}\n"
        for file in content.files
    )


def folder_files(content: SkillContent) -> tuple[BundledFile, ...]:
    return (BundledFile(MANIFEST, render(content).encode()), *content.files)


def write_file(folder: Path, file: BundledFile) -> None:
    target = folder / file.path
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(file.data)
    if file.executable:
        target.chmod(target.stat().st_mode | 0o111)


def copies_under(root: Path, names: Collection[str]) -> list[Path]:
    """The folders there in which a client would find a skill of one of these names."""
    places = (*CLIENT_FOLDERS, ".codex/skills")
    folders = (folder for each in places for folder in (root / each).glob("*"))
    return sorted(folder for folder in folders if name_in(folder) in names)


def name_in(folder: Path) -> str | None:
    """The name of the skill that a folder holds, if it holds one."""
    try:
        return slug(parse(read_text(_manifest(folder), 2 * MAX_STEPS_BYTES), folder.name).name)
    except MindError:
        return None


def difference(old: SkillContent, new: SkillContent) -> list[str]:
    """A unified diff over SKILL.md and the bundled files."""
    before, after = ({file.path: file for file in folder_files(side)} for side in (old, new))
    lines: list[str] = []
    for path in dict.fromkeys([*after, *before]):
        if before.get(path) != after.get(path):
            body = difflib.unified_diff(_lines(before.get(path)), _lines(after.get(path)))
            change = "changed" if path in before else "added"
            lines.append(f"@ {path} ({change if path in after else 'removed'})")
            lines += ["  ..." if line[:2] == "@@" else line for line in list(body)[3:]]
    return lines


def _lines(file: BundledFile | None) -> list[str]:
    if file is None:
        return []
    text = text_of(file)
    return [f"(binary, {len(file.data):,} bytes)"] if text is None else text.splitlines()


def _dump(fields: dict[str, object]) -> str:
    return yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=1_000_000)


def _as_written(frontmatter: str, others: dict[str, object]) -> str:
    """The other fields. Written anew, `version: 1.10` would become `1.1`."""
    kept = _FIELD.sub(
        lambda m: "" if m[1].lower() in ("name", "description") else m[0], frontmatter
    )
    kept = re.sub(r"(?m)^\n(?=\S)", "", kept)
    return kept if repr(_fields(kept)) == repr(others) else _dump(others)


def with_normalised_settings(content: SkillContent) -> SkillContent:
    """With its settings laid out as earlier releases stored them, unless that changes a value."""
    fields = _fields(content.settings)
    dumped = _dump(fields).strip() if fields else ""
    before, after = (_load(text, yaml.BaseLoader) for text in (content.settings, dumped))
    return replace(content, settings=dumped) if before in (None, after) else content


def _fields(frontmatter: str) -> dict[str, object]:
    """Field by field, since `description: Use when: x` is common and is not valid YAML."""
    fields: dict[str, object] = {}
    whole = _load(frontmatter)
    if isinstance(whole, dict):
        fields = {str(key): value for key, value in whole.items()}
    for field in _FIELD.finditer(frontmatter):
        key, words = field[1], " ".join(field[2].split())
        if not isinstance(whole, dict):
            alone = _load(field[0])
            fields[key] = alone.get(key, words) if isinstance(alone, dict) else words
        # YAML would read `no` as false, and cut "fix issue #12" at the hash.
        plain = words[:1] not in "\"'|>" and (key.lower() == "description" or "#" not in words)
        if key.lower() in ("name", "description") and plain:
            fields[key] = words
    return fields


def _load(text: str, loader: type[yaml.SafeLoader | yaml.BaseLoader] = yaml.SafeLoader) -> object:
    try:
        return yaml.load(text, loader)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None


def _pop_text(fields: dict[str, object], key: str, where: str) -> str:
    values = [fields.pop(found) for found in list(fields) if found.lower() == key]
    if values and isinstance(values[0], dict | list):
        raise MindError(f"{where}: `{key}` must be text.")
    return "" if not values or values[0] is None else str(values[0])


def _manifest(path: Path) -> Path:
    try:
        if path.is_file() and path.name.lower() == MANIFEST.lower():
            return path
        entries = sorted(path.iterdir())
    except OSError as error:
        raise MindError(f"Cannot read the skill folder {path}: {error.strerror}.") from None
    for entry in entries:
        if entry.name.lower() == MANIFEST.lower() and entry.is_file():
            return entry
    inner = [entry.name for entry in entries if os.path.isfile(entry / MANIFEST)]
    hint = f" Add the skills in it one by one: {', '.join(inner[:5])}." if inner else ""
    raise MindError(f"There is no {MANIFEST} in {path}.{hint}")


def _bundle(folder: Path, manifest: str) -> tuple[tuple[BundledFile, ...], list[str]]:
    files: list[BundledFile] = []
    notes, size = [], 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _IGNORED)
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for name in sorted({*names, *links} - _IGNORED):
            path = Path(parent, name)
            relative = path.relative_to(folder).as_posix()
            if relative == manifest:
                continue
            if os.path.islink(path) and (target := way_out(path, folder)):
                notes.append(f"{relative} was left out: it {leads_to(target)}.")
                continue
            if not (os.path.isfile(path) and path.resolve().is_relative_to(folder)):
                notes.append(f"{relative} was left out: it is not a file within the folder.")
                continue
            status = path.stat()
            size += status.st_size
            check_bundle(len(files) + 1, size)
            try:
                files.append(BundledFile(relative, path.read_bytes(), bool(status.st_mode & 0o100)))
            except OSError as error:
                raise MindError(f"Cannot read {path}: {error.strerror}.") from None
    return tuple(files), notes
