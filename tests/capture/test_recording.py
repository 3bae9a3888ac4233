from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from mind_tui import Mind
from mind_tui.capture.excerpts import TEXT_LIMITS, clean
from mind_tui.clients.events import Origin
from mind_tui.domain.work import Role
from mind_tui.recall.context import render
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events

KEY = "sk_test_" + "Zq8Lm3Xv7Rt2Kp9Wd4Hs6Bn1"
LINES = [render.line("b12", ["directive"], "Always use pnpm.\nNever use npm.")]


def at(time, turn=None, cwd="/gone/shop"):
    return Origin("claude-code", "s", time, cwd, turn)


def stored(mind):
    return Events(mind.store).where()


def replay(mind, events):
    return mind.capture.replay(events, project=None, fallback=mind.folder).new


def conversation(start):
    return [
        at(start).said(Role.HUMAN, "Run the tests."),
        at(start + 1).ran("c1", "Bash", "pytest", "FAIL", 1),
        at(start + 2).said(Role.AGENT, "Done."),
        at(start + 3).said(Role.HUMAN, "Run the tests."),
        at(start + 4).said(Role.AGENT, "Done."),
    ]


def test_a_hook_a_second_hook_and_an_import_make_one_row(mind):
    for first, second in zip(conversation(100), conversation(100.1), strict=True):
        assert (mind.capture.record([first]), mind.capture.record([second])) == (1, 0)
    assert mind.capture.record(conversation(100)) == 0, "a spool delivered twice"
    assert replay(mind, conversation(99.5)) == 0
    assert len(stored(mind)) == 5


@pytest.mark.parametrize("lag", [0.1, 300, 90_000])
def test_what_hooks_missed_takes_its_place_whatever_their_clock_said(mind, lag):
    mind.capture.record(event for event in conversation(lag) if not event.command)
    assert replay(mind, conversation(0)) == 1
    assert [event.role for event in stored(mind)] == [event.role for event in conversation(0)]
    bases = [episode.basis for episode in Episodes(mind.store).of_session(1)]
    assert bases == ["contradicted", "self-reported"]


def test_ten_writers_of_one_call_make_one_row(mind):
    def send(_):
        with Mind.open() as own:
            return own.capture.record(conversation(0)[1:2])

    with ThreadPoolExecutor(10) as pool:
        assert sum(pool.map(send, range(10))) == 1


def test_a_turn_id_tells_a_repeat_from_a_late_second_sighting(mind):
    replay(mind, [at(1, "t1").said(Role.HUMAN, "Again."), at(2).said(Role.AGENT, "Done.")])
    assert mind.capture.record([at(50, "t1").said(Role.HUMAN, "Again.")]) == 0
    assert mind.capture.record([at(51, "t2").said(Role.HUMAN, "Again.")]) == 1


def test_a_later_sighting_fills_in_the_exit_code_and_the_outcome_follows(mind):
    asked, ran, said = conversation(0)[:3]
    mind.capture.record([asked, replace(ran, exit_code=None), said])
    assert Episodes(mind.store).find(1).basis == "self-reported"
    assert replay(mind, [asked, ran, said]) == 0
    assert Episodes(mind.store).find(1).basis == "contradicted"
    mind.capture.record([replace(ran, exit_code=0)])
    assert stored(mind)[1].exit_code == 1


def test_a_deleted_event_never_comes_back_but_can_be_said_anew(mind):
    mind.capture.record(conversation(0))
    mind.store.sql.run("DELETE FROM events")
    assert replay(mind, conversation(0)) == 0
    assert mind.capture.record([at(60).said(Role.HUMAN, "Run the tests.")]) == 1


@pytest.mark.parametrize("echo", [render.text(LINES, 4096), *LINES])
@pytest.mark.parametrize("role", list(Role))
def test_minds_own_context_is_dropped_with_or_without_its_wrapper(role, echo):
    assert clean(at(0).said(role, echo)) is None
    assert clean(at(0).said(role, f"{echo}\nFix it.")).text == "Fix it."


def test_a_slash_command_is_a_goal_but_not_the_persons_words(mind):
    mind.capture.record([at(0).said(Role.HUMAN, "/review always use yarn")])
    assert [event.role for event in stored(mind)] == [Role.TOOL]
    assert Episodes(mind.store).find(1).goal == "/review always use yarn"


def test_huge_output_with_nuls_and_a_lone_surrogate_becomes_an_excerpt(mind):
    output = "first\0\ud800" + "x" * 10_000_000 + "\x1b[31mlast\x1b[0m"
    mind.capture.record([at(0).ran("c\ud800", "Bash", "make", output, 1)])
    (event,) = stored(mind)
    assert len(event.text) <= TEXT_LIMITS[Role.TOOL]
    assert (event.text[:7], event.text[-5:]) == ("first\ufffdx", "xlast")


def test_a_secret_in_any_field_is_absent_from_every_byte(mind, on_disk):
    origin = Origin("codex", KEY, 0, "/gone/shop", KEY, f"https://dev:{KEY}@example.com/a", KEY)
    events = [origin.said(role, f"Use {KEY}") for role in Role]
    events += [origin.ran(KEY, KEY, f"pay {KEY}", KEY, 0), origin.edited("e", "Edit", [KEY])]
    assert mind.capture.record(events) == 5
    assert not on_disk(KEY[-12:])


def test_no_part_of_a_secret_survives_where_an_excerpt_is_cut():
    for offset in range(1300, 2100, 7):
        padding = "word " * 2000
        text = f"{padding[:offset]} {KEY} {padding} {KEY} {padding[:offset]}"
        kept = clean(at(0).said(Role.TOOL, text))
        assert "Zq8" not in kept.text
        assert "Bn1" not in kept.text
        assert clean(kept) == kept


def test_a_session_stays_in_its_project_below_its_start_and_leaves_it_elsewhere(mind):
    folders = ["/gone/shop", "/gone/shop/api", None, "/gone/blog"]
    mind.capture.record(
        at(n, cwd=cwd).ran(str(n), "Bash", "ls", "", 0) for n, cwd in enumerate(folders)
    )
    assert [event.project_id for event in stored(mind)] == [1, 1, 1, 2]
    assert [episode.project_id for episode in Episodes(mind.store).of_session(1)] == [1, 2]


def test_a_pause_stops_hooks_and_a_projects_own_setting_stops_imports_too(home, folder):
    with Mind.open(environ={"MIND_CAPTURE": "off"}) as mind:
        assert mind.capture.record(conversation(0)) == 0
        assert replay(mind, conversation(0)[:1]) == 1
    (home / "config.toml").write_text('[projects."/gone/shop"]\ncapture = false\n')
    with Mind.open() as mind:
        assert mind.capture.record(conversation(0)) == replay(mind, conversation(0)) == 0
