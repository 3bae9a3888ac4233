import json
import os
import time
import tomllib
from datetime import UTC, date, datetime, timedelta

import pytest

from mind_tui import Mind
from mind_tui.domain.durations import DAY
from mind_tui.domain.items import HUMAN, Kind, Status
from mind_tui.domain.review import Proposal
from mind_tui.store.models.items import ItemRow

FREEZE = "Do not merge any PR before next Monday."
LASTING = "Deploy from the release branch."


def day(offset):
    return (date.today() + timedelta(offset)).isoformat()


@pytest.fixture
def said(mind, project):
    def remember(text, days_ago=0, scope=project.id, **more):
        proposal = Proposal(text, scope, Kind.DIRECTIVE, **more)
        return mind.beliefs.verdicts.remember(proposal, HUMAN, now=time.time() - days_ago * DAY)

    return remember


def note(folder, text, days_old):
    path = folder.parent / "projects" / "shop" / "memory" / "state.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\nname: state\ntype: project\n---\n{text}\n")
    os.utime(path, (time.time() - days_old * DAY,) * 2)
    return path


def test_relative_words_are_sent_with_their_day_and_their_end(cli):
    item = cli("remember", "For the next two days, ask before pushing.", "--json").json
    assert item["until"] == day(2)
    assert f"said {day(0)}, until {day(2)}]" in cli("context", "push").out
    assert f"until {day(2)}" in cli("show", item["id"]).out
    assert f"until {day(2)}" in cli("list").out


def test_an_old_prompt_is_dated_from_its_event_and_cannot_be_accepted_as_fresh(cli, folder):
    then = datetime.fromtimestamp(time.time() - 60 * DAY, UTC).isoformat()
    log = folder / "log.jsonl"
    log.write_text(
        json.dumps({"id": "1", "session": "s", "time": then, "role": "human", "text": FREEZE})
    )
    cli("import", log, "--project", folder)
    accepted = cli("accept", "b1")
    assert "b1 is not sent" in accepted.err
    assert f"said {day(-60)}" in cli("show", "b1").out
    assert FREEZE not in cli("context", "merge the PR").out
    assert [each["flags"] for each in cli("list", "is:candidate", "--json").json] == [["ended"]]

    cli("accept", "b1", "--until", "3d")
    assert f"said {day(-60)}, until {day(3)}] {FREEZE}" in cli("context", "merge").out
    cli("undo")
    assert cli("show", "b1", "--json").json["flags"] == ["ended"]


def test_what_has_ended_is_withheld_at_once_and_back_in_review_for_the_next_reader(cli, mind, said):
    item = said(FREEZE, days_ago=20)
    assert item.status is Status.ACCEPTED
    assert mind.context("merge the PR").text == ""
    assert cli("status", "--json").json["to_review"] == 1
    assert cli("journal", "--json").json[0]["action"] == "lapse"
    assert [each["id"] for each in cli("list", "is:ended", "--json").json] == [item.id]


@pytest.mark.parametrize(
    ("change", "label"),
    [
        (("--until", "2d"), f"said {day(-20)}, until {day(2)}]"),
        (("--until", "never"), f"said {day(-20)}]"),
        (("Do not merge any PR without a review.",), "[b1 directive]"),
    ],
)
def test_a_lapsed_belief_is_renewed_by_an_edit(cli, said, change, label):
    said(FREEZE, days_ago=20)
    assert cli("edit", "b1", *change, "--json").json["status"] == "accepted"
    assert label in cli("context", "merge").out
    cli("undo")
    assert cli("context", "merge").out == ""


def test_mending_a_typo_does_not_move_the_end(cli, said):
    before = said("Do not mrege any PR before next Monday.", days_ago=20)
    assert cli("edit", "b1", FREEZE, "--json").json["flags"] == ["ended"]
    assert cli("edit", "b1", "Do not merge today.", "--json").json["until"] == day(0)
    assert before.ends_at < time.time()


def test_an_end_is_set_changed_and_cleared_and_each_is_undone(cli):
    cli("remember", LASTING, "--until", day(5))
    cli("edit", "b1", "Deploy from the stable branch.")
    cli("edit", "b1", "--until", day(9))
    cli("edit", "b1", "--until", "never")
    seen = []
    for _ in range(3):
        seen.append(cli("show", "b1", "--json").json["until"])
        cli("undo")
    assert seen == [None, day(9), day(5)]


@pytest.mark.parametrize("until", ["soonish", day(-1)])
def test_a_bad_end_stores_nothing(cli, until):
    ran = cli("remember", LASTING, "--until", until)
    assert ran.code != 0
    assert until in ran.err
    assert cli("list", "--json").json == []


def test_the_same_words_said_again_are_of_the_new_day(cli, said):
    said("Do not deploy today.", days_ago=9)
    again = cli("remember", "Do not deploy today.", "--json").json
    assert (again["id"], again["status"], again["until"]) == ("b1", "accepted", day(0))


def test_a_rule_for_one_day_is_no_repeat_of_a_lasting_one(said):
    lasting = said("Do not run the slow integration tests on the staging database.")
    brief = said("Do not run the slow integration tests on the staging database today.")
    assert brief.id != lasting.id


def test_a_global_rule_returns_when_its_override_ends(mind, said):
    general = said("Deploy from main.", days_ago=30, scope=None)
    said(LASTING, days_ago=9, supersedes=(general.id,), ends_at=time.time() - DAY)
    assert "Deploy from main." in mind.context("deploy").text


def test_an_ended_card_replaces_nothing_and_is_skipped_in_bulk(cli, mind, project, said):
    old = said(LASTING)
    late = Proposal(FREEZE, project.id, supersedes=(old.id,))
    mind.beliefs.proposals.propose(late, HUMAN, now=time.time() - 20 * DAY)
    assert "held only until" in cli("accept", "b1", "b2").err
    cli("accept", "b2")
    assert mind.beliefs.get(old.id).status is Status.ACCEPTED


def test_beliefs_of_an_earlier_format_are_dated(cli, mind, said):
    said(FREEZE, days_ago=20), said("Finish the importer by end of sprint.", days_ago=3)
    ItemRow.update(said_at=None, ends_at=None, undated=True).execute(mind.store.db)
    by_a_hook = mind.context("merge").text
    assert FREEZE not in by_a_hook
    assert f"said {day(-3)}]" in by_a_hook
    assert [each["id"] for each in cli("list", "is:candidate", "--json").json] == ["b1"]


def test_a_note_has_its_files_date(cli, folder):
    cli("import", note(folder, "PR 88 is waiting for review.", 40), "--project", folder)
    card = cli("show", "b1", "--json").json
    for moment in (card["created_at"], card["provenance"]["supporting"][0]["time"]):
        assert datetime.fromisoformat(moment).timestamp() < time.time() - 39 * DAY
    assert cli("list", "age:>1d", "--json").json == []
    assert f"as of {day(-40)}" in cli("accept", "b1", "--anyway", "I know").err
    assert "PR 88" not in cli("context", "is PR 88 waiting for review?").out
    cli("consolidate")
    assert cli("status", "--json").json["to_review"] == 1


def test_a_card_that_is_younger_than_its_file_is_dated_back(cli, folder):
    for age in (0, 40):
        cli("import", note(folder, "Do not deploy the API today.", age), "--project", folder)
    assert cli("show", "b1", "--json").json["until"] == day(-40)


def test_dates_survive_an_export(cli, tmp_path, monkeypatch):
    before = cli("remember", FREEZE, "--until", "9d", "--json").json
    cli("export", tmp_path / "all.jsonl")
    monkeypatch.setenv("MIND_HOME", str(tmp_path / "restored"))
    cli("import", tmp_path / "all.jsonl")
    after = cli("show", "b1", "--json").json
    assert (after["said_at"], after["until"]) == (before["said_at"], day(9))


def test_dates_travel_in_the_team_file_and_so_does_a_renewal(cli, said, tmp_path, monkeypatch):
    team, ours = tmp_path / "team.toml", os.environ["MIND_HOME"]

    def shared():
        cli("export", "--team", team)
        monkeypatch.setenv("MIND_HOME", str(tmp_path / "theirs"))
        cli("import", team)
        with Mind.open() as theirs:
            found = {item.text: item for item in theirs.beliefs.find("", theirs.project())}
        monkeypatch.setenv("MIND_HOME", ours)
        return found

    said(FREEZE, days_ago=20)
    cli("edit", "b1", "--until", "never")
    cli("remember", LASTING, "--until", "3d")
    first = shared()
    assert tomllib.loads(team.read_text())["mind_team"] == 1
    assert date.fromtimestamp(first[FREEZE].said_at).isoformat() == day(-20)
    assert first[FREEZE].ends_at is None
    cli("edit", "b2", "--until", "10d")
    assert round((shared()[LASTING].ends_at - first[LASTING].ends_at) / DAY) == 7
