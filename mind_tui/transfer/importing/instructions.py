"""Instruction files and auto-memory, imported as candidates. A changed file proposes its change."""

import os
import time
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING

from mind_tui.beliefs.rules import LONGEST_QUOTE, MOST_PATHS, checked_scope, storable
from mind_tui.beliefs.scopes import idle_patterns
from mind_tui.capture.projects import resolve, top_of
from mind_tui.clients import instruction_files
from mind_tui.clients.instruction_files import Instructions
from mind_tui.clients.records import Records
from mind_tui.domain.items import Actor, Flag, Item, Kind, Source, Status
from mind_tui.domain.review import Proposal, Scope, Testimony
from mind_tui.domain.work import Project
from mind_tui.errors import Refused
from mind_tui.files.links import leads_to, way_out
from mind_tui.files.text import read_text
from mind_tui.language import globs
from mind_tui.language.display import count
from mind_tui.mind import Mind
from mind_tui.redaction import without_private
from mind_tui.repository import locate
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.items import Items
from mind_tui.transfer.importing.job import FileResult, Format, ImportJob, Sample

if TYPE_CHECKING:
    from mind_tui.language.markdown.instructions import Rule

LARGEST_FILE = 2 << 20
FILE = Actor("file")
"""Not the person: a file comes with any repository that they clone."""

_REWORDED = 0.6
_LEFT = "It is no longer in its file."
_NOT_INSTRUCTIONS = ("readme", "license", "changelog", "contributing", "skill.md")


def _recognises(sample: Sample) -> bool:
    path = sample.path.absolute()
    if sample.named and path.suffix == ".txt":  # as browsers and Notepad save them
        path = path.with_suffix("")
    if instruction_files.is_instructions(path) or instruction_files.is_auto_memory(path):
        return True
    return (
        sample.named
        and path.suffix == ".md"
        and not path.name.lower().startswith(_NOT_INSTRUCTIONS)
    )


def _load(job: ImportJob) -> FileResult:
    mind, path = job.mind, Path(os.path.abspath(job.path))
    content = instruction_files.read(without_private(read_text(path, LARGEST_FILE)))
    is_memory = instruction_files.is_auto_memory(path)
    if (place := _place(job, path, is_memory)) is None:
        return FileResult(note="its project is not known; import it with --project PATH")
    project, name, folder = place
    scope = project.id if project else None
    patterns = _scope(project, content.paths, folder) if project else ()
    paths = _spelt_out(patterns)
    occasion, written = f"file {name}", min(path.stat().st_mtime, time.time())
    items = Items(mind.store)
    known = {
        quote: item
        for quote, number in EvidenceRows(mind.store).quotes_from(occasion, scope).items()
        if (item := items.find(number))
    }
    found = {storable(rule.text)[:LONGEST_QUOTE]: rule for rule in _rules(content, path, is_memory)}
    dropped = {q: item for q, item in known.items() if q not in found and item.status.is_live}
    new: list[Item] = []
    for quote, rule in found.items():
        before = known.get(quote)
        may_be_reworded = before is None or before.status is Status.SUPERSEDED
        earlier = _earlier_wording(quote, dropped) if may_be_reworded else None
        if before and _has_moved(mind, before, name, paths):
            earlier = dropped[quote] = before
        elif before and not (earlier and earlier.status is Status.ACCEPTED):
            if before.batch == name and before.created_at > written:
                mind.beliefs.upkeep.backdate(before.id, written)
            _welcome_back(mind, before)
            continue
        proposal = Proposal(
            rule.text,
            scope,
            _kind(rule, content, is_memory),
            paths,
            channel="file",
            origin=f"{name}:{rule.line}",
            batch=name,
            evidence=(Testimony(Source.SELF_REPORT, quote, occasion=occasion, time=written),),
            said_at=written,
            supersedes=(earlier.id,) if earlier and earlier.status is Status.ACCEPTED else (),
        )
        try:
            proposed = mind.beliefs.proposals.propose(
                proposal, Actor("claude-code") if is_memory else FILE
            )
        except Refused:  # forgotten
            continue
        dropped = {old: item for old, item in dropped.items() if item.id != proposed.item.id}
        new += [proposed.item] * proposed.is_new
        _welcome_back(mind, proposed.item)
    for item in dropped.values():
        if item.batch == name:
            mind.beliefs.upkeep.expire(item.id, _LEFT)
    notes = [_note(job, new, len(found), [*dropped.values()])]
    if project and found and (idle := idle_patterns(patterns, project.root)):
        notes.append(f"no file matches {', '.join(idle)}")
    notes += _on_includes(path, content, project, quiet=bool(found))
    return FileResult(note="; ".join(notes))


def _scope(project: Project, written: tuple[str, ...], folder: str) -> tuple[str, ...]:
    """A file's patterns start at the folder that it speaks for."""
    if folder and all(pattern.startswith("!") for pattern in written):
        written = ("**", *written)
    placed = tuple(globs.under(folder, pattern) for pattern in written[:MOST_PATHS])
    return checked_scope(Scope(project.id, placed)).paths


def _spelt_out(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """Without braces, where there is room for that."""
    plain = tuple(dict.fromkeys(one for each in patterns for one in globs.alternatives(each)))
    return plain if len(plain) <= MOST_PATHS else patterns


def _on_includes(
    path: Path, content: Instructions, project: Project | None, *, quiet: bool
) -> list[str]:
    """None is read. The person is offered only those that stay within the file's project."""
    root = locate(path.parent).root if project else None
    targets = {
        name: way_out(path.parent / os.path.expanduser(name), root)
        for name in instruction_files.includes(content.markdown)[:5]
    }
    notes = [f"@{name} {leads_to(target)}" for name, target in targets.items() if target]
    if not quiet and (inside := [name for name, target in targets.items() if not target]):
        notes.append(f"it includes {', '.join(inside)}, which you can import by name")
    return notes


def _has_moved(mind: Mind, item: Item, name: str, paths: tuple[str, ...]) -> bool:
    """The file now speaks for other paths. A scope that the person gave the rule is no change."""
    if item.batch != name or not item.status.is_live:
        return False
    given = {*paths} if item.project_id else set()
    held = (item.paths, mind.beliefs.revisions(item.id)[0].paths)
    return all(given != {*_spelt_out(each)} for each in held)


def _welcome_back(mind: Mind, item: Item) -> None:
    """A card that expired because its rule left the file, as on another branch, returns with it."""
    if Flag.EXPIRED in item.flags:
        expiries = (entry for entry in mind.beliefs.history(item.id) if entry.verb == "expire")
        if (latest := next(expiries, None)) and latest.reason == _LEFT:
            mind.beliefs.upkeep.strengthen(item.id)


def _rules(content: Instructions, path: Path, is_memory: bool) -> "list[Rule]":
    from mind_tui.language.markdown.instructions import find_notes, find_rules

    if is_memory:
        return find_notes(content.markdown, is_topic=bool(content.type or content.description))
    return find_rules(content.markdown, all_rules=instruction_files.holds_only_rules(path))


def _kind(rule: "Rule", content: Instructions, is_memory: bool) -> Kind:
    """What a client noted for itself is its own report, so a fact there is a hypothesis."""
    from mind_tui.language.kinds import infer_kind

    inferred = infer_kind(rule.quote)
    if is_memory and content.type != "feedback" and not inferred.is_personal:
        return Kind.PREFERENCE if content.type == "user" else Kind.HYPOTHESIS
    return inferred if inferred.is_personal else Kind.DIRECTIVE


def _place(job: ImportJob, path: Path, is_memory: bool) -> tuple[Project | None, str, str] | None:
    """The project (None: global), the file's name for people, and the folder that it speaks for."""
    home = str(Path.home())
    name = f"~{str(path)[len(home) :]}" if path.is_relative_to(home) and home != "/" else str(path)
    if job.project is None and path in instruction_files.user_files():
        return None, name, ""
    where = locate(str(path.parent))
    if is_memory and path.parent.parent.parent.name == "projects":
        # The folder's name cannot be turned back into a path; the sessions beside it have one.
        sessions = sorted(path.parent.parent.glob("*.jsonl"))
        folders = (record.get("cwd") for file in sessions for record in Records(file).lines(50))
        folder = next((f for f in folders if isinstance(f, str)), None)
        if folder is None and job.project is None:
            return None
        job.admit(folder := folder or job.mind.folder)
        project = job.project or resolve(job.mind.store, folder)
    else:
        project = job.own_project()
    real = Path(os.path.realpath(path.parent), path.name)
    is_its_own = top_of(job.mind.store, path.parent) == project.root  # as a submodule's file is
    others = [where.root] if where.common_dir and not is_its_own else []
    for root in (*others, project.root):
        if real.is_relative_to(root) and not is_memory:
            relative = real.relative_to(root)
            return project, relative.as_posix(), instruction_files.folder_of(relative)
    return project, name, ""


def _earlier_wording(quote: str, dropped: dict[str, Item]) -> Item | None:
    """A rule that left the file as a like one came is taken to have been reworded."""
    likeness = {old: SequenceMatcher(None, old.split(), quote.split()).ratio() for old in dropped}
    closest = max(likeness, key=likeness.__getitem__, default=None)
    return dropped[closest] if closest and likeness[closest] >= _REWORDED else None


def _note(job: ImportJob, new: list[Item], found: int, dropped: list[Item]) -> str:
    cards = [job.mind.beliefs.card(item.id) for item in new]
    parts = [f"{len(new)} new of {count(found, 'rule')}" if found else "no rules"]
    clashes = [
        f"{card.item.id} contradicts {other.id}" + (f" ({other.origin})" if other.origin else "")
        for card in cards
        for other in card.conflicts
    ]
    replaced = {old.id for card in cards for old in card.supersedes}
    left = [i.id for i in dropped if i.status is Status.ACCEPTED and i.id not in replaced]
    parts += clashes[:5] + [f"{len(clashes) - 5} more contradictions"] * (len(clashes) > 5)
    parts += [f"accepted, but no longer in the file: {', '.join(left)}"] * bool(left)
    return "; ".join(parts)


INSTRUCTIONS = Format(
    "Your home folder",
    _recognises,
    _load,
    lambda: [*instruction_files.user_files(), *instruction_files.auto_memories()],
)
