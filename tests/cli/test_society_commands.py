import re
from pathlib import Path

import pytest

from tests.reflection.working import QUESTION, hearsay


def strengths(cli, *arguments):
    return {
        each["id"]: each["strength"] for each in cli("society", *arguments, "--json").json["agents"]
    }


def test_check_names_the_file_and_line_and_fails_only_on_an_error(cli, folder):
    assert "No problems" in cli("society", "check").out
    own = folder / ".mind" / "society.yaml"
    own.parent.mkdir()
    own.write_text("agents:\n  - id: mine\n    function: Nothing.\n")
    ran = cli("society", "check")
    assert (ran.code, f"{own}:2: warning: 'mine' can never win" in ran.err) == (0, True)
    own.write_text("agents:\n  - id: recency\n    strenght: 2\n")
    ran = cli("society", "check")
    assert (ran.code, f"{own}:3: error:" in ran.err) == (1, True)
    assert "Using the built-in society" in cli("society").err
    assert "not a file" in cli("society", "check", "missing.yaml").err


def test_the_manuals_example_is_valid(cli, folder):
    manual = (Path(__file__).parents[2] / "docs" / "society.md").read_text()
    (folder / "example.yaml").write_text(re.search(r"```yaml\n(.*?)```", manual, re.S)[1])
    assert cli("society", "check", "example.yaml", "--json").json["problems"] == []


def test_a_concern_is_reflected_applied_and_undone(cli, mind):
    cli("remember", "Every migration needs a down step.")
    hearsay(mind)
    before = cli("context", QUESTION).out
    [reflection] = cli("society", "reflections", "--json").json
    assert f"mind society apply {reflection['id']}" in cli("society", "reflections").out
    assert cli("society", "apply", reflection["id"]).code == 0
    assert cli("context", QUESTION).out != before
    cli("undo")
    assert cli("context", QUESTION).out == before
    assert cli("society", "dismiss", reflection["id"]).code == 0
    assert cli("society", "reflections", "--json").json[0]["state"] == "dismissed"


def test_a_strength_belongs_to_one_project_until_it_is_reset(cli, tmp_path):
    cli("society", "strength", "recency", "9")
    assert strengths(cli)["recency"] == 9
    assert strengths(cli, "show", "--project", tmp_path)["recency"] == 4
    cli("society", "reset")
    assert strengths(cli)["recency"] == 4
    cli("undo")
    assert strengths(cli)["recency"] == 9


def test_a_room_set_by_hand_holds_whatever_the_action(cli):
    cli("remember", "Use pnpm.")
    for room, expected in (("reviewing", "reviewing"), ("auto", "debugging")):
        cli("society", "room", room)
        cli("context", "fix the bug")
        assert cli("society", "rounds", "--json").json["room"] == expected
    assert "convention 3" in cli("society", "rounds").out


def test_k_lines_are_written_listed_and_removed(cli):
    fact = cli("remember", "Use pnpm.", "--json").json["id"]
    written = cli("society", "kline", "add", "tox -e", fact, "--command", "--json").json
    assert (written["form"], written["memories"]) == ("command", {fact: 1})
    assert cli("society", "kline", "list", "--json").json == [written]
    cli("society", "kline", "remove", written["id"])
    assert "No K-lines" in cli("society", "kline", "list").out


def test_the_debate_is_printed_as_text_or_as_a_prompt(cli):
    id = cli("propose", "[/bold] causes the race", "--json").json["id"]
    out = cli("society", "debate", id).out
    assert all(word in out for word in ("[/bold]", "sceptic", "idealist", "prosecutor", "Advice:"))
    printed = cli("society", "debate", id, "--prompt").out
    assert printed.strip() == cli("society", "debate", id, "--json").json["prompt"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (("strength", "recency", "40"), "from 0 to 14"),
        (("strength", "recency", "nan"), "from 0 to 14"),
        (("strength", "recenzy", "4"), "Did you mean 'recency'"),
        (("room", "attic"), "no room"),
        (("cap", "5"), "from 10%"),
        (("apply", "f9"), "no reflection"),
        (("rounds",), "No competition"),
        (("reset",), "nothing to reset"),
    ],
)
def test_a_bad_request_names_its_cause(cli, arguments, says):
    ran = cli("society", *arguments)
    assert (ran.code, says in ran.err) == (1, True), ran.err


def test_a_clients_shell_cannot_steer(cli, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    assert cli("society", "strength", "convention", "0").code == 1
    assert strengths(cli)["convention"] == 3
