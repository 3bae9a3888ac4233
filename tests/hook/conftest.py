import json
import time

import pytest

from mind_tui.hook.standalone import Standalone
from mind_tui.store.events import Events, select_events
from mind_tui.store.models.work import EventRow


@pytest.fixture
def hook(home, folder):
    """hook(client, event name, **fields): what a hook does with no daemon, in this process."""

    def run(client, name, **fields):
        payload = {"hook_event_name": name, "session_id": "s1", "cwd": str(folder), **fields}
        said = []
        call = [client, repr(fields.get("at", time.time())), str(folder), ""]
        Standalone(str(home), json.dumps(payload).encode(), call).finish(said.append)
        return json.loads(b"".join(said) or b"null")

    return run


@pytest.fixture
def events(mind):
    return lambda: Events(mind.store).load(select_events().order_by(EventRow.id))
