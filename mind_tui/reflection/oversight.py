"""The C-brain. It watches the B-brain: is it heeded, and do its changes help?"""

from collections.abc import Iterator, Sequence
from statistics import fmean

from mind_tui.domain.ids import Prefix
from mind_tui.domain.reflections import Answer, Concern, Finding, Reflection
from mind_tui.domain.society import Contest, TuningChange
from mind_tui.reflection.watchers import PATTERN, contested, winners
from mind_tui.society import tuning as tunings

_MEASURES = {
    Concern.MONOPOLY: "{subject}'s share of contested rounds went from {0:.0%} to {1:.0%}",
    Concern.CROWDING: "standing rules left out of a request went from {0:.1f} to {1:.1f}",
    Concern.HEARSAY: "the share of self-reports that were sent went from {0:.0%} to {1:.0%}",
}
_TOPICS = {
    Concern.MONOPOLY: "an agency that always wins",
    Concern.CROWDING: "rules that episodes crowd out",
    Concern.HEARSAY: "a client's claims that prove wrong",
    Concern.BACKLOG: "cards that wait too long",
    Concern.LAPSING: "rules that are said again or broken",
    Concern.UNUSED: "rules that never apply",
    Concern.OFF_TOPIC: "episodes that go to unrelated prompts",
}


def follow_up(
    applied: Reflection, before: Sequence[Contest], after: Sequence[Contest], reverse: TuningChange
) -> Finding | None:
    """Whether an applied proposal helped. None until enough requests have put it to the test."""
    finding = applied.finding
    if finding.concern not in _MEASURES:
        return None
    then, since = _measured(finding, before), _measured(finding, after)
    if len(since) < PATTERN:
        return None
    was, now = fmean(then.values()) if then else 0.0, fmean(since.values())
    helped = now < 0.9 * was
    change = _MEASURES[finding.concern].format(was, now, subject=finding.subject)
    return Finding(
        Concern.FOLLOW_UP,
        follow_up_subject(applied),
        f"Applying {applied.id} {'helped' if helped else 'did not help'}: "
        f"over {len(since)} requests, {change}.",
        (applied.id, *map(Prefix.REQUEST.of, since)),
        None if helped else reverse,
    )


def follow_up_subject(applied: Reflection) -> str:
    """A proposal that is undone and applied again is followed up again."""
    return f"{applied.id} at {applied.answered_at}"


def to_mute(reflections: Sequence[Reflection]) -> Iterator[Finding]:
    """A concern that was dismissed the last three times. `reflections` has the oldest first."""
    for concern, topic in _TOPICS.items():
        answered: list[Reflection] = []
        for reflection in reflections:
            finding = reflection.finding
            if finding.concern is concern and reflection.answer is not Answer.OPEN:
                answered.append(reflection)
            elif finding.concern is Concern.MUTING and finding.subject == concern:
                answered = []  # these were counted once, and the person may have unmuted it since
        last = answered[-PATTERN:]
        if [reflection.answer for reflection in last] == [Answer.DISMISSED] * PATTERN:
            yield Finding(
                Concern.MUTING,
                concern.value,
                f"You dismissed the last {PATTERN} reflections on {topic}, "
                "so Mind has stopped raising them here.",
                tuple(reflection.id for reflection in last),
                TuningChange(tunings.MUTED, concern.value, 0),
            )


def _measured(finding: Finding, contests: Sequence[Contest]) -> dict[int, float]:
    values = {contest.request: _measure(finding, contest) for contest in contests}
    return {request: value for request, value in values.items() if value is not None}


def _measure(finding: Finding, contest: Contest) -> float | None:
    """How bad one request was, or None if it was no test of the concern."""
    match finding.concern:
        case Concern.CROWDING:
            return len(contest.overflow) if contest.episodes else None
        case Concern.MONOPOLY:
            cases = [finding.subject in winners(played) for played in contested(contest)]
        case _:
            cases = [each.sent for each in contest.episodes if each.basis == "self-reported"]
    return fmean(cases) if cases else None
