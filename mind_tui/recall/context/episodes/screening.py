"""What keeps an episode from any request, and the line that it gets if nothing does."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mind_tui.domain.context import Decision, Fate, MemoryType
from mind_tui.domain.ids import Prefix
from mind_tui.domain.work import Basis, Episode
from mind_tui.recall.context import render
from mind_tui.recall.context.episodes.summary import EpisodeSummary
from mind_tui.recall.context.offers import STATUSES, Judged, Offer, left_out
from mind_tui.recall.context.request import ContextRequest, day
from mind_tui.recall.search.matching import Match
from mind_tui.store.database import Store
from mind_tui.store.feedback import Feedback
from mind_tui.store.memories import Memories

UNREAD = "It has not been read for claims yet; `mind consolidate` does that."


class EpisodeFilter:
    def __init__(self, store: Store) -> None:
        self._memories, self._feedback = Memories(store), Feedback(store)

    def sift(
        self, episodes: Sequence[Episode], request: ContextRequest, *, unread_too: bool = False
    ) -> tuple[list[Episode], Judged]:
        """Those that may be told, and why each of the others may not."""
        episodes = [each for each in episodes if each.project_id == request.project_id]
        numbers = [episode.number for episode in episodes]
        muted = self._feedback.muted(numbers) if numbers else set()
        unread = self._memories.unread(numbers) if numbers and not unread_too else set()
        kept: list[Episode] = []
        refused: Judged = []
        for episode in episodes:
            if request.session.remembers(episode):
                refusal = Fate.ALREADY_LOADED, "It happened in this session, which still has it."
            elif episode.number in muted:
                refusal = Fate.MUTED, f"You muted it. `mind unmute {episode.id}` lets it back."
            elif episode.number in unread:
                refusal = Fate.WITHHELD, UNREAD
            else:
                kept.append(episode)
                continue
            refused.append(left_out(episode.id, episode.goal, *refusal))
        return kept, refused


def offered(
    told: EpisodeSummary,
    parts: Iterable[str],
    why: Sequence[str] = (),
    match: Match | None = None,
    folded: Sequence[str] = (),
    *,
    brief: bool = False,
) -> Offer:
    """`why` are the labels that say what it is sent as. A `brief` line tells no outcome."""
    episode, text = told.episode, " ".join(filter(None, parts))
    # Only the exit code was observed, not what anyone said about it.
    caution = ["quotes unverified"] if episode.basis is Basis.OBSERVED and '"' in text else []
    standing = [] if brief else [episode.standing, *caution]
    name = f"episode x{len(folded) + 1}" if folded else "episode"
    labels = (name, *why, *standing, *told.cautions(text), day(episode.ended_at))
    offer = Offer(
        episode.id,
        MemoryType.EPISODE,
        text,
        render.line(episode.id, labels, text),
        0,
        episode.ended_at,
        labels,
        bears=True,
        wording=1.0,
        outcome=episode.outcome,
        basis=episode.basis,
        folded=tuple(folded),
    )
    return replace(offer, matched=match.matched, meaning=match.cosine) if match else offer


def unsaid(told: EpisodeSummary, otherwise: str) -> Decision:
    """Why nothing of it is left to tell."""
    episode, claim = told.episode, told.silenced
    if claim is None:
        return left_out(episode.id, episode.goal, Fate.IRRELEVANT, otherwise)
    short_id = (Prefix.SKILL if claim.is_skill else Prefix.BELIEF).of(claim.number)
    reason = f"It would bring back {short_id}, which {STATUSES[claim.status]}."
    return left_out(episode.id, episode.goal, Fate.NOT_ACCEPTED, reason)
