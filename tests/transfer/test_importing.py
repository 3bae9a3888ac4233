import json
import os

import pytest

from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.projects import Projects
from mind_tui.transfer.importing.importer import READING, discover, import_paths
from tests.clients import transcripts as made


@pytest.fixture
def usual(tmp_path):
    user = tmp_path / "user"
    made.write(user / ".claude/projects/-gone-shop/one.jsonl", made.claude_session())
    made.write(user / ".claude/projects/-gone-shop/one/subagents/agent-1.meta.json", [{}])
    made.write(user / ".codex/archived_sessions/rollout-1.jsonl", made.codex_session())
    made.write(user / ".cursor/projects/gone-shop/agent-transcripts/a.jsonl", made.cursor_session())
    made.write(user / ".gemini/tmp/shop/chats/session-1.jsonl", made.gemini_session())
    (user / ".gemini/tmp/shop/.project_root").write_text(made.CWD)


@pytest.fixture
def log(tmp_path):
    lines = [made.log_line(1, "human", "Never push to main."), made.log_line(2, "agent", "Noted.")]
    return made.write(tmp_path / "log.jsonl", lines)


def test_with_no_path_the_clients_usual_folders_are_read_once(cli, mind, usual):
    found = {each.name: each.sessions for each in discover()}
    assert found == {"Claude Code": 1, "Codex": 1, "Cursor": 1, "Gemini CLI": 1}
    first, second = cli("import", "--json").json, cli("import", "--json").json
    assert (first["events"], first["passed_over"]) == (19, [])
    assert (second["events"], second["unchanged"]) == (0, 4)
    assert [project.name for project in Projects(mind.store).all()] == ["shop"]
    bases = sorted(episode.basis for episode in Episodes(mind.store).page(None, 0, 9))
    assert bases == ["observed", "observed", "observed", "self-reported"]


def test_an_empty_machine_is_told_what_to_do(cli):
    ran = cli("import")
    assert (ran.code, "mind import PATH" in ran.out) == (0, True)


def test_new_candidates_are_counted_once(cli, log):
    first = cli("import", log, "--json").json
    os.utime(log, (1, 1))
    second = cli("import", log, "--json").json
    assert [(run["events"], run["candidates"]) for run in (first, second)] == [(2, 1), (0, 0)]


def test_a_torn_last_line_is_counted_and_read_once_it_is_whole(mind, tmp_path):
    path = made.write(tmp_path / "one.jsonl", [{"type": "novel"}, *made.claude_session()])
    whole = path.read_bytes()
    path.write_bytes(whole[:-20])
    torn = import_paths(mind, [path])
    path.write_bytes(whole)
    assert (torn.events, torn.skipped, import_paths(mind, [path]).events) == (4, 2, 1)
    assert [(e.number, e.report) for e in Episodes(mind.store).page(None, 0, 9)] == [(1, "Fixed.")]


def test_files_of_other_kinds_are_named_and_the_rest_go_on(cli, tmp_path):
    folder = tmp_path / "mixed"
    message = {"role": "user", "content": "Always use yarn"}
    made.write(folder / "session.jsonl", made.claude_session())
    made.write(folder / "hooks.jsonl", [{"hook_event_name": "Stop", "session_id": "a"}])
    made.write(folder / "stdout.jsonl", [{"type": "user", "session_id": "a", "message": message}])
    (folder / "settings.json").write_text(json.dumps({"hooks": {}}, indent=2))
    (folder / "photo.png").write_bytes(bytes(range(256)))
    (folder / "empty.jsonl").touch()
    ran = cli("import", folder, "--json")
    reasons = {os.path.basename(f["path"]): f["reason"] for f in ran.json["passed_over"]}
    assert (ran.json["events"], len(reasons)) == (5, 4)
    assert "hook payloads" in reasons["hooks.jsonl"]
    assert "command-line output" in reasons["stdout.jsonl"]
    assert "photo.png" in ran.err
    assert "empty.jsonl: the file is empty" in ran.err
    assert cli("import", folder / "photo.png").code == 1


def test_a_missing_file_or_a_pipe_fails_after_the_rest_is_in(cli, mind, log, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    ran = cli("import", tmp_path / "missing.jsonl", tmp_path / "pipe", log)
    assert (ran.code, Events(mind.store).count()) == (1, 2)
    assert "missing.jsonl: No such file" in ran.err
    assert "not a regular file" in ran.err


def test_a_log_with_a_wrong_field_is_told_which(cli, tmp_path):
    path = made.write(tmp_path / "log.jsonl", [made.log_line(1, "human", "Hi", time="3/2/26")])
    ran = cli("import", path)
    assert (ran.code, "line 1: `time` is not ISO 8601" in ran.err) == (1, True)


def test_with_a_project_everything_goes_there(cli, mind, usual, make_repo):
    cli("import", "--project", make_repo("blog"))
    assert [project.name for project in Projects(mind.store).all()] == ["blog"]
    assert Events(mind.store).count() == 19


def test_an_event_with_no_folder_goes_to_the_present_project(mind, project, tmp_path):
    import_paths(mind, [made.write(tmp_path / "l", [made.log_line(1, "human", "Hi", cwd=None)])])
    assert Events(mind.store).find(1).project_id == project.id


def test_a_stopped_import_keeps_whole_episodes_and_the_next_finishes_it(mind, tmp_path):
    lines = [made.log_line(n, "tool", "x" * 50) for n in range(2000)]
    path, seen = made.write(tmp_path / "log.jsonl", lines), []

    def stop_half_way(progress):
        if progress.done > progress.total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_paths(mind, [path], progress=stop_half_way)
    kept = Events(mind.store).where()
    assert kept
    assert all(event.episode_id for event in kept)
    report = import_paths(mind, [path], progress=seen.append, consolidate=False)
    assert report.events == 2000 - len(kept)
    assert (seen[-1].stage, seen[-1].done) == (READING, path.stat().st_size)
