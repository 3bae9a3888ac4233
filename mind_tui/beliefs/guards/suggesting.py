"""Conditions that a belief's words and evidence suggest."""

import re

from mind_tui.domain.guards import GuardCondition, GuardKind
from mind_tui.domain.items import Item
from mind_tui.store.database import Store

_FORBIDDEN = re.compile(r"(?i:never|do not|don't) (?:run|use) `([^`]{1,200})`")


def suggest(store: Store, item: Item) -> list[GuardCondition]:
    """The best first."""
    return [GuardCondition(GuardKind.COMMAND, found) for found in _FORBIDDEN.findall(item.text)]
