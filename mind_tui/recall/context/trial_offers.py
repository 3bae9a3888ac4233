"""The one way in which a candidate reaches a client: a live trial that the person started.

It takes only the room that accepted memory has left, so the arms differ by its line alone. All that
decides whether a session joins is asked before its arm is drawn.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from mind_tui.domain.context import Decision, Fate
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Item
from mind_tui.domain.live_trials import LiveTrial, whole_session
from mind_tui.domain.skills import Arm
from mind_tui.errors import StoreError
from mind_tui.recall.context import render
from mind_tui.recall.context.offers import left_out
from mind_tui.recall.context.request import ContextRequest
from mind_tui.recall.context.skill_requests import is_asked_for
from mind_tui.skills.content import context_line, from_body
from mind_tui.skills.enrolment import TICKET_LENGTH, enrol
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.live_trials import LiveTrialRows
from mind_tui.store.write_lock import writing_within

_WAIT = 0.15


def with_trials(
    store: Store,
    request: ContextRequest,
    decisions: Sequence[Decision],
    woken: Collection[str] | None = None,
) -> list[Decision]:
    """The decisions, with one for each skill on trial whose trigger is met.

    After a tool call, `woken` has their ids. Otherwise the action's words decide.
    """
    if request.session.name is None or request.private:
        return list(decisions)
    room = render.space(request.budget) - sum(_size(d.line) for d in decisions if d.included)
    tried = {}
    for trial, trigger in LiveTrialRows(store).triggers_in(request.project_id):
        skill = Prefix.SKILL.of(trial.skill)
        is_met = is_asked_for(trigger, request.action) if woken is None else skill in woken
        item = Items(store).find(trial.skill) if is_met else None
        if item and _is_in_scope(item, request):
            tried[skill] = decision = _decide(store, request, trial, item, room)
            room -= decision.size if decision.included else 0
        elif refused := next((each for each in decisions if each.id == skill), None):
            reason = f"It is on trial ({trial.id}), but this does not meet its trigger."
            tried[skill] = replace(refused, reason=reason)
    sent = [each for each in (*decisions, *tried.values()) if each.included]
    others = (*tried.values(), *(each for each in decisions if each.id not in tried))
    return sent + [each for each in others if not each.included]


def _decide(
    store: Store, request: ContextRequest, trial: LiveTrial, item: Item, room: int
) -> Decision:
    size = _size(_line(item, "0" * TICKET_LENGTH))
    name = request.client, whole_session(request.session.name or "")

    def stays_out(fate: Fate, why: str) -> Decision:
        reason = f"It is on trial ({trial.id}), {why}."
        return replace(left_out(item.id, item.text, fate, reason, item.revision), size=size)

    # Before the toss: one that has it from an earlier trial could not be a control.
    if had := request.session.held.get(item.id):
        where = f", in {Prefix.REQUEST.of(had.request)}" if had.request else ""
        return stays_out(Fate.ALREADY_SENT, f"and this session already has it{where}")
    enrolment = trial.enrolment_of(*name)
    if enrolment is None and size <= room and request.keep and not trial.is_full:
        # An arm that is not stored could come out otherwise next time, so none is drawn.
        with suppress(StoreError):
            with writing_within(store, _WAIT):
                drawn = enrol(store, trial.number, *name, request.now)
            enrolment = drawn
    if enrolment and enrolment.arm is Arm.WITHOUT:
        return stays_out(Fate.CONTROL_ARM, "and this session drew the arm that goes without it")
    if enrolment is None and trial.is_full:
        return stays_out(Fate.NOT_ACCEPTED, "which has all the sessions that it needs")
    if size > room:
        return stays_out(Fate.NO_ROOM, "but accepted memory left no room for it")
    if enrolment is None:
        return stays_out(Fate.NOT_ACCEPTED, "but this session could not be entered just then")
    reason = f"It is on trial ({trial.id}), and this session drew the arm that is offered it."
    return Decision(item.id, Fate.SENT, reason, _line(item, enrolment.ticket), size, item.revision)


def _line(item: Item, ticket: str) -> str:
    text = context_line(from_body(item.body), f"{item.id} --ticket {ticket}")
    return render.line(item.id, ("skill", "on trial"), text)


def _is_in_scope(item: Item, request: ContextRequest) -> bool:
    if not item.paths:
        return True
    from mind_tui.language.globs import covers

    return covers(item.paths, [*request.named_paths, *request.session.touched_paths])


def _size(line: str) -> int:
    return len(line.encode()) + 1
