"""What the person said of what is sent: muted episodes, and memories that did not help."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from peewee import JOIN, fn

from mind_tui.domain.context import Request
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.work import Role
from mind_tui.store.database import Store
from mind_tui.store.models.feedback import MuteRow, UnhelpfulRow
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.work import EpisodeRow, EventRow
from mind_tui.store.statements import Expr, among, param, prepared, same

if TYPE_CHECKING:
    from mind_tui.store.journal import JournalWriter


class UnhelpfulMark(NamedTuple):
    """The person's word that a memory did not help in one request."""

    number: int
    memory: str
    request: str
    project_id: int | None
    action: str
    time: float


class Feedback:
    def __init__(self, store: Store) -> None:
        self._store = store

    # Muted episodes

    def muted(self, episode_numbers: Iterable[int]) -> set[int]:
        return set(self._store.scalars(_muted(), episodes=list(episode_numbers)))

    def muted_at(self, episode: int) -> float | None:
        """By the journal. None if it is not muted, or the journal no longer says."""
        from mind_tui.store.models.journal import ChangeRow, JournalRow

        events = EventRow.select(EventRow.id).where(EventRow.episode_id == episode)
        mutes = MuteRow.select(MuteRow.id).where(MuteRow.event.in_(events))
        ours = (ChangeRow.table_name == MuteRow._meta.table_name) & ChangeRow.row_id.in_(mutes)
        at: float | None = self._store.scalar(
            ChangeRow.select(fn.max(JournalRow.time)).join(JournalRow).where(ours)
        )
        return at

    def all_muted(self) -> list[int]:
        holding = (
            MuteRow.select(EventRow.episode_id)
            .join(EventRow, on=EventRow.id == MuteRow.event)
            .where(EventRow.episode_id.is_null(False))
        )
        return self._store.scalars(holding | EpisodeRow.select(EpisodeRow.id).where(_began_muted()))

    def mute(self, entry: "JournalWriter", episode: int) -> None:
        """Wherever a late event may cut the episode, each part with any words stays muted."""
        events = self._store.rows(_events_of(episode))
        spoken = [event.id for event in events if event.role is not Role.TOOL]
        last = [event.id for event in events[-1:]]
        for event in dict.fromkeys([self._first_event(episode), *spoken, *last]):
            entry.insert(MuteRow, event=event)

    def unmute(self, entry: "JournalWriter", episode: int) -> None:
        events = [self._first_event(episode), *self._store.scalars(_events_of(episode))]
        for number in self._store.scalars(
            MuteRow.select(MuteRow.id).where(among(MuteRow.event, events))
        ):
            entry.delete(MuteRow, number)

    # Memories that did not help

    def unhelpful(self, memory_ids: Iterable[str], project_id: int | None) -> dict[str, list[str]]:
        """For each of these that did not help in this project, the actions, oldest first."""
        named = {(id[0] == Prefix.EPISODE, int(id[1:])): id for id in memory_ids}
        items = [number for is_episode, number in named if not is_episode]
        episodes = [number for is_episode, number in named if is_episode]
        found: dict[str, list[str]] = {}
        for row in self._store.rows(
            _unhelpful(), items=items, episodes=episodes, project=project_id
        ):
            memory = named[row.item_id is None, row.item_id or row.episode_id]
            found.setdefault(memory, []).append(row.action)
        return found

    def mark(self, entry: "JournalWriter", memory: str, request: Request, action: str) -> None:
        """The journal sees only `stands`: it holds no words, and no undo needs a row that went."""
        row, (owner, number) = UnhelpfulRow, _owner(memory)
        new = row.insert(
            {owner: number},
            request=request.number,
            project_id=request.project_id,
            action=action,
            time=entry.now,
            stands=False,
        )
        self._store.execute(new.on_conflict_ignore())
        mark = row.select(row.id).where(owner == number, row.request == request.number)
        entry.update(row, self._store.scalar(mark), stands=True)

    def unmark(self, entry: "JournalWriter", mark: UnhelpfulMark) -> None:
        entry.update(UnhelpfulRow, mark.number, stands=False)

    def marks_on(self, memory: str) -> list[UnhelpfulMark]:
        owner, number = _owner(memory)
        return self._marks(owner == number)

    def marks_in(self, request: int) -> list[UnhelpfulMark]:
        return self._marks(UnhelpfulRow.request == request)

    def all_marks(self) -> list[UnhelpfulMark]:
        return self._marks()

    def _first_event(self, episode: int) -> int:
        first = EpisodeRow.select(EpisodeRow.first_event).where(EpisodeRow.id == episode)
        return int(self._store.scalar(first))

    def _marks(self, *conditions: Expr) -> list[UnhelpfulMark]:
        """Newest first."""
        query = (
            UnhelpfulRow.select(UnhelpfulRow, ItemRow.kind)
            .left_outer_join(ItemRow)
            .where(UnhelpfulRow.stands, *conditions)
            .order_by(UnhelpfulRow.id.desc())
        )
        return [
            UnhelpfulMark(
                number=row.id,
                memory=(row.kind.prefix if row.kind else Prefix.EPISODE).of(
                    row.item_id or row.episode_id
                ),
                request=Prefix.REQUEST.of(row.request),
                project_id=row.project_id,
                action=row.action,
                time=row.time,
            )
            for row in self._store.rows(query)
        ]


def _owner(memory: str) -> tuple[Expr, int]:
    """The field that points at such a memory, and its number."""
    prefix, number = parse(memory)
    return UnhelpfulRow.episode_id if prefix is Prefix.EPISODE else UnhelpfulRow.item_id, number


def _events_of(episode: int) -> Expr:
    row = EventRow
    return row.select(row.id, row.role).where(row.episode_id == episode).order_by(row.time, row.id)


def _began_muted() -> Expr:
    return EpisodeRow.first_event.in_(MuteRow.select(MuteRow.event))


@prepared
def _muted() -> Expr:
    muted_events = (
        EventRow.select()
        .join(MuteRow, JOIN.CROSS)
        .where(MuteRow.event == EventRow.id, EventRow.episode_id == EpisodeRow.id)
    )
    return EpisodeRow.select(EpisodeRow.id).where(
        fn.EXISTS(MuteRow.select()),
        among(EpisodeRow.id, param("episodes")),
        _began_muted() | fn.EXISTS(muted_events),
    )


@prepared
def _unhelpful() -> Expr:
    row = UnhelpfulRow
    return (
        row.select(row.item_id, row.episode_id, row.action)
        .where(among(row.item_id, param("items")) | among(row.episode_id, param("episodes")))
        .where(same(row.project_id, param("project")), row.stands)
        .order_by(row.id)
    )
