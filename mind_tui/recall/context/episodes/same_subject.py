"""Episodes for an ordinary prompt: only on the very same thing, and without the client's prose."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mind_tui.domain.context import Decision, Fate
from mind_tui.domain.index import IndexKind, partitions_of
from mind_tui.domain.work import CommandRun, Episode, Outcome
from mind_tui.language import mentions
from mind_tui.language.tokens import terms
from mind_tui.recall.context.episodes.excerpts import passage
from mind_tui.recall.context.episodes.screening import EpisodeFilter, offered, unsaid
from mind_tui.recall.context.episodes.summary import EpisodeSummary, Summariser
from mind_tui.recall.context.offers import Judged, Offer, left_out
from mind_tui.recall.context.relevance import telling, terms_of
from mind_tui.recall.context.request import ContextRequest
from mind_tui.recall.search.matching import Matcher
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.memories import Memories

DEPTHS = {IndexKind.EPISODE: 24, IndexKind.FAILURE: 8}
MOST_LINES, MOST_NAMES = 2, 12
EVERYDAY = 2
"""A name that was worked on in more sessions is the project's furniture, and no one matter."""
SAME_MATTER = 0.3
"""The share of their other terms that two requests which name one thing must have in common."""
REQUEST, FILES = 200, 3

_AN_ERROR = "the same error"


class _Link(NamedTuple):
    """An episode that concerns a thing which the prompt names."""

    episode: Episode
    thing: str
    failure: CommandRun | None = None
    """A command that failed on it."""


class SameSubject:
    def __init__(self, store: Store, matcher: Matcher) -> None:
        self._matcher, self._episodes, self._memories = matcher, Episodes(store), Memories(store)
        self._screen, self._summariser = EpisodeFilter(store), Summariser(store)

    def episodes(
        self, request: ContextRequest, claims: Sequence[int], linked: Sequence[int]
    ) -> Judged:
        """The latest task on each thing named, and those that the person `linked` to a K-line."""
        leads = [_Link(episode, "") for episode in self._episodes.many(linked)]
        leads += self._on_branches(request)
        passed_over: Judged = []
        for links in self._links(request).values():
            latest = max(links, key=lambda link: link.episode.ended_at)
            if _matters(latest, links, request.action):
                leads.append(latest)
            else:
                reason = f"It names {latest.thing} too, but left nothing that bears on this."
                episode = latest.episode
                passed_over.append(left_out(episode.id, episode.goal, Fate.IRRELEVANT, reason))
        by_number = {link.episode.number: link for link in reversed(leads)}
        ranked = [link.episode for link in reversed(by_number.values())]
        kept, refused = self._screen.sift(ranked, request)
        summaries = self._summariser.summarise(
            kept[: MOST_LINES + len(linked)], request.root, claims
        )
        told = (_told(each, by_number[each.episode.number], request) for each in summaries)
        return [*told, *refused, *passed_over]

    def _on_branches(self, request: ContextRequest) -> list[_Link]:
        """The last work on a branch that the prompt names."""
        named = mentions.branches(request.action)[:MOST_NAMES]
        tasks = self._memories.last_on_branches(request.project_id, named) if named else []
        return [_Link(task, f"the branch {task.branch}") for task in tasks]

    def _links(self, request: ContextRequest) -> Mapping[str, list[_Link]]:
        action, errors = request.action, mentions.errors(request.action)
        # A pasted log names a great deal in passing. People type above it and below it.
        lines = action.splitlines()
        names = mentions.names("\n".join([*errors, lines[0], lines[-1]]) if errors else action)
        names = names[:MOST_NAMES]
        wanted = [term for name in names for term in terms(name)[:1]]
        wanted += [term for error in errors for term in terms(error)]
        partitions = partitions_of(DEPTHS, [request.project_id])
        found = self._matcher.match(wanted, lambda: None, partitions, DEPTHS) if wanted else []
        matched = self._episodes.many(match.document.number for match in found)
        episodes = [episode for episode in matched if episode.did_work]
        outputs = self._memories.failures(episodes)
        links: dict[str, list[_Link]] = defaultdict(list)
        for episode in episodes:
            failed = [(run, outputs[run.event]) for run in episode.commands if run.event in outputs]
            for error in errors:
                runs = [run for run, said in failed if mentions.is_same_error(error, said)]
                if runs or mentions.is_same_error(error, episode.goal):
                    links[_AN_ERROR].append(_Link(episode, _AN_ERROR, *runs[-1:]))
            shown = [
                (run, "\n".join([run.command, *mentions.errors(said)])) for run, said in failed
            ]
            for name in names:
                runs = [run for run, text in shown if mentions.has_name(text, name)]
                if runs or mentions.has_name("\n".join([episode.goal, *episode.files]), name):
                    links[name].append(_Link(episode, name, *runs[-1:]))
        return links


def _matters(latest: _Link, links: Sequence[_Link], action: str) -> bool:
    """Whether it could change what the client does. Merely touching the same file would not."""
    episode, thing = latest.episode, latest.thing
    if thing == _AN_ERROR or mentions.is_label(thing) or episode.outcome is Outcome.FAILURE:
        return True
    if len({link.episode.session_id for link in links}) > EVERYDAY:
        return False
    if latest.failure or not episode.proof:
        return latest.failure is not None
    named = terms_of(" ".join([thing, *episode.files]))
    asked, earlier = (set(telling(terms_of(text))) - named for text in (action, episode.goal))
    return 2 * len(asked & earlier) >= SAME_MATTER * max(1, len(asked) + len(earlier))


def _told(told: EpisodeSummary, link: _Link, request: ContextRequest) -> Offer | Decision:
    episode, thing = told.episode, link.thing
    if episode.id in request.session.held:
        return left_out(episode.id, episode.goal, Fate.ALREADY_SENT, "This session already has it.")
    files = sorted(episode.files, key=lambda path: not mentions.has_name(path, thing))
    if not told.proof and all(map(told.is_gone, files)):
        return unsaid(told, "No program showed anything in it, and no file of it is here.")
    weights = dict.fromkeys(request.words, 1.0)
    asked = told.asked(passage(told.requests, weights, REQUEST, told.may_quote).text)
    first = told.ran(link.failure) if link.failure != told.proof else ""
    parts = [asked, first, told.changed(FILES, files), told.ran(told.proof)]
    return offered(told, parts, [f"also on {thing}"] if thing else [])
