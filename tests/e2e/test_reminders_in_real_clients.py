"""Rules and pitfalls reach the real clients' models with the result of the call that needs them."""

import pytest

from tests.e2e.mock_model import Call, MockModel, Say, Shell
from tests.e2e.test_real_clients import Machine

pytestmark = pytest.mark.e2e

RULE = "Always keep amounts in whole cents."
PITFALL = "If `sh check.sh` fails with `total is off by one`, clear the price cache."
PATCH = (
    "*** Begin Patch\n*** Update File: billing/tax.py\n@@\n-RATE = 7\n+RATE = 8\n*** End Patch\n"
)


@pytest.fixture
def machine(tmp_path):
    with MockModel() as model:
        machine = Machine(tmp_path, model)
        (machine.repo / "billing").mkdir()
        (machine.repo / "billing" / "tax.py").write_text("RATE = 7\n")
        machine.mind("connect", "--yes")
        machine.mind("remember", RULE, "--path", "billing/**")
        machine.mind("remember", PITFALL, "--kind", "observation")
        yield machine
        machine.mind("daemon", "stop")


@pytest.mark.parametrize(
    ("client", "flags", "touch", "check"),
    [
        ("claude-code", (), "read", "sh check.sh"),
        ("claude-code", (), Shell("cd billing && cat tax.py && cd .."), "sh check.sh | tail -5"),
        ("codex", (), Shell("sed -n 1,20p billing/tax.py"), "sh check.sh"),
        ("codex", ("-m", "gpt-5.5"), Call("apply_patch", PATCH), "sh check.sh | tail -5"),
        ("gemini", (), Call("read_file", {"file_path": "billing/tax.py"}), "sh check.sh"),
    ],
)
def test_each_arrives_once_with_the_call_that_needs_it(machine, client, flags, touch, check):
    if touch == "read":
        touch = Call("Read", {"file_path": str(machine.repo / "billing" / "tax.py")})
    again = Shell("cat billing/tax.py")
    steps = Shell("cat check.sh"), touch, again, Shell(check), Shell(check), Say("Seen.")
    requests = machine.ask(client, "Have a look around.", *steps, flags=flags)
    assert [request.count(RULE) for request in requests] == [0, 0, 1, 1, 1, 1]
    assert [request.count("clear the price cache") for request in requests] == [0, 0, 0, 0, 1, 1]
    why = machine.mind("why")
    assert why["action"] == f"Failed: {check}"
    assert 'explains "total is off by one"' in why["items"][0]["reason"]
