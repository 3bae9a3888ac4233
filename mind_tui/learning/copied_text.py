"""Finds the text in a message that was copied: a template, Mind's own context, or a quotation."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mind_tui.domain.meaning import Relation
from mind_tui.domain.remarks import Follows
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.language.comparison.relations import relate
from mind_tui.language.tokens import fold
from mind_tui.store.copied_text import Phrases, SentLine, lines_sent, output_before
from mind_tui.store.database import Store
from mind_tui.store.remarks import RemarkIndex

_LIMITS = ((300, 6), (100, 10), (0, 25))
"""(characters that recur together, sessions after which they are boilerplate)"""
ENOUGH_SESSIONS = max(sessions for _, sessions in _LIMITS)
_MAX_PHRASES = 200
_SENTENCE = re.compile(r"\S[^\n]*?(?:[.!?](?=\s|$)|[。！？]|$)", re.MULTILINE)


_DISTINCTIVE = 30
"""Bytes. Two speakers can hit on a shorter sentence by themselves."""


_TAG = re.compile(r"^\[[^\]\n]*\] ")
_CITING = re.compile(r"\[b\d++ [a-z]|(?<![Ii] )\bsays?:")
"""Before a line that was sent: its label, or whose words they are."""
_NOT_A_WORD = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Phrase:
    start: int
    end: int
    fingerprint: int


def find_phrases(prompt: str) -> list[Phrase]:
    found = []
    for sentence, _ in zip(_SENTENCE.finditer(prompt), range(_MAX_PHRASES), strict=False):
        if len(sentence[0].encode(errors="replace")) >= 8:
            words = " ".join(fold(sentence[0]).split()).encode(errors="replace")
            digest = hashlib.blake2b(words, digest_size=8).digest()
            found.append(Phrase(*sentence.span(), int.from_bytes(digest, signed=True)))
    return found


def recurring(found: list[Phrase], sessions: Mapping[int, int]) -> list[Phrase]:
    """The phrases that are boilerplate, given in how many sessions each fingerprint was seen."""
    for size, enough in _LIMITS:
        common = [phrase for phrase in found if sessions.get(phrase.fingerprint, 0) >= enough]
        if common and sum(phrase.end - phrase.start for phrase in common) >= size:
            return common
    return []


class CopiedText:
    """Each method takes a span of the message."""

    def __init__(self, store: Store, message: StoredEvent) -> None:
        self._store, self._message = store, message

    def is_template(self, start: int, end: int) -> bool:
        return any(phrase.start < end and start < phrase.end for phrase in self._stock)

    def is_echo(self, start: int, end: int) -> bool:
        """Whether Mind's own context is coming back.

        A person who answers the client's work with a rule, in whatever words, is insisting on it.
        """
        text, by_person = self._message.text, self._message.role is Role.HUMAN
        if self._pasted and _CITING.search(text, text.rfind("\n", 0, start) + 1, end):
            return True
        if not self._sent or (by_person and not self._is_list and self._follows_work):
            return False
        return _is_echo(text[start:end], self._pasted, self._sent, reworded=not by_person)

    def is_quotation(self, start: int, end: int) -> bool:
        """Whether the person pastes back a client's or a tool's sentence, perhaps to object."""
        said = plain(self._message.text[start:end]).strip(".!?:;, ")
        is_long = len(said.encode()) >= _DISTINCTIVE
        return is_long and self._message.role is Role.HUMAN and said in self._earlier

    @cached_property
    def _stock(self) -> list[Phrase]:
        found = find_phrases(self._message.text)
        sessions = Phrases(self._store).sessions([phrase.fingerprint for phrase in found])
        return recurring(found, sessions)

    @cached_property
    def _sent(self) -> list[SentLine]:
        return lines_sent(self._store, self._message.project_id, self._message.session_id)

    @cached_property
    def _pasted(self) -> set[str]:
        whole = _bare(self._message.text)
        return {told for line in self._sent if (told := _bare(_TAG.sub("", line.line))) in whole}

    @cached_property
    def _is_list(self) -> bool:
        """Mind gives each rule a line of its own, so rules that share a line were typed."""
        lines = map(_bare, self._message.text.splitlines())
        return len(self._pasted) > 1 and not any(
            all(told in line for told in self._pasted) for line in lines
        )

    @cached_property
    def _follows_work(self) -> bool:
        return RemarkIndex(self._store).lead_up(self._message) is not Follows.NOTHING

    @cached_property
    def _earlier(self) -> str:
        return plain(" ".join(output_before(self._store, self._message)))


def _is_echo(quote: str, pasted: set[str], sent: Sequence[SentLine], *, reworded: bool) -> bool:
    said = _bare(quote)
    for line in sent:
        text = _TAG.sub("", line.line)
        # A person may go back to a rule that they once dropped, in the same words.
        if line.withdrawn and not line.in_session and len(pasted) < 2:
            continue
        told = _bare(text)
        if said == told:
            return True
        if told in said and _adds_little(told, said):
            if relate(quote, text) is not Relation.CONFLICT:
                return True
        elif (said in told and (told in pasted or _is_sentence_of(said, text))) or (
            reworded and line.in_session and relate(quote, text) is Relation.REPEAT
        ):
            return True
    return False


def plain(text: str) -> str:
    """As it reads once a terminal has drawn it: without Markdown's marks, and wrapped anew."""
    return " ".join(text.replace("*", "").replace("`", "").lower().split())


def _bare(text: str) -> str:
    """Only the words, with a space at each end so that a match is of whole words."""
    return f" {_NOT_A_WORD.sub(' ', fold(text)).strip()} "


def _is_sentence_of(said: str, text: str) -> bool:
    return any(said == _bare(part) for part in re.split(r"[.!?:;]\s|[。\n\"]", text))


def _adds_little(told: str, said: str) -> bool:
    """ "My notes say: ..." adds nothing to a rule; "... except in CI" changes it."""
    return said.endswith(told) and len(said.split()) - len(told.split()) <= 8
