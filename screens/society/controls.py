"""The dialogs through which a person steers the society."""

from collections.abc import Sequence
from functools import partial

from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import HUMAN
from mind_tui.domain.society import StoredKLine
from mind_tui.domain.work import Project
from mind_tui.errors import Refused
from mind_tui.reflection.klines import summary
from mind_tui.reflection.standings import Standing, figure
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.reflections import change
from mind_tui.screens.society.views import ShownRound
from mind_tui.screens.text import ID, MUTED, fit, text
from mind_tui.screens.widgets.search_list import PickerEntry, matching
from mind_tui.society.definition import SKILL_AGENT


def adjust(
    screen: ConsoleScreen, project: Project | None, shown: ShownRound, standing: Standing | None
) -> None:
    """Pick an agent, those of the agency under the cursor first, then give it a strength."""
    steering, society = screen.mind.reflection.steering, shown.society

    def strength(agent: str) -> str:
        adjustment = shown.tuning.adjustments.get(agent, 0.0)
        return figure(max(0.0, steering.written_strength(project, agent) + adjustment))

    def save(agent: str, answer: str) -> None:
        try:
            value = float(answer.replace(",", "."))
        except ValueError:
            raise Refused(f"{answer[:20]!r} is not a number.") from None
        change(screen, partial(steering.set_strength, project, agent, value, HUMAN))

    def ask(agent: str, function: str) -> None:
        written = figure(steering.written_strength(project, agent))
        body = f"{function} It is {strength(agent)} now, and {written} as written."
        screen.dialogs.ask(f"Strength of {agent}{_where(project)}", partial(save, agent), body=body)

    agents = {name: agent.function for name, agent in society.agents.items()}
    for played in shown.contest.rounds if shown.contest else ():
        skills = (bid.item for bid in played.bids if bid.item.startswith(Prefix.SKILL))
        agents |= dict.fromkeys(skills, society.agents[SKILL_AGENT].function)
    agency = society.agencies.get(standing.agency) if standing else None
    entries = [
        PickerEntry(
            text(fit(name, 18), (agents[name], MUTED)),
            partial(ask, name, agents[name]),
            strength(name),
        )
        for name in sorted(agents, key=lambda name: not (agency and name in agency.agents))
    ]
    _pick(screen, "Adjust a strength", entries, "an agent")


def set_room(screen: ConsoleScreen, project: Project | None, shown: ShownRound) -> None:
    def entry(label: str, room: str | None) -> PickerEntry:
        work = partial(screen.mind.reflection.steering.set_room, project, room, HUMAN)
        return PickerEntry(
            label, partial(change, screen, work), "now" * (room == shown.tuning.room)
        )

    entries = [entry("Infer it from each action", None)]
    entries += [entry(room, room) for room in shown.society.rooms]
    _pick(screen, f"Room{_where(project)}", entries, "a room")


def list_klines(screen: ConsoleScreen, project: Project | None) -> None:
    klines = screen.mind.reflection.klines

    def write(symbol: str, wakes: str) -> str:
        kline = klines.write(project, symbol, wakes.replace(",", " ").split(), HUMAN)
        return f"Wrote {kline.id}: {summary(kline)}"

    def ask_wakes(symbol: str) -> None:
        screen.dialogs.ask(
            f"What {symbol} wakes",
            lambda wakes: change(screen, partial(write, symbol, wakes)),
            body="Ids of beliefs, skills or episodes, and names of agents: b12 s3 past-failure",
        )

    body = "A word or phrase, a path pattern such as billing/**, or a command: $ make deploy"
    new = partial(screen.dialogs.ask, f"New K-line{_where(project)}", ask_wakes, body=body)
    entries = [PickerEntry("Write a K-line", new)]
    entries += [
        PickerEntry(
            text((f"{kline.id} ", ID), summary(kline)),
            partial(show_kline, screen, kline),
            "learned" if kline.learned else "yours",
        )
        for kline in klines.in_scope(project)
    ]
    _pick(screen, f"K-lines{_where(project)}", entries, "a symbol or an id")


def show_kline(screen: ConsoleScreen, kline: StoredKLine) -> None:
    remove = partial(screen.mind.reflection.klines.remove, kline.id, HUMAN)
    opening = [
        (str(at), f"Open {memory}", partial(screen.navigator.go_to, memory))
        for at, memory in enumerate(list(kline.links)[:9], 1)
    ]
    screen.dialogs.choose(
        f"{kline.id}, {'learned from verified work' if kline.learned else 'written by you'}",
        *opening,
        ("x", "Remove this K-line", partial(change, screen, remove)),
        body=f"The {summary(kline)}.",
    )


def _pick(screen: ConsoleScreen, title: str, entries: Sequence[PickerEntry], prompt: str) -> None:
    screen.dialogs.pick(title, partial(matching, entries), prompt)


def _where(project: Project | None) -> str:
    return f" in {project.name}" if project else " in every project"
