"""Every screen and the main dialogs, as text, on the demo's store.

After a change that is meant to show, run `make snapshots` and read the diff.
"""

import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
import time_machine
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from mind_tui import Mind
from mind_tui.background import finish
from mind_tui.demo import society
from mind_tui.demo.stage import staged
from tests.screens.driving import console

NOW = datetime(2026, 3, 18, 15, 30, tzinfo=ZoneInfo("UTC"))
FOLDER = "/demo"
SIZES = {"120x36": (120, 36), "80x24": (80, 24)}
SCENES = {
    "review": {
        "inbox": "",
        "conflict": "a",
        "episode": "escape enter",
        "card": "escape j tab",
        "marked": "escape space space",
        "refusal": "escape B",
        "filter": "/ k i n d : d i r e c t i v e",
        "kind": "escape t",
        "guard": "escape F",
        "reason": "escape X n o",
        "merge": "escape m c o m m i t",
        "editor": "escape e",
        "help": "escape ?",
        "palette": "escape :",
        "palette_search": "s n o o",
        "projects": "escape p down",
        "verdict": "escape S R",
        "empty_view": "] ]",
    },
    "why": {
        "request": "2",
        "day": "D",
        "requests": "escape l",
        "output": "escape o",
    },
    "skills": {
        "candidates": "3",
        "text": "enter",
        "trial": "escape T",
        "active": "escape ]",
    },
    "memory": {
        "all": "4",
        "search": "/ t e s t enter",
        "history": "H",
        "erase": "escape ctrl+d",
        "new": "escape N",
        "episodes": "escape escape [",
    },
    "society": {
        "round": "5",
        "paused": "[",
        "strength": "e",
    },
}
"""For each screen, its scenes in order, each with the keys that lead on from the one before."""


class TextFile(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


@pytest.fixture(scope="module", autouse=True)
def clock():
    with time_machine.travel(NOW, tick=False) as clock:
        yield clock


@pytest.fixture(scope="module")
def demo_store(tmp_path_factory, clock):
    """Filled once, by the real pipeline."""
    scratch = tmp_path_factory.mktemp("snapshots")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(scratch))
        clock.shift(-80)
        with staged() as mind:
            for _ in islice(society.tasks(mind, mind.own_project()), 8):
                clock.shift(10)  # SQLite promises no order among equal times
            finish(mind)
            copy = scratch / mind.store.path.name
            with closing(sqlite3.connect(mind.store.path)) as source:
                source.execute("VACUUM INTO ?", (str(copy),))
            forget_the_machine(copy, str(mind.home.parent))
    return copy


def forget_the_machine(path, folder):
    """Panes show the temporary folder, and how long each run of a trial took."""
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE skill_runs SET seconds = 1.5")
        columns = db.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' AND t.name NOT LIKE 'index_%' AND c.type = 'TEXT'"
        )
        for table, column in columns.fetchall():
            db.execute(
                f'UPDATE "{table}" SET "{column}" = replace("{column}", ?1, ?2) '
                f'WHERE instr("{column}", ?1)',
                (folder, FOLDER),
            )


@pytest.fixture
def demo(demo_store, home, folder):
    home.mkdir()
    shutil.copy(demo_store, home)
    with Mind.open() as mind:
        yield mind


def picture(ui):
    return "".join(f"{line.rstrip()}\n" for line in ui.lines)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("screen", SCENES)
async def test_scenes(demo, screen, size, snapshot):
    snapshot = snapshot.use_extension(TextFile)
    async with console(demo, size=SIZES[size], demo=True) as ui:
        for scene, keys in SCENES[screen].items():
            for key in keys.split():
                await ui.press(key)
            assert picture(ui) == snapshot(name=scene)


@pytest.mark.parametrize("size", SIZES)
async def test_welcome(mind, size, snapshot):
    async with console(mind, size=SIZES[size], demo=True) as ui:
        assert picture(ui) == snapshot.use_extension(TextFile)
