"""Episodes for a question: the passages that answer it, with who said them and when."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mind_tui.domain.context import Decision, Fate
from mind_tui.domain.shelves import Sort
from mind_tui.domain.work import Episode
from mind_tui.language.asking import Intent, intent_of
from mind_tui.recall.context import sequels
from mind_tui.recall.context.admission import left_out
from mind_tui.recall.context.occasion import Occasion
from mind_tui.recall.context.offers import Offer
from mind_tui.recall.context.passages import Passage, passage
from mind_tui.recall.context.retelling import Reteller, Retelling, quoted
from mind_tui.recall.context.screening import Judged, Screen, offered, unsaid
from mind_tui.recall.context.subjects import Subject, weigh
from mind_tui.recall.context.voicing import terms_of
from mind_tui.recall.search.matching import Match, Matcher, Meaning
from mind_tui.recall.search.searching import shelves_of
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.index import Index
from mind_tui.store.memories import Memories

DEPTHS = {Sort.EPISODE: 32, Sort.FAILURE: 8}
READ, REPEATS = 16, 4
"""How many episodes are read sentence by sentence, and how many of them may be alike."""
ROOM, LEAST_ROOM = 480, 120
"""Characters of quotation in one line. Three quarters may be the person's."""
RIVAL = 0.55
"""The share of the best answer's score from which another is told too."""
CLIENT, BOTH = 0.7, 0.4
"""What the client's word is worth beside the person's, and what the lesser of the two adds."""
LEAST_COVER = 0.2
"""The share of a question's weight that an answer has in one place."""
CLOSE, CLOSER = 0.45, 0.55
"""The cosines from which a task answers with one word of the question, and with none."""
SEQUELS = 4
"""How many later tasks of a session are read for what became of an answer."""
ALIKE = 0.8
"""The share of their terms from which two answers are one."""


class Manner(NamedTuple):
    """How freely a question is answered."""

    lines: int
    of_the_past: bool
    """Only then are words quoted that still wait for review, and accounts drawn from the web."""


OF_THE_PAST = Manner(7, True)
PLAINLY = Manner(3, False)


@dataclass
class _Answer:
    told: Retelling
    said: Passage
    reported: Passage
    match: Match | None = None
    score: float = 0.0
    folded: list[str] = field(default_factory=list)

    @property
    def cover(self) -> float:
        low, high = sorted((self.said.cover, CLIENT * self.reported.cover))
        return high + BOTH * low

    def fits(self, subject: Subject) -> bool:
        """In words, of which one may be shared by accident; or in meaning, as across languages."""
        cosine = (self.match and self.match.cosine) or 0.0
        low, high = sorted((self.said.cover, self.reported.cover))
        shared = subject.core & terms_of(self.words)
        is_enough = len(shared) >= (1 if subject.is_familiar else 2) or not all(
            map(str.isalpha, shared)
        )
        is_worded = is_enough and high + low / 2 >= LEAST_COVER
        return bool(self.words) and (is_worded or cosine >= (CLOSE if shared else CLOSER))

    @property
    def words(self) -> str:
        return f"{self.said.text} {self.reported.text}".strip()


class Answerer:
    def __init__(self, store: Store, matcher: Matcher) -> None:
        self._matcher, self._index = matcher, Index(store)
        self._episodes, self._memories = Episodes(store), Memories(store)
        self._screen, self._reteller = Screen(store), Reteller(store)

    def episodes(
        self,
        occasion: Occasion,
        meaning: Meaning,
        claims: Sequence[int],
        manner: Manner,
        space: int,
    ) -> Judged:
        shelves = shelves_of(DEPTHS, [occasion.project_id])
        subject = weigh(occasion.action, self._index, shelves, of_the_past=manner.of_the_past)
        found = self._matcher.match(subject.weights, meaning, shelves, DEPTHS)
        matches = {match.document.number: match for match in _varied(found)[:READ]}
        episodes = [each for each in self._episodes.many(matches) if not _is_echo(each)]
        kept, judged = self._screen.sift(episodes, occasion)
        best = max(episodes, key=lambda each: matches[each.number].score, default=None)
        if best and best.report and occasion.session.remembers(best):
            return judged  # the session has the answer, and another day's could only be older
        # A character may take three bytes, and the label takes about a hundred.
        reader = _Reader(subject.weights, manner, max(LEAST_ROOM, min(ROOM, (space - 200) // 2)))

        def read(episodes: Sequence[Episode]) -> list[Retelling]:
            return self._reteller.retell(
                episodes, occasion.root, claims, lambda claim: manner.of_the_past and claim.is_open
            )

        answers = [reader.answer(told, matches[told.episode.number]) for told in read(kept)]
        answers.sort(key=lambda answer: (-round(answer.score, 2), -answer.told.episode.ended_at))
        chosen, passed_over = _choose(answers, subject, manner.lines)
        later = self._follow_up(chosen, answers, episodes)
        allowed, _ = self._screen.sift([episode for episode, _, _ in later.values()], occasion)
        for told in read(allowed):
            _, words, score = later[told.episode.number]
            chosen = [each for each in chosen if each.told.episode != told.episode]
            chosen.append(replace(reader.answer(told, None, words), score=score))
        return [*map(_offer, chosen), *passed_over, *judged]

    def _follow_up(
        self, chosen: Sequence[_Answer], answers: Sequence[_Answer], found: Sequence[Episode]
    ) -> dict[int, tuple[Episode, str, float]]:
        """Takes back what was later disproved. Returns the tasks that did so or settled a matter,
        each with the words that do it and a score just above the earlier answer's.
        """
        later: dict[int, tuple[Episode, str, float]] = {}
        for answer in chosen:
            first, claim = answer.told.episode, answer.reported.text
            following = self._memories.following(first, SEQUELS)
            distant = [
                each
                for each in found
                if each.session_id == first.session_id and each.started_at > first.started_at
            ]
            for each in reversed(list(dict.fromkeys([*following, *distant]))):
                is_next = each == following[0]
                if claim and (words := sequels.overturning(each, first, claim, is_next=is_next)):
                    answer.reported = Passage("", 0.0)
                elif is_next and answer in answers[:2] and sequels.is_reply(each, first):
                    words = each.goal
                else:
                    continue
                later.setdefault(each.number, (each, words, answer.score + 0.01))
                break
        return later


class _Reader(NamedTuple):
    weights: Mapping[str, float]
    manner: Manner
    room: int

    def answer(self, told: Retelling, match: Match | None, decisive: str = "") -> _Answer:
        weights = {**dict.fromkeys(terms_of(decisive), 1.0), **self.weights}
        said = passage(told.requests, weights, self.room * 3 // 4, told.may_quote)
        account = told.account if self.manner.of_the_past or not told.read_the_web else []
        reported = passage(account, weights, self.room - len(said.text), told.may_report)
        answer = _Answer(told, said, reported, match)
        answer.score = ((match.own if match else 0.0) + answer.cover) / 2
        return answer


def _varied(matches: Sequence[Match]) -> list[Match]:
    """Repeats of a routine match in the same terms and have the same length."""
    seen: Counter[object] = Counter()
    kept = []
    for match in matches:
        seen[kind := (match.document.shelf, match.document.length, match.matched)] += 1
        if seen[kind] <= REPEATS:
            kept.append(match)
    return kept


def _is_echo(episode: Episode) -> bool:
    """A question about the past is no answer, and its reply may only repeat what Mind sent."""
    is_talk = not (episode.files or episode.proof)
    asks = intent_of(episode.goal) if is_talk else Intent.WORK
    return asks in (Intent.PAST, Intent.LEFT_OFF) or (
        asks is Intent.QUESTION and not episode.report
    )


def _choose(
    answers: Sequence[_Answer], subject: Subject, lines: int
) -> tuple[list[_Answer], list[Decision]]:
    """The best, with repeats folded, and why the others were not."""
    is_answered = any(answer.fits(subject) for answer in answers[:lines])
    chosen: list[_Answer] = []
    passed_over: list[Decision] = []
    for answer in answers:
        episode = answer.told.episode
        if not (is_answered and (answer.cover >= LEAST_COVER / 2 or answer.fits(subject))):
            passed_over.append(unsaid(answer.told, "Nothing said in it answers the question."))
        elif twin := next((each for each in chosen if _are_alike(each, answer)), None):
            twin.folded.append(episode.id)
            reason = f"It is like {twin.told.episode.id}, which stands for both."
            passed_over.append(Decision(episode.id, Fate.FOLDED, reason))
        elif len(chosen) < lines and answer.score >= RIVAL * answers[0].score:
            chosen.append(answer)
        else:
            passed_over.append(
                left_out(episode.id, episode.goal, Fate.IRRELEVANT, "Others answer it better.")
            )
    return chosen, passed_over


def _are_alike(one: _Answer, other: _Answer) -> bool:
    """A failure never folds into a success, nor a self-report into an observed result."""
    these, those = terms_of(one.words), terms_of(other.words)
    is_like = len(these & those) >= ALIKE * len(these | those)
    return is_like and one.told.episode.standing == other.told.episode.standing


def _offer(answer: _Answer) -> Offer | Decision:
    told = answer.told
    if not answer.words:
        return unsaid(told, "What the client claimed in it did not stand.")
    parts = [
        told.asked(answer.said.text),
        quoted("The client said: ", answer.reported.text),
        told.changed(2),
        told.ran(told.proof),
    ]
    labels = ["drawn from the web"] * (told.read_the_web and bool(answer.reported.text))
    offer = offered(told, parts, labels, answer.match, answer.folded)
    return replace(offer, wording=min(1.0, answer.score))
