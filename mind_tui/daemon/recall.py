"""Search and context for a command: from the daemon if its model is loaded, else from the store."""

import json
import os
from collections.abc import Collection
from dataclasses import asdict, astuple
from typing import Any

from mind_tui.admin.model import choose_embedder
from mind_tui.capture.projects import resolve
from mind_tui.domain.context import Context, Decision, Fate, Hit, MemoryType, Part, Request, Trace
from mind_tui.domain.filters import Field, Filter, Term
from mind_tui.mind import Mind
from mind_tui.wire import client
from mind_tui.wire.client import MOVERS

TIMEOUT = 30.0


def search(
    mind: Mind,
    query: str,
    limit: int,
    types: Collection[MemoryType] | None,
    everywhere: bool,
    within: Filter = (),
) -> tuple[list[Hit], str]:
    """The hits, and the mode that served them."""
    if found := search_in_daemon(mind, query, limit, types, everywhere, within):
        return found
    project = mind.project()
    if query.strip():
        mind.embedder = choose_embedder(mind.settings())
    hits = mind.recall.search(
        query, project, limit, types=types, everywhere=everywhere, within=within
    )
    return hits, mind.recall.served


def context(
    mind: Mind, action: str, budget: int | None, client: str, session: str | None
) -> Context:
    if found := context_in_daemon(mind, action, budget, client, session):
        return found
    mind.embedder = choose_embedder(mind.settings())
    return mind.context_at(mind.folder, action, budget, client, session)


def search_in_daemon(
    mind: Mind,
    query: str,
    limit: int,
    types: Collection[MemoryType] | None = None,
    everywhere: bool = False,
    within: Filter = (),
) -> tuple[list[Hit], str] | None:
    """None when the daemon cannot serve it."""
    found = _ask(mind, "search", query, limit, list(types or ()), everywhere, *map(astuple, within))
    if found is None:
        return None
    return [Hit(**hit | {"type": MemoryType(hit["type"])}) for hit in found["hits"]], found["mode"]


def context_in_daemon(
    mind: Mind, action: str, budget: int | None, asker: str, session: str | None
) -> Context | None:
    moved = {name: os.environ.get(name, "") for name in MOVERS}
    found = _ask(mind, "context", action, budget, asker, session, moved)
    if found is None:
        return None
    trace = found["trace"]
    decisions = tuple(
        Decision(**d | {"fate": Fate(d["fate"]), "parts": tuple(Part(**p) for p in d["parts"])})
        for d in trace["decisions"]
    )
    return Context(
        **found | {"trace": Trace(Request(**trace["request"]), trace["text"], decisions)}
    )


def answer(mind: Mind, question: bytes) -> bytes:
    """The daemon's side."""
    verb, folder, *arguments = json.loads(question)
    if verb == "context":
        return json.dumps(asdict(mind.context_at(folder, *arguments))).encode()
    project = resolve(mind.store, folder, create=False)
    query, limit, types, everywhere, *terms = arguments
    within = tuple(Term(Field(field), *rest) for field, *rest in terms)
    wanted = [MemoryType(name) for name in types]
    hits = mind.recall.search(
        query, project, limit, types=wanted, everywhere=everywhere, within=within
    )
    return json.dumps({"hits": list(map(asdict, hits)), "mode": mind.recall.served}).encode()


def _ask(mind: Mind, verb: str, *arguments: object) -> Any:
    settings = mind.settings()
    if not (settings.daemon and settings.semantic):
        return None
    home, question = str(mind.home), json.dumps([verb, mind.folder, *arguments]).encode()
    try:
        # A quick question first, so that a daemon which hangs costs little.
        if client.ask(home, "model", timeout=0.25)[0] != b"ready":
            return None
        return json.loads(client.ask(home, "recall", question, timeout=TIMEOUT)[0])
    except client.Unreachable:
        return None
