"""Messages typed while Claude Code works. Some versions record them only as changes to a queue."""

from dataclasses import dataclass

from mind_tui.clients.fields import Record, string, text_of
from mind_tui.domain.work import Event

_MOST = 64


@dataclass(slots=True, eq=False)
class _Message:
    event: Event
    recorded: bool
    """It is not to be given: it has a record of its own, or nobody typed it."""


class Waiting:
    """Gives each message that reached the model with no record of its own, once."""

    def __init__(self) -> None:
        self._queued: list[_Message] = []
        self._taken: list[_Message] = []
        self._given: list[str] = []

    def add(self, event: Event, *, heard: bool) -> None:
        self._queued = [*self._queued[-_MOST:], _Message(event, recorded=not heard)]

    def change(self, record: Record) -> None:
        operation, text = record.get("operation"), text_of(record.get("content"))
        if operation == "popAll" and not text:  # back into the input box, unsent
            self._queued.clear()
        message = next((m for m in self._queued if text in ("", m.event.text)), None)
        if message is None:
            return
        self._queued.remove(message)
        # What is dequeued starts a turn of its own, as an ordinary prompt.
        if operation == "remove" and "absorbed" in (string(record.get("reason")) or "absorbed"):
            self._taken = [*self._taken[-_MOST:], message]

    def note_record(self, text: str) -> None:
        """One record can hold several messages, or a shell command in a tag."""
        lines = f"\n{text.removeprefix('<bash-input>').removesuffix('</bash-input>').strip()}\n"
        for message in (*self._taken, *self._queued):
            if not message.recorded and f"\n{message.event.text.strip()}\n" in lines:
                message.recorded = True
                if message.event.text == text:
                    return

    def was_given(self, text: str) -> bool:
        """For a record that comes after the model's reply. Each message excuses one."""
        if found := text in self._given:
            self._given.remove(text)
        return found

    def taken(self) -> list[Event]:
        """Ask once the model has replied: a record would have come by then."""
        events = [message.event for message in self._taken if not message.recorded]
        self._taken = []
        self._given = [*self._given[-_MOST:], *(event.text for event in events)]
        return events

    def rest(self) -> list[Event]:
        return self.taken() + [message.event for message in self._queued if not message.recorded]
