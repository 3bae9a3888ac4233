"""The files in which each client keeps its instructions and its own memory."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

BLOCK_START = "<!-- mind:begin -->"
BLOCK_END = "<!-- mind:end -->"

_NAMED = re.compile(
    r"(claude|agents?|gemini)(\.local|\.override)?\.md|\.(cursor|windsurf|cline)rules"
    r"|copilot-instructions\.md|.+\.instructions\.md|.+\.mdc",
    re.IGNORECASE,
)
_NESTING = ("claude", "agents", "gemini")
_FRONT = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^([A-Za-z_]+):[ \t]*(.*(?:\n[ \t]*-[ \t].*)*)", re.MULTILINE)
_MARKER_OR_FENCE = re.compile(
    r"^\ufeff?[ \t]*(?:(?P<marker><!--[ \t]*mind:(?P<side>begin|end)[ \t]*-->)[ \t]*(?=\r|$)"
    r"|(?P<fence>`{3,}(?![^\n]*`)|~{3,})(?P<info>[^\n]*))",
    re.MULTILINE,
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
    return bool(_NAMED.fullmatch(path.name)) or in_rules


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
    always = fields.get("alwaysapply", "").lower() == "true" or _EVERYTHING & {*paths}
    for start, end in reversed(managed_blocks(text)):
        if start is not None:
            end = end or len(text)
            text = text[:start] + _blanked(text[start:end]) + text[end:]
    return Instructions(
        text,
        () if always else paths,
        fields.get("description", "").strip("\"'"),
        fields.get("type", "").strip("\"'"),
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
    """The files that `@path` brings in."""
    return _INCLUDE.findall(text)


def folder_scope(relative: Path) -> tuple[str, ...]:
    """A CLAUDE.md or the like in a subfolder speaks for that folder."""
    nests = relative.name.lower().startswith(_NESTING)
    folders = [part for part in relative.parent.parts if not part.startswith(".")]
    return ("/".join([*folders, "**"]),) if nests and folders else ()


def user_files() -> list[Path]:
    """The instructions that hold in every project."""
    gemini = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
    codex = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    files = [_claude() / "CLAUDE.md", codex / "AGENTS.md", gemini / "GEMINI.md"]
    return [path for path in (*files, *sorted(_claude().glob("rules/**/*.md"))) if path.is_file()]


def auto_memories() -> list[Path]:
    return sorted(_claude().glob("projects/*/memory/*.md"))


def _claude() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _patterns(listed: str) -> Iterator[str]:
    """A comma list, a flow list or a block list; commas inside braces are alternatives."""
    for entry in re.findall(r"(?:\{[^{}\n]*+\}|[^,\n])+", listed):
        pattern = entry.strip().removeprefix("- ").strip("[]\"' \t")
        if braces := re.fullmatch(r"(.*?)\{([^{}]*)\}([^{}]*)", pattern):
            yield from (braces[1] + one.strip() + braces[3] for one in braces[2].split(","))
        elif pattern and pattern not in ("-", "null"):
            yield pattern


def _blanked(text: str) -> str:
    return "\n" * text.count("\n")
