import pytest

from mind_tui import Mind
from mind_tui.domain.items import Kind
from tests.reflection.working import QUESTION, ask, hearsay, remember, sent, settle
from tests.screens.driving import console


@pytest.fixture
def busy(mind):
    remember(mind, "Every migration needs a down step, see [/src/x] and list[str].")
    remember(mind, "Use pnpm.")
    hearsay(mind)
    ask(mind, QUESTION)
    settle(mind)
    return mind


async def from_elsewhere(ui, action):
    with Mind.open() as other:
        ask(other, action)
    await ui.notice_other_writers()


async def test_with_no_requests_it_is_idle_and_says_how_to_make_one(mind):
    async with console(mind, size=(80, 24)) as ui:
        await ui.press("5", "]")
        assert all(word in ui.text for word in ("IDLE", "mind context", "No request yet"))


@pytest.mark.parametrize("size", [(120, 36), (80, 24)])
async def test_a_round_shows_its_sums_room_and_reflections(busy, size):
    async with console(busy, size=size) as ui:
        await ui.press("5")
        for word in ("LIVE", QUESTION, "WON", "held", "wins", "room writing", "K-lines data"):
            assert word in ui.text
        assert "Proposal: wake the agent hearsay" in ui.text


async def test_it_follows_another_process_until_paused(busy):
    async with console(busy, size=(120, 36)) as ui:
        await ui.press("5")
        await from_elsewhere(ui, "second request")
        assert "second request" in ui.text
        await ui.press("f")
        await from_elsewhere(ui, "third request")
        assert "PAUSED (+1 new)" in ui.text
        assert "third request" not in ui.text
        await ui.press("f")
        assert "third request" in ui.text


async def test_stepping_crosses_into_the_next_request_and_opens_it_in_why(busy):
    ask(busy, "second request")
    async with console(busy, size=(120, 36)) as ui:
        await ui.press("5", "[")
        assert "Round 3 of 3" in ui.text
        assert QUESTION in ui.text
        await ui.press("[", "w")
        assert "[2 Why]" in ui.text
        assert ui.screen.current_id() is not None
        await ui.press("escape")
        assert "Round 2 of 3" in ui.text


async def test_a_proposal_is_applied_undone_and_dismissed(busy):
    before = sent(ask(busy, QUESTION))
    async with console(busy, size=(120, 36)) as ui:
        await ui.press("5", "a")
        assert sent(ask(busy, QUESTION)) != before
        await ui.notice_other_writers()
        assert all(word in ui.text for word in ("opposes", "shuts it out", "hearsay outweighed"))
        await ui.press("u")
        assert sent(ask(busy, QUESTION)) == before
        await ui.press("x")
        assert "Dismissed." in ui.text


async def test_an_adjusted_strength_shows_in_a_typed_action(busy):
    async with console(busy, size=(120, 36)) as ui:
        await ui.press("5", "e")
        await ui.type("convention")
        await ui.press("enter")
        await ui.type("9")
        await ui.press("enter", "i")
        await ui.type("water the plants")
        await ui.press("enter")
        assert "water the plants" in ui.text
        assert "convention 9 wins" in ui.text


async def test_a_strength_is_traced_to_its_agents(busy):
    async with console(busy, size=(120, 36)) as ui:
        await ui.press("5")
        assert "wording (" in ui.text
        await ui.press("j")
        assert all(word in ui.text for word in ("PAUSED", "  jurisdiction ", "+17.5"))


async def test_a_k_line_is_written_from_the_keyboard(busy):
    fact = remember(busy, "Amounts are integer cents.", Kind.OBSERVATION)
    async with console(busy, size=(120, 36)) as ui:
        await ui.press("5", "L", "enter")
        await ui.type("refund")
        await ui.press("enter")
        await ui.type(fact)
        await ui.press("enter")
    assert fact in sent(ask(busy, "handle refunds"))


async def test_a_broken_society_file_is_visible(busy):
    (busy.home / "society.yaml").write_text("agents: 3")
    async with console(busy, size=(120, 36)) as ui:
        await ui.press("5")
        assert "Using the built-in society" in ui.text
