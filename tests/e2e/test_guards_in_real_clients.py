"""The real clients, held up by guards."""

import pytest

from tests.e2e.mock_model import Call, Say, Shell
from tests.e2e.test_real_clients import machine  # noqa: F401

pytestmark = pytest.mark.e2e

RULE = "Never leave marker files in the repository."
TESTS = "Run the tests before you finish."
CLIENTS = [
    ("claude-code", ()),
    ("codex", ()),
    ("codex", ("-m", "gpt-5.5")),
    ("gemini", ()),
]


@pytest.fixture
def arm(machine):  # noqa: F811
    def guard(rule, *options):
        machine.mind("guard", "add", machine.mind("remember", rule)["id"], *options, "--yes")
        return machine

    return guard


def told(requests, words):
    return [words in request for request in requests]


@pytest.mark.parametrize(("client", "flags"), CLIENTS)
def test_a_guarded_command_is_refused_with_the_reason_and_a_retry_passes(arm, client, flags):
    here = arm(RULE, "--command", "touch *")
    line = "echo 'touch nothing' && touch marker && echo once >> runs"
    steps = Shell("echo 'touch nothing'"), Shell(line), Shell(line), Say("Done.")
    requests = here.ask(client, "Mark the release.", *steps, flags=flags)

    assert told(requests, "stopped this command") == [False, False, True, True]
    assert RULE in requests[2].partition("stopped this command")[2]
    assert (here.repo / "runs").read_text() == "once\n"
    why = here.mind("why")
    assert (why["client"], why["action"]) == (client, f"Stopped command: {line}")

    here.mind("import")
    assert here.mind("guard", "try", "b1")["fired"] == 1  # the refused call never ran


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_a_guarded_path_is_not_written(arm, client):
    here = arm("Never edit generated code.", "--path", "gen/**", "--always")
    write = {"file_path": str(here.repo / "gen/a.py"), "content": "x"}
    patch = "*** Begin Patch\n*** Add File: gen/a.py\n+x\n*** End Patch\n"
    step, flags = {
        "claude-code": (Call("Write", write), ()),
        "codex": (Call("apply_patch", patch), ("-m", "gpt-5.5")),
        "gemini": (Call("write_file", write), ()),
    }[client]
    requests = here.ask(client, "Add the stub.", step, step, Say("Blocked."), flags=flags)
    assert told(requests, "stopped this edit") == [False, True, True]
    assert not (here.repo / "gen").exists()


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
@pytest.mark.parametrize("obeys", [True, False])
def test_a_finish_is_sent_back_once_to_run_the_tests(arm, client, obeys):
    here = arm(TESTS, "--before-finish", "sh check.sh", "--always")
    steps = [Shell("echo 'exit 0' > check.sh"), Say("Fixed.")]
    steps += [*[Shell("sh check.sh")] * obeys, Say("Now it is done.")]
    requests = here.ask(client, "Fix the check.", *steps)

    assert told(requests, "holds this finish back") == [False, False, True, *[True] * obeys]
    assert here.mind("guard", "list")[0]["firings"] == 1
    here.mind("import")
    assert not [hit for hit in here.mind("search", "guard holds finish") if "guard" in hit["text"]]


def test_a_guard_grants_nothing(arm):
    here = arm(RULE, "--command", "touch *")
    line = "python3 -c \"open('ran', 'w')\""
    here.ask("claude-code", "Run it.", Shell(line), Say("Done."), tools="Skill")
    assert not (here.repo / "ran").exists()
