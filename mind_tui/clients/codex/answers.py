"""The person's answers to the questions that Codex asks through a tool."""

from collections.abc import Iterator

from mind_tui.clients.events import Origin
from mind_tui.clients.fields import Record, json_object, mapping, mappings, string, text_of
from mind_tui.clients.questions import Reply, exchange
from mind_tui.domain.work import Event

ASKING = "request_user_input"

_NOTE = "user_note: "
_NO_OPTION = "None of the above"


def answers(origin: Origin, call: str, arguments: Record, result: object) -> Iterator[Event]:
    given = mapping((json_object(result) or json_object(text_of(result))).get("answers"))
    replies = []
    for question in mappings(arguments.get("questions")):
        listed = mapping(given.get(string(question.get("id")))).get("answers")
        is_told = isinstance(listed, list) and not question.get("isSecret")
        parts = [string(part) for part in listed or () if part != _NO_OPTION] if is_told else []
        picked = ", ".join(part for part in parts if not part.startswith(_NOTE))
        note = "\n".join(part.removeprefix(_NOTE) for part in parts if part.startswith(_NOTE))
        replies.append(Reply(question, picked, note))
    return exchange(origin, call, replies)
