"""Erase a memory for good, with what was copied from it, from every byte that Mind keeps."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from mind_tui.beliefs import rules
from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.lookup import Ref
from mind_tui.capture.episodes import redescribe
from mind_tui.capture.event_ids import bury_by_time
from mind_tui.capture.spool import Spool
from mind_tui.domain import ids
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Actor, Item, Kind, Tie
from mind_tui.domain.work import Episode, Role, StoredEvent
from mind_tui.errors import NotFound
from mind_tui.language import erasure
from mind_tui.language.erasure import Erasure
from mind_tui.language.tokens import terms
from mind_tui.mind import Mind
from mind_tui.recall.search.indexing import event_text
from mind_tui.scrubbing import residue
from mind_tui.skills.content import from_body
from mind_tui.store import erasing, text_columns, write_lock
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.erasure_state import ErasureState
from mind_tui.store.events import Events
from mind_tui.store.forget_scope import ForgetScope, ForgetSubject, replies_in, scope_of, utterances
from mind_tui.store.items import Items
from mind_tui.store.links import Links
from mind_tui.store.projects import Projects
from mind_tui.store.sessions import SessionName, Sessions

_MOST_ODD_WORDS = 50
_LISTED = 12
_LONGEST_ID = 20
_ITEMS = (Prefix.BELIEF, Prefix.SKILL)


@dataclass(frozen=True, slots=True)
class ForgetPlan:
    id: str
    text: str
    cards: tuple[str, ...]
    """Those that were drawn from the episode or event alone, and go with it."""
    elsewhere: dict[str, str | None]
    """Where the same words stand in their own right: each id, with its project's name."""

    @property
    def listed(self) -> str:
        """`elsewhere` in a few words."""
        projects: dict[str | None, list[str]] = {}
        for short_id, project in islice(self.elsewhere.items(), _LISTED):
            projects.setdefault(project, []).append(short_id)
        parts = [", ".join(some) + f" ({name})" * bool(name) for name, some in projects.items()]
        more = len(self.elsewhere) - _LISTED
        return "; ".join(parts) + f" and {more:,} more" * (more > 0)


@dataclass(frozen=True, slots=True)
class Forgotten:
    plan: ForgetPlan
    places: int
    """The other rows from which its words were erased."""
    also_in: tuple[str, ...]
    """Other items that hold the same words. They were left alone."""
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Target:
    id: str
    text: str
    subject: ForgetSubject
    texts: tuple[str, ...]


def plan(mind: Mind, ref: Ref) -> ForgetPlan:
    """What forgetting would reach. It reads the whole store."""
    target = _target(mind, ref)
    return _plan(mind.store, target, scope_of(mind.store, target.subject))


def forget(mind: Mind, ref: Ref, actor: Actor, *, everywhere: bool = False) -> Forgotten:
    """With `everywhere`, its words also go from the places that the plan lists as `elsewhere`."""
    require_person(actor, "forget a memory")
    store = mind.store
    with residue.turn(mind.home):
        Spool(mind.home).drain(store, mind.config)
        target = _target(mind, ref)

        def erase_from(backup: Store) -> None:
            _erase(backup, target, scope_of(backup, target.subject), everywhere)

        # The store goes last, so that after a kill the same command still finds its id.
        warnings = residue.clean_backups(mind.home, erase_from)
        residue.clean_files(store, mind.config, target.subject.distinctive.apply)
        scope = scope_of(store, target.subject)
        planned = _plan(store, target, scope)
        places = _erase(store, target, scope, everywhere)
        erasing.record(store, str(actor), target.id, time.time())
        warnings += residue.clear(store, mind.config)
    spared = () if everywhere else (one for one in planned.elsewhere if one.startswith(_ITEMS))
    return Forgotten(planned, places, tuple(spared), tuple(warnings))


def _plan(store: Store, target: _Target, scope: ForgetScope) -> ForgetPlan:
    names = {project.id: project.name for project in Projects(store).all()}
    order = "".join(Prefix)
    places = sorted(
        {use.location for use in scope.elsewhere},
        key=lambda place: (order.index(place.id[0]), int(place.id[1:])),
    )
    cards = [item.id for item in scope.items if item.uuid not in target.subject.uuids]
    elsewhere = {place.id: names.get(place.project_id or 0) for place in places}
    return ForgetPlan(target.id, target.text, tuple(cards), elsewhere)


def _target(mind: Mind, ref: Ref) -> _Target:
    if not isinstance(ref, str) or len(ref) >= _LONGEST_ID:
        return _of_item(mind.store, mind.beliefs.get(ref))
    prefix, number = ids.parse(ref, Prefix.BELIEF, Prefix.EPISODE, Prefix.EVENT, Prefix.SKILL)
    if prefix in _ITEMS:
        return _of_item(mind.store, mind.beliefs.get(ref))
    if prefix is Prefix.EPISODE and (episode := Episodes(mind.store).find(number)):
        return _of_episode(mind.store, episode)
    if prefix is Prefix.EVENT and (event := Events(mind.store).find(number)):
        return _of_event(mind.store, event)
    raise NotFound(f"There is no {prefix.name.lower()} {prefix.of(number)}.")


def _of_item(store: Store, item: Item) -> _Target:
    """What was merged or promoted into the item is the same claim, and goes with it."""
    rows, family = Items(store), [item]
    for member in family:
        merged = rows.many(Links(store).targets(member.number, Tie.ABSORBS, Tie.PROMOTES))
        family += [one for one in merged if one not in family and not one.status.is_live]
    revisions = [revision for one in family for revision in rows.revisions(one.number)]
    said = utterances(store, family)
    quotes = [*said.quotes, *erasure.restatements(item.text, replies_in(store, said.episodes))]
    if item.kind is Kind.SKILL:
        contents = [from_body(revision.body) for revision in revisions]
        quotes += [text for content in contents for text in (content.trigger, content.steps)]
    texts = [item.text, *(revision.text for revision in revisions), *_distinctive(quotes)]
    uuids = tuple(one.uuid for one in family)
    subject = ForgetSubject(Erasure(texts), Erasure(_distinctive(texts)), uuids)
    return _Target(item.id, item.text, subject, tuple(texts))


def _of_episode(store: Store, episode: Episode) -> _Target:
    events = Events(store).of_episode(episode.number)
    prompts = [episode.goal, *(event.text for event in events if event.role is Role.HUMAN)]
    telling = [*_distinctive(prompts), *_odd_words(prompts)]
    session = Sessions(store).get(episode.session_id)
    subject = ForgetSubject(
        Erasure([episode.goal, *telling, *_distinctive([episode.report])]),
        Erasure(telling),
        session=SessionName(session.client, session.name),
        sources=frozenset(event.source for event in events),
        first_event=Episodes(store).first_event(episode.number),
    )
    told = (episode.goal, *episode.files, *(run.command for run in episode.commands))
    return _Target(episode.id, episode.goal or episode.report, subject, told)


def _of_event(store: Store, event: StoredEvent) -> _Target:
    said, session = [event.text, event.command or ""], Sessions(store).get(event.session_id)
    odd = _odd_words(said)
    # That a program prints the same again does not make it a copy.
    whole = _distinctive(said) if event.role is Role.TOOL else said
    subject = ForgetSubject(
        Erasure([*whole, *odd]),
        Erasure([*_distinctive(said), *odd] if event.role is Role.HUMAN else ()),
        session=SessionName(session.client, session.name),
        sources=frozenset([event.source]),
    )
    return _Target(event.id, event_text(event), subject, (*said, *event.files))


def _distinctive(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if erasure.is_distinctive(text) and text.strip() != erasure.MARK]


def _odd_words(texts: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(erasure.odd_words("\n".join(texts)))][:_MOST_ODD_WORDS]


def _erase(store: Store, target: _Target, scope: ForgetScope, everywhere: bool) -> int:
    """Copies first, a few at a time; then the memory itself. Returns how many copies there were."""
    words = target.subject.words
    rows = [*scope.copies, *(use.row for use in scope.elsewhere if everywhere)]
    holders = Items(store).many(row.number for row in rows if row.is_item)
    scope.items += [item for item in holders if not terms(words.replace(item.text, ""))]
    retold = {*scope.said_in, *(event.episode_id for event in scope.events)}
    episodes = {number for number in retold | {row.episode for row in rows} if number}
    quoting = {*map(Prefix.EPISODE.of, episodes), *(item.id for item in holders)} - {*scope.ids}
    told = "\n".join(target.texts).casefold()

    def blank(row: text_columns.TextRow) -> None:
        text_columns.apply(store, row, lambda one, _: text_columns.rewritten(one, words.apply))
        residue.follow(store, row)

    def is_suspect(symbol: str, project: int) -> bool:
        is_near = bool(scope.projects & {None, project}) and symbol.casefold() in told
        return is_near or (everywhere and words.finds(symbol))

    def erase_lines() -> Iterator[erasing.Step]:
        yield from erasing.erase_lines(store, quoting, "quoted something forgotten")
        yield from erasing.erase_lines(store, scope.ids, "forgotten")

    ErasureState(store).note_residue(True)
    write_lock.in_short_transactions(store, erasing.erase_symbols(store, is_suspect, episodes))
    write_lock.in_short_transactions(store, erasing.erase_actions(store, scope.requests))
    write_lock.in_short_transactions(store, erase_lines())
    write_lock.in_short_transactions(store, (partial(blank, row) for row in rows))
    own = Erasure(target.texts, anywhere=True).apply
    write_lock.in_short_transactions(
        store, (partial(erasing.erase_within, store, n, own) for n in scope.said_in)
    )
    write_lock.in_short_transactions(
        store, erasing.erase_quotes(store, {event.number for event in scope.events})
    )
    with store.writing():
        _delete(store, target, scope)
    write_lock.in_short_transactions(store, erase_lines())  # a client may have asked meanwhile
    return len(rows)


def _delete(store: Store, target: _Target, scope: ForgetScope) -> None:
    is_asked_for = bool(target.subject.uuids)
    erasing.erase_items(store, [item.number for item in scope.items], may_return=not is_asked_for)
    if is_asked_for and scope.items:
        marks = (rules.tombstone(text, i.project_id) for text in target.texts for i in scope.items)
        Items(store).bury([*target.subject.uuids, *marks], time.time())
    bury_by_time(Events(store), scope.events)
    numbers = [event.number for event in scope.events]
    erasing.erase_work(store, numbers, [episode.number for episode in scope.episodes])
    for number in {event.episode_id for event in scope.events if event.episode_id}:
        redescribe(store, number, was_cut=True)
