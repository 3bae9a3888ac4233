"""What a skill says besides its name and trigger, and what a trial takes of a person's settings."""

import json
from dataclasses import replace

import pytest

from mind_tui.domain.items import Actor
from mind_tui.skills.folder import parse, render, with_normalised_settings
from mind_tui.skills.runners import write_provider_settings

OTHERS = 'version: 1.10\n# who\nmetadata:\n  since: 2026-01-05\n  id: "007"\nallowed-tools: [Read]'


def manifest(others):
    return (
        f"---\nname: deploy\n{others}\ndescription: Use when you\n  deploy.\n---\n1. Run deploy.\n"
    )


def test_other_fields_are_kept_as_written():
    content = parse(manifest(OTHERS))
    assert (content.trigger, content.settings) == ("Use when you deploy.", OTHERS)
    assert parse(render(content)).settings == OTHERS
    assert with_normalised_settings(content) == content


def test_a_skill_stored_in_yamls_own_spelling_is_not_revised_by_adding_it_again(mind):
    content = parse(manifest("allowed-tools: [Read]"))
    stored = mind.skills.add(with_normalised_settings(content), None, Actor("human"))
    assert mind.skills.add(content, None, Actor("human")).revision == stored.revision
    changed = replace(content, settings="allowed-tools: [Bash]")
    assert mind.skills.add(changed, None, Actor("human")).revision > stored.revision


@pytest.mark.parametrize(("value", "expected"), [("true", True), ('"true"', True), ("no", False)])
def test_a_skill_that_only_a_person_may_call_is_never_offered(
    cli, skill_folder, tasks_file, runner, value, expected
):
    path = skill_folder() / "SKILL.md"
    flag = f"disable-model-invocation: {value}\ndescription:"
    path.write_text(path.read_text().replace("description:", flag))
    skill = cli("skill", "add", path.parent, "--json").json
    cli("skill", "trial", skill["id"], "--tasks", tasks_file("w"), "--runner", runner, "--yes")
    assert cli("skill", "activate", skill["id"], "--anyway", "it is cheap").code == 0
    assert ("finish-up" not in cli("context", skill["text"]).out) is expected


def test_a_trial_gets_the_providers_settings_and_no_others(tmp_path):
    own = {"env": {"A": "1", "MIND_INJECT": "on"}, "apiKeyHelper": "key", "awsAuthRefresh": "sso"}
    own |= {"hooks": {"Stop": []}, "enabledPlugins": {"x": True}, "skillOverrides": {}}
    files = {"user/.claude/settings.json": own, ".claude/settings.local.json": {"env": {"B": "2"}}}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(json.dumps(content))
    write_provider_settings(tmp_path, target := tmp_path / "kept.json")
    kept = {"env": {"A": "1", "B": "2"}, "apiKeyHelper": "key", "awsAuthRefresh": "sso"}
    assert json.loads(target.read_text()) == kept
    assert target.stat().st_mode & 0o077 == 0
