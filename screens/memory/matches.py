"""How the matched words of an episode are drawn."""

import time
from collections.abc import Collection

from textual.content import Content

from mind_tui.domain.context import Hit
from mind_tui.domain.work import Role
from mind_tui.language.snippets import passage
from mind_tui.screens.memory.search import FoundEpisode
from mind_tui.screens.text import BLANK, HEADING, KEY, MUTED, PaneLine, heading, joined, text, wrap

_SPEAKERS: dict[str | None, tuple[str, str]] = {
    Role.HUMAN: ("you", KEY),
    Role.AGENT: ("agent", HEADING),
    Role.TOOL: ("tool", MUTED),
}
_MOST_SHOWN, _LINES = 3, 4


def speaker(hit: Hit) -> tuple[str, str]:
    return _SPEAKERS.get(hit.role, ("task", MUTED))


def matched(hit: Hit, terms: Collection[str], length: int) -> Content:
    shown = passage(hit.text, terms, max(length, 8))
    content = text(shown.text)
    for start, end in shown.marks:
        content = content.stylize(KEY, start, end)
    return content


def matched_lines(found: FoundEpisode, width: int) -> list[PaneLine]:
    lines: list[PaneLine] = []
    for hit in found.hits[:_MOST_SHOWN]:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(hit.time))
        about = [(part, MUTED) for part in (when, hit.branch, hit.id) if part]
        lines += wrap(joined([speaker(hit), *about]), width, limit=1)
        lines += [*wrap(matched(hit, found.terms, (width - 8) * _LINES), width, indent=2), BLANK]
    return [*lines, heading("The task", width)]
