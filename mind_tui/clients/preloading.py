"""The instruction files that a client reads by itself, and how much of each its model sees.

When in doubt a file does not count: a rule sent twice is a small waste, and never is a fault.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mind_tui.clients import folders
from mind_tui.clients.instruction_files import includes, without_comments
from mind_tui.errors import MindError
from mind_tui.files.links import way_out
from mind_tui.files.text import read_text
from mind_tui.repository import locate

_LARGEST_FILE = 256 * 1024
_CODEX_READS = 32 * 1024
_MOST_FILES = 100
_HOPS = 4
_CONDITIONAL = r"\A---\s*\n(?:.*\n){0,20}?paths:"
_ALWAYS = r"(?m)^alwaysApply:\s*true"


class ClientEnvironment(NamedTuple):
    """What decides which files a client has loaded for the model that asks."""

    environment: Mapping[str, str] = os.environ
    cwd: str | None = None
    subagent_type: str | None = None


class _Sources(NamedTuple):
    project: list[Path]
    user: list[Path]
    settings: tuple[Path, ...] = ()
    overriding_setting: str = ""
    """A setting by which the person has the client load other files, or less of them."""


def preloaded(client: str, root: str | None, caller: ClientEnvironment) -> dict[str, str]:
    """The text of each file, by its real path."""
    # Explore and Plan go without CLAUDE.md, and so may any subagent that a person defines.
    if client not in _CLIENTS or caller.subagent_type not in (None, "general-purpose", "default"):
        return {}
    # Only Claude Code looks above a submodule or, outside git, above its own folder.
    is_below = client != "claude-code" and caller.cwd and locate(caller.cwd).root != root
    sources = _CLIENTS[client](Path(root or os.devnull), caller.environment)
    if any(sources.overriding_setting in _read(path) for path in sources.settings):
        return {}
    found: dict[str, str] = {}
    hops = _HOPS if client in ("claude-code", "gemini") else 0
    for path in [] if is_below else sources.project:
        _load(path, root, hops, found)
    for path in sources.user:
        _load(path, None, hops, found)
    if client == "codex":
        cut = (text.encode()[:_CODEX_READS].decode(errors="ignore") for text in found.values())
        return dict(zip(found, cut, strict=True))
    return found


def _load(path: Path, root: str | None, hops: int, found: dict[str, str]) -> None:
    """The person's own file may bring in any other, and a project's only the project's."""
    real = os.path.realpath(path)
    if real in found or len(found) >= _MOST_FILES or not os.path.isfile(real):
        return
    if not way_out(path, root):
        found[real] = text = _read(path)
        for name in includes(text) if hops else ():
            _load(path.parent / os.path.expanduser(name), root, hops - 1, found)


def visible_text(text: str) -> str:
    """Without comments, which Claude Code removes, and without the language of a code block."""
    return re.sub(r"(?m)^[ \t]*+(```|~~~).*", "", without_comments(text))


def _claude_code(root: Path, environment: Mapping[str, str]) -> _Sources:
    own = folders.claude_code(environment)
    main = _present(root, "CLAUDE.md", ".claude/CLAUDE.md") or _present(root, "AGENTS.md")
    project, user = (
        [path for path, text in _rules(top, "md") if not re.match(_CONDITIONAL, text)]
        for top in (root / ".claude", own)
    )
    return _Sources(
        [*main, root / "CLAUDE.local.md", *project],
        [own / "CLAUDE.md", *user],
        (own / "settings.json", *root.glob(".claude/settings*.json")),
        "claudeMdExcludes",
    )


def _codex(root: Path, environment: Mapping[str, str]) -> _Sources:
    own = folders.codex(environment)
    project, user = (_present(top, "AGENTS.override.md", "AGENTS.md")[:1] for top in (root, own))
    settings = own / "config.toml", root / ".codex/config.toml"
    return _Sources(project, user, settings, "project_doc_max_bytes")


def _cursor(root: Path, _: Mapping[str, str]) -> _Sources:
    always = [path for path, text in _rules(root / ".cursor", "mdc") if re.search(_ALWAYS, text)]
    return _Sources([root / "AGENTS.md", *always], [])


def _gemini(root: Path, environment: Mapping[str, str]) -> _Sources:
    own = folders.gemini(environment)
    settings = own / "settings.json", root / ".gemini/settings.json"
    return _Sources([root / "GEMINI.md"], [own / "GEMINI.md"], settings, '"fileName"')


_CLIENTS = {"claude-code": _claude_code, "codex": _codex, "cursor": _cursor, "gemini": _gemini}


def _present(folder: Path, *names: str) -> list[Path]:
    return [folder / name for name in names if os.path.isfile(folder / name)]


def _rules(folder: Path, suffix: str) -> Iterator[tuple[Path, str]]:
    for path in islice(folder.glob(f"rules/**/*.{suffix}"), _MOST_FILES):
        yield path, _read(path)


def _read(path: Path) -> str:
    with suppress(MindError):
        if os.path.isfile(path):  # opening a pipe would hang the hook
            return read_text(path, _LARGEST_FILE)
    return ""
