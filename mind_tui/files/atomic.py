"""Replacing a user's file so that it is never seen, or left, half written."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, *, like: Path | None = None, mode: int = 0o600) -> Iterator[BinaryIO]:
    """Write through a symlink, keeping the mode and owner of the file, or those of `like`."""
    target = path.resolve()
    if target.is_dir():
        raise IsADirectoryError(21, "it is a folder", str(path))
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError(13, "the file is read-only or not a regular file", str(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, mode)
            with suppress(FileNotFoundError, PermissionError):
                model = (like or target).stat()
                os.fchmod(descriptor, stat.S_IMODE(model.st_mode))
                os.fchown(descriptor, model.st_uid, model.st_gid)
            yield file
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, target)
    except BaseException:
        os.unlink(temporary)
        raise


def write_atomically(path: Path, text: str, *, mode: int = 0o600) -> None:
    with replacing(path, mode=mode) as file:
        file.write(text.encode())
