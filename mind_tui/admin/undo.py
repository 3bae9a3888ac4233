"""Undo and redo, which also bring the skill folders that Mind wrote back into line."""

from typing import NamedTuple

from mind_tui.domain.items import Actor
from mind_tui.domain.review import JournalEntry
from mind_tui.mind import Mind


class Reversed(NamedTuple):
    entry: JournalEntry
    notes: list[str]


def undo(mind: Mind, actor: Actor, entry_id: str | None = None) -> Reversed:
    return _settled(mind, mind.beliefs.verdicts.undo(actor, entry_id))


def redo(mind: Mind, actor: Actor) -> Reversed:
    return _settled(mind, mind.beliefs.verdicts.redo(actor))


def settle(mind: Mind) -> list[str]:
    """Bring written skill folders into line with the store. Returns what to tell the person."""
    return mind.skills.sync_files()


def _settled(mind: Mind, entry: JournalEntry) -> Reversed:
    skills = not entry.items or any(short_id.startswith("s") for short_id in entry.items)
    return Reversed(entry, settle(mind) if skills else [])
