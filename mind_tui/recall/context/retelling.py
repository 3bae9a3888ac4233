"""An episode in a few sentences: what was asked, what programs showed, what the client said."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mind_tui.domain.work import REPORTED_TASK, Episode
from mind_tui.recall.context.orders import gives_order, states_rule
from mind_tui.recall.context.relevance import telling
from mind_tui.recall.context.voicing import Censor, is_quoted, sentences, terms_of
from mind_tui.store.memories import Claim

GOAL, REPORT, COMMAND = 200, 280, 120
"""In characters."""
MOST_FILES = 3
READ = 3000
"""How far into a goal or a report sentences are looked for."""


class Retelling(NamedTuple):
    text: str
    """Empty when nothing may be said."""
    silenced: Claim | None
    """A claim because of which something was left out."""


def day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(max(0.0, moment)))


def retell(
    episode: Episode,
    wanted: Collection[str],
    censor: Censor,
    quotes: Sequence[str] = (),
    voiced: Claim | None = None,
) -> Retelling:
    """Tool output is never retold, nor an order in a report, so no page or program can instruct.

    `quotes` became beliefs, which speak for themselves. If the episode `voiced` a claim that is
    not believed, its report goes whole: a client repeats what it was told in words of its own.
    """
    goal, report = episode.goal[:READ], "" if voiced else episode.report[:READ]
    run = next((run for run in episode.commands if run.event == episode.proof), None)
    censor = censor.narrowed(f"{goal}\n{report}\n{run.command[:READ] if run else ''}")
    silenced = voiced

    def allowed(sentence: str) -> bool:
        nonlocal silenced
        claim = censor.objects_to(sentence)
        silenced = silenced or claim
        return claim is None and not is_quoted(sentence, quotes)

    parts = []
    reported = goal.startswith(REPORTED_TASK)
    task = [
        each
        for each in sentences(goal.removeprefix(REPORTED_TASK))
        if allowed(each) and not (reported and states_rule(each))
    ]
    if asked := excerpt(task, wanted, GOAL):
        parts.append(f'{REPORTED_TASK if reported else "Asked: "}"{asked}"')
    if run is not None and run.exit_code is not None and allowed(run.command[:READ]):
        parts.append(
            f"`{_shortened(' '.join(run.command.split()), COMMAND)}` exited {run.exit_code}."
        )
    if episode.files:
        more = len(episode.files) - MOST_FILES
        names = ", ".join(_shortened(name, 80) for name in episode.files[:MOST_FILES])
        parts.append(f"Changed {names}{f' and {more} more' if more > 0 else ''}.")
    account = [each for each in sentences(report) if allowed(each) and not gives_order(each)]
    if said := excerpt(account, wanted, REPORT):
        parts.append(f'The client said: "{said}"')
    # A request with nothing that came of it teaches nothing.
    return Retelling(" ".join(parts) if len(parts) > bool(asked) else "", silenced)


def excerpt(among: Sequence[str], wanted: Collection[str], room: int) -> str:
    """Whole sentences in their order: those with the wanted words, then the opening ones."""
    if sum(len(sentence) + 1 for sentence in among) <= room:
        return " ".join(among)
    keys = set(telling(wanted))
    shared = [len(terms_of(sentence) & keys) for sentence in among]
    full = [at for at, sentence in enumerate(among) if len(terms_of(sentence)) >= 3] or [0]
    ranked = sorted((at for at in full if shared[at]), key=lambda at: -shared[at])
    chosen: dict[int, str] = {}
    for place in dict.fromkeys([*ranked, *full[:3]]):
        if len(among[place]) <= room or not chosen:
            chosen[place] = _shortened(among[place], room)
            room -= len(chosen[place]) + 3
    first = min(chosen)
    return " ".join(
        f"… {chosen[place]}" if place != first and place - 1 not in chosen else chosen[place]
        for place in sorted(chosen)
    )


def _shortened(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[: room - 1].rstrip()}…"
