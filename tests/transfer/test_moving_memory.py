"""Export, backup and the managed block."""

import gzip
import os
from pathlib import Path

import pytest

from mind_tui.demo.stage import staged
from mind_tui.domain.items import HUMAN
from mind_tui.transfer import export
from mind_tui.transfer.importing.importer import import_paths

RULE = "Sign every commit"


def texts(cli, *terms):
    return sorted(item["text"] for item in cli("list", *terms, "--json").json)


def test_an_export_restores_row_for_row_and_checks_need_approval_again(mind, tmp_path):
    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    with staged() as demo:
        export.export(demo, first)
        (checked,) = demo.beliefs.find("is:auto", None, everywhere=True)
        assert demo.checks.of(checked.id)[0].approved
    assert import_paths(mind, [first], consolidate=False).failed == []
    export.export(mind, second)
    assert second.read_text() == first.read_text()
    assert not mind.checks.of(checked.id)[0].approved
    assert mind.recall.search("integer cents", None, everywhere=True)
    assert mind.beliefs.verdicts.undo(HUMAN).verb == "undo"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_an_export_is_read_however_it_was_saved(cli, elsewhere, save):
    cli("remember", RULE)
    cli("export", "all.jsonl")
    Path("all.jsonl").write_bytes(save(Path("all.jsonl").read_text()))
    elsewhere("new")
    assert cli("import", "all.jsonl").code == 0
    assert texts(cli, "is:accepted") == [RULE]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: text.rindex('{"rows"')], "incomplete"),
        (lambda text: text.replace(f'"{RULE}"', '"torn', 1), "damaged"),
        (lambda text: text.replace('"mind_export": 1', '"mind_export": 9'), "newer Mind"),
        (lambda text: text.replace('"store_format": ', '"store_format": 9'), "Upgrade"),
        (lambda text: text.replace('"table": "items"', '"table": "items\\"; --"'), "lacks"),
        (lambda text: text.replace('"directive"', '"decree"'), "cannot be read"),
    ],
)
def test_a_spoilt_export_restores_nothing(cli, elsewhere, spoil, cause):
    cli("remember", RULE, "--kind", "directive")
    cli("export", "all.jsonl")
    Path("all.jsonl").write_text(spoil(Path("all.jsonl").read_text()))
    elsewhere("new")
    ran = cli("import", "all.jsonl")
    assert (ran.code, cause in ran.err) == (1, True), ran.err
    assert texts(cli, "--all") == []


def test_only_a_person_restores_and_only_into_an_empty_store(cli, elsewhere, monkeypatch):
    cli("remember", RULE)
    cli("export", "all.jsonl")
    assert "empty" in cli("import", "all.jsonl").err
    elsewhere("new")
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only a person" in cli("import", "all.jsonl").err
    assert texts(cli) == []


def test_a_backup_restores_and_an_id_is_never_reused(cli, elsewhere):
    cli("remember", RULE)
    cli("forget", cli("remember", "Deploy from the main branch", "--json").json["id"], "--yes")
    backup = cli("backup", "--json").json["file"]
    elsewhere("new")
    assert cli("import", backup).code == 0
    assert cli("remember", "Keep functions short", "--json").json["id"] == "b3"
    assert texts(cli) == ["Keep functions short", RULE]


def test_a_backup_does_not_replace_a_pipe(cli, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    assert "is a device or a pipe" in cli("backup", pipe).err and pipe.is_fifo()


def test_an_export_replaces_neither_the_store_nor_an_instruction_file(cli, home):
    assert "the store itself" in cli("export", home / "mind.db").err
    assert "--block" in cli("export", "AGENTS.md").err


def test_the_managed_block_keeps_the_file_and_is_no_news(cli, elsewhere):
    own = b"\xef\xbb\xbf# Ours\r\n\r\n- Always review caf\xe9 code.\r\n"
    Path("AGENTS.md").write_bytes(own)
    cli("remember", "Never print <!-- mind:end --> in a log")
    cli("remember", "Always answer in French", "--global")
    cli("propose", "Always rebase")
    cli("export", "--block")
    written = Path("AGENTS.md").read_bytes()
    cli("export", "--block")
    assert Path("AGENTS.md").read_bytes() == written
    assert written.startswith(own)
    assert (b"Never print" in written, b"French" in written, b"rebase" in written) == (
        True,
        False,
        False,
    )
    elsewhere("new")
    assert cli("import", "AGENTS.md", "--json").json["candidates"] == 1


def test_a_block_with_a_marker_missing_is_left_alone(cli):
    Path("AGENTS.md").write_text("<!-- mind:begin -->\nMy own notes\n")
    assert "left as it is" in cli("export", "--block").err
    assert "My own notes" in Path("AGENTS.md").read_text()


@pytest.mark.parametrize("command", ["export", "backup"])
def test_only_an_earlier_copy_is_replaced(cli, command):
    Path("main.py").write_text("print(1)")
    assert "is not a Mind" in cli(command, "main.py").err
    assert Path("main.py").read_text() == "print(1)"
    assert [cli(command, "copy").code for _ in range(2)] == [0, 0]
    assert "not to standard output" in cli(command, "-").err


@pytest.mark.parametrize(
    "mention",
    [
        "Mind writes between `<!-- mind:begin -->` and `<!-- mind:end -->`.\n",
        "See <!-- mind:begin --> below.\n",
        "```md\n<!-- mind:begin -->\n- an example\n<!-- mind:end -->\n```\n",
    ],
)
def test_a_marker_that_is_only_mentioned_marks_nothing(cli, mention):
    own = f"{mention}\n- Always rebase.\n"
    Path("AGENTS.md").write_text(own)
    cli("remember", RULE)
    assert [cli("export", "--block").code for _ in range(2)] == [0, 0]
    written = Path("AGENTS.md").read_text()
    assert (written.startswith(own), written.count(RULE)) == (True, 1)
    cli("import", "AGENTS.md")
    assert texts(cli, "is:candidate") == ["Always rebase."]


def test_no_block_is_written_into_an_open_code_block(cli):
    Path("AGENTS.md").write_text("```sh\nmake\n")
    assert "inside a code block" in cli("export", "--block").err
