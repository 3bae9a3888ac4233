"""How alike two remarks are, and when two that read alike ask for opposite things."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mind_tui.domain.meaning import Relation
from mind_tui.domain.remarks import Mood, Remark, StoredRemark
from mind_tui.language.comparison.relations import relate
from mind_tui.language.comparison.stances import stance, terms_of
from mind_tui.language.cues import LASTING, cues
from mind_tui.language.sentences.practice import by_meaning
from mind_tui.language.sentences.remarks import is_english
from mind_tui.language.tokens import roots

WORDS_SHARE = 0.35
"""Meaning alone takes any two remarks on testing for one; words alone miss every paraphrase."""
ALONE = 0.85
"""What is left of either measure when the other cannot be had."""
_BYTE = 127
_ORDINARY = 200
"""Remarks imagined beside the real ones, so that in a short history a shared word still counts."""

Likeness = NDArray[np.float32]


_REASON = re.compile(r" (?:so|because|since) ")
_BANS = {"prohibition", "never", "desist", "ban"}


def packed(vector: NDArray[np.float32]) -> bytes:
    own = vector - np.array(by_meaning().centre, dtype=np.float32)
    return bytes(np.round(own / np.abs(own).max() * _BYTE).astype(np.int8).tobytes())


def cosine(one: bytes | None, other: bytes | None) -> float:
    """Of two packed vectors; 0 if either is missing."""
    if not (one and other):
        return 0
    a, b = (np.frombuffer(each, dtype=np.int8).astype(np.float32) for each in (one, other))
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))


def likeness(occasions: Sequence[StoredRemark]) -> Likeness:
    """A square table, from 0 for nothing in common to 1."""
    words = _by_words([roots(one.remark.wording) for one in occasions])
    table = ALONE * words
    if embedded := [at for at, one in enumerate(occasions) if one.vector]:
        joined = b"".join(occasions[at].vector or b"" for at in embedded)
        vectors = np.frombuffer(joined, dtype=np.int8).reshape(len(embedded), -1).astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        block = np.ix_(embedded, embedded)
        meaning = vectors @ vectors.T
        blend = (1 - WORDS_SHARE) * meaning + WORDS_SHARE * words[block]
        # A remark and its translation cannot be expected to share a word.
        english = np.array([is_english(occasions[at].remark.wording) for at in embedded])
        translated = english[:, None] != english
        table[block] = np.maximum(blend, ALONE * meaning, out=blend, where=translated)
    return table


def _by_words(remarks: Sequence[frozenset[str]]) -> Likeness:
    users: dict[str, list[int]] = defaultdict(list)
    for at, words in enumerate(remarks):
        for word in words:
            users[word].append(at)
    shared = np.zeros((len(remarks), len(remarks)), dtype=np.float32)
    for word in sorted(users):
        weight = math.log((len(remarks) + _ORDINARY) / len(users[word]))
        shared[np.ix_(users[word], users[word])] += weight
    lengths = np.sqrt(np.maximum(shared.diagonal(), 1e-6))
    shared /= lengths
    shared /= lengths[:, None]
    return shared


def opposes(one: Remark, other: Remark) -> bool:
    """Whether one of them asks for what the other rules out."""
    if Mood.QUESTION in (one.mood, other.mood) or Mood.REPORT in (one.mood, other.mood):
        return False
    if (
        _is_rule(one)
        and _is_rule(other)
        and relate(one.wording, other.wording) is Relation.CONFLICT
    ):
        return True
    return _rules_out(one, other) or _rules_out(other, one)


def _rules_out(ban: Remark, request: Remark) -> bool:
    # "Check that the tests don't overlap" has a negation, but bans nothing.
    if not cues(ban.wording) & _BANS or cues(request.wording) & _BANS:
        return False
    wanted = terms_of(stance(request.wording).affirmed)
    rule = stance(ban.wording)
    banned = (terms for terms in map(terms_of, rule.denied) if not rule.recommends(wanted, terms))
    return any(2 * len(terms & wanted) > min(len(terms), len(wanted)) for terms in banned)


def is_sibling(one: Remark, other: Remark) -> bool:
    """Two rules in one frame are two rules: "lint before a push", "test before a push"."""
    ours, theirs = content(one.wording), content(other.wording)
    return _is_rule(one) and _is_rule(other) and bool(ours - theirs and theirs - ours)


def rules_out_more(one: Remark, other: Remark) -> bool:
    """ "Check that the tests don't overlap" asks for something that "add tests" does not.

    "Add tests, so we don't break it" only gives a reason.
    """
    asked = _REASON.split(one.wording, maxsplit=1)[0]
    return bool(stance(asked).denied) and not stance(other.wording).denied


def content(wording: str) -> frozenset[str]:
    return frozenset(
        root for word in stance(wording).content for root in roots(word.term) if "/" not in root
    )


def _is_rule(remark: Remark) -> bool:
    return bool(cues(remark.wording) & (LASTING | {"usage"}))
