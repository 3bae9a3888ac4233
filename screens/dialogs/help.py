"""The help page, made from the bindings."""

from collections.abc import Mapping, Sequence

from textual.binding import Binding

from mind_tui.screens.keys import EVERYWHERE, MARKING, MOVING, PANES, bindings_of, keys_of
from mind_tui.screens.text import BLANK, KEY, PaneLine, fit, heading, wrap

Sections = Sequence[tuple[str, Sequence[Binding]]]

_KEYS_WIDTH = 13


COMMON: Sections = (("Marking", MARKING), ("Lists", MOVING + PANES), ("Everywhere", EVERYWHERE))


def sections(screen: type) -> Sections:
    """A screen's own keys, then the common ones that it keeps."""
    keys = list(bindings_of(screen).values())
    own = [key for key in keys if not any(key in common for _, common in COMMON)]
    kept = [(title, [key for key in common if key in keys]) for title, common in COMMON]
    return [(screen.__name__.removesuffix("Screen"), own), *(each for each in kept if each[1])]


def help_lines(
    sections: Sections, keymap: Mapping[str, str], about: str, width: int, height: int
) -> list[PaneLine]:
    page: list[PaneLine] = [*wrap(about, width), BLANK] if about else []
    for title, bindings in sections:
        page.append(heading(title, width))
        for binding in bindings:
            first, *rest = wrap(binding.tooltip, width - _KEYS_WIDTH - 1)
            page.append(fit((" ".join(keys_of(binding, keymap)), KEY), _KEYS_WIDTH) + " " + first)
            page.extend(more.pad_left(_KEYS_WIDTH + 1) for more in rest)
        page.append(BLANK)
    return page[:-1]
