"""Noting which beliefs a session has had. It is apart from the reading, which no hook needs."""

from peewee import BaseQuery

from mind_tui.domain.context import Fate, Trace
from mind_tui.domain.ids import Prefix
from mind_tui.store.database import Store
from mind_tui.store.models.deliveries import DeliveryRow, RecipientRow
from mind_tui.store.models.items import ItemRow
from mind_tui.store.statements import among, param, prepared


def note_deliveries(store: Store, trace: Trace) -> None:
    """Inside a transaction. A subagent asks as `session/subagent`, and counts as its session."""
    request = trace.request
    if request.session is None:
        return
    session = {"client": request.client, "session": request.session.partition("/")[0]}
    for fate in (Fate.SENT, Fate.ALREADY_LOADED):
        had = (each.id for each in trace.decisions if each.fate is fate)
        if items := [int(id[1:]) for id in had if id[0] == Prefix.BELIEF]:
            loaded = fate is Fate.ALREADY_LOADED
            store.execute(_add_recipient(), **session, time=request.time)
            store.execute(
                _add_deliveries(), **session, time=request.time, items=items, loaded=loaded
            )


@prepared
def _add_recipient() -> BaseQuery:
    row = RecipientRow
    new = row.insert(client=param("client"), session=param("session"), time=param("time"))
    return new.on_conflict_ignore()


@prepared
def _add_deliveries() -> BaseQuery:
    """A trace may have waited for the store, and its belief have been forgotten meanwhile."""
    row, to = DeliveryRow, RecipientRow
    recipient = to.select(to.id).where(to.client == param("client"), to.session == param("session"))
    new = ItemRow.select(ItemRow.id, recipient, param("time"), param("loaded"))
    return row.insert_from(
        new.where(among(ItemRow.id, param("items"))),
        [row.item_id, row.recipient_id, row.time, row.loaded],
    ).on_conflict_ignore()
