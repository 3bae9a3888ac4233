"""Reads JSON records from a file of any size in bounded memory, however it was saved."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, cast

from mind_tui.clients.fields import Record
from mind_tui.errors import MindError
from mind_tui.files.text import json_lines

LARGEST_RECORD = 2 * 1024 * 1024
"""In characters, after long strings are shortened. Parsed, JSON can take thirty times its size."""

_CHUNK = 256 * 1024
_STRING_END = 20_000  # kept from each end of a long string; more than any excerpt needs
_STRING_BODY = re.compile(r'(?:[^"\\]++|\\.)*+', re.S)
_WHOLE_ESCAPES = re.compile(r"(?:[^\\]++|\\u....|\\[^u])*+", re.S)
_OUTSIDE_ESCAPE = re.compile(r"(?<=[^\\])\\|(?<=[^\\]{6})")
_SHORT_STRINGS = re.compile(r'(?:[^"]++|"(?:[^"\\]{1,200}+|\\.){0,100}+")*+', re.S)
_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff\0]*")
_NOT_LINES = re.compile(r'\s*(?:\[\s*\{|\{[ \t]*\n\s*")')
_DECODER = json.JSONDecoder(strict=False)


class Records:
    """One pass over a file, with a count of what could not be used."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.skipped = 0
        self.first_problem: str | None = None
        self._line = 0
        self._raw: BinaryIO | None = None

    @property
    def position(self) -> int:
        """Bytes of the file read so far."""
        return self._raw.tell() if self._raw and not self._raw.closed else 0

    def skip(self, why: str) -> None:
        self.skipped += 1
        if self.first_problem is None:
            self.first_problem = f"line {self._line}: {why}" if self._line else why

    def skip_unknown(self) -> None:
        """Clients add types of record all the time, so this is counted but is no problem."""
        self.skipped += 1

    def lines(self, limit: int | None = None) -> Iterator[Record]:
        """The objects of a JSON Lines file, or of its first `limit` lines.

        The same objects as one array, or each indented as `jq` prints them, read the same.
        """
        if _NOT_LINES.match(self.opening()):
            yield from islice(self.document(), limit)
            return
        self._line = 0
        with self._open() as file:
            for line in islice(file, limit):
                self._line += 1
                if len(line) > _CHUNK // 2 and not line.endswith("\n"):
                    line = _join_within_limit(_shortened(chain([line], _rest_of_line(file))))
                    if not line:
                        self.skip(f"a record of over {LARGEST_RECORD // 2**20} MB of structure")
                yield from self._parse(line)

    def document(self, key: str | None = None) -> Iterator[Record]:
        """The objects of an array or a series. Under `key`, the fields before it come first."""
        self._line = 0
        with self._open() as file:
            chunks = _shortened(file)
            text = _extend("", chunks)
            opening = re.search(rf'"{key}"\s*:\s*\[', text) if key else re.match(r"\s*\[?", text)
            if opening is None:
                return
            if key:
                yield from self._parse(text[: opening.end()] + "]}")
            at = opening.end()
            while not text.startswith("]", at := _next_record(text, at)):
                try:
                    value, at = _DECODER.raw_decode(text, at)
                except (ValueError, RecursionError):
                    rest, at = text[at:], 0
                    text = _extend(rest, chunks)
                    if not text:
                        return
                    if len(text) == len(rest) or len(rest) > LARGEST_RECORD:
                        self.skip("the rest of the file is torn, or one record is too large")
                        return
                else:
                    yield from self._objects(value)

    def opening(self, size: int = 4096) -> str:
        with self._open() as file:
            return _extend("", file, size)[:size]

    def _parse(self, line: str) -> Iterator[Record]:
        at = 0
        # Joining two files, the first without a final newline, puts two records on one line.
        while (at := _next_record(line, at)) < len(line):
            try:
                value, at = _DECODER.raw_decode(line, at)
            except (ValueError, RecursionError):
                if line.rstrip().endswith(",}"):  # the commonest slip in a log written by hand
                    yield from self._parse(line[at:].rstrip()[:-2].rstrip(",") + "}")
                else:
                    self.skip("not whole JSON")
                return
            yield from self._objects(value)
            if not isinstance(value, dict):
                return

    def _objects(self, value: object) -> Iterator[Record]:
        if isinstance(value, dict):
            yield value
        else:
            self.skip("not a JSON object")

    @contextmanager
    def _open(self) -> Iterator[Iterator[str]]:
        with self.path.open("rb") as raw, decompressed(raw) as data:
            self._raw = raw
            yield (line.text for line in json_lines(data, _CHUNK))


@contextmanager
def decompressed(raw: io.BufferedReader) -> Iterator[io.BufferedReader]:
    magic = raw.peek(4)[:4]
    if magic == b"\x28\xb5\x2f\xfd":
        import zstandard

        try:
            reader = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True)
            yield io.BufferedReader(cast(io.RawIOBase, reader))
        except zstandard.ZstdError as error:
            raise MindError(f"damaged Zstandard data ({error})") from error
    elif magic[:2] == b"\x1f\x8b":
        import gzip
        import zlib

        try:
            yield io.BufferedReader(cast(io.RawIOBase, gzip.GzipFile(fileobj=raw)))
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise MindError(f"damaged gzip data ({error})") from error
    else:
        yield raw


def _next_record(text: str, at: int) -> int:
    gap = _BETWEEN_RECORDS.match(text, at)
    return gap.end() if gap else at


def _rest_of_line(file: Iterator[str]) -> Iterator[str]:
    for chunk in file:
        yield chunk
        if chunk.endswith("\n"):
            return


def _join_within_limit(pieces: Iterable[str]) -> str:
    kept, size = [], 0
    for piece in pieces:  # read to the end in any case, to leave the file at the next line
        size += len(piece)
        if size <= LARGEST_RECORD:
            kept.append(piece)
    return "".join(kept) if size <= LARGEST_RECORD else ""


def _extend(text: str, pieces: Iterator[str], by: int = _CHUNK) -> str:
    kept, size = [text], 0
    for piece in pieces:
        kept.append(piece)
        if (size := size + len(piece)) >= by:
            break
    return "".join(kept)


def _shortened(chunks: Iterable[str]) -> Iterator[str]:
    """The same JSON text, with the middle taken out of every long string."""
    head: str | None = None  # None outside a string
    tail = carried = ""
    cut = False
    for chunk in chunks:
        text, at, carried = carried + chunk, 0, ""
        while at < len(text):
            if head is None:
                end = _end(_SHORT_STRINGS, text, at)
                yield text[at : end + 1]
                if end < len(text):
                    head, tail, cut = "", "", False
            else:
                end = _end(_STRING_BODY, text, at)
                room = min(end, at + _STRING_END - len(head))
                head, tail = head + text[at:room], tail + text[room:end]
                if len(tail) > _STRING_END:
                    tail, cut = tail[-_STRING_END:], True
                if text.startswith('"', end):
                    yield (_joined_ends(head, tail) if cut else head + tail) + '"'
                    head = None
                else:
                    carried = text[end:]  # a backslash whose escape is in the next chunk
            at = end + 1


def _joined_ends(head: str, tail: str) -> str:
    resume = _OUTSIDE_ESCAPE.search(tail)
    rest = tail[resume.start() :] if resume else ""
    return head[: _end(_WHOLE_ESCAPES, head, 0)] + "\\n" + rest


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at
