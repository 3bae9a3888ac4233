"""The rules of a linter or type checker that a client breaks, and what clears them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from mind_tui.domain.pitfalls import Incident, IncidentKind
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.learning.command_runs import ADDRESSES_READER, CommandResult, StepRun
from mind_tui.learning.pitfalls.incidents import (
    UNSURE,
    Lesson,
    by_sessions,
    is_advisable,
    occurrence,
    quotable,
    sessions,
)
from mind_tui.shell.commands import Purpose
from mind_tui.shell.diagnostics import diagnostics, stopped_early

_SESSIONS = 3
_LONGEST_EXAMPLE = 48
_CHECKS = (Purpose.LINT, Purpose.BUILD, Purpose.TEST, Purpose.FORMAT)
_SUPPRESSION = re.compile(
    r"nolint\b|noqa\b|nosec\b|type: ignore|ts-expect-error|biome-ignore"
    r"|(?:eslint|rubocop|pylint|shellcheck)[-: ]{1,2}disable"
)
_TOKEN = re.compile(r"`[^`]*`|'[^']*'(?!\w)|\([^()]*\)|\S+")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z-]*[,:]?")
_LOWER_CASE = re.compile(r"(?<!\S)[a-z]+(?!\S)")
_GAP = "…"


def broken_rules(events: Sequence[StoredEvent], runs: Sequence[StepRun]) -> Iterator[Incident]:
    checks = [run for run in runs if run.step.purpose in _CHECKS or run.step.key == "git commit"]
    for event, group in groupby(checks, lambda run: run.event):
        if not (found := {one.rule: one for one in reversed(diagnostics(event.text))}):
            continue
        run = min(group, key=lambda run: run.step.purpose is not Purpose.LINT)
        later = [one for one in runs[runs.index(run) :] if one.event is not event]
        for rule, one in found.items():
            if ADDRESSES_READER.search(re.sub(r"[\W_]|ignore$", " ", rule)):
                continue
            cleared = next((other for other in later if _clears(other, run, rule)), None)
            yield occurrence(
                IncidentKind.RULE,
                rule,
                event,
                rule,
                worked=cleared.head if cleared else "",
                said=quotable(one.said),
                detail=_means(run, cleared, later, events) if cleared else "",
                example=_example(one.code),
            )


def rule_lesson(incidents: Sequence[Incident]) -> Lesson | None:
    cleared = by_sessions(incidents, lambda incident: incident.worked)
    if sessions(incident for incident in incidents if incident.worked) < 2:
        return None
    # One rule may have several things to say.
    kinds = by_sessions(
        incidents, lambda incident: " ".join(_LOWER_CASE.findall(incident.said)[:2])
    )
    messages = list(filter(None, (_template(kind) for kind in kinds[:3] if sessions(kind) > 1)))
    said = " or ".join(f'"{message}"' for message in messages)
    text = f"Write code that meets the {incidents[0].tried} rule: `{cleared[0][0].worked}` "
    text += f"reports {said}" if said else "enforces it"
    example = _usual(by_sessions(incidents, lambda incident: _outline(incident.example)))
    if example and len(messages) < 2:
        text += f" on lines like `{min((incident.example for incident in example), key=len)}`"
    if means := _usual(by_sessions(incidents, lambda incident: incident.detail)):
        by_comment = _SUPPRESSION.fullmatch(way := means[0].detail)
        text += f". Where that is deliberate, add `{way}`" if by_comment else f". `{way}` clears it"
    explains = sum(bool(_PLAIN_WORD.fullmatch(word)) for word in " ".join(messages).split()) > 2
    if not explains or sessions(incidents) < _SESSIONS:
        return Lesson(f"{text}.", tuple(incidents), UNSURE)
    # The linter would have said it anyway, and a message with gaps in it teaches less.
    return Lesson(f"{text}.", tuple(incidents), max(0.4, round(0.8 - 0.15 * said.count(_GAP), 2)))


def _usual(groups: Sequence[list[Incident]]) -> list[Incident]:
    return groups[0] if groups and sessions(groups[0]) >= 2 else []


def _clears(later: StepRun, run: StepRun, rule: str) -> bool:
    text = later.event.text
    both_lint = later.step.purpose is run.step.purpose is Purpose.LINT
    if later.step.key != run.step.key and not both_lint:
        return False
    gone = not re.search(rf"\b{re.escape(rule.split()[-1])}\b", text) and not stopped_early(text)
    changed = later.edited != run.edited or later.result is CommandResult.PASSED
    return (
        gone and changed and later.result is not CommandResult.MISSING and is_advisable(later.head)
    )


def _means(
    run: StepRun, cleared: StepRun, later: Sequence[StepRun], events: Sequence[StoredEvent]
) -> str:
    """The command that mended the code, or the kind of comment that the client said it added."""
    if cleared.edited == run.edited:
        for one in later[: later.index(cleared) + 1]:
            flags = [word for word in one.step.words if word in ("--fix", "--write", "-a", "-A")]
            mends = one.step.purpose is Purpose.FORMAT or (flags and one.step.purpose in _CHECKS)
            if mends and is_advisable(one.head):
                return " ".join((one.head, *flags))
        return ""
    between = events[events.index(run.event) : events.index(cleared.event)]
    said = (_SUPPRESSION.search(event.text) for event in between if event.role is Role.AGENT)
    return next((found[0] for found in said if found), "")


def _example(line: str) -> str:
    """A whole statement, less its arguments. A comment, a string or words could say anything."""
    line = re.sub(r"^([^(]*+)\(.+\)", rf"\1({_GAP})", line)
    prose = re.search(r"//|/\*|#|[\"'`]|\w \w+ \w|[{(:,]$", line)
    return line if len(line) <= _LONGEST_EXAMPLE and not prose and quotable(line) == line else ""


def _outline(code: str) -> str:
    """`n, _ := f(a)` and `m, _ := p.g()` have one outline."""
    return re.sub(r"[A-Za-z][\w.]*", "x", re.sub(r"\(.*", "(", code))


def _template(incidents: Sequence[Incident]) -> str:
    """The most typical message, without what differed from one session to the next."""
    incidents = (
        _usual(by_sessions(incidents, lambda s: " ".join(_LOWER_CASE.findall(s.said)))) or incidents
    )
    seen: dict[str, set[int]] = {}
    for incident in incidents:
        for token in _TOKEN.findall(incident.said):
            seen.setdefault(token, set()).add(incident.session)

    def shared(token: str) -> bool:
        # A name stays only if it is the very thing that the rule is about.
        share = len(seen[token]) / sessions(incidents)
        return share > 0.5 if _PLAIN_WORD.fullmatch(token) else share == 1

    messages = (_TOKEN.findall(incident.said) for incident in incidents)
    tokens = max(messages, key=lambda m: sum(len(seen[t]) for t in set(m) if shared(t)), default=[])
    text = " ".join(token if shared(token) else _GAP for token in tokens)
    text = re.sub(f"{_GAP}(?: {_GAP})+", _GAP, text)
    # After a colon comes the one case.
    return "" if text == _GAP else re.sub(rf": (?:\S+ ){{0,2}}{_GAP}$", "", text)
