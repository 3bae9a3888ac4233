"""The confirmation before anything is erased for good, and what is said afterwards."""

from collections.abc import Callable
from functools import partial

from mind_tui.admin import forget as forgetting
from mind_tui.beliefs.lookup import Ref
from mind_tui.domain.items import HUMAN
from mind_tui.domain.work import Episode, StoredEvent
from mind_tui.screens.controller import Controller
from mind_tui.screens.dialogs.prompts import ChoiceDialog, KeyChoice, Picker
from mind_tui.screens.dialogs.reader import Reader
from mind_tui.screens.text import BAD, ID, STRONG, WARN, TextPart, line, text, wrap
from mind_tui.screens.widgets.search_list import PickerEntry, matching
from mind_tui.store.events import Events


def pick_to_erase(
    controller: Controller, episode: Episode | None, cited: StoredEvent | None
) -> None:
    """From an episode's page: one of its events, the cited one first, or all of it."""

    def entry(id: str, words: str, note: str) -> PickerEntry:
        ask = partial(ask_to_erase, controller, id, controller.close_dialogs)
        return PickerEntry(text((id, ID), " ", line(words[:400])), ask, note)

    events = Events(controller.mind.store).of_episode(episode.number) if episode else []
    entries = [
        entry(event.id, event.command or event.text or " ".join(event.files), event.role.value)
        for event in dict.fromkeys([*filter(None, [cited]), *events])
    ]
    entries += [entry(episode.id, "The whole episode", "")] if episode else []
    find = partial(matching, entries)
    controller.open(Picker(controller, "Erase which?", find, "words or an id"))


def ask_to_erase(controller: Controller, ref: Ref, before: Callable[[], object]) -> None:
    """`before` runs once the person has agreed."""
    mind = controller.mind

    def ask(plan: forgetting.ForgetPlan) -> None:
        controller.say("")
        choices = [KeyChoice("Y", "Erase it (capital Y)", partial(erase, plan, False))]
        if plan.elsewhere:
            wider = "Erase it, and its words in those places too (capital E)"
            choices.append(KeyChoice("E", wider, partial(erase, plan, True)))
        title = f"Erase {plan.id} for good?"
        controller.open(ChoiceDialog(controller, title, choices, _body(plan), danger=True))

    def erase(plan: forgetting.ForgetPlan, everywhere: bool) -> None:
        controller.say(f"Erasing {plan.id}…")
        before()
        work = partial(forgetting.forget, mind, ref, HUMAN, everywhere=everywhere)
        controller.tasks.write(work, partial(erased, everywhere))

    def erased(everywhere: bool, result: forgetting.Forgotten) -> TextPart:
        plan = result.plan
        stays = [f"The same words are still in {plan.listed}."] * bool(plan.elsewhere)
        notes = " ".join([*([] if everywhere else stays), *result.warnings])
        if result.warnings:
            title = f"Erased {plan.id}"
            controller.open(Reader(controller, title, lambda width, height: wrap(notes, width)))
        return text(f"Erased {plan.id} for good. ", (notes, WARN))

    controller.say("Looking for its words…")
    controller.tasks.job(partial(forgetting.plan, mind, ref), ask, reloads=False)


def _body(plan: forgetting.ForgetPlan) -> TextPart:
    cards = f"So do the cards drawn from it alone: {', '.join(plan.cards)}. " * bool(plan.cards)
    elsewhere = f"\n\nThe same words also stand in {plan.listed}." * bool(plan.elsewhere)
    return text(
        line(plan.text, STRONG).truncate(200, ellipsis=True),
        "\n\nIt goes, with its copies in events, the journal, traces, indexes and Mind's own "
        f"backups. {cards}",
        ("This cannot be undone.", BAD),
        (elsewhere, WARN),
    )
