"""Step 4 of a request: the order of the lines, the form of each, and the frame around them."""

import re
from collections.abc import Iterable, Mapping, Sequence

from mind_tui.domain.context import PREFACE, WRAPPER, Decision, Fate, MemoryType, Part, Request
from mind_tui.domain.society import Selection
from mind_tui.language.display import count, visible
from mind_tui.recall.context.offers import Offer, Shortlist, left_out
from mind_tui.recall.context.request import ContextRequest

CLOSING = f"</{WRAPPER}>\n"
_SMALL_BUDGET = 600

# Claude Code puts a hook's context inside a tag of its own, which must not be closed either.
_TAG = re.compile(rf"<(?=\s*+/?\s*+(?:{WRAPPER}|system-reminder))", re.IGNORECASE)
_FORGED = re.compile(r"\[(?=\s*[bse]\d+\s+[a-z])", re.IGNORECASE)
# A path's own, as in `app/[slug]/**`, can neither end the label nor open another.
_BRACKETS = re.compile(r"\[[^\s\[\]]++\]|[\[\]]")
_TAMED = {"[": "(", "]": ")"}


def opening(budget: int) -> str:
    """A small budget is better spent on memories than on the preface."""
    return f"<{WRAPPER}>\n{PREFACE if budget >= _SMALL_BUDGET else ''}"


def space(budget: int) -> int:
    """The bytes left for lines."""
    return max(0, budget - len(opening(budget).encode()) - len(CLOSING))


def line(short_id: str, labels: Iterable[str], text: str) -> str:
    """One memory. Nothing in it can pass for another: later lines are indented, labels broken."""
    label = _BRACKETS.sub(lambda found: _TAMED.get(found[0], found[0]), ", ".join(labels))
    return enclosed(f"[{short_id} {label}] {_FORGED.sub('(', text.strip())}")


def enclosed(text: str) -> str:
    """Text that cannot close the wrapper."""
    return _TAG.sub("&lt;", visible(text)).replace("\n", "\n  ")


def text(lines: Iterable[str], budget: int) -> str:
    body = "".join(f"{each}\n" for each in lines)
    return f"{opening(budget)}{body}{CLOSING}" if body else ""


def decisions(request: ContextRequest, shortlist: Shortlist, choice: Selection) -> list[Decision]:
    """The fate of every memory that was considered: those to send first, in their order."""
    typed = {} if request.private else request.words
    found = [*_ranked(shortlist.offers, choice, typed), *shortlist.refused]
    # Why a memory was irrelevant would quote the action.
    return [each for each in found if not (request.private and each.fate is Fate.IRRELEVANT)]


def overflow_notice(request: Request) -> str | None:
    if not request.overflow:
        return None
    rules = count(request.overflow, "standing rule")
    why = f"mind why {request.id}" if request.number else "mind why"
    return (
        f"Mind: {rules} did not fit in {request.budget:,} bytes (see `{why}`). "
        "Pin what matters most, retire some, or raise `budget`."
    )


def _ranked(
    offers: Sequence[Offer], choice: Selection, typed: Mapping[str, str]
) -> Iterable[Decision]:
    """What was chosen, rules first, and last the episodes from the latest back, so that an outcome
    stands before what it replaced; then what lost, the strongest first. `typed` gives the
    action's word for each term, and is empty if those may not be stored.
    """
    won = {short_id: place for place, short_id in enumerate(choice.chosen)}

    def order(offer: Offer) -> tuple[float, ...]:
        if offer.id not in won:
            return (1, -choice.placings[offer.id].score)
        is_episode = offer.type is MemoryType.EPISODE
        place = -offer.time if is_episode else won[offer.id]
        return (0, not offer.pinned, not offer.standing, is_episode, place)

    for offer in sorted(offers, key=order):
        placing = choice.placings[offer.id]
        words = ", ".join(typed.get(term, term) for term in offer.matched[:4]) if typed else ""
        parts = tuple(
            Part(
                f"wording ({words})" if vote.agent == "wording" and words else vote.agent,
                round(vote.strength, 2),
            )
            for vote in placing.votes
        )
        if offer.id in won:
            fate, line = Fate.SENT, offer.line
        else:
            fate = Fate.SUPPRESSED if placing.suppressed else Fate.NO_ROOM
            line = left_out(offer.id, offer.text, fate, "").line
        yield Decision(offer.id, fate, placing.reason, line, offer.size, offer.revision, parts)
