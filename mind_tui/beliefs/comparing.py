"""Corrects a repeat or conflict found by wording, using the beliefs' headings, files and paths."""

import os

from mind_tui.domain.items import Item, under_heading
from mind_tui.domain.meaning import Relation
from mind_tui.domain.review import Proposal
from mind_tui.language import globs
from mind_tui.language.comparison.referents import head_two_things, shortened_paths
from mind_tui.store.database import Store
from mind_tui.store.projects import Projects


def in_place(store: Store, claim: Item | Proposal, other: Item, by_wording: Relation) -> Relation:
    """`by_wording`: how the two relate without their headings."""
    (ours, text), (theirs, other_text) = map(under_heading, (claim.text, other.text))
    if by_wording is Relation.CONFLICT:
        is_apart = (
            bool(claim.batch and claim.batch == other.batch)  # a file's rules hold together
            or head_two_things(ours, theirs)
            or not globs.overlap(claim.paths, other.paths)
        )
    elif by_wording is Relation.REPEAT:
        is_apart = bool(ours and theirs and ours != theirs) or _are_two_files(
            store, claim.project_id, shortened_paths(text, other_text)
        )
    else:
        return by_wording
    return Relation.UNRELATED if is_apart else by_wording


def _are_two_files(store: Store, project_id: int | None, pairs: list[tuple[str, str]]) -> bool:
    """`README.md` is not short for `docs/README.md` in a project that has both."""
    project = Projects(store).get(project_id) if pairs and project_id else None
    if project is None:
        return False
    places = ({os.path.normpath(os.path.join(project.root, p)) for p in pair} for pair in pairs)
    return any(len(both) == 2 and all(map(os.path.lexists, both)) for both in places)
