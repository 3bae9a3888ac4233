"""The extractor as a part of the learner: it reads what is said while it is on."""

import time

from filelock import FileLock

from mind_tui.beliefs.ledger import Beliefs
from mind_tui.config import Config
from mind_tui.domain.items import HUMAN, Actor, Proposal, Source, Testimony
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.errors import Refused
from mind_tui.language.statements import Statement
from mind_tui.learning.echoes import is_echo
from mind_tui.learning.extractor import request
from mind_tui.store.database import Store
from mind_tui.store.learning import Cards, Progress, lines_sent

_MESSAGES_AT_ONCE = 40
_RETRY_SECONDS = 1_800
_PART = "extractor"


class BackgroundExtractor:
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config
        self._progress = Progress(store)
        self._resting_until = 0.0

    def wants(self, message: StoredEvent) -> bool:
        """Whether a message that the learner reads for the first time is to be sent unasked."""
        return bool(self._config.extractor_command)

    def is_due(self) -> bool:
        rested = time.monotonic() >= self._resting_until
        return bool(
            self._config.extractor_command and rested and self._progress.awaiting_extractor(1)
        )

    def work(self, now: float) -> int:
        """Make one call, if one is due. A failure is kept for `problems`."""
        if not self.is_due():
            return 0
        problem = ""
        try:
            self._ask(now)
        except request.ExtractorFailed as error:
            problem = str(error)
            self._resting_until = time.monotonic() + _RETRY_SECONDS
        self._progress.set_problem(_PART, problem)
        return 1

    def problems(self) -> list[str]:
        problem = self._progress.problems().get(_PART)
        return [problem] if problem and self._config.extractor_command else []

    def _ask(self, now: float) -> None:
        # Each call may cost money, so a second process waits here and then finds nothing to ask.
        with FileLock(self._store.home / "extractor.lock", mode=0o600):
            events = request.one_call(self._progress.awaiting_extractor(_MESSAGES_AT_ONCE))
            command, limit = self._config.extractor_command, self._config.extractor_timeout
            proposed = request.extract(command, events, limit) if events else {}
            with self._store.writing():
                for event in events:
                    if self._progress.are_intact([event]):
                        for statement in proposed.get(event.number, []):
                            self._raise(event, statement, now)
                        self._progress.mark_read(event.number, awaits_extractor=False)

    def _raise(self, event: StoredEvent, found: Statement, now: float) -> None:
        quoted = self._progress.quoted_spans(event.number)
        sent = lines_sent(self._store, event.project_id, event.session_id)
        if any(a < found.end and found.start < b for a, b in quoted):
            return
        if is_echo(found, event.text, sent):
            return
        by_person = event.role is Role.HUMAN
        source = Source.HUMAN if by_person else Source.SELF_REPORT
        said = Testimony(source, found.quote, event=event.number, span=(found.start, found.end))
        proposal = Proposal(
            found.text,
            event.project_id,
            found.kind,
            channel=event.client,
            episode=event.episode_id,
            confidence=found.confidence,
            evidence=(said,),
        )
        actor = HUMAN if by_person else Actor(event.client)
        try:
            proposed = Beliefs(self._store).propose(proposal, actor, now=event.time)
        except Refused:
            return
        if proposed.is_new:
            Cards(self._store).add(proposed.item.number, now)
