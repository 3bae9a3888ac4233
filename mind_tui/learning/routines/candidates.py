"""One candidate skill for each routine: proposed, supported, and brought up to date."""

import hashlib
from collections.abc import Collection, Iterable, Sequence

from mind_tui.beliefs.rules import wording
from mind_tui.beliefs.service import Beliefs
from mind_tui.beliefs.writer import BeliefWriter, describe
from mind_tui.config import Config
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import MIND, Actor, Item, Kind, Source, Status
from mind_tui.domain.review import Testimony
from mind_tui.domain.skills import SkillContent
from mind_tui.domain.work import Episode, StoredEvent
from mind_tui.errors import MindError, StoreError
from mind_tui.language.display import one_line, shortened
from mind_tui.learning.routines.grouping import Routine, mostly_shared, usual_steps
from mind_tui.learning.routines.occurrences import Occurrence, sessions
from mind_tui.shell.commands import steps
from mind_tui.skills.content import context_line, from_body, tidy, to_body
from mind_tui.skills.library import Skills
from mind_tui.skills.uses import commands_in
from mind_tui.store.database import Store
from mind_tui.store.dialogue import Dialogue
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.items import Items
from mind_tui.store.models.items import EvidenceRow, ItemRow
from mind_tui.store.routines import MinedRoutine, RoutineRows
from mind_tui.store.skills import SkillRows

_MOST_CITED = 20
_LONGEST_QUOTE = 200


class MinedSkills:
    """Whatever changes something is for use inside a transaction."""

    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._skills, self._beliefs = store, Skills(store, config), Beliefs(store)
        self._routines, self._rows, self._items = RoutineRows(store), SkillRows(store), Items(store)

    def record_of(self, routine: Routine, known: Sequence[MinedRoutine]) -> MinedRoutine | None:
        """As history grows its steps and its episodes both drift, so either will do."""
        episodes = {each.episode.number for each in routine.everywhere}
        alike = []
        for mined in known:
            sources = self._rows.sources(mined.skill) if mined.skill else []
            if mostly_shared(sources, episodes):
                return mined
            if routine.elsewhere.isdisjoint(sources):
                alike += [mined for one in (routine, *routine.variations) if _has_steps(mined, one)]
        return next(iter(alike), None)

    def is_open(self, mined: MinedRoutine) -> bool:
        """Whether it may be rewritten: the person has done nothing with it, not even a trial."""
        item = self._items.find(mined.skill) if mined.skill else None
        return bool(
            item
            and mined.sessions
            and item.status is Status.CANDIDATE
            and not Dialogue(self._store).was_touched(item.number)
            and not self._routines.was_tried(item.number)
        )

    def propose(self, routine: Routine, content: SkillContent, project_id: int) -> None:
        found, number = routine.everywhere, None
        try:
            if not self._is_written_down(routine, project_id):
                number = self._skills.add(
                    content,
                    project_id,
                    MIND,
                    channel=found[-1].episode.client,
                    sources=[each.episode.number for each in found],
                    evidence=_testimony(routine, found),
                    now=found[-1].episode.ended_at,
                ).number
        except StoreError:
            raise
        except MindError:  # forgotten, or past a limit: noted, and not tried again
            pass
        self._routines.add(number, project_id, _hashes(routine.marks), sessions(found))

    def follow(
        self,
        mined: MinedRoutine,
        routine: Routine,
        content: SkillContent | None,
        fresh: Collection[int],
    ) -> None:
        """Cite the `fresh` episodes, and take the new wording if it rests on more sessions."""
        item = self._items.find(mined.skill) if mined.skill else None
        if item is None or item.status is not Status.CANDIDATE or self._was_edited(item):
            return
        found = routine.everywhere
        for said in _testimony(routine, (each for each in found if each.episode.number in fresh)):
            self._beliefs.proposals.add_evidence(item.id, said, MIND)
        has_grown = sessions(found) > mined.sessions and not item.worded_by
        if content and has_grown and self.is_open(mined):
            self.rewrite(item, content, [each.episode.number for each in found], MIND)
            self._routines.note_written(mined.number, _hashes(routine.marks), sessions(found))

    def dispute(self, skill: int, episode: Episode, correction: StoredEvent) -> None:
        quote = f"the work of {episode.id} was corrected"
        against = Testimony(Source.PROGRAM, quote, supports=False, event=correction.number)
        self._beliefs.proposals.add_evidence(Prefix.SKILL.of(skill), against, MIND)

    def rewrite(
        self, item: Item, content: SkillContent, sources: Iterable[int], actor: Actor, by: str = ""
    ) -> None:
        """A new revision of an open skill. Its evidence is of the routine, and still holds."""
        content = tidy(content)
        if to_body(content) == item.body:
            return
        writer, text = BeliefWriter(self._store), wording(context_line(content))
        with writer.entry(actor, "reword") as entry:
            entry.summary = describe("reword", item.id, text)
            entry.update(ItemRow, item.number, text=text, body=to_body(content), worded_by=by)
            revision = writer.get(item.id).revision
            for piece in EvidenceRows(self._store).of_item(item.number):
                entry.update(EvidenceRow, piece.number, revision=revision)
        self._rows.add_sources(item.number, sources)

    def _was_edited(self, item: Item) -> bool:
        entries = self._beliefs.history(item.id) if item.revision > 1 else []
        return any(entry.verb == "edit" and not entry.undone for entry in entries)

    def _is_written_down(self, routine: Routine, project_id: int) -> bool:
        """Whether a skill that the person or a client wrote has all of its particular steps."""
        usual = usual_steps(routine.occurrences)
        needed = [_words(name) & _words(usual[name].step.text) for name in routine.marks]
        for status in (Status.ACCEPTED, Status.CANDIDATE, Status.REJECTED):
            for item in self._items.in_scope(project_id, status, (Kind.SKILL,)):
                given = commands_in(from_body(item.body)) if item.proposer != MIND.name else ""
                ran = [_words(step.text) for step in steps(given)]
                if all(any(words <= one for one in ran) for words in needed):
                    return True
        return False


def _has_steps(mined: MinedRoutine, routine: Routine) -> bool:
    if mined.sessions:
        return mostly_shared(_hashes(routine.marks), mined.steps)
    # Earlier releases named a step by its program and task alone, and counted the checks too.
    ran = {one.name: one for each in routine.occurrences for one in each.worked}
    checks = _hashes(name for name, one in ran.items() if one.is_everyday)
    names = _hashes(routine.marks) & {*mined.steps}
    keys = _hashes(ran[name].step.key for name in routine.marks)
    return mostly_shared(names or keys, {*mined.steps} - checks)


def _words(command: str) -> set[str]:
    return set(command.replace("/", " ").split())


def _hashes(names: Iterable[str]) -> set[str]:
    """So that the record of a forgotten skill holds none of its words."""
    return {hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16] for name in names}


def _testimony(routine: Routine, found: Iterable[Occurrence]) -> list[Testimony]:
    """One a session: the last step that passed, and a particular one if any did."""
    marks = routine.marks.union(*(one.marks for one in routine.variations))
    usual = marks | usual_steps(routine.occurrences).keys()
    proofs = {}
    for each in found:
        passed = [one for one in each.operations if one.passed and one.name in usual]
        for one in sorted(passed, key=lambda one: one.name in marks)[-1:]:
            quote = f"`{shortened(one_line(one.step.text), _LONGEST_QUOTE)}` passed"
            proofs[each.session] = Testimony(Source.PROGRAM, quote, event=one.event)
    return list(proofs.values())[-_MOST_CITED:]
