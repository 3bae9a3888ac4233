import json

import pytest

RULE = "Never force-push a shared branch."


@pytest.fixture
def history(cli, folder, tmp_path):
    """history(session=[step...]): "$ line" is a command, "> words" the person, else the client."""

    def record(cwd=folder, **sessions):
        lines = []
        for session, steps in sessions.items():
            for at, step in enumerate(steps):
                role = {"$": "tool", ">": "human"}.get(step[0], "agent")
                line = {"id": f"{at}", "session": session, "role": role, "cwd": str(cwd)}
                line |= {"time": f"2026-03-02T10:{at:02}:00Z", "text": step.lstrip("> ")}
                ran = {"command": step[2:], "exit_code": 0, "text": ""}
                lines.append(json.dumps(line | ran if role == "tool" else line))
        (log := tmp_path / f"{min(sessions)}.jsonl").write_text("\n".join(lines))
        assert cli("import", log).code == 0

    return record


def test_a_guard_is_replayed_before_it_is_armed(cli, history, make_repo):
    cli("remember", RULE)
    history(
        a=["> Ship it", "$ git push --force", "$ git status", "Pushed.", "> No, don't force it!"],
        b=["> Ship it", "$ git push --force", "$ make && git push --force", "> Thanks."],
        c=["> Write docs", "$ echo 'git push --force'", "$ git push"],
    )
    history(make_repo("other"), d=["> Ship it", "$ git push --force"])

    asked = cli("guard", "add", "b1", "--command", "git push*--force*")
    assert "Would have stopped 3 commands in 2 sessions. You went on to correct 1." in asked.err
    assert asked.code and cli("guard", "try", "b1", "--json").json["fired"] == 0

    cli("guard", "add", "b1", "--command", "git push*--force*", "--yes")
    cli("guard", "add", "b1", "--command", "*--force*", "--yes")
    tried = cli("guard", "try", "b1", "--json").json
    assert (tried["fired"], tried["sessions"]) == (3, 2)
    (corrected,) = (action for action in tried["actions"] if action["correction"])
    assert corrected["correction"] == "No, don't force it!"
    assert "git push --force" in cli("show", corrected["event"]).out


def test_edits_and_finishes_are_replayed_too(cli, history):
    cli("remember", RULE)
    history(
        a=["> Fix it", "$ sed -i s/a/b/ gen/a.go", "Fixed.", "> Did you run the tests?", "No."],
        b=["> Fix it", "$ sed -i s/a/b/ b.go", "$ make test", "Fixed."],
        c=["> Fix it", "$ sed -i s/a/b/ c.go", "> Stop, wrong file."],
    )
    edits = cli("guard", "try", "b1", "--path", "gen", "--json").json
    assert [action["action"] for action in edits["actions"]] == ["gen/a.go"]
    finishes = cli("guard", "try", "b1", "--before-finish", "make test", "--json").json
    assert [action["correction"] for action in finishes["actions"]] == ["Did you run the tests?"]
    assert cli("guard", "list", "--json").json == []


def test_a_client_tries_a_global_belief_on_its_own_project_alone(
    cli, history, make_repo, monkeypatch
):
    cli("remember", RULE, "--global")
    history(a=["> Ship it", "$ git push"])
    history(make_repo("other"), b=["> Ship it", "$ git push"])
    trial = ("guard", "try", "b1", "--command", "git push", "--json")
    assert cli(*trial).json["fired"] == 2
    monkeypatch.setenv("CLAUDECODE", "1")
    assert cli(*trial).json["fired"] == 1


def test_what_cannot_be_armed_is_refused_with_the_cause(cli, folder):
    cli("propose", RULE)
    assert "only what is accepted" in cli("guard", "add", "b1", "--command", "x", "--yes").err
    cli("accept", "b1")
    assert "only one of" in cli("guard", "add", "b1", "--command", "x", "--path", "y").err
    assert "outside the project" in cli("guard", "add", "b1", "--path", "../x", "--yes").err
    assert "no guard g9" in cli("guard", "remove", "g9").err
    added = cli("guard", "add", "b1", "--path", folder / "gen/**", "--yes", "--json").json
    assert added["pattern"] == "gen/**"


def test_forgetting_a_belief_takes_its_guards(cli, on_disk):
    cli("remember", RULE)
    cli("guard", "add", "b1", "--command", "zebracorn deploy", "--yes")
    assert cli("forget", "b1", "--yes").code == 0
    assert on_disk("zebracorn") == []
