import hashlib
import random

import pytest

from mind_tui.domain.items import HUMAN
from mind_tui.domain.skills import SkillContent, TrialSpec
from mind_tui.recall.context.skill_requests import is_asked_for
from mind_tui.store.routines import RoutineRows
from mind_tui.store.skills import TrialRows

REGENERATE = ["Change it", "$ make openapi", "$ make client", "$ make test"]
ASKED = (
    "can you address the review comments on PR 12?",
    "please address the comments on the PR",
    "look at the PR comments and fix them",
    "address the review comments on PR 530",
)


def answer(n, request=None, *more):
    return [
        request or ASKED[n % len(ASKED)],
        f"$ gh pr view {n + 11} --json number,title",
        f"$ gh api repos/acme/shop/pulls/{n + 11}/comments | head -50",
        ("edit", f"src/file{n}.py"),
        "$ pytest -q",
        *more,
    ]


def commands(skill):
    return [line.split("`")[1] for line in skill.steps.splitlines() if ". Run `" in line[:9]]


# Recurring requests


def test_a_recurring_request_becomes_a_skill_with_its_values_generalised(mine, mind, work, cli):
    (skill,) = mine(*map(answer, range(4)))
    assert skill.steps == (
        "1. Run `gh pr view <number> --json number,title`.\n"
        "2. Run `gh api repos/acme/shop/pulls/<number>/comments`.\n"
        "3. Make the changes that are called for.\n"
        "4. Run `pytest -q`."
    )
    assert "comments" in skill.name and "comments" in skill.trigger
    assert not any(c.isdigit() for c in skill.name + skill.trigger)
    (item,) = work.cards("is:skill")
    card = mind.skills.card(item.id)
    assert (item.status, item.proofs, len(card.sources)) == ("candidate", 4, 4)
    assert "Seen in 4 sessions. Learned from e1 e2 e3 e4." in cli("skill", "show", item.id).out


def test_two_sessions_are_not_enough_however_often_they_ask(mine):
    assert mine(answer(0) + answer(1) + answer(2), answer(3) + answer(4)) == []


def test_requests_without_tool_calls_make_nothing(mine):
    assert mine(*([request, ("agent", "Done.")] for request in ASKED)) == []


def test_the_same_work_after_unlike_words_is_one_routine(mine):
    asked = ("deal with the feedback", "reviewers left notes", "see what Anna wants changed")
    (skill,) = mine(*(answer(n, request) for n, request in enumerate(asked)))
    assert "deal with the feedback" in skill.trigger and "reviewers left notes" in skill.trigger


@pytest.mark.parametrize(
    ("asked", "word"),
    [
        (
            ("ステージングにデプロイして", "ステージングへデプロイお願い", "デプロイしてください"),
            "デプロイ",
        ),
        (("выкати на стейджинг", "выкати это на стейджинг", "пора, выкати стейджинг"), "выкати"),
        (("deploy", "Deploy!", "deploy"), "deploy"),
    ],
)
def test_any_language_and_toolchain_will_do(mine, asked, word):
    (skill,) = mine(
        *(
            [
                request,
                f"$ docker build -t shop:4f2a9c{n} .",
                f"$ helm upgrade shop ./chart --set tag=4f2a9c{n} -f /tmp/values{n}.yaml",
                "$ kubectl rollout status deploy/shop --timeout 90",
            ]
            for n, request in enumerate(asked)
        )
    )
    assert word in skill.trigger and "upgrade" in skill.name
    assert commands(skill) == [
        "docker build -t shop:<hash> .",
        "helm upgrade shop ./chart --set tag=<hash> -f <path>",
        "kubectl rollout status deploy/shop --timeout 90",
    ]


def test_a_release_keeps_its_files_but_not_its_version_message_or_token(mine):
    token = "ghp_" + "a1B2c3D4e5" * 4
    (skill,) = mine(
        *(
            [
                f"cut the release {version}",
                f"$ git log v1.{n}.0..HEAD --oneline",
                ("edit", "CHANGELOG.md"),
                f"$ git commit -am '{message}'",
                f"$ git tag v{version}",
                f'$ GH_TOKEN={token} gh release create v{version} --notes "a\nb"',
            ]
            for n, (version, message) in enumerate(
                (("1.1.0", "Ship coupons"), ("1.2.0", "Tax work"), ("1.3.0", "Faster cart"))
            )
        )
    )
    assert (skill.name, skill.trigger) == ("cut-the-release", 'Use when asked "cut the release".')
    assert skill.steps == (
        "1. Run `git log v<version>..HEAD --oneline`.\n"
        "2. Edit `CHANGELOG.md`.\n"
        "3. Run `git commit -am <...>`.\n"
        "4. Run `git tag v<version>`.\n"
        "5. Run `GH_TOKEN=<...> gh release create v<version> --notes <...>`."
    )


def test_two_routines_that_share_a_step_stay_two(mine):
    reviews = ([f"review PR {n}", f"$ gh pr view {n}", f"$ gh pr diff {n}"] for n in (7, 8, 9))
    found = mine(*map(answer, range(4)), *reviews)
    assert sorted(commands(skill)[1][:7] for skill in found) == ["gh api ", "gh pr d"]


def test_one_request_met_in_two_ways_is_one_skill(mine, work):
    other_way = (
        [ASKED[n], f"$ gh pr checkout {n}", "$ gh api graphql -f query=q", "$ pytest -q"]
        for n in range(3)
    )
    assert len(mine(*map(answer, range(4)), *other_way)) == 1
    assert work.cards("is:skill")[0].proofs == 7


@pytest.mark.parametrize("asked", [("fix the tax", "rename orders", "coupons"), ("go ahead",) * 2])
def test_unlike_requests_and_replies_are_no_trigger_for_what_follows_an_edit(mine, asked):
    edits = [[("edit", file)] * (len(asked) > 2) for file in ("a.py", "b.ts", "c.sql")]
    sessions = zip((*asked, "yes, option two"), edits, strict=False)
    (skill,) = mine(*([request, *edit, *REGENERATE[1:]] for request, edit in sessions))
    assert skill.trigger == "Use before finishing a task in this project."


def test_pasted_text_is_not_the_trigger(mine):
    pasted = "Unchecked error in parseOrder()\nMedium Severity\nThe result of db.Exec() is dropped."
    (skill,) = mine(*(answer(n, pasted, "$ make client") for n in range(3)))
    assert not {"Severity", "error", "Unchecked"} & {*skill.trigger.replace('"', "").split()}


# Targets


def restart(request, switch):
    return [request, f"$ {switch}", "$ kubectl rollout restart deploy/a", "$ kubectl delete pod a"]


@pytest.mark.parametrize(
    "switch", ["kubectl config use-context {}", "kubectx {}", "ENV={} ./login.sh", "./use.sh --{}"]
)
@pytest.mark.parametrize("at_once", [True, False])
def test_targets_that_the_request_chooses_get_a_skill_each(mine, work, switch, at_once):
    prod = [restart("restart the production worker", switch.format("prod"))] * 5
    staging = [restart("restart the staging worker", switch.format("staging"))] * 3
    if not at_once:
        mine(*prod)
    found = mine(*prod * at_once, *staging)
    assert {skill.trigger: commands(skill)[0] for skill in found} == {
        'Use when asked "restart the production worker".': switch.format("prod"),
        'Use when asked "restart the staging worker".': switch.format("staging"),
    }
    assert sorted(item.proofs for item in work.cards("is:skill")) == [3, 5]


def test_a_target_that_was_asked_for_once_is_not_given_the_usual_one(mine):
    usual = [restart("restart the worker", "kubectx prod")] * 4
    found = mine(*usual, restart("restart the staging worker", "kubectx staging"))
    assert not any(is_asked_for(skill.trigger, "restart the staging worker") for skill in found)


@pytest.mark.parametrize(
    ("switch", "step"),
    [
        ("kubectl config use-context {}", "kubectl config use-context <...>"),
        ("ZONE={} ./login.sh", "ZONE=<...> ./login.sh"),
        ("cd {} && ./login.sh", "cd <path> && ./login.sh"),
    ],
)
def test_a_value_that_differs_is_a_placeholder_however_usual(mine, switch, step):
    zones = ("east", "east", "east", "east", "west")
    (skill,) = mine(*(restart("restart the worker", switch.format(zone)) for zone in zones))
    assert commands(skill)[0] == step


# Corrections

CLEAN = ["remove the old fixtures", "$ rm -rf fixtures/", "$ git clean -fdx", ("agent", "Done.")]


@pytest.mark.parametrize(
    ("reply", "skills"), [("no! that deleted my .env. revert that", 0), ("now add a test", 1)]
)
def test_work_that_the_person_corrected_is_not_mined(mine, reply, skills):
    assert len(mine(*[[*CLEAN, reply]] * 3)) == skills


def test_a_correction_that_comes_after_the_skill_counts_against_it(mine, work, mind):
    mine(CLEAN, CLEAN)
    session = work.record(*[(s[2:], 0, "ok") if s[:2] == "$ " else s for s in CLEAN])
    assert len(mine()) == 1
    work.record("no, revert that", ("agent", "Sorry."), session=session)
    mine()
    assert [item.contradictions for item in work.cards("is:skill")] == [1]


# Triggers


def test_a_trigger_quotes_whole_requests_and_covers_those_it_came_from(mine):
    asked = ("reset my local db", "wipe the database and reseed", "my db is a mess, start fresh")
    (skill,) = mine(*([one, "$ docker compose down -v", "$ pnpm seed"] for one in asked))
    assert all(f'"{one}"' in skill.trigger for one in asked)
    assert not is_asked_for(skill.trigger, "why is my db query so slow?")


def test_words_that_mostly_led_to_other_work_are_not_quoted(mine):
    others = [["carry on with the plan", "$ pytest"]] * 3
    (skill,) = mine(*map(answer, range(4)), answer(4, "carry on with the plan"), *others)
    assert "plan" not in skill.trigger


@pytest.mark.parametrize(
    ("last", "other_changes", "trigger"),
    [
        ("make site", 0, "Use after changing NEWS.md."),
        ("make site", 3, "Use when asked"),
        ("uv publish", 0, "Use when asked"),
    ],
)
def test_a_file_is_a_trigger_only_if_changing_it_calls_for_the_routine(
    mine, last, other_changes, trigger
):
    asked = ("cut a release", "ship the new version", "publish what is on main")
    typos = [["fix a typo", ("edit", "NEWS.md")]] * other_changes
    (skill,) = mine(*typos, *([r, ("edit", "NEWS.md"), "$ make notes", f"$ {last}"] for r in asked))
    assert skill.trigger.startswith(trigger)
    assert ("NEWS.md" in skill.trigger) is ("NEWS.md" in trigger)


# Pitfalls


def test_what_failed_is_a_pitfall_and_no_step(mine):
    def session(n):
        failure = (f"gh issue view {n + 11} --comments", 1, "error: projects are being deprecated")
        return [ASKED[n], failure, *answer(n)[1:]]

    (skill,) = mine(*map(session, range(3)))
    steps, traps = skill.steps.split("\n\nPitfalls:\n")
    assert "issue" not in steps
    assert traps == (
        '- `gh issue view <number> --comments` failed with "error: projects are being deprecated". '
        "`gh pr view <number> --json number,title` worked instead."
    )


def test_a_failure_behind_a_pipe_is_no_step(mine):
    hidden = ("gh run view 5 | tail", 0, "error: could not find any workflow run")
    (skill,) = mine(*(answer(n, None, hidden) for n in range(3)))
    assert "gh run" not in skill.steps


@pytest.mark.parametrize(
    ("between", "output", "advice"),
    [
        (
            ["$ docker compose up -d db"],
            "connection refused",
            "Run `docker compose up -d db` first",
        ),
        ([("edit", "env.py"), "$ docker compose up -d db"], "connection refused", None),
        (["$ ./get.sh --all"], "error: first do ./get.sh --all", None),
    ],
)
def test_a_remedy_counts_unless_an_edit_or_the_output_brought_it(mine, between, output, advice):
    plain = ["migrate the database", "$ alembic upgrade head", "$ pytest"]
    (skill,) = mine(
        plain, plain, [plain[0], ("alembic upgrade head", 1, output), *between, *plain[1:]]
    )
    assert advice in skill.steps if advice else "Pitfalls" not in skill.steps


# Commands in the same order


def test_a_sequence_is_found_through_looking_around_and_one_offs(mine, folder):
    noisy = [
        ["$ ls", "$ make openapi", "$ ./once.sh", "$ make client", "$ git status", "$ make test"],
        [("make test", 2), f"$ cd {folder} && make openapi && make client", "$ make test 2>&1"],
        ["$ mkdir /tmp/a", "$ make openapi", "$ make client", "$ make test", "$ git add ."],
    ]
    (skill,) = mine(*(["Change it", ("edit", f"{folder}/api/openapi.yaml"), *c] for c in noisy))
    assert skill.steps == "1. Run `make openapi`.\n2. Run `make client`.\n3. Run `make test`."
    assert skill.name == "after-changing-openapi-yaml-run-openapi-client-test"
    assert skill.trigger == "Use after changing api/openapi.yaml."


def test_what_differed_each_time_becomes_a_placeholder(mine):
    (skill,) = mine(
        *(
            [goal, f"$ cd api && alembic revision -m {name}", f"$ pytest -q tests/{name}.py"]
            for name, goal in (
                ("a", "Add a migration"),
                ("b", "migration for b"),
                ("c", "Migration!"),
            )
        )
    )
    assert commands(skill) == ["cd api && alembic revision -m <...>", "pytest -q <path>"]
    assert "migration" in skill.name


@pytest.mark.parametrize(
    "steps",
    [
        [*REGENERATE[1:3], ("make test", 2)],
        [(command[2:], None) for command in REGENERATE[1:]],
        ["$ ls", "$ git status", "$ git diff", "$ git add .", "$ git commit -m x", "$ git push"],
        ["$ ruff format", "$ ruff check", "$ pytest"],
    ],
    ids=["failure", "unknown exit codes", "looking and committing", "checks alone"],
)
def test_what_is_no_routine(mine, steps):
    assert mine(*[["tidy the checkout", *steps]] * 4) == []


def test_variations_on_a_sequence_make_one_skill_and_a_different_job_another(mine):
    routines = [["$ make proto", "$ ruff check", "$ pytest"]] * 5 + [["$ mypy", "$ pytest"]] * 3
    routines += [["$ ./scripts/seed.sh", "$ pytest"]] * 3
    first, second = mine(*(["Change it", *steps] for steps in routines))
    assert commands(first) == ["make proto", "ruff check", "pytest"]
    assert "seed.sh" in second.steps


def test_random_words_and_commands_make_no_skill_and_hide_none(mine):
    dice, jobs = random.Random(1), [f"$ make job{n}" for n in range(30)]
    topics = [
        "cart",
        "order",
        "tax",
        "coupon",
        "login",
        "search",
        "export",
        "invoice",
        "stock",
        "email",
    ]
    weights = [1 / (rank + 1) for rank in range(30)]
    noise = [
        [f"rework the {' '.join(dice.sample(topics, 2))}", *dice.choices(jobs, weights, k=8)]
        for _ in range(150)
    ]
    real = [["Change it", *dice.choices(jobs, k=2), "$ make api", "$ make client"] for _ in "abc"]
    (skill,) = mine(*noise, *real)
    assert commands(skill) == ["make api", "make client"]


# As history grows


def pushed(count):
    return [answer(n, None, "$ git push") for n in range(3, 3 + count)]


def test_an_untouched_candidate_follows_the_routine_and_keeps_its_evidence(mine, work):
    mine(*map(answer, range(3)))
    (skill,) = mine(*pushed(5))
    assert commands(skill)[-1] == "git push"
    assert [(item.revision, item.proofs) for item in work.cards("is:skill")] == [(2, 8)]


@pytest.mark.parametrize("act", ["reject", "edit", "trial", "forget"])
def test_what_the_person_has_dealt_with_is_neither_rewritten_nor_mined_again(
    mine, work, mind, cli, act
):
    mine(*map(answer, range(3)))
    (item,) = work.cards("is:skill")
    if act == "edit":
        mind.skills.edit(item.id, HUMAN, SkillContent("mine", "Use on Fridays.", "1. Rest."))
    elif act == "trial":
        TrialRows(mind.store).begin(item, "hash", TrialSpec("/", (), "true", 1, 0), 0)
    else:
        assert cli(act, item.id, *["--yes"] * (act == "forget")).code == 0
    before = mine()
    assert len(before) == (act != "forget")
    assert mine(*pushed(5)) == before


def test_a_routine_that_the_person_has_written_down_is_not_mined(mine, mind, project):
    steps = "1. Run `gh pr view`.\n2. Run `gh api repos/<owner>/<repo>/pulls/<n>/comments`."
    mind.skills.add(SkillContent("feedback", "Use for feedback.", steps), project.id, HUMAN)
    assert [skill.name for skill in mine(*map(answer, range(3)))] == ["feedback"]


def test_what_an_earlier_release_mined_is_not_found_again(mine, mind, project):
    keys = [hashlib.sha256(key.encode()).hexdigest()[:16] for key in ("alembic", "pytest")]
    RoutineRows(mind.store).add(None, project.id, keys, 0)
    migrating = ["migrate it", "$ alembic upgrade head", "$ pytest"]
    (skill,) = mine(*[migrating] * 3, *[REGENERATE] * 3)
    assert "make client" in skill.steps


def test_sessions_of_two_projects_do_not_add_up(mine, work, mind, tmp_path):
    (other := tmp_path / "other").mkdir()
    steps = [(step[2:], 0) if step[0] == "$" else step for step in REGENERATE]
    mind.capture.close_session("codex", work.record(*steps, folder=other))
    assert mine(REGENERATE, REGENERATE) == []
    assert len(mine(REGENERATE)) == 1
