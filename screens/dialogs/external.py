"""Handing a text to the person's own editor."""

import os
import shlex
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from textual.app import App, SuspendNotSupported

from mind_tui.errors import MindError


def edit_externally(app: App[Any], text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with TemporaryDirectory(prefix="mind-") as folder:
        path = Path(folder, "draft.md")
        path.write_text(text + "\n", encoding="utf-8")
        try:
            with app.suspend():
                problem = _run(editor, path)  # an exception here would leave the app suspended
            if problem:
                raise MindError(f"{editor}: {problem}. Your draft is unchanged.")
            return path.read_text(encoding="utf-8-sig", errors="replace").rstrip()
        except SuspendNotSupported as error:
            raise MindError("This terminal cannot be handed to $EDITOR.") from error
        except OSError as error:
            raise MindError(f"{editor} left no file to read. Your draft is unchanged.") from error


def _run(editor: str, path: Path) -> str | None:
    try:
        code = subprocess.run([*shlex.split(editor), str(path)], check=False).returncode
    except (OSError, ValueError) as error:
        return f"cannot be run ({getattr(error, 'strerror', error)}); set $EDITOR"
    return f"exited with {code}" if code else None
