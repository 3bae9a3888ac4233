"""Checks, their runs, and the files that beliefs cite."""

import hmac
import json
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence

from mind_tui.domain.checks import Check, CheckRun, Condition, Probe, Reading
from mind_tui.store.database import Store
from mind_tui.store.journal import Writer

_RUNS_KEPT = 10
_SELECT = """
    SELECT c.id, c.item_id, c.probe, c.target, c.pattern, c.timeout, c.folder, c.added_by,
           c.approval, r.id, r.time, r.passed, r.summary, r.output
    FROM checks c JOIN items i ON i.id = c.item_id
    LEFT JOIN check_runs r ON r.id = (SELECT max(id) FROM check_runs WHERE check_id = c.id)
"""


class CheckRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, number: int) -> Check | None:
        return next(iter(self._where("c.id = ?", (number,))), None)

    def of_items(self, items: Sequence[int]) -> list[Check]:
        return self._where("c.item_id IN (SELECT value FROM json_each(?))", (json.dumps(items),))

    def live(self) -> list[Check]:
        return self._where("i.status IN ('candidate', 'accepted')", ())

    def in_scope(self, project_id: int | None) -> list[Check]:
        return self._where("(i.project_id IS NULL OR i.project_id = ?)", (project_id,))

    def add(self, writer: Writer, item: int, condition: Condition, folder: str) -> int:
        return writer.insert(
            "checks",
            item_id=item,
            probe=str(condition.probe),
            target=condition.target,
            pattern=condition.pattern,
            timeout=condition.timeout,
            folder=folder,
            added_by=writer.actor.name,
        )

    def approve(self, writer: Writer, check: Check, folder: str) -> None:
        self._store.run(
            "INSERT OR IGNORE INTO local_keys VALUES ('checks', ?)", (os.urandom(32).hex(),)
        )
        approval = _signature(self._key(), check.item, check.condition, folder)
        writer.update("checks", check.number, folder=folder, approval=approval)

    def withdraw_approval(self, writer: Writer, check: Check) -> None:
        writer.update("checks", check.number, approval="")

    def withdraw_evidence(self, writer: Writer, check: Check) -> None:
        for evidence, _ in self.standing_evidence(check):
            writer.update("evidence", evidence, removed=1)

    def remove(self, writer: Writer, check: Check) -> None:
        writer.delete("checks", check.number)

    def record(self, check: Check, reading: Reading, now: float) -> int:
        cursor = self._store.run(
            "INSERT INTO check_runs (check_id, item_id, time, passed, summary, output) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            (check.number, check.item, now, reading.passed, reading.summary, reading.output),
        )
        self._store.run(
            """DELETE FROM check_runs WHERE check_id = ?1
               AND id NOT IN (SELECT id FROM check_runs WHERE check_id = ?1
                              ORDER BY id DESC LIMIT ?2)
               AND id IS NOT (SELECT max(id) FROM check_runs
                              WHERE check_id = ?1 AND passed IS NOT NULL)
               AND id NOT IN (SELECT check_run_id FROM evidence
                              WHERE item_id = ?3 AND check_run_id IS NOT NULL)""",
            (check.number, _RUNS_KEPT, check.item),
        )
        return cursor.lastrowid or 0

    def last_verdict(self, check: Check) -> Reading | None:
        """The latest run that passed or failed. One that could not run changes nothing."""
        rows = self._store.rows(
            "SELECT passed, summary FROM check_runs WHERE check_id = ? AND passed IS NOT NULL "
            "ORDER BY id DESC LIMIT 1",
            (check.number,),
        )
        return Reading(bool(rows[0][0]), rows[0][1]) if rows else None

    def standing_evidence(self, check: Check) -> list[tuple[int, bool]]:
        """The evidence that its runs gave, as (id, supports)."""
        rows = self._store.rows(
            "SELECT e.id, e.supports FROM evidence e JOIN check_runs r ON r.id = e.check_run_id "
            "WHERE e.item_id = ? AND r.check_id = ? AND NOT e.removed",
            (check.item, check.number),
        )
        return [(number, bool(supports)) for number, supports in rows]

    def _key(self) -> str:
        return self._store.value("SELECT key FROM local_keys WHERE name = 'checks'") or ""

    def _where(self, clause: str, params: Sequence[object]) -> list[Check]:
        rows = self._store.rows(f"{_SELECT} WHERE {clause} ORDER BY c.id", params)
        key = self._key() if rows else ""
        found = []
        for number, item, probe, target, pattern, timeout, folder, by, approval, *run in rows:
            condition = Condition(Probe(probe), target, pattern, timeout)
            approved = bool(key) and approval == _signature(key, item, condition, folder)
            last = None
            if run[0] is not None:
                passed = None if run[2] is None else bool(run[2])
                last = CheckRun(run[0], run[1], Reading(passed, run[3], run[4]))
            found.append(Check(number, item, condition, folder, by, approved, last))
        return found


def _signature(key: str, item: int, condition: Condition, folder: str) -> str:
    signed = [item, condition.probe, condition.target, condition.pattern, condition.timeout, folder]
    return hmac.new(key.encode(), json.dumps(signed).encode(), "sha256").hexdigest()


class CitedFiles:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of_items(self, items: Sequence[int]) -> Mapping[int, Mapping[str, str]]:
        """For each item that has any, its files with their digests."""
        found: dict[int, dict[str, str]] = defaultdict(dict)
        for item, path, digest in self._store.rows(
            "SELECT item_id, path, digest FROM index_cited_files "
            "WHERE item_id IN (SELECT value FROM json_each(?))",
            (json.dumps(items),),
        ):
            found[item][path] = digest
        return dict(found)

    def items(self) -> list[int]:
        return [n for (n,) in self._store.rows("SELECT DISTINCT item_id FROM index_cited_files")]

    def replace(self, item: int, digests: Mapping[str, str]) -> None:
        self._store.run("DELETE FROM index_cited_files WHERE item_id = ?", (item,))
        self._store.run_many(
            "INSERT INTO index_cited_files VALUES (?, ?, ?)",
            [(item, path, digest) for path, digest in digests.items()],
        )

    def root_of(self, project_id: int | None) -> str | None:
        root: str | None = self._store.value(
            "SELECT root FROM projects WHERE id = ?", (project_id,)
        )
        return root
