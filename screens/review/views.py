"""The inbox's views, and the panes about today."""

from collections.abc import Sequence

from textual.content import Content

from mind_tui.domain.checks import Today
from mind_tui.domain.items import Card, JournalEntry
from mind_tui.language.display import count
from mind_tui.screens.beliefs.item_list import SavedView
from mind_tui.screens.text import (
    BAD,
    KEY,
    MUTED,
    STRONG,
    WARN,
    PaneLine,
    TextPart,
    columns,
    joined,
    line,
    text,
    when,
)

VIEWS = (
    SavedView(
        "Needs me",
        "is:review",
        "Nothing needs you.\n\nRules that you state to an agent, and what its commands show, "
        "arrive here as cards. `mind connect` captures them live; `mind import` reads the past.",
    ),
    SavedView(
        "Contested",
        "is:contested",
        "Nothing is contested. A belief comes here when later work speaks against it.",
    ),
    SavedView(
        "Stale",
        "is:stale",
        "Nothing is stale. A fact comes here when its check fails, its file changes, or it ages. "
        "`mind check` attaches a check.",
    ),
    SavedView(
        "Snoozed", "is:snoozed", "Nothing is snoozed. A snoozed card waits here until it is due."
    ),
    SavedView(
        "Weak",
        "is:weak",
        "No weak cards. What might be a rule, but was not clearly meant as one, waits here.",
    ),
    SavedView(
        "Auto",
        "is:auto",
        "Nothing was accepted automatically. Only a check of yours can do that: `mind check`.",
    ),
)


HEADINGS = ("id", "kind", "claim", "project", "ev.", "age")


def row_columns(width: int, id_width: int, all_projects: bool, *row: TextPart) -> Content:
    id, kind, claim, project, tally, since = row
    return columns(
        width,
        (id, id_width),
        (kind, 5),
        (claim, 0),
        *([(project, 10 if width < 90 else 16)] if all_projects and width >= 70 else []),
        (tally, -7),
        *([(since, -5)] if width >= 70 else []),
    )


def elsewhere(skills: int, key: str) -> TextPart:
    if not skills:
        return ""
    return text(f"\n\nSkills to try or approve: {skills:,}. ", (key, KEY), " goes there.")


def today_parts(today: Today) -> list[TextPart]:
    figures = (
        (today.sessions, "session", "", STRONG),
        (today.new_cards, "new card", "", STRONG),
        (today.contested, "contested", "contested", BAD),
        (today.stale, "stale", "stale", WARN),
        (today.auto_accepted, "auto-accepted", "auto-accepted", STRONG),
    )
    return [(count(n, one, many), style if n else MUTED) for n, one, many, style in figures]


def today_line(today: Today) -> TextPart:
    return text(("Today: ", MUTED), joined(today_parts(today), ", "))


def trail_lines(entries: Sequence[JournalEntry], now: float, width: int) -> list[PaneLine]:
    return [
        columns(
            width,
            ((when(entry.time, now), MUTED), 6),
            (line(described(entry), f"{MUTED} strike" if entry.undone else ""), 0),
        )
        for entry in entries
    ] or [text(("Your verdicts will be listed here.", MUTED))]


def described(entry: JournalEntry) -> str:
    return f"{entry.verb}: {entry.summary}" if entry.verb in ("undo", "redo") else entry.summary


def effect_of_accepting(card: Card) -> str:
    ids = ", ".join(other.id for other in card.supersedes)
    if card.item.project_id is None and all(other.project_id for other in card.supersedes):
        return f"It holds in every project, in place of {ids}."
    return f"{ids} is superseded."
