"""Whether an episode used a skill, and when its failures send it back to review."""

import re
from collections.abc import Sequence

from mind_tui.domain.skills import SkillContent, SkillUse, Use
from mind_tui.domain.work import Basis, Episode, Outcome, Role, StoredEvent
from mind_tui.shell.commands import Purpose, steps

FAILURES_IN_A_ROW = 3

_CODE = re.compile(
    r"```\w*\n(.*?)```|\b[Rr]un:? `([^`\n]+)`|^[^\w\n`]*+\d*+[^\w\n`]*+`([^`\n]+)`", re.S | re.M
)


def use_in(
    episode: Episode, events: Sequence[StoredEvent], content: SkillContent, offered: bool
) -> SkillUse | None:
    own = _work(commands_in(content))
    # Tests are run with or without any skill, so they show use only if it has nothing else.
    telling = {key for key, purpose in own.items() if purpose is not Purpose.TEST} or set(own)
    ran = {key for run in episode.commands for key in _work(run.command)}
    named = re.compile(rf"(?<![\w-]){content.name}(?![\w-])")
    if telling and 2 * len(telling & ran) >= len(telling):
        how = Use.FOLLOWED
    elif any(_opens(event, named) for event in events):
        how = Use.OPENED
    elif offered and not own:  # advice without commands leaves no other trace
        how = Use.OFFERED
    else:
        return None
    shown = episode.basis in (Basis.OBSERVED, Basis.CONTRADICTED)
    known = shown and episode.outcome is not Outcome.UNKNOWN
    succeeded = episode.outcome is Outcome.SUCCESS and episode.basis is Basis.OBSERVED
    return SkillUse(
        episode.number, episode.session_id, how, succeeded if known else None, episode.ended_at
    )


def commands_in(content: SkillContent) -> str:
    """Those that its steps say to run, as a script, with a word for each placeholder."""
    script = " \n".join("".join(found) for found in _CODE.findall(content.steps))
    return re.sub(r"<(?:\.\.\.|[a-z]+)>", "x", script)


def keeps_failing(uses: Sequence[SkillUse], since: float) -> bool:
    """The last sessions with a known outcome all ended in failure. `uses` are oldest first."""
    last: dict[int, bool] = {}
    for use in uses:
        if use.time >= since and use.succeeded is not None:
            last.pop(use.session, None)
            last[use.session] = use.succeeded
    recent = list(last.values())[-FAILURES_IN_A_ROW:]
    return len(recent) == FAILURES_IN_A_ROW and not any(recent)


def _work(script: str) -> dict[str, Purpose]:
    found = steps(script)
    return {s.key: s.purpose for s in found if s.purpose not in (Purpose.LOOK, Purpose.SHELL)}


def _opens(event: StoredEvent, named: re.Pattern[str]) -> bool:
    call = f"{event.tool} {event.command or event.text[:300]}"
    return bool(
        event.role is Role.TOOL and event.tool and "skill" in call.lower() and named.search(call)
    )
