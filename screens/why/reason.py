"""The detail pane: one memory's fate in one request."""

from collections.abc import Sequence

from textual.content import Content

from mind_tui.domain.context import GUARDING, Decision, Delivery, Request
from mind_tui.language.display import count
from mind_tui.screens.text import (
    BAD,
    BLANK,
    MUTED,
    STRONG,
    WARN,
    bar,
    columns,
    heading,
    line,
    text,
    wrap,
)
from mind_tui.screens.why.rows import action_of

_TALL = 16
_UNCHANGED = "Unchanged"


def title(decision: Decision, request: Request) -> str:
    if decision.included and request.mode == GUARDING:
        return f"Why {decision.id} stopped the client"
    return f"Why {decision.id} {'went in' if decision.included else 'stayed out'}"


def lines(
    decision: Decision,
    request: Request,
    since: str,
    said: str,
    deliveries: Sequence[Delivery],
    width: int,
    height: int,
) -> list[Content]:
    sessions = {
        (each.request.client, each.request.session) for each in deliveries if each.request.session
    }
    history = "Never sent."
    if deliveries:
        history = f"Sent {count(len(deliveries), 'time')}"
        history += f", to {count(len(sessions), 'session')}." if sessions else "."
    after = text(
        (since, MUTED if since.startswith(_UNCHANGED) else WARN),
        " " if since else "",
        (history, MUTED),
    )
    reason = [*wrap((decision.reason, STRONG), width), *(wrap((said, WARN), width) if said else ())]
    if not request.is_for_prompt:
        reason[:0] = wrap(line(request.action), width, limit=3)
    if height < _TALL:
        label = "Sent: " if decision.included else "Text: "
        return [
            *reason,
            *(wrap(_sum(decision), width) if decision.parts else ()),
            *(wrap(text((label, MUTED), decision.line), width) if decision.line else ()),
            *wrap(after, width),
        ]
    drawn = [*wrap(line(decision.words), width, limit=3), BLANK, *reason, BLANK]
    if decision.parts:
        drawn += [heading("Score", width), *_parts(decision, width), BLANK]
    if decision.included:
        revision = f", revision {decision.revision}" if decision.revision else ""
        drawn += [heading(f"Exact text sent{revision}", width), *wrap(decision.line, width), BLANK]
    if decision.size:
        takes = "It took" if decision.included else "It would take"
        drawn += wrap((f"{takes} {decision.size:,} of the {request.budget:,} bytes.", MUTED), width)
    return [*drawn, *wrap(after, width)]


def prompt_lines(request: Request, width: int, height: int) -> list[Content]:
    """For a request that considered nothing, the prompt is all there is to show."""
    return wrap(request.action or action_of(request), width)


def _sum(decision: Decision) -> Content:
    pieces = [text((f"{decision.score:.1f}", STRONG), " =")]
    for place, part in enumerate(decision.parts):
        sign = "-" if part.points < 0 else "+" if place else ""
        pieces.append(
            text((f" {sign} " if sign else " ", MUTED), line(part.name), f" {abs(part.points):.1f}")
        )
    return text(*pieces)


def _parts(decision: Decision, width: int) -> list[Content]:
    most = max(abs(part.points) for part in decision.parts)
    rows = [
        columns(
            width,
            (line(part.name), 0),
            (bar(abs(part.points), most, 10, BAD if part.points < 0 else "$primary"), 10),
            (f"{part.points:.1f}", -6),
        )
        for part in decision.parts
    ]
    return [*rows, columns(width, (("total", STRONG), 0), ((f"{decision.score:.1f}", STRONG), -6))]
