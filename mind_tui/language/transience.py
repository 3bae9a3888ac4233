"""Whether a statement describes a state that will pass by itself."""

import re

_PASSING = re.compile(
    r"\b(right now|currently|at the moment|for now|today|tomorrow|this week|is pending|"
    r"in progress|not yet|is down|is blocked|waiting (for|on))\b",
    re.IGNORECASE,
)


def is_passing(text: str) -> bool:
    return _PASSING.search(text) is not None
