"""The verdicts that Review and Memory both give, and the questions that they may need first."""

from collections.abc import Callable, Sequence
from functools import partial

from mind_tui.admin.undo import settle
from mind_tui.beliefs import rules
from mind_tui.domain.items import HUMAN, Flag, Item, Kind, Status
from mind_tui.domain.review import BulkResult, Card, Resolution, Seen
from mind_tui.errors import Refused
from mind_tui.language.display import count
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs import labels
from mind_tui.screens.beliefs.card_panel import CardPanel
from mind_tui.screens.beliefs.item_list import ItemList
from mind_tui.screens.beliefs.marks import MarkedItems
from mind_tui.screens.text import STRONG, WARN, TextPart, joined, line, text


def resolutions(card: Card) -> dict[Resolution, tuple[str, str]]:
    """The ways to settle a card's conflict that make sense for its scopes, with key and label."""
    if card.item.project_id and all(other.project_id is None for other in card.conflicts):
        first = {Resolution.OVERRIDE: ("O", "Override: this one holds here, the other elsewhere")}
    else:
        first = {Resolution.SUPERSEDE: ("S", "Supersede: this one replaces the rest")}
    return {**first, Resolution.KEEP_BOTH: ("B", "Keep both")}


class VerdictFlow:
    def __init__(
        self,
        screen: ConsoleScreen,
        items: ItemList,
        marks: MarkedItems,
        card: CardPanel,
        deciding: Callable[[], object] = lambda: None,
    ) -> None:
        """`deciding` is called as each verdict on one item is given."""
        self._screen, self._mind, self._deciding = screen, screen.mind, deciding
        self._items, self._marks, self._card = items, marks, card

    def decide(self, work: Callable[[], Item], message: TextPart) -> None:
        self._deciding()
        self._screen.tasks.write(
            lambda: self._settle([work()]),
            lambda notes: self._screen.undoable(text(message, *notes)),
        )

    def _settle(self, decided: Sequence[Item]) -> list[str]:
        """A skill that is no longer active takes its files along."""
        skills = any(item.kind is Kind.SKILL for item in decided)
        return [f" {note}" for note in settle(self._mind)] if skills else []

    def accept_item(
        self, item: Item, resolution: Resolution | None = None, reason: str = ""
    ) -> None:
        """Ask first for whatever the verdict lacks: how to settle a conflict, or a reason."""
        self.require_in_time(item)
        card = self._mind.beliefs.card(item.id)
        others = ", ".join(other.id for other in (*card.conflicts, *card.supersedes))
        if card.conflicts and not resolution:
            self._screen.dialogs.choose(
                f"{item.id} conflicts with {others}",
                *(
                    (press, label, partial(self.accept_item, item, how, reason))
                    for how, (press, label) in resolutions(card).items()
                ),
                body=joined(
                    [
                        labels.mention(each).truncate(130, ellipsis=True)
                        for each in (item, *card.conflicts[:3])
                    ],
                    "\n",
                ),
            )
        elif card.warning and not reason:
            self.ask_reason(card, partial(self.accept_item, item, resolution))
        else:
            beside = "beside" if resolution is Resolution.KEEP_BOTH else "in place of"
            words = self._card.preview(item)
            did = f"Accepted {item.id}" + (" in the wording shown" if words else "")
            self.decide(
                partial(
                    self._mind.beliefs.verdicts.accept_as,
                    Seen.of(item),
                    words,
                    HUMAN,
                    reason,
                    resolution,
                ),
                did + (f", {beside} {others}." if others else "."),
            )

    def require_in_time(self, item: Item) -> None:
        if Flag.ENDED in item.flags:
            edit = self._screen.key_for("belief.edit")
            raise Refused(f"{item.id} {rules.ending(item)}. {edit} changes or clears its end.")

    def dismiss_item(self, item: Item, reason: str = "") -> None:
        # What has ended is retired: rejected, it would stay out when it is said of another day.
        candidate = item.status is Status.CANDIDATE and Flag.ENDED not in item.flags
        beliefs = self._mind.beliefs
        verdict = beliefs.verdicts.reject if candidate else beliefs.verdicts.retire
        work = partial(verdict, Seen.of(item), HUMAN, reason)
        self.decide(work, f"{'Rejected' if candidate else 'Retired'} {item.id}.")

    def require_dismissible(self) -> None:
        if not self._marks:
            rules.require_live(self._items.item, "retire")
        elif not any(
            seen.status is None or seen.status.is_live for seen in self._marks.seen.values()
        ):
            raise Refused("All that is marked has already been rejected, retired or superseded.")

    def require_belief(self) -> Item:
        if (item := self._items.item).kind is Kind.SKILL:
            raise Refused(
                f"That is done on Skills. {self._screen.key_for('open')} opens {item.id} there."
            )
        return item

    def sent_to_skills(self) -> bool:
        """A skill is approved and edited beside its steps and its trial."""
        if is_skill := self._items.item.kind is Kind.SKILL:
            self._screen.navigator.go_to(self._items.item.id)
        return is_skill

    def decide_marked(
        self, verb: str, did: str, reason: str = "", until: float | None = None
    ) -> None:
        """One verdict and one undo for all that are marked. What is skipped stays marked."""
        seen = list(self._marks.seen.values())

        notes: list[str] = []

        def done(result: BulkResult) -> TextPart:
            self._marks.replace([self._mind.beliefs.get(id) for id, _ in result.skipped])
            said = f"{did} {len(result.done):,} of {count(len(seen), 'item')}.{''.join(notes)}"
            if not result.skipped:
                return self._screen.undoable(said)
            why = " ".join(why for _, why in result.skipped[:4])
            return text(said, (f" Skipped {len(result.skipped):,}, still marked. {why}", WARN))

        def work() -> BulkResult:
            result = self._mind.beliefs.verdicts.bulk(verb, seen, HUMAN, reason, until)
            notes.extend(self._settle(result.done))
            return result

        self._screen.say(f"Deciding on {count(len(seen), 'item')}…")
        self._screen.tasks.write(work, done)

    def ask_reason(self, card: Card, then: Callable[[str], object]) -> None:
        words = self._card.preview(card.item) or card.item.text
        claim = line(words, STRONG).truncate(260, ellipsis=True)
        body = text(claim, (f"\n\n{card.warning}", WARN) if card.warning else "")
        self._screen.dialogs.ask(f"Why accept {card.item.id} anyway?", then, body=body)
