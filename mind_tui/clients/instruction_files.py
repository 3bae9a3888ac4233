"""The files in which each client keeps its instructions and its own memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mind_tui.clients import folders
from mind_tui.language import globs

BLOCK_START = "<!-- mind:begin -->"
BLOCK_END = "<!-- mind:end -->"

_NESTING = re.compile(
    r"(claude|agents?|gemini)(\.local|\.override)?\.md|\.(cursor|windsurf|cline)rules",
    re.IGNORECASE,
)
_NAMED = re.compile(r"copilot-instructions\.md|.+\.instructions\.md|.+\.mdc", re.IGNORECASE)
_FRONT = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^([A-Za-z_]+):[ \t]*(.*(?:\n(?=[\s#\]-]).*)*)", re.MULTILINE)
_COMMENT = re.compile(r"(?<!\S)#.*")
_FLOW_LIST = re.compile(r"\[(?![\w.-]*+\][^\s])")  # not `[id]/*.[ch]`
_MARKER_OR_FENCE = re.compile(
    r"^\ufeff?[ \t]*(?:(?P<marker><!--[ \t]*mind:(?P<side>begin|end)[ \t]*-->)[ \t]*(?=\r|$)"
    r"|(?P<fence>`{3,}(?![^\n]*`)|~{3,})(?P<info>[^\n]*))",
    re.MULTILINE,
)
_CODE_OR_COMMENT = (
    r"(?ms)(?P<code>^[ \t]*+(`{3,}+|~{3,}+).*?(?:^[ \t]*+\2|\Z)|`[^`\n]{0,500}+`"
    r"|(?<=\n\n)(?: {4}|\t)[^\n<]*+)|<!--.*?(?:-->|\Z)"
)
_INCLUDE = re.compile(r"(?:^|\s)@([\w./~-]+\.\w+)")
_SPACES = str.maketrans("\u00a0\u2007\u202f\u3000", "    ")
_PASTED_BULLET = re.compile(r"^([ \t]*)[•◦▪・–][ \t]*", re.MULTILINE)
_EVERYTHING = {"*", "**", "**/*", "**/*.*", "*.*"}


@dataclass(frozen=True, slots=True)
class Instructions:
    markdown: str
    """With the front matter and Mind's own block blanked, so that lines keep their numbers."""
    paths: tuple[str, ...]
    description: str
    type: str
    """Of an auto-memory topic: user, feedback, project or reference."""


def is_instructions(path: Path) -> bool:
    in_rules = path.suffix == ".md" and "/.claude/rules/" in path.as_posix()
    return bool(_NESTING.fullmatch(path.name) or _NAMED.fullmatch(path.name)) or in_rules


def is_auto_memory(path: Path) -> bool:
    in_place = path.parent.name == "memory" and path.parent.parent.parent.name == "projects"
    return path.suffix == ".md" and (in_place or (path.parent / "MEMORY.md").is_file())


def holds_only_rules(path: Path) -> bool:
    return path.suffix != ".md" or path.name.endswith(".instructions.md") or "rules" in path.parts


def read(text: str) -> Instructions:
    """Front matter is read leniently: Cursor writes globs that are not valid YAML."""
    fields: dict[str, str] = {}
    text = _PASTED_BULLET.sub(r"\1- ", text.translate(_SPACES))
    if (front := _FRONT.match(text)) and (found := _FIELD.findall(front[1])):
        fields = {name.lower(): value.strip() for name, value in found}
        text = _blanked(front[0]) + text[front.end() :]
    listed = fields.get("globs") or fields.get("paths") or fields.get("applyto") or ""
    paths = tuple(_patterns(listed))
    if _EVERYTHING & {*paths}:
        paths = tuple(path for path in paths if path.startswith("!"))
    always = _scalar(fields.get("alwaysapply", "")).lower() == "true"
    for start, end in reversed(managed_blocks(text)):
        if start is not None:
            end = end or len(text)
            text = text[:start] + _blanked(text[start:end]) + text[end:]
    return Instructions(
        text,
        () if always else paths,
        fields.get("description", "").strip("\"'"),
        _scalar(fields.get("type", "")),
    )


def managed_blocks(text: str) -> list[tuple[int | None, int | None]]:
    """Where each of Mind's blocks starts and ends. None: that marker is missing.

    A marker counts on a line of its own and outside code. Anywhere else it is being talked about.
    """
    blocks: list[tuple[int | None, int | None]] = []
    fence, start = "", None
    for found in _MARKER_OR_FENCE.finditer(text):
        if fence:
            closes = (found["fence"] or "").startswith(fence) and not found["info"].strip()
            fence = "" if closes else fence
        elif found["fence"]:
            fence = found["fence"]
        elif found["side"] == "begin":
            blocks += [(start, None)] * (start is not None)
            start = found.start("marker")
        else:
            blocks.append((start, found.end("marker")))
            start = None
    return blocks + [(start, None)] * (start is not None)


def includes(text: str) -> list[str]:
    """The files that `@path` brings in. In code or in a comment it is only talked about."""
    return _INCLUDE.findall(re.sub(_CODE_OR_COMMENT, "", text)) if "@" in text else []


def without_comments(text: str) -> str:
    return re.sub(_CODE_OR_COMMENT, r"\g<code>", text) if "<!--" in text else text


def folder_of(relative: Path) -> str:
    """The folder that a file speaks for: its own, or the one that holds its client's folder."""
    parents = relative.parent.parts
    hidden = [at for at, folder in enumerate(parents) if folder.startswith(".")]
    in_rules = any(parents[at + 1 : at + 2] == ("rules",) for at in hidden)
    if _NESTING.fullmatch(relative.name) and not in_rules:
        return "/".join(parents[:-1] if len(parents) - 1 in hidden else parents)
    return "/".join(parents[: hidden[-1]]) if hidden else ""


def user_files() -> list[Path]:
    """The instructions that hold in every project."""
    claude = folders.claude_code()
    files = [claude / "CLAUDE.md", folders.codex() / "AGENTS.md", folders.gemini() / "GEMINI.md"]
    return [path for path in (*files, *sorted(claude.glob("rules/**/*.md"))) if path.is_file()]


def auto_memories() -> list[Path]:
    return sorted(folders.claude_code().glob("projects/*/memory/*.md"))


def _patterns(listed: str) -> Iterator[str]:
    """A comma list, a flow list or a block list."""
    listed = _COMMENT.sub("", listed).strip().lstrip("|>")
    if _FLOW_LIST.match(listed) and listed.endswith("]"):
        listed = listed[1:-1]
    for entry in globs.split(listed):
        if (pattern := entry.removeprefix("- ").strip("\"' \t")) not in ("", "-", "null", "~"):
            yield pattern


def _scalar(value: str) -> str:
    return _COMMENT.sub("", value).strip().partition("\n")[0].strip("\"' ")


def _blanked(text: str) -> str:
    return "\n" * text.count("\n")
