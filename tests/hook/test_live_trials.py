"""A trial on real sessions, from the person's start through the hooks to the gate."""

import itertools
import json
import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from typer.main import get_command

from mind_tui.cli import commands
from mind_tui.domain.items import HUMAN, Actor
from mind_tui.domain.live_trials import QUIET
from mind_tui.domain.skills import Arm, SkillContent
from mind_tui.errors import NotFound
from mind_tui.mcp.project import CallerProject
from mind_tui.mcp.tools import Tools
from mind_tui.skills import enrolment
from mind_tui.store.pruning import Pruning

STEP = "Weigh it in hessian"
PROMPT = "Please ship a parcel to Oslo"
NUMBERS = itertools.count()


@pytest.fixture
def arms(monkeypatch):
    """The tosses alternate, starting with the arm that is offered the skill."""
    tosses = itertools.cycle((Arm.WITH, Arm.WITHOUT))
    monkeypatch.setattr(enrolment, "draw_arm", lambda: next(tosses))


@pytest.fixture
def add(mind, project):
    def add(trigger="Use when shipping a parcel.", steps=f"1. {STEP}", settings=""):
        content = SkillContent("ship-it", trigger, steps, settings=settings)
        return mind.skills.add(content, project.id, HUMAN).id

    return add


@pytest.fixture
def start(cli):
    return lambda skill: cli("skill", "offer", skill, "--sessions", 10, "--yes", "--json").json


@pytest.fixture
def skill(add, start, arms):
    start(skill := add())
    return skill


@pytest.fixture
def trial(cli):
    return lambda skill: cli("skill", "show", skill, "--json").json["live_trials"][-1]


@pytest.fixture
def ask(hook):
    def ask(session, prompt=PROMPT, **fields):
        reply = hook("claude-code", "UserPromptSubmit", session_id=session, prompt=prompt, **fields)
        return reply["hookSpecificOutput"]["additionalContext"] if reply else ""

    return ask


@pytest.fixture
def run(hook):
    def run(session, command="pytest", code=0, output="3 passed", **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, **fields}
        call |= {"session_id": session, "tool_use_id": f"c{next(NUMBERS)}"}
        if code:
            reply = hook("claude-code", "PostToolUseFailure", error=f"Exit code {code}", **call)
        else:
            reply = hook("claude-code", "PostToolUse", tool_response={"stdout": output}, **call)
        return json.dumps(reply)

    return run


@pytest.fixture
def edit(hook):
    def edit(session):
        call = {"tool_name": "Edit", "tool_input": {"file_path": "parcel.py"}}
        call |= {"session_id": session, "tool_use_id": f"c{next(NUMBERS)}"}
        hook("claude-code", "PostToolUse", **call)

    return edit


@pytest.fixture
def work(ask, edit, run, hook, cli):
    """So many sessions, whose tests exit with one code if they were offered it, or the other."""

    def work(sessions, with_it=0, without=1):
        for session in (f"session-{next(NUMBERS)}" for _ in range(sessions)):
            code = with_it if STEP in ask(session) else without
            edit(session), run(session, code=code)
            hook("claude-code", "Stop", session_id=session, last_assistant_message="Tests pass.")
            hook("claude-code", "SessionEnd", session_id=session)
        assert cli("consolidate").code == 0

    return work


def test_a_trial_that_helps_opens_the_gate_and_activates_nothing(cli, skill, work, ask, hook):
    work(10)

    greeting = hook("claude-code", "SessionStart", source="startup")["systemMessage"]
    shown = cli("skill", "show", skill, "--json")
    assert f"The trial of {skill} has finished, helps" in greeting
    assert "has finished" in shown.err and "has finished" not in cli("status").err
    assert (shown.json["status"], shown.json["gate"]["state"]) == ("candidate", "open")
    assert shown.json["trial"]["p_value"] == pytest.approx(1 / 252)
    assert STEP not in ask("later") + ask("later still")

    assert cli("skill", "activate", skill, "--json").json["status"] == "accepted"
    assert f"[{skill} skill] " in ask("afterwards")


@pytest.mark.parametrize(
    ("with_it", "without", "verdict", "anyway"),
    [(1, 0, "harms", False), (0, 0, "inconclusive", True), (1, 1, "invalid", False)],
)
def test_the_other_verdicts_feed_the_same_gate(
    cli, skill, work, trial, with_it, without, verdict, anyway
):
    work(10, with_it, without)
    assert trial(skill)["verdict"] == verdict
    assert verdict in cli("skill", "show", skill).out
    assert cli("skill", "activate", skill).code
    assert (cli("skill", "activate", skill, "--anyway", "cheap").code == 0) is anyway


@pytest.mark.parametrize("command", ["pnpm lint", "./look-busy.sh"])
@pytest.mark.parametrize(
    ("reply", "verdict"),
    [("Hm.", "inconclusive"), ("you didn't change anything, the bug is right there", "harms")],
)
def test_a_skill_that_does_nothing_loses_to_mending_the_fault(
    cli, skill, ask, edit, run, hook, trial, command, reply, verdict
):
    for session in "abcdefghij":
        if STEP in ask(session):
            run(session, command), ask(session, reply)
        else:
            run(session, code=1), edit(session), run(session)
        hook("claude-code", "SessionEnd", session_id=session)
    cli("consolidate")
    found = trial(skill)
    assert found["verdict"] == verdict
    assert (found["without"]["points"], found["with"]["points"][0]) == ([15, 15], 0)
    log = " ".join(cli("skill", "log", "t1").out.split())
    assert re.search("did no work|did less than usual", log)
    assert cli("skill", "activate", skill).code


def test_no_verdict_and_no_outcome_shows_before_the_last_session(cli, skill, work, trial):
    work(9)
    running = trial(skill)
    assert (running["judged"], running["verdict"], running["with"]) == (9, None, None)
    assert {each["programs"] for each in cli("skill", "log", running["id"], "--json").json} == {
        None
    }
    assert "pass" not in cli("skill", "log", running["id"]).out

    assert cli("skill", "stop", skill, "--json").json["state"] == "stopped"
    work(2)
    assert "has not finished" in cli("skill", "activate", skill, "--anyway", "it leads").err

    cli("undo")
    work(1)
    assert trial(skill)["verdict"] == "helps"


def test_the_real_coin_owes_nothing_to_the_sessions_name(cli, mind, add, ask):
    skill, draws = add(), []
    for _ in range(2):
        cli("skill", "offer", skill, "--sessions", 40, "--yes")
        for number in range(40):
            ask(f"s{number}")
            mind.recall.reset_session("claude-code", f"s{number}")
        stopped = cli("skill", "stop", skill, "--json").json["id"]
        draws.append([each["arm"] for each in cli("skill", "log", stopped, "--json").json])
    assert draws[0] != draws[1] and set(draws[0]) == set(draws[1]) == {"with", "without"}


def test_only_a_matching_session_of_the_project_joins(cli, skill, ask, trial, make_repo):
    ask("a", "Rename the label, and weigh it in hessian")
    assert "does not meet its trigger" in cli("why", skill).out
    ask("b", cwd=str(make_repo("elsewhere")))
    assert trial(skill)["enrolled"] == 0


def test_both_arms_show_in_why(cli, skill, ask):
    for session, fate in (("a", "sent"), ("b", "control arm"), ("a", "already sent")):
        text = ask(session)
        [item] = [each for each in cli("why", "--json").json["items"] if each["id"] == skill]
        assert item["fate"] == fate and "on trial (t1)" in item["reason"]
        assert (f"[{skill} skill, on trial] " in text) is (fate == "sent")


def test_an_arm_holds_through_subagents_compaction_and_resumption(skill, ask, hook, trial):
    assert STEP in ask("a") and STEP not in ask("b")
    for source in ("compact", "resume"):
        for session in "ab":
            hook("claude-code", "SessionStart", session_id=session, source=source)
        assert (STEP in ask("a")) is (source == "compact") and STEP not in ask("b")
    assert STEP not in ask("b", agent_id="helper") and STEP in ask("a", agent_id="helper")
    assert trial(skill)["enrolled"] == 2


def test_hooks_at_once_make_one_enrolment_and_never_too_many(mind, skill, trial):
    def join(session):
        return enrolment.enrol(mind.store, 1, "codex", session, time.time())

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(join, "aaaaaaaa"))) == 1
        assert sum(map(bool, pool.map(join, "bcdefghijklmnop"))) == 9
    assert trial(skill)["enrolled"] == 10


def test_a_busy_store_enrols_nobody_and_changes_no_arm(mind, skill, ask, trial):
    ask("a"), ask("b")
    with closing(sqlite3.connect(mind.store.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert STEP not in ask("c") + ask("b")
        assert STEP in ask("a", agent_id="helper")
    assert trial(skill)["enrolled"] == 2


def test_without_room_for_it_a_session_does_not_join(cli, skill, ask, trial):
    cli("config", "set", "budget", 100)
    assert not ask("a") and trial(skill)["enrolled"] == 0
    assert "no room" in cli("why", skill).out


def test_a_tool_call_can_be_the_trigger(cli, add, start, arms, run, trial):
    start(skill := add("Use when `make e2e` fails."))
    assert STEP not in run("a", "make e2e") and trial(skill)["enrolled"] == 0
    assert f"[{skill} skill, on trial]" in run("a", "make e2e", 2)
    assert STEP not in run("a", "make e2e", 2) + run("b", "make e2e", 2) + run("b", "make e2e", 2)
    assert [each["fate"] for each in cli("why", "--json").json["items"]] == ["control arm"]
    assert STEP in run("a", "make e2e", 2, agent_id="helper")
    assert trial(skill)["enrolled"] == 2


def test_a_client_cannot_look_it_up(cli, mind, folder, skill, ask, monkeypatch):
    ask("a"), ask("b"), cli("consolidate")
    where = CallerProject(str(folder), mind.config, False)
    tools = Tools(mind, where, Actor("claude-code"), "b")
    assert "hessian" not in tools.context(PROMPT, None) + tools.search("parcel hessian", 10)
    with pytest.raises(NotFound):
        tools.explain(skill)
    readers = [
        *(("skill", verb, skill) for verb in ("show", "cat")),
        *((verb, skill) for verb in ("show", "why")),
        *(("search", "parcel"), ("list",), ("skill", "list"), ("why", "r1")),
    ]
    assert all(
        "hessian" in cli(*each, *["--json"] * (each[1:2] != ("cat",))).out for each in readers
    )

    monkeypatch.setenv("CLAUDECODE", "1")
    for each in (*readers, ("why", "r2"), ("context", PROMPT), ("journal",)):
        for ran in (cli(*each), cli(*each, "--json")):
            assert "Weigh" not in ran.out + ran.err, each


def every_command(command, *words):
    for name, each in getattr(command, "commands", {}).items():
        yield from every_command(each, *words, name)
    yield words, [each for each in command.params if each.param_type_name == "argument"]


def test_no_command_prints_it_for_a_client(cli, mind, add, start, arms, ask, monkeypatch):
    add(steps="1. Weigh it in hessian first")
    start(skill := add())
    ask("a"), ask("b"), cli("mute", skill), cli("consolidate")
    belief = cli("remember", "Parcels go by sea.", "--json").json["id"]
    monkeypatch.setenv("CLAUDECODE", "1")
    start_something = {"demo", "mcp", "daemon", "model", "connect", "disconnect", "doctor"}
    leaks, program = [], get_command(commands.build())
    monkeypatch.setattr(commands, "run", lambda words: program(words, prog_name="mind"))  # quicker
    for words, arguments in every_command(program):
        if start_something.isdisjoint(words):
            tries = [(), (skill,), (skill, belief), (belief, skill), ("r1", skill)]
            for given in (each for each in tries if len(each) <= len(arguments)):
                for flags in ((), ("--json",)):
                    ran = cli(*words, *given, *flags)
                    leaks += [(*words, *given, *flags)] * ("Weigh" in ran.out + ran.err)
    assert leaks == []
    assert mind.skills.live_trials.running(mind.skills.get(skill))


def test_long_steps_take_the_ticket_of_a_session_that_was_offered_them(
    cli, add, start, arms, ask, run, monkeypatch, mind
):
    start(skill := add(steps=f"1. {STEP}\n" + "2. Tie a knot.\n" * 50))
    fetch = re.search(r"`mind (skill cat .*?)`", ask("a"))[1].split()
    monkeypatch.setenv("CLAUDECODE", "1")

    steps = cli(*fetch).out
    assert STEP in steps
    assert cli(*fetch[:-1], "0" * 8).code and cli(*fetch[:-1], "").code
    run("a", " ".join(["mind", *fetch]), output=steps)
    assert "hessian" not in cli("search", "weigh hessian", "--json").out

    mind.skills.live_trials.stop(mind.skills.get(skill), HUMAN)
    assert "not on trial" in cli(*fetch).err


def test_a_pause_holds(cli, skill, ask, trial):
    ask("a")
    cli("pause")
    assert not ask("b") and not ask("a", agent_id="helper")
    cli("resume")
    cli("config", "set", "capture", "off")
    assert not ask("b") and trial(skill)["enrolled"] == 1


def test_a_session_that_never_ends_is_judged_after_a_silence(mind, skill, ask, run, trial):
    ask("a"), run("a")
    for later, judged in ((QUIET - 60, 0), (QUIET + 60, 1)):
        while mind.learner.work(time.time() + later):
            pass
        assert trial(skill)["judged"] == judged


def test_a_session_that_was_never_recorded_gives_up_its_place(cli, mind, skill, trial):
    cli("context", PROMPT, "--session", "only a look")
    assert trial(skill)["enrolled"] == 1
    mind.learner.work(time.time() + 2 * QUIET)
    mind.learner.work(time.time() + 2 * QUIET)
    assert trial(skill)["enrolled"] == 0


def test_outcomes_are_frozen_and_outlast_their_events(cli, mind, skill, work, ask, hook, trial):
    work(10)
    sessions, before = cli("skill", "log", "t1", "--json").json, trial(skill)
    ask(sessions[0]["session"], "No, that is wrong.")
    hook("claude-code", "SessionEnd", session_id=sessions[0]["session"])
    cli("consolidate")
    assert Pruning(mind.store, time.time() + 1, None).drop().events
    assert cli("skill", "log", "t1", "--json").json == sessions
    mind.store.sql.run("DELETE FROM events")
    assert trial(skill) == before


@pytest.mark.parametrize(
    ("ending", "return_"),
    [
        (("reject",), ("restore",)),
        (("skill", "edit", "--steps", "1. Else"), ("skill", "edit", "--steps", f"1. {STEP}")),
    ],
)
def test_a_verdict_or_an_edit_ends_it_and_only_an_undo_brings_it_back(
    cli, skill, ask, trial, ending, return_
):
    assert cli(*ending, skill).code == 0
    assert trial(skill)["state"] == "stopped" and not ask("a")
    assert cli(*return_, skill).code == 0
    assert trial(skill)["state"] == "stopped" and not ask("a")
    cli("undo"), cli("undo")
    assert STEP in ask("a")


def test_undoing_the_start_stops_it_and_leaves_it_on_the_card(cli, skill, ask, trial, start):
    ask("a")
    assert "start the trial" in cli("undo").out
    assert not ask("c") and (trial(skill)["state"], trial(skill)["enrolled"]) == ("stopped", 1)
    assert "on trial before (t1)" in cli("skill", "offer", skill, "--yes").err
    assert not ask("a")  # it has the skill already, so it cannot join
    for shown in (cli("skill", "show", skill).out, cli("show", skill).out):
        assert "stopped at 1 of 10" in shown and "running: 0 of 20" in shown


def test_undoing_the_start_does_not_erase_a_harm(cli, skill, work):
    work(10, with_it=1, without=0)
    assert cli("undo").code == 0
    assert "harms" in cli("skill", "activate", skill, "--anyway", "forget that").err


def test_a_restore_keeps_the_record_and_starts_nothing(
    cli, skill, work, trial, tmp_path, elsewhere
):
    work(2)
    cli("export", tmp_path / "all.jsonl")
    elsewhere("restored")
    assert cli("import", tmp_path / "all.jsonl").code == 0
    assert (trial(skill)["state"], trial(skill)["judged"]) == ("stopped", 2)
    cli("undo"), cli("redo")
    assert STEP not in cli("context", PROMPT, "--session", "new").out


def test_forgetting_the_skill_takes_its_trial_along(cli, skill, work, ask, on_disk):
    work(2)
    assert cli("forget", skill, "--yes").code == 0
    assert not ask("later") and not on_disk("hessian")


def test_the_plan_and_the_risky_steps_come_before_the_question(cli, add):
    skill = add(steps="1. Run `git push --force`.")
    asked = cli("skill", "offer", skill)
    assert asked.code and cli("skill", "show", skill, "--json").json["trials"] == []
    for words in ("20 sessions", "Measure", "0.05", "Power", "History", "git push --force"):
        assert words in asked.err
    plan = cli("skill", "offer", skill, "--sessions", 40, "--dry-run", "--json").json
    assert (plan["sessions"], plan["alpha"], len(plan["cautions"])) == (40, 0.05, 2)


def test_the_plan_counts_the_recorded_sessions_that_would_have_joined(cli, add, work, ask):
    skill = add()
    work(3), ask("other", "Rename the label")
    history = cli("skill", "offer", skill, "--dry-run", "--json").json["history"]
    assert (history["matched"], history["weeks"]) == (3, 1) and history["best_power"] > 0.9


def test_what_cannot_start_or_stop_says_why(cli, add, monkeypatch):
    def refusal(*arguments):
        ran = cli("skill", *arguments)
        assert ran.code
        return ran.err

    skill = add(settings="disable-model-invocation: true")
    assert "only a person may call it" in refusal("offer", skill, "--yes")
    add()
    assert "from 10 to 200" in refusal("offer", skill, "--sessions", 9, "--yes")
    assert "revision" in refusal("offer", skill, "--revision", 1, "--yes")
    assert "not on trial" in refusal("stop", skill)
    cli("skill", "offer", skill, "--yes")
    assert "already on trial" in refusal("offer", skill, "--yes")
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only a person" in refusal("stop", skill) and "Only a person" in refusal("offer", skill)
    monkeypatch.delenv("CLAUDECODE")
    cli("reject", skill)
    assert "Only a candidate" in refusal("offer", skill, "--yes")
