"""Writing a belief and rewording one, in the editor."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from mind_tui.domain.items import BELIEF_KINDS, HUMAN, NO_END, Item, Kind
from mind_tui.domain.review import Proposal, Scope, Seen
from mind_tui.domain.work import Project
from mind_tui.errors import MindError, Refused
from mind_tui.language import globs
from mind_tui.language.time.dates import last_day
from mind_tui.language.time.end_dates import typed_end
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs import labels
from mind_tui.screens.dialogs.editor import EditForm, EditorDraft
from mind_tui.screens.text import TextPart
from mind_tui.store.projects import Projects

if TYPE_CHECKING:
    from mind_tui.mind import Mind

_KINDS = [kind.value for kind in BELIEF_KINDS]
_INFER = "auto"
_UNTIL = {"Until": "Its last day, if any: 2027-03-02, friday, 3d, 2w"}
_PATHS = {"Paths": "Patterns with commas between. Empty: all of the project"}


def _places(screen: ConsoleScreen, item: Item | None) -> dict[str, int | None]:
    """The likely scopes, by label. Any other project is a `scope` away."""
    mind = screen.mind
    projects: list[Project | None] = [screen.project, mind.project()]
    if item and item.project_id:
        projects.insert(0, Projects(mind.store).get(item.project_id))
    elif not any(projects):
        projects += Projects(mind.store).all()[:3]
    return {**{_label(p.name): p.id for p in projects if p}, "global": None}


def _label(name: str | None) -> str:
    return "global" if name is None else "global (project)" if name == "global" else name


def _draft_of(item: Item) -> EditorDraft:
    options = {"Kind": item.kind.value, "Scope": _label(item.project_name)}
    until = last_day(item.ends_at) if item.ends_at else ""
    return EditorDraft(item.text, item.revision, {**options, "Until": until})


def _end(draft: EditorDraft, stored: EditorDraft) -> float | None:
    """None while the field is as it was, so that new words may bring an end of their own."""
    typed = draft.options["Until"]
    return None if typed == stored.options["Until"] else typed_end(typed, time.time())


def _end_note(draft: EditorDraft, stored: EditorDraft) -> str:
    try:
        end = _end(draft, stored)
    except MindError as error:
        return f"{error} "
    if end is None:
        return ""
    return "It will have no end. " if end == NO_END else f"It will hold until {last_day(end)}. "


def edit_belief(
    screen: ConsoleScreen,
    id: str,
    then: Callable[[str], object] | None = None,
    start: str | None = None,
    scope: Scope | None = None,
) -> None:
    """`start` and `scope` stand in the editor at first, in place of the belief's own."""
    mind, item = screen.mind, screen.mind.beliefs.get(id)
    if item.kind is Kind.SKILL:
        raise Refused(f"A skill is edited on Skills: {screen.key_for('open')} goes there.")
    places, proposed = _places(screen, item), {}
    if scope and scope.project_id:
        label = _label(Projects(mind.store).get(scope.project_id).name)
        places = {label: scope.project_id, **places}
        proposed = {"Scope": label, "Paths": ", ".join(scope.paths)}

    begun_at = item.revision

    def load() -> EditorDraft:
        nonlocal item
        item = mind.beliefs.get(id)
        draft = _draft_of(item)
        draft = replace(draft, options={**draft.options, **proposed})
        return replace(draft, text=start) if start and item.revision == begun_at else draft

    def save(draft: EditorDraft) -> Item:
        scope = None
        if proposed or draft.options["Scope"] != _label(item.project_name):
            paths = tuple(globs.split(draft.options.get("Paths", "")))
            scope = Scope(places[draft.options["Scope"]], paths)
        kind = Kind(draft.options["Kind"])
        return mind.beliefs.editing.edit(
            Seen(id, draft.revision),
            HUMAN,
            text=draft.text,
            kind=kind,
            scope=scope,
            ends_at=_end(draft, _draft_of(item)),
            reason=draft.reason,
        )

    def notes(draft: EditorDraft) -> str:
        if draft == (stored := _draft_of(item)):
            return f"Revision {item.revision}, {item.status}. Nothing is changed yet."
        ending = _end_note(draft, stored)
        if replace(draft, options={**draft.options, "Until": stored.options["Until"]}) == stored:
            return ending
        pieces = (item.supports + item.contradictions) * (draft.text != item.text)
        sizes = [len(each.strip().encode(errors="replace")) for each in (item.text, draft.text)]
        return (
            f"{ending}Saving makes revision {item.revision + 1}: {sizes[0]} B → {sizes[1]} B."
            + (f" Its evidence ({pieces}) is for the old wording." if pieces else "")
        )

    def saved(new: Item) -> TextPart:
        if (new.revision, new.ends_at) == (item.revision, item.ends_at):
            return f"{id} is unchanged."
        if then:
            then(id)
        if new.ends_at != item.ends_at:
            until = f"until {last_day(new.ends_at)}" if new.ends_at else "with no end"
            return screen.undoable(f"Saved {id}: {new.status}, {until}.")
        return screen.undoable(f"Saved {id} as revision {new.revision}.")

    screen.dialogs.edit(
        EditForm(
            f"scope of {id}" if proposed else id,
            f"Editing {id}",
            load,
            save,
            saved,
            {"Kind": _KINDS, "Scope": [*places]},
            notes,
            asks_reason=True,
            fields={**(_PATHS if proposed else {}), **_UNTIL},
        )
    )


def write_belief(screen: ConsoleScreen, then: Callable[[Item], object], old: Item | None) -> None:
    """A new belief, or with `old` the one that supersedes it."""
    mind: Mind = screen.mind
    places = _places(screen, old)
    blank = EditorDraft("", 0, {"Kind": _INFER, "Scope": next(iter(places)), "Until": ""})

    def load() -> EditorDraft:
        draft = _draft_of(old) if old else blank
        return replace(draft, options={**draft.options, "Until": ""})

    def save(draft: EditorDraft) -> Item:
        place = places[draft.options["Scope"]]
        proposal = Proposal(
            draft.text,
            place,
            None if draft.options["Kind"] == _INFER else Kind(draft.options["Kind"]),
            paths=old.paths if old and old.project_id == place else (),
            channel="console",
            supersedes=(old.id,) if old else (),
            ends_at=_end(draft, blank),
        )
        return mind.beliefs.verdicts.remember(proposal, HUMAN)

    def saved(new: Item) -> TextPart:
        then(new)
        return screen.undoable(f"Saved {new.id}: {new.status} {new.kind}, {labels.where(new)}.")

    note = "A directive or preference is accepted at once. A claim of fact waits for evidence."
    if old:
        note = f"Once this is accepted, {old.id} is never sent again."
    screen.dialogs.edit(
        EditForm(
            f"after {old.id}" if old else "new",
            f"What replaces {old.id}?" if old else "New belief",
            load,
            save,
            saved,
            {"Kind": [_INFER, *_KINDS], "Scope": [*places]},
            lambda draft: _end_note(draft, blank) + note,
            fields=_UNTIL,
        )
    )
