"""What a live session has left open."""

from mind_tui.store.database import Store

_LOOK_BACK = 50
_HOOK_DELAY = 10.0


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


def heard_turn(store: Store, client: str, session: str, turn: str | None, time: float) -> bool:
    """Whether the session holds a prompt of this turn; with no id, one from about that time."""
    return bool(
        store.rows(
            "SELECT 1 FROM events e JOIN sessions s ON s.id = e.session_id "
            "WHERE s.client = ?1 AND s.name = ?2 AND (e.role = 'human' OR e.tool = 'request') "
            "AND (e.turn = ?3 OR (?3 IS NULL AND e.time BETWEEN ?4 - ?5 AND ?4 + ?5)) LIMIT 1",
            (client, session, turn, time, _HOOK_DELAY),
        )
    )
