"""A session joins a live trial, and only then is its arm drawn."""

import random
import secrets

from mind_tui.domain.live_trials import Enrolment
from mind_tui.domain.skills import Arm
from mind_tui.store.database import Store
from mind_tui.store.live_trials import LiveTrialRows

TICKET_LENGTH = 8
COIN: random.Random = random.SystemRandom()


def draw_arm() -> Arm:
    """A fresh toss each time. Arms that were kept level would let the last ones be foreseen."""
    return COIN.choice((Arm.WITH, Arm.WITHOUT))


def enrol(store: Store, number: int, client: str, session: str, now: float) -> Enrolment | None:
    """Its place in the trial, which another hook may just have given it. None if there is none."""
    rows = LiveTrialRows(store)
    with store.writing():
        trial = rows.find(number)
        if trial is None or not trial.is_running:
            return None
        if (known := trial.enrolment_of(client, session)) or trial.is_full:
            return known
        arm = draw_arm()
        ticket = secrets.token_hex(TICKET_LENGTH // 2) if arm is Arm.WITH else ""
        return rows.enrol(number, client, session, arm, ticket, now)
