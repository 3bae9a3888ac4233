"""What a live session has left open."""

from mind_tui.store.database import Store

_LOOK_BACK = 50


def commands_without_result(
    store: Store, client: str, session: str
) -> list[tuple[str, str, float]]:
    """Source, command and time, for those of the latest events that lack an exit code."""
    return store.rows(
        "SELECT source, command, time FROM ("
        "  SELECT e.source, e.command, e.time, e.exit_code FROM events e"
        "  JOIN sessions s ON s.id = e.session_id WHERE s.client = ? AND s.name = ?"
        "  ORDER BY e.time DESC LIMIT ?"
        ") WHERE command IS NOT NULL AND exit_code IS NULL",
        (client, session, _LOOK_BACK),
    )
