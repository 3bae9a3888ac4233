"""What a client may ask of Mind and tell it.

It reads only what context may hold, and the fate of its own proposals. Whatever it says is its own
word, unless it quotes the person truly. Nothing here gives a verdict.
"""

import re
import time
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from mind_tui.beliefs.rewriting import Quotation
from mind_tui.capture.excerpts import identifier
from mind_tui.capture.projects import resolve
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import HUMAN, Actor, Kind, Source, Status
from mind_tui.domain.review import Card, Evidence, Proposal, Testimony
from mind_tui.domain.work import REPORTED_TASK, REQUEST, Episode, Event, Outcome, Project, Role
from mind_tui.errors import MindError, NotFound, Refused
from mind_tui.hook.handler import LARGEST_CONTEXT
from mind_tui.language.quotes import is_distinctive
from mind_tui.learning.quotes import verify
from mind_tui.mcp.project import CallerProject
from mind_tui.mind import Mind
from mind_tui.recall.context import render
from mind_tui.store.dialogue import Dialogue
from mind_tui.store.episodes import Episodes
from mind_tui.store.sessions import Sessions

NOTHING = "Mind has nothing on that."
MOST_LESSONS = 5
_OPENINGS = {
    Outcome.SUCCESS: "Done.",
    Outcome.FAILURE: "I could not finish it.",
    Outcome.UNKNOWN: "",
}
_RECENT_SESSIONS = 200
_UNHEARD = (
    " The quote is not among the user's words in this session, so it counts as your own word."
)
_NOWHERE = (
    "Mind cannot tell which project this is: its server was started outside any, and the client "
    "named none (`mind mcp --project PATH` would)."
)
_RESERVED = ("human", "mind", "check")
_KNOWN = {"claude": "claude-code", "codex": "codex", "cursor": "cursor", "gemini": "gemini"}


def client_actor(*names: str | None) -> Actor:
    """The first usable name of these. No client can pass for the person, or for a check."""
    for given in names:
        name = re.sub(r"[^a-z0-9.]+", "-", identifier(given or "").lower()).strip("-")[:40]
        if name and name not in _RESERVED:
            return Actor(_KNOWN.get(name.partition("-")[0], name))
    return Actor("mcp")


class Tools:
    """One call by a client. Where the project is unknown or paused, nothing is written."""

    def __init__(self, mind: Mind, where: CallerProject, actor: Actor, session: str | None) -> None:
        self._mind = mind
        self._actor = actor
        self._folder, self._settings, self._is_one_of_several = where
        self._session = session
        self._project = resolve(mind.store, where.folder, create=False) if where.folder else None

    @property
    def caveat(self) -> str:
        """To follow an answer whose project is in doubt."""
        if self._folder is None:
            return f"\n{_NOWHERE} Only what holds in every project was looked at."
        doubt = f"\nSeveral folders are open. This is for the first, {self._folder}."
        return doubt if self._is_one_of_several else ""

    def context(self, action: str, budget: int | None) -> str:
        self._may_read()
        # No session: a client that asks is told everything, whatever a hook sent it earlier.
        found = self._mind.recall.context(
            action,
            self._project,
            budget=budget or self._settings.budget,
            client=self._actor.name,
            keep=self._settings.capture,
        )
        if not found.text and (left := found.trace.request.overflow):
            return f"The budget is too small for any of the user's {left} standing rules."
        return found.text or NOTHING

    def search(self, query: str, limit: int) -> str:
        self._may_read()
        return _fitted(self._mind.recall.lookups.search(query, self._project, limit))

    def recent(self, limit: int, branch: str | None) -> str:
        self._may_read()
        return _fitted(self._mind.recall.lookups.recent(self._project, limit, branch))

    def explain(self, memory: str) -> str:
        self._may_read()
        prefix, number = parse(memory, Prefix.BELIEF, Prefix.SKILL, Prefix.EPISODE)
        line = self._mind.recall.readable(short_id := prefix.of(number), self._project)
        if line is None:
            return _fate(short_id, self._own_proposal(short_id).item.status)
        if prefix is Prefix.EPISODE:
            return _wrapped([line])
        answers = self._answers(self._mind.beliefs.card(short_id))
        text = _wrapped(["\n  ".join([line, *answers])])
        if prefix is Prefix.SKILL:
            text += self._mind.skills.active_text(short_id, self._project)
        return text

    def propose_belief(self, text: str, kind: Kind | None, reason: str, quote: str = "") -> str:
        here = self._may_write().id
        if said := self._persons_words(quote, here):
            proposal = Proposal(
                text,
                here,
                kind,
                channel="mcp",
                episode=said.event.episode_id,
                evidence=(said.testimony,),
                worded_by=self._actor.name,
            )
            item = self._mind.beliefs.proposals.propose(proposal, HUMAN, now=said.event.time).item
            return f"{_fate(item.id, item.status)} The quote counts as the user's word."
        word = Testimony(Source.SELF_REPORT, reason.strip() or text, project_id=here)
        proposal = Proposal(text, here, kind, channel="mcp", evidence=(word,))
        item = self._mind.beliefs.proposals.propose(proposal, self._actor).item
        return _fate(item.id, item.status) + (_UNHEARD if quote.strip() else "")

    def propose_skill(self, name: str, trigger: str, steps: Sequence[str]) -> str:
        item = self._mind.skills.propose(name, trigger, steps, self._may_write(), self._actor)
        return _fate(item.id, item.status)

    def add_evidence(self, memory: str, text: str, supports: bool) -> str:
        here = self._may_write().id
        prefix, number = parse(memory, Prefix.BELIEF, Prefix.SKILL)
        if self._mind.recall.readable(short_id := prefix.of(number), self._project) is None:
            self._own_proposal(short_id)
        if not text.strip():
            raise MindError("The evidence is empty.")
        word = Testimony(Source.SELF_REPORT, text, supports, project_id=here)
        if self._mind.beliefs.proposals.add_evidence(short_id, word, self._actor) is None:
            return (
                f"Not added to {short_id}: you have said so already, or it is the user's own "
                "directive or preference, on which only the user's words bear."
            )
        return f"Recorded {'for' if supports else 'against'} {short_id} as your self-report."

    def record_outcome(
        self, task: str, outcome: Outcome, summary: str, lessons: Sequence[str]
    ) -> str:
        project = self._may_write()
        if not task.strip():
            raise MindError("The task is empty.")
        with self._mind.store.writing():  # a lesson that is refused takes the rest with it
            episode = self._report(task, f"{_OPENINGS[outcome]} {summary}".strip())
            proposed = [
                self._mind.skills.propose_lesson(text, project, self._actor, episode=episode.number)
                for text in lessons
                if text.strip()
            ]
        said = f"Recorded as {episode.id}: {episode.outcome}, {episode.basis}."
        return " ".join([said, *(_fate(item.id, item.status) for item in proposed)])

    def _persons_words(self, quote: str, project_id: int) -> Quotation | None:
        if not is_distinctive(quote):
            return None
        dialogue = Dialogue(self._mind.store)
        said = (
            e for s in self._own_sessions(project_id) for e in dialogue.of_session(s, project_id)
        )
        latest_first = reversed([event for event in said if event.role is Role.HUMAN])
        return verify(self._mind.store, quote, latest_first)

    def _own_sessions(self, project_id: int) -> list[int]:
        """Some clients name no session, and a server outlives the one that it was started in."""
        recent = Dialogue(self._mind.store).latest_sessions(project_id, _RECENT_SESSIONS)
        own = [session for session in recent if session.client == self._actor.name] or recent
        if not self._session:
            return [session.id for session in own[:1]]
        named = [session for session in own if session.name == identifier(self._session)]
        return [s.id for s in named + own[:1] if named and (s in named or s.first > named[0].last)]

    def _report(self, task: str, report: str) -> Episode:
        """In the task that hooks are recording, if any, so that its commands can contradict it."""
        client, now = self._actor.name, time.time()
        under_way = self._latest_episode(self._session) if self._session else None
        joins = under_way is not None and not under_way.closed
        session = self._session if joins and self._session else f"mcp-{uuid.uuid4()}"
        words = Event(client, session, "", now, Role.AGENT, report, self._folder)
        request = replace(
            words, source="task", role=Role.TOOL, tool=REQUEST, text=REPORTED_TASK + task
        )
        self._mind.capture.record([words] if joins else [request, words])
        if not joins:
            self._mind.capture.close_session(client, session)
        if (episode := self._latest_episode(session)) is None:
            raise MindError("Nothing was recorded: the report only repeats Mind's own context.")
        return episode

    def _latest_episode(self, session: str) -> Episode | None:
        store = self._mind.store
        found = Sessions(store).find(self._actor.name, identifier(session))
        episodes = Episodes(store).of_session(found.id) if found else []
        here = self._project.id if self._project else None
        return episodes[-1] if episodes and episodes[-1].project_id == here else None

    def _answers(self, card: Card) -> list[str]:
        """The six questions. No quotes: evidence holds words that nobody has reviewed."""
        item = card.item
        where = "every project" if item.project_id is None else "this project"
        replaced = [old.id for old in card.supersedes if self._is_here(old.project_id)]
        checked = item.revalidated_at and datetime.fromtimestamp(item.revalidated_at, UTC).date()
        against = self._tally(card.contradicting)
        if any(self._is_here(other.project_id) for other in card.conflicts):
            dispute = "a claim that waits for the user's review"
            against = dispute if against == "nothing" else f"{against}, {dispute}"
        return [
            f"Proposed by: {'the user' if item.proposer == 'human' else item.proposer}",
            f"Supported by: {self._tally(card.supporting)}",
            f"Contradicted by: {against}",
            f"Holds in: {where}{' (some paths only)' * bool(item.paths)}",
            f"Replaced: {', '.join(replaced) or 'nothing'}",
            f"Last revalidated: {checked or 'never'}",
        ]

    def _tally(self, evidence: Iterable[Evidence]) -> str:
        counts = Counter(piece.source for piece in evidence if self._is_here(piece.project_id))
        return ", ".join(f"{s} ({counts[s]})" for s in Source if counts[s]) or "nothing"

    def _is_here(self, project_id: int | None) -> bool:
        return project_id is None or (self._project is not None and project_id == self._project.id)

    def _own_proposal(self, short_id: str) -> Card:
        """What does not exist and what is not for this client get the same answer."""
        try:
            card = self._mind.beliefs.card(short_id)
        except NotFound:
            pass
        else:
            voices = {
                card.item.proposer,
                card.item.worded_by,
                *(piece.actor for piece in card.supporting),
            }
            if self._actor.name in voices and self._is_here(card.item.project_id):
                return card
        raise NotFound(f"{short_id} is neither accepted memory here nor a proposal of yours.")

    def _may_read(self) -> None:
        if not self._settings.inject and self._folder is None:
            raise Refused(
                f"{_NOWHERE} It may be one that the user has paused. Carry on without it."
            )
        if not self._settings.inject:
            raise Refused("The user has paused Mind's memory here. Carry on without it.")

    def _may_write(self) -> Project:
        if self._folder is None:
            raise Refused(f"{_NOWHERE} Nothing was kept.")
        if not self._settings.capture:
            raise Refused("The user has paused Mind's recording here, so nothing was kept.")
        self._project = resolve(self._mind.store, self._folder)
        return self._project


def _fitted(found: Iterable[str]) -> str:
    lines, room = [], render.space(LARGEST_CONTEXT)
    for line in found:
        if (size := len(line.encode()) + 1) <= room:
            lines.append(line)
            room -= size
    return _wrapped(lines) or NOTHING


def _wrapped(lines: Sequence[str]) -> str:
    # Also so that capture knows these words for Mind's own when a client repeats them.
    return render.text(lines, LARGEST_CONTEXT)


def _fate(short_id: str, status: Status) -> str:
    if status is Status.CANDIDATE:
        return f"{short_id} is a candidate: it waits for the user's review and is not yet believed."
    return f"{short_id} was {status}."
