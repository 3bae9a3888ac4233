"""Episodes for a question: the passages that answer it, with who said them and when."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from mind_tui.domain.context import Decision, Fate
from mind_tui.domain.index import IndexKind, partitions_of
from mind_tui.domain.work import Episode, Outcome
from mind_tui.language.cues import reads_as
from mind_tui.language.intent import Intent, intent_of, is_in_passing
from mind_tui.language.lexicon import phrases
from mind_tui.language.tokens import fold
from mind_tui.recall.context.episodes.answers import ROOM, SHORT, EpisodeAnswer, first_sight
from mind_tui.recall.context.episodes.screening import EpisodeFilter, unsaid
from mind_tui.recall.context.episodes.summary import Summariser
from mind_tui.recall.context.episodes.topic import weigh
from mind_tui.recall.context.episodes.withheld_claims import sentences
from mind_tui.recall.context.offers import Judged, left_out
from mind_tui.recall.context.relevance import telling, terms_of
from mind_tui.recall.context.request import ContextRequest
from mind_tui.recall.search.matching import Match, Matcher, Meaning
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.memories import Memories
from mind_tui.store.word_index import WordIndex

DEPTHS = {IndexKind.EPISODE: 32, IndexKind.FAILURE: 8}
SHALLOW = {IndexKind.EPISODE: 12, IndexKind.FAILURE: 4}
"""For few lines."""
REPEATS = 4
"""How many runs of one routine are considered."""
LEADING = 3
"""The best answers are told at length."""
RIVAL = 4.0
"""How far below the best an answer's log-odds may be."""
SEQUELS = 4
"""How many later tasks of a session are read for what became of an answer."""
LIKE_CLAIMS = 4
LEAST_ROOM = 120
LINES_OF_THE_PAST, LINES, LINES_IN_PASSING = 7, 3, 2


BARE_REPLY = 4
"""Terms. "Yes" and "option 2, but async" mean nothing without the question."""
LONGEST_REPLY = 240
"""In characters. A longer message starts something of its own."""


class Answerer:
    def __init__(self, store: Store, matcher: Matcher) -> None:
        self._matcher, self._index = matcher, WordIndex(store)
        self._episodes, self._memories = Episodes(store), Memories(store)
        self._screen, self._summariser = EpisodeFilter(store), Summariser(store)

    def episodes(
        self,
        request: ContextRequest,
        meaning: Meaning,
        claims: Sequence[int],
        space: int,
        *,
        of_the_past: bool,
        lines: int | None = None,
    ) -> Judged:
        """`claims` are the unaccepted beliefs that match the question, the best first.

        Only a question `of_the_past` is told words that wait for review, or an account drawn
        from the web.
        """
        is_aside = of_the_past and is_in_passing(request.action)
        usual = LINES_IN_PASSING if is_aside else LINES_OF_THE_PAST if of_the_past else LINES
        lines = lines or usual
        partitions = partitions_of(DEPTHS, [request.project_id])
        subject = weigh(request.action, self._index, partitions, of_the_past=of_the_past)
        if subject.is_strange and not of_the_past:
            return []
        depths = DEPTHS if lines > LINES else SHALLOW
        found = self._matcher.match(subject.weights, meaning, partitions, depths)
        matches = dict(islice(_varied(found).items(), 6 * lines))
        odds = self._likeliest(matches, 2 * lines + 2)
        kept, refused = self._screen.sift(list(odds), request)
        if any(each.report and request.session.remembers(each) for each in list(odds)[:1]):
            return refused  # the session has the answer, and another day's could only be older

        def read(episodes: Sequence[Episode]) -> list[EpisodeAnswer]:
            summaries = self._summariser.summarise(
                episodes, request.root, claims, lambda claim: of_the_past and claim.is_open
            )
            is_safe = [of_the_past or not told.read_the_web for told in summaries]
            return [
                EpisodeAnswer(told, subject, matches.get(told.episode.number), has_account)
                for told, has_account in zip(summaries, is_safe, strict=True)
            ]

        answers = [each.weigh(odds[each.told.episode], claims[:LIKE_CLAIMS]) for each in read(kept)]
        answers.sort(key=lambda answer: (-round(answer.score, 1), -answer.told.episode.ended_at))
        chosen, passed_over = _choose(answers, lines, in_threads=of_the_past and not is_aside)
        later = self._follow_up(chosen, list(odds))
        known = {each.told.episode: each for each in answers}
        unknown, _ = self._screen.sift([each for each in later if each not in known], request)
        for sequel in (*read(unknown), *(known[each] for each in later if each in known)):
            place, sequel.decisive = later[sequel.told.episode]
            if sequel not in chosen:
                chosen.insert(place + 1, sequel)

        most = max(LEAST_ROOM, (space - 200) // 2)  # a character may take more than one byte
        offers = (
            answer.offer(
                min(most, ROOM if place < LEADING else SHORT), 1 - place / (len(chosen) + 1)
            )
            for place, answer in enumerate(chosen)
        )
        return [*offers, *passed_over, *refused]

    def _likeliest(self, matches: Mapping[int, Match], count: int) -> dict[Episode, float]:
        """A matter is talked over for several turns, and the last often does not name it again."""
        found = self._episodes.many(matches)
        found.sort(key=lambda each: -matches[each.number].own)
        found = [each for at, each in enumerate(found) if at >= count or not _is_echo(each)]
        best = {each.session_id: matches[each.number].own for each in reversed(found)}
        following = self._memories.following(found[: count // 4], 1)
        before = {task: matches[each.number].own for each in following for task in following[each]}
        usual = min((match.cosine for match in matches.values() if match.cosine), default=0.0)
        odds = {
            each: first_sight(
                matches.get(each.number), best[each.session_id], before.get(each, 0), usual
            )
            for each in (*found, *before)
        }
        ranked = sorted(odds, key=lambda each: -odds[each])[:count]
        return {each: odds[each] for each in ranked if not _is_echo(each)}

    def _follow_up(
        self, chosen: Sequence[EpisodeAnswer], found: Sequence[Episode]
    ) -> dict[Episode, tuple[int, str]]:
        """Takes back what was later disproved. Returns each task that did so or settled a matter,
        with the place of the answer that it bears on and the words that do it.
        """
        later: dict[Episode, tuple[int, str]] = {}
        next_tasks = self._memories.following([each.told.episode for each in chosen], SEQUELS)
        for place, answer in enumerate(chosen):
            first, claim = answer.told.episode, answer.reported.text
            following = next_tasks[first]
            distant = (each for each in found if each.session_id == first.session_id)
            others = {*following, *(each for each in distant if each.started_at > first.started_at)}
            for each in sorted(others, key=lambda each: -each.started_at):
                is_next = each == following[0]
                if claim and (words := overturning(each, first, claim, is_next=is_next)):
                    answer.has_account = False
                elif is_next and place < LEADING and is_reply(each, first):
                    words = each.goal
                else:
                    continue
                later.setdefault(each, (place, words))
                break
        return later


def _varied(matches: Sequence[Match]) -> dict[int, Match]:
    """Repeats of a routine match in the same terms and have the same length."""
    seen: Counter[object] = Counter()
    kept = {}
    for match in matches:
        seen[kind := (match.document.partition, match.document.length, match.matched)] += 1
        if seen[kind] <= REPEATS:
            kept[match.document.number] = match
    return kept


def _is_echo(episode: Episode) -> bool:
    """A question about the past is no answer, and its reply may only repeat what Mind sent."""
    asks = Intent.WORK if episode.did_work else intent_of(episode.goal)
    is_unanswered = asks is Intent.QUESTION and not episode.report
    return is_unanswered or asks in (Intent.PAST, Intent.LEFT_OFF)


def _choose(
    answers: Sequence[EpisodeAnswer], lines: int, *, in_threads: bool
) -> tuple[list[EpisodeAnswer], list[Decision]]:
    """The best, with repeats folded, and why the others were not.

    `in_threads`, a turn may be told that does not fit the question by itself.
    """
    is_answered = any(answer.read(ROOM).fits for answer in answers[:lines])
    chosen: list[EpisodeAnswer] = []
    passed_over: list[Decision] = []
    for answer in answers:
        episode = answer.told.episode
        if is_answered and (len(chosen) == lines or answer.score < answers[0].score - RIVAL):
            reason = "Others answer it better."
            passed_over.append(left_out(episode.id, episode.goal, Fate.IRRELEVANT, reason))
        elif not (is_answered and answer.read(ROOM).words and (in_threads or answer.fits)):
            passed_over.append(unsaid(answer.told, "Nothing said in it answers the question."))
        elif twin := next((each for each in chosen if each.is_like(answer)), None):
            twin.folded.append(episode.id)
            reason = f"It is like {twin.told.episode.id}, which stands for both."
            passed_over.append(Decision(episode.id, Fate.FOLDED, reason))
        else:
            chosen.append(answer)
    return chosen, passed_over


def overturning(later: Episode, earlier: Episode, claim: str, *, is_next: bool) -> str | None:
    """The words of a later task after which the client's `claim` no longer stands, if any."""
    claimed = set(telling(terms_of(claim)))
    is_related = is_next or len(claimed & terms_of(f"{later.goal}\n{later.report}")) >= 3
    if not is_related:
        return None
    names_cause = reads_as("cause named", claim)
    for sentence in sentences(later.report):
        is_about_it = not claimed.isdisjoint(terms_of(f"{later.goal}\n{sentence}"))
        corrects = _has("correction", sentence) and (is_next or is_about_it)
        if corrects or (names_cause and is_about_it and reads_as("cause named", sentence)):
            return sentence
    is_claim = names_cause or earlier.outcome is Outcome.SUCCESS
    return later.goal if is_next and is_claim and _has("persisting", later.goal[:200]) else None


def is_reply(later: Episode, earlier: Episode) -> bool:
    """It settles what the client had asked, or turns down what was just said."""
    was_asked = earlier.report.rstrip().endswith(("?", "？"))
    is_bare = len(telling(terms_of(later.goal))) <= BARE_REPLY
    return (was_asked and is_bare) or (
        len(later.goal) <= LONGEST_REPLY and _has("reversal", later.goal)
    )


def _has(name: str, text: str) -> bool:
    return phrases("aftermath", name, for_ascii=text.isascii()).search(fold(text)) is not None
