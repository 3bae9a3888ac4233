"""One session sends heavy input to the daemon. Do the prompts of others still get their context?"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import NamedTuple

from benchmarks.sandbox import Sandbox, eventually
from mind_tui.wire import control

RULE = "Always use pnpm."
LOADS = {
    "Nothing": "",
    "10,000 blank lines": "\n" * 10_000,
    "15,000 dashes": "-" * 15_000,
    "15,000 ideographs": "中" * 15_000,
    "Capitals and dots": "A." * 60,
    "400 different rules": "".join(f"Never use tool{n} in module m{n}. " for n in range(400)),
    "A log of 5 MB": "error: <a> [b] src/a.py:1 failed\n" * 150_000,
    "5 MB of tags": "<a>" * 1_700_000,
}
_UNREAD = (
    "SELECT count(*) FROM episodes WHERE change > "
    "coalesce((SELECT position FROM learning_cursors WHERE name = 'episodes'), 0)"
)
_sessions = map("s{}".format, count())


class Waits(NamedTuple):
    seconds: list[float]
    missed: int


def prepare(box: Sandbox) -> None:
    box.mind("remember", RULE)
    box.run("mind", "daemon", "start")
    eventually(lambda: control.status(str(box.home)).running)


def beside(box: Sandbox, load: str) -> Waits:
    """Prompts without a pause while the load is sent, and with pauses while it is consolidated."""
    with ThreadPoolExecutor(1) as other:
        sending = other.submit(_send, box, load)
        timed = [_prompt(box)]
        while not sending.done():
            timed.append(_prompt(box))
        sending.result()
    timed += _while_consolidating(box)
    return Waits([seconds for seconds, _ in timed], sum(not answered for _, answered in timed))


def _send(box: Sandbox, load: str) -> None:
    session, text = next(_sessions), f"From now on look at this.{load}It fails."
    box.hook(box.prompt(text, session))
    box.hook(box.command("1", text, session))
    box.hook(box.payload("Stop", session, last_assistant_message=text))
    box.hook(box.payload("SessionEnd", session))


def _while_consolidating(box: Sandbox) -> Iterator[tuple[float, bool]]:
    for number in range(100):
        time.sleep(0.33 + 0.02 * (number % 8))  # background work waits for a quiet moment
        yield _prompt(box)
        if number >= 7 and box.query(_UNREAD) == [0]:
            return
    raise AssertionError("The daemon has not consolidated the load.")


def _prompt(box: Sandbox) -> tuple[float, bool]:
    start = time.perf_counter()
    reply = box.hook(box.prompt("Add a coupon field", next(_sessions)))
    return time.perf_counter() - start, RULE in reply
