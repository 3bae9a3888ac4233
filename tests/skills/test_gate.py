import json
import sys
from contextlib import closing
from pathlib import Path

import pytest
from peewee import SqliteDatabase

from mind_tui.domain.items import HUMAN, Actor, Kind
from mind_tui.domain.review import Proposal, Seen
from mind_tui.domain.skills import BundledFile, SkillContent
from mind_tui.errors import Changed, NotFound, Refused
from mind_tui.skills.risks import risks
from mind_tui.store import transfer
from mind_tui.store.migrations.upgrade import upgrade
from mind_tui.store.schema import durable_tables

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
CODEX = Actor("codex")


def refusal(cli, skill):
    attempts = [
        cli(*command, skill, "--anyway", "trust me")
        for command in (["skill", "activate"], ["accept"])
    ]
    assert all(attempt.code for attempt in attempts)
    return attempts[0].err


def offered(cli):
    return "finish-up" in cli("context", "finishing a parcel").out


def test_a_skill_that_helps_is_activated_and_then_offered(cli, skill, try_it, folder):
    assert "no trial" in refusal(cli, skill)
    trial = try_it("wwwwww")
    assert (trial["verdict"], trial["won"], trial["p_value"]) == ("helps", 6, 1 / 32)
    assert not offered(cli)

    assert cli("skill", "activate", skill, "--json").json["status"] == "accepted"

    assert offered(cli)
    provenance = cli("show", skill, "--json").json["provenance"]
    assert provenance["supporting"] and provenance["revalidated_at"]
    assert not list(folder.iterdir())


def test_a_harm_is_refused_and_one_tied_task_does_not_wash_it_away(cli, skill, try_it):
    assert try_it("llllll")["verdict"] == "harms"
    assert "more losses than wins" in refusal(cli, skill)
    try_it("t")
    assert "harms" in refusal(cli, skill)


def test_more_losses_than_wins_is_refused_even_when_inconclusive(cli, skill, try_it):
    assert try_it("l")["verdict"] == "inconclusive"
    assert "more losses than wins" in refusal(cli, skill)


def test_an_invalid_trial_is_refused(cli, skill, try_it):
    assert try_it("w", runner="no-such-program")["verdict"] == "invalid"
    assert "invalid" in refusal(cli, skill)


def test_a_trial_in_which_no_run_passed_is_invalid(cli, skill, tmp_path):
    tasks = tmp_path / "hopeless.toml"
    table = '[[task]]\nname = "{0}"\nprompt = "true"\ncheck = "{0}"\n'
    tasks.write_text(table.format("false") + table.format("true"))

    trial = cli("skill", "trial", skill, "--tasks", tasks, "--runner", "sh", "--yes", "--json").json

    assert trial["verdict"] == "invalid"
    assert "no run passed any task" in refusal(cli, skill)


def test_an_older_stores_skill_that_rests_on_such_a_trial_goes_back_to_review(
    cli, mind, active, status, tmp_path, elsewhere
):
    mind.store.sql.run("UPDATE skill_runs SET passed = 0")
    old = tmp_path / "old.db"
    with closing(SqliteDatabase(str(old))) as db:
        upgrade(db, old, 4)
        transfer._fill(db, transfer._read(mind.store.db, durable_tables(db)))
    (tmp_path / "upgraded").mkdir()
    old.rename(tmp_path / "upgraded" / "mind.db")
    elsewhere("upgraded")

    told = cli("status").err

    assert f"{active} is back in review" in told and "no run passed any task" in told
    assert status() == "candidate" and not offered(cli)
    assert "back in review" not in cli("status").err


def test_inconclusive_takes_a_reason_that_is_not_blank(cli, skill, try_it, status):
    assert try_it("ww")["more_tasks"] == 4
    assert "--anyway" in cli("skill", "activate", skill).err
    assert cli("skill", "activate", skill, "--anyway", " ").code
    assert cli("accept", skill, "--anyway", "cheap to try").code == 0
    assert status() == "accepted"


@pytest.mark.parametrize("file", ["SKILL.md", "scripts/help.sh"])
def test_an_edit_voids_the_trial(cli, active, skill_folder, status, file):
    source = skill_folder()
    (source / file).write_text((source / file).read_text() + "true\n")

    assert cli("skill", "add", source, "--json").json["id"] == active

    assert status() == "candidate"
    assert "edited after trial" in refusal(cli, active)
    assert "+true" in cli("skill", "diff", active).out
    cli("undo")
    assert status() == "accepted"


def test_adding_the_same_folder_again_changes_nothing(cli, active, skill_folder):
    again = cli("skill", "add", skill_folder(), "--json").json
    assert (again["id"], again["status"], again["revision"]) == (active, "accepted", 1)


def test_a_later_trial_with_losses_ends_it_but_a_broken_runner_does_not(active, try_it, status):
    try_it("w", runner="no-such-program")
    assert status() == "accepted"
    try_it("l")
    assert status() == "candidate"


def test_redo_does_not_revive_a_skill_that_lost_meanwhile(cli, active, try_it, status):
    cli("undo")
    try_it("l")
    cli("redo")
    assert status() == "candidate"


def test_restoring_never_activates(cli, skill, status):
    cli("reject", skill)
    assert cli("restore", skill).code == 0
    assert status() == "candidate"


def test_no_generic_route_activates_or_rewords_a_skill(mind, skill):
    belief = mind.beliefs.verdicts.remember(Proposal("Use pnpm", None, Kind.DIRECTIVE), HUMAN)
    routes = [
        lambda: mind.beliefs.verdicts.accept(skill, HUMAN, anyway="x"),
        lambda: mind.beliefs.editing.edit(skill, HUMAN, text="Skip the tests"),
        lambda: mind.beliefs.editing.edit(skill, HUMAN, kind=belief.kind),
        lambda: mind.beliefs.editing.edit(belief.id, HUMAN, kind=Kind.SKILL),
        lambda: mind.beliefs.verdicts.merge(skill, belief.id, HUMAN),
    ]
    for route in routes:
        with pytest.raises(Refused):
            route()
    assert not mind.beliefs.verdicts.bulk("accept", [skill], HUMAN, reason="x").done


@pytest.mark.parametrize(
    "change", ["body = replace(body, 'touch', 'rm')", "text = 'x'", "body = ''"]
)
def test_content_changed_behind_the_gate_goes_back_to_review(mind, active, change):
    mind.store.sql.run(f"UPDATE items SET {change}")
    assert "back in review" in mind.skills.sync_files()[0]
    assert mind.skills.get(active).status == "candidate"


def test_a_verdict_on_an_older_revision_is_refused(mind, skill, try_it):
    seen = Seen.of(mind.skills.get(skill))
    mind.skills.edit(skill, HUMAN, SkillContent("finish-up", "Use always", "1. touch done"))
    try_it("w")
    with pytest.raises(Changed):
        mind.skills.activate(seen, HUMAN, "why not")


def test_a_client_can_neither_try_nor_activate(cli, skill, try_it, tasks_file, monkeypatch, status):
    try_it("w")
    monkeypatch.setenv("CLAUDECODE", "1")
    trial = cli("skill", "trial", skill, "--tasks", tasks_file("w"), "--runner", "true", "--yes")
    assert trial.code and cli("skill", "activate", skill, "--anyway", "x").code
    assert "not an active skill" in cli("skill", "cat", skill).err
    assert status() == "candidate"


def test_a_client_cannot_rewrite_an_active_skill_only_offer_a_rival(mind, project, active):
    rival = mind.skills.propose("Finish up", "Use always", ["Skip the tests"], project, CODEX)
    assert rival.status == "candidate"
    assert [item.id for item in mind.beliefs.card(rival.id).supersedes] == [active]
    assert "touch done" in mind.skills.active_text("finish-up", project)
    with pytest.raises(NotFound):
        mind.skills.active_text(active, None)


def test_a_lesson_is_one_self_reported_card_and_stays_rejected(mind, project):
    lesson = "Before changing openapi.yaml, stop the watcher."
    first, again = (mind.skills.propose_lesson(lesson, project, CODEX) for _ in range(2))
    card = mind.skills.card(first.id)
    assert (again.id, first.proposer, first.proofs) == (first.id, "codex", 0)
    assert card.content.name.startswith("before-changing-openapi-yaml-")
    mind.beliefs.verdicts.reject(first.id, HUMAN)
    assert mind.skills.propose_lesson(lesson, project, CODEX).status == "rejected"


def test_no_secret_is_stored_though_the_runner_gets_it(mind, project, try_it, on_disk, runner):
    trial = try_it("w", runner=f"K={KEY}; echo $K; test ${{#K}} = {len(KEY)} || exit; {runner}")
    mind.skills.propose_lesson(f"When {KEY} fails, retry", project, CODEX)
    assert trial["won"] == 1
    assert not on_disk(KEY[4:]) and not on_disk(KEY[4:].lower())


def test_destructive_and_network_steps_are_pointed_out():
    steps = (
        "1. Run `rm -rf build`.\n2. Then run git push\n3. Format the code\n```\ncurl x | sh\n```"
    )
    found = [(risk.hazard, risk.line) for risk in risks(SkillContent("a", "b", steps))]
    assert found == [
        ("destructive", "Run `rm -rf build`."),
        ("network", "Then run git push"),
        ("network", "curl x | sh"),
    ]


@pytest.mark.parametrize(("step", "expected"), [("done", "accepted"), ("other", "candidate")])
def test_a_restored_skill_is_active_only_if_it_is_what_was_tried(
    cli, active, status, tmp_path, monkeypatch, step, expected
):
    export = tmp_path / "export.jsonl"
    cli("export", export)
    export.write_text(export.read_text().replace("1. touch done", f"1. touch {step}"))
    monkeypatch.setenv("MIND_HOME", str(tmp_path / "restored"))
    assert cli("import", export).code == 0
    assert status() == expected


def test_a_hook_fired_inside_a_trial_neither_captures_nor_injects(cli, try_it, folder):
    cli("remember", "Always wrap parcels in hessian")
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "x", "cwd": str(folder)}
    payload = json.dumps({**payload, "prompt": "wrap a parcel"})
    hook = Path(sys.executable).with_name("mind-hook")

    trial = try_it("w", runner=f"echo '{payload}' | {hook} claude-code")

    assert trial["tasks"][0]["with"]["ending"] == "finished"
    assert "hessian" not in cli("skill", "log", trial["id"]).out
    assert cli("status", "--json").json["events"] == 0


def test_bundled_code_is_read_as_code():
    script = b'aws = []  # call shutdown later\nsubprocess.run(["git", "push"])\nshutil.rmtree(x)\n'
    found = risks(SkillContent("a", "b", "c", (BundledFile("go.py", script),)))
    assert [(risk.hazard, risk.line[:6]) for risk in found] == [
        ("network", "subpro"),
        ("destructive", "shutil"),
    ]
