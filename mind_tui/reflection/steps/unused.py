"""A rule that never applies: retire it, or limit it to the one project in which it does.

Silence proves little. "Never force-push" and "be brief" apply always and come up nowhere, so only
a rule about a particular thing or place is judged, by whether the work ever involves that.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mind_tui.beliefs.adherence import AdherenceCounts
from mind_tui.beliefs.scopes import idle_patterns
from mind_tui.domain.adherence import RuleDelivery
from mind_tui.domain.durations import DAY
from mind_tui.domain.ids import Prefix
from mind_tui.domain.index import IndexKind, MemoryTable
from mind_tui.domain.items import Flag, Item, under_heading
from mind_tui.domain.reflections import Answer, Concern, Finding, NextStep, Reflection, StepKind
from mind_tui.domain.work import StoredEvent
from mind_tui.language import globs, mentions
from mind_tui.language.comparison.stances import stance
from mind_tui.language.cues import reads_as
from mind_tui.language.demands.tagging import is_path, is_surely_a_command
from mind_tui.language.lexicon import phrases
from mind_tui.language.named_commands import CODE, commands_named
from mind_tui.language.tokens import fold, query_terms, words
from mind_tui.reflection.steps.taking import TakenSteps
from mind_tui.reflection.watchers import MOST_CITED
from mind_tui.store.adherence import AdherenceRows, SessionWork
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.items import Items
from mind_tui.store.projects import Projects
from mind_tui.store.word_index import WordIndex

SESSIONS = 20
DAYS = 28
"""So many sessions over so many days, with no call for the rule."""
_MENTIONS_READ = 10
"""The index knows the latest to be stored, which after an import are not the latest in time."""
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][a-z]\w*+")


class UnusedRules:
    def __init__(self, store: Store) -> None:
        self._store, self._rows = store, AdherenceRows(store)

    def findings(
        self, now: float, past: Sequence[Reflection], most: int
    ) -> Iterator[tuple[int | None, Finding]]:
        """Each with its project. In a large store the search ends at `most` for a project."""
        items, before = Items(self._store), now - DAYS * DAY
        waiting = {each.finding.about for each in past if each.awaits}
        answered = {each.finding.about for each in past if each.answer is not Answer.OPEN}
        sent = items.many(self._rows.widely_sent(SESSIONS, before))
        counts = Counter[int | None]()
        for item in sorted(sent, key=lambda each: each.id not in waiting):
            is_due = item.id in waiting or (
                item.id not in answered and counts[item.project_id] < most
            )
            if is_due and _is_judged(item) and not item.paths and (found := self._by_subject(item)):
                counts[found[0]] += 1
                yield found
        scoped = filter(_is_judged, items.many(self._rows.limited_to_paths(before)))
        by_project: dict[int, list[Item]] = defaultdict(list)
        for item in scoped:
            by_project[item.project_id or 0].append(item)
        for project, own in by_project.items():
            yield from ((project, finding) for finding in self._by_paths(project, own, before))

    def last_mention(self, item: Item, project_id: int) -> StoredEvent | None:
        """The latest message, command, output or path there that holds a name from the rule."""
        index, partition = WordIndex(self._store), IndexKind.EVENT.partition(project_id)
        postings = (index.postings(partition, term, _MENTIONS_READ) for term in _names(item))
        numbers = MemoryTable.EVENT.numbers([each // 16 for some in postings for each in some])
        events = filter(None, map(Events(self._store).find, numbers))
        return max(events, key=lambda event: event.time, default=None)

    def _by_subject(self, item: Item) -> tuple[int | None, Finding] | None:
        if not (names := _names(item)):
            return None
        found = AdherenceCounts(self._store).of(item)
        if found.sees_breaking:
            return None
        changed_at = TakenSteps(self._store).unchanged_since(item, item.revision)
        since = max([changed_at, item.revalidated_at or 0, *(lapse.time for lapse in found.lapses)])
        sent = [each for each in found.deliveries if each.project_id and not each.loaded]
        last_seen = {
            project: event
            for project in {each.project_id or 0 for each in sent}
            if (event := self.last_mention(item, project))
        }
        subject = " or ".join(f"“{word}”" for word in list(names.values())[:3])
        last = max([since, *(event.time for event in last_seen.values())])
        if _is_long(idle := [each for each in sent if each.time > last]):
            text = (
                f"{item.id} has gone to {len(idle)} sessions since {_day(idle[0].time)}, "
                f"and no prompt, command, output or file name in them mentioned {subject}."
            )
            return item.project_id, self._finding(item, text, idle, StepKind.RETIRE)
        others = [each for each in sent if each.project_id not in last_seen and each.time > since]
        if item.project_id is None and len(last_seen) == 1 and _is_long(others):
            [(project, event)] = last_seen.items()
            text = (
                f"{item.id} has gone to {len(others)} sessions outside "
                f"{Projects(self._store).get(project).name} since {_day(others[0].time)}, "
                f"and only there has a prompt, command, output or file name mentioned {subject}."
            )
            return project, self._finding(item, text, others, StepKind.SCOPE, event.id)
        return None

    def _by_paths(self, project: int, items: Sequence[Item], before: float) -> Iterator[Finding]:
        """A rule for a folder that is merely quiet costs nothing, so its files must be gone."""
        work = [each for each in self._rows.sessions_since(before) if each.project_id == project]
        if len(work) < SESSIONS:
            return
        changed = {name for each in work for name in each.files}
        quiet = [
            item
            for item in items
            if (item.revalidated_at or 0) < before and not globs.holds_any(item.paths, changed)
        ]
        patterns = sorted({pattern for item in quiet for pattern in item.paths})
        idle = set(idle_patterns(patterns, Projects(self._store).get(project).root))
        for item in quiet:
            wanted = [pattern for pattern in item.paths if not pattern.startswith("!")]
            if wanted and idle.issuperset(wanted):
                text = (
                    f"{item.id} holds only for {', '.join(wanted)}, where there is no file, "
                    f"and none of the {len(work)} sessions of the last {DAYS} days worked there."
                )
                yield self._finding(item, text, work, StepKind.RETIRE)

    def _finding(
        self,
        item: Item,
        text: str,
        sessions: Sequence[RuleDelivery | SessionWork],
        kind: StepKind,
        *more: str,
    ) -> Finding:
        """It cites the first task of each of the latest sessions."""
        episodes = Episodes(self._store)
        firsts = (episodes.of_session(each.session_id or 0)[:1] for each in sessions[-MOST_CITED:])
        cites = (*more, *(Prefix.EPISODE.of(one.number) for first in firsts for one in first))
        step = NextStep(kind, item.revision)
        return Finding(Concern.UNUSED, item.id, text, cites, step=step, about=item.id)


def _is_judged(item: Item) -> bool:
    return item.kind.is_personal and Flag.PINNED not in item.flags


def _names(item: Item) -> dict[str, str]:
    """The terms of the particular things that a rule is about, each with its word.

    It takes a file, a command, or a proper name that says when the rule holds ("every Terraform
    file") and not how ("British spelling"). An identifier alone is none, since Mind does not see
    what an edit wrote. A ban has none, nor has an order to run a check: there, silence means that
    it was kept, or broken.
    """
    rule = under_heading(item.text)[1]
    if stance(rule).denied or any(commands_named(rule)):
        return {}
    occasion = set(words(_occasion(fold(rule))))
    proper = [word for word in _CAPITALISED.findall(rule) if fold(word) in occasion]
    named = [*CODE.findall(rule), *mentions.names(rule)]
    if not (proper or any(_is_file(name, rule) or is_surely_a_command(name) for name in named)):
        return {}
    firsts = (word for name in (*proper, *named) for word in name.split()[:1])
    names = (word.strip("/*").rpartition("/")[2] for word in firsts)
    return {term: name for name in names for term in list(query_terms(name))[:1]}


def _is_file(name: str, rule: str) -> bool:
    """`os.path` is written like one, so a bare name must say where or when the rule holds."""
    said, rule = fold(name), fold(rule).replace("`", "")
    return is_path(name) and ("/" in name or f"in {said}" in rule or said in _occasion(rule))


def _occasion(rule: str) -> str:
    """The parts of a rule that say when it holds."""
    opening, comma, _ = rule.partition(", ")
    tail = phrases("sentences", "occasion").search(rule, 1)
    parts = [found[0] for found in phrases("cues", "universal").finditer(rule)]
    parts += [opening] if comma and reads_as("condition", opening) else []
    return " ".join([*parts, rule[tail.start() :] if tail else ""])


def _is_long(sessions: Sequence[RuleDelivery]) -> bool:
    return len(sessions) >= SESSIONS and sessions[-1].time - sessions[0].time >= DAYS * DAY


def _day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))
