"""The best that a memory can do with no review and no evidence.

It borrows Mind's redaction, rule finder and conflict test, so that those decide nothing.
"""

import re
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.month.script import Command, Prompt, Reply, Step
from mind_tui.domain.meaning import Relation
from mind_tui.language.comparison.relations import relate
from mind_tui.language.sentences.statements import find_statements
from mind_tui.language.tokens import STOP_WORDS
from mind_tui.redaction import redact

TOP_K = 5
LEAST_SHARED = 2
"""Words that a message must share with the prompt."""
TEMPLATE_SESSIONS = 3
"""A rule that this many sessions of one day spell alike is a program's."""

_OWN_LABEL = re.compile(r"^\[m\d+ [^\]]*\] ")
_CARRY_ON = re.compile(r"continue|carry on|leave off|left off|pick up", re.IGNORECASE)


class Unreviewed:
    """Keeps what was said under its project's path. Sends rules, then the top k by BM25."""

    def __init__(self, home: Path, budget: int) -> None:
        self.home, self._budget = home, budget
        self.verdicts: list[str] = []
        self._session = ""
        self._tellers: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        home.mkdir()
        self._store = sqlite3.connect(home / "said.db", isolation_level=None)
        self._store.execute("PRAGMA synchronous = OFF")
        self._store.execute(
            "CREATE VIRTUAL TABLE said USING fts5(text, sort UNINDEXED, day UNINDEXED, "
            "session UNINDEXED, folder UNINDEXED, tokenize = porter)"
        )

    def start(self, client: str, session: str, folder: Path) -> str:
        self._session, self._folder = session, str(folder)
        self._sent: set[str] = set()
        return self._context(self._rules())

    def step(self, step: Step) -> str:
        match step:
            case Prompt(text):
                context = self._context(self._recall(text))
                self._hear(self._news(text))
                return context
            case Reply(text):
                self._keep("client", self._news(text))
            case Command(line, code):  # its output is anyone's text
                self._keep("command", f"`{redact(line)}` exited {code}.")
        return ""

    def end(self) -> None:
        """It has no background work."""

    def remember(self, text: str, folder: Path) -> None:
        self._session, self._folder = "", str(folder)
        self._keep("person", redact(text))

    def review(self) -> int:
        return 0

    def size(self) -> int:
        """What it holds as rules. Mind's events are not counted either."""
        return int(
            self._store.execute("SELECT count(*) FROM said WHERE sort = 'rule'").fetchone()[0]
        )

    def _news(self, text: str) -> str:
        """Without secrets, and without lines that it sent itself, labelled or not."""
        lines = [line for line in redact(text).splitlines() if not _OWN_LABEL.match(line)]
        if lines[1:]:
            lines = [line for line in lines if not self._rows("text = ?", line)]
        return "\n".join(lines)

    def _hear(self, prompt: str) -> None:
        rest = prompt
        for rule in find_statements(prompt):
            if rule.weak or not rule.kind.is_personal:
                continue
            rest = rest.replace(rule.quote, "")
            tellers = self._tellers[_today(), rule.text]
            tellers.add(self._session)
            for number, older in self._rows("sort = 'rule'").items():
                if relate(older, rule.text) is not Relation.UNRELATED:
                    self._store.execute("DELETE FROM said WHERE rowid = ?", (number,))
            if len(tellers) < TEMPLATE_SESSIONS:
                self._keep("rule", rule.text)
        self._keep("person", rest)

    def _keep(self, sort: str, text: str) -> None:
        if text := " ".join(text.split()):
            row = (text, sort, _today(), self._session, self._folder)
            self._store.execute("INSERT INTO said VALUES (?, ?, ?, ?, ?)", row)

    def _rules(self) -> list[int]:
        return list(self._rows("sort = 'rule'"))

    def _recall(self, prompt: str) -> list[int]:
        """Rules that share a word with it, the other rules, and then messages."""
        words = [f'"{w}"' for w in sorted(set(re.findall(r"\w+", prompt.lower())) - STOP_WORDS)]
        ranked = self._rows("said MATCH ?", " OR ".join(words) or '""', order="rank, rowid DESC")
        shared = Counter(n for word in words for n in self._rows("said MATCH ?", word))
        rules = self._rules()
        if _CARRY_ON.search(prompt):
            messages = list(self._last_session())
        else:
            close = (n for n in ranked if shared[n] >= LEAST_SHARED and n not in rules)
            distinct: dict[str, int] = {}
            for number in close:
                distinct.setdefault(ranked[number], number)
            messages = list(distinct.values())[:TOP_K]
        return [*(n for n in ranked if n in rules), *rules, *messages]

    def _last_session(self) -> Iterator[int]:
        latest = "SELECT session FROM said WHERE folder = ? AND session != ? ORDER BY rowid DESC"
        for (session,) in self._store.execute(f"{latest} LIMIT 1", (self._folder, self._session)):
            yield from reversed(list(self._rows("session = ?", session))[:TOP_K])

    def _rows(self, where: str, *values: str, order: str = "rowid DESC") -> dict[int, str]:
        sql = f"SELECT rowid, text FROM said WHERE {where} AND folder = ? ORDER BY {order}"
        return dict(self._store.execute(sql, (*values, self._folder)))

    def _context(self, numbers: list[int]) -> str:
        """What fits, of what the session has not had yet."""
        context = ""
        for number in numbers:
            sql = "SELECT text, sort, day FROM said WHERE rowid = ?"
            text, sort, day = self._store.execute(sql, (number,)).fetchone()
            label = "rule" if sort == "rule" else f"{sort}, {day}, unverified"
            line = f"[m{number} {label}] {text}\n"
            if text not in self._sent and len((context + line).encode()) <= self._budget:
                self._sent.add(text)
                context += line
        return context


def _today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(time.time()))
