"""The commands in a Markdown code block, written out for a card."""

import re
from collections.abc import Iterator
from itertools import groupby

_SHELLS = re.compile(r"\w{0,2}sh|shell\S*|console|terminal|powershell|ps1?|cmd|bat(ch)?")
_UNMARKED = ("", "text", "txt", "plain", "plaintext")
_PROMPT = re.compile(r"(?:\$|PS ?>) +")
_COMMAND = re.compile(
    r"(?:[A-Z_]+=(?:\"[^\"]*+\"|\S*+) +)*+"
    r"(?:[a-z]|[A-Z][a-z]+-|\.{1,2}[/\\]|[~/])[\w./\\:@+-]*+(?<![/:])(?: |$)"
)
_NOT_SHELL = re.compile(r"[{;,(]$|^\S+ +(?:[=←→—│]|- |->|:=)")
_UP_TO_COMMENT = re.compile(r"""(?:[^#"']|(?<=\S)#|"[^"]*+"|'[^']*+'|["'])*+""")
_LONGEST_LINE = 1000


def commands_of(code: str, info: str) -> list[str]:
    """Each in backticks, with its comments. None if the block holds source, a tree or output."""
    return list(_commented(_shell_lines(code, info)))


def commented_groups(code: str, info: str) -> Iterator[tuple[str, list[str]]]:
    """Each comment in the block, with the commands that it stands above or beside."""
    for is_filled, run in groupby(_shell_lines(code, info), bool):
        lines = list(run)
        if is_filled and lines[0].startswith("#"):
            yield lines[0].lstrip("# "), list(_commented(lines[1:]))
        elif is_filled:
            for command, comment in map(_split, lines):
                yield comment, [_quoted(command)] * bool(command)


def _shell_lines(code: str, info: str) -> list[str]:
    language = info.lower().partition(" ")[0]
    lines = [line.strip() for line in code.replace("\\\n", " ").split("\n")]
    if any(len(line) > _LONGEST_LINE for line in lines):
        return []
    if any(map(_PROMPT.match, lines)):  # the lines without a prompt are output
        lines = [line for line in lines if _PROMPT.match(line) or line[:1] in ("", "#")]
        return [line[found.end() :] if (found := _PROMPT.match(line)) else line for line in lines]
    said = [_split(line)[0] for line in lines if line and not line.startswith("#")]
    is_shell = _SHELLS.fullmatch(language) or (
        language in _UNMARKED
        and all(_COMMAND.match(line) and not _NOT_SHELL.search(line) for line in said)
    )
    return [line for line in lines if not line.startswith("#!")] if is_shell else []


def _commented(lines: list[str]) -> Iterator[str]:
    comments: list[str] = []
    for command, comment in map(_split, filter(None, lines)):
        comments += [comment] * bool(comment)
        if command:
            yield _quoted(command) + f" ({'; '.join(comments)})" * bool(comments)
            comments = []


def _split(line: str) -> tuple[str, str]:
    found = _UP_TO_COMMENT.match(line)
    at = found.end() if found else len(line)
    return line[:at].strip(), line[at:].lstrip("# ")


def _quoted(command: str) -> str:
    spaced = command if {*"\"'"} & {*command} else " ".join(command.split())
    return f"`` {spaced} ``" if "`" in spaced else f"`{spaced}`"
