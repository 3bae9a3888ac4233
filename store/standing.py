"""An item's standing, as SQL on the alias `i`. Derived on reading, so no undo leaves it wrong."""

_STANDING = "FROM evidence WHERE item_id = i.id AND removed = 0"
_OCCASIONS = "count(DISTINCT source || occasion)"

# What a program showed proves the words that it was gathered for, not whatever replaced them.
_SAME_WORDS = (
    "AND (i.revision = 1 OR i.text = (SELECT r.text FROM revisions r "
    "WHERE r.item_id = i.id AND r.number = evidence.revision))"
)

SUPPORTS = f"(SELECT {_OCCASIONS} {_STANDING} AND supports = 1)"
PROOFS = (
    f"(SELECT {_OCCASIONS} {_STANDING} AND supports = 1 "
    f"AND source IN ('check', 'program') {_SAME_WORDS})"
)
CONTRADICTIONS = f"(SELECT {_OCCASIONS} {_STANDING} AND supports = 0)"

# A card from a file is as old as the file, but has waited only since it was read.
_READ_AT = (
    "CASE WHEN i.channel IN ('file', 'team') "
    "THEN (SELECT time FROM revisions WHERE item_id = i.id AND number = 1) END"
)
RAISED_AT = (
    "coalesce((SELECT raised_at FROM learned_cards WHERE item_id = i.id), "
    f"{_READ_AT}, i.created_at)"
)
AGED_FROM = f"CASE i.status WHEN 'candidate' THEN {RAISED_AT} ELSE i.created_at END"

LIVE = "IN ('candidate', 'accepted')"
CONTESTED = (
    f"(i.status {LIVE} AND EXISTS (SELECT 1 {_STANDING} AND supports = 0 AND id > i.weighed))"
)

# A conflict is open while both sides live and share a scope. Settling it changes the tie.
OPEN_CONFLICT = (
    f"l.tie = 'conflicts' AND i.status {LIVE} AND o.status {LIVE} "
    "AND (o.project_id IS NULL OR i.project_id IS NULL OR o.project_id = i.project_id)"
)


def _has_conflict(also: str) -> str:
    sides = (
        f"EXISTS (SELECT 1 FROM links l JOIN items o ON o.id = l.{theirs} "
        f"WHERE l.{ours} = i.id AND {OPEN_CONFLICT} {also})"
        for ours, theirs in (("item_id", "other_id"), ("other_id", "item_id"))
    )
    return f"({' OR '.join(sides)})"


IN_CONFLICT = _has_conflict("")

# Only the person's own words dispute a directive or a preference. A project's claim does not
# dispute a global belief everywhere: `Links.disputed_in` answers for that project alone.
MAY_DISPUTE = (
    "AND i.status = 'accepted' AND NOT o.expired AND (o.status = 'candidate' OR o.id > i.id) "
    "AND (o.ends_at IS NULL OR o.ends_at > 0 + strftime('%s', 'now')) "
    "AND (o.proposer = 'human' OR i.kind NOT IN ('directive', 'preference') OR EXISTS ("
    "SELECT 1 FROM evidence WHERE item_id = o.id AND supports = 1 AND removed = 0 "
    "AND source = 'human'))"
)
_CONFLICTED = _has_conflict(
    f"{MAY_DISPUTE} AND (o.project_id IS NULL OR o.project_id = i.project_id)"
)
# A file's new wording disputes the rule that came from that same file.
_REWRITTEN = (
    "(i.batch != '' AND i.status = 'accepted' AND EXISTS (SELECT 1 FROM links l "
    "JOIN items o ON o.id = l.item_id WHERE l.other_id = i.id AND l.tie = 'supersedes' "
    "AND o.status = 'candidate' AND NOT o.expired AND o.batch = i.batch))"
)
DISPUTED = f"({_CONFLICTED} OR {_REWRITTEN})"
