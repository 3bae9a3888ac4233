"""Whether a prompt asks for work, or for something that only earlier sessions can tell."""

import re
from enum import Enum, auto
from functools import lru_cache

from mind_tui.language.lexicon import phrases
from mind_tui.language.tokens import fold

LONGEST_QUESTION = 300
"""In characters. What is longer was pasted, or describes a task."""
LONGEST_BARE_QUESTION = 200
LONGEST_PROMPT = 700

_CODE = re.compile(r"```.*?(?:```|\Z)|^>.*?$", re.DOTALL | re.MULTILINE)
_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n|\s[—–]\s")
_CLAUSE_END = rf"{_END.pattern}|[,;，]| (?:and|then|but) "


class Intent(Enum):
    WORK = auto()
    QUESTION = auto()
    """Of fact, with nothing in it to say that it means the past: "Which queue do we use?"."""
    PAST = auto()
    GO_ON = auto()
    """To continue, which means earlier work only in a session that has none of its own."""
    LEFT_OFF = auto()


@lru_cache(maxsize=512)
def intent_of(prompt: str) -> Intent:
    typed = fold(_CODE.sub("\n", prompt)).strip()
    if len(typed) > LONGEST_PROMPT:
        typed = typed[:LONGEST_QUESTION].partition("\n")[0]
    said = [each.strip() for each in _END.split(typed) if each.strip()]
    rests = [_pattern("lead-in", each).sub("", each) for each in said]
    bare = [rest for rest in rests if rest]
    if len(bare) == 1 and _pattern("go on", typed).fullmatch(bare[0].rstrip(" .!?。！？")):
        return Intent.GO_ON
    if _has("leaving off", typed):
        return Intent.LEFT_OFF
    if bare and _pattern("going on", typed).match(bare[0]):
        return Intent.GO_ON
    questions = [each for each, rest in zip(said, rests, strict=True) if _has("question", rest)]
    plain = [each for each in questions if not _has("errand", each)]
    is_short = len(prompt) <= LONGEST_QUESTION
    is_reminder = _has("reminder", typed)
    is_at_hand = bool(is_reminder or plain) and _has("at hand", typed)
    if (
        any(_has("shared past", each) for each in questions)
        or (is_reminder and not is_at_hand)
        or (is_short and (is_reminder or plain) and _has("earlier", typed))
        or (is_short and (is_reminder or plain) and _has("talked", typed))
    ):
        return Intent.PAST
    if is_short and is_reminder:
        return Intent.QUESTION
    is_asking = plain and plain == questions and said[-1] == plain[-1] and not is_at_hand
    return Intent.QUESTION if is_short and is_asking else Intent.WORK


def is_in_passing(prompt: str) -> bool:
    """It speaks of the past on the way to asking for something else."""
    return len(prompt) > LONGEST_BARE_QUESTION or _has("in passing", fold(prompt))


def subject_of(question: str) -> str:
    """What is left of it without "what did we decide about" and "last time"."""
    kept = question
    for name in ("leaving off", "frame", "earlier"):
        # Folding seldom changes a length; where it does, the folded text serves as well.
        folded = fold(kept)
        kept = kept if len(folded) == len(kept) else folded
        for found in reversed(list(_pattern(name, folded).finditer(folded))):
            kept = f"{kept[: found.start()]} {kept[found.end() :]}"
    return " ".join(kept.split())


def picked_up(prompt: str) -> str:
    """The subject of the clause that takes up earlier work, without what else the prompt asks."""
    clauses = [
        each for each in re.split(_CLAUSE_END, fold(prompt[:LONGEST_PROMPT])) if each.strip()
    ]
    taking_up = (each for each in clauses if _has("leaving off", each) or _has("picking up", each))
    return phrases("asking", "picking up").sub(" ", subject_of(next(taking_up, "")))


def names_a_time(prompt: str) -> bool:
    """One before this session, such as "yesterday"."""
    return _has("earlier", fold(prompt[:LONGEST_PROMPT]))


def _pattern(name: str, folded: str) -> re.Pattern[str]:
    return phrases("asking", name, for_ascii=folded.isascii())


def _has(name: str, folded: str) -> bool:
    return _pattern(name, folded).search(folded) is not None
