"""What a person should look at twice before trying or approving a skill. A warning, no sandbox."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from mind_tui.domain.skills import SkillContent
from mind_tui.language.commands import is_destructive, uses_network
from mind_tui.skills.content import text_of
from mind_tui.skills.folder import MANIFEST

_LIST_MARK = re.compile(r"^\s*(?:(?:\d+[.)]|[-*+>$])\s+)*")
_SPAN = re.compile(r"`([^`\n]+)`")
_LEAD_IN = re.compile(r"\b(?:run|execute|call|use|with|then|using)\b:?\s+|:\s+", re.I)
_DESTRUCTIVE_CODE = re.compile(r"\b(?:rmtree|rmSync|rm_rf|RemoveAll|os\.(?:remove|unlink))\(")
_NETWORK_CODE = re.compile(r"\b(?:(?:requests|httpx|axios)\.\w+|urlopen|fetch)\(")
_POWERS = re.compile(r"^(?:allowed-tools|hooks):.*", re.M)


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
    found = [Risk(Hazard.PERMISSION, MANIFEST, line) for line in _POWERS.findall(content.settings)]
    texts = [(MANIFEST, content.steps), *((f.path, text_of(f) or "") for f in content.files)]
    for path, text in texts:
        for raw in text.splitlines():
            line = _LIST_MARK.sub("", raw[:400]).strip()
            found += [Risk(hazard, path, line[:160]) for hazard in _hazards(line)]
    return tuple(dict.fromkeys(found))


def _hazards(line: str) -> Iterator[Hazard]:
    """A command may be the whole line, a code span, or follow "run" in a sentence."""
    tails = [line[lead.end() :] for lead in _LEAD_IN.finditer(line)]
    commands = [line, *_SPAN.findall(line), *tails[:4]]
    if _DESTRUCTIVE_CODE.search(line) or any(map(is_destructive, commands)):
        yield Hazard.DESTRUCTIVE
    if _NETWORK_CODE.search(line) or any(map(uses_network, commands)):
        yield Hazard.NETWORK
