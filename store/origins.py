"""Which items came from which file. Their evidence says so, in its occasion."""

from mind_tui.store.database import Store


def brought_by(store: Store, occasion: str, project_id: int | None) -> dict[str, int]:
    """Each quote that this occasion gave as evidence, with its item."""
    return dict(
        store.rows(
            "SELECT n.quote, n.item_id FROM evidence n JOIN items i ON i.id = n.item_id "
            "WHERE n.occasion = ? AND n.occasion NOT GLOB 'session *' "
            "AND coalesce(n.project_id, 0) = ? ORDER BY n.id",
            (occasion, project_id or 0),
        )
    )


def occasion_of(store: Store, item: int, prefix: str) -> str | None:
    found: str | None = store.value(
        "SELECT min(occasion) FROM evidence WHERE item_id = ? AND instr(occasion, ?) = 1",
        (item, prefix),
    )
    return found


def items_with(store: Store, prefix: str) -> list[int]:
    """The items with evidence from an occasion that starts so."""
    rows = store.rows(
        "SELECT DISTINCT item_id FROM evidence WHERE occasion >= ?1 AND occasion < ?1 || '~' "
        "AND occasion NOT GLOB 'session *'",
        (prefix,),
    )
    return [number for (number,) in rows]
