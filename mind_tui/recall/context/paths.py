"""Whether a belief that holds only for some paths applies to the work at hand."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from mind_tui.errors import MindError

_WORD = re.compile(r"[\w./\\@~+-]+")
_EXTENSION = re.compile(r"[\w-]{2}\.[a-z][a-z0-9]{0,4}$")
_BRACES = re.compile(r"\{([^{}]*)\}")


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


def covers(patterns: Iterable[str], paths: Iterable[str]) -> bool:
    """A pattern covers the files that it matches, what lies under it, and its own folder."""
    forms = [form for pattern in patterns for form in _forms(pattern)]
    return any(
        fnmatchcase(path, form)
        or fnmatchcase(path, f"{form}/*")
        or path == form.partition("*")[0].rstrip("/")
        or ("/" not in path and "*" not in form and form.endswith(f"/{path}"))
        for path in paths
        for form in forms
    )


def _forms(pattern: str) -> list[str]:
    """The first 32 ways to fill in its braces, since each pair of them multiplies the ways."""
    forms: list[str] = []
    waiting = [pattern]
    while waiting and len(forms) < 64:
        form = waiting.pop().removeprefix("./").strip("/")
        if braces := _BRACES.search(form):
            before, after = form[: braces.start()], form[braces.end() :]
            waiting += (before + one.strip() + after for one in braces[1].split(",")[15::-1])
        else:
            forms += (form, form.replace("**/", ""))  # `**/` also stands for no folder at all
    return forms
