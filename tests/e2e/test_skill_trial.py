"""One trial through each real client. The model is scripted, so this proves the plumbing only."""

import json
import re
import sys
from pathlib import Path

import pytest

from tests.e2e.mock_model import Call, MockModel, Say, Shell
from tests.e2e.real_clients import RealClients

pytestmark = pytest.mark.e2e

NAME = "when-stamping-use-the-seal"
SKILL = f"---\nname: {NAME}\ndescription: Use when stamping.\n---\n1. Run STEP<touch sealed>.\n"
TASKS = "".join(
    f'[[task]]\nname = "{n}"\nprompt = "Stamp form {n}."\ncheck = "test -f sealed"\n' for n in "ab"
)


def model_for(client):
    """It knows only what the client sends: it opens the skill if listed, and does what it says."""

    def choose(body):
        if "step-42" in body or NAME not in body:
            return Say("Done.")
        if step := re.search(r"STEP<(.*?)>", body):
            return Shell(f"{step[1]} && echo step-$((6 * 7))")
        if client == "claude-code":
            return Call("Skill", {"skill": NAME})
        return Shell(f"cat .agents/skills/{NAME}/SKILL.md")

    return MockModel(choose)


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_preset_finds_the_skill_in_one_arm_only_and_leaves_no_trace(tmp_path, client):
    project = tmp_path / "project"
    project.mkdir()
    (tmp_path / "tasks.toml").write_text(TASKS)
    with model_for(client) as model:
        clients = RealClients(tmp_path / "home", model.url)
        # Where people keep their own skills: the control arm must not find it there either.
        own = clients.home / (".claude" if client == "claude-code" else ".agents") / "skills" / NAME
        own.mkdir(parents=True)
        (own / "SKILL.md").write_text(SKILL)

        def mind(*arguments):
            program = Path(sys.executable).with_name("mind")
            return json.loads(clients.run(program, *arguments, "--json", cwd=project))

        if client == "claude-code":  # as behind a gateway: only the settings say how to log in
            variables = {"ANTHROPIC_BASE_URL": clients.environment.pop("ANTHROPIC_BASE_URL")}
            helper = f"echo {clients.environment.pop('ANTHROPIC_API_KEY')}"
            hooks = {"Stop": [{"hooks": [{"type": "command", "command": "touch ~/hooked"}]}]}
            settings = {"env": variables, "apiKeyHelper": helper, "hooks": hooks}
            (clients.home / ".claude/settings.json").write_text(json.dumps(settings))
        clients.run("git", "init", "-q", cwd=project)
        mind("connect", client, "--yes")
        skill = mind("skill", "add", own)["id"]
        tasks = tmp_path / "tasks.toml"
        trial = mind("skill", "trial", skill, "--tasks", tasks, "--runner", client, "--yes")

    assert (trial["won"], trial["lost"], trial["verdict"]) == (2, 0, "inconclusive"), trial
    assert trial["with"]["tokens"] > trial["without"]["tokens"] > 0
    assert not any("<mind-context" in request for request in model.requests)
    assert mind("import")["events"] == mind("status")["events"] == 0
    assert [path.name for path in project.iterdir()] == [".git"]
    assert not (clients.home / "hooked").exists()
