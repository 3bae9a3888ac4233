"""K-lines: written by the person, or formed when verified work links what was in use."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from mind_tui.beliefs.authority import require_person
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import Actor, Flag, Item, Status
from mind_tui.domain.society import Contest, StoredKLine
from mind_tui.domain.work import Basis, Episode, Outcome, Project
from mind_tui.errors import MindError, NotFound, Refused
from mind_tui.language.tokens import stem, terms, words
from mind_tui.recall.context.relevance import telling
from mind_tui.redaction import redact
from mind_tui.reflection.steering import Steering
from mind_tui.society.conditions import suggestion
from mind_tui.society.definition import Symbol
from mind_tui.society.symbols import lookup_key, parse_symbol
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal
from mind_tui.store.klines import KLines, NewKLine

GAINS = {"path": 0.25, "word": 0.15, "command": 0.15}
"""What one verified episode adds to a link: a file wakes at once, a word on the second time."""
STRONGEST_LEARNED = 0.5
"""A link that the person wrote weighs 1."""
MOST_LINKS = 50
_MOST_IN_USE = 3
_MOST_SYMBOLS = 5
_MOST_LEARNED_LINKS = 8


def summary(kline: StoredKLine) -> str:
    links = (f"{id} ({weight:.2f})" if kline.learned else id for id, weight in kline.links.items())
    return f"{kline.form} {kline.symbol} wakes {', '.join([*links, *kline.agents]) or 'nothing'}"


class KLineEditor:
    def __init__(self, store: Store, steering: Steering) -> None:
        self._store = store
        self._steering = steering
        self._klines = KLines(store)

    def in_scope(self, project: Project | None) -> list[StoredKLine]:
        """The person's first."""
        found = self._klines.in_scope(project.id if project else None)
        return sorted(found, key=lambda line: (line.learned, -max(line.links.values(), default=0)))

    def get(self, id: str) -> StoredKLine:
        if (kline := self._klines.get(parse(id, Prefix.KLINE)[1])) is None:
            raise NotFound(f"There is no K-line {id}.")
        return kline

    def write(
        self,
        project: Project | None,
        symbol: str,
        wakes: Sequence[str],
        actor: Actor,
        form: str | None = None,
        now: float | None = None,
    ) -> StoredKLine:
        """`wakes` are ids of memories and names of agents. Without a project it is global."""
        require_person(actor, "write a K-line")
        read = parse_symbol(redact(symbol), form)
        if not 0 < len(wakes) <= MOST_LINKS:
            raise Refused(f"A K-line wakes from 1 to {MOST_LINKS} memories and agents.")
        known = tuple(self._steering.society(project).society.agents)
        agents = [name for name in dict.fromkeys(wakes) if name in known]
        project_id = project.id if project else None
        with Journal(self._store).entry(actor, "link", now=now) as entry:
            memories = [
                self._memory(name, project_id, known) for name in wakes if name not in known
            ]
            number = self._klines.add(entry, _new(project_id, read), memories, agents)
            kline = self.get(Prefix.KLINE.of(number))
            entry.summary = f"Wrote the K-line {kline.id}: {summary(kline)}"
        return kline

    def remove(self, id: str, actor: Actor) -> str:
        require_person(actor, "remove a K-line")
        with Journal(self._store).entry(actor, "unlink") as entry:
            kline = self.get(id)
            entry.summary = f"Removed the K-line {kline.id}"
            self._klines.remove(entry, kline.number)
        return entry.summary

    def learn(self, episode: Episode, contests: Sequence[Contest]) -> None:
        """Link a verified episode's symbols to what was in use. A failure weakens such links."""
        verified = episode.basis is Basis.OBSERVED and episode.outcome is Outcome.SUCCESS
        in_use = self._in_use(contests)
        if not in_use:
            return
        for symbol in _symbols(episode):
            known = self._klines.under([lookup_key(symbol)], episode.project_id)
            same = (each for each in known if each.learned and each.form == symbol.form)
            kline = next((each for each in same if each.parts == symbol.parts), None)
            links = kline.links if kline else {}
            step = GAINS[symbol.form] * (1 if verified else -1)
            weights = {
                item.number: round(min(STRONGEST_LEARNED, links.get(item.id, 0.0) + step), 2)
                for item in in_use
                if item.id in links
                or (verified and len(links) < _MOST_LEARNED_LINKS and not _finds(symbol, item))
            }
            if weights:
                new = _new(episode.project_id, symbol)
                number = kline.number if kline else self._klines.add_learned(new)
                for item, weight in weights.items():
                    self._klines.weigh(number, item, weight)

    def _in_use(self, contests: Sequence[Contest]) -> list[Item]:
        """The first items that won for bearing on the task, not merely for being standing rules."""
        numbers = [parse(id)[1] for contest in contests for id in contest.bearing]
        items = Items(self._store).many(list(dict.fromkeys(numbers))[:_MOST_IN_USE])
        doubts = {Flag.CONTESTED, Flag.STALE}
        return [
            item for item in items if item.status is Status.ACCEPTED and not item.flags & doubts
        ]

    def _memory(self, name: str, project_id: int | None, agents: tuple[str, ...]) -> str:
        try:
            prefix, number = parse(name, Prefix.BELIEF, Prefix.SKILL, Prefix.EPISODE)
        except NotFound:
            hint = suggestion(name, agents)
            raise NotFound(f"{name[:40]!r} is neither a memory's id nor an agent.{hint}") from None
        is_episode = prefix is Prefix.EPISODE
        memory = (Episodes if is_episode else Items)(self._store).find(number)
        if memory is None or memory.id != prefix.of(number):
            raise NotFound(f"There is no {prefix.of(number)}.")
        if memory.project_id not in (None, project_id):
            raise Refused(
                f"{memory.id} belongs to a project, and only its own K-lines can wake it."
            )
        return memory.id


def _new(project_id: int | None, symbol: Symbol) -> NewKLine:
    return NewKLine(project_id, symbol.form, symbol.text, symbol.parts, lookup_key(symbol))


def _symbols(episode: Episode) -> Iterator[Symbol]:
    """The files that it changed, the command that proved it, and its goal's telling words."""
    goal = episode.goal[:300]
    wanted = set(telling(terms(goal)))
    said = {stem(word): word for word in words(goal) if word.isalpha() and stem(word) in wanted}
    texts = {
        "path": [file for file in episode.files if not set(file) & set("*?[")],
        "command": [run.command for run in episode.commands if run.event == episode.proof],
        "word": list(said.values()),
    }
    for form, found in texts.items():
        for text in found[:_MOST_SYMBOLS]:
            with suppress(MindError):  # a command can be too long to be a symbol
                yield parse_symbol(text, form)


def _finds(symbol: Symbol, item: Item) -> bool:
    """A word that the item holds finds it already."""
    return symbol.form == "word" and symbol.parts[0] in terms(item.text)
