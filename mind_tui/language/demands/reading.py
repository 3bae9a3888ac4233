"""Reads demands off a rule's tagged clauses. A clause with more in it than is understood has none.

The patterns here are over tags, which `tagging.py` lists.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from mind_tui.language.demands.tagging import TaggedClause, is_path, is_surely_a_command, tagged
from mind_tui.language.lexicon import entries


class Act(Enum):
    RUN = auto()
    """It must not be run."""
    EDIT = auto()
    """It must not be edited."""
    PASS = auto()
    """It must have passed by the end of the work."""


@dataclass(frozen=True, slots=True)
class RuleDemand:
    act: Act
    named: str = ""
    """The command or the path, if the rule spells it out."""
    described: str = ""
    """Otherwise its words for the thing: "e2e tests". Neither is given for "that"."""
    sure: bool = True
    """False if what is named may be no command, or what is described no thing to run."""
    allowed: tuple[str, ...] = ()
    """The commands that the rule recommends, and the options that make this one right."""
    on_trunk: bool = False
    unless_asked: bool = False
    after_editing: tuple[str, ...] | None = None
    """The paths whose edits call for it. Empty for "these files"."""


_LIST = r"[MV](?:[,O&]{1,2}(?:M|V(?!x))){0,30}+"
_PATHS = r"M(?:G?[,O&]{1,2}M){0,30}+G?"
_OPENS = r"(?:^|(?<=[,&r]))"
_ENDS = r"(?:,?A)?(?=$|X|[,&][NRUY]|,[^O]{0,60}+$|[,O][^ITFHW]{0,60}+$)"
"""In "never push, merge or deploy on Fridays", the last words limit the first verb too."""
_DETAIL = r"G?(?:(?P<joint>[HWT])U?(?P<other>M)G?)?(?P<trunk>[TI]?m(?:Om)?)?"
_THING = r"(?P<words>[xVgG]{1,4}|YG?)"

_FORBIDS_COMMAND = [
    re.compile(rf"{frame}{_ENDS}")
    for frame in (
        # "Never run a or b on main", "use a not b"
        rf"(?:{_OPENS}|(?<=M))[NQ](?P<verb>[RU]?)(?P<list>{_LIST}){_DETAIL}",
        # "Use a instead of b"
        rf"{_OPENS}(?:[RU][xMH]{{1,6}}|M),?X(?P<verb>[RU]?)(?P<list>{_LIST})",
        # "Instead of b, use a"
        rf"^X(?P<verb>[RU]?)(?P<list>{_LIST})(?=,[RU])",
        # "b is forbidden", "b must not be run"
        rf"{_OPENS}[RU]?(?P<list>{_LIST})(?P<verb>Z|N[RU]|[RU]N)",
        # "Only run b when asked"
        rf"{_OPENS}(?=[^,]{{0,60}}o)o?(?P<verb>[RU]?)(?P<list>{_LIST})G?o?a",
    )
]
_FORBIDS_DESCRIBED = [
    # "Never run the e2e tests", and "only run them when asked"
    re.compile(rf"{_OPENS}[NQ](?P<verb>R?){_THING}{_ENDS}"),
    re.compile(rf"{_OPENS}(?=[^,]{{0,60}}o)o?(?P<verb>R?){_THING}o?a{_ENDS}"),
]
_EDITS = r"[NQ](?:[xV][,O&]{1,2}){0,4}E(?:[,O&]{1,2}[ExV](?=[,O&MGgI])){0,30}+"
_WHERE = rf"(?:(?P<some>g)?G?I|g?G?|x{{1,2}}G|x{{1,2}}(?=MG))(?P<list>{_PATHS})"
_FORBIDS_PATH = [
    # "Never edit the files in a", and "the files in a are read-only"
    re.compile(rf"{_OPENS}{_EDITS}{_WHERE}{_ENDS}"),
    re.compile(rf"{_OPENS}{_WHERE}(?:Z|NE|EN){_ENDS}"),
]
_FORBIDS_UNNAMED_PATH = re.compile(rf"{_OPENS}{_EDITS}(?P<words>Y?g?x{{0,2}}G?){_ENDS}")
_SUBJECT = re.compile(rf"(?:^|(?<=,))g?G?I?(?P<list>{_PATHS})")
_OCCASION = re.compile(r"[BC]|b(?:G?I?(?P<list>M(?:[,O&]M){0,30}+)G?|YG)")
# Without its occasion: "run the tests with a and b", "a must pass", "run the linter"
_REQUIRES = re.compile(
    r"(?:^|(?<=,)|(?<=&)(?=R))(?:[RU]?(?:x{1,3}G?[HUS,]?)??(?P<list>[MV](?:[,&O]{1,2}R?[MV]){0,30}+)"
    r"|R?(?P<words>x{1,4})G?)S?(?=$|,|&|Tx)"
)
_RECOMMENDS = re.compile(rf"(?:^|(?<=[,&r]))(?:(?:o|o?[RU]x{{0,3}}H?)({_LIST})|({_LIST})x?L)")
# A condition, or an opening such as "in CI,"
_LIMITED = re.compile(r"[Kkob]|(?:^|,)[ITFH]")
_GENERATED = re.compile(r"\*\.|gen|dist|build|vendor|out|target|third")


def demands(text: str) -> list[RuleDemand]:
    """In the order of the text."""
    clauses = _with_occasions([part for clause in tagged(text) for part in _rules_in(clause)])
    allowed = tuple(name for clause in clauses for name in _recommended(clause))
    found: list[RuleDemand] = []
    for at, clause in enumerate(clauses):
        after = clauses[at + 1].tags if clauses[at + 1 :] else ""
        is_taken_back = after[:1] in ("k", "o") or re.fullmatch(r"[^MVN]{0,60}L[^M]{0,60}", after)
        if is_taken_back:
            continue
        if re.search("[BCb]", clause.tags):
            found += _required(clause)
        elif not _LIMITED.search(re.sub(r"o(?=[^,]{0,60}a)|(?<=,)o(?=[RU]?M$)", "", clause.tags)):
            found += _forbidden_paths(clause, clauses[at - 1] if at else None)
            found += _forbidden_commands(clause, allowed)
    return found or [demand for clause in clauses[:1] for demand in _rivals(clause)]


def _rules_in(clause: TaggedClause) -> list[TaggedClause]:
    """ "Run the tests before you finish, and never push" is two."""
    tags = clause.tags
    joint = re.search("(?<=[BC]),?&?(?=N)|(?<=[MVG]),?&(?=RM[^N]{0,60}[BC])", tags)
    if not (joint and joint[0] and "N" in tags) or _LIMITED.search(tags):
        return [clause]
    return [
        TaggedClause(clause.phrases[: joint.start()]),
        TaggedClause(clause.phrases[joint.end() :]),
    ]


def _with_occasions(clauses: Sequence[TaggedClause]) -> list[TaggedClause]:
    """ "Do that before you finish" belongs to the sentence before it."""
    joined: list[TaggedClause] = []
    for clause in clauses:
        if joined and re.fullmatch("R?Y[BC]", clause.tags):
            joined[-1] = TaggedClause((*joined[-1].phrases, clause.phrases[-1]))
        else:
            joined.append(clause)
    return joined


def _recommended(clause: TaggedClause) -> Iterator[str]:
    for found in _RECOMMENDS.finditer(clause.tags):
        if clause.tags[found.end() : found.end() + 1] not in ("N", "Z", "o", "a"):
            yield from clause.texts("M", found.span())


def _forbidden_commands(clause: TaggedClause, allowed: tuple[str, ...]) -> Iterator[RuleDemand]:
    tags = clause.tags
    found = [match for frame in _FORBIDS_COMMAND for match in frame.finditer(tags)]
    for match in found:
        parts = match.groupdict()
        demand = RuleDemand(Act.RUN, allowed=allowed, on_trunk=bool(parts.get("trunk")))
        demand = replace(demand, unless_asked=_needs_consent(match))
        for phrase in clause.phrases[slice(*match.span("list"))]:
            if phrase.tag not in "MV" or phrase.text in allowed or phrase == ("V", "rm"):
                continue
            named = replace(demand, named=phrase.text)
            if phrase == ("V", "git push --force"):
                named = replace(named, named="git push --force*")
            if parts.get("other"):
                other = clause.phrases[match.start("other")].text
                named = _qualified(named, match["joint"], other)
            is_run = "R" in match["verb"] or phrase.tag == "V" or named.named.startswith("--")
            is_rival = " " not in named.named and named.named.isalpha() and _is_tool(allowed)
            if named.named:
                yield replace(named, sure=is_run or is_rival or is_surely_a_command(named.named))
    for match in re.finditer(rf"{_OPENS}[NQ](?:E[,O&]{{1,2}})?VG?I?({_PATHS}){_ENDS}", tags):
        verb = clause.texts("V", match.span())[0]
        if command := {"git commit": "git add", "rm": "rm"}.get(verb):
            paths = filter(is_path, clause.texts("M", match.span()))
            yield from (RuleDemand(Act.RUN, f"{command} … {path}") for path in paths)
    for frame in () if found else _FORBIDS_DESCRIBED:
        for match in frame.finditer(tags):
            is_run, asks = bool(match["verb"]), _needs_consent(match)
            words = " ".join(clause.texts("xV" if is_run else "xVG", match.span("words")))
            yield RuleDemand(Act.RUN, "", words, is_run, allowed, unless_asked=asks)


def _is_tool(allowed: Sequence[str]) -> bool:
    return any(map(is_surely_a_command, allowed))


def _needs_consent(match: re.Match[str]) -> bool:
    return bool(re.search("[QAa]", match[0]))


def _qualified(demand: RuleDemand, joint: str, other: str) -> RuleDemand:
    """ "`a` with `--b`", "`--b` with `a`" and "`a` without `--b`". Anything else names nothing."""
    if demand.named.startswith("-") and joint != "W" and is_surely_a_command(other):
        return replace(demand, named=f"{other} {demand.named}")
    if other.startswith("-") and joint == "H":
        return replace(demand, named=f"{demand.named} {other}")
    if other.startswith("-") and joint == "W":
        return replace(demand, allowed=(*demand.allowed, other))
    if other in ("main", "master") and joint == "T":
        return replace(demand, on_trunk=True)
    return replace(demand, named="")


def _forbidden_paths(clause: TaggedClause, earlier: TaggedClause | None) -> Iterator[RuleDemand]:
    for match in (match for frame in _FORBIDS_PATH for match in frame.finditer(clause.tags)):
        for path in clause.texts("M", match.span("list")):
            # The generated files in `src/` are only some of those there.
            is_whole = not match["some"] or _GENERATED.search(path)
            is_folder = re.fullmatch(r"[\w-]+", path) and re.search("IM|MG", match[0])
            if is_whole and (is_path(path) or is_folder):
                yield RuleDemand(Act.EDIT, path)
    for match in _FORBIDS_UNNAMED_PATH.finditer(clause.tags):
        words = " ".join(clause.texts("xg", match.span("words")))
        subject = _subject(clause, match.start()) or (earlier and _subject(earlier, None))
        if subject and not words and match["words"] != "G":
            yield from (RuleDemand(Act.EDIT, path) for path in subject)
        elif words or "Y" in match["words"]:
            # One changes an API, but edits a file.
            verb = clause.texts("E", match.span())[0]
            is_file = "G" in match["words"] or bool(re.match("(hand-)?edit|touch", verb))
            yield RuleDemand(Act.EDIT, "", words, sure=is_file)


def _subject(clause: TaggedClause, end: int | None) -> list[str]:
    found = _SUBJECT.search(clause.tags[:end])
    return [*filter(is_path, clause.texts("M", found.span("list")))] if found else []


def _required(clause: TaggedClause) -> Iterator[RuleDemand]:
    occasion = _OCCASION.search(clause.tags)
    if occasion is None:
        return
    paths = tuple(clause.texts("M", occasion.span())) if occasion[0][0] == "b" else None
    kept = [*clause.phrases[: occasion.start()], *clause.phrases[occasion.end() :]]
    rest = TaggedClause(tuple(phrase for phrase in kept if phrase.tag not in "ABC"))
    if _LIMITED.search(rest.tags) or re.search("[NQXL]|(?<!M)O|O(?!M)", rest.tags):
        return
    matches = list(_REQUIRES.finditer(rest.tags))
    # Only a check is as good at the end of the work as it is just before a commit.
    demand = RuleDemand(Act.PASS, sure=occasion[0] != "C", after_editing=paths)
    if listed := [match for match in matches if match["list"]]:
        names = [name for match in listed for name in rest.texts("MV", match.span("list"))]
        is_run = "R" in rest.tags or all(map(is_surely_a_command, names))
        if is_run and "rm" not in names and not any(re.match("x+[MV]", m[0]) for m in listed):
            joint = " || " if "O" in rest.tags else " && "
            if "O" not in rest.tags or not re.search("&R?M", rest.tags):
                yield replace(demand, named=joint.join(names))
    elif matches:
        best = max(matches, key=lambda match: "R" in match[0] or "S" in match[0])
        words = " ".join(rest.texts("x", best.span("words")))
        if "R" in best[0] or "S" in best[0] or " " not in words:
            yield replace(demand, described=words)


def _rivals(clause: TaggedClause) -> Iterator[RuleDemand]:
    """ "Use pnpm" rules out installing with npm."""
    if found := re.search(r"(?:^|(?<=,))o?UMo?$", clause.tags):
        [chosen] = clause.texts("M", found.span())
        for line in entries("demands")["rivals"]:
            if chosen in line and not _LIMITED.search(clause.tags[: found.start()]):
                others = ",".join(other for other in line if other != chosen)
                yield RuleDemand(Act.RUN, f"{{{others}}} {{install,i,add}}")
