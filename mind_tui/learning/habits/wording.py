"""A habit's wording: its clearest remark, trimmed, with when the person tends to make it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mind_tui.domain.remarks import Follows, Mood, Remark, StoredRemark
from mind_tui.language.cues import cues, reads_as
from mind_tui.language.sentences.clauses import is_detailed, points_elsewhere
from mind_tui.language.sentences.remarks import as_sentence, constrains, is_english
from mind_tui.language.tokens import STOP_WORDS, roots, words

LONGEST = 170
MOST_TRIED = 40
LEAST_SHARED = 0.5
"""Of a wording's words, by other sessions. The rest is the detail of one task."""

_TAIL = re.compile(r" (?:for|to|in|on|with|so|since|because|given) |, | \(")
_NAMED = re.compile(r"(\bthe \w++)(?: in)? [^\s/]*+/\S++")
"""In "the tests in a/b/c", the path only says which."""
_HOLD = re.compile(r"(?:don.?t|do not) (.+) yet", re.IGNORECASE)
_THIS = re.compile(r"(?<!like )\bthis(?=$| (?:to|in|is|with|for|works?)\b)")
_FRAMES = {
    Follows.EDITS: "{}, without being asked, when a change calls for it.",
    Follows.REPLY: "{}. Do that before you call a task done.",
    Follows.NOTHING: "offer to {}, when it applies.",
}
"""The step comes first: a row of the review list shows only a card's opening words."""
_QUESTION_FRAMES = {
    Follows.EDITS: "{}? Check that, without being asked, when a change calls for it.",
    Follows.REPLY: "{}? Check that before you call a task done.",
}


@dataclass(frozen=True, slots=True)
class HabitWording:
    text: str
    source: StoredRemark
    constrains: bool
    """It says how to go about any task, and so is no task itself."""
    by_mind: bool
    """Mind has added words to the person's."""
    clarity: float = 0


def wordings(
    group: Sequence[StoredRemark], translated: Sequence[StoredRemark]
) -> list[HabitWording]:
    """Those that could be judged without their conversation.

    What another session says in translation is no detail of one task, though it shares no word.
    """
    uses = Counter(
        root for root, _ in {(r, one.session) for one in group for r in roots(one.remark.wording)}
    )
    shared = {root for root, count in uses.items() if count > 1 and not root.isdigit()}
    shared.update(*(roots(one.remark.wording) for one in translated))
    setting = _setting(group)
    if sum("this once" in cues(one.remark.wording) for one in group) > len(group) / 2:
        return [wording for one in group[-MOST_TRIED:] if (wording := _hold(one, shared))]
    return [
        _set(text, one, setting, clarity)
        for one in group[-MOST_TRIED:]
        for text in _trimmings(one.remark, shared)
        if (clarity := _clarity(text, one, shared, setting)) is not None
    ]


def said_once(one: StoredRemark) -> HabitWording | None:
    """An order on how to go about things needs no second session. A bare "don't" may be for now."""
    text = one.remark.wording
    is_manner = constrains(one.remark) and one.remark.mood is Mood.ORDER and is_english(text)
    if not is_manner or "prohibition" in cues(text):
        return None
    if _clarity(text, one, set(roots(text)), Follows.NOTHING) is None:
        return None
    return HabitWording(as_sentence(text), one, constrains=True, by_mind=False)


def _hold(one: StoredRemark, shared: set[str]) -> HabitWording | None:
    """ "Don't write code yet", time after time, asks for a pause and is no ban."""
    held = _HOLD.fullmatch(one.remark.wording)
    if held is None or points_elsewhere(held[1]) or not roots(held[1]) <= shared:
        return None
    return HabitWording(f"Until I give the go-ahead, don't {held[1]}.", one, True, by_mind=True)


def _trimmings(remark: Remark, shared: set[str]) -> list[str]:
    """A request can lose what only its own task adds. A constraint would lose its meaning."""
    text = remark.wording
    if remark.mood is not Mood.ORDER or constrains(remark):
        return [text]
    if _has_own_path(text, shared):
        text = _NAMED.sub(r"\1", text)
    cuts = (tail.start() for tail in _TAIL.finditer(text))
    heads = [text[:cut] for cut in cuts if not roots(text[cut:]) & shared]
    whole = (head for head in heads if len(roots(head)) > 1 and words(head)[-1] not in STOP_WORDS)
    breaks_off = _TAIL.fullmatch(f" {text.rpartition(' ')[2]} ")  # a list was to follow
    return [*whole] if breaks_off else [text, *whole]


def _clarity(text: str, one: StoredRemark, shared: set[str], setting: Follows) -> float | None:
    mood, own, found = one.remark.mood, roots(text), cues(text)
    limits = mood is Mood.NORM or constrains(one.remark)
    after_work = setting is not Follows.NOTHING and is_english(text) and not limits
    is_check = after_work and reads_as("check", text)
    if mood is Mood.REPORT or (mood is Mood.QUESTION and not is_check):
        return None
    if len(text) > LONGEST or is_detailed(text) or found & {"this once", "hedge", "interface"}:
        return None
    if _has_own_path(text, shared):
        return None
    if reads_as("steering", text) or (mood is Mood.NORM and "supposing" in found):
        return None
    points, common = points_elsewhere(text), len(own & shared)
    if (
        (points and (not after_work or points_elsewhere(_resolved(text))))
        or common < 2
        or common < LEAST_SHARED * len(own)
    ):
        return None
    return (
        0.05 * min(common, 5)
        - 0.5 * len(own - shared) / len(own)
        + 0.1 * limits
        - 0.15 * points
        - 0.1 * (mood is Mood.QUESTION)
    )


def _has_own_path(text: str, shared: set[str]) -> bool:
    """One that no other session names, though they may share its folders."""
    return any(root.count("/") > 1 for root in roots(text) - shared)


def _resolved(text: str) -> str:
    """After a piece of work, a bare "this" is that work."""
    return _THIS.sub("the change", text)


def _setting(group: Sequence[StoredRemark]) -> Follows:
    """What the client has usually just done when the person asks."""
    follows = Counter(one.follows for one in group)
    if follows[Follows.NOTHING] > len(group) / 3:
        return Follows.NOTHING
    return Follows.EDITS if follows[Follows.EDITS] >= len(group) / 2 else Follows.REPLY


def _set(text: str, source: StoredRemark, setting: Follows, clarity: float) -> HabitWording:
    """A request that keeps following the client's work is a step that the client leaves out.

    The frame claims no more: nobody asks after every change, and what follows no work may not be
    wanted unasked.
    """
    mood = source.remark.mood
    limits = mood is Mood.NORM or constrains(source.remark)
    if limits or not is_english(text):
        return HabitWording(as_sentence(text), source, limits, False, clarity)
    step = _resolved(text[0].lower() + text[1:])
    frame = (_QUESTION_FRAMES if mood is Mood.QUESTION else _FRAMES)[setting]
    framed = frame.format(step)
    return HabitWording(framed[0].upper() + framed[1:], source, limits, True, clarity)
