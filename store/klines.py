"""Stored K-lines and their links."""

import json
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from peewee import fn

from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.society import StoredKLine
from mind_tui.store.database import Query, Store
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.society import KLineLinkRow, KLineRow
from mind_tui.store.models.work import EpisodeRow, SessionRow
from mind_tui.store.statements import Expr, among, param, prepared, unindexed

if TYPE_CHECKING:
    from mind_tui.store.journal import JournalWriter

_IN_HAND = 10


class NewKLine(NamedTuple):
    project_id: int | None
    form: str
    symbol: str
    parts: tuple[str, ...]
    lookup: str
    """The key under which it is filed. Empty for a pattern."""


class KLines:
    def __init__(self, store: Store) -> None:
        self._store = store

    def under(
        self, keys: Collection[str], project_id: int | None, least: float = 0.0
    ) -> list[StoredKLine]:
        """Those in scope that are filed under any of these keys, without their fainter links."""
        return self._read(_under(), keys=list(keys), project=project_id, least=least)

    def in_scope(self, project_id: int | None, *, everywhere: bool = False) -> list[StoredKLine]:
        query = _with_links()
        return self._read(query if everywhere else query.where(_holds_in(project_id)))

    def linking(self, items: Sequence[int], least: float) -> list[StoredKLine]:
        """Those with a link to any of these items, without their fainter links."""
        link = KLineLinkRow.alias()
        theirs = link.select(link.kline_id).where(among(link.item_id, items))
        return self._read(
            _with_links().where(KLineRow.id.in_(theirs), KLineLinkRow.weight >= least)
        )

    def get(self, number: int) -> StoredKLine | None:
        return next(iter(self._read(_with_links().where(KLineRow.id == number))), None)

    def work_in_hand(
        self, client: str, session: str, project_id: int | None
    ) -> tuple[list[str], list[str]]:
        """The files that a session has just changed, and the commands that it has just run."""
        episode = self._store.row(_last_work(), client=client, session=session, project=project_id)
        if episode is None:
            return [], []
        runs = json.loads(episode.commands)[-_IN_HAND:]
        return list(episode.files[-_IN_HAND:]), [command for _, command, _ in runs]

    def add(
        self, entry: "JournalWriter", new: NewKLine, memories: Sequence[str], agents: Sequence[str]
    ) -> int:
        """One that the person wrote. `memories` are short ids."""
        number = entry.insert(KLineRow, **new._asdict(), learned=False, agents=agents)
        for prefix, memory in dict.fromkeys(map(parse, memories)):
            if prefix is Prefix.EPISODE:
                entry.insert(KLineLinkRow, kline_id=number, weight=1.0, episode_id=memory)
            else:
                entry.insert(KLineLinkRow, kline_id=number, weight=1.0, item_id=memory)
        return number

    def remove(self, entry: "JournalWriter", number: int) -> None:
        links = KLineLinkRow.select(KLineLinkRow.id).where(KLineLinkRow.kline_id == number)
        for link in self._store.scalars(links):
            entry.delete(KLineLinkRow, link)
        entry.delete(KLineRow, number)

    def add_learned(self, new: NewKLine) -> int:
        """Learning is not journalled: it is nobody's decision, and any K-line can be removed."""
        return self._store.add(KLineRow, **new._asdict(), learned=True)

    def weigh(self, number: int, item: int, weight: float) -> None:
        """Set a learned link. At 0 it goes, and a K-line goes with its last link."""
        link = KLineLinkRow
        self._store.execute(link.delete().where(link.kline_id == number, link.item_id == item))
        if weight > 0:
            self._store.add(link, kline_id=number, item_id=item, weight=weight)
        elif not self._store.exists(link.select().where(link.kline_id == number)):
            self._store.execute(KLineRow.delete().where(KLineRow.id == number, KLineRow.learned))

    def _read(self, query: Query, /, **params: object) -> list[StoredKLine]:
        found: dict[int, StoredKLine] = {}
        for row in self._store.rows(query, **params):
            if row.id not in found:
                found[row.id] = StoredKLine(
                    number=row.id,
                    project_id=row.project_id,
                    form=row.form,
                    symbol=row.symbol,
                    parts=row.parts,
                    learned=row.learned,
                    agents=row.agents,
                    links={},
                )
            if row.item_id is not None:
                found[row.id].links[row.kind.prefix.of(row.item_id)] = row.weight
            elif row.episode_id is not None:
                found[row.id].links[Prefix.EPISODE.of(row.episode_id)] = row.weight
        return list(found.values())


def _with_links() -> Expr:
    link = KLineLinkRow
    return (
        KLineRow.select(KLineRow, link.item_id, ItemRow.kind, link.episode_id, link.weight)
        .left_outer_join(link)
        .left_outer_join(ItemRow)
        .order_by(KLineRow.id, link.id)
    )


def _holds_in(project: Expr) -> Expr:
    return KLineRow.project_id.is_null() | (KLineRow.project_id == project)


@prepared
def _under() -> Expr:
    return _with_links().where(
        among(KLineRow.lookup, param("keys")),
        _holds_in(param("project")),
        fn.coalesce(KLineLinkRow.weight, 1) >= param("least"),
    )


@prepared
def _last_work() -> Expr:
    episode = EpisodeRow
    return (
        SessionRow.select(episode.files, episode.commands)
        .join(episode)
        .where(SessionRow.client == param("client"), SessionRow.name == param("session"))
        .where(unindexed(episode.project_id) == param("project"))
        .where((episode.files != "[]") | (episode.commands != "[]"))
        .order_by(episode.started_at.desc())
        .limit(1)
    )
