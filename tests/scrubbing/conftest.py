import sqlite3
import sys
from contextlib import closing, contextmanager

import pytest

from mind_tui import redaction
from tests.hook.conftest import hook  # noqa: F401


def _swap(old, new):
    for name, module in list(sys.modules.items()):
        if name.startswith("mind_tui") and vars(module).get("redact") is old:
            module.redact = new


@pytest.fixture
def earlier_release(home):
    """Inside `with earlier_release():`, Mind stores what other rules leave: by default, all."""

    @contextmanager
    def running(rules=lambda text: text):
        current = redaction.redact
        _swap(current, rules)
        try:
            yield
        finally:
            _swap(rules, current)
        with closing(sqlite3.connect(home / "mind.db")) as store, store:
            store.execute("DELETE FROM index_marks WHERE name = 'redacted'")

    return running
