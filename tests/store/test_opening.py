import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from mind_tui.errors import StoreBusy, StoreError
from mind_tui.store import migrations
from mind_tui.store.database import Store
from mind_tui.store.migrations import upgrade


def test_the_store_is_private_and_in_wal_mode(home):
    home.mkdir(mode=0o755)
    with closing(Store(home)) as store:
        store.set_meta("a", "b")
        assert store.sql.value("PRAGMA journal_mode") == "wal"
        assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (home, *home.iterdir())} == {
            0
        }


def test_sixteen_processes_start_on_a_store_that_does_not_exist(home):
    script = (
        "import sys; from mind_tui.store.database import Store; print(flush=True); input()\n"
        f"Store({str(home)!r}).set_meta(sys.argv[1], 'here')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    starters = [
        subprocess.Popen([sys.executable, "-c", script, str(n)], **pipes) for n in range(16)
    ]
    for starter in starters:
        starter.stdout.readline()
    for starter in starters:
        starter.stdin.write(b"\n")
        starter.stdin.flush()
    for starter in starters:
        starter.communicate()
    assert [starter.returncode for starter in starters] == [0] * 16
    with closing(Store(home)) as store:
        assert store.sql.value("SELECT count(*) FROM meta WHERE value = 'here'") == 16


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [("PRAGMA user_version = 99", "format 99"), ("PRAGMA user_version = 0", "another program")],
)
def test_a_store_that_is_not_ours_to_read_is_refused_untouched(home, spoil, cause):
    with closing(Store(home)) as store:
        store.sql.run(spoil)
    before = store.path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        Store(home)
    assert store.path.read_bytes() == before


def test_a_damaged_store_is_named_and_left_alone(home):
    home.mkdir()
    (home / "mind.db").write_bytes(b"not a database " * 100)
    with pytest.raises(StoreError, match="damaged"):
        Store(home)
    assert (home / "mind.db").read_bytes() == b"not a database " * 100


def test_a_store_cut_to_nothing_is_not_taken_for_a_new_one(home):
    Store(home).close()
    (home / "mind.db").write_bytes(b"")
    with pytest.raises(StoreError, match="empty"):
        Store(home)
    (home / "mind.db").unlink()
    Store(home).close()


def test_a_held_lock_is_reported_as_busy(store, home):
    with (
        store.writing(),
        closing(Store(home, busy_timeout=0.01)) as other,
        pytest.raises(StoreBusy),
    ):
        other.set_meta("a", "b")


@pytest.fixture
def next_format(tmp_path):
    scripts = tmp_path / "scripts"
    shutil.copytree(upgrade.SCRIPTS, scripts)
    (scripts / f"v{migrations.FORMAT + 1}").mkdir()

    def migrate(store, sql):
        (scripts / f"v{migrations.FORMAT + 1}" / "change.sql").write_text(sql)
        upgrade.upgrade(store.db, store.path, migrations.FORMAT + 1, scripts)

    return migrate


def test_a_migration_is_preceded_by_a_backup(store, home, next_format):
    store.set_meta("kept", "yes")
    next_format(store, "ALTER TABLE meta ADD COLUMN note TEXT;\n")
    assert store.sql.rows("SELECT value, note FROM meta WHERE key = 'kept'") == [("yes", None)]
    with closing(sqlite3.connect(home / "backups" / f"format-{migrations.FORMAT}.db")) as backup:
        assert backup.execute("SELECT * FROM meta WHERE key = 'kept'").fetchall() == [
            ("kept", "yes")
        ]


def test_a_migration_that_fails_changes_nothing(store, next_format):
    with pytest.raises(Exception, match="nowhere"):
        next_format(store, "DROP TABLE meta;\nDROP TABLE nowhere;\n")
    assert store.sql.value("PRAGMA user_version") == migrations.FORMAT
    assert store.meta("missing") is None


def test_an_old_sqlite_is_refused_by_name_before_anything_is_written(home, monkeypatch, cli):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    ran = cli("remember", "Use tabs")
    assert ran.code == 1 and "needs SQLite 3." in ran.err and "has 3.31.1" in ran.err
    assert not (home / "mind.db").exists()


@pytest.mark.parametrize(("function", "feature"), [("fts5_source_id", "FTS5"), ("json", "JSON")])
def test_an_sqlite_that_lacks_an_extension_is_refused(home, monkeypatch, function, feature):
    connect = sqlite3.connect

    def lacking(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_authorizer(lambda *asked: sqlite3.SQLITE_DENY if function in asked else 0)
        return db

    monkeypatch.setattr(sqlite3, "connect", lacking)
    with pytest.raises(StoreError, match=f"without {feature}"):
        Store(home)
