"""Writing and listing the person's feedback. `store/feedback.py` reads it for a request."""

from dataclasses import dataclass
from typing import Any

from mind_tui.domain.context import Request
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import Kind
from mind_tui.domain.work import Role
from mind_tui.store.database import Store
from mind_tui.store.journal import Writer
from mind_tui.store.models.feedback import MuteRow, UnhelpfulRow
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.work import EventRow

_MUTES, _UNHELPFUL = "mutes", "unhelpful"


@dataclass(frozen=True, slots=True)
class Mark:
    """The person's word that a memory did not help in one request."""

    number: int
    memory: str
    request: str
    project_id: int | None
    action: str
    time: float


class Mutes:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, entry: Writer, episode: int) -> None:
        """Wherever a late event may cut the episode, each part with any words stays muted."""
        events = self._events(episode)
        spoken = [number for number, role in events if role != Role.TOOL]
        last = [number for number, _ in events[-1:]]
        for event in dict.fromkeys([self._first(episode), *spoken, *last]):
            entry.insert(_MUTES, event=event)

    def remove(self, entry: Writer, episode: int) -> None:
        events = [self._first(episode), *(number for number, _ in self._events(episode))]
        for (number,) in self._store.fetch(
            MuteRow.select(MuteRow.id).where(MuteRow.event.in_(events))
        ):
            entry.delete(_MUTES, number)

    def episodes(self) -> list[int]:
        """Every muted episode."""
        rows = self._store.rows(
            "SELECT episode_id FROM mutes m JOIN events v ON v.id = m.event "
            "WHERE episode_id IS NOT NULL "
            "UNION SELECT id FROM episodes WHERE first_event IN (SELECT event FROM mutes)"
        )
        return [number for (number,) in rows]

    def _first(self, episode: int) -> int:
        return int(self._store.value("SELECT first_event FROM episodes WHERE id = ?", (episode,)))

    def _events(self, episode: int) -> list[tuple[int, str]]:
        row = EventRow
        query = row.select(row.id, row.role).where(row.episode_id == episode)
        return self._store.fetch(query.order_by(row.time, row.id))


class Marks:
    """The journal sees only `stands`, so it holds no words, and no undo needs a row that went."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, entry: Writer, memory: str, request: Request, action: str) -> None:
        column, number = _owner(memory)
        values = {column: number, "request": request.number}
        UnhelpfulRow.insert(
            **values, project_id=request.project_id, action=action, time=entry.now, stands=False
        ).on_conflict_ignore().execute(self._store.db)
        [(row,)] = self._store.fetch(UnhelpfulRow.select(UnhelpfulRow.id).filter(**values))
        entry.update(_UNHELPFUL, row, stands=1)

    def take_back(self, entry: Writer, mark: Mark) -> None:
        entry.update(_UNHELPFUL, mark.number, stands=0)

    def of(self, memory: str) -> list[Mark]:
        column, number = _owner(memory)
        return self._where(getattr(UnhelpfulRow, column) == number)

    def in_request(self, request: int) -> list[Mark]:
        return self._where(UnhelpfulRow.request == request)

    def all(self) -> list[Mark]:
        return self._where(UnhelpfulRow.id > 0)

    def _where(self, condition: Any) -> list[Mark]:
        """Newest first."""
        row = UnhelpfulRow
        query = (
            row.select(row.id, row.item_id, ItemRow.kind, row.episode_id, row.request)
            .select_extend(row.project_id, row.action, row.time)
            .left_outer_join(ItemRow, on=ItemRow.id == row.item_id)
            .where(row.stands & condition)
            .order_by(row.id.desc())
        )
        return [
            Mark(number, _memory(item, kind, episode), Prefix.REQUEST.of(request), *rest)
            for number, item, kind, episode, request, *rest in self._store.fetch(query)
        ]


def _owner(memory: str) -> tuple[str, int]:
    prefix, number = parse(memory)
    return "episode_id" if prefix is Prefix.EPISODE else "item_id", number


def _memory(item: int | None, kind: str | None, episode: int) -> str:
    if item is None:
        return Prefix.EPISODE.of(episode)
    return (Prefix.SKILL if kind == Kind.SKILL else Prefix.BELIEF).of(item)
