"""A value that looks like a secret, in the same sentence or statement as a label."""

from collections.abc import Iterator

from mind_tui.redaction import vocabulary as known
from mind_tui.redaction.labels import Label, Weight
from mind_tui.redaction.scanning import MARK, Span, compiled, line_before, words_of
from mind_tui.redaction.shapes import Shape
from mind_tui.redaction.values import Value, is_secret, value_at

_REACH, _REACH_BACK = 110, 80
# Every word that could be more than a word: it has a digit, a mark or a capital inside.
_CANDIDATE = (
    r"(?<![^\s\"'`(\[|,=:>“„«　-鿿가-힯！-～])(?=[!-~]{6})"
    r"(?:\*\*)?[A-Za-z0-9$@#!%&*+/_-](?=[^\s\"'`(\[|,=:]{0,60}"
    r"(?:[\d@#$%^&*+]|[a-z][A-Z]|!\w))"
)
_NEXT_LINE = (
    r"\s{1,40}(?:```\w{0,10}\s{1,4})?(?=\S{6,2000}[ \t]{0,9}\r?(?:\n|$))"
    r"|(?:\n[^\n{}-]{0,60}){0,2}?\n[ \t]{0,40}[\"']?(?i:value|default)[\"']? {0,20}[:=] ?"
)
_NAMED = r"([\w.-]{1,40})\\{0,7}[\"']? ?[:=] ?\\{0,7}[\"']?$|(?<![^ ])--?([\w-]{1,40}) [\"']?$"
_HOLDERS = frozenset(("value", "default", "body", "b", "data", "string", "text", "literal"))
_PLACING = r" (?:for|in|on|of|from|at|by|as|into|branch|ticket) `?$"
_LEADS_BACK = r"(?i) (?:as|is|was|for|that's|thats) (?:\w+ ){1,3}$|name\W{1,6}$"
# Twelve words or more, as a wallet is recovered with. One of them may be a function word.
_RECOVERY = r"(?s).{0,200}?(?<![a-z])((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b"
_PIN = r"[^\n.\d]{0,40}(?: is|:) (\d{4,8})\b"
_CODES = ("passcode", "recovery code", "backup code")


def near(text: str, label: Label) -> list[Span]:
    is_a_number = label.name.endswith("PIN") or label.name.lower().endswith(_CODES)
    if is_a_number and (pin := compiled(_PIN).match(text, label.end)):
        return [pin.span(1)]
    if label.name.lower().endswith(("mnemonic", "seed", "phrase")):
        words = compiled(_RECOVERY).match(text, label.end)
        if words and sum(word in known.FUNCTION_WORDS for word in words[1].split()[:12]) < 2:
            return [words.span(1)]
    for value in _after(text, label):
        if _fits(text, value, label):
            return [value.span]
    return [value.span for value in _before(text, label) if _fits(text, value, label)][-1:]


def _after(text: str, label: Label) -> Iterator[Value]:
    line = text[label.end : label.end + _REACH].partition("\n")[0]
    end = label.end + len(line.partition(MARK)[0])
    yield from _candidates(text, label.end, end)
    if text.startswith("\\\n", end - 1):
        yield from _candidates(text, end, end + _REACH_BACK)
    below = compiled(_NEXT_LINE).match(text, end) if text.startswith("\n", end) else None
    if below and (value := value_at(text, below.end())) and "=" not in value.text.rstrip("="):
        yield from _candidates(text, below.end(), value.span[1])


def _before(text: str, label: Label) -> Iterator[Value]:
    """As in "use … as the password", or a `value` that comes before its `name`."""
    line = line_before(text, label.start, _REACH_BACK + 100)
    if compiled(_LEADS_BACK).search(line[-50:]):
        for value in _candidates(text, label.start - len(line), label.start):
            if label.start - _REACH_BACK < value.span[1] < label.start:
                yield value


def _candidates(text: str, start: int, end: int) -> Iterator[Value]:
    for found in compiled(_CANDIDATE).finditer(text, start, end + 60):
        at = found.start()
        if start <= at < end and (value := value_at(text, at)):
            yield value
            start = value.span[1] if value.shape >= Shape.CHOSEN else start


def _fits(text: str, value: Value, label: Label) -> bool:
    shape, word = value.shape, value.text
    if shape < Shape.CHOSEN or compiled(r"@[a-z]+/|[A-Za-z_.-]{2,}=[^=]").match(word):
        return False
    before = line_before(text, value.span[0], 60)
    previous = "".join(words_of(before[-30:])[-1:])
    is_a_fact = previous in known.PUBLIC - {"type"} and not before.endswith(": ")
    if is_a_fact or _belongs_to_another(before, label):
        return False
    if shape is Shape.RANDOM and len(word) >= 16:
        is_an_id = previous in ("session", "request", "trace", "at", "in")
        return not is_an_id and is_secret(value, label.weight, literal=False)
    is_a_commit, is_a_subscript = compiled("[0-9a-f]+$").match(word), before.endswith(('["', "['"))
    is_foreign = label.name.lower().startswith(known.PASSWORD_PHRASES)
    if len(word) < 7 or is_a_commit or is_a_subscript or (says_where(before) and not is_foreign):
        return False
    if label.weight is Weight.PASSWORD:
        return True
    # Keys and tokens are issued, so a word with a number beside one is seldom it.
    if label.weight is Weight.KEY or compiled("(?i)token|key").search(label.name):
        return label.weight is Weight.SECRET and before.endswith(("'", '"'))
    follows_at_once = text[label.end : value.span[0]].strip() in ("", "is")
    follows_a_user = before.endswith(" / ")
    return follows_at_once or follows_a_user or not compiled(r"[A-Za-z][a-z]+\d$").match(word)


def says_where(before: str) -> bool:
    """What follows a preposition is a place or an owner: "the password for user42"."""
    return bool(compiled(_PLACING).search(before[-10:]))


def _belongs_to_another(before: str, label: Label) -> bool:
    """`user=bob99` and `--host db01`, but not `value="…"` or "the password for root: …"."""
    if not (named := compiled(_NAMED).search(before)):
        return False
    name = named[1] or named[2]
    words = words_of(name)
    if name in label.name or label.name in name or not words or words[-1] in _HOLDERS:
        return False
    is_said = named[0].startswith((f"{name}: ", f"{name} : ")) and "," not in before
    is_prose = named[1] and (is_said or before.endswith(f" for {named[0]}"))
    return not is_prose or words[-1] in known.PUBLIC - {"user", "host", "file"}
