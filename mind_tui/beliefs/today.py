"""The day so far, for the first line of the Review screen."""

from datetime import datetime

from mind_tui.beliefs.service import Beliefs
from mind_tui.domain.checks import Today
from mind_tui.domain.work import Project
from mind_tui.store.database import Store
from mind_tui.store.review_queue import ReviewQueue


def today(store: Store, project: Project | None, now: float) -> Today:
    """With no project, of them all."""
    midnight = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0).timestamp() // 1
    queue, beliefs, scope = ReviewQueue(store), Beliefs(store), project.id if project else None
    return Today(
        sessions=queue.sessions_since(scope, midnight),
        new_cards=queue.cards_since(scope, midnight),
        contested=beliefs.count("is:contested -is:weak", project, everywhere=not project),
        stale=beliefs.count("is:stale -is:weak", project, everywhere=not project),
        auto_accepted=queue.auto_accepted_since(scope, midnight),
    )
