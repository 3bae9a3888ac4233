"""Mind's tools for a model, over the Model Context Protocol."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Annotated, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ListRootsResult, ToolAnnotations
from pydantic import Field

from mind_tui import __version__
from mind_tui.capture.spool import Spool
from mind_tui.config import Config
from mind_tui.domain.items import Kind
from mind_tui.domain.work import Outcome
from mind_tui.errors import MindError
from mind_tui.home import make_private
from mind_tui.mcp.callers import Caller, Callers
from mind_tui.mcp.project import CallerProject, locate_project
from mind_tui.mcp.tools import MOST_LESSONS, Tools
from mind_tui.mind import Mind
from mind_tui.store_worker import StoreWorker, settings
from mind_tui.wire.client import pack_switches
from mind_tui.wire.embedder import DaemonEmbedder

INSTRUCTIONS = (
    "Mind is the user's reviewed memory for this project: their rules, verified facts, skills and "
    "past tasks. Use `context` before a task if no Mind notes came with the prompt, `search` "
    "to look something up, and `recent` to pick up earlier work. Episodes are unreviewed. "
    "What you propose or report is kept as your own word until the user "
    "has reviewed it."
)

Text = Annotated[str, Field(max_length=16_000)]
Id = Annotated[str, Field(max_length=40, description="Such as b12, s9 or e219.")]


class ToolRunner:
    """Runs a tool for the right client and project, under today's settings."""

    def __init__(self, home: str, client: str | None, project: str | None) -> None:
        self._home = home
        self.callers = Callers(client, project)
        self._store_worker = StoreWorker(home, busy_timeout=20.0)
        self._embedders: dict[str, DaemonEmbedder] = {}

    async def ask(self, caller: Caller, job: Callable[[Tools], str]) -> str:
        def find(mind: Mind) -> CallerProject:
            mind.catch_up()
            with contextlib.suppress(MindError, OSError):
                Spool(self._home).drain(mind.store, config)
            hints, client = caller.hints, caller.actor.name
            return locate_project(mind.store, config, hints, client, caller.session)

        def run_tool(mind: Mind) -> str:
            tools = Tools(mind, where, caller.actor, caller.session)
            return job(tools) + tools.caveat

        try:
            make_private(self._home)
            config = settings(self._home, pack_switches())
            where = await asyncio.wrap_future(self._store_worker.submit(find))
            embedder = self._embedder(where.settings)
            return await asyncio.wrap_future(self._store_worker.submit(run_tool, embedder))
        except (MindError, OSError) as error:
            raise ToolError(str(error)) from None

    def close(self) -> None:
        self._store_worker.close()

    def _embedder(self, config: Config) -> DaemonEmbedder | None:
        if not (config.semantic and config.daemon):
            return None
        return self._embedders.setdefault(config.model, DaemonEmbedder(self._home, config.model))


def build(adviser: ToolRunner) -> MCPServer:
    server = MCPServer("mind", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    # Codex runs a read-only tool without asking, and Claude Code would show structured output raw.
    reads = server.tool(
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
        structured_output=False,
    )
    writes = server.tool(
        annotations=ToolAnnotations(destructive_hint=False, open_world_hint=False),
        structured_output=False,
    )

    def identify(
        ctx: Context, roots: Annotated[ListRootsResult, Resolve(adviser.callers.roots)]
    ) -> Caller:
        return adviser.callers.caller(ctx, roots)

    Calling = Annotated[Caller, Resolve(identify)]

    @reads
    async def context(
        caller: Calling,
        action: Annotated[
            Text, Field(description="What you are about to do, or a question about the past.")
        ],
        budget: Annotated[int | None, Field(ge=1, le=50_000, description="Bytes.")] = None,
    ) -> str:
        """The user's standing rules, and the memories that bear on a task."""
        return await adviser.ask(caller, lambda mind: mind.context(action, budget))

    @reads
    async def search(
        caller: Calling, query: Text, limit: Annotated[int, Field(ge=1, le=50)] = 10
    ) -> str:
        """Find accepted beliefs, active skills and past tasks, each labelled with its standing."""
        return await adviser.ask(caller, lambda mind: mind.search(query, limit))

    @reads
    async def recent(
        caller: Calling,
        limit: Annotated[int, Field(ge=1, le=30, description="Sessions to list.")] = 5,
        branch: Annotated[str | None, Field(max_length=200, description="Only this one.")] = None,
    ) -> str:
        """Where work on this branch stopped, and the latest sessions in any client."""
        return await adviser.ask(caller, lambda mind: mind.recent(limit, branch))

    @reads
    async def explain(caller: Calling, id: Id) -> str:
        """Why a memory is believed, a skill's full steps, or what became of your own proposal."""
        return await adviser.ask(caller, lambda mind: mind.explain(id))

    @writes
    async def propose_belief(
        caller: Calling,
        text: Annotated[Text, Field(description="One lasting statement that stands alone.")],
        kind: Literal["directive", "preference", "hypothesis", "observation"] | None = None,
        reason: Annotated[Text, Field(description="What makes you think so.")] = "",
        quote: Annotated[
            Text, Field(description="If the user said it: their exact words, from this session.")
        ] = "",
    ) -> str:
        """Suggest something worth remembering about this project. The user decides."""
        chosen = Kind(kind) if kind else None
        return await adviser.ask(
            caller, lambda mind: mind.propose_belief(text, chosen, reason, quote)
        )

    @writes
    async def propose_skill(
        caller: Calling,
        name: Annotated[
            Text, Field(description="Lower case with hyphens, saying when it applies.")
        ],
        trigger: Annotated[Text, Field(description="When to use it.")],
        steps: Annotated[list[Text], Field(min_length=1, max_length=50)],
    ) -> str:
        """Suggest a reusable procedure. It is not used until the user activates it."""
        return await adviser.ask(caller, lambda mind: mind.propose_skill(name, trigger, steps))

    @writes
    async def add_evidence(
        caller: Calling,
        id: Id,
        text: Annotated[Text, Field(description="What you saw.")],
        supports: Annotated[bool, Field(description="False if it speaks against.")] = True,
    ) -> str:
        """Report something that speaks for or against a belief or skill."""
        return await adviser.ask(caller, lambda mind: mind.add_evidence(id, text, supports))

    @writes
    async def record_outcome(
        caller: Calling,
        task: Annotated[Text, Field(description="What was asked.")],
        outcome: Literal["success", "failure", "unknown"],
        summary: Annotated[Text, Field(description="What you did.")] = "",
        lessons: Annotated[
            list[Text] | None,
            Field(max_length=MOST_LESSONS, description="What to do next time, one each."),
        ] = None,
    ) -> str:
        """Report how a task went. Each lesson becomes a proposal for the user to review."""
        report = (task, Outcome(outcome), summary, lessons or ())
        return await adviser.ask(caller, lambda mind: mind.record_outcome(*report))

    return server


def serve(home: str, client: str | None, project: str | None) -> None:
    """Until stdin closes."""
    with contextlib.closing(ToolRunner(home, client, project)) as adviser:
        build(adviser).run()
