"""Finding given words in other text, however they were spaced, cased or cut short."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from mind_tui.language.tokens import terms

MARK = "[forgotten]"
DISTINCTIVE = 20
"""Bytes. Shorter words, such as "yes, do that", turn up by chance."""
_HEAD = 20
"""A text that was cut short is recognised if this many characters of it remain."""
_SPACE = r"(?:\s|\\n)++"
_CUT = re.compile(r"(\s?(?:\[…\]|…|\.\.\.)\s?)")
_ORDINARY = re.compile(r"[a-z\d]++(?:_[a-z\d]++)++|[A-Z]++-\d++|.*\.\w{1,4}|[./~].*|.*//.*")
"""A name in code, a ticket, a file, a version, a path or an address."""


class Erasure:
    def __init__(self, texts: Iterable[str], *, anywhere: bool = False) -> None:
        """A few short words are found only where they end a clause, unless `anywhere` is set.

        Forgetting "Use Go" must leave "use go vet" alone.
        """
        forms = {
            " ".join(unicodedata.normalize(form, text).split()).strip(".!。！ ")
            for text in texts
            for form in ("NFC", "NFD")
        }
        longest_first = sorted(filter(None, forms), key=len, reverse=True)
        self._cues = {one: max(one[:_HEAD].casefold().split(), key=len) for one in longest_first}
        self._anywhere = anywhere

    def finds(self, text: str) -> bool:
        return self.apply(text) != text

    def apply(self, text: str) -> str:
        """The result is as long as the text, so that spans into it stay true."""
        return self._without(text, _blank)

    def replace(self, text: str, mark: str) -> str:
        return self._without(text, lambda _: mark)

    def _without(self, text: str, blank: Callable[[int], str]) -> str:
        for words in self._suspects(text):
            text = _pattern(words, self._anywhere).sub(lambda found: blank(len(found[0])), text)
            parts = _CUT.split(text)
            parts[:-1:2] = (_without_cut_end(part, words, blank) for part in parts[:-1:2])
            text = "".join(parts)
        return text

    def _suspects(self, text: str) -> list[str]:
        """A pattern that ignores case is slow, so it runs only where one of its words stands."""
        folded = text.casefold()
        return [words for words, cue in self._cues.items() if cue in folded]


def is_distinctive(text: str) -> bool:
    """Whether to find it somewhere else is to find a copy: it is long, or one word with a digit."""
    is_code = len(text) >= 4 and len(text.split()) == 1 and any(map(str.isdigit, text))
    return is_code or len(text.encode()) >= DISTINCTIVE


def odd_words(text: str) -> Iterator[str]:
    """What may be a password among other words: letters and digits, and no ordinary name."""
    for run in re.findall(r"[^\s=\"'`]{7,}", text):
        word = run.strip(".,;:?()[]{}<>*")
        is_mixed = any(map(str.isdigit, word)) and any(map(str.isalpha, word))
        if is_mixed and 7 <= len(word) <= 200 and not _ORDINARY.fullmatch(word):
            yield word


def restatements(claim: str, texts: Iterable[str]) -> list[str]:
    """The sentences of these texts that use at least half of the claim's terms."""
    own = set(terms(claim))
    sentences = (part for text in texts for part in re.split(r"(?<=[.!?])\s+|[。！？\n]", text))
    return [one for one in sentences if len(own & {*terms(one)}) >= max(2, len(own) / 2)]


def _without_cut_end(part: str, whole: str, blank: Callable[[int], str]) -> str:
    start = max(0, len(part) - 2 * len(whole))
    for head in re.compile(re.escape(whole[:_HEAD]), re.IGNORECASE).finditer(part, start):
        rest = part[head.start() :]
        if len(rest) >= _HEAD and whole.lower().startswith(" ".join(rest.lower().split())):
            return part[: head.start()] + blank(len(rest))
    return part


@lru_cache(maxsize=1024)
def _pattern(text: str, anywhere: bool) -> re.Pattern[str]:
    words = _SPACE.join(map(re.escape, text.split()))
    if len(text.encode()) < DISTINCTIVE and text not in odd_words(text):
        gap = "" if anywhere or " " not in text else "[ ]*+"
        words = rf"(?<![A-Za-z0-9]){words}(?!{gap}[A-Za-z0-9])"
    return re.compile(words, re.IGNORECASE)


def _blank(length: int) -> str:
    return MARK.ljust(length) if length >= len(MARK) else "·" * length
