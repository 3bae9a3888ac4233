"""Handing a text to the person's own editor."""

import os
import shlex
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from mind_tui.errors import MindError
from mind_tui.files.text import decode


def edit_in_editor(text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with TemporaryDirectory(prefix="mind-") as folder:
        path = Path(folder, "draft.md")
        path.write_text(text + "\n", encoding="utf-8")
        try:
            code = subprocess.run([*shlex.split(editor), str(path)], check=False).returncode
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise MindError(f"{editor} cannot be run ({cause}). Set $EDITOR.") from None
        if code or not path.is_file():
            problem = f"exited with {code}" if code else "left no file to read"
            raise MindError(f"{editor} {problem}. The text is unchanged.")
        return decode(path.read_bytes()).text.replace("\r\n", "\n").rstrip()
