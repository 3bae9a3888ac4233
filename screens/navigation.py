"""Getting to what an id names: by a jump, a link, or the undoing of a change to it."""

from functools import partial
from typing import TYPE_CHECKING

from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import HUMAN
from mind_tui.domain.work import Episode, StoredEvent
from mind_tui.errors import Refused
from mind_tui.screens.dialog_opener import Asking
from mind_tui.screens.text import MUTED, WARN, Link, TextPart, line, text

if TYPE_CHECKING:
    from mind_tui.admin.undo import Reversed

_HOMES = {
    Prefix.BELIEF: "memory",
    Prefix.SKILL: "skills",
    Prefix.TRIAL: "skills",
    Prefix.REQUEST: "why",
    Prefix.KLINE: "society",
    Prefix.REFLECTION: "society",
}


class Navigating(Asking):
    _arriving: str | None = None
    """The id to reveal once this screen is shown."""

    def current_id(self) -> str | None:
        return None

    def reveal(self, id: str) -> None:
        """Put the cursor on this id, after a jump from elsewhere or an undo."""

    def say(self, message: TextPart, style: str = "") -> None:
        self.shell.say(message, style)

    def undoable(self, message: TextPart) -> TextPart:
        return text(message, (f" {self.key_for('undo')} undoes it.", MUTED))

    def go(self, name: str, id: str | None = None) -> None:
        """Show a screen. With an id it is a jump, from which `esc` comes back."""
        shell, origin = self.shell, self.shell.current_mode
        if id is None:
            shell.trail.clear()
        elif name != origin:
            shell.trail.append(origin)
        shell.say("")
        shell.show_page(name)
        if id is not None and isinstance(page := shell.page, Navigating):
            if name == origin:
                page.reveal(id)
            else:
                page._arriving = id

    def require_reachable(self, id: str) -> None:
        prefix, _ = parse(id)
        if prefix is Prefix.EVIDENCE:
            raise Refused("That evidence came from no session, so there is no episode to open.")
        if prefix is Prefix.REQUEST:
            self.mind.recall.why.trace(id)
        elif prefix in (Prefix.BELIEF, Prefix.SKILL):
            self.mind.beliefs.get(id)
        elif prefix is Prefix.EPISODE:
            self.mind.recall.why.require_stored(id)
        elif prefix not in (*_HOMES, Prefix.EVENT):
            raise Refused(f"{id} is shown with the item it belongs to.")

    def go_to(self, id: str) -> None:
        """Show whatever an id names, wherever that is."""
        prefix, number = parse(id)
        self.require_reachable(prefix.of(number))
        if prefix in (Prefix.EPISODE, Prefix.EVENT):
            from mind_tui.screens.dialogs.episode import episode_page

            self.shell.open(episode_page(self.mind, prefix, number, self._erase_from))
        else:
            self.go(_HOMES[prefix], prefix.of(number))

    def _erase_from(self, episode: Episode | None, cited: StoredEvent | None) -> None:
        from mind_tui.screens.erase import pick_to_erase

        pick_to_erase(self, episode, cited)

    def link(self, content: TextPart, id: str) -> Link:
        follow = partial(self.shell.attempt, partial(self.go_to, id))
        return Link(text(content), follow, leads_to=id)

    def require_open(self) -> None:
        if not (id := self.current_id()):
            raise Refused("Nothing is selected.")
        self.require_reachable(id)

    def action_open(self) -> None:
        if id := self.current_id():
            self.go_to(id)

    def action_go(self, name: str) -> None:
        self.go(name)

    def action_copy(self) -> None:
        if not (id := self.current_id()):
            raise Refused("Nothing here has an id to copy.")
        self.app.copy_to_clipboard(id)
        self.say(f"Copied {id}.")

    def require_undo(self) -> None:
        self.shell.require_undoable()

    def action_undo(self) -> None:
        from mind_tui.admin.undo import undo

        self.shell.write(partial(undo, self.mind, HUMAN), partial(self._reversed, "Undid"))

    def action_redo(self) -> None:
        from mind_tui.admin.undo import redo

        self.shell.write(partial(redo, self.mind, HUMAN), partial(self._reversed, "Redid"))

    def _reversed(self, did: str, done: "Reversed") -> TextPart:
        from mind_tui.store.traces import Traces

        entry = done.entry
        if entry.items:
            self.reveal(entry.items[-1])
        traces = Traces(self.mind.store)
        sent = any(traces.deliveries(id, 1) for id in entry.items[:20])
        caveat = " What agents were already sent cannot be recalled." if sent else ""
        summary = line(entry.summary).truncate(self.app.size.width - 10, ellipsis=True)
        return text(f"{did}: ", summary, (" ".join([caveat, *done.notes]), WARN))
