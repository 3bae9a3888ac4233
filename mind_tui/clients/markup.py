"""Finds the blocks that a tool put into a person's turn, by how they stand in it.

A tool adds a whole element on lines of its own, and nothing in the turn refers to it. A person's
markup is inside a sentence or a code fence, is introduced or asked about, or has a plain name.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]{0,80}+)(?:\s[^<>]{0,500}+)?>")
_COMPOUND = re.compile(r"[-_]")
# A name that says "this is for the model" needs no other evidence.
_FOR_THE_MODEL = re.compile(
    r"(?:system|ide|hook|bash|command|local-command|pasted)[-_].*"
    r"|.*[-_](?:context|instructions?|reminder|notification|hook)",
    re.I,
)
# What people put around their own words: the parts of a request, and HTML.
_PLAIN = re.compile(
    r"rules?|tasks?|instructions|goals?|requirements?|constraints|important|critical|notes?|request"
    r"|question|examples?|[a-z]|h[1-6]|html|head|body|div|span|section|article|main|nav|header"
    r"|footer|form|label|button|table|[uo]l|li|t[rdh]|details|pre|code|script|style|template|svg"
)
_SENTENCE = re.compile(r"[^\W\d_]{2} [^\W\d_]{1,20}+ [^\W\d_]{2}|[^\W\0-\xff]{6}")
_QUESTION_ABOUT_IT = re.compile(
    r"\b(?:this|these|that|it|here|above|below)\b[^.?\n]{0,200}\?", re.I
)
_NAMES_MARKUP = re.compile(
    r"\b(?:this|these|that|above|following) (?:\w{1,20} )?"
    r"(?:xml|html|jsx|markup|tags?|elements?|snippet|block)\b",
    re.I,
)
_WORD = re.compile(r"<?[A-Za-z][\w-]*+")
_NEAR = 200

_Pair = tuple[re.Match[str], re.Match[str] | None]


@dataclass(frozen=True, slots=True)
class Block:
    name: str
    start: int
    end: int
    content: str
    apart: bool
    """It is not within a sentence."""


def without(text: str, blocks: Iterable[Block]) -> str:
    kept, at = [], 0
    for block in blocks:
        kept.append(text[at : block.start])
        at = block.end
    return "".join(kept) + text[at:]


def framed(text: str, name: str) -> str:
    """Where a client marks the person's words, rather than its own, nothing else is theirs."""
    found = elements(text) if f"<{name}>" in text else ()
    frames = [each for each in found if each.name == name and each.apart]
    return frames[-1].content if frames else text


def foreign_blocks(text: str) -> list[Block]:
    blocks = list(elements(text))
    prose = _Prose(without(text, blocks) if blocks else "")
    return [block for block in blocks if _is_foreign(block, text, prose)]


def elements(text: str) -> Iterator[Block]:
    """The outermost elements that are not in a code fence. One that is cut off runs to the end."""
    at, seen, fenced, last_fence = 0, 0, False, text.rfind("```")
    for tag, closing in _pairs(text):
        if tag.start() < at:
            continue
        fenced ^= text.count("```", seen, tag.start()) % 2 == 1
        seen = tag.start()
        if fenced and last_fence > seen:
            continue
        before = text[max(at, seen - _NEAR) : seen].rpartition("\n")[2].strip()
        if closing:
            after = text[closing.end() : closing.end() + _NEAR].partition("\n")[0].strip()
            content = text[tag.end() : closing.start()]
            is_sentence_over = before.endswith((".", "!", "?", "。", "！", "？")) or "\n" in content
            trails = after[:1] in ("", "<") and (is_sentence_over or _is_for_the_model(tag[2]))
            at = seen = closing.end()
            yield Block(tag[2], tag.start(), at, content, apart=not before or trails)
        elif not (before or text.startswith(" ", tag.end())) and _is_for_the_model(tag[2]):
            yield Block(tag[2], tag.start(), len(text), text[tag.end() :], apart=True)
            return


def _pairs(text: str) -> list[_Pair]:
    """Each opening tag, with the one that closes it."""
    pairs: list[_Pair] = []
    unclosed: dict[str, list[int]] = {}
    closed: list[int] = []
    for tag in _TAG.finditer(text):
        stack = unclosed.setdefault(tag[2], [])
        if tag[1] and stack:
            number = stack.pop()
            pairs[number] = (pairs[number][0], tag)
            # "Fix the <div>" is not closed by a `</div>` in the block that follows it.
            while closed and (_end_of(pairs[closed[-1]]) > pairs[number][0].start()):
                if (inner := closed.pop()) < number:
                    pairs[inner] = (pairs[inner][0], None)
            closed.append(number)
        elif not (tag[1] or tag[0].endswith("/>") or (stack and _is_mentioned(tag))):
            stack.append(len(pairs))
            pairs.append((tag, None))
    return pairs


def _end_of(pair: _Pair) -> int:
    return (pair[1] or pair[0]).end()


def _is_mentioned(tag: re.Match[str]) -> bool:
    line = tag.string[max(0, tag.start() - _NEAR) : tag.start()].rpartition("\n")[2].rstrip()
    return bool(line) and line[-1] not in ">.!?"


class _Prose:
    """What the turn says outside its elements."""

    def __init__(self, text: str) -> None:
        self.is_empty = not text.strip()
        self.asks = "?" in text or "？" in text
        self.asks_about_it = bool(_QUESTION_ABOUT_IT.search(text))
        self.names_markup = bool(_NAMES_MARKUP.search(text))
        self._words = set(_WORD.findall(text))

    def names(self, tag: str) -> bool:
        return f"<{tag}" in self._words or (bool(_COMPOUND.search(tag)) and tag in self._words)


def _is_for_the_model(name: str) -> bool:
    return bool(_FOR_THE_MODEL.fullmatch(name))


def _is_foreign(block: Block, text: str, prose: _Prose) -> bool:
    if _is_for_the_model(block.name):
        return block.apart or "\n" in block.content or block.name.startswith("pasted")
    if not block.apart or _PLAIN.fullmatch(block.name):
        return False
    if prose.is_empty or (block.name == "image" and not block.content.strip()):
        return True
    introduced = text[max(0, block.start - _NEAR) : block.start].rstrip().endswith((":", "："))
    if introduced or prose.names(block.name) or prose.names_markup:
        return False
    if not _SENTENCE.search(block.content):  # data: a pasted file, or a tool's note of the time
        return bool(_COMPOUND.search(block.name)) and not prose.asks
    looks_like_code = "\n" not in block.content or block.content.lstrip().startswith("<")
    return not (looks_like_code and prose.asks_about_it)
