from dataclasses import replace

import pytest
import yaml

from mind_tui.domain.skills import BundledFile, SkillContent, Task
from mind_tui.errors import MindError
from mind_tui.skills.content import content_hash, context_line, from_body, tidy, to_body
from mind_tui.skills.folder import difference, folder_files, read_folder, render, write_file
from mind_tui.skills.runners import PRESETS, command_for, spending
from mind_tui.skills.tasks import read_tasks, render_tasks

MANIFEST = "---\nname: reset-db\ndescription: Use when the café tests fail\n---\n\n1. a\n2. b\n"
PLAIN = SkillContent("reset-db", "Use when the café tests fail", "1. a\n2. b")
BUNDLED = replace(
    PLAIN,
    files=(BundledFile("a/logo.png", b"\x89PNG\0\xff"), BundledFile("run.sh", b"ls\n", True)),
    settings="license: MIT",
)
TASK = '[[task]]\nname = "a"\nprompt = """\none\ntwo"""\ncheck = "true"\n'
KEY = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


def read(tmp_path, data):
    (tmp_path / "SKILL.md").write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_folder(tmp_path)


@pytest.mark.parametrize(
    "saved",
    [
        MANIFEST.encode("utf-8-sig"),
        MANIFEST.encode("utf-16"),
        MANIFEST.encode("cp1252"),
        MANIFEST.replace("\n", "\r\n"),
        "\n\n" + MANIFEST.replace("---\n", "--- \n") + "\n\n",
        MANIFEST.replace("name: reset-db", "Name: Reset DB"),
        MANIFEST.replace("description: ", "description: >\n  "),
        MANIFEST.replace("Use when the", "Use when\n  the"),
    ],
)
def test_a_skill_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert read(tmp_path, saved)[0] == PLAIN


@pytest.mark.parametrize("trigger", ["Use when: tests fail", "Fixes issue #12", "no", "*.py files"])
def test_a_description_that_yaml_would_misread_is_kept_and_written_validly(tmp_path, trigger):
    content, _ = read(tmp_path, MANIFEST.replace(PLAIN.trigger, trigger))
    assert yaml.safe_load(render(content).split("---")[1])["description"] == trigger


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("just words", "frontmatter"),
        ("---\nname: a\n---\nsteps", "description"),
        ("---\nname: a\ndescription: b\n---\n", "steps"),
        (MANIFEST.replace("fail", "x" * 1024), "limit is 1,024"),
        (MANIFEST + "x" * 600_000, "limit"),
    ],
    ids=range(5),
)
def test_a_bad_skill_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(MindError, match=cause):
        read(tmp_path, text)


def test_a_bundle_survives_the_store_and_the_disk(tmp_path):
    for file in folder_files(from_body(to_body(BUNDLED))):
        write_file(tmp_path, file)
    assert read_folder(tmp_path) == (BUNDLED, [])


def test_secrets_and_links_to_outside_stay_out_of_a_bundle(tmp_path):
    folder = tmp_path / "skill"
    folder.mkdir()
    (tmp_path / "private").write_text("mine")
    (folder / "link").symlink_to(tmp_path / "private")
    (folder / "run.sh").write_text(f"login {KEY}\n")
    content, notes = read(folder, MANIFEST + f"3. use {KEY}")
    assert KEY not in to_body(content)
    assert [file.path for file in content.files] == ["run.sh"]
    assert "link was left out" in notes[0]
    assert notes[1] == "Secrets were redacted in SKILL.md, run.sh."


def test_neither_a_name_nor_a_file_can_lead_out_of_the_folder():
    assert tidy(replace(PLAIN, name="../../x")).name == "x"
    with pytest.raises(MindError, match="bundled file"):
        tidy(replace(PLAIN, files=(BundledFile("../x", b""),)))


def test_the_hash_covers_every_part():
    script = BUNDLED.files[1]
    changes = [{key: "other"} for key in ("name", "trigger", "steps", "settings")] + [
        {"files": (BUNDLED.files[0], replace(script, **change))}
        for change in ({}, {"data": b"rm"}, {"path": "b"}, {"executable": False})
    ]
    assert len({content_hash(replace(BUNDLED, **change)) for change in changes}) == len(changes)


def test_context_has_the_steps_whole_or_says_where_they_are():
    assert context_line(PLAIN).endswith("Steps: 1. a 2. b")
    assert context_line(replace(PLAIN, steps="x " * 999)).endswith("`mind skill cat reset-db`.")


def test_a_diff_names_each_changed_file():
    lines = difference(PLAIN, replace(BUNDLED, steps="1. a\n2. c", settings=""))
    assert {"-2. b", "+2. c", "@ run.sh (added)", "+ls"} <= set(lines)


@pytest.mark.parametrize("saved", [TASK, "\ufeff" + TASK.replace("\n", "\r\n"), TASK + "note = 1"])
def test_tasks_read_the_same_however_they_were_saved(tmp_path, saved):
    (tmp_path / "t").write_bytes(saved.encode())
    assert read_tasks(tmp_path / "t") == (Task("a", "one\ntwo", "true"),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", r"no \[\[task"),
        ("[[task]\n", "not valid TOML.*line 1"),
        (TASK + TASK, "also named 'a'"),
        (TASK.replace('"true"', "true"), "`check` must be text"),
        (TASK.replace('"true"', '" "'), "no `check`"),
        (TASK + 'set_up = "x"', "did you mean `setup`"),
        ('setup = "x"\n' + TASK, "belongs inside"),
        (TASK * 501, "limit is 500"),
    ],
    ids=range(8),
)
def test_a_bad_tasks_file_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "t").write_text(text)
    with pytest.raises(MindError, match=cause):
        read_tasks(tmp_path / "t")


def test_written_tasks_read_back_unchanged(tmp_path):
    prompt = '\nsay """ and \\n\r\n\x1b[0m 配置 "'
    tasks = (Task("a", prompt, "a | b", "abc", "make", "e1", ("b2",), held_out=False),)
    (tmp_path / "t").write_text(render_tasks(tasks, "A heading"))
    assert read_tasks(tmp_path / "t") == tasks


def test_a_preset_takes_flags_and_any_other_command_is_left_alone():
    assert command_for("claude-code --model haiku") == PRESETS["claude-code"] + " --model haiku"
    assert command_for("codex exec -") == "codex exec -"


def test_spending_is_read_from_either_client():
    claude = '{"total_cost_usd":0.5,"usage":{"input_tokens":3,"output_tokens":4,"x":{}}}'
    codex = '{"usage":{"input_tokens":10,"cached_input_tokens":8,"output_tokens":1}}'
    assert [spending(out) for out in (claude, codex, "ok")] == [(0.5, 7), (None, 11), (None, None)]
