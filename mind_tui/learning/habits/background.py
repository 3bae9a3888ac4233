"""The passes that lead to habits: read new messages, embed their remarks, group them all."""

from dataclasses import replace

from mind_tui.config import Config
from mind_tui.domain.meaning import Embedder
from mind_tui.domain.remarks import Follows, Remark, StoredRemark
from mind_tui.domain.work import StoredEvent
from mind_tui.embedding.embedder import READY
from mind_tui.language.named_commands import complains
from mind_tui.language.sentences.practice import STEP, by_meaning, by_words
from mind_tui.language.sentences.remarks import find_clauses, is_telling
from mind_tui.learning.copied_text import CopiedText
from mind_tui.learning.habits.restatements import Restatements
from mind_tui.redaction import MARK
from mind_tui.store.copied_text import Phrases
from mind_tui.store.database import Store
from mind_tui.store.learning import LearningProgress
from mind_tui.store.models.meta import Cursor
from mind_tui.store.projects import Projects
from mind_tui.store.remarks import RemarkIndex

MOST_GROUPED = 2_500

_MESSAGES_AT_ONCE = 200
_REMARKS_AT_ONCE = 256
_TYPED_AGAIN = 60
"""Characters. So short a reply comes back word for word because the person keeps typing it."""


class Habits:
    def __init__(self, store: Store, config: Config, embedder: Embedder | None) -> None:
        self._store, self._config, self._embedder = store, config, embedder
        self._progress, self._phrases = LearningProgress(store), Phrases(store)
        self._remarks = RemarkIndex(store)
        self._restatements = Restatements(store, embedder)

    def pending(self) -> bool:
        return self._has_unread() or self._can_embed() or self._is_ungrouped()

    def work(self, now: float) -> int:
        if self._has_unread():
            return self._read(now)
        if self._can_embed() and (done := self._embed(now)):
            return done
        return self._group(now) if self._is_ungrouped() else 0

    def _has_unread(self) -> bool:
        return self._remarks.any_message_after(self._progress.position(Cursor.REMARKS))

    def _can_embed(self) -> bool:
        model = self._embedder
        if model is None or not self._remarks.without_vector(1):
            return False
        return model.state == READY and model.name == by_meaning().embedding_model

    def _is_ungrouped(self) -> bool:
        return self._progress.position(Cursor.GROUPED) != self._progress.position(Cursor.CHANGED)

    def _note_change(self) -> None:
        changes = self._progress.position(Cursor.CHANGED)
        self._progress.advance(Cursor.CHANGED, changes, changes + 1)

    def _read(self, now: float) -> int:
        start = self._progress.position(Cursor.REMARKS)
        messages, end = self._phrases.prompts_after(start, _MESSAGES_AT_ONCE)
        found, templated = [], set()
        for message in messages:
            own, stock = self._occasions(message)
            found += own
            templated |= {remark.wording for remark in stock}
        restated = self._restatements.by_words(found)
        found = [one for one in found if is_telling(one.remark)]
        with self._store.writing():
            intact = self._progress.are_intact(messages)
            if intact and self._progress.advance(Cursor.REMARKS, start, end):
                if templated:  # its first arrivals looked like a person repeating themselves
                    self._remarks.drop(templated)
                self._remarks.add(found)
                self._restatements.note(restated, now)
                if templated or any(one.practice >= STEP for one in found):
                    self._note_change()
        return len(messages) or 1

    def _occasions(self, message: StoredEvent) -> tuple[list[StoredRemark], list[Remark]]:
        """What the person came up with, and what a template put there."""
        remarks = [one for one in find_clauses(message.text) if MARK not in one.wording]
        if not remarks:
            return [], []
        follows = self._remarks.lead_up(message)
        typed = follows is not Follows.NOTHING and len(message.text) <= _TYPED_AGAIN
        copied = CopiedText(self._store, message)
        stock = [one for one in remarks if not typed and copied.is_template(one.start, one.end)]
        project = Projects(self._store).get(message.project_id)
        vector = None if self._config.about("semantic").for_project(project).semantic else b""
        place = (message.number, message.session_id, message.project_id, message.time, follows)
        own = []
        for remark in remarks:
            span = remark.start, remark.end
            if remark in stock or copied.is_echo(*span) or copied.is_quotation(*span):
                continue
            if complains(remark.wording):  # weighed by what it follows, so it needs no vector
                own.append(StoredRemark(remark, *place, True, 1.0, b""))
            else:
                chance = by_words().chance(remark.wording)
                own.append(StoredRemark(remark, *place, False, chance, vector))
        return own, stock

    def _embed(self, now: float) -> int:
        from mind_tui.learning.habits.similarity import packed  # numpy

        assert self._embedder is not None
        waiting = self._remarks.without_vector(_REMARKS_AT_ONCE)
        vectors = self._embedder.embed([one.remark.wording for one in waiting.values()])
        if vectors is None:
            return 0
        meanings = {
            number: replace(
                one,
                practice=by_meaning().chance(one.remark.wording, vector.tolist()),
                vector=packed(vector),
            )
            for (number, one), vector in zip(waiting.items(), vectors, strict=True)
        }
        restated = self._restatements.by_meaning(list(meanings.values()))
        with self._store.writing():
            # What was forgotten in the meantime must not be cited.
            intact = {
                one for number, one in meanings.items() if self._remarks.set_meaning(number, one)
            }
            self._restatements.note([each for each in restated if each.said in intact], now)
            self._note_change()
        return len(meanings)

    def _group(self, now: float) -> int:
        from mind_tui.learning.habits.cards import HabitCards
        from mind_tui.learning.habits.finishing import find_unfinished
        from mind_tui.learning.habits.grouping import find_habits  # numpy

        grouped, changed = map(self._progress.position, (Cursor.GROUPED, Cursor.CHANGED))
        occasions = self._remarks.likely(STEP, MOST_GROUPED)
        habits = find_habits([one for one in occasions if not one.complains])
        complaints = [one for one in occasions if one.complains]
        habits += find_unfinished(complaints, lambda event: self._remarks.commands_after(event, 5))
        with self._store.writing():
            # What was forgotten in the meantime must not be cited.
            intact = self._remarks.likely(STEP, MOST_GROUPED) == occasions
            if intact and self._progress.advance(Cursor.GROUPED, grouped, changed):
                HabitCards(self._store, now).update(habits, occasions)
        return 1
