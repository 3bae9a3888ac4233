"""When two remarks that read alike do not ask for the same."""

from mind_tui.domain.meaning import Relation
from mind_tui.domain.remarks import Mood, Remark
from mind_tui.language.cues import LASTING, cues
from mind_tui.language.relations import relate
from mind_tui.language.stances import stance, terms_of
from mind_tui.language.tokens import roots

_BANS = {"prohibition", "never", "desist", "ban"}


def opposes(one: Remark, other: Remark) -> bool:
    """Whether one of them asks for what the other rules out."""
    if Mood.QUESTION in (one.mood, other.mood) or Mood.REPORT in (one.mood, other.mood):
        return False
    if (
        _is_rule(one)
        and _is_rule(other)
        and relate(one.wording, other.wording) is Relation.CONFLICT
    ):
        return True
    return _rules_out(one, other) or _rules_out(other, one)


def _rules_out(ban: Remark, request: Remark) -> bool:
    # "Check that the tests don't overlap" has a negation, but bans nothing.
    if not cues(ban.wording) & _BANS or cues(request.wording) & _BANS:
        return False
    wanted = terms_of(stance(request.wording).affirmed)
    banned = (terms_of(words) for words in stance(ban.wording).denied)
    return any(2 * len(terms & wanted) > min(len(terms), len(wanted)) for terms in banned)


def is_sibling(one: Remark, other: Remark) -> bool:
    """Two rules in one frame are two rules: "lint before a push", "test before a push"."""
    ours, theirs = content(one.wording), content(other.wording)
    return _is_rule(one) and _is_rule(other) and bool(ours - theirs and theirs - ours)


def rules_out_more(one: Remark, other: Remark) -> bool:
    """ "Check that the tests don't overlap" asks for something that "add tests" does not."""
    return bool(stance(one.wording).denied) and not stance(other.wording).denied


def content(wording: str) -> frozenset[str]:
    return frozenset(
        root for word in stance(wording).content for root in roots(word.term) if "/" not in root
    )


def _is_rule(remark: Remark) -> bool:
    return bool(cues(remark.wording) & (LASTING | {"usage"}))
