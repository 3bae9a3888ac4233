import itertools
import random

from mind_tui.domain.work import Basis, CommandRun, Episode, Outcome
from mind_tui.learning.procedure_mining import Miner, describe
from mind_tui.skills.content import tidy
from mind_tui.skills.drafting import fixed_command

ROOT = "/home/dev/shop"
REGENERATE = ["make openapi", "make client", "make test"]
numbers = itertools.count(1)


def episode(commands, session=None, goal="Change it", files=(), outcome=Outcome.SUCCESS):
    runs = [(command, 0) if isinstance(command, str) else command for command in commands]
    number = next(numbers)
    return Episode(
        number=number,
        session_id=session or number,
        project_id=1,
        client="codex",
        started_at=0,
        ended_at=1,
        goal=goal,
        report="",
        commands=tuple(CommandRun(next(numbers), *run) for run in runs),
        files=tuple(files),
        outcome=outcome,
        basis=Basis.OBSERVED,
        proof=None,
        commit=None,
        closed=True,
    )


def mined(episodes, known=()):
    return [tidy(describe(found, ROOT)) for found in Miner(episodes, ROOT).discover(known)]


def test_a_procedure_is_found_through_looking_around_and_one_offs():
    noisy = [
        ["ls", "make openapi", "cat x.py", "./once.sh", "make client", "git status", "make test"],
        [("make test", 2), f"cd {ROOT} && make openapi && make client", "make test 2>&1"],
        ["mkdir /tmp/a", "make openapi", "grep -r x .", "make client", "make test", "git add ."],
    ]
    (skill,) = mined([episode(c, files=[f"{ROOT}/api/openapi.yaml"]) for c in noisy])
    assert skill.steps == "1. Run `make openapi`.\n2. Run `make client`.\n3. Run `make test`."
    assert skill.name == "after-changing-openapi-yaml-run-openapi-client-test"
    assert skill.trigger == "Use after changing api/openapi.yaml."


def test_what_differed_each_time_becomes_a_placeholder():
    sessions = [
        episode([f"cd api && alembic revision -m {name}", f"pytest -q tests/{name}.py"], goal=goal)
        for name, goal in (("a", "Add a migration"), ("b", "migration for b"), ("c", "Migration!"))
    ]
    (skill,) = mined(sessions)
    assert skill.steps == (
        "1. Run `cd api && alembic revision -m <...>`.\n2. Run `pytest -q <...>`."
    )
    assert skill.name.startswith("for-migration-")


def test_repeats_within_two_sessions_are_not_several_sessions():
    assert mined([episode(REGENERATE, session=n % 2 + 1) for n in range(9)]) == []


def test_failure_or_an_unknown_exit_code_is_not_success():
    failed = [episode(REGENERATE, outcome=Outcome.FAILURE) for _ in range(3)]
    unknown = [episode([(command, None) for command in REGENERATE]) for _ in range(3)]
    assert mined(failed + unknown) == []


def test_looking_around_and_committing_are_not_procedures():
    routine = ["ls", "git status", "git diff", "git add .", "git commit -m x", "git push"]
    assert mined([episode(routine) for _ in range(5)]) == []


def test_what_the_card_of_routine_commands_says_is_no_skill():
    assert mined([episode(["ruff format", "ruff check", "pytest"]) for _ in range(5)]) == []


def test_variations_on_one_routine_make_one_skill_and_a_different_job_another():
    routines = [["make proto", "ruff check", "pytest"]] * 5 + [["mypy", "pytest"]] * 3
    routines += [["./scripts/seed.sh", "pytest"]] * 3
    first, second = mined([episode(commands) for commands in routines])
    assert first.steps.count("Run") == 3
    assert "seed.sh" in second.steps


def test_a_known_procedure_is_not_found_again():
    assert mined([episode(REGENERATE) for _ in range(3)], known=[tuple(REGENERATE)]) == []


def test_a_drafted_check_is_the_command_that_went_from_failing_to_passing():
    mended = [("grep x a", 1), ("make test", 2), "grep x a", "make lint", "make test"]
    assert fixed_command(episode(mended)) == "make test"
    assert fixed_command(episode([*mended, ("make test", 1)])) is None
    assert fixed_command(episode([("make test", 2), ("make test | tail", None)])) is None


def test_commands_in_random_order_make_no_procedure_and_hide_none():
    dice, commands = random.Random(1), [f"make job{n}" for n in range(30)]
    weights = [1 / (rank + 1) for rank in range(30)]
    noise = [episode(dice.choices(commands, weights, k=8)) for _ in range(300)]
    real = [episode([*dice.choices(commands, k=2), "make api", "make client"]) for _ in range(3)]
    (skill,) = mined(noise + real)
    assert skill.steps == "1. Run `make api`.\n2. Run `make client`."
