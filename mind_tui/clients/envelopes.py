"""Codex's app and IDE extension put sections of their own before what the person typed."""

import re

_REQUEST = re.compile(r"^## My request(?P<named> for Codex)?:", re.M)
# New sections come with each version. Their headings end in a colon, as a person's seldom do.
_OPENS_WITH_A_SECTION = re.compile(r"\s*+(?:##? [^\n]{1,120}?:[ \t\r]*+$|<[a-z]++[-_])", re.M)
_SURELY_CODEXS = ("# Context from my IDE", "# Files mentioned by the user")
_HEADING = re.compile(r"^##? ([^\n:]{1,120}+):(.*)", re.M)
_LIST = re.compile(r"(?:\s*\n- .*)*+")
_COMMENT = re.compile(r"^Comment:\s*+(.+)", re.M)


def request_in(turn: str) -> str:
    """The whole turn, unless it is such an envelope."""
    if "# " not in turn:
        return turn
    headings = list(_REQUEST.finditer(turn))
    if headings and (headings[0]["named"] or _is_opened_by_codex(turn, headings[0])):
        return turn[_the_real_one(turn, headings).end() :]
    return _last_section(turn) if turn.lstrip().startswith(_SURELY_CODEXS) else turn


def comments_in(turn: str) -> str:
    """What was noted on a diff or a page. With no request after them, they are the task."""
    return " ".join(_COMMENT.findall(turn)) if not request_in(turn).strip() else ""


def _is_opened_by_codex(turn: str, heading: re.Match[str]) -> bool:
    before = turn[: heading.start()].lstrip()
    is_known = not before or before.startswith(_SURELY_CODEXS)
    return is_known or bool(_OPENS_WITH_A_SECTION.match(before))


def _the_real_one(turn: str, headings: list[re.Match[str]]) -> re.Match[str]:
    """The last, since a section may quote one; but not one that the request has in a fence."""
    fences, end = 0, len(turn)
    for heading in reversed(headings):
        fences, end = fences + turn.count("```", heading.end(), end), heading.end()
        if fences % 2 == 0:
            return heading
    return headings[-1]


def _last_section(turn: str) -> str:
    """The request comes last, whatever its heading has become. Tabs and files are only listed."""
    headings = list(_HEADING.finditer(turn))
    if not headings:
        return turn.lstrip().partition("\n")[2]
    last = headings[-1]
    title, beside = last[1].lower(), last[2]
    if "selection" in title:
        return ""
    rest = turn[last.end() :]
    if title.endswith(("tabs", "files")) and (listed := _LIST.match(rest)):
        rest = rest[listed.end() :]
    return f"{beside}{rest}" if " " in beside.strip() and "/" not in beside else rest
