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
REPLY_GRACE, EVENT_GRACE = 2.0, 4.0
"""How much longer a starved hook may take to compose its reply, or to make its event safe. At five
seconds the client would end it anyway."""
SLICE = 0.1
LARGEST_PAYLOAD = 60 * 1024 * 1024
LARGEST_FOR_DAEMON = 256 * 1024
"""A larger payload is read in this process, where no other session has to wait for it."""
PASSED_ON = ("CURSOR_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PROJECT_DIR", wire.TRIAL)
USAGE = """\
usage: mind-hook claude-code|codex|cursor|gemini [--home FOLDER]
A client runs this with a hook's payload on stdin. `mind connect` sets that up.
"""


class HookProcess:
    """One hook's work, done on a thread so that nothing it waits for can hold up the exit."""

    def __init__(self, arguments: list[str]) -> None:
        self.client, *self.options = arguments or [""]
        if len(self.options) == 2 and self.options[0] == "--home":
            if not os.environ.get("MIND_HOME"):
                os.environ["MIND_HOME"] = self.options[1]
            self.options = []
        self.home = home.folder()
        self.limit = _time_limit()
        self._running = _thread.allocate_lock()
        self._waiting_for = "the payload on stdin"
        self._holds_event = self._replied = self._daemon_hung = False
        self._daemon_flags: list[str] | None = None

    def within_limit(self) -> None:
        self._running.acquire()
        _thread.start_new_thread(self._work, ())
        if not self._wait() and not self._replied:
            loss = " Its event was lost." * self._holds_event
            self._report("deadline", f"Ran out of time waiting for {self._waiting_for}.{loss}")
        # Last, so as not to compete with this hook; and also after running out of time, since a
        # machine that slow needs the daemon most.
        if self._daemon_flags is not None:
            from mind_tui.wire.launch import spawn

            try:
                spawn(self.home, *self._daemon_flags)
            except OSError as error:
                self._report("daemon", f"The daemon could not be started: {error}.")

    def _wait(self) -> bool:
        """Whether the work finished. Being blocked ends at the limit; being starved may go on."""
        end, used = time.monotonic() + self.limit, time.process_time()
        while True:
            left = end - time.monotonic()
            if self._running.acquire(timeout=left if 0 < left < 2 * SLICE else SLICE):
                return True
            before, used = used, time.process_time()
            composing = used - before > 0.001 and not (self._replied or self._daemon_hung)
            grace = EVENT_GRACE if self._holds_event else REPLY_GRACE if composing else 0
            if time.monotonic() >= end + grace:
                return False

    def _work(self) -> None:
        try:
            self._answer(_read_payload())
        except MindError as error:
            self._report("call", error)
        except BrokenPipeError:
            self._report("deadline", "The client did not wait for the reply.")
        except BaseException as error:  # whatever it is, the client must not see it
            self._report("store" if isinstance(error, OSError) else "crash", error)
        finally:
            self._running.release()

    def _answer(self, payload: bytes) -> None:
        if _is_off("MIND_CAPTURE") and _is_off("MIND_INJECT") and not os.getenv(wire.TRIAL):
            return None
        if _is_before_a_tool(payload) and not os.path.exists(home.guard_mark(self.home)):
            return None
        if self.options:
            raise MindError(f"Unknown arguments: {' '.join(self.options)[:100]}")
        self._holds_event, self._waiting_for, absent = True, "the processor or the disk", False
        call = [self.client, repr(time.time()), _cwd()]
        call += [os.getenv(name, "") for name in (*PASSED_ON, *wire.MOVERS)]
        if len(payload) <= LARGEST_FOR_DAEMON and not _is_off("MIND_DAEMON"):
            try:
                fields = (wire.pack_switches(), payload, *map(frames.encode, call))
                return self._reply(wire.ask(self.home, "hook", *fields, timeout=self.limit / 2)[0])
            except wire.NotRunning:
                absent = True
            except wire.Unreachable as error:
                self._daemon_hung = True
                self._report("daemon", error)
        gc.disable()  # collecting during the imports ahead would take a tenth of the run
        from mind_tui.hook.standalone import Standalone

        alone = Standalone(self.home, payload, call)
        self._holds_event, self._waiting_for = False, "the store"
        self._daemon_flags = alone.daemon_flags if absent else None
        return alone.finish(self._reply)

    def _reply(self, reply: bytes) -> None:
        _say(reply)
        self._replied = True

    def _report(self, kind: str, cause: BaseException | str) -> None:
        from mind_tui.capture.hook_log import HookLog

        HookLog(self.home).failed(self.client, kind, cause)


def main() -> None:
    try:
        if sys.argv[1:] in (["-h"], ["--help"]) or os.isatty(0):
            _say(USAGE.encode())
        else:
            HookProcess(sys.argv[1:]).within_limit()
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


def _is_before_a_tool(payload: bytes) -> bool:
    """Without parsing it. Quotes within a JSON string are escaped, so this can only be a key."""
    _, *values = payload.split(b'"hook_event_name"', 2)
    return len(values) == 1 and values[0][:40].lstrip(b": ").startswith(b'"PreToolUse"')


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
