"""The filter grammar of the console and the CLI: terms are ANDed, `-` negates, quotes join."""

import re
from datetime import UTC, datetime

from mind_tui.domain.durations import DAY, HOUR, MINUTE
from mind_tui.domain.filters import Field, Filter, Term
from mind_tui.domain.items import Kind, Status
from mind_tui.errors import MindError
from mind_tui.language.time.dates import period

LONGEST = 2000
MOST_TERMS = 50
CHOICES = {
    Field.IS: (
        *(status.value for status in Status),
        *("review", "weak", "snoozed", "expired", "contested", "disputed", "stale", "pinned"),
        *("ended", "auto", "live", "belief", "skill"),
    ),
    Field.KIND: tuple(kind.value for kind in Kind),
    Field.HAS: ("contradiction", "conflict", "support", "proof"),
}

_WORK = ("since", "until", "on", "session", "branch")
_FIELDS = ("is", "kind", "has", "by", "scope", "from", "age", *_WORK)
_SYNONYMS = {"active": "accepted", "you": "human", "me": "human"}
_SECONDS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY, "y": 365 * DAY}
_TERM = re.compile(r'(-(?=[^\s-]))?(?:([A-Za-z]+):(?![:/]))?(?:"((?:[^"]|"")*)"?|(\S*))')


def parse(text: str) -> Filter:
    if len(text) > LONGEST:
        raise MindError(f"A filter holds at most {LONGEST:,} characters.")
    text = text.encode("utf-8", "replace").decode().replace("\0", " ")
    terms: list[Term] = []
    for match in _TERM.finditer(text):
        minus, name, phrase, word = match.groups()
        value = word if phrase is None else phrase.replace('""', '"')
        if name and name.lower() in _WORK:
            terms += work_terms(name.lower(), value, negated=bool(minus))
        elif name and (value or name.lower() in _FIELDS):
            terms.append(Term(*_field(name.lower(), value), bool(minus)))
        elif name or value.strip():
            is_id = phrase is None and re.fullmatch(r"[bs][0-9]{1,15}", value)
            words = f"{name}:" if name else value
            terms.append(Term(Field.ID if is_id else Field.TEXT, words, bool(minus)))
    if len(terms) > MOST_TERMS:
        raise MindError(f"A filter holds at most {MOST_TERMS} terms.")
    return tuple(terms)


def split_search(query: str) -> tuple[str, Filter]:
    """A search's words, and its dates, session and branch. Nothing else in it is syntax."""
    terms: list[Term] = []

    def take(match: re.Match[str]) -> str:
        minus, name, phrase, word = match.groups()
        value = word if phrase is None else phrase.replace('""', '"')
        if not (name and value and name.lower() in _WORK):
            return match[0]
        terms.extend(work_terms(name.lower(), value, negated=bool(minus)))
        return ""

    words = _TERM.sub(take, query)
    if len(terms) > MOST_TERMS:
        raise MindError(f"A filter holds at most {MOST_TERMS} terms.")
    return (words.strip() if terms else query), tuple(terms)


def work_terms(name: str, value: str, *, negated: bool = False, flag: bool = False) -> Filter:
    """What `since`, `until`, `on`, `session` or `branch` stands for, as a word or as a `flag`."""
    written = f"--{name}" if flag else f"{name}:"
    if not value.strip():
        raise MindError(f"`{written}` needs a value.")
    if name in (Field.SESSION, Field.BRANCH):
        return (Term(Field(name), value.encode(errors="replace").decode(), negated),)
    if negated:
        raise MindError("A date cannot be negated. Use since: or until: instead.")
    start, end = period(value, written)
    if name == "on" and start == end:
        raise MindError(f"`{written}` takes a day or a month. For a time, use since and until.")
    since, until = Term(Field.SINCE, repr(start)), Term(Field.UNTIL, repr(end))
    return {"since": (since,), "until": (until,), "on": (since, until)}[name]


def unparse(terms: Filter) -> str:
    return " ".join("-" * term.negated + _written(term) for term in terms)


def _written(term: Term) -> str:
    if term.field in (Field.OLDER, Field.NEWER):
        return f"age:{'>' if term.field is Field.OLDER else '<'}{int(term.value) // 60}m"
    if term.field in (Field.SINCE, Field.UNTIL):
        return f"{term.field}:{datetime.fromtimestamp(float(term.value), UTC).isoformat()}"
    if term.field is Field.ID:
        return term.value
    quoted = '"' + term.value.replace('"', '""') + '"'
    return quoted if term.field is Field.TEXT else f"{term.field}:{quoted}"


def _field(name: str, value: str) -> tuple[Field, str]:
    if name not in _FIELDS:
        fields = " ".join(f"{field}:" for field in _FIELDS)
        raise MindError(f"`{name}:` is not a filter. Use {fields} or put the words in quotes.")
    if name == "age":
        if not (age := re.fullmatch(r"([<>])=?([0-9]{1,15})([mhdwy]?)", value.lower())):
            raise MindError("`age:` takes a comparison, as in age:>30d or age:<12h.")
        seconds = min(int(age[2]) * _SECONDS[age[3] or "d"], 1000 * _SECONDS["y"])
        return Field.OLDER if age[1] == ">" else Field.NEWER, str(seconds)
    field, word = Field(name), _SYNONYMS.get(value.lower(), value.lower())
    if field in CHOICES:
        return field, _choice(field, word)
    if not value:
        raise MindError(f"`{name}:` needs a value.")
    return field, word if field is Field.BY or word in ("global", "project") else value


def _choice(field: Field, word: str) -> str:
    """A plural, or any start that only one choice has, is that choice."""
    choices = CHOICES[field]
    fits = [c for c in choices if word and (c.startswith(word) or word == f"{c}s")]
    if len(fits) != 1:
        raise MindError(f"`{field}:{word}` is not known. Use {', '.join(fits or choices)}.")
    return fits[0]
