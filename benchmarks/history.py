"""A seeded, made-up working history of any length, as an event log."""

import json
import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import accumulate, count, islice, product
from pathlib import Path

TASKS_PER_SESSION = 8
RULE_SHARE = 0.03
"""Of prompts. Real ones hold a clear rule about this often."""

_COMMON = [
    "test",
    "error",
    "order",
    "user",
    "file",
    "value",
    "request",
    "build",
    "config",
    "cache",
    "migration",
    "payment",
    "session",
    "token",
    "query",
    "handler",
    "timeout",
    "retry",
    "schema",
    "client",
    "server",
    "invoice",
    "cart",
    "index",
    "queue",
    "worker",
    "route",
    "price",
]
_SYLLABLES = [a + b for a, b in product("bdfgklmnprstvz", "aeiou")]
_RARE = ["".join(parts) for parts in product(_SYLLABLES[:40], _SYLLABLES[40:], _SYLLABLES[::4])]
_WORDS = _COMMON + random.Random(0).sample(_RARE, 20_000)
_ZIPF = list(accumulate(1 / rank for rank in range(3, len(_WORDS) + 3)))
_ASKS = (
    "Fix the failing {} {} in the {} module.",
    "Add a {} {} for {}.",
    "Why does the {} {} break when the {} is empty?",
    "Refactor {} {} so that it shares code with {}.",
)
_RULES = ("Always check the {} {} before a {}.", "Never change the {} {} without a {}.")
_RUNNERS = ("pytest -x tests/test_{}.py", "make test", "go test ./{}/...", "npm test -- {}")
_YEAR = 365 * 86_400


def words(chance: random.Random, number: int) -> list[str]:
    """Drawn by Zipf's law, as in real text: a few words are in most events."""
    return chance.choices(_WORDS, cum_weights=_ZIPF, k=number)


def request(chance: random.Random) -> str:
    return chance.choice(_ASKS).format(*words(chance, 3))


def write_log(
    path: Path, events: int, folders: Sequence[Path], *, seed: int, end: float, span: float = _YEAR
) -> Path:
    with path.open("w") as file:
        for number, event in enumerate(islice(_events(folders, seed), events)):
            time = datetime.fromtimestamp(end - span * (1 - number / events), UTC)
            file.write(json.dumps({"id": number, "time": time.isoformat(), **event}) + "\n")
    return path


def _events(folders: Sequence[Path], seed: int) -> Iterator[dict[str, object]]:
    chance = random.Random(seed)
    for session in count():
        place = {"session": f"{seed}-{session}", "cwd": str(folders[session % len(folders)])}
        for _ in range(TASKS_PER_SESSION):
            yield from (place | event for event in _task(chance))


def _task(chance: random.Random) -> Iterator[dict[str, object]]:
    """Ten events, in about the proportions and lengths of real sessions."""

    def prose(length: int) -> str:
        return " ".join(words(chance, chance.randint(length // 2, length * 3 // 2)))

    def ran(command: str, code: int) -> dict[str, object]:
        return {"role": "tool", "command": command, "exit_code": code, "text": prose(60)}

    module, asked = words(chance, 1)[0], request(chance)
    if chance.random() < RULE_SHARE:
        asked += " " + chance.choice(_RULES).format(*words(chance, 3))
    test = chance.choice(_RUNNERS).format(module)
    yield {"role": "human", "text": asked}
    yield {"role": "agent", "text": f"I will look at the {prose(12)}."}
    yield {"role": "tool", "tool": "Read", "text": f"src/{module}.py"}
    yield ran(f"grep -rn {prose(2)} src", 0)
    yield ran(test, int(chance.random() < 0.4))
    yield {"role": "agent", "text": f"Next is the {prose(20)}."}
    yield {"role": "tool", "tool": "Edit", "text": "", "files": [f"src/{module}.py"]}
    yield {"role": "tool", "tool": "Edit", "text": "", "files": [f"tests/test_{module}.py"]}
    yield ran(test, int(chance.random() < 0.1))
    yield {"role": "agent", "text": f"Done. The {prose(60)}."}
