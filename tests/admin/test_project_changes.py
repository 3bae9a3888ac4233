import pytest

from mind_tui.store.events import Events, select_events
from mind_tui.store.models.work import EventRow
from tests.clients import transcripts as made


@pytest.fixture(autouse=True)
def three_projects(cli, tmp_path):
    lines = [
        made.log_line(1, "human", "Hello", session=name, cwd=f"/gone/{name}") for name in "abc"
    ]
    cli("import", made.write(tmp_path / "log.jsonl", lines))


def episodes(cli):
    return {each["name"]: each["episodes"] for each in cli("project", "list", "--json").json}


def test_a_rename_is_undone(cli):
    assert cli("project", "rename", "/gone/a", "[bold]shop", "--json").json["name"] == "[bold]shop"
    assert "[bold]shop" in cli("project").out
    cli("undo")
    assert list(episodes(cli)) == ["a", "b", "c"]


def test_a_merge_takes_beliefs_and_folders_along(cli, mind, tmp_path):
    (tmp_path / "old").mkdir()
    belief = cli("remember", "Use pnpm", "--project", tmp_path / "old", "--json").json
    mind.own_project()
    cli("project", "merge", "old", ".")
    assert belief["id"] in [item["id"] for item in cli("list", "--json").json]
    assert "Use pnpm" in cli("context", "install", "--project", tmp_path / "old").out
    assert cli("search", "pnpm", "--json").json
    cli("undo")
    assert cli("list", "--json").json == cli("search", "pnpm", "--json").json == []


def test_a_merge_brings_out_conflicts_and_its_undo_drops_them(cli):
    first = cli("remember", "Always use pnpm", "--project", "/gone/a", "--json").json["id"]
    second = cli("remember", "Never use pnpm", "--project", "/gone/b", "--json").json["id"]
    cli("project", "merge", "a", "b")
    assert cli("show", first, "--json").json["conflicts"] == [second]
    cli("undo")
    assert cli("show", first, "--json").json["conflicts"] == []


def test_a_rule_that_both_projects_held_is_held_once(cli):
    accepted = cli("remember", "Always use pnpm", "--project", "/gone/a", "--json").json["id"]
    cli("propose", "always use pnpm.", "--project", "/gone/b")
    cli("project", "merge", "a", "b")
    assert [item["id"] for item in cli("list", "is:live", "--all", "--json").json] == [accepted]
    cli("undo")
    assert len(cli("list", "is:live", "--all", "--json").json) == 2


def test_a_chain_of_merges_is_undone_step_by_step(cli, mind):
    cli("project", "merge", "a", "b")
    cli("project", "merge", "b", "c")
    assert episodes(cli) == {"c": 3}
    cli("undo")
    assert episodes(cli) == {"b": 2, "c": 1}
    cli("undo")
    assert episodes(cli) == {"a": 1, "b": 1, "c": 1}
    assert [
        event.project_id for event in Events(mind.store).load(select_events().order_by(EventRow.id))
    ] == [1, 2, 3]


def test_a_project_may_take_the_name_of_one_merged_into_it(cli):
    cli("project", "merge", "a", "b")
    cli("project", "rename", "b", "a")
    assert episodes(cli) == {"a": 2, "c": 1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rename", "a", "b"], "Another project is called"),
        (["rename", "a", " "], "printable characters"),
        (["rename", "a", "Global"], "names a scope"),
        (["rename", "d", "e"], "No project is called"),
        (["merge", "a", "/gone/a"], "Both of those"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(cli, arguments, message):
    ran = cli("project", *arguments)
    assert (ran.code, message in ran.err) == (1, True)
