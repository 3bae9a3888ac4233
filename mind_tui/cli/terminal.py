"""What every command shares: options, opening the store, and printing that keeps text as text."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mind_tui.domain.items import Actor, Item
from mind_tui.errors import MindError
from mind_tui.language.display import visible
from mind_tui.language.time.dates import last_day

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.table import Table
    from rich.text import Text

    from mind_tui.mind import Mind

Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
ProjectPath = Annotated[
    Path | None,
    typer.Option("--project", metavar="PATH", help="The project's folder. Default: this one."),
]
RevisionOption = Annotated[
    int | None,
    typer.Option("--revision", metavar="N", help="Refuse unless the item is at this revision."),
]
Until = Annotated[
    str | None,
    typer.Option(
        "--until",
        metavar="DATE",
        help="The last day on which it holds: 2027-03-02, friday, 3d, 2w; or never.",
    ),
]

_PIPE_WIDTH = 160


@contextmanager
def open_mind(project: Path | None = None, embedder: bool = False) -> "Iterator[Mind]":
    """With `embedder`, the model serves if it is ready. No command waits for it unasked."""
    from mind_tui.mind import Mind
    from mind_tui.store.database import FAILURES, explain

    if project is not None and project.is_file():
        raise MindError(f"--project takes a folder, and {project} is a file.")
    with Mind.open(project=project) as mind:
        try:
            if project and not (project.expanduser().exists() or mind.project()):
                note(f"There is no folder {project}, so it counts as a new project.")
            _hide_trials(mind)
            if embedder:
                from mind_tui.admin.model import choose_embedder

                mind.embedder = choose_embedder(mind.settings())
            yield mind
        except FAILURES as error:
            raise explain(error, mind.store.path) from error


def actor() -> Actor:
    from mind_tui.beliefs.authority import actor_of

    return actor_of(os.environ)


def _hide_trials(mind: "Mind") -> None:
    """From a client, whose session may be in the control arm."""
    from mind_tui.domain.ids import Prefix
    from mind_tui.store.models.meta import MetaKey

    if mind.store.meta(MetaKey.LIVE_TRIAL_OPEN) and not actor().is_human:
        from mind_tui.store.live_trials import LiveTrialRows

        running = LiveTrialRows(mind.store).running()
        mind.beliefs.hidden = frozenset(Prefix.SKILL.of(trial.skill) for trial in running)


def end_of(until: str | None) -> float | None:
    from mind_tui.language.time.end_dates import typed_end

    return None if until is None else typed_end(until, time.time())


def emit(value: object) -> None:
    """ASCII-only JSON: control and direction characters cannot reach a terminal through it."""
    sys.stdout.write(json.dumps(value, indent=2 if sys.stdout.isatty() else None) + "\n")


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    piped = not (sys.stderr if stderr else sys.stdout).isatty() and "COLUMNS" not in os.environ
    width = _PIPE_WIDTH if piped else None
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(*parts: "RenderableType") -> None:
    """One line from these parts, or a table. Strings are never read as markup."""
    from rich.text import Text

    shown = [safe(part) if isinstance(part, str) else part for part in parts]
    console().print(*shown, soft_wrap=all(isinstance(part, Text) for part in shown))


def note(text: str) -> None:
    """A remark for the person that a script reading stdout should not get."""
    sys.stderr.write(visible(text) + "\n")


def safe(text: str, style: str = "") -> "Text":
    from rich.text import Text

    return Text(visible(text), style=style)


def table(*headers: str) -> "Table":
    from rich.table import Table

    listing = Table(box=None, pad_edge=False, header_style="bold dim", show_header=any(headers))
    for header in headers:
        listing.add_column(safe(header), overflow="fold")
    return listing


def confirm(question: str, yes: bool) -> None:
    """Return only if the person agrees."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise MindError(f"There is no terminal in which to ask: {question} Pass --yes to agree.")
    if not typer.confirm(visible(question), err=True):
        raise MindError("Nothing was done.")


def iso(moment: float | None) -> str | None:
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def item_json(item: Item) -> dict[str, Any]:
    return {
        "id": item.id,
        "uuid": item.uuid,
        "text": item.text,
        "kind": item.kind,
        "status": item.status,
        "flags": sorted(item.flags),
        "project": item.project_name,
        "paths": item.paths,
        "revision": item.revision,
        "created_at": iso(item.created_at),
        "raised_at": iso(item.raised_at),
        "worded_by": item.worded_by or None,
        "said_at": iso(item.said_at),
        "ends_at": iso(item.ends_at),
        "until": item.ends_at and last_day(item.ends_at),
    }
