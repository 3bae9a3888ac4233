"""Who is acting, and what only a person may do.

This guards against an agent's accident. It is no defence against a program that runs as the user.
"""

from collections.abc import Mapping

from mind_tui.domain.items import Actor
from mind_tui.errors import MindError, Refused

_SHELLS = {
    "CLAUDECODE": "claude-code",
    "CLAUDE_CODE_ENTRYPOINT": "claude-code",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "codex",
    "CODEX_CI": "codex",
    "CURSOR_AGENT": "cursor",
    "GEMINI_CLI": "gemini",
}
_RESERVED = ("mind", "check")
_LONGEST_NAME = 40


def actor_of(environ: Mapping[str, str]) -> Actor:
    shell = next((client for name, client in _SHELLS.items() if environ.get(name)), "")
    claimed = environ.get("MIND_ACTOR", "").strip().lower()
    if claimed == "human":
        return Actor("human", via=shell)
    plain = claimed.replace("-", "").replace("_", "").replace(".", "").replace(" ", "").isalnum()
    if claimed and (not plain or len(claimed) > _LONGEST_NAME or claimed in _RESERVED):
        raise MindError("MIND_ACTOR must be `human` or a client's name, such as `codex`.")
    return Actor(claimed or shell or "human")


def require_person(actor: Actor, action: str) -> None:
    if not actor.is_human:
        raise Refused(
            f"Only a person can {action}, and this is running as {actor.name}. "
            "Use a terminal of your own; `mind` there opens the console."
        )
