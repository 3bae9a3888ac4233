"""Tells what a person typed from what a client put into the same turn."""

import re

_SPAN_TAGS = (
    r"system[-_]reminder|task-notification|local-command-\w+|command-(?:name|message|args|contents)"
    r"|bash-(?:input|stdout|stderr|notification)|ide_\w+|[\w-]{1,30}[-_]hook|hook_\w+"
    r"|teammate-message|agent-message|subagent_notification|environment_context|user_instructions"
    r"|user_shell_command|user_action|turn_aborted|permissions instructions|\w{1,30}_instructions"
    r"|attached_files|additional_data|user_info|cursor_commands|manually_attached_skills"
    r"|open_and_recently_viewed_files|image_files|code_selection|terminal_selection|external_links"
    r"|agent_skills|session_context|state_snapshot|loaded_context|activated_skill"
    r"|pasted[-_](?:content|text)|persisted-output|function_results"
)
# People use these in their own markup too, so they count only at the start of a turn.
_LEADING_TAGS = r"skill|INSTRUCTIONS|timestamp|rules|git_status|image|summary|channel|tick"
_SPAN = re.compile(rf"<({_SPAN_TAGS})(?:\s[^<>]{{0,500}})?>")
_LEADING_SPAN = re.compile(rf"\s*<({_LEADING_TAGS})(?:\s[^<>]{{0,500}})?>")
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
    r"|Unknown (?:skill|slash command):"
    r"|Please analyze this codebase and create a CLAUDE\.md|Generate a file named AGENTS\.md"
)
_APPENDED = re.compile(r"^--- (?:Cursor Command: |Content from referenced files ---)", re.M)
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


def own_words(raw: str) -> str:
    """What the person typed in a "user" turn; empty when the client wrote all of it."""
    text = _typed_part(raw)
    if _GENERATED.match(text) or _PLAN.match(text) or _is_command(text):
        return ""
    return text


def delegated_request(raw: str) -> str:
    """The task in a turn that starts work without being prose: a slash command or a plan."""
    if raw.lstrip().startswith("<command-message>"):
        # A client's own commands (/exit, /model) put their name first and start no work.
        parts = re.findall(r"<command-(?:name|args)>([^<]*)", raw)
        return " ".join(" ".join(parts).split())
    text = _typed_part(raw)
    if plan := _PLAN.match(text):
        return f"Implement: {plan[1]}"
    return " ".join(text.split()) if _is_command(text) and "⎿" not in text else ""


def _is_command(text: str) -> bool:
    return bool(_SLASH_COMMAND.match(text)) and not _ROOT_FOLDER.match(text)


def _typed_part(raw: str) -> str:
    if own := _OWN_RULES.fullmatch(raw):
        raw = f"{own[1]}\n{own[2]}"
    text = _without_spans(raw) if "<" in raw else raw
    if "<user_query>" in text:
        text = text.rpartition("<user_query>")[2].partition("</user_query>")[0]
    if text.lstrip().startswith(("# Context from my IDE", "# Files mentioned by the user")):
        text = text.partition("## My request for Codex:")[2]
    if appended := _APPENDED.search(text):
        text = text[: appended.start()]
    return _PLACEHOLDER.sub("", text).strip()


def _without_spans(text: str) -> str:
    kept: list[str] = []
    unclosed: set[str] = set()
    at = 0
    while tag := (None if kept else _LEADING_SPAN.match(text, at)) or _SPAN.search(text, at):
        closing = f"</{tag[1]}>"
        end = -1 if closing in unclosed else text.find(closing, tag.end())
        before = text[at : tag.start()]
        if end < 0 and before.rpartition("\n")[2].strip():
            # Never closed and in mid-sentence: someone is talking about the tag.
            unclosed.add(closing)
            kept.append(text[at : tag.end()])
            at = tag.end()
            continue
        if kept or before.strip():
            kept.append(before)
        at = len(text) if end < 0 else end + len(closing)
    return "".join(kept) + text[at:]
