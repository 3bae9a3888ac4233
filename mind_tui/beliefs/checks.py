"""Local checks on beliefs. Anyone may suggest one; none runs until a person has approved it."""

import os
import time
from collections.abc import Callable, Sequence

from mind_tui.beliefs import probes
from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.service import Beliefs
from mind_tui.config import Config
from mind_tui.domain import ids
from mind_tui.domain.checks import Check, Condition, Probe, Reading
from mind_tui.domain.durations import DAY
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import CHECK, Actor, Item, Kind, Source, Status
from mind_tui.domain.review import Testimony
from mind_tui.domain.work import Project
from mind_tui.errors import NotFound, Refused
from mind_tui.store.checks import CheckRows, CitedFiles
from mind_tui.store.database import Store
from mind_tui.store.journal import Journal
from mind_tui.store.models.items import ItemRow

MOST_CHECKS = 10


class Checks:
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config
        self._rows = CheckRows(store)
        self._beliefs = Beliefs(store)
        self._journal = Journal(store)

    def get(self, check_id: str) -> Check:
        if check := self._rows.find(ids.parse(check_id, Prefix.CHECK)[1]):
            return check
        raise NotFound(f"There is no check {check_id}. `mind check list` shows them.")

    def of(self, item_id: str) -> list[Check]:
        return self._rows.of_items([self._beliefs.get(item_id).number])

    def in_scope(self, project: Project | None) -> list[Check]:
        return self._rows.in_scope(project.id if project else None)

    def chosen(self, wanted: Sequence[str], project: Project | None) -> list[Check]:
        """The checks that ids of checks and of beliefs name. With no ids, all that may run here."""
        if not wanted:
            live = {check.number for check in self._rows.live() if check.approved}
            return [check for check in self.in_scope(project) if check.number in live]
        found = []
        for name in wanted:
            if ids.parse(name, Prefix.CHECK, Prefix.BELIEF)[0] is Prefix.CHECK:
                found.append(self.get(name))
            elif own := self.of(name):
                found += [check for check in own if check.approved] or own
            else:
                raise NotFound(f"{name} has no checks. Attach one with `mind check add`.")
        return list(dict.fromkeys(found))

    def folder_for(self, item_id: str, here: str, project: Project | None) -> str:
        """Where a check on this belief would run, for a person in the working tree `here`."""
        item = self._beliefs.get(item_id)
        if item.project_id is None or (project and project.id == item.project_id):
            return here
        return self._root_of(item_id) or here

    def add(
        self,
        item_id: str,
        condition: Condition,
        folder: str,
        actor: Actor,
        *,
        approve: bool = False,
    ) -> Check:
        """Attach a check. `approve` says that the person has seen this text and this folder."""
        probes.validate(condition)
        with self._journal.entry(actor, "check") as entry:
            item = self._beliefs.get(item_id)
            others = self._rows.of_items([item.number])
            if item.kind is Kind.SKILL:
                raise Refused("A skill is tested by a trial: see `mind skill trial`.")
            if not item.status.is_live:
                raise Refused(f"{item.id} is {item.status}, so a check would change nothing.")
            if twin := next((check for check in others if check.condition == condition), None):
                raise Refused(f"{item.id} already has this check: {twin.describe}.")
            if len(others) >= MOST_CHECKS:
                raise Refused(f"A belief can have at most {MOST_CHECKS} checks.")
            check_id = Prefix.CHECK.of(self._rows.add(entry, item.number, condition, folder))
            entry.summary = f"Added check {check_id} to {item.id}"
            return (
                self.approve(self.get(check_id), folder, actor) if approve else self.get(check_id)
            )

    def approve(self, seen: Check, folder: str, actor: Actor) -> Check:
        """Let the text that the person saw run in that folder, and nowhere else."""
        require_person(actor, "approve a check")
        probes.validate(seen.condition)  # a restored check has not been through `add`
        if not os.path.isdir(folder):
            raise Refused(
                f"The folder {folder} is gone. Approve the check from within the project."
            )
        with self._journal.entry(actor, "approve", f"Approved check {seen.id}") as entry:
            self._rows.approve(entry, seen, folder)
        return self.get(seen.id)

    def remove(self, check_id: str, actor: Actor) -> Check:
        require_person(actor, "remove a check")
        with self._journal.entry(actor, "uncheck") as entry:
            check = self.get(check_id)
            entry.summary = f"Removed check {check.id}"
            self._rows.withdraw_evidence(entry, check)
            self._rows.remove(entry, check)
            if self._beliefs.get(check.belief).stale_reason.startswith(_failure(check)):
                entry.update(ItemRow, check.item, stale="")
        return check

    def run_for(self, item_id: str, actor: Actor) -> list[Check]:
        """Run a belief's approved checks now."""
        require_person(actor, "revalidate a belief")
        return self.run([check for check in self.of(item_id) if check.approved])

    def run(
        self,
        checks: Sequence[Check],
        now: float | None = None,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> list[Check]:
        for check in checks:
            if not self.get(check.id).approved:
                raise Refused(f"{check.id} has not been approved: `mind check approve {check.id}`.")
        for check in checks:
            self._settle(check, self._try(check, cancelled), now or time.time())
        return [self.get(check.id) for check in checks]

    def run_due(self, now: float, cancelled: Callable[[], bool]) -> int:
        """In the background: a command at most once a day, a file whenever its answer changes."""
        done = 0
        for listed in self._rows.live():
            if cancelled():
                break
            if listed.condition.probe is Probe.COMMAND:
                if not self._claim(listed, now):
                    continue
                reading = self._try(listed, cancelled)
            elif listed.approved:
                reading = self._try(listed, cancelled)
                if listed.last and listed.last.reading == reading and not _is_due(listed, now):
                    continue
            else:
                continue
            self._settle(listed, reading, now)
            done += 1
        return done

    def _root_of(self, item_id: str) -> str | None:
        return CitedFiles(self._store).root_of(self._beliefs.get(item_id).project_id)

    def _claim(self, listed: Check, now: float) -> bool:
        """Note the start, so that a second process does not run the same command beside it."""
        if not (listed.approved and _is_due(listed, now)):
            return False
        with self._store.writing():
            check = self._rows.find(listed.number)
            if claimed := bool(check and check.approved and _is_due(check, now)):
                self._rows.record(listed, Reading(None, "started, and has not finished"), now)
        return claimed

    def _try(self, check: Check, cancelled: Callable[[], bool]) -> Reading:
        condition = check.condition
        if condition.probe is not Probe.COMMAND:
            # Reading is harmless anywhere, so a file check follows its project when that moves.
            moved = None if os.path.isdir(check.folder) else self._root_of(check.belief)
            return probes.read_file(condition, moved or check.folder, probes.MATCH_SECONDS)
        limit = condition.timeout or self._config.check_timeout
        return probes.run_command(condition, check.folder, limit, cancelled)

    def _settle(self, check: Check, reading: Reading, now: float) -> None:
        with self._store.writing():
            if self._rows.find(check.number) is None:  # removed, or forgotten, while it ran
                return
            run = self._rows.record(check, reading, now)
            item = self._beliefs.get(check.belief)
            if reading.passed is None or not item.status.is_live:
                return
            self._testify(check, item, reading, run, now)
            siblings = [one for one in self._rows.of_items([item.number]) if one.approved]
            verdicts = [self._rows.last_verdict(one) for one in siblings]
            if not reading.passed and item.status is Status.ACCEPTED:
                reason = _failure(check) + reading.summary
                self._beliefs.upkeep.mark_stale(item.id, reason, now=now)
            elif all(verdict and verdict.passed for verdict in verdicts):
                self._beliefs.upkeep.confirm(item.id, now=now)

    def _testify(self, check: Check, item: Item, reading: Reading, run: int, now: float) -> None:
        """A check speaks once, with its latest answer. The journal keeps the earlier ones."""
        standing = self._rows.standing_evidence(check)
        if any(supports == reading.passed for _, supports in standing):
            return
        passed = bool(reading.passed)
        summary = f"Check {check.id} of {item.id} {'passed' if passed else 'failed'}"
        with self._journal.entry(CHECK, "check", summary, now=now) as entry:
            self._rows.withdraw_evidence(entry, check)
            testimony = Testimony(
                Source.CHECK, reading.summary, passed, check_run=run, occasion=f"run {run}"
            )
            self._beliefs.proposals.add_evidence(item.id, testimony, CHECK, now=now)


def _is_due(check: Check, now: float) -> bool:
    return check.last is None or abs(now - check.last.time) >= DAY


def _failure(check: Check) -> str:
    return f"check {check.id} failed: "
