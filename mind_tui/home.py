"""Where Mind keeps its files. Every hook imports this, so it imports only `os` and `sys`."""

import os
import sys


def folder() -> str:
    """`MIND_HOME`, else the platform's data folder, as an absolute path."""
    if chosen := os.environ.get("MIND_HOME", "").strip():
        return os.path.abspath(os.path.expanduser(chosen))
    # platformdirs gives the same answers, but importing it costs more than a whole hook.
    if sys.platform == "darwin":
        return os.path.expanduser("~/Library/Application Support/mind")
    data = os.environ.get("XDG_DATA_HOME", "")
    return os.path.join(
        data if os.path.isabs(data) else os.path.expanduser("~/.local/share"), "mind"
    )


def make_private(path: "str | os.PathLike[str]") -> None:
    """Make sure that the folder exists and that only the user can enter it."""
    os.makedirs(path, mode=0o700, exist_ok=True)
    status = os.stat(path)
    shared = status.st_mode & 0o1000  # a sticky folder such as /tmp is not ours to close
    if status.st_mode & 0o077 and status.st_uid == os.geteuid() and not shared:
        os.chmod(path, status.st_mode & 0o700)


def guard_mark(home: "str | os.PathLike[str]") -> str:
    """A file that exists once a guard has been armed here. Without it, none is."""
    return os.path.join(home, "guarded")
