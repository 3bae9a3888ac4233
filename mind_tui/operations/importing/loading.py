"""What a format is given, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from mind_tui.clients.fields import Record
from mind_tui.clients.records import Records
from mind_tui.domain.items import Actor
from mind_tui.domain.work import Project
from mind_tui.mind import Mind

_SAMPLED_LINES = 100
_SAMPLED_RECORDS = 10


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
        if "{" not in self.opening:
            return []
        source = Records(self.path)
        header = islice(source.document("messages"), 1) if '"projectHash"' in self.opening else ()
        return [*header, *islice(source.lines(_SAMPLED_LINES), _SAMPLED_RECORDS)]


@dataclass(frozen=True, slots=True)
class Job:
    mind: Mind
    path: Path
    project: Project | None
    """Where everything goes, if the person said."""
    actor: Actor
    advance: Callable[[int], None]
    """Takes the bytes of this file that have been read."""


@dataclass(frozen=True, slots=True)
class Loaded:
    events: int = 0
    """How many were new."""
    skipped: int = 0
    """Records that were torn or unknown."""
    note: str = ""
    """One line for the person."""
    final: bool = False
    """Reading the file again would add nothing, for as long as it does not change."""


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    recognises: Callable[[Sample], bool]
    load: Callable[[Job], Loaded]
    """Raises `MindError` to have the file named and passed over."""
    usual_files: Callable[[], list[Path]] = list
    """What to import when the person gives no path."""
