import inspect
import pkgutil
import re
import runpy
import sqlite3
import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import cache
from importlib import import_module
from itertools import chain
from pathlib import Path

import pytest
from textual import events
from textual.color import Color

from mind_tui import screens
from mind_tui.admin import projects
from mind_tui.capture.projects import resolve
from mind_tui.domain.items import HUMAN
from mind_tui.domain.work import Event, Role
from mind_tui.screens.keymap import checked, classes_with_keys
from mind_tui.screens.keys import bindings_of, keys_of
from mind_tui.screens.registry import SCREENS
from mind_tui.store.projects import Projects
from tests.screens.driving import BRISK, console

DOCS = Path(__file__).parents[2] / "docs"
HOSTILE = "Use list[str] [/src/x] [bold]b \x1b]0;title\x07 \u202egnp 心灵社会"


async def test_stored_text_stays_text_everywhere(mind, propose):
    propose(HOSTILE)
    async with console(mind, size=(160, 36)) as ui:
        scenes = ("", "t", "escape X", "escape -", "escape e", "escape H", "escape a 4", "ctrl+d")
        for keys in scenes:
            await ui.press(*keys.split())
            assert "list[str] [/src/x] [bold]b" in ui.text
            assert not {"\x1b", "\x07", "\u202e"} & set(ui.text)


@pytest.mark.parametrize("key", [":", "/", "p", "X"])
async def test_pasted_text_stays_text_in_every_field(mind, three, key):
    async with console(mind, size=(160, 36)) as ui:
        await ui.press(key)
        ui.app.post_message(events.Paste(HOSTILE))
        await ui.settle()
        assert "list[str] [/src/x] [bold]b" in ui.text
        assert not {"\x1b", "\x07", "\u202e"} & set(ui.text)


async def test_a_projects_name_stays_text_in_the_header_and_in_titles(mind, project, three):
    projects.rename(mind, project, "[/a] [b]c", HUMAN)
    async with console(mind, size=(120, 36)) as ui:
        await ui.press("p", "down", "enter")
        assert "[/a] [b]c" in ui.lines[0]
        await ui.press("p", "down", "ctrl+r")
        assert "Rename [/a] [b]c" in ui.text


async def test_every_screen_says_what_to_do_when_empty_and_survives_every_key(mind):
    async with console(mind) as ui:
        for number in "12345":
            await ui.press(number)
            assert "mind " in ui.text
            for binding in ui.screen.keys.bindings.values():
                if binding.id not in ("quit", "review.demo"):
                    await ui.press(binding.key.split(",")[0], "escape", number)
        assert ui.app.is_running


@pytest.mark.parametrize("size", [(40, 10), (59, 30), (80, 15)])
async def test_a_tiny_terminal_shows_one_pane_at_a_time(mind, three, size):
    async with console(mind, size=(120, 36)) as ui:
        assert "Who proposed it?" in ui.text
        await ui.resize(*size)
        assert "you, by command" not in ui.text
        await ui.press("tab")
        assert "you, by command" in ui.text
        assert "Write commits" not in ui.text


async def test_the_footer_has_at_most_eight_keys_and_always_help(mind, three):
    async with console(mind) as ui:
        for number in "12345":
            await ui.press(number)
            hints = [hint for hint in ui.lines[-1].split("  ") if hint.strip()]
            assert len(hints) <= 8
            assert hints[-1].strip() == "? help"


async def test_the_mouse_selects_rows_views_screens_and_footer_keys(mind, three, status):
    async with console(mind) as ui:
        await ui.click("Deploy on")
        await ui.click("x reject")
        assert status(three[2]) == ["rejected"]
        await ui.click("Weak")
        assert "No weak cards" in ui.text
        await ui.click("4 Memory")
        assert ui.app.current_mode == "memory"


async def test_the_palette_runs_any_action_and_goes_to_any_id(mind, three, status):
    async with console(mind) as ui:
        await ui.press(":", *"accept", "enter")
        assert status(three[0]) == ["accepted"]
        await ui.press(":", *"theme light", "enter")
        assert ui.app.screen.styles.background.brightness > 0.9
        await ui.press(":", *three[1], "enter")
        assert (ui.app.current_mode, ui.screen.current_id()) == ("memory", three[1])
        await ui.press("escape")
        assert ui.app.current_mode == "review"


async def test_keys_typed_ahead_through_the_palette_act_in_order(mind, three, status):
    async with console(mind) as ui:
        await ui.press(":", *"rejex", "backspace", "enter", "a", ":", "down", "up", "enter", "u")
    assert status(*three) == ["rejected", "accepted", "candidate"]


async def test_the_palette_says_when_it_cannot_go_on(mind, three):
    async with console(mind) as ui:
        await ui.press(":", *"zzz", "enter")
        assert "nothing to choose" in ui.text
        await ui.press("ctrl+u", *"b99")
        await ui.click("Go to b99", times=2)
        await ui.until(lambda: "b99" in ui.status)


async def test_the_mouse_answers_dialogs(mind, three):
    async with console(mind) as ui:
        await ui.press("t")
        await ui.click("what you like")
        assert mind.beliefs.get(three[0]).kind == "preference"
        await ui.press("p")
        await ui.click("shop-api  /")
        assert "ctrl+r rename" in ui.text
        await ui.click("shop-api  /", times=2)
        assert "Showing shop-api" in ui.status


async def test_a_long_question_scrolls_to_its_choices(mind, three):
    async with console(mind) as ui:
        ui.screen.dialogs.choose("Terms", ("Y", "Agree", list), body="A term.\n" * 25)
        await ui.settle()
        assert "there is more" in ui.text and "Agree" not in ui.text
        await ui.press("down", "down", "down")
        assert "Agree" in ui.text


@pytest.mark.parametrize("size", [(120, 20), (80, 24)])
async def test_the_card_scrolls_from_the_list(mind, three, size):
    async with console(mind, size=size) as ui:
        assert "sceptic" not in ui.text
        await ui.press(*"JJJJ")
        assert "sceptic" in ui.text
        await ui.press("j")
        assert "sceptic" not in ui.text


async def test_a_long_list_has_a_scrollbar_that_follows_the_cursor(mind, propose):
    ids = [propose(f"Use rule{n} for part{n}.") for n in range(40)]
    async with console(mind) as ui:
        rows = ui.screen.items.rows
        await ui.press("G")
        bar = rows.vertical_scrollbar
        assert (bar.window_virtual_size, bar.position) == (len(ids), len(ids) - rows.room)
        await ui.pilot.click(bar, offset=(0, 0))
        await ui.settle()
        assert bar.position == len(ids) - 2 * rows.room
        assert f" {rows.at(rows.top).id} " in ui.lines[3]


async def test_a_new_theme_reaches_the_screens_that_were_open_before(mind, three):
    async with console(mind) as ui:
        await ui.press("4", "1", ":", *"theme light", "enter", "4")
        assert ui.screen.styles.background.brightness > 0.9
        await ui.press(":", *"theme dark", "enter", "1")
        assert ui.screen.styles.background.brightness < 0.1


async def test_no_color_leaves_the_terminals_own_colours(mind, three, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with console(mind) as ui:
        styles = {segment.style for segment in ui.segments}
        colours = {c for style in styles if style for c in (style.color, style.bgcolor) if c}
        assert all(colour.is_default for colour in colours)
        assert ui.screen.styles.background == Color.parse("ansi_default")
        assert any(f"> {three[0]}" in line for line in ui.lines)


async def test_a_remapped_key_acts_and_shows_in_footer_and_help(mind, three, status):
    mind.config = replace(mind.config, keys={"review.accept": "x", "review.reject": "f2,="})
    async with console(mind) as ui:
        assert "x accept  f2 reject" in ui.lines[-1]
        await ui.press("a", "x", "=", "?")
        assert status(*three) == ["accepted", "rejected", "candidate"]
        assert any("f2 =" in line and "Reject" in line for line in ui.lines)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"review.acept": "z"}, "did you mean review.accept"),
        ({"review.accept": "control-z"}, "is not a key"),
        ({"review.accept": "q"}, "taken by quit"),
    ],
)
def test_a_bad_remapping_is_named_and_left_out(keys, said):
    keymap, (problem,) = checked({**keys, "copy": "ctrl+y"})
    assert keymap == {"copy": "ctrl+y"}
    assert said in problem
    assert f"keys.{next(iter(keys))}" in problem


async def test_projects_are_switched_renamed_and_merged(mind, propose, tmp_path):
    (tmp_path / "blog").mkdir()
    blog = resolve(mind.store, str(tmp_path / "blog"))
    propose("Store money as integer cents.")
    propose("Write posts in Markdown.", project_id=blog.id)
    async with console(mind) as ui:
        assert ui.screen.items.rows.length == 2
        await ui.press("p", *"blog", "enter")
        assert "cents" not in ui.text
        await ui.press("p", *"blog", "ctrl+r", "ctrl+u", *"journal", "enter")
        assert " journal" in ui.lines[0]
        await ui.press("p", *"journal", "ctrl+g", "enter", "y")
        assert [project.name for project in Projects(mind.store).all()] == ["shop-api"]
        assert ui.screen.items.rows.length == 2


async def test_keys_go_on_while_another_process_holds_the_store(mind, three, status):
    async with console(mind, timing={"patience": 0.05}) as ui:
        with sqlite3.connect(mind.store.path, isolation_level=None) as rival:
            rival.execute("BEGIN IMMEDIATE")
            ui.send("a", "j")
            await ui.until(lambda: ui.screen.current_id() == three[1])
            assert "Waiting" in ui.status
            rival.execute("COMMIT")
        rival.close()
        await ui.settle()
    assert status(*three) == ["accepted", "candidate", "candidate"]


async def test_a_verdict_still_queued_on_leaving_is_stored(mind, three, status):
    release = threading.Event()
    async with console(mind, timing={"patience": 0.01}) as ui:
        ui.controller.tasks.write(release.wait)
        ui.send("a", "q")
        await ui.until(lambda: "still waiting for the store" in ui.status)
        ui.send("q")
        await ui.until(lambda: not ui.app.is_running)
        assert status(three[0]) == ["candidate"]
        release.set()
    assert status(three[0]) == ["accepted"]


async def test_of_two_queries_with_one_tag_only_the_later_is_answered(mind):
    started, release, answers = threading.Event(), threading.Event(), []
    async with console(mind) as ui:
        tasks = ui.controller.tasks
        tasks.read("tag", lambda: started.set() or release.wait(), answers.append)
        await ui.until(started.is_set)
        tasks.read("tag", lambda: "later", answers.append)
        release.set()
        await ui.settle()
    assert answers == ["later"]


def run_headless(body):
    """A real process, since what is printed and when it ends are the point."""
    code = (
        "import threading; from mind_tui import Mind; from mind_tui.screens import app\n"
        "def fail():\n    words = 'top' + 'secret'\n    raise KeyError('a fault')\n"
        f"async def act(pilot):\n    console = pilot.app\n    {body}\n"
        "start = app.Console.run\n"
        "app.Console.run = lambda self: start(self, headless=True, auto_pilot=act)\n"
        "print(app.run(Mind.open()))"
    )
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


@pytest.mark.parametrize("where", ["console.call_later", "console.controller.tasks.job"])
def test_a_crash_is_reported_without_local_variables(folder, where):
    ended = run_headless(f"{where}(fail)")
    assert ended.returncode == 1
    assert "KeyError: 'a fault'" in ended.stderr
    assert "topsecret" not in ended.stderr + ended.stdout


def test_leaving_does_not_wait_for_a_job(folder):
    ended = run_headless(
        "console.controller.tasks.job(threading.Event().wait); await pilot.press('q')"
    )
    assert (ended.returncode, ended.stdout) == (0, "Nothing is left to review.\n")


def test_nothing_private_of_textuals_is_used():
    for found in pkgutil.walk_packages(screens.__path__, "mind_tui.screens."):
        module = import_module(found.name)
        source = inspect.getsource(module)
        assert not re.search(r"from textual\S*\._", source), module
        assert not re.search(r"(?<!\bself)(?<!\brows)\._[a-z]", source), module
        for _, own in inspect.getmembers(module, inspect.isclass):
            bases = [base for base in own.__mro__ if base.__module__.startswith("textual")]
            if bases and own.__module__ == found.name:
                assert not private_names(own) & {*chain(*map(private_names, bases))}, own


@cache
def private_names(owner):
    return {*re.findall(r"(?:def |self\.)(_[a-z]\w*)", inspect.getsource(owner))}


def test_every_key_is_in_the_manual():
    page = (DOCS / "console.md").read_text(encoding="utf-8")
    assert page.endswith(runpy.run_path(str(DOCS / "keys.py"))["tables"]()), "run docs/keys.py"
    for owner in classes_with_keys():
        for id, binding in bindings_of(owner).items():
            assert f"{binding.tooltip} | `{id}` |" in page


def test_no_screen_gives_one_key_two_meanings_or_takes_r():
    for owner in classes_with_keys():
        keys = [key for binding in bindings_of(owner).values() for key in keys_of(binding, {})]
        assert len(keys) == len(set(keys))
        assert "r" not in keys


def test_the_first_screen_imports_no_model_and_no_other_screen():
    code = "import sys, mind_tui.screens.app, mind_tui.screens.review.screen; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"numpy", "onnxruntime", "torch", "yaml", "mcp", "mind_tui.screens.dialogs"}
    heavy |= {f"mind_tui.screens.{name}" for name in SCREENS[1:]}
    assert not heavy & set(loaded.stdout.split())


async def test_a_clashing_remapping_leaves_both_keys_as_they_were(mind, three, status):
    mind.config = replace(mind.config, keys={"review.accept": "x"})
    async with console(mind) as ui:
        assert "keys.review.accept: x is taken by review.reject" in ui.text
        await ui.press("a", "x")
    assert status(*three) == ["accepted", "rejected", "candidate"]


async def test_the_first_window_opens_in_the_middle(mind, three):
    async with console(mind, size=(120, 36)) as ui:
        await ui.press("t")
        assert ui.screen.window.region.center == pytest.approx((60, 18), abs=1)


async def test_a_long_refusal_is_shown_whole_until_the_next_key(mind, three):
    async with console(mind) as ui:
        await ui.press("/", *"is:zzz")
        assert "auto, live" in " ".join(ui.text.split())
        await ui.press("escape")
        assert not ui.status


async def test_quitting_with_a_draft_takes_a_second_press(mind, three):
    async with console(mind) as ui:
        await ui.press("e", "!", "escape", "q")
        assert f"A draft is not saved ({three[0]})" in ui.status
        await ui.press("q")
        assert ui.app.return_code == 0


async def test_the_header_tells_of_a_problem_even_at_80_columns(mind, home, three):
    (home / "config.toml").write_text("budget = 'lots'")
    async with console(mind) as ui:
        await ui.until(lambda: "1 problem" in ui.lines[0])
        await ui.click("1 problem")
        assert "budget" in ui.text


async def test_with_no_daemon_the_console_turns_captured_work_into_cards(mind, folder, three):
    said = "Never commit to main, always use a branch."
    mind.capture.record([Event("codex", "s", "1", time.time(), Role.HUMAN, said, str(folder))])
    mind.capture.close_session("codex", "s")
    async with console(mind) as ui:
        assert "Needs me 3" in ui.text
        ui.controller.last_key -= 2 * BRISK.idle
        await ui.until(lambda: "+1 new" in ui.text)
    assert mind.beliefs.count("is:review", None, everywhere=True) == 4
