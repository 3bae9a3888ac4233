"""How a trial on real sessions is drawn."""

from collections.abc import Callable

from mind_tui.domain.ids import Prefix
from mind_tui.domain.live_trials import LiveTrial
from mind_tui.screens.text import (
    BLANK,
    MUTED,
    WARN,
    Link,
    PaneLine,
    TextPart,
    bar,
    columns,
    heading,
    text,
    wrap,
)
from mind_tui.skills.display import ARM_HEADINGS, arm_rows, design_line, session_outcome, trial_line
from mind_tui.skills.live_results import live_result


def progress(trial: LiveTrial, width: int) -> list[PaneLine]:
    drawn = bar(len(trial.enrolments), trial.design.sessions, 10)
    return [*wrap(text((f"Trial {trial.id} {trial_line(trial)} ", WARN), drawn), width)]


def totals(trial: LiveTrial, width: int) -> list[PaneLine]:
    result, page = live_result(trial), list[PaneLine]()
    if trial.finished_at:
        head, *rows = (
            columns(width, (label, 23), (without, 10), (with_it, 0))
            for label, without, with_it in (ARM_HEADINGS, *arm_rows(result))
        )
        page += [head.stylize_before(MUTED), *rows]
    notes = (*(result.notes if trial.finished_at else ()), design_line(trial.design))
    return page + [line for note in notes for line in wrap((note, MUTED), width)]


def sessions(trial: LiveTrial, link: Callable[[TextPart, str], Link], width: int) -> list[PaneLine]:
    page: list[PaneLine] = [BLANK, heading("Sessions", width)]
    for each in trial.enrolments:
        name, outcome = f"{each.client} {each.session}", each.outcome
        drawn = columns(width, (name, 21), (each.arm, 7), (session_outcome(trial, each), 0))
        event = trial.finished_at and outcome and (outcome.correction or outcome.proof)
        page.append(link(drawn, Prefix.EVENT.of(int(event))) if event else drawn)
    return page if trial.enrolments else []
