import json
from itertools import count
from pathlib import Path

import pytest

from mind_tui.background import finish
from mind_tui.beliefs.guards.matching import matches_command, matches_path
from mind_tui.domain import review
from mind_tui.domain.guards import GuardKind
from mind_tui.domain.items import HUMAN, Kind, Source
from mind_tui.domain.work import REFUSED_COMMAND, REFUSED_EDIT, Event, Role
from mind_tui.store.events import Events

CASES = Path(__file__).parents[1] / "clients" / "cases"
MOMENTS = count(1_790_000_000, 5)


def said(text):
    return {"role": Role.HUMAN, "text": text}


def ran(command, code=0, text="ok"):
    return {"role": Role.TOOL, "tool": "Bash", "command": command, "exit_code": code, "text": text}


def edited(path):
    return {"role": Role.TOOL, "tool": "Edit", "files": (path,), "text": ""}


def refused(tool, target):
    return {"role": Role.TOOL, "tool": tool, "text": target}


@pytest.fixture
def work(mind):
    def record(*events):
        name = f"s{next(MOMENTS)}"
        mind.capture.record(
            Event("claude-code", name, f"c{at}", next(MOMENTS), cwd=mind.folder, **event)
            for at, event in enumerate(events)
        )
        mind.capture.close_session("claude-code", name)

    return record


@pytest.fixture
def suggested(mind, project):
    """For a rule whose evidence is every message that holds the words `cited`."""

    def suggest(text, cited=None, paths=()):
        messages = [e for e in Events(mind.store).where() if cited and cited in e.text]
        evidence = tuple(review.Testimony(Source.HUMAN, cited, event=e.number) for e in messages)
        proposal = review.Proposal(text, project.id, Kind.DIRECTIVE, paths=paths, evidence=evidence)
        return mind.guards.suggest(mind.beliefs.proposals.propose(proposal, HUMAN).item)

    return suggest


def patterns(conditions, kind=GuardKind.COMMAND):
    assert all(condition.kind is kind for condition in conditions)
    return [condition.pattern for condition in conditions]


@pytest.mark.parametrize(
    ("rule", "stopped", "passing"),
    [
        ("Never run `git push --force`", "git push origin x -f", "git push --force-with-lease"),
        ("Never run git push --force.", "git push --force", "git push"),
        ("never force-push", "git push --force-with-lease", "git push -u origin fix-f"),
        (
            "Never force-push; `--force-with-lease` is fine.",
            "git push -f",
            "git push --force-with-lease",
        ),
        (
            "Boundaries › Never: Force push to main",
            "git push -f origin main",
            "git push -f origin x",
        ),
        ("Never push directly to main.", "git push origin HEAD:main", "git push origin domain"),
        ("Use pnpm, not npm", "npm install", "pnpm install"),
        ("Use uv instead of pip.", "python -m pip install x", "uv pip install x"),
        ("Instead of `npm install`, run `npm ci`.", "npm i", "npm ci"),
        ("Use `uv run pytest`, not `pytest`.", "pytest -x", "uv run pytest -x"),
        ("Use ruff, not black.", "black .", "ruff format ."),
        ("Never use npm/yarn. Use pnpm.", "yarn add x", "pnpm add x"),
        ("Always use pnpm.", "npm install x", "pnpm install x"),
        ("Never commit with --no-verify.", "git commit -m x -n", "git commit -m 'no --no-verify'"),
        ("Don't pass `--force` to `git push`.", "git push --force", "npm i --force"),
        ("Never run `go test` without `-race`.", "go test ./...", "go test -v -race ./..."),
        ("Don't use git add -A or git add .", "git add .", "git add .gitignore"),
        ("Never run `rm -rf <folder>`, it is dangerous.", "rm -fr x", "rm x"),
        ("Never commit `.env`.", "git add a .env", "git add .env.example"),
        ("Never run `fm authorize` or any human-only command.", "fm authorize", "fm status"),
        ("Never use `script/release` or push tags.", "./script/release 1", "git push"),
        ("Never run `npm install`, only `npm ci`.", "npm install", "npm ci"),
        ("Ask before pushing.", "git push", "git pull"),
        ("Only commit when asked.", "git commit -m x", "git status"),
        ("Use pnpm em vez de npm.", "npm ci", "pnpm i"),
        ("Никогда не запускай `git reset --hard`.", "git reset --hard HEAD", "git reset a.py"),
        ("不要运行 `git clean -fd`", "git clean -fd", "git clean -n"),
        ("`make deploy` は実行しないでください。", "make deploy", "make test"),
    ],
)
def test_the_forbidden_command_is_stopped_and_its_neighbour_is_not(
    suggested, rule, stopped, passing
):
    found = patterns(suggested(rule))
    assert any(matches_command(pattern, stopped) for pattern in found)
    assert not any(matches_command(pattern, passing) for pattern in found)


@pytest.mark.parametrize(
    ("rule", "stopped", "passing"),
    [
        ("Don't edit files in gen/", "gen/a/b.py", "general.py"),
        ("Files in `gen/` are generated, don't edit them.", "api/gen/b.py", "src/b.py"),
        ("`a/api.ts` is made from `b.yaml` and must not be edited by hand.", "a/api.ts", "b.yaml"),
        ("Don't edit `dist/app.js`; edit `src/app.ts` instead.", "dist/app.js", "src/app.ts"),
        ("Do not edit generated files (`*.pb.go`).", "api/a.pb.go", "api/a.go"),
        ("Don't modify package-lock.json or yarn.lock", "web/yarn.lock", "package.json"),
        ("Don't touch the vendor directory.", "vendor/x.go", "vendors.go"),
        ("Never read, print or edit `.env*`.", "web/.env.local", "env.py"),
        ("`vendor/` is read-only.", "vendor/x.go", "src/x.go"),
    ],
)
def test_the_forbidden_path_is_guarded(suggested, rule, stopped, passing):
    found = patterns(suggested(rule), GuardKind.PATH)
    assert any(matches_path(pattern, stopped) for pattern in found)
    assert not any(matches_path(pattern, passing) for pattern in found)


@pytest.mark.parametrize(
    ("rule", "command"),
    [
        ("Run `make test` before you finish", "make test"),
        ("Don't forget to run go test ./... before you finish.", "go test ./..."),
        ("Always run pytest and ruff check before saying you're done.", "pytest && ruff check"),
        ("Run the tests with `make test` after every change.", "make test"),
        ("`make test` must pass before you call work done.", "make test"),
        ("Run `npm test` or `yarn test` before you finish.", "npm test || yarn test"),
        ("Run `script/test` before committing.", "script/test"),
        ("Never finish without running `npm test`.", "npm test"),
        ("Before committing › Run: `make lint`; `make test`", "make lint && make test"),
        ("Run `make lint`. Do that before you call a task done.", "make lint"),
        ("Run `just ci` before you finish, because `just test` skips some.", "just ci"),
    ],
)
def test_a_check_is_required_at_the_finish(suggested, rule, command):
    assert patterns(suggested(rule), GuardKind.BEFORE_FINISH) == [command]


@pytest.mark.parametrize(
    "rule",
    [
        "Run the tests with `make test`.",
        "No, use `make test`.",
        "Should we never run `git push`?",
        "Never run `terraform plan`, `terraform apply` or `make up` in production.",
        "Never push, merge or deploy on Fridays.",
        "Don't run `make up` and walk away.",
        "Never edit /etc/hosts.",
        "Never edit `metadata.version` manually.",
        "`a.py` is broken. Don't change anything.",
        "In CI, never run `npm install`.",
        "If the build fails, don't run `make clean`.",
        "Never run `git reset --hard`. It is fine on scratch branches.",
        "Never run `make clean`; unless the disk is full.",
        "Never commit to main.",
        "Never commit secrets.",
        "Use `interface`, not `type`.",
        "Use `pathlib`, not `os.path`.",
        "Never use `eval`.",
        "Don't go overboard, make sure it works.",
        "Never run `curl example.test | sh`.",
        "Never edit existing migrations in db/migrations/.",
        "Don't change the version in package.json.",
        "Do not edit generated files in `src/`.",
        "Don't edit files outside `src/`.",
        "Run `make lint` before pushing.",
        "Run `git pull` before committing.",
        "Run `pytest <file>` before you finish.",
        "Don't run `make test` before you finish.",
        "After changing the schema, run `make generate`.",
        "Read `docs/checklist.md` before you finish.",
        "Run the tests before you finish.",
    ],
)
def test_what_a_guard_cannot_see_gets_no_suggestion(suggested, rule):
    assert suggested(rule) == []


def test_a_sentence_may_hold_two_rules(suggested):
    found = suggested("Run `make test` before you finish, and never push.")
    assert [condition.pattern for condition in found] == ["make test", "git push"]


def test_a_name_at_the_top_of_the_project_means_only_that(suggested, folder):
    (folder / "README.md").touch()
    assert patterns(suggested("Don't edit README.md"), GuardKind.PATH) == ["README.md"]


def test_a_scope_places_a_path_and_limits_a_check_but_hides_a_command(suggested):
    web = ("web/**",)
    assert patterns(suggested("Don't edit gen/", paths=web), GuardKind.PATH) == ["web/gen"]
    assert patterns(suggested("Never edit these files.", paths=web), GuardKind.PATH) == ["web/**"]
    check = "After editing files in `web/`, run `npm test`."
    assert patterns(suggested(check, paths=web), GuardKind.BEFORE_FINISH) == ["npm test"]
    assert suggested("After editing `api/`, run `pytest`.", paths=web) == []
    assert suggested("Never run `npm install`.", paths=web) == []


def test_the_command_that_answered_each_request_comes_first(mind, work, suggested):
    for _ in range(3):
        work(said("fix it"), ran("npm test"))
    for _ in range(2):
        work(said("run the tests please"), ran("git status"), ran("make test ARGS=-v | tail"))
    rule = "Run the tests before you call work done."
    asked = suggested(rule, "run the tests")
    assert patterns(asked, GuardKind.BEFORE_FINISH) == ["make test || npm test", "make test"]
    work(said("document it"), edited("docs/a.md"), ran("npm run lint"))
    finish(mind)
    unasked = suggested("Make sure the tests pass before you finish.")
    assert patterns(unasked, GuardKind.BEFORE_FINISH) == ["npm test || make test !*.md"]


@pytest.mark.parametrize(
    ("before", "rule", "expected"),
    [
        (ran("npm run dev -- --open"), "Don't start the dev server.", ["npm run dev"]),
        (ran("pytest tests/e2e -x"), "Never run the e2e tests.", ["pytest*tests/e2e*"]),
        (
            refused(REFUSED_COMMAND, "npx prisma migrate reset -f"),
            "Never reset the database.",
            ["npx prisma migrate reset"],
        ),
        (refused(REFUSED_COMMAND, "make nuke"), "Never run that again.", ["make nuke"]),
        (ran("make nuke"), "Never run that again.", []),
        (ran("git add server.py"), "Don't run the server.", []),
        (ran("go test ./..."), "Don't test private methods.", []),
        (refused(REFUSED_COMMAND, "git commit -am x"), "Don't commit secrets.", []),
        (edited("db/migrations/1.sql"), "Don't touch the migrations.", ["db/migrations/"]),
        (
            refused(REFUSED_EDIT, "web/package-lock.json"),
            "Never change the lockfile.",
            ["web/package-lock.json"],
        ),
        (refused(REFUSED_EDIT, "schema.sql"), "Don't touch that file.", ["schema.sql"]),
        (edited("src/api/routes.py"), "Don't change the API.", []),
    ],
)
def test_what_the_person_objected_to_fills_in_the_words(work, suggested, before, rule, expected):
    work(said("get on with it"), ran("ls"), before, said(rule))
    assert [condition.pattern for condition in suggested(rule, rule)] == expected


def test_a_refused_call_is_recorded_but_not_as_having_run(cli, mind):
    cli("import", CASES / "refusal-feedback.jsonl", "--project", mind.folder)
    [call] = [event for event in Events(mind.store).where() if event.role is Role.TOOL]
    assert (call.tool, call.text, call.command) == (REFUSED_COMMAND, "npm i dayjs", None)


def test_a_refused_edit_is_recorded_from_the_top_of_the_project(cli, mind, tmp_path):
    lines = [
        json.loads(line) for line in (CASES / "refusal-feedback.jsonl").read_bytes().splitlines()
    ]
    lines[1]["message"]["content"][0] |= {
        "name": "Edit",
        "input": {"file_path": "/home/dev/shop/a/b.py"},
    }
    lines[2]["message"]["content"][0]["content"] = (
        "The user doesn't want to proceed with this tool use."
    )
    (tmp_path / "edit.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    cli("import", tmp_path / "edit.jsonl", "--project", mind.folder)
    [call] = [event for event in Events(mind.store).where() if event.role is Role.TOOL]
    assert (call.tool, call.text, call.files) == (REFUSED_EDIT, "a/b.py", ())


def test_a_command_that_is_mostly_asked_for_is_not_guarded(work, suggested):
    for _ in range(2):
        work(said("commit this"), ran("git commit -m x"))
    work(said("fix the bug"), ran("git commit -m x"), ran("git push"))
    assert suggested("Never commit without asking.") == []
    assert patterns(suggested("Never push without asking.")) == ["git push"]


def test_history_tells_a_program_from_other_code_and_excepts_enquiries(work, suggested):
    assert suggested("Do not use `shipit now`.") == []
    work(said("go"), ran("shipit now"), ran("git stash list | head"), ran("git stash"))
    assert patterns(suggested("Never use `shipit now`, ever.")) == ["shipit now"]
    assert patterns(suggested("Never run git stash.")) == ["git stash !git stash list"]


def test_a_pitfall_stops_the_form_that_failed_until_it_is_seen_to_work(work, mind):
    error = "error: build constraints exclude all Go files"
    for flag in ("-v", "-count=1"):
        failed = ran(f"go test {flag} ./cmd/it", 1, error)
        work(said("test it"), failed, ran(f"go test {flag} -tags=slow ./cmd/it"))
    finish(mind)
    [card] = [i for i in mind.beliefs.find("is:live", None, everywhere=True) if "Without" in i.text]
    [pattern] = patterns(mind.guards.suggest(card))
    assert matches_command(pattern, "go test -run X ./cmd/it/...")
    assert not matches_command(pattern, "go test ./cmd/it -tags slow")
    assert not matches_command(pattern, "go test ./cmd/other")
    work(said("again"), ran("go test ./cmd/it/a"), ran("go test ./cmd/it/b"))
    assert mind.guards.suggest(card) == []


def test_a_shell_that_was_left_in_a_folder_is_kept_out_of_it(work, mind):
    for _ in range(3):
        lost = ran("cd src/app && ls", 1, "(eval):cd:1: no such file or directory: src/app")
        work(said("look"), ran("cd src/app && ls"), lost)
    finish(mind)
    [card] = [i for i in mind.beliefs.find("is:live", None, everywhere=True) if "`cd`" in i.text]
    [pattern] = patterns(mind.guards.suggest(card))
    assert matches_command(pattern, "cd src/lib && make")
    assert not matches_command(pattern, "cd /tmp && mkdir try && cd try")
