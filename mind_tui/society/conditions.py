"""The small language of `activates_when`: `standing`, `not doubted`, `age < 3`, `text has sql`."""

import math

from mind_tui.society.definition import CHOICES, FIELDS, AgentCondition, ParseError
from mind_tui.society.symbols import parse_symbol

_OPERATORS: dict[type, tuple[str, ...]] = {
    float: ("=", "!=", "<", "<=", ">", ">="),
    str: ("=", "!=", "in"),
    list: ("has",),
    bool: (),
}


def parse_condition(text: str) -> AgentCondition:
    spaced = text
    for sign in ("==", "!=", "<=", ">=", "<", ">", "="):
        if sign in text:
            spaced = text.replace(sign, " = " if sign == "==" else f" {sign} ", 1)
            break
    tokens = spaced.lower().replace(",", " ").split()
    negated = len(tokens) == 2 and tokens[0] == "not"
    field, *rest = (tokens[1:] if negated else tokens) or [""]
    if field not in FIELDS:
        raise ParseError(f"{field!r} is not a field.{suggestion(field, tuple(FIELDS))}")
    kind = FIELDS[field]
    if kind is bool and not rest:
        return AgentCondition(field, "=", not negated)
    if len(rest) < 2 or rest[0] not in _OPERATORS[kind]:
        usage = " or ".join(f"`{field} {sign} VALUE`" for sign in _OPERATORS[kind][:3])
        raise ParseError(f"Cannot read {text!r}; write {usage or f'`{field}` or `not {field}`'}.")
    operator, *values = rest
    if kind is list:
        parts = (part for value in values for part in parse_symbol(value, "word").parts)
        return AgentCondition(field, operator, tuple(parts))
    if operator != "in" and len(values) > 1:
        raise ParseError(f"{text!r} has more than one value; give each condition its own entry.")
    if kind is float:
        return AgentCondition(field, operator, _number(values[0]))
    for value in values:
        if value not in CHOICES.get(field, values):
            raise ParseError(f"{field} is never {value!r}.{suggestion(value, CHOICES[field])}")
    return AgentCondition(field, operator, tuple(values) if operator == "in" else values[0])


def describe(condition: AgentCondition) -> str:
    field, operator, value = condition
    if isinstance(value, bool):
        return field if value else f"not {field}"
    if isinstance(value, tuple):
        return f"{field} {operator} {' or '.join(value)}"
    return f"{field} {operator} {value:g}" if isinstance(value, float) else " ".join(condition)


def suggestion(word: str, known: tuple[str, ...]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word, known, n=1)
    return f" Did you mean {close[0]!r}?" if close else f" Choose from: {', '.join(known)}."


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ParseError(f"{text!r} is not a number.")
    return number
