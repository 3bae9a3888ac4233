"""`<private>…</private>`: what a person or a client asks memory tools not to keep."""

import re

from mind_tui.redaction.scanning import MARK, compiled

_TAG = r"(?i)<(/?)private(?:\s[^<>]{0,200}+)?>"


def without_private(text: str) -> str:
    """A tag whose partner is missing, as in a cut text, hides all that may have been inside."""
    if "<" not in text or "private" not in text.lower():
        return text
    tags = list(compiled(_TAG).finditer(text))
    last_closing = max((tag.start() for tag in tags if tag[1]), default=-1)
    kept: list[str] = []
    depth = at = 0
    for tag in tags:
        if not depth and _is_mentioned(tag) and (tag[1] or tag.start() > last_closing):
            continue
        if not depth:
            kept.append(MARK if tag[1] else text[at : tag.start()] + MARK)
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        at = tag.end()
    return "".join(kept) + ("" if depth else text[at:])


def _is_mentioned(tag: re.Match[str]) -> bool:
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 4]
    return (before in ("`", "'", '"') and after.startswith(before)) or after == " tag"
