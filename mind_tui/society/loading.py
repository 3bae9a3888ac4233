"""The society in force for a project, without parsing YAML on every request."""

import json
import os
import zlib
from pathlib import Path
from typing import NamedTuple

from mind_tui.society.definition import Society, from_plain, to_plain

FILE_NAME = "society.yaml"
PROJECT_FILE = os.path.join(".mind", FILE_NAME)
BUILT_IN = Path(__file__).with_name("builtin.yaml")

_Stamp = list[str | int]


class Loaded(NamedTuple):
    society: Society
    warning: str | None
    """Set when a broken file was passed over for the built-in society."""


def society_files(home: Path, root: str | None) -> list[Path]:
    """The files that exist, the one that overrides last."""
    own = [home / FILE_NAME, *([Path(root, PROJECT_FILE)] if root else [])]
    spelt = (path if os.path.lexists(path) else path.with_suffix(".yml") for path in own)
    return [BUILT_IN, *(path for path in dict.fromkeys(spelt) if os.path.lexists(path))]


class Societies:
    """Parsed societies, kept in memory and on disk until one of their files changes."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._known: dict[str, tuple[list[_Stamp], Loaded]] = {}

    def load(self, root: str | None) -> Loaded:
        files = society_files(self._home, root)
        stamps = [_stamp(path) for path in files]
        last = str(files[-1])
        if last not in self._known or self._known[last][0] != stamps:
            cache = self._home / "cache" / f"society-{zlib.crc32(os.fsencode(last)):08x}.json"
            self._known[last] = stamps, _cached(cache, stamps) or _parsed(files, cache, stamps)
        return self._known[last][1]


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except OSError:
        return [str(path)]
    return [str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _cached(cache: Path, stamps: list[_Stamp]) -> Loaded | None:
    try:
        known, plain, warning = json.loads(cache.read_bytes())
        return Loaded(from_plain(plain), warning) if known == stamps else None
    except (OSError, ValueError, TypeError, LookupError):
        return None


def _parsed(files: list[Path], cache: Path, stamps: list[_Stamp]) -> Loaded:
    from mind_tui.society.check import check  # PyYAML and the parse cost about 100 ms

    checked, warning = check(files), None
    if checked.society is None:
        warning = f"Using the built-in society. {checked.problems[0]}"
        checked = check([BUILT_IN])
    assert checked.society is not None, checked.problems
    draft = cache.with_suffix(f".{os.getpid()}")
    try:
        cache.parent.mkdir(mode=0o700, exist_ok=True)
        draft.write_text(json.dumps([stamps, to_plain(checked.society), warning]))
        draft.replace(cache)
    except OSError:
        pass  # a read-only home only costs time
    return Loaded(checked.society, warning)
