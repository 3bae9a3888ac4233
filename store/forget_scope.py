"""What forgetting a memory takes with it, and where else its words stand. It only reads."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from mind_tui.domain.context import Fate
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import MIND, Item, Source, Status
from mind_tui.domain.work import REQUEST, TO_DO, Episode, Role, StoredEvent
from mind_tui.language.erasure import Erasure
from mind_tui.store import text_columns
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.items import Items
from mind_tui.store.models.feedback import UnhelpfulRow
from mind_tui.store.models.items import EvidenceRow, ItemRow
from mind_tui.store.models.journal import ChangeRow, JournalRow
from mind_tui.store.models.reflections import ReflectionRow
from mind_tui.store.models.requests import DecisionRow, RequestRow
from mind_tui.store.models.society import ContestRow, KLineRow
from mind_tui.store.models.work import EpisodeRow, EventRow, SessionRow
from mind_tui.store.sessions import SessionName, Sessions
from mind_tui.store.statements import among
from mind_tui.store.text_columns import TextRow

_SPEAKERS = (Source.HUMAN, Source.SELF_REPORT)
_OPENING = 60
"""Characters by which a trace's action is known for a prompt."""


@dataclass(frozen=True, slots=True)
class ForgetSubject:
    """What is to be forgotten, in terms that hold in a backup too."""

    words: Erasure
    distinctive: Erasure
    """Those of the words that do not turn up by chance."""
    uuids: tuple[str, ...] = ()
    session: SessionName | None = None
    sources: frozenset[str] = frozenset()
    first_event: int | None = None
    """Of the episode, when all of it goes."""


@dataclass(frozen=True, slots=True)
class RowLocation:
    """The id under which the person can look at a row."""

    id: str
    project_id: int | None


@dataclass(frozen=True, slots=True)
class OtherUse:
    """A row that holds the same words in its own right."""

    location: RowLocation
    row: TextRow


@dataclass(frozen=True, slots=True)
class Utterances:
    """The words in which people and clients put some items, and the episodes in which they did."""

    quotes: list[str]
    episodes: set[int]


@dataclass(frozen=True, slots=True)
class _RequestOrigin:
    session: SessionName | None = None
    project_id: int | None = None


@dataclass(slots=True)
class ForgetScope:
    items: list[Item] = field(default_factory=list)
    events: list[StoredEvent] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    requests: set[int] = field(default_factory=set)
    """Those whose action goes."""
    said_in: set[int] = field(default_factory=set)
    """The episodes in which the items were put into words."""
    copies: list[TextRow] = field(default_factory=list)
    elsewhere: list[OtherUse] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        return [one.id for group in (self.items, self.episodes, self.events) for one in group]

    @property
    def projects(self) -> set[int | None]:
        """None among them stands for all."""
        groups = (self.items, self.episodes, self.events)
        return {one.project_id for group in groups for one in group}


def scope_of(store: Store, subject: ForgetSubject) -> ForgetScope:
    return _Survey(store, subject).scope


def utterances(store: Store, items: Iterable[Item]) -> Utterances:
    rows = store.rows(
        EvidenceRow.select(EvidenceRow.quote, EventRow.episode_id)
        .left_outer_join(EventRow)
        .where(among(EvidenceRow.item_id, [item.number for item in items]))
        .where(EvidenceRow.supports, EvidenceRow.source.in_(_SPEAKERS))
    )
    episodes = {row.episode_id for row in rows if row.episode_id}
    return Utterances([row.quote for row in rows], episodes)


def replies_in(store: Store, episodes: Iterable[int]) -> list[str]:
    by_client = (EventRow.role == Role.AGENT) | (EventRow.tool == TO_DO)
    query = EventRow.select(EventRow.text).where(by_client, among(EventRow.episode_id, episodes))
    return store.scalars(query)


class _Survey:
    def __init__(self, store: Store, subject: ForgetSubject) -> None:
        self._store, self._subject = store, subject
        self._items, self._events = Items(store), Events(store)
        self.scope = scope = ForgetScope()
        sessions = store.rows(SessionRow.select(SessionRow.id, SessionRow.client, SessionRow.name))
        self._sessions = {row.id: SessionName(row.client, row.name) for row in sessions}
        self._requests = _request_origins(store)
        self._connected: set[SessionName | None] = set()
        if subject.session:
            self._find_work(subject.session)
        else:
            self._find_items()
        self._projects, self._gone = scope.projects, set(scope.ids)
        self._gone_items = {item.number for item in scope.items}
        if self._gone:
            scope.requests |= self._asked_after()
            self._sort_out([row for row in text_columns.rows(store) if _holds(row, subject.words)])

    # By structure

    def _find_items(self) -> None:
        scope = self.scope
        scope.items = [item for uuid in self._subject.uuids if (item := self._items.by_uuid(uuid))]
        scope.said_in = utterances(self._store, scope.items).episodes
        sent = DecisionRow.select(DecisionRow.request_id).where(
            among(DecisionRow.memory, scope.ids), DecisionRow.fate == Fate.SENT
        )
        self._connected = {
            *(self._sessions[one.session_id] for one in Episodes(self._store).many(scope.said_in)),
            *(self._session_of(request) for request in self._store.scalars(sent)),
        }

    def _find_work(self, session: SessionName) -> None:
        if (stored := Sessions(self._store).find(session.client, session.name)) is None:
            return
        subject, scope, episodes = self._subject, self.scope, Episodes(self._store)
        events = self._events.where(EventRow.session_id == stored.id)
        scope.events = [event for event in events if event.source in subject.sources]
        kept = {event.episode_id for event in events if event.source not in subject.sources}
        emptied = {event.episode_id for event in scope.events} - kept
        scope.episodes = [
            episode
            for episode in episodes.of_session(stored.id)
            if episode.number in emptied
            or (
                episode.number not in kept
                and episodes.first_event(episode.number) == subject.first_event
            )
        ]
        scope.items = self._drawn_from(scope.events, scope.episodes)
        scope.requests = self._made_during(
            session, [e for e in events if e.role is Role.HUMAN or e.tool == REQUEST]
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
            .join(JournalRow)
            .where(JournalRow.verb.in_(("edit", "accept")) & (JournalRow.actor != str(MIND)))
            .where(ChangeRow.item_id.is_null(False))
        )
        query = ItemRow.select(ItemRow.id).where(
            drawn
            & ItemRow.status.in_((Status.CANDIDATE, Status.REJECTED))
            & ItemRow.id.not_in(supported.where(others))
            & ItemRow.id.not_in(edited)
        )
        return self._items.many(self._store.scalars(query))

    def _made_during(self, session: SessionName, prompts: list[StoredEvent]) -> set[int]:
        """A trace is its prompt's: the nearest that reads like it, else the last before it.

        One that a tool call set off is also that call's, and has its time.
        """
        row, scope, found = RequestRow, self.scope, set()
        gone = {event.number for event in scope.events}
        times = {event.time for event in scope.events}
        like: dict[str, list[StoredEvent]] = {}
        for prompt in prompts:
            like.setdefault(_opening(prompt.text), []).append(prompt)
        query = row.select(row.id, row.time, row.action)
        for request in self._store.rows(
            query.where(row.client == session.client, row.action != "")
        ):
            time, origin = request.time, self._requests.get(request.id, _RequestOrigin())
            if origin.session == session:
                earlier = [prompt for prompt in prompts if prompt.time <= time][-1:]
                alike = like.get(_opening(request.action), earlier)
                distances = {abs(prompt.time - time): prompt for prompt in alike}
                is_ours = bool(distances) and distances[min(distances)].number in gone
                is_ours = is_ours or time in times
            else:  # a client names no session when it asks over MCP
                is_ours = origin.session is None and any(
                    one.project_id == origin.project_id and one.started_at <= time <= one.ended_at
                    for one in scope.episodes
                )
            if is_ours:
                found.add(request.id)
        return found

    def _asked_after(self) -> set[int]:
        """Outside any session, an action that matched the memory did so by holding its words."""
        row = DecisionRow
        judged = row.fate.in_((Fate.IRRELEVANT, Fate.NOT_ACCEPTED))
        matched = row.parts.contains("wording (") | judged
        query = row.select(row.request_id).where(among(row.memory, self._gone), matched)
        return {request for request in self._store.scalars(query) if not self._session_of(request)}

    def _session_of(self, request: int) -> SessionName | None:
        return self._requests.get(request, _RequestOrigin()).session

    # By their words

    def _sort_out(self, rows: list[TextRow]) -> None:
        gone = {event.number for event in self.scope.events}
        said = [row for row in rows if row.is_of(EventRow) and row.number not in gone]
        said.sort(key=lambda row: (row.values["time"], row.number))
        copies = self._echoes(said) if self._subject.session else self._repeats(said)
        self._own_events = gone | {row.number for row in copies}
        self._own_episodes = {
            *(row.values["episode_id"] for row in copies),
            *(event.episode_id for event in self.scope.events),
            *(episode.number for episode in self.scope.episodes),
        }
        self._holders = {row.number for row in rows if row.is_of(ItemRow)} - self._gone_items
        located = [(self._locate(row), row) for row in rows]
        self._standing = {
            location.id for location, row in located if row.is_of(ItemRow, EpisodeRow)
        }
        for location, row in located:
            if location.id in self._gone or row.is_of(ContestRow) or row.values.get("learned"):
                continue
            if not self._is_copy(location, row):
                self.scope.elsewhere.append(OtherUse(location, row))
                continue
            self.scope.copies.append(row)
            if row.is_of(RequestRow, UnhelpfulRow):
                self.scope.requests.add(row.values.get("request", row.number))

    def _echoes(self, said: list[TextRow]) -> list[TextRow]:
        """What clients and programs repeated afterwards, until the person says it anew."""
        if not self.scope.events:
            return []
        first, echoes = self.scope.events[0], []
        for row in said:
            event = row.values
            is_later = (event["time"], row.number) > (first.time, first.number)
            if event["session_id"] != first.session_id or not is_later:
                continue
            if event["role"] == Role.HUMAN:
                break
            if event["episode_id"] == first.episode_id or _holds(row, self._subject.distinctive):
                echoes.append(row)
        return echoes

    def _repeats(self, said: list[TextRow]) -> list[TextRow]:
        """Where the belief was said or sent; and in its scope, where nobody else said it."""
        spoken = {row.values["session_id"] for row in said if row.values["role"] == Role.HUMAN}
        return [
            row
            for row in said
            if self._sessions.get(session := row.values["session_id"]) in self._connected
            or (session not in spoken and self._is_distinctive_here(row.values["project_id"], row))
        ]

    def _is_copy(self, location: RowLocation, row: TextRow) -> bool:
        if row.is_of(EventRow):
            return row.number in self._own_events
        if row.is_of(EpisodeRow):
            return row.number in self._own_episodes
        if row.is_of(RequestRow, UnhelpfulRow):
            number = row.values.get("request", row.number)
            session = self._session_of(number)
            is_loose = session is None and self._in_projects(location.project_id)
            return is_loose or number in self.scope.requests or session in self._connected - {None}
        if row.is_of(DecisionRow):
            memory, request = row.values["memory"], row.values["request_id"]
            is_own = memory in self._gone or memory in {
                Prefix.EPISODE.of(n) for n in self._own_episodes if n
            }
            is_stray = memory not in self._standing and (
                request in self.scope.requests
                or self._is_distinctive_here(location.project_id, row)
            )
            return is_own or is_stray
        if number := row.event:
            if row.item is None and (event := self._events.find(number)):
                return event.episode_id in self._own_episodes
            return number in self._own_events
        is_remark = row.is_of(JournalRow, ChangeRow, EvidenceRow, ReflectionRow)
        is_others = location.id in self._standing or self._item_of(row) in self._holders
        return is_remark and not is_others and self._is_distinctive_here(location.project_id, row)

    def _is_distinctive_here(self, project_id: int | None, row: TextRow) -> bool:
        return self._in_projects(project_id) and _holds(row, self._subject.distinctive)

    def _in_projects(self, project_id: int | None) -> bool:
        return project_id is None or bool(self._projects & {None, project_id})

    def _locate(self, row: TextRow) -> RowLocation:
        values = row.values
        if (number := self._item_of(row)) and not row.is_of(UnhelpfulRow):
            for item in self._items.many([number]):
                return RowLocation(item.id, item.project_id)
        if (number := row.event) and (event := self._events.find(number)):
            return RowLocation(event.id, event.project_id)
        if request := values.get("request_id", values.get("request")):
            origin = self._requests.get(request)
            project = origin.project_id if origin else values.get("project_id")
            return RowLocation(Prefix.REQUEST.of(request), project)
        for model, prefix in _PREFIXES:
            if row.is_of(model):
                return RowLocation(prefix.of(row.number), values.get("project_id"))
        if trial := values.get("trial_id"):
            return RowLocation(Prefix.TRIAL.of(trial), None)
        return RowLocation(Prefix.JOURNAL.of(values.get("entry_id", row.number)), None)

    def _item_of(self, row: TextRow) -> int | None:
        if not row.is_of(JournalRow):
            return row.item
        changes = ChangeRow.select(ChangeRow.item_id).where(ChangeRow.entry_id == row.number)
        touched = [item for item in self._store.scalars(changes.order_by(ChangeRow.id)) if item]
        return next(iter([*self._gone_items.intersection(touched), *touched]), None)


_PREFIXES = (
    (EventRow, Prefix.EVENT),
    (EpisodeRow, Prefix.EPISODE),
    (RequestRow, Prefix.REQUEST),
    (KLineRow, Prefix.KLINE),
    (ReflectionRow, Prefix.REFLECTION),
)


def _request_origins(store: Store) -> dict[int, _RequestOrigin]:
    """A subagent asks as `session/subagent`, and counts as its session."""
    row = RequestRow
    return {
        each.id: _RequestOrigin(
            SessionName(each.client, each.session.partition("/")[0]) if each.session else None,
            each.project_id,
        )
        for each in store.rows(row.select(row.id, row.client, row.session, row.project_id))
    }


def _holds(row: TextRow, words: Erasure) -> bool:
    return words.finds("\0".join(text_columns.strings(row)))


def _opening(text: str) -> str:
    return " ".join(text[:_OPENING].split())
