"""Rules that a client already reads from an instruction file, and need not be sent again."""

import os
import re
from functools import cached_property

from mind_tui.beliefs.rules import under_heading
from mind_tui.clients.instruction_files import includes, managed_blocks
from mind_tui.language.tokens import words
from mind_tui.links import way_out

LARGEST_FILE = 256 * 1024
CODEX_READS = 32 * 1024

_CONDITIONAL = re.compile(r"\A\ufeff?---\s*\n(?:.*\n){0,20}?paths:")
_ALWAYS = re.compile(r"^alwaysApply:\s*true", re.MULTILINE)


class LoadedFiles:
    """What one client loads at the start of a session in one working tree.

    When in doubt a rule is sent: twice is a small waste, and never is a fault.
    """

    def __init__(self, client: str, root: str | None) -> None:
        self._client, self._root = client, os.path.realpath(root) if root else None
        self._words: dict[str, str] = {}

    def holding(self, origin: str, text: str) -> str | None:
        """The name of a file that the client loads and that holds the rule, if there is one.

        That is the file that the rule was imported from, or one with Mind's managed block.
        """
        if exported := self._exported.get(" ".join(text.split())):
            return exported
        name = re.sub(r":\d+$", "", origin)
        if not name or not (self._root or os.path.isabs(os.path.expanduser(name))):
            return None
        spelt = os.path.join(self._root or "", os.path.expanduser(name))
        if way_out(spelt, self._root, given=True):
            return None
        path = os.path.realpath(spelt)
        if path not in self._words:
            content = self._content(path)
            self._words[path] = " ".join(words(content)) if self._loads(path, content) else ""
        rule = " ".join(words(under_heading(text)[1]))
        return os.path.basename(path) if rule and rule in self._words[path] else None

    @cached_property
    def _exported(self) -> dict[str, str]:
        found = {}
        for path in self._named:
            text = self._content(path)
            for start, end in managed_blocks(text) if "mind:end" in text else ():
                block = text[start:end].rpartition("<!--")[0] if None not in (start, end) else ""
                for entry in re.split(r"(?m)^- ", block)[1:]:
                    found[" ".join(entry.split())] = os.path.basename(path)
        return found

    def _content(self, path: str) -> str:
        return _read(path, CODEX_READS if self._client == "codex" else LARGEST_FILE)

    def _loads(self, path: str, content: str) -> bool:
        if path in self._named:
            return True
        if self._client == "claude-code":
            return self._under(".claude/rules", path) and not _CONDITIONAL.match(content)
        if self._client == "cursor":
            return self._under(".cursor/rules", path) and bool(_ALWAYS.search(content))
        return False

    def _under(self, folder: str, path: str) -> bool:
        return self._root is not None and path.startswith(os.path.join(self._root, folder, ""))

    @cached_property
    def _named(self) -> set[str]:
        def here(*names: str) -> list[str]:
            paths = [os.path.join(self._root, name) for name in names] if self._root else []
            return [
                path for path in paths if os.path.isfile(path) and not way_out(path, self._root)
            ]

        if self._client == "claude-code":
            files = here("CLAUDE.md", ".claude/CLAUDE.md") or here("AGENTS.md")
            files += [*here("CLAUDE.local.md"), "~/.claude/CLAUDE.md"]
        elif self._client == "codex":
            files = [*here("AGENTS.override.md", "AGENTS.md")[:1], "~/.codex/AGENTS.md"]
        elif self._client == "cursor":
            files = here("AGENTS.md")
        elif self._client == "gemini":
            files = [*here("GEMINI.md"), "~/.gemini/GEMINI.md"]
        else:
            return set()
        files = [os.path.expanduser(file) for file in files]
        if self._client in ("claude-code", "gemini"):
            files += [imported for file in files for imported in self._brought_in(file)]
        return {os.path.realpath(file) for file in files}

    def _brought_in(self, file: str) -> list[str]:
        """The person's own file may bring in any other, and a project's only the project's."""
        folder, named = os.path.dirname(file), includes(_read(file, LARGEST_FILE))
        paths = [os.path.join(folder, os.path.expanduser(name)) for name in named]
        root = self._root if self._root in (folder, os.path.dirname(folder)) else None
        return [path for path in paths if not way_out(path, root)]


def _read(path: str, limit: int) -> str:
    if not os.path.isfile(path):  # opening a pipe would hang the hook
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(limit).decode(errors="replace")
    except OSError:
        return ""
