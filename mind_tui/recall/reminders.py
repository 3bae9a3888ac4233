"""What a tool call brings to mind. Most bring nothing, and learn that without the pipeline."""

from typing import TYPE_CHECKING

from mind_tui.domain.triggers import ItemTrigger, ToolCall
from mind_tui.store.database import Store
from mind_tui.store.models.meta import MetaKey
from mind_tui.store.triggers import TriggerIndex

if TYPE_CHECKING:
    from collections.abc import Mapping

    from mind_tui.store.held_lines import HeldLine


def awaits_calls(store: Store, project_id: int | None) -> bool:
    """If not, a hook is spared even reading the call."""
    return not TriggerIndex(store).is_empty(project_id) or bool(store.meta(MetaKey.LIVE_TRIAL_OPEN))


def reminders(
    store: Store, call: ToolCall, project_id: int | None, client: str, session: str
) -> list[ItemTrigger]:
    """The triggers that the call meets, one for each item. None if the session has them all."""
    met = _of_accepted(store, call, project_id, client, session)
    if store.meta(MetaKey.LIVE_TRIAL_OPEN) == "tools":
        from mind_tui.recall.trial_reminders import trial_reminders

        met += trial_reminders(store, call, project_id, client, session)
    return met


def _of_accepted(
    store: Store, call: ToolCall, project_id: int | None, client: str, session: str
) -> list[ItemTrigger]:
    from mind_tui.triggers.keywords import keywords_of

    index, unfiled = TriggerIndex(store), []
    if index.backlog():
        from mind_tui.recall.trigger_indexing import catch_up

        unfiled = [each for each in catch_up(store) if each.scope in (0, project_id)]
    if not (waiting := [*index.under(keywords_of(call), project_id), *unfiled]):
        return []
    from mind_tui.triggers.matching import is_met

    met: dict[str, ItemTrigger] = {}
    verdicts = {trigger: is_met(trigger, call) for trigger in {each.trigger for each in waiting}}
    for each in sorted(waiting, key=_precedence):
        if verdicts[each.trigger]:
            met.setdefault(each.memory, each)
    if not met:
        return []
    from mind_tui.store.held_lines import held_lines

    held = held_lines(store, client, session)
    return list(met.values()) if any(is_due(each, held) for each in met.values()) else []


def is_due(met: ItemTrigger, held: "Mapping[str, HeldLine]") -> bool:
    """A failure shows that a pitfall sent with a prompt was not heeded, so it is sent once more."""
    had = held.get(met.memory)
    if had is None or had.revision != met.revision:
        return True
    return met.trigger.kind.is_failure and not had.came_after_a_tool


def _precedence(met: ItemTrigger) -> tuple[bool, float, int, int]:
    return not met.trigger.kind.is_failure, -met.weight, met.trigger.kline, int(met.memory[1:])
