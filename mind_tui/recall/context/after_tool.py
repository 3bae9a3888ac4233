"""A request that a tool call set off: admit what it brought to mind, choose, render, trace."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace

from mind_tui.config import Config
from mind_tui.domain.context import AFTER_TOOL, Context, Decision, Fate
from mind_tui.domain.ids import Prefix
from mind_tui.domain.society import MOST_LEARNED
from mind_tui.domain.triggers import ItemTrigger, ToolCall, Trigger, TriggerKind
from mind_tui.errors import StoreError
from mind_tui.language.display import shortened
from mind_tui.recall.context import render
from mind_tui.recall.context.admit import Admission, apply_feedback
from mind_tui.recall.context.choose import Attention
from mind_tui.recall.context.offers import Shortlist
from mind_tui.recall.context.request import ContextRequest
from mind_tui.recall.context.trace import TraceLog, trace_of
from mind_tui.recall.reminders import is_due
from mind_tui.redaction import redact, without_private
from mind_tui.store.database import Store
from mind_tui.store.erasure_state import ErasureState
from mind_tui.store.feedback import Feedback
from mind_tui.store.write_lock import writing_within

_CONSIDERED = 100
_LONGEST_ACTION = 300
_WAIT = 0.15


class AfterToolPipeline:
    def __init__(self, store: Store, config: Config, traces: TraceLog) -> None:
        self._store, self._traces = store, traces
        self._admission, self._attention = Admission(store, config), Attention(store, config)

    def answer(
        self, request: ContextRequest, call: ToolCall, met: Sequence[ItemTrigger]
    ) -> Context | None:
        """None, and no trace, if nothing is sent and no trial holds anything back."""
        learned = [each for each in met if each.weight < 1][:MOST_LEARNED]
        met = [*(each for each in met if each.weight >= 1), *learned]
        met = sorted(met, key=lambda each: not is_due(each, request.session.held))[:_CONSIDERED]
        numbers = [int(each.memory[1:]) for each in met]
        judged = self._admission.items(numbers, request, dict.fromkeys(numbers))
        tried = {each.memory for each in met if each.is_on_trial}
        if not tried and all(isinstance(each, Decision) for each in judged):
            return None
        focus = self._attention.focus_on_call(request, call, {m.memory: m.weight for m in met})

        # Clients make calls side by side. Under the write lock, only one hook sends a rule.
        with ExitStack() as lock:
            with suppress(StoreError):
                lock.enter_context(writing_within(self._store, _WAIT))
            session = self._traces.session(request.client, request.session.name, request.project)
            held = {m.memory: session.held[m.memory] for m in met if not is_due(m, session.held)}
            shortlist = Shortlist()
            shortlist.add(judged, session._replace(held=held))
            shortlist.offers = [offer for offer in shortlist.offers if offer.id not in held]
            apply_feedback(Feedback(self._store), shortlist, request)
            if ErasureState(self._store).needs_redaction:
                from mind_tui.recall.context.old_secrets import hide_old_secrets

                hide_old_secrets(self._store, shortlist)
            choice = self._attention.choose(focus, shortlist.offers, render.space(request.budget))
            reasons = {each.memory: _reason(each.trigger) for each in met}
            decisions = [
                replace(each, reason=reasons[each.id]) if each.included else each
                for each in render.decisions(request, shortlist, choice)
            ]
            if tried:
                from mind_tui.recall.context.trial_offers import with_trials

                latest = replace(request, session=session)
                decisions = with_trials(self._store, latest, decisions, tried)
            text = render.text((each.line for each in decisions if each.included), request.budget)
            if not text and all(each.fate is not Fate.CONTROL_ARM for each in decisions):
                return None
            trace = trace_of(request, text, decisions, 0, AFTER_TOOL)
            trace = self._traces.save(trace, shortlist.offers, focus, choice, wait=0)
        head = trace.request
        return Context(head.id if head.number else None, text, None, head.mode, trace)


def action_of(call: ToolCall, met: Sequence[ItemTrigger]) -> str:
    """The call in a few words, without secrets."""
    whole = _described(call, met)[:20_000].encode(errors="replace").decode()
    return shortened(redact(without_private(whole)), _LONGEST_ACTION)


def _described(call: ToolCall, met: Sequence[ItemTrigger]) -> str:
    if call.command:
        has_failed = call.exit_code or any(each.trigger.kind.is_failure for each in met)
        return f"{'Failed' if has_failed else 'Ran'}: {call.command}"
    told = (("Did not find", call.missing), ("Edited", call.changed), ("Read", call.read))
    return next((f"{verb} {', '.join(paths[:5])}" for verb, paths in told if paths), "A tool call")


def _reason(trigger: Trigger) -> str:
    """It quotes only the item, since the call's words may not be stored."""
    paths = ", ".join(pattern.removeprefix("**/") for pattern in trigger.paths)
    ran = f"`{trigger.command}`" if trigger.command else f"a {trigger.job} command"
    if trigger.kline:
        symbol = "a file that the call touched" if trigger.paths else "the command that was run"
        return f"The K-line {Prefix.KLINE.of(trigger.kline)} ties it to {symbol}."
    return {
        TriggerKind.TOUCH: f"It is for {paths}, and the call read or changed a file there.",
        TriggerKind.EDIT: f"It is for changes to {paths}, and the call made one.",
        TriggerKind.MISSING: f"It says that there is no {paths}, and the call looked for that.",
        TriggerKind.ASTRAY: "The call gave a path from the top while the shell was in a subfolder.",
        TriggerKind.RUN: f"It is for when {ran} is run, and the call ran that.",
        TriggerKind.LINT_RULE: f"It is about the {trigger.message} rule, which the call reported.",
        TriggerKind.FAILURE: f'It explains "{trigger.message}", and the call failed with that.'
        if trigger.message
        else f"It is for when {ran} fails, and that failed.",
    }[trigger.kind]
