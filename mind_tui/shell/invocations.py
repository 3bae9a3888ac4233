"""Every command that a shell line really runs, however it is wrapped or nested.

`commands.steps` tells what a line is for. This tells all that it does, which a guard needs.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import dropwhile, pairwise, takewhile

from mind_tui.shell import parser
from mind_tui.shell.commands import launched
from mind_tui.shell.programs import program_of

Words = tuple[str, ...]

LONGEST_LINE = 200_000
"""A command may follow a whole file that is written by a here-document."""
TEXT = "…"
"""Stands in for quoted text."""

_DEEPEST = 5
_MOST_WRAPPERS = 12
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_RUNS_SCRIPT = re.compile(r"-[abd-z]*+c[a-z]*+")
_GRAMMAR = frozenset({"{", "!", "if", "elif", "then", "else", "while", "until", "do"})
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "fish"})
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "nice": "-n",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "xargs": "-I -n -P -L -d -E -s -a",
    "watch": "-n",
    **dict.fromkeys(("command", "builtin", "exec", "nohup", "setsid", "stdbuf", "time"), ""),
    **dict.fromkeys(("source", ".", *_SHELLS), "-o"),
}
"""Programs that run the rest of their words, each with its options that take a value."""
_ONLY_NAME = {"command": ("-v", "-V"), **dict.fromkeys(_SHELLS, ("-n",))}
_GIT_VALUES = "-C -c --git-dir --work-tree --namespace"
_TAKE_TEXT = frozenset(
    {"echo", "printf", "grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "jq", "yq"}
)


@dataclass(frozen=True)
class Invocation:
    forms: tuple[Words, ...]
    """As written, then with each wrapper off in turn: `sudo /bin/rm x`, `/bin/rm x`, `rm x`."""
    folder: str
    """Where an earlier `cd` in the line took it."""
    writes: tuple[str, ...] = ()
    """The files that its output is redirected to."""
    quoted: frozenset[str] = frozenset()

    @property
    def words(self) -> Words:
        return self.forms[-1]

    @property
    def works_in(self) -> str:
        """Its folder, or the one that `git -C` names."""
        options = (form[1:3] for form in self.forms if form[:2] == ("git", "-C") and form[2:])
        return next((_joined(self.folder, to) for _, to in options), self.folder)

    @cached_property
    def texts(self) -> tuple[str, ...]:
        """Each form on one line, without what is only text: a message, a query, a search."""
        text = {word for word in self.forms[0] if len(word.split()) > 1}
        if program_of(self.words) in _TAKE_TEXT:
            text |= self.quoted
        text |= {word for flag, word in pairwise(self.words) if flag == "-m"} & self.quoted
        hidden = {word: "".join(re.findall(r"^-[\w-]+=", word)) + TEXT for word in text}
        return tuple(" ".join(hidden.get(word, word) for word in form) for form in self.forms)


@lru_cache(maxsize=32)
def invocations(line: str) -> tuple[Invocation, ...]:
    return tuple(_invocations(line, "", _DEEPEST))


def forms_of(words: Words) -> tuple[Words, ...]:
    forms = [tuple(dropwhile(_GRAMMAR.__contains__, words))]
    while len(forms) <= _MOST_WRAPPERS and (inner := _unwrapped(forms[-1])) not in ((), forms[-1]):
        forms.append(inner)
    return tuple(forms)


def _invocations(line: str, folder: str, depth: int) -> Iterator[Invocation]:
    if not depth:
        return
    for text, reader in parser.nested(line, LONGEST_LINE):
        if reader is None or _reads_a_script(forms_of(reader)[-1]):
            yield from _invocations(text, folder, depth - 1)
    # For the line and each subshell, the folder and the one before it.
    places = {tuple[int, ...](): (folder, "-")}
    for simple in parser.split(line, LONGEST_LINE):
        shell = simple.subshells
        here, last = next(
            places[shell[:n]] for n in range(len(shell), -1, -1) if shell[:n] in places
        )
        found = Invocation(forms_of(simple.words), here, simple.writes, simple.quoted)
        yield found
        for script in _scripts(found.words):
            yield from _invocations(script, here, depth - 1)
        if found.words[:1] in (("cd",), ("pushd",), ("popd",)):
            to = found.words[-1] if found.words[1:] else "~"
            back = to == "-" or found.words[0] == "popd"
            places[shell] = last if back else _joined(here, to), here


def _joined(folder: str, to: str) -> str:
    return posixpath.normpath(to if to[:1] in "~$" else posixpath.join(folder, to))


def _unwrapped(words: Words) -> Words:
    """One layer less, or the same if there is none."""
    program = program_of(words)
    if not words or _ASSIGNMENT.match(words[0]):
        return tuple(dropwhile(_ASSIGNMENT.match, words))
    if words[0] != program:
        return (words[0][2:] if words[0].startswith("./") else program, *words[1:])
    if program == "git":
        return (program, *_past_options(words[1:], _GIT_VALUES))
    if program not in _WRAPPERS:
        return launched(words)
    rest = _past_options(words[1:], _WRAPPERS[program])
    options = words[1 : len(words) - len(rest)]
    if any(option in _ONLY_NAME.get(program, ()) for option in options) or _scripts(words):
        return words
    return rest[1:] if program.endswith("timeout") else rest


def _past_options(words: Words, with_values: str) -> Words:
    at = 0
    while at < len(words) and words[at].startswith("-"):
        option = words[at] if words[at].startswith("--") else f"-{words[at][-1]}"  # as in `-euo`
        at += 2 if option in with_values.split() else 1
    return words[at:]


def _scripts(words: Words) -> list[str]:
    """The lines that a command is given to run."""
    program = program_of(words)
    if program == "eval":
        return [" ".join(words[1:])]
    if program in _SHELLS:
        rest = _past_options(words[1:], "-o")
        options = words[1 : len(words) - len(rest)]
        return list(rest[:1]) if any(map(_RUNS_SCRIPT.fullmatch, options)) else []
    if program == "find":
        starts = [at + 1 for at, word in enumerate(words) if word in ("-exec", "-execdir")]
        return [
            shlex.join(takewhile(lambda word: word not in (";", "+"), words[start:end]))
            for start, end in pairwise([*starts, len(words)])
        ]
    return []


def _reads_a_script(words: Words) -> bool:
    return program_of(words) in _SHELLS and not _scripts(words)
