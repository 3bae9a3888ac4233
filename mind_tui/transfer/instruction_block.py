"""Accepted beliefs as a block in AGENTS.md or CLAUDE.md. The rest of the file is left as it is."""

from pathlib import Path

from mind_tui.beliefs.freshness import date_labels
from mind_tui.clients.instruction_files import BLOCK_END, BLOCK_START, managed_blocks
from mind_tui.domain.items import BELIEF_KINDS, Flag, Item, Status
from mind_tui.domain.work import Project
from mind_tui.errors import MindError
from mind_tui.files.atomic import replacing
from mind_tui.files.text import decode
from mind_tui.language.display import one_line
from mind_tui.mind import Mind
from mind_tui.store.items import Items
from mind_tui.transfer.team_file import without_private_paths

_LABELS = (Flag.UNVERIFIED, Flag.CONTESTED, Flag.DISPUTED, Flag.STALE)
_NOTICE = "<!-- Written by `mind export --block`, which replaces this block. Edit it in Mind. -->"


def write(mind: Mind, project: Project | None, path: Path, *, with_global: bool = False) -> int:
    """Global beliefs are the person's own, so they go into a shared file only on request."""
    items, scope = Items(mind.store), project.id if project else None
    overridden = items.overridden(scope)
    beliefs = [
        item
        for item in items.in_scope(scope, Status.ACCEPTED, BELIEF_KINDS)
        if (item.project_id or with_global) and item.number not in overridden
    ]
    beliefs.sort(key=lambda item: (BELIEF_KINDS.index(item.kind), item.number))
    data = path.read_bytes() if path.exists() else b""
    text, encoding = decode(data)
    mark = data.removesuffix(text.encode(encoding))
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = [_line(item, project.root if project else "/") for item in beliefs]
    block = newline.join([BLOCK_START, _NOTICE, *lines, BLOCK_END])
    if not managed_blocks(text):
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        text += gap + block + newline
    match managed_blocks(text):
        case [(int(start), int(end))]:
            text = text[:start] + block + text[end:]
        case []:
            raise MindError(f"{path} ends inside a code block. It was left as it is.")
        case _:
            raise MindError(
                f"{path} needs one {BLOCK_START} and then one {BLOCK_END}. It was left as it is."
            )
    with replacing(path, mode=0o644) as file:
        file.write(mark + text.encode(encoding, "xmlcharrefreplace"))  # which Markdown reads
    return len(beliefs)


def _line(item: Item, root: str) -> str:
    labels = [] if item.kind.is_personal else [item.kind.value]
    labels += [flag.value for flag in _LABELS if flag in item.flags]
    labels += date_labels(item)
    labels += [f"for {', '.join(f'`{path}`' for path in item.paths)}"] * bool(item.paths)
    line = f"- {one_line(item.text)}" + (f" ({'; '.join(labels)})" if labels else "")
    return without_private_paths(line, root).replace("<!--", "&lt;!--")
