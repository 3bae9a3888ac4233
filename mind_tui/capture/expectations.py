"""Whether a request is for a test that fails, with the repair left for later."""

import re

_WRITE = r"\b(?:write|add|create|give me|start with|need|want)\b"
_TEST = r"\b(?:test(?: case)?|spec|repro)s?\b"
_MUST_FAIL = r"(?:should|must|will|ha(?:s|ve) to|(?:is |are )?expected to) (?:\w+ )?fail\b"
_WANTED = re.compile(
    rf"{_WRITE} (?:(?!the )\w+ ){{0,2}}(?:failing|red) (?:\w+ )?{_TEST}"
    rf"|{_WRITE}[^.\n]{{0,40}}?{_TEST}\W+(?:that|which|to) (?:\w+ )?(?:fails?|reproduces?)\b"
    rf"|{_TEST}\W+(?:that |which )?{_MUST_FAIL}"
    rf"|{_TEST}.{{0,200}}?\b(?:it|they) {_MUST_FAIL}\W*(?:$|(?:right |for )?now|first|until|today)"
    rf"|\breproduce\b[^.\n]{{0,60}}?\b(?:with|in|as) an? (?:\w+ )?{_TEST}",
    re.M,
)
_REPAIR = re.compile(
    r"(?:\b(?:then|and|now)|[.,;\n]) ?(?:please )?"
    r"(?:fix|implement|make (?:\w+ ){1,2}(?:pass|green))\b"
)


def asks_for_failing_test(request: str) -> bool:
    text = request.lower()
    wanted = _WANTED.search(text)
    return wanted is not None and not _REPAIR.search(text, wanted.start())
