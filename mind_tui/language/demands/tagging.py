"""A rule's clauses as strings of tags, one letter for each phrase of `data/demands.txt`.

"Please never run `make clean` on main" is `NRMTm`. A word that is not listed is `x`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mind_tui.domain.items import HEADING_MARK
from mind_tui.language.lexicon import phrases
from mind_tui.language.tokens import STOP_WORDS, fold
from mind_tui.shell.commands import Purpose, is_destructive, main_step
from mind_tui.shell.programs import is_known, program_of

LONGEST_TEXT = 2000
LONGEST_CLAUSE = 60
"""In tags. The patterns that read a clause repeat no further."""

_TAGS = {
    "not": "N",
    "ask before": "Q",
    "consent": "A",
    "when asked": "a",
    "only": "o",
    "run": "R",
    "use": "U",
    "edit": "E",
    "files": "G",
    "generated": "g",
    "pronoun": "Y",
    "in": "I",
    "to": "T",
    "for": "F",
    "trunk": "m",
    "with": "H",
    "without": "W",
    "and": "&",
    "or": "O",
    "contrast": "X",
    "finish": "B",
    "commit": "C",
    "after editing": "b",
    "passes": "S",
    "banned": "Z",
    "allowed": "L",
    "condition": "K",
    "exception": "k",
    "reason": "r",
    "filler": "",
}
_VERBS = (
    *("git push --force", "git push", "git commit", "git commit --amend", "git rebase"),
    *("git stash", "git commit --no-verify", "rm"),
)
_SIGNS = {",": ",", "、": ",", ":": ":", "/": "O", "&": "&", "(": "(", ")": ")", "?": "K"}
_END = re.compile(r"[.;!。—–\n]|(?<= )--?(?= )")
_OTHER = re.compile(r"[a-zа-я0-9]+(?:['-][a-zа-я0-9]+)*+|\w")
_MARK = "§"
_QUOTED = re.compile(r"`([^`\n]{1,300})`|(?<!\w)[\"“']([^\"”'\n]{1,300})[\"”'](?!\w)")
_WORD = re.compile(r"[\w./~*@=+:-]+", re.ASCII)
_PATH = re.compile(r"[\w.*@-]*(?:/[\w.*@-]*)*+", re.ASCII)
_NAMES_A_FILE = re.compile(r"\.[a-zA-Z*][\w*]{0,5}$|^\.\w|[/*]$|^\*|^[A-Z][a-z]{1,12}file$")
_SCRIPT = re.compile(r"^(?:\.|scripts?|bin)/[\w/-]+$|\.sh$")
_A_FOLDER = re.compile(
    r"the (?!(?:root|home|same|current|parent|project|working|whole|other) )"
    r"\S+ (?:folder|directory)"
)
_LONGEST_COMMAND, _MOST_PLAIN_WORDS = 12, 3


class TaggedPhrase(NamedTuple):
    tag: str
    """`M` is a mention of a command, an option or a path; `V` a verb that means a command."""
    text: str


@dataclass(frozen=True, slots=True)
class TaggedClause:
    phrases: tuple[TaggedPhrase, ...]

    @property
    def tags(self) -> str:
        return "".join(phrase.tag for phrase in self.phrases)

    def texts(self, tags: str, span: tuple[int, int]) -> list[str]:
        return [phrase.text for phrase in self.phrases[slice(*span)] if phrase.tag in tags]


def tagged(text: str) -> list[TaggedClause]:
    """A heading or a label belongs to the first clause."""
    clauses: list[list[TaggedPhrase]] = [[]]
    for phrase in _joined(_without_asides(list(_phrases(text[:LONGEST_TEXT])))):
        if phrase.tag in ".r":
            clauses.append([])
        if phrase.tag != ".":
            clauses[-1].append(phrase)
    return [TaggedClause(tuple(one)) for one in clauses if 0 < len(one) <= LONGEST_CLAUSE]


def is_path(text: str) -> bool:
    has_shape = _PATH.fullmatch(text) and text.strip("./*") and not text.startswith("-")
    return bool(has_shape and (_NAMES_A_FILE.search(text) or re.match(r"[a-z_.][^/]*/", text)))


def is_surely_a_command(text: str) -> bool:
    """`rm` and `make test` are. `type`, `export default` and `os.path` may be something else."""
    step = main_step(text)
    if step is None or not step.words or re.search(r"\w\(| = ", text):
        return False
    program, arguments = program_of(step.words), step.words[1:]
    if any(word.startswith("-") for word in arguments) or _SCRIPT.search(step.words[0]):
        return not program.startswith("-")
    if not _listed("everyday", program):
        return _is_program(program) and "/" not in step.words[0]
    return bool(arguments) and _is_program(program) and step.purpose is not Purpose.SHELL


def _phrases(text: str) -> Iterator[TaggedPhrase]:
    prose, mentions = _without_mentions(text.replace(HEADING_MARK, ": ").replace(_MARK, " "))
    at = 0
    while at < len(prose):
        phrase, end = TaggedPhrase("", ""), at + 1
        if prose[at] == _MARK:
            phrase = next(mentions)
        elif sign := _END.match(prose, at):
            phrase, end = TaggedPhrase(".", sign[0]), sign.end()
        elif prose[at] in _SIGNS:
            phrase = TaggedPhrase(_SIGNS[prose[at]], prose[at])
        elif word := _OTHER.match(prose, at):
            phrase, end = _longest_phrase(prose, word)
        if phrase.tag:
            yield phrase
        at = end


def _longest_phrase(prose: str, word: re.Match[str]) -> tuple[TaggedPhrase, int]:
    best, end = TaggedPhrase("x", word[0]), 0
    for name in (*_TAGS, *_VERBS):
        found = phrases("demands", name).match(prose, word.start())
        if found and found.end() >= max(word.end(), end + 1):
            best = TaggedPhrase(_TAGS[name], found[0]) if name in _TAGS else TaggedPhrase("V", name)
            end = found.end()
    return best, end or word.end()


def _without_mentions(text: str) -> tuple[str, Iterator[TaggedPhrase]]:
    """The prose, folded, with a mark where each mention stood."""
    prose, mentions = "", []
    for at, part in enumerate(_QUOTED.split(text)):
        if part is None:
            continue
        if at % 3:
            is_code = at % 3 == 1 or is_path(part) or is_surely_a_command(part)
            mentions.append(TaggedPhrase("M" if is_code else "x", part.strip()))
            prose += f" {_MARK} "
            continue
        kept = 0
        for start, end, mention in _bare_mentions(part):
            mentions.append(TaggedPhrase("M", mention))
            prose, kept = f"{prose}{part[kept:start]} {_MARK} ", end
        prose += part[kept:]
    return re.sub(r"[^\S\n]+", " ", fold(prose)), iter(mentions)


def _bare_mentions(prose: str) -> Iterator[tuple[int, int, str]]:
    for run in _runs_of_words(prose):
        words = [prose[start:end] for start, end in run]
        at = 0
        while at < len(words):
            word, before = words[at], words[at - 1].lower() if at else ""
            size = _command_length(words[at : at + _LONGEST_COMMAND], before)
            is_name = (is_path(word) and word[1:2] != ".") or re.match(r"--[a-z]", word)
            if size or is_name:
                size = size or 1
                yield run[at][0], run[at + size - 1][1], " ".join(words[at : at + size])
            elif _A_FOLDER.fullmatch(" ".join((before, *words[at : at + 2]))):
                yield *run[at], f"{word}/"
            at += size or 1


def _runs_of_words(prose: str) -> Iterator[list[tuple[int, int]]]:
    """Where the words stand that have only spaces between them. "npm/yarn" is two runs."""
    run: list[tuple[int, int]] = []
    for found in _WORD.finditer(prose):
        start, word = found.start(), found[0]
        if word != "." and not word.endswith("/..."):
            word = word.rstrip(".:")
        elif word == "." and prose[start - 1 : start] != " ":
            continue
        names = word.split("/")
        for name in names if all(map(_is_program, names)) else [word]:
            if run and prose[run[-1][1] : start] != " ":
                yield run
                run = []
            run += [(start, start + len(name))] * bool(name)
            start += len(name) + 1
    yield run


def _command_length(words: Sequence[str], before: str) -> int:
    """How many of the words, written without backticks, are a command."""
    if not (_is_program(words[0]) or words[0].startswith("./")):
        return 0
    size = plain = 1
    for word in words[1:]:
        is_target = word == "." or (word in ("/", "*", "~") and words[size - 1][0] == "-")
        if not (is_target or is_path(word) or re.search(r"^--?\w|\w[:=]\w|/\.\.\.$", word)):
            if plain > _MOST_PLAIN_WORDS or not _is_argument(word, words[:size]):
                break
            plain += 1
        size += 1
    if not _listed("everyday", words[0]):
        return size
    if size == 1:
        return int(before in ("not", "of", "than", "run"))
    line = " ".join(words[:size])
    step = main_step(line)
    is_task = step and step.purpose not in (Purpose.OTHER, Purpose.LOOK, Purpose.SHELL)
    is_task = is_task and step and step.key != step.program
    is_plain = before in ("run", "running") or words[0] in ("git", "docker", "terraform")
    return size if is_task or is_plain or words[1][0] == "-" or is_destructive(line) else 0


def _is_argument(word: str, command: Sequence[str]) -> bool:
    """A task or a subcommand, and not the rest of the sentence."""
    if not re.fullmatch(r"[a-z][\w-]*", word) or command[-1].startswith("-"):
        return False
    if word in ("run", "start", "stop", "exec", "up", "down", "update", "clean", "all"):
        return True
    step = main_step(" ".join((*command, word)))
    is_job = word in ("tests", "checks", "docs") and bool(step and step.program == "make")
    is_prose = word in STOP_WORDS or re.search(r"(?:[^su]s|ly|ing)$", word)
    return is_job or not (is_prose or any(_listed(name, word) for name in _TAGS))


def _is_program(word: str) -> bool:
    return word[:1].isalpha() and (is_known(word) or _listed("program", word))


def _listed(name: str, word: str) -> bool:
    return phrases("demands", name).fullmatch(word) is not None


def _without_asides(found: list[TaggedPhrase]) -> list[TaggedPhrase]:
    """Brackets stay part of the clause only if they name things, or limit the rule."""
    kept: list[TaggedPhrase] = []
    opened = None
    for phrase in found:
        if phrase.tag == "(":
            opened = len(kept)
        elif phrase.tag != ")":
            kept.append(phrase)
        elif opened is not None:
            tags = "".join(each.tag for each in kept[opened:])
            if tags[:1] in ("N", "X"):
                kept.insert(opened, TaggedPhrase(",", ","))
            elif tags.strip("M,O&") and tags[0] not in "KkoAITF":
                del kept[opened:]
            opened = None
    return kept


def _joined(found: list[TaggedPhrase]) -> Iterator[TaggedPhrase]:
    """ "Never: push", "Run: `a`; `b`" and "Commit: `a`" each read as one clause."""
    for at, phrase in enumerate(found):
        before = found[at - 1] if at else TaggedPhrase(".", "")
        after = "".join(each.tag for each in found[at + 1 : at + 3])
        if phrase.tag == ":":
            denies = before.tag == "N" and before.text != "no" and after[:1] != "N"
            if not (denies or (before.tag in "RUEG" and after[:1] == "M")):
                yield TaggedPhrase(",", ":")
        elif phrase.text == ";" and before.tag == "M" and after in ("M", "M."):
            yield TaggedPhrase(",", ";")
        else:
            yield phrase
