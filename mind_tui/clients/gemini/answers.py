"""What the person puts into the result of a Gemini CLI tool call: an answer or a refusal."""

from dataclasses import replace

from mind_tui.clients.events import Origin
from mind_tui.clients.fields import Record, json_object, mapping, mappings, string
from mind_tui.clients.questions import Reply, exchange
from mind_tui.domain.work import REFUSAL, Event, Role

_REJECTED = "Plan rejected. User feedback: "
_YES_OR_NO = {"options": [{"label": "Yes"}, {"label": "No"}]}


def dialogue(origin: Origin, call: str, tool: str, arguments: Record, output: str) -> list[Event]:
    """Empty for any other call. Hooks have no call ids, so these events are named by content."""
    origin = replace(origin, turn=call or None)
    output = output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    events = []
    if tool == "exit_plan_mode" and output.startswith(_REJECTED):
        words = output.removeprefix(_REJECTED).rsplit("\n\nThe plan is stored at: ", 1)[0]
        events = [origin.said(Role.HUMAN, words, REFUSAL)]
    elif tool == "ask_user" and (given := mapping(json_object(output).get("answers"))):
        replies = (
            Reply({**_YES_OR_NO, **q} if q.get("type") == "yesno" else q, string(given.get(str(n))))
            for n, q in enumerate(mappings(arguments.get("questions")))
        )
        events = list(exchange(origin, "", replies))
    return [replace(first, former=output) for first in events[:1]] + events[1:]
