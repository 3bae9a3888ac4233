import json
import time
from pathlib import Path

import pytest

from mind_tui import Mind
from mind_tui.domain.items import Actor
from mind_tui.domain.review import Proposal
from mind_tui.language.erasure import Erasure

RULE = (
    'Always deploy "Zanzibarquux" through the gateway of Ørestad, and never on a Friday afternoon'
)
WORD = "anzibarquux"


def write_log(name="log.jsonl", session="s", year=2026):
    said = [
        ("human", f"Fix the login page. {RULE}."),
        ("tool", "3 passed"),
        (
            "agent",
            f"Noted: {RULE.upper()}! The login page is fixed. "
            "No Friday afternoon deploys of Zanzibarquux by the gateway.",
        ),
    ]
    lines = [
        {
            "id": str(n),
            "session": session,
            "time": f"{year}-01-05T09:00:0{n}Z",
            "role": role,
            "text": text,
        }
        | ({"command": "pytest", "exit_code": 0} if role == "tool" else {})
        for n, (role, text) in enumerate(said)
    ]
    Path(name).write_text("\n".join(map(json.dumps, lines)))
    return name


@pytest.fixture
def used(cli):
    """A belief that has been said, accepted, edited, sent, traced and backed up."""
    cli("import", write_log())
    (item,) = cli("list", "Zanzibarquux", "--json").json
    cli("accept", item["id"], "--anyway", "Zanzibarquux matters")
    cli("edit", item["id"], f"{RULE} or evening")
    cli("remember", "Sign every commit")
    assert WORD in cli("context", "fix the login page").out
    cli("consolidate")
    cli("backup")
    return item["id"]


def test_what_is_forgotten_is_absent_from_every_byte(cli, used, on_disk):
    with Mind.open() as reader:  # keeps the log alive, as the daemon would
        reader.search("login")
        assert cli("forget", used, "--yes").code == 0
        assert on_disk(WORD) == on_disk(WORD.upper()) == []
    assert "Fix the login page" in cli("search", "login page").out
    assert "Sign every commit" in cli("context", "commit").out


def test_neither_an_import_nor_an_undo_brings_it_back(cli, used, on_disk):
    cli("forget", used, "--yes")
    assert cli("import", write_log("again.jsonl"), "--json").json["events"] == 0
    while cli("undo").code == 0:
        pass
    assert on_disk(WORD) == []
    assert cli("show", used).code == 1


def test_an_older_session_cannot_bring_it_back_but_saying_it_anew_does(cli, used):
    cli("forget", used, "--yes")
    cli("import", write_log("old.jsonl", "old", 2020))
    assert cli("list", "Zanzibarquux", "--json").json == []
    assert "never on a Friday" not in cli("context", "fix the login page on Friday").out
    anew = {"id": "1", "session": "new", "time": time.time(), "role": "human", "text": RULE}
    Path("new.jsonl").write_text(json.dumps(anew))
    assert cli("import", "new.jsonl", "--json").json["candidates"] == 1


def test_a_client_cannot_propose_it_again_but_the_person_can(cli, used, monkeypatch):
    cli("forget", used, "--yes")
    monkeypatch.setenv("MIND_ACTOR", "codex")
    assert "forget" in cli("propose", RULE).err
    monkeypatch.delenv("MIND_ACTOR")
    assert cli("remember", RULE).code == 0


def test_it_takes_a_person_and_a_confirmation(cli, used, monkeypatch):
    assert "--yes" in cli("forget", used).err
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only a person" in cli("forget", used, "--yes").err
    assert cli("show", used).code == 0


def test_another_belief_with_the_same_words_is_named_and_spared(cli, tmp_path):
    cli("remember", "Sign every commit")
    cli("remember", "Sign every commit", "--project", tmp_path / "other")
    assert cli("forget", "b1", "--yes", "--json").json["also_in"] == ["b2"]
    assert cli("show", "b2", "--json").json["text"] == "Sign every commit"


def test_a_short_text_is_not_erased_from_other_talk_nor_barred_from_other_projects(cli, tmp_path):
    talk = {"id": "1", "session": "s", "time": "2020-01-01", "role": "human", "text": "use go vet"}
    Path("log.jsonl").write_text(json.dumps(talk))
    cli("remember", "Use Go")
    cli("import", "log.jsonl", "--project", tmp_path / "other")
    cli("forget", "b1", "--yes")
    assert cli("show", "v1", "--json").json["text"] == "use go vet"
    with Mind.open(project=tmp_path / "other") as other:
        assert other.beliefs.proposals.propose(
            Proposal("Use Go", other.project().id), Actor("codex")
        ).is_new


def test_an_episode_goes_with_its_events(cli, on_disk):
    cli("import", write_log())
    cli("forget", "b1", "--yes")
    assert cli("forget", "e1", "--yes").code == 0
    cli("import", write_log("again.jsonl"))
    assert cli("status", "--json").json["events"] == 0
    assert on_disk("login page") == []


@pytest.mark.parametrize(
    ("forgotten", "text", "left"),
    [
        ("Go", "A good go, ago.", "A good ··, ago."),
        ("Use tabs here.", "so USE\n tabs here!", "so [forgotten]   !"),
        (
            "Never deploy on a Friday afternoon",
            "b1: Never deploy on a Friday af…",
            "b1: [forgotten]                …",
        ),
    ],
)
def test_words_are_erased_however_they_were_written(forgotten, text, left):
    assert Erasure([forgotten]).apply(text) == left
