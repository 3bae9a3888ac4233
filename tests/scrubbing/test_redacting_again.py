import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client

from benchmarks.sandbox import Sandbox, eventually
from mind_tui import Mind
from mind_tui.mcp.server import ToolRunner, build
from mind_tui.scrubbing import redacting
from mind_tui.store import schema, text_columns, write_lock
from mind_tui.store.erasure_state import ErasureState
from tests.clients.transcripts import claude, claude_call, write
from tests.screens.driving import console
from tests.skills.conftest import RUNNER

SECRET = "Zq8vLx3mTr9wKp2n"
KEY = "ghp_" + "a1B2c3D4e5" * 3 + "abcdef"
RULE = f"Always export DB_PASSWORD={SECRET} before a migration"
LATER = "Never deploy on a Friday."
FORMATS = Path(__file__).parent.parent / "formats"


def transcript(name, *extra):
    failed = f"Exit code 1\nerror: bad credentials {KEY}"
    records = [
        claude("user", f"Fix the login. {RULE}. {LATER}", 0),
        *claude_call("c1", "Bash", {"command": f"deploy {KEY}"}, failed, 1, failed=True),
        *claude_call("c2", "Edit", {"file_path": f"/gone/shop/{KEY}.txt"}, "Updated.", 2),
        claude("assistant", f"I logged in with {SECRET}, as asked.", 3),
        *extra,
    ]
    return write(Path(name).absolute(), records)


def sql(file, query, *values):
    with closing(sqlite3.connect(file)) as store, store:
        return store.execute(query, values).fetchall()


@pytest.fixture
def old(cli, earlier_release, on_disk, folder):
    """Secrets that were said, believed, edited, sent, linked, checked and backed up."""
    with earlier_release():
        cli("import", transcript("first.jsonl"), "--project", folder)
        (item,) = cli("list", "migration", "--json").json
        cli("accept", item["id"], "--anyway", f"it works with {KEY}")
        cli("edit", item["id"], f"{RULE} or a rollback")
        assert cli("check", "add", item["id"], "--command", f"echo {KEY}", "--yes").code == 0
        cli("society", "kline", "add", f"$ deploy {KEY}", item["id"])
        assert SECRET in cli("context", f"what did we do about the login with {KEY}?").out
        cli("consolidate")
        cli("backup")
    assert len(on_disk(SECRET)) == 2
    return item["id"]


@pytest.fixture
def left(on_disk):
    return lambda: [on_disk(one) for one in (SECRET, SECRET.lower(), KEY[4:], KEY[4:].lower())]


NOTHING = [[], [], [], []]


@pytest.mark.parametrize("command", ["status", "doctor", "daemon status", "config list", ""])
def test_any_command_does_it_and_says_so_once(cli, old, left, command):
    first = cli(*command.split(), "--json")
    assert first.json is not None and left() == NOTHING
    assert "4 events, 1 belief or skill, 1 check" in first.err and f"changed in {old}." in first.err
    assert cli("status").err == ""
    assert (
        cli("show", old, "--json")
        .json["text"]
        .endswith("[redacted] before a migration or a rollback")
    )


def test_a_program_does_it_and_leaves_the_news_for_the_person(cli, old, left, monkeypatch):
    Mind.open().close()
    assert left() == NOTHING
    monkeypatch.setenv("MIND_ACTOR", "codex")
    assert cli("status").err == ""
    monkeypatch.delenv("MIND_ACTOR")
    assert old in cli("status").err


async def test_the_console_tells_it(cli, old):
    with Mind.open() as mind:
        async with console(mind) as ui:
            assert f"The text changed in {old}" in ui.text
    assert cli("status").err == ""


async def test_mcp_does_it_before_it_answers(old, left, home, folder):
    with closing(ToolRunner(str(home), "codex", str(folder))) as adviser:
        async with Client(build(adviser)) as client:
            answer = await client.call_tool("search", {"query": "migration"})
    assert "DB_PASSWORD=[redacted]" in answer.content[0].text and left() == NOTHING


def test_the_daemon_does_it(old, left, home, tmp_path):
    with Sandbox(tmp_path / "box", home) as box:
        box.hook(box.prompt("Add a migration."))
        eventually(lambda: box.query("SELECT 1 FROM index_marks WHERE name = 'redacted'"))
        assert left() == NOTHING


def test_a_hook_leaves_it_to_others_but_sends_no_secret(old, hook, on_disk):
    asked = "what did we do about the login and the migration?"
    said = json.dumps(hook("claude-code", "UserPromptSubmit", prompt=asked, session_id="new"))
    assert "DB_PASSWORD=[redacted]" in said and SECRET not in said and KEY not in said
    assert on_disk(SECRET)


def test_two_processes_that_start_at_once_tell_it_once(old, left, home, tmp_path):
    box = Sandbox(tmp_path / "box", home, MIND_DAEMON="off")
    both = [box.start("mind", "list", "--all", "--json") for _ in range(2)]
    outputs = [process.communicate() for process in both]
    assert all(SECRET.encode() not in out and json.loads(out) for out, _ in outputs)
    assert sum(b"4 events" in err for _, err in outputs) == 1 and left() == NOTHING


@pytest.mark.parametrize("steps", [0, 1, 3, 6, 10, 14, 20])
def test_it_is_taken_up_again_after_a_kill(cli, old, left, home, monkeypatch, steps):
    allowed = iter(range(steps))

    def one_by_one(store, waiting):
        for step in list(waiting):
            if next(allowed, None) is None:
                raise KeyboardInterrupt
            with store.writing():
                step()

    with monkeypatch.context() as patch:
        patch.setattr(write_lock, "in_short_transactions", one_by_one)
        assert cli("status").code == 130
    assert old in cli("status").err and left() == NOTHING
    assert_quotes_are_true(home)


def assert_quotes_are_true(home):
    cited = "SELECT quote, substr(text, span_start + 1, span_end - span_start) FROM evidence n"
    pairs = sql(home / "mind.db", f"{cited} JOIN events v ON v.id = event_id WHERE span_start")
    assert len(pairs) == 2 and all(quote == there for quote, there in pairs)


def test_undo_and_redo_still_work_and_bring_no_secret_back(cli, old, left):
    for _ in range(4):
        assert cli("undo").code == 0
    shown = cli("show", old, "--json").json
    assert shown["status"] == "candidate" and "rollback" not in shown["text"]
    for _ in range(4):
        assert cli("redo").code == 0
    assert left() == NOTHING


def test_a_check_whose_command_changed_waits_for_approval(cli, old, home):
    runs = sql(home / "mind.db", "SELECT count(*) FROM check_runs")
    assert "stop until approved: c1" in cli("status").err
    assert cli("check", "run", old).code == 1
    assert sql(home / "mind.db", "SELECT count(*) FROM check_runs") == runs


def test_an_installed_skill_is_taken_back(
    cli, earlier_release, folder, left, skill_folder, tasks_file
):
    with earlier_release():
        skill = cli("skill", "add", skill_folder(f"touch done # {KEY}"))
        cli("skill", "trial", "s1", "--tasks", tasks_file("w"), "--runner", RUNNER, "--yes")
        cli("skill", "activate", "s1", "--anyway", "it is cheap")
        assert (skill.code, cli("skill", "install", "s1").code) == (0, 0)
    assert "s1 is back in review" in cli("status").err
    assert not list(folder.iterdir()) and left() == NOTHING


def test_a_card_cut_from_what_now_goes_loses_those_words(cli, on_disk, folder, monkeypatch):
    aside = "Between us. Always bill the Ostrava client twice. Thanks."
    cli("import", write(folder / "one.jsonl", [claude("user", aside)]), "--project", folder)
    assert "Ostrava" in cli("list").out
    monkeypatch.setattr("mind_tui.store.redacting.redact", lambda text: text.replace(aside, "…"))
    assert "changed in b1" in cli("doctor", "--repair").out
    assert on_disk("strava") == []


def test_a_repair_does_it_again_and_reaches_logs_and_the_spool(cli, home, left):
    cli("remember", "Use Go")
    sql(home / "mind.db", "UPDATE items SET text = ?", RULE)
    sql(home / "mind.db", "UPDATE projects SET root = ?", f"/srv/{KEY}")
    (home / "logs").mkdir(exist_ok=True)
    (home / "logs" / "daemon.log").write_text(f"Failed with {KEY}\nStarted.\n")
    (home / "spool").mkdir()
    (torn := home / "spool" / "1.part").write_text(KEY)
    os.utime(torn, (0, 0))
    assert "b1" in " ".join(cli("doctor", "--repair", "--json").json["repaired"])
    assert left() == NOTHING
    assert (home / "logs" / "daemon.log").read_text() == "Failed with [redacted]\nStarted.\n"
    assert "no secret" in cli("doctor", "--repair").out


def test_a_backup_keeps_its_format_and_its_rows_and_a_bad_one_is_named(cli, home, left):
    (home / "backups").mkdir(parents=True)
    shutil.copy(FORMATS / "1" / "mind.db", home)
    sql(home / "mind.db", "UPDATE events SET text = text || ' ' || ? WHERE id = 2", KEY)
    damaged = Path(shutil.copy(home / "mind.db", home / "backups" / "damaged-1.db"))
    [(page,)] = sql(damaged, "SELECT rootpage FROM sqlite_master WHERE name = 'index_terms'")
    with damaged.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    (home / "backups" / "torn.db").write_text("not a store")
    assert "torn.db could not be cleaned" in cli("status").err
    assert left() == NOTHING
    for backup in (damaged, home / "backups" / "format-1.db"):
        assert sql(backup, "PRAGMA user_version") == [(1,)]
        for query in ("SELECT * FROM items", "SELECT sql FROM sqlite_master ORDER BY 1"):
            assert sql(backup, query) == sql(shutil.copy(FORMATS / "1" / "mind.db", "."), query)


def test_a_new_store_owes_nothing(cli, monkeypatch):
    monkeypatch.delattr(redacting, "catch_up")
    cli("remember", "Use Go")
    with Mind.open() as mind:
        assert not ErasureState(mind.store).needs_redaction


def overeager(text):
    return text.replace("the login", "[redacted]").replace("as asked", "[redacted]")


EARLIER_RULES = pytest.mark.parametrize(
    "rules",
    [lambda text: text, lambda text: text.replace(KEY, "[redacted]"), overeager],
    ids=["found none", "found some", "found too much"],
)
AFTERWARDS = (
    claude("user", f"Now check the login: {KEY} and DB_PASSWORD={SECRET}", 10),
    claude("user", f"Now check the login: {KEY} and DB_PASSWORD={SECRET[::-1]}", 20),
    claude("assistant", "Both work.", 21),
)


@EARLIER_RULES
def test_importing_again_adds_only_what_is_new(cli, earlier_release, rules):
    with earlier_release(rules):
        assert cli("import", transcript("first.jsonl", *AFTERWARDS), "--json").json["events"] == 7
    more = claude("user", f"Now check the login: {KEY} and DB_PASSWORD=x{SECRET}", 30)
    for name, new in (("second.jsonl", 1), ("third.jsonl", 0)):
        assert cli("import", transcript(name, *AFTERWARDS, more), "--json").json["events"] == new


@EARLIER_RULES
@pytest.mark.parametrize("when", ["before", "after"])
def test_importing_again_brings_back_nothing_forgotten(cli, earlier_release, rules, home, when):
    with earlier_release(rules):
        cli("import", transcript("first.jsonl", *AFTERWARDS))
    if when == "before":
        sql(home / "mind.db", "UPDATE evidence SET event_id = NULL")
        sql(home / "mind.db", "DELETE FROM events WHERE episode_id = 1")
    else:
        assert cli("forget", "v1", "--yes").code == cli("forget", "e2", "--yes").code == 0
    assert cli("import", transcript("second.jsonl", *AFTERWARDS), "--json").json["events"] == 0


NO_ONES_WORDS = {
    *("actor", "added_by", "proposer", "worded_by", "channel", "verb", "table_name", "uuid"),
    *("kind", "status", "role", "outcome", "basis", "source", "tie", "probe", "arm", "ending"),
    *("how", "form", "sort", "concern", "answer", "setting", "fate", "mode", "room", "place"),
    *("presence", "alarm", "closing", "memory", "others", "cites", "agents", "carry", "proposal"),
    *("commit_hash", "alarm_commit", "head", "base", "stamp", "content_hash", "digest", "approval"),
    *("fingerprint", "subject", "family", "premise", "template", "steps", "key", "name"),
    *("ticket", "programs", "work", "measure", "step"),
    *("home", "root", "path"),  # of installed skills, which could not be removed without them
}


def test_every_column_of_text_is_rewritten_or_known_to_hold_no_words(store):
    texts = "SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'"
    columns = [
        (t, c) for t in schema.durable_tables(store.db) for (c,) in store.sql.rows(texts, (t,))
    ]
    assert [
        c for c in columns if not text_columns.holds_words(*c) and c[1] not in NO_ONES_WORDS
    ] == []
