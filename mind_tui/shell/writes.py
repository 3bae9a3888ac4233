"""The files that a shell line changes, as far as its words say. A script's are not known."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from mind_tui.shell.invocations import Invocation, Words, invocations
from mind_tui.shell.programs import program_of

_CHANGE_ALL = frozenset({"rm", "unlink", "shred", "tee", "touch", "truncate", "mv"})
_CHANGE_LAST = frozenset({"cp", "mv", "ln", "install", "rsync"})
_IN_PLACE = re.compile(r"--in-place|-[Eanlprsuwz0-9]*+i")
_GIVE_SCRIPT = frozenset({"-e", "-f", "--expression", "--file"})


def written(line: str) -> list[str]:
    """From the folder in which the line starts, or absolute. Each is as the shell would get it."""
    return list(dict.fromkeys(path for each in invocations(line) for path in written_by(each)))


def written_by(invocation: Invocation) -> Iterator[str]:
    for name in (*invocation.writes, *_operands_changed(invocation.words)):
        path = name if name[:1] in "~$" else posixpath.join(invocation.folder, name)
        # After `cd -` or `cd "$DIR"`, nobody knows where a file is.
        if name and path[0] not in "$`-":
            yield posixpath.normpath(path)


def _operands_changed(words: Words) -> list[str]:
    program = program_of(words)
    if program == "git" and words[1:2] in (("rm",), ("mv",)) and "--cached" not in words:
        return _operands_changed(words[1:])
    if program == "dd":
        return [word[3:] for word in words if word.startswith("of=")]
    names = [word for word in words[1:] if word and not word.startswith("-")]
    if program in ("sed", "gsed", "perl"):
        return _edited_in_place(words, names)
    changed = names if program in _CHANGE_ALL else []
    if program in _CHANGE_LAST and len(names) > 1:
        folder = next((name for flag, name in pairwise(words) if flag == "-t"), None)
        target = folder or names[-1]
        sources = [name for name in names if name != target]
        if folder or target.endswith(("/", ".")) or len(sources) > 1:
            inside = [posixpath.join(target, posixpath.basename(name)) for name in sources]
            return [name for name in changed if name != target] + inside
        return [*changed, target]
    return changed


def _edited_in_place(words: Words, names: list[str]) -> list[str]:
    if not any(map(_IN_PLACE.match, words[1:])):
        return []
    scripts = [script for flag, script in pairwise(words) if flag in _GIVE_SCRIPT]
    return [name for name in names if name not in (scripts or names[:1])]
