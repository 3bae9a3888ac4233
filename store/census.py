"""Counts for the whole store."""

from dataclasses import dataclass

from mind_tui.store.database import Store


@dataclass(frozen=True, slots=True)
class Census:
    projects: int
    sessions: int
    events: int
    episodes: int
    candidates: int
    """Beliefs and skills with no verdict yet: weak, snoozed and expired ones too."""
    beliefs: int
    """Accepted beliefs."""
    skills: int
    """Active skills."""


def census(store: Store) -> Census:
    counted = (
        "projects WHERE merged_into IS NULL",
        "sessions",
        "events",
        "episodes",
        "items WHERE status = 'candidate'",
        "items WHERE status = 'accepted' AND kind != 'skill'",
        "items WHERE status = 'accepted' AND kind = 'skill'",
    )
    columns = ", ".join(f"(SELECT count(*) FROM {rows})" for rows in counted)
    return Census(*store.rows(f"SELECT {columns}")[0])
