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


class StoreDamaged(StoreError):
    """SQLite found the file, or an index in it, to be corrupt."""


class StatementFailed(StoreError):
    """SQLite could not run a statement, as when a table is missing or cannot be opened."""


class ConstraintViolated(StoreError):
    """A write broke a rule of the schema, such as a foreign key."""


class DuplicateRow(ConstraintViolated):
    """A write repeated a value that must be unique."""
