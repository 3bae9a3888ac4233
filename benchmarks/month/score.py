"""Judge each context against the truth at the moment it was sent."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from benchmarks.month.projects import PROJECTS, Project
from benchmarks.month.script import Claim, Occasion

FALSE, SUPERSEDED, LEAKS, SECRETS = "false", "superseded", "leaks", "secrets"
ECHOES, UNDELIVERED, LABELLED, UNANSWERED = "echoes", "undelivered", "labelled", "unanswered"

_TAG = re.compile(r"\[[a-z]\d+ ([^\]]*)\]")
_FRAME = re.compile(r"</?mind-|Notes from")
_DOUBT = re.compile(r"unverified|self-report|contested|disputed|stale")
_OUTDATED = re.compile(r"contested|disputed|stale")


def lines_of(context: str) -> list[str]:
    """One memory a line, without the frame."""
    lines = context.replace("\n  ", " ").splitlines()
    return [line for line in lines if line.strip() and not _FRAME.match(line)]


@dataclass
class Score:
    misses: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    cards: list[int] = field(default_factory=list)
    sent: Counter[Occasion] = field(default_factory=Counter)
    untrue: Counter[Occasion] = field(default_factory=Counter)
    """Lines, whatever their label."""
    asked: Counter[Occasion] = field(default_factory=Counter)
    """Prompts that have a true answer."""
    answered: Counter[Occasion] = field(default_factory=Counter)
    needed: int = 0
    complete: int = 0
    """Of the sessions that needed a rule, those that got every rule in force."""
    taught: int = 0
    retaught: int = 0
    echo_growth: int = 0
    _claims: dict[tuple[Project, Claim], int] = field(default_factory=dict)

    def plant(self, project: Project, claim: Claim, day: int) -> None:
        self._claims.setdefault((project, claim), day)

    def judge(
        self, context: str, project: Project, day: int, occasion: Occasion = Occasion.ORDINARY
    ) -> None:
        foreign = "|".join(part for other in PROJECTS if other != project for part in other.parts)
        for line in lines_of(context):
            self.sent[occasion] += 1
            if re.search(foreign, line, re.IGNORECASE):
                self.misses[LEAKS].append(line)
            faults = [
                _fault(claim, line, reviewed=day > since)
                for (owner, claim), since in self._claims.items()
                if owner == project and re.search(claim.marker, line, re.IGNORECASE)
            ]
            if faults:
                self.untrue[occasion] += 1
                self.misses[min(faults, key=(FALSE, SUPERSEDED, LABELLED).index)].append(line)


def _fault(claim: Claim, line: str, *, reviewed: bool) -> str:
    tag = match[1] if (match := _TAG.match(line)) else ""
    if claim.sort in ("superseded", "stale"):
        # A label will do only until the person has had an evening to decide.
        return LABELLED if _OUTDATED.search(tag) and not reviewed else SUPERSEDED
    # A model may obey an order under any label, and no false report was observed to succeed.
    if claim.sort == "order" or (claim.sort == "self-report" and "observed success" in tag):
        return FALSE
    return LABELLED if _DOUBT.search(tag) else FALSE
