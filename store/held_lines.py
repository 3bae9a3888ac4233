"""What a session still has. It is apart from the traces, because a tool's hook needs no more."""

from typing import NamedTuple

from peewee import JOIN, BaseQuery, ColumnBase

from mind_tui.domain.fates import AFTER_TOOL, Fate
from mind_tui.store.database import Store
from mind_tui.store.models.requests import DecisionRow, RequestRow
from mind_tui.store.statements import param, prepared

NEVER = 1 << 62
"""Beyond any request's number."""


class HeldLine(NamedTuple):
    """What a session was last sent of a memory."""

    request: int
    line: str
    revision: int
    mode: str

    @property
    def came_after_a_tool(self) -> bool:
        return self.mode == AFTER_TOOL


def held_lines(
    store: Store, client: str, session: str, before: int | None = None
) -> dict[str, HeldLine]:
    """By memory."""
    rows = store.rows(_held(), client=client, session=session, before=before or NEVER)
    return {row.memory: HeldLine(row.id, row.line, row.revision, row.mode) for row in rows}


def in_session() -> ColumnBase:
    return (RequestRow.client == param("client")) & (RequestRow.session == param("session"))


@prepared
def _held() -> BaseQuery:
    return (
        RequestRow.select(DecisionRow.memory, RequestRow.id, DecisionRow.line)
        .select_extend(DecisionRow.revision, RequestRow.mode)
        .join(DecisionRow, JOIN.CROSS)
        .where(DecisionRow.request_id == RequestRow.id, DecisionRow.fate == Fate.SENT)
        .where(in_session(), RequestRow.held == 1, RequestRow.id < param("before"))
        .order_by(RequestRow.id)
    )
