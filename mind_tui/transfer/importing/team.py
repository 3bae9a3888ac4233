"""A team file, imported as candidates. Nothing in it is accepted or run."""

import re
import time

from mind_tui.domain.items import BELIEF_KINDS, NO_END, Actor, Item, Kind, Source, Status
from mind_tui.domain.review import Proposal, Testimony
from mind_tui.domain.work import Project
from mind_tui.errors import MindError, StoreError
from mind_tui.language.display import count
from mind_tui.language.kinds import is_passing
from mind_tui.language.time.end_dates import timing
from mind_tui.mind import Mind
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.items import Items
from mind_tui.transfer import team_file
from mind_tui.transfer.importing.job import FileResult, Format, ImportJob, Sample
from mind_tui.transfer.team_export import versions
from mind_tui.transfer.team_file import OCCASION, Entry

TEAM = Actor("team")


def _recognises(sample: Sample) -> bool:
    return bool(re.search(rf"^[ \t]*{team_file.MARK}\s*=", sample.opening, re.MULTILINE))


def _load(job: ImportJob) -> FileResult:
    shared, mind = team_file.read(job.path), job.mind
    project = job.own_project()
    refused = []
    for key, entry in shared.entries.items():
        try:
            _propose(mind, key, entry, project, job.path.name)
        except StoreError:
            raise
        except (MindError, ValueError, KeyError, TypeError, AttributeError) as error:
            refused.append(f"{entry['id'][:8]}: {error}")
    notes = [f"{count(len(shared.entries), 'entry', 'entries')}, for review in {project.name}"]
    ended = [item for key in sorted(shared.removed) for item in _known_as(mind, key)]
    ended = [item for item in ended if item.project_id == project.id]
    for item in ended:
        if item.channel == "team":
            mind.beliefs.upkeep.expire(item.id)
    if kept := [item.id for item in ended if item.status is Status.ACCEPTED]:
        notes.append(f"accepted here, but removed by a teammate: {', '.join(kept)}")
    return FileResult(skipped=len(refused), note="; ".join([*notes, *refused[:5]]))


def _propose(mind: Mind, key: str, entry: Entry, project: Project, file: str) -> None:
    items, occasion = Items(mind.store), team_file.occasion(key, entry)
    if items.buried_at(key) or EvidenceRows(mind.store).quotes_from(occasion, project.id):
        return
    own = items.by_uuid(key)
    if (
        own
        and own.project_id == project.id
        and team_file.digest(entry) in versions(mind, own, project)
    ):
        return  # one's own entry comes back with every pull, and is no news
    said = Testimony(Source.SELF_REPORT, _account(entry), occasion=occasion, project_id=project.id)
    if entry["kind"] == Kind.SKILL:
        content = team_file.skill_of(entry)
        mind.skills.add(content, project.id, TEAM, channel="team", origin=file, evidence=(said,))
        return
    if entry["kind"] not in BELIEF_KINDS:
        raise MindError(f"{entry['kind']!r} is not a kind")
    earlier = [item for one in (key, *_listed(entry, "replaces")) for item in _known_as(mind, one)]
    said_at, ends_at = _dates(entry)
    proposal = Proposal(
        entry["text"],
        project.id,
        Kind(entry["kind"]),
        tuple(_listed(entry, "paths")),
        channel="team",
        origin=file,
        batch=file,
        evidence=(said,),
        said_at=said_at,
        ends_at=ends_at,
        supersedes=tuple(
            item.id
            for item in earlier
            if item.status.is_live and item.project_id == project.id and item.kind in BELIEF_KINDS
        ),
    )
    mind.beliefs.proposals.propose(proposal, TEAM)


def _dates(entry: Entry) -> tuple[float | None, float | None]:
    """An entry that is dated and has no `until` has no end. An earlier Mind wrote neither."""
    said, until = team_file.moment(entry, "said_on"), team_file.moment(entry, "until")
    ends_at = until.end if until else NO_END if said else None
    if not said and (timing(entry["text"], time.time()) or is_passing(entry["text"])):
        said = team_file.moment(entry, "proposed_on")
    return said and min((said.start + said.end) / 2, time.time()), ends_at


def _known_as(mind: Mind, key: str) -> list[Item]:
    items = Items(mind.store)
    arrived = items.many(EvidenceRows(mind.store).items_with(f"{OCCASION}{key} "))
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
