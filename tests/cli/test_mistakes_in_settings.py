from pathlib import Path

import pytest


def test_a_binding_is_checked_when_it_is_set(cli):
    assert "did you mean review.accept" in cli("config", "set", "keys.review.acept", "f2").err
    assert "is not a key" in cli("config", "set", "keys.review.accept", "ctrl+nothing").err
    assert "is taken by copy" in cli("config", "set", "keys.review.accept", "y").err
    assert cli("config", "set", "keys.review.accept", "f2").err == ""


def test_a_projects_own_value_is_named_when_it_outranks_a_change(cli):
    cli("pause")
    assert "--project" in cli("config", "unset", "inject").err


@pytest.mark.parametrize("name", ["society.yaml", "society.yml"])
def test_the_doctor_sees_a_broken_society(cli, name):
    Path(".mind").mkdir()
    Path(".mind", name).write_text("agents: [")
    findings = cli("doctor", "--json").json["findings"]
    assert [name in each["detail"] for each in findings if each["subject"] == "society"] == [True]
