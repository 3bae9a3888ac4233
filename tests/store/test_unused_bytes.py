import random
import re
import sqlite3
from contextlib import closing

from mind_tui.store import maintenance


def churn(store):
    """Rows of every size, moved about and deleted. Returns the words that went."""
    chance = random.Random(1)
    words = [f"Q{number:08}Z" for number in chance.sample(range(10**8), 12_000)]
    with store.writing():
        for word in words:
            times = chance.choice((1, 1, 1, 5, 30)) if chance.random() > 0.05 else 400
            store.set_meta(word, word * chance.randint(times, 2 * times))
            if chance.random() < 0.2:
                store.sql.run("DELETE FROM meta WHERE key = ?", (chance.choice(words),))
        store.sql.run_many("DELETE FROM meta WHERE key = ?", [(word,) for word in words[::3]])
    return {*words} - {key for (key,) in store.sql.rows("SELECT key FROM meta")}


def words_in(home):
    files = home.glob("mind.db*")
    return {word.decode() for file in files for word in re.findall(rb"Q\d{8}Z", file.read_bytes())}


def test_no_deleted_row_stays_in_the_file_and_no_other_is_harmed(store, home):
    gone, rows = churn(store), store.sql.rows("SELECT * FROM meta")
    assert gone & words_in(home)
    assert maintenance.compact(store, 10) is None
    assert store.sql.rows("SELECT * FROM meta") == rows and maintenance.damage(store) is None
    assert not gone & words_in(home)


def test_a_reader_of_old_pages_is_named_and_reads_them_whole(store):
    store.set_meta("long", "x" * 50_000)
    with closing(sqlite3.connect(store.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM meta").fetchall()
        store.sql.run("DELETE FROM meta")
        assert "reading" in maintenance.compact(store, 0.2)
        assert reader.execute("SELECT value FROM meta").fetchall() == [("x" * 50_000,)]


def test_a_store_that_cannot_be_rewritten_is_named(store):
    store.sql.rows("PRAGMA query_only = ON")
    assert "could not be rewritten" in maintenance.compact(store)
