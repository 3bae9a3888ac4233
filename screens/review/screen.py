"""Review: one key a verdict, with the evidence in view."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from mind_tui import styles
from mind_tui.beliefs import rules
from mind_tui.beliefs.filter_grammar import unparse
from mind_tui.beliefs.today import today
from mind_tui.domain.checks import Today
from mind_tui.domain.filters import Field, Order, Term
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import (
    HUMAN,
    UNTIL_NEW_EVIDENCE,
    Card,
    Flag,
    Item,
    Kind,
    Resolution,
    Seen,
    Status,
)
from mind_tui.domain.reflections import Debate
from mind_tui.errors import MindError, Refused
from mind_tui.language.display import age, count
from mind_tui.reflection.committee import debate
from mind_tui.screens.base import Hints
from mind_tui.screens.beliefs import labels
from mind_tui.screens.beliefs.item_list import Listed
from mind_tui.screens.beliefs.verdicts import CHANGING, BeliefScreen, resolutions
from mind_tui.screens.keys import MARKING, key
from mind_tui.screens.review.extractor_flow import ExtractorFlow
from mind_tui.screens.review.views import (
    HEADINGS,
    VIEWS,
    effect_of_accepting,
    elsewhere,
    row_columns,
    today_line,
    today_parts,
    trail_lines,
)
from mind_tui.screens.review.welcome import Welcome
from mind_tui.screens.text import (
    BAD,
    GOOD,
    ID,
    KEY,
    MUTED,
    STRONG,
    WARN,
    TextPart,
    joined,
    line,
    text,
)
from mind_tui.screens.widgets.pane import Pane
from mind_tui.screens.widgets.panes import Stack, TextPane
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal

_TRAIL = 5
_FORESEEN = 20
"""Of more marks than this, the verdict itself finds out which it must skip."""


class ReviewScreen(BeliefScreen):
    CSS_PATH = styles.sheet("review")
    AUTO_FOCUS = "#items"
    ORDER = Order.WORTH
    VIEWS = VIEWS
    ABOUT = (
        "Nothing here reaches an agent until you accept it. Read the card and press one key; "
        "every verdict can be undone. +2 -1 counts the evidence for and against. Why (2) explains "
        "what agents were sent, Skills (3) approves procedures, Memory (4) corrects a belief."
    )
    FILTER_HINT = "words  kind:directive  by:codex  scope:global  has:conflict  age:>30d  -word"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("review.accept", "a", "accept", "accept", "Accept"),
        key("review.anyway", "A", "anyway", "anyway", "Accept despite a warning, with a reason"),
        key("review.reject", "x", "reject", "reject", "Reject, or retire what was accepted"),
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
        key("open", "enter", "enter", "open", "Open the episode behind the card or its evidence"),
        key("review.import", "i", "import", "import", "Import the sessions on this machine"),
        key("review.lend", "L", "lend", "lend", "Lend Mind your model, to read your history"),
        key("review.demo", "d", "demo", "demo", "Open the demo, while the store is empty"),
        *MARKING,
    ]

    def __init__(self) -> None:
        super().__init__()
        self.welcome = Welcome(self)
        self._lending = ExtractorFlow(self, self.welcome.after_import)
        self._today = TextPane("Today", id="today", classes="wide-only")
        self._trail = TextPane("Last decisions", id="trail", classes="wide-only")
        self._today.can_focus = self._trail.can_focus = False
        self._counts: list[int | None] = [None] * len(VIEWS)
        self._arrived = 0
        self._before_arrivals: int | None = None
        self._greeted = False
        self._in_conflict: set[str] = set()
        self._card: Card | None = None

    def panes(self) -> ComposeResult:
        yield Stack(self.rows, self._today, self._trail, id="inbox")
        yield self.detail

    def home_pane(self) -> Pane:
        return self.detail if self.welcome.shown else self.rows

    # Showing

    def fetch(self, query: str, offset: int, limit: int) -> list[Item]:
        """Behind the first screen the list is hidden, so no key may act on it."""
        items = [] if self.welcome.shown else super().fetch(query, offset, limit)
        self._in_conflict -= {item.id for item in items}
        self._in_conflict |= Items(self.mind.store).in_conflict(items)
        return items

    def reload(self, *, restart: bool = False) -> None:
        self.welcome.update()
        super().reload(restart=restart)
        if self.counted and not self.filter:
            self._counts[self.view] = self.rows.length
        if not self.rows.length and not self.filter:
            skills = self.count_of("is:candidate is:skill")
            self.rows.empty = text(
                self.rows.empty, elsewhere(skills, self.key_for("screen.skills"))
            )
            self.rows.repaint()
            self.welcome.look_for_sessions()
        entries, now = Journal(self.mind.store).recent(_TRAIL, by_person=True), time.time()
        self._trail.show(lambda width, height: trail_lines(entries, now, width))
        self.show_bar()
        self.shell.read("review.counts", self._count_all, self._counted, lazily=not self.counted)

    def _count_all(self) -> tuple[list[int | None], Today]:
        figures = today(self.mind.store, self.project, time.time())
        return [self.count_of(view.query) for view in VIEWS], figures

    def _counted(self, counted: tuple[list[int | None], Today]) -> TextPart | None:
        self._counts, figures = counted
        waiting = self._counts[0] or 0
        if self._before_arrivals is not None:
            self._arrived += max(0, waiting - self._before_arrivals)
            self._before_arrivals = None
        self._arrived = min(self._arrived, waiting)
        parts = today_parts(figures)
        self._today.show(lambda width, height: [joined(parts[:2]), joined(parts[2:])])
        self.show_bar()
        greet, self._greeted = not self._greeted, True
        quiet = not self.shell.status and not self.welcome.shown
        return today_line(figures) if greet and quiet and not self.wide else None

    def store_changed(self) -> None:
        if self._before_arrivals is None and not self.welcome.shown:
            self._before_arrivals = self._counts[0]
        super().store_changed()

    def view_names(self) -> list[str]:
        counted = zip(VIEWS, self._counts, strict=True)
        return [view.name + (f" {number:,}" if number else "") for view, number in counted]

    def bar_notes(self) -> list[TextPart]:
        return [
            *self.welcome.bar_notes(),
            *self._lending.bar_notes(),
            *([(f"+{self._arrived:,} new", GOOD)] if self._arrived else []),
            *super().bar_notes(),
        ]

    def draw_header(self, width: int) -> Content:
        return row_columns(width, self.id_width, self.project is None, *HEADINGS)

    def remark(self, row: Listed) -> tuple[str, str]:
        assert isinstance(row, Item)
        if row.id in self._in_conflict:
            return "conflict ", BAD
        doubts = ((f"{word} ", style) for word, style in labels.flags(row) if style in (BAD, WARN))
        return next(doubts, ("", ""))

    def draw_row(self, row: Listed, width: int) -> Content:
        assert isinstance(row, Item)
        return row_columns(
            width,
            self.id_width,
            self.project is None,
            (row.id, ID),
            labels.KINDS[row.kind],
            text(self.remark(row), line(row.text)),
            (labels.where(row), MUTED),
            labels.tally(row),
            (age(row.aged_from, time.time()), MUTED),
        )

    def show_detail(self) -> None:
        self._card = None
        if self.welcome.shown:
            self.detail.show(self.welcome.lines, title="Welcome")
        else:
            super().show_detail()

    def advice(self, card: Card) -> Debate | None:
        return debate(card) if card.item.needs_review else None

    def notes(self, card: Card) -> Sequence[tuple[str, TextPart]]:
        self._card, item = card, card.item
        notes: list[tuple[str, TextPart]] = []
        if card.conflicts and self.wide:
            offered = self.hint_links(self._resolutions(card))
            notes.append(("", text(*(link.content for link in offered))))
        if item.status is Status.CANDIDATE and card.supersedes:
            notes.append(("If accepted", effect_of_accepting(card)))
        grouped = item.batch and item.status is Status.CANDIDATE
        if grouped and (size := self.count_of(self._group(item))) > 1:
            mark = (self.key_for("review.group"), KEY)
            notes.append(("Group", text(mark, f" marks all {size:,} imported with it")))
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
        card, importing = self._card, ["review.import"] * self.welcome.has_offer
        if self.welcome.shown:
            return [*importing, "review.lend", "review.demo", "quit"]
        if self.marks:
            return [
                ("review.accept", f"accept {len(self.marks):,}"),
                *("review.reject", "review.snooze", "mark", ("back", "unmark"), "undo"),
            ]
        if self.focused is self.detail:
            return [("down", "next"), "open", "belief.unlink", "belief.evidence", "back", "undo"]
        if card is None:
            return [("next", "next view"), *importing, "undo", "project", "quit"]
        verdicts: list[str | tuple[str, str]] = ["review.accept", "review.reject"]
        if card.item.kind is Kind.SKILL:
            return [("open", "open in Skills"), "review.reject", "review.snooze", "undo"]
        rest = ["review.snooze", "belief.edit", "undo", "open", "filter", "belief.merge"]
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

    def action_view(self, index: int) -> None:
        self._arrived = 0
        super().action_view(index)

    def reveal(self, id: str) -> None:
        if not id.startswith((Prefix.BELIEF, Prefix.SKILL)):
            return
        if not self.holds(self.query_text, id):
            home = next((i for i, view in enumerate(VIEWS) if self.holds(view.query, id)), None)
            if home is None:
                return
            self.filter = ""
            self.action_view(home)
        self.rows.select(id)

    def action_open(self) -> None:
        item = self.item
        card = self.mind.beliefs.card(item.id)
        event = next((e.event for e in (*card.contradicting, *card.supporting) if e.event), None)
        if item.kind is not Kind.SKILL and event:
            self.go_to(Prefix.EVENT.of(event))
        elif item.kind is not Kind.SKILL and item.episode:
            self.go_to(Prefix.EPISODE.of(item.episode))
        else:
            self.go_to(item.id)

    @staticmethod
    def _group(item: Item) -> str:
        return unparse((Term(Field.IS, "candidate"), Term(Field.FROM, item.batch)))

    def action_mark_group(self) -> None:
        if not (item := self.item).batch:
            raise Refused(
                f"{item.id} did not arrive in a group. {self.key_for('mark_all')} marks all."
            )
        self.mark_matching(self._group(item))
        self.say(f"Marked {count(len(self.marks), 'card')}. One verdict decides them all.")

    def action_import(self) -> None:
        self.welcome.start_import()

    def require_lend(self) -> None:
        self._lending.require_lender()

    def action_lend(self) -> None:
        self._lending.start()

    def require_demo(self) -> None:
        if not self.welcome.shown:
            raise Refused("The demo has a store of its own: run `mind demo`.")

    def action_demo(self) -> None:
        self.shell.wants_demo = True
        self.app.exit()

    # Verdicts

    def decide(self, work: Callable[[], Item], message: TextPart) -> None:
        self._arrived = 0
        super().decide(work, message)

    def require_accept(self) -> Item | None:
        if not self.marks:
            return self.item
        if len(self.marks) > _FORESEEN:
            return None
        refusals = []
        for id in self.marks:
            try:
                return self._acceptable_in_bulk(self.mind.beliefs.card(id))
            except MindError as refusal:
                refusals.append(str(refusal))
        raise Refused(" ".join(refusals[:4]))

    def _acceptable_in_bulk(self, card: Card) -> Item:
        rules.require_belief(card.item, "It is approved on Skills.")
        rules.require_undisputed(card.item, card.conflicts)
        if card.warning:
            anyway = self.key_for("review.anyway")
            raise Refused(f"{card.item.id} is not proven; {anyway} accepts it, with a reason.")
        return card.item

    def action_accept(self) -> None:
        if self.marks:
            self.decide_marked("accept", "Accepted")
        elif not self.sent_to_skills():
            item = self.target
            self.require_in_time(item)
            # No question pops up here: the next `a` of a quick run would be typed into it.
            if self._card and self._card.warning:
                anyway = self.key_for("review.anyway")
                self.say(
                    f"{item.id} is not proven. {anyway} accepts it anyway, with a reason.", WARN
                )
            else:
                self.accept_item(item)

    def action_anyway(self) -> None:
        if self.marks:
            title = f"Why accept {count(len(self.marks), 'card')} anyway?"
            self.ask(title, partial(self.decide_marked, "accept", "Accepted"))
        elif not self.sent_to_skills():
            item = self.target
            self.require_in_time(item)
            self.ask_reason(self.mind.beliefs.card(item.id), partial(self.accept_item, item, None))

    def require_settle(self, how: str) -> None:
        item = self.require_belief()
        card = self._card or self.mind.beliefs.card(item.id)
        if not card.conflicts:
            accept = self.key_for("review.accept")
            raise Refused(f"{item.id} conflicts with nothing. {accept} accepts it.")
        for other in card.conflicts if how == Resolution.SUPERSEDE else ():
            rules.replacement_tie(item.project_id, other)

    def action_settle(self, how: str) -> None:
        self.accept_item(self.target, Resolution(how))

    def _reject(self, item: Item | None, reason: str = "") -> None:
        if item is None:
            self.decide_marked("reject", "Rejected", reason)
        else:
            self.dismiss_item(item, reason)

    def require_reject(self) -> None:
        self.require_dismissible()

    def action_reject(self) -> None:
        self._reject(None if self.marks else self.target)

    def action_reject_because(self) -> None:
        item = None if self.marks else self.target
        what = item.id if item else count(len(self.marks), "card")
        body = line(item.text, STRONG) if item else ""
        self.ask(f"Why reject {what}?", partial(self._reject, item), body=body)

    def require_snooze(self, until_evidence: bool = False) -> None:
        if self.marks or (Flag.SNOOZED in self.item.flags and not until_evidence):
            return
        rules.require_waiting(self.item, self._card.conflicts if self._card else ())

    def action_snooze(self, until_evidence: bool = False) -> None:
        item, beliefs = None if self.marks else self.target, self.mind.beliefs
        midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
        until = None if until_evidence else (midnight + timedelta(days=1)).timestamp()
        if item is None:
            self.decide_marked("snooze", "Snoozed", until=until)
        elif Flag.SNOOZED in item.flags and not until_evidence:
            self.decide(partial(beliefs.verdicts.wake, Seen.of(item), HUMAN), f"Woke {item.id}.")
        else:
            self.decide(
                partial(beliefs.verdicts.snooze, Seen.of(item), HUMAN, until),
                f"Snoozed {item.id} until {'tomorrow' if until else 'new evidence'}.",
            )
