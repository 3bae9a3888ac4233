"""Which episodes a request may have. They are unreviewed, so most requests get none."""

from collections.abc import Sequence

from mind_tui.config import Config
from mind_tui.domain.ids import Prefix, parse
from mind_tui.language.asking import Intent, intent_of, names_a_time
from mind_tui.recall.context.answering import OF_THE_PAST, PLAINLY, Answerer
from mind_tui.recall.context.handoff import Handoff
from mind_tui.recall.context.occasion import Occasion
from mind_tui.recall.context.sameness import SameThing
from mind_tui.recall.context.screening import Judged
from mind_tui.recall.context.subjects import core_of
from mind_tui.recall.search.matching import Matcher, Meaning
from mind_tui.store.database import Store


class Recollection:
    def __init__(self, store: Store, config: Config, matcher: Matcher) -> None:
        self._config, self._handoff = config, Handoff(store)
        self._same, self._answerer = SameThing(store, matcher), Answerer(store, matcher)

    def episodes(
        self,
        occasion: Occasion,
        meaning: Meaning,
        claims: Sequence[int],
        woken: Sequence[str],
        space: int,
    ) -> Judged:
        if not (occasion.project and self._config.for_project(occasion.project).episodes):
            return []
        if not occasion.action:
            return self._handoff.reminder(occasion) if occasion.session.is_starting else []
        # In a session under way, "continue" and a plain question are about the work in hand.
        intent, is_new = intent_of(occasion.action), not occasion.session.is_under_way
        has_subject = intent is not Intent.WORK and core_of(occasion.action)
        looks_back = intent is Intent.LEFT_OFF and (
            not occasion.touched_paths
            or occasion.session.compacted_at
            or names_a_time(occasion.action)
        )
        if looks_back or (intent is Intent.GO_ON and is_new):
            return self._handoff.episodes(occasion, space)
        if intent is Intent.PAST and has_subject:
            return self._answerer.episodes(occasion, meaning, claims, OF_THE_PAST, space)
        if intent is Intent.PAST and is_new:  # "What did we do yesterday?"
            return self._handoff.episodes(occasion, space)
        if intent is Intent.QUESTION and is_new and has_subject:
            return self._answerer.episodes(occasion, meaning, claims, PLAINLY, space)
        linked = [number for prefix, number in map(parse, woken) if prefix is Prefix.EPISODE]
        return self._same.episodes(occasion, claims, linked)
