"""`python -m mind_tui.store.slack FILE SECONDS`: zero what the file holds besides its rows.

VACUUM does the same, but holds the write lock for as long as a copy takes. `secure_delete` is not
enough: a page that SQLite has rearranged keeps old cells in its unused middle. Only bytes that
SQLite never reads are written, as https://sqlite.org/fileformat2.html lays them out.

It is a process of its own, because closing a file drops every lock that a process has on it.
"""

import os
import sqlite3
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from mind_tui.store.pacing import BRIEF, Pacer

IN_USE, DAMAGED = 3, 4
"""Exit codes."""

_TABLE_LEAF = 13
_HEADER_SIZES = {2: 12, 5: 12, 10: 8, _TABLE_LEAF: 8}
_MOST_PAGES = 1 << 25
"""Below it, no page number at the start of an overflow page can pass for a b-tree's type."""


class Pages:
    """For use only while nobody can write, and the log holds nothing that the file lacks."""

    def __init__(self, descriptor: int, size: int) -> None:
        self._descriptor, self._size = descriptor, size
        self._free = dict(self._free_pages())

    def wipe(self, number: int) -> None:
        page = self._read(number)
        if number in self._free:
            self._zero(number, page, self._free[number], self._size)
        elif header := _HEADER_SIZES.get(page[0]):
            block, cells, content = struct.unpack_from(">HHH", page, 1)
            self._zero(number, page, header + 2 * cells, content or self._size)
            while block:
                following, length = struct.unpack_from(">HH", page, block)
                self._zero(number, page, block + 4, block + length)
                block = following
            if page[0] == _TABLE_LEAF:
                for cell in struct.unpack_from(f">{cells}H", page, header):
                    self._wipe_overflow(page, cell)

    def _wipe_overflow(self, page: bytes, cell: int) -> None:
        """A long row fills its overflow pages, unless that would leave too much in the cell."""
        length, at = _varint(page, cell)
        room, most, least = self._size - 4, self._size - 35, (self._size - 12) * 32 // 255 - 23
        if length <= most or least + (length - least) % room <= most:
            return
        (number,) = struct.unpack_from(">I", page, _varint(page, at)[1] + least)
        full, rest = divmod(length - least, room)
        for _ in range(full):
            (number,) = struct.unpack_from(">I", self._read(number))
        self._zero(number, self._read(number), 4 + rest, self._size)

    def _free_pages(self) -> Iterator[tuple[int, int]]:
        """Each with the number of bytes at its start that list other free pages."""
        (trunk,) = struct.unpack_from(">I", self._read(1), 32)
        while trunk:
            page = self._read(trunk)
            following, leaves = struct.unpack_from(">II", page)
            yield trunk, 8 + 4 * leaves
            yield from ((leaf, 0) for leaf in struct.unpack_from(f">{leaves}I", page, 8))
            trunk = following

    def _read(self, number: int) -> bytes:
        return os.pread(self._descriptor, self._size, (number - 1) * self._size)

    def _zero(self, number: int, page: bytes, start: int, end: int) -> None:
        if page[start:end].strip(b"\0"):
            os.pwrite(self._descriptor, bytes(end - start), (number - 1) * self._size + start)


def main(path: str, patience: float) -> int:
    with (
        open(path, "r+b") as file,
        closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as writer,
        closing(sqlite3.connect(path, timeout=0.05, isolation_level=None)) as other,
    ):
        size, count = _pragma(writer, "page_size"), _pragma(writer, "page_count")
        is_plain = count < _MOST_PAGES and not _pragma(writer, "auto_vacuum")
        if not is_plain or writer.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
            return DAMAGED
        waiting, pacer = list(range(count, 1, -1)), Pacer(BRIEF)
        try:
            while waiting:
                with _at_rest(writer, other, patience):
                    pages, until = Pages(file.fileno(), size), time.monotonic() + BRIEF
                    while waiting and time.monotonic() < until:
                        pages.wipe(waiting.pop())
                pacer.give_way()
            os.fsync(file.fileno())
            for _ in _attempts(patience):
                if _checkpoint(other, "PASSIVE") and _checkpoint(other, "TRUNCATE"):
                    break
        except TimeoutError:
            return IN_USE
    return 0


@contextmanager
def _at_rest(
    writer: sqlite3.Connection, other: sqlite3.Connection, patience: float
) -> Iterator[None]:
    for _ in _attempts(patience):
        _checkpoint(other, "PASSIVE")  # most of it, with no lock
        writer.execute("BEGIN IMMEDIATE")
        if _checkpoint(other, "PASSIVE"):
            break
        writer.execute("ROLLBACK")
    yield
    # A commit makes every other connection drop its cached pages, which it might write back.
    writer.execute(f"PRAGMA user_version = {_pragma(writer, 'user_version')}")
    writer.execute("COMMIT")


def _checkpoint(connection: sqlite3.Connection, mode: str) -> bool:
    busy, logged, moved = connection.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
    return not busy and logged == moved


def _attempts(patience: float) -> Iterator[None]:
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        yield
        time.sleep(0.11)
    raise TimeoutError


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])


def _varint(page: bytes, start: int) -> tuple[int, int]:
    """The number, and where it ends."""
    value = 0
    for at in range(start, start + 8):
        value = value << 7 | page[at] & 0x7F
        if page[at] < 0x80:
            return value, at + 1
    return value << 8 | page[start + 8], start + 9


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], float(sys.argv[2])))
