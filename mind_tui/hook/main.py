"""`mind-hook CLIENT`: the payload on stdin, the client's reply on stdout, and always exit 0.

This runs inside every prompt and tool call. With the daemon up it only passes bytes along, and
imports nothing that the interpreter has not loaded already, apart from `_socket`.
"""

import _thread
import gc
import os
import sys
import time

from mind_tui import home
from mind_tui.errors import MindError
from mind_tui.wire import client as wire
from mind_tui.wire import frames

TIME_LIMIT = 0.85
"""Seconds, unless MIND_HOOK_TIMEOUT gives another number. The daemon gets half."""
GRACE = 2.0
"""How much longer a starved hook may take to put its event somewhere safe, and for that only."""
LARGEST_PAYLOAD = 60 * 1024 * 1024
USAGE = """\
usage: mind-hook claude-code|codex|cursor|gemini [--home FOLDER]
A client runs this with a hook's payload on stdin. `mind connect` sets that up.
"""


class Run:
    """One hook's work, done on a thread so that nothing it waits for can hold up the exit."""

    def __init__(self, arguments: list[str]) -> None:
        self.started = time.monotonic()
        self.limit = _time_limit()
        self.client, *self.options = arguments or [""]
        if len(self.options) == 2 and self.options[0] == "--home":
            if not os.environ.get("MIND_HOME"):
                os.environ["MIND_HOME"] = self.options[1]
            self.options = []
        self.home = home.folder()
        self.waiting_for = "the payload on stdin"
        self.running = _thread.allocate_lock()
        self.holding_event = _thread.allocate_lock()

    def within_limit(self) -> None:
        self.running.acquire()
        _thread.start_new_thread(self._work, ())
        if self.running.acquire(timeout=self.limit):
            return
        cause = f"Gave up after {self.limit:g} s, waiting for {self.waiting_for}."
        if not self.holding_event.acquire(timeout=GRACE):
            cause += " The event was lost."
        self._report("deadline", cause)

    def _work(self) -> None:
        try:
            self._answer(_read_payload())
        except MindError as error:
            self._report("call", error)
        except BaseException as error:  # whatever it is, the client must not see it
            self._report("crash", error)
        finally:
            self.running.release()

    def _answer(self, payload: bytes) -> None:
        if _is_off("MIND_CAPTURE") and _is_off("MIND_INJECT"):
            return
        if self.options:
            raise MindError(f"Unknown arguments: {' '.join(self.options)[:100]}")
        with self.holding_event:
            self.waiting_for = "the daemon"
            call = [self.client, repr(time.time()), _cwd(), os.getenv("CURSOR_PROJECT_DIR", "")]
            absent = False
            if not _is_off("MIND_DAEMON"):
                try:
                    fields = (wire.pack_switches(), payload, *map(frames.encode, call))
                    _say(wire.ask(self.home, "hook", *fields, timeout=self.limit / 2)[0])
                    return
                except wire.NotRunning:
                    absent = True
                except wire.Unreachable as error:
                    self._report("daemon", error)
            self.waiting_for = "the processor or the disk"
            gc.disable()  # collecting during the imports ahead would take a tenth of the run
            from mind_tui.hook.alone import Alone

            alone = Alone(self.home, payload, call)
        self.waiting_for = "the store"
        alone.finish(_say, start_daemon=absent)

    def _report(self, kind: str, cause: BaseException | str) -> None:
        from mind_tui.operations.hook_log import HookLog

        HookLog(self.home).failed(self.client, kind, cause)


def main() -> None:
    try:
        if sys.argv[1:] in (["-h"], ["--help"]) or os.isatty(0):
            _say(USAGE.encode())
        else:
            Run(sys.argv[1:]).within_limit()
    finally:
        # Exit 2 would block the person's prompt. This also skips the interpreter's slow teardown.
        os._exit(0)


def _read_payload() -> bytes:
    chunks, size = [], 0
    while chunk := os.read(0, 1 << 20):
        size += len(chunk)
        if size <= LARGEST_PAYLOAD:  # read on regardless, or the client's write would fail
            chunks.append(chunk)
    if size > LARGEST_PAYLOAD:
        raise MindError(f"The payload is over the limit of {LARGEST_PAYLOAD >> 20} MB.")
    return b"".join(chunks)


def _say(reply: bytes) -> None:
    while reply:
        reply = reply[os.write(1, reply) :]


def _is_off(switch: str) -> bool:
    return os.environ.get(switch, "").strip().lower() in ("off", "0", "false", "no")


def _cwd() -> str:
    try:
        return os.getcwd()
    except OSError:  # the folder was removed under the client
        return ""


def _time_limit() -> float:
    try:
        limit = float(os.environ.get("MIND_HOOK_TIMEOUT", TIME_LIMIT))
    except ValueError:
        return TIME_LIMIT
    return limit if 0 < limit <= 600 else TIME_LIMIT
