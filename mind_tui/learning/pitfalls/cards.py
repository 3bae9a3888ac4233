"""One card for each subject: raised, kept up to date, and given its place in the queue."""

import os
import re
from collections.abc import Callable, Sequence

from mind_tui.beliefs import rules
from mind_tui.beliefs.own_cards import OwnCards
from mind_tui.domain.items import MIND, Flag, Item, Kind, Proposal, Source, Status, Testimony
from mind_tui.domain.slips import Slip, Sort
from mind_tui.domain.work import Project
from mind_tui.errors import Refused
from mind_tui.language import commands
from mind_tui.learning.bearings import DESCRIBES, mentions
from mind_tui.learning.pitfalls.paths import directory_lesson, file_lesson, folder_lesson
from mind_tui.learning.pitfalls.retries import retry_lesson
from mind_tui.learning.pitfalls.routine import HABIT, ROUTINE, instructions_in, routine_lesson
from mind_tui.learning.pitfalls.rules import rule_lesson
from mind_tui.learning.pitfalls.sightings import (
    UNSURE,
    Disproof,
    Lesson,
    by_sessions,
    digest,
    sessions,
)
from mind_tui.learning.results import ENOUGH_PROOFS
from mind_tui.store.database import Store
from mind_tui.store.events import Events
from mind_tui.store.items import Items
from mind_tui.store.learning import Cards, Mentions
from mind_tui.store.slips import PITFALL, Slips

IN_VIEW = 13
"""Pitfalls in a project's main view at one time. The routine card comes on top."""

_LONGEST = 400
_MOST_UNSURE = 30
_LESSONS: dict[Sort, Callable[[Sequence[Slip]], Lesson | None]] = {
    Sort.RULE: rule_lesson,
    Sort.FILE: file_lesson,
    Sort.FOLDER: folder_lesson,
    Sort.DIRECTORY: directory_lesson,
    Sort.ADDITION: retry_lesson,
    Sort.COMMAND: retry_lesson,
    Sort.PREPARATION: retry_lesson,
}
_PATHS = (Sort.FILE, Sort.FOLDER)
_FORMAT_1_JOBS = ("runs the tests", "lints the code", "builds the code", "runs the checks")


class ProjectCards:
    """Every method is for use inside a transaction, and changes nothing when called again."""

    def __init__(self, store: Store, project: Project, now: float) -> None:
        self._project, self._now = project, now
        self._own, self._items, self._events = OwnCards(store), Items(store), Events(store)
        self._slips, self._cards, self._mentions = Slips(store), Cards(store), Mentions(store)

    def review(self, subject: str) -> None:
        if self._slips.was_forgotten(subject, self._project.id):
            return
        slips = self._standing(subject)
        if subject == ROUTINE:
            self._review_routine(slips)
            return
        lesson = _LESSONS[slips[0].sort](slips) if slips else None
        if card := self._card(subject):
            self._update(card, lesson, "later work disproved it")
        elif lesson and (lesson.confidence > UNSURE or self._has_room()):
            self._raise(subject, lesson)

    def confirm_routine(self, slips: Sequence[Slip]) -> bool:
        """True if these runs are all on the card already, so that it needs no review."""
        card = self._card(ROUTINE)
        ran = {slip.tried for slip in slips}
        if not card or Flag.EXPIRED in card.flags or any(f"`{c}`" not in card.text for c in ran):
            return False
        if card.status is Status.CANDIDATE:
            written = instructions_in(self._project.root)
            if any(self._is_known(command, written) for command in ran):
                return False
        self._update(card, Lesson(card.text, tuple(slips)), "")
        return True

    def contest(self, subject: str, disproof: Disproof) -> None:
        """An accepted card is the person's to withdraw, but they should hear of this."""
        card = self._card(subject)
        if card and card.status is Status.ACCEPTED and subject != ROUTINE:
            said = Testimony(Source.PROGRAM, disproof.shown, False, disproof.event.number)
            self._own.add_evidence(card.id, said, MIND, now=disproof.event.time)

    def rank(self) -> None:
        """The pitfalls of the most sessions go to the main view. One that is there keeps a tie."""
        waiting = [
            card
            for card in self._items.many(self._slips.waiting(self._project.id))
            if Flag.SNOOZED not in card.flags
        ]
        waiting.sort(key=lambda c: (-c.supports * c.confidence, Flag.WEAK in c.flags, c.number))
        best = [card for card in waiting if card.confidence > UNSURE][:IN_VIEW]
        for card in waiting:
            aside = card.flags & {Flag.WEAK, Flag.EXPIRED}
            if card in best:
                if aside:
                    self._own.strengthen(card.id, now=self._now)
            elif not aside and self._own.is_untouched(card):
                self._own.hold_back(card, "commoner pitfalls come first", now=self._now)

    def _standing(self, subject: str) -> list[Slip]:
        """Where a premise was disproved and has held again since, all its sightings count."""
        slips = self._slips.about(subject, self._project.id)
        gone = {slip.premise: slip.disproved for slip in slips}
        return [slip for slip in slips if not (gone[slip.premise] or self._is_there(slip))]

    def _is_there(self, slip: Slip) -> bool:
        return slip.sort in _PATHS and os.path.lexists(os.path.join(self._project.root, slip.tried))

    def _card(self, subject: str) -> Item | None:
        numbers = self._cards.about(subject, self._project.id)
        return self._items.find(max(numbers)) if numbers else None

    def _has_room(self) -> bool:
        return self._cards.weak_observations(self._project.id) < _MOST_UNSURE

    def _review_routine(self, slips: Sequence[Slip]) -> None:
        card = self._card(ROUTINE)
        if not slips and card is None:
            return
        written = instructions_in(self._project.root)
        lesson = routine_lesson(slips, lambda command: self._is_known(command, written))
        if card and card.status is Status.CANDIDATE:
            self._update(card, lesson, "its commands are known already, or gone")
            revived = lesson and Flag.EXPIRED in card.flags and self._own.is_untouched(card)
            if revived:
                self._own.strengthen(card.id, now=self._now)
        elif lesson and (card is None or self._is_outgrown(card, lesson, slips)):
            self._raise(ROUTINE, lesson, replacing=self._replaced(card, slips))
        elif card:
            self._update(card, lesson and Lesson(card.text, _cited(card, slips)), "")
        for group in by_sessions(slips, lambda slip: slip.premise):
            for old in self._format_1_cards(group[0].tried):
                if Flag.EXPIRED not in old.flags and self._own.is_untouched(old):
                    self._own.expire(old.id, "routine commands share one card", now=self._now)

    def _is_outgrown(self, card: Item, lesson: Lesson, slips: Sequence[Slip]) -> bool:
        """One of its commands has been replaced, or a job that it lacks has become a habit."""
        if card.status not in (Status.ACCEPTED, Status.RETIRED) or not self._own.was_own(card):
            return False
        jobs = {slip.detail for slip in _cited(card, slips)}
        lacking = [slip for slip in lesson.slips if slip.detail not in jobs]
        if any(f"`{command}`" in card.text for command in self._vanished(slips)):
            return bool(lacking) or card.status is Status.ACCEPTED
        return card.status is Status.ACCEPTED and sessions(lacking) >= HABIT

    def _vanished(self, standing: Sequence[Slip]) -> list[str]:
        ever = {slip.tried for slip in self._slips.about(ROUTINE, self._project.id)}
        return sorted(ever - {slip.tried for slip in standing})

    def _replaced(self, card: Item | None, slips: Sequence[Slip]) -> list[Item]:
        """The accepted cards that a new routine card is to replace."""
        old = [item for gone in self._vanished(slips) for item in self._format_1_cards(gone)]
        return [item for item in (card, *old) if item and item.status is Status.ACCEPTED]

    def _is_known(self, command: str, written: str) -> bool:
        """An instruction file or another belief gives it, or the person has turned it down."""
        step = commands.steps(command)[-1]
        spellings = {step.key, step.key.replace(" ", " run ", 1), " ".join(step.words)}
        if any(re.search(rf"(?<![\w-]){re.escape(one)}(?![\w:-])", written) for one in spellings):
            return True
        topics = [f"any {step.key}", f"missing {step.key}"]
        for item in self._items.many(self._mentions.items(topics, self._project.id)):
            said = [one for one in mentions(item.text) if one.key == step.key]
            told = any(one.stance in DESCRIBES and one.folder == step.folder for one in said)
            ours = item.proposer == MIND.name and (item.worded_by or item.needs_review)
            if not ours and (item.channel == "file" or (told and Flag.WEAK not in item.flags)):
                return True
        return self._format_1_refused(command)

    def _format_1_cards(self, command: str) -> list[Item]:
        """Format 1 gave each routine command a card of its own."""
        step = commands.steps(command)[-1]
        subject = digest(f"{step.purpose} {step.folder}:{step.key}")
        return self._items.many(self._cards.about(subject, self._project.id))

    def _format_1_refused(self, command: str) -> bool:
        step = commands.steps(command)[-1]
        where = f"in {step.folder}/" if step.folder else "of this project"
        texts = (f"`{step.text}` {job} {where}." for job in _FORMAT_1_JOBS)
        marks = (rules.tombstone(text, self._project.id) for text in texts)
        rejected = (old.status is Status.REJECTED for old in self._format_1_cards(command))
        return any(rejected) or any(map(self._items.buried_at, marks))

    def _raise(self, subject: str, lesson: Lesson, replacing: Sequence[Item] = ()) -> None:
        if len(lesson.text) > _LONGEST:
            return
        last = max(lesson.slips, key=lambda slip: slip.time)
        proposal = self._proposal(lesson, last, replacing)
        try:
            proposed = self._own.propose(proposal, MIND, now=last.time)
        except Refused:  # forgotten
            return
        if proposed.is_new:
            family = "" if subject == ROUTINE else PITFALL
            self._cards.add(proposed.item.number, self._now, subject, family)

    def _update(self, card: Item, lesson: Lesson | None, why_not: str) -> None:
        untouched = self._own.is_untouched(card)
        if lesson is None:
            if untouched:
                self._own.rate(card, UNSURE, now=self._now)
                self._own.expire(card.id, why_not, now=self._now)
            return
        if not (card.status.is_live and lesson.slips):
            return
        last = max(lesson.slips, key=lambda slip: slip.time)
        proposal = self._proposal(lesson, last)
        if untouched and card.text != rules.wording(lesson.text) and len(lesson.text) <= _LONGEST:
            self._own.restate(card, proposal, now=self._now)
        elif last.sort is not Sort.ROUTINE or card.proofs < ENOUGH_PROOFS:
            self._own.support(card, proposal.evidence, now=last.time)
        if untouched:
            self._own.rate(card, proposal.confidence, now=self._now)
        elif card.status is Status.ACCEPTED and last.sort is not Sort.ROUTINE:
            self._own.refresh(card.id, now=last.time)

    def _proposal(self, lesson: Lesson, last: Slip, replacing: Sequence[Item] = ()) -> Proposal:
        event = self._events.find(last.event)
        assert event is not None
        # One a session, and by preference one that shows the correction.
        each = {s.session: s for s in sorted(lesson.slips, key=lambda s: (bool(s.worked), s.time))}
        cited = sorted(each.values(), key=lambda slip: slip.time)
        routine = last.sort is Sort.ROUTINE
        return Proposal(
            lesson.text,
            self._project.id,
            Kind.OBSERVATION,
            channel=event.client,
            episode=event.episode_id,
            weak=not routine,
            confidence=lesson.confidence,
            evidence=tuple(map(_testimony, cited[-ENOUGH_PROOFS:] if routine else cited)),
            supersedes=tuple(item.id for item in replacing),
            worded_by=MIND.name,
        )


def _cited(card: Item, slips: Sequence[Slip]) -> tuple[Slip, ...]:
    premises = {slip.premise for slip in slips if f"`{slip.tried}`" in card.text}
    return tuple(slip for slip in slips if slip.premise in premises)


def _testimony(slip: Slip) -> Testimony:
    return Testimony(Source.PROGRAM, _shown(slip), event=slip.event)


def _shown(slip: Slip) -> str:
    said = f": {slip.said}" if slip.said else ""
    match slip.sort:
        case Sort.ROUTINE:
            return f"`{slip.tried}` passed"
        case Sort.RULE:
            return f"{slip.tried}{said}" + f"; `{slip.worked}` then passed it" * bool(slip.worked)
        case Sort.DIRECTORY:
            return f"`{slip.tried}` was not found from within `{slip.worked}`"
        case Sort.FILE | Sort.FOLDER:
            return f"`{slip.tried}` did not exist" + f"; `{slip.worked}` did" * bool(slip.worked)
    return f"`{slip.tried}` failed{said}; then `{slip.worked}` worked"
