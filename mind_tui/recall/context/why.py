"""Why a memory went into a context or stayed out, read from the stored traces."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mind_tui.domain.context import AFTER_TOOL, GUARDING, Decision, Delivery, Fate, Request, Trace
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import Item, Status
from mind_tui.domain.work import Project
from mind_tui.errors import NotFound, Refused
from mind_tui.recall.context.offers import left_out, not_accepted
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.feedback import Feedback
from mind_tui.store.items import Items
from mind_tui.store.projects import Projects
from mind_tui.store.traces import Traces

MEMORIES = (Prefix.BELIEF, Prefix.SKILL, Prefix.EPISODE)
_EPISODE_PASSED_OVER = (
    "It was not considered. An episode goes only to a prompt that asks about the past or "
    "concerns the very same thing, and never while `episodes` is off."
)


@dataclass(frozen=True, slots=True)
class RequestFeedback:
    """What the person has said of the memories in one request, as it stands today."""

    muted: frozenset[str] = frozenset()
    unhelpful: frozenset[str] = frozenset()
    """Those that did not help in this very request."""

    def label(self, memory_id: str) -> str:
        marks = ((Fate.MUTED, self.muted), (Fate.UNHELPFUL, self.unhelpful))
        return ", ".join(word for word, ids in marks if memory_id in ids)


class Explanations:
    def __init__(self, store: Store) -> None:
        self._traces, self._projects = Traces(store), Projects(store)
        self._items, self._episodes = Items(store), Episodes(store)
        self._feedback = Feedback(store)

    def trace(self, request_id: str) -> Trace:
        _, number = parse(request_id, Prefix.REQUEST)
        if (trace := self._traces.get(number)) is None:
            raise NotFound(f"There is no request r{number}. Traces expire after `trace_days`.")
        return self.readable(trace)

    def latest(self, project: Project | None) -> Trace | None:
        number = self._traces.latest(project.id if project else None)
        return self.trace(Prefix.REQUEST.of(number)) if number else None

    def requests(
        self, project: Project | None, offset: int, limit: int, words: Sequence[str] = ()
    ) -> list[Request]:
        """The newest first; every project's when none is given."""
        return self._traces.recent(
            project.id if project else None, limit, offset=offset, words=words
        )

    def count(self, project: Project | None, words: Sequence[str] = (), after: int = 0) -> int:
        return self._traces.count(project.id if project else None, words, after)

    def next_sending(
        self, project: Project | None, words: Sequence[str], start: Request, *, later: bool
    ) -> int | None:
        return self._traces.next_sending(
            project.id if project else None, words, start.number, later
        )

    def require_delivered(self, memory_id: str, days: int) -> None:
        if not self._traces.deliveries(memory_id, 1):
            raise Refused(f"{memory_id} has not been sent to any client in the last {days} days.")

    def require_prompt(self, request: Request) -> None:
        if not request.is_for_prompt:
            raise Refused(f"{request.id} did not answer a prompt. Only those can be tried again.")

    def project_of(self, request: Request) -> Project | None:
        return self._projects.get(request.project_id) if request.project_id else None

    def deliveries(self, memory_id: str) -> list[Delivery]:
        """Each time that it was sent, the latest first, for as long as traces are kept."""
        return self._traces.deliveries(self.named(memory_id))

    def decision(self, trace: Trace, memory_id: str) -> Decision:
        """About any memory at all, whether or not the request considered it."""
        short_id = self.named(memory_id)
        if stored := next((each for each in trace.decisions if each.id == short_id), None):
            return stored
        prefix, number = parse(short_id)
        request = trace.request
        if prefix is Prefix.EPISODE:
            if (episode := self._episodes.find(number)) is None:
                raise NotFound(f"There is no episode {short_id}.")
            scope: int | None = episode.project_id
            text, born, item = episode.goal, episode.started_at, None
        elif item := self._items.find(number):
            scope, text, born = item.project_id, item.text, item.created_at
        else:
            raise NotFound(f"There is no belief or skill {short_id}.")
        if scope not in (None, request.project_id):
            return Decision(short_id, Fate.OTHER_PROJECT, "It belongs to another project.")
        if born > request.time:
            return left_out(short_id, text, Fate.IRRELEVANT, "It did not exist yet.")
        if prefix is Prefix.EPISODE:
            return left_out(short_id, text, Fate.IRRELEVANT, _EPISODE_PASSED_OVER)
        return left_out(short_id, text, *_passed_over(item, request))

    def since(self, decision: Decision, request: Request) -> str:
        """What has become of a belief or skill since the request. Empty for an episode."""
        prefix, number = parse(decision.id)
        if prefix is Prefix.EPISODE or decision.fate is Fate.OTHER_PROJECT:
            return ""
        if (item := self._items.find(number)) is None:
            return "It has since been forgotten."
        if item.created_at > request.time:
            return ""
        on_trial = prefix is Prefix.SKILL and item.updated_at <= request.time
        if decision.included and item.status is not Status.ACCEPTED and not on_trial:
            return f"It is {item.status} now. What was sent cannot be recalled."
        if decision.fate is Fate.NOT_ACCEPTED and item.status is Status.ACCEPTED:
            return "It has since been accepted."
        if decision.revision and item.revision != decision.revision:
            return f"It has since been edited: revision {item.revision} is current."
        if item.updated_at > request.time:
            return f"Its standing has changed since; it is {item.status} now."
        return "Unchanged since this request."

    def remarks(self, request: Request, decisions: Sequence[Decision]) -> RequestFeedback:
        ids = [parse(each.id) for each in decisions]
        muted = self._feedback.muted(number for prefix, number in ids if prefix is Prefix.EPISODE)
        marked = (mark.memory for mark in self._feedback.marks_in(request.number))
        return RequestFeedback(frozenset(map(Prefix.EPISODE.of, muted)), frozenset(marked))

    def said_of(self, memory_id: str, request: Request | None = None) -> str:
        """In sentences, whether it is muted and where it did not help. Empty if neither."""
        prefix, number = parse(memory_id)
        said = []
        if prefix is Prefix.EPISODE and self._feedback.muted([number]):
            said.append("You muted it, so it is not sent.")
        places = [
            "this request" if request and mark.request == request.id else mark.request
            for mark in self._feedback.marks_on(memory_id)
            if request is None or mark.project_id == request.project_id
        ]
        if places:
            more = f" and {len(places) - 5:,} more" if len(places) > 5 else ""
            said.append(f"You said that it did not help in {', '.join(places[:5])}{more}.")
        return " ".join(said)

    def require_stored(self, memory_id: str) -> None:
        """A trace outlives what it names."""
        prefix, number = parse(memory_id)
        if (self._episodes if prefix is Prefix.EPISODE else self._items).find(number) is None:
            raise NotFound(f"{memory_id} does not exist, or has been pruned or forgotten.")

    def readable(self, trace: Trace) -> Trace:
        """A trace names the crowd that stayed out by id alone; this adds their present words."""
        bare = [parse(each.id) for each in trace.decisions if not each.line]
        if not bare:
            return trace
        scopes = (None, trace.request.project_id)
        items = self._items.many([n for prefix, n in bare if prefix is not Prefix.EPISODE])
        episodes = self._episodes.many(n for prefix, n in bare if prefix is Prefix.EPISODE)
        texts = {item.id: item.text for item in items if item.project_id in scopes}
        texts |= {episode.id: episode.goal for episode in episodes if episode.project_id in scopes}
        filled = (
            each if each.line else left_out(each.id, texts.get(each.id, ""), each.fate, each.reason)
            for each in trace.decisions
        )
        return replace(trace, decisions=tuple(filled))

    def named(self, memory_id: str) -> str:
        """The id in its usual spelling. A whole line pasted from a context will do."""
        prefix, number = parse((memory_id.split() or [""])[0], *MEMORIES)
        item = None if prefix is Prefix.EPISODE else self._items.find(number)
        return item.id if item else prefix.of(number)


def _passed_over(item: Item | None, request: Request) -> tuple[Fate, str]:
    if item is not None and item.status is not Status.ACCEPTED:
        return Fate.NOT_ACCEPTED, not_accepted(item.status)
    if request.mode == AFTER_TOOL:
        return Fate.IRRELEVANT, "The tool call was not one that it waits for."
    if request.mode == GUARDING:
        return Fate.IRRELEVANT, "No guard of its own stopped this."
    if item is not None and item.kind.is_personal and request.overflow:
        return (
            Fate.NO_ROOM,
            f"{request.overflow:,} standing rules did not fit, and it was not reached.",
        )
    if item is not None and item.updated_at > request.time:
        return (
            Fate.IRRELEVANT,
            "It was not considered then, and has been accepted or changed since.",
        )
    if not request.action:
        return Fate.IRRELEVANT, "Only standing rules were asked for, and it is not one."
    how = "its words nor its meaning" if request.mode == "hybrid" else "its words nor a K-line"
    return (
        Fate.IRRELEVANT,
        f"It is not a standing rule, and neither {how} put it among the matches.",
    )
