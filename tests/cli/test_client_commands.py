import json
from pathlib import Path

import pytest

from mind_tui import config

KEY = "sk-ant-api03-" + "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0Lm" * 2


@pytest.fixture(autouse=True)
def no_client_on_the_path(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))


def client_line(cli, name):
    return next(c for c in cli("doctor", "--json").json["clients"] if c["client"] == name)


def test_connect_finds_installed_clients_and_shows_the_notice_the_change_and_the_trust_step(cli):
    assert "Found none" in cli("connect", "--yes").err
    (Path.home() / ".codex").mkdir()
    (Path.home() / ".gemini").mkdir()
    (Path.home() / ".gemini/settings.json").write_text(json.dumps({"key": KEY}, indent=2))
    out = cli("connect", "--yes").out
    assert out.index("model provider") < out.index("+++ ") < out.index("/hooks and trust")
    assert "Claude" not in out and KEY not in out
    assert KEY in (Path.home() / ".gemini/settings.json").read_text()
    assert "already connected" in cli("connect", "codex", "--yes").out


def test_nothing_changes_without_agreement(cli):
    assert "--yes" in cli("connect", "cursor").err
    assert cli("connect", "cursor", "--dry-run", "--json").json["clients"][0]["changed"] is False
    assert "choose from" in cli("connect", "emacs", "--yes").err
    assert list(Path.home().iterdir()) == []


def test_one_clients_broken_settings_do_not_hold_up_another(cli):
    (Path.home() / ".claude").mkdir()
    (Path.home() / ".claude/settings.json").write_text("{ // mine\n}")
    ran = cli("connect", "claude-code", "cursor", "--yes")
    assert ran.code == 1 and "comment" in ran.err
    assert client_line(cli, "cursor")["connected"]


def test_the_doctor_tells_why_a_connected_client_is_silent(cli):
    cli("connect", "claude-code", "codex", "--yes")
    assert client_line(cli, "claude-code")["problem"] is None
    assert (client_line(cli, "codex")["trusted"], cli("doctor").code) == (False, 0)
    assert "/hooks" in client_line(cli, "codex")["remedy"]

    path = Path.home() / ".claude/settings.json"
    connected = path.read_text()
    path.write_text(json.dumps({**json.loads(connected), "disableAllHooks": True}))
    assert "disableAllHooks" in client_line(cli, "claude-code")["problem"]
    path.write_text(connected.replace("/mind-hook", "/moved/mind-hook"))
    assert "is gone" in client_line(cli, "claude-code")["problem"]
    cli("connect", "claude-code", "--yes")
    assert path.read_text() == connected
    cli("disconnect", "--yes")
    assert not client_line(cli, "claude-code")["connected"]


def test_the_doctor_fails_on_a_config_that_stops_hooks(cli, home):
    home.mkdir()
    (home / "config.toml").write_text("captur = false\n")
    ran = cli("doctor")
    assert ran.code == 1 and "Did you mean `capture`" in ran.err
    assert ran.out.count("Switched off") == 2, "MIND_DAEMON and MIND_SEMANTIC still hold"


def test_pauses_of_one_project_and_of_all_compose(cli, home, folder, tmp_path):
    def capturing():
        settings = config.load(home)
        return [settings.for_path(str(path)).capture for path in (folder, tmp_path / "user")]

    assert cli("pause", "--inject", "--json").json == {
        "project": str(folder),
        "capture": True,
        "inject": False,
    }
    for command, expected in [
        (["pause"], [False, True]),
        (["pause", "--global"], [False, False]),
        (["resume"], [True, False]),
        (["pause", "--global"], [False, False]),
        (["resume", "--global"], [True, True]),
    ]:
        assert (cli(*command).code, capturing()) == (0, expected)


def test_resume_clears_a_pause_written_under_the_projects_name(cli, home, project):
    (home / "config.toml").write_text(f'[projects."{project.name}"]\ncapture = "off"\n')
    assert cli("resume", "--json").json["capture"] is True


def test_a_client_may_pause_but_not_resume(cli, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    assert cli("pause").code == 0
    assert "Only a person" in cli("resume").err


def test_the_doctor_names_an_unfit_sqlite_and_absent_model_libraries(cli, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr("mind_tui.embedding.runtimes.find_spec", lambda name: None)
    monkeypatch.delenv("MIND_SEMANTIC")
    ran = cli("doctor")
    assert ran.code == 1 and "needs SQLite" in ran.out and "its libraries" in ran.out
