"""The deletions behind `forget` and redaction. None is journalled: there is no way back."""

from collections.abc import Callable, Collection, Iterator
from functools import partial

from peewee import Value, chunked, fn

from mind_tui.domain.context import UNPROMPTED, Fate
from mind_tui.domain.work import TO_DO, Role
from mind_tui.language.erasure import MARK
from mind_tui.store import text_columns
from mind_tui.store.database import Store
from mind_tui.store.models.feedback import MuteRow, UnhelpfulRow
from mind_tui.store.models.items import EvidenceRow, ItemRow, LearnedCardRow, LinkRow
from mind_tui.store.models.journal import ChangeRow, JournalRow
from mind_tui.store.models.requests import DecisionRow, RequestRow
from mind_tui.store.models.society import ContestRow, KLineRow
from mind_tui.store.models.work import EpisodeRow, EventRow
from mind_tui.store.statements import among
from mind_tui.store.text_columns import TextRow
from mind_tui.store.traces import ERASED

Step = Callable[[], object]
_AT_ONCE = 200


def erase_items(store: Store, items: Collection[int], *, may_return: bool = False) -> None:
    """A learned card's subject is buried with it, unless other work `may_return` to that."""
    if not (numbers := [*items]):
        return
    other = fn.json_extract(fn.coalesce(ChangeRow.after, ChangeRow.before), "$.other_id")
    is_link = ChangeRow.table_name == text_columns.table_of(LinkRow)
    ours = among(ChangeRow.item_id, numbers) | (is_link & among(other, numbers))
    entries = store.scalars(ChangeRow.select(ChangeRow.entry_id).where(ours).distinct())
    store.execute(ChangeRow.delete().where(ours))
    # An entry with nothing left to reverse must not stand in the way of earlier undos.
    reversible = fn.EXISTS(ChangeRow.select().where(ChangeRow.entry_id == JournalRow.id))
    blanked = JournalRow.update(
        summary=JournalRow.verb.concat(" (forgotten)"),
        reason="",
        by_person=JournalRow.by_person & reversible,
    )
    store.execute(blanked.where(among(JournalRow.id, entries)))
    if may_return:
        store.execute(LearnedCardRow.delete().where(among(LearnedCardRow.item_id, numbers)))
    store.execute(ItemRow.delete().where(among(ItemRow.id, numbers)))


def erase_quotes(store: Store, events: Collection[int]) -> Iterator[Step]:
    """Evidence that quoted these events keeps only its weight, and so does the journal's copy."""

    def edit(row: TextRow, _: int | None) -> text_columns.Values:
        is_ours = row.is_of(EvidenceRow) and row.values.get("event_id") in events
        return {"quote": MARK} if is_ours else {}

    for row in text_columns.rows(store, EvidenceRow, ChangeRow) if events else ():
        if text_columns.changes(row, edit):
            yield partial(text_columns.apply, store, row, edit)


def erase_work(store: Store, events: Collection[int], episodes: Collection[int]) -> None:
    """Events leave tombstones. A mute moves to what remains of its episode."""
    kept = EventRow.alias()
    heir = kept.select(fn.min(kept.id)).where(
        kept.episode_id == EventRow.episode_id, ~among(kept.id, events)
    )
    muted = among(EventRow.id, events) & EventRow.id.in_(MuteRow.select(MuteRow.event))
    for row in store.rows(EventRow.select(EventRow.id, heir.alias("heir")).where(muted)):
        if row.heir and not store.exists(MuteRow.select().where(MuteRow.event == row.heir)):
            store.execute(MuteRow.update(event=row.heir).where(MuteRow.event == row.id))
    store.execute(EventRow.delete().where(among(EventRow.id, events)))
    store.execute(EpisodeRow.delete().where(among(EpisodeRow.id, episodes)))


def erase_within(store: Store, episode: int, rewrite: Callable[[str], str]) -> None:
    """From what the person and the client said in it."""
    spoken = (EventRow.role != Role.TOOL) | (EventRow.tool == TO_DO)
    store.sql.define("rewritten", rewrite)
    said = EventRow.update(text=fn.rewritten(EventRow.text))
    told = EpisodeRow.update(
        goal=fn.rewritten(EpisodeRow.goal), report=fn.rewritten(EpisodeRow.report)
    )
    with store.writing():
        store.execute(said.where(spoken, EventRow.episode_id == episode))
        store.execute(told.where(EpisodeRow.id == episode))


def erase_actions(store: Store, requests: Collection[int]) -> Iterator[Step]:
    for some in chunked(requests, _AT_ONCE):
        erased = RequestRow.update(action=ERASED).where(among(RequestRow.id, some))
        yield partial(store.execute, erased)
        yield partial(store.execute, UnhelpfulRow.delete().where(among(UnhelpfulRow.request, some)))
    yield from erase_matched_words(store, requests)


def erase_matched_words(store: Store, requests: Collection[int]) -> Iterator[Step]:
    """A score names the words of the action that earned it."""

    def unnamed(part: str) -> str:
        return "wording" if part.startswith("wording (") else part

    def edit(row: TextRow, _: int | None) -> text_columns.Values:
        is_ours = row.values["request_id"] in requests
        return {"parts": text_columns.within_json(row.values["parts"], unnamed)} if is_ours else {}

    for row in text_columns.rows(store, DecisionRow) if requests else ():
        if text_columns.changes(row, edit):
            yield partial(text_columns.apply, store, row, edit)


def erase_lines(store: Store, memories: Collection[str], remark: str) -> Iterator[Step]:
    """Traces hold excerpts, which no search for the whole would find. What was sent stays known."""
    row = DecisionRow
    line = Value("[").concat(row.memory).concat(f" {remark}]")
    # The reason for these quotes the memory's command, message or paths.
    unprompted = RequestRow.select(RequestRow.id).where(RequestRow.mode.in_(UNPROMPTED))
    reason = fn.iif(row.request_id.in_(unprompted), "The action matched it.", row.reason)
    reason = fn.iif(row.fate == Fate.IRRELEVANT, "It did not bear on the action.", reason)
    if not memories:
        return
    found = store.scalars(row.select(row.id).where(among(row.memory, memories), row.line != line))
    for some in chunked(found, _AT_ONCE):
        update = row.update(line=line, parts="[]", reason=reason).where(among(row.id, some))
        yield partial(store.execute, update)


def erase_symbols(
    store: Store, is_suspect: Callable[[str, int], bool], episodes: Collection[int]
) -> Iterator[Step]:
    """A learned K-line is named after the work that formed it. It stays if other work fits it."""
    line, other = KLineRow, EpisodeRow
    told = fn.lower(other.goal.concat(other.commands).concat(other.files))
    for each in store.rows(line.select(line.id, line.symbol, line.project_id).where(line.learned)):
        symbol, project = each.symbol, each.project_id
        others = (other.project_id == project) & ~among(other.id, episodes)
        holding = other.select(other.id).where(others, fn.instr(told, fn.lower(symbol)))
        if is_suspect(symbol, project) and not store.exists(holding):
            woken = (ContestRow.project_id == project) & fn.instr(ContestRow.record, symbol[:20])
            yield partial(store.execute, ContestRow.delete().where(woken))
            yield partial(store.execute, line.delete().where(line.id == each.id))


def record(store: Store, actor: str, short_id: str, now: float) -> None:
    entry = JournalRow.insert(
        actor=actor, time=now, verb="forget", summary=f"forget {short_id}", by_person=False
    )
    store.execute(entry)
