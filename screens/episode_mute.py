"""The key that mutes an episode, on every screen that lists one."""

from functools import partial

from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import HUMAN
from mind_tui.errors import Refused
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.keys import key
from mind_tui.store.feedback import Feedback

MUTE = key("episode.mute", "M", "mute", "mute", "Mute the episode, or unmute it")


def is_muted(screen: ConsoleScreen, id: str | None) -> bool:
    if id is None or not id.startswith(Prefix.EPISODE):
        return False
    return bool(Feedback(screen.mind.store).muted([parse(id)[1]]))


def hint(screen: ConsoleScreen, id: str | None) -> tuple[str, str]:
    return "episode.mute", "unmute" if is_muted(screen, id) else "mute"


def require_episode(screen: ConsoleScreen, id: str) -> str:
    if not id.startswith(Prefix.EPISODE):
        raise Refused(f"Only an episode is muted. To stop {id} being sent, retire it.")
    screen.navigator.require_reachable(id)
    return id


def toggle(screen: ConsoleScreen, id: str) -> None:
    from mind_tui.admin.feedback import set_muted

    mute = not is_muted(screen, id)
    said = f"Muted {id}: no client gets it from now on." if mute else f"Unmuted {id}."
    work = partial(set_muted, screen.mind, [id], mute, HUMAN)
    screen.tasks.write(work, lambda _: screen.undoable(said))
