"""A person's verdicts, and taking them back."""

import time
from pathlib import Path
from typing import Annotated

import typer

from mind_tui.admin import undo as verdicts
from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.card_details import wordings
from mind_tui.cli.item_output import entry_json, note_out_of_time, print_entries, print_item
from mind_tui.cli.terminal import (
    Json,
    ProjectPath,
    RevisionOption,
    Until,
    actor,
    emit,
    end_of,
    item_json,
    note,
    open_mind,
    say,
)
from mind_tui.domain.durations import DAY
from mind_tui.domain.guards import GuardState
from mind_tui.domain.items import Item, Kind, Status
from mind_tui.domain.review import Resolution, Seen
from mind_tui.errors import MindError
from mind_tui.language.display import count
from mind_tui.mind import Mind

commands = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID")]
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Several are one undo.")]
Reason = Annotated[str, typer.Option("--reason", help="Kept in the journal.", show_default=False)]


@commands.command()
def accept(
    short_ids: Ids,
    anyway: Annotated[
        str,
        typer.Option(metavar="REASON", help="Accept despite a warning.", show_default=False),
    ] = "",
    supersede: Annotated[
        bool, typer.Option("--supersede", help="Replace what it conflicts with.")
    ] = False,
    keep_both: Annotated[
        bool, typer.Option("--keep-both", help="What it conflicts with holds too.")
    ] = False,
    override: Annotated[
        bool, typer.Option("--override", help="Hold here in place of a global belief.")
    ] = False,
    wording: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="In another wording that `mind show` lists."),
    ] = None,
    until: Until = None,
    revision: RevisionOption = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Accept a candidate, so that clients are told it."""
    flags = zip(Resolution, (supersede, keep_both, override), strict=True)
    chosen = [resolution for resolution, given in flags if given]
    if len(chosen) > 1 or (chosen and len(short_ids) > 1):
        raise MindError("Settle one conflict at a time: --supersede, --keep-both or --override.")
    if wording and len(short_ids) > 1:
        raise MindError("--wording takes one id, since each card has wordings of its own.")
    if until is not None and len(short_ids) > 1:
        raise MindError("--until takes one id.")
    if len(short_ids) > 1:
        _bulk("accept", "Accepted", short_ids, anyway, revision, project, as_json)
        return
    with open_mind(project) as mind:
        seen = Seen(short_ids[0], revision)
        text = _wording(mind, seen, wording) if wording else None
        if mind.beliefs.get(seen).kind is Kind.SKILL and until is None:
            item = mind.skills.activate(seen, actor(), anyway=anyway)
        else:
            resolution = next(iter(chosen), None)
            item = mind.beliefs.verdicts.accept_as(
                seen, text, actor(), anyway, resolution, end_of(until)
            )
        holds = item.status is Status.ACCEPTED
        report(mind, "Accepted" if holds else "Too late for", item, as_json)
        if holds and (conflicts := mind.beliefs.card(item.id).conflicts):
            note(
                f"It still conflicts with {', '.join(other.id for other in conflicts)}. Run this "
                "again with --supersede, --keep-both or --override to settle that."
            )


def _wording(mind: Mind, seen: Seen, number: int) -> str:
    require_person(actor(), "accept a memory")
    card = mind.beliefs.card(seen)
    id, offered = card.item.id, wordings(card)
    if card.item.status is not Status.CANDIDATE:
        raise MindError(f"{id} is {card.item.status}; reword it with `mind edit`.")
    if number > len(offered):
        raise MindError(f"{id} has {count(len(offered), 'wording')}; see `mind show {id}`.")
    return offered[number - 1].text


@commands.command()
def reject(
    short_ids: Ids,
    reason: Reason = "",
    revision: RevisionOption = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Reject a candidate. It stays out, even if it is said again."""
    if len(short_ids) > 1:
        _bulk("reject", "Rejected", short_ids, reason, revision, project, as_json)
        return
    with open_mind(project) as mind:
        item = mind.beliefs.verdicts.reject(Seen(short_ids[0], revision), actor(), reason)
        report(mind, "Rejected", item, as_json)


@commands.command()
def snooze(
    short_id: Id,
    days: Annotated[
        int | None,
        typer.Option(min=0, max=3650, help="Default: until there is new evidence. 0 wakes it."),
    ] = None,
    revision: RevisionOption = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Put a card off until later."""
    with open_mind(project) as mind:
        seen = Seen(short_id, revision)
        if days == 0:
            report(mind, "Woke", mind.beliefs.verdicts.wake(seen, actor()), as_json)
        else:
            until = time.time() + days * DAY if days else None
            report(mind, "Snoozed", mind.beliefs.verdicts.snooze(seen, actor(), until), as_json)


@commands.command()
def merge(
    short_id: Id,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The belief that survives.")],
    revision: RevisionOption = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Merge a duplicate into another belief, which takes its evidence."""
    with open_mind(project) as mind:
        survivor = mind.beliefs.verdicts.merge(Seen(short_id, revision), into, actor())
        report(mind, "Merged into", survivor, as_json)


@commands.command()
def undo(
    entry_id: Annotated[
        str | None,
        typer.Argument(metavar="[ENTRY]", help="From `mind journal`. Default: your latest action."),
    ] = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Take back your latest action, or any entry of the journal."""
    with open_mind(project) as mind:
        _reversed("Undid", verdicts.undo(mind, actor(), entry_id), as_json)


@commands.command()
def redo(project: ProjectPath = None, as_json: Json = False) -> None:
    """Take back an undo."""
    with open_mind(project) as mind:
        _reversed("Redid", verdicts.redo(mind, actor()), as_json)


@commands.command()
def journal(
    limit: Annotated[int, typer.Option(min=1, max=10**6, help="How many entries.")] = 20,
    mine: Annotated[bool, typer.Option("--mine", help="Only a person's actions.")] = False,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """List the latest changes to the store: who, when and why."""
    with open_mind(project) as mind:
        entries = mind.beliefs.journal(limit, by_person=mine)
    if as_json:
        emit([entry_json(entry) for entry in entries])
    elif entries:
        print_entries(entries)
    else:
        say("Nothing has changed yet.")


def report(mind: Mind, verb: str, item: Item, as_json: bool) -> None:
    if as_json:
        emit(item_json(item))
    else:
        print_item(verb, item)
    note_out_of_time(item)
    if off := [each.id for each in mind.guards.of(item) if each.state is GuardState.DISARMED]:
        note(f"Not armed: {', '.join(off)}. To arm a guard again: mind guard add {item.id}")
    if item.kind is Kind.SKILL:
        for line in verdicts.settle(mind):
            note(line)


def _bulk(
    verb: str,
    done: str,
    short_ids: list[str],
    reason: str,
    revision: int | None,
    project: Path | None,
    as_json: bool,
) -> None:
    if revision is not None:
        raise MindError("--revision names the revision of one item; give one id.")
    with open_mind(project) as mind:
        result = mind.beliefs.verdicts.bulk(verb, short_ids, actor(), reason)
        for line in verdicts.settle(mind):
            note(line)
    if as_json:
        skipped = [{"id": short_id, "reason": why} for short_id, why in result.skipped]
        emit({"done": [item_json(item) for item in result.done], "skipped": skipped})
    for item in () if as_json else result.done:
        print_item(done, item)
        note_out_of_time(item)
    if result.skipped:
        reasons = "\n".join(why for _, why in result.skipped)
        raise MindError(f"{done} {len(result.done)} and skipped {len(result.skipped)}:\n{reasons}")


def _reversed(verb: str, done: verdicts.Reversed, as_json: bool) -> None:
    if as_json:
        emit(entry_json(done.entry))
    else:
        say(f"{verb}: {done.entry.summary}")
    for line in done.notes:
        note(line)
