import pytest

from mind_tui import Mind
from mind_tui.domain.triggers import ToolCall
from mind_tui.recall.reminders import reminders
from tests.recall.world import World
from tests.screens.driving import console

SIZES = [(120, 36), (80, 24)]


@pytest.fixture
def world(mind, folder):
    world = World(mind, folder)
    world.believe("Keep list[str] and [/bold] as they are")
    world.fact("The queue is in Redis")
    world.propose("Redis causes the race")
    world.fact("The logo is a green heron")
    world.context("paint the shed", session="one", client="codex")
    world.context("drain the redis queue", session="two")
    return world


async def test_with_no_requests_it_says_how_to_make_one(mind):
    async with console(mind) as ui:
        await ui.press("2")
        assert "mind context" in ui.text
        await ui.press("b")
        assert "No request has been made yet" in ui.text


@pytest.mark.parametrize("size", SIZES)
async def test_it_shows_what_went_in_what_stayed_out_and_why(world, size):
    async with console(world.mind, size=size) as ui:
        await ui.press("2")
        assert "r2 claude-code" in ui.text and "/4,096 B" in ui.text
        assert "[b1 directive] Keep list[str]" in ui.text and "convention" in ui.text
        await ui.press("G")
        assert "Why b3 stayed out" in ui.text and "nobody has accepted" in ui.text
        await ui.press("[")
        assert "r1 codex" in ui.text and "Redis causes" not in ui.text
        await ui.press("o")
        assert "</mind-context>" in ui.text


async def test_another_budget_can_be_tried_without_saving(world):
    async with console(world.mind, size=(120, 36)) as ui:
        await ui.press("2", "b")
        await ui.type("100")
        await ui.press("enter")
        assert "/100 B" in ui.text and "not saved" in ui.text and "no room" in ui.text
        await ui.press("escape")
        assert "/4,096 B" in ui.text
    assert world.mind.recall.why.count(None) == 2


async def test_any_belief_can_be_asked_about(world):
    async with console(world.mind, size=(80, 24)) as ui:
        await ui.press("2", "W")
        await ui.type("hero")
        await ui.press("enter")
        assert "Why b4 stayed out" in ui.text and "not a standing rule" in ui.text


async def test_a_belief_of_another_project_can_be_asked_about(world, tmp_path):
    (tmp_path / "other").mkdir()
    with Mind.open(world.mind.home, project=tmp_path / "other") as other:
        World(other, tmp_path / "other").believe("Deploy with Ansible")
    async with console(world.mind, size=(80, 24)) as ui:
        await ui.press("2", "W")
        await ui.type("ansible")
        await ui.press("enter")
        assert "Why b5 stayed out" in ui.text and "another project" in ui.text


async def test_an_item_leads_to_every_request_that_sent_it_and_can_be_retired(world):
    async with console(world.mind, size=(120, 36)) as ui:
        await ui.press("2", "w")
        assert "paint the shed" in ui.text and "codex" in ui.text
        await ui.press("escape", "x")
        assert world.mind.beliefs.get("b1").status == "retired"
        assert "It is retired now" in ui.text and "[b1 directive]" in ui.text
        await ui.press("u")
        assert world.mind.beliefs.get("b1").status == "accepted"


async def test_a_new_request_does_not_move_the_reader(world):
    async with console(world.mind, size=(120, 36)) as ui:
        await ui.press("2", "j")
        with Mind.open() as other:
            other.context("feed the heron")
        await ui.notice_other_writers()
        assert "feed the heron" in ui.text
        assert "r2 claude-code" in ui.text and "Why b2 went in" in ui.text


async def test_requests_can_be_filtered_and_picked_in_a_small_terminal(world):
    async with console(world.mind, size=(80, 24)) as ui:
        await ui.press("2", "/")
        await ui.type("codex")
        assert "r1 codex" in ui.text
        await ui.press("escape", "l")
        await ui.type("b2")
        await ui.press("enter")
        assert "r2 claude-code" in ui.text


@pytest.mark.parametrize("size", SIZES)
async def test_it_names_the_tool_call_that_brought_an_item(world, size):
    world.believe("If pytest fails with `no such table`, migrate first")
    call, mind = ToolCall("pytest | tail", "Error: no such table", 0), world.mind
    met = reminders(mind.store, call, world.project.id, "codex", "three")
    mind.recall.after_tool(call, met, world.project, 4096, "codex", "three")
    async with console(mind, size=size) as ui:
        await ui.press("2")
        assert "Failed: pytest | tail" in ui.text and "1 sent · after a tool call" in ui.text
        assert 'It explains "no such table"' in ui.text
        await ui.press("b")
        assert "did not answer a prompt" in ui.text
