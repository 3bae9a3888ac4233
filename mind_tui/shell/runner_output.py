"""Reads from a test runner's output whether any test ran, and how they did."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

_NAMES = {
    "passed": "pass|passed|passing|xfailed|xpassed|succeeded|successful",
    "failed": "fail|failed|failing|failures?",
    "idle": "skip|skips|skipped|pending|ignored|todo|excluded|disabled|incomplete|deselected",
    "total": "total|tests run|tests?|examples?|specs?|runs|scenarios?",
}
_NAME = "|".join(f"(?P<{sort}>{names})" for sort, names in _NAMES.items())
_COUNT = r"(?P<count>\d{1,9})"
_NAME_FIRST = re.compile(rf"\b(?:{_NAME})(?: ?[:=] *|(?= \d+$) ){_COUNT}(?![\w.]\w| [a-z])")
_COUNT_FIRST = re.compile(rf"(?<![\w.:=/-]){_COUNT} (?:tests? )?(?:{_NAME})\b")
# These count files, or tests before any is skipped.
_NO_SUMMARY = re.compile(
    r"\W*(?:test suites|test files|snapshots|tasks|running|starting|collect\w+|tests \d+$)\b"
    r"|.*\btest files? matched"
)
_SECOND_LINE = re.compile(r"(?<=\ds)\s+(?=ok \()")  # of unittest's summary
_NONE = re.compile(
    r"\bno tests?(?: files?)? (?:(?:were|was|is) )?(?:found|ran|to run|executed|match|available)"
    r"|\[no test files\]|\btests are skipped\b|^1\.\.0\b|:\w*test (?:no-source|skipped)$"
    r"|^ok \d+ .*# skip"
)
_ONE_PASSED = re.compile(
    r"^--- pass:|\.\.\. ok$|(?<!\S)(?>\S*?::)\S++ passed\b|^ok \d+ (?!.*# skip)"
)
_PART_PASSED = re.compile(
    r"ok\s+\S+\s+(?:\(cached\)|[\d.]+s)|> task \S*:\w*test(?: up-to-date| from-cache)?$"
)
_PART_FAILED = re.compile(r"^(?:FAIL\b|panic: )", re.M)
_LONGEST_LINE = 300
_FAILING = re.compile(
    r"^[^\S\n]*+(?:--- FAIL:|FAILED|FAIL:?|ERROR:?) +([\w./:-]{3,100})(?:\[\S*\])?(?= \(| - |\s*$)"
    r"|^test ([\w:]{3,100}) \.\.\. FAILED",
    re.M | re.A,
)
_TEST_NAME = re.compile(r"(?i:test|spec)s?[_./A-Z]|[_.](?:test|spec)|::")


class Tally(NamedTuple):
    passed: int
    failed: int
    failing: tuple[str, ...]
    """Only names that are identifiers: a test's title is prose."""


def tally(output: str) -> Tally:
    """By the last summary. With several, as from several packages, the last that has a failure."""
    lines = (line.strip()[:_LONGEST_LINE] for line in output.lower().splitlines())
    found = [_counts(line) for line in lines if not _NO_SUMMARY.match(line)]
    summaries = [counts for counts in found if counts["passed"] or counts["failed"]]
    last = ([each for each in summaries if each["failed"]] or summaries or [Counter()])[-1]
    names = ("".join(groups) for groups in _FAILING.findall(output))
    failing = tuple(dict.fromkeys(filter(_TEST_NAME.search, names)))
    return Tally(last["passed"], last["failed"], failing)


def shows_outcome(output: str) -> bool | None:
    """Whether the tests that it shows passed, by a summary or else one by one, as in Go."""
    counted = tally(output)
    if counted.failed or counted.failing or _PART_FAILED.search(output):
        return False
    lines = (line.strip()[:_LONGEST_LINE] for line in output.lower().splitlines())
    passes = any(_PART_PASSED.match(line) or _ONE_PASSED.search(line) for line in lines)
    return bool(counted.passed or passes) or None


@lru_cache(maxsize=64)
def ran_no_tests(output: str) -> bool:
    """It says that none ran or that all were skipped, and nowhere that one ran.

    Each package or module has its own summary. Output without any says nothing either way.
    """
    text = _SECOND_LINE.sub(" ", output.lower())
    # Go calls a package "ok" though every test in it was skipped, which only -v shows.
    itemised = none = "--- skip:" in text
    for whole in text.splitlines():
        line = whole.strip()[:_LONGEST_LINE]
        if _ONE_PASSED.search(line):
            return False
        ran = 0 if _NONE.search(line) else _ran(line)
        if ran or (ran is None and not itemised and _PART_PASSED.match(line)):
            return False
        none = none or ran == 0
    return none


def _counts(line: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for found in (*_NAME_FIRST.finditer(line), *_COUNT_FIRST.finditer(line)):
        counts[next(sort for sort in _NAMES if found[sort])] += int(found["count"])
    return counts


def _ran(line: str) -> int | None:
    """How many ran, if the line is a summary: `3 passed, 1 skipped`, `Tests run: 4, Skipped: 4`."""
    if _NO_SUMMARY.match(line):
        return None
    counts = _counts(line)
    if "passed" in counts:
        return counts["passed"] + counts["failed"]
    if "total" in counts:
        if len(counts) == 1 and not line.startswith(("ran ", "ok ")):
            return None  # any log may speak of "2 tests"
        return max(0, counts["total"] - counts["idle"])
    # "0 failures" and "0 skipped" are true of any good run.
    return counts["failed"] if counts.total() else None
