"""A client's question with options, and the person's answer, as turns of the dialogue."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from mind_tui.clients.events import Origin
from mind_tui.clients.fields import Record, mappings, string
from mind_tui.domain.work import ANSWER, CHOICE, QUESTION, Event, Role

_MOST_OPTIONS = 50


@dataclass(frozen=True, slots=True)
class Reply:
    question: Record
    """As all three clients write it: `question`, and `options` with `label` and `description`."""
    given: str
    """The labels that were picked, joined by commas, then anything that was typed."""
    note: str = ""


def exchange(origin: Origin, call: str, replies: Iterable[Reply]) -> Iterator[Event]:
    """For each question: the question, the options that were picked, and what was typed.

    An option is in the client's words, so it is never the person's turn. The first event takes the
    call's id, under which store format 1 kept the whole exchange as a tool's output.
    """
    turns = (turn for reply in replies for turn in _turns(reply) if turn[2].strip())
    for number, (role, mark, text) in enumerate(turns):
        source = f"{call}.{number}" if call and number else call
        yield replace(origin.said(role, text, mark), source=source)


def _turns(reply: Reply) -> Iterator[tuple[Role, str, str]]:
    options = {
        label: ": ".join(filter(None, (label, string(option.get("description")))))
        for option in mappings(reply.question.get("options"))[:_MOST_OPTIONS]
        if (label := string(option.get("label")).strip())
    }
    asked = [string(reply.question.get("question")), *(f"- {each}" for each in options.values())]
    yield Role.AGENT, QUESTION, "\n".join(asked)
    picked, typed = [], reply.given.strip()
    for _ in range(len(options)):
        fitting = [label for label in options if f"{typed}, ".startswith(f"{label}, ")]
        label = max(fitting, key=len, default="")
        # "No, never on Fridays" is a sentence, unless several options could be picked.
        if not label or (label != typed and not reply.question.get("multiSelect")):
            break
        picked.append(options[label])
        typed = typed[len(label) + 2 :]
    if picked:
        yield Role.AGENT, CHOICE, f"The person chose: {'; '.join(picked)}"
    yield Role.HUMAN, ANSWER, "\n".join(filter(None, (typed, reply.note)))
