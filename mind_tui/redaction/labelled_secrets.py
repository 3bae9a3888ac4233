"""Secrets that only their label gives away: `DB_PASSWORD=…`, `--token …`, "the password is …"."""

import re
from dataclasses import dataclass
from functools import cache

Span = tuple[int, int]

PASSWORD_CUES = ("pass", "pw", "senha", "contraseña", "kennwort", "пароль", "密码", "パスワード")
KEY_CUES = ("secret", "token", "key", "credential", "auth")

_PASSWORD_LABEL = (
    r"(?i:pass(?:w(?:or)?d|wort|phrase|code|e)?|pwd?|senha|contraseña|kennwort|пароль"
    r"|密码|パスワード)"
)
_KEY_LABEL = r"(?i:secret|token|key|credential|auth)s?"
_ABBREVIATIONS = ("pass", "passe", "pwd", "pw")
_KIND_OF_KEY = r"(?i:api|access|secret|private|account|signing|encryption|master|license)[ _-]?$"
_AFTER_LABEL = (
    r"(?:[_-]?(?i:base|value|hash|prod|dev|test|live|staging|string|\d{1,2}))?"
    r"(?:(?P<sign>(?P<argument>\\?[\"'], ?(?:default ?= ?)?)(?=\\?[\"'])"
    r"|(?<=[A-Z])[\"')\]]{0,3} (?:\|\||\?\?|or) (?=[\"'])"
    r"|:[ \t]{0,4}(?:[|>]-?)?\r?\n[ \t]{1,24}(?=[^\s:]{1,120}(?:[\r\n]|$))"
    r"|\\?[\"'`*]{0,2}(?:(?<=[\"'])\])?"
    r"(?:: ?(?:str|string|String))?[ \t]{0,24}"
    r"(?::=|=>|=(?!=)|:(?!:)|\n\s{0,24}value:|：|是|为|は|>(?=[^<\s]{1,200}</))\*{0,2}[ \t]{0,24})"
    r"|(?P<verb>(?: (?:for|of|to|on|in|do|da|de|del) [^\n,;:=]{1,50}?)?"
    r" (?:is now|is set to|is|was|to|should be|will be|é|es|ist|est):? +|'s +(?=\S{0,40}\d))"
    r"|[*`]{0,2} {0,40}\| {0,40}| +)"
    r"(?:(?P<quote>\\?[\"'`])(?P<quoted>[^\n]{1,400}?)(?P=quote)"
    # Only the start of a long value is judged, to keep the scan linear.
    r"|[\"']?(?P<bare>[^\s\"'`\\]{1,120}))"
)
# A call that names a setting and then gives its value or default: `getenv("DB_PASSWORD", "…")`.
_SETTING_CALL = r"(?i:define|env|get|fetch|config|(?:set|put)\w*)\( ?\\?[\"'][\w.-]*$"
# What stands where a secret would, and is none.
_STAND_IN = (
    r"\[redacted|\$[{(]|\$[A-Za-z_]+$|\$[A-Z_0-9]+$|\{\{|\{\w*\}|%[sdqv(]|%\w+%$|<[\w -]+>?$|\*+$"
    r"|[xX.…]+$|(?i:your[_ -]|(?:true|false|none|null|nil|undefined|str|string|int|bool|boolean"
    r"|any|required|optional|password|secret|token|yes|no|empty|redacted|hidden|text)$)"
    r"|(?:~|\.{1,2})/|/(?:[a-z.]+/|[a-z]+$|Users/)|[a-z]+://|(?i:n?(?:var)?char)\("
)
_EXPRESSION = (
    r"[&*!]?[A-Za-z_][\w.:]*(?:[(\[{<]|\?\.)|[&*]?[A-Za-z_]\w*(?:\.[A-Za-z_]+\d{0,2})+!?$|[(\[{]"
    r"|[A-Z]+(?:_[A-Z]+\d{0,2})+$"
)
# An expression that fetches a password names one, or at least starts like a variable.
_UNLIKE_A_LOOKUP = r"(?!(?i:.*(?:pass|pwd|env|secret)))(?:[A-Z].*[a-z]|.*\d)(?!.*[(\[]$)"
# "The password is required" says what it is like, not what it is.
_DESCRIBES = (
    r"(?:ed|ing|ect|ong|id|ble|ive|[oa]ry|[ea]nt|ly|al|ous|ful|less|en|own|ate|ic|text|where|ready"
    r"|ever|ault|ure|ter|side|times|ough)$"
)
_WORD = r"(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}|(?<=[a-z])[A-Z]$)"
_IDENTIFIER = rf"(?:{_WORD}\d{{0,3}}+|[vV]?\d{{1,4}}+(?![A-Za-z\d])|[_./-])++$"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compiled on first use: a hook usually needs only two or three patterns."""
    return re.compile(pattern)


@dataclass(frozen=True, slots=True)
class _Labelled:
    before: str
    """The text that leads up to the label: `export DB_`."""
    label: str
    sign: str
    """`=` or the like. Where this and `verb` are empty, only a space comes between."""
    verb: str
    quote: str
    value: str
    trailer: str
    """Punctuation that was taken off a bare value."""
    ends_line: bool

    @property
    def is_flag(self) -> bool:
        return bool(compiled(r"--[\w-]*$").search(self.before)) and self.value[0] != "-"

    @property
    def is_environment(self) -> bool:
        """Shell and .env files have no expressions, so there a bare word is the value itself."""
        return self.sign == "=" and self.label.isupper() and self.value[-1] not in "(["

    @property
    def is_literal(self) -> bool:
        return bool(self.quote) or self.is_environment or self.is_flag


def labelled_secret(text: str, at: int, cue: str) -> Span | None:
    """Where the secret is, if the cue at this place begins the label of one."""
    is_password = cue in PASSWORD_CUES
    label = compiled(_PASSWORD_LABEL if is_password else _KEY_LABEL).match(text, at)
    found = label and compiled(_AFTER_LABEL).match(text, label.end())
    if not label or not found:
        return None
    before = text[max(at - 40, 0) : at]
    if found["argument"] and not compiled(_SETTING_CALL).search(before):
        return None
    bare = found["bare"] or ""
    value = found["quoted"] or _trimmed(bare, in_prose=not found["sign"])
    if not value or compiled(_STAND_IN).match(value):
        return None
    labelled = _Labelled(
        before=before,
        label=label[0],
        sign=found["sign"] or "",
        verb=found["verb"] or "",
        quote=found["quote"] or "",
        value=value,
        trailer=bare[len(value) :],
        ends_line=text[found.end() : found.end() + 1] in ("", "\n", "\r", '"', "'"),
    )
    if _is_expression(labelled, is_password):
        return None
    if not (_is_password(labelled) if is_password else _is_key(labelled)):
        return None
    start = found.start("bare" if bare else "quoted")
    is_phrase = label[0].lower() == "passphrase" and labelled.sign
    rest = compiled(r"[^\n\"',]*" if is_phrase else r"[^\s\"'`\\]*").match(text, start)
    return start, rest.end() if rest and value == bare else start + len(value)


def looks_random(value: str) -> bool:
    """Issued by a machine, as opposed to being made of words."""
    if compiled(_IDENTIFIER).match(value):
        pieces = compiled(r"[A-Z]?[a-z]+|[A-Z]+|\d+").findall(value)
        return len(pieces) > 3 and len(value) / len(pieces) < 3.2
    return _has_digit(value) or not (value.islower() or value.isupper())


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _trimmed(value: str, *, in_prose: bool) -> str:
    """A bare value without the punctuation, query string or markup that follows it."""
    cut = compiled(r"[&;,]\w+=|</|[，。]").search(value)
    closers = "".join(pair[1] for pair in ("()", "[]", "{}") if pair[0] not in value)
    return value[: cut.start() if cut else None].rstrip(closers + (".,;:?" if in_prose else ".,;"))


def _is_expression(found: _Labelled, is_password: bool) -> bool:
    if found.quote or found.is_environment or not compiled(_EXPRESSION).match(found.value):
        return False
    return not (is_password and compiled(_UNLIKE_A_LOOKUP).match(found.value))


def _means_password(found: _Labelled) -> bool:
    """`DB_PASS=x` does; `--- PASS: TestX`, `bypass=x` and `proxy_pass to` do not."""
    last = found.before[-1:]
    if found.label.lower() not in _ABBREVIATIONS or found.before.endswith("mot de "):
        return True
    if last == "_" or (found.label.istitle() and last.islower()):
        return bool(found.sign)
    if last.isalnum() or not (found.sign or (found.verb and found.label.startswith("pw"))):
        return False
    return "=" in found.sign or (not found.label.isupper() and _has_digit(found.value))


def _is_password(found: _Labelled) -> bool:
    value = found.value
    if len(value) < 3 or value[0] in " ,)" or not _means_password(found):
        return False
    unwordly = bool(compiled(r"[0-9]|[!@#$%^&*+~].|[A-Za-z][@#$%^&*+~]").search(value))
    if not (found.sign or found.verb or found.is_flag):
        is_marked = unwordly or found.quote == "'"  # as in SQL
        return is_marked and len(value) >= 6 and " " not in value and not value.isdigit()
    if found.is_literal:
        return value.count(" ") < 6 and "password" not in value.lower().split()[1:]
    if unwordly or looks_random(value):
        return len(value) >= 4
    in_code = "_" in value or found.trailer.endswith((",", ")"))
    if in_code and compiled(r"(?i)pass|pwd|secret").search(value):
        return False  # a variable, as in `password=db_password`
    unusual = value.count("-") >= 2 or (len(value) >= 7 and not compiled(_DESCRIBES).search(value))
    if found.sign or ":" in found.verb:
        unusual |= found.label.lower() == "passphrase" and value.islower()
        return unusual or (len(value) >= 4 and (found.ends_line or found.sign == "="))
    return unusual and (found.ends_line or bool(found.trailer) or " is" in found.verb)


def _is_key(found: _Labelled) -> bool:
    value, label = found.value, found.label.lower()
    if " " in value or not value.isascii():
        return False
    # Most things called a key, and counts of tokens, are no secret.
    vague = label in ("auth", "tokens") or (
        label.startswith("key") and not compiled(_KIND_OF_KEY).search(found.before)
    )
    if value.isdigit() and (vague or len(value) < 12):
        return False
    if vague or not (found.sign or found.is_flag):
        is_one_token = bool(compiled(r"[\w+/=.-]+$").match(value))
        return is_one_token and len(value) >= (20 if vague else 12) and looks_random(value)
    lone_word = value.isalpha() and value.islower() and found.ends_line and not found.trailer
    if len(value) >= 8 and (found.is_literal or lone_word or value.count("-") >= 2):
        return True
    return len(value) >= 6 and (_has_digit(value) or looks_random(value))
