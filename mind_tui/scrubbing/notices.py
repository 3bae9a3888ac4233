"""What redacting again has changed, kept until the person has been told."""

import json
from dataclasses import asdict, dataclass, field
from typing import Self

from mind_tui.language.display import count
from mind_tui.store.database import Store
from mind_tui.store.erasure_state import ErasureState


@dataclass(slots=True)
class RedactionNotices:
    rows: dict[str, int] = field(default_factory=dict)
    ids: dict[str, list[str]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, store: Store) -> Self:
        return cls(**json.loads(ErasureState(store).news or "{}"))

    def add(self, sort: str, short_id: str | None) -> None:
        self.rows[sort] = self.rows.get(sort, 0) + 1
        if short_id:
            self.ids.setdefault(sort, []).append(short_id)

    def keep(self, store: Store) -> None:
        ErasureState(store).note_news(json.dumps(asdict(self)) if self.rows or self.remarks else "")

    def lines(self) -> list[str]:
        nouns = {
            "event": ("event", ""),
            "item": ("belief or skill", "beliefs and skills"),
            "check": ("check", ""),
            "other": ("other row", ""),
        }
        counts = [count(self.rows[sort], *nouns[sort]) for sort in nouns if sort in self.rows]
        lines = [f"Redacted secrets that were already stored: {', '.join(counts)}."] * bool(counts)
        if items := self.ids.get("item"):
            lines.append(f"The text changed in {', '.join(items)}. See that it still makes sense.")
        if checks := self.ids.get("check"):
            lines.append(f"These checks changed, and stop until approved: {', '.join(checks)}.")
        return [*lines, *dict.fromkeys(self.remarks)]


def take(store: Store) -> list[str]:
    """Once, and not while there is more to come."""
    if not ErasureState(store).news or ErasureState(store).needs_redaction:
        return []
    with store.writing():
        lines = RedactionNotices.of(store).lines()
        RedactionNotices().keep(store)
    return lines
