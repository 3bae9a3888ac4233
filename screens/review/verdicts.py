"""Review's verdict keys."""

from datetime import datetime, timedelta
from functools import partial

from mind_tui.beliefs import rules
from mind_tui.domain.items import HUMAN, Flag, Item
from mind_tui.domain.reflections import Reflection
from mind_tui.domain.review import Card, Resolution, Seen
from mind_tui.errors import MindError, Refused
from mind_tui.language.display import count
from mind_tui.screens import reflections
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs.card_panel import CardPanel
from mind_tui.screens.beliefs.item_list import ItemList
from mind_tui.screens.beliefs.marks import MarkedItems
from mind_tui.screens.beliefs.verdicts import VerdictFlow
from mind_tui.screens.text import STRONG, WARN, line

_FORESEEN = 20
"""Of more marks than this, the verdict itself finds out which it must skip."""


class ReviewVerdicts:
    def __init__(
        self,
        screen: ConsoleScreen,
        items: ItemList,
        marks: MarkedItems,
        card: CardPanel,
        flow: VerdictFlow,
    ) -> None:
        self._screen, self._mind, self._flow = screen, screen.mind, flow
        self._items, self._marks, self._card = items, marks, card

    def _reflection(self) -> Reflection | None:
        """The one that a verdict is for, if it is not for cards."""
        row = self._items.rows.current
        return row if isinstance(row, Reflection) and not self._marks else None

    def require_accept(self) -> Item | None:
        if self._reflection():
            return None
        if not self._marks:
            return self._items.item
        if len(self._marks) > _FORESEEN:
            return None
        refusals = []
        for id in self._marks.seen:
            try:
                return self._acceptable_in_bulk(self._mind.beliefs.card(id))
            except MindError as refusal:
                refusals.append(str(refusal))
        raise Refused(" ".join(refusals[:4]))

    def _acceptable_in_bulk(self, card: Card) -> Item:
        rules.require_belief(card.item, "It is approved on Skills.")
        rules.require_undisputed(card.item, card.conflicts)
        if card.warning:
            anyway = self._screen.key_for("review.anyway")
            raise Refused(f"{card.item.id} is not proven; {anyway} accepts it, with a reason.")
        return card.item

    def action_accept(self) -> None:
        if self._marks:
            self._flow.decide_marked("accept", "Accepted")
        elif reflection := self._reflection():
            self._items.require_seen()
            reflections.apply(self._screen, reflection)
        elif not self._flow.sent_to_skills():
            item = self._items.target
            self._flow.require_in_time(item)
            # No question pops up here: the next `a` of a quick run would be typed into it.
            if self._card.shown and self._card.shown.warning:
                anyway = self._screen.key_for("review.anyway")
                self._screen.say(
                    f"{item.id} is not proven. {anyway} accepts it anyway, with a reason.", WARN
                )
            else:
                self._flow.accept_item(item)

    def action_anyway(self) -> None:
        if self._marks:
            title = f"Why accept {count(len(self._marks), 'card')} anyway?"
            self._screen.dialogs.ask(title, partial(self._flow.decide_marked, "accept", "Accepted"))
        elif not self._flow.sent_to_skills():
            item = self._items.target
            self._flow.require_in_time(item)
            self._flow.ask_reason(
                self._mind.beliefs.card(item.id), partial(self._flow.accept_item, item, None)
            )

    def require_settle(self, how: str) -> None:
        item = self._flow.require_belief()
        card = self._card.shown or self._mind.beliefs.card(item.id)
        if not card.conflicts:
            accept = self._screen.key_for("review.accept")
            raise Refused(f"{item.id} conflicts with nothing. {accept} accepts it.")
        for other in card.conflicts if how == Resolution.SUPERSEDE else ():
            rules.replacement_tie(item.project_id, other)

    def action_settle(self, how: str) -> None:
        self._flow.accept_item(self._items.target, Resolution(how))

    def _reject(self, item: Item | None, reason: str = "") -> None:
        if item is None:
            self._flow.decide_marked("reject", "Rejected", reason)
        else:
            self._flow.dismiss_item(item, reason)

    def require_reject(self) -> None:
        if not self._reflection():
            self._flow.require_dismissible()

    def action_reject(self) -> None:
        if reflection := self._reflection():
            self._items.require_seen()
            reflections.dismiss(self._screen, reflection)
        else:
            self._reject(None if self._marks else self._items.target)

    def action_reject_because(self) -> None:
        item = None if self._marks else self._items.target
        what = item.id if item else count(len(self._marks), "card")
        body = line(item.text, STRONG) if item else ""
        self._screen.dialogs.ask(f"Why reject {what}?", partial(self._reject, item), body=body)

    def require_snooze(self, until_evidence: bool = False) -> None:
        if self._marks or (Flag.SNOOZED in self._items.item.flags and not until_evidence):
            return
        rules.require_waiting(
            self._items.item, self._card.shown.conflicts if self._card.shown else ()
        )

    def action_snooze(self, until_evidence: bool = False) -> None:
        item, beliefs = None if self._marks else self._items.target, self._mind.beliefs
        midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
        until = None if until_evidence else (midnight + timedelta(days=1)).timestamp()
        if item is None:
            self._flow.decide_marked("snooze", "Snoozed", until=until)
        elif Flag.SNOOZED in item.flags and not until_evidence:
            self._flow.decide(
                partial(beliefs.verdicts.wake, Seen.of(item), HUMAN), f"Woke {item.id}."
            )
        else:
            self._flow.decide(
                partial(beliefs.verdicts.snooze, Seen.of(item), HUMAN, until),
                f"Snoozed {item.id} until {'tomorrow' if until else 'new evidence'}.",
            )
