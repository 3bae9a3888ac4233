"""Whether a belief that holds only for some paths applies to the work at hand."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

_WORD = re.compile(r"[\w./\\@~+-]+")
_EXTENSION = re.compile(r"[\w-]{2,}\.[a-z][a-z0-9]{0,4}$")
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
    pattern = pattern.removeprefix("./").strip("/")
    if braces := _BRACES.search(pattern):
        before, after = pattern[: braces.start()], pattern[braces.end() :]
        choices = braces[1].split(",")[:16]
        return [form for choice in choices for form in _forms(before + choice.strip() + after)][:64]
    return [pattern, pattern.replace("**/", "")]  # `**/` also stands for no folder at all
