"""What forgetting a memory takes with it, and where else its words stand. It only reads."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import MIND, Item, Source, Status
from mind_tui.domain.work import REQUEST, TO_DO, Episode, Role, StoredEvent
from mind_tui.language.erasure import Erasure
from mind_tui.store import prose
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events, Sessions
from mind_tui.store.items import Items
from mind_tui.store.models.feedback import UnhelpfulRow
from mind_tui.store.models.items import EvidenceRow, ItemRow
from mind_tui.store.models.journal import ChangeRow, JournalRow
from mind_tui.store.models.reflections import ReflectionRow
from mind_tui.store.models.requests import DecisionRow, RequestRow
from mind_tui.store.models.society import ContestRow, KLineRow
from mind_tui.store.models.work import EpisodeRow, EventRow, SessionRow
from mind_tui.store.prose import Row

Talk = tuple[str, str]
"""A session by its client and name, as traces know it."""

_VOICES = (Source.HUMAN, Source.SELF_REPORT)
_OPENING = 60
"""Characters by which a trace's action is known for a prompt."""


@dataclass(frozen=True, slots=True)
class Subject:
    """What is to be forgotten, in terms that hold in a backup too."""

    words: Erasure
    telling: Erasure
    """Those of the words that do not turn up by chance."""
    uuids: tuple[str, ...] = ()
    talk: Talk | None = None
    sources: frozenset[str] = frozenset()
    first_event: int | None = None
    """Of the episode, when all of it goes."""


class Place(NamedTuple):
    id: str
    project_id: int | None


@dataclass(slots=True)
class Reach:
    items: list[Item] = field(default_factory=list)
    events: list[StoredEvent] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    requests: set[int] = field(default_factory=set)
    """Those whose action goes."""
    voiced_in: set[int] = field(default_factory=set)
    """The episodes in which the items were put into words."""
    copies: list[Row] = field(default_factory=list)
    elsewhere: list[tuple[Place, Row]] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        return [one.id for group in (self.items, self.episodes, self.events) for one in group]

    @property
    def projects(self) -> set[int | None]:
        """None among them stands for all."""
        groups = (self.items, self.episodes, self.events)
        return {one.project_id for group in groups for one in group}


def reach_of(store: Store, subject: Subject) -> Reach:
    return _Survey(store, subject).reach


def voices(store: Store, items: Iterable[Item]) -> tuple[list[str], set[int]]:
    """The words in which people and clients put these items, and the episodes in which they did."""
    said = EvidenceRow.item_id.in_([item.number for item in items]) & EvidenceRow.supports
    rows = store.fetch(
        EvidenceRow.select(EvidenceRow.quote, EventRow.episode_id)
        .left_outer_join(EventRow, on=EventRow.id == EvidenceRow.event_id)
        .where(said & EvidenceRow.source.in_(_VOICES))
    )
    return [quote for quote, _ in rows], {episode for _, episode in rows if episode}


def replies_in(store: Store, episodes: Iterable[int]) -> list[str]:
    by_client = (EventRow.role == Role.AGENT) | (EventRow.tool == TO_DO)
    query = EventRow.select(EventRow.text).where(by_client & EventRow.episode_id.in_([*episodes]))
    return [text for (text,) in store.fetch(query)]


class _Survey:
    def __init__(self, store: Store, subject: Subject) -> None:
        self._store, self._subject = store, subject
        self._items, self._events = Items(store), Events(store)
        self.reach = reach = Reach()
        self._talks: dict[int, Talk] = {
            number: (client, name)
            for number, client, name in store.fetch(
                SessionRow.select(SessionRow.id, SessionRow.client, SessionRow.name)
            )
        }
        self._requests: dict[int, tuple[Talk | None, int | None]] = {
            number: ((client, name.partition("/")[0]) if name else None, project)
            for number, client, name, project in store.fetch(
                RequestRow.select(
                    RequestRow.id, RequestRow.client, RequestRow.session, RequestRow.project_id
                )
            )
        }
        self._connected: set[Talk | None] = set()
        if subject.talk:
            self._find_work(subject.talk)
        else:
            self._find_items()
        self._projects, self._gone = reach.projects, set(reach.ids)
        self._gone_items = {item.number for item in reach.items}
        if self._gone:
            reach.requests |= self._asked_after()
            self._sort_out([row for row in prose.rows(store) if _holds(row, subject.words)])

    # By structure

    def _find_items(self) -> None:
        reach = self.reach
        reach.items = [item for uuid in self._subject.uuids if (item := self._items.by_uuid(uuid))]
        reach.voiced_in = voices(self._store, reach.items)[1]
        sent = DecisionRow.select(DecisionRow.request_id).where(
            DecisionRow.memory.in_(reach.ids) & (DecisionRow.fate == "sent")
        )
        self._connected = {
            *(self._talks[one.session_id] for one in Episodes(self._store).many(reach.voiced_in)),
            *(self._requests.get(number, (None,))[0] for (number,) in self._store.fetch(sent)),
        }

    def _find_work(self, talk: Talk) -> None:
        if (session := Sessions(self._store).find(*talk)) is None:
            return
        subject, reach, episodes = self._subject, self.reach, Episodes(self._store)
        events = self._events.where("e.session_id = ? ORDER BY e.time, e.id", (session.id,))
        reach.events = [event for event in events if event.source in subject.sources]
        kept = {event.episode_id for event in events if event.source not in subject.sources}
        emptied = {event.episode_id for event in reach.events} - kept
        reach.episodes = [
            episode
            for episode in episodes.of_session(session.id)
            if episode.number in emptied
            or (
                episode.number not in kept
                and episodes.first_event(episode.number) == subject.first_event
            )
        ]
        reach.items = self._drawn_from(reach.events, reach.episodes)
        reach.requests = self._made_during(
            talk, [e for e in events if e.role is Role.HUMAN or e.tool == REQUEST]
        )

    def _drawn_from(self, events: list[StoredEvent], episodes: list[Episode]) -> list[Item]:
        """The cards that rest on nothing else, unless the person has made them their own."""
        numbers, row = [event.number for event in events], EvidenceRow
        supported = row.select(row.item_id).where(row.supports)
        others = row.event_id.not_in(numbers) & row.event_id.is_null(False)
        others |= row.event_id.is_null() & (row.source != Source.SELF_REPORT)
        drawn = ItemRow.id.in_(supported.where(row.event_id.in_(numbers)))
        drawn |= ItemRow.episode_id.in_([episode.number for episode in episodes])
        edited = (
            ChangeRow.select(ChangeRow.item_id)
            .join(JournalRow, on=JournalRow.id == ChangeRow.entry_id)
            .where(JournalRow.verb.in_(("edit", "accept")) & (JournalRow.actor != str(MIND)))
            .where(ChangeRow.item_id.is_null(False))
        )
        query = ItemRow.select(ItemRow.id).where(
            drawn
            & ItemRow.status.in_((Status.CANDIDATE, Status.REJECTED))
            & ItemRow.id.not_in(supported.where(others))
            & ItemRow.id.not_in(edited)
        )
        return self._items.many(number for (number,) in self._store.fetch(query))

    def _made_during(self, talk: Talk, prompts: list[StoredEvent]) -> set[int]:
        """A trace is its prompt's: the nearest that reads like it, else the last before it."""
        row, reach, found = RequestRow, self.reach, set()
        gone = {event.number for event in reach.events}
        like: dict[str, list[StoredEvent]] = {}
        for prompt in prompts:
            like.setdefault(_opening(prompt.text), []).append(prompt)
        query = row.select(row.id, row.time, row.action)
        for number, time, action in self._store.fetch(
            query.where((row.client == talk[0]) & (row.action != ""))
        ):
            its_talk, project = self._requests.get(number, (None, None))
            if its_talk == talk:
                earlier = [prompt for prompt in prompts if prompt.time <= time][-1:]
                distances = {abs(p.time - time): p for p in like.get(_opening(action), earlier)}
                is_ours = bool(distances) and distances[min(distances)].number in gone
            else:  # a client names no session when it asks over MCP
                is_ours = its_talk is None and any(
                    one.project_id == project and one.started_at <= time <= one.ended_at
                    for one in reach.episodes
                )
            if is_ours:
                found.add(number)
        return found

    def _asked_after(self) -> set[int]:
        """Outside any session, an action that matched the memory did so by holding its words."""
        row = DecisionRow
        matched = row.parts.contains("wording (") | row.fate.in_(("irrelevant", "not accepted"))
        query = row.select(row.request_id).where(row.memory.in_([*self._gone]) & matched)
        return {n for (n,) in self._store.fetch(query) if not self._requests.get(n, (None,))[0]}

    # By their words

    def _sort_out(self, rows: list[Row]) -> None:
        gone = {event.number for event in self.reach.events}
        said = [row for row in rows if row.is_of(EventRow) and row.number not in gone]
        said.sort(key=lambda row: (row.values["time"], row.number))
        copies = self._echoes(said) if self._subject.talk else self._repeats(said)
        self._own_events = gone | {row.number for row in copies}
        self._own_episodes = {
            *(row.values["episode_id"] for row in copies),
            *(event.episode_id for event in self.reach.events),
            *(episode.number for episode in self.reach.episodes),
        }
        self._holders = {row.number for row in rows if row.is_of(ItemRow)} - self._gone_items
        placed = [(self._place(row), row) for row in rows]
        self._standing = {place.id for place, row in placed if row.is_of(ItemRow, EpisodeRow)}
        for place, row in placed:
            if place.id in self._gone or row.is_of(ContestRow) or row.values.get("learned"):
                continue
            if not self._is_copy(place, row):
                self.reach.elsewhere.append((place, row))
                continue
            self.reach.copies.append(row)
            if row.is_of(RequestRow, UnhelpfulRow):
                self.reach.requests.add(row.values.get("request", row.number))

    def _echoes(self, said: list[Row]) -> list[Row]:
        """What clients and programs repeated afterwards, until the person says it anew."""
        if not self.reach.events:
            return []
        first, echoes = self.reach.events[0], []
        for row in said:
            event = row.values
            is_later = (event["time"], row.number) > (first.time, first.number)
            if event["session_id"] != first.session_id or not is_later:
                continue
            if event["role"] == Role.HUMAN:
                break
            if event["episode_id"] == first.episode_id or _holds(row, self._subject.telling):
                echoes.append(row)
        return echoes

    def _repeats(self, said: list[Row]) -> list[Row]:
        """Where the belief was voiced or sent; and in its scope, where nobody else said it."""
        spoken = {row.values["session_id"] for row in said if row.values["role"] == Role.HUMAN}
        return [
            row
            for row in said
            if self._talks.get(session := row.values["session_id"]) in self._connected
            or (session not in spoken and self._is_telling_here(row.values["project_id"], row))
        ]

    def _is_copy(self, place: Place, row: Row) -> bool:
        if row.is_of(EventRow):
            return row.number in self._own_events
        if row.is_of(EpisodeRow):
            return row.number in self._own_episodes
        if row.is_of(RequestRow, UnhelpfulRow):
            number = row.values.get("request", row.number)
            talk = self._requests.get(number, (None,))[0]
            is_loose = talk is None and self._in_scope(place.project_id)
            return is_loose or number in self.reach.requests or talk in self._connected - {None}
        if row.is_of(DecisionRow):
            memory, request = row.values["memory"], row.values["request_id"]
            is_own = memory in self._gone or memory in {
                Prefix.EPISODE.of(n) for n in self._own_episodes if n
            }
            is_stray = memory not in self._standing and (
                request in self.reach.requests or self._is_telling_here(place.project_id, row)
            )
            return is_own or is_stray
        if number := row.event:
            if row.item is None and (event := self._events.find(number)):
                return event.episode_id in self._own_episodes
            return number in self._own_events
        is_remark = row.is_of(JournalRow, ChangeRow, EvidenceRow, ReflectionRow)
        is_others = place.id in self._standing or self._item_of(row) in self._holders
        return is_remark and not is_others and self._is_telling_here(place.project_id, row)

    def _is_telling_here(self, project_id: int | None, row: Row) -> bool:
        return self._in_scope(project_id) and _holds(row, self._subject.telling)

    def _in_scope(self, project_id: int | None) -> bool:
        return project_id is None or bool(self._projects & {None, project_id})

    def _place(self, row: Row) -> Place:
        """The id under which the person can look at the row."""
        values = row.values
        if (number := self._item_of(row)) and not row.is_of(UnhelpfulRow):
            for item in self._items.many([number]):
                return Place(item.id, item.project_id)
        if (number := row.event) and (event := self._events.find(number)):
            return Place(event.id, event.project_id)
        if request := values.get("request_id", values.get("request")):
            project = self._requests.get(request, (None, values.get("project_id")))[1]
            return Place(Prefix.REQUEST.of(request), project)
        for model, prefix in _PREFIXES:
            if row.is_of(model):
                return Place(prefix.of(row.number), values.get("project_id"))
        if trial := values.get("trial_id"):
            return Place(Prefix.TRIAL.of(trial), None)
        return Place(Prefix.JOURNAL.of(values.get("entry_id", row.number)), None)

    def _item_of(self, row: Row) -> int | None:
        if not row.is_of(JournalRow):
            return row.item
        changes = ChangeRow.select(ChangeRow.item_id).where(ChangeRow.entry_id == row.number)
        touched = [item for (item,) in self._store.fetch(changes.order_by(ChangeRow.id)) if item]
        return next(iter([*self._gone_items.intersection(touched), *touched]), None)


_PREFIXES = (
    (EventRow, Prefix.EVENT),
    (EpisodeRow, Prefix.EPISODE),
    (RequestRow, Prefix.REQUEST),
    (KLineRow, Prefix.KLINE),
    (ReflectionRow, Prefix.REFLECTION),
)


def _holds(row: Row, words: Erasure) -> bool:
    return words.finds("\0".join(prose.strings(row)))


def _opening(text: str) -> str:
    return " ".join(text[:_OPENING].split())
