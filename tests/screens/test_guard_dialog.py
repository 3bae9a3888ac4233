import json

import pytest

from mind_tui.domain.guards import GuardState
from mind_tui.domain.work import Event, Role
from mind_tui.hook.standalone import Standalone
from tests.screens.driving import console

RULE = "Never run `git push --force`."


@pytest.fixture(autouse=True)
def _history(mind, folder):
    said = [
        (Role.HUMAN, "Ship the fix", None),
        (Role.TOOL, "", "git push --force origin [bold]main"),
        (Role.HUMAN, "No, that overwrote my work.", None),
    ]
    mind.capture.record(
        Event("codex", "s", f"{at}", 1000.0 + at, role, words, str(folder), command=command)
        for at, (role, words, command) in enumerate(said)
    )


def guards(mind, belief):
    return [(each.state, each.always) for each in mind.beliefs.card(belief).guards]


async def test_a_rule_goes_from_card_to_guard_to_its_firing_in_why(mind, propose, home, folder):
    belief = propose(RULE)
    async with console(mind) as person:
        await person.press("F")
        assert "Suggested by Mind. Would have stopped 1 command in 1 session." in person.text
        assert "origin [bold]main" in person.text
        assert "You then said: No, that overwrote my work." in person.text
        await person.press("enter")
        assert "Ship the fix" in person.text
        await person.press("escape", "ctrl+s")
        assert person.status.startswith(f"Accepted {belief} and armed g1, once a session.")

        call = {"hook_event_name": "PreToolUse", "session_id": "later", "tool_name": "Bash"}
        payload = json.dumps({**call, "tool_input": {"command": "git push --force"}})
        words = ["claude-code", "2000000000", str(folder)]
        Standalone(str(home), payload.encode(), words).finish(lambda reply: None)
        await person.press("2")
        assert "Stopped command: git push --force" in person.text
        assert "guard g1" in person.text

        await person.press("u")
        assert (mind.beliefs.get(belief).status, guards(mind, belief)) == ("candidate", [])


async def test_a_guard_is_typed_made_firm_and_removed(mind, remember):
    belief = remember("Leave the generated code alone.")
    async with console(mind) as person:
        await person.press("4", "F", "ctrl+s")
        assert "only once its replay is on show" in person.text
        await person.press("shift+tab", "space", "tab", *"../gen")
        assert "outside the project" in person.text
        await person.press("ctrl+u", *"gen/**")
        assert "Would have stopped nothing" in person.text
        await person.press("ctrl+s")
        assert "Guard armed" in person.text

        await person.press("F", "tab", "space")
        await person.press("ctrl+s")
        assert guards(mind, belief) == [(GuardState.ARMED, True)]
        await person.press("F", "ctrl+r")
        assert guards(mind, belief) == []


async def test_a_card_with_a_warning_is_not_accepted_by_guarding_it(mind, guess):
    belief = guess()
    async with console(mind) as person:
        await person.press("F", *"redis-cli")
        await person.press("ctrl+s")
        assert "Match" in person.text
        assert (mind.beliefs.get(belief).status, guards(mind, belief)) == ("candidate", [])
