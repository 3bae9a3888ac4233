"""How a session in a live trial went, by what programs showed and what the person said.

Nothing here reads a session's arm, or the client's words.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from mind_tui.capture.episodes import is_nudge
from mind_tui.capture.outcomes import edits_code, judge
from mind_tui.domain.live_trials import EDITING, QUIET, TESTING, TURNS, SessionOutcome
from mind_tui.domain.work import ANSWER, REFUSAL, REFUSED_CALLS, Outcome, Role, StoredEvent
from mind_tui.language.cues import reads_as
from mind_tui.language.lexicon import phrases
from mind_tui.language.named_commands import complains
from mind_tui.language.sentences.prose import own_sentences
from mind_tui.language.sentences.remarks import as_remark
from mind_tui.language.tokens import fold
from mind_tui.shell.commands import Purpose, main_step, purpose, results
from mind_tui.skills.live_trials import LiveTrials
from mind_tui.store.database import Store
from mind_tui.store.live_trials import LiveTrialRows
from mind_tui.store.sessions import HeadlessRuns, Sessions

_SENTENCES_READ = 2
"""A message answers what came before it in its opening."""
_LONGEST_COMPLAINT = 160
"""Characters. A longer sentence that says "still" or "fails" is reasoning about the code."""


class _Attempt(NamedTuple):
    event: int
    digest: str
    passed: bool | None


class TrialOutcomes:
    """The background step that judges sessions once they are over, and then finishes trials."""

    def __init__(self, store: Store) -> None:
        self._store, self._rows, self._trials = store, LiveTrialRows(store), LiveTrials(store)
        self._sessions = Sessions(store)

    def pending(self, now: float) -> int:
        return len(self._rows.due(now - QUIET)) or len(self._trials.complete())

    def work(self, now: float) -> int:
        due = self._rows.due(now - QUIET)
        for each in due:
            # Mind records no session that a program runs. Its first prompt, not its arm, says so.
            name = each.client, each.session
            if HeadlessRuns(self._store).is_by_program(*name) or not self._sessions.find(*name):
                self._rows.withdraw(each.number)
            else:
                self._rows.judge(each.number, outcome_of(self._rows.events_after(each), each.time))
        return len(due) + (self._trials.finish(now) if self._trials.complete() else 0)


def outcome_of(events: Sequence[StoredEvent], since: float) -> SessionOutcome:
    """`events` are all of the session's that follow the trigger, which came at `since`."""
    scored = [event for event in _scored(events, since) if _is_evidence(event)]
    finding, edited, attempts = judge(scored), edits_code(scored), list(_attempts(scored))
    programs, proof = finding.outcome, finding.proof
    if not edited and programs is not Outcome.FAILURE:
        # A check of unchanged code proves no work. A routine is shown by its own last command.
        proof = attempts[-1].event if attempts and attempts[-1].passed else None
        programs = Outcome.SUCCESS if proof else Outcome.UNKNOWN
    # A failure beside an edit may be the fault being reproduced.
    stumbled = not edited and any(each.passed is False for each in attempts)
    work = {each.digest for each in attempts if each.passed or each is attempts[-1]}
    if edited:
        shown_by = next((event.command for event in scored if event.number == proof), None)
        work |= {EDITING, TESTING} if purpose(shown_by or "") is Purpose.TEST else {EDITING}
    correction = next((event.number for event in scored if is_correction(event)), None)
    return SessionOutcome(
        programs,
        any_failed=stumbled or programs is Outcome.FAILURE,
        corrected=correction is not None,
        work=tuple(sorted(work)),
        proof=proof,
        correction=correction,
    )


def is_correction(event: StoredEvent) -> bool:
    """The person refuses an action, takes the client back, or says that the work still fails."""
    if event.tool in REFUSED_CALLS or (event.role is Role.HUMAN and event.tool == REFUSAL):
        return True
    if event.role is not Role.HUMAN or event.tool == ANSWER:
        return False
    spans = islice(own_sentences(event.text), _SENTENCES_READ)
    return any(_objects(event.text[span.start : span.end]) for span in spans)


def _is_evidence(event: StoredEvent) -> bool:
    """Only a session that was offered the skill has cause to run `mind skill cat`."""
    step = main_step(event.command or "")
    return event.role is not Role.AGENT and not (step and step.program == "mind")


def _objects(sentence: str) -> bool:
    # Further into a sentence, "instead" and "any more" are mostly about the code.
    openings = phrases("aftermath", "reversal"), phrases("cues", "desist")
    forms = fold(sentence).strip(), fold(as_remark(sentence).wording)
    if any(each.match(form) for each in openings for form in forms):
        return True
    return len(sentence) <= _LONGEST_COMPLAINT and bool(
        phrases("aftermath", "persisting").search(forms[0])
        or phrases("aftermath", "blame").match(forms[0])
        or complains(sentence)
        or reads_as("denial", sentence)
        or reads_as("reproach", sentence)
    )


def _scored(events: Sequence[StoredEvent], since: float) -> Iterator[StoredEvent]:
    """The first turns, and the message that answers the last of them.

    A silence ends them too, so that it does not matter how soon the session is judged.
    """
    turns, last = 0, since
    for event in events:
        if event.time - last > QUIET:
            return
        yield event
        turns += event.is_prompt and not is_nudge(event.text)
        if turns == TURNS:
            return
        last = event.time


def _attempts(events: Sequence[StoredEvent]) -> Iterator[_Attempt]:
    """The commands that do work, such as a deploy. Digests, since they outlast pruning."""
    for event in events:
        for step, passed in results(event.command or "", event.exit_code, event.text):
            is_aside = step.purpose in (Purpose.SHELL, Purpose.EDIT)
            if not (is_aside or step.only_asks or step.purpose.verifies):
                digest = crc32(step.key.encode(errors="replace"))
                yield _Attempt(event.number, f"{digest:08x}", passed)
