import json
from pathlib import Path

import pytest

from mind_tui.language.markdown.instructions import find_rules

GUIDE = """\
# Shop

This file tells agents about the shop. The service sells hats and talks to a warehouse.

## Layout

- `src/api/` — the HTTP handlers
- [Design](docs/design.md)

| Command | Does |
|---|---|
| make | Always builds |

## Database

- **Use** UUIDs for public ids.
- The schema has forty tables.

Run the migrations with:

```sh
make migrate
```

```python
# Never do this
cursor.execute(text)
```

## Never

- Force push to main
- Use `any` without a reason
- Commit code that does not build
"""
RULES = [
    ("Database › Use UUIDs for public ids.", 16),
    ("Database › Run the migrations with: `make migrate`", 19),
    ("Never: Force push to main", 32),
    ("Never: Use `any` without a reason", 33),
    ("Never: Commit code that does not build", 34),
]


def cards(cli, *terms):
    found = cli("list", *terms, "--json").json
    return [cli("show", item["id"], "--json").json for item in sorted(found, key=lambda i: i["id"])]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return path


def test_rules_keep_their_heading_and_the_rest_makes_no_cards():
    assert [(rule.text, rule.line) for rule in find_rules(GUIDE)] == RULES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rules_arrive_as_candidates_for_one_verdict(cli, encoding):
    Path("CLAUDE.md").write_bytes(GUIDE.replace("\n", "\r\n").encode(encoding))
    cli("import", "CLAUDE.md")
    found = cards(cli, "is:candidate", "from:CLAUDE.md")
    assert [(card["text"], card["provenance"]["origin"]) for card in found] == [
        (text, f"CLAUDE.md:{line}") for text, line in RULES
    ]
    assert cli("accept", *(card["id"] for card in found)).code == 0


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        (
            ".cursor/rules/db.mdc",
            "description:\nglobs: *.sql, db/*.{py,go}",
            ["*.sql", "db/*.py", "db/*.go"],
        ),
        (".cursor/rules/db.mdc", "globs: *.sql\nalwaysApply: true", []),
        (".claude/rules/db.md", 'paths:\n  - "db/**"\n  - x.sql', ["db/**", "x.sql"]),
        (".github/instructions/db.instructions.md", 'applyTo: "**/*.sql"', ["**/*.sql"]),
        ("db/AGENTS.md", "title: x", ["db/**"]),
        (".github/copilot-instructions.md", "title: x", []),
    ],
)
def test_a_rule_keeps_its_path_scope(cli, name, front, paths):
    write(name, f"---\n{front}\n---\n- Always name your columns.\n")
    cli("import", ".")
    assert [card["paths"] for card in cards(cli)] == [paths]


def test_a_plain_rules_file_has_one_rule_a_line(cli):
    cli("import", write(".cursorrules", "You are an expert.\nUse strict mode.\nAvoid enums.\n"))
    assert [card["text"] for card in cards(cli)] == ["Use strict mode.", "Avoid enums."]


def test_a_list_pasted_from_a_web_page_is_still_a_list(cli):
    cli("import", write("AGENTS.md", "•\u00a0Use\u00a0strict mode\n-\u00a0avoid enums\n"))
    assert [card["text"] for card in cards(cli)] == ["Use strict mode", "avoid enums"]


def test_contradictions_between_files_are_pointed_out(cli):
    cli("import", write("CLAUDE.md", "## Tools\n- Always use pnpm.\n"))
    ran = cli("import", write("AGENTS.md", "## Setup\n- Never use pnpm.\n"))
    assert "b2 contradicts b1 (CLAUDE.md:2)" in ran.err


def test_a_changed_file_proposes_only_the_change(cli):
    before = "- Keep lines under 80 columns.\n- Sign every commit, always.\n- Avoid enums.\n"
    cli("import", write("AGENTS.md", before))
    cli("accept", "b1", "b2")
    cli("edit", "b2", "Commits need a GPG signature")
    assert cli("import", "AGENTS.md", "--json").json["candidates"] == 0
    write("AGENTS.md", "\n" + before.replace("80", "100").replace("- Avoid enums.\n", ""))
    cli("import", "AGENTS.md")
    (card,) = cards(cli, "is:candidate")
    assert [old["id"] for old in cards(cli, "is:disputed")] == ["b1"]
    assert ("100" in card["text"], card["provenance"]["supersedes"]) == (True, ["b1"])


def test_a_rule_is_not_sent_to_a_client_that_loads_its_file(cli, mind):
    cli("import", write("CLAUDE.md", GUIDE))
    cli("accept", "b1")
    told = {
        c: mind.recall.context("add a table", mind.project(), client=c).text
        for c in ("claude-code", "codex")
    }
    assert ("UUIDs" in told["claude-code"], "UUIDs" in told["codex"]) == (False, True)


def test_the_usual_folders_give_global_rules_and_each_projects_auto_memory(cli, folder):
    claude = Path.home() / ".claude"
    write(claude / "CLAUDE.md", "- Always answer in French.\n")
    write(claude / "projects/x/s.jsonl", json.dumps({"type": "mode", "cwd": str(folder)}) + "\n")
    write(claude / "projects/x/memory/MEMORY.md", "- [Cache](cache.md) — about the cache\n")
    topic = (
        "---\nname: cache\ntype: project\n---\nThe cache warms in a minute.\n\n**Why:** it must.\n"
    )
    write(claude / "projects/x/memory/cache.md", topic)
    cli("import")
    assert {(card["text"], card["kind"], card["project"]) for card in cards(cli)} == {
        ("Always answer in French.", "directive", None),
        ("The cache warms in a minute.", "hypothesis", "shop-api"),
    }


def test_a_file_past_the_limit_is_refused(cli):
    assert "limit" in cli("import", write("CLAUDE.md", "- Use tabs.\n" * 200_000)).err


def test_a_skill_folder_arrives_once_as_a_candidate(cli):
    write(
        ".claude/skills/ship/SKILL.md",
        "---\nname: ship\ndescription: When releasing.\n---\nRun it.\n",
    )
    assert [cli("import", ".", "--json").json["candidates"] for _ in range(2)] == [1, 0]
    assert [(card["kind"], card["status"]) for card in cards(cli)] == [("skill", "candidate")]


def test_a_rule_that_comes_back_is_a_card_again(cli):
    for text in ("- Avoid enums.\n", "- Sign every commit, always.\n", "- Avoid enums.\n"):
        cli("import", write("AGENTS.md", text))
    assert [card["text"] for card in cards(cli, "is:candidate")] == ["Avoid enums."]


def test_going_back_to_an_earlier_wording_is_a_change(cli):
    for number, columns in enumerate((80, 100, 80), 1):
        cli("import", write("AGENTS.md", f"- Keep lines under {columns} columns.\n"))
        assert cli("accept", f"b{number}").code == 0
    assert cli("import", "AGENTS.md", "--json").json["candidates"] == 0
    assert [card["text"] for card in cards(cli, "is:accepted")] == ["Keep lines under 80 columns."]


@pytest.mark.parametrize("accepted", [True, False])
def test_changed_globs_are_a_change(cli, accepted):
    def imported(globs):
        file = write(".cursor/rules/a.mdc", f"---\nglobs: {globs}\n---\n- Avoid enums.\n")
        cli("import", file)
        return cards(cli, "is:candidate")

    for globs in ("api/**", "web/**", "web/**", "api/**"):
        waiting = imported(globs)
        assert all(card["paths"] == [globs] for card in waiting)
        if accepted and waiting:
            cli("accept", waiting[0]["id"])
        standing = cards(cli, "is:accepted") + cards(cli, "is:candidate")
        assert [card["paths"] for card in standing] == [[globs]]


def test_a_file_that_only_includes_another_says_so(cli):
    assert "includes docs/rules.md" in cli("import", write("CLAUDE.md", "@docs/rules.md\n")).err
