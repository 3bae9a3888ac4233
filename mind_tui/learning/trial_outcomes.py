"""How a session in a live trial went, by what programs showed and what the person said.

Nothing here reads a session's arm, or the client's words.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from mind_tui.capture.episodes import is_nudge
from mind_tui.capture.outcomes import judge
from mind_tui.domain.live_trials import QUIET, TURNS, SessionOutcome
from mind_tui.domain.work import ANSWER, REFUSAL, REFUSED_CALLS, REQUEST, Outcome, Role, StoredEvent
from mind_tui.language.cues import reads_as
from mind_tui.language.lexicon import phrases
from mind_tui.language.named_commands import complains
from mind_tui.language.sentences.prose import own_sentences
from mind_tui.language.sentences.remarks import as_remark
from mind_tui.language.tokens import fold
from mind_tui.shell.commands import Purpose, main_step, trusted_exit_code
from mind_tui.skills.live_trials import LiveTrials
from mind_tui.store.database import Store
from mind_tui.store.live_trials import LiveTrialRows
from mind_tui.store.sessions import HeadlessRuns, Sessions

_SENTENCES_READ = 2
"""A message answers what came before it in its opening."""
_LONGEST_COMPLAINT = 160
"""Characters. A longer sentence that says "still" or "fails" is reasoning about the code."""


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
    finding = judge(scored)
    programs, proof = finding.outcome, finding.proof
    if programs is Outcome.UNKNOWN and (proof := _errand_done(scored)):
        programs = Outcome.SUCCESS
    correction = next((event.number for event in scored if is_correction(event)), None)
    return SessionOutcome(
        programs,
        any_failed=programs is Outcome.FAILURE or any(map(_has_failed, scored)),
        corrected=correction is not None,
        acted=any(event.command or event.files for event in scored),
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
        is_prompt = event.tool == REQUEST or (event.role is Role.HUMAN and not event.tool)
        turns += is_prompt and not is_nudge(event.text)
        if turns == TURNS:
            return
        last = event.time


def _has_failed(event: StoredEvent) -> bool:
    """A search that finds nothing has not."""
    step = main_step(event.command or "")
    if not (event.command and step) or step.purpose in (Purpose.LOOK, Purpose.SHELL):
        return False
    return bool(trusted_exit_code(event.command, event.exit_code, event.text))


def _errand_done(events: Sequence[StoredEvent]) -> int | None:
    """Work that changes no file, such as a release, is shown by its own last command."""
    if any(event.files for event in events):
        return None
    for event in reversed(events):
        step = main_step(event.command or "")
        if event.command and step and not step.only_asks and step.purpose is not Purpose.SHELL:
            code = trusted_exit_code(event.command, event.exit_code, event.text)
            return event.number if code == 0 and step.purpose is not Purpose.EDIT else None
    return None
