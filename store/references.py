"""Which tables point at which, as the schema itself says."""

from typing import NamedTuple

from mind_tui.store.database import Store


class Reference(NamedTuple):
    table: str
    column: str
    cascades: bool


def references_to(store: Store, target: str) -> list[Reference]:
    """The columns that hold ids of `target`, derived tables aside."""
    rows = store.rows(
        "SELECT m.name, k.\"from\", k.on_delete = 'CASCADE' "
        "FROM sqlite_master m, pragma_foreign_key_list(m.name) k "
        "WHERE m.type = 'table' AND k.\"table\" = ? AND m.name NOT GLOB 'index_*'",
        (target,),
    )
    return [Reference(table, column, bool(cascades)) for table, column, cascades in rows]
