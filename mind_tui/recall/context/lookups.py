"""What a client asks for by name or by search: only what a context may hold, in the same lines."""

import time

from mind_tui.config import Config
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.index import IndexKind
from mind_tui.domain.work import Project
from mind_tui.language.intent import Intent, intent_of
from mind_tui.language.tokens import query_terms
from mind_tui.recall.context.admit import Admission
from mind_tui.recall.context.episodes.answers import ROOM
from mind_tui.recall.context.episodes.excerpts import passage
from mind_tui.recall.context.episodes.handoff import Handoff
from mind_tui.recall.context.episodes.questions import Answerer
from mind_tui.recall.context.episodes.screening import EpisodeFilter, offered
from mind_tui.recall.context.episodes.summary import Summariser, quoted
from mind_tui.recall.context.gather import Gatherer
from mind_tui.recall.context.offers import Judged, Offer
from mind_tui.recall.context.request import ContextRequest
from mind_tui.recall.search.matching import Matcher
from mind_tui.recall.search.queries import Queries, bounded
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes

_SPACE = 4000
_FILES = 10


class Lookups:
    def __init__(self, store: Store, config: Config, queries: Queries, matcher: Matcher) -> None:
        self._store, self._config, self._queries = store, config, queries
        self._admission, self._gatherer = Admission(store, config), Gatherer(store, config, matcher)
        self._answerer, self._handoff = Answerer(store, matcher), Handoff(store)

    def line(self, memory_id: str, project: Project | None) -> str | None:
        prefix, number = parse(memory_id, Prefix.BELIEF, Prefix.SKILL, Prefix.EPISODE)
        request = ContextRequest(project, time.time())
        if prefix is Prefix.EPISODE:
            judged = self._whole(number, request)
        else:
            judged = self._admission.items([number], request, {number: None})
        return next(iter(_lines(judged)), None)

    def search(self, query: str, project: Project | None, limit: int) -> list[str]:
        """Beliefs and skills, then episodes from the latest back, in at least half the lines."""
        query = bounded(query)
        unindexed, _ = self._queries.catch_up(IndexKind.EPISODE, hurried=False)
        meaning = self._queries.meaning(
            query, project, IndexKind.FAILURE, hurried=False, sharpen=True
        )
        request = ContextRequest(project, time.time(), query, query_terms(query))
        with self._store.reading():
            matches = self._gatherer.match(request, meaning, unindexed, _SPACE)
            believed = {m.document.number: m for m in matches if m.document.sort <= IndexKind.SKILL}
            items = _lines(self._admission.items(list(believed), request, believed))
            claims = [m.document.number for m in matches if m.document.sort is IndexKind.CLAIM]
            is_past = intent_of(query) is Intent.PAST
            room = limit - min(len(items), (limit + 1) // 2)
            judged: Judged = []
            if room and self._tells_episodes(project):
                judged = self._answerer.episodes(
                    request, meaning, claims, _SPACE, of_the_past=is_past, lines=room
                )
        episodes = _lines(judged, latest_first=True)[:room]
        return [*items[: limit - len(episodes)], *episodes]

    def recent(self, project: Project | None, limit: int, branch: str | None) -> list[str]:
        """The last work on a branch, by default the one checked out; then the latest sessions."""
        if not self._tells_episodes(project):
            return []
        request = ContextRequest(project, time.time())
        work = _lines(self._handoff.episodes(request, _SPACE, branch), latest_first=True)
        return [*work, *_lines(self._handoff.sessions(request, limit, branch))]

    def _whole(self, number: int, request: ContextRequest) -> Judged:
        found = Episodes(self._store).many([number])
        kept, _ = EpisodeFilter(self._store).sift(found, request)
        if not (kept and self._tells_episodes(request.project)):
            return []
        [told] = Summariser(self._store).summarise(kept, request.root)
        account = [] if told.read_the_web else told.account
        parts = [
            told.asked(passage(told.requests, {}, ROOM, told.may_quote).text),
            quoted("The client said: ", passage(account, {}, 2 * ROOM, told.may_report).text),
            told.changed(_FILES),
            told.ran(told.proof),
        ]
        return [offered(told, parts)] if any(parts) else []

    def _tells_episodes(self, project: Project | None) -> bool:
        return project is not None and self._config.for_project(project).episodes


def _lines(judged: Judged, *, latest_first: bool = False) -> list[str]:
    offers = [each for each in judged if isinstance(each, Offer)]
    if latest_first:
        offers.sort(key=lambda offer: -offer.time)
    return [offer.line for offer in offers]
