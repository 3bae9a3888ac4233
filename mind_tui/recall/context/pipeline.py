"""One request for context, from top to bottom: gather, admit, choose, render, trace."""

from mind_tui.config import Config
from mind_tui.domain.context import Context
from mind_tui.domain.index import IndexKind
from mind_tui.recall.context import render
from mind_tui.recall.context.admit import apply_feedback, drop_unasked_skills
from mind_tui.recall.context.choose import Attention
from mind_tui.recall.context.episodes.selection import EpisodeSelector
from mind_tui.recall.context.gather import Gatherer
from mind_tui.recall.context.request import ContextRequest
from mind_tui.recall.context.trace import TraceLog, trace_of
from mind_tui.recall.search.matching import Matcher, Meaning
from mind_tui.recall.search.queries import Queries
from mind_tui.store.database import Store
from mind_tui.store.erasure_state import ErasureState
from mind_tui.store.feedback import Feedback
from mind_tui.store.models.meta import MetaKey


class ContextPipeline:
    def __init__(
        self, store: Store, config: Config, queries: Queries, matcher: Matcher, traces: TraceLog
    ) -> None:
        self._store, self._queries, self._feedback = store, queries, Feedback(store)
        self._gatherer = Gatherer(store, config, matcher)
        self._episodes = EpisodeSelector(store, config, matcher)
        self._attention = Attention(store, config)
        self._traces = traces

    def answer(self, request: ContextRequest) -> Context:
        space = render.space(request.budget)

        # Gather what matches the action's words or meaning, and what its K-lines wake.
        unindexed, writable = self._queries.catch_up(IndexKind.EPISODE, request.is_hurried)
        meaning = self._meaning(request, request.is_hurried or not writable)
        focus = self._attention.focus(request)
        with self._store.reading():
            matches = self._gatherer.match(request, meaning, unindexed, space)
            claims = [m.document.number for m in matches if m.document.sort is IndexKind.CLAIM]

            # Admit what is accepted, in scope and still true, and the few episodes that are due.
            shortlist = self._gatherer.shortlist(request, matches, focus.memories, space)
            episodes = self._episodes.select(request, meaning, claims, focus.memories, space)
            shortlist.add(episodes, request.session)
        drop_unasked_skills(self._store, shortlist, request)
        apply_feedback(self._feedback, shortlist, request)
        if ErasureState(self._store).needs_redaction:
            from mind_tui.recall.context.old_secrets import hide_old_secrets

            hide_old_secrets(self._store, shortlist)

        # Choose what fits.
        choice = self._attention.choose(focus, shortlist.offers, space)
        overflow = len(choice.overflow) + shortlist.unreached

        # Render it.
        decisions = render.decisions(request, shortlist, choice)
        if request.words and self._store.meta(MetaKey.LIVE_TRIAL_OPEN):
            from mind_tui.recall.context.trial_offers import with_trials

            decisions = with_trials(self._store, request, decisions)
        text = render.text((each.line for each in decisions if each.included), request.budget)

        # Trace it. A session's private trace serves only to spare it a repeat of what it was sent.
        trace = trace_of(request, text, decisions, overflow, self._queries.served)
        if request.keep and (text or not (request.private and request.session.name)):
            wait = 0.0 if not writable else 0.15 if request.is_hurried else 5.0
            trace = self._traces.save(trace, shortlist.offers, focus, choice, wait)

        head, was_told = trace.request, request.session.was_told_of_overflow
        notices = filter(None, [None if was_told else render.overflow_notice(head), focus.warning])
        return Context(
            head.id if head.number else None, text, " ".join(notices) or None, head.mode, trace
        )

    def _meaning(self, request: ContextRequest, hurried: bool) -> Meaning:
        if request.words:
            return self._queries.meaning(request.action, request.project, IndexKind.DRAFT, hurried)
        self._queries.served = self._queries.mode(request.project)
        return lambda: None
