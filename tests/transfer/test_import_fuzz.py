"""Whatever a file holds, an import ends with a report and a whole store."""

import copy
import json
import random

import pytest

from mind_tui.transfer.importing.importer import import_paths
from tests.clients import transcripts as made

ROUNDS = 60
SESSIONS = [
    made.claude_session,
    made.codex_session,
    made.codex_legacy_session,
    made.codex_bare_session,
    made.cursor_session,
    made.gemini_session,
    lambda: [
        made.log_line(1, "human", "Fix it."),
        made.log_line(2, "tool", "FAIL", command="make", exit_code=1, files=["a.py"], tool="sh"),
    ],
]
ODD = [
    *(None, True, -1, 10**30, 1e308, float("nan"), float("inf"), [], {}, [[]], [None], [{}]),
    *("", " ", "\0", "\ud800", "/\ud800", "~\0", "..", "x" * 9000, "/x" * 3000, "'\"`$(", "{"),
    *("<system-reminder>", "0001-01-01T00:00:00+23:00", "Exit code 99999999999999999999", "²"),
    *({"text": 1}, {"content": {"content": 1}}, [{"type": "text", "text": None}], {"\ud800": 1}),
]


def slots(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from slots(value[key])


def with_odd_fields(records, chance):
    for holder, key in chance.sample(list(slots(records)), 3):
        holder[key] = copy.deepcopy(chance.choice(ODD))
    return "\n".join(map(json.dumps, records)).encode()


def with_odd_bytes(records, chance):
    data = bytearray("\n".join(map(json.dumps, records)).encode())
    for _ in range(3):
        at = chance.randrange(len(data))
        data[at : at + chance.randrange(9)] = chance.randbytes(chance.randrange(5))
    return bytes(data)


@pytest.mark.parametrize("damage", [with_odd_fields, with_odd_bytes])
@pytest.mark.parametrize("seed", range(len(SESSIONS)))
def test_a_damaged_transcript_never_stops_an_import(mind, tmp_path, seed, damage):
    chance = random.Random(seed)
    folder = tmp_path / "shop/agent-transcripts"
    folder.mkdir(parents=True)
    for number in range(ROUNDS):
        data = damage(SESSIONS[seed](), chance).replace(b'"one"', b'"s%d"' % number)
        (folder / f"{number}.jsonl").write_bytes(data)
    report = import_paths(mind, [folder], consolidate=False)
    assert report.files + len(report.passed_over) + len(report.failed) == ROUNDS
    assert report.events > 0
    assert mind.store.sql.rows("PRAGMA foreign_key_check") == []
    assert mind.store.sql.rows("SELECT id FROM events WHERE episode_id IS NULL") == []
    mind.store.sql.run("DELETE FROM index_imports")
    assert import_paths(mind, [folder], consolidate=False).events == 0
