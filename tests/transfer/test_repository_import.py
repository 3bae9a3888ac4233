"""`mind import` in a repository, among files that are not Mind's."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.transfer.test_instruction_files import cards, write

TURN = {"type": "user", "sessionId": "1", "uuid": "u", "message": {"role": "user", "content": "hi"}}
RULE = "- Always name your columns.\n"


@pytest.fixture
def cluttered(folder):
    write("AGENTS.md", RULE)
    for number in range(60):
        write(f"src/m{number}.py", "x = {}\n")
    write("src/__init__.py", "")
    write("post.sh", f"#!/bin/sh\ncat <<EOF\n{json.dumps(TURN)}\nEOF\n")
    write("docs/format.md", f"# Format\n\n```\n{json.dumps(TURN)}\n```\n")
    write("package.json", '{"name": "shop"}')
    Path("old.tar.gz").write_bytes(b"\x1f\x8b\x08" + bytes(range(200)))
    os.mkfifo("pipe")


def test_what_is_not_minds_takes_one_line(cli, cluttered):
    ran = cli("import", ".")
    assert (ran.code, ran.err.splitlines()) == (
        0,
        [
            "Passed over 66 files that are not Mind's; --json says why.",
            "In AGENTS.md: 1 new of 1 rule.",
        ],
    )
    report = cli("import", ".", "--json").json
    assert (report["events"], len(report["passed_over"])) == (0, 66)


@pytest.mark.parametrize(
    ("name", "reason"), [("post.sh", "not a format that"), ("old.tar.gz", "damaged gzip")]
)
def test_a_file_that_was_named_gets_its_error(cli, cluttered, name, reason):
    ran = cli("import", name)
    assert (ran.code, f"{name}: {reason}" in ran.err) == (1, True)


@pytest.mark.parametrize("arguments", [(), (".",)])
def test_the_repositorys_own_files_are_read_and_not_ignored_copies(cli, cluttered, arguments):
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", "vendor/\n.claude/\n*.local.md\n")
    for name in ("vendor/lib/AGENTS.md", ".claude/rules/a.md", "CLAUDE.local.md", "db/AGENTS.md"):
        write(name, f"- Always read {name} first.\n")
    cli("import", *arguments)
    origins = {card["provenance"]["origin"].removesuffix(":1") for card in cards(cli)}
    assert origins == {"AGENTS.md", ".claude/rules/a.md", "CLAUDE.local.md", "db/AGENTS.md"}
    assert cli("import", "vendor", "--json").json["candidates"] == 1


def test_a_bare_import_follows_no_link_out(cli, tmp_path):
    Path("AGENTS.md").symlink_to(write(tmp_path / "elsewhere.md", RULE))
    ran = cli("import")
    assert (ran.code, "elsewhere.md" in ran.err, cards(cli)) == (1, True, [])


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        (".cursor/rules/a.mdc", "globs: src/**/*.[ch]", ["src/**/*.[ch]"]),
        (".cursor/rules/a.mdc", "globs: [id]/*.[ch]", ["[id]/*.[ch]"]),
        (".cursor/rules/a.mdc", 'globs: ["a/[id]", "*.[ch]"] # C', ["a/[id]", "*.[ch]"]),
        (".cursor/rules/a.mdc", 'globs: [\n  "a/**",\n  "b/**"\n]\nsee-also: x', ["a/**", "b/**"]),
        (".cursor/rules/a.mdc", "globs: **/*, !gen/**", ["!gen/**"]),
        (".claude/rules/a.md", "paths:\n- app/\\[id\\]/**", ["app/[id]/**"]),
        ("pkg/api/.claude/rules/a.md", "title: x", ["pkg/api/**"]),
        (
            "api/.claude/rules/db/agents.md",
            "paths: '!gen/**'",
            ["api/**", "!api/gen/**"],
        ),
        ("pkg/api/.cursor/rules/b.mdc", "globs: *.go\nalwaysApply: true", ["pkg/api/**"]),
        ("pkg/api/.cursor/rules/b.mdc", "globs: *.go", ["pkg/api/**/*.go"]),
        ("pkg/api/.cursorrules", "title: x", ["pkg/api/**"]),
        ("pkg/api/.claude/CLAUDE.md", "title: x", ["pkg/api/**"]),
        (".github/workflows/AGENTS.md", "title: x", [".github/workflows/**"]),
    ],
)
def test_a_rule_holds_where_its_file_says_and_lies(cli, name, front, paths):
    write(name, f"---\n{front}\n---\n{RULE}")
    cli("import", ".")
    assert [card["paths"] for card in cards(cli)] == [paths]


def test_an_excluded_folder_is_not_sent_the_rule(cli):
    cli("remember", "Avoid enums", "--path", "!src/gen/**")
    sent = ["enums" in cli("context", act).out for act in ("hello", "fix a/b.c", "fix src/gen/b.c")]
    assert sent == [True, True, False]


@pytest.mark.parametrize(
    "command", [("remember", "Use tabs"), ("propose", "Use tabs"), ("edit", "b1")]
)
def test_a_pattern_that_matches_no_file_is_kept_with_a_warning(cli, command):
    write("src/a.py", "")
    assert cli("remember", "Avoid enums", "--path", "*.py", "--path", "src").err == ""
    ran = cli(*command, "--path", "scr/**", "--path", "src/**", "--json")
    assert ran.json["paths"] == ["scr/**", "src/**"]
    assert "No file in shop-api matches scr/**. " in ran.err


def test_an_import_names_the_globs_that_match_no_file(cli):
    write("src/a.ts", "")
    file = write(".cursor/rules/a.mdc", f"---\nglobs: src/*.{{ts,tsx}}, scr/**\n---\n{RULE}")
    assert cli("import", file).err.endswith("; no file matches scr/**.\n")


@pytest.mark.parametrize(
    ("one", "other", "is_conflict"),
    [
        ("## Python\n- Indent with 4 spaces", "## TypeScript\n- Indent with 2 spaces", False),
        ("## Style\n- Indent with 4 spaces", "## Format\n- Indent with 2 spaces", True),
        ("## Never\n- Force push to main", "- Always force push to main", True),
        ("---\npaths: api/**\n---\n- Use npm", "---\npaths: web/**\n---\n- Use yarn", False),
        ("---\npaths: api/**\n---\n- Use npm", "---\npaths: api/*.ts\n---\n- Use yarn", True),
        ("---\npaths: '!web'\n---\n- Use npm", "---\npaths: web/**\n---\n- Use yarn", False),
        ("- Use npm\n- Use yarn", "- Use npm\n- Use yarn", False),
    ],
)
def test_rules_of_two_files_conflict_only_where_both_hold(cli, one, other, is_conflict):
    cli("import", write(".claude/rules/a.md", one), write(".claude/rules/b.md", other))
    found = cards(cli)
    assert [bool(card["conflicts"]) for card in found] == [is_conflict] * 2


@pytest.mark.parametrize(("files", "count"), [(["docs/a.md"], 1), (["docs/a.md", "a.md"], 2)])
def test_a_shorter_path_is_a_repeat_unless_it_is_another_file(cli, files, count):
    for name in files:
        write(name, "")
    cli("import", write("CLAUDE.md", "- Always list new flags in `docs/a.md`"))
    cli("import", write("AGENTS.md", "- Always list new flags in `a.md`"))
    assert [card["conflicts"] for card in cards(cli)] == [[]] * count
