"""One call to the extractor, from unread messages to stored cards."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from filelock import FileLock

from mind_tui.capture.pauses import settings_throughout
from mind_tui.config import Config
from mind_tui.learning.extractor.batches import batches
from mind_tui.learning.extractor.changes import Effect, ReplyChanges
from mind_tui.learning.extractor.command import ExtractorCommand
from mind_tui.learning.extractor.reply import ExtractorFailed, read_reply
from mind_tui.learning.extractor.request import compose
from mind_tui.store.database import Store
from mind_tui.store.dialogue import Dialogue, Message
from mind_tui.store.learning import Progress
from mind_tui.store.projects import Projects

PART = "extractor"
"""Its name among the learner's problems."""


def unpaused(store: Store, config: Config, messages: Iterable[Message]) -> list[Message]:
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
                Progress(store).set_problem(PART, str(error) if command.preset else error.summary)
            raise
        with store.writing():
            Progress(store).set_problem(PART, "")
            reply = ReplyChanges(store, batch, request.cards, command.name)
            return reply.apply(changes, time.time())
