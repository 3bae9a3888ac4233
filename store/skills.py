"""Trials, approvals, sources and uses of skills, and the files written for them."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from peewee import Case, Value, fn

from mind_tui.domain.items import Item, Kind, Status
from mind_tui.domain.skills import Approval, SkillUse, Task, Trial, TrialRun, TrialSpec, WrittenFile
from mind_tui.store import standing
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.models.items import ItemRow, SkillSourceRow
from mind_tui.store.models.live_trials import LiveTrialRow
from mind_tui.store.models.skills import (
    SkillApprovalRow,
    SkillFileRow,
    SkillInstallRow,
    SkillUseRow,
    TrialRow,
    TrialRunRow,
)
from mind_tui.store.models.work import EpisodeRow
from mind_tui.store.statements import Expr, among, param, prepared


@dataclass(frozen=True, slots=True)
class Install:
    """The person's request that a skill's folders be kept under `root`."""

    number: int
    skill: int
    root: str


class SkillRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def active(self) -> list[Item]:
        return Items(self._store).matching(_skills().where(ItemRow.status == Status.ACCEPTED))

    def named(self, name: str, project_id: int | None) -> list[Item]:
        """In the project or global. Those of the project come first, then the newest."""
        body = ItemRow.body
        its_name = Case(None, [(fn.json_valid(body), fn.json_extract(body, "$.name"))])
        query = _skills().where(standing.holds_in(project_id), its_name == name)
        found = Items(self._store).matching(query)
        return sorted(found, key=lambda item: (item.project_id is None, -item.number))

    def approvals(self, skill: int) -> list[Approval]:
        return self._store.build(Approval, _approvals(), skill=skill)

    def sources(self, skill: int) -> list[int]:
        row = SkillSourceRow
        query = row.select(row.episode_id).where(row.item_id == skill)
        return self._store.scalars(query.order_by(row.episode_id))

    def add_sources(self, skill: int, episodes: Iterable[int]) -> None:
        """Those that still exist."""
        row = SkillSourceRow
        pairs = EpisodeRow.select(Value(skill), EpisodeRow.id).where(among(EpisodeRow.id, episodes))
        query = row.insert_from(pairs, [row.item_id, row.episode_id])
        self._store.execute(query.on_conflict_ignore())

    def episodes_changed(self, after: int) -> int:
        return int(self._store.scalar(_episodes_changed(), after=after))

    def uses(self, skill: int) -> list[SkillUse]:
        return self._store.build(SkillUse, _uses(), skill=skill)

    def set_use(self, skill: int, use: SkillUse) -> None:
        self._store.execute(
            SkillUseRow.replace(
                item_id=skill,
                episode_id=use.episode,
                how=use.how,
                succeeded=use.succeeded,
                time=use.time,
            )
        )


class TrialRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of_skill(self, skill: int) -> list[Trial]:
        return self._where(TrialRow.item_id == skill)

    def find(self, number: int) -> Trial | None:
        return next(iter(self._where(TrialRow.id == number)), None)

    def begin(self, skill: Item, content_hash: str, spec: TrialSpec, now: float) -> int:
        return self._store.add(
            TrialRow,
            item_id=skill.number,
            revision=skill.revision,
            content_hash=content_hash,
            spec=json.dumps(asdict(spec), ensure_ascii=False),
            started_at=now,
        )

    def add_run(self, trial: int, run: TrialRun) -> None:
        """Also voids the task's runs from other files, which a resumed trial repeats."""
        row = TrialRunRow
        void = (row.task == run.task) & ((row.arm == run.arm) | (row.base != run.base))
        with self._store.writing():
            self._store.execute(row.delete().where(row.trial_id == trial, void))
            self._store.add(row, trial_id=trial, **asdict(run))

    def finish(self, trial: int, now: float) -> None:
        self._store.execute(TrialRow.update(finished_at=now).where(TrialRow.id == trial))

    def _where(self, condition: Expr) -> list[Trial]:
        last_active = fn.coalesce(TrialRow.finished_at, TrialRow.started_at)
        on_tasks = TrialRow.id.not_in(LiveTrialRow.select(LiveTrialRow.id))
        query = TrialRow.select().where(condition, on_tasks).order_by(last_active, TrialRow.id)
        return [
            Trial(
                number=row.id,
                skill=row.item_id,
                revision=row.revision,
                content_hash=row.content_hash,
                spec=_spec(row.spec),
                runs=tuple(self._store.build(TrialRun, _runs(), trial=row.id)),
                started_at=row.started_at,
                finished_at=row.finished_at,
            )
            for row in self._store.select(query)
        ]


class InstallRows:
    """Only the rows made from this very home."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.home = str(store.path.resolve().parent)

    def requests(self) -> list[Install]:
        row = SkillInstallRow
        query = row.select().where(row.home == self.home).order_by(row.id)
        return [Install(one.id, one.item_id, one.root) for one in self._store.select(query)]

    def drop_request(self, number: int) -> None:
        self._store.execute(SkillInstallRow.delete().where(SkillInstallRow.id == number))

    def files(self) -> list[WrittenFile]:
        row = SkillFileRow
        query = row.select(row.skill, row.content_hash, row.root, row.path, row.digest)
        return self._store.build(WrittenFile, query.where(row.home == self.home).order_by(row.id))

    def add_file(self, file: WrittenFile) -> None:
        self._store.add(SkillFileRow, home=self.home, **asdict(file))

    def drop_files(self, skill: int, root: str) -> None:
        row = SkillFileRow
        ours = (row.home == self.home) & (row.skill == skill) & (row.root == root)
        self._store.execute(row.delete().where(ours))


def _skills() -> Expr:
    return ItemRow.select(ItemRow.id).where(ItemRow.kind == Kind.SKILL)


@prepared
def _episodes_changed() -> Expr:
    return EpisodeRow.select(fn.count(EpisodeRow.id)).where(EpisodeRow.change > param("after"))


@prepared
def _approvals() -> Expr:
    row = SkillApprovalRow
    query = row.select(row.trial_id.alias("trial"), row.line, row.reason, row.time)
    return query.where(row.item_id == param("skill")).order_by(row.id)


@prepared
def _uses() -> Expr:
    row = SkillUseRow
    return (
        row.select(row.episode_id.alias("episode"), EpisodeRow.session_id.alias("session"))
        .select_extend(row.how, row.succeeded, row.time)
        .join(EpisodeRow)
        .where(row.item_id == param("skill"))
        .order_by(row.time, row.id)
    )


@prepared
def _runs() -> Expr:
    row = TrialRunRow
    return (
        row.select(row.task, row.arm, row.passed, row.ending, row.seconds, row.log, row.base)
        .select_extend(row.cost, row.tokens)
        .where(row.trial_id == param("trial"))
        .order_by(row.id)
    )


def _spec(stored: str) -> TrialSpec:
    fields = json.loads(stored)
    tasks = tuple(Task(**task | {"needs": tuple(task["needs"])}) for task in fields.pop("tasks"))
    return TrialSpec(tasks=tasks, **fields)
