"""Path patterns, as scopes and K-lines write them.

`*`, `?` and `[ch]` stay within a name, `**` crosses folders, `{a,b}` is either, and a leading `!`
excludes. A pattern starts at the root, except that a lone name with a wildcard holds at any depth.
Whatever matches a folder matches all that is in it.

Paths are matched name by name, so the time is bounded by the product of the two lengths. The glob
libraries compile a pattern to one expression, which a repository's author can make backtrack.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile

MOST_ALTERNATIVES = 64

_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
_ENTRY = re.compile(r"(?:\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}|[^,\n])+")
_BRACKETED_WORD = re.compile(r"\[{1,2}\.{0,3}(\w+)\]")
_WILD = frozenset("*?[{")


def covers(patterns: Sequence[str], paths: Iterable[str]) -> bool:
    """Whether any of the paths, as people name them, is within the patterns and not excluded."""
    return holds_any(patterns, paths, loosely=True)


def holds_any(patterns: Sequence[str], paths: Iterable[str], *, loosely: bool = False) -> bool:
    """The same for paths that are known in full."""
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")] or ["**"]
    excluded = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    return any(
        any(matches(pattern, path) or (loosely and _points_to(path, pattern)) for pattern in wanted)
        and not any(matches(pattern, path) for pattern in excluded)
        for path in paths
    )


def overlap(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether one scope plainly holds a part of the other. No patterns at all is everywhere."""

    def holds(outer: Sequence[str], inner: Sequence[str]) -> bool:
        return covers(outer, (pattern for pattern in inner if not pattern.startswith("!")))

    shared = not (ours and theirs) or {*ours} & {*theirs}
    return bool(shared) or holds(ours, theirs) or holds(theirs, ours)


def matches(pattern: str, path: str) -> bool:
    names = path.split("/")
    return any(_match(form, names) for form in _forms(pattern))


def is_pattern(text: str) -> bool:
    return text.startswith("!") or not _WILD.isdisjoint(text)


def split(listed: str) -> list[str]:
    """Patterns with commas or line ends between. A comma inside braces is the pattern's own."""
    return [entry for found in _ENTRY.findall(listed) if (entry := found.strip())]


def alternatives(pattern: str) -> list[str]:
    """The first ways to fill in its braces, since each pair of them multiplies the ways."""
    filled: list[str] = []
    waiting = [pattern]
    while waiting and len(filled) < MOST_ALTERNATIVES:
        form = waiting.pop()
        if braces := _BRACES.search(form):
            before, after = form[: braces.start()], form[braces.end() :]
            waiting += (before + one.strip() + after for one in reversed(braces[1].split(",")))
        else:
            filled.append(form)
    return list(dict.fromkeys(filled))


def base(pattern: str) -> str:
    """The part before its first wildcard: all that it matches lies there."""
    return "/".join(takewhile(_WILD.isdisjoint, _names(pattern)))


def under(folder: str, pattern: str) -> str:
    """A pattern that was written in `folder`, as seen from the root."""
    sign, bare = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    if not folder or bare.removeprefix("./").startswith(f"{folder}/"):
        return pattern
    return sign + "/".join([folder, *["**"] * _floats(bare), *_names(bare)])


def at_any_depth(pattern: str) -> str:
    return f"!**/{pattern[1:]}" if pattern.startswith("!") else f"**/{pattern}"


def _names(pattern: str) -> list[str]:
    return [name for name in pattern.split("/") if name not in ("", ".")]


def _floats(pattern: str) -> bool:
    return "/" not in pattern.rstrip("/") and "**" not in pattern and bool({*"*?"} & {*pattern})


@lru_cache(maxsize=1024)
def _forms(pattern: str) -> tuple[tuple[str, ...], ...]:
    forms = []
    for form in alternatives(pattern):
        names = ["**"] * _floats(form)
        for name in _names(form):
            # `src/**.ts` is a common way to write `src/**/*.ts`.
            names += ["**", name[1:]] if name.startswith("**") and name.strip("*") else [name]
        forms.append(tuple(names))
    return tuple(forms)


def _match(form: Sequence[str], names: Sequence[str]) -> bool:
    reached: Sequence[int] = [0]
    for part in form:
        if part == "**":
            reached = range(reached[0], len(names) + 1)
        else:
            reached = [at + 1 for at in reached if at < len(names) and _fits(part, names[at])]
        if not reached:
            return False
    return True


def _fits(part: str, name: str) -> bool:
    """Brackets are a choice of letters in `*.[ch]`, and themselves in `[slug]`."""
    if part == name or _WILD.isdisjoint(part):
        return part == name
    # Compiling a pattern costs a hook more than ruling most names out by its plain pieces.
    if not ("[" in part or "?" in part or all(piece in name for piece in part.split("*"))):
        return False
    from fnmatch import fnmatchcase

    if fnmatchcase(name, part.replace("[", "[[]")):
        return True
    word = _BRACKETED_WORD.fullmatch(part)
    is_route = word is not None and [*word[1]] != sorted(word[1])  # choices are listed in order
    return not is_route and fnmatchcase(name, part)


def _points_to(path: str, pattern: str) -> bool:
    """The path is the pattern's own folder, or the end of the one file that it names."""
    return path == base(pattern) or any(
        form.endswith(f"/{path}") and not {*"*?"} & {*form.removeprefix("**/")}
        for form in map("/".join, _forms(pattern))
    )
