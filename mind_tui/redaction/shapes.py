"""What a value looks like, apart from anything around it."""

from enum import IntEnum
from itertools import pairwise

from mind_tui.redaction.scanning import compiled, words_of


class Shape(IntEnum):
    NONE = 0
    """A stand-in, a reference, a path, an address, a version or an amount."""
    NAME = 1
    """Words, joined or spaced: `same-origin`, `dbHost`."""
    WORD = 2
    """One word, or a number."""
    CHOSEN = 3
    """As people choose passwords: `hunter22`, `Tr0ub4dor&3`."""
    RANDOM = 4


_STAND_IN = (
    r"\[redacted|\$[{(]|\$[A-Za-z_]+$|\$[A-Z_0-9]+$|\$[A-Za-z_]+(?:->|[\[/.:])"
    r"|[#%]?\{[{\w .]*\}|\{[{%]"
    r"|%[sdqv]\b|%\(|%\w+%$|<[^<>]*(?:>|$)|\[[\w ]+\]$|__\w+__$|@[\w.]+@$|[:@!][a-z_]+$"
    r"|.*(?:\*\*\*|[xX]{5}|\.\.\.|…|•••|_<)|[\w.-]{0,12}[_-](?:\*|x+)?$|\W*$"
    r"|(?i:.*(?:(?<![a-z])your|[_ -]here$|placeholder|redacted|omitted"
    r"|(?:change|replace)[_ -]?me|dummy))"
)
_ENDINGS = (  # of files and hosts
    "[ch]|[cjt]sx?|py|go|rb|rs|kt|sh|md|db|tf|io|java|php|txt|json|ya?ml|toml|xml|html|csv|sql|log"
    "|env|ini|conf|cfg|pem|key|pub|crt|p12|pfx|p8|jks|enc|gpg|zip|gz|jpg|png|com|org|net|dev|local"
)
_PLACE = (
    r"(?:~|\.{1,2})[/\\]|/(?:[a-z.]{3,}(?:/|$)|Users/)|[A-Z]:\\|[a-z][a-z0-9+]*://|(?:arn|urn):"
    r"|.*\*\*/|[\w/~^-]{4,}\.\.[\w/~^-]{4,}$|//\w+\.|(?i:sha\d+[-:]|h1:|md5:)"
    r"|[\w.+-]+@[a-z0-9-]+(?:\.[a-z]{2,})+$|[\w.+-]+@(?:localhost|[\^~v]?\d+\.)"
    r"|(?:[\w.@-]*/)+[\w.@-]+\.[a-z]{1,5}\d?(?::\d+)*$"
    rf"|[\w.@-]+\.(?:{_ENDINGS})(?::\d+)*$"
)
_QUANTITY = (
    r"[\^~<>=v]{0,2}\d+(?:[.,:/-]\d+)+(?:[-+./]?[a-z][a-z.\d]*|T[\d:.+-]+Z?)?$"
    r"|v?\d+\.\d+[.+~-]"
    r"|\d{1,4}[-_]?(?:[A-Za-z]{1,2}|(?:[KMG]iB|bit|byte|char|digit|day|hour|min|sec)[a-z]*)$"
    r"|#[\dA-Fa-f]{3,8}$"
)
# Algorithms, types, and codes such as RFC7519 and TS2339.
_TERM = (
    r"(?i:sha|md|aes|rsa|ed|ec|[hrep]s|argon|pbkdf|pkcs|base|utf|u?int|float|oauth|auth|chacha"
    r"|blake|x|(?:sec|prime|nist)p?|ipv|tlsv?|https?|ssh|fido|wpa|python|win|ios|arm|amd)"
    r"\d[a-z\d]{0,5}$"
    r"|[A-Z]{1,6}\d{3,5}$|1Password$|.*(?:SHA\d|Hmac|RFC\d|E2E)"
)
_REFERENCE = (
    r".*(?:\.\.|\*\*)|[a-z_/]+#[a-z_]+$|[a-z]{1,3}#\d+$|[A-Za-z]{4,}[*+]\d$|\d+\*[a-z]+\."
    # `urllib3.Retry`, `PKCS7Options`, and `name!r` in a format string.
    r"|[a-z]+\d\.(?:[a-z]+\.)*[A-Z][A-Za-z]+$|[A-Z]+\d+(?:\.?[A-Z][a-z]{2,})+$|[a-z_.]+!r$"
)
# `blue-otter-42` and `s3cret-pw`, but not `us-east-1`.
_JOINED = r"(?:[a-z]{4,}[-_]){2,3}\d+$|(?:.*[-_.])?[a-z]+[0134][a-z]{3}"
_VARIABLE = (
    r"[a-z]{3,}(?:[A-Z][a-z]{2,}|ID)+\d$"
    r"|[A-Za-z][a-z]+(?:[A-Z][a-z]{2,})*(?:\d+(?:\.?[A-Z][a-z]{2,}|ID)+)?(?:(?<=[a-zD])V\d)?(?<![a-z]\d)$"
)
# Each letter, then those that commonly follow it in English. Nine pairs in ten of a word are here.
_FOLLOWERS = (
    "abcdgiklmnprstuvwy baeilosuy cacehiklorstu dadeilorsu eacdefglmnprstvwxy faefiloru gaehinorsu "
    "haeiot iabcdefglmnoprstvz jeos kei ladeilostuy mabeimopsu nacdefgiklnostuv "
    "obcdfgiklmnoprstuvw paeiloprstuy qu racdegiklmnorstuvy sacehilopstuwy tacefhilmoprstuy "
    "uabceilmnprst vaei waehior xpt yps ze"
)
_PAIRS = frozenset(row[0] + letter for row in _FOLLOWERS.split() for letter in row[1:])
_SAMPLE = 200


def shape_of(value: str) -> Shape:
    value = value[:_SAMPLE]
    if len(value) < 3 or compiled(_STAND_IN).match(value):
        return Shape.NONE
    if " " in value:
        return Shape.NAME
    if compiled(_PLACE).match(value) or compiled(_QUANTITY).match(value):
        return Shape.NONE
    if compiled(_TERM).match(value) and len(value) < 24:
        return Shape.NAME
    if len(value) >= 12 and is_random(value):
        return Shape.RANDOM
    bare = value.rstrip("!?")
    if bare.isdigit() or (bare.isalpha() and len(words_of(bare)) < 2):
        return Shape.WORD
    return Shape.CHOSEN if _is_chosen(bare) else Shape.NAME


def is_random(value: str) -> bool:
    """Issued by a machine: too few of its neighbouring characters would be neighbours in a word."""
    value = value[:_SAMPLE]
    if not value.isascii() or value.isdigit() or len(set(value)) < 6:
        return False
    if compiled("[0-9a-f-]{16,}$|[0-9A-F-]{16,}$").match(value):
        return True
    usual, unusual, breaks = _neighbours(value)
    return unusual + breaks >= max(6, usual * (1 if len(value) < 20 else 0.8))


def _neighbours(value: str) -> tuple[int, int, int]:
    """Pairs of letters as words have them, other pairs, and steps to a capital or a digit."""
    usual = unusual = breaks = 0
    for first, second in pairwise(value):
        pair = first + second
        if pair.isalpha() and (second.islower() or first.isupper()):
            is_usual = pair.lower() in _PAIRS
            usual, unusual = usual + is_usual, unusual + (not is_usual)
        elif (pair.isalnum() and not pair.isdigit()) or second in "!@#$%^&*+~?":
            breaks += 1
    return usual, unusual, breaks


def _is_chosen(value: str) -> bool:
    if not compiled("[A-Za-zа-я]").search(value) or compiled(_REFERENCE).match(value):
        return False
    if compiled(r"[^\W_][!@#$%^&*+~?]+[^\W_]|[^\W_][@#$%^&]$").search(value):
        return True
    usual, unusual, breaks = _neighbours(value)
    if value.isalnum() and breaks > 1 and unusual > max(usual // 2, 2):
        return True
    if not compiled(r"\d").search(value) or compiled(r"[/\\(=:|]").search(value):
        return False
    words = words_of(value)
    if len(words) > 3 and sum(map(len, words)) > 3.5 * len(words):  # TestRewind_ToStep2
        return False
    if compiled("[-_.]").search(value) and (value.islower() or value.isupper()):
        return bool(compiled(_JOINED).match(value))
    is_term = any(map(compiled(_TERM).match, compiled("[-_.]").split(value)))
    return not (is_term or (unusual < 2 and compiled(_VARIABLE).match(value)))
