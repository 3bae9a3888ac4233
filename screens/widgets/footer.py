"""Textual's footer, showing the keys that a screen has on offer."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding
from textual.widgets import Footer, Static


class KeyFooter(Footer, inherit_bindings=False):
    """The footer lists the screen's `active_bindings`, so a screen that has one passes those
    through `with_offered_first`."""

    def __init__(self) -> None:
        super().__init__(show_command_palette=False)
        self._left: list[Binding] = []
        self._right: list[Binding] = []
        self._composed: list[Binding] = []

    def offer(self, left: Sequence[Binding], right: Sequence[Binding] = ()) -> None:
        """As many of `left` as there is room for, and all of `right`."""
        self._left, self._right = [*left], [*right]
        while self._left and _width(self._offered) > self.app.size.width - 1:
            self._left.pop()
        if self.is_outdated and self.is_mounted:
            self.call_next(self.call_after_refresh, self.recompose)  # as its own, not the caller's

    @property
    def _offered(self) -> list[Binding]:
        return [*self._left, *self._right]

    @property
    def is_outdated(self) -> bool:
        return self._offered != self._composed

    def with_offered_first(self, active: dict[str, ActiveBinding]) -> dict[str, ActiveBinding]:
        first_keys = {bound.binding.id: key for key, bound in reversed(active.items())}
        shown = {
            key: ActiveBinding(active[key].node, binding.with_key(key, binding.key_display), True)
            for binding in self._offered
            if (key := first_keys.get(binding.id))
        }
        return shown | {key: bound for key, bound in active.items() if key not in shown}

    def compose(self) -> ComposeResult:
        self._composed = self._offered
        self.bindings_changed(self.screen)  # until then, Footer composes nothing
        keys = [*super().compose()]
        split = len(keys) - len(self._right)
        for key in keys[-1:]:
            key.add_class("last", update=False)
        yield from keys[:split]
        if self._right:
            yield Static(classes="gap")
            yield from keys[split:]

    async def recompose(self) -> None:
        """Textual asks at every change of focus, and most leave the keys as they were."""
        if self.is_outdated:
            await super().recompose()
            # Each key watches this, and Textual lets go of removed watchers only when it is set.
            self.mutate_reactive(Footer.compact)


def _width(bindings: Sequence[Binding]) -> int:
    return sum(cell_len(f"{each.key_display} {each.description}  ") for each in bindings)
