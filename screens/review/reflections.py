"""The reflections that need a decision. They stand in the inbox after its cards."""

from collections.abc import Sequence
from functools import partial

from mind_tui.domain.reflections import Reflection
from mind_tui.errors import Refused
from mind_tui.screens import reflections
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs.card_panel import CardPanel
from mind_tui.screens.beliefs.item_list import ItemList
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import ID, WARN, joined
from mind_tui.store.reflections import Reflections


class InboxReflections:
    def __init__(self, screen: ConsoleScreen, items: ItemList, card: CardPanel) -> None:
        self._screen, self._items, self._card = screen, items, card
        self.waiting: Sequence[Reflection] = ()

    def reload(self) -> None:
        """The brains are imported only if there is need, since the first frame waits for this."""
        mind = self._screen.mind
        has_any = Reflections(mind.store).unanswered()
        self.waiting = mind.reflection.to_decide(self._screen.project) if has_any else ()

    @property
    def listed(self) -> Sequence[Reflection]:
        """A filter speaks of cards, and so leaves them out."""
        is_inbox = self._items.view == 0 and not self._screen.filter.text
        return self.waiting if is_inbox and not self._items.hidden else ()

    @property
    def current(self) -> Reflection | None:
        return row if isinstance(row := self._items.rows.current, Reflection) else None

    def named(self, id: str) -> Reflection | None:
        """An undo names the belief, which stands for its reflection unless it is listed itself."""
        found = next((each for each in self.waiting if id in (each.id, each.finding.about)), None)
        is_card = found and found.id != id and self._items.holds(self._items.query, id)
        return None if is_card else found

    def show(self, reflection: Reflection) -> None:
        brain = f"{reflection.finding.concern.brain}-brain"
        title = joined([(reflection.id, ID), "reflection", (brain, WARN)])
        draw = partial(reflections.reflection_lines, self._screen, reflection)
        self._card.show_other(draw, title, reflection.id)

    @staticmethod
    def hints(reflection: Reflection) -> Hints:
        step = reflection.finding.step
        answers = [("review.accept", step.kind if step else "apply"), ("review.reject", "dismiss")]
        return [*answers, "open", "undo", "review.trend", "next"]

    def require_reflections(self) -> None:
        if not self.waiting:
            society = self._screen.key_for("screen.society")
            raise Refused(f"No reflection needs a decision. {society} shows them all.")

    def action_reflections(self) -> None:
        """From one of them, on to the next."""
        ids = [each.id for each in self.waiting]
        at = ids.index(self.current.id) + 1 if self.current and self.current.id in ids else 0
        self._screen.reveal(ids[at % len(ids)])
