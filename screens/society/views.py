"""How a round, an agency and a reflection are drawn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from textual.content import Content

from mind_tui.domain.context import Decision, Trace
from mind_tui.domain.society import Contest, Round
from mind_tui.language.display import count
from mind_tui.reflection.standings import Standing, State, addition, coalitions, figure
from mind_tui.screens.text import (
    BAD,
    BLANK,
    FAINT,
    GOOD,
    ID,
    KEY,
    MUTED,
    STRONG,
    WARN,
    Link,
    PaneLine,
    TextPart,
    bar,
    columns,
    field,
    heading,
    joined,
    line,
    text,
    wrap,
)
from mind_tui.society.activation import base_strength
from mind_tui.society.conditions import describe
from mind_tui.society.definition import SKILL_AGENT, Society
from mind_tui.society.tuning import Tuning

Linker = Callable[[TextPart, str], Link]

FULL_BAR = 25.0
"""One scale for every round, so that a bar that shrinks means a strength that fell."""
_GAINS = ("(waiting)", "(urgency)", "(amplified)", "(suppressed)")
_LEVELS = "▁▂▃▄▅▆▇"
_STYLES = {
    State.WON: GOOD,
    State.HELD: "$primary",
    State.SUPPRESSED: WARN,
    State.OPPOSES: BAD,
    State.QUIET: MUTED,
    State.ASLEEP: MUTED,
}


@dataclass(frozen=True, slots=True)
class ShownRound:
    """The request on screen, and the society as it now is."""

    society: Society
    tuning: Tuning
    contest: Contest | None = None
    trace: Trace | None = None
    at: int = 0

    @property
    def played(self) -> Round | None:
        return self.contest.rounds[self.at] if self.contest and self.contest.rounds else None

    def decision(self, item: str) -> Decision | None:
        decisions = self.trace.decisions if self.trace else ()
        return next((decision for decision in decisions if decision.id == item), None)

    def words(self, item: str) -> Content:
        """What an item said when it competed, without its label."""
        decision = self.decision(item)
        said = decision.line if decision else ""
        return line(said.partition("] ")[2] if said.startswith(f"[{item} ") else said)


def _widths(width: int) -> tuple[int, int]:
    """The bar's and the sparkline's."""
    spare = max(8, width - 52)
    return spare - min(20, spare // 2), min(20, spare // 2)


def agency_header(width: int) -> Content:
    bars, spark = _widths(width)
    return columns(
        width,
        ("agency", 10),
        ("strength", bars + 6),
        ("gain", 5),
        ("for", 6),
        ("state", 10),
        ("history", spark),
        ("", 9),
    )


def agency_row(standing: Standing, width: int) -> Content:
    bars, spark = _widths(width)
    bid, style = standing.bid, _STYLES[standing.state]
    gain = round(bid.strength - bid.base, 1) if bid else 0
    recent = standing.history[-spark:]
    won, wins = standing.state is State.WON, sum(point[1] for point in recent)
    return columns(
        width,
        ((standing.agency, STRONG if won else "" if bid else MUTED), 10),
        ((f"{bid.strength:.1f}" if bid else "", STRONG), -5),
        (bar(abs(bid.strength) if bid else 0, FULL_BAR, bars, style), bars),
        ((f"{gain:+.1f}" if gain else "", MUTED), 5),
        ((bid.item if bid else "", ID), 6),
        (("WON" if won else standing.state.value, style), 10),
        (text(*(_spark(*point) for point in recent)), -spark),
        ((f"won {wins}/{len(recent)}" if recent else "", MUTED), 9),
    )


def _spark(strength: float, won: bool) -> TextPart:
    if not strength:
        return "·", FAINT
    level = _LEVELS[min(len(_LEVELS) - 1, int(strength / FULL_BAR * len(_LEVELS)))]
    return level, GOOD if won else MUTED


def round_lines(shown: ShownRound, link: Linker, width: int, height: int) -> list[PaneLine]:
    """The coalition sums and, where there is room, the request's other rounds."""
    contest, played = shown.contest, shown.played
    if contest is None or played is None:
        return [*wrap((_no_rounds(shown), MUTED), width)]
    lines: list[PaneLine] = []
    for coalition in coalitions(played):
        won = coalition.item == played.winner
        sum_of = f"{addition(coalition)} = " if len(coalition.bids) > 1 else ""
        if len(sum_of) > width - 20:
            sum_of = f"{addition(coalition, named=False)} = "
        summed = text(
            sum_of or f"{coalition.bids[0].agency} ",
            (figure(coalition.total), STRONG),
            (" wins  ", GOOD) if won else (" shuts it out  " if coalition.total < 0 else "  ", BAD),
            shown.words(coalition.item).stylize_before(MUTED),
        )
        lines.append(link(columns(width, ((coalition.item, ID), 6), (summed, 0)), coalition.item))
    room = height - len(lines) - 2
    if room >= 2:
        lines += [BLANK, heading(_spent(contest), width)]
        first = max(0, min(shown.at - room // 2, len(contest.rounds) - room))
        for at, each in list(enumerate(contest.rounds))[first : first + room]:
            here = at == shown.at
            row = columns(
                width,
                ((f"{'*' if here else ''}{at + 1}", KEY if here else MUTED), -4),
                ((each.winner, ID), 6),
                ((f"{each.total(each.winner):.1f}", STRONG if here else MUTED), -5),
                (shown.words(each.winner).stylize_before("" if here else MUTED), 0),
            )
            lines.append(link(row, each.winner))
        losers = [
            d for d in (shown.trace.decisions if shown.trace else ()) if d.parts and not d.included
        ]
        for loser in losers[: height - len(lines)]:
            cells = (
                (("out", WARN), -4),
                ((loser.id, ID), 6),
                ("", 5),
                (line(loser.reason, MUTED), 0),
            )
            lines.append(link(columns(width, *cells), loser.id))
    return lines


def setting(shown: ShownRound) -> Content:
    """The room and the K-lines that were active, and a cap if there is one."""
    contest, tuning = shown.contest, shown.tuning
    room = contest.room if contest else tuning.room
    by_hand = " (by hand)" if room and room == tuning.room else ""
    parts = [text("room ", (room or "none", STRONG), by_hand)]
    if contest:
        parts.append(text("K-lines ", (", ".join(contest.klines) or "none", STRONG)))
    if tuning.episode_share < 1:
        parts.append(text("episodes up to ", (f"{tuning.episode_share:.0%}", STRONG)))
    return joined(parts)


def _no_rounds(shown: ShownRound) -> str:
    if shown.contest:
        return "Nothing competed in this request: no unpinned memory was both due and small enough."
    return (
        "Each request for context appears here as it happens. Connect a client, or run:\n"
        'mind context "fix the flaky test"'
    )


def _spent(contest: Contest) -> str:
    left_out = sum(not episode.sent for episode in contest.episodes)
    parts = [count(len(contest.rounds), "round")]
    parts += [f"{count(len(contest.overflow), 'rule')} left out"] if contest.overflow else []
    parts += [f"{count(left_out, 'episode')} left out"] if left_out else []
    return ", ".join(parts)


def agency_lines(shown: ShownRound, standing: Standing, link: Linker, width: int) -> list[PaneLine]:
    agency = shown.society.agencies.get(standing.agency)
    if agency is None:
        return [*wrap(("This agency is no longer in the society.", MUTED), width)]
    lines: list[PaneLine] = [*wrap(agency.purpose, width), *wrap((agency.emergence, MUTED), width)]
    if bid := standing.bid:
        lines += [BLANK, heading(f"Strength {figure(bid.strength)} for {bid.item}", width)]
        lines += [link(each, bid.item) for each in wrap(shown.words(bid.item), width, limit=1)]
        decision = shown.decision(bid.item)
        skills = (bid.item,) if SKILL_AGENT in agency.agents else ()
        parts = [
            (part.name, part.points)
            for part in (decision.parts if decision else ())
            if part.name.partition(" (")[0] in (*agency.agents, *skills)
            and not part.name.endswith(_GAINS)
        ]
        # The trace keeps the votes of an item's last round, which need not be this one.
        if abs(sum(points for _, points in parts) - bid.base) > 0.2:
            parts = [("its agents", bid.base)]
        parts += [("rounds lost", bid.wait), ("last chance", bid.urgency)]
        parts += [("amplified" if bid.sway > 0 else "suppressed", bid.sway)]
        lines += [
            columns(width, (f"  {name}", 0), (f"{points:+.1f}", -6))
            for name, points in parts
            if points
        ]
    for name in agency.agents:
        lines += [BLANK, *_agent_lines(shown, name, width)]
    return lines


def _agent_lines(shown: ShownRound, name: str, width: int) -> Iterator[Content]:
    agent, base = shown.society.agents[name], base_strength(shown.society, shown.tuning, name)
    state = figure(base)
    if adjustment := shown.tuning.adjustments.get(name):
        state += f" (you: {adjustment:+g})"
    then = shown.contest.strengths.get(name) if shown.contest else None
    if then is not None and abs(then - base) > 0.05:
        state += f", here {figure(then)}" if then else ", asleep"
    yield heading(f"{name} {state}", width)
    yield from wrap(agent.function, width)
    for label, values in (
        ("Fires when", [describe(condition) for condition in agent.activates_when]),
        ("Knows", agent.knows),
        ("Suppresses", agent.suppresses),
        ("Amplifies", agent.amplifies),
    ):
        if values:
            yield from field(label, ", ".join(values), width, label_width=11)
