"""Rules that a client already reads from an instruction file, and need not be sent again."""

import os
import re
from functools import cached_property, lru_cache

from mind_tui.clients.instruction_files import managed_blocks
from mind_tui.clients.preloading import ClientEnvironment, preloaded, visible_text
from mind_tui.domain.items import under_heading
from mind_tui.language.tokens import words

_BETWEEN_STATEMENTS = (
    r"(?m)\n[ \t]*+\n|^[ \t]*+(?:[-*+•>]|\d{1,3}[.)])[ \t]|^#.*|[.!?](?=[\s*_])|[。！？]"
)


class LoadedFiles:
    """What one client loads at the start of a session in one working tree."""

    def __init__(
        self, client: str, root: str | None, environment: ClientEnvironment | None = None
    ) -> None:
        self._client, self._root = client, os.path.realpath(root) if root else None
        self._environment = environment or ClientEnvironment()

    def holding(self, origin: str, text: str) -> str | None:
        """The name of a file that the client loads and that holds the rule, if there is one.

        The file that it came from need only have its words. Any other must have it as a whole
        statement, or "Use npm" would be found in "Never use npm".
        """
        if not self._files:
            return None
        if exported := self._exported.get(" ".join(text.split())):
            return exported
        rule = under_heading(text)[1]
        name = os.path.expanduser(re.sub(r":\d+$", "", origin))
        own = name and os.path.realpath(os.path.join(self._root or "", name))
        wanted = {whole: _wording(rule, whole) for whole in (False, True)}
        plain = [word for word in wanted[False].split() if word.isascii() and word.isalnum()]
        for path, content in self._files.items() if wanted[False].strip() else ():
            may_hold = all(word in self._folded[path] for word in plain)  # spares splitting it up
            if may_hold and wanted[whole := path != own] in _seen(content, whole):
                return os.path.basename(path)
        return None

    @cached_property
    def _files(self) -> dict[str, str]:
        return preloaded(self._client, self._root, self._environment)

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {path: content.casefold() for path, content in self._files.items()}

    @cached_property
    def _exported(self) -> dict[str, str]:
        found = {}
        for path, text in self._files.items():
            for start, end in managed_blocks(text) if "mind:end" in text else ():
                block = text[start:end].rpartition("<!--")[0] if None not in (start, end) else ""
                for entry in re.split(r"(?m)^- ", block)[1:]:
                    found[" ".join(entry.split())] = os.path.basename(path)
        return found


@lru_cache(maxsize=200)
def _seen(content: str, whole: bool) -> str:
    return _wording(visible_text(content), whole)


def _wording(text: str, whole: bool) -> str:
    """Its words. `whole` puts a bar around each statement."""
    if not whole:
        return f" {' '.join(words(text))} "
    statements = (" ".join(words(each)) for each in re.split(_BETWEEN_STATEMENTS, text))
    return f"|{'|'.join(filter(None, statements))}|"
