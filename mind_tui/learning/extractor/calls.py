"""Calls to the extractor, from unread messages to stored cards, on request or in the background."""

import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from filelock import FileLock

from mind_tui.capture.pauses import settings_throughout
from mind_tui.config import FILE, Config
from mind_tui.domain.work import StoredEvent
from mind_tui.learning.extractor.batches import batches
from mind_tui.learning.extractor.changes import Effect, ReplyChanges
from mind_tui.learning.extractor.command import ExtractorCommand
from mind_tui.learning.extractor.reply import ExtractorFailed, read_reply, read_skills
from mind_tui.learning.extractor.request import compose
from mind_tui.learning.extractor.skill_reply import apply_skills
from mind_tui.learning.extractor.skill_request import (
    compose_for_skills,
    due_routines,
    excerpt,
    packed,
)
from mind_tui.store.database import Store
from mind_tui.store.dialogue import Dialogue, UnreadMessage
from mind_tui.store.learning import LearningProgress
from mind_tui.store.projects import Projects
from mind_tui.store.routines import MinedRoutine

PART = "extractor"
"""Its name among the learner's problems."""


_RETRY_SECONDS = 1_800
_MOST_MESSAGES = 500
_SCRIPT_CALL_SIZE = 24_000
"""What scripts have always been given unasked. They may run a small model."""
_ENOUGH_MESSAGES = 80
_LONGEST_WAIT = 4 * 3_600

Unsent = TypeVar("Unsent", UnreadMessage, MinedRoutine)
Answer = TypeVar("Answer")


def unpaused(store: Store, config: Config, waiting: Iterable[Unsent]) -> list[Unsent]:
    """Nothing is sent from a project in which capture is off."""
    listed, projects = list(waiting), Projects(store)
    among = {one.project_id for one in listed}
    on = {
        number
        for number in among
        if settings_throughout(store, config, projects.get(number)).capture
    }
    return [one for one in listed if one.project_id in on]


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
        changes = _ask(store, command, request.text, read_reply, cancelled)
        with store.writing():
            reply = ReplyChanges(store, batch, request.cards, command.name)
            return reply.apply(changes, time.time())


def call_for_skills(
    store: Store,
    config: Config,
    routines: Collection[int],
    size: int,
    *,
    unasked: bool = False,
    cancelled: Callable[[], bool] = lambda: False,
) -> Counter[Effect] | None:
    """Likewise, for those of these mined routines that are still due."""
    command = ExtractorCommand(config.extractor_command, config.extractor_timeout)
    with FileLock(store.home / "extractor.lock", mode=0o600):
        due = due_routines(store, config, unasked=unasked)
        agreed = unpaused(store, config, (mined for mined in due if mined.number in routines))
        calls = packed((excerpt(store, mined, due[mined], size) for mined in agreed), size)
        if not calls:
            return None
        drafts = _ask(store, command, compose_for_skills(calls[0]), read_skills, cancelled)
        with store.writing():
            return apply_skills(store, config, calls[0], drafts, command.name)


def _ask(
    store: Store,
    command: ExtractorCommand,
    request: str,
    read: Callable[[str], Answer],
    cancelled: Callable[[], bool],
) -> Answer:
    try:
        answer = read(command.ask(request, cancelled))
    except ExtractorFailed as error:
        if not cancelled():
            # A script's last words may be the person's, which `forget` would not find here.
            problem = str(error) if command.preset else error.summary
            LearningProgress(store).set_problem(PART, problem)
        raise
    LearningProgress(store).set_problem(PART, "")
    return answer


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
        return bool(self._due() or self._due_routines())

    def work(self, now: float) -> int:
        """Make one call, if one is due. A failure is kept for `problems`."""
        due = self._due()
        if not (routines := [] if due else self._due_routines()) and not due:
            return 0
        size = self._config.extractor_call_size
        numbers = [message.number for message in due[:_MOST_MESSAGES]]
        try:
            limit = size if self._is_preset else min(size, _SCRIPT_CALL_SIZE)
            if due:
                call(self._store, self._config, numbers, limit)
            else:
                call_for_skills(self._store, self._config, routines, limit, unasked=True)
        except ExtractorFailed:
            self._resting_until = time.monotonic() + _RETRY_SECONDS
        return 1

    def problems(self) -> list[str]:
        problem = LearningProgress(self._store).problems().get(PART)
        return [problem] if problem and self._config.extractor_command else []

    def _is_ready(self) -> bool:
        return bool(self._config.extractor_command) and time.monotonic() >= self._resting_until

    def _due_routines(self) -> list[int]:
        due = due_routines(self._store, self._config, unasked=True) if self._is_ready() else {}
        return [mined.number for mined in unpaused(self._store, self._config, due)]

    def _due(self) -> list[UnreadMessage]:
        if not self._is_ready():
            return []
        projects: dict[int, list[UnreadMessage]] = {}
        for message in unpaused(self._store, self._config, Dialogue(self._store).waiting()):
            projects.setdefault(message.project_id, []).append(message)
        return next(filter(self._is_worth_a_call, projects.values()), [])

    def _is_worth_a_call(self, waiting: list[UnreadMessage]) -> bool:
        """A client's calls are costly, and habits show only across many messages."""
        overdue = time.time() - waiting[0].time >= _LONGEST_WAIT
        return not self._is_preset or overdue or len(waiting) >= _ENOUGH_MESSAGES
