"""Reads from a test runner's output whether any test ran."""

import re
from collections import Counter
from functools import lru_cache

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
_ONE_PASSED = re.compile(r"^--- pass:|\.\.\. ok$|::\S+ passed\b|^ok \d+ (?!.*# skip)")
_PART_PASSED = re.compile(
    r"ok\s+\S+\s+(?:\(cached\)|[\d.]+s)|> task \S*:\w*test(?: up-to-date| from-cache)?$"
)
_LONGEST_LINE = 300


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


def _ran(line: str) -> int | None:
    """How many ran, if the line is a summary: `3 passed, 1 skipped`, `Tests run: 4, Skipped: 4`."""
    if _NO_SUMMARY.match(line):
        return None
    counts: Counter[str] = Counter()
    for found in (*_NAME_FIRST.finditer(line), *_COUNT_FIRST.finditer(line)):
        counts[next(sort for sort in _NAMES if found[sort])] += int(found["count"])
    if "passed" in counts:
        return counts["passed"] + counts["failed"]
    if "total" in counts:
        if len(counts) == 1 and not line.startswith(("ran ", "ok ")):
            return None  # any log may speak of "2 tests"
        return max(0, counts["total"] - counts["idle"])
    # "0 failures" and "0 skipped" are true of any good run.
    return counts["failed"] if counts.total() else None
