"""What a client's report says is not done yet, and its prose about the rest."""

import re

from mind_tui.language.lexicon import phrases
from mind_tui.language.tokens import fold
from mind_tui.recall.context.withheld_claims import sentences, terms_of

MOST_LISTED = 6

_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_ITEM = re.compile(r"(\s*)(?:[-*•]|\d{1,2}[.)]) ")
_HEADING = re.compile(r"\s*+(?:#{1,6} .*|\*\*[^*]+\*\*\W*|.*[:：][\s*]*)")
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"')


def left_to_do(report: str, *, or_next: bool = True) -> list[str]:
    """The sentences that say so, and the lists under headings that do.

    `or_next` includes next steps, which are as often advice after work that is finished.
    """
    names = ("left to do", "next steps") if or_next else ("left to do",)
    lines = [line for line in _CODE.sub("", report).splitlines() if line.strip()]
    left: list[str] = []
    for at, line in enumerate(lines):
        said = [] if line.lstrip().startswith("|") else sentences(line.lstrip("# "))
        if said and _HEADING.fullmatch(line) and _says(names, said[-1]):
            said.pop()
            left += _listed(lines[at:])
        left += [sentence for sentence in said if _says(names, sentence)]
    return list(dict.fromkeys(left))


def prose(report: str) -> list[str]:
    """The sentences that can stand alone: no heading, no item of a list, no bare "Perfect!"."""
    lines = [
        line
        for line in _CODE.sub("", report).splitlines()
        if not (_ITEM.match(line) or line.lstrip().startswith(("|", "#", "[…]")))
    ]
    said = (each for line in lines for each in sentences(line))
    return [each for each in said if each[-1] in ".!?;。！？" and len(terms_of(each)) > 1]


def _listed(lines: list[str]) -> list[str]:
    """What stands under the first of these lines: a list's outer items, or else one line."""
    heading, *rest = lines
    first = _ITEM.match(rest[0]) if rest else None
    if first is None:
        items = [line for line in rest[:1] if not line.startswith(("#", "|"))]
    else:
        own, items = _ITEM.match(heading), []
        for line in rest:
            item, depth = _ITEM.match(line), len(line) - len(line.lstrip())
            if (own and depth <= len(own[1])) or (not item and depth <= len(first[1])):
                break
            items += [line] * (depth <= len(first[1]))
    said = [sentence for item in items[:MOST_LISTED] for sentence in sentences(item)[:1]]
    return [each for each in said if not phrases("aftermath", "nothing").fullmatch(_bare(each))]


def _says(names: tuple[str, ...], sentence: str) -> bool:
    """Not in a quotation, and not after a denial, as in "no issues remain"."""
    folded = _QUOTED.sub("it", fold(sentence))
    for name in names:
        if found := phrases("aftermath", name).search(folded):
            clause = re.split("[,;:—]| but | and ", folded[: found.start()])[-1]
            nothing, rest = phrases("aftermath", "nothing"), folded[found.end() :].lstrip(": ")
            return not (nothing.search(clause) or nothing.fullmatch(_bare(rest)))
    return False


def _bare(words: str) -> str:
    return fold(words).strip(" .!")
