"""Putting every stored row through today's rules, and whatever was copied from it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from mind_tui.domain.ids import Prefix
from mind_tui.language.erasure import Erasure, odd_words
from mind_tui.language.text_diff import Difference, differences, moved
from mind_tui.redaction import MARK, redact
from mind_tui.store import erasing, text_columns
from mind_tui.store.database import Store
from mind_tui.store.erasing import Step
from mind_tui.store.items import Items
from mind_tui.store.models.checks import CheckRow
from mind_tui.store.models.items import EvidenceRow, ItemRow
from mind_tui.store.models.journal import ChangeRow, JournalRow
from mind_tui.store.models.requests import RequestRow
from mind_tui.store.models.work import EventRow
from mind_tui.store.text_columns import Rewrite, TextRow, Values

_RUN = re.compile(r"\w{4,}")
_CUT_SHORT = re.compile(r"(?<!\S)\S{6,}+(?<=…)")


@dataclass(frozen=True, slots=True)
class RedactedRow:
    """A changed row, as the person is told of it."""

    kind: Literal["item", "check", "event", "other"]
    id: str | None = None


class RedactionRules:
    """`redact`, which also takes what it has found out of texts that do not say what it is.

    One of these serves a store and its backups, which hold mostly the same texts.
    """

    def __init__(self, name: Rewrite, key: Rewrite) -> None:
        self.name, self.key = name, key
        self._harmless: set[int] = set()
        self._secrets: dict[str, set[str]] = defaultdict(set)

    def study(self, text: str) -> bool:
        """Whether the rules find anything in it."""
        changes = differences(text, self._redacted(text))
        for word in (word for start, end, _ in changes for word in odd_words(text[start:end])):
            if len(word) >= 10 and (runs := _RUN.findall(word)):
                self._secrets[max(runs, key=len)].add(word)
        return bool(changes)

    def apply(self, text: str) -> str:
        text = self._redacted(text)
        for run in self._secrets.keys() & _RUN.findall(text) if self._secrets else ():
            for secret in sorted(self._secrets[run], key=len, reverse=True):
                text = text.replace(secret, MARK)
        return _CUT_SHORT.sub(self._without_start, text) if self._secrets and "…" in text else text

    def _without_start(self, cut: re.Match[str]) -> str:
        known = (secret for secrets in self._secrets.values() for secret in secrets)
        return f"{MARK}…" if any(secret.startswith(cut[0][:-1]) for secret in known) else cut[0]

    def _redacted(self, text: str) -> str:
        if hash(text) in self._harmless:
            return text
        if (redacted := redact(text)) == text:
            self._harmless.add(hash(text))
        return redacted


class Redaction:
    """Creating one reads the whole store, outside any lock, to find what must change."""

    def __init__(self, store: Store, rules: RedactionRules) -> None:
        self._store, self._rules = store, rules
        self._texts: dict[int, tuple[str, str, list[Difference]]] = {}
        self._drawn: dict[int | None, Erasure] = {}
        self._originals = {
            (row.table, row.number)
            for row in text_columns.rows(store, EventRow, ItemRow)
            if sum(map(rules.study, text_columns.strings(row)))
        }
        self._events = [
            row
            for row in text_columns.rows(store, EventRow)
            if text_columns.changes(row, self._edit)
        ]
        for row in self._events:
            old, new = row.values["text"], rules.apply(row.values["text"])
            self._texts[row.number] = old, new, differences(old, new)
        self._drawn = dict(self._drawn_from_secrets())
        touching = ChangeRow.select(ChangeRow.entry_id, ChangeRow.item_id)
        touched = store.rows(touching.where(ChangeRow.item_id.in_([*self._drawn])))
        self._entries = {change.entry_id: change.item_id for change in touched}
        others = (row for row in text_columns.rows(store) if not row.is_of(EventRow))
        self.rows = [
            *(row for row in others if text_columns.changes(row, self._edit)),
            *self._events,
        ]

    @property
    def episodes(self) -> set[int]:
        """Those that tell of a changed event."""
        return {row.episode for row in self.rows if row.episode}

    def traces(self) -> Iterator[Step]:
        """Excerpts and single words, in which the rules could find nothing."""
        items = Items(self._store).many(row.number for row in self.rows if row.is_of(ItemRow))
        memories = [*(item.id for item in items), *map(Prefix.EPISODE.of, self.episodes)]
        yield from erasing.erase_lines(self._store, memories, "held a secret")
        requests = {row.number for row in self.rows if row.is_of(RequestRow)}
        yield from erasing.erase_matched_words(self._store, requests)
        taken = (old[a:b] for old, _, changes in self._texts.values() for a, b, _ in changes)
        lost = "\n".join(taken).casefold()

        def is_suspect(symbol: str, _: int) -> bool:
            return symbol.casefold() in lost or self._rules.apply(symbol) != symbol

        yield from erasing.erase_symbols(self._store, is_suspect, self.episodes)

    def units(self) -> list[list[TextRow]]:
        """Rows that must change together. Copies come first: only the original can betray them."""
        units: dict[tuple[str, int], list[TextRow]] = defaultdict(list)
        for row in self.rows:
            if row.event in self._texts:
                units[text_columns.table_of(EventRow), row.event or 0].append(row)
            elif row.item:
                units[text_columns.table_of(ItemRow), row.item].append(row)
            else:
                units[row.table, row.number].append(row)
        last = text_columns.table_of(EventRow)
        order = sorted(units, key=lambda key: (key in self._originals, key[0] == last))
        return [units[key] for key in order]

    def describe(self, row: TextRow) -> RedactedRow:
        if row.is_of(ItemRow):
            items = Items(self._store).many([row.number])
            return RedactedRow("item", items[0].id if items else None)
        if row.is_of(CheckRow):
            return RedactedRow("check", Prefix.CHECK.of(row.number))
        return RedactedRow("event" if row.is_of(EventRow) else "other")

    def apply(self, row: TextRow) -> bool:
        """Inside a transaction."""
        return text_columns.apply(self._store, row, self._edit)

    def _edit(self, row: TextRow, item: int | None) -> Values:
        if row.is_of(JournalRow):
            item = self._entries.get(row.values["id"])
        rules, drawn = self._rules, self._drawn.get(item)
        rewrite = (lambda text: drawn.replace(rules.apply(text), MARK)) if drawn else rules.apply
        new = text_columns.rewritten(row, rewrite, rules.name, rules.key)
        if span := self._span(row):
            old, text, changes = self._texts[row.values["event_id"]]
            start, end = moved(span, changes)
            is_verbatim = old[slice(*span)].startswith(row.values["quote"])
            quote = text[start : moved((span[0], span[0] + len(row.values["quote"])), changes)[1]]
            quoted = {"quote": quote or MARK} if is_verbatim else {}
            return {**new, "span_start": start, "span_end": end, **quoted}
        return new

    def _span(self, row: TextRow) -> tuple[int, int] | None:
        values = row.values
        if not row.is_of(EvidenceRow) or values.get("event_id") not in self._texts:
            return None
        return None if values["span_start"] is None else (values["span_start"], values["span_end"])

    def _drawn_from_secrets(self) -> Iterator[tuple[int | None, Erasure]]:
        """A card may have been cut from the middle of what now goes, with no label to show it."""
        seen = set()
        for row in text_columns.rows(self._store, EvidenceRow):
            if row.item not in seen and (span := self._span(row)):
                old, _, changes = self._texts[row.values["event_id"]]
                pieces = [old[max(span[0], start) : min(span[1], end)] for start, end, _ in changes]
                if telling := [piece for piece in pieces if len(piece.strip()) >= 4]:
                    yield row.item, Erasure(telling, anywhere=True)
            seen.add(row.item)
