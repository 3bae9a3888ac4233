"""The clients that Mind can be connected to."""

from collections.abc import Mapping
from pathlib import Path

from mind_tui.clients.claude_code import settings as claude_code
from mind_tui.clients.codex import settings as codex
from mind_tui.clients.cursor import settings as cursor
from mind_tui.clients.gemini import settings as gemini
from mind_tui.clients.settings import ClientSettings
from mind_tui.errors import NotFound

_OTHER_NAMES = {"claude": "claude-code", "gemini-cli": "gemini", "codex-cli": "codex"}


def all_clients(environment: Mapping[str, str]) -> list[ClientSettings]:
    user_home = Path(environment.get("HOME") or Path.home())
    return [c.settings(user_home, environment) for c in (claude_code, codex, cursor, gemini)]


def client_named(name: str, environment: Mapping[str, str]) -> ClientSettings:
    clients = {client.name: client for client in all_clients(environment)}
    spelled = name.strip().lower().replace("_", "-").replace(" ", "-")
    try:
        return clients[_OTHER_NAMES.get(spelled, spelled)]
    except KeyError:
        raise NotFound(f"Unknown client {name[:40]!r}; choose from {', '.join(clients)}.") from None
