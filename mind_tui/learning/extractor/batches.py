"""Cut dialogue down to what a model needs, and into calls."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from mind_tui.domain.work import ANSWER, REFUSAL, Role, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.dialogue import Dialogue, UnreadMessage

_GAP = " […] "
_WHOLE_MESSAGE = 1_200
_LONGEST_MESSAGE = 4_000
_KEPT_EDGE = 400
_ANSWERED_TURN = 1_400
_OTHER_TURN = 360
_LINE_OVERHEAD = 50
_QUESTION = re.compile("[?？؟]")
_CHOICE = re.compile(r"(?<![0-9A-Za-z])[1-9A-D](?![0-9A-Za-z])")


@dataclass(frozen=True, slots=True)
class Turn:
    event: StoredEvent
    text: str
    """As it is sent."""


@dataclass(frozen=True, slots=True)
class Batch:
    """One call's dialogue. Two projects' words never meet in one."""

    project_id: int
    messages: tuple[int, ...]
    """The events that it is made for. Its other turns are their context."""
    turns: tuple[Turn, ...]

    def lines(self) -> Iterator[str]:
        """Each turn's `n` is its place in `turns`, from 1."""
        session = None
        for n, turn in enumerate(self.turns, 1):
            event = turn.event
            line: dict[str, object] = {"n": n, "session": event.session_id}
            if event.session_id != session:
                session = event.session_id
                line["date"] = datetime.fromtimestamp(event.time, UTC).date().isoformat()
            if event.tool == REFUSAL:
                line["while"] = "refusing a tool call"
            yield json.dumps({**line, "from": event.role, "text": turn.text}, ensure_ascii=False)


def batches(store: Store, messages: Iterable[UnreadMessage], size: int) -> Iterator[Batch]:
    """Project by project and session by session, in about `size` characters each."""
    projects: dict[int, dict[int, set[int]]] = {}
    for message in messages:
        sessions = projects.setdefault(message.project_id, {})
        sessions.setdefault(message.session_id, set()).add(message.number)
    for project, sessions in projects.items():
        exchanges = (
            exchange
            for session, wanted in sessions.items()
            for exchange in _exchanges(Dialogue(store).of_session(session, project), wanted)
        )
        for turns in _packed(exchanges, size):
            events = (turn.event for turn in turns)
            numbers = tuple(e.number for e in events if e.number in sessions[e.session_id])
            yield Batch(project, numbers, tuple(turns))


def _packed(exchanges: Iterable[list[Turn]], size: int) -> list[list[Turn]]:
    """A small remainder is not worth a call of its own."""
    packs: list[list[Turn]] = []
    used = 0
    for exchange in exchanges:
        length = sum(len(turn.text) + _LINE_OVERHEAD for turn in exchange)
        if not packs or used + length > size:
            packs.append([])
            used = 0
        packs[-1] += exchange
        used += length
    if len(packs) > 1 and used < size // 8:
        packs[-2:] = [packs[-2] + packs[-1]]
    return packs


def _exchanges(said: Sequence[StoredEvent], wanted: set[int]) -> Iterator[list[Turn]]:
    """Each wanted message with the client's turn that it answers; the last, with its outcome."""
    last_prompt = max((at for at, e in enumerate(said) if e.role is Role.HUMAN), default=-1)
    for at, event in enumerate(said):
        if event.number not in wanted:
            continue
        if event.role is Role.AGENT:
            answers = [e for e in said[at + 1 : at + 2] if e.role is Role.HUMAN]
            if not (answers and answers[0].number in wanted):  # otherwise it goes with its answer
                yield [Turn(event, _ends(event.text, _ANSWERED_TURN))]
            continue
        exchange = [Turn(event, _without_pastes(event.text))]
        if at and (before := said[at - 1]).role is Role.AGENT:
            in_full = before.number in wanted or _is_answer(event, before.text)
            limit = _ANSWERED_TURN if in_full else _OTHER_TURN
            exchange.insert(0, Turn(before, _ends(before.text, limit)))
        if at == last_prompt and said[-1].role is Role.AGENT and said[-1].number not in wanted:
            exchange.append(Turn(said[-1], _ends(said[-1].text, _OTHER_TURN)))
        yield exchange


def _is_answer(message: StoredEvent, turn: str) -> bool:
    """The client ended on a question, or the person picks from a list."""
    picks = message.tool == ANSWER or _CHOICE.search(message.text[:40])
    return bool(picks or _QUESTION.search(turn[-300:]))


def _ends(text: str, limit: int) -> str:
    if len(text) <= limit + len(_GAP):
        return text
    return text[: limit // 3].rstrip() + _GAP + text[limit // 3 - limit :].lstrip()


def _without_pastes(text: str) -> str:
    """People type before and after what they paste. In between, only prose is kept, once."""
    if len(text) <= _WHOLE_MESSAGE:
        return text
    kept: list[str] = []
    seen: set[str] = set()
    at = 0
    for line in text.splitlines(keepends=True):
        at_edge = at < _KEPT_EDGE or at + len(line) > len(text) - _KEPT_EDGE
        at += len(line)
        if _is_prose(line) and line not in seen:
            kept.append(line)
        elif at_edge:
            kept.append(_ends(line, 2 * _KEPT_EDGE))
        elif line.strip() and kept[-1] != _GAP:
            kept.append(_GAP)
        seen.add(line)
    return _ends("".join(kept), _LONGEST_MESSAGE)


def _is_prose(line: str) -> bool:
    words = line.strip(" \t\n-*#>0123456789.")
    plain = sum(c.isalpha() or c in " ,'’，。、" for c in words)
    spaced = words.count(" ") >= 3 or not words.isascii()
    return spaced and plain >= 0.9 * len(words)
