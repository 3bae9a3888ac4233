"""From a command as a rule writes it to a pattern that also fits the ways in which it is run."""

import re
from collections.abc import Iterable, Sequence

from mind_tui.beliefs.guards.matching import matches_command
from mind_tui.shell import parser
from mind_tui.shell.commands import launched

GAP = "…"

_PLACEHOLDER = re.compile(r"<[^<>]{1,60}>|\{\w+\}|\[\w[\w .-]{2,40}\]|(?<!\S)\.\.\.(?!\S)")
_SPELLINGS = {
    "git push": [("--force", "-f"), ("--delete", "-d")],
    "git commit": [("--no-verify", "-n")],
    "git add": [("-A", "--all")],
    "npm": [("install", "i")],
    "pnpm": [("install", "i")],
    "": [("pip", "pip3")],
}
"""The words that mean the same after each start of a command."""
_TRUNK = "{main,master}"


def command_pattern(command: str, allowed: Sequence[str] = (), *, on_trunk: bool = False) -> str:
    """Empty if no pattern tells the command from those that are allowed."""
    words = _words(command)
    if not words or (on_trunk and words[:2] != ["git", "push"]):
        return ""
    pattern = _glob(words)
    if on_trunk:
        pattern = f"git push*[ :]{_TRUNK}" if words[2:] == [] else _to_trunk(pattern)
    for other in filter(None, map(_words, allowed)):
        whole = [*words, *other] if other[0].startswith("-") else other
        if matches_command(pattern, _example(whole)):
            added = [word for word in other if word not in words and re.match(r"-|\w+=", word)]
            # Whatever its launcher runs is allowed: `uv run --frozen pytest` too.
            kept = other[: len(other) - len(launched(tuple(other)))] or other
            pattern += f" !*{_spelled(added[0], '')}*" if added else f" !{_glob(kept)}"
    is_spelled_out = words[0][0] not in "{-" and not on_trunk
    return "" if is_spelled_out and not matches_command(pattern, _example(words)) else pattern


def has_gap(command: str) -> bool:
    return bool(_PLACEHOLDER.search(command)) or GAP in command or "$" in command


def _words(command: str) -> list[str]:
    """Of a single command. A placeholder is a gap. Guards do not look into quoted text."""
    found = parser.split(_PLACEHOLDER.sub(GAP, command.removeprefix("$ ")))
    if len(found) != 1 or found[0].writes or found[0].quoted - {GAP} or "$" in command[1:]:
        return []
    words = list(found[0].words)
    while words and words[-1] == GAP:
        words.pop()
    return words


def _example(words: Iterable[str]) -> str:
    return " ".join(words).replace(GAP, "x").replace("*", "")


def _glob(words: Sequence[str]) -> str:
    """Options may stand anywhere after the subcommand, and so may a path."""
    glob, is_loose = "", False
    for at, word in enumerate(words):
        if word == GAP:
            is_loose = True
            continue
        place = word.removesuffix("/...").removeprefix("./").rstrip("/")
        if at and "/" in place.strip("/") and not place.startswith(("/", "-", "~")):
            glob += f"*{place.replace(GAP, '*')}*"
            continue
        is_loose |= word.startswith("-") or (at > 0 and "=" in words[0] and at == 1)
        joint = ("* " if is_loose else " ") if at or is_loose else ""
        glob += joint + _spelled(word, " ".join(words[:at]))
        is_loose = False
    return re.sub(r"\*+", "*", glob)


def _spelled(word: str, before: str) -> str:
    bare = word.rstrip("*")
    for start, groups in _SPELLINGS.items():
        is_here = before == start or (word[0] == "-" and start and before.startswith(start))
        for group in groups if is_here else ():
            if bare in group:
                return "{" + ",".join(word if each == bare else each for each in group) + "}"
    word = word.replace(GAP, "*")
    if word.endswith("/") and word.strip("./~"):
        return word.rstrip("/") + "{,/*}"
    return word.replace("=", "[= ]", 1) if word.startswith("-") else word


def _to_trunk(pattern: str) -> str:
    """With the options before the branch's name, as they are usually written."""
    return f"{pattern.rstrip('*')}*[ :]{_TRUNK}"
