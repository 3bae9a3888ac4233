"""How a skill, its trials and their logs are drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from textual.content import Content

from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Flag, Item, Revision, Status
from mind_tui.domain.live_trials import LiveTrial
from mind_tui.domain.skills import Arm, SkillContent, TrialRun, TrialVerdict
from mind_tui.screens.beliefs.card import CardView
from mind_tui.screens.skills import live_views
from mind_tui.screens.text import (
    BAD,
    BLANK,
    GOOD,
    ID,
    MUTED,
    STRONG,
    WARN,
    Link,
    PaneLine,
    TextPart,
    columns,
    field,
    heading,
    joined,
    quoting,
    text,
    when,
    wrap,
)
from mind_tui.skills.content import content_hash, from_body, text_of
from mind_tui.skills.display import mark, remark, trial_line, usage
from mind_tui.skills.folder import difference, folder_files
from mind_tui.skills.gate import AnyTrial, Gate, result_of
from mind_tui.skills.library import SkillCard
from mind_tui.skills.results import Pair, PairOutcome, TrialResult

_STYLES = {
    TrialVerdict.HELPS: GOOD,
    TrialVerdict.HARMS: BAD,
    TrialVerdict.INCONCLUSIVE: WARN,
    TrialVerdict.INVALID: BAD,
    PairOutcome.WON: GOOD,
    PairOutcome.LOST: BAD,
}
_SPELT = 64
_SHOWN_OF_A_FILE = 2000


@dataclass(frozen=True, slots=True)
class SkillLinks:
    to_id: Callable[[TextPart, str], Link]
    to_logs: Callable[[Pair], object]
    to_trial: Callable[[AnyTrial], object]


def header(width: int) -> Content:
    return columns(width, ("id", 4), ("name", 0), ("" if width >= _SPELT else "w/o  with", 16))


def row(
    item: Item, content: SkillContent, gate: Gate, running: LiveTrial | None, width: int
) -> Content:
    """A stacked list has no header, and the room to label its counts instead."""
    spelt, result = width >= _SPELT, gate.result
    if running:
        said = text((f"on trial {len(running.enrolments)}/{running.design.sessions}", WARN))
    elif result is None or result.fault:
        said = text(("invalid trial", BAD) if result else (gate.why_no_trial, MUTED))
    else:
        word = result.verdict.value
        if result.verdict is TrialVerdict.INCONCLUSIVE:
            word = "worse" if result.leans_against else "unsure"
        said = text(
            ("without " * spelt, MUTED),
            f"{result.control.score:<4} ",
            ("with " * spelt, MUTED),
            f"{result.treated.score:<4} ",
            (word, _STYLES[result.verdict]),
        )
    room = max(said.cell_length, 29 if spelt else 16)
    return columns(width, ((item.id, ID), max(4, len(item.id))), (content.name, 0), (said, room))


def title(card: SkillCard) -> Content:
    item = card.item
    standing = "active" if item.status is Status.ACCEPTED else item.status.value
    return joined(
        [item.id, f"rev {item.revision}", standing, *sorted(item.flags - {Flag.UNVERIFIED})]
    )


def detail(
    card: SkillCard, links: SkillLinks, advice: str, now: float, width: int, height: int
) -> list[PaneLine]:
    """In a short pane the verdict and the six answers come first, a line each."""
    short = height < 24
    gap: list[PaneLine] = [] if short else [BLANK]
    content, result = card.content, card.gate.result
    page: list[PaneLine] = [*wrap((content.name, STRONG), width)]
    page += wrap(content.trigger, width, limit=1 if short else 3)
    page += gap
    if card.returned:
        page += wrap((f"Back in review: {card.returned}", WARN), width)
    if result:
        page += wrap((_capital(result.summary) + ".", _STYLES[result.verdict]), width)
    if card.running:
        page += live_views.progress(card.running, width)
    if advice:
        page += wrap((advice, MUTED if result or card.running else WARN), width)
    if card.anyway:
        page += field("Unproven", (card.anyway, WARN), width, limit=2)
    shown = 1 if short else 4
    for risk in card.risks[:shown]:
        more = f"(of {len(card.risks)}) " if len(card.risks) > shown else ""
        page += wrap((f"! {more}{risk}", WARN), width, limit=1)
    answers, steps = _answers(card, links, now, width), _steps(content, width)
    page += [*answers, *steps] if short else [BLANK, *steps, BLANK, *answers]
    if isinstance(decider := card.gate.trial, LiveTrial):
        label = f"Trial {decider.id}, in real sessions"
        page += [*gap, heading(label, width), *live_views.totals(decider, width)]
    elif decider:
        label = f"Trial {decider.id}, graded by each task's check"
        page += [*gap, heading(label, width), *_pairs(result_of(decider), links, width)]
    # The pane that lists them is there only in a wide terminal.
    if any(isinstance(each, LiveTrial) for each in card.trials):
        page += [heading("Every trial", width), *trials(card, links, now, width, height)]
    if len(card.risks) > shown:
        page += [*gap, heading("Every step to look at twice", width)]
        page += [line for risk in card.risks[:200] for line in wrap((f"! {risk}", WARN), width)]
    return page


def _steps(content: SkillContent, width: int) -> list[PaneLine]:
    page: list[PaneLine] = [heading("Steps", width), *wrap(quoting(content.steps), width, limit=10)]
    if content.files:
        page += field("Bundled", ", ".join(file.path for file in content.files), width, limit=2)
    return page


def _answers(card: SkillCard, links: SkillLinks, now: float, width: int) -> list[PaneLine]:
    page = CardView(card.card, now, links.to_id).answers(width, roomy=False)

    def add(label: str, value: str, episode: int | None = None) -> None:
        (drawn,) = field(label, value, width, limit=1)
        page.append(links.to_id(drawn, Prefix.EPISODE.of(episode)) if episode else drawn)

    if card.sources:
        add("Learned from", " ".join(map(Prefix.EPISODE.of, card.sources)), card.sources[0])
    if card.uses or card.item.status is Status.ACCEPTED:
        add("Used", usage(card.uses), card.uses[-1].episode if card.uses else None)
    for root in card.written_to:
        add("Written to", root)
    return page


def _pairs(result: TrialResult, links: SkillLinks, width: int) -> list[PaneLine]:
    names = min(width // 3, max(6, *(text(pair.task.name).cell_length for pair in result.pairs)))

    def cells(name: TextPart, without: TextPart, with_: TextPart, note: TextPart) -> Content:
        return columns(width, (name, names), (without, 7), (with_, 7), (note, 0), gap=2)

    def marked(run: TrialRun | None) -> TextPart:
        return mark(run), GOOD if run and run.passed else MUTED

    page: list[PaneLine] = [cells("task", "without", "with", "").stylize_before(MUTED)]
    for pair in result.pairs:
        note = (remark(pair), _STYLES.get(pair.outcome, MUTED))
        drawn = cells(pair.task.name, marked(pair.control), marked(pair.treated), note)
        if pair.outcome is PairOutcome.ALREADY_PASSES:
            drawn = columns(
                width,
                (pair.task.name, names),
                (("passes already, so tells nothing", MUTED), 0),
                gap=2,
            )
        page.append(Link(drawn, partial(links.to_logs, pair), pair.task.name))
    page.append(
        cells("passed", result.control.score, result.treated.score, "").stylize_before(STRONG)
    )
    spent = f"Runner: {result.control.spent} without; {result.treated.spent} with."
    return page + [each for note in (*result.notes, spent) for each in wrap((note, MUTED), width)]


def trials(
    card: SkillCard, links: SkillLinks, now: float, width: int, height: int
) -> list[PaneLine]:
    current, page = content_hash(card.content), list[PaneLine]()
    for trial in reversed(card.trials):
        result = result_of(trial)
        if isinstance(result, TrialResult):
            tally = f"+{result.won} -{result.lost} ={result.tied}"
        else:
            tally = f"{result.control.score} to {result.treated.score}"
        said = (f"{result.verdict} {tally}", _STYLES[result.verdict])
        if trial.finished_at is None:
            said = (trial_line(trial), WARN)
        if trial.content_hash != current:
            said = (f"{result.verdict if trial.finished_at else 'unfinished'}; edited since", MUTED)
        cells = (
            ((trial.id, ID), 4),
            (f"rev {trial.revision}", 6),
            (said, 0),
            (when(trial.started_at, now), -6),
        )
        page.append(Link(columns(width, *cells), partial(links.to_trial, trial), trial.id))
    return page or [text(("None yet.", MUTED))]


def trial_page(trial: AnyTrial, links: SkillLinks, width: int, height: int) -> list[PaneLine]:
    revision = field("Revision", f"{trial.revision} ({trial.content_hash[:12]})", width)
    if isinstance(trial, LiveTrial):
        style = _STYLES[result_of(trial).verdict] if trial.finished_at else WARN
        return [
            *wrap((_capital(trial_line(trial)) + ".", style), width),
            *revision,
            BLANK,
            *live_views.totals(trial, width),
            *live_views.sessions(trial, links.to_id, width),
        ]
    result = result_of(trial)
    said = (_capital(result.summary) + ".", _STYLES[result.verdict])
    return [
        *wrap(said if trial.finished_at else ("Not finished, so it has no verdict.", WARN), width),
        *revision,
        *field("Runner", trial.spec.runner, width),
        *field("Copies of", trial.spec.root, width),
        BLANK,
        *_pairs(result, links, width),
    ]


def logs(pair: Pair, width: int, height: int) -> list[PaneLine]:
    page: list[PaneLine] = [
        *field("Prompt", pair.task.prompt, width),
        *field("Outcome", remark(pair), width),
    ]
    for run in sorted(pair.runs, key=lambda run: run.arm is Arm.BEFORE):
        label = "Before the runner" if run.arm is Arm.BEFORE else f"{run.arm.title()} the skill"
        page += [BLANK, heading(f"{label}: {mark(run)}", width), *wrap(run.log, width)]
    return page


def whole(content: SkillContent, width: int, height: int) -> list[PaneLine]:
    page: list[PaneLine] = []
    for file in folder_files(content):
        lines = (text_of(file) or f"({len(file.data):,} bytes, not text)").splitlines()
        if len(lines) > _SHOWN_OF_A_FILE:
            lines[_SHOWN_OF_A_FILE:] = [
                f"(`mind skill cat {content.name} {file.path}` has the rest)"
            ]
        page += [heading(file.path, width), *wrap("\n".join(lines), width), BLANK]
    return page


def changes(history: Sequence[Revision], width: int, height: int) -> list[PaneLine]:
    page: list[PaneLine] = []
    for old, new in reversed(list(pairwise(sorted(history, key=lambda each: each.number)))):
        if old.body != new.body:
            why = f": {new.reason}" if new.reason else ""
            page.append(heading(f"Revision {old.number} to {new.number}{why}", width))
            for each in difference(from_body(old.body), from_body(new.body)):
                page += wrap((each, {"+": GOOD, "-": BAD, "@": MUTED}.get(each[:1], "")), width)
            page.append(BLANK)
    return page


def _capital(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]
