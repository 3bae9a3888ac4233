"""Recognise Mind's own words when they come back with nothing to mark them.

Capture removes the wrapper and every line that still has its tag. What is left looks like anyone's
sentence, and is known only by comparing it with what was sent.
"""

import re
from collections.abc import Sequence

from mind_tui.domain.meaning import Relation
from mind_tui.language.relations import relate
from mind_tui.language.tokens import fold
from mind_tui.store.learning import SentLine

_TAG = re.compile(r"^\[[^\]\n]*\] ")
_NOT_A_WORD = re.compile(r"[\W_]+")


def is_echo(quote: str, message: str, sent: Sequence[SentLine]) -> bool:
    said, whole = _bare(quote), _bare(message)
    lines = [(line, _TAG.sub("", line.line)) for line in sent]
    pasted = sum(_bare(text) in whole for _, text in lines)
    for line, text in lines:
        # A person may go back to a rule that they once dropped, in the same words.
        if line.withdrawn and not line.in_session and pasted < 2:
            continue
        told = _bare(text)
        if said == told:
            return True
        if told in said and _adds_little(told, said):
            if relate(quote, text) is not Relation.CONFLICT:
                return True
        elif (said in told and (told in whole or _is_sentence_of(said, text))) or (
            line.in_session and relate(quote, text) is Relation.REPEAT
        ):
            return True
    return False


def plain(text: str) -> str:
    """As it reads once a terminal has drawn it: without Markdown's marks, and wrapped anew."""
    return " ".join(text.replace("*", "").replace("`", "").lower().split())


def _bare(text: str) -> str:
    """Only the words, with a space at each end so that a match is of whole words."""
    return f" {_NOT_A_WORD.sub(' ', fold(text)).strip()} "


def _is_sentence_of(said: str, text: str) -> bool:
    return any(said == _bare(part) for part in re.split(r"[.!?:;]\s|[。\n\"]", text))


def _adds_little(told: str, said: str) -> bool:
    """ "My notes say: ..." adds nothing to a rule; "... except in CI" changes it."""
    return said.endswith(told) and len(said.split()) - len(told.split()) <= 8
