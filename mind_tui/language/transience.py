"""Whether a statement describes a state that will pass by itself."""

from mind_tui.language.cues import cues, reads_as


def is_passing(text: str) -> bool:
    """True of "PR 12 is pending" and "skip the linter for now"; not of a rule about pending PRs."""
    if reads_as("expiry", text):
        return True
    # Hooks call this on every belief, and most end here without compiling the cues.
    if not (reads_as("moment", text) or reads_as("state", text)):
        return False
    standing = cues(text) & {"always", "never", "each time", "henceforth"}
    return not (standing or reads_as("condition", text) or _orders_about_a_state(text))


def _orders_about_a_state(text: str) -> bool:
    return not reads_as("moment", text) and bool(cues(text) & {"prohibition", "usage", "request"})
