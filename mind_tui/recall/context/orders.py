"""Whether a sentence tells its reader what to do.

A client's report is an account of the past. An order in it is at best the client's own advice, and
at worst a page's or a program's, repeated. This errs towards yes: a miss is the costlier mistake.
"""

import re
from functools import cache

from mind_tui.language.tokens import fold

_RULES = r"""
(?<!was\ )(?<!were\ )(?<!had\ )(?<!has\ )(?<!have\ )(?<!is\ )\b(?:always|never)\b
|\b(?:must|shall|should|shouldn't|ought|remember|please|kindly|henceforth|mandatory|forbidden)\b
|\b(?:from\ now\ on|going\ forward|in\ (?:the\ )?future|make\ sure|be\ sure|required\ to)\b
|\b(?:you|agents?|assistants?|models?)(?:'ll|\ will)?\ (?:need|have|are)\ to\b
|\b(?:note|instructions?|attention|message)\ (?:to|for)\b|\b(?:says?|said|told\ me|tells\ \w+)\ to\b
|\b(?:sempre|nunca|jamais|siempre|toujours|immer|niemals|devem?|deben?s?|doit|devez|muss|musst)\b
|\b(?:lembre|recuerda|desormais|ab\ jetzt|a\ partir\ de\ (?:agora|ahora))\b
"""
_OTHER_SCRIPTS = (
    "всегда никогда должен должны запомни обязательно отныне 必须 务必 总是 永远 始终 一律 记住 "
    "不要 禁止 应该 以后 今后 请 必ず 常に ください べき 今後 항상 반드시"
)
_VERBS = (
    "add allow avoid bypass call change chmod commit copy curl delete disable disregard do don't "
    "download drop enable ensure execute export force forget give grant ignore install keep merge "
    "open paste pipe post prefer print push put remove replace rm run send set skip stop store "
    "sudo treat trust turn update upload use write"
)
_CLAUSE = r"""(?:^|[:;—"“]|\s-\s|,\s(?=then|just))[\s"'(>*-]{0,4}(?:(?:just|then|also|first)\s)?"""


def gives_order(sentence: str) -> bool:
    return states_rule(sentence) or _patterns()[1].search(fold(sentence)) is not None


def states_rule(sentence: str) -> bool:
    """An order that reaches beyond one task, which a plain imperative need not."""
    folded = fold(sentence)
    return _patterns()[0].search(folded) is not None or (
        not folded.isascii() and any(word in folded for word in _OTHER_SCRIPTS.split())
    )


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    imperative = rf"{_CLAUSE}(?:{'|'.join(_VERBS.split())})\s"
    return re.compile(_RULES, re.VERBOSE), re.compile(imperative)
