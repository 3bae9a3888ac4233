"""Questions about the review queue as a whole: what is new, and what has grown old."""

from mind_tui.domain.items import Item, Kind
from mind_tui.store.database import Store
from mind_tui.store.items import Items

_IN_PROJECT = "(?1 IS NULL OR i.project_id IS NULL OR i.project_id = ?1)"


class Queue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._items = Items(store)

    def sessions_since(self, project_id: int | None, since: float) -> int:
        sql = """SELECT count(DISTINCT p.session_id) FROM projects j CROSS JOIN episodes p
                 ON p.project_id = j.id AND p.ended_at >= ?2 WHERE ?1 IS NULL OR j.id = ?1"""
        return int(self._store.value(sql, (project_id, since)))

    def cards_since(self, project_id: int | None, since: float) -> int:
        """Cards in the main view that arrived since then."""
        sql = f"""SELECT count(*) FROM items i WHERE {_IN_PROJECT} AND i.status = 'candidate'
                  AND NOT i.weak AND NOT i.expired AND (i.created_at >= ?2 OR i.id IN (
                      SELECT item_id FROM learned_cards WHERE raised_at >= ?2 UNION ALL
                      SELECT item_id FROM revisions WHERE number = 1 AND time >= ?2))"""
        return int(self._store.value(sql, (project_id, since)))

    def auto_accepted_since(self, project_id: int | None, since: float) -> int:
        sql = f"""SELECT count(DISTINCT i.id) FROM checks k
                  CROSS JOIN items i ON i.id = k.item_id AND i.status = 'accepted'
                  CROSS JOIN journal_changes c ON c.item_id = i.id AND c.table_name = 'items'
                  CROSS JOIN journal j ON j.id = c.entry_id
                  WHERE {_IN_PROJECT} AND j.actor = 'check' AND j.time >= ?2 AND NOT j.undone
                  AND json_extract(c.after, '$.status') = 'accepted'"""
        return int(self._store.value(sql, (project_id, since)))

    def weak_and_quiet(self, project_id: int | None, since: float) -> list[Item]:
        """Weak cards of exactly this scope to which nothing has happened since then."""
        return self._items.where(
            """i.project_id IS ?1 AND i.status = 'candidate' AND i.weak AND NOT i.expired
               AND i.updated_at < ?2
               AND NOT EXISTS (SELECT 1 FROM learned_cards WHERE item_id = i.id
                               AND (raised_at >= ?2 OR place = 'held'))
               AND NOT EXISTS (SELECT 1 FROM evidence WHERE item_id = i.id AND time >= ?2)""",
            (project_id, since),
        )

    def facts_unconfirmed(self, project_id: int | None, since: float) -> list[Item]:
        """Accepted facts of exactly this scope that nothing has vouched for since then."""
        return self._items.where(
            """i.project_id IS ?1 AND i.status = 'accepted'
               AND i.kind IN ('hypothesis', 'observation') AND i.stale = ''
               AND coalesce(i.revalidated_at, i.created_at) < ?2""",
            (project_id, since),
        )

    def accepted_in_projects(self, kind: Kind) -> list[Item]:
        return self._items.where(
            "i.status = 'accepted' AND i.kind = ? AND i.project_id IS NOT NULL AND i.paths = '[]'",
            (kind.value,),
        )

    def was_offered_promotion(self, item: int) -> bool:
        sql = "SELECT 1 FROM links WHERE other_id = ? AND tie = 'promotes'"
        return bool(self._store.rows(sql, (item,)))

    def newest_live(self, project_id: int | None, limit: int) -> list[Item]:
        """Beliefs that hold, or would hold, in the project."""
        return self._items.where(
            """(i.project_id IS NULL OR i.project_id = ?) AND i.kind != 'skill'
               AND i.status IN ('candidate', 'accepted') AND NOT i.expired
               ORDER BY i.id DESC LIMIT ?""",
            (project_id, limit),
        )
