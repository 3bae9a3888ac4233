"""What the extractor is shown of mined skills: their requests and commands, and never output."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files

from mind_tui.config import Config
from mind_tui.domain.ids import Prefix
from mind_tui.domain.work import Role
from mind_tui.learning.routines.candidates import MinedSkills
from mind_tui.learning.routines.command_wording import spell_exactly
from mind_tui.learning.routines.grouping import usual_steps
from mind_tui.learning.routines.occurrences import (
    MIN_SESSIONS,
    Occurrence,
    Operation,
    read_occurrence,
)
from mind_tui.learning.routines.skill_text import is_own
from mind_tui.redaction import redact
from mind_tui.shell.commands import Purpose
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.projects import Projects
from mind_tui.store.routines import MinedRoutine, RoutineRows

EDITED, FAILED, EMPTY = "edited", "failed", "empty"

_MOST_SESSIONS = 8
_MOST_LINES = 24
_LONGEST_LINE = 400


@dataclass(frozen=True, slots=True)
class WorkLine:
    session: int
    role: Role
    text: str
    result: str = ""

    @property
    def as_json(self) -> str:
        """With `from` and `text`, by which a script of an earlier release knows a message."""
        line = {"session": self.session, "from": self.role, "text": self.text}
        return json.dumps(
            line | ({"result": self.result} if self.result else {}), ensure_ascii=False
        )


@dataclass(frozen=True, slots=True)
class RoutineExcerpt:
    mined: MinedRoutine
    id: str
    seen: int
    """In how many sessions, of which only the latest are shown."""
    occurrences: tuple[Occurrence, ...]
    lines: tuple[WorkLine, ...]

    @property
    def text(self) -> str:
        heading = f"ROUTINE {self.id}, seen in {self.seen} sessions"
        return "\n".join((heading, *(line.as_json for line in self.lines)))


def due_routines(store: Store, config: Config, *, unasked: bool) -> dict[MinedRoutine, list[int]]:
    """With their episodes. One is read again when it has been seen twice as often.

    `unasked` takes only episodes whose words have been sent already, so no past session goes.
    """
    if config.extractor_skills == "off" or (unasked and config.extractor_skills != "on"):
        return {}
    rows, due = RoutineRows(store), {}
    for mined in rows.with_candidates():
        episodes = rows.cited_episodes(mined.skill or 0, extracted=unasked)
        is_due = len(episodes) >= max(MIN_SESSIONS, 2 * mined.extracted)
        if is_due and MinedSkills(store, config).is_open(mined):
            due[mined] = episodes
    return due


def excerpt(
    store: Store, mined: MinedRoutine, episodes: Collection[int], size: int
) -> RoutineExcerpt:
    """The latest sessions that fit in `size` characters, or as much of the very latest."""
    root = Projects(store).get(mined.project_id).root
    latest = sorted(Episodes(store).many(episodes), key=lambda one: one.started_at)
    found = [
        read_occurrence(episode, Events(store).of_episode(episode.number), root)
        for episode in latest[-_MOST_SESSIONS:]
    ]
    usual = usual_steps(found)
    lines: list[WorkLine] = []
    for each in reversed(found):
        fitting = [
            line for line in _lines(store, each, usual) if (size := size - len(line.as_json)) > 0
        ]
        lines[:0] = fitting
    skill = Prefix.SKILL.of(mined.skill or 0)
    return RoutineExcerpt(mined, skill, len(episodes), tuple(found), tuple(lines))


def packed(excerpts: Iterable[RoutineExcerpt], size: int) -> list[list[RoutineExcerpt]]:
    """Into calls. Two projects never meet in one."""
    calls: list[list[RoutineExcerpt]] = []
    for one in sorted(excerpts, key=lambda one: one.mined.project_id):
        last = calls[-1] if calls else []
        is_same = bool(last) and last[0].mined.project_id == one.mined.project_id
        if is_same and sum(len(each.text) for each in (*last, one)) <= size:
            last.append(one)
        else:
            calls.append([one])
    return calls


def compose_for_skills(excerpts: Sequence[RoutineExcerpt]) -> str:
    instructions = files(__package__).joinpath("data/skills.txt").read_text(encoding="utf-8")
    return "\n\n".join((instructions.rstrip(), *(one.text for one in excerpts))) + "\n"


def _lines(store: Store, each: Occurrence, usual: Collection[str]) -> list[WorkLine]:
    def line(role: Role, text: str, result: str = "") -> WorkLine:
        return WorkLine(each.session, role, redact(text), result)

    said = [line(Role.HUMAN, one.wording) for one in each.remarks if is_own(store, each, one)]
    done = [(place, line(Role.TOOL, path, EDITED)) for place, path in each.edits]
    done += [
        (one.place, line(Role.TOOL, spell_exactly((each, one)), _result(one)))
        for one in each.operations
        # The words of a one-off edit are the contents of a file.
        if one.step.purpose is not Purpose.EDIT or one.name in usual
    ]
    in_order = dict.fromkeys(one for _, one in sorted(done, key=lambda one: one[0]))
    return [one for one in (*said, *in_order) if len(one.text) <= _LONGEST_LINE][:_MOST_LINES]


def _result(operation: Operation) -> str:
    if operation.passed is False:
        return FAILED
    if operation.step.only_asks and not operation.output.strip():
        return EMPTY
    return "passed" if operation.passed else "unknown"
