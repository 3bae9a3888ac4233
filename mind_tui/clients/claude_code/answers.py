"""What the person puts into the result of a Claude Code tool call: an answer or a refusal."""

import re
from collections.abc import Iterator

from mind_tui.clients.events import Origin
from mind_tui.clients.fields import Record, mapping, mappings, string
from mind_tui.clients.questions import Reply, exchange
from mind_tui.domain.work import ANSWER, REFUSAL, Event, Role

ASKING = "AskUserQuestion"

_REFUSAL = re.compile(
    r"(?:The user doesn't want to proceed with this tool use|Permission for this tool use was"
    r" denied)\..{0,200}[Tt]he user said:\n(.+)",
    re.S,
)
_NO_ANSWER = ("[No preference]", "(no option selected)", "(notes only)")
_CLOSING = re.compile(r'"\. (?:You can now continue|Read the answers)[^"]{0,500}\Z')


def is_refusal(error: str) -> bool:
    """With or without a reason. A denial with none may be a setting's, and not the person's."""
    return error.startswith("The user doesn't want to proceed") or bool(_REFUSAL.match(error))


def refusal(origin: Origin, tool: str, error: str) -> Event | None:
    # An MCP server writes its own error text, and so could imitate this.
    found = None if tool.startswith("mcp__") else _REFUSAL.match(error)
    return origin.said(Role.HUMAN, found[1], REFUSAL) if found else None


def answers(
    origin: Origin, call: str, arguments: Record, result: Record, output: str
) -> Iterator[Event]:
    """`result` is the structured one. Without it, the `output` that the model saw is read."""
    questions = mappings(result.get("questions") or arguments.get("questions"))
    given = mapping(result.get("answers") or arguments.get("answers")) or _quoted(questions, output)
    notes = mapping(result.get("annotations") or arguments.get("annotations"))
    asked = {string(question.get("question")): question for question in questions}
    replies = []
    for text in asked | dict.fromkeys(given):
        answer, note = given.get(text), mapping(notes.get(text))
        answer = ", ".join(map(string, answer)) if isinstance(answer, list) else string(answer)
        if answer in _NO_ANSWER or note.get("unanswered") or result.get("afkTimeoutMs"):
            answer = ""
        replies.append(
            Reply(asked.get(text, {"question": text}), answer, string(note.get("notes")))
        )
    yield from exchange(origin, call, replies)
    if instead := string(result.get("response")):
        yield origin.said(Role.HUMAN, instead, ANSWER)


def _quoted(questions: list[Record], output: str) -> dict[str, str]:
    """From `"question"="answer", "question"="answer". You can now continue…`."""
    if (closing := _CLOSING.search(output)) is None:
        return {}
    given, rest = {}, output[: closing.start()]
    for question in reversed(questions):
        text = string(question.get("question"))
        before, found, answer = rest.rpartition(f'"{text}"="')
        if found:
            given[text], rest = answer, before.removesuffix('", ')
    return given
