"""Why's keys that act on what a request sent, and those that ask more about it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mind_tui.admin import feedback
from mind_tui.beliefs import rules
from mind_tui.domain.context import Context, MemoryType
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import HUMAN, Item, Kind
from mind_tui.domain.review import Seen
from mind_tui.errors import MindError, NotFound, Refused
from mind_tui.screens import episode_mute
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.text import ID, MUTED, line, text, wrap
from mind_tui.screens.why.trace_panel import TracePanel
from mind_tui.screens.widgets.search_list import PickerEntry


class SentItemActions:
    def __init__(self, screen: ConsoleScreen, trace: TracePanel) -> None:
        self._screen, self._mind, self._trace = screen, screen.mind, trace

    def require_mute(self) -> str:
        return episode_mute.require_episode(self._screen, self._trace.require_decision().id)

    def action_mute(self) -> None:
        episode_mute.toggle(self._screen, self.require_mute())

    def require_unhelpful(self) -> str:
        if self._trace.trial:
            raise Refused(f"This was only tried, not sent. {self._screen.key_for('back')} returns.")
        return feedback.require_sent(
            self._mind, self._trace.require_shown(), self._trace.require_decision().id
        )

    def action_unhelpful(self) -> None:
        id, request = self.require_unhelpful(), self._trace.require_shown().request.id
        change: Callable[..., object] = feedback.mark_unhelpful
        if id in self._trace.feedback.unhelpful:
            change, said = feedback.take_back, f"Took back that {id} did not help."
        elif feedback.is_sent_regardless(self._mind, id):
            said = f"Noted. {id} is a standing rule, so it is sent until you retire it."
        else:
            alike = "prompts" if self._trace.require_shown().request.is_for_prompt else "calls"
            said = f"Noted: {alike} like this one will not get {id}."
        work = partial(change, self._mind, id, request, None, HUMAN)
        self._screen.tasks.write(work, lambda _: self._screen.undoable(said))

    def require_edit(self) -> Item:
        return self._belief("edited")

    def action_edit(self) -> None:
        from mind_tui.screens.beliefs.editing import edit_belief

        edit_belief(self._screen, self.require_edit().id)

    def require_retire(self) -> Item:
        item = self._belief("retired")
        rules.require_live(item, "retire")
        if self._trace.require_decision().revision not in (0, item.revision):
            raise Refused(
                f"{item.id} was edited since; {self._screen.key_for('open')} shows it as it is now."
            )
        return item

    def action_retire(self) -> None:
        item = self.require_retire()
        self._screen.tasks.write(
            lambda: self._mind.beliefs.verdicts.retire(Seen.of(item), HUMAN),
            lambda _: self._screen.undoable(
                f"Retired {item.id}. What was already sent stays sent."
            ),
        )

    def _belief(self, verb: str) -> Item:
        if (id := self._trace.require_decision().id).startswith(Prefix.EPISODE):
            raise Refused(
                f"An episode is a record of what happened, and cannot be {verb}. "
                f"{self._screen.key_for('episode.mute')} mutes it."
            )
        if (item := self._mind.beliefs.get(id)).kind is Kind.SKILL:
            raise Refused(
                f"A skill is {verb} on Skills: {self._screen.key_for('open')} goes there."
            )
        return item


class RequestQuestions:
    def __init__(self, screen: ConsoleScreen, trace: TracePanel) -> None:
        self._screen, self._mind, self._trace = screen, screen.mind, trace

    def require_budget(self) -> None:
        self._mind.recall.why.require_prompt(self._trace.require_shown().request)

    def require_ask(self) -> None:
        self._trace.require_shown()

    require_output = require_ask

    def action_budget(self) -> None:
        shown = self._trace.require_shown().request
        request = self._trace.stored.request if self._trace.stored else shown
        recall = self._mind.recall

        def arrived(context: Context) -> str | None:
            if self._trace.stored is None or self._trace.stored.request != request:
                return None
            tried = replace(context.trace.request, number=request.number)
            self._trace.show_trial(recall.why.readable(replace(context.trace, request=tried)))
            return (
                f"At {tried.budget:,} B, on today's memory: {tried.sent} in, against "
                f"{request.sent}. Not saved; {self._screen.key_for('back')} returns."
            )

        def attempt(typed: str) -> None:
            digits = typed.lower().replace(",", "").replace("_", "").rstrip(" b").strip()
            if not (digits.isascii() and digits.isdigit() and len(digits) < 12):
                raise MindError(f"A budget is a number of bytes, not {typed!r}.")
            project = recall.why.project_of(request)
            self._screen.tasks.read(
                "why", partial(recall.retry, request, project, int(digits)), arrived
            )

        self._screen.dialogs.ask(
            "Try a budget, in bytes", attempt, body=f"Now {shown.budget:,}. Nothing is saved."
        )

    def action_output(self) -> None:
        trace = self._trace.require_shown()
        verb = "would send" if self._trace.trial else "sent"
        self._screen.dialogs.show_text(
            f"Exactly what {trace.request.id} {verb}: {trace.request.used:,} bytes",
            lambda width, _: wrap(trace.text or ("Nothing at all.", MUTED), width),
        )

    def action_ask(self) -> None:
        trace, recall = self._trace.require_shown(), self._mind.recall
        project = recall.why.project_of(trace.request)

        def answer(id: str) -> None:
            self._trace.show_asked(recall.why.decision(trace, id))

        def find(query: str) -> list[PickerEntry]:
            try:
                named = recall.why.decision(trace, query)
                found = [(named.id, named.words)]
            except NotFound:
                types = (MemoryType.BELIEF, MemoryType.SKILL)
                search = partial(recall.search, query, project, 30, types=types, prefix=True)
                hits = search() or search(everywhere=True)  # "another project's" is an answer too
                latest = [] if query.strip() else self._mind.beliefs.find("", project, limit=30)
                found = [(hit.id, hit.text) for hit in hits] + [(i.id, i.text) for i in latest]
            return [
                PickerEntry(text((f"{id} ", ID), line(words)), partial(answer, id))
                for id, words in found
            ]

        self._screen.dialogs.pick(
            f"Why was it not in {trace.request.id}?", find, "an id, or some of its words"
        )
