"""The card of the item under the cursor, and stepping through its other wordings."""

import time
from collections.abc import Callable, Sequence

from mind_tui.beliefs.card_details import Wording, exchange, wordings
from mind_tui.domain.items import Item
from mind_tui.domain.reflections import Debate
from mind_tui.domain.review import Card, Evidence, Seen
from mind_tui.errors import Refused
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs import labels
from mind_tui.screens.beliefs.card import CardView
from mind_tui.screens.beliefs.item_list import ItemList
from mind_tui.screens.beliefs.marks import MarkedItems
from mind_tui.screens.text import KEY, TextPart, joined, line
from mind_tui.screens.widgets.text_pane import DrawLines, TextPane


class CardPanel:
    def __init__(
        self,
        screen: ConsoleScreen,
        items: ItemList,
        marks: MarkedItems,
        notes: Callable[[Card], Sequence[tuple[str, TextPart]]],
        advice: Callable[[Card], Debate | None] = lambda card: None,
    ) -> None:
        """`notes` and `advice` are what the screen adds to a card."""
        self._screen, self._items, self._marks = screen, items, marks
        self._notes, self._advice = notes, advice
        self.pane = TextPane(id="card")
        self.shown: Card | None = None
        self._wordings: list[Wording] = []
        self._preview: tuple[Seen, str] | None = None

    def show(self) -> None:
        if not isinstance(item := self._items.rows.current, Item):
            self.show_other(lambda width, height: (), "")
            return
        mind, self.shown = self._screen.mind, None
        self.shown = card = mind.beliefs.card(item.id)
        self._wordings = wordings(card)
        place = self._place_of_preview(item)
        if self._preview != (Seen.of(item), self._wordings[place].text):
            self._preview = None
        view = CardView(
            card,
            time.time(),
            self._screen.navigator.link,
            mind.checks.of(item.id),
            self._advice(card),
            self._notes(card),
            exchange(mind.store, self._wordings[place].evidence),
            self.preview(item),
            adherence=mind.adherence.for_card(item),
        )
        counter = [(f"wording {place + 1} of {len(self._wordings)}", KEY)] if self._preview else []
        self.pane.show(view.lines, subject=item.id)
        self.pane.set_titles(joined([*counter, labels.title(item)]), line(labels.where(item)))

    def show_other(self, draw: DrawLines, title: TextPart, subject: str | None = None) -> None:
        """Something that is no card."""
        self.shown, self._wordings, self._preview = None, [], None
        self.pane.show(draw, subject=subject)
        self.pane.set_titles(title, "")

    def end_preview(self) -> None:
        """A verdict on marks takes each card as it is worded."""
        if self._preview:
            self.show()

    def preview(self, item: Item) -> str | None:
        """The other wording that is on show for it. It lasts while the cursor stays."""
        seen, words = self._preview or (None, None)
        return words if seen == Seen.of(item) and words != item.text else None

    def _place_of_preview(self, item: Item) -> int:
        shown = None if self._marks else self.preview(item)
        return next((at for at, each in enumerate(self._wordings) if each.text == shown), 0)

    def require_wording(self, by: int) -> None:
        item = self._items.item
        if self._marks:
            raise Refused("Marked cards are accepted as they are worded. Unmark them first.")
        if len(self._wordings) < 2:
            raise Refused(
                f"{item.id} has no other wording. {self._screen.key_for('belief.edit')} edits it."
            )

    def action_wording(self, by: int) -> None:
        item = self._items.item
        place = (self._place_of_preview(item) + by) % len(self._wordings)
        self._preview = Seen.of(item), self._wordings[place].text
        self.show()

    @property
    def selected_evidence(self) -> Evidence | None:
        link = self.pane.link
        return link.subject if link and isinstance(link.subject, Evidence) else None
