"""Whether a command or an edit matches a guard's pattern.

A pattern is a glob, then any exceptions, each after ` !`: `git push*--force* !*--force-with-*`.
"""

import os
import re
from collections.abc import Container, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from mind_tui.clients.events import patch_files
from mind_tui.language import globs
from mind_tui.shell import parser
from mind_tui.shell.invocations import Invocation, invocations
from mind_tui.shell.writes import written

_EXCEPTION = re.compile(r" !(?=\S)")
_SHORT_OPTIONS = re.compile(r" -[A-Za-z]{1,4}(?![^ *])")
_COMBINING = ("git ", "rm ")
_WILD = re.compile(r"\[[^\]\[]*+\]|[*?]")


class _CommandGlob(NamedTuple):
    glob: str
    reads_text: bool
    """It has quotes itself, so it is meant to look inside them."""

    def matches(self, invocation: Invocation) -> bool:
        texts = map(" ".join, invocation.forms) if self.reads_text else invocation.texts
        return any(
            fnmatchcase(spelling, self.glob) or fnmatchcase(spelling, f"{self.glob} *")
            for text in texts
            for spelling in {text, text.replace(" ./", " "), self._with_its_options(text)}
        )

    def _with_its_options(self, text: str) -> str:
        """`rm -r -f` and `rm -fvr` are `rm -rf`, for programs whose short options combine."""
        wanted = _SHORT_OPTIONS.search(self.glob)
        if not wanted or not text.startswith(_COMBINING):
            return text
        given = {*"".join(_SHORT_OPTIONS.findall(text))}
        replacements = iter([wanted[0]])
        has_them = given >= {*wanted[0]}
        return _SHORT_OPTIONS.sub(lambda _: next(replacements, ""), text) if has_them else text


def parts(pattern: str) -> list[str]:
    """The glob, then its exceptions."""
    return [part.strip() for part in _EXCEPTION.split(pattern)]


def matches_command(pattern: str, line: str, folders: Container[str] | None = None) -> bool:
    """With `folders`, only the commands that work in one of those."""
    if not any(all(piece in line for piece in pieces) for pieces in plain_pieces(pattern)):
        return False
    wanted, excepted = _command_globs(pattern)
    return any(
        any(glob.matches(each) for glob in wanted)
        and not any(glob.matches(each) for glob in excepted)
        for each in invocations(line)
        if folders is None or each.works_in in folders
    )


def matches_path(pattern: str, path: str) -> bool:
    """`path` is from the project's root."""
    wanted, *excepted = parts(pattern)
    return globs.matches(wanted, path) and not any(globs.matches(e, path) for e in excepted)


def edited_by(line: str | None, files: Iterable[str] = ()) -> list[str]:
    """What a tool call changes: the files that it names, and those that its shell line writes."""
    if not line:
        return list(files)
    patches = (text for text, reader in parser.nested(line) if reader == ("apply_patch",))
    return [*files, *written(line), *(path for patch in patches for path in patch_files(patch))]


def within(root: str, path: str) -> str | None:
    """A path as seen from the root, if it lies there. A relative one starts at the root."""
    whole = os.path.normpath(os.path.join(root, os.path.expanduser(path)))
    return whole[len(root) + 1 :] if whole.startswith(f"{root}/") else None


@lru_cache(maxsize=4096)
def plain_pieces(pattern: str) -> list[list[str]]:
    """For each way to fill in its braces, words that a matching action must hold.

    Looking for them first spares a hook from compiling most globs.
    """
    choices = globs.alternatives(parts(pattern)[0])
    plain = (_WILD.sub(" ", _SHORT_OPTIONS.sub(" ", choice)) for choice in choices)
    return [re.findall(r"\w+", choice, re.ASCII)[:8] for choice in plain]


@lru_cache(maxsize=4096)
def _command_globs(pattern: str) -> tuple[list[_CommandGlob], list[_CommandGlob]]:
    wanted, *excepted = (
        [_command_glob(choice) for choice in globs.alternatives(part)] for part in parts(pattern)
    )
    return wanted, [glob for each in excepted for glob in each]


def _command_glob(typed: str) -> _CommandGlob:
    bare = typed.replace('"', "").replace("'", "")
    # Further arguments always match, so `npm *` is the same as `npm`.
    glob = " ".join(bare.split()).removeprefix("./").removesuffix(" *")
    return _CommandGlob(glob, bare != typed)
