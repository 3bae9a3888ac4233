"""Whether a memory has anything to do with an action.

Search always has a best hit; context must be able to say that there is nothing. Rarity cannot
decide that, since in a store of five beliefs every word is rare.
"""

from collections.abc import Collection
from functools import lru_cache

from mind_tui.language.tokens import is_unspaced, stem, terms

CLOSE_MEANING = 0.46
"""A cosine from which a memory bears on the action with no word in common."""
FAR_MEANING = 0.12
"""A cosine under which one shared word is taken for an accident."""

_EVERYDAY = """
add another anything back bad better change check code come continue create current done edit file
find first fix get give go going good great help implement keep know last like look made make need
new next one project put really remove repo right run say see set show something start still sure
take tell thing think time try two update use using want way well work write
添加 修改 使用 需要 运行 代码 文件 项目 问题 继续 現在 现在 必须 所有 不要
"""
EVERYDAY = frozenset(map(stem, _EVERYDAY.split()))
"""Words found in requests of every sort. They add to a match, but cannot make one."""


def telling(terms: Collection[str]) -> list[str]:
    return list(filter(_weight, terms))


def breadth(terms: Collection[str]) -> float:
    """About how many things a text speaks of. Overlapping pairs count half."""
    return sum(map(_weight, terms))


def bears(
    matched: Collection[str], action_breadth: float, length: int, cosine: float | None
) -> bool:
    """The longer both texts are, the more words they share by chance, so the more are needed."""
    if cosine is not None and cosine >= CLOSE_MEANING:
        return True
    shared = len(telling(matched))
    if not shared or (shared == 1 and cosine is not None and cosine < FAR_MEANING):
        return False
    chances = action_breadth * max(length, 8)
    needed = 1 if chances <= 90 else 2 if chances <= 900 else 3
    return shared + 0.5 * (len(matched) - shared) >= min(needed, action_breadth)


@lru_cache(maxsize=16384)
def _weight(term: str) -> float:
    if term in EVERYDAY or _is_filler(term):
        return 0.0
    return 0.5 if is_unspaced(term) else 1.0


def _is_filler(term: str) -> bool:
    """A lone letter, a small number, or the hiragana of Japanese grammar."""
    if term.isascii():
        return len(term) < 2 or (len(term) < 3 and term.isdigit())
    return all("\u3041" <= character <= "\u309f" for character in term)


@lru_cache(maxsize=8192)
def terms_of(text: str) -> frozenset[str]:
    return frozenset(terms(text))
