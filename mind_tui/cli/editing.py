"""Changing a memory that is already there, and looking at how it has changed."""

import os
import sys
from difflib import unified_diff
from itertools import pairwise
from typing import Annotated

import typer

from mind_tui.cli.item_output import (
    entry_json,
    evidence_json,
    note_redaction,
    print_entries,
    print_items,
)
from mind_tui.cli.items import Global, KindOption, Paths, belief_kind, note_idle_paths, typed_paths
from mind_tui.cli.terminal import (
    Json,
    ProjectPath,
    RevisionOption,
    Until,
    actor,
    emit,
    end_of,
    iso,
    open_mind,
    safe,
    say,
)
from mind_tui.cli.verdicts import Id, Reason, report
from mind_tui.domain import ids
from mind_tui.domain.items import Revision, Source
from mind_tui.domain.review import Scope, Seen, Testimony
from mind_tui.errors import MindError, NotFound, Refused

commands = typer.Typer()
evidence = typer.Typer(
    help="Attach evidence by hand, or remove a wrong link.", no_args_is_help=True
)
commands.add_typer(evidence, name="evidence")


@commands.command()
def edit(
    short_id: Id,
    text: Annotated[
        str | None,
        typer.Argument(metavar="[TEXT]", help="With no change given, $EDITOR opens on the text."),
    ] = None,
    kind: KindOption = None,
    everywhere: Global = False,
    here: Annotated[
        bool, typer.Option("--here", help="Let it hold in all of this project.")
    ] = False,
    paths: Paths = None,
    until: Until = None,
    reason: Reason = "",
    revision: RevisionOption = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Change a belief's text, kind, scope or end date. The old revision is kept."""
    from mind_tui.beliefs.authority import require_person
    from mind_tui.files.editor import edit_in_editor

    if everywhere and here:
        raise MindError("Give --global or --here, not both.")
    require_person(actor(), "edit a memory")
    with open_mind(project) as mind:
        item, scope = mind.beliefs.get(Seen(short_id, revision)), None
        if everywhere or here or paths:
            owner = None if everywhere else (not here and item.project_id) or mind.own_project().id
            scope = Scope(owner, typed_paths(mind, paths))
        drafted = text is None and kind is None and scope is None and until is None
        if drafted and not (
            sys.stdin.isatty() or os.environ.get("VISUAL") or os.environ.get("EDITOR")
        ):
            raise MindError("Give the new text, --kind, --global, --here, --path or --until.")
        if drafted:
            text = edit_in_editor(item.text)
        try:
            item = mind.beliefs.editing.edit(
                Seen(item.id, item.revision),
                actor(),
                text=text,
                kind=belief_kind(kind),
                scope=scope,
                ends_at=end_of(until),
                reason=reason,
            )
        except Refused as refusal:
            raise Refused(f"{refusal}\nYour draft:\n{text}") if drafted else refusal from None
        report(mind, f"Revision {item.revision} of", item, as_json)
        note_redaction(text)
        if paths:
            note_idle_paths(mind, item)


@commands.command()
def pin(short_id: Id, project: ProjectPath = None, as_json: Json = False) -> None:
    """Send an accepted item first in every context request."""
    with open_mind(project) as mind:
        report(mind, "Pinned", mind.beliefs.editing.pin(short_id, actor()), as_json)


@commands.command()
def unpin(short_id: Id, project: ProjectPath = None, as_json: Json = False) -> None:
    """Let a pinned item compete like any other."""
    with open_mind(project) as mind:
        report(mind, "Unpinned", mind.beliefs.editing.pin(short_id, actor(), False), as_json)


@commands.command()
def retire(
    short_id: Id,
    reason: Reason = "",
    revision: RevisionOption = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Stop sending an item that no longer holds. It keeps its history."""
    with open_mind(project) as mind:
        item = mind.beliefs.verdicts.retire(Seen(short_id, revision), actor(), reason)
        report(mind, "Retired", item, as_json)


@commands.command()
def restore(short_id: Id, project: ProjectPath = None, as_json: Json = False) -> None:
    """Bring back a retired, rejected, superseded or expired item."""
    with open_mind(project) as mind:
        report(mind, "Restored", mind.beliefs.verdicts.restore(short_id, actor()), as_json)


@commands.command()
def supersede(
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The belief that takes its place.")],
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Replace one belief with another: at once, or when the new one is accepted."""
    with open_mind(project) as mind:
        report(
            mind, f"In place of {old}:", mind.beliefs.verdicts.supersede(new, old, actor()), as_json
        )


@commands.command()
def revalidate(
    short_id: Id,
    revision: RevisionOption = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Say that a stale or contested belief still holds. `mind check run` asks its checks."""
    with open_mind(project) as mind:
        item = mind.beliefs.verdicts.revalidate(Seen(short_id, revision), actor())
        report(mind, "Revalidated", item, as_json)


@commands.command()
def history(short_id: Id, project: ProjectPath = None, as_json: Json = False) -> None:
    """Show an item's revisions, its journal, and its chain of supersession."""
    with open_mind(project) as mind:
        revisions, entries = mind.beliefs.revisions(short_id), mind.beliefs.history(short_id)
        chain = mind.beliefs.chain(short_id)
    if as_json:
        emit(
            {
                "revisions": [_revision_json(revision) for revision in revisions],
                "journal": [entry_json(entry) for entry in entries],
                "chain": [item.id for item in chain],
            }
        )
        return
    print_entries(entries)
    for before, after in pairwise(revisions):
        say(safe(f"\nRevision {after.number}", "bold"))
        for line in list(unified_diff(_lines(before), _lines(after), n=0, lineterm=""))[2:]:
            if not line.startswith("@@"):
                say(safe(f"{line[0]} {line[1:]}", "green" if line[0] == "+" else "red"))
    if len(chain) > 1:
        say(safe("\nSupersession, oldest first", "bold"))
        print_items(chain, with_project=False)


@evidence.command("add")
def add_evidence(
    short_id: Id,
    text: Annotated[str, typer.Argument(metavar="[TEXT]", help="What you saw.")] = "",
    event: Annotated[
        str | None, typer.Option(metavar="ID", help="A recorded event, from `mind search`.")
    ] = None,
    against: Annotated[bool, typer.Option("--against", help="It contradicts the item.")] = False,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Attach your word, or a recorded event, as evidence."""
    from mind_tui.beliefs.rules import testimony_of
    from mind_tui.store.events import Events

    if bool(text.strip()) == bool(event):
        raise MindError("Give either some text or --event ID.")
    with open_mind(project) as mind:
        item = mind.beliefs.get(short_id)
        said = Testimony(Source.HUMAN, text, supports=not against)
        if event:
            if not (found := Events(mind.store).find(ids.parse(event, ids.Prefix.EVENT)[1])):
                raise NotFound(f"There is no event {event}.")
            said = testimony_of(item, found, supports=not against)
        piece = mind.beliefs.proposals.add_evidence(item.id, said, actor(), by_hand=True)
    note_redaction(text)
    if piece is None:
        raise Refused(
            f"Only your own words can dispute a {item.kind}."
            if against and item.kind.is_personal
            else f"{item.id} already has this evidence; repeats from one occasion count once."
        )
    if as_json:
        emit(evidence_json(piece))
    else:
        say(f"Added {piece.id} ({piece.source}) {'against' if against else 'for'} {item.id}.")


@evidence.command("remove")
def remove_evidence(
    evidence_id: Annotated[str, typer.Argument(metavar="ID", help="As `mind show` lists it.")],
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Remove a wrong link. The same session will not make it again."""
    with open_mind(project) as mind:
        report(
            mind,
            "Removed it from",
            mind.beliefs.editing.remove_evidence(evidence_id, actor()),
            as_json,
        )


def _lines(revision: Revision) -> list[str]:
    place = "project" if revision.project_id else "global"
    scope = " ".join(("scope:", place, *revision.paths))
    return [*revision.text.splitlines(), f"kind: {revision.kind}", scope]


def _revision_json(revision: Revision) -> dict[str, object]:
    return {
        "revision": revision.number,
        "text": revision.text,
        "kind": revision.kind,
        "actor": revision.actor,
        "time": iso(revision.time),
        "reason": revision.reason,
    }
