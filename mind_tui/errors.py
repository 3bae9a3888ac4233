"""Failures that a person can understand. Front ends print the message and no traceback."""


class MindError(Exception):
    """The message names the cause and, where there is one, the remedy."""


class NotFound(MindError):
    """An id names nothing."""


class Refused(MindError):
    """A rule forbids the action."""


class NeedsReason(Refused):
    """The action is allowed only with a recorded reason (`--anyway`)."""


class Changed(Refused):
    """The item is no longer what the person saw when deciding."""


class StoreError(MindError):
    """The store cannot be read or written."""


class StoreBusy(StoreError):
    """Another process held the write lock for too long."""
