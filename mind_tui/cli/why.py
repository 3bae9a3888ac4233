"""`mind why`."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from mind_tui.cli.terminal import (
    Json,
    ProjectPath,
    emit,
    open_mind,
    safe,
    say,
    table,
)
from mind_tui.errors import NotFound
from mind_tui.language.display import shortened

if TYPE_CHECKING:
    from mind_tui.domain.context import Decision, Delivery, Request, Trace
    from mind_tui.mind import Mind
    from mind_tui.recall.context.why import RequestFeedback

commands = typer.Typer()

_ALIKE_SHOWN = 3
_DELIVERIES_SHOWN = 10


@commands.command()
def why(
    request: Annotated[
        str | None, typer.Argument(help="A request (r88), or an id from a context (b12).")
    ] = None,
    item: Annotated[str | None, typer.Argument(help="Explain only this, in that request.")] = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Explain what went into a context, what stayed out, and why. Default: the latest request."""
    if request and not request.strip().strip("[").lower().startswith("r"):
        request, item = item, request
    with open_mind(project) as mind:
        explanations = mind.recall.why
        deliveries = explanations.deliveries(item) if item else []
        latest = None if request else explanations.latest(mind.project())
        if request or deliveries:
            trace = explanations.trace(request or deliveries[0].request.id)
        else:
            trace = latest or _no_request(mind)
        decision = explanations.decision(trace, item) if item else None
        hidden = mind.beliefs.hidden
        trace, decision = _veiled_trace(trace, hidden), decision and _veiled(decision, hidden)
        since = explanations.since(decision, trace.request) if decision else ""
        said = explanations.said_of(decision.id, trace.request) if decision else ""
        listed = [decision] if decision else trace.decisions
        remarks = explanations.remarks(trace.request, listed)
        later = None
        if item and latest and latest.request.number > trace.request.number:
            later = (latest.request, explanations.decision(latest, item))
    if as_json:
        answer = _request_json(trace.request) | {"text": trace.text}
        answer["items"] = [_decision_json(each, remarks) for each in listed]
        if decision:
            answer["sent_in"] = [_request_json(each.request) for each in deliveries]
        emit(answer)
        return
    _print_head(trace.request)
    if decision is None:
        _print_all(trace, remarks)
        return
    _print_one(decision, f"{said} {since}".strip())
    if later:
        say(f"It was not in the latest request, {later[0].id}. {later[1].reason}")
    _print_deliveries(deliveries)


def _veiled(decision: "Decision", hidden: frozenset[str]) -> "Decision":
    words = f"[{decision.id} skill, on trial] (only a person can read it)"
    return replace(decision, line=words) if decision.id in hidden else decision


def _veiled_trace(trace: "Trace", hidden: frozenset[str]) -> "Trace":
    text = trace.text
    for each in trace.decisions:
        text = text.replace(each.line, _veiled(each, hidden).line) if each.included else text
    return replace(trace, text=text, decisions=tuple(_veiled(d, hidden) for d in trace.decisions))


def _no_request(mind: "Mind") -> "Trace":
    others = mind.recall.why.requests(None, 0, 1)
    hint = f"Another project's latest is {others[0].id}." if others else "`mind context` makes one."
    raise NotFound(f"No request for context has been made in this project. {hint}")


def _request_json(request: "Request") -> dict[str, object]:
    return {
        "request": request.id,
        "time": time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(request.time)),
        "client": request.client,
        "session": request.session,
        "action": request.action,
        "budget": request.budget,
        "bytes": request.used,
        "overflow": request.overflow,
        "mode": request.mode,
    }


def _decision_json(decision: "Decision", remarks: "RequestFeedback") -> dict[str, object]:
    return {
        "id": decision.id,
        "included": decision.included,
        "reason": decision.reason,
        "fate": decision.fate,
        "muted": decision.id in remarks.muted,
        "unhelpful": decision.id in remarks.unhelpful,
        "text": decision.line,
        "bytes": decision.size or None,
        "revision": decision.revision or None,
        "score": None if decision.score is None else round(decision.score, 2),
        "parts": [{"name": part.name, "points": part.points} for part in decision.parts],
    }


def _when(request: "Request") -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(request.time))


def _short(text: str, room: int) -> str:
    return shortened(" ".join(text.split()), room)


def _print_head(request: "Request") -> None:
    action = f'"{_short(request.action, 200)}"' if request.action else "standing rules only"
    if not request.is_for_prompt:
        action = _short(request.action, 200)
    say(f"{request.id}  {request.client}  {_when(request)}  {action}")
    overflow = f"; {request.overflow:,} standing rules did not fit" if request.overflow else ""
    how = request.occasion or f"search: {request.mode}"
    say(f"{request.used:,} of {request.budget:,} bytes; {how}{overflow}\n")


def _print_all(trace: "Trace", remarks: "RequestFeedback") -> None:
    from itertools import groupby

    if not trace.decisions:
        say("Nothing bore on the action and there are no standing rules, so nothing was sent.")
        return
    listing = table("", "Id", "Score", "Item", "Why")
    for (included, reason), group in groupby(trace.decisions, lambda d: (d.included, d.reason)):
        alike = list(group)
        shown = alike if included or len(alike) <= _ALIKE_SHOWN + 1 else alike[:_ALIKE_SHOWN]
        for each in shown:
            label = remarks.label(each.id)
            now = f" Marked: {label}." if label and label != each.fate else ""
            listing.add_row(
                safe("in", "green") if included else safe("out", "dim"),
                safe(each.id, "cyan"),
                safe("" if each.score is None else f"{each.score:.1f}"),
                safe(_short(each.words, 90), "" if included else "dim"),
                safe(reason) + safe(now, "yellow"),
            )
        if more := len(alike) - len(shown):
            listing.add_row(
                safe("out", "dim"), "", "", safe(f"and {more:,} more", "dim"), "Likewise."
            )
    say(listing)


def _print_one(decision: "Decision", since: str) -> None:
    say(
        safe(
            f"{decision.id} {'went in' if decision.included else 'stayed out'}. {decision.reason}",
            "bold",
        )
    )
    if decision.parts:
        parts = ", ".join(f"{part.name} {part.points:+.1f}" for part in decision.parts)
        say(f"Score {decision.score:.1f}: {parts}")
    if decision.line:
        say(f"{'Sent' if decision.included else 'Text'}: {decision.line}")
    if since:
        say(since)


def _print_deliveries(deliveries: Sequence["Delivery"]) -> None:
    if not deliveries:
        return
    listing = table("Sent in", "When", "Client", "Session", "Action")
    for each in deliveries[:_DELIVERIES_SHOWN]:
        request = each.request
        cells = (request.client, _short(request.session or "", 12), _short(request.action, 50))
        listing.add_row(safe(request.id, "cyan"), _when(request), *map(safe, cells))
    say("")
    say(listing)
    if len(deliveries) > _DELIVERIES_SHOWN:
        say(f"And {len(deliveries) - _DELIVERIES_SHOWN} earlier: --json lists them.")
