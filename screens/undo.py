"""The undo and redo keys."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from mind_tui.domain.items import HUMAN
from mind_tui.errors import Refused
from mind_tui.screens.controller import Controller
from mind_tui.screens.text import WARN, TextPart, line, text
from mind_tui.store.journal import Journal

if TYPE_CHECKING:
    from mind_tui.admin.undo import Reversed


class UndoActions:
    def __init__(self, controller: Controller, reveal: Callable[[str], object]) -> None:
        self._controller, self._mind, self._reveal = controller, controller.mind, reveal
        self._checked_at: int | None = None
        self._refusal = ""

    def require_undo(self) -> None:
        """Asked for every footer, so the answer is kept until the store changes."""
        if self._controller.tasks.writes:  # the change to undo is still on its way
            return
        if (version := self._mind.store.data_version()) != self._checked_at:
            try:
                Journal(self._mind.store).require_undoable()
                self._refusal = ""
            except Refused as refusal:
                self._refusal = str(refusal)
            self._checked_at = version
        if self._refusal:
            raise Refused(self._refusal)

    def action_undo(self) -> None:
        from mind_tui.admin.undo import undo

        self._controller.tasks.write(partial(undo, self._mind, HUMAN), partial(self._done, "Undid"))

    def action_redo(self) -> None:
        from mind_tui.admin.undo import redo

        self._controller.tasks.write(partial(redo, self._mind, HUMAN), partial(self._done, "Redid"))

    def _done(self, did: str, done: "Reversed") -> TextPart:
        from mind_tui.store.traces import Traces

        entry = done.entry
        if entry.items:
            self._reveal(entry.items[-1])
        traces = Traces(self._mind.store)
        sent = any(traces.deliveries(id, 1) for id in entry.items[:20])
        caveat = " What agents were already sent cannot be recalled." if sent else ""
        summary = line(entry.summary).truncate(self._controller.app.size.width - 10, ellipsis=True)
        return text(f"{did}: ", summary, (" ".join([caveat, *done.notes]), WARN))
