"""The whole store in one file: a lossless export, or a backup."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from mind_tui import __version__
from mind_tui.errors import MindError, Refused
from mind_tui.files.atomic import replacing
from mind_tui.files.links import require_inside
from mind_tui.mind import Mind
from mind_tui.store import migrations, transfer
from mind_tui.store.migrations.upgrade import BACKUPS, copy

EXPORT_FORMAT = 1
MARK = "mind_export"

_SCHEMA_BYTES = 1 << 20


def export(mind: Mind, path: Path) -> int:
    """JSON Lines: a header, each table's name and columns and then its rows, and a count."""
    _require_free(mind, path, lambda start: start.startswith(f'{{"{MARK}"'.encode()), "export")
    rows = 0
    with replacing(path) as file:

        def write(value: object) -> None:
            file.write(json.dumps(value, ensure_ascii=False).encode() + b"\n")

        write({MARK: EXPORT_FORMAT, "store_format": migrations.FORMAT, "mind": __version__})
        for each in transfer.dump(mind.store):
            write({"table": each.table, "columns": each.columns})
            for row in each.rows:
                write(row)
                rows += 1
        write({"rows": rows})
    return rows


def back_up(mind: Mind, path: Path | None = None) -> Path:
    if path:
        require_inside(path, given=True)
    path = path or mind.home / BACKUPS / time.strftime("mind-%Y%m%d-%H%M%S.db")
    _require_free(mind, path, transfer.is_backup, "backup")
    if path.exists() and not path.is_file():
        what = "a folder" if path.is_dir() else "a device or a pipe"
        raise MindError(f"{path} is {what}. Name a file.")
    copy(mind.store.path, path)
    return path


def _require_free(mind: Mind, path: Path, is_ours: Callable[[bytes], bool], sort: str) -> None:
    """Only an earlier file of the same sort is ever replaced."""
    if str(path.resolve()).removesuffix("-wal").removesuffix("-shm") == str(
        mind.store.path.resolve()
    ):
        raise Refused(f"{path} is the store itself. Name another file.")
    if not path.is_file():
        return
    with path.open("rb") as file:
        start = file.read(_SCHEMA_BYTES)
    if start and not is_ours(start):
        raise Refused(f"{path} exists and is not a Mind {sort}. Remove it, or name another file.")
