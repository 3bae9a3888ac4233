"""Step 3 of a request: agents compete for the budget. K-lines decide beforehand who is awake."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mind_tui.config import Config
from mind_tui.domain.society import MOST_LEARNED, WAKES_AT, Carry, Contest, Selection, Signals
from mind_tui.domain.triggers import ToolCall
from mind_tui.language.tokens import stem
from mind_tui.recall.context.offers import Offer
from mind_tui.recall.context.relevance import telling
from mind_tui.recall.context.request import ContextRequest
from mind_tui.society.activation import agent_strengths, infer_room
from mind_tui.society.competition import compete, waits_after
from mind_tui.society.definition import Society, Symbol
from mind_tui.society.loading import SocietyCache
from mind_tui.society.scoring import Situation
from mind_tui.society.symbols import ParsedAction, any_matches, matches, parse_action
from mind_tui.society.tuning import in_force
from mind_tui.store.contests import Contests, session_key
from mind_tui.store.database import Store
from mind_tui.store.klines import KLines

MOST_REMEMBERED = 500
"""How many waiting rules a session keeps count of."""

# The model's cosines for unrelated texts, and for two ways of saying one thing.
_UNRELATED, _SAME = 0.2, 0.8
# An episode's own words are its quotations and paths. The rest, its command too, is common to all.
_OWN_WORDS = re.compile(r'"([^"]*)"|`[^`]*`|(?<![^\s"`])([^\s"`]+[./]\w[^\s"`]*)')
_DOUBTS = frozenset({"contested", "disputed", "stale"})


class Focus(NamedTuple):
    """What an action has woken, before anything is offered."""

    society: Society
    situation: Situation
    klines: tuple[str, ...]
    learned: frozenset[str]
    """The memories that only a learned link woke."""
    project_id: int | None
    session: str | None
    warning: str | None
    """Set when a broken society file was passed over."""

    @property
    def memories(self) -> tuple[str, ...]:
        return tuple(self.situation.pulls)

    @property
    def room(self) -> str:
        return self.situation.room


class Attention:
    def __init__(self, store: Store, config: Config) -> None:
        self._societies = SocietyCache(config.home)
        self._contests = Contests(store)
        self._klines = KLines(store)

    def focus(self, request: ContextRequest, scene: ParsedAction | None = None) -> Focus:
        project_id, client, session = request.project_id, request.client, request.session.name
        society, warning = self._societies.load(request.root)
        tuning = in_force(self._contests.changes(project_id))
        key = session_key(client, session) if session else None
        if scene is None:
            work = self._klines.work_in_hand(client, session, project_id) if session else ((), ())
            scene = parse_action(request.action, *work)
        room = society.rooms.get(tuning.room or "") or infer_room(society, scene)
        names, called, written, learned = self._wake(society, scene, project_id)
        carry = self._contests.carry(key, project_id)
        situation = Situation(
            now=request.now,
            strengths=agent_strengths(society, tuning, room, called),
            room=room.id if room else "",
            client=client,
            action=scene.stems,
            pulls=learned | written,
            waits=carry.waits,
            passed_over=carry.passed_over,
            adjustments=tuning.adjustments,
            episode_share=tuning.episode_share,
        )
        only_learned = frozenset(learned.keys() - written.keys())
        return Focus(society, situation, names, only_learned, project_id, key, warning)

    def focus_on_call(
        self, request: ContextRequest, call: ToolCall, pulls: Mapping[str, float]
    ) -> Focus:
        """The call's paths and command wake agents. What it brings to mind is known already."""
        scene = parse_action("", (*call.read, *call.changed), [call.command])
        focus = self.focus(request, scene)
        learned = frozenset(memory for memory, pull in pulls.items() if pull < 1)
        return focus._replace(situation=focus.situation._replace(pulls=pulls), learned=learned)

    def choose(self, focus: Focus, offers: Sequence[Offer], space: int) -> Selection:
        situation = focus.situation
        # A learned link gives way to present evidence.
        linked = (offer for offer in offers if offer.id in focus.learned)
        if doubted := {offer.id for offer in linked if _DOUBTS.intersection(offer.labels)}:
            pulls = {id: pull for id, pull in situation.pulls.items() if id not in doubted}
            situation = situation._replace(pulls=pulls)
        signals = [_signals(offer, offer.id in doubted) for offer in offers]
        choice = compete(focus.society, signals, space, situation)
        for id in doubted:
            if choice.placings[id].suppressed:
                reason = "Only a learned K-line woke it, and that gives way to the doubt about it."
                choice.placings[id] = choice.placings[id]._replace(reason=reason)
        return choice

    def record(self, request: int, focus: Focus, choice: Selection) -> None:
        situation = focus.situation
        contest = Contest(
            request,
            focus.project_id,
            situation.now,
            choice.space,
            situation.room,
            focus.klines,
            dict(situation.strengths),
            choice.rounds,
            choice.overflow,
            choice.episodes,
            choice.bearing,
            _leaders(choice),
        )
        self._contests.add(contest, focus.session, _carried(situation, choice))

    def _wake(
        self, society: Society, scene: ParsedAction, project_id: int | None
    ) -> tuple[tuple[str, ...], list[str], dict[str, float], dict[str, float]]:
        """The K-lines' names, the agents that they call, and their written and learned pulls."""
        names: list[str] = []
        called: list[str] = []
        for line in society.klines.values():
            if any_matches(line.symbols, scene):
                names.append(line.id)
                called += line.wakes
        written: dict[str, float] = {}
        learned: dict[str, float] = {}
        for stored in self._klines.under(scene.keys, project_id, WAKES_AT):
            if stored.learned and len(stored.links) > MOST_LEARNED:
                continue  # a symbol that goes with everything tells nothing
            if matches(Symbol(stored.form, stored.symbol, stored.parts), scene):
                names.append(stored.id)
                called += stored.agents
                pulls = learned if stored.learned else written
                for memory, weight in stored.links.items():
                    pulls[memory] = max(weight, pulls.get(memory, 0.0))
        strongest = sorted(learned.items(), key=lambda link: -link[1])[:MOST_LEARNED]
        return tuple(names), called, written, dict(strongest)


def _signals(offer: Offer, unlinked: bool) -> Signals:
    cosine = offer.meaning or 0.0
    # A rule is offered in any case, so even a word that may be shared by accident should rank it.
    words = tuple(telling([*map(stem, offer.matched)])) if offer.standing and offer.matched else ()
    return Signals(
        offer.id,
        offer.type,
        offer.size,
        " ".join(map("".join, _OWN_WORDS.findall(offer.text))) if offer.outcome else offer.text,
        offer.kind or "",
        offer.standing,
        offer.pinned,
        bool(words) or (offer.bears and not (unlinked and not offer.wording and not offer.meaning)),
        offer.wording,
        min(1.0, (cosine - _UNRELATED) / (_SAME - _UNRELATED)) if cosine > _UNRELATED else 0.0,
        offer.time,
        1 + len(offer.folded),
        offer.outcome or "",
        offer.basis or "",
        offer.supporting,
        offer.doubted,
        words,
    )


def _leaders(choice: Selection) -> dict[str, str]:
    totals: dict[tuple[str, str], float] = {}
    for played in choice.rounds:
        for agent, agency, strength in choice.placings[played.winner].votes:
            if " " not in agent:  # not a gain such as "evidence (waiting)"
                totals[agency, agent] = totals.get((agency, agent), 0.0) + strength
    return dict(sorted(totals, key=totals.__getitem__))


def _carried(situation: Situation, choice: Selection) -> Carry:
    waits = dict(situation.waits)
    for played in choice.rounds:
        waits = waits_after(waits, played)
    passed_over = {rule: situation.passed_over.get(rule, 0) + 1 for rule in choice.overflow}
    for rule, times in situation.passed_over.items():
        if len(passed_over) < MOST_REMEMBERED and rule not in choice.placings:
            passed_over[rule] = times
    return Carry(waits, passed_over)
