"""`mind check`: attach, approve, list and run local checks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from mind_tui.cli.terminal import (
    Json,
    ProjectPath,
    actor,
    confirm,
    emit,
    note,
    open_mind,
    safe,
    say,
    table,
)
from mind_tui.errors import MindError

if TYPE_CHECKING:
    from mind_tui.domain.checks import Check, Condition
    from mind_tui.mind import Mind

commands = typer.Typer()
check = typer.Typer(help="Attach, list and run local checks that keep beliefs true.")
commands.add_typer(check, name="check")

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Approve the command without being asked.")]
CheckId = Annotated[str, typer.Argument(metavar="CHECK", help="A check's id, such as c3.")]
_STYLES = {"passed": "green", "failed": "red", "needs approval": "yellow"}
_OUTPUT_LINES = 12


@check.callback(invoke_without_command=True)
def default(context: typer.Context, as_json: Json = False, project: ProjectPath = None) -> None:
    if context.invoked_subcommand is None:
        list_(None, as_json, project)


@check.command()
def add(
    belief: Annotated[str, typer.Argument(metavar="ID", help="The belief, such as b12.")],
    command: Annotated[str | None, typer.Option(help="A shell command that must exit 0.")] = None,
    file: Annotated[
        str | None, typer.Option(help="A path that must exist, from the top of the project.")
    ] = None,
    contains: Annotated[str | None, typer.Option(help="Text that the file must contain.")] = None,
    matches: Annotated[
        str | None, typer.Option(help="A regular expression that the file must match.")
    ] = None,
    timeout: Annotated[int | None, typer.Option(help="Seconds that the command may take.")] = None,
    yes: Yes = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Attach a check to a belief, approve it, and run it once."""
    from mind_tui.beliefs.probes import validate

    condition = _condition(command, file, contains, matches, timeout)
    validate(condition)
    person = actor().is_human
    with open_mind(project) as mind:
        folder = _folder(mind, belief)
        if person and command is not None:
            _ask(mind, condition, folder, yes)
        added = mind.checks.add(belief, condition, folder, actor(), approve=person)
        _report(mind, mind.checks.run([added]) if person else [added], as_json, single=True)


@check.command()
def approve(
    check_id: CheckId, yes: Yes = False, as_json: Json = False, project: ProjectPath = None
) -> None:
    """Approve a check that a client suggested or an export restored, and run it once."""
    from mind_tui.beliefs.authority import require_person

    require_person(actor(), "approve a check")
    with open_mind(project) as mind:
        seen = mind.checks.get(check_id)
        folder = _folder(mind, seen.belief)
        _ask(mind, seen.condition, folder, yes)
        approved = mind.checks.approve(seen, folder, actor())
        _report(mind, mind.checks.run([approved]), as_json, single=True)


@check.command("list")
def list_(
    belief: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Only this belief's.")
    ] = None,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Show the checks of this project and of global beliefs."""
    with open_mind(project) as mind:
        found = mind.checks.of(belief) if belief else mind.checks.in_scope(mind.project())
        if as_json:
            emit([_json(mind, one) for one in found])
        elif not found:
            say("No checks here. Attach one: mind check add b12 --command 'make test'")
        else:
            listing = table("Check", "Belief", "Passes when", "State")
            for one in found:
                state = safe(one.state, _STYLES.get(one.state, ""))
                listing.add_row(one.id, one.belief, safe(str(one.condition)), state)
            say(listing)


@check.command()
def run(
    wanted: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="Checks or beliefs. Default: all approved here."),
    ] = None,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Run approved checks now. Exits 1 unless all of them pass."""
    with open_mind(project) as mind:
        done = mind.checks.run(mind.checks.chosen(wanted or [], mind.project()))
        _report(mind, done, as_json, single=False)
    if failed := [one.id for one in done if one.state != "passed"]:
        raise MindError(f"Did not pass: {', '.join(failed)}.")


@check.command()
def remove(check_id: CheckId, as_json: Json = False) -> None:
    """Take a check, and the evidence that it gave, off its belief."""
    with open_mind(None) as mind:
        removed = mind.checks.remove(check_id, actor())
        if as_json:
            emit(_json(mind, removed))
        else:
            say(f"Removed {removed.id} from {removed.belief}. `mind undo` puts it back.")


def _condition(
    command: str | None,
    file: str | None,
    contains: str | None,
    matches: str | None,
    timeout: int | None,
) -> "Condition":
    from mind_tui.domain.checks import Condition, Probe

    if command is not None and (file, contains, matches) == (None, None, None):
        return Condition(Probe.COMMAND, command, timeout=timeout)
    if file is not None and (command, timeout) == (None, None) and None in (contains, matches):
        if contains is not None:
            return Condition(Probe.CONTAINS, file, contains)
        return Condition(Probe.EXISTS if matches is None else Probe.MATCHES, file, matches or "")
    raise MindError(
        "Give either --command (with --timeout if you like), or --file (with --contains or "
        "--matches if you like)."
    )


def _folder(mind: "Mind", belief: str) -> str:

    return mind.checks.folder_for(belief, mind.top, mind.project())


def _ask(mind: "Mind", condition: "Condition", folder: str, yes: bool) -> None:
    from mind_tui.domain.checks import Probe
    from mind_tui.shell.commands import is_destructive, uses_network

    if condition.probe is Probe.COMMAND:
        limit = condition.timeout or mind.config.check_timeout
        note(f"Command:  {condition.target}")
        note(f"Folder:   {folder}")
        note(f"Runs:     at once, then about once a day, for at most {limit} s")
        if is_destructive(condition.target):
            note("Warning:  it may delete or overwrite something.")
        if uses_network(condition.target):
            note("Warning:  it uses the network.")
    else:
        note(f"Passes when {condition}, in {folder}")
    confirm("Approve exactly this?", yes)


def _report(mind: "Mind", checks: "Sequence[Check]", as_json: bool, *, single: bool) -> None:
    if as_json:
        emit(_json(mind, checks[0]) if single else [_json(mind, one) for one in checks])
        return
    if not checks:
        say("No approved checks here. `mind check list` shows those that await approval.")
    for one in checks:
        if not one.approved or one.last is None:
            say(f"Suggested {one.id}. It runs once a person approves: mind check approve {one.id}")
            continue
        reading, item = one.last.reading, mind.beliefs.get(one.belief)
        say(safe(f"{one.id} {one.state}: {reading.summary}", _STYLES.get(one.state, "")))
        if not reading.passed:
            for line in reading.output.splitlines()[-_OUTPUT_LINES:]:
                say(safe(f"    {line}", "dim"))
        standing = ", ".join([item.status, *sorted(item.flags)])
        say(f"  {item.id} ({standing}) {item.text}")
        for entry in mind.beliefs.history(item.id):
            if entry.verb == "auto-accept" and entry.time == one.last.time:
                say(f"  Accepted on this check's word. To take that back: mind undo {entry.id}")


def _json(mind: "Mind", one: "Check") -> dict[str, object]:
    from mind_tui.cli.terminal import item_json

    last = one.last and {
        "time": one.last.time,
        "passed": one.last.reading.passed,
        "summary": one.last.reading.summary,
        "output": one.last.reading.output,
    }
    return {
        "id": one.id,
        "item": item_json(mind.beliefs.get(one.belief)),
        "probe": one.condition.probe,
        "target": one.condition.target,
        "pattern": one.condition.pattern,
        "timeout": one.condition.timeout,
        "folder": one.folder,
        "added_by": one.added_by,
        "approved": one.approved,
        "state": one.state,
        "last_run": last,
    }
