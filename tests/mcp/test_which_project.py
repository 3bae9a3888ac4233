"""A server that a client starts outside the project."""

from contextlib import closing

import pytest
from mcp import Client
from mcp.types import ErrorData, ListRootsResult, Root

from mind_tui.domain.work import Event, Role
from mind_tui.mcp.server import ToolRunner, build
from mind_tui.store import transfer

CALLS = {
    "context": {"action": "indent the code"},
    "propose_belief": {"text": "The cache is per tenant."},
    "propose_skill": {"name": "ship-it", "trigger": "When shipping", "steps": ["Run make ship."]},
    "add_evidence": {"id": "b2", "text": "Seen."},
    "record_outcome": {"task": "Fix totals", "outcome": "success"},
}


@pytest.fixture
def shop(cli, make_repo):
    repo = make_repo("user/clients/my shop, ltd")
    cli("remember", "Always use tabs", "--project", repo)
    cli("remember", "Always answer briefly", "--global")
    return repo


@pytest.fixture(params=["/", "user", "user/.cursor"])
def ask(request, home, shop, tmp_path, monkeypatch):
    """The answers to `CALLS`, from a server that was started outside any project."""
    (tmp_path / request.param).mkdir(exist_ok=True)
    monkeypatch.chdir(tmp_path / request.param)

    async def run(roots=None, mode="auto", session=None):
        async def list_roots(_):
            if isinstance(roots, ErrorData):
                return roots
            return ListRootsResult(roots=[Root(uri=path.as_uri()) for path in roots])

        meta = {"sessionId": session} if session else None
        with closing(ToolRunner(str(home), "codex", None)) as adviser:
            offered = list_roots if roots else None
            async with Client(build(adviser), mode=mode, list_roots_callback=offered) as client:
                results = [await client.call_tool(*call, meta=meta) for call in CALLS.items()]
        return [result.content[0].text for result in results]

    return run


def stored(mind):
    return {each.table: list(each.rows) for each in transfer.dump(mind.store)}


def proposed_in(cli):
    return {item["project"] for item in cli("list", "is:candidate", "--all", "--json").json}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_roots_name_the_project(ask, cli, shop, mode):
    context, *_ = await ask([shop], mode)
    assert "tabs" in context and proposed_in(cli) == {shop.name}


async def test_cursors_folders_may_be_joined_by_commas(ask, cli, shop, folder, monkeypatch):
    monkeypatch.setenv("WORKSPACE_FOLDER_PATHS", f"{shop},{folder}")
    context, *_ = await ask(ErrorData(code=-32603, message="No roots"), "legacy")
    assert "tabs" in context and f"for the first, {shop}" in context
    assert proposed_in(cli) == {shop.name}


@pytest.mark.parametrize("with_roots", [False, True])
async def test_the_session_names_the_project(ask, cli, mind, shop, folder, with_roots):
    mind.capture.record([Event("codex", "s1", "1", 1.0, Role.HUMAN, "Hello.", str(shop))])
    context, *_ = await ask([folder, shop] * with_roots, session="s1")
    assert "tabs" in context and "Several" not in context and proposed_in(cli) == {shop.name}


async def test_with_no_project_it_says_so_and_writes_nothing(ask, cli, mind, shop):
    before = stored(mind)
    answers = await ask(session="unheard-of")
    assert all("cannot tell which project" in answer for answer in answers)
    assert "briefly" in answers[0] and "tabs" not in answers[0] and stored(mind) == before
    cli("pause", "--project", shop)
    assert "briefly" not in (await ask())[0]


@pytest.mark.parametrize("known_by", ["roots", "second root", "session"])
async def test_nothing_is_written_for_a_paused_project(ask, cli, mind, shop, folder, known_by):
    mind.capture.record([Event("codex", "s1", "1", 1.0, Role.HUMAN, "Hello.", str(shop))])
    cli("pause", "--capture", "--project", shop.parent)
    before = stored(mind)
    roots = {"roots": [shop], "second root": [folder, shop]}.get(known_by)
    context, *writes = await ask(roots, session=None if roots else "s1")
    assert "briefly" in context and all("paused" in answer for answer in writes)
    assert stored(mind) == before


async def test_the_caller_is_no_argument_of_any_tool(home):
    with closing(ToolRunner(str(home), None, None)) as adviser:
        async with Client(build(adviser)) as client:
            tools = (await client.list_tools()).tools
    assert [tool.name for tool in tools if "caller" in tool.input_schema["properties"]] == []
