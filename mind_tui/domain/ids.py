"""Short ids: one letter for the sort of thing, then a row number that is never reused."""

from enum import StrEnum

from mind_tui.errors import NotFound


class Prefix(StrEnum):
    BELIEF = "b"
    SKILL = "s"
    EPISODE = "e"
    EVENT = "v"
    EVIDENCE = "n"
    CHECK = "c"
    GUARD = "g"
    REQUEST = "r"
    JOURNAL = "j"
    TRIAL = "t"
    KLINE = "k"
    REFLECTION = "f"

    def of(self, number: int) -> str:
        return f"{self.value}{number}"


def parse(short_id: str, *expected: Prefix) -> tuple[Prefix, int]:
    """Read an id as people paste it: any case, with or without the brackets of a context line."""
    text = short_id.strip().strip("[]").lower()
    allowed = expected or tuple(Prefix)
    digits = text[1:]
    if text[:1] in allowed and digits.isascii() and digits.isdigit() and len(digits) < 18:
        return Prefix(text[0]), int(digits)
    examples = " or ".join(prefix.of(12) for prefix in allowed[:3])
    raise NotFound(f"{short_id[:60]!r} is not an id of this sort; expected one like {examples}.")
