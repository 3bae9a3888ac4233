"""From the sessions of a live trial to a verdict, with the session as the unit.

A session scores 0 to 3. Its arm was a coin toss, so if the skill does nothing, each way of dealing
the scores to the arms was as likely as the one that happened, whatever else changed over the weeks.
Counting those ways gives an exact p-value.

Whether an outcome is known depends on the arm: a skill can make a client run the tests, or keep it
from running them. Dropping unknowns, or giving them one value, would let such a skill win. So the
test is made with every unknown taken as bad and again as good, and a verdict needs both.

Doing less avoids failures too. So a session earns nothing for sure without a pass, and one that was
offered the skill has no pass unless it did the work that is usual without it. That can only lower
the skill's score, so "helps" stays as rare by chance as the test says.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from math import comb

from mind_tui.domain.live_trials import EDITING, TESTING, Design, LiveTrial, SessionOutcome
from mind_tui.domain.skills import Arm, TrialVerdict
from mind_tui.domain.work import Outcome
from mind_tui.skills.results import p_text

FULL_SCORE = 3


@dataclass(frozen=True)
class ArmOutcomes:
    sessions: tuple[SessionOutcome, ...]

    @cached_property
    def scorings(self) -> tuple[list[int], list[int]]:
        """With what is unknown taken as bad, and as good."""
        return [each.least for each in self.sessions], [each.most for each in self.sessions]

    @property
    def corrected(self) -> int:
        return sum(each.corrected for each in self.sessions)

    def showing(self, outcome: Outcome) -> int:
        return sum(each.programs is outcome for each in self.sessions)

    @property
    def any_failed(self) -> int:
        return sum(each.any_failed for each in self.sessions)

    @cached_property
    def usual_work(self) -> set[str]:
        """What most of those that did any work did, or else what they did most often."""
        working = [each.work for each in self.sessions if each.work]
        counts = Counter(piece for work in working for piece in work)
        enough = min(len(working) // 2 + 1, max(counts.values(), default=0))
        return {piece for piece, times in counts.items() if times >= enough}

    @property
    def score(self) -> str:
        """The points that the mean session is sure of."""
        return self.points.partition("-")[0]

    @property
    def points(self) -> str:
        """For the mean session: a range, if some are unknown."""
        least, most = (sum(each) / (len(each) or 1) for each in self.scorings)
        return f"{least:.1f}" if least == most else f"{least:.1f}-{most:.1f}"


@dataclass(frozen=True)
class LiveResult:
    control: ArmOutcomes
    offered: ArmOutcomes
    alpha: float

    @cached_property
    def treated(self) -> ArmOutcomes:
        """The offered arm as it is scored."""
        unproven = partial(replace, programs=Outcome.UNKNOWN)
        return ArmOutcomes(
            tuple(unproven(each) if self.did_less(each) else each for each in self.offered.sessions)
        )

    def did_less(self, session: SessionOutcome) -> bool:
        """It passed, but left out usual work, or had a lint judge edits that tests could judge."""
        owed = self.control.usual_work
        if EDITING in session.work and any(TESTING in each.work for each in self.control.sessions):
            owed = owed | {TESTING}
        return session.programs is Outcome.SUCCESS and not owed.issubset(session.work)

    @property
    def p_helps(self) -> float:
        return _p_value(self.treated, self.control)

    @property
    def p_harms(self) -> float:
        return _p_value(self.control, self.treated)

    @property
    def p_value(self) -> float:
        return min(self.p_helps, self.p_harms)

    @property
    def leans_against(self) -> bool:
        """It did worse, whatever the unknowns were."""
        scorings = zip(self.treated.scorings, self.control.scorings, strict=True)
        return all(sum(ours) * len(theirs) < sum(theirs) * len(ours) for ours, theirs in scorings)

    @property
    def fault(self) -> str | None:
        """Why it is invalid, if it is."""
        if not (self.control.sessions and self.treated.sessions):
            return "chance put every session in one arm"
        passed = self.control.showing(Outcome.SUCCESS) + self.offered.showing(Outcome.SUCCESS)
        return None if passed else "no session's work ended on a pass"

    @property
    def verdict(self) -> TrialVerdict:
        if self.fault:
            return TrialVerdict.INVALID
        if self.p_helps <= self.alpha:
            return TrialVerdict.HELPS
        return TrialVerdict.HARMS if self.p_harms <= self.alpha else TrialVerdict.INCONCLUSIVE

    @property
    def summary(self) -> str:
        if self.fault:
            return f"invalid: {self.fault}"
        return (
            f"{self.verdict}: sessions scored {self.treated.points} of {FULL_SCORE} with it, "
            f"{self.control.points} without ({p_text(self.p_value)})"
        )

    @property
    def notes(self) -> list[str]:
        if self.verdict is not TrialVerdict.INCONCLUSIVE:
            return []
        notes = ["That does not show that it is useless: so few sessions miss most real gains."]
        if fewer := sum(map(self.did_less, self.offered.sessions)):
            notes.append(f"{fewer} with it left out work that is usual without it, so had no pass.")
        scorings = zip(self.treated.scorings, self.control.scorings, strict=True)
        if any(permutation_test(*scores) <= self.alpha for scores in scorings):
            notes.append("Its lead may only be a difference in how often anything was checked.")
        return notes


def live_result(trial: LiveTrial) -> LiveResult:
    """Each session counts in the arm that it drew, whether or not the client took the skill up."""

    def outcomes(arm: Arm) -> ArmOutcomes:
        return ArmOutcomes(tuple(e.outcome for e in trial.enrolments if e.arm is arm and e.outcome))

    return LiveResult(outcomes(Arm.WITHOUT), outcomes(Arm.WITH), trial.design.alpha)


def permutation_test(ours: Sequence[int], theirs: Sequence[int]) -> float:
    """One-sided: the share of all ways to deal out these scores that give `ours` as much or more.

    With only two different scores, this is Fisher's exact test.
    """
    pooled = [*ours, *theirs]
    counts = tuple(pooled.count(score) for score in range(FULL_SCORE + 1))
    return _ways(counts, len(ours), sum(ours)) / comb(len(pooled), len(ours))


def power(design: Design, without: float, with_it: float) -> float:
    """The chance of "helps" if these shares of sessions score in full, and the others 0."""
    found = 0.0
    for size, chance in enumerate(_binomial(design.sessions, 0.5)):
        if chance < 1e-5:
            continue
        rest = design.sessions - size
        ours, theirs = _binomial(size, with_it), _binomial(rest, without)
        for good in range(design.sessions + 1):
            ways, allowed = 0, design.alpha * comb(design.sessions, good)
            for own in range(min(size, good), max(0, good - rest) - 1, -1):
                ways += comb(size, own) * comb(rest, good - own)
                if ways > allowed:
                    break
                found += chance * ours[own] * theirs[good - own]
    return found


@lru_cache(maxsize=50_000)
def _ways(counts: tuple[int, ...], size: int, total: int) -> int:
    """To pick `size` sessions that score `total` or more, of `counts[n]` that score n."""
    if total <= 0:
        return comb(sum(counts), size)
    *lower, highest = counts
    fewest = max(0, size - sum(lower), total - size * (len(lower) - 1))
    return sum(
        comb(highest, taken) * _ways(tuple(lower), size - taken, total - taken * len(lower))
        for taken in range(fewest, min(highest, size) + 1)
    )


def _p_value(ours: ArmOutcomes, theirs: ArmOutcomes) -> float:
    return max(map(permutation_test, ours.scorings, theirs.scorings))


def _binomial(tries: int, share: float) -> list[float]:
    return [comb(tries, n) * share**n * (1 - share) ** (tries - n) for n in range(tries + 1)]
