"""Messages over a Unix socket: each is a list of byte strings, every one behind its length.

`json` and `socket` together would double a hook's run time, so this uses neither.
"""

import _socket
import os
import time

LARGEST = 64 * 1024 * 1024
"""Bytes in one message."""
LONGEST_ADDRESS = 100
"""The kernel allows 104 to 108 bytes, depending on the system."""


class Address:
    """A name that fits in a socket address and leads to `path`, however long that is."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._folder: int | None = None
        self._link: str | None = None

    def __enter__(self) -> str:
        if len(os.fsencode(self._path)) <= LONGEST_ADDRESS:
            return self._path
        folder, name = os.path.split(self._path)
        if os.path.isdir("/proc/self/fd"):
            self._folder = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            return f"/proc/self/fd/{self._folder}/{name}"
        self._link = f"/tmp/mind-{os.urandom(8).hex()}"
        os.symlink(folder, self._link)
        return f"{self._link}/{name}"

    def __exit__(self, *_: object) -> None:
        if self._folder is not None:
            os.close(self._folder)
        if self._link is not None:
            os.unlink(self._link)


def send(connection: _socket.socket, fields: list[bytes], deadline: float) -> None:
    body = b"".join(part for field in fields for part in (len(field).to_bytes(4), field))
    _allow_until(connection, deadline)
    connection.sendall(len(body).to_bytes(4) + body)


def receive(connection: _socket.socket, deadline: float) -> list[bytes]:
    size = int.from_bytes(_read(connection, 4, deadline))
    if not 0 < size <= LARGEST:
        raise ConnectionError(f"a message of {size} bytes is outside the limit of {LARGEST}")
    body = memoryview(_read(connection, size, deadline))
    fields = []
    while body:
        end = 4 + int.from_bytes(body[:4])
        fields.append(bytes(body[4:end]))
        body = body[end:]
    return fields


def exchange(path: str, fields: list[bytes], timeout: float) -> list[bytes]:
    """Send one message and return the answer, all within `timeout`, or raise OSError."""
    deadline = time.monotonic() + timeout
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(timeout)
        with Address(path) as address:
            connection.connect(address)
        send(connection, fields, deadline)
        return receive(connection, deadline)
    finally:
        connection.close()


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def decode(field: bytes) -> str:
    return field.decode("utf-8", "surrogatepass")


def _read(connection: _socket.socket, size: int, deadline: float) -> bytearray:
    buffer = bytearray(size)
    rest = memoryview(buffer)
    while rest:
        _allow_until(connection, deadline)
        count = connection.recv_into(rest)
        if not count:
            raise ConnectionResetError("the other end closed the connection")
        rest = rest[count:]
    return buffer


def _allow_until(connection: _socket.socket, deadline: float) -> None:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError("timed out")
    connection.settimeout(left)
