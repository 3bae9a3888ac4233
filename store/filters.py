"""A filter as a condition on the alias `i`. The person's words are only ever parameters."""

import re
from typing import Any

from mind_tui.domain.filters import WORK_FIELDS, Field, Filter, Term
from mind_tui.store import standing
from mind_tui.store.database import Store

_AWAKE = "coalesce(i.snoozed_until, 0) <= :now"
_WAITING = f"i.status = 'candidate' AND NOT i.expired AND {_AWAKE}"
# Rare states start from their own small index, not from a scan of every item.
_AGAINST = "i.id IN (SELECT item_id FROM evidence WHERE supports = 0 AND removed = 0)"
_STALE = f"i.id IN (SELECT id FROM items WHERE stale != '') AND +i.status {standing.LIVE}"
_LINKED = (
    "i.id IN (SELECT item_id FROM links WHERE tie = 'conflicts' "
    "UNION SELECT other_id FROM links WHERE tie IN ('conflicts', 'supersedes'))"
)
_CONTESTED = f"{_AGAINST} AND +{standing.CONTESTED}"
_DOUBTED = (
    f"i.id IN (SELECT id FROM items i WHERE {_CONTESTED} UNION ALL "
    f"SELECT id FROM items i WHERE {_STALE} UNION ALL SELECT i.id FROM links l "
    "CROSS JOIN items i ON i.id = max(l.item_id, l.other_id) "
    "CROSS JOIN items o ON o.id = min(l.item_id, l.other_id) "
    f"WHERE {standing.OPEN_CONFLICT} AND o.status = 'accepted')"
)
# The queue is two disjoint sets. Asked for apart, each comes from an index, already in order.
_REVIEW = (
    f"{_WAITING} AND NOT i.weak AND i.kind != 'skill'",
    f"{_DOUBTED} AND +i.status = 'accepted' AND i.kind != 'skill' AND {_AWAKE}",
)
_STATES = {
    "review": " OR ".join(f"({part})" for part in _REVIEW),
    "candidate": f"{_WAITING} AND NOT i.weak",
    "weak": f"{_WAITING} AND i.weak",
    "snoozed": f"i.snoozed_until > :now AND +i.status {standing.LIVE}",
    "expired": "i.status = 'candidate' AND i.expired",
    "ended": f"i.ends_at <= :now AND i.status {standing.LIVE}",
    "contested": _CONTESTED,
    "disputed": f"{_LINKED} AND {standing.DISPUTED}",
    "stale": _STALE,
    "pinned": "i.pinned",
    "auto": (
        "+i.status = 'accepted' AND i.id IN (SELECT c.item_id FROM journal j "
        "JOIN journal_changes c ON c.entry_id = j.id WHERE j.verb = 'auto-accept' AND NOT j.undone)"
    ),
    "belief": "i.kind != 'skill'",
    "skill": "i.kind = 'skill'",
    "live": f"i.status {standing.LIVE}",
}
_HAS = {
    "contradiction": _AGAINST,
    "conflict": f"{_LINKED} AND {standing.IN_CONFLICT}",
    "support": f"{standing.SUPPORTS} > 0",
    "proof": f"{standing.PROOFS} > 0",
}


def conditions(store: Store, terms: Filter, now: float) -> list[tuple[str, list[Any]]]:
    """Conditions that no row meets twice, and that together are the filter."""
    review = Term(Field.IS, "review")
    one_row = any(term.field is Field.ID and not term.negated for term in terms)
    clauses, params = [], []
    for term in terms:
        if term != review and term.field not in WORK_FIELDS:
            sql, values = _term(store, term, now, one_row)
            clauses.append(f"NOT coalesce(({sql}), 0)" if term.negated else f"({sql})")
            params += values
    if work := tuple(term for term in terms if term.field in WORK_FIELDS):
        from mind_tui.store.narrowing import Narrowing

        sql, values = Narrowing(store, work).cited_by()
        clauses.append(f"i.id IN ({sql})")
        params += values
    return [
        (" AND ".join([part, *clauses]).replace(":now", repr(now)), params)
        for part in (_REVIEW if review in terms else ("1",))
    ]


def _term(store: Store, term: Term, now: float, one_row: bool) -> tuple[str, list[Any]]:
    value = term.value
    match term.field:
        case Field.IS:
            return (_STATES[value], []) if value in _STATES else ("i.status = ?", [value])
        case Field.HAS:
            return _HAS[value], []
        case Field.KIND:
            return "i.kind = ?", [value]
        case Field.BY:
            return "instr(lower(i.proposer), ?) = 1 OR instr(i.channel, ?) = 1", [value, value]
        case Field.SCOPE if value in ("global", "project"):
            return f"i.project_id IS {'' if value == 'global' else 'NOT'} NULL", []
        case Field.SCOPE:
            return "i.project_id IN (SELECT id FROM projects WHERE name = ? COLLATE NOCASE)", [
                value
            ]
        case Field.FROM:
            return "i.batch = ? OR instr(i.origin, ?)", [value, value]
        case Field.OLDER | Field.NEWER:
            sign = "<" if term.field is Field.OLDER else ">"
            return f"{standing.AGED_FROM} {sign} ?", [now - float(value)]
        case Field.ID:
            return "i.id = ?", [int(value[1:])]
        case _:
            return _contains(store, value, one_row)


def _contains(store: Store, words: str, one_row: bool) -> tuple[str, list[Any]]:
    """LIKE folds only ASCII. Other rows are compared in their stored fold, or a fresh one."""
    from mind_tui.language.tokens import fold

    store.define("fold", fold)
    like, folded = f"%{_literal(fold(words))}%", fold(words)
    if one_row:
        return "instr(fold(i.text), ?)", [folded]
    return (
        "i.text LIKE ? ESCAPE '\\' OR +i.id IN ("
        "SELECT item_id FROM index_folded WHERE instr(text, ?) UNION ALL "
        "SELECT o.id FROM index_subjects_due d CROSS JOIN items o ON o.id = d.item_id "
        "WHERE length(o.text) != length(CAST(o.text AS BLOB)) AND instr(fold(o.text), ?))",
        [like, folded, folded],
    )


def _literal(text: str) -> str:
    return re.sub(r"[\\%_]", r"\\\g<0>", text)
