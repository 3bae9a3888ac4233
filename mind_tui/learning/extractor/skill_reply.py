"""Checks the skills in a reply against the work that was shown, and keeps those that hold."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from glob import escape

from mind_tui.beliefs.rewriting import EXTRACTOR
from mind_tui.config import Config
from mind_tui.domain.skills import SkillContent
from mind_tui.domain.work import Role
from mind_tui.errors import MindError, Refused, StoreError
from mind_tui.language.display import one_line
from mind_tui.language.tokens import roots
from mind_tui.learning.extractor.changes import Effect
from mind_tui.learning.extractor.reply import SkillDraft
from mind_tui.learning.extractor.skill_request import EDITED, EMPTY, FAILED, RoutineExcerpt
from mind_tui.learning.routines.candidates import MinedSkills
from mind_tui.learning.routines.command_wording import PLACEHOLDER
from mind_tui.learning.routines.grouping import MAX_STEPS
from mind_tui.learning.routines.occurrences import subject_terms
from mind_tui.learning.routines.pitfalls import MOST_PITFALLS
from mind_tui.learning.routines.skill_text import skill_steps, with_requests
from mind_tui.skills.content import from_body
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.learning import LearningProgress
from mind_tui.store.routines import RoutineRows

_LONGEST_PROSE = 300
_LONGEST_REQUEST = 80
_MOST_REQUESTS = 4
_CODE = re.compile(r"`[^`]*+`?|://\S*|(?<!\S)--?[A-Za-z]\S*|\$\(|&&|\||~/")


def apply_skills(
    store: Store,
    config: Config,
    shown: Sequence[RoutineExcerpt],
    drafts: Sequence[SkillDraft],
    author: str,
) -> Counter[Effect]:
    """Inside a transaction: the person may have acted while the model was thinking."""
    effects: Counter[Effect] = Counter()
    skills, unanswered = MinedSkills(store, config), {one.id: one for one in shown}
    for draft in drafts:
        try:
            if (excerpt := unanswered.pop(draft.skill, None)) is None:
                raise Refused("It was not asked for.")
            read = [event for each in excerpt.occurrences for event in each.events]
            item = Items(store).find(excerpt.mined.skill or 0)
            if not (
                item and skills.is_open(excerpt.mined) and LearningProgress(store).are_intact(read)
            ):
                raise Refused("It has changed since.")
            sources = [each.episode.number for each in excerpt.occurrences]
            content = _checked(draft, excerpt, from_body(item.body).trigger)
            skills.rewrite(item, content, sources, EXTRACTOR, author)
            effects[Effect.SKILLS] += 1
        except StoreError:
            raise
        except MindError:
            effects[Effect.DROPPED] += 1
    for excerpt in shown:
        RoutineRows(store).note_extracted(excerpt.mined.number, excerpt.seen)
    return effects


def _checked(draft: SkillDraft, excerpt: RoutineExcerpt, trigger: str) -> SkillContent:
    """A step that does not hold leaves a hole, and voids the skill. The rest go one by one."""
    done = [line for line in excerpt.lines if line.role is Role.TOOL and line.result != EDITED]
    worked = {line.text for line in done if line.result != FAILED}
    failed = {line.text for line in done if line.result in (FAILED, EMPTY)}
    shown = "\n".join(line.text for line in excerpt.lines if line.result != FAILED)
    asked = [roots(line.text) for line in excerpt.lines if line.role is Role.HUMAN]

    def is_founded(entry: Mapping[str, str]) -> bool:
        ran = _was_run(entry.get("tried", ""), failed) and _was_run(entry.get("worked", ""), worked)
        return ran and _is_prose(entry.get("text", ""), "\n".join((shown, *failed)))

    commands = [step["command"] for step in draft.steps if step.get("command")]
    if not (
        commands
        and len(draft.steps) <= MAX_STEPS
        and all(_was_run(command, worked) for command in commands)
        and all(_is_prose(step.get("text", ""), shown) for step in draft.steps)
    ):
        raise Refused("The history does not bear it out.")
    steps = [
        _sentence(step.get("text", "")) + (f" Run `{run}`." if (run := step.get("command")) else "")
        for step in draft.steps
    ]
    traps = [
        f"{_sentence(one.get('text', ''))} Not `{one['tried']}` but `{one['worked']}`.".strip()
        for one in filter(is_founded, draft.pitfalls)
    ]
    text = skill_steps([step.strip() for step in steps if step], traps[:MOST_PITFALLS])
    requests = [
        one
        for one in (one_line(each).replace('"', "") for each in dict.fromkeys(draft.requests))
        if len(one) <= _LONGEST_REQUEST
        and subject_terms(one)
        and any(roots(one) <= said for said in asked)
    ]
    return SkillContent(draft.name, with_requests(trigger, requests[:_MOST_REQUESTS]), text)


def _was_run(command: str, among: Collection[str]) -> bool:
    """Word for word, except that a placeholder stands for anything after the program."""
    program = command.partition(" ")[0]
    pattern = "*".join(map(escape, PLACEHOLDER.split(command)))
    is_named = bool(program) and not PLACEHOLDER.search(program)
    return command in among or (is_named and any(fnmatchcase(one, pattern) for one in among))


def _is_prose(text: str, shown: str) -> bool:
    """Whatever in it looks like code is from the history."""
    code = (found.strip("`.,;:)") for found in _CODE.findall(text))
    return len(text) <= _LONGEST_PROSE and all(len(one) > 2 and one in shown for one in code)


def _sentence(text: str) -> str:
    text = one_line(text).rstrip(":")
    return text + "." * (text[-1:] not in ".!?。")
