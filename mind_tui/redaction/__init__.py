"""Finds keys and passwords in text and replaces them with a mark.

Python's regular expressions scan slowly unless they start with a literal. So each rule has cue
strings that `str.find` locates in a lower-case copy, and its pattern is tried only there.
"""

from collections.abc import Callable, Iterator

from mind_tui.redaction.labelled_secrets import (
    KEY_CUES,
    PASSWORD_CUES,
    Span,
    compiled,
    labelled_secret,
    looks_random,
)

MARK = "[redacted]"
EDITION = 2
"""Raised whenever the rules find more, so that what is stored is redacted again."""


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
_PIPED_SECRET = (
    r"(?:-[ne] )?(?:'([^'\n]{1,400})'|\"([^\"\n]{1,400})\"|([^\s'\"|]{1,400})) ?\|[^\n|;&]{0,200}?"
    r"(?:--password-stdin|--with-token|--passphrase-fd|secrets? (?:set|put|create)"
    r"|sudo -S|chpasswd)"
)
# The same, where the secret is a group and what precedes it may stay.
_SETTINGS = {
    "://": r"://[^\s/:@'\"]{0,200}:(?!\d+[/?#])([^\s'\",]{1,200})@(?=[\w\[$])"
    r"|://([\w-]{20,200}|(?<=https://)(?=\w*\d)\w{8,19}):?@",
    ":aa": r"(?<=\d{8}):(AA[\w-]{30,})",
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
    "secret set ": r"secret set [^\n|;&]{0,200}?(?<= )(?:-b|--body|--value)[ =]"
    r"(?:'([^'\n]+)|\"([^\"\n]+)|([^\s'\"]+))",
    "echo ": rf"echo {_PIPED_SECRET}",
    "printf ": rf"printf (?:['\"]?%s(?:\\n)?['\"]? )?{_PIPED_SECRET}",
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
    found = compiled(_TOKENS[cue]).match(text, at)
    if not found or (cue == "sk-" and compiled(r"sk(?:-[a-z]{1,12})+$").match(found[0])):
        return None
    return found.span()


def _payment_key(text: str, at: int, cue: str) -> Span | None:
    """`sk_live_…`, `rzp_test_…` and a bare `test_…`, but not the name of a test function."""
    found = compiled(r"(?:test|live)_(?:[a-z]{1,2}k_)?([A-Za-z0-9]{8,}+)([\w-]{0,200})").match(
        text, at
    )
    if not found or not _starts_word(text, at):
        return None
    vendor = compiled(r"(?:[srp]k|rzp)_$").search(text, max(at - 4, 0), at)
    if vendor and _starts_word(text, vendor.start()):
        return vendor.start(), found.end()
    body = found[1] + found[2]
    is_no_word = len(found[1]) > 22 and (found[1].islower() or found[1].isupper())
    return found.span() if is_no_word or (len(found[1]) >= 12 and looks_random(body)) else None


def _setting(text: str, at: int, cue: str) -> Span | None:
    found = compiled(_SETTINGS[cue]).match(text, at)
    if not found or not found.lastindex:
        return None
    value = found[found.lastindex]
    if compiled(r"\[redacted|\$[{(]|\$[A-Z_]+$|\{.*\}$|<.*>$|\*+$|%s$").match(value):
        return None
    return found.span(found.lastindex)


def _key_block(text: str, at: int, cue: str) -> Span | None:
    found = compiled(_KEY_BLOCK).match(text, at)
    return found.span() if found else None


def _key_block_end(text: str, at: int, cue: str) -> Span | None:
    """The last lines of a key whose first line is not here, as `tail` prints them."""
    if not compiled(_KEY_BLOCK_END).match(text, at):
        return None
    backwards = text[max(at - 8000, 0) : at][::-1]
    found = compiled(r"\s*[\w+/=]*(?:\s+[\w+/=]{40,})+").match(backwards)
    return (at - found.end(), at) if found else None


_RULES: tuple[tuple[str, _Rule], ...] = (
    *((cue, _vendor_token) for cue in _TOKENS),
    *((cue, _setting) for cue in _SETTINGS),
    *((cue, labelled_secret) for cue in (*PASSWORD_CUES, *KEY_CUES)),
    ("test_", _payment_key),
    ("live_", _payment_key),
    ("-----begin ", _key_block),
    ("-----end ", _key_block_end),
)
