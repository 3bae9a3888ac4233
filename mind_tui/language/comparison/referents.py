"""Whether two statements speak of one thing or of two, going by their versions, paths and code."""

import re
from collections.abc import Iterator
from itertools import takewhile

from mind_tui.language.comparison.repeats import repeats
from mind_tui.language.comparison.stances import Stance, is_content, stance, terms_of, values
from mind_tui.language.comparison.vocabulary import VERSION, Word
from mind_tui.language.globs import matches

_CODE = re.compile(r"`([^`\n]+)`")
_DOTTED = re.compile(r"(?<![\w.])\w++\.[\w.*]*[\w*]")
_RUN = re.compile(r"\b[Rr]un (?!the |an? |all )((?:[\w:-]{1,40}+(?: |$|\.$)){2,3})")
_PATH = re.compile(r"(?<![\w.@~*/-])[\w.@~*/-]*[\w/]")
_MOST_NAMES = 20
_LONGEST_CONDITION = 7


def about_two_things(a: Stance, b: Stance) -> bool:
    return _differ_in_scope(a, b) or any(
        _labelled_apart(a, b, {*find(a)}, {*find(b)}) for find in (_numberings, _cases)
    )


def head_two_things(heading: str, other: str) -> bool:
    """Whether two headings set their rules apart, as "Python" and "TypeScript" do."""
    ours, theirs = (
        values(
            (w for w in stance(each).content if w.role != "number" or w.spelling == VERSION),
            ("scope", "choice programming language", "number"),
        )
        for each in (heading, other)
    )
    return any(not ours[role] & theirs[role] for role in ours.keys() & theirs.keys())


def _differ_in_scope(a: Stance, b: Stance) -> bool:
    """One is about staging and the other about production, say. Not so: "the bucket is public"."""
    ours, theirs = (
        values(
            (
                word
                for word in each.content
                if word.role.startswith("scope") and each.leading(word) != "being"
            ),
            "scope",
        )
        for each in (a, b)
    )
    return any(not ours[scope] & theirs[scope] for scope in ours.keys() & theirs.keys())


def _labelled_apart(a: Stance, b: Stance, ours: set[Word], theirs: set[Word]) -> bool:
    """Each says its own thing of its own case: "v1 returns XML", "v2 returns JSON".

    Where the label is all that differs, it is the claim itself: "Node 20 is required".
    """
    if not (ours and theirs) or terms_of(ours) & terms_of(theirs):
        return False
    rest = {*a.beyond(b), *b.beyond(a)} - ours - theirs
    return bool(rest) or bool(a.denied) != bool(b.denied)


def _cases(statement: Stance) -> list[Word]:
    """The name in an opening condition: "when you change Rust, run the benchmarks"."""
    if not statement.words or statement.words[0].term not in ("when", "if"):
        return []
    condition = takewhile(lambda word: word.role != "break", statement.words[:_LONGEST_CONDITION])
    return [word for word in condition if word.named and word.role != "number"][:1]


def _numberings(statement: Stance) -> Iterator[Word]:
    """The numbers that say which thing is meant, in the subject or after "in" or "for"."""
    words = [word for word in statement.words if word.role != "filler"]
    lead = ""
    for at, word in enumerate(words):
        if not is_content(word):
            lead = word.term
        elif word.role == "number" and " " not in word.term:  # with a unit it is a measure
            before, after = words[at - 1 : at], words[at + 1 : at + 3]
            is_name = word.spelling == VERSION or any(each.named for each in before)
            has_predicate = len(after) == 2 and (
                all(map(is_content, after)) or after[0].role in ("being", "using", "negation")
            )
            is_subject = not lead and at < 3 and after and (is_name or (at and has_predicate))
            is_setting = lead in ("in", "for") and is_name
            if is_subject or is_setting:
                yield word


def rules_out_other_code(denial: str, other: str) -> bool:
    """One forbids `fmt.Print*` and the other runs `mise run fmt`: they only share some letters."""
    denied = terms_of(word for words in stance(denial).denied for word in words)
    spans = (_CODE.findall(denial) or _DOTTED.findall(denial))[:_MOST_NAMES]
    banned = [code for code in spans if (own := terms_of(stance(code).content)) and own <= denied]
    marked = _CODE if "`" in other else _RUN
    named = marked.findall(other)[:_MOST_NAMES]
    prose = terms_of(stance(marked.sub(" ", other)).content)
    return bool(banned and named) and not any(
        terms_of(stance(code).content) <= prose or any(_is_use_of(code, each) for each in named)
        for code in banned
    )


def _is_use_of(banned: str, code: str) -> bool:
    """`git push` is no use of `git push --force`, but `--force` is, and so is a longer line."""
    ours, theirs = banned.casefold().split(), code.casefold().split()
    if len(ours) != 1 or not theirs:
        return {*ours} <= {*theirs} or (len(theirs) < len(ours) and {*theirs} <= {*ours[1:]})
    name = ours[0].partition("(")[0].rstrip("/")
    is_called = theirs[0].partition("(")[0] == name or theirs[0].startswith(f"{name}.")
    paths = [word for word in theirs if "/" in word or "*" in name]
    return is_called or ours[0] in theirs or any(matches(name, path) for path in paths)


def shortened_paths(a: str, b: str) -> list[tuple[str, str]]:
    """Each path that the other text gives by its end, as `cli/root.go` is `cmd/cli/root.go`."""
    return [
        (long, short)
        for long, short in _path_pairs(a, b)
        if _bare(long) == _bare(short)
        or (
            _bare(long).endswith(f"/{_bare(short)}")
            and not (long.startswith(("~", "..", "@", "*")) or short.startswith("./"))
            and not _is_chosen_folder(short, a, b)
        )
    ]


def names_a_subfolder(a: str, b: str) -> bool:
    """They differ only in that one is more exact: in `src/api`, and in `src/api/handlers`."""
    pairs = [pair for pair in _path_pairs(a, b) if _bare(pair[0]).startswith(f"{_bare(pair[1])}/")]
    return bool(pairs) and repeats(stance(with_paths(a, pairs)), stance(with_paths(b, pairs)))


def with_paths(text: str, pairs: list[tuple[str, str]]) -> str:
    """The text with the first path of each pair written as the second."""
    written = dict(pairs)
    return _PATH.sub(lambda found: written.get(found[0], found[0]), text) if pairs else text


def _is_chosen_folder(short: str, *texts: str) -> bool:
    """ "Put tests in `tests/`" and "in `src/tests/`" choose two places."""
    name = _bare(short)
    return not {*"/."} & {*name} and any(
        stance(text).leading(word) in ("in", "to")
        for text in texts
        for word in stance(text).content
        if word.term == short.casefold()
    )


def _path_pairs(a: str, b: str) -> list[tuple[str, str]]:
    if "/" not in a + b:
        return []
    ours, theirs = ({word for word in _PATH.findall(text) if {*"/."} & {*word}} for text in (a, b))
    return [
        (one, other) if len(one) > len(other) else (other, one)
        for one in sorted(ours - theirs)[:_MOST_NAMES]
        for other in sorted(theirs - ours)[:_MOST_NAMES]
    ]


def _bare(path: str) -> str:
    return path.removeprefix("./").rstrip("/")
