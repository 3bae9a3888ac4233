"""Turn commands' results into evidence on the beliefs that they bear on."""

from collections.abc import Sequence

from mind_tui.beliefs.freshness import note_files
from mind_tui.beliefs.service import Beliefs
from mind_tui.domain.items import MIND, Flag, Item, Kind, Source, Status
from mind_tui.domain.review import Testimony
from mind_tui.learning.command_claims import evidence_from, mentions, topics_of
from mind_tui.learning.command_runs import CommandResult, StepRun
from mind_tui.store.checks import CheckRows
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal
from mind_tui.store.learned_cards import CommandMentions
from mind_tui.store.models.items import EvidenceRow

ENOUGH_PROOFS = 20
"""Past this many, a pass only renews the date of revalidation."""
_HABIT = 3
"""Sessions after which a weak card that keeps being proved is worth a decision."""
_RENEWAL_SECONDS = 3_600
_QUOTED_COMMAND = 200


class CommandEvidence:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._beliefs = Beliefs(store)
        self._items = Items(store)
        self._mentions = CommandMentions(store)

    def index(self, item: Item) -> None:
        live = item.status.is_live and item.kind is not Kind.SKILL
        said = mentions(item.text) if live else ()
        self._mentions.replace(item.number, {topic for one in said for topic in one.topics})

    def weigh(self, runs: Sequence[StepRun]) -> None:
        """Inside a transaction: what one episode's runs show. Doing it again changes nothing."""
        if not runs:
            return
        project_id = runs[0].event.project_id
        topics = {topic for run in runs for topic in topics_of(run)}
        for item in self._items.many(self._mentions.items(topics, project_id)):
            said = mentions(item.text) if item.status.is_live else ()
            found = [(m, one) for m in said if (one := evidence_from(m, runs))]
            # One project lacking a command says nothing of a rule for all of them.
            against = [one for _, one in found if not one.supports and item.project_id]
            if item.worded_by == MIND.name:  # it may speak of a failure, but predicts none
                against = [one for one in against if one.run.result is CommandResult.MISSING]
            if against:
                self._contest(item, against[0].run)
            elif found and found[0][1].supports:
                self._support(item, found[0][1].run)

    def _support(self, item: Item, run: StepRun) -> None:
        at = run.event.time
        # A command that is found a moment later was only tried from the wrong folder.
        with Journal(self._store).entry(MIND, "withdraw", now=at) as entry:
            entry.summary = f"Withdrew evidence against {item.id}: the command worked after all"
            for objection in self._mentions.objections(item.number, run.event):
                entry.delete(EvidenceRow, objection)
        # A card that Mind worded counts the sessions of its pattern, and has its place by those.
        counted = item.worded_by == MIND.name
        weak = Flag.WEAK in item.flags and not counted
        if item.proofs < ENOUGH_PROOFS and not (item.kind.is_personal or counted):
            self._beliefs.proposals.add_evidence(
                item.id, _testimony(run, supports=True), MIND, now=at
            )
        if item.status is Status.ACCEPTED and self._renews(item, at):
            self._beliefs.upkeep.refresh(item.id, now=at)
            note_files(self._store, item)
        elif weak and self._beliefs.get(item.id).proofs >= _HABIT:
            self._beliefs.upkeep.strengthen(item.id, now=at)

    def _renews(self, item: Item, at: float) -> bool:
        if Flag.STALE not in item.flags:
            return at > (item.revalidated_at or 0) + _RENEWAL_SECONDS
        checks = CheckRows(self._store).of_items([item.number])
        return at >= item.updated_at and not any(check.state == "failed" for check in checks)

    def _contest(self, item: Item, run: StepRun) -> None:
        at = run.event.time
        if at < self._mentions.last_proven(item.number):
            return
        if not item.kind.is_personal:
            self._beliefs.proposals.add_evidence(
                item.id, _testimony(run, supports=False), MIND, now=at
            )
        elif run.result is CommandResult.MISSING and item.status is Status.ACCEPTED:
            # No program can dispute what the person wants, but they should hear of this.
            self._beliefs.upkeep.mark_stale(item.id, f"`{run.step.key}` no longer exists", now=at)


def _testimony(run: StepRun, *, supports: bool) -> Testimony:
    code, span = run.event.exit_code, run.span
    ended = {CommandResult.PASSED: "passed", CommandResult.MISSING: "does not exist"}
    quote = f"`{run.typed[:_QUOTED_COMMAND]}` {ended.get(run.result, f'exited {code}')}"
    if line := run.event.text[slice(*span)].strip():
        quote += f": {line}"
    return Testimony(Source.PROGRAM, quote, supports, run.event.number, span)
