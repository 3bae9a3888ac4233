"""Keys that need no label: a vendor's prefix, or more randomness than an id ever has."""

import os
from bisect import bisect
from collections.abc import Iterator
from functools import cache

from mind_tui.redaction import vocabulary as known
from mind_tui.redaction.blocks import public_blocks
from mind_tui.redaction.scanning import Span, compiled, line_before, words_of
from mind_tui.redaction.shapes import Shape, is_random, shape_of

TABLE = os.path.join(os.path.dirname(__file__), "data", "key-prefixes.txt")
# What the catalogue finds only by a label or by a pattern with no fixed start.
_FURTHER = {
    **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_", "rk_test_", "rzp_live_", "rzp_test_"), 14),
    **dict.fromkeys(("test_", "live_", "ya29.", "GOCSPX-", "sq0csp-", "tskey-", "dp.st."), 20),
    **dict.fromkeys(("sk-", "whsec_", "xoxa-", "xoxp-", "xoxr-", "xoxs-", "NRAK-", "LTAI"), 16),
    **dict.fromkeys(("key-", "sk_", "secret_", "sqp_", "squ_", "sqa_", "tvly-", "oy2", "SK"), 32),
}
_RUN = r"(?<![\w+/.~-])[\w+/.~-]{20,}+=*"
_UNLIKE_A_PATH = r"[a-z][A-Z\d]|\d[A-Za-z]|[A-Za-z\d]{14}"
_START = r"(?<![A-Za-z0-9_])[A-Za-z0-9]"
_BY_FORM = (
    r"eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w.-]*(?<!\.)|[0-9a-f]{32}-us\d{1,2}\b|(?<=\d{8}:)AA[\w-]{30,}"
)
_CUT_SHORT = 16
"""So much of a key is enough after a prefix that leaves no doubt."""
_UNLABELLED = 30
"""Ids of the form `msg_…` have up to 29 random characters."""
_PUBLIC_LEAD = (
    r"(?:sha\d*[-:]|h1:|base64,|ssh-\w+ |nistp\d+ |://\S{0,200}(?<!=)"
    r"|(?:list|state|page\w{0,20}|after)=|\\)$"
)


def keys(text: str) -> Iterator[Span]:
    public: list[Span] | None = None
    for run in compiled(f"(?a){_RUN}").finditer(text):
        if not compiled(_UNLIKE_A_PATH).search(run[0]):
            continue
        start, end = run.start(), run.start() + len(run[0].rstrip("."))
        start += text[start - 1 : start + 1] in ("\\n", "\\t")  # an escape in a JSON string
        if (key := _vendors(text, start, end)) is not None:
            yield key
        elif _is_unlabelled(text, start, end):
            public = public_blocks(text) if public is None else public
            block = bisect(public, (end, 0))
            if not block or public[block - 1][1] < end:
                yield start, end


def _vendors(text: str, start: int, end: int) -> Span | None:
    least = _prefixes()
    starts = (
        found.start() for found in compiled(_START).finditer(text, start + 1, min(end, start + 200))
    )
    for at in (start, *starts):
        if form := compiled(_BY_FORM).match(text, at):
            return form.span()
        for prefix, length in least.get(text[at : at + 2], ()):
            if text.startswith(prefix, at):
                rest = text[at + len(prefix) : end]
                rest = (
                    rest
                    if "/" not in rest or "+" in rest or at == start
                    else rest.partition("/")[0]
                )
                if len(rest) >= length and _is_issued(rest):
                    return at, at + len(prefix) + len(rest)
    return None


def _is_issued(rest: str) -> bool:
    """Unlike `test_parse_headers`, `sk-learn-estimator` and `xoxb-your-token`."""
    longest = max(compiled("[-_./]").split(rest[:200]), key=len)
    return shape_of(rest) is Shape.RANDOM or (len(longest) >= 14 and is_random(longest))


def _is_unlabelled(text: str, start: int, end: int) -> bool:
    if len(run := text[start:end]) < _UNLABELLED or run.islower():
        return False
    body = compiled(r"(?:[A-Za-z][a-z]{0,15}\d?[_.-]){0,3}").match(run)
    rest = run[body.end() :] if body else run
    if len(rest) < _UNLABELLED or not compiled(r"(?=.*\d)(?=.*[g-z])(?=.*[G-Z])(?!0x)").match(rest):
        return False
    if (
        "BCDEFG" in run
        or run.startswith(("//", "sha", "pk_", "pk.", "AAAA"))
        or shape_of(run) is not Shape.RANDOM
    ):
        return False
    before = line_before(text, start, 200)
    is_named = not known.PUBLIC.isdisjoint(words_of(before[-40:])[-2:])
    return not (is_named or compiled(_PUBLIC_LEAD).search(before))


@cache
def _prefixes() -> dict[str, list[tuple[str, int]]]:
    """By their first two characters."""
    with open(TABLE, encoding="utf-8") as table:
        rows = (line.split() for line in table if not line.startswith("#"))
        least = {prefix: int(length) for prefix, length in rows}
    found: dict[str, list[tuple[str, int]]] = {}
    for prefix, length in least.items():
        is_sure = len(prefix) > 3 and not prefix.isalpha()
        found.setdefault(prefix[:2], []).append(
            (prefix, min(length, _CUT_SHORT) if is_sure else length)
        )
    for prefix, length in _FURTHER.items():
        found.setdefault(prefix[:2], []).append((prefix, length))
    return found
