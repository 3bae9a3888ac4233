"""What a client's closing words claim about its own work."""

import re
from collections.abc import Iterator
from functools import lru_cache

from mind_tui.domain.work import Outcome
from mind_tui.shell.commands import Purpose, Step

_CODE = re.compile(r"```.*?(?:```|\Z)", re.S)
_SENTENCE = re.compile(r"[^.!?\n。]++(?:\.(?=\w)[^.!?\n。]++)*+[.!?。]?")
_COULD_NOT = r"could ?n[o']t|can ?not|can't|unable to|not able to|n't able to|did ?n[o']t"
_MANAGE = r" (?:\w+ )?(?:fix|get|make|resolve|finish|complete|solve|work|pass|help|reproduce)\b"
# Of the client or its attempt. Further into a sentence, or as "failed to", it describes code.
_GAVE_UP = re.compile(
    rf"\b(?:i|we|my)\b.{{0,120}}?(?:{_COULD_NOT}){_MANAGE}|\b(?:i|we) (?:\w+ )?failed to{_MANAGE}"
    rf"|^\W*+(?:[\w']+,? ){{0,3}}\w{{0,4}}(?:{_COULD_NOT}){_MANAGE}"
    r"|\bnot (?:yet )?(?:fixed|resolved)\b|\bi (?:gave|give) up\b"
)
_BY_DESIGN = r"(?! (?:gracefully|safely|cleanly|fast|closed|open)\b)"
_STILL_FAILS = re.compile(
    rf"\bstill (?:\w+ )?(?:fail\w*+{_BY_DESIGN}|broken|red\b|crash)"
    r"|^\W*(?!no )(?:\w+ ){0,4}(?:tests?|build|checks?) (?:(?:is|are) failing|fails?|failed)\W*$"
)
# In the present: "the test failed because" and "the failing test" tell of what was then fixed.
_FAILS = re.compile(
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
_TESTS_PASS = re.compile(
    r"\b(?:tests?|specs?|suite)\b[^,;]{0,50}?\b(?:pass(?:es|ed|ing)?|green|succeed\w*)\b"
    r"|\bpass(?:es|ed|ing) (?:all |the )*tests\b|\b[1-9]\d* passed\b"
    r"|\btestes? passa\w*|\bpruebas pasan|测试.{0,6}通过|テスト.{0,8}(?:成功|通り|パス)|тесты прох"
)
_SUCCESS = re.compile(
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
_UNASSERTED = re.compile(
    r"\b(?:let me|let's|i'll|i will|if|once|until|whether|would|might|make sure|to (?:see|verify"
    r"|confirm|check|ensure|make|get)|needs? to|not|never|none|no tests)\b|n't\b"
)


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
        and not _UNASSERTED.search(before := _clause(clause, found))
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
        tests = _TESTS_PASS.search(sentence)
        claim = tests or _SUCCESS.search(sentence)
        if claim and not _UNASSERTED.search(_clause(sentence, claim)):
            succeeded, tests_pass = True, tests_pass or bool(tests)
    return Outcome.SUCCESS if succeeded else Outcome.UNKNOWN, tests_pass


def _statements(report: str) -> Iterator[str]:
    prose = _CODE.sub("\n", report).lower().replace("’", "'").replace("**", "")
    return (sentence for sentence in _SENTENCE.findall(prose) if not sentence.endswith("?"))


def _states(pattern: re.Pattern[str], sentence: str) -> re.Match[str] | None:
    found = pattern.search(sentence)
    return found if found and not _SUPPOSED.search(_clause(sentence, found)) else None


def _clause(sentence: str, found: re.Match[str]) -> str:
    """As far as the end of what was found."""
    return re.split(r"[,;:—] ", sentence[: found.end()])[-1]
