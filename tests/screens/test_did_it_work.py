"""Counts on the card, the trend, and reflections decided in Review."""

import pytest

from mind_tui.domain.items import HUMAN
from tests.reflection.sessions import MOCKING, PUSHING
from tests.screens.driving import console


@pytest.fixture
def lapsing(sessions):
    sessions.remember(MOCKING)
    sessions.run()
    sessions.lapse(times=2)
    sessions.lapse("never mock the database or the [/Redis] client")


async def test_review_has_no_trend_before_a_rule_has_been_sent(mind, three):
    async with console(mind) as ui:
        assert "said again" not in ui.text
        await ui.press("T")
        assert "no trend" in ui.status


async def test_the_trend_and_a_reflection_show_in_an_empty_inbox(mind, lapsing):
    for card in mind.beliefs.find("is:candidate", mind.project()):
        mind.beliefs.verdicts.reject(card.id, HUMAN)
    async with console(mind) as ui:
        assert "3 of 4 sessions this week" in ui.text
        assert all(words in ui.text for words in ("reword b1?", "Awaiting your decision."))
        await ui.press("T")
        assert "3 (75%)" in ui.text
        await ui.press("escape", "enter")
        assert "Did it work? Sent to 4 sessions: said again in 3." in ui.text


async def test_a_rewording_opens_prefilled_and_undo_asks_again(mind, lapsing, three):
    async with console(mind) as ui:
        assert ui.screen.current_id() != "f1"
        await ui.press("f", "a")
        assert mind.beliefs.get("b1").text == MOCKING
        await ui.press("ctrl+s")
        assert "[/Redis]" in mind.beliefs.get("b1").text
        assert "to decide" not in ui.text
        await ui.press("u")
        assert ui.screen.current_id() == "f1"
        await ui.press("x")
        assert mind.reflection.get("f1").state == "dismissed"


async def test_a_scope_opens_prefilled(mind, sessions):
    sessions.remember(MOCKING)
    sessions.run("restyle the cart", ("edit", "web/cart.css"), times=6)
    sessions.lapse(times=3, file="api/orders.py")
    async with console(mind) as ui:
        await ui.press("a")
        assert "api/**" in ui.text
        await ui.press("ctrl+s")
        assert mind.beliefs.get("b1").paths == ("api/**",)
        await ui.press("5")
        assert "too early to tell whether limiting b1" in ui.text
        assert mind.reflection.get("f1").state == "applied"


async def test_a_guard_is_seen_with_its_replay_before_it_is_armed(mind, sessions):
    sessions.remember(PUSHING)
    sessions.run("ship it", ("git push --force", 0), "never run `git push --force`", times=3)
    async with console(mind) as ui:
        await ui.press("f", "a")
        assert "Would have stopped 3 commands" in ui.text
        assert mind.guards.of(mind.beliefs.get("b1")) == []
        await ui.press("ctrl+s")
        assert mind.reflection.get("f1").state == "applied"


async def test_a_key_meant_for_a_reflection_that_left_is_refused(mind, lapsing, three, status):
    async with console(mind) as ui:
        await ui.press("f")
        mind.beliefs.verdicts.retire("b1", HUMAN)
        await ui.notice_other_writers()
        await ui.press("a")
        assert "f1 left this list" in ui.status
        assert status(*three) == ["candidate"] * 3
