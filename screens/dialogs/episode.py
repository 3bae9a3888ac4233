"""An episode in full: what was asked, what was run, and how it is known to have ended."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from mind_tui.domain.ids import Prefix
from mind_tui.domain.work import Basis, Episode, Outcome, Role, StoredEvent
from mind_tui.errors import NotFound
from mind_tui.language.display import ago
from mind_tui.screens.controller import Controller
from mind_tui.screens.dialogs.base import DIALOG, Dialog
from mind_tui.screens.dialogs.reader import READING, ReadingPane
from mind_tui.screens.keys import MOVING, key
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import (
    BAD,
    BLANK,
    GOOD,
    HEADING,
    ID,
    KEY,
    MUTED,
    STRONG,
    WARN,
    PaneLine,
    TextPart,
    field,
    heading,
    joined,
    text,
    wrap,
)
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.projects import Projects
from mind_tui.store.sessions import Sessions

if TYPE_CHECKING:
    from mind_tui.mind import Mind

ERASE = key("episode.forget", "ctrl+d", "forget", "erase", "Erase one of an episode's events")
_CITED = "▶ "
_SESSION_NAME = 18
"""Enough of it for `session:`."""
_OUTPUT_LINES = 6
"""Of a tool's output, unless it is the one cited or decides the outcome."""
_PREVIEW_EVENTS, _PREVIEW_LINES = 12, 4


def outcome(episode: Episode) -> tuple[str, str]:
    if episode.basis is Basis.CONTRADICTED:
        return "contradicted", BAD
    if episode.basis is Basis.OBSERVED:
        return f"observed {episode.outcome}", GOOD if episode.outcome is Outcome.SUCCESS else BAD
    if episode.basis is Basis.SELF_REPORTED:
        return f"self-reported {episode.outcome}", WARN
    return episode.basis.value, MUTED


def episode_lines(
    mind: "Mind", episode: Episode, width: int, cited: int = 0, *, preview: bool = False
) -> list[PaneLine]:
    project = Projects(mind.store).get(episode.project_id).name
    origin = f"{episode.client} in {project}, {ago(episode.started_at, time.time())}"
    page: list[PaneLine] = [
        *wrap((episode.goal or "(no request was recorded)", STRONG), width, limit=3),
        BLANK,
        *field("Outcome", outcome(episode), width, label_width=9),
        *field("Work of", origin, width, label_width=9),
    ]
    where = (Sessions(mind.store).get(episode.session_id).name[:_SESSION_NAME], episode.branch)
    page += field("Session", " on ".join(filter(None, where)), width, label_width=9)
    if episode.files:
        page += field("Changed", ", ".join(episode.files), width, label_width=9, limit=3)
    page += [BLANK, heading("What happened", width)]
    events = Events(mind.store).of_episode(episode.number)
    for event in events[:_PREVIEW_EVENTS] if preview else events:
        is_cited, proof = event.number == cited, event.number == episode.proof
        whole = is_cited or proof or event.role is not Role.TOOL
        limit = _PREVIEW_LINES if preview else None if whole else _OUTPUT_LINES
        page += _event(event, width, is_cited, proof, limit)
    if preview and len(events) > _PREVIEW_EVENTS:
        page.append(text((f"Open it for {len(events) - _PREVIEW_EVENTS:,} more.", MUTED)))
    return page


def _event(
    event: StoredEvent, width: int, cited: bool, proof: bool, limit: int | None
) -> list[Content]:
    who: TextPart = ("you", KEY) if event.role is Role.HUMAN else (event.client, HEADING)
    if event.command:
        code = event.exit_code
        ending = (
            ("exit unknown", MUTED) if code is None else (f"exit {code}", BAD if code else GOOD)
        )
        who = text(("$ ", MUTED), (event.command[:400], STRONG), "  ", ending)
    elif event.role is Role.TOOL:
        who = text((event.tool or "tool", MUTED), " ", ", ".join(event.files))
    notes = [(event.id, MUTED), *([("decides the outcome", WARN)] if proof else [])]
    title = text((_CITED, KEY) if cited else "", joined([who, *notes]))
    words = (event.text.strip(), MUTED if event.role is Role.TOOL and not cited else "")
    body = wrap(words, width, indent=2, limit=limit)
    return [*wrap(title, width, limit=3), *(body if words[0] else []), BLANK]


class EpisodeDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, *MOVING, *READING, ERASE]
    AUTO_FOCUS = "TextPane"

    def __init__(self, controller: Controller, prefix: Prefix, number: int) -> None:
        """For an event, its episode, opened at the event."""
        store = controller.mind.store
        event = Events(store).find(number) if prefix is Prefix.EVENT else None
        within = event.episode_id if event else number if prefix is Prefix.EPISODE else None
        episode = Episodes(store).find(within) if within else None
        if not (episode or event):
            raise NotFound(f"{prefix.of(number)} does not exist, or has been pruned or forgotten.")
        title = text("Episode ", (episode.id, ID)) if episode else prefix.of(number)
        super().__init__(controller, title, classes="-large")
        self._episode, self._cited = episode, event
        self._reading = ReadingPane(self._lines)
        self.keys.delegate_to(self._reading)

    def compose_contents(self) -> ComposeResult:
        yield self._reading.pane

    def hints(self) -> Hints:
        return [("down", "scroll"), "reader.page", "episode.forget", "dialog.close"]

    def on_mount(self) -> None:
        if self._cited:
            self.call_after_refresh(self._reading.pane.scroll_to_line, _CITED)

    def _lines(self, width: int, height: int) -> Sequence[PaneLine]:
        cited = self._cited
        if self._episode:
            return episode_lines(self.mind, self._episode, width, cited.number if cited else 0)
        return _event(cited, width, True, False, None) if cited else []

    def action_forget(self) -> None:
        from mind_tui.screens.dialogs.erase import pick_to_erase

        pick_to_erase(self.controller, self._episode, self._cited)
