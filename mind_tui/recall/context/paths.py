"""The paths that a person names, made relative to the project's root."""

import os
import re

from mind_tui.errors import MindError

# Web frameworks name folders `[slug]` and `(shop)`. Elsewhere, brackets end a path.
_WORD = re.compile(r"(?:[\w./\\@~+$-]|(?<=[/\\])(?:\[{1,2}[\w.=-]{1,40}\]{1,2}|\([\w.-]{1,40}\)))+")
_EXTENSION = re.compile(r"(?:[\w\]-]{2}|/\w)\.[a-z]$|\.[a-z][a-z0-9]{1,9}$")  # not "e.g"


def mentioned(action: str, root: str | None) -> list[str]:
    """The paths that a text names, relative to the project's root."""
    found = []
    for match in _WORD.finditer(action):
        word = match[0].replace("\\", "/").lstrip("@").rstrip(".")
        if word.startswith("//"):  # the rest of a URL
            continue
        # "and/or" is no path, but a folder that exists is one.
        is_there = "/" in word and root is not None and os.path.exists(os.path.join(root, word))
        if is_there or word.endswith("/") or word.count("/") > 1 or _EXTENSION.search(word):
            found.append(relative(word, root))
    return [path for path in dict.fromkeys(found) if path]


def relative(path: str, root: str | None) -> str:
    if root is not None and (path + "/").startswith(root.rstrip("/") + "/"):
        path = path[len(root) :].lstrip("/")
    return path.removeprefix("./").rstrip("/")


def as_typed(pattern: str, folder: str, root: str) -> str:
    """A pattern given in `folder`, made relative to the root. If both would do, the root wins."""
    if pattern.startswith("!"):
        return "!" + as_typed(pattern.lstrip("!"), folder, root)
    pattern = os.path.expanduser(pattern)
    first = pattern.split("/")[0]
    at_root, here = (os.path.lexists(os.path.join(base, first)) for base in (root, folder))
    is_local = first in (".", "..") or (here and not at_root)
    if not (os.path.isabs(pattern) or is_local or ".." in pattern.split("/")):
        return pattern
    full = os.path.realpath(os.path.join(folder if is_local else root, pattern))
    if os.path.commonpath([full, root]) == root:
        return os.path.relpath(full, root) if full != root else "**"
    if os.path.isabs(pattern) and os.path.lexists(os.path.join(root, pattern.split("/")[1])):
        return pattern.lstrip("/")  # anchored, as in .gitignore
    raise MindError(f"{pattern} is outside the project, which is in {root}.")
