"""What each format's reader is given, and what it hands back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from mind_tui.capture.pauses import settings_at
from mind_tui.capture.projects import resolve
from mind_tui.clients.fields import Record
from mind_tui.clients.records import Records
from mind_tui.domain.items import Actor
from mind_tui.domain.work import Event, Project
from mind_tui.errors import Refused
from mind_tui.mind import Mind
from mind_tui.repository import locate
from mind_tui.transfer.importing.walk import is_named_as_json

_SAMPLED_LINES = 100
_SAMPLED_RECORDS = 10


class Paused(Refused):
    """A whole file is left out. The message is what pauses its project."""


class Sample:
    """The start of a file, read at most once however many formats look at it."""

    def __init__(self, path: Path, *, named: bool) -> None:
        self.path = path
        self.named = named
        """The person gave this very file, not a folder that holds it."""

    @cached_property
    def opening(self) -> str:
        return Records(self.path).opening()

    @cached_property
    def records(self) -> list[Record]:
        """The first objects, whether the file is JSON Lines, an array or a Gemini document."""
        if "{" not in self.opening or not self._is_json():
            return []
        source = Records(self.path)
        header = islice(source.document("messages"), 1) if '"projectHash"' in self.opening else ()
        return [*header, *islice(source.lines(_SAMPLED_LINES), _SAMPLED_RECORDS)]

    def _is_json(self) -> bool:
        """A script or a page that quotes some JSON is not. A log may open with a torn line."""
        start = self.opening.lstrip("\ufeff\0 \t\r\n")
        if is_named_as_json(self.path) or start.startswith(("{", "[")):
            return True
        objects = [line.lstrip().startswith("{") for line in start.splitlines() if line.strip()]
        return self.named and not start.startswith("#!") and 2 * sum(objects) >= len(objects)


@dataclass(frozen=True, slots=True)
class ImportJob:
    mind: Mind
    path: Path
    project: Project | None
    """Where everything goes, if the person said."""
    actor: Actor
    advance: Callable[[int], None]
    """Takes the bytes of this file that have been read."""

    def admit(self, folder: str) -> None:
        """Raise `Paused` if capture is off in a folder of the file's, or where it is being sent."""
        store, config = self.mind.store, self.mind.config.on_request()
        settings = settings_at(store, config, folder).beside(config.for_project(self.project))
        if pause := settings.paused_by("capture"):
            raise Paused(pause)

    def own_project(self, *, by_place: bool = True) -> Project:
        """For a file that a project keeps: the one named, else its repository, else this one."""
        self.admit(folder := str(self.path.absolute().parent))
        self.admit(str(self.path.resolve().parent))
        if self.project:
            return self.project
        if not (by_place and locate(folder).common_dir):
            self.admit(folder := self.mind.folder)
        return resolve(self.mind.store, folder)


@dataclass(frozen=True, slots=True)
class FileResult:
    events: int = 0
    """How many were new."""
    skipped: int = 0
    """Records that were torn or unknown."""
    note: str = ""
    """One line for the person."""
    final: bool = False
    """Reading the file again would add nothing, for as long as it does not change."""
    withheld: Mapping[str, int] = field(default_factory=dict)
    """Events that were left out, counted by what pauses them."""


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    recognises: Callable[[Sample], bool]
    load: Callable[[ImportJob], FileResult]
    """Raises `MindError` to have the file named and passed over."""
    usual_files: Callable[[], list[Path]] = list
    """What to import when the person gives no path."""
    events: Callable[[Records], Iterable[Event]] = lambda _: ()
    """The sessions' events in a file, without storing them."""
