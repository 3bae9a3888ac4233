"""`mind mute`, `unmute`, `muted` and `unhelpful`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from mind_tui.cli.item_output import local
from mind_tui.cli.terminal import (
    Json,
    ProjectPath,
    actor,
    emit,
    iso,
    note,
    open_mind,
    safe,
    say,
    table,
)
from mind_tui.domain.work import Episode
from mind_tui.errors import MindError
from mind_tui.language.display import one_line, shortened

if TYPE_CHECKING:
    from mind_tui.mind import Mind
    from mind_tui.store.feedback import UnhelpfulMark

commands = typer.Typer()

Ids = Annotated[
    list[str], typer.Argument(metavar="ID...", help="Episodes (e12), or events in them (v40).")
]
Everywhere = Annotated[bool, typer.Option("--all", help="List every project's.")]
Listed = TypeVar("Listed", Episode, "UnhelpfulMark")

_WORDS = 80


@commands.command()
def mute(short_ids: Ids, project: ProjectPath = None, as_json: Json = False) -> None:
    """Never send these episodes to a client. You can still search and read them."""
    _set_muted(short_ids, True, project, as_json)


@commands.command()
def unmute(short_ids: Ids, project: ProjectPath = None, as_json: Json = False) -> None:
    """Let muted episodes be sent again."""
    _set_muted(short_ids, False, project, as_json)


@commands.command()
def muted(
    everywhere: Everywhere = False, project: ProjectPath = None, as_json: Json = False
) -> None:
    """List the muted episodes."""
    from mind_tui.admin.feedback import muted_episodes

    with open_mind(project) as mind:
        episodes = _in_scope(mind, muted_episodes(mind), everywhere)
    if as_json:
        emit([_episode_json(episode, True) for episode in episodes])
    elif episodes:
        listing = table("Id", "When", "Client", "Asked")
        for each in episodes:
            cells = (local(each.started_at), each.client, _brief(each.goal or each.report))
            listing.add_row(safe(each.id, "cyan"), *map(safe, cells))
        say(listing)
    else:
        say("No episode is muted here. `mind mute ID` mutes one.")


@commands.command()
def unhelpful(
    short_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="An id from a context (e12, b3).")
    ] = None,
    request: Annotated[
        str | None, typer.Argument(help="Where (r88). Default: the latest that sent it.")
    ] = None,
    take_back: Annotated[
        bool, typer.Option("--take-back", help="Remove the mark; without a request, all of them.")
    ] = False,
    everywhere: Everywhere = False,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Say that something sent did not help: like prompts stop getting it. With no id, list them."""
    from mind_tui.admin import feedback
    from mind_tui.store.feedback import Feedback

    if take_back and not short_id:
        raise MindError("--take-back needs an id. `mind unhelpful` lists them.")
    if everywhere and short_id:
        raise MindError("--all is for the list; give it no id.")
    with open_mind(project) as mind:
        if short_id is None:
            _list_marks(_in_scope(mind, Feedback(mind.store).all_marks(), everywhere), as_json)
            return
        if take_back:
            marks = feedback.take_back(mind, short_id, request, mind.project(), actor())
        else:
            marks = [feedback.mark_unhelpful(mind, short_id, request, mind.project(), actor())]
        memory = marks[0].memory
        if as_json:
            emit([mark_json(mark) | {"unhelpful": not take_back} for mark in marks])
        for mark in () if as_json else marks:
            did = "Took back that" if take_back else "Noted that"
            action = f": {_brief(mark.action)}" if mark.action else "."
            say(f"{did} {memory} did not help in {mark.request}{action}")
        if not take_back and feedback.is_sent_regardless(mind, memory):
            note(f"{memory} is a standing rule, and is still sent. `mind retire {memory}` ends it.")


def mark_json(mark: "UnhelpfulMark") -> dict[str, object]:
    return {
        "id": mark.memory,
        "request": mark.request,
        "action": mark.action,
        "time": iso(mark.time),
    }


def _set_muted(short_ids: list[str], on: bool, project: Path | None, as_json: bool) -> None:
    from mind_tui.admin.feedback import set_muted

    with open_mind(project) as mind:
        results = set_muted(mind, short_ids, on, actor())
    if as_json:
        emit([_episode_json(episode, on) | {"changed": changed} for episode, changed in results])
        return
    done, already = ("Muted", "Already muted") if on else ("Unmuted", "Was not muted")
    for episode, changed in results:
        words = _brief(episode.goal or episode.report)
        say(done if changed else already, safe(episode.id, "bold cyan"), words)


def _in_scope(mind: "Mind", rows: Sequence[Listed], everywhere: bool) -> list[Listed]:
    here = project.id if (project := mind.project()) else None
    chosen = [row for row in rows if everywhere or row.project_id == here]
    if rows and not chosen:
        note(f"Other projects have {len(rows):,}: add --all.")
    return chosen


def _list_marks(marks: Sequence["UnhelpfulMark"], as_json: bool) -> None:
    if as_json:
        emit([mark_json(mark) for mark in marks])
    elif marks:
        listing = table("Id", "Marked", "Request", "Did not help with")
        for mark in marks:
            cells = (local(mark.time), mark.request, _brief(mark.action))
            listing.add_row(safe(mark.memory, "cyan"), *map(safe, cells))
        say(listing)
    else:
        say("Nothing is marked here. `mind unhelpful ID` says that something sent did not help.")


def _episode_json(episode: Episode, is_muted: bool) -> dict[str, object]:
    return {
        "id": episode.id,
        "muted": is_muted,
        "goal": episode.goal,
        "client": episode.client,
        "started_at": iso(episode.started_at),
    }


def _brief(words: str) -> str:
    return shortened(one_line(words), _WORDS)
