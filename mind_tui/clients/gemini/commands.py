"""Gemini CLI's custom commands. A hook is given the expansion, as if the person had typed it."""

import os
import re
from itertools import chain, islice
from pathlib import Path

from mind_tui.files.links import way_out

_MOST_COMMANDS = 300
_LARGEST = 256 * 1024
_FEWEST_CHARACTERS = 12
_FILLED_IN = re.compile(r"\{\{args\}\}|[!@]\{(?:[^{}]|\{\{args\}\}|\{[^{}]*+\})*+\}")


def is_expansion(prompt: str, cwd: str | None, transcript: str | None) -> bool:
    """Whether the prompt is one of the user's, the project's or an extension's commands."""
    above = Path(transcript or "").parents
    usual = Path(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")
    home = next((folder for folder in above if folder.name == ".gemini"), usual)
    try:
        projects = Path(cwd).glob(".gemini/commands/**/*.toml") if cwd else ()
        files = chain(
            home.glob("commands/**/*.toml"),
            (path for path in projects if not way_out(path, cwd, given=True)),
            home.glob("extensions/*/commands/**/*.toml"),
        )
        return any(_fits(prompt, _template(path)) for path in islice(files, _MOST_COMMANDS))
    except (OSError, ValueError):
        return False


def _template(path: Path) -> str:
    import tomllib

    try:
        if not path.is_file() or path.stat().st_size > _LARGEST:
            return ""
        template = tomllib.loads(path.read_text("utf-8-sig", "replace")).get("prompt")
    except (OSError, ValueError, RecursionError):
        return ""
    return template if isinstance(template, str) else ""


def _fits(prompt: str, template: str) -> bool:
    first, *rest = fixed = [part.strip() for part in _FILLED_IN.split(template)]
    if sum(map(len, fixed)) < _FEWEST_CHARACTERS or not prompt.lstrip().startswith(first):
        return False
    at = len(first)
    for part in rest:
        if (found := prompt.find(part, at)) < 0:
            return False
        at = found + len(part)
    # With no place for arguments, Gemini appends the command as it was typed.
    return bool(rest) or prompt.lstrip()[at:].lstrip()[:1] in ("", "/")
