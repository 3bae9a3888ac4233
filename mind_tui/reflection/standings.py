"""A recorded round as a table: where each agency stood, and what each coalition added up to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from mind_tui.domain.society import Bid, Contest, Round
from mind_tui.reflection.watchers import contested
from mind_tui.society.definition import Society


class State(StrEnum):
    WON = "won"
    HELD = "held"
    SUPPRESSED = "suppressed"
    """It lost, weakened by the last round's winner."""
    OPPOSES = "opposes"
    QUIET = "quiet"
    """It had nothing to back."""
    ASLEEP = "asleep"


@dataclass(frozen=True, slots=True)
class Standing:
    agency: str
    state: State
    bid: Bid | None
    history: tuple[tuple[float, bool], ...]
    """Its strength and whether it won: in earlier contested rounds, then in this request's."""


@dataclass(frozen=True, slots=True)
class Coalition:
    item: str
    bids: tuple[Bid, ...]
    total: float


def standings(society: Society, contests: Sequence[Contest], at: int) -> list[Standing]:
    """Every agency in round `at` of the last contest, always in the same order."""
    contest = contests[-1] if contests else None
    own = contest.rounds[: at + 1] if contest else ()
    past = [played for earlier in contests[:-1] for played in contested(earlier)] + list(own)
    played = own[-1] if own else None
    # The definition may have lost an agency since the round was recorded.
    names = dict.fromkeys(
        [*society.agencies, *(bid.agency for bid in (played.bids if played else ()))]
    )
    rows = []
    for name in names:
        bid = _bid_of(name, played) if played else None
        if bid and played:
            state = _state(bid, played)
        elif contest and not any(map(contest.strengths.get, society.agencies[name].agents)):
            state = State.ASLEEP
        else:
            state = State.QUIET
        rows.append(Standing(name, state, bid, tuple(_history(name, past))))
    return rows


def coalitions(played: Round) -> list[Coalition]:
    """The winner first."""
    return [
        Coalition(item, tuple(bid for bid in played.bids if bid.item == item), played.total(item))
        for item in dict.fromkeys(bid.item for bid in played.bids)
    ]


def addition(coalition: Coalition, *, named: bool = True) -> str:
    """Such as `recency 9 + evidence 8`."""
    terms = [
        f"{'-' if bid.strength < 0 else '+'} {f'{bid.agency} ' if named else ''}"
        f"{figure(abs(bid.strength))}"
        for bid in coalition.bids
    ]
    return " ".join(terms).removeprefix("+ ")


def figure(strength: float) -> str:
    return f"{round(strength, 1) + 0.0:g}"


def _bid_of(agency: str, played: Round) -> Bid | None:
    return next((bid for bid in played.bids if bid.agency == agency), None)


def _state(bid: Bid, played: Round) -> State:
    if bid.base < 0:
        return State.OPPOSES
    if bid.item == played.winner:
        return State.WON
    return State.SUPPRESSED if bid.sway < 0 else State.HELD


def _history(agency: str, rounds: Iterable[Round]) -> Iterable[tuple[float, bool]]:
    for played in rounds:
        bid = _bid_of(agency, played)
        yield (abs(bid.strength), _state(bid, played) is State.WON) if bid else (0.0, False)
