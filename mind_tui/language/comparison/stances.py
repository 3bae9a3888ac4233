"""What a statement is for and what it is against."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby, islice

from mind_tui.language.comparison.vocabulary import Word, implied_by, read_words
from mind_tui.language.lexicon import phrases
from mind_tui.language.tokens import fold

_GRAMMAR = frozenset(
    {"filler", "being", "using", "preposition", "direction", "break", "negation", "prohibition"}
    | {
        "contrast",
        "contrast after",
        "without",
        "permission",
        "light verb",
        "conjunction",
        "person",
        "exemption",
    }
)
DENYING = ("negation", "prohibition", "exemption")
_CONCORDING = "nao"
"""The negations of languages in which two make no positive: "no uses nunca"."""
_BEFORE = Word("befor", "choice order")
_LONGEST_LABEL = 80
LONGEST_TEXT = 2000


@dataclass(frozen=True, slots=True)
class Stance:
    words: tuple[Word, ...]
    """All of them, grammar included."""
    content: tuple[Word, ...]
    affirmed: tuple[Word, ...]
    denied: tuple[tuple[Word, ...], ...]
    """One tuple for each thing that is ruled out."""

    @property
    def permits(self) -> bool:
        """It allows something, which is not to demand it."""
        return bool(self.affirmed) and any(word.role == "permission" for word in self.words)

    @property
    def voice(self) -> frozenset[str]:
        """The grammar that changes when a sentence is turned round."""
        return frozenset(word.role for word in self.words) & {"being", "using", "break"}

    def leading(self, word: Word) -> str | None:
        """The preposition that brings this word in, or else the role of the grammar that does."""
        for earlier in reversed(self.words[: self.words.index(word)]):
            if earlier.role in ("preposition", "direction"):
                return "with" if earlier.term == "by" else earlier.term
            if earlier.role not in ("filler", "person"):
                return None if is_content(earlier) else earlier.role
        return None

    def recommends(self, asked: frozenset[str], ruled_out: frozenset[str]) -> bool:
        """Whether `asked` holds what is ruled out only as a part of what this puts in its place.

        "Use `uv run pytest`, not `pytest`" is against `pytest` by itself.
        """
        runs = groupby(self.words, lambda word: is_content(word) or word.role == "light verb")
        wanted = terms_of(self.affirmed)
        parts = [terms_of(run) & wanted for _, run in runs]
        return any(ruled_out < part <= asked for part in (*parts, wanted))

    def beyond(self, other: "Stance") -> list[Word]:
        """The words of content that the other lacks."""
        theirs = Counter(order(other.content))
        extra = []
        for word in reversed(self.content):
            theirs[word.term] -= 1
            if theirs[word.term] < 0:
                extra.append(word)
        return extra[::-1]


def is_content(word: Word) -> bool:
    return word.role not in _GRAMMAR


def terms_of(words: Iterable[Word]) -> frozenset[str]:
    return frozenset(word.term for word in words)


def order(words: Iterable[Word]) -> list[str]:
    return [word.term for word in words]


def implied(words: Iterable[Word]) -> frozenset[str]:
    """The terms that the choices among these words already imply."""
    return frozenset().union(*(implied_by(word.role) for word in words))


def values(
    words: Iterable[Word], roles: str | tuple[str, ...] = ("choice", "number")
) -> dict[str, set[str]]:
    """The terms, by role, of the words whose role starts so."""
    found: dict[str, set[str]] = {}
    for word in words:
        if word.role.startswith(roles):
            found.setdefault(word.role, set()).add(word.term)
    return found


@lru_cache(maxsize=8192)
def stance(text: str) -> Stance:
    words = tuple(_in_plain_order(_in_pairs(read_words(_unlabelled(text[:LONGEST_TEXT])))))
    affirmed: list[Word] = []
    denied: list[tuple[Word, ...]] = []
    for clause in _clauses(words):
        wanted, unwanted = _sides(clause)
        affirmed += filter(is_content, wanted)
        if ruled_out := tuple(filter(is_content, unwanted)):
            denied.append(ruled_out)
    return Stance(words, tuple(filter(is_content, words)), tuple(affirmed), tuple(denied))


def _unlabelled(text: str) -> str:
    """ "Never: push to main" and "Things to avoid: mocks" deny what follows the colon."""
    label, colon, rest = text.partition(": ")
    if not colon or len(label) > _LONGEST_LABEL:
        return text
    said = fold(label).strip().removesuffix(" do")
    denial = phrases("instructions", "negative").search(said)
    is_denied_already = any(word.role in DENYING for word in islice(read_words(rest), 2))
    if denial is None or denial.end() < len(said) or is_denied_already:
        return text
    return f"{said[: denial.start()]}never {rest}"


def _clauses(words: Iterable[Word]) -> list[list[Word]]:
    clauses: list[list[Word]] = [[]]
    opened = 0
    for word in words:
        if word.role == "break":
            clauses.append([])
            opened = opened if word.term in ",、" else len(clauses) - 1
        elif word.term == "or" and not clauses[-1] and len(clauses) > opened + 1:
            # "Never A, B, or C" is one clause.
            clauses[opened:] = [[*chain.from_iterable(clauses[opened:]), word]]
        else:
            clauses[-1].append(word)
    return clauses


def _in_plain_order(words: list[Word]) -> list[Word]:
    """ "Before you commit, lint first" is "lint before you commit"."""
    roles = [word.role for word in words]
    if "without" in roles or "choice order" in roles:
        words = [word for word in words if word.term != "first"]
    comma = next((at for at, word in enumerate(words) if word.role == "break"), 0)
    if comma and words[0].role == "choice order" and words[comma].term == ",":
        rest = words[comma + 1 :]
        if all(word.role != "break" for word in rest[:-1]):
            return [word for word in rest if word.role != "break"] + words[:comma]
    return words


def _in_pairs(words: Iterable[Word]) -> list[Word]:
    """Some words change the one before them, as a unit does a number."""
    joined: list[Word] = []
    for word in words:
        if word.role in ("unit", "choice frequency") and joined and joined[-1].role == "number":
            joined[-1] = Word(f"{joined[-1].term} {word.term}", "number", named=True)
        elif word.role == "conjunction" and joined and joined[-1].term == "never":
            joined[-1:] = [Word("stop"), word]  # "stop and ask" forbids no asking
        else:
            joined.append(word)
    return joined


def _sides(clause: list[Word]) -> tuple[list[Word], list[Word]]:
    """A clause's words in favour, and those against."""
    roles = [word.role for word in clause]
    negations = sum(role in DENYING for role in roles)
    if any(word.term == _CONCORDING for word in clause):
        negations = 1
    if "contrast after" in roles:
        at = roles.index("contrast after")
        return (clause[at:], clause[:at]) if not negations else ([], clause)
    for turn in ("contrast", "without"):
        if turn in roles:
            at = roles.index(turn)
            if not negations:
                return clause[:at], clause[at:]
            if (
                turn == "without" and negations == 1
            ):  # "never delete without asking" is "ask before deleting"
                return [*clause[at:], _BEFORE, *clause[:at]], []
    if negations == 1 and "negation" in roles:
        at = roles.index("negation")
        # "Use tabs not spaces" turns at the negation; "secrets must not be logged" does not.
        if roles[0] == "using" and any(map(is_content, clause[:at])):
            return clause[:at], clause[at:]
    return ([], clause) if negations % 2 else (clause, [])
