"""The one way stored text reaches the screen: as `Content`, never as markup or raw escapes."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

from textual.content import Content

from mind_tui.language.display import one_line, visible

MUTED = "$muted"
FAINT = "$edge"
STRONG = "bold"
GOOD = "$success"
BAD = "$error"
WARN = "$warning"
ID = "$secondary"
KEY = "bold $accent"
HEADING = "bold $primary"

BLANK = Content("")
POINTER = Content.styled(">", HEADING)
"""The cursor, which must show without colour too."""

TextPart = str | tuple[str, str] | Content
"""Plain text, text with a style, or something already made safe."""


@dataclass(frozen=True, slots=True)
class Link:
    """Something drawn that a click follows, as does `enter` inside a detail pane."""

    content: Content
    follow: Callable[[], object]
    subject: object = None
    """What it stands for, for keys that act on the selected link."""
    leads_to: str | None = None
    """The id that it opens, if it opens one."""


PaneLine = Content | Link


def text(*parts: TextPart) -> Content:
    """Join parts, keeping newlines and spacing."""
    if len(parts) == 1 and isinstance(parts[0], Content):
        return parts[0]
    return Content.assemble(
        *(
            part
            if isinstance(part, Content)
            else visible(part)
            if isinstance(part, str)
            else (visible(part[0]), part[1])
            for part in parts
        )
    )


def line(words: str, style: str = "") -> Content:
    """Stored text on one line. Only as much is read as the widest terminal could show."""
    return Content.styled(one_line(words[:1000]), style)


def quoting(part: TextPart) -> Content:
    """Colour what stands in backticks. Every character stays, the backticks too."""
    return text(part).highlight_regex(r"`[^`\n]{1,200}`", style=ID)


def fit(part: TextPart, width: int) -> Content:
    """Exactly `width` cells of one line; a negative width aligns it to the right."""
    content = text(part)
    if "\n" in content.plain:
        content = Content(" ").join(content.split("\n"))
    if width < 0:
        content = content.pad_left(max(0, -width - content.cell_length))
    return content.truncate(abs(width), ellipsis=True, pad=True)


def columns(width: int, *cells: tuple[TextPart, int], gap: int = 1) -> Content:
    """A table row. Widths are as for `fit`, and the cells of width 0 share what is left."""
    spare = width - sum(abs(size) for _, size in cells) - gap * (len(cells) - 1)
    share = max(1, spare // max(1, sum(size == 0 for _, size in cells)))
    return Content(" " * gap).join(fit(part, size or share) for part, size in cells)


def wrap(part: TextPart, width: int, *, indent: int = 0, limit: int | None = None) -> list[Content]:
    """Lines of at most `width` cells; with a limit, the last ends in an ellipsis if cut."""
    room = max(4, width - indent)
    content = text(part)
    if limit is not None and len(content) > (enough := room * (limit + 1)):
        content = content[:enough]
    fits = content.cell_length <= room and "\n" not in content.plain
    lines = [content] if fits else content.wrap(room)
    if limit is not None and len(lines) > limit:
        last = lines[limit - 1].rstrip().truncate(room - 1)
        lines = [*lines[: limit - 1], last.append("…")]
    return [each.pad_left(indent) for each in lines]


def field(
    label: str, value: TextPart, width: int, *, label_width: int = 13, limit: int | None = None
) -> list[Content]:
    """A label with its value wrapped beside it."""
    first, *rest = wrap(value, width - label_width, limit=limit) or [BLANK]
    return [fit((label, MUTED), label_width) + first, *(r.pad_left(label_width) for r in rest)]


def heading(title: str, width: int) -> Content:
    """A section title with a rule to the edge."""
    label = text((title, HEADING), " ")
    return label + Content.styled("─" * max(0, width - label.cell_length), FAINT)


def bar(value: float, most: float, width: int, style: str = "$primary") -> Content:
    filled = round(width * min(1.0, max(0.0, value / most))) if most > 0 else 0
    return Content.assemble(("━" * filled, style), ("┈" * (width - filled), FAINT))


def joined(parts: Iterable[TextPart], separator: str = " · ") -> Content:
    return Content.styled(separator, MUTED).join(text(part) for part in parts)


def difference(before: str, after: str) -> Content:
    """The change, word by word. The signs make it readable without colour."""
    old, new = one_line(before).split(), one_line(after).split()
    parts: list[TextPart] = []
    for change, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change == "equal":
            parts.append(" ".join(old[i:j]))
            continue
        if j > i:
            parts.append((f"[-{' '.join(old[i:j])}-]", BAD))
        if m > k:
            parts.append((f"{{+{' '.join(new[k:m])}+}}", GOOD))
    return joined(parts, " ")


def when(then: float, now: float) -> str:
    """The time of day for today, else the date."""
    moment, today = time.localtime(then), time.localtime(now)
    if moment[:3] == today[:3]:
        return time.strftime("%H:%M", moment)
    if moment.tm_year == today.tm_year:
        return f"{moment.tm_mday} {time.strftime('%b', moment)}"
    return time.strftime("%b %Y", moment)
