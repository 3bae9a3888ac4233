"""How a reflection is drawn and answered, on Society and on Review."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from textual.content import Content

from mind_tui.domain.items import HUMAN
from mind_tui.domain.reflections import Answer, Reflection, StepKind
from mind_tui.reflection import sentences
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.text import (
    BLANK,
    GOOD,
    ID,
    KEY,
    MUTED,
    STRONG,
    WARN,
    PaneLine,
    columns,
    fit,
    heading,
    line,
    quoting,
    text,
    when,
    wrap,
)

_INDENT = 14
_ROOMY = 14
"""The height from which the parts of a reflection have gaps between them."""


@dataclass(frozen=True, slots=True)
class ReflectionLine:
    """One of the rows that a reflection takes. The cursor keeps to its first."""

    reflection: Reflection
    part: int
    content: Content


def reflection_rows(
    reflections: Sequence[Reflection], width: int, now: float
) -> list[ReflectionLine]:
    rows = []
    for reflection in reflections:
        tone, brain = "" if reflection.awaits else MUTED, reflection.finding.concern.brain
        said = wrap((sentences.observation(reflection), tone), width - _INDENT, limit=3)
        start = text(fit((when(reflection.raised_at, now), MUTED), 7), (brain, KEY))
        lines = [start + fit((f" {reflection.id}", ID), 6) + said[0]]
        lines += [each.pad_left(_INDENT) for each in said[1:]]
        lines += wrap(_outcome(reflection), width, indent=_INDENT, limit=3)
        rows += [ReflectionLine(reflection, part, each) for part, each in enumerate(lines)]
    return rows


def reflection_lines(
    screen: ConsoleScreen, reflection: Reflection, width: int, height: int
) -> list[PaneLine]:
    finding, gap = reflection.finding, [BLANK] * (height >= _ROOMY)
    lines: list[PaneLine] = [
        *wrap(quoting((sentences.observation(reflection), STRONG)), width),
        *gap,
    ]
    lines += [*wrap(quoting(_outcome(reflection)), width), *gap]
    lines.append(heading("The rows behind it", width))
    for cited in filter(None, (finding.about, *finding.cites)):
        caption = line(screen.mind.reflection.caption(cited), MUTED)
        lines.append(screen.navigator.link(columns(width, ((cited, ID), 7), (caption, 0)), cited))
    return lines


def _outcome(reflection: Reflection) -> Content:
    """Its state comes first, and only a change that was made has the colour of success."""
    is_applied, proposal = reflection.answer is Answer.APPLIED, sentences.proposal(reflection)
    step = reflection.finding.step  # its standing says what was done, which may differ
    mark = WARN if reflection.needs_decision else GOOD if is_applied else MUTED
    offered = f" Proposal: {proposal}." if proposal and not (is_applied and step) else ""
    return text(
        (sentences.standing(reflection), mark), (offered, "" if reflection.awaits else MUTED)
    )


def apply(screen: ConsoleScreen, reflection: Reflection) -> None:
    """New words, a scope or a guard are opened for the person to read and save."""
    step, about = reflection.finding.step, reflection.finding.about
    if step and step.kind in (StepKind.REWORD, StepKind.SCOPE):
        from mind_tui.screens.beliefs.editing import edit_belief

        if step.kind is StepKind.REWORD:
            edit_belief(screen, about, start=step.detail)
        else:
            edit_belief(screen, about, scope=step.scope(reflection.project_id))
    elif step and step.kind is StepKind.GUARD:
        from mind_tui.screens.guards.dialog import open_guards

        open_guards(screen, about, step.condition)
    else:
        change(screen, partial(screen.mind.reflection.apply, reflection, HUMAN))


def dismiss(screen: ConsoleScreen, reflection: Reflection) -> None:
    change(screen, partial(screen.mind.reflection.dismiss, reflection, HUMAN))


def change(screen: ConsoleScreen, work: Callable[[], str]) -> None:
    screen.tasks.write(work, lambda done: screen.undoable(f"{done}."))
