"""The person's say in what is sent: muting episodes, and marking what did not help."""

from collections.abc import Sequence
from typing import NamedTuple

from mind_tui.beliefs.authority import require_person
from mind_tui.domain.context import Request, Trace
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import Actor, Flag
from mind_tui.domain.work import Episode, Project
from mind_tui.errors import NotFound, Refused
from mind_tui.language.display import count
from mind_tui.mind import Mind
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.feedback import Feedback, UnhelpfulMark
from mind_tui.store.journal import Journal
from mind_tui.store.traces import ERASED


class Muting(NamedTuple):
    episode: Episode
    changed: bool
    """False if it was already as asked."""


def episode_named(mind: Mind, short_id: str) -> Episode:
    """An event's id names its episode."""
    try:
        prefix, number = parse(short_id, Prefix.BELIEF, Prefix.SKILL)
    except NotFound:
        prefix, number = parse(short_id, Prefix.EPISODE, Prefix.EVENT)
    else:
        item = mind.beliefs.get(prefix.of(number))
        raise Refused(
            f"Only an episode is muted. To stop {item.id} being sent: `mind retire {item.id}`."
        )
    within: int | None = number
    if prefix is Prefix.EVENT:
        if (event := Events(mind.store).find(number)) is None:
            raise NotFound(f"There is no event {prefix.of(number)}.")
        if (within := event.episode_id) is None:
            raise NotFound(f"{event.id} is in no episode yet. `mind consolidate` finishes them.")
    if within is None or (episode := Episodes(mind.store).find(within)) is None:
        raise NotFound(f"There is no episode {prefix.of(number)}.")
    return episode


def set_muted(mind: Mind, short_ids: Sequence[str], muted: bool, actor: Actor) -> list[Muting]:
    """All of them or none, as one undo."""
    verb, feedback = "mute" if muted else "unmute", Feedback(mind.store)
    require_person(actor, f"{verb} an episode")
    with Journal(mind.store).entry(actor, verb) as entry:
        episodes = {each.number: each for each in (episode_named(mind, id) for id in short_ids)}
        before = Feedback(mind.store).muted(episodes)
        changed = [number for number in episodes if (number in before) != muted]
        for number in changed:
            (feedback.mute if muted else feedback.unmute)(entry, number)
        named = ", ".join(map(Prefix.EPISODE.of, changed))
        entry.summary = f"{verb} {named if len(changed) <= 5 else count(len(changed), 'episode')}"
    return [Muting(episode, number in changed) for number, episode in episodes.items()]


def muted_episodes(mind: Mind) -> list[Episode]:
    """Of every project, the newest first."""
    episodes = Episodes(mind.store).many(Feedback(mind.store).all_muted())
    return sorted(episodes, key=lambda episode: -episode.ended_at)


def require_sent(mind: Mind, trace: Trace, memory_id: str) -> str:
    """The id of a memory that this request sent and that still exists."""
    why = mind.recall.why
    decision = why.decision(trace, memory_id)
    if not decision.included:
        raise Refused(f"{decision.id} was not sent in {trace.request.id}, so it could not help.")
    why.require_stored(decision.id)
    return decision.id


def mark_unhelpful(
    mind: Mind, memory_id: str, request_id: str | None, project: Project | None, actor: Actor
) -> UnhelpfulMark:
    """By default, in the latest request of the project that sent it."""
    require_person(actor, "say that a memory did not help")
    feedback = Feedback(mind.store)
    with Journal(mind.store).entry(actor, "unhelpful") as entry:
        trace = mind.recall.why.trace(request_id or _last_sending(mind, memory_id, project).id)
        memory, request = require_sent(mind, trace, memory_id), trace.request
        entry.summary = f"{memory} did not help in {request.id}"
        feedback.mark(entry, memory, request, _words_of(request))
        return next(mark for mark in feedback.marks_on(memory) if mark.request == request.id)


def take_back(
    mind: Mind, memory_id: str, request_id: str | None, project: Project | None, actor: Actor
) -> list[UnhelpfulMark]:
    """By default, every mark on it in the project. The traces may be long gone."""
    require_person(actor, "take back that a memory did not help")
    feedback, memory = Feedback(mind.store), mind.recall.why.named(memory_id)
    request = request_id and Prefix.REQUEST.of(parse(request_id, Prefix.REQUEST)[1])
    with Journal(mind.store).entry(actor, "take back") as entry:
        chosen = [
            mark
            for mark in feedback.marks_on(memory)
            if (mark.request == request if request else mark.project_id == _id_of(project))
        ]
        if not chosen:
            raise Refused(
                f"{memory} is not marked as no help in {request or 'this project'}. "
                "`mind unhelpful --all` lists what is."
            )
        entry.summary = f"take back that {memory} did not help"
        for mark in chosen:
            feedback.unmark(entry, mark)
    return chosen


def is_sent_regardless(mind: Mind, memory: str) -> bool:
    """A standing rule goes to every session, helpful or not."""
    if memory.startswith(Prefix.EPISODE):
        return False
    item = mind.beliefs.get(memory)
    return item.status.is_live and (item.kind.is_personal or Flag.PINNED in item.flags)


def _last_sending(mind: Mind, memory_id: str, project: Project | None) -> Request:
    why = mind.recall.why
    why.require_stored(memory := why.named(memory_id))
    sendings = [delivery.request for delivery in why.deliveries(memory)]
    if here := [request for request in sendings if request.project_id == _id_of(project)]:
        return here[0]
    elsewhere = f" Another project's {sendings[0].id} did." if sendings else ""
    raise Refused(
        f"No request of this project sent {memory} in the last "
        f"{count(mind.config.trace_days, 'day')}.{elsewhere}"
    )


def _words_of(request: Request) -> str:
    """What stands in for an action must not make other requests look like this one."""
    from mind_tui.recall.context.trace import PRIVATE

    return "" if request.action in (PRIVATE, ERASED) else request.action


def _id_of(project: Project | None) -> int | None:
    return project.id if project else None
