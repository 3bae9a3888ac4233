"""Who is calling, and what the client lets on about where it works."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import unquote, urlsplit

from mcp.server.mcpserver import Context, ListRoots
from mcp.shared.exceptions import MCPError
from mcp.shared.message import ServerMessageMetadata
from mcp.types import ListRootsRequest, ListRootsResult
from pydantic import ValidationError

from mind_tui.capture.folders import can_be_project
from mind_tui.domain.items import Actor
from mind_tui.mcp.project import FolderHints
from mind_tui.mcp.tools import client_actor
from mind_tui.repository import locate, real_folder

ROOTS_TIMEOUT = 3.0
_NO_ROOTS = ListRootsResult(roots=[])


@dataclass(frozen=True, slots=True)
class Caller:
    actor: Actor
    session: str | None
    hints: FolderHints


class Callers:
    def __init__(self, client: str | None, project: str | None) -> None:
        self._client = client
        self._hints = (
            FolderHints(real_folder(project), is_certain=True) if project else _at_start(client)
        )

    async def roots(self, ctx: Context) -> ListRoots | ListRootsResult:
        """Asked at each call, since a window can open another folder."""
        offered = ctx.client_capabilities and ctx.client_capabilities.roots is not None
        if self._hints.is_certain or not offered:
            return _NO_ROOTS
        if not ctx.session.can_send_request:  # since 2026-07-28, the client calls again with them
            return ListRoots()
        # The SDK would send this too, but wait for ever and fail the tool on an error.
        with suppress(MCPError, TimeoutError, ValidationError):
            related = ServerMessageMetadata(related_request_id=ctx.request_id)
            answer: ListRootsResult = await ctx.session.send_request(
                ListRootsRequest(), ListRootsResult, ROOTS_TIMEOUT, related
            )
            return answer
        return _NO_ROOTS

    def caller(self, ctx: Context, roots: ListRootsResult) -> Caller:
        peer = ctx.session.client_params
        given_name = peer.client_info.name if peer else None
        actor = client_actor(self._client, os.environ.get("MIND_ACTOR"), given_name)
        meta = dict(ctx.request_context.meta or {})
        session = str(meta.get("sessionId") or os.environ.get("CLAUDE_CODE_SESSION_ID", ""))
        paths = (unquote(urlsplit(str(root.uri)).path) for root in roots.roots)
        folders = tuple(path for path in paths if can_be_project(path)) or self._hints.open_folders
        return Caller(actor, session or None, replace(self._hints, open_folders=folders))


def _at_start(client: str | None) -> FolderHints:
    try:
        start = os.getcwd() if can_be_project(os.getcwd()) else None
    except OSError:  # the folder was removed under the client
        start = None
    # Any client that is run in Cursor's terminal inherits its variables, wherever it works.
    named = _named_by_variables() if start is None or client == "cursor" else ()
    return FolderHints(
        start, named, is_certain=bool(start and locate(start).common_dir and not named)
    )


def _named_by_variables() -> tuple[str, ...]:
    names = ("CURSOR_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS", "CLAUDE_PROJECT_DIR")
    return tuple(dict.fromkeys(f for name in names for f in _folders(os.environ.get(name, ""))))


def _folders(joined: str) -> Iterator[str]:
    """A comma may also be part of a name, so it divides only where another path begins."""
    first, *rest = joined.replace(", /", ",/").split(",/")
    for path in (first, *(f"/{each}" for each in rest)):
        if os.path.isabs(path := os.path.expanduser(path.strip())):
            yield path if os.path.isdir(path) else path.rstrip(",")
