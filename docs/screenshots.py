"""Redraw docs/images from the demo: `python docs/screenshots.py [FOLDER]`."""

import asyncio
import os
import re
import sys
from itertools import islice
from pathlib import Path

from mind_tui import Mind
from mind_tui.demo import society
from mind_tui.demo.stage import staged
from mind_tui.screens.app import Console

SIZE = (120, 36)
KEYS = {
    "review": ["S", "R", "a", "G"],
    "skills": ["3"],
    "memory": ["4", "/", *"test", "enter"],
    "why": ["2"],
    "society": ["5"],
}
TASKS = 8
"""The last is a question about the past, so Why and Society open on its answer."""
FONTS = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"


def self_contained(svg: str) -> str:
    """No font from the web, and spaces kept by viewers that are not browsers."""
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = re.sub(r"terminal-\d+", "terminal", svg).replace("Fira Code, monospace", FONTS)
    svg = svg.replace("font-size: 20px", "font-size: 20.26px")  # fills Rich's cell in these fonts
    return svg.replace("<text ", '<text xml:space="preserve" ')


async def draw(mind: Mind, folder: Path) -> None:
    console = Console(mind, demo=True, timers=False)
    async with console.run_test(size=SIZE) as pilot:
        for name, keys in KEYS.items():
            if name == "why":  # the demo's clients go on working while it is open
                for _ in islice(society.tasks(mind, mind.own_project()), TASKS):
                    pass
            await pilot.press(*keys)
            while console.workers:
                await pilot.pause()
            await pilot.pause()
            picture = self_contained(console.export_screenshot(title="mind", simplify=True))
            (folder / f"{name}.svg").write_text(picture, encoding="utf-8")


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("images")
    folder.mkdir(exist_ok=True)
    os.environ.pop("NO_COLOR", None)
    with staged() as mind:
        asyncio.run(draw(mind, folder))


if __name__ == "__main__":
    main()
