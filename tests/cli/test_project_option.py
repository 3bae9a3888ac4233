from pathlib import Path

import pytest


@pytest.mark.parametrize("remote", [None, "https://git.example.com/team/app"])
def test_a_pause_follows_its_project(cli, make_repo, remote):
    repo = make_repo("app", remote)
    cli("pause", "--project", repo)
    moved = repo.rename(repo.with_name("moved"))
    with (moved / ".git/config").open("w") as file:
        file.write('[remote "origin"]\nurl = https://elsewhere.example.com/team/app\n')
    assert cli("config", "get", "capture", "--project", moved, "--json").json is False
    assert "Still paused by itself: app" in cli("resume", "--global").out
    cli("config", "unset", "capture", "--project", moved)
    assert cli("pause", "--inject", "--project", moved, "--json").json["capture"] is True


def test_a_mistyped_folder_is_pointed_out(cli):
    assert "no folder /no/such" in cli("remember", "Use tabs", "--project", "/no/such").err
    assert cli("list", "--project", "/no/such").err == ""


@pytest.mark.parametrize("typed", ["src/db", "{repo}/src/db", "db", "./db/", "../src/db"])
def test_a_path_is_kept_relative_to_the_project(cli, make_repo, monkeypatch, typed):
    repo = make_repo("app", files={"src/db/a.sql": ""})
    monkeypatch.chdir(repo / "src")
    made = cli("remember", "Name your columns", "--path", typed.format(repo=repo), "--json").json
    assert [Path(path) for path in made["paths"]] == [Path("src/db")]


@pytest.mark.parametrize("typed", ["/etc/hosts", "../elsewhere/**"])
def test_a_path_outside_the_project_is_refused(cli, typed):
    assert "outside the project" in cli("remember", "Use tabs", "--path", typed).err


def test_one_pause_is_not_reported_as_several(cli, make_repo):
    repo = make_repo("app", "https://example.com/team/app")
    cli("pause", "--capture", "--project", repo)
    details = [each["detail"] for each in cli("doctor", "--json").json["findings"]]
    assert f"Paused: capture in {repo}." in details
