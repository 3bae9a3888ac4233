"""One card for each subject: raised, kept up to date, and given its place in the queue."""

import os
import re
from collections.abc import Callable, Sequence

from mind_tui.beliefs import rules
from mind_tui.beliefs.service import Beliefs
from mind_tui.domain.items import MIND, Flag, Item, Kind, Source, Status
from mind_tui.domain.pitfalls import Incident, IncidentKind
from mind_tui.domain.review import Proposal, Testimony
from mind_tui.domain.work import Project
from mind_tui.errors import Refused
from mind_tui.learning.command_claims import DESCRIBES, mentions
from mind_tui.learning.command_evidence import ENOUGH_PROOFS
from mind_tui.learning.pitfalls.incidents import (
    UNSURE,
    Disproof,
    Lesson,
    by_sessions,
    digest,
    sessions,
)
from mind_tui.learning.pitfalls.paths import directory_lesson, file_lesson, folder_lesson
from mind_tui.learning.pitfalls.retries import retry_lesson
from mind_tui.learning.pitfalls.routine import HABIT, ROUTINE, instructions_in, routine_lesson
from mind_tui.learning.pitfalls.rules import rule_lesson
from mind_tui.shell import commands
from mind_tui.store.database import Store
from mind_tui.store.events import Events
from mind_tui.store.incidents import PITFALL, Incidents
from mind_tui.store.items import Items
from mind_tui.store.learned_cards import CommandMentions, LearnedCards

IN_VIEW = 13
"""Pitfalls in a project's main view at one time. The routine card comes on top."""

_LONGEST = 400
_MOST_UNSURE = 30
_LESSONS: dict[IncidentKind, Callable[[Sequence[Incident]], Lesson | None]] = {
    IncidentKind.RULE: rule_lesson,
    IncidentKind.FILE: file_lesson,
    IncidentKind.FOLDER: folder_lesson,
    IncidentKind.DIRECTORY: directory_lesson,
    IncidentKind.ADDITION: retry_lesson,
    IncidentKind.COMMAND: retry_lesson,
    IncidentKind.PREPARATION: retry_lesson,
}
_PATHS = (IncidentKind.FILE, IncidentKind.FOLDER)
_FORMAT_1_JOBS = ("runs the tests", "lints the code", "builds the code", "runs the checks")


class PitfallCards:
    """Every method is for use inside a transaction, and changes nothing when called again."""

    def __init__(self, store: Store, project: Project, now: float) -> None:
        self._project, self._now = project, now
        self._beliefs, self._items, self._events = Beliefs(store), Items(store), Events(store)
        self._incidents, self._cards, self._mentions = (
            Incidents(store),
            LearnedCards(store),
            CommandMentions(store),
        )

    def review(self, subject: str) -> None:
        if self._incidents.was_forgotten(subject, self._project.id):
            return
        incidents = self._standing(subject)
        if subject == ROUTINE:
            self._review_routine(incidents)
            return
        lesson = _LESSONS[incidents[0].sort](incidents) if incidents else None
        if card := self._card(subject):
            self._update(card, lesson, "later work disproved it")
        elif lesson and (lesson.confidence > UNSURE or self._has_room()):
            self._raise(subject, lesson)

    def confirm_routine(self, incidents: Sequence[Incident]) -> bool:
        """True if these runs are all on the card already, so that it needs no review."""
        card = self._card(ROUTINE)
        ran = {incident.tried for incident in incidents}
        if not card or Flag.EXPIRED in card.flags or any(f"`{c}`" not in card.text for c in ran):
            return False
        if card.status is Status.CANDIDATE:
            written = instructions_in(self._project.root)
            if any(self._is_known(command, written) for command in ran):
                return False
        self._update(card, Lesson(card.text, tuple(incidents)), "")
        return True

    def contest(self, subject: str, disproof: Disproof) -> None:
        """An accepted card is the person's to withdraw, but they should hear of this."""
        card = self._card(subject)
        if card and card.status is Status.ACCEPTED and subject != ROUTINE:
            said = Testimony(Source.PROGRAM, disproof.shown, False, disproof.event.number)
            self._beliefs.proposals.add_evidence(card.id, said, MIND, now=disproof.event.time)

    def rank(self) -> None:
        """The pitfalls of the most sessions go to the main view. One that is there keeps a tie."""
        waiting = [
            card
            for card in self._items.many(self._cards.waiting(PITFALL, self._project.id))
            if Flag.SNOOZED not in card.flags
        ]
        waiting.sort(key=lambda c: (-c.supports * c.confidence, Flag.WEAK in c.flags, c.number))
        best = [card for card in waiting if card.confidence > UNSURE][:IN_VIEW]
        for card in waiting:
            aside = card.flags & {Flag.WEAK, Flag.EXPIRED}
            if card in best:
                if aside:
                    self._beliefs.upkeep.strengthen(card.id, now=self._now)
            elif not aside and self._beliefs.learned.is_untouched(card):
                self._beliefs.learned.hold_back(card, "commoner pitfalls come first", now=self._now)

    def _standing(self, subject: str) -> list[Incident]:
        """Where a premise was disproved and has held again since, all its occurrences count."""
        incidents = self._incidents.about(subject, self._project.id)
        gone = {incident.premise: incident.disproved for incident in incidents}
        return [
            incident
            for incident in incidents
            if not (gone[incident.premise] or self._is_there(incident))
        ]

    def _is_there(self, incident: Incident) -> bool:
        return incident.sort in _PATHS and os.path.lexists(
            os.path.join(self._project.root, incident.tried)
        )

    def _card(self, subject: str) -> Item | None:
        numbers = self._cards.about(subject, self._project.id)
        return self._items.find(max(numbers)) if numbers else None

    def _has_room(self) -> bool:
        return self._cards.weak_observations(self._project.id) < _MOST_UNSURE

    def _review_routine(self, incidents: Sequence[Incident]) -> None:
        card = self._card(ROUTINE)
        if not incidents and card is None:
            return
        written = instructions_in(self._project.root)
        lesson = routine_lesson(incidents, lambda command: self._is_known(command, written))
        if card and card.status is Status.CANDIDATE:
            self._update(card, lesson, "its commands are known already, or gone")
            revived = (
                lesson and Flag.EXPIRED in card.flags and self._beliefs.learned.is_untouched(card)
            )
            if revived:
                self._beliefs.upkeep.strengthen(card.id, now=self._now)
        elif lesson and (card is None or self._is_outgrown(card, lesson, incidents)):
            self._raise(ROUTINE, lesson, replacing=self._replaced(card, incidents))
        elif card:
            self._update(card, lesson and Lesson(card.text, _cited(card, incidents)), "")
        for group in by_sessions(incidents, lambda incident: incident.premise):
            for old in self._format_1_cards(group[0].tried):
                if Flag.EXPIRED not in old.flags and self._beliefs.learned.is_untouched(old):
                    self._beliefs.upkeep.expire(
                        old.id, "routine commands share one card", now=self._now
                    )

    def _is_outgrown(self, card: Item, lesson: Lesson, incidents: Sequence[Incident]) -> bool:
        """One of its commands has been replaced, or a job that it lacks has become a habit."""
        if card.status not in (
            Status.ACCEPTED,
            Status.RETIRED,
        ) or not self._beliefs.learned.was_own(card):
            return False
        jobs = {incident.detail for incident in _cited(card, incidents)}
        lacking = [incident for incident in lesson.incidents if incident.detail not in jobs]
        if any(f"`{command}`" in card.text for command in self._vanished(incidents)):
            return bool(lacking) or card.status is Status.ACCEPTED
        return card.status is Status.ACCEPTED and sessions(lacking) >= HABIT

    def _vanished(self, standing: Sequence[Incident]) -> list[str]:
        ever = {incident.tried for incident in self._incidents.about(ROUTINE, self._project.id)}
        return sorted(ever - {incident.tried for incident in standing})

    def _replaced(self, card: Item | None, incidents: Sequence[Incident]) -> list[Item]:
        """The accepted cards that a new routine card is to replace."""
        old = [item for gone in self._vanished(incidents) for item in self._format_1_cards(gone)]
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
        last = max(lesson.incidents, key=lambda incident: incident.time)
        proposal = self._proposal(lesson, last, replacing)
        try:
            proposed = self._beliefs.proposals.propose(proposal, MIND, now=last.time)
        except Refused:  # forgotten
            return
        if proposed.is_new:
            family = "" if subject == ROUTINE else PITFALL
            self._cards.add(proposed.item.number, self._now, subject, family)

    def _update(self, card: Item, lesson: Lesson | None, why_not: str) -> None:
        untouched = self._beliefs.learned.is_untouched(card)
        if lesson is None:
            if untouched:
                self._beliefs.learned.rate(card, UNSURE, now=self._now)
                self._beliefs.upkeep.expire(card.id, why_not, now=self._now)
            return
        if not (card.status.is_live and lesson.incidents):
            return
        last = max(lesson.incidents, key=lambda incident: incident.time)
        proposal = self._proposal(lesson, last)
        if untouched and card.text != rules.wording(lesson.text) and len(lesson.text) <= _LONGEST:
            self._beliefs.learned.restate(card, proposal, now=self._now)
        elif last.sort is not IncidentKind.ROUTINE or card.proofs < ENOUGH_PROOFS:
            self._beliefs.learned.support(card, proposal.evidence, now=last.time)
        if untouched:
            self._beliefs.learned.rate(card, proposal.confidence, now=self._now)
        elif card.status is Status.ACCEPTED and last.sort is not IncidentKind.ROUTINE:
            self._beliefs.upkeep.refresh(card.id, now=last.time)

    def _proposal(self, lesson: Lesson, last: Incident, replacing: Sequence[Item] = ()) -> Proposal:
        event = self._events.find(last.event)
        assert event is not None
        # One a session, and by preference one that shows the correction.
        each = {
            s.session: s for s in sorted(lesson.incidents, key=lambda s: (bool(s.worked), s.time))
        }
        cited = sorted(each.values(), key=lambda incident: incident.time)
        routine = last.sort is IncidentKind.ROUTINE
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


def _cited(card: Item, incidents: Sequence[Incident]) -> tuple[Incident, ...]:
    premises = {incident.premise for incident in incidents if f"`{incident.tried}`" in card.text}
    return tuple(incident for incident in incidents if incident.premise in premises)


def _testimony(incident: Incident) -> Testimony:
    return Testimony(Source.PROGRAM, _shown(incident), event=incident.event)


def _shown(incident: Incident) -> str:
    said = f": {incident.said}" if incident.said else ""
    match incident.sort:
        case IncidentKind.ROUTINE:
            return f"`{incident.tried}` passed"
        case IncidentKind.RULE:
            return f"{incident.tried}{said}" + f"; `{incident.worked}` then passed it" * bool(
                incident.worked
            )
        case IncidentKind.DIRECTORY:
            return f"`{incident.tried}` was not found from within `{incident.worked}`"
        case IncidentKind.FILE | IncidentKind.FOLDER:
            return f"`{incident.tried}` did not exist" + f"; `{incident.worked}` did" * bool(
                incident.worked
            )
    return f"`{incident.tried}` failed{said}; then `{incident.worked}` worked"
