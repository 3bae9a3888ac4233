"""A team file, imported as candidates. Nothing in it is accepted or run."""

import hashlib
import re

from mind_tui.capture.projects import resolve
from mind_tui.domain.items import BELIEF_KINDS, Actor, Item, Kind, Proposal, Source, Testimony
from mind_tui.domain.work import Project
from mind_tui.errors import MindError, StoreError
from mind_tui.mind import Mind
from mind_tui.operations import team_file
from mind_tui.operations.importing.loading import Format, Job, Loaded, Sample
from mind_tui.operations.team_file import OCCASION, Entry
from mind_tui.repository import locate
from mind_tui.store import origins
from mind_tui.store.items import Items

TEAM = Actor("team")


def _recognises(sample: Sample) -> bool:
    return bool(re.search(rf"^\s*{team_file.MARK}\s*=", sample.opening, re.MULTILINE))


def _load(job: Job) -> Loaded:
    entries, mind = team_file.read(job.path), job.mind
    where = locate(str(job.path.absolute().parent))
    in_repository = (
        resolve(mind.store, where.root) if where.common_dir and not job.project else None
    )
    project = job.project or in_repository or mind.own_project()
    refused = []
    for entry in entries:
        try:
            _propose(mind, entry, project, job.path.name)
        except StoreError:
            raise
        except (MindError, ValueError, KeyError, TypeError, AttributeError) as error:
            refused.append(f"{entry['id'][:8]}: {error}")
    note = f"{len(entries)} entries, for review in {project.name}"
    return Loaded(skipped=len(refused), note="; ".join([note, *refused[:5]]))


def _propose(mind: Mind, entry: Entry, project: Project, file: str) -> None:
    items, key = Items(mind.store), "".join(entry["id"].split())[:64]
    words = entry.get("text") or repr(team_file.skill_of(entry))
    # Each wording of an entry is an occasion of its own, so a changed entry is proposed again.
    occasion = f"{OCCASION}{key} {hashlib.sha256(words.encode()).hexdigest()[:12]}"
    own = items.by_uuid(key)
    if items.buried_at(key) or origins.brought_by(mind.store, occasion, project.id):
        return
    if own and own.project_id == project.id and _was_written_from(mind, own, entry, project):
        return
    said = Testimony(Source.SELF_REPORT, _account(entry), occasion=occasion, project_id=project.id)
    if entry["kind"] == Kind.SKILL:
        content = team_file.skill_of(entry)
        mind.skills.add(content, project.id, TEAM, channel="team", origin=file, evidence=(said,))
        return
    if entry["kind"] not in BELIEF_KINDS:
        raise MindError(f"{entry['kind']!r} is not a kind")
    earlier = [item for one in (key, *_listed(entry, "replaces")) for item in _known_as(mind, one)]
    proposal = Proposal(
        entry["text"],
        project.id,
        Kind(entry["kind"]),
        tuple(_listed(entry, "paths")),
        channel="team",
        origin=file,
        batch=file,
        evidence=(said,),
        supersedes=tuple(
            item.id
            for item in earlier
            if item.status.is_live and item.project_id == project.id and item.kind in BELIEF_KINDS
        ),
    )
    mind.beliefs.propose(proposal, TEAM)


def _was_written_from(mind: Mind, own: Item, entry: Entry, project: Project) -> bool:
    """One's own entry comes back with every pull, and is no news."""
    return own.kind is Kind.SKILL or any(
        team_file.without_private_paths(revision.text, project.root) == entry.get("text")
        for revision in mind.beliefs.revisions(own.id)
    )


def _known_as(mind: Mind, key: str) -> list[Item]:
    items = Items(mind.store)
    arrived = items.many(origins.items_with(mind.store, f"{OCCASION}{key} "))
    return [*filter(None, [items.by_uuid(key)]), *arrived]


def _account(entry: Entry) -> str:
    """The teammate's provenance. It is hearsay here: their evidence does not travel."""
    who = str(entry.get("proposed_by", "someone")).replace("human", "a person")
    account = f"Accepted by a teammate; proposed by {who} on {entry.get('proposed_on', 'no date')}"
    for key, verb in (("supported_by", "supported"), ("contradicted_by", "contradicted")):
        if sources := _listed(entry, key):
            account += f"; {verb} there by: {', '.join(sources)}"
    return account


def _listed(entry: Entry, key: str) -> list[str]:
    value = entry.get(key, [])
    return [str(one) for one in (value if isinstance(value, list) else [value])]


TEAM_FILES = Format("Mind team file", _recognises, _load)
