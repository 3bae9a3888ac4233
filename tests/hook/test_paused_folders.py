"""A pause on a folder covers what lies below it, on every way in."""

import json
import re
import subprocess
import time

import pytest

from mind_tui import config
from mind_tui.admin.health import glance
from mind_tui.capture.spool import Spool, SpoolEntry
from mind_tui.domain.work import Event, Role
from mind_tui.hook.standalone import Standalone
from mind_tui.learning.extractor.calls import unpaused
from mind_tui.store.dialogue import Dialogue
from mind_tui.store.projects import Projects


@pytest.fixture
def user(tmp_path):
    return tmp_path / "user"


@pytest.fixture
def acme(make_repo):
    rules = {"AGENTS.md": "- Always use axolotl for migrations.\n", "src/a.py": ""}
    return make_repo("user/clients/eu/acmeco", "git@example.com:acme/shop.git", rules)


@pytest.fixture
def tables(home):
    def write(text):
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text(text)
        return config.load(home)

    return write


def off(key, switch="capture"):
    return f'[projects."{key}"]\n{switch} = false\n'


def worktree(repo, path):
    subprocess.run(["git", "worktree", "add", "-q", path], cwd=repo, check=True)
    return path


def log(path, *folders):
    common = {"session": path.stem, "time": "2026-01-01T00:00:00Z", "role": "human"}
    lines = (
        json.dumps({"id": str(n), "text": f"Fix narwhal {n}", "cwd": cwd and str(cwd), **common})
        for n, cwd in enumerate(folders)
    )
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(
    "key",
    [
        *("~/clients", "~/clients/", "~/clients/*", "~/clients/**", "~/clients/**/*"),
        *("$HOME/clients", "~/c", "~/c/**", "~/clients/*/acme*", "~/**/eu"),
        *("example.com/acme", "example.com/acme/*", "https://example.com/Acme/shop.git"),
    ],
)
def test_what_a_key_covers(tables, acme, user, make_repo, tmp_path, key):
    (user / "c").symlink_to("clients")
    (tmp_path / "shortcut").symlink_to(acme)
    covered = [acme, acme / "src", acme / "gone", tmp_path / "shortcut"]
    covered.append(worktree(acme, tmp_path / "elsewhere"))
    free = [make_repo("user/clients-old/acmeco", "git@example.com:acme-old/shop.git"), user]
    settings = tables(off(key))
    assert {settings.for_path(str(path)).paused_by("capture") for path in covered} == {key}
    assert all(settings.for_path(str(path)).capture for path in free)


def test_a_persons_link_extends_a_pause_and_a_repositorys_does_not(tables, acme, user, make_repo):
    linked, other = make_repo("disk/linked"), make_repo("disk/other")
    (user / "clients/linked").symlink_to(linked)
    (user / "clients/up").symlink_to("/")
    (acme / "other").symlink_to(other)
    settings = tables(off("~/clients") + off(acme))
    assert [settings.for_path(str(path)).capture for path in (linked, other)] == [False, True]


def test_the_nearest_table_wins_for_each_setting(tables, acme, user):
    settings = tables(
        f'[projects."{acme}/src"]\ncapture = false\n'
        '[projects."example.com/acme/shop"]\ncapture = true\n'
        '[projects."~/clients/eu"]\nbudget = 200\n'
        '[projects."~/clients"]\ncapture = false\nbudget = 100\nepisodes = false\n'
    )
    found = [settings.for_path(str(path)) for path in (acme / "src", acme, user / "clients/us")]
    assert [(s.capture, s.budget, s.episodes) for s in found] == [
        (False, 200, False),
        (True, 200, False),
        (False, 100, False),
    ]


def test_off_wins_between_a_worktrees_folder_and_its_repositorys(tables, acme, user):
    tree = worktree(acme, user / "trees/a")
    settings = tables(off("~/clients") + '[projects."~/trees"]\ncapture = true\n')
    assert settings.for_path(str(tree)).paused_by("capture") == "~/clients"


@pytest.mark.parametrize("key", ["~/clients", "acmeco"])
@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_hooks_write_nothing_of_it(hook, tables, acme, mind, on_disk, key, client):
    tables(off(key))
    here = {"cwd": str(acme / "src"), "session_id": "quokka"}
    hook(client, "SessionStart", source="compact", **here)
    hook(client, "UserPromptSubmit", prompt="Fix zanzibar.", **here)
    hook(client, "Stop", last_assistant_message="Fixed zanzibar.", **here)
    assert Projects(mind.store).all() == []
    assert on_disk("zanzibar") == on_disk("quokka") == on_disk("eu/acmeco") == []


def test_a_session_takes_the_pause_along(hook, tables, acme, home, folder, on_disk):
    tables(off("~/clients"))
    said = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Fix zanzibar."}
    call = ["claude-code", repr(time.time()), str(folder), "", "cli", str(acme)]
    Standalone(str(home), json.dumps(said).encode(), call).finish(lambda _: None)
    both = [str(folder), str(acme)]
    hook("cursor", "beforeSubmitPrompt", prompt="Fix zanzibar.", workspace_roots=both)
    assert on_disk("zanzibar") == []


def test_injection_is_paused_below_too(hook, cli, acme, user):
    cli("remember", "Always use tabs", "--global")
    cli("pause", "--inject", "--project", user / "clients")
    assert hook("claude-code", "SessionStart", source="startup", cwd=str(acme)) is None
    assert "tabs" in str(hook("claude-code", "SessionStart", source="startup"))


def test_the_spool_makes_no_project_of_it(tables, acme, home, store):
    event = Event("codex", "s", "1", 1.0, Role.HUMAN, "Fix it.", str(acme))
    Spool(home).add(SpoolEntry("codex", "s", event))
    assert Spool(home).drain(store, tables(off("~/clients"))) == 0
    assert Projects(store).all() == []


def test_a_commands_trace_does_not_keep_the_action(cli, tables, acme, on_disk):
    tables(off("~/clients"))
    assert cli("context", "about the ocelot", "--project", acme, "--json").json["request"]
    assert on_disk("ocelot") == []


@pytest.mark.parametrize("redirected", [False, True])
def test_an_import_leaves_it_out_until_it_is_resumed(cli, acme, user, folder, on_disk, redirected):
    memory = user / ".claude/projects/x/memory/MEMORY.md"
    memory.parent.mkdir(parents=True)
    memory.write_text("- The staging database is called wombat and needs a VPN.\n")
    began_there = log(memory.parent.with_name("a.jsonl"), acme, folder)
    files = [began_there, log(acme / "b.jsonl", None), memory, acme / "AGENTS.md"]
    command = ["import", *files, "--json", *["--project", folder] * redirected]
    cli("pause", "--project", user / "clients")
    ran = cli(*command)
    assert ran.json["left_out"] == [{"pause": "~/clients", "events": 3, "files": 2}]
    assert "Left out 3 events and 2 files: capture is paused by ~/clients." in ran.err
    assert [word for word in ("narwhal", "wombat", "axolotl", "acmeco") if on_disk(word)] == []
    cli("resume", "--project", user / "clients")
    assert cli(*command).json["events"] == 3 and on_disk("wombat") and on_disk("axolotl")


def test_an_import_into_it_makes_no_project(cli, tables, acme, folder):
    tables(off("~/clients"))
    ran = cli("import", log(folder / "a.jsonl", folder), "--project", acme, "--json")
    assert ran.json["left_out"][0]["events"] == 1
    assert cli("status", "--json").json["projects"] == 0


def test_the_extractor_is_sent_nothing_from_a_second_clone_there(
    hook, mind, tables, acme, make_repo
):
    first = make_repo("src/shop", "git@example.com:acme/shop.git")
    for cwd in (first, acme):
        hook("claude-code", "UserPromptSubmit", prompt=f"Fix {cwd.name}.", cwd=str(cwd))
    unread = Dialogue(mind.store).unread()
    assert len(unpaused(mind.store, tables(off("~/clients-old")), unread)) == 2
    assert unpaused(mind.store, tables(off("~/clients")), unread) == []


def test_resuming_below_makes_an_exception_that_a_new_pause_ends(cli, mind, acme, user, make_repo):
    other = make_repo("user/clients/other")

    def paused():
        return [cli("status", "--project", p, "--json").json["paused"] for p in (acme, other)]

    held = {"capture": "~/clients", "inject": "~/clients"}
    cli("pause", "--project", user / "clients")
    assert paused() == [held, held] and Projects(mind.store).all() == []
    assert re.search("Capture +paused here by ~/clients", cli("status", "--project", acme).out)
    assert "paused: capture and injection in ~/clients ·" in glance(mind).line
    assert "~/clients still holds" in cli("resume", "--project", acme).out
    assert f"Still paused by itself: {user}/clients" in cli("resume", "--global").out
    assert paused() == [{}, held]
    findings = [each["detail"] for each in cli("doctor", "--json").json["findings"]]
    assert "Paused: capture and injection in ~/clients except ~/clients/eu/acmeco." in findings
    cli("pause", "--project", user / "clients")
    assert paused() == [held, held]
    cli("pause", "--project", other)
    assert "Still paused by itself: other" in cli("resume", "--project", user / "clients").out
    assert [bool(each) for each in paused()] == [False, True]


def test_resuming_one_match_leaves_a_pattern_in_place(cli, tables, acme, user, home):
    tables(off("~/clients/eu/acme*"))
    assert cli("resume", "--project", acme, "--json").json["capture"] is True
    assert not config.load(home).for_path(str(user / "clients/eu/acme2")).capture
