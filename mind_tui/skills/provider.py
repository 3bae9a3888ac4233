"""The part of a person's Claude Code settings that a trial needs in order to reach their model.

The rest would bring their hooks, plugins and skills into both arms.
"""

import json
import os
import re
from pathlib import Path
from typing import Any

from mind_tui.clients.catalogue import client_named
from mind_tui.clients.fields import embedded, mapping
from mind_tui.files.text import read_text

VARIABLE = "MIND_PROVIDER_SETTINGS"
"""Names a file, because these settings hold keys and a runner's command line is stored."""

_FOR_THE_PROVIDER = re.compile(r"(?i)auth|login|credential|helper|model|provider|gateway|proxy")
_TRIALS_OWN = ("MIND_", "CLAUDE_CODE_DISABLE_AUTO_MEMORY")
_LARGEST = 8 * 1024 * 1024


def write_settings(project: Path, target: Path) -> None:
    """The project's own settings outrank the person's, as they do outside a trial."""
    own = client_named("claude-code", os.environ).hooks.path
    kept: dict[str, Any] = {}
    variables: dict[str, Any] = {}
    for path in (own, project / ".claude/settings.json", project / ".claude/settings.local.json"):
        settings = embedded(read_text(path, _LARGEST)) if os.path.isfile(path) else {}
        kept |= {key: value for key, value in settings.items() if _FOR_THE_PROVIDER.search(key)}
        variables |= mapping(settings.get("env"))
    kept["env"] = {k: v for k, v in variables.items() if not k.startswith(_TRIALS_OWN)}
    target.touch(0o600)
    target.write_text(json.dumps(kept), encoding="utf-8")
