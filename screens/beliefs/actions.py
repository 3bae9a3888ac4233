"""The keys that change a belief, on Review and Memory. Their dialogs are imported on first use."""

from mind_tui.beliefs import rules
from mind_tui.domain.items import Item
from mind_tui.errors import Refused
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs.card_panel import CardPanel
from mind_tui.screens.beliefs.item_list import ItemList
from mind_tui.screens.beliefs.verdicts import VerdictFlow
from mind_tui.screens.keys import key

CHANGING = [
    key("belief.edit", "e", "edit", "edit", "Edit the wording, kind and scope"),
    key("belief.merge", "m", "change('merge')", "merge", "Merge into a duplicate"),
    key("belief.scope", "c", "change('scope')", "scope", "Change the scope"),
    key("belief.kind", "t", "change('kind')", "kind", "Change the kind"),
    key("belief.evidence", "n", "change('add_evidence')", "evidence", "Add evidence by hand"),
    key("belief.unlink", "-", "unlink", "remove", "Remove a wrong piece of evidence"),
    key("belief.checks", "C", "change('checks')", "checks", "Add, approve or remove a check"),
    key("belief.guard", "F", "guard", "guard", "Try a guard on your history, and arm or remove it"),
    key(
        "belief.revalidate",
        "R",
        "change('revalidate')",
        "revalidate",
        "Revalidate: run its checks, or vouch for it",
    ),
    key("belief.history", "H", "history", "history", "Show its history and what it replaced"),
]


class BeliefActions:
    def __init__(
        self, screen: ConsoleScreen, items: ItemList, card: CardPanel, verdicts: VerdictFlow
    ) -> None:
        self._screen, self._items, self._card, self._verdicts = screen, items, card, verdicts

    def require_edit(self) -> Item:
        return self._items.item

    require_history = require_edit

    def action_edit(self) -> None:
        from mind_tui.screens.beliefs.editing import edit_belief

        item = self._items.target_anew()
        if not self._verdicts.sent_to_skills():
            # Revealed afterwards, since its new words may not match the filter.
            edit_belief(self._screen, item.id, self._screen.reveal, self._card.preview(item))

    def require_change(self, what: str) -> None:
        item, checks = self._verdicts.require_belief(), self._screen.mind.checks
        if what == "merge":
            rules.require_live(item, "merge")
        elif what == "revalidate" and not any(check.approved for check in checks.of(item.id)):
            rules.require_accepted(item, "revalidated")

    def action_change(self, what: str) -> None:
        from mind_tui.screens.beliefs.changes import BeliefChanges

        getattr(BeliefChanges(self._screen, self._items.target), what)()

    def require_guard(self) -> None:
        item = self._verdicts.require_belief()
        rules.require_live(item, "guard")

    def action_guard(self) -> None:
        from mind_tui.screens.guards.dialog import open_guards

        open_guards(self._screen, self._items.target.id)

    def require_unlink(self) -> None:
        card = self._screen.mind.beliefs.card(self._items.item.id)
        if not (card.supporting or card.contradicting):
            raise Refused(f"{card.item.id} has no evidence to remove.")

    def action_unlink(self) -> None:
        from mind_tui.screens.beliefs.changes import BeliefChanges

        changes = BeliefChanges(self._screen, self._items.target)
        changes.remove_evidence(self._card.selected_evidence)

    def action_history(self) -> None:
        from mind_tui.screens.beliefs.history import show_history

        show_history(self._screen, self._items.item)
