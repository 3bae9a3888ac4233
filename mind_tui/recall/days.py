"""A day's sessions, and what each of their prompts was sent."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from mind_tui.domain.context import Decision, Request
from mind_tui.domain.ids import Prefix
from mind_tui.domain.work import Project
from mind_tui.store.database import Store
from mind_tui.store.timeline import PromptEvent, SessionSummaries, TimeRange
from mind_tui.store.traces import Traces

MOST_SESSIONS = 500
_OPENING = 60
"""A request keeps a prompt's words but not its event: this many characters pair the two."""
_CLOCK_SKEW = 120.0


@dataclass(frozen=True, slots=True)
class Attendance:
    """One session's part in a day. With capture off, it is known by its requests alone."""

    client: str
    name: str | None
    """None for the requests that came from no session, such as `mind context`."""
    number: int | None
    project_id: int | None
    branch: str | None
    started_at: float
    ended_at: float
    summary: str
    requests: tuple[Request, ...] = ()

    @property
    def bytes_sent(self) -> int:
        return sum(request.used for request in self.requests)


@dataclass(frozen=True, slots=True)
class Prompt:
    id: str
    """Of its request; or of its event, if no request is on record."""
    time: float
    text: str
    request: Request | None = None
    sent: tuple[Decision, ...] = ()
    aside: bool = False
    """It was asked for a subagent or another window, whose context is its own."""


class Day:
    """By the local clock, in one project or in all."""

    def __init__(self, store: Store, project: Project | None, day: date) -> None:
        self.date, self._store = day, store
        project_id = project.id if project else None
        since, until = (_midnight(day + timedelta(days)) for days in (0, 1))
        self._period = TimeRange(store, project_id, since, until)
        summaries = SessionSummaries(store).recent(
            project_id, MOST_SESSIONS, since=since, until=until
        )
        worked = [
            Attendance(
                *(each.client, each.name, each.number, each.project_id, each.branch),
                *(each.started_at, each.ended_at, each.summary),
            )
            for each in summaries
        ]
        self.sessions = _with_requests(worked, Traces(store).between(project_id, since, until))
        """In the order in which they began."""
        overnight = [each.started_at for each in summaries if each.started_at < since]
        self.earlier = _date(max(filter(None, [self._period.before(), *overnight]), default=None))
        self.later = _date(self._period.after())
        """Like `earlier`, the nearest day on which anything happened."""

    def prompts(self, session: Attendance) -> list[Prompt]:
        said = self._period.prompts(session.number) if session.number else []
        sent = Traces(self._store).sent_by([request.number for request in session.requests])
        prompts = []
        for request in session.requests:
            if voiced := _voiced(request, said):
                said.remove(voiced)
            lines, aside = tuple(sent.get(request.number, ())), request.session != session.name
            prompts.append(Prompt(request.id, request.time, request.action, request, lines, aside))
        prompts += [Prompt(Prefix.EVENT.of(each.event), each.time, each.text) for each in said]
        return sorted(prompts, key=lambda prompt: prompt.time)


def _with_requests(worked: list[Attendance], requests: list[Request]) -> list[Attendance]:
    sessions = {(each.client, each.name): each for each in worked}
    asked: dict[tuple[str, str | None], list[Request]] = {}
    for request in requests:
        key = request.client, request.session
        if request.session and key not in sessions:  # it may be `name/subagent`
            key = request.client, request.session.rpartition("/")[0] or request.session
        asked.setdefault(key, []).append(request)
    for key, own in asked.items():
        first, last = own[0], own[-1]
        summary = next(
            (request.action for request in own if request.action and request.is_for_prompt), ""
        )
        known = sessions.get(key) or Attendance(
            *key, None, first.project_id, None, first.time, last.time, summary
        )
        sessions[key] = replace(
            known,
            started_at=min(known.started_at, first.time),
            ended_at=max(known.ended_at, last.time),
            requests=tuple(own),
        )
    return sorted(sessions.values(), key=lambda session: session.started_at)


def _voiced(request: Request, said: list[PromptEvent]) -> PromptEvent | None:
    alike = (
        each
        for each in said
        if abs(each.time - request.time) <= _CLOCK_SKEW
        and each.text.strip()[:_OPENING] == request.action[:_OPENING]
    )
    return min(alike, key=lambda each: abs(each.time - request.time), default=None)


def _midnight(day: date) -> float:
    return datetime.combine(day, time.min).timestamp()


def _date(moment: float | None) -> date | None:
    return None if moment is None else date.fromtimestamp(moment)
