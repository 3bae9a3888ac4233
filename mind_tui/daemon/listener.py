"""Serving the wire protocol on a socket that only the user can open."""

import contextlib
import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mind_tui.errors import MindError
from mind_tui.wire import frames
from mind_tui.wire.client import FAILED, OK, OUTDATED

TIMEOUT = 10.0
"""Seconds that a caller may take to send its request, or to take the answer."""

log = logging.getLogger(__name__)


class Outdated(Exception):
    """The caller is of another version than this process."""


@dataclass(slots=True)
class WireRequest:
    version: str
    verb: str
    arguments: list[bytes]
    connection: socket.socket
    if_undelivered: Callable[[], object] | None = None

    def abandoned(self) -> bool:
        """Whether the caller has given up, in which case it does the work itself."""
        self.connection.setblocking(False)
        try:
            return not self.connection.recv(1, socket.MSG_PEEK)
        except BlockingIOError:
            return False
        except OSError:
            return True


Handler = Callable[[WireRequest], list[bytes]]


class Listener:
    """Answers each connection on a thread of its own, so a stalled caller holds up no other."""

    def __init__(self, path: str, handlers: Mapping[str, Handler]) -> None:
        self._path = path
        self._handlers = handlers
        self._busy: set[threading.Thread] = set()
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        with frames.Address(path) as address:
            self._socket.bind(address)
        os.chmod(path, 0o600)  # before it listens, so nobody else can ever connect
        self._inode = os.stat(path).st_ino
        self._socket.listen(512)
        threading.Thread(target=self._accept, name="listener", daemon=True).start()

    def reachable(self) -> bool:
        """False once the socket's file, or the whole home, has been removed or replaced."""
        try:
            return os.stat(self._path).st_ino == self._inode
        except OSError:
            return False

    def close(self, timeout: float = 2.0) -> None:
        """Take no new callers, and let those who have connected get their answers."""
        if self.reachable():
            with contextlib.suppress(OSError):
                os.unlink(self._path)
        deadline = time.monotonic() + timeout
        time.sleep(0.02)
        while self._busy and time.monotonic() < deadline:
            time.sleep(0.01)

    def _accept(self) -> None:
        while True:
            try:
                connection, _ = self._socket.accept()
                thread = threading.Thread(target=self._serve, args=[connection], daemon=True)
                thread.start()
            except (OSError, RuntimeError) as error:  # out of descriptors or threads, for now
                log.warning("Could not take a connection: %s", error)
                time.sleep(0.1)

    def _serve(self, connection: socket.socket) -> None:
        self._busy.add(threading.current_thread())
        request = None
        try:
            version, verb, *arguments = frames.receive(connection, time.monotonic() + TIMEOUT)
            request = WireRequest(version.decode(), verb.decode(), arguments, connection)
            frames.send(connection, self._answer(request), time.monotonic() + TIMEOUT)
        except (OSError, ValueError):
            if request is not None and request.if_undelivered is not None:
                request.if_undelivered()
        finally:
            connection.close()
            self._busy.discard(threading.current_thread())

    def _answer(self, request: WireRequest) -> list[bytes]:
        try:
            if request.verb not in self._handlers:
                raise MindError(f"The daemon knows no request {request.verb[:40]!r}.")
            return [OK, *self._handlers[request.verb](request)]
        except Outdated:
            return [OUTDATED]
        except MindError as error:
            return [FAILED, frames.encode(str(error))]
        except Exception as error:
            log.exception("A %s request failed", request.verb)
            return [FAILED, f"The daemon failed with {type(error).__name__}; see its log.".encode()]
