"""Files that have been damaged, and a clock that has."""

import hashlib
import os
import random
import shutil
import sqlite3
import sys
from contextlib import closing

from benchmarks.mishaps.stores import (
    RULE,
    assert_clear_failure,
    assert_whole,
    furnish,
    opened,
    stored,
)
from benchmarks.sandbox import Sandbox, eventually
from mind_tui.config import Config
from mind_tui.embedding.embedder import load_embedder
from mind_tui.embedding.model_cache import CachedModel
from mind_tui.wire import control

PAGE = 4096
YEAR = 365 * 86_400
SHIFTED_CLOCK = """\
import time
def _shift():
    with open({offset!r}) as file:
        return int(file.read())
_time, _time_ns = time.time, time.time_ns
time.time = lambda: _time() + _shift()
time.time_ns = lambda: _time_ns() + _shift() * 10**9
"""
A_DAYS_WORK = """\
import sys
from mind_tui import Mind
from mind_tui.domain.items import HUMAN, Kind, Proposal
from mind_tui.background import finish
with Mind.open() as mind:
    finish(mind, revalidate=True)
    belief = mind.beliefs.verdicts.remember(Proposal(sys.argv[1], None, Kind.DIRECTIVE), HUMAN)
    assert mind.beliefs.verdicts.undo(HUMAN).items == (belief.id,)
"""


def truncated_store(box: Sandbox) -> str:
    furnish(box)
    path = box.home / "mind.db"
    path.write_bytes(torn := path.read_bytes()[: 5 * PAGE + 100])
    assert box.hook(box.prompt("Add a table."), MIND_DAEMON="off") == ""
    for command in (["status"], ["doctor"], ["doctor", "--repair"]):
        assert_clear_failure(box, *command, naming="damaged")
    assert path.read_bytes() == torn
    path.rename(box.folder / "set-aside.db")
    assert stored(box)[0] == 1
    return "commands say so and leave its bytes alone; a hook's event waits for the next store"


def damaged_index(box: Sandbox, tables: int | None = None) -> str:
    """The first page of each derived table and SQL index in turn, then a table that is gone."""
    furnish(box)
    path, hits, before = box.home / "mind.db", _hits(box), _rows(box)
    whole = path.read_bytes()
    pages = box.query(
        "SELECT rootpage FROM sqlite_master WHERE rootpage"
        " AND (type = 'index' OR name LIKE 'index!_%' ESCAPE '!')"
        " ORDER BY name != 'index_postings_data'"
    )[:tables]
    for page in [*pages, None]:
        path.write_bytes(_overwritten(whole, page) if page else whole)
        if page is None:
            with closing(sqlite3.connect(path)) as store:
                store.execute("DROP TABLE index_terms")
        assert_clear_failure(box, "doctor", naming="damaged")
        assert box.mind("doctor", "--repair")["ok"]
        assert _rows(box) == before
        assert _hits(box) == hits != []
        assert_whole(box)
    return f"{len(pages) + 1} of {len(pages) + 1} found, and repaired with the same rows and hits"


def damaged_page(box: Sandbox, times: int, chance: random.Random) -> str:
    """Any page. The repair either loses nothing, or refuses and changes nothing."""
    furnish(box)
    path, before, repaired = box.home / "mind.db", _rows(box), 0
    whole = path.read_bytes()
    for _ in range(times):
        path.write_bytes(torn := _overwritten(whole, chance.randint(1, len(whole) // PAGE)))
        done = box.run("mind", "doctor", "--repair")
        if done.returncode:
            assert "damaged" in done.stderr and "Traceback" not in done.stderr, done.stderr
            assert path.read_bytes() == torn
        else:
            repaired += 1
            assert _rows(box) == before
            assert_whole(box)
    return (
        f"{repaired} repaired with no row changed; {times - repaired} refused, the file untouched"
    )


def damaged_model(box: Sandbox) -> str:
    """In a copy of the cache. Compiling the model again takes a minute or so."""
    assert load_embedder(Config.model, wait=True).state == "ready"
    shared, cache = CachedModel.of(Config.model), box.folder / "cache"
    folder = cache / shared.folder.relative_to(box.environment["XDG_CACHE_HOME"])
    shutil.copytree(shared.folder, folder)
    downloads = f"{box.environment['XDG_CACHE_HOME']}/huggingface"
    box.environment.setdefault("HF_HOME", downloads)
    furnish(box)
    box.environment |= {"XDG_CACHE_HOME": str(cache), "MIND_SEMANTIC": "on"}
    weights = max(folder.iterdir(), key=lambda path: path.stat().st_size)
    os.truncate(weights, weights.stat().st_size // 2)
    assert "damaged" in box.run("mind", "doctor").stdout
    box.mind("daemon", "start")
    assert RULE in box.hook(box.prompt("Add a table."))
    eventually(lambda: box.mind("daemon", "status")["semantic"], 900)
    return "the doctor says so; words alone answer while the daemon compiles it again"


def jumping_clock(box: Sandbox) -> str:
    """Five years ahead, ten back, and home again, under one daemon."""
    furnish(box)
    (offset := box.folder / "offset").write_text("0")
    (box.folder / "sitecustomize.py").write_text(SHIFTED_CLOCK.format(offset=str(offset)))
    box.environment["PYTHONPATH"] = str(box.folder)
    (events, beliefs), pid = stored(box), box.mind("daemon", "start")["pid"]
    for number, shift in enumerate((5 * YEAR, -5 * YEAR, 0)):
        (box.folder / "next").write_text(str(shift))
        (box.folder / "next").replace(offset)
        assert RULE in box.hook(box.prompt(f"Add table {number}.", f"new-{number}"))
        box.hook(box.command(f"call-{number}", session="across"))
        done = box.run(sys.executable, "-c", A_DAYS_WORK, f"Prefix{number} goes on label{number}.")
        assert done.returncode == 0, done.stderr
    assert stored(box) == (events + 6, beliefs)
    assert control.status(str(box.home), 30).pid == pid
    assert not (box.home / "logs" / "hooks.log").exists()
    assert_whole(box)
    return "capture, context and undo go on, under the same daemon"


def _hits(box: Sandbox) -> list[str]:
    with opened(box) as mind:
        return [hit.id for hit in mind.search("the migration tests fail")]


def _overwritten(content: bytes, page: int) -> bytes:
    noise = hashlib.shake_128(str(page).encode()).digest(PAGE)
    return content[: (page - 1) * PAGE] + noise + content[page * PAGE :]


def _rows(box: Sandbox) -> dict[str, list[tuple[object, ...]]]:
    """All that is not derived."""
    names = box.query("SELECT name FROM sqlite_master WHERE type = 'table'")
    with closing(sqlite3.connect(box.home / "mind.db")) as store:
        return {
            name: store.execute(f'SELECT * FROM "{name}"').fetchall()
            for name in names
            if not name.startswith(("index_", "sqlite_"))
        }
