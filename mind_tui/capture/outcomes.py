"""How a task ended, and how that is known. A program's result outranks the client's word."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from mind_tui.domain.work import Basis, Outcome, Role, StoredEvent
from mind_tui.shell.commands import Purpose, Step, main_step, results, steps, trusted_exit_code
from mind_tui.shell.programs import operands

_OPENING = 300
_COULD_NOT_START = (126, 127)
_INTERRUPTED = (130, 141, 143)
_TIMED_OUT = 124
_TROUBLE = re.compile(r"error|(?<!\b0 )fail|panic|fatal|exception", re.I)
_PREPARATION = (Purpose.SHELL, Purpose.EDIT, Purpose.VCS, Purpose.INSTALL)
_SEARCHES = ("grep", "egrep", "fgrep", "rg", "ag", "pgrep", "which", "lsof", "ls")
_PACKAGE_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_PLACE_FLAGS = ("-C", "--prefix", "--cwd", "--dir", "--directory", "--workspace")

# The long patterns are compiled on first use: most hooks judge a task that has no report yet.
_WRITE = r"\b(?:write|add|create|give me|start with|need|want)\b"
_TEST = r"\b(?:test(?: case)?|spec|repro)s?\b"
_MUST_FAIL = r"(?:should|must|will|ha(?:s|ve) to|(?:is |are )?expected to) (?:\w+ )?fail\b"
_WANTED = (
    rf"{_WRITE} (?:(?!the )\w+ ){{0,2}}(?:failing|red) (?:\w+ )?{_TEST}"
    rf"|{_WRITE}[^.\n]{{0,40}}?{_TEST}\W+(?:that|which|to) (?:\w+ )?(?:fails?|reproduces?)\b"
    rf"|{_TEST}\W+(?:that |which )?{_MUST_FAIL}"
    rf"|{_TEST}.{{0,200}}?\b(?:it|they) {_MUST_FAIL}\W*(?:$|(?:right |for )?now|first|until|today)"
    rf"|\breproduce\b[^.\n]{{0,60}}?\b(?:with|in|as) an? (?:\w+ )?{_TEST}"
)
_REPAIR = re.compile(
    r"(?:\b(?:then|and|now)|[.,;\n]) ?(?:please )?"
    r"(?:fix|implement|make (?:\w+ ){1,2}(?:pass|green))\b"
)


_CODE = re.compile(r"```.*?(?:```|\Z)", re.S)
_SENTENCE = re.compile(r"[^.!?\n。]++(?:\.(?=\w)[^.!?\n。]++)*+[.!?。]?")
_COULD_NOT = r"could ?n[o']t|can ?not|can't|unable to|not able to|n't able to|did ?n[o']t"
_MANAGE = r" (?:\w+ )?(?:fix|get|make|resolve|finish|complete|solve|work|pass|help|reproduce)\b"
# Of the client or its attempt. Further into a sentence, or as "failed to", it describes code.
_GAVE_UP = (
    rf"\b(?:i|we|my)\b.{{0,120}}?(?:{_COULD_NOT}){_MANAGE}|\b(?:i|we) (?:\w+ )?failed to{_MANAGE}"
    rf"|^\W*+(?:[\w']+,? ){{0,3}}\w{{0,4}}(?:{_COULD_NOT}){_MANAGE}"
    r"|\bnot (?:yet )?(?:fixed|resolved)\b|\bi (?:gave|give) up\b"
)
_BY_DESIGN = r"(?! (?:gracefully|safely|cleanly|fast|closed|open)\b)"
_STILL_FAILS = (
    rf"\bstill (?:\w+ )?(?:fail\w*+{_BY_DESIGN}|broken|red\b|crash)"
    r"|^\W*(?!no )(?:\w+ ){0,4}(?:tests?|build|checks?) (?:(?:is|are) failing|fails?|failed)\W*$"
)
# In the present: "the test failed because" and "the failing test" tell of what was then fixed.
_FAILS = (
    rf"\bfails?\b{_BY_DESIGN}"
    r"|(?:\b(?:is|are|remains?|keeps?)|'s|'re) (?:\w+ )?(?:failing|red|broken)\b"
    r"|\bstill failing\b|\bfail(?:ed|ing),? as (?:expected|intended)|\b[1-9]\d* failed\b"
    r"|\b(?:remaining|pre-?existing|unrelated|expected) (?:\w+ )?(?:failures?|errors?)\b"
    r"|\b(?:failures?|errors?) (?:\S+ ){0,4}?(?:is|are) (?:pre-?existing|unrelated|expected)\b"
)
_CALLED = {
    Purpose.TEST: r"test|\bspecs?\b|\bsuite|\d failed",
    Purpose.BUILD: r"build|compil",
    Purpose.LINT: r"lint|check",
}
_ANY_COMMAND = r"^\W*(?:it|they|both)\b|\b(?:command|script|ci)\b"
_SUPPOSED = re.compile(r"\b(?:if|unless|whether|when|in case|would|might|no longer)\b")
_CONTRAST = re.compile(r"; |\b(?:but|though|although|however|while)\b")
_MENDED = re.compile(r"\b(?:fixed|resolved|no)\b")
_TESTS_PASS = (
    r"\b(?:tests?|specs?|suite)\b[^,;]{0,50}?\b(?:pass(?:es|ed|ing)?|green|succeed\w*)\b"
    r"|\bpass(?:es|ed|ing) (?:all |the )*tests\b|\b[1-9]\d* passed\b"
    r"|\btestes? passa\w*|\bpruebas pasan|测试.{0,6}通过|テスト.{0,8}(?:成功|通り|パス)|тесты прох"
)
_SUCCESS = (
    r"^\W*(?:all )?(?:done|fixed|finished|resolved|complete|completed|implemented|added|updated"
    r"|removed|renamed|created|deployed|refactored|replaced|moved|changed|success|all set)\b"
    r"|\b(?:i|we)(?:'ve| have)? (?:\w+ly |now |also |just )?(?:fixed|resolved|solved|implemented"
    r"|added|updated|removed|renamed|created|completed|finished|refactored|corrected|deployed)\b"
    r"|(?:\b(?:is|are|been|was|were|all)|'s) (?:now |all |\w+ly )?(?:fixed|resolved|solved|done"
    r"|complete|completed|working|green|passing|implemented|successful)\b"
    r"|\b(?:that|this) (?:fixed|fixes|resolved|resolves|solved)\b|\bsuccessfully\b"
    r"|\b(?:build|lint\w*|checks?|ci|everything|all|it|now)\b (?:\w+ ){0,2}"
    r"(?:pass(?:es|ed|ing)?|succeed\w*|works|compiles)\b|\b(?:works|passes) now\b"
    r"|\b(?:corrigid[oa]|concluíd[oa]|arreglad[oa]|corrigé|behoben|исправлено)\b"
    r"|已(?:修复|完成)|修正しました|完了しました"
)
_UNASSERTED = (
    r"\b(?:let me|let's|i'll|i will|if|once|until|whether|would|might|make sure|to (?:see|verify"
    r"|confirm|check|ensure|make|get)|needs? to|not|never|none|no tests)\b|n't\b"
)


@dataclass(frozen=True, slots=True)
class OutcomeFinding:
    outcome: Outcome
    basis: Basis
    proof: int | None
    report: str


@dataclass(frozen=True, slots=True)
class _Run:
    event: int
    line: str
    step: Step
    exit_code: int


def judge(events: Sequence[StoredEvent]) -> OutcomeFinding:
    report = _report(events)
    # Deep in an answer to a question, "was created" is about the code, not about work done.
    answered_only = not any(event.files or event.command for event in events)
    opening_only = answered_only and not claims_tests_pass(report)
    claim = claimed_outcome(report[:_OPENING] if opening_only else report)
    failures, success = _evidence(events)
    if wanted := _asked_for(failures, events, report):
        # They may have failed for the wrong reason, so they prove no success either.
        failures, success = [each for each in failures if each not in wanted], None
        if tells_of_failure(report, wanted[-1].step) and not gives_up(report):
            claim = Outcome.SUCCESS
    if failures:
        untold = [each for each in failures if not tells_of_failure(report, each.step)]
        if untold and claim is Outcome.SUCCESS:
            return OutcomeFinding(Outcome.FAILURE, Basis.CONTRADICTED, untold[-1].event, report)
        return OutcomeFinding(Outcome.FAILURE, Basis.OBSERVED, failures[-1].event, report)
    if success and claim is not Outcome.FAILURE:
        # A clean lint says nothing about the tests.
        beside_the_point = success.step.purpose in (Purpose.BUILD, Purpose.LINT)
        if not (beside_the_point and claims_tests_pass(report)):
            return OutcomeFinding(Outcome.SUCCESS, Basis.OBSERVED, success.event, report)
    basis = Basis.NONE if claim is Outcome.UNKNOWN else Basis.SELF_REPORTED
    return OutcomeFinding(claim, basis, None, report)


def edits_code(events: Sequence[StoredEvent]) -> bool:
    return None in _runs_and_edits(events)


def _report(events: Sequence[StoredEvent]) -> str:
    """The last claim made since the work stopped, else the last words."""
    last_words = ""
    for event in reversed(events):
        if event.role is Role.AGENT and not event.tool:
            if claimed_outcome(event.text) is not Outcome.UNKNOWN:
                return event.text
            last_words = last_words or event.text
        elif event.files or (last_words and event.command):
            break
    return last_words


def _asked_for(failures: Sequence[_Run], events: Sequence[StoredEvent], report: str) -> list[_Run]:
    """The failed tests that the person wanted, unless the client says only that tests pass."""
    tests = [
        run
        for run in failures
        if run.step.purpose is Purpose.TEST
        and run.exit_code not in _COULD_NOT_START
        and (tells_of_failure(report, run.step) or not claims_tests_pass(report))
    ]
    if not tests:
        return []

    said = "\n".join(event.text for event in events if event.role is Role.HUMAN)
    return tests if asks_for_failing_test(said) else []


def _evidence(events: Sequence[StoredEvent]) -> tuple[list[_Run], _Run | None]:
    """Since the last edit: the failures that still stand, and the most telling pass."""
    failures: list[_Run] = []
    success: _Run | None = None
    failed_before: set[str] = set()
    for run in _runs_and_edits(events):
        if run is None:
            failures, success = [], None
            continue
        if run.exit_code:
            failures.append(run)
            failed_before.add(run.step.key)
            continue
        failures = [failure for failure in failures if not _makes_good(run, failure)]
        repaired = run.step.purpose is Purpose.OTHER and run.step.key in failed_before
        if run.step.purpose is Purpose.TEST or repaired:
            success = run
        elif run.step.purpose.verifies:
            success = success or run
    return failures, success


def _runs_and_edits(events: Sequence[StoredEvent]) -> Iterator[_Run | None]:
    """In order, with None for an edit. What runs while the work is stashed tests other code."""
    stashed = False
    for event in events:
        if event.files:
            stashed = False
            yield None
        run = _run(event)
        for step in _heads(event.command or ""):
            if step.key == "git stash":
                stashed = _stashed_after(step, stashed)
            elif step.changes_code and not event.exit_code:
                stashed = False
                yield None
            if run and step == run.step and not stashed:
                yield run


def _heads(line: str) -> list[Step]:
    """Without what a check's output is piped into: `pytest | tee log` edits no code."""
    found = steps(line)
    return [
        step
        for at, step in enumerate(found)
        if not (at and found[at - 1].then == "|" and found[at - 1].purpose.verifies)
    ]


def _stashed_after(stash: Step, before: bool) -> bool:
    verb = "".join(operands(stash.core)[1:2])
    return before if verb in ("list", "show", "drop", "clear") else verb not in ("pop", "apply")


def _run(event: StoredEvent) -> _Run | None:
    if not event.command or event.exit_code is None or event.exit_code in _INTERRUPTED:
        return None
    step = main_step(event.command)
    code = trusted_exit_code(event.command, event.exit_code, event.text)
    if step is None or code is None or (step.only_asks and not step.purpose.verifies):
        return None
    run = _Run(event.number, event.command, step, code)
    return None if code and _is_no_fault(run, event.text) else run


def _is_no_fault(failed: _Run, output: str) -> bool:
    """The exit code has another likely cause, and the output names no trouble."""
    from mind_tui.shell.runner_output import ran_no_tests  # most hooks are spared its patterns

    stopped = failed.exit_code == _TIMED_OUT and not failed.step.purpose.verifies
    # In `make && grep -c TODO log` the search may be what came up empty.
    searched = any(shown and step.program in _SEARCHES for step, shown in results(failed.line, 0))
    return (stopped or searched or ran_no_tests(output)) and not _TROUBLE.search(output)


def _makes_good(passed: _Run, failed: _Run) -> bool:
    """Whether a later pass answers a failure. A narrower run of the same tests does not."""
    before = failed.step
    if failed.exit_code in _COULD_NOT_START or before.purpose in _PREPARATION:
        return passed.step.purpose is before.purpose or passed.step.purpose.verifies
    return any(
        _task(step) == _task(before)
        and (_targets(step) <= _targets(before) or _is_whole(step))
        and not _elsewhere(step, before)
        for step in steps(passed.line)
    )


def _elsewhere(one: Step, other: Step) -> bool:
    """Both say where they ran, and differ. A line that does not say runs where the last one did."""
    places = [posixpath.basename(_place(step).rstrip("/")) for step in (one, other)]
    return all(places) and places[0] != places[1]


def _place(step: Step) -> str:
    words = [part for word in step.words for part in word.split("=", 1)]
    return next((value for flag, value in pairwise(words) if flag in _PLACE_FLAGS), step.folder)


def _task(step: Step) -> str:
    return step.key.partition(" ")[2] if step.program in _PACKAGE_RUNNERS else step.key


def _targets(step: Step) -> set[str]:
    named = {word for word in step.core[1:] if not word.startswith("-") and not word.isdigit()}
    return named - {"run", *step.key.split()} if step.purpose is Purpose.TEST else set()


def _is_whole(step: Step) -> bool:
    return _targets(step) <= {".", "./...", "tests", "tests/", "test", "test/"}


def asks_for_failing_test(request: str) -> bool:
    text = request.lower()
    wanted = re.search(_WANTED, text, re.M)
    return wanted is not None and not _REPAIR.search(text, wanted.start())


def claimed_outcome(report: str) -> Outcome:
    return _claims(report)[0]


def claims_tests_pass(report: str) -> bool:
    return _claims(report)[1]


def gives_up(report: str) -> bool:
    return any(_states(_GAVE_UP, sentence) for sentence in _statements(report))


def tells_of_failure(report: str, step: Step) -> bool:
    """Whether it says that this command fails, by its name or by what it is for."""
    own = (rf"(?<!\w){re.escape(word)}(?!\w)" for word in step.key.split())
    named = re.compile("|".join((*own, _CALLED.get(step.purpose, _ANY_COMMAND), _ANY_COMMAND)))
    return any(
        (found := _states(_FAILS, clause))
        and named.search(clause)
        and not re.search(_UNASSERTED, before := _clause(clause, found))
        and not _MENDED.search(before)
        for sentence in _statements(report)
        for clause in _CONTRAST.split(sentence)
    )


@lru_cache(maxsize=64)
def _claims(report: str) -> tuple[Outcome, bool]:
    succeeded = tests_pass = False
    for sentence in _statements(report):
        if _states(_GAVE_UP, sentence) or _states(_STILL_FAILS, sentence):
            return Outcome.FAILURE, False
        tests = re.search(_TESTS_PASS, sentence)
        claim = tests or re.search(_SUCCESS, sentence)
        if claim and not re.search(_UNASSERTED, _clause(sentence, claim)):
            succeeded, tests_pass = True, tests_pass or bool(tests)
    return Outcome.SUCCESS if succeeded else Outcome.UNKNOWN, tests_pass


def _statements(report: str) -> Iterator[str]:
    prose = _CODE.sub("\n", report).lower().replace("’", "'").replace("**", "")
    return (sentence for sentence in _SENTENCE.findall(prose) if not sentence.endswith("?"))


def _states(pattern: str, sentence: str) -> re.Match[str] | None:
    found = re.search(pattern, sentence)
    return found if found and not _SUPPOSED.search(_clause(sentence, found)) else None


def _clause(sentence: str, found: re.Match[str]) -> str:
    """As far as the end of what was found."""
    return re.split(r"[,;:—] ", sentence[: found.end()])[-1]
