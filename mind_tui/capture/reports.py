"""What a client's closing words claim about its own work."""

import re
from functools import lru_cache

from mind_tui.domain.work import Outcome

_CODE = re.compile(r"```.*?(?:```|\Z)", re.S)
_SENTENCE = re.compile(r"[^.!?\n。]++(?:\.(?=\w)[^.!?\n。]++)*+[.!?。]?")
_ADMISSION = re.compile(
    r"\b(?:could ?n[o']t|can ?not|can't|unable to|not able to|n't able to|failed to|did ?n[o']t)"
    r" (?:\w+ )?(?:fix|get|make|resolve|finish|complete|solve|work|pass|help)\b"
    r"|\bstill (?:\w+ )?(?:fail|broken|red\b|crash)|\bnot (?:yet )?(?:fixed|resolved)\b"
    r"|^\W*(?:\w+ ){0,4}(?:tests?|build|checks?) (?:(?:is|are) failing|fails?|failed)\W*$"
    r"|\bi (?:gave|give) up\b"
)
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


@lru_cache(maxsize=64)
def _claims(report: str) -> tuple[Outcome, bool]:
    prose = _CODE.sub("\n", report).lower().replace("’", "'").replace("**", "")
    succeeded = tests_pass = False
    for sentence in _SENTENCE.findall(prose):
        if sentence.endswith("?"):
            continue
        if _ADMISSION.search(sentence):
            return Outcome.FAILURE, False
        tests = _TESTS_PASS.search(sentence)
        claim = tests or _SUCCESS.search(sentence)
        if claim:
            clause = re.split(r"[,;:—] ", sentence[: claim.end()])[-1]
            if not _UNASSERTED.search(clause):
                succeeded, tests_pass = True, tests_pass or bool(tests)
    return Outcome.SUCCESS if succeeded else Outcome.UNKNOWN, tests_pass
