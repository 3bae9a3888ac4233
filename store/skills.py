"""Trials, approvals, sources and uses of skills, and the files written for them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple

from mind_tui.domain.items import Item, Status
from mind_tui.domain.skills import (
    Approval,
    Arm,
    RunEnding,
    SkillUse,
    Task,
    Trial,
    TrialRun,
    TrialSpec,
    Use,
    WrittenFile,
)
from mind_tui.store.database import Store
from mind_tui.store.items import Items

_RUN = "task, arm, passed, ending, seconds, log, base, cost, tokens"
_FILE = "skill, content_hash, root, path, digest"


class SkillRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def active(self) -> list[Item]:
        return Items(self._store).where("i.status = ? AND i.kind = 'skill'", (Status.ACCEPTED,))

    def named(self, name: str, project_id: int | None) -> list[Item]:
        """In the project or global. Those of the project come first, then the newest."""
        found = Items(self._store).where(
            "(i.project_id IS NULL OR i.project_id = ?) AND i.kind = 'skill' "
            "AND CASE WHEN json_valid(i.body) THEN json_extract(i.body, '$.name') END = ?",
            (project_id, name),
        )
        return sorted(found, key=lambda item: (item.project_id is None, -item.number))

    def approvals(self, skill: int) -> list[Approval]:
        sql = (
            "SELECT trial_id, line, reason, time FROM skill_approvals WHERE item_id = ? ORDER BY id"
        )
        return [Approval(*row) for row in self._store.rows(sql, (skill,))]

    def sources(self, skill: int) -> list[int]:
        sql = "SELECT episode_id FROM skill_sources WHERE item_id = ? ORDER BY episode_id"
        return [episode for (episode,) in self._store.rows(sql, (skill,))]

    def add_sources(self, skill: int, episodes: Iterable[int]) -> None:
        self._store.run_many(
            "INSERT OR IGNORE INTO skill_sources (item_id, episode_id) "
            "SELECT ?, id FROM episodes WHERE id = ?",
            [(skill, episode) for episode in episodes],
        )

    def procedures(self, project_id: int) -> list[tuple[int | None, tuple[str, ...]]]:
        sql = "SELECT item_id, steps FROM skill_procedures WHERE project_id = ? ORDER BY id"
        rows = self._store.rows(sql, (project_id,))
        return [(skill, tuple(json.loads(steps))) for skill, steps in rows]

    def add_procedure(self, skill: int | None, project_id: int, steps: Sequence[str]) -> None:
        self._store.run(
            "INSERT INTO skill_procedures (item_id, project_id, steps) VALUES (?, ?, ?)",
            (skill, project_id, json.dumps(steps)),
        )

    def episodes_changed(self, after: int) -> int:
        return int(self._store.value("SELECT count(*) FROM episodes WHERE change > ?", (after,)))

    def uses(self, skill: int) -> list[SkillUse]:
        rows = self._store.rows(
            "SELECT u.episode_id, e.session_id, u.how, u.succeeded, u.time FROM skill_uses u "
            "JOIN episodes e ON e.id = u.episode_id WHERE u.item_id = ? ORDER BY u.time, u.id",
            (skill,),
        )
        return [
            SkillUse(episode, session, Use(how), None if fate is None else bool(fate), time)
            for episode, session, how, fate, time in rows
        ]

    def set_use(self, skill: int, use: SkillUse) -> None:
        self._store.run(
            "INSERT OR REPLACE INTO skill_uses (item_id, episode_id, how, succeeded, time) "
            "VALUES (?, ?, ?, ?, ?)",
            (skill, use.episode, use.how, use.succeeded, use.time),
        )


class TrialRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of_skill(self, skill: int) -> list[Trial]:
        return self._where("item_id = ?", skill)

    def find(self, number: int) -> Trial | None:
        return next(iter(self._where("id = ?", number)), None)

    def begin(self, skill: Item, content_hash: str, spec: TrialSpec, now: float) -> int:
        cursor = self._store.run(
            "INSERT INTO skill_trials (item_id, revision, content_hash, spec, started_at) "
            "VALUES (?, ?, ?, ?, ?)",
            (
                skill.number,
                skill.revision,
                content_hash,
                json.dumps(asdict(spec), ensure_ascii=False),
                now,
            ),
        )
        return cursor.lastrowid or 0

    def add_run(self, trial: int, run: TrialRun) -> None:
        """Also voids the task's runs from other files, which a resumed trial repeats."""
        with self._store.writing():
            self._store.run(
                "DELETE FROM skill_runs WHERE trial_id = ? AND task = ? AND (arm = ? OR base != ?)",
                (trial, run.task, run.arm, run.base),
            )
            self._store.run(
                f"INSERT INTO skill_runs (trial_id, {_RUN}) VALUES (?{', ?' * 9})",
                (trial, *astuple(run)),
            )

    def finish(self, trial: int, now: float) -> None:
        self._store.run("UPDATE skill_trials SET finished_at = ? WHERE id = ?", (now, trial))

    def _where(self, clause: str, value: int) -> list[Trial]:
        rows = self._store.rows(
            "SELECT id, item_id, revision, content_hash, spec, started_at, finished_at "
            f"FROM skill_trials WHERE {clause} ORDER BY coalesce(finished_at, started_at), id",
            (value,),
        )
        return [
            Trial(number, skill, revision, digest, _spec(spec), self._runs(number), start, end)
            for number, skill, revision, digest, spec, start, end in rows
        ]

    def _runs(self, trial: int) -> tuple[TrialRun, ...]:
        sql = f"SELECT {_RUN} FROM skill_runs WHERE trial_id = ? ORDER BY id"
        return tuple(
            TrialRun(task, Arm(arm), bool(passed), RunEnding(ending), *rest)
            for task, arm, passed, ending, *rest in self._store.rows(sql, (trial,))
        )


class InstallRows:
    """Only the rows made from this very home."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.home = str(store.path.resolve().parent)

    def requests(self) -> list[tuple[int, int, str]]:
        """Each as its row, its skill and the folder."""
        sql = "SELECT id, item_id, root FROM skill_installs WHERE home = ? ORDER BY id"
        return self._store.rows(sql, (self.home,))

    def drop_request(self, row: int) -> None:
        self._store.run("DELETE FROM skill_installs WHERE id = ?", (row,))

    def files(self) -> list[WrittenFile]:
        sql = f"SELECT {_FILE} FROM skill_files WHERE home = ? ORDER BY id"
        return [WrittenFile(*row) for row in self._store.rows(sql, (self.home,))]

    def add_file(self, file: WrittenFile) -> None:
        sql = f"INSERT INTO skill_files (home, {_FILE}) VALUES (?, ?, ?, ?, ?, ?)"
        self._store.run(sql, (self.home, *astuple(file)))

    def drop_files(self, skill: int, root: str) -> None:
        sql = "DELETE FROM skill_files WHERE home = ? AND skill = ? AND root = ?"
        self._store.run(sql, (self.home, skill, root))


def _spec(stored: str) -> TrialSpec:
    fields = json.loads(stored)
    tasks = tuple(Task(**task | {"needs": tuple(task["needs"])}) for task in fields.pop("tasks"))
    return TrialSpec(tasks=tasks, **fields)
