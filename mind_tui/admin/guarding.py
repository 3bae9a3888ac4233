"""What the console and the command line need around arming a guard."""

import os

from mind_tui.admin.health import client_health
from mind_tui.beliefs.guards.matching import parts
from mind_tui.beliefs.guards.service import checked
from mind_tui.capture.hook_log import HookLog
from mind_tui.clients.catalogue import all_clients
from mind_tui.domain.guards import GuardCondition, GuardKind
from mind_tui.domain.items import Item
from mind_tui.mind import Mind
from mind_tui.recall.context.paths import as_typed
from mind_tui.store.projects import Projects


def typed_condition(mind: Mind, item: Item, kind: GuardKind, typed: str) -> GuardCondition:
    """A path may be given from the working directory, if that is in the belief's project."""
    if kind is GuardKind.PATH and typed.strip():
        here, top = os.path.realpath(mind.folder), mind.top
        if item.project_id not in (None, getattr(mind.project(), "id", None)):
            here = top = Projects(mind.store).get(item.project_id or 0).root
        typed = " !".join(as_typed(part, here, top) for part in parts(typed))
    return checked(GuardCondition(kind, typed))


def hindrances(mind: Mind, item: Item, kind: GuardKind) -> list[str]:
    """Why a guard that is armed may still stop nothing."""
    project = Projects(mind.store).get(item.project_id) if item.project_id else None
    settings, found = mind.config.for_project(project), []
    if not settings.inject or (kind is GuardKind.BEFORE_FINISH and not settings.capture):
        found.append("It stops nothing while Mind is paused.")
    for client in all_clients(os.environ):
        health = client_health(client, HookLog(mind.home), os.environ)
        if health.connected and health.problem:
            found.append(f"{client.title} may not be stopped. {health.problem} {health.remedy}")
        elif health.connected and client.name == "cursor" and kind is not GuardKind.BEFORE_FINISH:
            found.append("Cursor can be stopped only at a finish.")
    return found
