"""The values in a trace's rows. They are apart from `context`, which costs a hook more to load."""

from enum import StrEnum

GUARDING = "guard"
"""The `mode` of a request in which a guard stopped a client."""
AFTER_TOOL = "tool"
"""The `mode` of a request that a finished tool call set off."""
UNPROMPTED = (AFTER_TOOL, GUARDING)


class Fate(StrEnum):
    """What became of a memory in one request."""

    SENT = "sent"
    NO_ROOM = "no room"
    FOLDED = "folded"
    ALREADY_SENT = "already sent"
    ALREADY_LOADED = "already loaded"
    NOT_ACCEPTED = "not accepted"
    OVERRIDDEN = "overridden"
    OTHER_PATHS = "other paths"
    OTHER_PROJECT = "other project"
    WITHHELD = "withheld"
    CONTROL_ARM = "control arm"
    SUPPRESSED = "suppressed"
    MUTED = "muted"
    UNHELPFUL = "did not help"
    IRRELEVANT = "irrelevant"
