"""Remarks that ask for one thing, gathered into habits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log, log2
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from mind_tui.domain.remarks import Follows, Mood, StoredRemark
from mind_tui.language.cues import reads_as
from mind_tui.language.sentences.practice import by_words
from mind_tui.language.sentences.remarks import is_english
from mind_tui.language.tokens import roots
from mind_tui.learning.habits.similarity import (
    Likeness,
    is_sibling,
    likeness,
    opposes,
    rules_out_more,
)
from mind_tui.learning.habits.wording import HabitWording, said_once, wordings

SURE, POSSIBLE = 0.6, 0.45
"""The strength from which a habit has a card in the main view, and in the weak view."""

# Likeness at which...
SAME = 0.6
"""...a remark is another in all but its wording."""
NEAR = 0.45
"""...a remark is in the core of a group."""
ECHOES = 0.4
"""...a remark counts for a wording."""
BELONGS = 0.38
"""...on average to the core, a remark joins a group."""
STAYS = 0.35
"""...to the wording that a group is given, a remark stays in it."""
ONE_HABIT = 0.29
"""...on average to each other, two groups would make two cards for one habit."""

_UNLIKELY = 0.25
_LIKELY = 0.42
_LIKELY_FROM_TWO = 0.6
_STEP_FROM_TWO = 0.7
_LIMIT_FROM_ONE = 0.8
_OPENERS = 0.7
_EACH_DOUBLING = 0.06

Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Habit:
    wording: HabitWording
    occasions: tuple[StoredRemark, ...]
    """Oldest first."""
    strength: float
    against: tuple[StoredRemark, ...] = ()
    """Where the person asked for the opposite."""
    closest: tuple[StoredRemark, ...] = ()
    """Of each session, the remark that is most like the wording."""


def sessions(occasions: Sequence[StoredRemark]) -> int:
    return len({one.session for one in occasions})


def find_habits(occasions: Sequence[StoredRemark]) -> list[Habit]:
    """The densest group first. Each remark belongs to one habit at most."""
    if not occasions:
        return []
    table = likeness(occasions)
    search = _Search(occasions, table)
    practice = np.array([one.practice for one in occasions])
    search.among(practice >= _UNLIKELY, practice >= _LIKELY, NEAR, BELONGS)
    # Of the rest, only a step that comes back in nearly the same words.
    follows = np.array([one.follows is not Follows.NOTHING for one in occasions])
    search.among(follows, follows, SAME, SAME)
    search.alone(practice >= _LIMIT_FROM_ONE)
    return [habit for _, habit in search.found]


class _Search:
    def __init__(self, occasions: Sequence[StoredRemark], table: Likeness) -> None:
        self._occasions, self._table = occasions, table
        self._practice = np.array([one.practice for one in occasions], dtype=np.float32)
        self._session = np.array([one.session for one in occasions])
        self._free = np.ones(len(occasions), dtype=bool)
        self.found: list[tuple[list[int], Habit]] = []

    def among(self, admitted: Mask, seeds: Mask, near: float, belongs: float) -> None:
        occasions, table, practice = self._occasions, self._table, self._practice
        elsewhere = (table >= near) & (self._session[:, None] != self._session) & admitted
        density = practice * np.einsum("ij,ij,j->i", elsewhere, table, practice)
        tried: set[tuple[int, ...]] = set()
        for seed in np.argsort(-density, kind="stable").tolist():
            free = self._free & admitted
            if not (free[seed] and seeds[seed] and (elsewhere[seed] & free).any()):
                continue
            core = np.flatnonzero(free & (table[seed] >= near))
            members = np.flatnonzero(free & (table[core].mean(axis=0) >= belongs)).tolist()
            if not members or tuple(members) in tried:
                continue
            tried.add(tuple(members))
            if habit := _habit(members, occasions, table):
                # What was asked the other way round, or only nearly, may be a habit of its own.
                agreeing = set(habit.occasions)
                members = [at for at in members if occasions[at] in agreeing]
                self._free[members] = False
                _add(self.found, members, habit, table)

    def alone(self, likely: Mask) -> None:
        for at in np.flatnonzero(self._free & likely).tolist():
            one = self._occasions[at]
            chance = min(one.practice, by_words().chance(one.remark.wording))
            if chance >= _LIMIT_FROM_ONE and (wording := said_once(one)):
                against = _against(one, [at], self._occasions, self._table)
                _add(self.found, [at], Habit(wording, (one,), SURE, against, (one,)), self._table)


def _add(
    found: list[tuple[list[int], Habit]], members: list[int], habit: Habit, table: Likeness
) -> None:
    ours = habit.wording.source
    for at, (others, other) in enumerate(found):
        theirs = other.wording.source
        meet = roots(ours.remark.wording) & roots(theirs.remark.wording)
        if meet and table[np.ix_(members, others)].mean() >= ONE_HABIT and _agrees(ours, theirs):
            both = sorted((*other.occasions, *habit.occasions), key=lambda one: one.time)
            found[at] = others, replace(other, occasions=tuple(both))
            return
    found.append((members, habit))


def _habit(members: list[int], occasions: Sequence[StoredRemark], table: Likeness) -> Habit | None:
    """A group is a habit if one of its remarks can stand on a card, and others ask the same."""
    group = [occasions[at] for at in members]
    if 2 * sum(reads_as("steering", one.remark.wording) for one in group) >= len(group):
        return None
    rated = []
    for wording in wordings(group, _translated(group, table[np.ix_(members, members)])):
        alike = table[members[group.index(wording.source)], members].tolist()
        # A session that dwells on a subject must not outweigh the others.
        echoes = {
            one.session: (like, one)
            for like, one in sorted(zip(alike, group, strict=True), key=lambda pair: pair[0])
            if like >= (SAME if one.remark.mood is Mood.REPORT else ECHOES)
            and _agrees(one, wording.source)
        }
        if chance := _chance(wording, list(echoes.values())):
            support = log(sum(like**3 for like, _ in echoes.values()))
            rated.append((wording.clarity + wording.source.practice / 2 + support, chance, wording))
    if not rated:
        return None
    _, chance, wording = max(rated, key=lambda one: one[0])
    alike = dict(zip(group, table[members[group.index(wording.source)], members], strict=True))
    agreeing = tuple(one for one in group if alike[one] >= STAYS and _agrees(one, wording.source))
    strength = round(min(chance + _EACH_DOUBLING * log2(sessions(agreeing) / 3), 1), 2)
    if strength < POSSIBLE or (not wording.constrains and _is_the_task(agreeing)):
        return None
    closest = {one.session: one for one in sorted(agreeing, key=alike.__getitem__)}
    against = _against(wording.source, members, occasions, table)
    return Habit(wording, agreeing, strength, against, tuple(closest.values()))


def _against(
    source: StoredRemark, members: list[int], occasions: Sequence[StoredRemark], table: Likeness
) -> tuple[StoredRemark, ...]:
    around = (occasions[at] for at in np.flatnonzero(table[members].max(axis=0) >= ECHOES).tolist())
    return tuple(one for one in around if opposes(one.remark, source.remark))


def _translated(group: Sequence[StoredRemark], table: Likeness) -> list[StoredRemark]:
    english = np.array([is_english(one.remark.wording) for one in group])
    session = np.array([one.session for one in group])
    pairs = (table >= SAME) & (english[:, None] != english) & (session[:, None] != session)
    return [group[at] for at in np.flatnonzero(pairs.any(axis=1)).tolist()]


def _chance(wording: HabitWording, echoes: Sequence[tuple[float, StoredRemark]]) -> float:
    """That the wording, with what is most like it in each session, is about how work is done."""
    said = wording.source.remark.wording
    is_step = all(one.practice >= _STEP_FROM_TWO for _, one in echoes) and any(
        one.follows is not Follows.NOTHING for _, one in echoes
    )
    if len(echoes) < (2 if wording.constrains or is_step else 3):
        return 0
    # A task is asked for once. What has to be asked for again after the client's work is a step.
    again = [one for like, one in echoes if like >= SAME and one.follows is not Follows.NOTHING]
    by_form = SURE if len(again) >= 3 else 0
    practice = fmean(one.practice for _, one in echoes)
    if min(practice, wording.source.practice) < (_LIKELY if len(echoes) > 2 else _LIKELY_FROM_TWO):
        return by_form
    # A second opinion, from the classifier that reads words and knows only English.
    second = by_words().chance(said) if is_english(said) else SURE
    return max(by_form, (practice + max(second, SURE * wording.constrains)) / 2)


def _is_the_task(occasions: Sequence[StoredRemark]) -> bool:
    """What session after session is opened for is a kind of work, not a way of doing it."""
    openers = sum(one.follows is Follows.NOTHING and one.remark.start == 0 for one in occasions)
    return openers > _OPENERS * len(occasions)


def _agrees(one: StoredRemark, source: StoredRemark) -> bool:
    pair = one.remark, source.remark
    asks_more = one.remark.mood is Mood.ORDER and rules_out_more(*pair)
    return not (asks_more or opposes(*pair) or is_sibling(*pair))
