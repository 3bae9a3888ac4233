"""Verdicts can reach outside the store: a skill that stops being active takes its files along."""

from typing import NamedTuple

from mind_tui.domain.items import Actor, Entry
from mind_tui.mind import Mind


class Reversed(NamedTuple):
    entry: Entry
    notes: list[str]


def undo(mind: Mind, actor: Actor, entry_id: str | None = None) -> Reversed:
    return _settled(mind, mind.beliefs.undo(actor, entry_id))


def redo(mind: Mind, actor: Actor) -> Reversed:
    return _settled(mind, mind.beliefs.redo(actor))


def settle(mind: Mind) -> list[str]:
    """Bring written skill folders into line with the store. Returns what to tell the person."""
    return mind.skills.sync_files()


def _settled(mind: Mind, entry: Entry) -> Reversed:
    skills = not entry.items or any(short_id.startswith("s") for short_id in entry.items)
    return Reversed(entry, settle(mind) if skills else [])
