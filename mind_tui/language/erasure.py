"""Finding given words in other text, however they were spaced, cased or cut short."""

import re
import unicodedata
from collections.abc import Iterable

from mind_tui.language.tokens import terms

MARK = "[forgotten]"
_HEAD = 20
"""A text that was cut short is recognised if this many characters of it remain."""
_SPACE = r"(?:\s|\\n)+"


class Erasure:
    def __init__(self, texts: Iterable[str], *, anywhere: bool = False) -> None:
        """A short text is found only where it ends a clause, unless `anywhere` is set.

        Forgetting "Use Go" must leave "use go vet" alone.
        """
        forms = {
            " ".join(unicodedata.normalize(form, text).split()).strip(".!。！ ")
            for text in texts
            for form in ("NFC", "NFD")
        }
        self._texts = sorted(filter(None, forms), key=len, reverse=True)
        patterns = (_pattern(text, anywhere) for text in self._texts)
        self._whole = re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)

    def finds(self, text: str) -> bool:
        return bool(self._whole.search(text))

    def apply(self, text: str) -> str:
        """The result is as long as the text, so that spans into it stay true."""
        text = self._whole.sub(lambda found: _blank(len(found[0])), text)
        if "…" not in text and "..." not in text:
            return text
        parts = re.split(r"(\s?(?:…|\.\.\.)\s?)", text)
        for at in range(0, len(parts) - 1, 2):
            parts[at] = self._without_cut_end(parts[at])
        return "".join(parts)

    def _without_cut_end(self, part: str) -> str:
        for whole in self._texts:
            for head in re.finditer(re.escape(whole[:_HEAD]), part, re.IGNORECASE):
                rest = part[head.start() :]
                if len(rest) >= _HEAD and whole.lower().startswith(" ".join(rest.lower().split())):
                    return part[: head.start()] + _blank(len(rest))
        return part


def restatements(claim: str, texts: Iterable[str]) -> list[str]:
    """The sentences of these texts that use at least half of the claim's terms."""
    own = set(terms(claim))
    sentences = (part for text in texts for part in re.split(r"(?<=[.!?])\s+|[。！？\n]", text))
    return [one for one in sentences if len(own & {*terms(one)}) >= max(2, len(own) / 2)]


def _pattern(text: str, anywhere: bool) -> str:
    words = _SPACE.join(map(re.escape, text.split()))
    if len(text.encode()) >= _HEAD:
        return words
    return rf"(?<![A-Za-z0-9]){words}(?!{'' if anywhere else '[ ]*'}[A-Za-z0-9])"


def _blank(length: int) -> str:
    return MARK.ljust(length) if length >= len(MARK) else "·" * length
