"""The files that a belief's text names."""

import posixpath
import re
from functools import lru_cache

MAX_CITED = 8

_PATH = re.compile(r"(?<![A-Za-z0-9_./:~@$*<{\\-])(?:\./)?([A-Za-z0-9_.][A-Za-z0-9_./@-]{1,200})")
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,9}$")
_WELL_KNOWN = re.compile(r"(?:Make|Docker|Just|Gem|Rake|Proc|Jenkins)file")
_QUOTED = re.compile(r'"[^"\n ]*+ [^"\n]*+"')
_ABOUT_ABSENCE = re.compile(
    r"\b(?:never|not|no|\w+n['’]t|avoid|instead|without|creat\w+|generat\w+|delet\w+|remov\w+"
    r"|renamed|replac\w+|moved|gone|missing|ignored?|copy|writes?|nunca|não|не|никогда)\b|不要|别|禁止|ない",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def cited_files(text: str) -> tuple[str, ...]:
    """What may be paths within the project. `Node.js` is among them: only the tree can tell."""
    found: dict[str, None] = {}
    text = _QUOTED.sub(" ", text)  # a quoted error message names files only in passing
    for match in _PATH.finditer(text):
        path = match[1].rstrip(".")
        is_pattern = text[match.end() : match.end() + 1] in ("*", "<", "{", "(")
        named = _EXTENSION.search(path) or _WELL_KNOWN.fullmatch(path) or "/" in path
        if named and not is_pattern and ".." not in path and path.strip("./"):
            found[posixpath.normpath(path)] = None
    return tuple(found)[:MAX_CITED]


def is_surely_a_file(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return bool(folder and _EXTENSION.search(name) and "." not in folder.partition("/")[0][1:])


def needs_its_files(text: str) -> bool:
    """False for "Never commit .env" and "The build writes out/app.js": both hold without them."""
    return not _ABOUT_ABSENCE.search(text)
