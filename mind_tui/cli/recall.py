"""`mind search`, `mind context` and `mind model`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from mind_tui.cli.recent import Branch, Since, Until
from mind_tui.cli.terminal import (
    Json,
    ProjectPath,
    actor,
    console,
    emit,
    note,
    open_mind,
    safe,
    say,
    table,
)
from mind_tui.domain.context import MemoryType
from mind_tui.errors import MindError

if TYPE_CHECKING:
    from mind_tui.domain.context import Hit
    from mind_tui.mind import Mind

commands = typer.Typer()
model = typer.Typer(help="Inspect or fetch the embedding model.")
commands.add_typer(model, name="model")

_MARGIN = len("2026-03-02  ")
_LEAST_ROOM, _WIDE = 40, 120


@commands.command()
def search(
    query: Annotated[
        list[str] | None,
        typer.Argument(
            help="Words, a question, a path or a name; and since: until: on: session: branch:."
        ),
    ] = None,
    limit: Annotated[int, typer.Option(help="The most hits to show.")] = 10,
    types: Annotated[
        list[MemoryType] | None, typer.Option("--type", help="Only this type. Can be repeated.")
    ] = None,
    since: Since = None,
    until: Until = None,
    on: Annotated[str | None, typer.Option(metavar="DATE", help="Only this day or month.")] = None,
    session: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this session, by its name's start.")
    ] = None,
    branch: Branch = None,
    everywhere: Annotated[bool, typer.Option("--all", help="Search every project.")] = False,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Find beliefs, skills, episodes and events, each with its standing."""
    from mind_tui.beliefs.filter_grammar import split_search, work_terms
    from mind_tui.daemon import recall

    words, within = split_search(" ".join(query or ()))
    flags = {"since": since, "until": until, "on": on, "session": session, "branch": branch}
    for name, value in flags.items():
        within += () if value is None else work_terms(name, value, flag=True)
    if not (query or within):
        raise MindError("Give words to search for, or a filter such as --since yesterday.")
    with open_mind(project) as mind:
        hits, mode = recall.search(mind, words, limit, types, everywhere, within)
        hidden = mind.beliefs.hidden
        hits = [hit for hit in hits if hit.id not in hidden]
        names = _project_names(mind)
        if words.strip():
            _note_shortfalls(mind, mode)
        if (
            not hits
            and not everywhere
            and mind.recall.search(words, None, 1, types=types, everywhere=True, within=within)
        ):
            note("Other projects have matches: add --all.")
    if as_json:
        emit([_hit_json(hit, names, mode) for hit in hits])
    elif not hits:
        say("Nothing matches.")
    else:
        _print_hits(hits, words, names if everywhere else None)


@commands.command()
def context(
    action: Annotated[
        list[str], typer.Argument(help='What is about to be done; "" for the rules.')
    ],
    budget: Annotated[int | None, typer.Option(help="In UTF-8 bytes, wrapper included.")] = None,
    session: Annotated[
        str | None, typer.Option(help="A name under which nothing is sent twice.")
    ] = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Print exactly what a client would be given for an action."""
    from mind_tui.daemon import recall

    client = "cli" if (who := actor()).is_human else who.name
    with open_mind(project) as mind:
        given = recall.context(mind, " ".join(action), budget, client, session)
        _note_shortfalls(mind, given.mode)
    if as_json:
        request = given.trace.request
        emit(
            {"request": given.request, "text": given.text, "bytes": request.used}
            | {"budget": request.budget, "mode": given.mode, "notice": given.notice}
            | {"included": [each.id for each in given.trace.decisions if each.included]}
        )
        return
    sys.stdout.flush()
    sys.stdout.buffer.write(given.text.encode())  # the budget is in UTF-8, whatever the locale
    sys.stdout.buffer.flush()
    if given.notice:
        note(given.notice)
    elif not given.text and sys.stderr.isatty():
        note("Nothing to send. `mind why` says what was considered.")


@model.callback(invoke_without_command=True)
def default(invocation: typer.Context, as_json: Json = False) -> None:
    if invocation.invoked_subcommand is None:
        status(as_json)


@model.command()
def status(as_json: Json = False) -> None:
    """Show which model is set, how it is served, and how much is embedded."""
    from dataclasses import asdict

    from mind_tui.admin.model import inspect

    with open_mind(None) as mind:
        found = inspect(mind)
    if as_json:
        emit(asdict(found))
        return
    agreement = f", mean cosine {found.agreement} with the original" if found.agreement else ""
    say(f"Model    {found.name}")
    say(f"State    {found.state}{agreement}")
    say(f"Cache    {found.folder}")
    say(f"Vectors  {found.vectors:,} stored, {found.waiting:,} to make")
    if not found.enabled:
        say("Models are switched off, so search uses words alone.")
    elif found.state.startswith("not "):
        say("`mind model fetch` gets it now; otherwise the daemon does on first use.")


@model.command()
def fetch(
    again: Annotated[bool, typer.Option("--again", help="Compile it even if it is.")] = False,
    as_json: Json = False,
) -> None:
    """Download and compile the model now."""
    from mind_tui.admin import model as models

    with open_mind(None) as mind:
        if not mind.config.semantic:
            raise MindError("Models are switched off (MIND_SEMANTIC or `semantic` in the config).")
        models.fetch(mind.config, again)
    status(as_json)


def _note_shortfalls(mind: "Mind", mode: str) -> None:
    if mode != "hybrid" and "models are off" not in mode:
        note(f"Searched by {mode}. `mind model` says more.")
    if (waiting := mind.recall.unindexed()) > 20_000:
        note(f"About {waiting:,} memories are not indexed yet; `mind consolidate` does that.")


def _project_names(mind: "Mind") -> dict[int | None, str]:
    from mind_tui.store.projects import Projects

    return {project.id: project.name for project in Projects(mind.store).all()}


def _hit_json(hit: "Hit", names: dict[int | None, str], mode: str) -> dict[str, object]:
    from datetime import UTC, datetime

    return {
        "id": hit.id,
        "type": hit.type,
        "text": hit.text,
        "source": hit.source,
        "standing": hit.standing,
        "score": round(hit.score, 4),
        "time": datetime.fromtimestamp(hit.time, UTC).isoformat(timespec="seconds"),
        "project": names.get(hit.project_id),
        "session": hit.session,
        "branch": hit.branch,
        "episode": hit.episode,
        "mode": mode,
    }


def _print_hits(hits: "list[Hit]", query: str, names: dict[int | None, str] | None) -> None:
    """A message takes two lines, so that the best of ten does not scroll off a small screen."""
    from datetime import date

    from rich.text import Text

    from mind_tui.language.snippets import passage
    from mind_tui.language.tokens import query_terms
    from mind_tui.recall.search.queries import read_subject

    wanted, screen = query_terms(read_subject(query).words), console()
    room = max(_LEAST_ROOM, screen.width - _MARGIN)
    listing = table("", "")
    listing.columns[0].no_wrap = True
    for hit in hits:
        is_item = hit.type in (MemoryType.BELIEF, MemoryType.SKILL)
        standing = f"episode, {hit.standing}" if hit.type is MemoryType.EPISODE else hit.standing
        about = (
            standing,
            names.get(hit.project_id, "global") if names is not None else None,
            hit.branch if screen.width >= _WIDE else None,
        )
        style = "green" if hit.is_believed else "yellow" if is_item else "dim"
        label = safe(f"{' · '.join(filter(None, about))}: ", style)
        length = sys.maxsize if is_item else max(_LEAST_ROOM, 2 * room - len(label))
        while True:
            shown = passage(hit.text, wanted, length)
            words = safe(shown.text)
            for start, end in shown.marks:
                words.stylize("bold", start, end)
            told = Text.assemble(label, words)
            if is_item or length <= _LEAST_ROOM or len(told.wrap(screen, room)) <= 2:
                break
            length = length * 9 // 10  # wrapping wastes some room, and wide characters take two
        day = safe(date.fromtimestamp(hit.time).isoformat(), "dim")
        listing.add_row(Text.assemble(safe(hit.id, "cyan"), "\n", day), told)
    say(listing)
