"""Whether a rule worked: the sessions that had it, and what happened in them afterwards."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from typing import NamedTuple


class LapseKind(StrEnum):
    REPEATED = "repeated"
    """The person said it again."""
    STOPPED = "stopped"
    """Its guard fired."""
    BREACHED = "breached"
    """A recorded action matches its guard's condition."""
    RECURRED = "recurred"
    """The client made the very mistake that it warns of."""

    @property
    def label(self) -> str:
        others = {self.REPEATED: "you said", self.STOPPED: "stopped", self.BREACHED: "broken"}
        return others.get(self, self.value)


class RuleDelivery(NamedTuple):
    """When a session, or a subagent of it, first had a rule."""

    client: str
    session: str
    time: float
    loaded: bool
    """The client read it from its own instruction file, so Mind did not send it."""
    session_id: int | None
    """None if Mind recorded nothing of the session, and so cannot say how it went."""
    project_id: int | None


class Lapse(NamedTuple):
    """A sign, in a session that already had a rule, that the rule did not hold."""

    item: int
    kind: LapseKind
    client: str
    session: str
    time: float
    source: str
    """The id of its event or, for a firing, of its request."""
    quote: str
    """The person's words, or what the client did."""


@dataclass(frozen=True, slots=True)
class Adherence:
    deliveries: tuple[RuleDelivery, ...]
    lapses: tuple[Lapse, ...]
    """Both have the oldest first."""
    sees_breaking: bool
    """Only a guard's condition, or a pitfall's own mistake, shows that a client broke a rule."""

    @property
    def sent(self) -> int:
        return len(self.deliveries)

    @property
    def loaded(self) -> int:
        return sum(each.loaded for each in self.deliveries)

    @property
    def recorded(self) -> int:
        return sum(each.session_id is not None for each in self.deliveries)

    @property
    def repeated(self) -> int:
        return self.sessions_with(LapseKind.REPEATED)

    @property
    def broken(self) -> int:
        return self.sessions_with(LapseKind.STOPPED, LapseKind.BREACHED, LapseKind.RECURRED)

    @property
    def lapsed(self) -> int:
        """Sessions in which it was said again or broken, or both."""
        return self.sessions_with(*LapseKind)

    def sessions_with(self, *kinds: LapseKind) -> int:
        return len({(each.client, each.session) for each in self.lapses if each.kind in kinds})

    def where(self, is_wanted: Callable[[RuleDelivery], bool]) -> "Adherence":
        return self.among(tuple(filter(is_wanted, self.deliveries)))

    def among(self, deliveries: tuple[RuleDelivery, ...]) -> "Adherence":
        """The counts for some of the sessions."""
        kept = {(each.client, each.session) for each in deliveries}
        lapses = tuple(each for each in self.lapses if (each.client, each.session) in kept)
        return replace(self, deliveries=deliveries, lapses=lapses)


class WeeklyCounts(NamedTuple):
    """The recorded sessions that first had a belief in one week, and how many went wrong."""

    monday: date
    sessions: int
    repeated: int
    broken: int
    lapsed: int
    """Either, or both."""

    @property
    def share(self) -> float:
        return self.lapsed / self.sessions
