"""The files that a shell line reads, as far as its words say, and those that it did not find."""

import posixpath
import re
from collections.abc import Iterator

from mind_tui.shell.invocations import Words, invocations
from mind_tui.shell.programs import program_of

PATH = r"[\w.@+/\[\]-]{2,160}"

_ABSENT = (
    *("no such file", "file not found", "directory not found", "path not found"),
    *("does not exist", "did not match any", "cannot find path", "cannot find the path"),
)
_SHORT_OUTPUT = 8
_SEARCHING = "-A -B -C -m -g -t -T -M -j --glob --type --include --exclude --exclude-dir --context"
_SCRIPTED = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg", "ag", "ack"), _SEARCHING),
    **dict.fromkeys(("sed", "gsed", "jq", "yq"), ""),
    "awk": "-F -v",
}
"""Programs whose first operand is a pattern or a script, with their options that take a value."""
_PLAIN = {
    **dict.fromkeys(("cat", "less", "more", "tac", "diff", "strings", "xxd", "od", "sort"), ""),
    **dict.fromkeys(("head", "tail"), "-n -c"),
    "bat": "-r -l --line-range",
    "nl": "-b -w -s -v",
    "cut": "-d -f -c",
}
_GIVE_SCRIPT = ("-e", "-f", "--regexp", "--expression")


def read(line: str) -> list[str]:
    """From the folder in which the line starts, or absolute. A search may name a folder."""
    paths = (
        name if name[0] in "~$" else posixpath.join(each.folder, name)
        for each in invocations(line)
        for name in _operands_read(each.words)
        if name
    )
    return list(dict.fromkeys(path for path in paths if path[0] not in "$`-"))


def not_found(output: str) -> set[str]:
    """The words of the first lines that say a path is not there.

    A path comes with its endings too, since programs often complain of it in full.
    """
    lines = (line[:400] for line in output.splitlines()[:_SHORT_OUTPUT])
    complaints = (line for line in lines if any(map(line.lower().__contains__, _ABSENT)))
    words = (word for line in complaints for word in re.findall(PATH, line))
    paths = [word.rstrip("/.").split("/") for word in words]
    return {"/".join(parts[start:]) for parts in paths for start in range(len(parts))}


def _operands_read(words: Words) -> list[str]:
    program = program_of(words)
    if program == "git" and words[1:2] in (("show",), ("diff",), ("blame",)):
        # A word before `--` may be a revision, and `HEAD:a.py` is a file in one.
        names = (name.rpartition(":")[2] for name in _operands(words[1:], "-L"))
        return [name for name in names if "." in posixpath.basename(name) and ".." not in name]
    if program in _PLAIN:
        return list(_operands(words, _PLAIN[program]))
    if program not in _SCRIPTED or {"--files", "-l"} & {*words}:
        return []
    givers = _GIVE_SCRIPT if program not in ("jq", "yq") else ()
    found = list(_operands(words, " ".join((_SCRIPTED[program], *givers))))
    return found if any(word in givers for word in words) else found[1:]


def _operands(words: Words, with_values: str) -> Iterator[str]:
    rest = iter(words[1:])
    for word in rest:
        if word in with_values.split():
            next(rest, None)
        elif word and not (word.startswith("-") or word.isdigit()):
            yield word
