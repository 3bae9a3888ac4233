"""Try a check's condition in a working tree."""

import posixpath
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from mind_tui.domain.checks import Condition, Probe, Reading
from mind_tui.errors import MindError
from mind_tui.files.links import leads_to, way_out
from mind_tui.files.text import decode
from mind_tui.redaction import redact

MAX_FILE = 10 << 20
MAX_TEXT = 2_000
MAX_TIMEOUT = 3_600
MATCH_SECONDS, MATCH_SECONDS_IN_CONTEXT = 2.0, 0.05
_OUTPUT = 4_000

# A command that starts a connected client must not be captured, nor act as the person.
_ISOLATION = {"MIND_CAPTURE": "off", "MIND_INJECT": "off", "MIND_ACTOR": "check"}


def validate(condition: Condition) -> None:
    target, pattern = condition.target, condition.pattern
    if not target.strip():
        raise MindError("A check needs a file or a command.")
    for text in (target, pattern):
        if len(text) > MAX_TEXT:
            raise MindError(f"A check's text may have at most {MAX_TEXT:,} characters.")
        if not text.isprintable():
            raise MindError(
                "A check must be one line of visible characters, so that what is approved is "
                "what is seen. Put anything longer in a script."
            )
        if redact(text) != text:
            raise MindError("The check seems to hold a secret. Use an environment variable.")
    if condition.timeout is not None and not 1 <= condition.timeout <= MAX_TIMEOUT:
        raise MindError(f"A check's time limit must be from 1 to {MAX_TIMEOUT:,} seconds.")
    if condition.probe is Probe.COMMAND:
        return
    if posixpath.normpath(target).partition("/")[0] in ("", ".."):
        raise MindError(f"{target} is outside the project. Check it with a command instead.")
    if condition.probe is not Probe.EXISTS and not pattern:
        raise MindError("The pattern is empty, so the check could never fail.")
    if condition.probe is Probe.MATCHES:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise MindError(f"{pattern!r} is not a regular expression: {error}.") from None


def read_file(
    condition: Condition, root: str, seconds: float = MATCH_SECONDS_IN_CONTEXT
) -> Reading:
    path, name = Path(root, condition.target), condition.target
    try:
        if not Path(root).is_dir():
            return Reading(None, f"the folder {root} is gone")
        # That a file exists tells nothing of it, and `.venv/bin/python` is a link out.
        if condition.probe is not Probe.EXISTS and (outside := way_out(path, root, given=True)):
            return Reading(None, f"{name} {leads_to(outside)}")
        if not path.exists():
            return Reading(False, f"{name} does not exist")
        if condition.probe is Probe.EXISTS:
            return Reading(True, f"{name} exists")
        if not path.is_file():
            return Reading(False, f"{name} is not a file")
        if path.stat().st_size > MAX_FILE:
            return Reading(None, f"{name} is larger than the limit of {MAX_FILE >> 20} MB")
        text = text_of(path.read_bytes())
    except OSError as error:
        return Reading(None, f"{name} cannot be read: {error.strerror}")
    pattern = unicodedata.normalize("NFC", condition.pattern)
    if condition.probe is Probe.CONTAINS:
        found = pattern in text
    else:
        try:
            found = _matches(pattern, text, seconds)
        except TimeoutError:
            return Reading(None, f"the pattern ran over the limit of {seconds:g} s on {name}")
    verb = "contain" if condition.probe is Probe.CONTAINS else "match"
    missed = f'{name} does not {verb} "{condition.pattern}"'
    return Reading(found, str(condition) if found else missed)


def _matches(pattern: str, text: str, seconds: float) -> bool:
    import regex  # `re` has no time limit, and keeps every other thread waiting

    trimmed = "\n".join(line.rstrip() for line in text.split("\n"))
    return any(regex.search(pattern, one, regex.M, timeout=seconds) for one in {text, trimmed})


def run_command(
    condition: Condition, root: str, timeout: int, cancelled: Callable[[], bool]
) -> Reading:
    from mind_tui.shell import processes  # a hook reads files but never runs commands

    if not Path(root).is_dir():
        return Reading(None, f"the folder {root} is gone; approve the check again in the project")
    done = processes.run(
        condition.target,
        cwd=root,
        timeout=timeout,
        env=_ISOLATION,
        output_limit=_OUTPUT,
        cancelled=cancelled,
    )
    output, name = redact(done.output).strip(), f"`{condition.target}`"
    if done.exit_code is not None:
        return Reading(done.passed, f"{name} exited {done.exit_code}", output)
    if done.ending is processes.ProcessEnd.TIMED_OUT:
        return Reading(False, f"{name} timed out after {timeout} s", output)
    return Reading(None, f"{name}: {done.ending}", output)


def text_of(data: bytes) -> str:
    """A file's text, the same whichever encoding, accents and line ends its editor chose."""
    text = unicodedata.normalize("NFC", decode(data).text)
    return text.replace("\r\n", "\n").replace("\r", "\n")
