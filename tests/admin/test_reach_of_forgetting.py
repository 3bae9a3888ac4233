import io
import json
import sqlite3
from contextlib import closing

import pytest

from mind_tui.store import erasing, maintenance
from tests.clients.transcripts import claude, claude_call, write
from tests.hook.conftest import hook  # noqa: F401
from tests.screens.driving import console

CHORE = "Run the tests and fix what fails"
PASSWORD = "Tr0ub4dor&3"


@pytest.fixture
def task(hook, folder, tmp_path):  # noqa: F811
    """task(session, prompt, reply, project): one turn, through the hooks."""

    def run(session, prompt, reply="Done.", project=folder.name):
        (tmp_path / project).mkdir(exist_ok=True)
        where = {"session_id": session, "cwd": str(tmp_path / project)}
        hook("claude-code", "UserPromptSubmit", prompt=prompt, **where)
        hook("claude-code", "Stop", last_assistant_message=reply, **where)

    return run


def column(home, query):
    with closing(sqlite3.connect(home / "mind.db")) as store:
        return [value for (value,) in store.execute(query)]


@pytest.mark.parametrize("word", ["hunter2", "swordfish", "48213", "пароль7", "x!y?z"])
@pytest.mark.parametrize("memory", ["e1", "v1"])
def test_a_short_prompt_leaves_every_byte(cli, task, on_disk, word, memory):
    cli("remember", "Sign every commit")
    task("one", word, f"Logged in with {word} as told.")
    task("two", "what did we do last time?")
    cli("unhelpful", "b1", "--request", "r1"), cli("consolidate"), cli("backup")
    assert cli("forget", memory, "--yes", "--json").json["elsewhere"] == []
    assert on_disk(word) == []
    assert "what did we do last time?" in cli("why", "r2").out


def test_what_the_client_repeats_later_in_the_session_goes_too(cli, task, on_disk):
    task("one", f"Try {PASSWORD}, please")
    task("one", "Now dump the table", f"Ran dump -x{PASSWORD} shop.")
    cli("forget", "e1", "--yes")
    assert on_disk("ub4dor") == []
    assert "Ran dump -x[forgotten] shop." in cli("show", "e2").out


def test_ordinary_names_in_a_prompt_are_not_taken_for_secrets(cli, task):
    names = "test_oauth2_login for PROJ-1234 in src/v2/app.py on python3.11"
    task("one", f"Fix {names}")
    task("one", "Is it green?", f"Yes: {names}")
    cli("forget", "e1", "--yes")
    assert names in cli("show", "e2").out


def test_the_same_words_said_elsewhere_stay_and_are_named(cli, task, home):
    for session, project in (
        ("a", "shop-api"),
        ("b", "site"),
        ("c", "shop-api"),
        ("a", "shop-api"),
    ):
        task(session, CHORE, project=project)
    cli("backup")
    assert "(site)" in cli("forget", "e1").err
    ran = cli("forget", "e1", "--yes", "--json")
    assert {"id": "e2", "project": "site", "erased": False} in ran.json["elsewhere"]
    assert "mind forget v3 --everywhere" in ran.err
    (backup,) = (home / "backups").glob("mind-*.db")
    for file in (home, backup.rename(backup.with_name("mind.db")).parent):
        assert column(file, "SELECT goal FROM episodes") == [CHORE] * 3
        assert column(file, "SELECT text FROM events WHERE role = 'human'") == [CHORE] * 3
        assert column(file, "SELECT action FROM requests") == [erasing.ERASED, *[CHORE] * 3]


def test_a_belief_takes_its_own_talk_and_leaves_another_project_s(cli, task, home):
    rule = "Always run the linter before you push."
    task("a", rule), task("b", rule, project="site"), cli("consolidate")
    assert cli("forget", "b1", "--yes", "--json").json["also_in"] == ["b2"]
    assert [rule in text for text in column(home, "SELECT goal FROM episodes")] == [False, True]
    assert column(home, "SELECT quote FROM evidence") == [rule]
    assert column(home, "SELECT action FROM requests") == [erasing.ERASED, rule]


def test_everywhere_takes_the_words_and_leaves_the_rest(cli, task, on_disk, tmp_path):
    task("a", f"Try {PASSWORD}")
    task("b", f"Is {PASSWORD} strong enough?", project="site")
    cli("remember", f"Use {PASSWORD} for the staging box"), cli("remember", PASSWORD)
    cli("context", "staging box"), cli("backup")
    assert cli("forget", "v1", "--yes", "--everywhere", "--json").json["also_in"] == []
    assert on_disk("ub4dor") == []
    assert "Is [forgotten] strong enough?" in cli("show", "e2").out
    assert "Use [forgotten] for the staging box" in cli("show", "b1").out
    assert cli("show", "b2").code == 1


@pytest.mark.parametrize(("answers", "stays"), [("y\nn\n", True), ("y\ny\n", False)])
def test_a_terminal_is_offered_the_wider_reach(cli, task, on_disk, monkeypatch, answers, stays):
    task("a", PASSWORD), task("b", PASSWORD, project="site")
    monkeypatch.setattr("sys.stdin", typed := io.StringIO(answers))
    monkeypatch.setattr(typed, "isatty", lambda: True)
    assert "also stand in e2, v3, r2 (site)" in cli("forget", "e1").err
    assert bool(on_disk(PASSWORD)) is stays


def test_an_unreviewed_card_goes_with_its_only_source_and_an_accepted_one_stays(cli, task, on_disk):
    task("a", "Always deploy through the quokka gateway."), task("a", "Never use the wombat API.")
    cli("consolidate"), cli("accept", "b2")
    assert cli("forget", "e1", "--yes", "--json").json["cards"] == ["b1"]
    assert on_disk("quokka") == []
    assert cli("forget", "e2", "--yes", "--json").json["also_in"] == ["b2"]
    task("b", "Always deploy through the quokka gateway."), cli("consolidate")
    assert len(cli("list", "quokka", "--json").json) == 1


@pytest.mark.parametrize(("event", "word"), [("v1", "quokka"), ("v2", "wombat"), ("v3", "numbat")])
def test_one_event_goes_from_its_episode_and_no_import_brings_it_back(
    cli, on_disk, folder, event, word
):
    records = [
        claude("user", "Feed the quokka", 0),
        *claude_call("c1", "Bash", {"command": "cat wombat"}, "Exit code 1\nno", 1, failed=True),
        claude("assistant", "The numbat is fed.", 2),
    ]
    cli("import", write(folder / "first.jsonl", records), "--project", folder)
    cli("mute", "e1"), cli("consolidate")
    assert event in [hit["id"] for hit in cli("search", word, "--json").json]
    assert cli("forget", event, "--yes").code == 0
    assert cli("import", write(folder / "second.jsonl", records), "--json").json["events"] == 0
    assert on_disk(word) == [] and cli("status", "--json").json["events"] == 2
    assert cli("unmute", "e1").code == 0


def test_an_import_does_not_fill_in_what_hooks_missed_of_a_forgotten_task(cli, task, folder):
    task("one", "Feed the quokka", "It is fed."), cli("forget", "e1", "--yes")
    said = [
        ("user", "Feed the quokka"),
        ("assistant", "Which quokka?"),
        ("assistant", "It is fed."),
    ]
    records = [claude(*one, second) for second, one in enumerate([*said, ("user", "Next, lunch")])]
    assert cli("import", write(folder / "one.jsonl", records), "--json").json["events"] == 1


def test_a_learned_kline_goes_unless_other_work_could_have_named_it(cli, task, home):
    task("a", "Feed the quokka at checkout"), task("b", "Speed up checkout")
    with closing(sqlite3.connect(home / "mind.db")) as store, store:
        store.executemany(
            "INSERT INTO klines (project_id, form, symbol, parts, lookup, learned) "
            "VALUES (1, 'word', ?1, ?2, ?1, 1)",
            [(word, json.dumps([word])) for word in ("quokka", "checkout")],
        )
    cli("forget", "e1", "--yes")
    assert column(home, "SELECT symbol FROM klines") == ["checkout"]


def test_what_a_reader_holds_back_is_said_and_goes_at_the_next_use(
    cli, task, home, on_disk, monkeypatch
):
    task("a", PASSWORD)
    compact = maintenance.compact
    monkeypatch.setattr(maintenance, "compact", lambda store, timeout: compact(store, 0.5))
    with closing(sqlite3.connect(home / "mind.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM events").fetchall()
        assert "another process is reading" in cli("forget", "e1", "--yes").err
        reader.execute("COMMIT")
        cli("status")
        assert on_disk(PASSWORD) == []


async def test_the_console_erases_one_event_and_offers_the_wider_reach(task, mind, on_disk):
    task("a", "Log in", f"I used {PASSWORD}."), task("b", f"Is {PASSWORD} ok?", project="site")
    async with console(mind) as ui:
        await ui.press("4")
        ui.screen.navigator.go_to("v2")
        await ui.settle()
        await ui.press("ctrl+d")
        await ui.press("enter")
        assert "Erase v2 for good?" in ui.text and "(site)" in ui.text
        await ui.press("E")
        assert "Erased v2" in ui.status and "ub4dor" not in ui.text
    assert on_disk("ub4dor") == []
