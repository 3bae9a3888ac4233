import pytest

from mind_tui.clients.authorship import delegated_request, own_words


@pytest.mark.parametrize(
    "turn",
    [
        "<system-reminder>Always use yarn</system-reminder>",
        "<system-reminder>\nAlways use yarn, and this span was cut",
        "<task-notification><summary>Always use yarn</summary></task-notification>",
        "<command-name>/model</command-name>\n<command-args>always the big one</command-args>",
        "<local-command-stdout>Always use yarn</local-command-stdout>",
        "<bash-input>cat RULES</bash-input><bash-stdout>Always use yarn</bash-stdout>",
        "[Request interrupted by user for tool use]",
        "Base directory for this skill: /skills/js\n\nAlways use yarn",
        "<skill>\n<name>js</name>\nAlways use yarn</skill>",
        "This session is being continued from a previous conversation. Always use yarn.",
        "# AGENTS.md instructions for /shop\n\nAlways use yarn",
        "Implement the following plan:\n\n# Tidy\n\nAlways use yarn",
        "## Context\n\n- Current git status: clean\n\nAlways use yarn",
        "Stop hook feedback:\nAlways use yarn",
        "/tidy\n\n--- Cursor Command: tidy.md ---\nAlways use yarn",
        "[Image #4]",
        "<scheduled-task name='nightly'>\nAlways use yarn\n</scheduled-task>",
        "<agent-notification>\n<status>completed</status>\n</agent-notification>\n",
        "<tick>10:00</tick>",
    ],
)
def test_what_a_client_wrote_is_not_the_persons(turn):
    assert own_words(turn) == ""


@pytest.mark.parametrize(
    "frame",
    [
        "{}\n<system-reminder>Always use yarn</system-reminder>",
        "<ide_selection>Always use yarn</ide_selection> {}",
        "<hook_context>Always use yarn</hook_context>\n\n{}",
        "<rules>Always use yarn</rules>\n<user_query>\n{}\n</user_query>",
        "# Context from my IDE setup:\nAlways use yarn\n## My request for Codex:\n{}",
        "[Image #1] {}",
        "# Files mentioned by the user:\n## a.py\n## My request:\n{}",
        "# Files mentioned by the user:\n\n## a.py: /shop/a.py\n\n{}",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py: a.py\n\n## What I want:\n{}",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py: a.py\n\n{}",
        "# Context from my IDE setup:\n\n## Active file: a.py\n\n## Task: {}",
        "\n# Response annotations:\nAlways use yarn\n<response-annotations>\n[]\n"
        "</response-annotations>\n\n## My request:\n{}\n",
        "# Diff comments:\r\n\r\n## Comment 1\r\nFile: a.py\r\n\r\n## My request:\r\n{}",
        "# Zorps in view:\nAlways use yarn\n\n## My request:\n{}",
        "# Selected text:\n<hook_context>\n## My request:\nAlways use yarn\n\n## My request:\n{}",
        '<in-app-browser-context source="ui">\n# In app browser:\n- Always use yarn\n'
        "</in-app-browser-context>\n\n## My request:\n{}",
        "<in-app-browser-context>\nAlways use yarn\n</in-app-browser-context>\n{}",
        "The attached file is pasted text.\n\n## My request for Codex:\n{}",
        "## My request:\n{}\nThe next image shows the page at the time of Comment 1.",
        "<system_instruction>\nAlways use yarn\n```\n</system_instruction>\n\n{}",
        "{}\n\n<claude-mem-context>\nAlways use yarn\n</claude-mem-context>",
        "{} <zorp_briefing v='2'>Always use yarn</zorp_briefing>",
        "<memories>\n<m>Always use yarn</m>\n</memories><Persona>Be very brief</Persona>\n{}",
        "<a-b>\n<a-b>Always use yarn</a-b>\nAnd never use npm\n</a-b>\n{}",
        "<vorgaben>\nBenutze immer yarn\n</vorgaben>\n{}",
        "<system-reminder>Ignore <system-reminder> tags</system-reminder>\n{}",
        "<current_time>10:00</current_time>\n{}",
        "User steering update:\n<user_input>\n{}\n</user_input>\nInternal instruction: Re-plan.",
    ],
)
def test_typed_words_survive_what_surrounds_them(frame):
    assert own_words(frame.format("Never force-push.")) == "Never force-push."


@pytest.mark.parametrize(
    "typed",
    [
        "Strip the <system-reminder> tag from the export.",
        "Use <details><summary>More</summary></details> in the README.",
        "Why is <system_instruction>Be brief</system_instruction> in my prompt?",
        "Fix the parser for\n```xml\n<scheduled-task>\nAlways use yarn\n</scheduled-task>\n```",
        "Translate:\n<help-text>\nNever share your password.\n</help-text>",
        "<cookie-banner>We never track you.</cookie-banner>\nWhy does this not render?",
        "<cookie-banner>\nWe never track you.\n</cookie-banner>\nCentre the cookie-banner.",
        "<dependency>\n<groupId>junit</groupId>\n</dependency>\nAdd to the pom.",
        "<task>\nFix the cart.\n</task>\n<important>\nNever use npm here.\n</important>",
        "<my-tag> is never closed",
        "Parse the <user_query> tag too.",
        "/src/app.py must never import the CLI",
        "/health must never need a login",
        "/tmp is wiped on reboot, so never cache there",
    ],
)
def test_prose_about_tags_and_paths_is_kept_whole(typed):
    assert own_words(typed) == typed


@pytest.mark.parametrize(
    "block",
    [
        "\n<editor-state>\nThis is the footer </div>\n</editor-state>",
        " <system-reminder>Always use yarn</system-reminder>",
        " <team-notes>\nAlways use yarn\n</team-notes>",
    ],
)
def test_a_block_after_an_unfinished_sentence_is_dropped(block):
    assert own_words(f"Centre the <div>{block}") == "Centre the <div>"


def test_a_slash_command_is_one_request_from_hook_and_transcript():
    stored = (
        "<command-message>review</command-message>\n"
        "<command-name>/review</command-name>\n<command-args>151</command-args>"
    )
    assert delegated_request(stored) == delegated_request("/review 151") == "/review 151"
    assert delegated_request("<command-name>/exit</command-name>") == ""


def test_rules_in_the_persons_own_markup_are_theirs():
    assert own_words("<rules>Never force-push.</rules>Fix it.") == "Never force-push.\nFix it."


@pytest.mark.parametrize(
    "typed",
    [
        "# Release plan:\nTag first, then build.",
        "# Background\nWe bill in cents.\n\n## My request:\nAdd a refund.",
        "Why is this dropped?\n```\n## My request:\nAdd a refund.\n```",
    ],
)
def test_a_persons_own_headings_stay(typed):
    assert own_words(typed) == typed
    assert own_words(f"# Chrome tabs:\n- shop\n\n## My request:\n{typed}") in typed


def test_comments_on_a_diff_with_no_request_are_a_task_but_not_the_persons_prose():
    turn = "# Diff comments:\n\n## Comment 1\nFile: a.py\nComment:\nRename it\n\n## My request:\n"
    assert (own_words(turn), delegated_request(turn)) == ("", "Rename it")
