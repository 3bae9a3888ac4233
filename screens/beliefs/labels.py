"""An item's kind, standing and scope in few words. No state is told by colour alone."""

from textual.content import Content

from mind_tui.domain.items import Flag, Item, Kind, Status
from mind_tui.screens.text import BAD, GOOD, ID, MUTED, WARN, TextPart, joined, line, text

KINDS = {
    Kind.DIRECTIVE: ("direc", "$accent"),
    Kind.PREFERENCE: ("pref", "$accent"),
    Kind.HYPOTHESIS: ("hypo", WARN),
    Kind.OBSERVATION: ("obs", "$primary"),
    Kind.SKILL: ("skill", GOOD),
}
_STATUSES = {Status.CANDIDATE: WARN, Status.ACCEPTED: GOOD}
_FLAGS = {
    Flag.CONTESTED: BAD,
    Flag.DISPUTED: BAD,
    Flag.ENDED: WARN,
    Flag.STALE: WARN,
    Flag.UNVERIFIED: WARN,
    Flag.PINNED: "$accent",
    Flag.SNOOZED: MUTED,
    Flag.EXPIRED: MUTED,
    Flag.WEAK: MUTED,
}


def flags(item: Item) -> list[tuple[str, str]]:
    """The most pressing first."""
    return [(flag.value, style) for flag, style in _FLAGS.items() if flag in item.flags]


def status(item: Item) -> tuple[str, str]:
    return item.status.value, _STATUSES.get(item.status, MUTED)


def title(item: Item) -> Content:
    shouted = [(word.upper() if style == BAD else word, style) for word, style in flags(item)]
    return joined([(item.id, ID), (item.kind.value, KINDS[item.kind][1]), status(item), *shouted])


def tally(item: Item) -> TextPart:
    """`+2 -1`: the evidence for and against. The person's own rules need none."""
    if item.kind.is_personal and item.proposer == "human" and not item.contradictions:
        return ("you" + (f" ×{item.supports}" if item.supports > 1 else ""), MUTED)
    return text(
        (f"+{item.supports}", GOOD if item.proofs else MUTED),
        (f" -{item.contradictions}", BAD if item.contradictions else MUTED),
    )


def where(item: Item) -> str:
    return item.project_name or "global"


def scope(item: Item) -> str:
    place = f"project {item.project_name}" if item.project_id else "every project (global)"
    return place + (f", in {', '.join(item.paths)}" if item.paths else "")


def who(actor: str) -> str:
    return {"human": "you", "mind": "Mind"}.get(actor, actor)


def mention(item: Item) -> Content:
    return text((item.id, ID), " ", line(item.text))
