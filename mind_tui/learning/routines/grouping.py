"""Finds routines: episodes of several sessions in which the client did the same particular work.

Two things start one. Requests with the same words were followed by the same operation, far more
often than chance allows; or, whatever was asked, two operations keep following each other.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations, pairwise
from typing import TypeVar

from mind_tui.learning.routines.occurrences import (
    MIN_SESSIONS,
    Occurrence,
    Operation,
    sessions,
    subject_terms,
)
from mind_tui.shell.commands import Purpose

MAX_STEPS = 10

_LEAST_HISTORY = 60
"""Episodes. A shorter history is taken to be this long, with the rest unlike what it holds."""
_USUALLY = 0.6
_FALSE_ALARMS = 0.05
_PAIRED_TERMS = 6

Key = TypeVar("Key")


@dataclass(slots=True)
class Routine:
    cue: frozenset[str]
    """The terms that its requests share. Empty if only the work is alike."""
    marks: frozenset[str]
    """The names of the steps that tell it from other work."""
    occurrences: list[Occurrence]
    variations: list["Routine"] = field(default_factory=list)
    elsewhere: frozenset[int] = frozenset()
    """The episodes that did like work on another target, such as staging for production."""

    @property
    def everywhere(self) -> list[Occurrence]:
        """With those of its variations, oldest first."""
        found = (each for one in (self, *self.variations) for each in one.occurrences)
        return sorted(found, key=lambda each: each.episode.started_at)


def find_routines(occurrences: Sequence[Occurrence]) -> list[Routine]:
    """The best founded first. An episode belongs to one at most."""
    return [one for found in _Grouping(occurrences).routines() for one in _by_target(found)]


def usual_steps(occurrences: Sequence[Occurrence]) -> dict[str, Operation]:
    """An example of each operation that worked in most of the sessions, commonest first."""
    seen: defaultdict[str, set[int]] = defaultdict(set)
    examples = {}
    for each in occurrences:
        for one in each.worked:
            seen[one.name].add(each.session)
            examples[one.name] = one
    needed = max(MIN_SESSIONS, math.ceil(_USUALLY * sessions(occurrences)))
    names = sorted((n for n in seen if len(seen[n]) >= needed), key=lambda n: (-len(seen[n]), n))
    return {name: examples[name] for name in names[:MAX_STEPS]}


def mostly_shared(ours: Collection[Key], theirs: Collection[Key]) -> bool:
    """Whether most of the smaller is in the larger."""
    return 2 * sum(one in theirs for one in ours) > min(len(ours), len(theirs))


class _Grouping:
    def __init__(self, occurrences: Sequence[Occurrence]) -> None:
        self._all = occurrences
        self._names = {each: {one.name for one in each.worked} for each in occurrences}
        self._running = _index(occurrences, self._names.__getitem__)
        self._saying = _index(occurrences, lambda each: each.terms)
        self._examples = {one.name: one for each in occurrences for one in each.worked}
        self._recurring = {n for n, runs in self._running.items() if sessions(runs) >= MIN_SESSIONS}
        self._taken: set[Occurrence] = set()
        self._found: list[Routine] = []

    def routines(self) -> list[Routine]:
        for cue, name, group in self._requested():
            self._add(cue, name, group)
        for routine in self._found:
            self._gather_like_work(routine)
        for name, group in self._sequences():
            self._add(frozenset(), name, group)
        return self._found

    def _requested(self) -> Iterator[tuple[frozenset[str], str, list[Occurrence]]]:
        """Operations that most of the requests with some words led to, surest first."""

        @cache
        def saying(cue: frozenset[str]) -> set[Occurrence]:
            return set.intersection(*(set(self._saying[term]) for term in cue))

        tested, seeds = 0, []
        for name in sorted(self._recurring):
            if self._examples[name].is_everyday:
                continue
            runs, ran = self._running[name], set(self._running[name])
            counts = Counter(term for each in runs for term in each.terms)
            terms = sorted(
                (t for t in counts if counts[t] >= MIN_SESSIONS), key=lambda t: (-counts[t], t)
            )
            pairs = combinations(terms[:_PAIRED_TERMS], 2)
            for cue in map(frozenset, (*([term] for term in terms), *pairs)):
                tested += 1
                asked = saying(cue)
                if 2 * len(both := asked & ran) >= len(asked) and sessions(both) >= MIN_SESSIONS:
                    others = len(asked) - len(both), len(runs) - len(both)
                    chance = _chance(sessions(both), *others, max(len(self._all), _LEAST_HISTORY))
                    seeds.append((chance, cue, name, [each for each in runs if each in both]))
        for chance, cue, name, group in sorted(seeds, key=lambda seed: seed[0]):
            if chance * tested < _FALSE_ALARMS:
                yield cue, name, group

    def _sequences(self) -> Iterator[tuple[str, list[Occurrence]]]:
        """Tests follow almost anything by chance, so the rarer step must usually be in the pair."""

        def neighbours(each: Occurrence) -> set[tuple[str, str]]:
            ran = [one for one in each.worked if one.is_check or not one.is_everyday]
            while ran and not ran[-1].passed:
                ran.pop()
            return set(pairwise(one.name for one in ran if one.name in self._recurring))

        seeds = _index(self._all, neighbours)
        for pair in sorted(seeds, key=lambda pair: (-sessions(seeds[pair]), pair)):
            particular = [self._examples[n] for n in pair if not self._examples[n].is_everyday]
            acts = any(not (o.step.only_asks or o.step.purpose is Purpose.VCS) for o in particular)
            usual = 2 * len(seeds[pair]) > min(len(self._running[name]) for name in pair)
            if pair[0] != pair[1] and usual and (acts or len(particular) == 2):
                both = [each for each in self._running[pair[0]] if _runs_in_order(each, pair)]
                yield particular[0].name, both

    def _add(self, cue: frozenset[str], name: str, group: list[Occurrence]) -> None:
        group = [each for each in group if each not in self._taken]
        marks = _marks(group)
        # "PR" leads to `gh pr view` both to review one and to answer its comments.
        group = [each for each in group if 2 * len(marks & self._names[each]) > len(marks)]
        steps = usual_steps(group)
        proven = any(one.passed for each in group for one in each.operations if one.name in steps)
        if len(steps) < 2 or name not in steps or not proven:
            return
        routine = Routine(cue, _marks(group), group)
        self._taken.update(group)
        original = next((one for one in self._found if _is_variation(routine, one)), None)
        (original.variations if original else self._found).append(routine)

    def _gather_like_work(self, routine: Routine) -> None:
        """The same steps after other words are the same routine, unless they follow anything."""
        needed = len(routine.marks) // 2 + 1
        like = [
            each
            for each in self._all
            if each not in self._taken and len(routine.marks & self._names[each]) >= needed
        ]
        widened = routine.occurrences + like
        is_telling = needed > 1 or len(like) <= len(routine.occurrences)
        if is_telling and len(usual_steps(widened)) > 1 and (marks := _marks(widened)):
            routine.occurrences, routine.marks = widened, marks
            self._taken.update(like)


def _by_target(routine: Routine) -> Iterator[Routine]:
    """Apart, wherever the request decides a word of the commands."""
    found = routine.everywhere
    programs = {mark.split()[0] for one in (routine, *routine.variations) for mark in one.marks}
    words = {each: _command_words(each, programs) for each in found}
    running = _index(found, words.__getitem__)
    for word in sorted(running, key=lambda word: (-len(running[word]), word)):
        ours, others = running[word], [each for each in found if word not in words[each]]
        if not others or sessions(ours) < MIN_SESSIONS:
            continue
        theirs = frozenset.intersection(*(words[each] for each in others))
        theirs = theirs.difference(*(words[each] for each in ours))
        if _tells_apart({word}, ours, others) or _tells_apart(theirs, others, ours):
            for side in (ours, others):
                yield from _within(routine, side)
            return
    yield routine


def _command_words(each: Occurrence, programs: Collection[str]) -> frozenset[str]:
    """Of the commands that act. An enquiry into the wrong thing does no harm."""
    acts = (o for o in each.worked if o.name.split()[0] in programs and not o.step.only_asks)
    spelt = (
        " ".join((one.folder, *one.step.env, one.step.text)) for one in acts if not one.is_everyday
    )
    return subject_terms(" ".join(spelt))


def _tells_apart(
    words: Collection[str], ours: Sequence[Occurrence], others: Sequence[Occurrence]
) -> bool:
    """Whether most of our requests name one of the words, and none of the others does."""

    def names(each: Occurrence) -> bool:
        short = tuple(word for word in words if len(word) > 2)  # "prod" for "production"
        return any(term in words or term.startswith(short) for term in each.terms)

    return 2 * sum(map(names, ours)) > len(ours) and not any(map(names, others))


def _within(routine: Routine, side: Sequence[Occurrence]) -> Iterator[Routine]:
    """What is left of it among these occurrences, if that is still a routine."""
    parts = [
        Routine(one.cue, _marks(group), group)
        for one in (routine, *routine.variations)
        if len(usual_steps(group := [o for o in one.occurrences if o in side])) > 1
        and _marks(group)
    ]
    if parts:
        rest = {each.episode.number for each in routine.everywhere if each not in side}
        yield from _by_target(
            replace(parts[0], variations=parts[1:], elsewhere=routine.elsewhere | rest)
        )


def _marks(occurrences: Sequence[Occurrence]) -> frozenset[str]:
    return frozenset(name for name, one in usual_steps(occurrences).items() if not one.is_everyday)


def _is_variation(new: Routine, old: Routine) -> bool:
    """The same work, or the same request met with other commands of the same program."""

    def programs(routine: Routine) -> set[str]:
        return {mark.split()[0] for mark in routine.marks}

    ours, theirs = _usual_terms(new), _usual_terms(old)
    same_request = 2 * len(ours & theirs) > len(ours | theirs)
    return mostly_shared(new.marks, old.marks) or (
        same_request and bool(programs(new) & programs(old))
    )


def _usual_terms(routine: Routine) -> set[str]:
    said = [each.terms for each in routine.occurrences if each.terms]
    counts = Counter(term for terms in said for term in terms)
    return {term for term in counts if 2 * counts[term] > len(said)}


def _runs_in_order(occurrence: Occurrence, names: Sequence[str]) -> bool:
    ran = (one.name for one in occurrence.worked)
    return all(name in ran for name in names)


def _index(
    occurrences: Iterable[Occurrence], keys: Callable[[Occurrence], Iterable[Key]]
) -> dict[Key, list[Occurrence]]:
    index = defaultdict(list)
    for each in occurrences:
        for key in keys(each):
            index[key].append(each)
    return index


def _chance(both: int, only_asked: int, only_ran: int, total: int) -> float:
    """Of so great an overlap if words and work were unrelated: Fisher's exact test."""
    asked, ran = both + only_asked, both + only_ran
    most = min(asked, ran)
    term = math.exp(
        _log_ways(asked, both) + _log_ways(total - asked, only_ran) - _log_ways(total, ran)
    )
    chance = term
    for n in range(both, most):
        term *= (asked - n) * (ran - n) / ((n + 1) * (total - asked - ran + n + 1))
        chance += term
    return chance


def _log_ways(among: int, chosen: int) -> float:
    return math.lgamma(among + 1) - math.lgamma(chosen + 1) - math.lgamma(among - chosen + 1)
