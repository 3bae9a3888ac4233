"""A command as a skill gives it: as most sessions ran it, without what belonged to one of them."""

import math
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from mind_tui.learning.routines.occurrences import MIN_SESSIONS, SCRATCH, Occurrence, Operation
from mind_tui.redaction import MARK

GAP = "<...>"

Run = tuple[Occurrence, Operation]

_LONGEST_WORD = 160
_MOST_COMPARED = 40
_TRUNKS = ("main", "master", "develop", "trunk", "HEAD")
_HASH = re.compile(r"\b(?=[a-f-]{0,9}\d)(?=[\d-]{0,9}[a-f])[\da-f][\da-f-]{6,63}\b")
_VERSION = re.compile(r"(?<![\d.])\d{1,4}\.\d{1,4}(?:\.\d{1,4})?(?!\.?\d)")
_NUMBER = re.compile(r"(?:(?<![^\s/#])|(?<=[A-Z]{2}-)(?=\d\d))\d++(?=$|[\s/?,:]|\.(?!\d))")
_HOME = re.compile(r"(?<![\w.])/(?:Users|home)/[^/\s]+")
PLACEHOLDER = re.compile(r"<(?:\.\.\.|[a-z]+)>")
_VARIABLE = re.compile(r"\$|\{\w+\}")
_PATH = re.compile(r"[^\s:]*+(?:::\S+)?")


def without_particulars(text: str) -> str:
    """With a placeholder for each temporary path, hash, version and number that names something."""
    return _VERSION.sub("<version>", _without_ids(text))


def usual_commands(runs: Sequence[Run]) -> list[str]:
    """Its most typical spelling and, if sessions also ran that without an option, that too."""
    usage = _Usage(runs)
    spelt: defaultdict[str, set[int]] = defaultdict(set)
    for run in runs[-_MOST_COMPARED:]:
        spelt[usage.spell(run)].add(run[0].session)
    first = max(spelt, key=usage.typicality)
    # `git diff --stat` gives the outline, and `git diff` the rest.
    words = first.split(" ")
    plainer = (
        " ".join((*words[:at], *words[at + 1 :])) for at, w in enumerate(words) if _is_option(w)
    )
    often = max(2, len(spelt[first]) / 3)
    also = [one for one in plainer if len(spelt.get(one, set()) & spelt[first]) >= often]
    return [first, *also[:1]]


def spell_exactly(run: Run, among: Iterable[Occurrence] = ()) -> str:
    """One run with all of its options. Other sessions may show which of its words are values."""
    like = [(each, one) for each in among for one in each.operations if one.name == run[1].name]
    return _Usage(like or [run]).spell(run, exactly=True)


class _Usage:
    """How sessions have run one operation, which shows what in it is a value."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._sessions = len({each.session for each, _ in runs})
        self._words: defaultdict[str, set[int]] = defaultdict(set)
        self._parts: defaultdict[str, set[int]] = defaultdict(set)
        self._slots: defaultdict[str, defaultdict[int, set[str]]] = defaultdict(
            lambda: defaultdict(set)
        )
        for each, one in runs:
            given = (*map(_setting, one.step.env), ("cd", one.folder), *pairwise(_words(one)))
            for before, word in given:
                if word and not _is_option(word) and not _VARIABLE.search(word):
                    self._slots[before][each.session].add(without_particulars(word))
            for word in (*one.step.env, *_words(one), f"cd {one.folder}"):
                for form in (word, without_particulars(word)):
                    self._words[form].add(each.session)
                for part in _parts(word):
                    self._parts[part].add(each.session)

    def spell(self, run: Run, *, exactly: bool = False) -> str:
        """An option that few sessions gave is left out with its value, unless `exactly`."""
        each, one = run
        settings = [w for w in one.step.env if exactly or self._is_usual(w.partition("=")[0])]
        spelt = [f"{k}={self._value(value, k, each)}" for k, value in map(_setting, settings)]
        if one.folder:
            is_usual = self._is_usual(f"cd {one.folder}") and not self._varies(one.folder, "cd")
            spelt[:0] = ("cd", _quoted(one.folder) if is_usual else "<path>", "&&")
        words, name = list(_words(one)), one.name.split()
        for before, word in zip(("", *words), words, strict=False):
            follows_option = before.startswith("-") and not before.endswith("=")
            if _is_option(word):
                spelt += [word] * (exactly or self._is_usual(word))
            elif not before or word in name:
                spelt.append(_quoted(_without_ids(word)))
            elif before.endswith("=") and _is_option(before):
                if spelt[-1] == before:
                    spelt[-1] += self._value(word, before, each, of_option=True)
            elif not follows_option or spelt[-1] == before or self._is_usual(word):
                spelt.append(self._value(word, before, each, of_option=follows_option))
        return " ".join(word for word, _ in groupby(spelt))

    def typicality(self, command: str) -> float:
        """It gains by what other sessions wrote too, and loses by each gap."""
        whole = (self._words[word] for word in command.split() if word in self._words)
        parts = (self._parts.get(part, ()) for part in _parts(command))
        shares = (len(among) / self._sessions for among in (*whole, *parts))
        gaps = command.count(GAP) + command.count("<path>")
        return math.fsum(share - 0.4 for share in shares) - gaps - len(command) / 1000

    def _is_usual(self, word: str) -> bool:
        return 2 * len(self._words.get(word, ()) or self._parts.get(word, ())) > self._sessions

    def _varies(self, word: str, before: str) -> bool:
        """Whether some session gave another value in its place."""
        general = without_particulars(word)
        return any(general not in given for given in self._slots[before].values())

    def _value(self, word: str, before: str, each: Occurrence, *, of_option: bool = False) -> str:
        if MARK in word or len(word) > _LONGEST_WORD or re.search(r"[\n`]", word):
            return GAP
        if (branch := each.episode.branch) and branch not in _TRUNKS:
            named = re.sub(rf"(?<![\w-]){re.escape(branch)}(?![\w/-])", "<branch>", word)
            if named != word:
                return _quoted(named)
        general = without_particulars(word)
        asked = bool(each.prompt and word in each.prompt.text)
        constant = len(self._words[word]) == self._sessions and not asked
        is_setting = of_option and word.isdigit()
        is_pinned = self._sessions >= MIN_SESSIONS and word == _without_ids(word)
        if constant and (is_setting or is_pinned):
            return _quoted(word)  # a port, or the version of an image
        is_fixed = self._is_usual(general) and not self._varies(word, before)
        if is_fixed or PLACEHOLDER.fullmatch(general):
            return _quoted(general)
        # A query, a list of fields or a range is written anew each time, but from the same words.
        parts = _parts(word)
        is_stock = len(parts) > 1 and all(len(self._parts[part]) > 1 for part in parts)
        if is_stock and re.search(r"[,|{%]|\w\.\.", word):
            return _quoted(general)
        is_path = re.search(r"/|\w\.[a-z]{1,4}$", word) and _PATH.fullmatch(word)
        return "<path>" if is_path else GAP


def _without_ids(text: str) -> str:
    text = _HOME.sub("~", SCRATCH.sub("<path>", text))
    return _NUMBER.sub("<number>", _HASH.sub("<hash>", text))


def _is_option(word: str) -> bool:
    return bool(re.fullmatch(r"-[\w.-]*=?", word))


def _words(operation: Operation) -> Iterator[str]:
    """With `--format=json` as two."""
    for word in operation.step.words:
        option, equals, value = word.partition("=")
        yield from (option + equals, value) if equals and _is_option(option) else (word,)


def _setting(word: str) -> tuple[str, str]:
    name, _, value = word.partition("=")
    return name, value


def _parts(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", PLACEHOLDER.sub("", text)))


def _quoted(word: str) -> str:
    bare = PLACEHOLDER.sub("x", word)
    if re.fullmatch(r"[\w@%+=:,./*~{}^$-]+", bare):
        return word
    return f'"{word}"' if "$" in word and '"' not in word else shlex.quote(word)
