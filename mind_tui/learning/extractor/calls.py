"""Calls to the extractor, from unread messages to stored cards, on request or in the background."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from filelock import FileLock

from mind_tui.capture.pauses import settings_throughout
from mind_tui.config import FILE, Config
from mind_tui.domain.work import StoredEvent
from mind_tui.learning.extractor.batches import batches
from mind_tui.learning.extractor.changes import Effect, ReplyChanges
from mind_tui.learning.extractor.command import ExtractorCommand
from mind_tui.learning.extractor.reply import ExtractorFailed, read_reply
from mind_tui.learning.extractor.request import compose
from mind_tui.store.database import Store
from mind_tui.store.dialogue import Dialogue, UnreadMessage
from mind_tui.store.learning import LearningProgress
from mind_tui.store.projects import Projects

PART = "extractor"
"""Its name among the learner's problems."""


_RETRY_SECONDS = 1_800
_MOST_MESSAGES = 500
_SCRIPT_CALL_SIZE = 24_000
"""What scripts have always been given unasked. They may run a small model."""
_ENOUGH_MESSAGES = 80
_LONGEST_WAIT = 4 * 3_600


def unpaused(
    store: Store, config: Config, messages: Iterable[UnreadMessage]
) -> list[UnreadMessage]:
    """Nothing is sent from a project in which capture is off."""
    listed, projects = list(messages), Projects(store)
    among = {message.project_id for message in listed}
    on = {
        number
        for number in among
        if settings_throughout(store, config, projects.get(number)).capture
    }
    return [message for message in listed if message.project_id in on]


def call(
    store: Store,
    config: Config,
    messages: Sequence[int],
    size: int,
    *,
    more_follows: bool = False,
    cancelled: Callable[[], bool] = lambda: False,
) -> Counter[Effect] | None:
    """Send as many as fit. None when none is left to send. A failure changes nothing."""
    command = ExtractorCommand(config.extractor_command, config.extractor_timeout)
    # Each call may cost money, so a second process waits here and then finds nothing to ask.
    with FileLock(store.home / "extractor.lock", mode=0o600):
        unread = {m.number: m for m in Dialogue(store).still_unread(messages)}
        in_order = (unread[number] for number in messages if number in unread)
        batch = next(batches(store, unpaused(store, config, in_order), size), None)
        if batch is None:
            return None
        request = compose(store, batch, size * 3 // 4, more_follows=more_follows)
        try:
            changes = read_reply(command.ask(request.text, cancelled))
        except ExtractorFailed as error:
            if not cancelled():
                # A script's last words may be the person's, which `forget` would not find here.
                LearningProgress(store).set_problem(
                    PART, str(error) if command.preset else error.summary
                )
            raise
        with store.writing():
            LearningProgress(store).set_problem(PART, "")
            reply = ReplyChanges(store, batch, request.cards, command.name)
            return reply.apply(changes, time.time())


class BackgroundExtractor:
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config
        self._is_preset = bool(
            ExtractorCommand(config.extractor_command, config.extractor_timeout).preset
        )
        self._resting_until = 0.0

    def wants(self, message: StoredEvent) -> bool:
        """Whether a message that the learner reads for the first time is to be sent unasked.

        A client gets only what was said after the settings were last saved, so never an import.
        """
        if not self._is_preset:
            return bool(self._config.extractor_command)
        with suppress(OSError):
            return message.time >= os.path.getmtime(self._config.home / FILE)
        return False

    def is_due(self) -> bool:
        return bool(self._due())

    def work(self, now: float) -> int:
        """Make one call, if one is due. A failure is kept for `problems`."""
        if not (due := self._due()):
            return 0
        size = self._config.extractor_call_size
        numbers = [message.number for message in due[:_MOST_MESSAGES]]
        try:
            limit = size if self._is_preset else min(size, _SCRIPT_CALL_SIZE)
            call(self._store, self._config, numbers, limit)
        except ExtractorFailed:
            self._resting_until = time.monotonic() + _RETRY_SECONDS
        return 1

    def problems(self) -> list[str]:
        problem = LearningProgress(self._store).problems().get(PART)
        return [problem] if problem and self._config.extractor_command else []

    def _due(self) -> list[UnreadMessage]:
        if not self._config.extractor_command or time.monotonic() < self._resting_until:
            return []
        projects: dict[int, list[UnreadMessage]] = {}
        for message in unpaused(self._store, self._config, Dialogue(self._store).waiting()):
            projects.setdefault(message.project_id, []).append(message)
        return next(filter(self._is_worth_a_call, projects.values()), [])

    def _is_worth_a_call(self, waiting: list[UnreadMessage]) -> bool:
        """A client's calls are costly, and habits show only across many messages."""
        overdue = time.time() - waiting[0].time >= _LONGEST_WAIT
        return not self._is_preset or overdue or len(waiting) >= _ENOUGH_MESSAGES
