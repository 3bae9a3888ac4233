"""What a tool call brings: a scoped rule, a pitfall, a skill, or whatever a K-line ties to it."""

import itertools
import json
import re
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from benchmarks.sandbox import Sandbox
from mind_tui.domain.items import HUMAN, Kind
from mind_tui.domain.review import Proposal
from mind_tui.store.contests import Contests
from mind_tui.store.klines import KLines, NewKLine
from mind_tui.store.traces import Traces
from mind_tui.store.triggers import TriggerIndex

RULE = "Always keep amounts in whole cents."
PITFALL = "If pytest fails with `address already in use`, stop the dev server"
IN_USE = "E   OSError: [Errno 98] Address already in use\n1 failed in 0.3s"
CALLS = itertools.count()


def ids(reply):
    return re.findall(r"\[([bse]\d+) ", json.dumps(reply))


@pytest.fixture
def folder(make_repo, monkeypatch):
    root = make_repo("shop", files={"billing/tax.py": "", "web/app.py": "", "README.md": ""})
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def remember(cli):
    return lambda *arguments: cli("remember", *arguments, "--json").json["id"]


@pytest.fixture
def rule(remember):
    return remember(RULE, "--path", "billing/**")


@pytest.fixture
def use(hook):
    """use(tool, its input, **fields): the ids that Claude Code's model is sent after that call."""

    def run(tool, given, name="PostToolUse", client="claude-code", **fields):
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"c{next(CALLS)}"}
        return ids(hook(client, name, **{"tool_response": ""} | call | fields))

    return run


@pytest.fixture
def shell(use):
    def run(command, output="", code=0, **fields):
        if code:
            fields |= {"name": "PostToolUseFailure", "error": f"Exit code {code}\n{output}"}
        return use("Bash", {"command": command}, tool_response={"stdout": output}, **fields)

    return run


@pytest.fixture
def read(use, folder):
    return lambda path, **fields: use("Read", {"file_path": str(folder / path)}, **fields)


def test_a_scoped_rule_arrives_alone_at_the_first_touch_and_only_then(cli, remember, rule, read):
    remember("Be brief.")
    assert read("web/app.py") == []
    assert cli("why").code != 0
    assert [read("billing/tax.py"), read("billing/tax.py")] == [[rule], []]
    why = cli("why", "--json").json
    assert (why["request"], why["action"], why["mode"]) == ("r1", "Read billing/tax.py", "tool")
    assert "It is for billing/**, and the call read or changed a file" in why["items"][0]["reason"]
    assert "after a tool call" in cli("why").out
    assert "not one that it waits for" in cli("why", "r1", "b2").out


def test_each_context_gets_it_once_and_a_prompt_does_not_repeat_it(cli, hook, rule, read):
    assert read("billing/tax.py") == [rule]
    assert ids(hook("claude-code", "UserPromptSubmit", prompt="Round billing/tax.py")) == []
    assert read("billing/tax.py", agent_id="a1") == [rule]
    assert read("billing/tax.py", session_id="s2") == [rule]
    assert ids(hook("claude-code", "SessionStart", source="compact")) == []
    assert [read("billing/tax.py"), read("billing/tax.py")] == [[rule], []]
    cli("edit", rule, "Always keep amounts in whole pence.")
    assert [read("billing/tax.py"), read("billing/tax.py")] == [[rule], []]
    assert ids(hook("codex", "UserPromptSubmit", prompt="Round billing/tax.py")) == [rule]
    assert read("billing/tax.py", client="claude-code") == []


@pytest.mark.parametrize(
    ("command", "cwd", "expected"),
    [
        ("cat billing/tax.py", "", True),
        ("nl -ba ./billing/tax.py | sed -n '1,40p'", "", True),
        ("head -n 5 ../billing/tax.py", "web", True),
        ("cat tax.py", "billing", True),
        ("cd billing && cat tax.py", "", True),
        ("cd ../billing && cat tax.py", "billing", True),
        ("cd .. && cat billing/tax.py", "", True),
        ("bash -lc 'rg -n -t py rate billing'", "", True),
        ("git show HEAD:billing/tax.py", "", True),
        ("sed -i 's/7/8/' billing/tax.py", "", True),
        ("cat > billing/new.py <<EOF\nx\nEOF", "", True),
        ("rg -t py billing web", "", False),
        ("head -n 5 ../README.md", "billing", False),
        ("ls billing && echo billing/tax.py", "", False),
        ("git commit -m 'cat billing/tax.py'", "", False),
        ("cat > notes <<EOF\ncat billing/tax.py\nEOF", "", False),
        ("cat web/billing/tax.py /elsewhere/billing/tax.py", "", False),
    ],
)
def test_files_touched_through_the_shell(rule, shell, folder, command, cwd, expected):
    assert shell(command, cwd=str(folder / cwd)) == [rule] * expected


def test_a_file_that_is_not_there_was_not_read(rule, shell):
    assert shell("cat billing/vat.py", NO_FILE.format("billing/vat.py"), 1) == []
    found = "billing/tax.py:3:# the rate does not exist yet"
    assert shell("grep -Hn rate billing/tax.py", found) == [rule]


@pytest.mark.parametrize(
    ("client", "name", "tool", "given", "expected"),
    [
        ("claude-code", "PostToolUse", "Grep", {"pattern": "a b", "path": "billing"}, True),
        ("claude-code", "PostToolUse", "Grep", {"pattern": "billing/tax.py"}, False),
        ("claude-code", "PostToolUse", "Glob", {"pattern": "*", "path": "billing"}, False),
        ("claude-code", "PostToolUse", "Write", {"file_path": "billing/new file.py"}, True),
        ("codex", "PostToolUse", "apply_patch", {"command": "*** Add File: billing/a.py"}, True),
        ("cursor", "postToolUse", "Read", {"path": "billing/tax.py"}, True),
        ("cursor", "postToolUse", "Shell", {"command": "cat a", "cwd": "billing"}, True),
        ("cursor", "postToolUseFailure", "Shell", {"command": "cat billing/tax.py; false"}, False),
        ("gemini", "AfterTool", "replace", {"file_path": "billing/tax.py"}, True),
        ("gemini", "AfterTool", "read_many_files", {"include": ["billing/*.py"]}, True),
        (
            "gemini",
            "AfterTool",
            "run_shell_command",
            {"command": "cat a", "dir_path": "billing"},
            True,
        ),
    ],
)
def test_every_clients_tools(rule, use, mind, client, name, tool, given, expected):
    assert use(tool, given, name, client) == [rule] * expected
    assert Traces(mind.store).count(None) == expected


def test_gemini_gets_it_again_after_a_compression(rule, use, tmp_path):
    (chat := tmp_path / "chat.jsonl").write_text("{}\n")

    def read():
        given = {"file_path": "billing/tax.py"}
        return use("read_file", given, "AfterTool", "gemini", transcript_path=str(chat))

    assert [read(), read()] == [[rule], []]
    chat.write_text('{}\n{"content": "<state_snapshot>"}\n')
    assert [read(), read()] == [[rule], []]


def test_worktrees_links_and_other_projects(rule, read, folder, tmp_path, make_repo):
    for tree in (tmp_path / "beside", folder / ".claude" / "worktrees" / "inside"):
        subprocess.run(["git", "worktree", "add", "-q", tree], cwd=folder, check=True)
        assert read(tree / "billing/tax.py", session_id=f"from {tree}", cwd=str(tree)) == [rule]
        assert read(tree / "billing/tax.py", session_id=f"into {tree}") == [rule]
    (link := tmp_path / "link").symlink_to(folder)
    assert read(link / "billing/tax.py", session_id="linked", cwd=str(link)) == [rule]
    (folder / "web" / "tax.py").symlink_to("../billing/tax.py")
    assert read("web/tax.py", session_id="alias") == [rule]
    other = make_repo("other", files={"billing/tax.py": ""})
    assert read(other / "billing/tax.py") == []
    assert read(other / "billing/tax.py", session_id="there", cwd=str(other)) == []


def test_a_scope_is_exact_and_follows_every_change(cli, remember, read):
    one = remember(RULE, "--path", "billing/tax.py")
    assert read("tax.py") == []
    cli("edit", one, "--path", "*.py", "--path", "!billing/**")
    assert read("billing/tax.py") == []
    cli("retire", one)
    assert read("web/app.py") == []
    cli("undo")
    assert read("web/app.py") == [one]


def test_what_may_not_be_sent_leaves_no_trace(cli, remember, rule, read, shell, folder, mind):
    cli("propose", "If make fails with `no rule`, run configure")
    assert shell("make", "no rule", 2) == []
    remember(PITFALL)
    (folder / "CLAUDE.md").write_text(f"- {PITFALL}\n")
    assert shell("pytest", IN_USE, 1) == []
    cli("pause")
    assert read("billing/tax.py") == []
    cli("resume")
    cli("check", "add", rule, "--file", "README.md", "--yes")
    (folder / "README.md").unlink()
    assert read("billing/tax.py") == []
    assert Traces(mind.store).count(None) == 0


def test_what_does_not_fit_comes_with_the_next_touch(cli, remember, read, mind):
    cli("config", "set", "budget", "400")
    rules = [remember(f"{word} " * 30, "--path", "billing/**") for word in ("cents", "taxes")]
    first, second = read("billing/tax.py"), read("billing/tax.py")
    assert len(first) == 1 and sorted(first + second) == rules and read("billing/tax.py") == []
    assert all(each.used <= 400 for each in Traces(mind.store).recent(None, 9))
    assert Contests(mind.store).latest() == 0


def test_a_typed_pitfall_arrives_with_its_failure_even_if_the_start_had_it(hook, remember, shell):
    pitfall = remember(PITFALL)
    assert ids(hook("claude-code", "SessionStart")) == [pitfall]
    assert shell("pytest", "3 passed") == shell("pytest", "assert 1 == 2\n1 failed", 1) == []
    buried = "collecting\n" * 500 + f"\x1b[31m{IN_USE}\x1b[0m\n" + "teardown\n" * 500
    assert [shell("pytest 2>&1 | cat", buried), shell("pytest", IN_USE, 1)] == [[pitfall], []]


def test_codex_needs_no_exit_code(remember, use):
    pitfall = remember(PITFALL)
    said = [("3 passed", []), (IN_USE, [pitfall])]
    for output, expected in said:
        assert use("Bash", {"command": "pytest"}, client="codex", tool_response=output) == expected


LINT = "a.py:3:1: ANN201 Missing return type annotation for public function `f`"
NO_FILE = "cat: {}: No such file or directory"


@pytest.mark.parametrize(
    ("failure", "remedy", "another"),
    [
        (("ruff check .", LINT, 1), ("ruff check .",), ("ruff check .", "a.py:1:1: E501 long", 1)),
        (
            ("cat web/ci.yml", NO_FILE.format("web/ci.yml"), 1),
            ("cat web/ci.yaml", "jobs:"),
            ("cat ci.yml", NO_FILE.format("ci.yml"), 1),
        ),
        (
            ("cat web/lib/a.py", NO_FILE.format("web/lib/a.py"), 1),
            ("cat web/a.py", "pass"),
            ("cat lib/a.py", NO_FILE.format("lib/a.py"), 1),
        ),
        (
            ("go test ./e2e", "error: constraints exclude all files in /w/e2e for now", 1),
            ("go test -tags=e2e ./e2e", "ok  e2e 0.1s"),
            ("go test ./e2e", "--- FAIL: TestA", 1),
        ),
        (("pytest web", "", 1), ("DB=test pytest web",), ("DB=test pytest web", "", 1)),
        (("npm install", "", 1), ("pnpm install",), ("npm test", "", 1)),
    ],
)
def test_a_learned_pitfall_arrives_with_the_mistake(cli, hook, shell, failure, remedy, another):
    for session in ("a", "b", "c"):
        hook("claude-code", "UserPromptSubmit", prompt="change it", session_id=session)
        shell(*failure, session_id=session)
        shell(*remedy, session_id=session)
        hook("claude-code", "Stop", session_id=session)
    cli("consolidate")
    cards = [*cli("list", "is:candidate", "--json").json, *cli("list", "is:weak", "--json").json]
    [card] = [c["id"] for c in cards if not c["text"].startswith(("Routine", "There is no `web/l"))]
    assert shell(*failure) == []
    assert cli("accept", card).code == 0
    assert [shell(*remedy), shell(*another), shell(*failure)] == [[], [], [card]]
    cli("edit", card, "Mind the usual slip.")
    assert shell(*failure, session_id="reworded") == [card]


def test_a_path_from_the_top_in_a_subfolder(remember, shell, folder):
    from mind_tui.domain.pitfalls import Incident, IncidentKind
    from mind_tui.learning.pitfalls.paths import directory_lesson

    slips = [Incident(IncidentKind.DIRECTORY, "", n, n, 0, "") for n in range(3)]
    card, inside = remember(directory_lesson(slips).text), str(folder / "web")
    assert shell("cat gone.py", NO_FILE.format("gone.py"), 1, cwd=inside) == []
    assert shell("cat web/gone.py", NO_FILE.format("web/gone.py"), 1) == []
    assert shell("cat README.md", NO_FILE.format("README.md"), 1, cwd=inside) == [card]


def test_a_skill_arrives_with_its_trigger_once_it_is_active(cli, shell, skill_folder, tasks_file):
    source = skill_folder()
    text = (source / "SKILL.md").read_text().replace("finishing a parcel", "running `make proto`")
    (source / "SKILL.md").write_text(text)
    skill = cli("skill", "add", source, "--json").json["id"]
    assert shell("make proto") == []
    cli("skill", "trial", skill, "--tasks", tasks_file("t"), "--runner", "touch done", "--yes")
    assert cli("skill", "activate", skill, "--anyway", "it is cheap").code == 0
    assert [shell("make test"), shell("make proto"), shell("make proto")] == [[], [skill], []]


def test_klines_fire_on_paths_and_on_commands_that_really_run(cli, remember, shell, read):
    facts = [remember(text, "--kind", "observation") for text in ("Staging is slow", "VAT is 7%")]
    cli("society", "kline", "add", "$ make deploy", facts[0])
    cli("society", "kline", "add", "Billing/**", facts[1])
    cli("society", "kline", "add", "readme", *facts)
    assert shell("echo make deploy") == read("README.md") == []
    assert shell("make -j2 deploy") == [facts[0]]
    assert "The K-line k1 ties it to the command" in cli("why", "--json").json["items"][0]["reason"]
    assert read("billing/tax.py") == [facts[1]]
    cli("society", "kline", "remove", "k2")
    assert read("billing/tax.py", session_id="s2") == []


def test_a_learned_kline_fires_unless_it_is_faint_or_goes_with_everything(mind, remember, read):
    texts = ("Staging is slow", "VAT is 7%", "The logo is green", "Mail goes by relay")
    facts = [remember(text, "--kind", "observation") for text in texts]
    klines = KLines(mind.store)
    line = klines.add_learned(NewKLine(mind.project().id, "path", "a.py", ("a.py",), "a.py"))
    klines.weigh(line, 1, 0.15)
    assert read("a.py") == []
    klines.weigh(line, 1, 0.3)
    assert read("a.py") == facts[:1]
    for number in (2, 3, 4):
        klines.weigh(line, number, 0.3)
    assert read("a.py", session_id="s2") == []


def test_nothing_private_is_kept(cli, remember, shell, on_disk, monkeypatch):
    pitfall = remember("If pytest fails with `quokka is asleep`, wake it")
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    assert shell(f"TOKEN={secret} pytest", "Quokka is asleep", 1) == [pitfall]
    monkeypatch.setenv("MIND_CAPTURE", "off")
    assert shell("pytest -k wombat", "Quokka is asleep", 1, session_id="s2") == [pitfall]
    assert cli("forget", pitfall, "--yes").code == 0
    assert on_disk(secret) == on_disk("wombat") == on_disk("quokka") == []


def test_forgetting_a_call_erases_it_from_its_trace(cli, hook, rule, shell, on_disk):
    hook("claude-code", "UserPromptSubmit", prompt="Fix the rounding")
    assert shell("grep numbat billing/tax.py") == [rule]
    assert cli("forget", "v2", "--yes").code == 0
    assert on_disk("numbat") == [] and "Fix the rounding" in cli("why", "r1").out


def test_tool_calls_leave_the_turns_of_standing_rules_alone(cli, hook, remember, rule, read, mind):
    cli("config", "set", "budget", "400")
    for word in ("apples", "bridges", "candles"):
        remember(f"Always {f'{word} ' * 25}")
    hook("claude-code", "SessionStart")
    traces, project = Traces(mind.store), mind.project().id
    turn = traces.turn(project)
    for session in range(101):
        assert read("billing/tax.py", session_id=f"n{session}") == [rule]
    assert traces.turn(project) == turn != 0


def test_a_restored_store_knows_its_triggers(cli, rule, read, home, tmp_path, elsewhere):
    assert read("billing/tax.py") == [rule]
    cli("export", tmp_path / "all.jsonl")
    elsewhere("second")
    assert cli("import", tmp_path / "all.jsonl").code == 0
    home.rename(tmp_path / "first")
    (tmp_path / "second").rename(home)
    assert read("billing/tax.py", session_id="s2") == [rule]


def test_a_busy_store_still_brings_a_rule_that_is_not_indexed_yet(rule, read, home):
    with closing(sqlite3.connect(home / "mind.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert read("billing/tax.py") == [rule]


def test_a_call_looks_at_few_of_many_triggers(mind, project):
    for n in range(60):
        paths = (f"services/part{n}/**",)
        scoped = Proposal(f"Rule {n}", project.id, Kind.DIRECTIVE, paths=paths)
        mind.beliefs.verdicts.remember(scoped, HUMAN)
    while mind.recall.work():
        pass
    assert len(TriggerIndex(mind.store).under({"", "services", "part7"}, project.id)) <= 2


@pytest.mark.parametrize("daemon", ["off", "on"])
def test_calls_made_side_by_side_bring_it_once(tmp_path, daemon):
    with Sandbox(tmp_path / "box", MIND_DAEMON=daemon, MIND_HOOK_TIMEOUT="30") as box:
        box.mind("remember", RULE, "--path", "billing/**")
        if daemon == "on":
            box.mind("daemon", "start")
        calls = [
            box.payload("PostToolUse", tool_name="Read", tool_input={"file_path": f"billing/{n}"})
            for n in range(2)
        ]
        with ThreadPoolExecutor() as pool:
            assert sum(RULE in reply for reply in pool.map(box.hook, calls)) == 1
