"""A lead-in and its commands make one card, and a pointer to them makes none."""

import pytest

from mind_tui.language.markdown.instructions import find_rules

BLOCK = "```bash\nmake fmt\nmake lint\n```\n"
BOTH = "`make fmt`; `make lint`"
TITLE = "Before every commit (REQUIRED)"


def texts(markdown):
    return [rule.text for rule in find_rules(markdown)]


@pytest.mark.parametrize(
    "markdown",
    [
        f"## {TITLE}\n\n{BLOCK}",
        f"# {TITLE}\n{BLOCK}",
        f"## {TITLE}\n\nCI is strict.\n\n{BLOCK}",
        f"**{TITLE}**\n\n{BLOCK}",
        f"⚠️ **{TITLE}:**\n{BLOCK}",
        f"**Before every commit** (REQUIRED)\n\n{BLOCK}",
        f"{TITLE}:\n\n{BLOCK}",
        f"{TITLE}\n{BLOCK}",
        f"*{TITLE}*\n- `make fmt`\n- `make lint`\n",
        f"<details>\n<summary>{TITLE}</summary>\n\n{BLOCK}</details>\n",
        f"> {TITLE}:\n\n{BLOCK}",
        f"- {TITLE}:\n  ```\n  make fmt\n  make lint\n  ```\n",
        f"1. **{TITLE}**\n{BLOCK}",
        f"## {TITLE}\n\n    make fmt\n    make lint\n",
        f"## {TITLE}\n```console\n$ make fmt\nok\n$ make \\\n  lint\n```\n",
        f"## {TITLE}\n```sh\nmake fmt\n```\n```sh\nmake lint\n```\n",
        f"## {TITLE}\n\n`make fmt`\n`make lint`\n",
        f"## {TITLE}\n- `make fmt`\n- `make lint`\n",
        f"{TITLE}:\n1. `make fmt`\n2. `make lint`\n",
        f"- {TITLE}:\n  - [ ] `make fmt`\n  - [ ] `make lint`\n",
    ],
)
def test_a_lead_in_keeps_its_commands_in_any_form(markdown):
    assert texts(f"{markdown}\nFollow the checklist above.\n") == [f"{TITLE}: {BOTH}"]


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        (f"Always run the checks.\n{BLOCK}", f"Always run the checks: {BOTH}"),
        (f"## Before a push\nRun these:\n{BLOCK}", f"Before a push › Run these: {BOTH}"),
        (f"## Before a push\n### Go\n{BLOCK}", f"Before a push › Go: {BOTH}"),
        (f"## Перед коммитом\n{BLOCK}", f"Перед коммитом: {BOTH}"),
        (f"## 提交前\n{BLOCK}", f"提交前: {BOTH}"),
        (
            f"On release:\n{BLOCK}All of these must pass.",
            f"On release: {BOTH}. All of these must pass.",
        ),
        (f"{BLOCK}These must pass in CI.", f"These must pass in CI: {BOTH}"),
        ("**Before a push:** `make check`", "Before a push: `make check`"),
        (
            "## After a rebase\n```sh\n# only for Go\ngo mod tidy\ngrep '#x' a  # look\n```",
            "After a rebase: `go mod tidy` (only for Go); `grep '#x' a` (look)",
        ),
        (
            "## Before a push\n1. Format:\n   ```\n   make fmt\n   ```\n2. Run `make lint`\n",
            "Before a push: Format: `make fmt`; Run `make lint`",
        ),
        (
            "```sh\nmake dev  # serve\n\n# Always run before a push\nmake fmt\nmake lint\n```",
            f"Always run before a push: {BOTH}",
        ),
        (
            "Update the schema file when:\n- Adding a table\n- Renaming a column\n",
            "Update the schema file when: Adding a table; Renaming a column",
        ),
        (
            "Handlers must validate their input:\n```ts\nconst a = 1\nparse(a)\n```",
            "Handlers must validate their input",
        ),
        ("Don't run:\n- `make fmt`\n- `make lint`\n", f"Don't run: {BOTH}"),
        ("Never edit these files.\n- `a.pb`\n- `b.pb`\n", "Never edit these files: `a.pb`; `b.pb`"),
        ("Always follow these rules.\n- Use tabs\n", "Use tabs"),
        (
            f"**Before a push:**\n{BLOCK}\nDocs:\n```sh\nmake html\n```",
            f"Before a push: {BOTH}",
        ),
        ("<rules>\n- Use tabs\n</rules>", "Use tabs"),
        (f"Never use npm.\n{BLOCK}", "Never use npm."),
    ],
)
def test_what_belongs_together_is_one_card(markdown, text):
    assert texts(markdown) == [text]


@pytest.mark.parametrize(
    "markdown",
    [
        f"## Commands\n{BLOCK}",
        f"## Before a push\nFor example:\n{BLOCK}",
        "## Before a push\n```\nsrc/\n├── a.py\n```",
        "## Before a push\n```json\n{\n}\n```",
        "Always use this pattern:\n```ts\nconst a = 1\nparse(a)\n```",
        "**Test helpers:**\n- `fake()` makes a user\n- `boot()` starts the app\n",
        "- Always follow the steps below before merging",
        "You must obey the above rules.",
        "You must follow these steps.",
        "Use the static config:\n```ts\nconst a = 1\nparse(a)\n```",
        "Always run the above before `git push`.",
        "Never skip any of the checks listed above!",
        "- Build guide: https://example.test/build",
    ],
)
def test_references_and_pointers_make_no_card(markdown):
    assert texts(markdown) == []


@pytest.mark.parametrize(
    "rule",
    [
        "Keep modules below 500 lines.",
        "Use Python 3.11 or above.",
        "Put a comment on the line above.",
        "Never push to main (see the note above).",
        "Never push to main, as explained above.",
    ],
)
def test_a_rule_that_is_whole_may_say_above_or_below(rule):
    assert texts(rule) == [rule]


def test_a_pronoun_brings_the_sentence_that_it_leans_on():
    paragraph = "Mixed changes are hard to review. Split them into separate commits."
    assert texts(paragraph) == [paragraph]


def test_a_fragment_keeps_the_title_that_gives_it_a_subject():
    assert texts("**Commit guidelines:**\n- Imperative mood") == [
        "Commit guidelines › Imperative mood"
    ]


def test_rules_under_one_lead_in_stay_apart():
    assert texts("Before a push:\n- Run `make lint`\n- Update the changelog\n") == [
        "Before a push › Run `make lint`",
        "Before a push › Update the changelog",
    ]


def test_a_long_block_says_how_much_was_left_in_the_file():
    (text,) = texts("## Before a push\n```sh\n" + "make something-long\n" * 100 + "```")
    assert text.startswith("Before a push: `make something-long`; ")
    assert text.endswith("; and 62 more in the file")


def test_a_pointer_that_quotes_its_targets_title_is_dropped_too():
    pointer = '- **Before a release:** Follow the "Shipping (REQUIRED)" checklist above - or else'
    assert [rule.text for rule in find_rules(f"{pointer}\n- Always sign tags.")] == [
        "Always sign tags."
    ]
