"""One episode as an answer to a question: how likely it is to be one, and what it would say."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

from mind_tui.domain.context import Decision
from mind_tui.recall.context.episodes.excerpts import Excerpt, cover, passage
from mind_tui.recall.context.episodes.screening import offered, unsaid
from mind_tui.recall.context.episodes.summary import EpisodeSummary, quoted
from mind_tui.recall.context.episodes.topic import QuestionTopic
from mind_tui.recall.context.offers import Offer
from mind_tui.recall.context.relevance import terms_of
from mind_tui.recall.search.matching import Match

# Log-odds that a task holds the answer, fitted on the tuning histories and rounded.
WORDING, MEANING, WORDING_ALONE = 2.0, 7.5, 4.0
SESSION, BEFORE = 4.0, 1.5
"""Times the best match in its session, and that of the task just before it."""
SAID, REPORTED = 3.0, 1.0
"""Times the share of the question that the person, or the client, has in one place."""
ON_A_CARD, ON_A_LIKE_CARD, PASTED = 0.6, 1.2, -1.3
LONG_REQUEST = 900

LEAST_COVER = 0.2
CLOSE, CLOSER = 0.45, 0.55
"""The cosines from which a task answers with one word of the question, and with none."""
ALIKE = 0.8
"""The share of their terms from which two answers are one."""
ROOM, SHORT = 640, 300
"""Characters of quotation in a leading line, and in any other."""

_NOTHING = Excerpt("", 0.0)


def first_sight(match: Match | None, in_session: float, before: float, usual: float) -> float:
    """Before it is read. `usual` stands in for the cosine of a task that did not match."""
    wording, cosine = (match.wording, match.cosine or usual) if match else (0.0, usual)
    own = WORDING * wording + MEANING * cosine if usual else WORDING_ALONE * wording
    return own + SESSION * in_session + BEFORE * before


@dataclass(eq=False)
class EpisodeAnswer:
    told: EpisodeSummary
    subject: QuestionTopic
    match: Match | None
    has_account: bool
    """False once the client's account is known to be unsafe or disproved."""
    decisive: str = ""
    """Words of it that are wanted beside the question's."""
    score: float = 0.0
    said: Excerpt = _NOTHING
    reported: Excerpt = _NOTHING
    folded: list[str] = field(default_factory=list)
    _read_as: object = None

    def read(self, room: int) -> Self:
        if self._read_as == (how := (room, self.decisive, self.has_account)):
            return self
        told, weights, self._read_as = self.told, self.subject.weights, how
        if self.decisive:
            least = min(weights.values(), default=1.0)
            weights = {**dict.fromkeys(terms_of(self.decisive), least), **weights}
        self.said = passage(told.requests, weights, room * 3 // 4, told.may_quote)
        account = told.account if self.has_account else []
        self.reported = passage(account, weights, room - len(self.said.text), told.may_report)
        return self

    def weigh(self, at_first_sight: float, like_claims: Collection[int]) -> Self:
        """That a card quotes it shows that something lasting was said."""
        waiting = self.told.waiting
        like = [quote for quote in waiting if quote.claim and quote.claim.number in like_claims]
        self.decisive = " ".join(quote.words for quote in like)
        self.score = (
            at_first_sight
            + SAID * cover(self.told.requests, self.subject.weights)
            + REPORTED * cover(self.told.account, self.subject.weights)
            + ON_A_CARD * bool(waiting)
            + ON_A_LIKE_CARD * bool(like)
            + PASTED * (len(self.told.episode.goal) > LONG_REQUEST)
        )
        return self

    @property
    def words(self) -> str:
        return f"{self.said.text} {self.reported.text}".strip()

    @property
    def fits(self) -> bool:
        """In words, of which one may be shared by accident; or in meaning, as across languages."""
        cosine = (self.match and self.match.cosine) or 0.0
        low, high = sorted((self.said.cover, self.reported.cover))
        shared = self.subject.core & terms_of(self.words)
        has_name = not all(map(str.isalpha, shared))
        is_enough = has_name or len(shared) >= (1 if self.subject.is_familiar else 2)
        is_worded = is_enough and high + low / 2 >= LEAST_COVER
        return bool(self.words) and (is_worded or cosine >= (CLOSE if shared else CLOSER))

    def is_like(self, other: "EpisodeAnswer") -> bool:
        """A failure never folds into a success, nor a self-report into an observed result."""
        these, those = terms_of(self.words), terms_of(other.words)
        is_like = len(these & those) >= ALIKE * len(these | those)
        return is_like and self.told.episode.standing == other.told.episode.standing

    def offer(self, room: int, strength: float) -> Offer | Decision:
        told = self.read(room).told
        if not self.words:
            return unsaid(told, "What the client claimed in it did not stand.")
        parts = [told.asked(self.said.text), quoted("The client said: ", self.reported.text)]
        parts += [told.changed(2) if room > SHORT else "", told.ran(told.proof)]
        labels = ["drawn from the web"] * (told.read_the_web and bool(self.reported.text))
        return replace(offered(told, parts, labels, self.match, self.folded), wording=strength)
