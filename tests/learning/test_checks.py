import time

import pytest

from mind_tui.domain.checks import Condition, Probe
from mind_tui.domain.items import CHECK, HUMAN, Actor, Flag, Kind, Status
from mind_tui.domain.review import Proposal
from mind_tui.errors import Refused

DAY = 86_400
CLAIM = "The shop listens on port 8080."


@pytest.fixture
def claim(mind, project):
    return mind.beliefs.proposals.propose(
        Proposal(CLAIM, project.id, Kind.OBSERVATION), Actor("codex")
    ).item


@pytest.fixture
def port(folder):
    (folder / "app.toml").write_text("port = 8080\n")
    return folder / "app.toml"


def attach(cli, item, *how):
    return cli("check", "add", item.id, *how, "--yes", "--json").json


def test_a_passing_check_accepts_an_observation_undoably(cli, mind, claim, port):
    check = attach(cli, claim, "--file", "app.toml", "--contains", "port = 8080")
    assert (check["state"], check["item"]["status"]) == ("passed", "accepted")
    assert len(mind.beliefs.find("is:auto", mind.project())) == 1
    accepting = next(e for e in mind.beliefs.history(claim.id) if e.verb == "auto-accept")
    assert accepting.actor == CHECK.name
    mind.beliefs.verdicts.undo(HUMAN, accepting.id)
    cli("check", "run")
    assert mind.beliefs.get(claim.id).status is Status.CANDIDATE


@pytest.mark.parametrize("kind", [Kind.HYPOTHESIS, Kind.DIRECTIVE, Kind.PREFERENCE])
def test_no_other_kind_is_accepted_by_a_check(cli, mind, project, kind):
    item = mind.beliefs.proposals.propose(Proposal(CLAIM, project.id, kind), Actor("codex")).item
    assert attach(cli, item, "--command", "true")["item"]["status"] == "candidate"


def test_every_check_must_pass(cli, claim):
    attach(cli, claim, "--command", "false")
    assert attach(cli, claim, "--command", "true")["item"]["status"] == "candidate"


def test_a_failed_check_withholds_the_belief_until_it_passes_again(cli, mind, claim, port):
    attach(cli, claim, "--command", "grep -q 8080 app.toml")
    port.write_text("port = 9090\n")
    assert cli("check", "run").code == 1
    assert Flag.STALE in mind.beliefs.get(claim.id).flags
    assert CLAIM not in mind.context("which port does the shop listen on").text
    port.write_text("port = 8080\n")
    assert cli("check", "run").code == 0
    assert mind.beliefs.get(claim.id).flags == frozenset()
    assert CLAIM in mind.context("which port does the shop listen on").text


def test_a_file_check_is_tried_again_before_injection(cli, mind, claim, port):
    attach(cli, claim, "--file", "app.toml", "--matches", r"^port = 8080$")
    port.write_bytes("port = 8080 \r\n".encode("utf-16"))
    assert CLAIM in mind.context("which port does the shop listen on").text
    port.write_text("port = 9090\n")
    assert CLAIM not in mind.context("which port does the shop listen on").text


def test_a_clients_check_never_runs_and_a_client_cannot_approve(
    cli, mind, claim, folder, monkeypatch
):
    monkeypatch.setenv("CLAUDECODE", "1")
    check = attach(cli, claim, "--command", "touch ran")
    assert check["state"] == "needs approval"
    assert cli("check", "approve", check["id"], "--yes").code != 0
    assert "not been approved" in cli("check", "run", check["id"]).err
    mind.learner.upkeep.work()
    assert not (folder / "ran").exists()
    monkeypatch.delenv("CLAUDECODE")
    assert "touch ran" in cli("check", "approve", check["id"], "--yes").err
    assert (folder / "ran").exists()


def test_a_command_is_not_run_without_a_yes(cli, mind, claim, folder):
    assert cli("check", "add", claim.id, "--command", "touch ran").code != 0
    assert mind.checks.of(claim.id) == []
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE checks SET target = 'true '",
        "UPDATE checks SET folder = '/'",
        "DELETE FROM local_keys",
    ],
)
def test_approval_is_of_one_text_in_one_folder_of_one_store(cli, mind, claim, change):
    check = attach(cli, claim, "--command", "true")
    mind.store.sql.run(change)
    with pytest.raises(Refused, match="not been approved"):
        mind.checks.run([mind.checks.get(check["id"])])


def test_the_background_runs_a_command_once_a_day(mind, claim, folder):
    command = Condition(Probe.COMMAND, "echo x >> runs")
    mind.checks.add(claim.id, command, str(folder), HUMAN, approve=True)
    for hours in (0, 1, 23, 25):
        mind.learner.upkeep.work(time.time() + hours * 3600)
    assert (folder / "runs").read_text() == "x\nx\n"
    assert mind.beliefs.get(claim.id).proofs == 1


def test_a_command_has_a_time_limit(cli, claim):
    check = attach(cli, claim, "--command", "sleep 60", "--timeout", "1")
    assert "timed out after 1 s" in check["last_run"]["summary"]


def test_output_is_bounded_and_redacted(cli, claim, folder, on_disk):
    secret = "ghp_" + "a1B2" * 9
    (folder / "log").write_text("noise\n" * 100_000 + f"token {secret}\n")
    assert len(attach(cli, claim, "--command", "cat log")["last_run"]["output"]) < 4_100
    assert on_disk(secret) == []


def test_removing_a_failed_check_frees_the_belief_and_can_be_undone(cli, mind, claim, port):
    check = attach(cli, claim, "--file", "app.toml")
    port.unlink()
    mind.learner.upkeep.work()
    assert Flag.STALE in mind.beliefs.get(claim.id).flags
    cli("check", "remove", check["id"])
    assert not mind.beliefs.get(claim.id).flags & {Flag.STALE, Flag.CONTESTED}
    mind.beliefs.verdicts.undo(HUMAN)
    assert mind.checks.get(check["id"]).state == "failed"


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ([], "either --command"),
        (["--command", "true", "--file", "a"], "either --command"),
        (["--file", "../elsewhere"], "outside the project"),
        (["--file", "a", "--matches", "("], "not a regular expression"),
        (["--file", "a", "--contains", ""], "never fail"),
        (["--command", "true \x1b[2K"], "visible characters"),
        (["--command", "x" * 3000], "2,000 characters"),
        (["--command", "true", "--timeout", "0"], "time limit"),
    ],
)
def test_a_bad_check_is_refused_with_the_cause(cli, claim, how, cause):
    ran = cli("check", "add", claim.id, *how, "--yes")
    assert ran.code != 0
    assert cause in " ".join(ran.err.split())


def test_a_restored_check_waits_for_approval_again(cli, claim, folder, tmp_path, monkeypatch):
    attach(cli, claim, "--command", "touch ran")
    (folder / "ran").unlink()
    assert cli("export", tmp_path / "all.jsonl").code == 0
    monkeypatch.setenv("MIND_HOME", str(tmp_path / "elsewhere"))
    assert cli("import", tmp_path / "all.jsonl").code == 0
    cli("consolidate")
    cli("check", "run")
    assert [check["state"] for check in cli("check", "list", "--json").json] == ["needs approval"]
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("The shop listens on the port 8080", True),
        ("The worker listens on port 8080.", False),
        ("Backups are encrypted.", False),
    ],
)
def test_a_check_does_not_vouch_for_a_claim_put_in_its_place(cli, mind, claim, port, text, holds):
    attach(cli, claim, "--file", "app.toml", "--contains", "port = 8080")
    mind.beliefs.editing.edit(claim.id, HUMAN, text=text)
    cli("check", "run")
    assert mind.checks.of(claim.id)[0].approved is holds
    assert (Flag.UNVERIFIED not in mind.beliefs.get(claim.id).flags) is holds
    cli("check", "approve", "c1", "--yes")
    cli("check", "run")
    assert Flag.UNVERIFIED not in mind.beliefs.get(claim.id).flags


def test_a_pattern_that_never_ends_is_stopped_and_holds_up_no_context(cli, claim, port):
    attach(cli, claim, "--file", "app.toml", "--matches", r"^(\w|\w\w)+ = 8080$")
    port.write_text("p" * 200 + "! = 8080\n")
    assert CLAIM in cli("context", "Which port does the shop listen on?").out
    assert "over the limit of 2 s on app.toml" in cli("check", "run").out
