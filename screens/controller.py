"""What screens share while the console runs: the store, the order of keys, and the write queue."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

from textual import actions, events
from textual.app import App
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen

from mind_tui.beliefs import expiry
from mind_tui.domain.work import Project
from mind_tui.errors import MindError, Refused
from mind_tui.screens.keys import keys_of, only_keys
from mind_tui.screens.text import BAD, BLANK, WARN, Link, TextPart, text
from mind_tui.screens.widgets.bars import hint
from mind_tui.screens.workers import Lane
from mind_tui.store.journal import Journal
from mind_tui.store.projects import Projects

if TYPE_CHECKING:
    from mind_tui.mind import Mind

T = TypeVar("T")

_LULL_SECONDS = 0.25
_PATIENCE_SECONDS = 0.5
"""How long a key waits for the write before it. Past that, the store is busy and keys go on."""


class Shell(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, mind: "Mind", *, ansi_color: bool | None = None) -> None:
        super().__init__(ansi_color=ansi_color)
        self.mind = mind
        self.project: Project | None = None
        """The project that screens show, or None for all."""
        self.keymap: dict[str, str] = {}
        self.drafts: dict[str, Any] = {}
        self.status: Content = BLANK
        self.health: Sequence[Content] = ()
        """For the header: the same news at lengths from full to shortest."""
        self.shown = ""
        """The screen that has been kept up to date."""
        self.trail: list[str] = []
        """The screens that `esc` goes back through, after jumps."""
        self.wants_demo = False
        self.last_key = time.monotonic()
        self.closing = False
        """Long jobs look at this, and stop."""
        self.version = mind.store.data_version()
        self._writer = Lane("mind-write", mind.store.db.close)
        self._reader = Lane("mind-read", mind.store.db.close)
        self._writes: set[asyncio.Task[None]] = set()
        self._awaited: set[asyncio.Task[None]] = set()
        self._reads: dict[str, asyncio.Task[None]] = {}
        self._jobs: set[asyncio.Task[None]] = set()
        self._undo_checked: tuple[int | None, str] = None, ""
        self._opening: list[Awaitable[object]] = []

    @property
    def page(self) -> "Keyed | None":
        """The screen under any dialogs."""
        stack = self.screen_stack
        return stack[0] if stack and isinstance(stack[0], Keyed) else None

    @property
    def unsaved(self) -> str:
        """What quitting now would lose."""
        if self._writes:
            return "A change is still waiting for the store."
        return f"A draft is not saved ({', '.join(self.drafts)})." if self.drafts else ""

    def require_undoable(self) -> None:
        """Asked for every footer, so the answer is kept until the store changes."""
        if self._writes:  # the change to undo is still on its way
            return
        if (version := self.mind.store.data_version()) != self._undo_checked[0]:
            try:
                Journal(self.mind.store).require_undoable()
                self._undo_checked = version, ""
            except Refused as refusal:
                self._undo_checked = version, str(refusal)
        if reason := self._undo_checked[1]:
            raise Refused(reason)

    def say(self, message: TextPart, style: str = "") -> None:
        self.status = text(message).stylize_before(style)
        if self.page:
            self.page.show_status()

    def attempt(self, action: Callable[[], object]) -> None:
        """Run it; a refusal goes to the status line."""
        try:
            action()
        except MindError as error:
            self._refuse(error)

    def _refuse(self, error: MindError) -> None:
        if isinstance(self.screen, Keyed):
            self.screen.warn(str(error))

    def open(self, dialog: "Keyed") -> None:
        dialog.opening_over(self.screen)
        self._opening.append(self.push_screen(dialog))

    def show_page(self, name: str) -> None:
        while len(self.screen_stack) > 1:
            self.pop_screen()
        self._opening.append(self.switch_mode(name))

    def await_before_next_key(self, mounting: Awaitable[object]) -> None:
        self._opening.append(mounting)

    # Keys

    async def on_event(self, event: events.Event) -> None:
        """Finish each key before the next, so that typing ahead does what typing slowly does."""
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
            return
        self.last_key = time.monotonic()
        while self._opening:
            await self._opening.pop(0)
            await self._drain(self.screen)
        if fresh := self._writes - self._awaited:
            self._awaited = set(self._writes)
            await asyncio.wait(fresh, timeout=_PATIENCE_SECONDS)
        screen, focused = self.screen, self.focused
        if isinstance(screen, Keyed):
            screen.before_key()
        bound = screen.active_bindings.get(event.key)
        if bound and bound.enabled:
            await self.run_action(bound.binding.action, bound.node)
        else:
            await super().on_event(event)
            await self._drain(focused or screen)
        if isinstance(screen, Keyed) and screen.is_current:
            screen.after_key()

    @staticmethod
    async def _drain(node: Any) -> None:
        done = asyncio.Event()
        if node.call_later(done.set):
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), _PATIENCE_SECONDS)

    async def run_action(
        self, action: Any, default_namespace: Any = None, namespaces: Any = None
    ) -> bool:
        try:
            if isinstance(action, str):
                node = self.screen if action.startswith("screen.") else default_namespace
                if isinstance(node, Keyed):
                    node.require(action)
            return await super().run_action(action, default_namespace, namespaces)
        except MindError as error:
            self._refuse(error)
            return True

    # The store

    def write(
        self,
        work: Callable[[], T],
        done: Callable[[T], TextPart | None] | None = None,
        failed: Callable[[MindError], object] | None = None,
    ) -> None:
        """Queue a change. Afterwards the screen reloads, and what `done` returns is the status."""
        task = self._start(
            self._writes, self._finish(self._writer.submit(work), done, failed, True)
        )
        notice = asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, self._say_waiting)
        task.add_done_callback(lambda _: notice.cancel())

    def _say_waiting(self) -> None:
        if not self.status.plain.endswith("…"):
            self.say("Waiting for the store. Your change is queued…", WARN)

    def job(
        self,
        work: Callable[[], T],
        done: Callable[[T], TextPart | None] | None = None,
        failed: Callable[[MindError], object] | None = None,
        *,
        changes: bool = True,
    ) -> None:
        """As `write`, for long work: it has a thread of its own and holds up nothing."""
        lane = Lane("mind-job", self.mind.store.db.close)
        self._start(self._jobs, self._finish(lane.submit(work), done, failed, changes))
        lane.close()

    def read(
        self,
        tag: str,
        work: Callable[[], T],
        done: Callable[[T], TextPart | None],
        *,
        lazily: bool = False,
    ) -> None:
        """A slow query. Of those with one tag, only the latest is answered.

        Asked `lazily`, it waits a moment, so that a run of keys leads to one query.
        """

        async def result() -> T:
            await asyncio.sleep(_LULL_SECONDS if lazily else 0)
            return await self._reader.submit(work)

        if earlier := self._reads.get(tag):
            earlier.cancel()
        answer = asyncio.ensure_future(result())
        self._reads[tag] = self._start(self._jobs, self._finish(answer, done, None, False))
        self._reads[tag].add_done_callback(lambda _: answer.cancel())

    def _start(
        self, tasks: set[asyncio.Task[None]], finishing: Coroutine[None, None, None]
    ) -> asyncio.Task[None]:
        def ended(task: asyncio.Task[None]) -> None:
            tasks.discard(task)
            if not task.cancelled() and self.is_running and self.screen_stack and self.page:
                self.page.show_hints()
            finishing.close()
            if not task.cancelled() and isinstance(error := task.exception(), Exception):
                self._handle_exception(error)

        task = asyncio.create_task(finishing)
        tasks.add(task)
        task.add_done_callback(ended)
        return task

    async def _finish(
        self,
        result: Awaitable[T],
        done: Callable[[T], TextPart | None] | None,
        failed: Callable[[MindError], object] | None,
        changes: bool,
    ) -> None:
        def report(value: T) -> None:
            if done and (message := done(value)) is not None:
                self.say(message)

        sequel: Callable[[], object]
        try:
            sequel = partial(report, await result)
        except MindError as error:
            sequel = partial(failed or self._refuse, error)
        if not self.is_running or not self.screen_stack:
            return
        if changes:
            self.attempt(self.reload)
        self.attempt(sequel)

    async def settled(self) -> None:
        """Wait for every queued write, read and job."""
        while pending := self._writes | self._jobs:
            await asyncio.wait(pending)

    def switch_project(self, project: Project | None) -> None:
        self.project = project
        self.reload()
        self.say(f"Showing {project.name} and what is global." if project else "")

    def reload(self) -> None:
        self.version = self.mind.store.data_version()
        if self.project:  # it may have been renamed or merged
            self.project = Projects(self.mind.store).get(self.project.id)
        if self.page:
            self.page.reload()
            self.page.show_status()
            self.page.show_hints()

    def poll(self) -> None:
        if not self._writes and expiry.is_due(self.mind.store):
            self.write(partial(expiry.catch_up, self.mind.store))
        if not self._writes and self.page and self.mind.store.data_version() != self.version:
            self.version = self.mind.store.data_version()
            self.page.store_changed()
            self.page.show_hints()

    def on_unmount(self) -> None:
        self.closing = True
        for task in self._jobs:
            task.cancel()
        self._reader.close()
        self._writer.close(wait=30)  # a verdict given just before `q` must still be stored


class Keyed(Screen[None], inherit_bindings=False):
    """A screen or dialog whose keys have ids.

    An action that can refuse has a `require_NAME` beside its `action_NAME`, which raises the
    reason and changes nothing. It runs before the action, and a key that it refuses is not offered.
    """

    _styled = False

    @property
    def shell(self) -> Shell:
        assert isinstance(self.app, Shell)
        return self.app

    @property
    def mind(self) -> "Mind":
        return self.shell.mind

    @classmethod
    @cache
    def keys(cls) -> dict[str, Binding]:
        """By id, this class's own first. Declaring a key again replaces the inherited one."""
        found: dict[str, Binding] = {}
        for owner in cls.__mro__:
            taken = {binding.key for binding in found.values()}
            for binding in only_keys(vars(owner).get("BINDINGS", ())):
                if binding.id and binding.key not in taken:
                    found.setdefault(binding.id, binding)
        return found

    def key_for(self, id: str) -> str:
        """The key to name in a message, as the person has mapped it."""
        return keys_of(self.keys()[id], self.shell.keymap)[0]

    def require(self, action: str) -> None:
        _, name, parameters = actions.parse(action)
        if requirement := getattr(self, f"require_{name}", None):
            requirement(*parameters)

    def hint_links(self, hints: Iterable[str | tuple[str, str]]) -> Iterator[Link]:
        """Clickable `key label` pairs, from binding ids or from ids with a label of their own."""
        keys = self.keys()
        for each in hints:
            id, label = (each, keys[each].description) if isinstance(each, str) else each
            try:
                self.require(keys[id].action)
            except MindError:
                continue
            yield Link(hint(self.key_for(id), label), partial(self.perform, keys[id].action), id)

    def perform(self, action: str) -> None:
        self.app.call_next(self.shell.run_action, action, self)

    def warn(self, message: str) -> None:
        self.shell.say(message, BAD)

    def before_key(self) -> None:
        """A key is about to be handled."""

    def after_key(self) -> None:
        self.show_hints()

    def show_hints(self) -> None:
        """Draw the keys that are on offer."""

    def opening_over(self, screen: Screen[object]) -> None:
        """It is about to cover that screen."""

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        # The first time, its own sheet has only just been read. A new theme restyles by itself.
        event.refresh_styles, self._styled = not self._styled, True

    def show_status(self) -> None:
        """Draw the shell's status line, if this screen has one."""

    def reload(self) -> None:
        """Read the store again and redraw: when shown, after a write, on a change of project."""

    def store_changed(self) -> None:
        """Another process wrote."""
        self.reload()
