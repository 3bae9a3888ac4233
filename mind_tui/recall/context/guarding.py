"""A guard's firing: the belief as the reason for the client, and a trace for the person."""

from collections.abc import Sequence
from typing import NamedTuple

from mind_tui.beliefs.guards.tripping import Trip
from mind_tui.config import Config
from mind_tui.domain.context import GUARDING, WRAPPER, Decision, Fate, Request, Trace
from mind_tui.domain.guards import Firing, GuardKind
from mind_tui.recall.context import render
from mind_tui.recall.context.admit import Admission
from mind_tui.recall.context.offers import Offer, Shortlist
from mind_tui.recall.context.request import ContextRequest, SessionState
from mind_tui.recall.context.trace import PRIVATE
from mind_tui.recall.search.queries import bounded
from mind_tui.redaction import redact
from mind_tui.store.database import Store
from mind_tui.store.erasure_state import ErasureState
from mind_tui.store.guards import Firings
from mind_tui.store.traces import Traces

ROOM = 8_000
"""Bytes for the beliefs. The first goes in whatever its size."""


class HeldUp(NamedTuple):
    """Who is about to be stopped."""

    client: str
    session: str
    context_owner: str
    """The session, or its subagent."""
    turn: str | None
    time: float
    private: bool
    """The trace may not hold the action's words."""


class Guarding:
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._firings = store, Firings(store)
        self._admission = Admission(store, config)

    def fire(self, trips: Sequence[Trip], who: HeldUp) -> Trace | None:
        """All at once, so that one retry passes them all. None if none of them is due.

        It raises if the firing cannot be stored, since the retry would then be stopped as well.
        """
        reasons = self._reasons(self._due(trips, who), who)
        if not reasons:
            return None
        with self._store.writing():
            # Again under the lock, for two hooks that run at once.
            if not (due := [t for t in self._due(trips, who) if t.guard.item in reasons]):
                return None
            opening = _opening(due)
            decisions = _decisions(due, reasons)
            lines = "".join(f"{each.line}\n" for each in decisions if each.included)
            text = f"{opening}{lines}{render.CLOSING}"
            trace = Trace(_head(due[0], who, text, decisions), text, decisions)
            number = Traces(self._store).add(trace, opening, render.CLOSING, None)
            for guard in (trip.guard for trip in due):
                at = who.client, who.session, who.turn, who.time, number
                self._firings.add(Firing(guard.number, guard.item, guard.condition.kind, *at))
        return Traces(self._store).get(number)

    def _due(self, trips: Sequence[Trip], who: HeldUp) -> list[Trip]:
        spent = {firing.guard for firing in self._firings.in_session(who.client, who.session)}
        due = {t.guard.number: t for t in trips if t.guard.always or t.guard.number not in spent}
        return sorted(due.values(), key=lambda trip: (not trip.guard.always, trip.guard.number))

    def _reasons(self, trips: Sequence[Trip], who: HeldUp) -> dict[int, Offer]:
        """A belief that no context may hold here stops nothing."""
        shortlist = Shortlist()
        for item, project in {trip.guard.item: trip.project for trip in trips}.items():
            request = ContextRequest(project, who.time)
            shortlist.add(self._admission.items([item], request, {item: None}), SessionState())
        if shortlist.offers and ErasureState(self._store).needs_redaction:
            from mind_tui.recall.context.old_secrets import hide_old_secrets

            hide_old_secrets(self._store, shortlist)
        return {int(offer.id[1:]): offer for offer in shortlist.offers}


def _opening(due: Sequence[Trip]) -> str:
    first = due[0]
    kind = first.guard.condition.kind
    if kind is GuardKind.BEFORE_FINISH:
        lacks = "; ".join(list(dict.fromkeys(trip.action for trip in due))[:5])
        what = f"holds this finish back: {lacks}. Run it with no pipe after it and see it pass"
        way_on = ", or tell the user why you cannot."
    else:
        what = f"stopped this {kind.action}, so none of it ran"
        way_on = (
            ". It will stop it every time. Do not work around it: follow the rule, or ask the user."
            if first.guard.always
            else ". Follow the rule. If it does not apply here, the same call will pass next time."
        )
    told = render.enclosed(f"A guard that the user set in Mind, their memory, {what}{way_on}")
    return f"<{WRAPPER}>\n{told} The reason:\n"


def _decisions(due: Sequence[Trip], reasons: dict[int, Offer]) -> tuple[Decision, ...]:
    found: list[Decision] = []
    used = 0
    for item in dict.fromkeys(trip.guard.item for trip in due):
        offer, guards = reasons[item], [trip.guard for trip in due if trip.guard.item == item]
        used += offer.size
        fate = Fate.NO_ROOM if found and used > ROOM else Fate.SENT
        why = " ".join(f"Its guard {g.id} {g.condition}, {g.how_often}." for g in guards)
        found.append(Decision(offer.id, fate, why, offer.line, offer.size, offer.revision))
    return tuple(found)


def _head(trip: Trip, who: HeldUp, text: str, decisions: Sequence[Decision]) -> Request:
    action = PRIVATE if who.private else bounded(redact(trip.action[:100_000]))
    return Request(
        number=0,
        time=who.time,
        project_id=trip.project.id if trip.project else None,
        client=who.client,
        session=who.context_owner,
        action=f"Stopped {trip.guard.condition.kind.action}: {action}",
        budget=max(ROOM, len(text.encode())),
        used=len(text.encode()),
        sent=sum(decision.included for decision in decisions),
        overflow=0,
        mode=GUARDING,
    )
