"""The identifiers, paths, branches and tasks that a statement names, and whether it needs them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mind_tui.beliefs.cited_files import cited_files, is_surely_a_file
from mind_tui.domain.items import HEADING_MARK
from mind_tui.domain.names import Name, NameKind, NameMention
from mind_tui.language.comparison.stances import DENYING, stance
from mind_tui.language.lexicon import phrases
from mind_tui.language.tokens import fold
from mind_tui.shell import commands
from mind_tui.shell.programs import operands

MOST_NAMES = 12

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_RUNNERS = ("make", "just", "mise", *_PACKAGE_MANAGERS)
_BUILT_IN = frozenset({"install", "i", "ci", "add", "remove", "update", "publish", "exec", "use"})
_TASK = r"[A-Za-z_](?:[\w:./-]*\w)?"
_PIECE = re.compile(
    rf"""```(?:\w*\n)?(?P<block>.*?)```|`(?P<code>[^`\n]+)`
    |["“](?P<quoted>[^"“”\s]+)["”]|["“][^"“”\n]*["”]|\w+://\S+
    |(?:(?<!\S)\S+|(?<=[`"”])[^\s`"”]+)@\w+\.\w+
    |(?P<command>\b(?:{"|".join(_RUNNERS)})\ (?:run\ )?{_TASK})
    |(?P<word>[\w./~$@*<{{-][\w./@*<>{{}}-]*(?:\(\))?)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{2,79}", re.ASCII)
_COMPOUND = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|^_+[A-Za-z]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_LIKE_A_BRAND = re.compile(r"[A-Z]?[a-z]+[A-Z]+[a-z]*|[A-Z]+[a-z]+")
_DASHED = re.compile(r"(?:--)?[A-Za-z]\w*(?:-\w+)+|--[A-Za-z]\w{2,}", re.ASCII)
_QUALIFIED = re.compile(r"[*&$@.]?\w+(?:(?:\.|::|#|->)\w+)*(?:\(.*\))?", re.ASCII)
_FILE_NAME = re.compile(r"/|^\.|\.[a-z][a-z0-9]{0,4}$|file$")
_REF = re.compile(r"\w[\w./-]{1,100}", re.ASCII)
_CLAUSE_END = re.compile(r"(?<=[.!?;])(?<!e\.g\.)\s+|[。；\n]")
_TURN = re.compile(
    r" (?=(?:and|but) (?:never|not|do not|don't|avoid)\b|because\b|when\b|unless\b|if\b)"
)
_LISTED = re.compile(r"\W*(?:(?:and|or|nor)\W*)?")
_SLOT = re.compile(r"slot_(\d+)_x")


class _Found(NamedTuple):
    name: Name
    sure: bool = True


def mentions(text: str, *, is_rule: bool) -> list[NameMention]:
    slots: list[list[_Found]] = []

    def slotted(piece: re.Match[str]) -> str:
        if not (found := list(_read(piece))):
            return piece[0] if piece.lastgroup in ("word", "command") else "that"
        slots.append(found)
        return f"slot_{len(slots) - 1}_x" + "." * piece[0].endswith(".")

    needed = _needed(_PIECE.sub(slotted, text.replace("’", "'")), is_rule)
    merged: dict[Name, NameMention] = {}
    for at, slot in enumerate(slots):
        for name, sure in slot:
            # "X was renamed; X had been slow": to give it up once is to give it up.
            earlier = merged.get(name, NameMention(name, needed=True, sure=False))
            merged[name] = NameMention(name, earlier.needed and at in needed, earlier.sure or sure)
    return sorted(merged.values(), key=lambda one: not one.sure)[:MOST_NAMES]


def _read(piece: re.Match[str]) -> Iterator[_Found]:
    kind = piece.lastgroup
    if kind is None:  # a link, or a quoted message, which names things only in passing
        return
    written = piece[kind].strip()
    marked = kind in ("code", "block")
    written = written if marked else written.rstrip(".").removeprefix("@")
    if not marked and _says("mere word", fold(written)):
        return
    if _is_branch(piece, written, marked):
        yield _Found(Name(NameKind.BRANCH, written), marked)
    elif kind == "command":
        tasks = list(_tasks(written))
        # "make sure" and "just once" are prose, whatever targets there once were.
        is_run = piece.string[: piece.start()].lower().endswith("run ") or " run " in written
        if is_run or commands.purpose(written).verifies:
            yield from (_Found(name, sure=" run " in written) for name, _ in tasks)
        else:
            yield from _in_word(written.rpartition(" ")[2], marked=False)
    elif re.search(r"\s", written) and not _QUALIFIED.fullmatch(written):
        yield from _tasks(written)
        for word in _PIECE.finditer(written):
            if word["word"] or word["quoted"]:
                yield from (_Found(name, sure=False) for name, _ in _read(word))
    else:
        yield from _in_word(written, marked)


def _is_branch(piece: re.Match[str], written: str, marked: bool) -> bool:
    if not _REF.fullmatch(written) or not (marked or re.search(r"[/_]|-\d", written)):
        return False
    before, after = piece.string[: piece.start()].lower(), piece.string[piece.end() :]
    return before.endswith("branch ") or re.match(r" branch\b(?! (?:of|in) `)", after) is not None


def _in_word(word: str, marked: bool) -> Iterator[_Found]:
    paths = cited_files(word)
    if paths and _FILE_NAME.search(paths[0]) and "(" not in word:
        if not re.search(r"[*<{$]", word):
            # `.ts` and `@scope/package` are written like paths.
            sure = is_surely_a_file(paths[0]) or (marked and not re.match(r"\.\w{1,3}$|@", word))
            yield _Found(Name(NameKind.PATH, paths[0]), sure)
    elif marked and (word.endswith("/") or word.startswith(".")) and _REF.fullmatch(word[1:]):
        if ".." not in word:
            yield _Found(Name(NameKind.PATH, word.rstrip("/")))
    elif _DASHED.fullmatch(word := word.partition("=")[0]):
        if marked or word.startswith("--"):
            yield _Found(Name(NameKind.IDENTIFIER, word))
    elif _QUALIFIED.fullmatch(word):
        # Code seldom spells a member with its owner, so each part is looked for by itself.
        parts = _IDENTIFIER.findall(word.partition("(")[0])
        called = "(" in word
        for part in parts:
            if _COMPOUND.search(part) or (
                part is parts[-1] and (called or (marked and not parts[1:]))
            ):
                sure = marked or called or bool(parts[1:]) or not _LIKE_A_BRAND.fullmatch(part)
                yield _Found(Name(NameKind.IDENTIFIER, part), sure)


def _tasks(line: str) -> Iterator[_Found]:
    for step in commands.steps(line):
        asked = [word for word in operands(step.core) if "=" not in word and not word.isdigit()]
        if step.program not in _RUNNERS or not asked:
            continue
        explicit = asked[0] in ("run", "run-script") and step.program not in ("make", "just")
        # Without `run`, the word may be the package manager's own, or a program that it installed.
        sure = explicit or step.program in ("make", "just")
        for task in asked if step.program == "make" else asked[explicit : explicit + 1]:
            own = task in _BUILT_IN or (step.program, task) == ("bun", "test")
            if re.fullmatch(_TASK, task) and (sure or not own):
                if step.program in _PACKAGE_MANAGERS and is_surely_a_file(task):
                    yield _Found(Name(NameKind.PATH, task))
                else:
                    yield _Found(
                        Name(NameKind.TASK, f"{step.program}{' run' * explicit} {task}"), sure
                    )


def _needed(text: str, is_rule: bool) -> set[int]:
    heading, _, body = text.rpartition(HEADING_MARK)
    title = stance(heading)
    forbids = (title.denied and not title.affirmed) or (title.words and not title.content)
    if forbids and not any(word.role in DENYING for word in stance(body).words):
        return set()
    needed: set[int] = set()
    for part in (heading, body):
        rest = part
        for sentence in _CLAUSE_END.split(part):
            rest = rest.partition(sentence)[2] if sentence else rest
            needed.update(_needed_in(sentence, rest, is_rule))
    return needed


def _needed_in(sentence: str, rest: str, is_rule: bool) -> Iterator[int]:
    if not (slots := list(_SLOT.finditer(sentence))):
        return
    ruled_out = stance(_TURN.sub(", ", sentence)).denied
    denied = {word.spelling for side in ruled_out for word in side}
    needed, end = True, None
    for slot in slots:
        # The names of a list share the lot of its first, unless an arrow stands between them.
        between = sentence[end : slot.start()]
        if end is None or not _LISTED.fullmatch(between) or re.search("[>→:]", between):
            before = _plain(sentence[: slot.start()])
            after = _plain(_after_list(sentence[slot.end() :]) + " " + rest)
            needed = _is_needed(before, after, slot[0] in denied, is_rule)
        end = slot.end()
        if needed:
            yield int(slot[1])


def _is_needed(before: str, after: str, denied: bool, is_rule: bool) -> bool:
    if _says("has gone", after) or _says("example", before):
        return False
    if _says("successor", before):
        return True
    if _says("done away with", before):
        return False
    if not denied or is_rule:
        return not denied
    # "`total` is not rounded" says something of `total`; "`total` is not used" does not.
    return not stance(before + " thing").denied and not _says("denied being", after)


def _says(section: str, words: str) -> bool:
    return phrases("names", section).search(words) is not None


def _after_list(words: str) -> str:
    return re.sub(rf"^(?:(?:,|,? and|,? or) {_SLOT.pattern})+", "", words)


def _plain(words: str) -> str:
    return re.sub(r"[\s(*]+", " ", fold(_SLOT.sub("¤", words)))
