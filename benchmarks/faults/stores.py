"""A store worth losing, and ways to read what became of it."""

import random
import time
from typing import NamedTuple

from benchmarks import history
from benchmarks.sandbox import Sandbox
from mind_tui import Mind
from mind_tui.background import finish
from mind_tui.domain.items import HUMAN, Actor, Kind
from mind_tui.domain.review import Proposal
from mind_tui.transfer.importing.importer import import_paths

RULE = "Every migration needs a down step."


class Counts(NamedTuple):
    events: int
    beliefs: int
    """Those accepted."""


def opened(box: Sandbox) -> Mind:
    return Mind.open(box.home, project=box.repo, environ=box.environment)


def fill_store(box: Sandbox, events: int = 100) -> None:
    log = history.write_log(box.folder / "log.jsonl", events, [box.repo], seed=0, end=time.time())
    with opened(box) as mind:
        mind.beliefs.verdicts.remember(Proposal(RULE, mind.own_project().id, Kind.DIRECTIVE), HUMAN)
        import_paths(mind, [log])
        finish(mind)


def add_cards(box: Sandbox, count: int, chance: random.Random) -> None:
    """Directives with no word in common, so that none repeats or disputes another."""
    with opened(box) as mind:
        for _ in range(count):
            words = ("".join(chance.choices("bcdfghklmnprstvz", k=7)) for _ in range(3))
            proposal = Proposal(" ".join(words), mind.own_project().id, Kind.DIRECTIVE)
            mind.beliefs.proposals.propose(proposal, Actor("codex"))


def stored(box: Sandbox) -> Counts:
    """As the next command would find them: opening the store takes in the spool."""
    opened(box).close()
    accepted = "SELECT count(*) FROM items WHERE status = 'accepted'"
    return Counts(box.query("SELECT count(*) FROM events")[0], box.query(accepted)[0])


def corruption(box: Sandbox) -> list[str]:
    """What SQLite's own checks and the search index's find wrong."""
    found = [line for line in box.query("PRAGMA integrity_check") if line != "ok"]
    found += [f"a broken foreign key in {table}" for table in box.query("PRAGMA foreign_key_check")]
    with opened(box) as mind:
        return found if mind.recall.is_sound() else [*found, "an unsound search index"]
