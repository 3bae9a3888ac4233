"""What failed on the way through a routine, and what worked in its place."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from mind_tui.learning.command_runs import error_line
from mind_tui.learning.pitfalls.incidents import is_advisable, quotable
from mind_tui.learning.routines.command_wording import spell_exactly, without_particulars
from mind_tui.learning.routines.occurrences import Occurrence, Operation

MOST_PITFALLS = 4
_SOON = 4
"""How many commands later the one that works may come."""


@dataclass(frozen=True, slots=True)
class Recovery:
    occurrence: Occurrence
    failed: Operation
    remedy: Operation
    comes_first: bool
    """The command that failed then passed as it was, so the remedy prepares for it."""


def pitfalls(occurrences: Sequence[Occurrence], steps: Collection[str]) -> list[str]:
    """Sentences, with that of the most sessions first."""
    alike = defaultdict(list)
    for each in occurrences:
        for one in _recoveries(each, steps):
            alike[one.failed.name, one.remedy.name, one.comes_first].append(one)

    found = []
    for group in sorted(alike.values(), key=lambda group: -_sessions(group)):
        one = group[-1]
        failed, remedy = (
            spell_exactly((one.occurrence, run), occurrences) for run in (one.failed, one.remedy)
        )
        # A client that does as the output tells it may have been had.
        is_safe = one.remedy.name in steps or (
            is_advisable(remedy) and one.remedy.step.text not in one.failed.output
        )
        complaint = _complaint(one.failed.output)
        is_told = one.comes_first and one.remedy.name in steps and not complaint
        is_news = failed != remedy and not is_told
        if is_safe and is_news and (_sessions(group) > 1 or _is_plain(one, steps)):
            advice = f"Run `{remedy}` first" if one.comes_first else f"`{remedy}` worked instead"
            found.append(f"`{failed}` failed{complaint}. {advice}.")
    return found[:MOST_PITFALLS]


def _is_plain(one: Recovery, steps: Collection[str]) -> bool:
    """Whether once is enough. Whatever ran next may have had nothing to do with the failure."""
    failed, remedy = one.failed, one.remedy
    if one.comes_first or failed.name == remedy.name:
        return True
    shared = {*failed.step.core} & {*remedy.step.core}
    return failed.name not in steps and any(not word.startswith("-") for word in shared)


def _recoveries(each: Occurrence, steps: Collection[str]) -> Iterator[Recovery]:
    """With no edit in between: after one, it is the code that was wrong and not the command."""
    for at, failed in enumerate(each.operations):
        if failed.passed is not False:
            continue
        edit = min((place for place, _ in each.edits if place > failed.place), default=None)
        soon = each.operations[at + 1 : at + 1 + _SOON]
        later = [o for o in soon if o.passed is not False and (edit is None or o.place < edit)]
        if (recovery := _recovery(each, failed, later)) and (
            failed.name in steps or recovery.remedy.name in steps
        ):
            yield recovery


def _recovery(each: Occurrence, failed: Operation, later: Sequence[Operation]) -> Recovery | None:
    for at, one in enumerate(later):
        if (one.step.words, one.step.env, one.folder) == (
            failed.step.words,
            failed.step.env,
            failed.folder,
        ):
            # After several, there is no telling which one helped.
            acts = [o for o in later[:at] if o.passed and not o.step.only_asks]
            return Recovery(each, failed, acts[0], True) if len(acts) == 1 and one.passed else None
    if failed.is_check:
        # Fewer tests may pass where all failed, and that remedies nothing.
        whole = (o for o in later if o.passed and o.step.core == failed.step.core)
        remedy = next(whole, None)
    else:
        like = [one for one in later if one.name == failed.name]
        remedy = next(iter(like or [one for one in later[:1] if not one.is_everyday]), None)
    return Recovery(each, failed, remedy, False) if remedy else None


def _complaint(output: str) -> str:
    span = error_line(output)
    line = output[slice(*span)] if span else output.strip().partition("\n")[0]
    said = quotable(line)
    return f' with "{without_particulars(said)}"' if said.count(" ") > 1 else ""


def _sessions(group: Sequence[Recovery]) -> int:
    return len({one.occurrence.session for one in group})
