"""The circumstances of one request."""

import time
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from mind_tui.domain.work import Episode, Project
from mind_tui.recall.context.loaded import LoadedFiles


class SessionState(NamedTuple):
    """What the asking session already has."""

    held: Mapping[str, tuple[int, str]] = MappingProxyType({})
    session_id: int | None = None
    compacted_at: float = 0.0
    turn: int = 0
    is_under_way: bool = False
    """The client has already answered or done something in it."""
    is_starting: bool = False
    """It has just been opened by a person: no subagent's, and not after a compaction."""

    def remembers(self, episode: Episode) -> bool:
        return episode.session_id == self.session_id and episode.started_at > self.compacted_at


class Occasion(NamedTuple):
    project: Project | None
    now: float
    action: str = ""
    words: Mapping[str, str] = MappingProxyType({})
    """The action's terms, each with the word that it came from."""
    named_paths: Sequence[str] = ()
    touched_paths: Sequence[str] = ()
    loaded: LoadedFiles | None = None
    session: SessionState = SessionState()

    @property
    def project_id(self) -> int | None:
        return self.project.id if self.project else None

    @property
    def root(self) -> str | None:
        return self.project.root if self.project else None


def day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(max(0.0, moment)))
