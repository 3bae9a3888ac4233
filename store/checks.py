"""Checks, their runs, and the files that beliefs cite."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from peewee import Expression, fn

from mind_tui.domain.checks import Check, CheckRun, Condition, Reading
from mind_tui.store import standing
from mind_tui.store.database import Query, Store
from mind_tui.store.models.checks import CheckRow, CheckRunRow, CitedFileRow
from mind_tui.store.models.items import EvidenceRow, ItemRow
from mind_tui.store.models.work import ProjectRow
from mind_tui.store.signing import Signer
from mind_tui.store.statements import Expr, among, param, prepared

if TYPE_CHECKING:
    from mind_tui.store.journal import JournalWriter

_RUNS_KEPT = 10
_KEY_NAME = "checks"


class CheckRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, number: int) -> Check | None:
        return next(iter(self._read(_with_last_run().where(CheckRow.id == number))), None)

    def of_items(self, items: Sequence[int]) -> list[Check]:
        return self._read(_of_items(), items=list(items))

    def live(self) -> list[Check]:
        return self._read(_live())

    def in_scope(self, project_id: int | None) -> list[Check]:
        return self._read(_with_last_run().join(ItemRow).where(standing.holds_in(project_id)))

    def add(self, writer: "JournalWriter", item: int, condition: Condition, folder: str) -> int:
        return writer.insert(
            CheckRow,
            item_id=item,
            probe=condition.probe,
            target=condition.target,
            pattern=condition.pattern,
            timeout=condition.timeout,
            folder=folder,
            added_by=writer.actor.name,
        )

    def approve(self, writer: "JournalWriter", check: Check, folder: str) -> None:
        signed = _signed(check.item, check.condition, folder)
        approval = Signer(self._store, _KEY_NAME).sign(signed)
        writer.update(CheckRow, check.number, folder=folder, approval=approval)

    def withdraw_approval(self, writer: "JournalWriter", check: Check) -> None:
        writer.update(CheckRow, check.number, approval="")

    def withdraw_evidence(self, writer: "JournalWriter", check: Check) -> None:
        for evidence, _ in self.standing_evidence(check):
            writer.update(EvidenceRow, evidence, removed=True)

    def remove(self, writer: "JournalWriter", check: Check) -> None:
        writer.delete(CheckRow, check.number)

    def record(self, check: Check, reading: Reading, now: float) -> int:
        number = self._store.add(
            CheckRunRow,
            check_id=check.number,
            item_id=check.item,
            time=now,
            passed=reading.passed,
            summary=reading.summary,
            output=reading.output,
        )
        self._store.execute(_drop_old_runs(), check=check.number, item=check.item)
        return number

    def last_verdict(self, check: Check) -> Reading | None:
        """The latest run that passed or failed. One that could not run changes nothing."""
        return next(iter(self._store.build(Reading, _last_verdict(), check=check.number)), None)

    def standing_evidence(self, check: Check) -> list[tuple[int, bool]]:
        """The evidence that its runs gave, as (id, supports)."""
        rows = self._store.rows(_standing_evidence(), check=check.number, item=check.item)
        return [(row.id, row.supports) for row in rows]

    def _read(self, query: Query, /, **params: object) -> list[Check]:
        signer = Signer(self._store, _KEY_NAME)
        return [_check(row, signer) for row in self._store.rows(query, **params)]


class CitedFiles:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of_items(self, items: Sequence[int]) -> Mapping[int, Mapping[str, str]]:
        """For each item that has any, its files with their digests."""
        found: dict[int, dict[str, str]] = defaultdict(dict)
        for file in self._store.rows(_cited_files(), items=list(items)):
            found[file.item_id][file.path] = file.digest
        return dict(found)

    def items(self) -> list[int]:
        return self._store.scalars(CitedFileRow.select(CitedFileRow.item_id).distinct())

    def replace(self, item: int, digests: Mapping[str, str]) -> None:
        self._store.execute(_drop_cited_files(), item=item)
        for path, digest in digests.items():
            self._store.add(CitedFileRow, item_id=item, path=path, digest=digest)

    def root_of(self, project_id: int | None) -> str | None:
        root: str | None = self._store.scalar(_root(), project=project_id)
        return root


def _check(row: Any, signer: Signer) -> Check:
    condition = Condition(row.probe, row.target, row.pattern, row.timeout)
    approved = signer.has_signed(_signed(row.item_id, condition, row.folder), row.approval)
    last = None
    if row.run_id is not None:
        last = CheckRun(row.run_id, row.time, Reading(row.passed, row.summary, row.output))
    return Check(row.id, row.item_id, condition, row.folder, row.added_by, approved, last)


def _signed(item: int, condition: Condition, folder: str) -> list[object]:
    return [item, condition.probe, condition.target, condition.pattern, condition.timeout, folder]


def _with_last_run() -> Expr:
    run = CheckRunRow
    last = run.select(fn.max(run.id)).where(run.check_id == CheckRow.id)
    return (
        CheckRow.select(CheckRow, run.id.alias("run_id"), run.time, run.passed, run.summary)
        .select_extend(run.output)
        .left_outer_join(run, on=run.id == last)
        .switch(CheckRow)
        .order_by(CheckRow.id)
    )


@prepared
def _of_items() -> Expr:
    return _with_last_run().where(among(CheckRow.item_id, param("items")))


@prepared
def _live() -> Expr:
    return _with_last_run().join(ItemRow).where(ItemRow.status.in_(standing.LIVE))


@prepared
def _drop_old_runs() -> Expr:
    """The newest stay, as do the last that passed or failed and any that evidence cites."""
    run, piece = CheckRunRow.alias(), EvidenceRow
    runs = run.select(run.id).where(run.check_id == param("check"))
    last_verdict = runs.select(fn.max(run.id)).where(run.passed.is_null(False))
    cited = piece.select(piece.check_run_id).where(
        piece.item_id == param("item"), piece.check_run_id.is_null(False)
    )
    return CheckRunRow.delete().where(
        CheckRunRow.check_id == param("check"),
        CheckRunRow.id.not_in(runs.order_by(run.id.desc()).limit(_RUNS_KEPT)),
        Expression(CheckRunRow.id, "IS NOT", last_verdict),
        CheckRunRow.id.not_in(cited),
    )


@prepared
def _last_verdict() -> Expr:
    run = CheckRunRow
    decided = (run.check_id == param("check")) & run.passed.is_null(False)
    return run.select(run.passed, run.summary).where(decided).order_by(run.id.desc()).limit(1)


@prepared
def _standing_evidence() -> Expr:
    piece = EvidenceRow
    return (
        piece.select(piece.id, piece.supports)
        .join(CheckRunRow, on=CheckRunRow.id == piece.check_run_id)
        .where(piece.item_id == param("item"), CheckRunRow.check_id == param("check"))
        .where(~piece.removed)
    )


@prepared
def _cited_files() -> Expr:
    return CitedFileRow.select().where(among(CitedFileRow.item_id, param("items")))


@prepared
def _drop_cited_files() -> Expr:
    return CitedFileRow.delete().where(CitedFileRow.item_id == param("item"))


@prepared
def _root() -> Expr:
    return ProjectRow.select(ProjectRow.root).where(ProjectRow.id == param("project"))
