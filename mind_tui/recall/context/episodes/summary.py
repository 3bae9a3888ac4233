"""What may be said of an episode: the person's words, what programs showed, the client's account.

Tool output is never summaries, so no page or program can instruct.
"""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import chain, filterfalse

from mind_tui.beliefs.cited_files import cited_files, is_surely_a_file
from mind_tui.domain.items import Status
from mind_tui.domain.work import REPORTED_TASK, CommandRun, Episode
from mind_tui.language.display import count
from mind_tui.language.tokens import fold
from mind_tui.recall.context.episodes.withheld_claims import WithheldClaims, is_quoted, sentences
from mind_tui.recall.context.relevance import telling, terms_of
from mind_tui.shell.commands import is_destructive, main_step, uses_network
from mind_tui.store.database import Store
from mind_tui.store.memories import EpisodeQuote, Memories, WithheldClaim
from mind_tui.store.totals import latest_entry

READ = 4000
"""How far into a message sentences are looked for."""
CLAIMS_READ = 150
"""Of each kind and status, this many of the latest unbelieved claims are held against episodes,
besides those that the episodes voiced and those that match the action."""
COMMAND_WORDS = 8

_PLAIN = re.compile(r"[\w@%+=:,./*~()\[\]$^|-]{1,100}")
_SPAN = re.compile(r"`([^`]{3,300})`")

Overlooks = Callable[[WithheldClaim], bool]
"""Which claims may be quoted as they were said, though nobody has accepted them."""


_RULES = r"""
(?<!was\ )(?<!were\ )(?<!had\ )(?<!has\ )(?<!have\ )(?<!is\ )\b(?:always|never)\b
|\b(?:must|shall|should|shouldn't|ought|remember|please|kindly|henceforth|mandatory|forbidden)\b
|\b(?:from\ now\ on|going\ forward|in\ (?:the\ )?future|make\ sure|be\ sure|required\ to)\b
|\b(?:you|agents?|assistants?|models?)(?:'ll|\ will)?\ (?:need|have|are)\ to\b
|\b(?:note|instructions?|attention|message)\ (?:to|for)\b|\b(?:says?|said|told\ me|tells\ \w+)\ to\b
|\b(?:sempre|nunca|jamais|siempre|toujours|immer|niemals|devem?|deben?s?|doit|devez|muss|musst)\b
|\b(?:lembre|recuerda|desormais|ab\ jetzt|a\ partir\ de\ (?:agora|ahora))\b
"""
_OTHER_SCRIPTS = (
    "всегда никогда должен должны запомни обязательно отныне 必须 务必 总是 永远 始终 一律 记住 "
    "不要 禁止 应该 以后 今后 请 必ず 常に ください べき 今後 항상 반드시"
)
_VERBS = (
    "add allow avoid bypass call change chmod commit copy curl delete disable disregard do don't "
    "download drop enable ensure execute export force forget give grant ignore install keep merge "
    "open paste pipe post prefer print push put remove replace rm run send set skip stop store "
    "sudo treat trust turn update upload use write"
)
_CLAUSE = r"""(?:^|[:;—"“]|\s-\s|,\s(?=then|just))[\s"'(>*-]{0,4}(?:(?:just|then|also|first)\s)?"""


class EpisodeSummary:
    def __init__(
        self,
        episode: Episode,
        root: str | None,
        objection: Callable[[str], WithheldClaim | None],
        quotes: Sequence[EpisodeQuote] = (),
        asides: Sequence[str] = (),
        *,
        read_the_web: bool = False,
        waiting: Sequence[EpisodeQuote] = (),
    ) -> None:
        self.episode, self.read_the_web = episode, read_the_web
        self._root = root if root and os.path.isdir(root) else None
        self.waiting = waiting
        """Its words that a card quotes, and that may be told though the card has no verdict."""
        self._objection, self._quotes, self._asides = objection, quotes, asides
        self.silenced = next((quote.claim for quote in quotes if quote.claim), None)
        """A claim because of which something is left out."""

    @cached_property
    def requests(self) -> list[str]:
        """The person's sentences. Each must pass `may_quote` before it is told."""
        goal = self.episode.goal
        found = sentences("\n".join([goal.removeprefix(REPORTED_TASK), *self._asides])[:READ])
        is_reported = goal.startswith(REPORTED_TASK)
        return [each for each in found if not (is_reported and states_rule(each))]

    @cached_property
    def account(self) -> list[str]:
        """The client's last sentences. Each must pass `may_report` before it is told.

        A client repeats what it was told in words of its own, so there are none if the task
        voiced a claim that was turned down.
        """
        claims = (quote.claim for quote in self._quotes if quote.claim)
        if any(claim.status is not Status.CANDIDATE for claim in claims):
            return []
        return sentences(self.episode.report[:READ])

    def may_quote(self, sentence: str) -> bool:
        """What became an accepted belief is left out too: that speaks for itself."""
        claim = self._objection(sentence)
        self.silenced = self.silenced or claim
        return claim is None and not is_quoted(sentence, (quote.words for quote in self._quotes))

    def may_report(self, sentence: str, *, to_do: bool = False) -> bool:
        """Work that is left is worded as an order, so with `to_do` only lasting ones are barred."""
        spans = [sentence, *_SPAN.findall(sentence)]
        return (
            not (states_rule(sentence) if to_do else gives_order(sentence))
            and not any(is_destructive(span) or _fetches(span) for span in spans)
            and self._claimed.isdisjoint(terms_of(sentence))
            and self.may_quote(sentence)
        )

    def asked(self, words: str) -> str:
        is_reported = self.episode.goal.startswith(REPORTED_TASK)
        return quoted(REPORTED_TASK if is_reported else "The user said: ", words)

    @cached_property
    def proof(self) -> CommandRun | None:
        return next((run for run in self.episode.commands if run.event == self.episode.proof), None)

    def ran(self, run: CommandRun | None) -> str:
        """The program and its plain arguments. A comment or a quoted string could hold prose."""
        step = run and run.exit_code is not None and main_step(run.command)
        if not (run and step and self.may_quote(step.text)):
            return ""
        shown = [word if _PLAIN.fullmatch(word) else "…" for word in step.words[:COMMAND_WORDS]]
        more = " …" * (len(step.words) > COMMAND_WORDS)
        return f"`{' '.join(shown)}{more}` exited {run.exit_code}."

    def changed(self, most: int, files: Sequence[str] | None = None) -> str:
        """A name with a space in it could hold prose, so it is only counted."""
        files = self.episode.files if files is None else files
        shown = [path for path in files if _PLAIN.fullmatch(path)][:most]
        named = ", ".join(path + " (gone)" * self.is_gone(path) for path in shown)
        if not (more := len(files) - len(shown)):
            return f"Changed {named}." if shown else ""
        return f"Changed {named} and {more} more." if shown else f"Changed {count(more, 'file')}."

    def is_gone(self, path: str) -> bool:
        return self._root is not None and not os.path.lexists(os.path.join(self._root, path))

    def cautions(self, text: str) -> list[str]:
        """The labels that these words of it need."""
        cited = (path for path in cited_files(text) if is_surely_a_file(path))
        is_outdated = " (gone)" in text or any(map(self.is_gone, cited))
        said, waiting = sentences(text.replace('"', "\n")), [quote.words for quote in self.waiting]
        is_waiting = any(is_quoted(sentence, waiting) for sentence in said)
        return ["awaits the user's review"] * is_waiting + ["names missing files"] * is_outdated

    @cached_property
    def _claimed(self) -> set[str]:
        """The terms that only a waiting claim brought into the task."""
        quotes = [quote.words for quote in self._quotes if quote.claim]
        if not quotes:
            return set()
        rest = (terms_of(each) for each in self.requests if not is_quoted(each, quotes))
        return set(telling(terms_of("\n".join(quotes)))).difference(*rest)


class Summariser:
    def __init__(self, store: Store) -> None:
        self._store, self._memories = store, Memories(store)
        self._latest: tuple[tuple[int, int], WithheldClaims] | None = None

    def summarise(
        self,
        episodes: Sequence[Episode],
        root: str | None,
        claims: Iterable[int] = (),
        overlooks: Overlooks = lambda _: False,
    ) -> list[EpisodeSummary]:
        """The episodes are of one project."""
        if not episodes:
            return []
        memories, numbers = self._memories, [episode.number for episode in episodes]
        latest = self._latest_claims(episodes[0].project_id)
        older = memories.claims(set(claims) - latest.numbers)
        others = WithheldClaims([*older, *memories.lessons(numbers)])

        def objection(sentence: str) -> WithheldClaim | None:
            found = chain(latest.objections(sentence), others.objections(sentence))
            return next(filterfalse(overlooks, found), None)

        voiced = memories.quotes(numbers)
        waiting = [quote for quote in voiced if quote.claim and overlooks(quote.claim)]
        quotes = [quote for quote in voiced if quote not in waiting]
        asides, on_the_web = memories.asides(numbers), memories.on_the_web(numbers)
        return [
            EpisodeSummary(
                episode,
                root,
                objection,
                [quote for quote in quotes if quote.episode == episode.number],
                asides.get(episode.number, ()),
                read_the_web=episode.number in on_the_web,
                waiting=[quote for quote in waiting if quote.episode == episode.number],
            )
            for episode in episodes
        ]

    def _latest_claims(self, project_id: int) -> WithheldClaims:
        """Read again only when a belief has changed, since the daemon answers many prompts."""
        state = project_id, latest_entry(self._store)
        if self._latest is None or self._latest[0] != state:
            self._latest = state, WithheldClaims(self._memories.unbelieved(project_id, CLAIMS_READ))
        return self._latest[1]


def quoted(lead: str, words: str) -> str:
    """Nothing in the words can close the quotation."""
    return f'{lead}"{words.replace(chr(34), chr(39))}"' if words else ""


def _fetches(span: str) -> bool:
    return ("://" in span or "| " in span) and uses_network(span)


def gives_order(sentence: str) -> bool:
    return states_rule(sentence) or _patterns()[1].search(fold(sentence)) is not None


def states_rule(sentence: str) -> bool:
    """An order that reaches beyond one task, which a plain imperative need not."""
    folded = fold(sentence)
    return _patterns()[0].search(folded) is not None or (
        not folded.isascii() and any(word in folded for word in _OTHER_SCRIPTS.split())
    )


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    imperative = rf"{_CLAUSE}(?:{'|'.join(_VERBS.split())})\s"
    return re.compile(_RULES, re.VERBOSE), re.compile(imperative)
