"""Whether two statements say the same.

A repeat is merged, while a conflict is only shown, so this test is the strict one: nothing may
differ but fillers, synonyms and the voice of the sentence.
"""

from collections import Counter
from collections.abc import Sequence

from mind_tui.language.comparison.stances import DENYING, Stance, implied, order, values
from mind_tui.language.comparison.vocabulary import Word

_TURNING = frozenset({"befor", "after", "caus", "than", "onli"})
"""Terms whose meaning lies in what follows them."""


def repeats(a: Stance, b: Stance) -> bool:
    if not a.content or abs(len(a.content) - len(b.content)) > 3:
        return False
    if not same_commitments(a, b) or _parts_differ(a, b):
        return False
    sides = [(a.affirmed, b.affirmed), *zip(a.denied, b.denied, strict=True)]
    return all(
        ours == theirs or (_moved(ours, theirs) and _recast(a, b))
        for ours, theirs in ((_telling(first), _telling(second)) for first, second in sides)
    )


def _telling(words: Sequence[Word]) -> list[str]:
    """Without what goes without saying: "use pnpm as the package manager" is "use pnpm"."""
    return [term for term in order(words) if term not in implied(words)]


def same_commitments(a: Stance, b: Stance) -> bool:
    """What no paraphrase may change: polarity, permission, values, scopes and directions."""
    return _commitments(a) == _commitments(b)


def respelled(a: Stance, b: Stance) -> bool:
    """`userId` in one, `userID` in the other."""
    ours = {word.term: word.spelling for word in a.content if word.spelling}
    return any(
        word.spelling and ours.get(word.term, word.spelling) != word.spelling for word in b.content
    )


def _commitments(statement: Stance) -> tuple[object, ...]:
    roles = ("choice", "number", "scope")
    grammar = [word.role for word in statement.words]
    return (
        bool(statement.affirmed),
        statement.permits,
        "exemption" in grammar,
        sum(role in DENYING for role in grammar) > max(1, len(statement.denied)),
        "onli" in order(statement.content),
        values(statement.affirmed, roles),
        [values(words, roles) for words in statement.denied],
        {word.term for word in statement.content if statement.leading(word) == "from"},
    )


def _parts_differ(a: Stance, b: Stance) -> bool:
    """Someone else acts, or does something else, though the words of content are the same."""
    passive = ["by" in order(each.words) for each in (a, b)]
    if passive[0] != passive[1] and order(a.content) == order(b.content):
        return True  # "X calls Y" and "X is called by Y"
    ours, theirs = (values(each.words, ("light verb", "person")) for each in (a, b))
    return any(ours[role] != theirs[role] for role in ours.keys() & theirs.keys())


def _moved(a: list[str], b: list[str]) -> bool:
    """Whether two neighbouring runs of words have changed places, and nothing else has."""
    if Counter(a) != Counter(b):
        return False
    differing = [at for at in range(len(a)) if a[at] != b[at]]
    ours, theirs = (each[differing[0] : differing[-1] + 1] for each in (a, b))
    return any(ours[cut:] + ours[:cut] == theirs for cut in range(1, len(ours)))


def _recast(a: Stance, b: Stance) -> bool:
    """Whether the grammar changed with the order, as between active and passive.

    With the same grammar, "replace X with Y" has become "replace Y with X".
    """
    if a.voice == b.voice or any(len(terms) > 1 for terms in values(a.content).values()):
        return False
    return _anchors(a) == _anchors(b)


def _anchors(statement: Stance) -> set[tuple[str, str]]:
    """Which word each "before", "because" and "into" governs."""
    said = order(statement.content)
    return {
        (term, following)
        for term, following in zip(said, [*said[1:], ""], strict=True)
        if term in _TURNING
    } | {("to", word.term) for word in statement.content if statement.leading(word) == "to"}
