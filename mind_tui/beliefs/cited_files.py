"""The files that a belief names, and whether they have changed in the working tree."""

import hashlib
import os
import posixpath
import re
import stat
from collections.abc import Collection
from functools import lru_cache

from mind_tui.beliefs.probes import MAX_FILE, text_of
from mind_tui.files.links import way_out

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


PRESENT = "present"
"""The digest of a folder, or of a file that is too large or not ours to read."""

_ANCHOR = re.compile(r"\b(?:\d{2,}|[A-Za-z]+(?:_\w+|[A-Z]\w*))\b|(?<=`)\w{3,}(?=`|\()")
_LINES_BEFORE, _LINES_AFTER = 10, 30
_GIT_SECONDS = 0.3
_MAX_BRANCHES = 50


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


def digest(root: str, path: str, claim: str) -> str | None:
    """A digest of the part of the file that the claim is about; None if there is no such file."""
    full = os.path.join(root, path)
    try:
        status = os.stat(full)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE or way_out(full, root):
            return PRESENT
        return _digest(full, claim.replace(path, ""), status.st_mtime_ns, status.st_size)
    except PermissionError:
        return PRESENT
    except OSError:
        return None


@lru_cache(maxsize=4096)
def _digest(path: str, claim: str, *_version: int) -> str:
    with open(path, "rb") as file:
        lines = text_of(file.read()).split("\n")
    # In a long file, only the lines around the names and numbers in the claim can falsify it.
    if anchors := set(_ANCHOR.findall(claim)):
        named = re.compile("|".join(map(re.escape, anchors)))
        near = {
            close
            for at, line in enumerate(lines)
            if named.search(line)
            for close in range(max(at - _LINES_BEFORE, 0), min(at + _LINES_AFTER, len(lines)))
        }
        lines = [lines[at] for at in sorted(near)] or lines
    return hashlib.sha256(" ".join(" ".join(lines).split()).encode()).hexdigest()[:24]


def on_a_branch(root: str, paths: Collection[str]) -> set[str]:
    """Those of the paths that some recent branch holds. None do if git cannot say quickly."""
    if not paths or not os.path.exists(os.path.join(root, ".git")):
        return set()
    newest = ["--sort=-committerdate", f"--count={_MAX_BRANCHES}", "--format=%(objectname)"]
    tips = set(_git(root, "", "for-each-ref", *newest, "refs/heads", "refs/remotes"))
    asked = "".join(f"{tip}:{path} {path}\n" for tip in tips for path in paths)
    return set(_git(root, asked, "cat-file", "--batch-check=%(rest)")) & set(paths)


def _git(root: str, given: str, *arguments: str) -> list[str]:
    from mind_tui.shell import processes  # costs a hook 10 ms, and is seldom needed

    done = processes.run(
        ["git", *arguments],
        cwd=root,
        timeout=_GIT_SECONDS,
        stdin=given,
        env={"GIT_NO_LAZY_FETCH": "1"},
        output_limit=4 << 20,
        keep_stderr=False,
    )
    return done.output.splitlines() if done.passed else []
