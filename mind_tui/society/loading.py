"""The society in force for a project, without parsing YAML on every request."""

import json
import os
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from mind_tui.society.definition import Society, build, from_json, to_json

FILE_NAME = "society.yaml"
PROJECT_FILE = os.path.join(".mind", FILE_NAME)
BUILT_IN = Path(__file__).with_name("builtin.yaml")

_Stamp = list[str | int]


class LoadedSociety(NamedTuple):
    society: Society
    warning: str | None
    """Set when a broken file was passed over for the built-in society."""


def society_files(home: Path, root: str | None) -> list[Path]:
    """The files that exist, the one that overrides last."""
    own = [home / FILE_NAME, *([Path(root, PROJECT_FILE)] if root else [])]
    spelt = (path if os.path.lexists(path) else path.with_suffix(".yml") for path in own)
    return [BUILT_IN, *(path for path in dict.fromkeys(spelt) if os.path.lexists(path))]


class SocietyCache:
    """Parsed societies, kept in memory and on disk until one of their files changes."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._known: dict[str, tuple[list[_Stamp], LoadedSociety]] = {}

    def load(self, root: str | None) -> LoadedSociety:
        files = society_files(self._home, root)
        stamps = [_stamp(path) for path in files]
        last = str(files[-1])
        if last not in self._known or self._known[last][0] != stamps:
            cache = self._home / "cache" / f"society-{zlib.crc32(os.fsencode(last)):08x}.json"
            self._known[last] = stamps, _cached(cache, stamps) or _parsed(files, cache, stamps)
        return self._known[last][1]


def built_in() -> Society:
    """Read without validation, which a test does, so that most people never load pydantic."""
    import yaml

    from mind_tui.society.conditions import parse_condition
    from mind_tui.society.symbols import parse_symbol

    def parsed(key: str, value: Any) -> Any:
        if key == "activates_when":
            return tuple(map(parse_condition, value))
        if key in ("cues", "symbols"):
            return tuple(map(parse_symbol, value))
        if key == "strength":
            return float(value)
        return tuple(value) if isinstance(value, list) else value

    def fields(entry: dict[str, Any]) -> dict[str, Any]:
        return {key: parsed(key, value) for key, value in entry.items() if key != "id"}

    written = yaml.safe_load(BUILT_IN.read_bytes())
    sections = {"character": fields(written.pop("character"))}
    for section, entries in written.items():
        sections[section] = {entry["id"]: fields(entry) for entry in entries}
    return build(sections)


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except OSError:
        return [str(path)]
    return [str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _cached(cache: Path, stamps: list[_Stamp]) -> LoadedSociety | None:
    try:
        known, lists, warning = json.loads(cache.read_bytes())
        return LoadedSociety(from_json(lists), warning) if known == stamps else None
    except (OSError, ValueError, TypeError, LookupError):
        return None


def _parsed(files: list[Path], cache: Path, stamps: list[_Stamp]) -> LoadedSociety:
    society, warning = None, None
    if files != [BUILT_IN]:
        from mind_tui.society.check import check  # pydantic costs about 100 ms and 10 MB

        society, problems = check(files)
        warning = None if society else f"Using the built-in society. {problems[0]}"
    society = society or built_in()
    temporary = cache.with_suffix(f".{os.getpid()}")
    try:
        cache.parent.mkdir(mode=0o700, exist_ok=True)
        temporary.write_text(json.dumps([stamps, to_json(society), warning]))
        temporary.replace(cache)
    except OSError:
        pass  # a read-only home only costs time
    return LoadedSociety(society, warning)
