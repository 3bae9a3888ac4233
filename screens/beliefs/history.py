"""A belief's past: its revisions as differences, the journal, and its chain."""

import time
from collections.abc import Sequence

from mind_tui.domain.items import Item, Revision
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs import labels
from mind_tui.screens.text import (
    BLANK,
    MUTED,
    STRONG,
    PaneLine,
    TextPart,
    columns,
    difference,
    field,
    heading,
    joined,
    text,
    when,
    wrap,
)
from mind_tui.store.projects import Projects


def show_history(screen: ConsoleScreen, item: Item) -> None:
    beliefs, now = screen.mind.beliefs, time.time()
    chain, entries = beliefs.chain(item.id), beliefs.history(item.id)
    revisions = sorted(beliefs.revisions(item.id), key=lambda revision: revision.number)

    def place(revision: Revision) -> str:
        project = revision.project_id and Projects(screen.mind.store).get(revision.project_id)
        return " ".join([project.name if project else "global", *revision.paths])

    def change(old: Revision | None, new: Revision) -> TextPart:
        if old is None:
            return new.text
        parts: list[TextPart] = [difference(old.text, new.text)] if old.text != new.text else []
        pairs = (("kind", old.kind, new.kind), ("scope", place(old), place(new)))
        parts += [f"{name}: {was} → {now}" for name, was, now in pairs if was != now]
        return joined(parts or ["its steps changed"], "\n")

    def lines(width: int, height: int) -> Sequence[PaneLine]:
        page: list[PaneLine] = [heading("Revisions", width)]
        for old, new in reversed(list(zip([None, *revisions], revisions, strict=False))):
            by = [when(new.time, now), labels.who(new.actor), *filter(None, [new.reason])]
            page += field(f"rev {new.number}", (" · ".join(by), MUTED), width, label_width=8)
            page += wrap(change(old, new), width, indent=8)
        if len(chain) > 1:
            page += [BLANK, heading("Chain, oldest first", width)]
            for each in chain:
                here = ("this one", STRONG) if each.id == item.id else ""
                row = columns(
                    width, (labels.status(each), 10), (labels.mention(each), 0), (here, -8)
                )
                page.append(row if here else screen.navigator.link(row, each.id))
        page += [BLANK, heading("Journal", width)]
        for entry in entries:
            said = text(
                (f"{labels.who(entry.actor)} ", STRONG),
                f"{entry.verb}: " if entry.verb in ("undo", "redo") else "",
                entry.summary,
                (f" ({entry.reason})", MUTED) if entry.reason else "",
                (" (undone)", MUTED) if entry.undone else "",
            )
            page += field(f"{when(entry.time, now):8} {entry.id}", said, width, label_width=16)
        return page

    screen.dialogs.show_text(f"History of {item.id}", lines)
