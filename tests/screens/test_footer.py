"""Whatever the footer offers can be pressed."""

import gc
import re
import time
import weakref

import pytest

from mind_tui.admin.feedback import set_muted
from mind_tui.admin.forget import forget
from mind_tui.demo.stage import staged
from mind_tui.domain.items import HUMAN, Actor
from mind_tui.domain.reflections import Concern, Finding
from mind_tui.domain.society import TuningChange
from mind_tui.screens.registry import SCREENS
from mind_tui.screens.text import BAD
from mind_tui.society.tuning import AWAKE
from mind_tui.store.journal import UNDO, Journal
from mind_tui.store.models.items import ItemRow
from mind_tui.store.reflections import Reflections
from tests.recall.world import World
from tests.screens.driving import console
from tests.screens.sending import send

WIDE = (190, 18)
"""Room for every key that a screen would offer."""
LEAVING = {"quit", "demo", "help", "commands"}
SAME_ON_ANY_ROW = {"filter", "search", "new", "view", "project", "undo"}


def offered(ui):
    return dict(re.findall(r"(\S+) (\S.*?)(?:  +|\s*$)", ui.lines[-1]))


async def press_all_offered(ui, arrive, skipping=frozenset()):
    """`arrive` brings the console to one state. What a key changes is put back for the next."""
    journal = Journal(ui.app.mind.store)

    async def start_over():
        await ui.press(*["escape"] * (len(ui.app.screen_stack) + 2))
        ui.controller.reload()
        await arrive()

    await start_over()
    keys = {key: label for key, label in offered(ui).items() if label not in LEAVING | skipping}
    assert keys or skipping
    for key, label in keys.items():
        before, footer, mark = ui.text, offered(ui), journal.recent(1, by_person=True)
        assert key in footer, f"the state was not restored:\n{before}"
        await ui.press({"esc": "escape"}.get(key, key))
        refused = any(span.style == BAD for span in ui.controller.status.spans)
        assert not refused, f"{key} {label}: {ui.status}\n{before}"
        if (latest := journal.recent(1, by_person=True)) != mark:
            (journal.redo if latest[0].verb == UNDO else journal.undo)(HUMAN)
            ui.controller.reload()  # before a timer takes it for another process's change
        await start_over()
    return set(keys.values())


def row(ui, screen, view, place, *then):
    async def arrive():
        if ui.app.current_mode != SCREENS[int(screen) - 1]:
            await ui.press(screen)
        if getattr(ui.screen, "items", ui.screen).view != view:
            ui.screen.action_view(view)
        ui.screen.panes.home.jump(place)
        await ui.press(*then)

    return arrive


async def kinds_of_row(ui, screen, view):
    """One row of each sort that the view holds; an empty view has one state too."""
    await row(ui, screen, view, 0)()
    rows = ui.screen.panes.home
    sorts = {
        (each.id[0], getattr(each, "status", None), getattr(each, "flags", None)): place
        for place, each in enumerate(map(rows.at, range(rows.length)))
    }
    return list(sorts.values()) or [0]


@pytest.fixture
def demo():
    with staged() as mind:
        yield mind


async def test_on_an_empty_store(mind):
    async with console(mind, size=WIDE) as ui:
        assert "i" not in offered(ui)
        for screen in "345":
            labels = await press_all_offered(ui, lambda screen=screen: ui.press(screen))
            assert "undo" not in labels
        await ui.press("2")
        assert set(offered(ui).values()) <= LEAVING


@pytest.mark.parametrize(("screen", "views"), [("1", 6), ("3", 4), ("4", 5)])
async def test_on_each_sort_of_row_in_each_view(demo, screen, views):
    beliefs = demo.beliefs
    for query, verdict in (
        ("is:candidate", beliefs.verdicts.reject),
        ("is:accepted", beliefs.verdicts.retire),
    ):
        verdict(beliefs.find(f"{query} -is:skill", None, everywhere=True)[-1].id, HUMAN)
    async with console(demo, size=WIDE) as ui:
        pressed = set()
        for view in range(screen == "4", views):  # Memory's first view is the others together
            for place in await kinds_of_row(ui, screen, view):
                arrive = row(ui, screen, view, place)
                pressed |= await press_all_offered(ui, arrive, pressed & SAME_ON_ANY_ROW)


async def test_with_marks_and_inside_a_card(mind, guess, propose):
    guess()
    for piece in mind.beliefs.card(propose("Deploy on weekdays only.")).supporting:
        mind.beliefs.editing.remove_evidence(piece.id, HUMAN)
    mind.beliefs.verdicts.reject(propose("Use tabs."), HUMAN)
    async with console(mind, size=WIDE) as ui:
        seen = [
            await press_all_offered(ui, row(ui, "1", 0, place, then))
            for place in (0, 1)
            for then in ("space", "tab")
        ]
        assert sum("accept 1" in labels for labels in seen) == 1
        assert sum("remove" in labels for labels in seen) == 1
        assert "retire 1" not in await press_all_offered(ui, row(ui, "4", 3, 0, "space"))


async def test_on_each_fate_in_why(mind, folder):
    world = World(mind, folder)
    for rule in ("Use Go", "Deploy on weekdays", "Write commits in English", "Never force a push"):
        world.believe(rule)
    for goal in ("fix the flaky checkout test", "rename the basket", "draw a green heron"):
        world.work(goal, ("make test", 0))
    send(world, "fix checkout", ["b1", "b2", "b3", "b4", "e1", "e3"], left_out=["e2"])
    send(world, "push", [])
    mind.beliefs.verdicts.retire("b2", HUMAN)
    mind.beliefs.editing.edit("b3", HUMAN, text="Write commits in French")
    set_muted(mind, ["e2"], True, HUMAN)
    forget(mind, "b4", HUMAN), forget(mind, "e3", HUMAN)

    def at(request, place):
        async def arrive():
            ui.controller.go("why", request)
            await ui.settle()
            ui.screen.trace.items.jump(place)
            await ui.settle()

        return arrive

    async with console(mind, size=WIDE) as ui:
        marks = {"mute", "unmute", "no help", "edit", "retire"}
        assert [await press_all_offered(ui, at("r1", place)) & marks for place in range(7)] == [
            {"no help", "edit", "retire"},
            {"no help", "edit"},
            {"no help", "edit"},
            set(),
            {"mute", "no help"},
            set(),
            {"unmute"},
        ]
        assert "earlier" not in offered(ui).values() and "later" in offered(ui).values()
        last = await press_all_offered(ui, at("r2", 0))
        assert {"earlier", "last sent"} <= last and not {"later", *marks} & last


@pytest.mark.parametrize("proposal", [None, TuningChange(AWAKE, "habituation", 1)])
async def test_in_society(mind, folder, proposal):
    world = World(mind, folder)
    world.believe("Every migration needs a down step.")
    world.context("add a migration"), world.context("add another")
    while mind.reflection.work():
        pass
    finding = Finding(Concern.MUTING, "flood", "Episodes repeat.", (), proposal)
    Reflections(mind.store).add(world.project.id, finding, time.time())
    async with console(mind, size=WIDE) as ui:

        async def arrive(*keys):
            await ui.press("5")
            await ui.press(*[] if ui.screen.following else ["f"], *keys)

        latest = await press_all_offered(ui, arrive)
        assert {"earlier", "dismiss"} <= latest and "later" not in latest
        assert ("apply" in latest) == bool(proposal)
        await arrive("{")
        assert "]" in offered(ui) and "[" not in offered(ui)


async def test_undo_is_offered_only_while_it_would_work(mind, three):
    async with console(mind, size=WIDE) as ui:
        journal = Journal(mind.store)
        while "u" in offered(ui):
            await ui.press("u")
            assert ui.status.startswith("Undid")
        await ui.press("u")
        assert "nothing to undo" in ui.status
        await ui.press("U", "a")
        assert "u" in offered(ui)
        with journal.entry(Actor("mind"), "retire") as entry:
            entry.update(ItemRow, int(three[0][1:]), status="superseded")
        await ui.notice_other_writers()
        assert "u" not in offered(ui)
        await ui.press("u")
        assert "has changed since" in ui.status


async def test_a_key_that_is_not_offered_says_why(mind, folder):
    world = World(mind, folder)
    world.believe("Use Go")
    world.work("rename the basket")
    send(world, "basket", ["b1"], left_out=["e1"])
    async with console(mind, size=WIDE) as ui:
        await ui.press("2")
        for keys, reason in (
            ("M", "retire it"),
            ("]", "latest request"),
            ("{", "No earlier request"),
            ("jx", "M mutes it"),
            ("e", "cannot be edited"),
            ("!", "was not sent in r1"),
            ("w", "has not been sent"),
        ):
            await ui.press(*keys)
            assert keys[-1] not in offered(ui) and reason in ui.status


async def test_keys_that_left_the_footer_are_not_kept_in_memory(mind, three):
    async with console(mind) as ui:
        first = weakref.ref(ui.screen.query("FooterKey").first())
        await ui.press("tab")
        await ui.press("tab")
        gc.collect()
        assert first() is None


async def test_a_window_offers_its_keys_as_they_become_possible(mind, three):
    async with console(mind) as ui:
        await ui.press("p")
        assert "rename" not in ui.text
        await ui.press("down")
        assert "ctrl+r rename" in ui.text and "ctrl+g" not in ui.text
        await ui.press("ctrl+g")
        assert "no other project" in ui.text
        await ui.press("escape", "X")
        assert "enter ok" not in ui.text
        await ui.type("no")
        assert "enter ok" in ui.text
