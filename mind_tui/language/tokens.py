"""Text to comparable words, in any script and with no model.

Scripts written without spaces are cut into overlapping pairs of characters, so a word is found
inside a longer run. An identifier or a path counts both whole and by its parts.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache, partial

_ENGLISH = """
a about above after again all also always am an and any are aren't as at be because been before
being below between both but by can can't cannot could couldn't did didn't do does doesn't doing
don't during each either else ever every few for from further had hadn't has hasn't have haven't
having he her here hers herself him himself his how i i'd i'll i'm i've if in into is isn't it its
itself just let may me might more most much must my myself neither never no nor not now of ok okay
on once only onto or other our ours ourselves out over own please same shall she should shouldn't
so some such than thank thanks that the their theirs them themselves then there these they they're
they've this those through to too under until up upon us very was wasn't we we'd we'll we're we've
were weren't what when where whether which while who whom whose why will with won't would wouldn't
yes yet you you'd you'll you're you've your yours yourself
"""
_ROMANCE = """
al ao aos aqui au aux avec ce ces cette che como con da dans das de del della des di dos du e el
ela ele elle em en es essa esse est esta este eu il isso isto je la las le les lo los mais mas na
nao nas ne nos nous nunca o ou para pas pero por pour qual quando que qui se sempre ser siempre sont
su sur tambem toujours um uma un una une voce vous y
"""
_GERMAN = """
aber auch auf aus bitte dass dem den der ein eine einen einer fur ich im immer ist nicht nie oder
sich sie sind und von wie wir zu zum zur
"""
_RUSSIAN = """
а без бы был была были было в во вот все всегда вы где да для до его ее если есть же за здесь и из
или их к как когда ли мне мы на надо не нет никогда но о об он она они от по пожалуиста при с со
так то только ты у уже что чтобы эта это этот я
"""
_CHINESE_AND_JAPANESE = """
的 了 是 在 和 请 我 你 吗 呢 吧 我们 你们 这个 那个 什么 怎么 如何 一个 一下 可以 请问 帮我
の は が を に で と も です ます して する した てく くだ ださ さい しま この その これ それ
"""

ENGLISH = frozenset(_ENGLISH.split())
STOP_WORDS = frozenset(
    f"{_ENGLISH} {_ROMANCE} {_GERMAN} {_RUSSIAN} {_CHINESE_AND_JAPANESE}".split()
)


try:
    from Stemmer import Stemmer
except ImportError:  # it has no wheel for the newest Pythons; these stems are the same
    from snowballstemmer import stemmer as _stemmer
else:
    _stemmer = partial(Stemmer, maxCacheSize=0)

LONGEST_TERM = 64
"""Anything longer is a hash or an encoded blob; its start identifies it."""

_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc\uac00-\ud7af{_HAN}"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # its vowel signs are not letters to `re`
_JOINERS = "_.:/\\'-@"

# Compiling a class that spans Unicode costs milliseconds, which a hook on ASCII need not pay.
_pattern = cache(re.compile)
_ACCENTS = "[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200b-\u200f\ufe00-\ufe0f\ufeff]"
_ASCII_CHUNK = r"[A-Za-z0-9]+(?:(?:_+|::|[./\\'@:-])[A-Za-z0-9]+)*(?:\+\+|#(?![A-Za-z0-9]))?"
_LETTERS = f"(?:[^\\W_{_UNSPACED}]|[{_INDIC}])+"
_CHUNK = f"[{_UNSPACED}]+|{_LETTERS}(?:(?:_+|::|[./\\\\'@:-]){_LETTERS})*(?:\\+\\+|#(?!\\w))?"
_JOINER = re.compile(f"[{re.escape(_JOINERS)}+#]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PLAIN_LETTERS = str.maketrans(
    {"’": "'", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "ı": "i"}
)

_STEMMERS = {language: _stemmer(language) for language in ("english", "russian")}
_stemming = threading.Lock()  # a stemmer keeps state between calls


def fold(text: str) -> str:
    """Lower case without accents, the same from NFC, NFD and full-width forms."""
    return _unaccented(text).casefold()


def is_unspaced(word: str) -> bool:
    """Whether it starts in a script that is read in pairs: Chinese, Japanese, Korean, Thai."""
    return not word.isascii() and _pattern(f"[{_UNSPACED}]").match(word) is not None


def words(text: str) -> list[str]:
    """Every word in order, folded and unstemmed. `src/a.py` and `don't` are one word each."""
    found: list[str] = []
    for chunk in _chunks(text):
        found += _pairs(chunk) if is_unspaced(chunk) else [chunk.casefold()]
    return found


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """The stem of a folded word. Only English and Russian words are shortened."""
    if not word.isalpha():
        return word
    with _stemming:
        return str(_STEMMERS["english" if word.isascii() else "russian"].stemWord(word))


def terms(text: str) -> list[str]:
    """What a text is about, in order: stems without stop words, identifiers whole and in parts."""
    return [term for chunk in _chunks(text) for term in _analyse(chunk)[0]]


@lru_cache(maxsize=8192)
def roots(text: str) -> frozenset[str]:
    """Its terms, cut short enough to meet across endings in the languages without a stemmer."""
    return frozenset(term[:6] if term.isalpha() else term for term in terms(text))


def index_terms(text: str) -> list[str]:
    """Everything by which a text can be found: its `terms`, stop words and single ideographs."""
    return [term for chunk in _chunks(text) for term in _analyse(chunk)[1]]


def query_terms(text: str) -> dict[str, str]:
    """Each distinct term to look up, with the word that it came from.

    Stop words count only when the query holds nothing else.
    """
    chunks = _chunks(text)
    for which in (0, 1):
        found: dict[str, str] = {}
        for chunk in chunks:
            word = chunk.casefold()
            stemmed = stem(word)
            found |= {term: word if stemmed == term else term for term in _analyse(chunk)[which]}
        if found:
            return found
    return {}


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    bare = _pattern(_ACCENTS).sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def _chunks(text: str) -> list[str]:
    text = _unaccented(text)
    return _pattern(_ASCII_CHUNK if text.isascii() else _CHUNK).findall(text)


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)] or [run]


@lru_cache(maxsize=16384)
def _analyse(chunk: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A chunk's telling terms, and all of its terms."""
    if is_unspaced(chunk):
        pairs = _pairs(chunk)
        singles = _pattern(f"[{_HAN}]").findall(chunk) if len(chunk) > 1 else []
        return tuple(pair for pair in pairs if pair not in STOP_WORDS), (*pairs, *singles)
    forms = [form[:LONGEST_TERM] for form in _forms(chunk)]
    return (
        tuple(stem(form) for form in forms if form not in STOP_WORDS),
        tuple(stem(form) for form in forms),
    )


def _forms(chunk: str) -> Iterator[str]:
    if chunk[-2:] in ("'s", "'S"):
        chunk = chunk[:-2]
    whole = chunk.casefold()
    yield whole
    if whole in STOP_WORDS:
        return
    pieces = [piece for piece in _JOINER.split(chunk) if piece]
    name = whole.replace("\\", "/").rpartition("/")[2]
    if name != whole and "." in name:
        yield name
    for piece in pieces:
        if piece != chunk and len(piece) > 1:
            yield piece.casefold()
        humps = _HUMP.split(piece)
        if len(humps) > 1 and len(piece) <= LONGEST_TERM:
            yield from (hump.casefold() for hump in humps if len(hump) > 1)
