"""Which episodes a request may have. They are unreviewed, so most requests get none."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from mind_tui.config import Config
from mind_tui.domain.ids import Prefix, parse
from mind_tui.language import mentions
from mind_tui.language.intent import Intent, intent_of, names_a_time
from mind_tui.recall.context.episodes.topic import core_of
from mind_tui.recall.context.offers import Judged
from mind_tui.recall.context.request import ContextRequest
from mind_tui.recall.search.matching import Matcher, Meaning
from mind_tui.store.database import Store

if TYPE_CHECKING:  # most prompts need none of them, and a hook pays for each import
    from mind_tui.recall.context.episodes.handoff import Handoff
    from mind_tui.recall.context.episodes.questions import Answerer
    from mind_tui.recall.context.episodes.same_subject import SameSubject


class EpisodeSelector:
    def __init__(self, store: Store, config: Config, matcher: Matcher) -> None:
        self._store, self._config, self._matcher = store, config, matcher

    def select(
        self,
        request: ContextRequest,
        meaning: Meaning,
        claims: Sequence[int],
        woken: Sequence[str],
        space: int,
    ) -> Judged:
        if not (request.project and self._config.for_project(request.project).episodes):
            return []
        if not request.action:
            return self._handoff.reminder(request) if request.session.is_starting else []
        # In a session under way, "continue" and a plain question are about the work in hand.
        intent, is_new = intent_of(request.action), not request.session.is_under_way
        has_subject = intent is not Intent.WORK and core_of(request.action)
        looks_back = intent is Intent.LEFT_OFF and (
            not request.session.touched_paths
            or request.session.compacted_at
            or names_a_time(request.action)
        )
        if looks_back or (intent is Intent.GO_ON and is_new):
            return self._handoff.episodes(request, space)
        if intent is Intent.PAST and has_subject:
            return self._answerer.episodes(request, meaning, claims, space, of_the_past=True)
        if intent is Intent.PAST and is_new:  # "What did we do yesterday?"
            return self._handoff.episodes(request, space)
        if intent is Intent.QUESTION and is_new and has_subject:
            return self._answerer.episodes(request, meaning, claims, space, of_the_past=False)
        linked = [number for prefix, number in map(parse, woken) if prefix is Prefix.EPISODE]
        finders = (mentions.names, mentions.errors, mentions.branches)
        if linked or any(find(request.action) for find in finders):
            return self._same.episodes(request, claims, linked)
        return []

    @cached_property
    def _answerer(self) -> "Answerer":
        from mind_tui.recall.context.episodes.questions import Answerer

        return Answerer(self._store, self._matcher)

    @cached_property
    def _handoff(self) -> "Handoff":
        from mind_tui.recall.context.episodes.handoff import Handoff

        return Handoff(self._store)

    @cached_property
    def _same(self) -> "SameSubject":
        from mind_tui.recall.context.episodes.same_subject import SameSubject

        return SameSubject(self._store, self._matcher)
