"""`mind skill`: candidates, their trials and the gate."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mind_tui.cli import live_trials
from mind_tui.cli import trial_output as output
from mind_tui.cli.live_trial_output import say_sessions, sessions_json
from mind_tui.cli.skill_output import Key, report, say_trial, say_trials, skill_json, trial_json
from mind_tui.cli.terminal import (
    Json,
    ProjectPath,
    RevisionOption,
    actor,
    confirm,
    emit,
    note,
    open_mind,
    safe,
    say,
    table,
)
from mind_tui.domain.context import WRAPPER
from mind_tui.domain.ids import Prefix
from mind_tui.domain.live_trials import LiveTrial
from mind_tui.errors import MindError, NotFound
from mind_tui.language.display import count

if TYPE_CHECKING:
    from mind_tui.domain.items import Item
    from mind_tui.domain.skills import SkillContent
    from mind_tui.domain.work import Project
    from mind_tui.mind import Mind

commands = typer.Typer()
skill = typer.Typer(no_args_is_help=True)
commands.add_typer(skill, name="skill", help="Try skills, and activate those that help.")
skill.add_typer(live_trials.subcommands)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that holds a SKILL.md.")]


@skill.command()
def add(
    folder: Folder,
    everywhere: Annotated[bool, typer.Option("--global", help="For every project.")] = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Add a SKILL.md folder as a candidate. Adding it again after a change makes a revision."""
    from mind_tui.skills.folder import read_folder

    content, notes = read_folder(folder.expanduser())
    with open_mind(project) as mind:
        scope, origin = None if everywhere else mind.own_project().id, str(folder.resolve())
        item = mind.skills.add(content, scope, actor(), channel="file", origin=origin)
        report(mind, item, as_json, notes)


@skill.command()
def edit(
    key: Key,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Take it from this folder.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Let it say when the skill applies.")] = None,
    trigger: Annotated[str | None, typer.Option(help="When it applies.")] = None,
    steps: Annotated[str | None, typer.Option(help="Markdown.")] = None,
    reason: Annotated[str, typer.Option(help="Kept with the revision.")] = "",
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Change a skill, by default in $EDITOR. It then needs a new trial."""
    from mind_tui.beliefs.authority import require_person
    from mind_tui.domain.review import Seen
    from mind_tui.skills.content import from_body
    from mind_tui.skills.folder import read_folder

    given = {"name": name, "trigger": trigger, "steps": steps}
    changes: dict[str, Any] = {field: text for field, text in given.items() if text is not None}
    require_person(actor(), "edit a skill")
    with open_mind(project) as mind:
        item = _find(mind, key)
        content, notes = read_folder(source) if source else (from_body(item.body), [])
        if source or changes:
            content = replace(content, **changes)
        elif sys.stdin.isatty():
            content = _edited(content)
        else:
            raise MindError("Say what changes: --from DIR, --name, --trigger or --steps.")
        item = mind.skills.edit(Seen(item.id, item.revision), actor(), content, reason)
        report(mind, item, as_json, notes)


@skill.command("list")
def list_(
    everywhere: Annotated[bool, typer.Option("--all", help="Of every project.")] = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """List skills with their latest trial."""
    with open_mind(project) as mind:
        items = mind.beliefs.find("is:skill", mind.project(), everywhere=everywhere)
        found = [skill_json(mind, item) for item in items]
        elsewhere = mind.beliefs.count("is:skill", None, everywhere=True) - len(items)
    if as_json:
        emit(found)
    elif found:
        rows = table("id", "status", "name", "trial")
        for each in found:
            running = (trial for trial in each["live_trials"] if trial["state"] == "running")
            latest = next(running, each["trial"])
            trial = latest["summary"] if latest else each["gate"]["reason"]
            rows.add_row(*map(safe, (each["id"], each["status"], each["name"], trial)))
        say(rows)
    else:
        say("No skills here. `mind import` mines past sessions; `mind skill add DIR` adds one.")
    if elsewhere and not found:
        note(f"Other projects have {elsewhere}: `mind skill list --all`.")


@skill.command()
def show(key: Key, as_json: Json = False, project: ProjectPath = None) -> None:
    """Show a skill's steps, risks, trials and uses. `mind show` gives its provenance."""
    from mind_tui.skills.display import usage
    from mind_tui.skills.folder import render

    with open_mind(project) as mind:
        item = _find(mind, key)
        if as_json:
            emit(skill_json(mind, item))
            return
        card = mind.skills.card(item.id)
        say(render(card.content))
        for file in card.content.files:
            say(f"Bundled: {file.path}")
        if card.gate.trial:
            say_trial(card.gate.trial)
        say_trials(each for each in card.trials if each not in (card.gate.trial, card.running))
        if card.sources:
            episodes = " ".join(map(Prefix.EPISODE.of, card.sources[-20:]))
            say(f"Seen in {count(item.supports, 'session')}. Learned from {episodes}.")
        say(f"Used: {usage(card.uses)}.")
        report(mind, item, as_json=False)


@skill.command()
def cat(
    key: Key,
    file: Annotated[str | None, typer.Argument(help="A bundled file.")] = None,
    ticket: Annotated[
        str | None, typer.Option(help="From the context that offered a skill on trial.")
    ] = None,
    project: ProjectPath = None,
) -> None:
    """Print an active skill's SKILL.md, or one of its files. The person may print any skill."""
    from mind_tui.skills.content import from_body, text_of
    from mind_tui.skills.folder import with_bundle_list

    with open_mind(project) as mind:
        if ticket is not None:
            item = mind.skills.get(key, mind.project())
            content = mind.skills.live_trials.ticketed(item, ticket)
            key = f"{item.id} --ticket {ticket}"
        elif actor().is_human:
            content = from_body(_find(mind, key).body)
        else:
            content = mind.skills.active(key, mind.project())
    bundled = {each.path: each for each in content.files}
    if file is None and ticket:
        # Capture drops what is in the wrapper, so no other session finds it in this one's output.
        data, words = b"", f"<{WRAPPER}>\n{with_bundle_list(content, key)}</{WRAPPER}>\n"
    elif file is None:
        data, words = b"", with_bundle_list(content)
    elif (found := bundled.get(file.removeprefix("./"))) is not None:
        data, words = found.data, text_of(found) or "(not text; redirect it to a file)"
    else:
        raise NotFound(
            f"{content.name} has no file {file!r}. It has: {', '.join(bundled) or 'none'}."
        )
    if sys.stdout.isatty():
        say(words)
    else:
        sys.stdout.buffer.write(words.encode() if file is None else data)


@skill.command()
def diff(
    key: Key,
    since: Annotated[
        int | None, typer.Option(metavar="REVISION", help="Default: the one before.")
    ] = None,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Show what changed since an earlier revision."""
    with open_mind(project) as mind:
        item = _find(mind, key)
        since, lines = mind.skills.changes(item, since)
    if as_json:
        emit({"id": item.id, "since": since, "revision": item.revision, "diff": lines})
        return
    say(f"{item.id}, revision {since} to {item.revision}")
    for line in lines:
        say(safe(line, {"+": "green", "-": "red"}.get(line[:1], "")))


@skill.command()
def tasks(
    key: Key,
    target: Annotated[Path | None, typer.Option("--output", "-o", help="Default: stdout.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=500, help="At most this many.")] = 12,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Draft a tasks file from recorded episodes."""
    from mind_tui.files.links import require_inside
    from mind_tui.skills.drafting import HEADING
    from mind_tui.skills.tasks import render_tasks

    with open_mind(project) as mind:
        item = _find(mind, key)
        drafted = mind.skills.trials.draft(item, _trial_project(mind, item), limit)
    text = render_tasks(drafted, HEADING)
    if target:
        require_inside(target, given=True)
        try:
            with target.open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise MindError(f"Cannot write {target}: {error.strerror}.") from None
    if as_json:
        emit({"file": target and str(target), "tasks": [asdict(task) for task in drafted]})
    elif target:
        held = sum(task.held_out for task in drafted)
        say(f"Drafted {len(drafted)} in {target}, {held} of them held out. Read them, then:")
        say(f"  mind skill trial {item.id} --tasks {target} --runner claude-code")
    elif sys.stdout.isatty():
        say(text)
    else:
        sys.stdout.write(text)


@skill.command()
def trial(
    key: Key,
    tasks_file: Annotated[
        Path | None, typer.Option("--tasks", metavar="FILE", help="Default: drafted from episodes.")
    ] = None,
    runner: Annotated[str | None, typer.Option(metavar="COMMAND", help=output.RUNNER_HELP)] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a stopped trial.")] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Do not resume one.")] = False,
    workers: output.Workers = 1,
    timeout: output.TimeLimit = 600,
    seed: output.Seed = None,
    dry_run: output.DryRun = False,
    yes: output.Yes = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Run each task with and without the skill, in fresh copies of the project."""
    from mind_tui.beliefs.authority import require_person
    from mind_tui.skills.plan import task_lines
    from mind_tui.skills.tasks import read_tasks

    require_person(actor(), "run a trial")
    with open_mind(project) as mind:
        item, trials = _find(mind, key), mind.skills.trials
        if runner is not None:
            place = _trial_project(mind, item)
            chosen = read_tasks(tasks_file) if tasks_file else trials.draft(item, place)
            plan = trials.plan(
                item, place, chosen, runner, timeout=timeout, seed=seed, restart=restart
            )
        elif resume and not tasks_file:
            plan = trials.resumption(item)
        else:
            raise MindError(f"A trial needs --runner: {output.RUNNER_HELP}")
        if resume and not plan.resumes:
            raise MindError(f"{item.id} has no stopped trial with these tasks, runner and limit.")
        note(f"Resuming {plan.resumes.id}." if plan.resumes else f"A trial of {item.id}.")
        if not output.announce(
            plan.outline, task_lines(plan.spec), plan.cautions, dry_run, as_json
        ):
            return
        confirm("Start?", yes)
        with output.until_interrupted() as cancelled:
            done = trials.run(
                plan, actor(), workers=workers, report=output.show_progress, cancelled=cancelled
            )
        if done.finished_at is None:
            note(f"Stopped {done.id}. `mind skill trial {item.id} --resume` goes on from here.")
            raise typer.Exit(130)
        if as_json:
            emit(trial_json(done))
        else:
            say_trial(done)
            say(f"Logs: mind skill log {done.id}")
            report(mind, _find(mind, item.id), as_json=False)


@skill.command()
def log(
    id: Annotated[str, typer.Argument(metavar="TRIAL", help="Such as t3.")],
    task: Annotated[str | None, typer.Argument(help="Only this task.")] = None,
    as_json: Json = False,
) -> None:
    """Print what each run of a trial did, or the sessions of a live one."""
    from mind_tui.skills.display import mark

    with open_mind(None) as mind:
        found = mind.skills.trial(id)
    if isinstance(found, LiveTrial):
        if task is not None:
            raise NotFound(f"{found.id} is a trial on real sessions, and has no tasks.")
        if as_json:
            emit(sessions_json(found))
        else:
            say_sessions(found)
        return
    names = [each.name for each in found.spec.tasks]
    if task not in (None, *names):
        raise NotFound(f"{found.id} has no task {task!r}. It has: {', '.join(names)}.")
    runs = sorted((r for r in found.runs if task in (None, r.task)), key=lambda r: (r.task, r.arm))
    if as_json:
        emit([{"task": r.task, "arm": r.arm, **output.run_json(r), "log": r.log} for r in runs])
        return
    for run in runs:
        say(safe(f"== {run.task}, {run.arm}: {mark(run)}", "bold"))
        say(run.log)


@skill.command()
def activate(
    key: Key,
    anyway: Annotated[
        str, typer.Option(metavar="REASON", help="Needed after an inconclusive trial.")
    ] = "",
    revision: RevisionOption = None,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Make a skill active, if its trial allows that."""
    with open_mind(project) as mind:
        item = mind.skills.activate(_find(mind, key).id, actor(), anyway, revision)
        report(mind, item, as_json, mind.skills.sync_files())


@skill.command()
def retire(key: Key, as_json: Json = False, project: ProjectPath = None) -> None:
    """Stop offering a skill, and remove the files that Mind wrote and you have not changed."""
    with open_mind(project) as mind:
        item = mind.beliefs.verdicts.retire(_find(mind, key).id, actor())
        report(mind, item, as_json, mind.skills.sync_files())


@skill.command()
def install(
    key: Key,
    user: Annotated[bool, typer.Option("--user", help="Under your home folder.")] = False,
    as_json: Json = False,
    project: ProjectPath = None,
) -> None:
    """Write an active skill to .claude/skills and .agents/skills, for as long as it is active."""
    with open_mind(project) as mind:
        item = _find(mind, key)
        if user and item.project_id is not None:
            raise MindError(
                f"{item.id} belongs to {item.project_name}; --user is for global skills."
            )
        root = Path.home() if user else Path(_trial_project(mind, item).root)
        report(mind, item, as_json, mind.skills.install(item.id, actor(), root))


@skill.command()
def uninstall(key: Key, as_json: Json = False, project: ProjectPath = None) -> None:
    """Remove the folders that Mind wrote. The skill stays active."""
    with open_mind(project) as mind:
        item = _find(mind, key)
        report(mind, item, as_json, mind.skills.uninstall(item.id, actor()))


def _find(mind: "Mind", key: str) -> "Item":
    """Through `beliefs`, which hides a skill on trial from a client."""
    return mind.beliefs.get(mind.skills.get(key, mind.project()).id)


def _trial_project(mind: "Mind", item: "Item") -> "Project":
    here = mind.own_project() if item.project_id is None else mind.project()
    return mind.skills.trials.project_for(item, here)


def _edited(content: "SkillContent") -> "SkillContent":
    from mind_tui.files.editor import edit_in_editor
    from mind_tui.skills.content import tidy
    from mind_tui.skills.folder import parse, render

    text = render(content).rstrip()
    while True:
        text = edit_in_editor(text)
        try:
            return tidy(replace(parse(text), files=content.files))
        except MindError as error:
            confirm(f"{error} Go on editing?", yes=False)
