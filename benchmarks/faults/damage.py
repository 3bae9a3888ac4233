"""Files that have been damaged, and a clock that has."""

import hashlib
import os
import random
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.faults.stores import Counts, corruption, fill_store, opened, stored
from benchmarks.sandbox import Finished, Sandbox, eventually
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
REMEMBER_AND_UNDO = """\
import sys
from mind_tui import Mind
from mind_tui.domain.items import HUMAN, Kind
from mind_tui.domain.review import Proposal
from mind_tui.background import finish
with Mind.open() as mind:
    finish(mind, revalidate=True)
    belief = mind.beliefs.verdicts.remember(Proposal(sys.argv[1], None, Kind.DIRECTIVE), HUMAN)
    assert mind.beliefs.verdicts.undo(HUMAN).items == (belief.id,)
"""


Rows = dict[str, list[tuple[object, ...]]]


class TruncatedStore(NamedTuple):
    content: bytes
    hook_reply: str
    commands: list[Finished]


class IndexRepair(NamedTuple):
    diagnosis: Finished
    repaired: bool
    """By the doctor's own word."""
    rows: Rows
    hits: list[str]
    corruption: list[str]


class DamagedIndex(NamedTuple):
    rows_before: Rows
    hits_before: list[str]
    repairs: list[IndexRepair]


class DamagedPages(NamedTuple):
    rows_before: Rows
    repairs: list[tuple[Rows, list[str]]]
    """The rows and the corruption after each repair that exited 0."""
    refusals: list[tuple[Finished, bool]]
    """Each of the others, and whether it changed the file."""


class DamagedModel(NamedTuple):
    doctor_said: str
    context: str
    """Given while the daemon compiled the model."""


class ClockJumps(NamedTuple):
    before: Counts
    daemon: int
    contexts: list[str]
    """A prompt and a tool call were sent after each jump."""
    undos: list[Finished]


def truncated_store(box: Sandbox) -> TruncatedStore:
    fill_store(box)
    path = box.home / "mind.db"
    path.write_bytes(torn := path.read_bytes()[: 5 * PAGE + 100])
    reply = box.hook(box.prompt("Add a table."), MIND_DAEMON="off")
    commands = (["status"], ["doctor"], ["doctor", "--repair"])
    return TruncatedStore(torn, reply, [box.run("mind", *command) for command in commands])


def damaged_index(box: Sandbox, tables: int | None = None) -> DamagedIndex:
    """The first page of each derived table and SQL index in turn, then a table that is gone."""
    fill_store(box)
    path, hits = box.home / "mind.db", _hits(box)
    seen, whole = DamagedIndex(_rows(box), hits, []), path.read_bytes()
    pages = box.query(
        "SELECT rootpage FROM sqlite_master WHERE rootpage"
        " AND (type = 'index' OR name LIKE 'index!_%' ESCAPE '!')"
        " ORDER BY name != 'index_postings_data'"
    )[:tables]
    for page in [*pages, None]:
        _replace(path, _overwritten(whole, page) if page else whole)
        if page is None:
            with closing(sqlite3.connect(path)) as store:
                store.execute("DROP TABLE index_terms")
        diagnosis, repaired = box.run("mind", "doctor"), box.mind("doctor", "--repair")["ok"]
        repair = IndexRepair(diagnosis, repaired, _rows(box), _hits(box), corruption(box))
        seen.repairs.append(repair)
    return seen


def damaged_page(box: Sandbox, times: int, chance: random.Random) -> DamagedPages:
    """Any page, and then `mind doctor --repair`."""
    fill_store(box)
    path, seen = box.home / "mind.db", DamagedPages(_rows(box), [], [])
    whole = path.read_bytes()
    for _ in range(times):
        _replace(path, torn := _overwritten(whole, chance.randint(1, len(whole) // PAGE)))
        done = box.run("mind", "doctor", "--repair")
        if done.returncode:
            seen.refusals.append((done, path.read_bytes() != torn))
        else:
            seen.repairs.append((_rows(box), corruption(box)))
    return seen


def damaged_model(box: Sandbox) -> DamagedModel:
    """In a copy of the cache. Compiling the model again takes a minute or so."""
    assert load_embedder(Config.model, wait=True).state == "ready"
    shared, cache = CachedModel.of(Config.model), box.folder / "cache"
    folder = cache / shared.folder.relative_to(box.environment["XDG_CACHE_HOME"])
    shutil.copytree(shared.folder, folder)
    downloads = f"{box.environment['XDG_CACHE_HOME']}/huggingface"
    box.environment.setdefault("HF_HOME", downloads)
    fill_store(box)
    box.environment |= {"XDG_CACHE_HOME": str(cache), "MIND_SEMANTIC": "on"}
    weights = max(folder.iterdir(), key=lambda path: path.stat().st_size)
    os.truncate(weights, weights.stat().st_size // 2)
    doctor = box.run("mind", "doctor")
    box.mind("daemon", "start")
    context = box.hook(box.prompt("Add a table."))
    eventually(lambda: box.mind("daemon", "status")["semantic"], 900)
    return DamagedModel(doctor.stdout, context)


def jumping_clock(box: Sandbox) -> ClockJumps:
    """Five years ahead, ten back, and home again, under one daemon."""
    fill_store(box)
    (offset := box.folder / "offset").write_text("0")
    (box.folder / "sitecustomize.py").write_text(SHIFTED_CLOCK.format(offset=str(offset)))
    box.environment["PYTHONPATH"] = str(box.folder)
    seen = ClockJumps(stored(box), box.mind("daemon", "start")["pid"], [], [])
    for number, shift in enumerate((5 * YEAR, -5 * YEAR, 0)):
        (box.folder / "next").write_text(str(shift))
        (box.folder / "next").replace(offset)
        seen.contexts.append(box.hook(box.prompt(f"Add table {number}.", f"new-{number}")))
        box.hook(box.command(f"call-{number}", session="across"))
        rule = f"Prefix{number} goes on label{number}."
        seen.undos.append(box.run(sys.executable, "-c", REMEMBER_AND_UNDO, rule))
    return seen


def _hits(box: Sandbox) -> list[str]:
    with opened(box) as mind:
        return [hit.id for hit in mind.search("the migration tests fail")]


def _replace(store: Path, content: bytes) -> None:
    """The last round's doctor started a daemon. Neither it nor its log may touch this content."""
    control.stop(str(store.parent))
    for file in store.parent.glob(f"{store.name}*"):
        file.unlink()
    store.write_bytes(content)


def _overwritten(content: bytes, page: int) -> bytes:
    noise = hashlib.shake_128(str(page).encode()).digest(PAGE)
    return content[: (page - 1) * PAGE] + noise + content[page * PAGE :]


def _rows(box: Sandbox) -> Rows:
    """All that is not derived."""
    names = box.query("SELECT name FROM sqlite_master WHERE type = 'table'")
    with closing(sqlite3.connect(box.home / "mind.db")) as store:
        return {
            name: store.execute(f'SELECT * FROM "{name}"').fetchall()
            for name in names
            if not name.startswith(("index_", "sqlite_"))
        }
