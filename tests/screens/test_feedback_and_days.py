from datetime import datetime

import pytest

from mind_tui.domain.work import Event, Role
from mind_tui.store.feedback import Feedback
from tests.recall.world import CLIENT, World
from tests.screens.driving import console
from tests.screens.sending import send

SIZES = [(120, 36), (80, 24)]


@pytest.fixture
def world(mind, folder):
    return World(mind, folder)


@pytest.mark.parametrize("size", SIZES)
async def test_one_key_mutes_and_another_marks_and_both_are_undone(world, size):
    world.work("rename the basket")
    send(world, "rename the cart", ["e1"])
    feedback = Feedback(world.mind.store)

    def state():
        return feedback.muted([1]), feedback.unhelpful(["e1"], world.project.id)

    async with console(world.mind, size=size) as ui:
        await ui.press("2", "M", "!")
        assert state() == ({1}, {"e1": ["rename the cart"]})
        assert "muted, did not help: line of e1" in ui.text and "You muted it" in ui.text
        assert "M unmute" in ui.text and "! take back" in ui.text
        await ui.press("u", "u")
        assert state() == (set(), {}) and "muted" not in ui.text
        await ui.press("U", "U")
        assert state() == ({1}, {"e1": ["rename the cart"]})
        await ui.press("M", "!")
        assert state() == (set(), {})


async def test_a_standing_rule_is_said_to_be_sent_still(world):
    world.believe("Use Go")
    send(world, "push", ["b1"])
    async with console(world.mind) as ui:
        await ui.press("2", "!")
        assert "sent until you retire it" in ui.status


async def test_an_episode_is_muted_from_memory_too(world):
    world.work("rename the basket")
    async with console(world.mind) as ui:
        await ui.press("4", "[", "M")
        assert Feedback(world.mind.store).muted([1]) == {1} and "episode · muted" in ui.text


async def test_silent_requests_say_so_and_can_be_stepped_over(world):
    world.believe("Use Go")
    for action, sent in (("first", ["b1"]), ("push", []), ("push again", [])):
        send(world, action, sent)
    async with console(world.mind) as ui:
        await ui.press("2")
        assert "Nothing sent" in ui.text and "That is usual" in ui.text
        await ui.press("{")
        assert "r1 claude-code" in ui.text


@pytest.fixture
def days(world):
    """An imported session on the 2nd; on the 5th a live one, and one with capture off."""

    def at(day, hour, minute=0):
        return datetime(2024, 3, day, hour, minute).timestamp()

    def prompt(client, session, moment, words, branch):
        said = (client, session, str(moment), moment, Role.HUMAN, words, str(world.folder))
        world.mind.capture.record([Event(*said, branch=branch)])
        world.mind.capture.close_session(client, session)

    world.believe("Use Go")
    prompt("codex", "old", at(2, 9), "Paint the [/bold] shed green", "paint")
    prompt(CLIENT, "live", at(5, 10), "Add a migration for the orders table", "orders")
    prompt(CLIENT, "live", at(5, 10, 30), "push", "orders")
    world.settle()
    send(world, "Add a migration for the orders table", ["b1"], now=at(5, 10) + 1)
    send(world, "Find the schema", ["b1"], session="live/explorer", now=at(5, 10, 5))
    send(world, "push", [], now=at(5, 10, 30) + 1)
    send(world, "(not recorded)", [], session="quiet", client="gemini", now=at(5, 15))
    return world.mind


@pytest.mark.parametrize("size", SIZES)
async def test_a_day_lists_its_sessions_and_a_prompt_leads_to_its_request(days, size):
    async with console(days, size=size) as ui:
        await ui.press("2", "D")
        assert "Tuesday 5 March 2024" in ui.text and "2 sessions · 42 B sent" in ui.text
        assert any(line.count(">") and "gemini" in line for line in ui.lines)
        assert "] later" not in "".join(ui.lines[-3:])
        await ui.press("k")
        assert any("10:00-10:30" in line and "orders" in line for line in ui.lines)
        assert "3 prompts · 2 sent something" in ui.text and "[b1 label] line of b1" in ui.text
        assert "subagent: Find the schema" in ui.text
        await ui.press("enter", "j", "enter")
        assert "r2 claude-code" in ui.text and len(ui.app.screen_stack) == 1
        await ui.press("D", "enter", "j", "enter")
        assert "r3 claude-code" in ui.text


async def test_empty_days_are_skipped_and_an_imported_prompt_opens_its_episode(days):
    async with console(days) as ui:
        await ui.press("2", "D", "[")
        assert "Saturday 2 March 2024" in ui.text and "no request on record" in ui.text
        assert "Paint the [/bold] shed green" in ui.text
        await ui.press("[")
        assert "earliest day" in ui.text
        await ui.press("enter", "enter")
        assert "Episode e1" in ui.text
        await ui.press("escape", "]")
        assert "5 March" in ui.text


async def test_with_no_request_it_opens_on_the_latest_work(world):
    async with console(world.mind) as ui:
        await ui.press("2", "D")
        assert "no session yet" in ui.status
        world.work("rename the basket")
        await ui.press("D")
        assert "1 session" in ui.text and "rename the basket" in ui.text
