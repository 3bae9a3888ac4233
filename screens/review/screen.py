"""Review: one key a verdict, with the evidence in view."""

import time
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from mind_tui.beliefs.filter_grammar import unparse
from mind_tui.domain.filters import Field, Order, Term
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import UNTIL_NEW_EVIDENCE, Flag, Item, Kind, Status
from mind_tui.domain.reflections import Debate
from mind_tui.domain.review import Card
from mind_tui.errors import Refused
from mind_tui.language.display import count
from mind_tui.reflection.committee import debate
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs.actions import CHANGING, BeliefActions
from mind_tui.screens.beliefs.card_panel import CardPanel
from mind_tui.screens.beliefs.item_list import ItemList
from mind_tui.screens.beliefs.marks import MarkedItems
from mind_tui.screens.beliefs.verdicts import VerdictFlow, resolutions
from mind_tui.screens.controller import Controller
from mind_tui.screens.keys import MARKING, key
from mind_tui.screens.live_trial_key import OFFER, LiveTrialKey
from mind_tui.screens.review.extractor_flow import ExtractorAdvanced, ExtractorFlow
from mind_tui.screens.review.overview import Overview
from mind_tui.screens.review.reflections import InboxReflections
from mind_tui.screens.review.trend import TrendLine
from mind_tui.screens.review.verdicts import ReviewVerdicts
from mind_tui.screens.review.views import VIEWS, InboxFormat
from mind_tui.screens.review.welcome import ImportAdvanced, Welcome
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import KEY, TextPart, joined, text
from mind_tui.screens.widgets.pane_area import Stack
from mind_tui.screens.widgets.tabs import ViewBar


class ReviewScreen(ConsoleScreen):
    AUTO_FOCUS = "#items"
    ABOUT = (
        "Nothing here reaches an agent until you accept it. Read the card and press one key; "
        "every verdict can be undone. +2 -1 counts the evidence for and against. Why (2) explains "
        "what agents were sent, Skills (3) approves procedures, Memory (4) corrects a belief."
    )
    FILTER_HINT = "words  kind:directive  by:codex  scope:global  has:conflict  age:>30d  -word"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("review.accept", "a", "accept", "accept", "Accept, or apply a reflection"),
        key("review.anyway", "A", "anyway", "anyway", "Accept despite a warning, with a reason"),
        key("review.reject", "x", "reject", "reject", "Reject, retire or dismiss"),
        key("review.reject_because", "X", "reject_because", "reject", "Reject with a reason"),
        key("review.wording", "w", "wording(1)", "wording", "Show the next of your wordings"),
        key("review.wording_back", "W", "wording(-1)", "wording", "Show the wording before"),
        key("review.snooze", "s", "snooze", "snooze", "Snooze until tomorrow, or wake the card"),
        key("review.shelve", "z", "snooze(True)", "shelve", "Snooze until there is new evidence"),
        key(
            "review.supersede",
            "S",
            "settle('supersede')",
            "supersede",
            "Conflict: this one supersedes the other",
        ),
        key("review.keep_both", "B", "settle('keep-both')", "keep both", "Conflict: keep both"),
        key(
            "review.override",
            "O",
            "settle('override')",
            "override",
            "Conflict: override the global belief in this project",
        ),
        key("review.group", "b", "mark_group", "mark group", "Mark all that were imported with it"),
        *CHANGING,
        OFFER,
        key("open", "enter", "enter", "open", "Open the episode behind the card or its evidence"),
        key(
            "review.reflections", "f", "reflections", "reflections", "Go to a reflection to decide"
        ),
        key("review.trend", "T", "trend", "trend", "Show by week whether the rules held"),
        key("review.import", "i", "import", "import", "Import the sessions on this machine"),
        key("review.lend", "L", "lend", "lend", "Lend Mind your model, to read your history"),
        key("review.demo", "d", "demo", "demo", "Open the demo, while the store is empty"),
        *MARKING,
    ]

    def __init__(self, controller: Controller) -> None:
        self.bar = ViewBar([view.name for view in VIEWS])
        super().__init__(controller, "review", self.bar)
        self.items = items = ItemList(self, VIEWS, Order.WORTH, InboxFormat(controller))
        self.marks = marks = MarkedItems(items, self._show_marks)
        self.card = card = CardPanel(self, items, marks, self._notes, _advice)
        self.overview = Overview(self, items)
        self.reflections, self.trend = InboxReflections(self, items, card), TrendLine(self)
        self.welcome = Welcome(self, items, card.pane)
        self.extractor = ExtractorFlow(self, self.welcome.after_import)
        flow = VerdictFlow(self, items, marks, card, self.overview.forget_arrivals)
        self.keys.delegate_to(
            ReviewVerdicts(self, items, marks, card, flow),
            BeliefActions(self, items, card, flow),
            LiveTrialKey(self, lambda: items.item),
            *(items, marks, card, self.welcome, self.extractor, self.reflections, self.trend),
        )
        self.watch(items.rows, "cursor", self._show_card, init=False)

    def compose(self) -> ComposeResult:
        for widget in super().compose():
            yield widget
            if widget is self.bar:
                yield self.trend

    def compose_panes(self) -> ComposeResult:
        yield Stack(self.items.rows, self.overview.today, self.overview.trail, id="inbox")
        yield self.card.pane

    # Showing

    def reload(self, *, from_top: bool = False) -> None:
        rows = self.items.rows
        self.welcome.update()
        self.reflections.reload()
        self.items.load(self.items.query, from_top=from_top, tail=self.reflections.listed)
        if not rows.length and not self.filter.text:
            if skills := self.items.count("is:candidate is:skill"):
                go = (self.key_for("screen.skills"), KEY)
                waiting = f"\n\nSkills to try or approve: {skills:,}. "
                rows.empty = text(rows.empty, waiting, go, " goes there.")
            self.welcome.look_for_sessions()
        self.overview.reload(len(self.reflections.listed))
        self.trend.reload(len(self.reflections.waiting))
        self.show_bar()

    def reload_from_top(self) -> None:
        self.reload(from_top=True)

    def store_changed(self) -> None:
        self.overview.expect_arrivals()
        self.items.reload_after_other_writer()

    def show_bar(self) -> None:
        sources = (self.welcome, self.extractor, self.overview, self.marks)
        notes = joined(note for source in sources for note in source.bar_notes())
        names = self.overview.view_names(len(self.reflections.waiting))
        self.bar.show(names, self.items.view, [notes])

    def on_import_advanced(self, event: ImportAdvanced) -> None:
        self.controller.attempt(partial(self.welcome.show_progress, event.progress))

    def on_extractor_advanced(self, event: ExtractorAdvanced) -> None:
        self.extractor.show_progress(event.progress)

    def _show_card(self) -> None:
        if self.welcome.shown:
            self.card.show_other(self.welcome.lines, "Welcome")
        elif reflection := self.reflections.current:
            self.reflections.show(reflection)
        else:
            self.controller.attempt(self.card.show)
        self.show_hints()

    def _show_marks(self) -> None:
        self.card.end_preview()
        self.show_bar()
        self.show_hints()

    def _notes(self, card: Card) -> Sequence[tuple[str, TextPart]]:
        item = card.item
        notes: list[tuple[str, TextPart]] = []
        if card.conflicts and self.wide:
            offered = self.keys.offered(self._resolutions(card))
            ways = (text((way.key_display or "", KEY), f" {way.description}") for way in offered)
            notes.append(("", joined(ways, "  ")))
        if item.status is Status.CANDIDATE and card.supersedes:
            notes.append(("If accepted", _effect_of_accepting(card)))
        grouped = item.batch and item.status is Status.CANDIDATE
        if grouped and (size := self.items.count(self._group(item))) > 1:
            mark = (self.key_for("review.group"), KEY)
            notes.append(("Group", text(mark, f" marks all {size:,} imported with it")))
        if item.kind is Kind.SKILL and (trials := self.mind.skills.card(item.id).trials):
            from mind_tui.skills.display import trial_line

            notes.append((f"Trial {trials[-1].id}", trial_line(trials[-1])))
        if Flag.SNOOZED in item.flags:
            until = (
                "new evidence"
                if item.snoozed_until == UNTIL_NEW_EVIDENCE
                else time.strftime("%a %d %b", time.localtime(item.snoozed_until))
            )
            wake = (self.key_for("review.snooze"), KEY)
            notes.append(("Snoozed", text(f"until {until}; ", wake, " wakes it")))
        return notes

    @staticmethod
    def _resolutions(card: Card) -> list[str]:
        return [f"review.{how.name.lower()}" for how in resolutions(card)]

    def hints(self) -> Hints:
        card, importing = self.card.shown, ["review.import"] * self.welcome.has_offer
        if self.welcome.shown:
            return [*importing, "review.lend", "review.demo", "quit"]
        if self.marks:
            return [
                ("review.accept", f"accept {len(self.marks):,}"),
                *("review.reject", "review.snooze", "mark", ("back", "unmark"), "undo"),
            ]
        if reflection := self.reflections.current:
            return self.reflections.hints(reflection)
        if self.focused is self.card.pane:
            return [("down", "next"), "open", "belief.unlink", "belief.evidence", "back", "undo"]
        if card is None:
            return [("next", "next view"), *importing, "review.trend", "undo", "project", "quit"]
        verdicts: list[str | tuple[str, str]] = ["review.accept", "review.reject"]
        if card.item.kind is Kind.SKILL:
            waiting = ["skills.offer", "review.reject", "review.snooze", "undo"]
            return [("open", "open in Skills"), *waiting]
        rest = ["review.snooze", "belief.edit", "undo", "open", "belief.guard", "filter"]
        if Flag.ENDED in card.item.flags:
            verdicts = [("belief.edit", "renew"), ("review.reject", "retire")]
            rest.remove("belief.edit")
        elif card.conflicts:
            verdicts = [*self._resolutions(card), "review.reject"]
        elif card.item.status is Status.ACCEPTED:
            verdicts = ["belief.revalidate", ("review.reject", "retire")]
        elif card.warning:
            verdicts[0] = ("review.anyway", "accept anyway")
        return [*verdicts, "review.wording", *rest, "belief.scope", "mark", "next"]

    # Moving about

    def current_id(self) -> str | None:
        return self.items.current_id

    def back(self) -> bool:
        return self.marks.clear()

    def action_step(self, by: int) -> None:
        self.action_view(self.items.view + by)

    def action_view(self, index: int) -> None:
        self.overview.forget_arrivals()
        self.items.show_view(index)
        self.marks.clear()

    def reveal(self, id: str) -> None:
        if asked := self.reflections.named(id):
            if not self.reflections.listed:
                self.filter.text = ""
                self.action_view(0)
            self.items.select_in_tail(asked.id)
            return
        if not id.startswith((Prefix.BELIEF, Prefix.SKILL)):
            return
        if not self.items.holds(self.items.query, id):
            home = next(
                (i for i, view in enumerate(VIEWS) if self.items.holds(view.query, id)), None
            )
            if home is None:
                return
            self.filter.text = ""
            self.action_view(home)
        self.items.rows.select(id)

    def action_open(self) -> None:
        if reflection := self.reflections.current:
            self.navigator.go_to(reflection.finding.about or reflection.id)
            return
        item = self.items.item
        card = self.mind.beliefs.card(item.id)
        event = next((e.event for e in (*card.contradicting, *card.supporting) if e.event), None)
        if item.kind is not Kind.SKILL and event:
            self.navigator.go_to(Prefix.EVENT.of(event))
        elif item.kind is not Kind.SKILL and item.episode:
            self.navigator.go_to(Prefix.EPISODE.of(item.episode))
        else:
            self.navigator.go_to(item.id)

    @staticmethod
    def _group(item: Item) -> str:
        return unparse((Term(Field.IS, "candidate"), Term(Field.FROM, item.batch)))

    def action_mark_group(self) -> None:
        if not (item := self.items.item).batch:
            raise Refused(
                f"{item.id} did not arrive in a group. {self.key_for('mark_all')} marks all."
            )
        self.marks.add_matching(self._group(item))
        self.say(f"Marked {count(len(self.marks), 'card')}. One verdict decides them all.")


def _advice(card: Card) -> Debate | None:
    return debate(card) if card.item.needs_review else None


def _effect_of_accepting(card: Card) -> str:
    ids = ", ".join(other.id for other in card.supersedes)
    if card.item.project_id is None and all(other.project_id for other in card.supersedes):
        return f"It holds in every project, in place of {ids}."
    return f"{ids} is superseded."
