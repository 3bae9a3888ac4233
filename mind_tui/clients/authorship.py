"""Tells what a person typed from what a client put into the same turn."""

import re

STEERING = ("User steering update:\n", "User hints:\n")
"""How Gemini CLI opens what was typed while it worked."""

_GENERATED = re.compile(
    r"\[Request interrupted by user|This session is being continued from a previous"
    r"|Caveat: The messages below|Base directory for this skill:|# AGENTS\.md instructions"
    r"|Operation stopped by hook|\w+ hook (?:feedback|blocking error|additional context|success)"
    r"|Another language model started to solve|Your task is to create a detailed summary"
    r"|This is the Gemini CLI\. We are setting up|System: Please continue"
    r"|Continue from where you left off\.$|Implement the plan(?:\.$| as specified, it is attached)"
    r"|@agent (?:Continue|Try Again)|For the code present, we get this error:"
    r"|## Context\s+- [^\n:]{1,80}:|---\s*\n(?:name|description|allowed-tools):"
    r"|\[Subagent hand-back\]|\[Previous conversation summary\]|Warmup$"
    r"|Unknown (?:skill|slash command):|Tool loaded\.(?:$|\n)|The user wants to clarify these"
    r"|<permissions instructions>"
    r"|Please analyze this codebase and create a CLAUDE\.md|Generate a file named AGENTS\.md"
)
_APPENDED = re.compile(
    r"^(?:--- (?:Cursor Command: |Content from referenced files ---)"
    r"|The next image [^\n]{0,200}? Comment \d)",
    re.M,
)
_PLACEHOLDER = re.compile(
    r"\[(?:Image(?: #\d+|: [^\]\n]{0,300})|Pasted text #\d+[^\]\n]{0,30})\] ?"
)
# A route that is the subject of a sentence is no command: "/health must never need a login".
_SLASH_COMMAND = re.compile(
    r"/[A-Za-z][\w:-]{0,80}(?:$|\s(?!(?:must|should(?:n't)?|needs|has|returns|endpoint|route"
    r"|isn't|doesn't|is(?! (?:it|this|that|there|the)\b))\b))"
)
# Cursor's own `<rules>` come with other tags, in them or around them.
_OWN_RULES = re.compile(r"\s*<rules>([^<]*)</rules>([^<]*)")
# These name a folder far more often than a command.
_ROOT_FOLDER = re.compile(r"/(?:tmp|etc|usr|var|opt|bin|home|dev|api|src|lib|dist|vendor)\s")
_PLAN = re.compile(r"(?:Implement the following plan|PLEASE IMPLEMENT THIS PLAN):\s*#*\s*(.*)")

# The sections that Codex's app and IDE extension add.
_REQUEST = re.compile(r"^## My request(?P<named> for Codex)?:", re.M)
# New sections come with each version. Their headings end in a colon, as a person's seldom do.
_OPENS_WITH_A_SECTION = re.compile(r"\s*+(?:##? [^\n]{1,120}?:[ \t\r]*+$|<[a-z]++[-_])", re.M)
_SURELY_CODEXS = ("# Context from my IDE", "# Files mentioned by the user")
_HEADING = re.compile(r"^##? ([^\n:]{1,120}+):(.*)", re.M)
_LIST = re.compile(r"(?:\s*\n- .*)*+")
_COMMENT = re.compile(r"^Comment:\s*+(.+)", re.M)


def own_words(raw: str) -> str:
    """What the person typed in a "user" turn; empty when the client wrote all of it."""
    text = _typed_part(raw)
    if _GENERATED.match(text) or _PLAN.match(text) or _is_command(text):
        return ""
    return text


def delegated_request(raw: str) -> str:
    """The task in a turn that starts work without being prose: a command, a plan, comments."""
    if raw.lstrip().startswith("<command-message>"):
        # A client's own commands (/exit, /model) put their name first and start no work.
        parts = re.findall(r"<command-(?:name|args)>([^<]*)", raw)
        return " ".join(" ".join(parts).split())
    if not (text := _typed_part(raw)):
        return _comments_in(without_attachments(raw))
    if plan := _PLAN.match(text):
        return f"Implement: {plan[1]}"
    return " ".join(text.split()) if _is_command(text) and "⎿" not in text else ""


def _is_command(text: str) -> bool:
    return bool(_SLASH_COMMAND.match(text)) and not _ROOT_FOLDER.match(text)


def _typed_part(raw: str) -> str:
    raw = request_in(raw)
    if own := _OWN_RULES.fullmatch(raw):
        raw = f"{own[1]}\n{own[2]}"
    if "<" in raw:
        from mind_tui.clients import markup  # most hooks can do without its patterns

        raw = markup.framed(raw, "user_input" if raw.startswith(STEERING) else "user_query")
        raw = markup.without(raw, markup.foreign_blocks(raw))
    return without_attachments(raw)


def without_attachments(text: str) -> str:
    """Without what a client adds in plain text: files, and marks for images."""
    if appended := _APPENDED.search(text):
        text = text[: appended.start()]
    return _PLACEHOLDER.sub("", text).strip()


def request_in(turn: str) -> str:
    """Without the sections that Codex's app and IDE extension put before what was typed."""
    if "# " not in turn:
        return turn
    headings = list(_REQUEST.finditer(turn))
    if headings and (headings[0]["named"] or _is_opened_by_codex(turn, headings[0])):
        return turn[_request_heading(turn, headings).end() :]
    return _last_section(turn) if turn.lstrip().startswith(_SURELY_CODEXS) else turn


def _comments_in(turn: str) -> str:
    """What was noted on a diff or a page. With no request after them, they are the task."""
    return " ".join(_COMMENT.findall(turn)) if not request_in(turn).strip() else ""


def _is_opened_by_codex(turn: str, heading: re.Match[str]) -> bool:
    before = turn[: heading.start()].lstrip()
    is_known = not before or before.startswith(_SURELY_CODEXS)
    return is_known or bool(_OPENS_WITH_A_SECTION.match(before))


def _request_heading(turn: str, headings: list[re.Match[str]]) -> re.Match[str]:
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
