"""An episode with its events, for people and as JSON."""

from mind_tui.cli.feedback import mark_json
from mind_tui.cli.item_output import local
from mind_tui.cli.terminal import emit, iso, safe, say, table
from mind_tui.domain import ids
from mind_tui.domain.ids import Prefix
from mind_tui.domain.work import StoredEvent
from mind_tui.errors import NotFound
from mind_tui.mind import Mind
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.feedback import Feedback

_EXCERPT = 400


def show_episode(mind: Mind, short_id: str, as_json: bool) -> None:
    prefix, number = ids.parse(short_id, Prefix.EPISODE, Prefix.EVENT)
    if prefix is Prefix.EVENT:
        _show_event(Events(mind.store).find(number), short_id, as_json)
        return
    if (episode := Episodes(mind.store).find(number)) is None:
        raise NotFound(f"There is no episode {prefix.of(number)}.")
    events = Events(mind.store).of_episode(number)
    if as_json:
        fields = ("id", "client", "goal", "report", "outcome", "basis", "files", "branch")
        emit(
            {name: getattr(episode, name) for name in fields}
            | {
                "started_at": iso(episode.started_at),
                "commands": [
                    {"command": run.command, "exit_code": run.exit_code} for run in episode.commands
                ],
                "muted": bool(Feedback(mind.store).muted([number])),
                "unhelpful": [
                    mark_json(mark) for mark in Feedback(mind.store).marks_on(episode.id)
                ],
                "events": [_event_json(event) for event in events],
            }
        )
        return
    outcome = f"{episode.outcome} ({episode.basis})"
    where = [f"on {episode.branch}"] if episode.branch else []
    say(safe(episode.id, "bold cyan"), episode.client, local(episode.started_at), outcome, *where)
    if said := mind.recall.why.said_of(episode.id):
        say(safe(said, "yellow"))
    listing = table("", "", "")
    for event in events:
        listing.add_row(safe(event.id, "dim"), safe(event.role), safe(_told(event, _EXCERPT)))
    say(listing)


def _show_event(event: StoredEvent | None, short_id: str, as_json: bool) -> None:
    if event is None:
        raise NotFound(f"There is no event {short_id}.")
    if as_json:
        emit(_event_json(event))
        return
    within = f"in {Prefix.EPISODE.of(event.episode_id)}" if event.episode_id else ""
    say(safe(event.id, "bold cyan"), event.client, event.role, local(event.time), within)
    say(_told(event, len(event.text)))


def _told(event: StoredEvent, length: int) -> str:
    ended = "exit code unknown" if event.exit_code is None else f"exit {event.exit_code}"
    parts = (
        f"$ {event.command[: length or None]}  [{ended}]" if event.command else "",
        f"changed {', '.join(event.files)}" if event.files else "",
        event.text[:length].strip() + "…" * (len(event.text) > length),
    )
    return "\n".join(filter(None, parts)) or event.tool or ""


def _event_json(event: StoredEvent) -> dict[str, object]:
    fields = ("id", "source", "role", "text", "command", "exit_code", "files", "branch")
    episode = Prefix.EPISODE.of(event.episode_id) if event.episode_id else None
    return {name: getattr(event, name) for name in fields} | {
        "time": iso(event.time),
        "episode": episode,
    }
