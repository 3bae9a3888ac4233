"""Merging this store's decisions into a team file, without undoing a teammate's."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from mind_tui.beliefs.rules import tombstone
from mind_tui.domain.items import Item, Kind, Revision, Status
from mind_tui.domain.work import Project
from mind_tui.mind import Mind
from mind_tui.skills.content import encode_file, from_body
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal
from mind_tui.transfer import team_file
from mind_tui.transfer.team_file import OCCASION, Entry, TeamFile, digest, without_private_paths


@dataclass(frozen=True, slots=True)
class Written:
    entries: int
    changed_there: tuple[str, ...]
    """Accepted items whose entry a teammate has changed. The teammate's version stays."""
    removed_there: tuple[str, ...]
    """Accepted items that a teammate has removed. They stay out."""


def write(mind: Mind, project: Project, path: Path) -> Written:
    """Entries hold nothing that changes with use, so diffs show decisions."""
    has_content = path.is_file() and path.stat().st_size > 0
    merge = _Merge(mind, project, team_file.read(path) if has_content else TeamFile({}, set()))
    items = Items(mind.store)
    for status in (Status.RETIRED, Status.SUPERSEDED, Status.ACCEPTED):
        for item in items.in_scope(project.id, status):
            if item.project_id is not None:
                merge.take(item)
    shared = merge.without_forgotten()
    team_file.write(path, shared)
    return Written(len(shared.entries), tuple(merge.changed_there), tuple(merge.removed_there))


def versions(mind: Mind, item: Item, project: Project) -> dict[str, Revision]:
    """Every revision of the item, by the digest that its entry would have."""
    return {digest(_claim(each, project)): each for each in mind.beliefs.revisions(item.id)}


class _Merge:
    def __init__(self, mind: Mind, project: Project, found: TeamFile) -> None:
        self._mind, self._project, self._found = mind, project, found
        self._entries = dict(found.entries)
        self._keys = {digest(entry): key for key, entry in found.entries.items()}
        self.changed_there: list[str] = []
        self.removed_there: list[str] = []

    def take(self, item: Item) -> None:
        """Items that have ended come first, so that an heir can take over their entry."""
        ours = versions(self._mind, item, self._project)
        arrived = EvidenceRows(self._mind.store).occasion_of(item.number, OCCASION)
        key = arrived.split()[1] if arrived else item.uuid
        if key not in self._found.entries:  # a teammate may have said the same thing first
            key = next((self._keys[one] for one in ours if one in self._keys), key)
        there = self._entries.get(key)
        said = digest(there) if there else None
        if item.status is not Status.ACCEPTED:
            if said in ours or (arrived and arrived.split()[2] == said):
                del self._entries[key]
        elif there is None:
            if key in self._found.removed and not self._was_restored(item):
                self.removed_there.append(item.id)
            else:
                self._entries[key] = self._entry(key, item)
        elif said in ours and ours[said].number == item.revision and key != item.uuid:
            return  # the teammate's provenance stays with their entry
        elif said in ours or self._was_answered(key, there, item):
            self._entries[key] = self._entry(key, item)
        elif not (arrived and arrived.split()[2] == said):
            self.changed_there.append(item.id)

    def without_forgotten(self) -> TeamFile:
        buried_at = Items(self._mind.store).buried_at
        kept = {
            key: entry
            for key, entry in self._entries.items()
            if not (buried_at(key) or self._is_forgotten_wording(entry))
        }
        return TeamFile(kept, {*self._found.removed, *self._found.entries} - {*kept})

    def _is_forgotten_wording(self, entry: Entry) -> bool:
        """Unless the person has said it anew."""
        items, text = Items(self._mind.store), entry.get("text", "")
        if not (text and items.buried_at(tombstone(text, self._project.id))):
            return False
        return all(one.text != text for one in items.in_scope(self._project.id, Status.ACCEPTED))

    def _was_restored(self, item: Item) -> bool:
        """It ended here too, and was brought back: a later decision than the removal."""
        history = Journal(self._mind.store).of_item(item.number)
        return any(
            each.verb in ("retire", "supersede", "merge", "restore")
            or (each.undone and each.verb in ("accept", "remember"))
            for each in history
        )

    def _was_answered(self, key: str, there: Entry, item: Item) -> bool:
        """The teammate's version was imported, and the item was edited after that."""
        store, latest = self._mind.store, self._mind.beliefs.revisions(item.id)[-1]
        seen = EvidenceRows(store).quotes_from(team_file.occasion(key, there), self._project.id)
        arrivals = Items(store).many(seen.values())
        return item.revision > 1 and any(one.raised_at < latest.time for one in arrivals)

    def _entry(self, key: str, item: Item) -> Entry:
        card = self._mind.beliefs.card(item.id)
        claim = _claim(item, self._project)
        files = claim.pop("file", None)
        entry = {
            "id": key,
            **claim,
            **team_file.dates_of(item),
            "proposed_by": item.proposer,
            "proposed_on": datetime.fromtimestamp(item.created_at, UTC).date().isoformat(),
            "supported_by": sorted({piece.source.value for piece in card.supporting}),
            "contradicted_by": sorted({piece.source.value for piece in card.contradicting}),
            "replaces": sorted(old.uuid for old in card.supersedes if old.project_id),
            "file": files,
        }
        return {name: value for name, value in entry.items() if value}


def _claim(item: Item | Revision, project: Project) -> Entry:
    """The part of an entry that says something, apart from its provenance."""

    def public(text: str) -> str:
        return without_private_paths(text, project.root)

    entry: Entry = {"kind": item.kind.value}
    if item.kind is Kind.SKILL:
        content = from_body(item.body)
        entry |= {"name": content.name, "trigger": public(content.trigger)}
        entry |= {"steps": public(content.steps), "settings": public(content.settings)}
        entry["file"] = [encode_file(file, public) for file in content.files]
    else:
        entry["text"] = public(item.text)
    return entry | {"paths": [public(path).removeprefix("./") for path in item.paths]}
