"""Finds keys and passwords in text and replaces them with a mark.

Python's regular expressions scan slowly unless they start with a literal. So each rule has cue
strings that `str.find` locates in a lower-case copy, and its pattern is tried only there.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

MARK = "[redacted]"

Span = tuple[int, int]

_BODY = r"[\w-]"
# Cue, then the whole token from the cue onwards. These shapes are issued by one vendor each.
_TOKENS = {
    "sk-": rf"sk-(?:(?:ant|proj|or|svcacct|admin|live|test)-{_BODY}{{12,}}|{_BODY}{{16,}})",
    "ghp_": r"ghp_\w{16,}",
    "gho_": r"gho_\w{16,}",
    "ghu_": r"ghu_\w{16,}",
    "ghs_": r"ghs_[\w.-]{16,}",
    "ghr_": r"ghr_\w{16,}",
    "github_pat_": r"github_pat_\w{16,}",
    "glpat-": r"glpat-[\w.-]{15,}\w",
    "glrt-": rf"glrt-{_BODY}{{16,}}",
    "xox": rf"xox[a-z]-{_BODY}{{10,}}",
    "xapp-": rf"xapp-\d-{_BODY}{{10,}}",
    "akia": r"AKIA[A-Z0-9]{16,}",
    "asia": r"ASIA[A-Z0-9]{16}\b",
    "aiza": rf"AIza{_BODY}{{30,}}",
    "ya29.": r"ya29\.[\w.-]{20,}",
    "gocspx-": rf"GOCSPX-{_BODY}{{20,}}",
    "eyj": rf"eyJ{_BODY}{{8,}}+\.{_BODY}{{8,}}+\.{_BODY}*",
    "pypi-": rf"pypi-Ag{_BODY}{{20,}}",
    "sg.": rf"SG\.{_BODY}{{16,}}+\.{_BODY}{{16,}}",
    "hvs.": rf"hvs\.{_BODY}{{20,}}",
    "age-secret-key-": r"AGE-SECRET-KEY-\w{20,}",
    "atatt3": r"ATATT3[\w=-]{20,}",
    "dop_v1_": r"dop_v1_\w{32,}",
    "shpat_": r"shpat_\w{24,}",
    "dapi": r"dapi[0-9a-f]{32}",
    "whsec_": r"whsec_[\w+/=]{12,}",
    "lin_api_": r"lin_api_\w{24,}",
    "dckr_pat_": rf"dckr_pat_{_BODY}{{16,}}",
    "tskey-": rf"tskey-{_BODY}{{20,}}",
    "sq0": rf"sq0[a-z]{{3}}-{_BODY}{{20,}}",
    "npm_": r"npm_[A-Za-z0-9]{30,}",
    "hf_": r"hf_[A-Za-z0-9]{30,}",
    "gsk_": r"gsk_[A-Za-z0-9]{30,}",
    "xai-": r"xai-[A-Za-z0-9]{30,}",
    "pplx-": r"pplx-[A-Za-z0-9]{30,}",
    "sbp_": r"sbp_[A-Za-z0-9]{30,}",
    "ntn_": r"ntn_[A-Za-z0-9]{30,}",
    "r8_": r"r8_[A-Za-z0-9]{30,}",
}
# The same, where the secret is the first group and what precedes it may stay.
_SETTINGS = {
    "://": r"://[^\s/:@'\"]{0,200}:(?!\d+[/?#])([^\s'\",]{1,200})@(?=[\w\[$])"
    r"|://([\w-]{20,200})(?::)?@",
    "hooks.slack.com/": r"hooks\.slack\.com/\w+/([\w/]{20,})",
    "/api/webhooks/": r"/api/webhooks/\d+/([\w-]{20,})",
    "authorization": r"(?i:authorization)\\?[\"']?\]?\s{0,4}[:=,]\s{0,4}\\?[\"']?"
    r"(?i:basic|bearer|token|bot|apikey) +([\w.~+/=-]{6,})",
    "bearer ": r"(?i:bearer) +((?=[\w.~+/-]{0,40}\d)[\w.~+/=-]{12,})",
    "cookie:": r"(?i:cookie): *([\w.-]{1,80}=[^\n'\"]{8,})",
    "curl ": r"curl [^\n]{0,300}?(?<= )(?:-u|--user)[ =]?['\"]?[^\s:]{1,100}:([^\s'\"]+)",
    "mysql": r"mysql\w{0,8} [^\n|;&]{0,200}?(?<= )-p['\"]?([^\s'\"]{3,})",
    "sshpass ": r"sshpass +-p *['\"]?([^\s'\"]+)",
    "redis-cli ": r"redis-cli [^\n|;&]{0,200}?(?<= )-a +['\"]?([^\s'\"]+)",
    "docker login": r"docker login[^\n|;&]{0,200}? -p +['\"]?([^\s'\"]+)",
    "identified by": r"(?i:identified by) +['\"]([^'\"\n]+)",
    "sig=": r"(?<=[?&])sig=([\w%+/=-]{16,})",
    "signature=": r"(?i:signature)=([\w%+/=-]{24,})",
}
_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    # With no end line the text was cut, and everything that looks like key material goes.
    r"(?:(?:[^-]|-(?!----)){0,20000}+-----END [A-Z0-9 ]{0,40}-----"
    r"|(?:(?:\s|\\[nr])++[\w+/=]{16,}+)*)"
)
_KEY_BLOCK_END = r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY"

_PASSWORD_CUES = (
    "pass",
    "pwd",
    "_pw",
    "senha",
    "contraseña",
    "kennwort",
    "пароль",
    "密码",
    "パスワード",
)
_KEY_CUES = ("secret", "token", "key", "credential", "auth")
_PASSWORD_NAME = (
    r"(?i:pass(?:w(?:or)?d|wort|phrase|code|e)?|pwd|_pw|senha|contraseña|kennwort|пароль"
    r"|密码|パスワード)"
)
_KEY_NAME = r"(?i:secret|token|key|credential|auth)s?"
_QUALIFIED_KEY = r"(?i:api|access|secret|private|account|signing|encryption|master|license)[ _-]?$"
_VALUE = (
    r"(?:(?P<quote>\\?[\"'`])(?P<quoted>[^\n]{1,400}?)(?P=quote)"
    r"|[\"']?(?P<bare>[^\s\"'`\\]{1,120}))"
)
_BINDING = (
    r"(?:[_-]?(?i:base|value|hash|prod|dev|test|live|staging|string|\d{1,2}))?"
    r"(?:(?P<sign>\\?[\"'`*]{0,2}\]?(?:: ?(?:str|string|String))?[ \t]{0,24}"
    r"(?::=|=>|=(?!=)|:(?!:)|：|是|为|は|>(?=[^<\s]{1,200}</))\*{0,2}[ \t]{0,24})"
    r"|(?P<verb>(?: (?:for|of|to|on|in|do|da|de|del) [^\n,;:=]{1,50}?)?"
    r" (?:is now|is set to|is|was|to|should be|will be|é|es|ist|est):? +)"
    r"|(?P<gap> +))"
)
# What stands where a secret would, and is none.
_STAND_IN = (
    r"\[redacted|\$[{(]|\$[A-Za-z_]+$|\$[A-Z_0-9]+$|\{\{|\{\w*\}|%[sdqv(]|%\w+%$|<[\w -]+>?$|\*+$"
    r"|[xX.…]+$|(?i:your[_ -]|(?:true|false|none|null|nil|undefined|str|string|int|bool|boolean"
    r"|any|required|optional|password|secret|token|yes|no|empty|redacted|hidden|text)$)"
    r"|(?:~|\.{1,2})/|/(?:[a-z.]+/|[a-z]+$|Users/)|[a-z]+://"
)
_CODE = (
    r"[&*!]?[A-Za-z_][\w.:]*(?:[(\[{<]|\?\.)|[&*]?[A-Za-z_]\w*(?:\.[A-Za-z_]+\d{0,2})+!?$|[(\[{]"
    r"|[A-Z]+(?:_[A-Z]+\d{0,2})+$"
)
_WORD = r"(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}|(?<=[a-z])[A-Z]$)"
_IDENTIFIER = rf"(?:{_WORD}\d{{0,3}}+|[vV]?\d{{1,4}}+(?![A-Za-z\d])|[_./-])++$"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Compiled on first use: a hook usually needs two or three of these."""
    return re.compile(pattern)


def redact(text: str) -> str:
    """The text without its secrets. Applying it again changes nothing."""
    lower = text.lower()
    if len(lower) != len(text):  # the only letter whose lower case is longer
        lower = text.replace("İ", "I").lower()
    spans: list[Span] = []
    for cue, rule in _RULES:
        if cue in lower:
            spans.extend(_scan(text, lower, cue, rule))
    if not spans:
        return text
    pieces, kept_from = [], 0
    for start, end in sorted(spans):
        if start >= kept_from:
            pieces += [text[kept_from:start], MARK]
        kept_from = max(kept_from, end)
    return "".join(pieces) + text[kept_from:]


_Rule = Callable[[str, int, str], Span | None]


def _scan(text: str, lower: str, cue: str, rule: _Rule) -> Iterator[Span]:
    at = lower.find(cue)
    while at >= 0:
        span = rule(text, at, cue)
        if span:
            yield span
        at = lower.find(cue, max(at + 1, span[1]) if span else at + 1)


def _starts_word(text: str, at: int) -> bool:
    before = text[at - 1 : at]
    # A JSON string writes a line break as two characters, the second a letter.
    return not (before.isascii() and before.isalnum()) or text[max(at - 2, 0) : at - 1] == "\\"


def _vendor_token(text: str, at: int, cue: str) -> Span | None:
    if not _starts_word(text, at) or (cue == "eyj" and text[at - 1 : at] in ("-", "_")):
        return None
    found = _compiled(_TOKENS[cue]).match(text, at)
    if not found or (cue == "sk-" and _compiled(r"sk(?:-[a-z]{1,12})+$").match(found[0])):
        return None
    return found.span()


def _payment_key(text: str, at: int, cue: str) -> Span | None:
    """`sk_live_…`, `rzp_test_…` and a bare `test_…`, but not the name of a test function."""
    found = _compiled(r"(?:test|live)_([A-Za-z0-9]{8,}+)([\w-]{0,200})").match(text, at)
    if not found or not _starts_word(text, at):
        return None
    vendor = _compiled(r"(?:[srp]k|rzp)_$").search(text, max(at - 4, 0), at)
    if vendor and _starts_word(text, vendor.start()):
        return vendor.start(), found.end()
    body = found[1] + found[2]
    return found.span() if len(found[1]) >= 12 and _looks_random(body) else None


def _setting(text: str, at: int, cue: str) -> Span | None:
    found = _compiled(_SETTINGS[cue]).match(text, at)
    if not found or not found.lastindex:
        return None
    value = found[found.lastindex]
    if _compiled(r"\[redacted|\$[{(]|\$[A-Z_]+$|\{.*\}$|<.*>$|\*+$|%s$").match(value):
        return None
    return found.span(found.lastindex)


def _key_block(text: str, at: int, cue: str) -> Span | None:
    found = _compiled(_KEY_BLOCK).match(text, at)
    return found.span() if found else None


def _key_block_end(text: str, at: int, cue: str) -> Span | None:
    """The last lines of a key whose first line is not here, as `tail` prints them."""
    if not _compiled(_KEY_BLOCK_END).match(text, at):
        return None
    backwards = text[max(at - 8000, 0) : at][::-1]
    found = _compiled(r"\s*[\w+/=]*(?:\s+[\w+/=]{40,})+").match(backwards)
    return (at - found.end(), at) if found else None


def _looks_random(value: str) -> bool:
    """Issued by a machine, as opposed to being made of words."""
    if _compiled(_IDENTIFIER).match(value):
        pieces = _compiled(r"[A-Z]?[a-z]+|[A-Z]+|\d+").findall(value)
        return len(pieces) > 3 and len(value) / len(pieces) < 3.2
    return any(map(str.isdigit, value)) or not (value.islower() or value.isupper())


def _named_value(text: str, at: int, cue: str) -> Span | None:
    """The value in `DB_PASSWORD=…`, `"apiKey": "…"`, `--token …` or "the password is …"."""
    is_password = cue in _PASSWORD_CUES
    name = _compiled(_PASSWORD_NAME if is_password else _KEY_NAME).match(text, at)
    found = name and _compiled(_BINDING + _VALUE).match(text, name.end())
    if not name or not found:
        return None
    before = text[max(at - 40, 0) : at]
    prefix = _compiled(r"[\w-]*").match(before[::-1])
    whole_name = (prefix[0][::-1] if prefix else "") + name[0]
    if name[0].lower() in ("pass", "passe", "pwd"):
        # `--- PASS: TestX`, `bypass=1` and `PWD=/home` are not about passwords.
        joined = before.endswith("_") or (name[0].istitle() and before[-1:].islower())
        assigned = _starts_word(text, at) and "=" in (found["sign"] or "")
        if joined and not found["sign"]:
            return None
        if not (joined or assigned or before.endswith("mot de ")):
            if not _starts_word(text, at) or name[0].isupper() or found["gap"]:
                return None
            is_password = bool(found["sign"]) and any(map(str.isdigit, found["bare"] or ""))

    quoted = found["quoted"] is not None
    start = found.start("quoted" if quoted else "bare")
    value = found["quoted"] if quoted else _trimmed(found["bare"], in_prose=not found["sign"])
    if not value or _compiled(_STAND_IN).match(value):
        return None
    is_flag = whole_name.startswith("--") and not value.startswith("-")
    # Shell and .env files have no expressions, so there a bare word is the value itself.
    is_env = found["sign"] == "=" and whole_name.isupper() and not value.endswith(("(", "["))
    literal = quoted or is_flag or is_env
    if not (quoted or is_env) and _compiled(_CODE).match(value):
        return None
    if is_password:
        secret = _is_password(value, found, literal, is_flag)
    else:
        vague = cue == "auth" or name[0].lower() == "tokens"
        vague |= cue == "key" and not _compiled(_QUALIFIED_KEY).search(before)
        bound = bool(found["sign"]) or is_flag
        secret = _is_key(value, vague=vague, bound=bound, literal=literal and bound)
    if not secret:
        return None
    # Only the start of a long value was judged, to keep the scan linear.
    rest = value == found["bare"] and _compiled(r"[^\s\"'`\\]*").match(text, found.end())
    return start, rest.end() if rest else start + len(value)


def _trimmed(value: str, *, in_prose: bool) -> str:
    """A bare value without the punctuation, query string or markup that follows it."""
    cut = _compiled(r"[&;,]\w+=|</|[，。]").search(value)
    closers = "".join(pair[1] for pair in ("()", "[]", "{}") if pair[0] not in value)
    return value[: cut.start() if cut else None].rstrip(closers + (".,;:?" if in_prose else ".,;"))


def _is_password(value: str, found: re.Match[str], literal: bool, is_flag: bool) -> bool:
    if len(value) < 3 or value[0] in " ,)":
        return False
    unwordly = bool(_compiled(r"[0-9]|[!@#$%^&*+~].|[A-Za-z][@#$%^&*+~]").search(value))
    if found["gap"] and not is_flag:
        is_sql = found["quote"] == "'"
        return len(value) >= 6 and (unwordly or is_sql) and " " not in value and not value.isdigit()
    if literal:
        return value.count(" ") < 6 and "password" not in value.lower().split()[1:]
    if unwordly or _looks_random(value):
        return len(value) >= 4
    in_call = found["bare"].endswith((",", ")"))
    if (in_call or "_" in value) and _compiled(r"(?i)pass|pwd|secret").search(value):
        return False  # a variable, as in `password=db_password`
    rest = found.string[found.end() : found.end() + 2]
    ends_line = rest[:1] in ("", "\n", "\r", '"', "'")
    is_state = value.endswith(("ed", "ing", "ect", "ong", "id", "ble", "ive", "ory", "ent", "ly"))
    unusual = value.count("-") >= 2 or (len(value) >= 7 and not is_state)
    if found["verb"]:
        return unusual and (ends_line or "-" in value or found["bare"].endswith((".", ",")))
    return unusual or (len(value) >= 4 and (ends_line or found["sign"] == "="))


def _is_key(value: str, *, vague: bool, bound: bool, literal: bool) -> bool:
    if " " in value or not value.isascii() or (value.isdigit() and (vague or len(value) < 12)):
        return False
    if vague or not bound:
        plain = _compiled(r"[\w+/=.-]+$").match(value)
        return len(value) >= (20 if vague else 12) and bool(plain) and _looks_random(value)
    if len(value) < 6:
        return False
    is_phrase = len(value) >= 8 and (literal or value.count("-") >= 2)
    return is_phrase or any(map(str.isdigit, value)) or _looks_random(value)


_RULES: tuple[tuple[str, _Rule], ...] = (
    *((cue, _vendor_token) for cue in _TOKENS),
    *((cue, _setting) for cue in _SETTINGS),
    *((cue, _named_value) for cue in (*_PASSWORD_CUES, *_KEY_CUES)),
    ("test_", _payment_key),
    ("live_", _payment_key),
    ("-----begin ", _key_block),
    ("-----end ", _key_block_end),
)
