"""Where each client keeps its own files. A variable may move them, and may begin with `~`."""

import os
from collections.abc import Mapping
from pathlib import Path

Environment = Mapping[str, str]


def claude_code(environment: Environment = os.environ, home: Path | None = None) -> Path:
    return moved_claude_code(environment) or _home(home) / ".claude"


def moved_claude_code(environment: Environment = os.environ) -> Path | None:
    """Once it is moved, the folder also holds what is otherwise beside it."""
    return _named_by("CLAUDE_CONFIG_DIR", environment)


def codex(environment: Environment = os.environ, home: Path | None = None) -> Path:
    return _named_by("CODEX_HOME", environment) or _home(home) / ".codex"


def cursor_transcripts() -> Path:
    """Mind's hooks go in `~/.cursor`, wherever these are."""
    return _named_by("CURSOR_CONFIG_DIR", os.environ) or _home() / ".cursor"


def gemini(environment: Environment = os.environ, home: Path | None = None) -> Path:
    """Its variable stands for the home, not for the folder itself."""
    return (_named_by("GEMINI_CLI_HOME", environment) or _home(home)) / ".gemini"


def _named_by(variable: str, environment: Environment) -> Path | None:
    return Path(os.path.expanduser(value)) if (value := environment.get(variable)) else None


def _home(given: Path | None = None) -> Path:
    return given or Path(os.path.expanduser("~"))  # Path.home() raises where there is none
