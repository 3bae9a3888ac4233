"""A store worth losing, and the checks that it was not."""

import random
import time

from benchmarks import history
from benchmarks.sandbox import Sandbox
from mind_tui import Mind
from mind_tui.background import finish
from mind_tui.domain.items import HUMAN, Actor, Kind, Proposal
from mind_tui.transfer.importing.importer import import_paths

RULE = "Every migration needs a down step."


def opened(box: Sandbox) -> Mind:
    return Mind.open(box.home, project=box.repo, environ=box.environment)


def furnish(box: Sandbox, events: int = 100) -> None:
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


def stored(box: Sandbox) -> tuple[int, int]:
    """Events and accepted beliefs, as the next command would find them."""
    opened(box).close()
    accepted = "SELECT count(*) FROM items WHERE status = 'accepted'"
    return box.query("SELECT count(*) FROM events")[0], box.query(accepted)[0]


def assert_whole(box: Sandbox) -> None:
    assert box.query("PRAGMA integrity_check") == ["ok"]
    assert box.query("PRAGMA foreign_key_check") == []
    with opened(box) as mind:
        assert mind.recall.is_sound()


def assert_clear_failure(box: Sandbox, *arguments: str, naming: str) -> None:
    done = box.run("mind", *arguments)
    assert done.returncode != 0 and "Traceback" not in done.stderr, done
    assert naming in " ".join(done.stderr.split()), done
