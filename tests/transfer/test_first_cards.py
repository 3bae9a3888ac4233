"""An import makes cards as it reads, and leaves the slow work to others."""

import os
from contextlib import suppress

import numpy as np
import pytest

from mind_tui import Mind
from mind_tui.background import finish
from mind_tui.learning import comparisons
from mind_tui.learning.copied_text import ENOUGH_SESSIONS
from mind_tui.store.vectors import VectorLog
from mind_tui.transfer.importing import consolidation, lock
from mind_tui.transfer.importing.importer import CONSOLIDATING, READING, import_paths
from tests.clients import transcripts as made
from tests.learning.test_comparisons import Judge
from tests.recall.lexicon import Lexicon

RULE = "Never commit to main, always use a branch."
PNPM, NO_PNPM = "Always use pnpm in this repo.", "Never use pnpm in this repo."
SESSIONS = 2 * ENOUGH_SESSIONS + 5


def history(folder, said):
    """`said` holds the prompts of some sessions by number. Names run against time."""
    for n in range(SESSIONS):
        lines = [made.log_line(n, "human", said.get(n, f"what is in ticket {n}?"), f"s{n}")]
        os.utime(made.write(folder / "history" / f"{999 - n}.jsonl", lines), (n + 1, n + 1))
    return [folder / "history"]


def cards(mind, query="is:review"):
    return mind.beliefs.find(query, None, everywhere=True)


def with_model(embedder=None):
    return Mind.open(embedder=embedder or Lexicon(), environ={"MIND_DAEMON": "off"})


def test_cards_appear_while_files_are_still_being_read(mind, folder):
    early = []

    def look(progress):
        if progress.stage == READING and progress.done < progress.total / 2:
            early.extend(cards(mind))

    import_paths(mind, history(folder, {0: RULE}), progress=look)
    assert {item.id for item in early} == {item.id for item in cards(mind)} != set()


def test_a_correction_in_a_later_round_follows_what_it_corrects(mind, folder):
    import_paths(mind, history(folder, {0: PNPM, SESSIONS - 1: NO_PNPM}))
    older, newer = sorted(cards(mind, "pnpm"), key=lambda item: item.number)
    assert (older.text[:5], newer.text[:5]) == ("Alway", "Never")
    assert [item.id for item in mind.beliefs.card(newer.id).conflicts] == [older.id]


def test_a_template_in_every_session_never_raises_a_card(mind, folder):
    assert import_paths(mind, history(folder, dict.fromkeys(range(SESSIONS), RULE))).candidates == 0


def test_a_template_that_shows_itself_late_leaves_no_card(mind, folder):
    import_paths(mind, history(folder, dict.fromkeys(range(ENOUGH_SESSIONS - 2, SESSIONS), RULE)))
    assert cards(mind) == cards(mind, "is:weak") == []


def test_comparisons_and_many_vectors_wait_while_words_search_at_once(folder, monkeypatch):
    monkeypatch.setattr(comparisons, "judge_pairs", judge := Judge())
    monkeypatch.setattr(consolidation, "FEW_VECTORS", 10)
    with with_model() as mind:
        import_paths(mind, history(folder, {0: RULE, 1: PNPM}), project=mind.own_project())
        assert (judge.asked, VectorLog(mind.store).count(), mind.recall.unindexed()) == ([], 0, 0)
        assert "pnpm" in mind.search("pnpm")[0].text
        finish(mind)
        assert judge.asked
        assert VectorLog(mind.store).backlog() == 0


def test_a_small_import_is_embedded_at_once(folder):
    with with_model() as mind:
        import_paths(mind, history(folder, {0: RULE}))
        assert VectorLog(mind.store).backlog() == 0 < VectorLog(mind.store).count()


@pytest.mark.parametrize("cached", [True, False])
def test_only_a_cached_model_is_waited_for_and_not_before_reading(folder, monkeypatch, cached):
    monkeypatch.setattr(consolidation, "is_compiled", lambda name: cached)
    monkeypatch.setattr(consolidation, "_EARLY_TIMEOUT", 0)
    embedder, waits = Lexicon(), []
    embedder.state = "model loading"

    def load_late(progress):
        waits.append(progress.stage)
        if waits.count(CONSOLIDATING) == 3 and cached:
            embedder.state = "ready"

    with with_model(embedder) as mind:
        assert import_paths(mind, history(folder, {0: RULE}), progress=load_late).candidates
        assert (VectorLog(mind.store).count() > 0) is cached


def test_an_import_is_known_to_run_until_it_ends_however_it_ends(mind, folder):
    seen = []

    def stop(progress):
        seen.append(lock.is_running(mind.home))
        raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        import_paths(mind, history(folder, {}), progress=stop)
    assert (seen, lock.is_running(mind.home)) == ([True], False)


def test_a_hurried_model_embeds_each_text_once_and_keeps_the_order():
    class Counting(Lexicon):
        def embed(self, texts):
            asked.extend(texts)
            return super().embed(texts)

    asked, texts = [], ["add tests", "fix the database", "add tests", "lint"]
    hurried = consolidation.ImportEmbedder(Counting())
    hurried.embed(texts[:2])
    assert np.array_equal(hurried.embed(texts), Lexicon().embed(texts))
    assert sorted(asked) == sorted(set(texts))
