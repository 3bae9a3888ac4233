"""The `mind` command: starts the console or a command, and turns failures into messages."""

import io
import os
import sys

from mind_tui.cli.launch import has_terminal, show_console
from mind_tui.errors import MindError
from mind_tui.language.display import visible


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _run(sys.argv[1:])
    except MindError as error:
        _fail(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except Exception as error:
        if os.environ.get("MIND_DEBUG"):
            raise
        _fail(f"Unexpected {type(error).__name__}: {error}. MIND_DEBUG=1 shows the traceback.")


def _run(arguments: list[str]) -> None:
    # Typer and the commands cost a quarter of the console's start, so a bare `mind` skips them.
    if not arguments and "_MIND_COMPLETE" not in os.environ and has_terminal():
        show_console(None)
    else:
        from mind_tui.cli.commands import run

        run(arguments)


def _fail(message: str) -> None:
    print(f"mind: {visible(message)}", file=sys.stderr)
    sys.exit(1)
