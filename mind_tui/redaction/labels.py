"""Finds the names and words that announce a secret, and weighs how surely they do."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from mind_tui.redaction import vocabulary as known
from mind_tui.redaction.scanning import compiled, places, words_of


class Weight(IntEnum):
    """The heavier the label, the plainer a value may be and still be its secret."""

    NONE = 0
    KEY = 1
    """Most things called a key are no secret, so only a long random value counts."""
    ACCOUNT = 2
    SECRET = 3
    PASSWORD = 4


class Label(NamedTuple):
    start: int
    end: int
    name: str
    weight: Weight


_SINGLES = (
    (known.PASSWORDS, Weight.PASSWORD),
    (known.ABBREVIATIONS, Weight.PASSWORD),
    (known.SECRETS, Weight.SECRET),
    (known.ACCOUNTS, Weight.ACCOUNT),
    (known.KEYS, Weight.KEY),
)
_WEIGHTS = {word: weight for words, weight in _SINGLES for word in words}
_STEMS = (*_WEIGHTS, "pasw")
_CUES = [word for word in _STEMS if not any(word != cue and cue in word for cue in _STEMS)]
_PHRASES = (
    *((phrase, Weight.PASSWORD) for phrase in known.PASSWORD_PHRASES),
    *((phrase, Weight.KEY) for phrase in known.KEY_PHRASES),
    *((phrase, Weight.ACCOUNT) for phrase in known.ACCOUNT_PHRASES),
)
_ASCII_PHRASES = tuple(each for each in _PHRASES if each[0].isascii())
_RUN_TOGETHER = (
    "password",
    "passwd",
    "secret",
    "token",
    "sessid",
    "pass",
    "pwd",
    "key",
    "pw",
    "auth",
)
_MISSPELT = r"pa+s+[wo]{1,3}(?:rd?|dr?)$"
_NAME = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_LONGEST_NAME = 60


def labels_in(text: str, lower: str) -> Iterator[Label]:
    """In the order in which they stand."""
    found = list(_phrases(text, lower))
    end = 0
    for at in sorted(at for cue in _CUES if cue in lower for at in places(lower, cue)):
        if at < end:
            continue
        before, after = lower[max(at - _LONGEST_NAME, end) : at], lower[at : at + _LONGEST_NAME]
        start = at - len(before) + len(before.rstrip(_NAME))
        end = at + len(after[: len(after) - len(after.lstrip(_NAME))].rstrip(".-"))
        start += text[start - 1 : start + 1] in ("\\n", "\\t")  # an escape in a JSON string
        previous = lower[max(start - 20, 0) : start]
        previous = previous[len(previous[:-1].rstrip(_NAME)) : -1] if previous[-1:] == " " else ""
        if not _is_other(text, start, end) and (weight := weigh(text[start:end], previous)):
            found.append(Label(start, end, text[start:end], weight))
    return iter(sorted(found))


def _is_other(text: str, start: int, end: int) -> bool:
    """A test's verdict, a flag that turns it off, or a field of an ARN."""
    if text.startswith(("PASS:", "PASS "), start):
        return "USER" not in text[max(start - 100, 0) : start]
    return text.startswith("--no-", start) or text[start - 1 : end + 1] == ":secret:"


@lru_cache(maxsize=4096)
def weigh(name: str, previous: str = "") -> Weight:
    """The label may stand anywhere in the name. `previous` is the word before a spaced one."""
    words = [part for word in words_of(name) for part in _parted(word)]
    last = max((at for at, word in enumerate(words) if word in _WEIGHTS), default=None)
    if last is None:
        return Weight.NONE
    word, before, after = words[last], [previous, *words[:last]], words[last + 1 :]
    weight = max(_WEIGHTS.get(each, Weight.NONE) for each in (*before[1:], word))
    if [word, *after] == ["secret", "id"]:  # Vault's and Consul's name for the secret itself
        return Weight.KEY
    if after and after[-1] in known.PUBLIC and after[-1] not in known.STAGES:
        return Weight.NONE
    if word in ("key", "keys", "token", "secret", "pat"):
        is_harmless = before[-1] in known.OF_NO_SECRET.get(word.removesuffix("s"), ())
        if is_harmless or ("public" in before and word == "key"):
            return Weight.NONE
        is_sure = before[-1] in known.OF_A_SECRET or (name.isupper() and word[0] != "k")
        if is_sure or word == "secret":
            weight = Weight.SECRET
        else:
            weight = Weight.ACCOUNT if word == "token" else min(weight, Weight.ACCOUNT)
    elif word in known.ABBREVIATIONS and (last == 0 or word == "pin" or before[-1] == "proxy"):
        weight = Weight.ACCOUNT
    elif word not in known.ABBREVIATIONS:
        weight = _WEIGHTS[word]
    return weight if known.STAGES.issuperset(after) else min(weight, Weight.ACCOUNT)


def names_a_secret(text: str) -> bool:
    lower = text.lower()
    words = (part for word in words_of(text) for part in _parted(word))
    return any(word in _WEIGHTS and word not in known.KEYS - {"key"} for word in words) or any(
        p in lower for p, _ in _PHRASES
    )


def _parted(word: str) -> tuple[str, ...]:
    """`PGPASSWORD` and `authtoken` are two words each; `bypass` and `monkey` are not."""
    if word.startswith("pas") and compiled(_MISSPELT).match(word):
        return ("password",)
    if word in _WEIGHTS or not word.endswith(_RUN_TOGETHER):
        return (word,)
    label = next(filter(word.endswith, _RUN_TOGETHER))
    rest = word.removesuffix(label)
    if label == "key" and rest not in known.OF_A_SECRET:
        return (word,)
    return (word,) if rest in ("by", "com", "sur", "encom", "old", "sub") else (rest, label)


def _phrases(text: str, lower: str) -> Iterator[Label]:
    for phrase, weight in _ASCII_PHRASES if text.isascii() else _PHRASES:
        for at in places(lower, phrase) if phrase in lower else ():
            ending = compiled(r"[a-zà-ž_а-яі]{0,8}").match(lower, at + len(phrase))
            end = ending.end() if ending else at
            is_inside = phrase.isascii() and len(phrase) < 7 and lower[at - 1 : at].isalpha()
            if not is_inside:
                yield Label(at, end, text[at:end], weight)
