"""What happened to skills while the person was away, kept until they have been told."""

from mind_tui.store.database import Store
from mind_tui.store.models.meta import MetaKey


def waiting(store: Store) -> list[str]:
    return (store.meta(MetaKey.SKILL_NEWS) or "").splitlines()


def add(store: Store, *lines: str) -> None:
    with store.writing():
        store.set_meta(MetaKey.SKILL_NEWS, "\n".join((*waiting(store), *lines)))


def take(store: Store) -> list[str]:
    if not waiting(store):
        return []
    with store.writing():
        lines = waiting(store)
        store.set_meta(MetaKey.SKILL_NEWS, "")
    return lines
