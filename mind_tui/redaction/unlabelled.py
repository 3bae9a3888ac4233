"""A value that looks very like a password, in a line about signing in, with no label at all."""

from collections.abc import Iterator

from mind_tui.redaction import vocabulary as known
from mind_tui.redaction.scanning import Span, compiled, line_before, words_of
from mind_tui.redaction.sentences import says_where
from mind_tui.redaction.shapes import Shape, shape_of

# A whole word or string with a letter and a digit, or the part after `user:`.
_CANDIDATE = (
    r"(?a)[\s\"'`:/](?=[A-Za-z!@#$%^&*._-]{0,30}+\d)"
    r"([A-Za-z\d][\w!@#$%^&*.-]{6,63}+)(?![^\s\"'`,)])"
)
_SIGNING_IN = (
    r"connect|user|usu[aá]rio|benutzer|utilisateur|auth(?!or\b)|login|admin|root|sudo|account"
    r"|credential|sql|sequel|smtp|ftp|ssh|vpn|wi-?fi|ssid|wpa|crypto|encrypt|hmac|jwt|\bsign\b|cert"
    r"|key ?(?:store|chain)|unlock|protect|p12|pfx|basic|passw|\w@\w+\.|\bu: |/r?u "
)
# A capital inside or after a digit, a mark, or a capitalised word with a number.
_MARKED = (
    r"(?=.*[a-z])(?:\D*+\d.*[A-Z]|.*[!@$%^&*]|[A-Z](?:.*\d|[^A-Z]*+[A-Z].*)\d$"
    r"|(?:[^A-Z]*+[A-Z]){3}|[a-z]++[-.][A-Z][a-z]++\d++$)"
)
_NUMBERED = r"(?:[A-Z]?[a-z]{3,}+){1,4}\d$"  # as variables are
_GIVEN = r"(?: [-/]\w+ |@[\w.-]+:|(?i:credential|connect).{0,110}[\"'], [\"'])$"
_ID_OR_HOST = r"[A-Za-z]{1,8}_.{10}|.*-.*-|[a-z]{2,}@[a-z]"
_REACH = 110


def passwords(text: str) -> Iterator[Span]:
    for found in compiled(_CANDIDATE).finditer(f" {text}"):
        value, start = found[1].rstrip("."), found.start(1) - 1
        before = line_before(text, start, _REACH)
        is_argument = before.endswith((", '", ', "', ",'", ',"')) and "(" in before
        is_argument |= before.endswith(":") and bool(compiled(r"\w@[\w.-]+:$").search(before[-60:]))
        is_marked = len(value) <= 24 and compiled(_MARKED).match(value)
        is_numbered = compiled(_NUMBERED).match(value) and not compiled(_GIVEN).search(before)
        is_numbered = is_numbered and not (is_argument and len(words_of(value)) > 1)
        if is_numbered or not (is_argument or is_marked):
            continue
        if before.endswith("/") and not before.endswith(("admin/", "root/")):
            continue
        if shape_of(value) < Shape.CHOSEN or compiled(_ID_OR_HOST).match(value):
            continue
        end = start + len(value)
        after = "" if is_argument else text[end : end + 40].partition("\n")[0]
        is_named = not known.PUBLIC.isdisjoint(words_of(before[-30:])[-1:]) and not is_argument
        is_named |= after.startswith(" = ")
        if not (is_named or says_where(before)) and _is_about_signing_in(
            f"{text[max(start - _REACH, 0) : start]} {after}"
        ):
            yield start, end


def _is_about_signing_in(text: str) -> bool:
    lower = text.lower()
    return bool(compiled(_SIGNING_IN).search(lower)) or any(
        p in lower for p in known.PASSWORD_PHRASES
    )
