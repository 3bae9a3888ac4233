"""Explanations in a client's final report that are worth keeping as hypotheses."""

import re

from mind_tui.domain.items import Kind
from mind_tui.language.statements import Statement

_CAUSE = re.compile(r"[^.\n]*\b(root cause (is|was)|caused by)\b[^\n]*?(\.(?=\s|$)|$)", re.I | re.M)


def find_claims(report: str) -> list[Statement]:
    return [
        Statement(m[0].strip(), m[0], m.start(), m.end(), Kind.HYPOTHESIS, 0.5, weak=True)
        for m in _CAUSE.finditer(report)
    ][:2]
