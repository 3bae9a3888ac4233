"""Whether a statement describes a state that will pass by itself."""

from mind_tui.language.cues import cues, reads_as


def is_passing(text: str) -> bool:
    """True of "PR 12 is pending" and "skip the linter for now"; not of a rule about pending PRs."""
    if reads_as("expiry", text):
        return True
    if cues(text) & {"always", "never", "each time", "henceforth"} or reads_as("condition", text):
        return False
    return reads_as("moment", text) or (reads_as("state", text) and not reads_as("order", text))
