"""The key for a live trial, on Skills and in Review. Its flow is loaded when it is pressed."""

from collections.abc import Callable

from mind_tui.domain.items import Item, Kind
from mind_tui.errors import Refused
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.keys import key

OFFER = key("skills.offer", "o", "offer", "offer", "Start or stop a skill's trial in real sessions")


class LiveTrialKey:
    def __init__(self, screen: ConsoleScreen, chosen: Callable[[], Item]) -> None:
        self._screen, self._chosen = screen, chosen

    def require_offer(self) -> None:
        if (item := self._chosen()).kind is not Kind.SKILL:
            raise Refused(f"{item.id} is a belief. Only a skill goes on trial.")
        if not (trials := self._screen.mind.skills.live_trials).running(item):
            trials.require_startable(item)

    def action_offer(self) -> None:
        from mind_tui.screens.live_trial_flow import LiveTrialFlow

        LiveTrialFlow(self._screen, self._chosen()).begin()
