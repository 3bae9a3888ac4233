"""The verdicts and changes that Review and Memory both offer."""

from collections.abc import Callable, Sequence
from functools import partial

from mind_tui.admin.undo import settle
from mind_tui.beliefs import rules
from mind_tui.domain.items import (
    HUMAN,
    BulkResult,
    Card,
    Flag,
    Item,
    Kind,
    Resolution,
    Seen,
    Status,
)
from mind_tui.errors import Refused
from mind_tui.language.display import count
from mind_tui.screens.beliefs import labels
from mind_tui.screens.beliefs.item_list import Listing
from mind_tui.screens.keys import key
from mind_tui.screens.text import STRONG, WARN, TextPart, joined, line, text

CHANGING = [
    key("belief.edit", "e", "edit", "edit", "Edit the wording, kind and scope"),
    key("belief.merge", "m", "change('merge')", "merge", "Merge into a duplicate"),
    key("belief.scope", "c", "change('scope')", "scope", "Change the scope"),
    key("belief.kind", "t", "change('kind')", "kind", "Change the kind"),
    key("belief.evidence", "n", "change('add_evidence')", "evidence", "Add evidence by hand"),
    key("belief.unlink", "-", "unlink", "remove", "Remove a wrong piece of evidence"),
    key("belief.checks", "C", "change('checks')", "checks", "Add, approve or remove a check"),
    key(
        "belief.revalidate",
        "R",
        "change('revalidate')",
        "revalidate",
        "Revalidate: run its checks, or vouch for it",
    ),
    key("belief.history", "H", "history", "history", "Show its history and what it replaced"),
]


def resolutions(card: Card) -> dict[Resolution, tuple[str, str]]:
    """The ways to settle a card's conflict that make sense for its scopes, with key and label."""
    if card.item.project_id and all(other.project_id is None for other in card.conflicts):
        first = {Resolution.OVERRIDE: ("O", "Override: this one holds here, the other elsewhere")}
    else:
        first = {Resolution.SUPERSEDE: ("S", "Supersede: this one replaces the rest")}
    return {**first, Resolution.KEEP_BOTH: ("B", "Keep both")}


class BeliefScreen(Listing):
    def decide(self, work: Callable[[], Item], message: TextPart) -> None:
        self.shell.write(
            lambda: self._settle([work()]), lambda notes: self.undoable(text(message, *notes))
        )

    def _settle(self, decided: Sequence[Item]) -> list[str]:
        """A skill that is no longer active takes its files along."""
        skills = any(item.kind is Kind.SKILL for item in decided)
        return [f" {note}" for note in settle(self.mind)] if skills else []

    def accept_item(
        self, item: Item, resolution: Resolution | None = None, reason: str = ""
    ) -> None:
        """Ask first for whatever the verdict lacks: how to settle a conflict, or a reason."""
        self.require_in_time(item)
        card = self.mind.beliefs.card(item.id)
        others = ", ".join(other.id for other in (*card.conflicts, *card.supersedes))
        if card.conflicts and not resolution:
            self.choose(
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
            words = self.preview(item)
            did = f"Accepted {item.id}" + (" in the wording shown" if words else "")
            self.decide(
                partial(
                    self.mind.beliefs.verdicts.accept_as,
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
            edit = self.key_for("belief.edit")
            raise Refused(f"{item.id} {rules.ending(item)}. {edit} changes or clears its end.")

    def dismiss_item(self, item: Item, reason: str = "") -> None:
        # What has ended is retired: rejected, it would stay out when it is said of another day.
        candidate = item.status is Status.CANDIDATE and Flag.ENDED not in item.flags
        beliefs = self.mind.beliefs
        verdict = beliefs.verdicts.reject if candidate else beliefs.verdicts.retire
        work = partial(verdict, Seen.of(item), HUMAN, reason)
        self.decide(work, f"{'Rejected' if candidate else 'Retired'} {item.id}.")

    def require_dismissible(self) -> None:
        if not self.marks:
            rules.require_live(self.item, "retire")
        elif not any(seen.status is None or seen.status.is_live for seen in self.marks.values()):
            raise Refused("All that is marked has already been rejected, retired or superseded.")

    def require_belief(self) -> Item:
        if (item := self.item).kind is Kind.SKILL:
            raise Refused(f"That is done on Skills. {self.key_for('open')} opens {item.id} there.")
        return item

    def sent_to_skills(self) -> bool:
        """A skill is approved and edited beside its steps and its trial."""
        if is_skill := self.item.kind is Kind.SKILL:
            self.go_to(self.item.id)
        return is_skill

    def decide_marked(
        self, verb: str, did: str, reason: str = "", until: float | None = None
    ) -> None:
        """One verdict and one undo for all that are marked. What is skipped stays marked."""
        seen = list(self.marks.values())

        notes: list[str] = []

        def done(result: BulkResult) -> TextPart:
            self.marks.clear()
            self.mark([self.mind.beliefs.get(id) for id, _ in result.skipped])
            said = f"{did} {len(result.done):,} of {count(len(seen), 'item')}.{''.join(notes)}"
            if not result.skipped:
                return self.undoable(said)
            why = " ".join(why for _, why in result.skipped[:4])
            return text(said, (f" Skipped {len(result.skipped):,}, still marked. {why}", WARN))

        def work() -> BulkResult:
            result = self.mind.beliefs.verdicts.bulk(verb, seen, HUMAN, reason, until)
            notes.extend(self._settle(result.done))
            return result

        self.say(f"Deciding on {count(len(seen), 'item')}…")
        self.shell.write(work, done)

    def ask_reason(self, card: Card, then: Callable[[str], object]) -> None:
        words = self.preview(card.item) or card.item.text
        claim = line(words, STRONG).truncate(260, ellipsis=True)
        body = text(claim, (f"\n\n{card.warning}", WARN) if card.warning else "")
        self.ask(f"Why accept {card.item.id} anyway?", then, body=body)

    # Changes; their modules bring in the dialogs

    def require_edit(self) -> Item:
        return self.item

    require_history = require_mark = require_edit

    def action_edit(self) -> None:
        from mind_tui.screens.beliefs.editing import edit_belief

        self._unseen = None
        if not self.sent_to_skills():
            # Revealed afterwards, since its new words may not match the filter.
            edit_belief(self, self.item.id, self.reveal, self.preview(self.item))

    def require_change(self, what: str) -> None:
        item = self.require_belief()
        if what == "merge":
            rules.require_live(item, "merge")
        elif what == "revalidate" and not any(c.approved for c in self.mind.checks.of(item.id)):
            rules.require_accepted(item, "revalidated")

    def action_change(self, what: str) -> None:
        from mind_tui.screens.beliefs.changes import BeliefChanges

        getattr(BeliefChanges(self, self.target), what)()

    def require_unlink(self) -> None:
        card = self.mind.beliefs.card(self.item.id)
        if not (card.supporting or card.contradicting):
            raise Refused(f"{card.item.id} has no evidence to remove.")

    def action_unlink(self) -> None:
        from mind_tui.screens.beliefs.changes import BeliefChanges

        BeliefChanges(self, self.target).remove_evidence(self.selected_evidence)

    def action_history(self) -> None:
        from mind_tui.screens.beliefs.history import show_history

        show_history(self, self.item)
