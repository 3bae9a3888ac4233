"""The extractor as a part of the learner: it reads what is said while it is on."""

import os
import time
from contextlib import suppress

from mind_tui.config import FILE, Config
from mind_tui.domain.work import StoredEvent
from mind_tui.learning.extractor.calls import PART, call, unpaused
from mind_tui.learning.extractor.command import ExtractorCommand
from mind_tui.learning.extractor.reply import ExtractorFailed
from mind_tui.store.database import Store
from mind_tui.store.dialogue import Dialogue, Message
from mind_tui.store.learning import Progress

_RETRY_SECONDS = 1_800
_MOST_MESSAGES = 500
_SCRIPT_CALL_SIZE = 24_000
"""What scripts have always been given unasked. They may run a small model."""
_ENOUGH_MESSAGES = 80
_LONGEST_WAIT = 4 * 3_600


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
        problem = Progress(self._store).problems().get(PART)
        return [problem] if problem and self._config.extractor_command else []

    def _due(self) -> list[Message]:
        if not self._config.extractor_command or time.monotonic() < self._resting_until:
            return []
        projects: dict[int, list[Message]] = {}
        for message in unpaused(self._store, self._config, Dialogue(self._store).waiting()):
            projects.setdefault(message.project_id, []).append(message)
        return next(filter(self._is_worth_a_call, projects.values()), [])

    def _is_worth_a_call(self, waiting: list[Message]) -> bool:
        """A client's calls are costly, and habits show only across many messages."""
        overdue = time.time() - waiting[0].time >= _LONGEST_WAIT
        return not self._is_preset or overdue or len(waiting) >= _ENOUGH_MESSAGES
