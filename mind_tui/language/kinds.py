"""Which of the four kinds a statement is, and whether it describes a state that will pass."""

from mind_tui.domain.items import Kind
from mind_tui.language.cues import cues, reads_as

_ORDERS = {"obligation", "should", "prohibition", "usage", "ban", "desist", "wish", "general rule"}
_HABITS = {"henceforth", "always", "never", "each time", "convention", "request", "we do"}


def infer_kind(text: str) -> Kind:
    """A guess or an explanation is a hypothesis; a plain fact that can be checked, an observation.

    An order stays an order when it gives a reason: "Use pnpm, because npm breaks the workspace".
    """
    found, main = cues(text), text.partition(" because ")[0]
    commands = found & {"prohibition", "usage", "desist"} or reads_as("order", text)
    gives_reason = main != text and "request" in cues(main) and not reads_as("report", main)
    if "taste" in found:
        return Kind.PREFERENCE
    if "setup" in found and not found & _ORDERS:
        return Kind.OBSERVATION
    if commands or gives_reason:
        return Kind.DIRECTIVE
    if "cause" in found:
        return Kind.HYPOTHESIS
    if (
        "result" in found
        and not reads_as("condition", text)
        and reads_as("report", text)
        and not found & {"obligation", "should"}
    ):
        return Kind.HYPOTHESIS if "hedge" in found else Kind.OBSERVATION
    if "hedge" in found and not found & {"should", "wish", "obligation"}:
        return Kind.HYPOTHESIS
    if found & _ORDERS or reads_as("condition", text):
        return Kind.DIRECTIVE
    if "fault" in found and reads_as("report", text):
        return Kind.HYPOTHESIS
    if "standing fact" in found and not found & {"always", "never", "convention", "request"}:
        return Kind.OBSERVATION
    habits = found & _HABITS - ({"we do"} if text.lower().startswith("our ") else set())
    if habits or not reads_as("report", main):
        return Kind.DIRECTIVE
    return Kind.OBSERVATION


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
