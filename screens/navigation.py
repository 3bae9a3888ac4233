"""Getting to what an id names, by a jump or a link."""

from functools import partial

from mind_tui.domain.ids import Prefix, parse
from mind_tui.errors import Refused
from mind_tui.screens.controller import Controller
from mind_tui.screens.text import Link, TextPart, text

_HOMES = {
    Prefix.BELIEF: "memory",
    Prefix.SKILL: "skills",
    Prefix.TRIAL: "skills",
    Prefix.REQUEST: "why",
    Prefix.KLINE: "society",
    Prefix.REFLECTION: "society",
}


class Navigator:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    def require_reachable(self, id: str) -> None:
        mind, (prefix, _) = self._controller.mind, parse(id)
        if prefix is Prefix.EVIDENCE:
            raise Refused("That evidence came from no session, so there is no episode to open.")
        if prefix is Prefix.REQUEST:
            mind.recall.why.trace(id)
        elif prefix in (Prefix.BELIEF, Prefix.SKILL):
            mind.beliefs.get(id)
        elif prefix is Prefix.EPISODE:
            mind.recall.why.require_stored(id)
        elif prefix not in (*_HOMES, Prefix.EVENT):
            raise Refused(f"{id} is shown with the item it belongs to.")

    def go_to(self, id: str) -> None:
        """Show whatever an id names, wherever that is."""
        prefix, number = parse(id)
        self.require_reachable(prefix.of(number))
        if prefix in (Prefix.EPISODE, Prefix.EVENT):
            from mind_tui.screens.dialogs.episode import EpisodeDialog

            self._controller.open(EpisodeDialog(self._controller, prefix, number))
        else:
            self._controller.go(_HOMES[prefix], prefix.of(number))

    def link(self, content: TextPart, id: str) -> Link:
        follow = partial(self._controller.attempt, partial(self.go_to, id))
        return Link(text(content), follow, leads_to=id)

    def action_go(self, name: str) -> None:
        self._controller.go(name)
