"""Read a model's reply. Nothing in it is trusted yet."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from mind_tui.errors import MindError

_MOST_CHANGES = 200
_MOST_QUOTES = 60
_MOST_FALSE_STARTS = 100
_OPENING = re.compile(r'\[\s*+[{\]]|\{\s*+"')


class ExtractorFailed(MindError):
    """The call gave no answer that can be used. Its messages stay unread."""

    def __init__(self, summary: str, last_words: str = "") -> None:
        super().__init__(f"{summary} It said: “{last_words}”" if last_words else summary)
        self.summary = summary


class Quote(NamedTuple):
    words: str
    n: int | None = None


@dataclass(frozen=True, slots=True)
class CardChange:
    """A new card, or what to do to the one named."""

    card: str
    text: str
    kind: str
    quotes: tuple[Quote, ...]
    weak: bool | None
    merges: tuple[str, ...]
    replaces: tuple[str, ...]
    reason: str
    knows_cards: bool
    """False for the first form of reply, a text and one `quote`, made with no eye on the cards."""


@dataclass(frozen=True, slots=True)
class SkillDraft:
    """A mined skill as a model would have it."""

    skill: str
    name: str
    requests: tuple[str, ...]
    """The ways of asking for it, which make its trigger."""
    steps: tuple[Mapping[str, str], ...]
    pitfalls: tuple[Mapping[str, str], ...]


def read_reply(output: str) -> list[CardChange]:
    return [_change(entry) for entry in _answer(output) if "skill" not in entry]


def read_skills(output: str) -> list[SkillDraft]:
    """A script that knows only cards answers with those, which changes no skill."""

    def texts(given: Any) -> dict[str, str]:
        fields = given if isinstance(given, dict) else {"text": given}
        return {key: value.strip() for key, value in fields.items() if isinstance(value, str)}

    def entries(given: Any) -> tuple[dict[str, str], ...]:
        return tuple(filter(None, map(texts, _listed(given))))

    return [
        SkillDraft(
            texts(entry).get("skill", ""),
            texts(entry).get("name", ""),
            tuple(one for one in _listed(entry.get("trigger")) if isinstance(one, str)),
            entries(entry.get("steps")),
            entries(entry.get("pitfalls")),
        )
        for entry in _answer(output)
        if "skill" in entry
    ]


def _answer(output: str) -> list[dict[str, Any]]:
    """Models wrap their JSON in fences and remarks, or write one object a line."""
    values = _values(output)
    entries = [entry for value in values for entry in _entries(value)]
    says_nothing = [] in values or any([] in v.values() for v in values if _is_wrapper(v))
    if output.strip() and not (entries or says_nothing):
        raise ExtractorFailed("The extractor did not answer with a JSON array of cards.")
    if len(entries) > _MOST_CHANGES:
        raise ExtractorFailed(f"The extractor answered with over {_MOST_CHANGES} cards.")
    return entries


def _values(output: str) -> list[Any]:
    """Half an answer is none: the messages behind the other half would count as read."""
    decoder = json.JSONDecoder(strict=False)
    values: list[Any] = []
    at, false_starts, broken = 0, 0, False
    while false_starts < _MOST_FALSE_STARTS and (match := _OPENING.search(output, at)):
        try:
            value, at = decoder.raw_decode(output, match.start())
        except (ValueError, RecursionError) as error:
            at = max(getattr(error, "pos", len(output)), match.start() + 1)
            false_starts, broken = false_starts + 1, True
        else:
            values.append(value)
            broken = broken and not (isinstance(value, list) and _entries(value))
    if broken:
        raise ExtractorFailed("The extractor's answer is cut short or is not valid JSON.")
    return values


def _is_wrapper(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 1


def _entries(value: Any) -> list[dict[str, Any]]:
    if _is_wrapper(value):
        (value,) = value.values()
    listed = value if isinstance(value, list) else [value]
    keys = {"card", "quote", "quotes", "kind", "skill"}
    return [entry for entry in listed if isinstance(entry, dict) and keys & entry.keys()]


def _change(entry: dict[str, Any]) -> CardChange:
    def text(key: str) -> str:
        return " ".join(value.split()) if isinstance(value := entry.get(key), str) else ""

    def ids(key: str) -> tuple[str, ...]:
        return tuple(one.strip() for one in _listed(entry.get(key)) if isinstance(one, str))

    given = _listed(entry.get("quotes"))
    if len(given) == 2 and isinstance(given[0], int):  # one pair, not a list of them
        given = [given]
    quotes = filter(None, map(_quote, [*given[:_MOST_QUOTES], entry.get("quote")]))
    return CardChange(
        text("card"),
        text("text"),
        text("kind").lower(),
        tuple(quotes),
        entry["weak"] if isinstance(entry.get("weak"), bool) else None,
        ids("merges"),
        ids("replaces"),
        text("reason"),
        knows_cards="quote" not in entry,
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _quote(given: Any) -> Quote | None:
    match given:
        case str(words):
            return Quote(words)
        case [n, str(words)] | {"n": n, "text": str(words)} | {"n": n, "quote": str(words)}:
            return Quote(words, int(n) if re.fullmatch("[0-9]{1,6}", str(n)) else None)
    return None
