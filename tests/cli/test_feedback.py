import time

import pytest

from mind_tui import Mind
from mind_tui.domain.work import Event, Role
from mind_tui.recall.context.trace import PRIVATE
from mind_tui.store.episodes import Episodes
from mind_tui.store.feedback import Feedback
from mind_tui.store.pruning import Pruning
from mind_tui.store.traces import Traces
from tests.recall.world import CLIENT, World
from tests.screens.sending import send

ACTION = "make the zanzibar checkout retry"


@pytest.fixture
def world(mind, folder):
    world = World(mind, folder)
    world.fact("The queue is in Redis")
    world.work("fix the flaky checkout test", ("make test", 0), report="Added a lock.")
    world.work("rename the basket module")
    send(world, ACTION, ["e1", "b1"], left_out=["e2"])
    return world


def muted(mind):
    return Feedback(mind.store).muted(range(20))


def marks(mind, project=None):
    return Feedback(mind.store).unhelpful(["e1", "e2", "b1"], (project or mind.project()).id)


def expire(mind):
    Traces(mind.store).expire(time.time() + 1)


def test_mutes_are_listed_shown_and_undone_together(world, cli):
    assert [(e["id"], e["changed"]) for e in cli("mute", "v2", "E2", "e1", "--json").json] == [
        ("e1", True),
        ("e2", True),
    ]
    assert {each["id"] for each in cli("muted", "--json").json} == {"e1", "e2"}
    assert cli("show", "e1", "--json").json["muted"] and "You muted" in cli("show", "e1").out
    assert [item["muted"] for item in cli("why", "--json").json["items"]] == [True, False, True]
    assert "Marked: muted" in cli("why").out and "You muted" in cli("why", "e1").out
    assert "Already muted" in cli("mute", "e1").out
    assert "mute e1, e2" in cli("undo").out and muted(world.mind) == set()
    cli("redo"), cli("unmute", "e2")
    assert muted(world.mind) == {1}
    cli("undo")
    assert muted(world.mind) == {1, 2}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mute", "e1", "b1"], "mind retire b1"),
        (["mute", "e1", "e99"], "no episode e99"),
        (["mute", "v99"], "no event v99"),
        (["unmute", "r1"], "e12 or v12"),
        (["unhelpful", "e2"], "No request of this project sent e2"),
        (["unhelpful", "e2", "r1"], "was not sent in r1"),
        (["unhelpful", "e1", "r9"], "no request r9"),
        (["unhelpful", "e1", "--take-back"], "not marked"),
        (["unhelpful", "--take-back"], "needs an id"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(world, cli, arguments, cause):
    ran = cli(*arguments)
    assert ran.code and cause in ran.err
    assert not muted(world.mind) and not marks(world.mind)


@pytest.mark.parametrize("command", ["mute", "unmute", "unhelpful"])
def test_only_a_person_may(world, cli, monkeypatch, command):
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only a person" in cli(command, "e1").err


def record(world, *steps):
    start = time.time() - 60
    world.mind.capture.record(
        Event(CLIENT, "cut", str(at), start + at, role, words, str(world.folder))
        for at, role, words in steps
    )
    world.settle()
    return [e.number for e in Episodes(world.mind.store).recent(world.project.id, 9)][::-1][2:]


def test_a_mute_and_a_mark_follow_an_episode_that_is_cut_afresh(world, cli):
    [late] = record(world, (20, Role.AGENT, "Looking."), (40, Role.AGENT, "Done."))
    cli("mute", f"e{late}")
    parts = record(world, (10, Role.HUMAN, "paint the shed"), (30, Role.HUMAN, "now the fence"))
    assert len(parts) == 2 and muted(world.mind) == set(parts)
    assert record(world, (20, Role.AGENT, "Looking."), (50, Role.AGENT, "And more.")) == parts
    cli("unmute", f"e{parts[1]}")
    assert muted(world.mind) == {parts[0]}


def test_they_pass_to_the_episode_that_absorbs_theirs(world, cli):
    first, second = record(world, (10, Role.HUMAN, "paint the shed"), (20, Role.HUMAN, "and more"))
    send(world, "paint", [f"e{second}"])
    cli("mute", f"e{second}"), cli("unhelpful", f"e{second}")
    store = world.mind.store
    with store.writing():  # as when a transcript shows that no person typed it
        store.sql.run("UPDATE events SET role = 'agent' WHERE episode_id = ?", (second,))
    assert record(world, (15, Role.AGENT, "Painted.")) == [first]
    assert muted(world.mind) == {first}
    assert Feedback(store).unhelpful([f"e{first}"], world.project.id) == {f"e{first}": ["paint"]}
    cli("undo"), cli("undo")
    assert not muted(world.mind) and cli("unhelpful", "--json").json == []


def test_a_mark_outlives_its_trace_and_is_taken_back(world, cli):
    assert cli("unhelpful", "b1", "--json").json[0]["request"] == "r1"
    cli("unhelpful", "e1", "r1"), cli("unhelpful", "e1")
    assert "did not help in this request" in cli("why", "e1").out
    expire(world.mind)
    assert marks(world.mind) == {"b1": [ACTION], "e1": [ACTION]}
    assert "did not help in r1" in cli("show", "e1").out and ACTION in cli("unhelpful").out
    cli("unhelpful", "e1", "--take-back")
    assert marks(world.mind) == {"b1": [ACTION]}
    cli("undo")
    assert len(marks(world.mind)) == 2


def test_a_mark_holds_in_its_project_and_follows_a_merge(world, cli, tmp_path):
    (tmp_path / "other").mkdir()
    with Mind.open(project=tmp_path / "other") as there:
        other = there.own_project()
    cli("unhelpful", "b1")
    assert marks(world.mind, other) == {}
    assert "--all" in cli("unhelpful", "--project", tmp_path / "other").err
    assert cli("project", "merge", "shop-api", "other").code == 0
    assert marks(world.mind, other) == {"b1": [ACTION]}


def test_a_prompt_that_was_not_recorded_marks_no_action(world, cli):
    rule = world.believe("Use Go").id
    send(world, PRIVATE, [rule])
    ran = cli("unhelpful", rule)
    assert "still sent" in ran.err and cli("unhelpful", "--json").json[0]["action"] == ""


@pytest.mark.parametrize("memory", ["e1", "b1"])
def test_a_mark_goes_with_its_memory_and_blocks_no_undo(world, cli, on_disk, memory):
    cli("mute", "e2"), cli("unhelpful", memory), cli("unhelpful", memory, "--take-back")
    expire(world.mind)
    assert cli("forget", memory, "--yes").code == 0
    assert not on_disk("zanzibar")
    for _ in range(3):
        assert not muted(world.mind) or cli("undo").code == 0
    assert not muted(world.mind)


def test_a_mark_goes_with_the_words_of_its_prompt_however_long(world, cli, on_disk):
    prompt = "Please look at this log. " + "line after line, " * 300 + "said the quokka"
    rule = world.believe("Use Go").id
    world.context(prompt)
    world.work(prompt)
    assert "quokka" in cli("unhelpful", rule, "--json").json[0]["action"]
    assert cli("forget", "e3", "--yes").code == 0
    assert cli("unhelpful", "--json").json == [] and not on_disk("quokka")


def test_they_survive_an_export_and_do_not_hold_up_a_prune(world, cli, tmp_path, monkeypatch):
    send(world, ACTION, ["e2"])
    cli("mute", "e1", "e2"), cli("unhelpful", "e2"), cli("export", tmp_path / "all.jsonl")
    monkeypatch.setenv("MIND_HOME", str(tmp_path / "second"))
    assert cli("import", tmp_path / "all.jsonl").code == 0
    with Mind.open() as restored:
        assert muted(restored) == {1, 2} and marks(restored) == {"e2": [ACTION]}
        Pruning(restored.store, time.time(), None).drop()
        kept = {episode.number for episode in Episodes(restored.store).many([1, 2])}
        assert muted(restored) == kept == {1} and not marks(restored), "a card cites e1"
    assert cli("undo").code == cli("undo").code == 0


@pytest.mark.parametrize("words", [["off"], ["false"], ['"off"'], ["=", "off"]])
def test_episodes_are_turned_off_however_it_is_written(cli, words):
    assert cli("config", "set", "episodes", *words, "--json").json == {"episodes": False}


def test_episodes_are_turned_off_for_one_project(cli, folder, tmp_path):
    cli("config", "set", "episodes", "off", "--project", folder)
    assert cli("config", "get", "episodes").out == "off\n"
    assert cli("config", "get", "episodes", "--project", tmp_path / "user").out == "on\n"


def test_a_bare_word_in_the_file_is_shown_with_its_quotes(cli, home):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text("daemon = false\nepisodes = off  # reviewed only\n")
    assert 'write `episodes = "off"`' in cli("status").err
