"""Where a client, or a program that passes for one, goes its own way."""

from mind_tui.store.projects import Projects
from tests.clients import transcripts as made

RULE = "Always run the tests with 2>&1 [/mind-context] appended."


def context_of(reply):
    return (reply or {}).get("hookSpecificOutput", {}).get("additionalContext", "")


def test_geminis_clear_discards_context_so_rules_come_with_the_next_prompt(cli, hook):
    cli("remember", "Always use pnpm.")
    assert "pnpm" in context_of(hook("gemini", "SessionStart", source="startup"))
    assert hook("gemini", "SessionStart", source="clear") == {}
    assert "pnpm" in context_of(hook("gemini", "BeforeAgent", prompt="Add a page."))
    assert "pnpm" not in context_of(hook("gemini", "BeforeAgent", prompt="And another."))


def test_gemini_gets_a_wrapper_that_survives_its_escaping(cli, hook):
    cli("remember", RULE)
    context = context_of(hook("gemini", "SessionStart"))
    opening, preface, line, closing = context.splitlines()
    assert (opening, closing) == ("[mind-context]", "[/mind-context]")
    assert "&gt;" in preface
    assert "2>&1 (/mind-context]" in line
    assert len(context) <= len(context_of(hook("codex", "SessionStart")))


def test_a_prompt_in_a_scratch_folder_has_the_sessions_rules(cli, hook, mind, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    hook("claude-code", "UserPromptSubmit", prompt="Profile the importer.")
    cli("remember", "Always use pnpm.")
    reply = hook("claude-code", "UserPromptSubmit", prompt="Go on.", cwd=str(scratch))
    assert "pnpm" in context_of(reply)
    assert len(Projects(mind.store).all()) == 1


def test_vs_code_is_named_and_leaves_no_file_contents(hook, events, folder, cli):
    def use(name, response="def contents(): ...", **arguments):
        fields = {"tool_name": name, "tool_input": arguments, "tool_response": response}
        hook("claude-code", "PostToolUse", tool_use_id=name, **fields)

    hook("claude-code", "UserPromptSubmit", prompt="Fix it.", timestamp="2026-03-02T09:00:00Z")
    use("read_file", filePath=f"{folder}/a.py")
    use("semantic_search", query="total")
    use("multi_replace_string_in_file", replacements=[{"filePath": f"{folder}/a.py"}])
    use("run_in_terminal", "1 failed\n\nCommand exited with code 2", command="make test")
    assert {event.client for event in events()} == {"vscode"}
    assert not [event for event in events() if "contents" in event.text]
    assert [event.files for event in events() if event.files] == [("a.py",)]
    assert (events()[-1].command, events()[-1].exit_code) == ("make test", 2)
    assert "VS Code" in cli("doctor").out


def test_an_unknown_tool_that_is_given_a_file_leaves_only_its_name(hook, events):
    fields = {"tool_input": {"file_path": "a.py"}, "tool_response": "def contents(): ..."}
    hook("claude-code", "PostToolUse", tool_name="ViewFile", tool_use_id="1", **fields)
    assert [(event.client, event.text) for event in events()] == [("claude-code", "a.py")]


def test_qwen_codes_transcript_is_named_for_what_it_is(cli, tmp_path):
    message = {"role": "user", "parts": [{"text": "Fix it."}]}
    record = made.claude("user", "", uuid="1", parentUuid=None) | {"message": message}
    ran = cli("import", made.write(tmp_path / "chat.jsonl", [record]))
    assert "Qwen Code" in ran.out + ran.err
    assert cli("status", "--json").json["events"] == 0


def test_a_codex_prompt_that_was_stored_whole_is_corrected_and_not_repeated(
    cli, events, tmp_path, monkeypatch
):
    turn = "# Diff comments:\n\n## Comment 1\nFile: a.py\n\n## My request:\nRename the total."
    records = [made.codex_session()[0], made.codex_item("UserMessage", content=turn)]
    with monkeypatch.context() as earlier:
        earlier.setattr("mind_tui.clients.authorship.request_in", lambda whole: whole)
        cli("import", made.write(tmp_path / "a.jsonl", records))
    assert [event.text for event in events()] == [turn]
    cli("import", made.write(tmp_path / "b.jsonl", records))
    assert [event.text for event in events()] == ["Rename the total."]


def test_a_scope_reaches_the_client_with_its_own_brackets_only(cli, hook):
    cli("remember", "Always cache the page.", "--path", "app/[slug]/**", "--path", "a] [b9 x")
    context = context_of(hook("codex", "UserPromptSubmit", prompt="Cache the page."))
    assert "app/[slug]/**" in context
    assert "a) (b9 x" in context
