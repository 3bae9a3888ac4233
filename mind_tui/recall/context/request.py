"""A request for context: what is asked, where, and what the asking session already has."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple, Self

from mind_tui.clients.preloading import ClientEnvironment
from mind_tui.domain.work import Episode, Project
from mind_tui.errors import MindError
from mind_tui.language.intent import Intent, intent_of, subject_of
from mind_tui.language.tokens import query_terms, terms
from mind_tui.recall.context import paths
from mind_tui.recall.context.instruction_files import LoadedFiles
from mind_tui.store.held_lines import HeldLine

MOST_BUDGET = 1_000_000


class SessionState(NamedTuple):
    """By default, that of a request from no session."""

    name: str | None = None
    held: Mapping[str, HeldLine] = MappingProxyType({})
    """Each memory that it has, with the request that sent it and the line."""
    session_id: int | None = None
    touched_paths: Sequence[str] = ()
    compacted_at: float = 0.0
    turn: int = 0
    """Where the standing rules' rotation stands, when they do not all fit."""
    is_under_way: bool = False
    """The client has already answered or done something in it."""
    is_starting: bool = False
    """It has just been opened by a person: no subagent's, and not after a compaction."""
    was_told_of_overflow: bool = False

    def remembers(self, episode: Episode) -> bool:
        return episode.session_id == self.session_id and episode.started_at > self.compacted_at


@dataclass(frozen=True)
class ContextRequest:
    project: Project | None
    now: float
    action: str = ""
    """Empty asks for the standing rules alone."""
    words: Mapping[str, str] = field(default_factory=dict)
    """The terms to search for, each with the word that it came from."""
    budget: int = MOST_BUDGET
    client: str = "cli"
    session: SessionState = field(default_factory=SessionState)
    named_paths: Sequence[str] = ()
    loaded: LoadedFiles | None = None
    """The instruction files that the client reads by itself."""
    keep: bool = True
    """Whether to store a trace."""
    private: bool = False
    """The trace may not hold the action's words."""

    def __post_init__(self) -> None:
        if not 0 <= self.budget <= MOST_BUDGET:
            raise MindError(f"A budget is from 0 to {MOST_BUDGET:,} bytes, not {self.budget:,}.")

    @classmethod
    def of(
        cls,
        action: str,
        project: Project | None,
        now: float,
        budget: int,
        client: str,
        session: SessionState,
        *,
        keep: bool,
        private: bool = False,
        environment: ClientEnvironment | None = None,
    ) -> Self:
        """Reads the action for its terms and paths."""
        root = project.root if project else None
        subject = subject_of(action) if intent_of(action) is Intent.PAST else action
        return cls(
            project,
            now,
            action,
            words=query_terms(subject) if terms(subject) else {},  # "ok, thanks" is about nothing
            budget=budget,
            client=client,
            session=session,
            named_paths=paths.mentioned(action, root),
            loaded=LoadedFiles(client, root, environment),
            keep=keep,
            private=private,
        )

    @property
    def project_id(self) -> int | None:
        return self.project.id if self.project else None

    @property
    def root(self) -> str | None:
        return self.project.root if self.project else None

    @property
    def is_hurried(self) -> bool:
        """A hook or a preview waits for it, so it can spare little time for a busy store."""
        return self.session.name is not None or not self.keep


def day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(max(0.0, moment)))
