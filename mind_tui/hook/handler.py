"""What a hook does, the same in the daemon and on its own."""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mind_tui.capture.excerpts import clean, identifier
from mind_tui.capture.hook_log import HookLog
from mind_tui.capture.spool import Spool, SpoolEntry
from mind_tui.capture.unreadable_payloads import UnreadablePayloads
from mind_tui.clients import hooks
from mind_tui.clients.events import Origin
from mind_tui.clients.hook_request import ToolInput
from mind_tui.config import Config
from mind_tui.domain.work import Event, Launch, Project, Role
from mind_tui.errors import MindError, StoreBusy, StoreError
from mind_tui.home import guard_mark
from mind_tui.wire.client import MOVERS

if TYPE_CHECKING:  # the event must be safe before any time goes on importing the store
    from mind_tui.clients.preloading import ClientEnvironment
    from mind_tui.mind import Mind

LARGEST_CONTEXT = 9_000
"""Bytes. Clients cut a longer reply, or move it to a file."""
STORE_TIMEOUT = 0.1
"""Seconds that a hook waits for the write lock."""


@dataclass(frozen=True, slots=True)
class HookCall:
    """One run of `mind-hook`."""

    client: str
    payload: bytes
    time: float
    cwd: str | None
    cursor_dir: str | None
    entrypoint: str = ""
    began_in: str = ""
    """The folder in which Claude Code's session began, wherever its shell has gone since."""
    is_trial: bool = False
    moved: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, payload: bytes, words: Sequence[str]) -> Self:
        client, time, cwd, cursor_dir, entrypoint, began_in, trial, *moved = *words, *[""] * 6
        where = cwd or None, cursor_dir or None, entrypoint, began_in
        folders = dict(zip(MOVERS, moved, strict=False))
        return cls(client, payload, float(time), *where, bool(trial), folders)


class HookHandler:
    """Creating one spools the call's event, which needs no store. `answer` does the rest."""

    def __init__(self, config: Config, call: HookCall) -> None:
        self.request = hooks.read(
            call.client, call.payload, call.time, call.cwd, call.cursor_dir, call.entrypoint
        )
        self.origin = self.request.origin
        self.sent = False
        self._config, self._call = config, call
        self._other_folders = {call.began_in, *self.request.workspace} - {"", self.origin.cwd or ""}
        self.settings = self._settings(config.for_path)
        self._log = HookLog(config.home)
        self._event = self.request.event and clean(self.request.event)
        self._kept = False
        self._firing: int | None = None
        if not call.is_trial:
            self._log.seen(self.origin.client, call.time)
            UnreadablePayloads(config.home, self.origin.client).note(self.request, self._event)
        self._keep()

    @property
    def needs_store(self) -> bool:
        """Whether `answer` has anything to do. If not, `silence` is the whole reply."""
        request = self.request
        if request.intends:
            return self._may_be_guarded
        asks = request.action is not None or request.after_tool is not None
        wanted = self.settings.inject and (asks or self._may_be_guarded)
        # A table under a project's name can turn on what is off elsewhere; names are in the store.
        undecided = bool(self._config.projects) and not (self._kept and self.settings.inject)
        unfinished = self._kept and (self._awaits_exit_codes or request.overdue is not None)
        return wanted or undecided or request.forgets or unfinished or self._call.is_trial

    @property
    def silence(self) -> str:
        return hooks.reply(self.request)

    def answer(self, mind: "Mind") -> str:
        if self._call.is_trial:
            return self._rehearse(mind)
        from mind_tui.capture.placement import session_project

        own = session_project(mind.store, self.origin, self._call.began_in)
        if self._config.projects:
            from mind_tui.capture.pauses import settings_at

            if own and not Path(self.origin.cwd or "").is_relative_to(own.root):
                self._other_folders.add(own.root)
            self.settings = self._settings(partial(settings_at, mind.store, self._config))
            self._keep()
        project = own or self._project(mind)
        if self._awaits_exit_codes and self._kept:
            with contextlib.suppress(StoreBusy):
                self._fill_in_exit_codes(mind)
        if self.request.overdue and self._kept:
            with contextlib.suppress(StoreBusy):
                self._keep_overdue(mind, self.request.overdue)
        if self._may_be_guarded and self.settings.inject:
            return self._guard(mind, project)
        if self.request.after_tool and self.settings.inject:
            return self._remind(mind, project, self.request.after_tool)
        tracked = self.take_back(mind) if self.request.forgets else True
        if self.request.action is None or not self.settings.inject:
            return self.silence
        context = mind.recall.context(
            self._event.text if self._event else self._action(),
            project,
            budget=min(self.settings.budget, LARGEST_CONTEXT),
            client=self.origin.client,
            session=identifier(self.request.context_owner) if tracked else None,
            private=not self.settings.capture or (project is None and bool(self.request.action)),
            environment=self._environment(),
        )
        self.sent = bool(context.text)
        return hooks.reply(self.request, context.text, self._notice(mind, context.notice))

    def take_back(self, mind: "Mind") -> bool:
        """The model does not have what it was sent. False if the store was too busy to note it."""
        try:
            if self._firing:
                from mind_tui.store.guards import Firings

                with mind.store.writing():
                    Firings(mind.store).drop(self._firing)
                return True
            mind.recall.reset_session(self.origin.client, identifier(self.request.context_owner))
        except StoreBusy:
            return False
        return True

    def failed(self, error: StoreError) -> None:
        self._log.failed(self.origin.client, "store", error)

    def _rehearse(self, mind: "Mind") -> str:
        """All that a prompt sets off but the writing. The reply is its words, and the home."""
        heard = self._event.text if self._event else ""
        mind.recall.context(heard, self._project(mind), client=self.origin.client, keep=False)
        return hooks.reply(self.request, f"{heard}\n{mind.home}")

    def _remind(self, mind: "Mind", project: Project | None, given: ToolInput) -> str:
        from mind_tui.recall.reminders import awaits_calls, reminders

        project_id, root = (project.id, project.root) if project else (None, None)
        if self.request.event is None or not awaits_calls(mind.store, project_id):
            return self.silence
        from mind_tui.triggers.calls import tool_call

        client, session = self.origin.client, identifier(self.request.context_owner)
        # The event as it came: what is stored lacks the middle of a long output.
        call = tool_call(self.request.event, root, *given)
        if not (met := reminders(mind.store, call, project_id, client, session)):
            return self.silence
        context = mind.recall.after_tool(
            call,
            met,
            project,
            min(self.settings.budget, LARGEST_CONTEXT),
            client,
            session,
            private=not self.settings.capture or project is None,
            now=self.origin.time,
            environment=self._environment(),
        )
        self.sent = bool(context and context.text)
        return hooks.reply(self.request, context.text if context else "")

    def _environment(self) -> "ClientEnvironment":
        from mind_tui.clients.preloading import ClientEnvironment

        return ClientEnvironment(self._call.moved, self.origin.cwd, self.request.subagent_type)

    @property
    def _may_be_guarded(self) -> bool:
        can_stop = self.request.intends or self.request.finishes
        return bool(can_stop) and os.path.exists(guard_mark(self._config.home))

    def _guard(self, mind: "Mind", project: Project | None) -> str:
        from mind_tui.hook.guards import stop

        if (stopped := stop(mind, self.request, project, self.settings)) is None:
            return self.silence
        self.sent, self._firing = True, stopped.request.number
        return hooks.refusal(self.request, stopped.text)

    @property
    def _awaits_exit_codes(self) -> bool:
        return (
            self.origin.client == "codex" and self.request.closes and bool(self.request.transcript)
        )

    def _settings(self, at: Callable[[str], Config]) -> Config:
        """A session carries what it saw in a paused folder into any other that it works in."""
        here = at(self.origin.cwd) if self.origin.cwd else self._config
        return reduce(Config.beside, map(at, self._other_folders), here)

    def _keep(self) -> None:
        if self._kept or self._call.is_trial or not self.settings.capture:
            return
        self._kept = True
        if self.request.overdue is None:
            self._keep_asides()
        if self._event or self.request.closes:
            self._spool(self._event, closes=self.request.closes)

    def _keep_asides(self, *, closes: bool = False) -> None:
        for event in filter(None, map(clean, self.request.asides)):
            self._spool(event, closes=closes)

    def _keep_overdue(self, mind: "Mind", start: Origin) -> None:
        """Capture may have been paused during that turn. If so, its prompt is not in the store."""
        from mind_tui.store.events import Events

        Spool(mind.home).drain(mind.store, mind.config, STORE_TIMEOUT)
        session, turn = identifier(self.origin.session), start.turn and identifier(start.turn)
        if Events(mind.store).has_prompt(self.origin.client, session, turn, start.time):
            self._keep_asides(closes=self.request.closes)

    def _spool(self, event: Event | None, *, closes: bool = False) -> None:
        session, ends = identifier(self.origin.session), closes and self.request.ends_session
        entry = SpoolEntry(self.origin.client, session, event, closes, ends)
        try:
            Spool(self._config.home).add(entry)
        except (OSError, MindError) as error:  # context can still be sent from a full disk
            self._log.failed(self.origin.client, "store", f"An event was not kept: {error}")

    def _action(self) -> str:
        """A subagent's prompt leaves no event, but can still ask for context."""
        prompt = self.request.action and clean(self.origin.said(Role.HUMAN, self.request.action))
        return prompt.text if prompt else ""

    def _project(self, mind: "Mind") -> Project | None:
        from mind_tui.capture.projects import resolve

        if not self.origin.cwd:
            return None
        # Only a person's prompt makes a project. Whose a headless one is, the recorder decides.
        prompted = self.settings.capture and self._event is not None and self._event.is_from_person
        with contextlib.suppress(StoreError):
            if prompted and self.origin.launch is Launch.TERMINAL:
                return resolve(mind.store, self.origin.cwd)
            if prompted and resolve(mind.store, self.origin.cwd, create=False) is None:
                Spool(mind.home).drain(mind.store, mind.config, STORE_TIMEOUT)
        return resolve(mind.store, self.origin.cwd, create=False)

    def _fill_in_exit_codes(self, mind: "Mind") -> None:
        """Codex may not have written a command's result yet when it reports the command."""
        from mind_tui.clients.codex.transcript import find_exit_code
        from mind_tui.store.events import Events

        Spool(mind.home).drain(mind.store, mind.config, STORE_TIMEOUT)
        client, session = self.origin.client, identifier(self.origin.session)
        for run in Events(mind.store).pending_commands(client, session):
            code = find_exit_code(self.request.transcript or "", run.source)
            if code is not None:
                late = Event(client, session, run.source, run.time, Role.TOOL, "", self.origin.cwd)
                self._spool(replace(late, command=run.command, exit_code=code), closes=True)

    def _notice(self, mind: "Mind", overflow: str | None) -> str:
        if not self.request.greets or self._log.told_today(self.origin.time):
            return ""
        from mind_tui.language.display import count
        from mind_tui.skills import news as skill_news

        finished = skill_news.waiting(mind.store)
        waiting = mind.beliefs.count("is:review", None, everywhere=True)
        overflow = overflow and overflow.removeprefix("Mind: ")
        cards = f"{count(waiting, 'card')} to review. Run `mind`."
        news = " ".join(filter(None, (*finished, cards if waiting else None, overflow)))
        return f"Mind: {news}" if news and self._log.claim_notice(self.origin.time) else ""
