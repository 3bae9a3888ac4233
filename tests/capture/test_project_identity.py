import shutil
import subprocess

import pytest

from mind_tui.capture.projects import resolve
from mind_tui.remotes import normalise_remote
from mind_tui.repository import head_commit
from mind_tui.store.projects import Projects

REMOTE = "https://git.example.com/team/shop.git"


def git(folder, *arguments):
    ran = subprocess.run(["git", *map(str, arguments)], cwd=folder, check=True, capture_output=True)
    return ran.stdout.decode().strip()


@pytest.fixture
def ids(store):
    return lambda *paths: {resolve(store, path).id for path in paths}


@pytest.mark.parametrize("pair", [("work/app", "personal/app"), ("a-b", "a/b")])
@pytest.mark.parametrize("in_git", [True, False])
def test_folders_with_like_names_are_different_projects(store, tmp_path, make_repo, pair, in_git):
    folders = [make_repo(name) if in_git else tmp_path / name for name in pair]
    first, second = (resolve(store, folder) for folder in folders)
    assert first.id != second.id
    assert first.name != second.name


def test_subfolder_symlink_and_removed_worktree_are_one_project(store, ids, tmp_path, make_repo):
    repo, tree = make_repo("shop", files={"src/a.py": ""}), tmp_path / "feature"
    (tmp_path / "link").symlink_to(repo)
    git(repo, "worktree", "add", tree)
    before = ids(tree, repo, repo / "src", tmp_path / "link")
    git(repo, "worktree", "remove", tree)
    assert len(before | ids(tree, tree / "src")) == 1
    assert [(p.name, p.root) for p in Projects(store).all()] == [("shop", str(repo))]


def test_clones_are_one_project_by_any_protocol(ids, tmp_path, make_repo):
    first = make_repo("one", REMOTE)
    git(tmp_path, "clone", first, "three")
    assert (
        len(ids(first, make_repo("two", "git@git.example.com:Team/shop"), tmp_path / "three")) == 1
    )


@pytest.mark.parametrize("order", [1, -1])
def test_a_clone_of_a_repository_with_no_remote_is_that_project(ids, tmp_path, make_repo, order):
    repo = make_repo("shop")
    git(tmp_path, "clone", repo, "copy")
    assert len(ids(*[repo, tmp_path / "copy"][::order])) == 1


def test_git_init_a_remote_and_a_change_of_host_lose_nothing(ids, folder, make_repo):
    first = ids(folder)
    git(folder, "init")
    assert ids(folder) == first
    git(folder, "remote", "add", "origin", REMOTE)
    assert ids(folder) == first
    git(folder, "remote", "set-url", "origin", "git@elsewhere.example.com:team/shop.git")
    assert ids(folder, make_repo("fresh", "https://elsewhere.example.com/team/shop")) == first


def test_a_moved_repository_is_found_without_a_write(store, tmp_path, make_repo):
    project = resolve(store, make_repo("shop"))
    moved = (tmp_path / "shop").rename(tmp_path / "renamed")
    assert resolve(store, moved, create=False).id == project.id
    resolve(store, moved)
    assert Projects(store).get(project.id).root == str(moved)


def test_history_joins_the_project_whose_remote_is_added(store, ids, make_repo):
    shared, local = make_repo("shared", REMOTE), make_repo("local")
    known, alone = resolve(store, shared), resolve(store, local)
    git(local, "remote", "add", "origin", REMOTE)
    assert ids(local) == {known.id}
    assert Projects(store).get(alone.id).id == known.id


@pytest.mark.parametrize("together", [True, False])
def test_two_repositories_from_one_template_differ(ids, make_repo, together):
    one, two = make_repo("one", REMOTE), make_repo("two", REMOTE)
    ids(one, *[two] * together)
    git(one, "remote", "set-url", "origin", "git@git.example.com:me/one")
    ids(one, two)
    git(two, "remote", "set-url", "origin", "git@git.example.com:me/two")
    assert len(ids(one, two)) == 2


def test_copies_of_a_template_with_its_history_differ(ids, tmp_path, make_repo):
    template = make_repo("template")
    copies = [shutil.copytree(template, tmp_path / name) for name in ("one", "two")]
    assert len(ids(template, *copies)) == 3


def test_another_repository_at_an_old_path_is_another_project(ids, make_repo):
    repo = make_repo("app", REMOTE)
    first = ids(repo)
    shutil.rmtree(repo)
    assert ids(make_repo("app", "git@git.example.com:other/app")) != first


@pytest.mark.parametrize("in_git", [True, False])
def test_a_moved_repository_leaves_nothing_to_its_old_path(store, ids, make_repo, in_git):
    old = make_repo("app")
    first = ids(old)
    moved = old.rename(old.with_name("moved"))
    make_repo("app") if in_git else old.mkdir()
    assert resolve(store, old, create=False) is None
    assert {resolve(store, moved, create=False).id} == first
    assert ids(old) != first
    assert ids(moved) == first


def test_a_secret_in_a_folders_name_is_never_stored(ids, tmp_path, on_disk):
    one, two = (tmp_path / f"ghp_{letter}Zq8Lm3Xv7Rt2Kp9Wd4Hs" for letter in "ab")
    assert len(ids(one, one, two)) == 2
    assert not on_disk("Zq8Lm3Xv")


def test_a_gone_folder_is_placed_by_the_remote_that_its_client_recorded(store, make_repo):
    project = resolve(store, make_repo("shop", REMOTE))
    assert resolve(store, "/gone/checkout", remote=REMOTE).id == project.id


def test_a_home_folder_in_git_does_not_swallow_its_projects(ids, tmp_path):
    git(tmp_path / "user", "init")
    assert len(ids(tmp_path / "user/a", tmp_path / "user/b")) == 2


def test_looking_creates_nothing(store, folder):
    assert resolve(store, folder, create=False) is None
    assert Projects(store).all() == []


def test_a_password_in_a_remote_is_never_stored(store, make_repo, on_disk):
    resolve(store, make_repo("shop", "https://dev:swordfish/9@git.example.com/team/shop.git"))
    assert on_disk("git.example.com/team/shop")
    assert not on_disk("swordfish")


def test_a_remote_has_one_spelling():
    spellings = [REMOTE, "ssh://git@git.example.com:2222/team/shop/", "git.example.com:team/shop"]
    assert {normalise_remote(url) for url in spellings} == {"git.example.com/team/shop"}


def test_the_head_commit_is_read_loose_or_packed(make_repo):
    repo = make_repo("shop")
    loose = head_commit(repo)
    git(repo, "pack-refs", "--all")
    assert loose == head_commit(repo) == git(repo, "rev-parse", "HEAD")


@pytest.mark.parametrize("order", [1, -1])
def test_copies_of_a_template_that_both_left_it_unseen_differ(ids, make_repo, order):
    one, two = make_repo("one", REMOTE), make_repo("two", REMOTE)
    first = ids(one, two)
    for repo in (one, two):
        git(repo, "remote", "set-url", "origin", f"git@git.example.com:me/{repo.name}")
    assert len(ids(*[one, two][::order])) == 2
    assert ids(one) == first


def test_a_new_owner_loses_nothing_while_another_clone_has_the_old_address(ids, make_repo):
    one, two = make_repo("one", REMOTE), make_repo("two", REMOTE)
    first = ids(one, two)
    git(one, "remote", "set-url", "origin", "git@git.example.com:company/shop")
    assert ids(one, two) == first


def test_a_renamed_repository_is_whole_once_every_clone_has_followed(store, ids, make_repo):
    clones = make_repo("one", REMOTE), make_repo("two", REMOTE)
    (first,) = ids(*clones)
    for clone in clones:
        git(clone, "remote", "set-url", "origin", "git@git.example.com:team/market")
        ids(clone)
    assert ids(*clones) == {Projects(store).get(first).id}


@pytest.mark.parametrize(
    ("ssh", "https"),
    [
        ("ssh://git@ssh.github.com:443/team/shop.git", "https://github.com/team/shop"),
        ("git@ssh.dev.azure.com:v3/co/web/shop", "https://co@dev.azure.com/co/web/_git/shop"),
    ],
)
def test_a_hosts_ssh_address_is_the_same_remote(ssh, https):
    assert normalise_remote(ssh) == normalise_remote(https)
