"""Replay the scripted week: its sessions through capture, its reviews through the verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from mind_tui.capture.projects import resolve
from mind_tui.domain.items import HUMAN, Status
from mind_tui.domain.work import Event, Project, Role
from mind_tui.mind import Mind
from mind_tui.operations.background import finish

_DAY = 86400
_STEP = 40
"""Seconds between the steps of a session."""


@dataclass(frozen=True, slots=True)
class Week:
    now: float
    shop: Project
    storefront: Project


def replay(mind: Mind, folder: Path, now: float) -> Week:
    script = yaml.safe_load(files(__package__).joinpath("week.yaml").read_text(encoding="utf-8"))
    projects = {
        name: _project(mind, folder / name, contents)
        for name, contents in script["projects"].items()
    }
    for number, scene in enumerate(script["story"]):
        start = now - scene["days_ago"] * _DAY
        if "review" in scene:
            _review(mind, scene["review"]["accept"], start)
        else:
            session = Event(scene["client"], f"week-{number}", "", start, Role.TOOL, "")
            _work(mind, projects[scene["project"]], session, scene["steps"])
    finish(mind)
    return Week(now, projects["shop-api"], projects["storefront"])


def _project(mind: Mind, root: Path, contents: Mapping[str, str]) -> Project:
    for name, text in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    project = resolve(mind.store, str(root))
    assert project is not None
    return project


def _work(mind: Mind, project: Project, session: Event, steps: list[dict[str, Any]]) -> None:
    for number, step in enumerate(steps):
        at = session.time + number * _STEP
        event = replace(session, source=str(number), time=at, cwd=project.root)
        match step:
            case {"you": words}:
                mind.recall.context(words, project, None, session.client, session.session, now=at)
                event = replace(event, role=Role.HUMAN, text=words)
            case {"agent": words}:
                event = replace(event, role=Role.AGENT, text=words)
            case {"edit": file}:
                event = replace(event, tool="edit", files=(file,))
            case {"run": [command, code, output]}:
                event = replace(event, tool="shell", command=command, exit_code=code, text=output)
        mind.capture.record([event])
    mind.capture.close_session(session.client, session.session)


def _review(mind: Mind, phrases: list[str], at: float) -> None:
    finish(mind)
    for phrase in phrases:
        for item in mind.beliefs.find(f'"{phrase}" is:belief', None, everywhere=True):
            if item.status is Status.CANDIDATE and not mind.beliefs.card(item.id).warning:
                mind.beliefs.accept(item.id, HUMAN, now=at)
