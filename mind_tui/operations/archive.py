"""The whole store in one file: a lossless export, or a backup."""

import json
import time
from pathlib import Path

from mind_tui import __version__
from mind_tui.errors import MindError, Refused
from mind_tui.mind import Mind
from mind_tui.operations.files import replacing
from mind_tui.store import migrations, transfer
from mind_tui.store.migrations.upgrade import BACKUPS, copy

EXPORT_FORMAT = 1
MARK = "mind_export"


def export(mind: Mind, path: Path) -> int:
    """JSON Lines: a header, each table's name and columns and then its rows, and a count."""
    _require_elsewhere(mind, path)
    rows = 0
    with replacing(path) as file:

        def write(value: object) -> None:
            file.write(json.dumps(value, ensure_ascii=False).encode() + b"\n")

        write({MARK: EXPORT_FORMAT, "store_format": migrations.FORMAT, "mind": __version__})
        for table, columns, values in transfer.dump(mind.store):
            write({"table": table, "columns": columns})
            for row in values:
                write(row)
                rows += 1
        write({"rows": rows})
    return rows


def back_up(mind: Mind, path: Path | None = None) -> Path:
    path = path or mind.home / BACKUPS / time.strftime("mind-%Y%m%d-%H%M%S.db")
    _require_elsewhere(mind, path)
    if path.is_dir():
        raise MindError(f"{path} is a folder. Name a file.")
    copy(mind.store.path, path)
    return path


def _require_elsewhere(mind: Mind, path: Path) -> None:
    if str(path.resolve()).removesuffix("-wal").removesuffix("-shm") == str(
        mind.store.path.resolve()
    ):
        raise Refused(f"{path} is the store itself. Name another file.")
