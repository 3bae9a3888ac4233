from pathlib import Path

import pytest

from mind_tui.demo.stage import staged
from mind_tui.transfer import team_export

FILE = Path(".mind/team.toml")
RULE = "Release on Mondays"


@pytest.fixture
def shared(cli, elsewhere):
    """Homes a and b both hold RULE as b1; a wrote it, and b's is the current home."""
    elsewhere("a")
    cli("remember", RULE, "--kind", "directive")
    cli("export", "--team")
    elsewhere("b")
    cli("import", FILE)
    cli("accept", "b1")


def test_a_team_file_is_stable_public_and_only_proposes(cli, folder, elsewhere):
    cli(
        "remember",
        f"Keep settings in {folder}/conf and never in /home/dev/conf",
        "--kind",
        "directive",
    )
    cli("remember", "Always answer in French", "--global")
    cli("check", "add", "b1", "--command", "touch ran", "--yes")
    Path("ran").unlink(missing_ok=True)
    cli("export", "--team")
    written = Path(".mind/team.toml").read_text()
    cli("evidence", "add", "b1", "Said again today")
    cli("export", "--team")
    assert Path(".mind/team.toml").read_text() == written
    assert not any(private in written for private in (str(folder), "/home/dev", "French", "touch"))
    assert cli("import", ".mind/team.toml", "--json").json["candidates"] == 0

    elsewhere("teammate")
    assert cli("import", ".mind/team.toml", "--json").json["candidates"] == 1
    card = cli("show", "b1", "--json").json
    assert (card["status"], card["provenance"]["proposed_by"]) == ("candidate", "team")
    assert "proposed by a person" in card["provenance"]["supporting"][0]["quote"]
    assert not Path("ran").exists()
    for verdict in ("reject", "accept"):
        cli(verdict, "b1")
        cli("export", "--team")
        assert Path(".mind/team.toml").read_text() == written


def test_a_teammates_change_arrives_as_a_replacement(cli, elsewhere):
    elsewhere("a")
    cli("remember", "Release on Mondays", "--kind", "directive")
    cli("export", "--team")
    elsewhere("b")
    cli("import", ".mind/team.toml")
    cli("accept", "b1")
    elsewhere("a")
    cli("edit", "b1", "Ship whenever the build is green")
    cli("export", "--team")
    elsewhere("b")
    cli("import", ".mind/team.toml")
    assert cli("show", "b2", "--json").json["provenance"]["supersedes"] == ["b1"]
    cli("accept", "b2")
    cli("retire", "b2")
    assert cli("export", "--team", "--json").json["entries"] == 0


def test_a_skill_travels_as_an_untried_candidate(cli, tmp_path):
    with staged() as demo:
        team_export.write(demo, demo.project(), tmp_path / "team.toml")
        (active,) = demo.beliefs.find("is:skill is:accepted", demo.project())
    cli("import", tmp_path / "team.toml")
    (skill,) = cli("list", "is:skill", "--json").json
    assert (skill["text"], skill["status"]) == (active.text, "candidate")
    assert cli("skill", "activate", skill["id"], "--anyway", "they tried it").code == 1


def test_an_export_does_not_revert_a_teammates_edit(cli, elsewhere, shared):
    cli("edit", "b1", "Release on Tuesdays")
    cli("export", "--team")
    elsewhere("a")
    assert "a teammate has changed it: b1" in cli("export", "--team").err
    assert "Tuesdays" in FILE.read_text()
    assert RULE not in FILE.read_text()


def test_what_a_teammate_removed_stays_out_until_they_restore_it(cli, elsewhere, shared):
    cli("retire", "b1")
    cli("export", "--team")
    elsewhere("a")
    assert "a teammate has removed it: b1" in cli("export", "--team").err
    assert RULE not in FILE.read_text()
    ran = cli("import", FILE)
    assert "removed by a teammate: b1" in ran.out + ran.err
    elsewhere("b")
    cli("restore", "b1")
    cli("export", "--team")
    assert RULE in FILE.read_text()
    assert "removed" not in FILE.read_text()


def test_a_forgotten_belief_leaves_the_file(cli, elsewhere, shared):
    for home in ("b", "a"):
        elsewhere(home)
        before = FILE.read_text()
        cli("forget", "b1", "--yes")
        cli("export", "--team")
        assert RULE not in FILE.read_text()
        FILE.write_text(before)


def test_a_rule_that_two_people_hold_is_written_once(cli, elsewhere, shared):
    elsewhere("c")
    cli("remember", RULE, "--kind", "directive")
    assert cli("export", "--team", "--json").json["entries"] == 1


def test_a_changed_scope_is_proposed(cli, elsewhere, shared):
    elsewhere("a")
    cli("edit", "b1", "--path", "api/**")
    cli("export", "--team")
    elsewhere("b")
    cli("import", FILE)
    card = cli("show", "b2", "--json").json
    assert card["provenance"]["supersedes"] == ["b1"]


def test_a_containers_home_is_not_a_private_path(cli):
    cli("remember", "Mount the cache at /home/node/.npm and /root/.cache", "--kind", "directive")
    cli("export", "--team")
    assert "/home/node/.npm and /root/.cache" in FILE.read_text()


def test_a_kind_is_read_in_any_case(cli, elsewhere, shared):
    FILE.write_text(FILE.read_text().replace('"directive"', '"Directive "'))
    elsewhere("c")
    assert cli("import", FILE, "--json").json["candidates"] == 1
