import shutil

import pytest

from mind_tui import Mind
from mind_tui.domain.items import HUMAN
from mind_tui.skills.folder import CLIENT_FOLDERS, read_folder


def files(root):
    return sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())


def test_only_an_active_skill_is_written(cli, skill, folder):
    assert "not active" in cli("skill", "install", skill).err
    assert not files(folder)


def test_both_clients_get_a_valid_folder(cli, active, folder, skill_folder):
    cli("skill", "install", active)
    for place in CLIENT_FOLDERS:
        assert read_folder(folder / place / "finish-up") == read_folder(skill_folder())


@pytest.mark.parametrize("route", ["skill retire ID", "retire ID", "skill uninstall ID", "undo"])
def test_every_way_out_removes_the_files_and_the_way_back_restores_them(cli, active, folder, route):
    cli("skill", "install", active)
    assert cli(*route.replace("ID", active).split()).code == 0
    assert not list(folder.iterdir())
    cli("redo" if route == "undo" else "undo")
    assert len(files(folder)) == 4


def test_what_the_person_changed_or_added_is_kept(cli, active, folder):
    cli("skill", "install", active)
    (folder / ".claude/skills/finish-up/SKILL.md").write_text("mine now")
    (folder / ".agents/skills/finish-up/notes.md").write_text("mine")

    assert "which you changed" in cli("skill", "retire", active).err

    assert files(folder) == [
        ".agents/skills/finish-up/notes.md",
        ".claude/skills/finish-up/SKILL.md",
    ]


def test_a_folder_that_was_there_is_never_written_or_removed(cli, active, folder, skill_folder):
    shutil.copytree(skill_folder(), folder / ".claude/skills/finish-up")
    before = files(folder)
    assert "did not write" in cli("skill", "install", active).err
    cli("skill", "retire", active)
    assert files(folder) == before


def test_an_edit_takes_the_folders_away_until_it_is_approved_again(
    cli, active, folder, skill_folder, try_it
):
    cli("skill", "install", active)
    cli("skill", "edit", active, "--from", skill_folder("touch done also"))
    assert not files(folder)
    try_it("w")
    cli("skill", "activate", active, "--anyway", "still cheap")
    assert "also" in (folder / ".agents/skills/finish-up/SKILL.md").read_text()


def test_a_copy_of_the_store_leaves_the_files_alone(cli, active, folder, home, tmp_path):
    cli("skill", "install", active)
    shutil.copytree(home, tmp_path / "copy")
    with Mind.open(tmp_path / "copy") as other:
        other.beliefs.verdicts.retire(active, HUMAN)
        other.skills.sync_files()
    assert len(files(folder)) == 4
