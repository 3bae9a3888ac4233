"""The configured extractor as a program: a request in, a reply out."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from mind_tui.beliefs.rewriting import EXTRACTOR
from mind_tui.language.display import one_line
from mind_tui.learning.extractor.presets import PRESETS
from mind_tui.learning.extractor.reply import ExtractorFailed
from mind_tui.redaction import redact
from mind_tui.shell import processes

_PRESET = re.compile(r"(\S+)(?:\s+(?:-m|--model)[\s=]+([\w.:/@\[\]-]+))?")
_LONGEST_OUTPUT = 8_000_000
_LONGEST_CAUSE = 240
_READ_FOR_CAUSE = 8_000
_COMPLAINT = re.compile("error|limit|quota|fail|log ?in", re.IGNORECASE)

# The command may be a connected client, whose hooks would otherwise feed this call back to Mind.
_ISOLATION = {"MIND_CAPTURE": "off", "MIND_INJECT": "off", "MIND_ACTOR": EXTRACTOR.name}


class ExtractorCommand:
    """A preset's name, alone or with `--model NAME`, or else a shell line."""

    def __init__(self, setting: str, timeout: float) -> None:
        self._line, self._timeout = setting, timeout
        match = _PRESET.fullmatch(setting)
        self.preset = PRESETS.get(match[1]) if match else None
        self._model = ["--model", match[2]] if match and match[2] else []

    @property
    def name(self) -> str:
        """What a card gives as its author. A shell line may hold a key, so it is not named."""
        return self.preset.name if self.preset else EXTRACTOR.name

    @property
    def recipient(self) -> str:
        if not self.preset:
            return f"your command `{redact(self._line)}`, and whatever it calls"
        title, provider = self.preset.title, self.preset.provider
        return f"{provider}, or the provider set in your {title}, under your own login"

    def require_installed(self) -> None:
        if self.preset and not shutil.which(self.preset.program):
            raise ExtractorFailed(f"The extractor needs `{self.preset.program}` on the PATH.")

    def ask(self, request: str, cancelled: Callable[[], bool]) -> str:
        self.require_installed()
        with tempfile.TemporaryDirectory(prefix="mind-extractor-") as scratch:
            folder, errors = Path(scratch, "empty"), Path(scratch, "stderr")
            folder.mkdir()

            def run(line: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
                done = processes.run(
                    f"exec 2>{shlex.quote(str(errors))}\n{line}",
                    cwd=folder,
                    timeout=self._timeout,
                    stdin=stdin,
                    env={**_ISOLATION, **(env or {})},
                    output_limit=_LONGEST_OUTPUT,
                    cancelled=cancelled,
                )
                if not done.passed or (self.preset and not done.output.strip()):
                    raise self._failure(done, errors)
                return done.output

            def inquire(words: Sequence[str]) -> str:
                return run(shlex.join(words))

            if not self.preset:
                return run(self._line, request)
            words, variables = self.preset.launch(Path(scratch), folder, inquire)
            return run(shlex.join(words + self._model), self.preset.inert(request), variables)

    def _failure(self, done: processes.Finished, errors: Path) -> ExtractorFailed:
        who = f"The extractor {self.preset.name if self.preset else 'command'}"
        if done.ending is processes.ProcessEnd.TIMED_OUT:
            remedy = "Raise `extractor_timeout` or lower `extractor_call_size`."
            return ExtractorFailed(f"{who} timed out after {self._timeout:g} s. {remedy}")
        if done.exit_code is None:
            return ExtractorFailed(f"{who} {done.ending}.")
        ending = f"exited with {done.exit_code}" if done.exit_code else "gave no answer"
        written = errors.read_text(errors="replace") if errors.exists() else ""
        return ExtractorFailed(f"{who} {ending}.", _cause(written + "\n" + done.output))


def _cause(output: str) -> str:
    """The last line that sounds like a complaint, else the last line."""
    lines = [line for line in redact(output[-_READ_FOR_CAUSE:]).splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith(('{"n"', "    at "))]
    complaints = [line for line in lines if _COMPLAINT.search(line)]
    return one_line((complaints or lines or [""])[-1])[:_LONGEST_CAUSE]
