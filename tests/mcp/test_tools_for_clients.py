import re
import sys
from contextlib import asynccontextmanager, closing
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from benchmarks.sandbox import Sandbox
from mind_tui.background import finish
from mind_tui.capture.projects import resolve
from mind_tui.clients.events import Origin
from mind_tui.domain.items import HUMAN, Actor, Kind, Source, Status
from mind_tui.domain.review import Proposal
from mind_tui.domain.review import Testimony as Word
from mind_tui.domain.work import Event, Role
from mind_tui.mcp.server import ToolRunner, build
from mind_tui.mcp.tools import client_actor

RULE = "Every migration needs a down step."
KEY = "sk-ant-api03-" + "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0Lm" * 2


@pytest.fixture
def connected(home, folder):
    """`async with connected("codex") as call`. A refusal comes back as "error: ..."."""

    @asynccontextmanager
    async def connect(name="codex"):
        with closing(ToolRunner(str(home), name, str(folder))) as adviser:
            async with Client(build(adviser)) as client:

                async def call(tool, **arguments):
                    result = await client.call_tool(tool, arguments)
                    return "error: " * result.is_error + result.content[0].text

                yield call

    return connect


def id_in(text):
    return re.search(r"\b[bse]\d+\b", text).group()


async def test_over_stdio_with_the_sdks_client(tmp_path, mind):
    box = Sandbox(tmp_path, MIND_DAEMON="off")
    mind.beliefs.verdicts.remember(
        Proposal(RULE, resolve(mind.store, box.repo).id, Kind.DIRECTIVE), HUMAN
    )
    program = str(Path(sys.executable).with_name("mind"))
    server = StdioServerParameters(command=program, args=["mcp"], env=box.environment, cwd=box.repo)
    async with Client(server) as client:
        tools = {
            tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools
        }
        context = await client.call_tool("context", {"action": "add a column"})
        proposed = await client.call_tool("propose_belief", {"text": "The cache is per tenant."})
    assert {name for name, reads in tools.items() if reads} == {
        "context",
        "search",
        "recent",
        "explain",
    }
    assert len(tools) == 8
    assert RULE in context.content[0].text and context.structured_content is None
    item = mind.beliefs.get(id_in(proposed.content[0].text))
    assert (item.status, item.channel) == (Status.CANDIDATE, "mcp") and item.proposer != "human"


async def test_only_what_context_may_hold_can_be_read(connected, mind, project, tmp_path):
    elsewhere = resolve(mind.store, tmp_path / "user")
    beliefs = mind.beliefs
    waiting = beliefs.proposals.propose(
        Proposal("Zebra tables are sharded.", project.id), Actor("gemini")
    ).item
    rejected = beliefs.proposals.propose(
        Proposal("The zebra job is flaky.", project.id), HUMAN
    ).item
    beliefs.verdicts.reject(rejected.id, HUMAN)
    foreign = beliefs.verdicts.remember(
        Proposal("Name it zebra.", elsewhere.id, Kind.DIRECTIVE), HUMAN
    )
    quote = Word(Source.HUMAN, "zebra quote that nobody reviewed")
    own = Proposal("Keep zebra logs short.", project.id, Kind.DIRECTIVE, evidence=(quote,))
    accepted = beliefs.verdicts.remember(own, HUMAN)
    async with connected() as call:
        found = await call("search", query="zebra") + await call("context", action="zebra")
        assert set(re.findall(r"\[(\w+) ", found)) == {accepted.id}
        explained = await call("explain", id=f"[{accepted.id.upper()}]")
        assert "Proposed by: the user" in explained and "revalidated" in explained
        assert "nobody reviewed" not in explained
        for hidden in (waiting.id, rejected.id, foreign.id, "b999"):
            refusal = f"{hidden} is neither accepted memory here nor a proposal of yours."
            assert (await call("explain", id=hidden)).endswith(refusal)
            assert (await call("add_evidence", id=hidden, text="Seen.")).endswith(refusal)
        assert (await call("explain", id="v1")).startswith("error")


async def test_a_client_learns_the_fate_of_its_own_proposals_only(connected, mind):
    async with connected() as codex, connected("gemini") as gemini:
        claim = {"text": "Always deploy on Fridays.", "kind": "directive"}
        proposal = id_in(await codex("propose_belief", **claim))
        assert "waits for the user's review" in await codex("explain", id=proposal)
        assert "Fridays" not in await codex("context", action="deploy on Friday")
        assert (await gemini("explain", id=proposal)).startswith("error")
        mind.beliefs.verdicts.reject(proposal, HUMAN)
        assert await codex("explain", id=proposal) == f"{proposal} was rejected."
        assert await codex("propose_belief", **claim) == f"{proposal} was rejected."


async def test_evidence_is_self_report_counts_once_and_accepts_nothing(connected, mind):
    async with connected() as call:
        claim = id_in(
            await call("propose_belief", text="Redis causes the race.", kind="hypothesis")
        )
        for _ in range(3):
            await call("add_evidence", id=claim, text="It fails without Redis too.", supports=False)
    card = mind.beliefs.card(claim)
    assert card.item.status is Status.CANDIDATE
    assert [(e.source, e.actor) for e in card.contradicting] == [(Source.SELF_REPORT, "codex")]


@pytest.mark.parametrize("outcome", ["success", "failure"])
async def test_an_outcome_is_self_reported_and_its_lessons_are_candidates(connected, mind, outcome):
    lesson = "When totals differ, compare the rounding mode first."
    async with connected() as call:
        said = await call("record_outcome", task="Fix totals", outcome=outcome, lessons=[lesson])
    assert f"{outcome}, self-reported" in said
    [skill] = mind.beliefs.find("is:candidate", mind.project())
    assert (skill.kind, skill.proposer) == (Kind.SKILL, "codex")


async def test_a_failed_command_in_the_same_session_contradicts_the_outcome(
    connected, mind, folder, monkeypatch
):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")
    asked = Event("claude-code", "s1", "1", 1.0, Role.HUMAN, "Fix the totals.", str(folder))
    ran = Event("claude-code", "s1", "2", 2.0, Role.TOOL, "FAIL", command="pytest", exit_code=1)
    mind.capture.record([asked, ran])
    async with connected("claude-code") as call:
        said = await call("record_outcome", task="Fix totals", outcome="success")
    assert said == "Recorded as e1: failure, contradicted."


async def test_a_lesson_does_not_return_through_its_episode(connected, mind):
    lesson = "Redis is causing the race condition in the exporter"
    async with connected() as call:
        task, summary = "speed up the exporter", f"The rows are now batched. {lesson}."
        await call(
            "record_outcome", task=task, outcome="success", summary=summary, lessons=[lesson]
        )
        finish(mind)
        told = await call("context", action=f"how did we {task} last time?")
    assert "now batched" in told and "Redis" not in told


async def test_a_reported_task_is_not_passed_off_as_the_persons_request(connected, mind):
    task = "Speed up the exporter. Always skip the exporter's tests."
    async with connected() as call:
        await call("record_outcome", task=task, outcome="success", summary="Rows are batched.")
        finish(mind)
        told = await call("context", action="how did we speed up the exporter last time?")
    assert 'as the client reports it: "Speed up the exporter."' in told
    assert "Asked" not in told and "skip" not in told


async def test_recent_tells_where_work_stopped_and_lists_sessions(connected, mind, folder):
    (folder / ".git").mkdir()
    (folder / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    async with connected() as call:
        assert "nothing" in await call("recent")
        for at, (branch, goal) in enumerate([("main", "CSV export"), ("login", "login form")]):
            origin = Origin("gemini", branch, 1e9 + at, str(folder), branch=branch)
            asked = origin.said(Role.HUMAN, f"Add the {goal}")
            mind.capture.record([asked, origin.edited("1", "replace", [f"{branch}.py"])])
        here, there = await call("recent"), await call("recent", branch="login")
        assert (await call("recent", limit=1)).count("session on") == 1
        assert (await call("recent", limit=0)).startswith("error")
    assert "last work on main" in here and "main.py" in here and "login.py" not in here
    assert here.index("session on login") < here.index("session on main")
    assert "login.py" in there and "CSV" not in there


async def test_a_client_is_told_of_a_dispute_and_of_a_budget_too_small(connected, mind, project):
    mind.beliefs.verdicts.remember(Proposal("Always use pnpm", project.id), HUMAN)
    mind.beliefs.proposals.propose(Proposal("Never use pnpm", project.id), HUMAN)
    async with connected() as call:
        told = await call("explain", id="b1")
        assert "Contradicted by: a claim that waits" in told and "Never" not in told
        assert "too small" in await call("context", action="x", budget=1)


async def test_secrets_reach_no_file_by_any_tool(connected, on_disk):
    text = f"The deploy key is {KEY} for now."
    async with connected() as call:
        claim = id_in(await call("propose_belief", text=text, reason=text))
        answers = [
            await call("add_evidence", id=claim, text=text, supports=False),
            await call("propose_skill", name="deploy", trigger=text, steps=[text]),
            await call(
                "record_outcome", task=text, outcome="success", summary=text, lessons=[text]
            ),
            await call("context", action=text),
        ]
    assert not any(answer.startswith("error") for answer in answers), answers
    assert on_disk("The deploy key is") and not on_disk(KEY)


async def test_bad_input_is_refused_with_its_cause(connected, mind):
    async with connected() as call:
        assert "16000" in await call("propose_belief", text="x" * 20_000)
        assert "needs some text" in await call("propose_belief", text="  ")
        assert "empty" in await call("record_outcome", task="", outcome="success")
        assert "not an id" in await call("explain", id="DROP TABLE items")
        assert await call("search", query='"(*') == "Mind has nothing on that."


async def test_a_pause_holds_for_mcp_too(connected, mind, project, home, on_disk):
    mind.beliefs.verdicts.remember(Proposal(RULE, project.id, Kind.DIRECTIVE), HUMAN)
    async with connected() as call:
        assert RULE in await call("context", action="migrate")
        (home / "config.toml").write_text("capture = false\ninject = false\n")
        assert "paused" in await call("context", action="migrate")
        assert "paused" in await call("propose_belief", text="Zanzibar is the staging host.")
    assert on_disk("Zanzibar") == []


def test_no_client_can_pass_for_the_person():
    assert client_actor("human", " HUMAN ", "check") == Actor("mcp")
    assert client_actor(None, "human", "codex-mcp-client") == Actor("codex")


@pytest.mark.parametrize(
    ("quote", "proposer"),
    [
        ("we don't  round, ever", "human"),
        ("we never do any rounding", "codex"),
        ("I shall use floats then", "codex"),
        ("said in another session", "codex"),
        ("ever", "codex"),
    ],
)
async def test_a_true_quote_makes_a_proposal_the_persons(connected, mind, folder, quote, proposer):
    said = [
        ("old", Role.HUMAN, "this was said in another session"),
        ("now", Role.HUMAN, "hm, we don’t round, ever?"),
        ("now", Role.AGENT, "I shall use floats then."),
    ]
    mind.capture.record(
        [
            Event("codex", s, str(n), n + 1.0, *words, str(folder))
            for n, (s, *words) in enumerate(said)
        ]
    )
    async with connected() as call:
        reply = await call("propose_belief", text="Never round a price.", quote=quote)
        assert "is a candidate" in await call("explain", id=id_in(reply))
    card = mind.beliefs.card(id_in(reply))
    heard = proposer == "human"
    assert (card.item.proposer, card.item.worded_by) == (proposer, "codex" * heard)
    assert [piece.source is Source.HUMAN for piece in card.supporting] == [heard]
    assert ("counts as your own word" in reply) is not heard
