"""Keeps out the sessions in which another tool, not a person, prompts the client."""

from mind_tui.domain.work import Event, Launch, Role
from mind_tui.store.database import Store
from mind_tui.store.events import Events
from mind_tui.store.sessions import HeadlessRuns, Sessions, StoredSession

_ENOUGH_SIGNS = 2
_ENOUGH_RUNS = 3


class AutomatedSessions:
    """Lives for one batch of events, inside its transaction."""

    def __init__(self, store: Store) -> None:
        self._store, self._runs = store, HeadlessRuns(store)
        self._verdicts: dict[tuple[str, str], bool] = {}
        self.mistaken: list[StoredSession] = []
        """Earlier runs of what has now turned out to be a template."""

    def wrote(self, event: Event, session: StoredSession | None) -> bool:
        """`session` is None until something of it is stored."""
        if event.role is Role.HUMAN and event.launch is not Launch.TERMINAL and not event.is_aside:
            return self._wrote_prompt(event, opens=session is None)
        return session is None and not event.is_from_person and self._is_programs(event)

    def _wrote_prompt(self, prompt: Event, *, opens: bool) -> bool:
        from mind_tui.clients.generated_prompts import template_of

        signs = prompt.template_signs + (prompt.launch is Launch.UNRECORDED)
        by_program = signs >= _ENOUGH_SIGNS or not prompt.text
        template = template_of(prompt.text, signs)
        if not (by_program or template):
            return False
        name = prompt.client, prompt.session
        others = self._other_runs(template, name) if template else []
        recurs = len(others) >= _ENOUGH_RUNS - 1
        if not opens:  # a person may carry on from a program's run
            return not prompt.text or ((by_program or recurs) and self._is_programs(prompt))
        self._verdicts[name] = by_program or recurs
        self._runs.add(*name, template, by_program=by_program or recurs)
        self.mistaken += filter(None, others if recurs else ())
        return by_program or recurs

    def _other_runs(self, template: str, name: tuple[str, str]) -> list[StoredSession | None]:
        """Those that never became a dialogue, each with its session if that was stored."""
        sessions = (
            Sessions(self._store).find(run.client, run.name)
            for run in self._runs.sharing(template, _ENOUGH_RUNS)
            if run != name
        )
        events = Events(self._store)
        return [s for s in sessions if s is None or len(events.prompts(s.id, limit=2)) < 2]

    def _is_programs(self, event: Event) -> bool:
        name = event.client, event.session
        if name not in self._verdicts:
            self._verdicts[name] = self._runs.is_by_program(*name)
        return self._verdicts[name]
