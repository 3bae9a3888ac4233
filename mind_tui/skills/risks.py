"""What a person should look at twice before trying or approving a skill. A warning, no sandbox."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from mind_tui.domain.skills import SkillContent
from mind_tui.shell.commands import is_destructive, uses_network
from mind_tui.skills.content import text_of
from mind_tui.skills.folder import MANIFEST

_LIST_MARK = re.compile(r"^\s*(?:(?:\d+[.)]|[-*+>$])\s+)*")
_SPAN = re.compile(r"`([^`\n]+)`")
_LEAD_IN = re.compile(r"\b(?:run|execute|call|use|with|then|using)\b:?\s+|:\s+", re.I)
_DESTRUCTIVE_CODE = re.compile(r"\b(?:rmtree|rmSync|rm_rf|RemoveAll|os\.(?:remove|unlink))\(")
_NETWORK_CODE = re.compile(r"\b(?:(?:requests|httpx|axios)\.\w+|urlopen|fetch)\(")
_RUNS = re.compile(r"\b(?:subprocess\.\w+|system|[Pp]open|exec\w*|spawn\w*|Command|run)\(")
_STRING = re.compile(r"""(["'`])(.*?)\1""")
_CODE_FILES = (".py", ".js", ".mjs", ".ts", ".rb", ".go", ".json", ".xml", ".xsd", ".html", ".css")
_GRANTS = re.compile(r"^(?:allowed-tools|hooks):.*", re.M)


class Hazard(StrEnum):
    DESTRUCTIVE = "destructive"
    NETWORK = "network"
    PERMISSION = "permission"


@dataclass(frozen=True, slots=True)
class Risk:
    hazard: Hazard
    file: str
    line: str

    def __str__(self) -> str:
        where = "" if self.file == MANIFEST else f" (in {self.file})"
        return f"{self.hazard}: {self.line}{where}"


@lru_cache(maxsize=64)  # a large bundle takes a while, and the console asks at every move
def risks(content: SkillContent) -> tuple[Risk, ...]:
    found = [Risk(Hazard.PERMISSION, MANIFEST, line) for line in _GRANTS.findall(content.settings)]
    texts = [(MANIFEST, content.steps), *((f.path, text_of(f) or "") for f in content.files)]
    for path, text in texts:
        commands_in = _in_code if path.lower().endswith(_CODE_FILES) else _in_prose
        for raw in text.splitlines():
            line = _LIST_MARK.sub("", raw[:400]).strip()
            commands = commands_in(line)
            if _DESTRUCTIVE_CODE.search(line) or any(map(is_destructive, commands)):
                found.append(Risk(Hazard.DESTRUCTIVE, path, line[:160]))
            if _NETWORK_CODE.search(line) or any(map(uses_network, commands)):
                found.append(Risk(Hazard.NETWORK, path, line[:160]))
    return tuple(dict.fromkeys(found))


def _in_prose(line: str) -> list[str]:
    """A command may be the whole line, a code span, or follow "run" in a sentence."""
    tails = [line[lead.end() :] for lead in _LEAD_IN.finditer(line)]
    return [line, *_SPAN.findall(line), *tails[:4]] if line else []


def _in_code(line: str) -> list[str]:
    """The strings given to something that runs them, as one command."""
    strings = _STRING.findall(line) if _RUNS.search(line) else []
    return [" ".join(words for _, words in strings)] if strings else []
