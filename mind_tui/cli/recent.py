"""`mind recent`."""

from typing import TYPE_CHECKING, Annotated

import typer

from mind_tui.cli.terminal import Json, ProjectPath, emit, iso, note, open_mind, safe, say, table
from mind_tui.errors import MindError
from mind_tui.language.display import count

if TYPE_CHECKING:
    from mind_tui.domain.work import SessionSummary

commands = typer.Typer()

MOST_SESSIONS = 1000
_SHORT_NAME = 8

Since = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="From this day on: 2026-03-02, today, yesterday or 7d."),
]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Up to the end of this day.")]
Branch = Annotated[str | None, typer.Option(metavar="NAME", help="Only work on this branch.")]


@commands.command()
def recent(
    limit: Annotated[int, typer.Option(help="The most sessions to show.")] = 10,
    branch: Branch = None,
    since: Since = None,
    until: Until = None,
    everywhere: Annotated[bool, typer.Option("--all", help="Of every project.")] = False,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """List the latest sessions: when, on which branch, about what, and how they ended."""
    from mind_tui.language.time.dates import period
    from mind_tui.store.projects import Projects
    from mind_tui.store.timeline import SessionSummaries

    if not 1 <= limit <= MOST_SESSIONS:
        raise MindError(f"The limit must be from 1 to {MOST_SESSIONS:,}, not {limit}.")
    start = None if since is None else period(since, "--since").start
    end = None if until is None else period(until, "--until").end
    branch = branch and branch.encode(errors="replace").decode()
    with open_mind(project) as mind:

        def latest(project_id: int | None, most: int) -> "list[SessionSummary]":
            summaries = SessionSummaries(mind.store)
            return summaries.recent(project_id, most, branch=branch, since=start, until=end)

        here = None if everywhere else mind.project()
        found = latest(here.id if here else None, limit) if here or everywhere else []
        if not found and not everywhere and latest(None, 1):
            note("Other projects have sessions: add --all.")
        names = {each.id: each.name for each in Projects(mind.store).all()}
    if as_json:
        emit([_summary_json(summary, names) for summary in found])
    elif found:
        _print_summaries(found, names if everywhere else None)
    else:
        say("No session matches." if branch or since or until else "No sessions yet.")


def _summary_json(summary: "SessionSummary", names: dict[int, str]) -> dict[str, object]:
    return {
        "session": summary.name,
        "client": summary.client,
        "project": names.get(summary.project_id),
        "branch": summary.branch,
        "started_at": iso(summary.started_at),
        "ended_at": iso(summary.ended_at),
        "summary": summary.summary,
        "tasks": summary.tasks,
        "outcome": summary.outcome or None,
    }


def _print_summaries(summaries: "list[SessionSummary]", names: dict[int, str] | None) -> None:
    from rich.text import Text

    from mind_tui.cli.item_output import local

    listing = table("Ended", "Session", "About")
    for column in listing.columns[:2]:
        column.no_wrap = True
    shown = _short_names([summary.name for summary in summaries])
    for summary in summaries:
        project = names.get(summary.project_id) if names else None
        facts = (project, summary.branch, summary.client, count(summary.tasks, "task"))
        details = safe(" · ".join(filter(None, (*facts, summary.outcome))), "dim")
        listing.add_row(
            safe(local(summary.ended_at)),
            safe(shown[summary.name], "cyan"),
            Text("\n").join([safe(summary.summary), details]),
        )
    say(listing)


def _short_names(names: list[str]) -> dict[str, str]:
    """As much of each as tells it from the rest. `session:` takes any such start."""
    longest = max(map(len, names))
    lengths = range(_SHORT_NAME, longest)
    enough = next((n for n in lengths if len({x[:n] for x in names}) == len(set(names))), longest)
    return {name: name[:enough] for name in names}
