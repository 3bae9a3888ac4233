"""Search and context for a command: from the daemon if it is warm, else in this process."""

from collections.abc import Collection

from mind_tui.admin.model import choose_embedder
from mind_tui.daemon import recall
from mind_tui.domain.context import Context, Hit, MemoryType
from mind_tui.domain.filters import Filter
from mind_tui.mind import Mind


def search(
    mind: Mind,
    query: str,
    limit: int,
    types: Collection[MemoryType] | None,
    everywhere: bool,
    within: Filter = (),
) -> tuple[list[Hit], str]:
    """The hits, and the mode that served them."""
    if found := recall.search(mind, query, limit, types, everywhere, within):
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
    if found := recall.context(mind, action, budget, client, session):
        return found
    mind.embedder = choose_embedder(mind.settings())
    return mind.context_at(mind.folder, action, budget, client, session)
