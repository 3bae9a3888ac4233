"""The named rules in a linter's or type checker's output, read by the shape of its lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_MAX_LINE = 400
_LOOK_AHEAD = 16
_NAME = r"(?P<rule>@?[A-Za-z][\w@/.:-]{1,60})"
_CODE = r"(?P<rule>[A-Z]{1,6}\d{2,5}|[A-Z]\w{1,30}(?:/[A-Z]\w{1,60}){1,2})"

_TASK_PREFIX = re.compile(r"^(?:\[[\w:.@/-]{1,60}\] |[\w@/.-]{1,60}:[a-z][\w:-]{0,30}: )")
_PLACE = re.compile(
    r"\s{0,8}(?:(?:[A-Z]:)?[^\s:(]+\.\w+(?::\d+(?::\d+)?|\(\d+(?:,\d+)+\)) ?[:-]?|\d+:\d+)\s+"
)
_TEST_LOG = re.compile(r"\s+\S+:\d+: ")
_SEVERITY = re.compile(
    r"(?:[Ee]rror|[Ww]arning|[CWEFR](?=:))(?::\s|\s\s|\s(?=[A-Z]+\d))\s*(?:\[Correct\w+\] )?"
)
_SHAPES = [
    re.compile(shape).fullmatch
    for shape in (
        rf"(?:[A-Z]\d+: )?(?P<said>.*\S) \({_NAME}\)",  # golangci-lint, pylint, pyright
        rf"{_CODE}:? (?:\[\*\] )?(?P<said>.+?)(?: \[\S+proj\])?",  # ruff, tsc, dotnet, rubocop
        rf"(?P<said>[^:].*\S)  ?\[(?:-W)?{_NAME}\]",  # mypy, gcc, clang-tidy
        rf"(?P<said>.*\S)\s\s+{_NAME}",  # eslint
    )
]
_SUB_RULE = re.compile(r"([a-z]+(?:[A-Z-][a-z]+)+): (.+)")
_HEADLINE = re.compile(
    rf"(?:(?:error|warning)(?:\[{_NAME}\])?:|(?P<code>[A-Z]+\d+)(?: \[\*\])?) (.+)"
)
_LINT_NAME = re.compile(r"index\.html#(\w+)|`(?:-[DW] |#\[(?:warn|deny)\()(?:clippy::)?([\w-]+)")
_UNDERLINED = re.compile(rf"\s*\^[-^]* {_CODE}(?: \(\w+\))?: (?P<said>.+)")  # shellcheck
_BANNER = re.compile(r"(?P<rule>lint/\w+/\w+) ")  # biome
# Code that is unfinished, which any client writes in any project, as opposed to code that works
# and that this project still turns down.
_UNFINISHED = re.compile(
    r"typecheck|compile|unused|(?:invalid-)?syntax(?:-error)?|Lint/Syntax|E999|F82\d|no-undef"
    r"|E\d{4}|CS\d+"
    r"|TS(?:1(?!484|205|8)\d+|2(?!532|835|834|379|375)\d+)|MSB\d+|undefined-variable|no-member"
    r"|(?:name|attr)-defined|(?:arg|call|return)-(?:type|arg|value|overload)|assignment|operator"
    r"|index|misc|import-not-found|unresolved-\w+|report(?:Undefined|Attribute|Argument|Call)\w+"
)


@dataclass(frozen=True, slots=True)
class Diagnostic:
    rule: str
    said: str
    code: str = ""
    """The line that it points at, where the output shows that."""


def diagnostics(output: str) -> list[Diagnostic]:
    lines = [_TASK_PREFIX.sub("", line[:_MAX_LINE]).rstrip() for line in output.splitlines()]
    found = (
        one
        for at, line in enumerate(lines)
        for one in _read(line, lines[at + 1 : at + _LOOK_AHEAD])
    )
    return [one for one in found if not _UNFINISHED.fullmatch(one.rule)]


def stopped_early(output: str) -> bool:
    """A linter that cannot compile the code has not checked its rules."""
    return "(typecheck)" in output or "could not compile" in output


def _read(line: str, below: Sequence[str]) -> Iterator[Diagnostic]:
    if (place := _PLACE.match(line)) and not _TEST_LOG.match(line):
        yield from _after_a_place(line[place.end() :], below)
    elif below and below[0].lstrip().startswith("--> "):
        if (head := _HEADLINE.fullmatch(line)) and (
            rule := head["rule"] or head["code"] or _named_below(below)
        ):
            yield Diagnostic(rule, head[3])
    elif underlined := _UNDERLINED.fullmatch(line):
        yield Diagnostic(underlined["rule"], underlined["said"])


def _after_a_place(rest: str, below: Sequence[str]) -> Iterator[Diagnostic]:
    if banner := _BANNER.match(rest):
        yield Diagnostic(banner["rule"], next(filter(None, below), "").strip(" ×✖!⚠"))
        return
    if severity := _SEVERITY.match(rest):
        rest = rest[severity.end() :]
    if rest.startswith("note: ") or not (
        found := next(filter(None, (shape(rest) for shape in _SHAPES)), None)
    ):
        return
    rule, said = found["rule"], found["said"]
    if inner := _SUB_RULE.fullmatch(said):
        rule, said = f"{rule} {inner[1]}", inner[2]
    pointed_at = len(below) > 1 and set(below[1].strip()) == {"^"}
    yield Diagnostic(rule, said, below[0].strip() if pointed_at else "")


def _named_below(below: Sequence[str]) -> str:
    for line in below:
        if not line or _HEADLINE.match(line):
            break
        if named := _LINT_NAME.search(line):
            return (named[1] or named[2]).replace("-", "_")
    return ""
