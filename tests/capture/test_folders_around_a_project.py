"""Scratch folders, submodules, subfolders outside git and nicknames for a host."""

import json
import subprocess
from pathlib import Path

import pytest

from mind_tui.capture.projects import resolve
from mind_tui.store.projects import Projects
from tests.clients import transcripts as made

RULE = "Always stream CSV files."
REMOTE = "https://github.com/acme/shop.git"


def git(folder, *arguments):
    allowed = ("-c", "protocol.file.allow=always")
    subprocess.run(["git", *allowed, *map(str, arguments)], cwd=folder, check=True)


def names(store):
    return [project.name for project in Projects(store).all()]


@pytest.fixture
def submodule(make_repo):
    shop = make_repo("big-shop")
    git(shop, "submodule", "add", "-q", make_repo("lib"), "vendor/lib")
    return shop, shop / "vendor/lib"


@pytest.mark.parametrize("scratch", ["/tmp/claude-1000/-gone-shop/7f/scratchpad", "/var/tmp", "/"])
def test_a_session_that_wanders_off_stays_in_its_project(cli, store, tmp_path, scratch):
    records = [made.claude("user", "Profile it."), made.claude("user", RULE, 5, cwd=scratch)]
    cli("import", made.write(tmp_path / "a.jsonl", records))
    assert names(store) == ["shop"]
    assert [card["project"] for card in cli("list", "--all", "--json").json] == ["shop"]


def test_a_session_that_moves_to_another_repository_does_not(cli, store, tmp_path, make_repo):
    other = str(make_repo("billing"))
    first = made.claude("user", "Profile it.", cwd=str(make_repo("big-shop")))
    cli("import", made.write(tmp_path / "a.jsonl", [first, made.claude("user", RULE, cwd=other)]))
    assert names(store) == ["big-shop", "billing"]


def test_a_submodule_has_its_parents_rules(cli, store, submodule):
    shop, lib = submodule
    cli("remember", RULE, "--project", shop)
    assert RULE in cli("context", "go on", "--project", lib).out
    assert resolve(store, lib).root == str(shop)
    assert names(store) == ["big-shop"]


def test_a_repository_that_merely_lies_in_another_is_its_own(store, make_repo):
    assert resolve(store, make_repo("outer")).id != resolve(store, make_repo("outer/inner")).id


def test_a_subfolder_outside_git_has_its_parents_rules(cli, store, tmp_path):
    (below := tmp_path / "notes/src/deep").mkdir(parents=True)
    cli("remember", RULE, "--project", tmp_path / "notes")
    assert RULE in cli("context", "go on", "--project", below).out
    assert resolve(store, below).root == str(tmp_path / "notes")


@pytest.mark.parametrize("holder", ["user", "user/Downloads", "code"])
def test_a_folder_that_holds_projects_does_not_join_them(store, tmp_path, make_repo, holder):
    make_repo("code/big-shop")
    (below := tmp_path / holder / "notes").mkdir(parents=True)
    assert resolve(store, below.parent).id != resolve(store, below).id


def test_resuming_in_a_subfolder_does_not_end_the_pause_around_it(cli, tmp_path):
    (below := tmp_path / "clients/acme").mkdir(parents=True)
    cli("remember", RULE, "--project", below.parent)
    cli("pause", "--project", below.parent)
    cli("resume", "--project", below)
    assert not cli("status", "--json", "--project", below).json["paused"]
    assert cli("status", "--json", "--project", below.parent).json["paused"]


def test_pausing_a_submodule_leaves_its_parent_be(cli, submodule):
    shop, lib = submodule
    cli("remember", RULE, "--project", shop)
    cli("pause", "--project", lib)
    assert cli("status", "--json", "--project", lib).json["paused"]
    assert not cli("status", "--json", "--project", shop).json["paused"]


WORK = "Host *\n  User git\nHost other github-work # mine\n  HostName = GitHub.com\n"


@pytest.mark.parametrize(
    ("address", "files"),
    [
        ("git@github-work:acme/shop", {".ssh/config": WORK}),
        ("ssh://git@github-work/acme/shop", {".ssh/config": "Include d/*\n", ".ssh/d/a": WORK}),
        ("github.com-a:acme/shop", {".ssh/config": "Host github.com-*\nHostname ssh.github.com"}),
        ("gh:acme/shop", {".gitconfig": '[url "git@github.com:"]\n\tinsteadOf = gh:\n'}),
        (
            "work:shop",
            {
                ".gitconfig": '[includeIf "gitdir:~/"]\n\tpath = work.inc\n',
                "work.inc": '[url "git@github-work:acme/"]\n\tinsteadOf = "work:"\n',
                ".ssh/config": WORK,
            },
        ),
    ],
)
def test_a_nickname_for_the_host_is_the_same_project(store, make_repo, address, files):
    for name, text in files.items():
        (Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
        (Path.home() / name).write_text(text)
    one, other = make_repo("one", remote=REMOTE), make_repo("other", remote=address)
    assert resolve(store, one).id == resolve(store, other).id


def test_projects_that_a_nickname_kept_apart_are_offered_a_merge(cli, store, make_repo):
    resolve(store, make_repo("one", remote=REMOTE))
    resolve(store, make_repo("elsewhere", remote="https://gitlab.com/acme/shop"))
    assert "merge" not in cli("project", "list").out
    resolve(store, make_repo("other", remote="git@github-work:acme/shop"))
    assert "mind project merge other" in " ".join(cli("project", "list").out.split())
    assert "mind project merge other" in json.dumps(cli("doctor", "--json").json)


def test_what_is_said_for_a_submodules_files_holds_only_there(cli, submodule, monkeypatch):
    shop, lib = submodule
    (lib / "CLAUDE.md").write_text("- Always use tabs.\n")
    (lib / "abi.h").touch()
    monkeypatch.chdir(lib)
    cli("import", ".")
    cli("remember", "Never change the ABI.", "--path", "abi.h")
    scopes = sorted(card["paths"] for card in cli("list", "--json").json)
    assert scopes == [["vendor/lib/**"], ["vendor/lib/abi.h"]]
    cli("export", "--block")
    assert (shop / "AGENTS.md").exists()
