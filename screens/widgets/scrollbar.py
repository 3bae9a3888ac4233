"""The look of Textual's scrollbars."""

from rich.color import Color
from rich.segment import Segment, Segments
from rich.style import Style
from textual.scrollbar import ScrollBarRender

_GRAB = {"@mouse.down": "grab"}
"""What Textual marks the cells of the thumb with."""


class ThinThumb(ScrollBarRender):
    """Half a cell wide, so that it neither touches the text nor, without colour, glares."""

    @classmethod
    def render_bar(
        cls,
        size: int = 25,
        virtual_size: float = 50,
        window_size: float = 20,
        position: float = 0,
        thickness: int = 1,
        vertical: bool = True,
        back_color: Color = Color.default(),  # noqa: B008
        bar_color: Color = Color.default(),  # noqa: B008
    ) -> Segments:
        bar = super().render_bar(
            size, virtual_size, window_size, position, thickness, vertical, back_color, bar_color
        )
        thumb = Segment("▐", Style(color=bar_color, bgcolor=back_color, meta=_GRAB))
        if vertical:
            bar.segments = [
                thumb if each.style and each.style.meta == _GRAB else each for each in bar.segments
            ]
        return bar
