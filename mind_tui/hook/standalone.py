"""A hook that has no daemon does the work in its own process, searching by words alone."""

import contextlib
from collections.abc import Callable, Sequence

from mind_tui import config
from mind_tui.capture.spool import Spool
from mind_tui.errors import StoreBusy, StoreError
from mind_tui.hook.handler import STORE_TIMEOUT, HookCall, HookHandler


class Standalone:
    """Once created, the event is in the spool, so the process may end at any moment."""

    def __init__(self, home: str, payload: bytes, words: Sequence[str]) -> None:
        self._home = home
        self._config = config.load(home)
        self._handler = HookHandler(self._config, HookCall.of(payload, words))

    @property
    def daemon_flags(self) -> list[str] | None:
        """How a daemon should be started for this hook's successors. None: it should not."""
        settings = self._handler.settings
        if not (settings.daemon and (settings.capture or settings.inject)):
            return None
        return ["--warm"] if settings.semantic else []

    def finish(self, say: Callable[[bytes], None]) -> None:
        if not self._handler.needs_store:
            say(self._handler.silence.encode())
        if self._handler.needs_store or Spool(self._home).pending():
            self._use_store(say)

    def _use_store(self, say: Callable[[bytes], None]) -> None:
        from mind_tui.mind import Mind
        from mind_tui.store.database import FAILURES, FILE, Store, explain

        owed = self._handler.needs_store
        try:
            with Mind(Store(self._config.home, STORE_TIMEOUT), self._config) as mind:
                if owed:
                    say(self._handler.answer(mind).encode())
                    owed = False
                with contextlib.suppress(StoreBusy):  # the event waits in the spool
                    Spool(self._home).drain(mind.store, mind.config, STORE_TIMEOUT)
        except (StoreError, *FAILURES) as caught:
            path = self._config.home / FILE
            error = caught if isinstance(caught, StoreError) else explain(caught, path)
            if owed or not isinstance(error, StoreBusy):
                self._handler.failed(error)
            if owed:
                say(self._handler.silence.encode())
