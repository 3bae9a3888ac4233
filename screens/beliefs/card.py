"""The card: a claim, the six answers, what a verdict would do, and the evidence itself."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from textual.content import Content

from mind_tui.beliefs.adherence import summary
from mind_tui.beliefs.card_details import Exchange, recurrence
from mind_tui.beliefs.freshness import date_labels, passing_state
from mind_tui.domain.adherence import Adherence
from mind_tui.domain.checks import Check
from mind_tui.domain.guards import GuardState
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Flag, Item, Kind, Source, Status
from mind_tui.domain.names import Presence
from mind_tui.domain.reflections import Advice, Debate
from mind_tui.domain.review import Card, Evidence
from mind_tui.language.display import ago, count
from mind_tui.screens.beliefs import labels
from mind_tui.screens.beliefs.exchange import exchange_lines
from mind_tui.screens.text import (
    BAD,
    BLANK,
    GOOD,
    ID,
    MUTED,
    STRONG,
    WARN,
    Link,
    PaneLine,
    TextPart,
    field,
    fit,
    heading,
    joined,
    line,
    quoting,
    text,
    when,
    wrap,
)

_SOURCES = {
    Source.CHECK: "check",
    Source.PROGRAM: "program output",
    Source.HUMAN: "statement",
    Source.SELF_REPORT: "self-report",
}
_CHANNELS = {
    "cli": ", by command",
    "console": " in the console",
    "mcp": " through MCP",
    "promotion": ", to promote it",
}
_VOTES = {Advice.ACCEPT: GOOD, Advice.WAIT: WARN, Advice.REJECT: BAD}
_CHECK_STATES = {"passed": GOOD, "failed": BAD}
_EVIDENCE_SHOWN = 30
_GUARDS_SHOWN = 3
_GUARD_STATES = {
    GuardState.ARMED: ("Guard armed", GOOD),
    GuardState.DISARMED: ("Guard off", WARN),
    GuardState.ENDED: ("Guard ended", MUTED),
}
_LAPSES_SHOWN = 8
_QUOTED_IN_FULL = 3
"""Past this many from one source, each piece takes one line."""
_ROOMY = 20
"""The height from which answers may wrap and the questions are written out."""


@dataclass(frozen=True, slots=True)
class CardView:
    card: Card
    now: float
    link: Callable[[TextPart, str], Link]
    checks: Sequence[Check] = ()
    debate: Debate | None = None
    notes: Sequence[tuple[str, TextPart]] = ()
    """Labelled lines from the screen, such as which keys settle a conflict."""
    exchange: Exchange | None = None
    wording: str | None = None
    """Shown in place of the claim, while the person looks through the other wordings."""
    adherence: Adherence | None = None

    def lines(self, width: int, height: int) -> list[PaneLine]:
        item, roomy = self.card.item, height >= _ROOMY
        gap = [BLANK] if roomy else []
        alerts = self._alerts(width, roomy)
        spare = 6 if roomy else max(2 if height >= 8 else 1, height - 6 - len(alerts))
        words = quoting((self.wording or item.text, STRONG))
        whole = wrap(words, width)
        claim = wrap(words, width, limit=spare) if len(whole) > spare else whole
        if len(claim) == 1 and spare > 1:
            claim = [*claim, BLANK]  # the answers stay in one place from card to card
        sections = (
            ("In full", whole if len(whole) > len(claim) else []),
            ("In the code", self._names(width)),
            self._exchange(width),
            ("After it was sent", self._lapses(width)),
            ("Evidence", self._evidence(width)),
            ("Checks", self._checks(width)),
            ("Committee", self._voices(width)),
        )
        page = [*claim, *gap, *self.answers(width, roomy), *gap, *alerts]
        for title, body in sections:
            if body:
                cramped = height - len(page) in (2, 3)  # a gap would leave the heading alone
                page += [] if cramped or page[-1] is BLANK else [BLANK]
                page += [heading(title, width), *body]
        return page

    def answers(self, width: int, roomy: bool) -> list[PaneLine]:
        card, item = self.card, self.card.item
        revalidated = ago(item.revalidated_at, self.now) if item.revalidated_at else _NEVER
        replaces = "Replaces" if item.status is Status.CANDIDATE else "Replaced"
        replaced = [*map(labels.mention, card.supersedes)] + [
            text(("here only: ", MUTED), labels.mention(other)) for other in card.overrides
        ]
        against = _summary(card.contradicting, BAD, not roomy)
        if card.departure and not card.contradicting:
            against = line(card.departure, WARN)
        if card.conflicts:
            rivals = (", ".join(other.id for other in card.conflicts), BAD)
            against = joined(
                [rivals, against]
                if card.contradicting or card.departure
                else [text("it conflicts with ", rivals)]
            )
        answers: list[tuple[str, str, TextPart]] = [
            ("Proposed by", "Who proposed it?", self._proposer(brief=roomy and width < 75)),
            ("Supports", "What supports it?", self._support(roomy)),
            ("Contradicts", "What contradicts it?", against),
            ("Scope", "Where does it hold?", line(labels.scope(item))),
            (replaces, "What does it replace?", joined(replaced) if replaced else _NOTHING),
            ("Revalidated", "Last revalidated?", revalidated),
        ]
        written_out = roomy and width >= 54
        return [
            each
            for label, question, answer in answers
            for each in _answer(
                question if written_out else label, answer, width, roomy, written_out
            )
        ]

    def _support(self, roomy: bool) -> TextPart:
        card, item = self.card, self.card.item
        repeated = recurrence(card)
        # Say-so is all that the person's own rule needs, and too little for anything else.
        backed = item.proofs or (item.kind.is_personal and (item.proposer == "human" or repeated))
        style = GOOD if backed else WARN
        if repeated is None:
            return _summary(card.supporting, style, not roomy)
        first, last = (when(moment, self.now) for moment in (repeated.first, repeated.last))
        dates = (f", {last}" if first == last else f", {first} to {last}", MUTED)
        others = [piece for piece in card.supporting if piece.source is not repeated.source]
        also = [_summary(others, style, False)] if others else []
        return joined([text((repeated.sentence, f"bold {style}"), dates), *also], "; ")

    def _exchange(self, width: int) -> tuple[str, Sequence[PaneLine]]:
        if self.exchange is None:
            return "", []
        title = f"Exchange, {when(self.exchange.evidence.time, self.now)}"
        return title, exchange_lines(self.exchange, width)

    def _proposer(self, *, brief: bool) -> Content:
        item = self.card.item
        name = labels.who(item.proposer)
        if item.origin:
            name = f"the file {item.origin}" if name == "file" else f"{name}, from {item.origin}"
        elif item.channel not in (item.proposer, ""):
            name = name + _CHANNELS.get(item.channel, f" in {item.channel}")
        if item.worded_by and not self.wording:
            name += f", worded by {labels.who(item.worded_by)}"
        episode = text(", ", (Prefix.EPISODE.of(item.episode), ID)) if item.episode else ""
        since = when(item.created_at, self.now) if brief else ago(item.created_at, self.now)
        return text(line(name), f", {since}", episode)

    def _alerts(self, width: int, roomy: bool) -> list[PaneLine]:
        card, page = self.card, list[PaneLine]()

        def alert(label: str, style: str, value: TextPart, limit: int, id: str = "") -> None:
            first, *rest = wrap(value, width - 13, limit=None if roomy else limit)
            first = fit((label, f"bold {style}"), 13) + first
            page.extend([self.link(first, id) if id else first, *(r.pad_left(13) for r in rest)])

        for place, other in enumerate(card.conflicts):
            standing = (f" ({other.status}{'' if other.project_id else ', global'})", MUTED)
            several = len(card.conflicts) > 1
            label = "" if place else f"{len(card.conflicts)} conflicts" if several else "Conflict"
            alert(label, BAD, text(labels.mention(other), standing), 1 if several else 2, other.id)
        if dates := self._dates():
            alert(*dates, 2)
        for other in card.superseded_by:
            alert("Replaced by", WARN, labels.mention(other), 1, other.id)
        if card.item.is_outrun and card.departure:
            alert("Stale", WARN, line(str(card.names[0])), 2)
        elif card.item.stale_reason:
            alert("Stale", WARN, card.item.stale_reason, 2)
        for guard in card.guards[:_GUARDS_SHOWN]:
            label, style = _GUARD_STATES[guard.state]
            alert(
                label, style, text(quoting(str(guard.condition)), (f", {guard.record}", MUTED)), 2
            )
        if self.adherence:
            style = WARN if self.adherence.lapsed else MUTED
            alert("Did it work?", style, summary(self.adherence), 2)
        for label, note in self.notes:
            alert(label, MUTED, note, 1)
        if card.warning and card.item.needs_review:
            alert("Warning", WARN, card.warning, 1 if page else 2)
        if self.debate:
            verdict, _, rest = self.debate.line.partition(" ")
            advice = text((verdict, _VOTES[self.debate.advice]), " ", rest)
            alert("Advice", MUTED, advice, 1 if len(page) > 1 else 2)
        return page

    def _dates(self) -> tuple[str, str, TextPart] | None:
        item = self.card.item
        dates = ", ".join(date_labels(item))
        if Flag.ENDED in item.flags:
            return "Ended", WARN, f"Not sent: {dates}"
        passing = None if item.kind is Kind.SKILL else passing_state(item, self.now)
        if passing and passing.withhold and item.status.is_live:
            return "Too old", WARN, f"{passing.reason} Not sent unless you revalidate it."
        return ("Dated", MUTED, dates) if dates else None

    def _lapses(self, width: int) -> list[PaneLine]:
        page: list[PaneLine] = []
        for lapse in reversed(self.adherence.lapses[-_LAPSES_SHOWN:] if self.adherence else ()):
            date, what = fit((when(lapse.time, self.now), MUTED), 9), (lapse.kind.label, WARN)
            row = text(date, fit(what, 9), line(lapse.quote))
            page.append(self.link(fit(row, width), lapse.source))
        return page

    def _evidence(self, width: int) -> list[PaneLine]:
        page: list[PaneLine] = []
        for side in (self.card.contradicting, self.card.supporting):
            sources = Counter(evidence.source for evidence in side)
            for evidence in side[:_EVIDENCE_SHOWN]:
                if evidence.supports and sources[evidence.source] > _QUOTED_IN_FULL:
                    page.append(self._in_one_line(evidence, width))
                else:
                    page.append(self._source(evidence, self.card.item))
                    page.extend(wrap(evidence.quote.strip(), width, indent=2, limit=4))
            if (more := len(side) - _EVIDENCE_SHOWN) > 0:
                page.append(text((f"and {more:,} more: mind show {self.card.item.id}", MUTED)))
        return page

    def _source(self, evidence: Evidence, item: Item) -> Link:
        sign = ("+ ", GOOD) if evidence.supports else ("- ", BAD)
        said = {
            Source.HUMAN: f"{labels.who(evidence.actor)} said",
            Source.SELF_REPORT: "written in a file"
            if evidence.actor == "file"
            else f"{evidence.actor}'s own report",
        }.get(evidence.source, _SOURCES[evidence.source])
        parts: list[TextPart] = [text(sign, (said, sign[1])), (ago(evidence.time, self.now), MUTED)]
        if evidence.episode:
            parts.append((Prefix.EPISODE.of(evidence.episode), ID))
        if evidence.revision < item.revision and item.kind is not Kind.SKILL:
            parts.append((f"for revision {evidence.revision}", MUTED))
        return self._leading_to(evidence, joined(parts))

    def _in_one_line(self, evidence: Evidence, width: int) -> Link:
        who = "output" if evidence.source.is_proof else labels.who(evidence.actor)
        date = fit((when(evidence.time, self.now), MUTED), 9)
        row = text(("+ ", GOOD), date, line(who, GOOD), " ", line(evidence.quote))
        return self._leading_to(evidence, fit(row, width))

    def _leading_to(self, evidence: Evidence, label: Content) -> Link:
        target = Prefix.EVENT.of(evidence.event) if evidence.event else evidence.id
        return replace(self.link(label, target), subject=evidence)

    def _names(self, width: int) -> list[PaneLine]:
        page: list[PaneLine] = []
        # The first that has left is in the alert above.
        for lookup in self.card.names[self.card.item.is_outrun and bool(self.card.departure) :]:
            is_found = lookup.finding.presence is Presence.FOUND
            style = WARN if lookup.has_left else GOOD if is_found else MUTED
            name = quoting((f"`{lookup.mention.name.text}`", STRONG))
            page += wrap(text(name, ": ", line(lookup.answer, style)), width)
        return page

    def _checks(self, width: int) -> list[PaneLine]:
        page: list[PaneLine] = []
        for check in self.checks:
            state = (check.state, _CHECK_STATES.get(check.state, WARN))
            since = (f" {ago(check.last.time, self.now)}", MUTED) if check.last else ""
            page += wrap(text((check.id, ID), f" {check.condition}: ", state, since), width)
            if check.last and not check.last.reading.passed:
                page += wrap((check.last.reading.summary, MUTED), width, indent=2, limit=2)
        return page

    def _voices(self, width: int) -> list[PaneLine]:
        return [
            each
            for voice in (self.debate.voices if self.debate else ())
            for each in field(
                voice.member, text((f"{voice.vote}: ", _VOTES[voice.vote]), voice.reason), width
            )
        ]


_NOTHING = ("nothing", MUTED)
_NEVER = ("never", MUTED)


def _answer(label: str, answer: TextPart, width: int, roomy: bool, long: bool) -> list[Content]:
    if not roomy:
        return [fit((label, MUTED), 13) + fit(answer, max(1, width - 13))]
    return field(label, answer, width, label_width=23 if long else 13, limit=2)


def _summary(side: Sequence[Evidence], style: str, quoted: bool) -> TextPart:
    if not side:
        return _NOTHING
    sources = Counter(evidence.source for evidence in side)
    counts = ", ".join(count(sources[each], _SOURCES[each]) for each in Source if each in sources)
    if not quoted:
        return counts, style
    strongest = min(side, key=lambda evidence: list(Source).index(evidence.source))
    return text((counts, style), (": ", MUTED), line(strongest.quote))
