"""The first screen of an empty store, and importing from inside the console."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from textual.message import Message

from mind_tui.domain.filters import Order
from mind_tui.errors import MindError, Refused
from mind_tui.language.display import count
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs.item_list import ItemList
from mind_tui.screens.review.extractor_flow import offer_in_brief
from mind_tui.screens.text import (
    BLANK,
    HEADING,
    KEY,
    MUTED,
    STRONG,
    WARN,
    Link,
    PaneLine,
    TextPart,
    bar,
    quoting,
    text,
    wrap,
)
from mind_tui.screens.widgets.text_pane import TextPane
from mind_tui.store.episodes import Episodes
from mind_tui.transfer.importing import lock

if TYPE_CHECKING:
    from mind_tui.transfer.importing.importer import Found, ImportProgress, ImportReport

_MEASURE = 72


@dataclass
class ImportAdvanced(Message):
    progress: "ImportProgress"


class Welcome:
    def __init__(self, screen: ConsoleScreen, items: ItemList, pane: TextPane) -> None:
        """While it is shown, it fills `pane` and hides `items`."""
        self._screen, self._items, self._pane = screen, items, pane
        self.shown = False
        self._found: list[Found] | None = None
        self._progress: ImportProgress | None = None
        self._importing = self._stopping = False
        self._reported = 0.0
        self._began = 0.0
        self._sequel: Callable[[], None] | None = None

    def update(self) -> None:
        screen, mind = self._screen, self._screen.mind
        was_shown = self.shown
        newest = partial(mind.beliefs.find, everywhere=True, limit=1, order=Order.NEWEST)
        if self._importing:  # it makes way for the first card
            self.shown = was_shown and not newest("is:review", None)
        else:
            self.shown = not (newest("", None) or Episodes(mind.store).page(None, 0, 1))
        if self._importing and was_shown and not self.shown:
            stop = screen.key_for("review.import")
            screen.say(f"Here are the first cards. The import goes on; {stop} stops it.")
        if self.shown != was_shown:
            screen.set_class(self.shown, "-welcome")
            self._items.hidden = self.shown
            screen.panes.make_home(self._pane if self.shown else self._items.rows)
        if self.shown:
            self.look_for_sessions()

    def look_for_sessions(self) -> None:
        if self._found is None:
            self._screen.tasks.read("welcome.look", self._discover, self._discovered)

    @property
    def has_offer(self) -> bool:
        """Whether the last look found anything to import. The key itself looks again."""
        return self._importing or bool(self._found)

    def _discover(self) -> "list[Found]":
        from mind_tui.transfer.importing.importer import on_offer

        return on_offer(self._screen.mind.folder)

    def _offered(self) -> str:
        sorts = {found.is_history for found in self._found or ()}
        if False not in sorts:
            return "the sessions on this machine"
        return "your sessions and instruction files" if True in sorts else "your instruction files"

    def _discovered(self, found: "list[Found]") -> None:
        self._found = found
        self._screen.reload()

    def lines(self, width: int, height: int) -> list[PaneLine]:
        measure = min(width, _MEASURE)
        margin = (width - measure) // 2

        def prose(piece: TextPart, indent: int = 0) -> list[PaneLine]:
            return [each.pad_left(margin) for each in wrap(quoting(piece), measure, indent=indent)]

        def offer(id: str, action: str, label: str) -> Link:
            content = text((self._screen.key_for(id), KEY), "  ", (label, STRONG))
            return Link(content.pad_left(margin), partial(self._screen.keys.perform, action))

        page = [
            *prose(
                ("A memory for coding agents that does not believe everything it hears.", HEADING)
            ),
            *prose("Mind finds what is worth keeping in your sessions. You decide."),
            BLANK,
            offer("review.import", "import", f"Import {self._offered()}"),
            *(each for piece in self._findings() for each in prose(piece, 3)),
            BLANK,
            offer("review.lend", "lend", "Import, and have your own model write the cards"),
            *prose((offer_in_brief(sum(found.sessions for found in self._found or ())), MUTED), 3),
            BLANK,
            offer("review.demo", "demo", "Look around a demo first"),
            *prose(("A week on two projects, in a store that is thrown away.", MUTED), 3),
            BLANK,
            *prose(
                (
                    "Unless you lend a model, everything stays on this machine. Secrets are "
                    "redacted before anything is written. To capture work as it happens, run "
                    "`mind connect`.",
                    MUTED,
                )
            ),
        ]
        return [*[BLANK] * max(0, (height - len(page)) // 3), *page]

    def _findings(self) -> list[TextPart]:
        if self._progress:
            return [_progress_line(self._progress)]
        if self._found is None:
            return [("Looking…", MUTED)]
        nothing = ("None in the usual folders. `mind import PATH` reads any other.", MUTED)
        return [*map(_found_line, self._found)] or [nothing]

    def require_demo(self) -> None:
        if not self.shown:
            raise Refused("The demo has a store of its own: run `mind demo`.")

    def action_demo(self) -> None:
        self._screen.controller.wants_demo = True
        self._screen.app.exit()

    def action_import(self) -> None:
        screen = self._screen
        if self._importing:
            self._stopping = True
        elif self.shown and self._found:
            self._begin()
        else:
            screen.tasks.read("welcome", self._discover, self._confirm)

    def after_import(self, then: Callable[[], None]) -> None:
        """At once, unless an import is under way or the first screen has one to offer."""
        if self.shown and self._found and not self._importing:
            self._begin()
        if self._importing:
            self._sequel = then
        else:
            then()

    def _confirm(self, found: "list[Found]") -> None:
        if not found:
            raise Refused("No sessions in the clients' usual folders. Use `mind import PATH`.")
        self._found = found
        body = text(
            *(text(piece, "\n") for piece in self._findings()), "\nOnly what is new is read."
        )
        title = f"Import {self._offered()}"
        self._screen.dialogs.choose(title, ("i", "Import them", self._begin), body=body)

    def _begin(self) -> None:
        self._importing, self._stopping, self._sequel = True, False, None
        self._began = time.monotonic()
        self._screen.say(f"Importing… {self._screen.key_for('review.import')} stops it.")
        self._screen.tasks.job(self._import, self._imported, self._stopped)

    def _import(self) -> "ImportReport":
        from mind_tui.mind import Mind
        from mind_tui.transfer.importing.consolidation import embedder_for_import
        from mind_tui.transfer.importing.importer import import_paths

        own = self._screen.mind
        mind = Mind(own.store, own.config, embedder_for_import(own.config), own.folder)
        return import_paths(mind, progress=self._report)

    def _report(self, progress: "ImportProgress") -> None:
        """On the import's thread."""
        if self._stopping or self._screen.tasks.closing:
            raise Refused(
                "Import stopped. What was read is kept; importing again goes on from there."
            )
        if time.monotonic() - self._reported > 0.1:
            self._reported = time.monotonic()
            self._screen.post_message(ImportAdvanced(progress))

    def show_progress(self, progress: "ImportProgress") -> None:
        if not self._importing:
            return
        self._progress = progress
        if self.shown:
            self._screen.reload()
        else:
            self._screen.show_bar()

    def bar_notes(self) -> list[TextPart]:
        """Beside the cards, where it leaves the status line to the verdicts."""
        if self.shown or not (self._importing or lock.is_running(self._screen.mind.home)):
            return []
        now = self._progress
        share = f" {now.done / now.total:.0%}" if now and now.total else ""
        return [(f"importing{share}", WARN)]

    def _ended(self) -> None:
        self._importing, self._progress = False, None
        self._screen.controller.reload()

    def _stopped(self, error: MindError) -> None:
        self._ended()
        raise error

    def _imported(self, report: "ImportReport") -> TextPart:
        self._ended()
        # The cursor has followed an early card down the list. Nobody was reading it.
        if self._screen.controller.last_key < self._began:
            self._screen.reload_from_top()
        if self._sequel:
            self._sequel()
        cards = count(report.candidates, "new candidate")
        read = count(report.events, "event") if report.events else count(report.files, "file")
        said = f"Imported {read}; {cards}."
        said = " ".join([said, *map(str, report.left_out.values())])
        if not report.failed:
            return said
        first = report.failed[0]
        return text(
            said, (f" {len(report.failed)} unreadable: {first.path.name}: {first.text}", WARN)
        )


def _progress_line(progress: "ImportProgress") -> TextPart:
    if not progress.total:
        return "Finding what is worth a card…"
    share = f" {progress.done / progress.total:.0%} of {progress.total / 1e6:,.1f} MB"
    return text(f"{progress.stage} ", bar(progress.done, progress.total, 24), share)


def _found_line(found: "Found") -> TextPart:
    if found.is_history:
        amount = f"{count(found.sessions, 'session')}, {found.size / 1e6:,.1f} MB"
    else:
        first, *rest = sorted(found.paths, key=lambda path: len(path.parts))
        amount = first.name + f" and {count(len(rest), 'more file')}" * bool(rest)
    return text(f"{found.name:<19}", (amount, MUTED))
