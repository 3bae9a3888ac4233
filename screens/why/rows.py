"""The lines of Why's two lists and its budget bar."""

import time

from textual.content import Content

from mind_tui.domain.context import Decision, Delivery, Fate, Request, Trace
from mind_tui.language.display import count
from mind_tui.recall.context.why import RequestFeedback
from mind_tui.screens.text import (
    BAD,
    FAINT,
    GOOD,
    ID,
    MUTED,
    WARN,
    TextPart,
    bar,
    columns,
    line,
    text,
    when,
)

DecisionLine = Decision | str
"""A string is a divider."""

_ROOMY = 64


def listed(trace: Trace, asked: Decision | None) -> list[DecisionLine]:
    """What went in, what only lacked room, what was kept out, and what the person asked about."""
    request = trace.request
    sent = [each for each in trace.decisions if each.included]
    crowded = [each for each in trace.decisions if each.fate is Fate.NO_ROOM]
    kept_out = [
        each for each in trace.decisions if not each.included and each.fate is not Fate.NO_ROOM
    ]
    rows: list[DecisionLine] = [*sent]
    if crowded:
        rows += [f"no room: {request.budget - request.used:,} B left", *crowded]
    if kept_out:
        rows += ["left out", *kept_out]
    if asked is not None and all(each.id != asked.id for each in trace.decisions):
        rows += ["you asked about", asked]
    return rows


def item_header(width: int) -> Content:
    return _item_columns(width, "", "id", "item", "because", "score", "bytes")


def item_row(row: DecisionLine, remarks: RequestFeedback, width: int) -> Content:
    if isinstance(row, str):
        return text(("── ", FAINT), (row, MUTED), (" ".ljust(width - len(row) - 3, "─"), FAINT))
    score = "" if row.score is None else f"{row.score:.1f}"
    label = remarks.label(row.id)
    mark = (f"{label}: " if label and (row.parts or label != row.fate) else "", WARN)
    return _item_columns(
        width,
        ("in", GOOD) if row.included else ("out", WARN if row.fate is Fate.NO_ROOM else MUTED),
        (row.id, ID),
        text(mark, line(row.words, "" if row.included else MUTED)),
        None if row.parts else (row.fate, WARN if label == row.fate else MUTED),
        score,
        f"{row.size:,}" if row.size else "",
    )


def _item_columns(
    width: int,
    side: TextPart,
    id: TextPart,
    words: TextPart,
    fate: TextPart | None,
    score: TextPart,
    size: TextPart,
) -> Content:
    """What never competed has no score, so its fate takes those two columns."""
    if fate is None or not text(side):
        return columns(width, (side, 3), (id, 6), (words, 0), (score, -7), (size, -6))
    return columns(width, (side, 3), (id, 6), (words, 0), (fate, -14))


def action_of(request: Request) -> Content:
    return line(request.action) or text(("standing rules, at the session's start", MUTED))


def request_row(request: Request, width: int) -> Content:
    return columns(
        width,
        ((request.id, ID), 6),
        ((when(request.time, time.time()), MUTED), 6),
        (line(request.client), 11),
        (action_of(request), 0),
        ((f"{request.sent} in" if request.sent else "-", _loudness(request)), -5),
    )


def _loudness(request: Request) -> str:
    return WARN if request.overflow else GOOD if request.sent else MUTED


def bytes_sent(size: int) -> TextPart:
    return (f"{size:,} B", GOOD) if size else ("nothing", MUTED)


def delivery_row(delivery: Delivery, width: int) -> Content:
    request = delivery.request
    return columns(
        width,
        ((request.id, ID), 6),
        ((when(request.time, time.time()), MUTED), 6),
        (line(request.client), 11),
        (line(request.session or "no session", MUTED), 10),
        (action_of(request), 0),
        ((f"rev {delivery.revision}" if delivery.revision else "", MUTED), -6),
    )


def headline(request: Request, trial: bool, room: int) -> Content:
    start = text(
        (f"{request.id} ", ID),
        line(request.client),
        (f" {when(request.time, time.time())} ", MUTED),
        ("not saved " if trial else "", WARN),
    )
    return (start + action_of(request)).truncate(max(12, room), ellipsis=True)


def gauge(request: Request, width: int) -> Content:
    style = BAD if request.overflow else "$primary"
    return text(
        bar(request.used, request.budget, 16 if width > _ROOMY + 36 else 8, style),
        f" {request.used:,}/{request.budget:,} B",
    )


def silence(request: Request, ask_key: str) -> str:
    if not request.action:
        return "The session began with nothing from Mind: no standing rule applied."
    return (
        "Nothing bore on this prompt, so Mind sent nothing. That is usual: an episode goes only "
        "to a prompt that asks about the past or concerns the very same thing.\n\n"
        f"If you expected something, {ask_key} says why it stayed out."
    )


def summary(trace: Trace) -> str:
    request = trace.request
    left_out = len(trace.decisions) - request.sent
    parts = [f"{request.sent or 'Nothing'} sent" + (f", {left_out:,} left out" if left_out else "")]
    if request.overflow:
        parts.append(f"{count(request.overflow, 'standing rule')} did not fit")
    if request.occasion:
        return " · ".join([*parts, request.occasion])
    how = (
        "words and meaning"
        if request.mode == "hybrid"
        else request.mode.replace("text", "words", 1)
    )
    return " · ".join([*parts, f"matched by {how}"] if request.action else parts)
