"""Replay the scripted week: its sessions through capture, its reviews through the verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from mind_tui.background import finish
from mind_tui.beliefs.rules import testimony_of
from mind_tui.capture.projects import resolve
from mind_tui.domain import ids
from mind_tui.domain.checks import Condition, Probe
from mind_tui.domain.context import MemoryType
from mind_tui.domain.durations import DAY
from mind_tui.domain.items import HUMAN, Actor, Kind, Source
from mind_tui.domain.review import Proposal, Testimony
from mind_tui.domain.work import Event, Project, Role
from mind_tui.mind import Mind
from mind_tui.store.events import Events

Scene = dict[str, Any]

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
        start = now - scene["days_ago"] * DAY
        if "review" in scene:
            _review(mind, projects, scene["review"], start)
        elif "rewrite" in scene:
            _project(mind, folder / scene["project"], scene["rewrite"])
        else:
            session = Event(scene["client"], f"week-{number}", "", start, Role.TOOL, "")
            _work(mind, projects[scene["project"]], session, scene["steps"])
    finish(mind, revalidate=True)
    return Week(now, projects["shop-api"], projects["storefront"])


def _project(mind: Mind, root: Path, contents: Mapping[str, str]) -> Project:
    for name, text in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    project = resolve(mind.store, str(root))
    assert project is not None
    return project


def _work(mind: Mind, project: Project, session: Event, steps: list[Scene]) -> None:
    for number, step in enumerate(steps):
        at = session.time + number * _STEP
        event = replace(session, source=str(number), time=at, cwd=project.root)
        match step:
            case {"you": words}:
                mind.recall.context(words, project, None, session.client, session.session, now=at)
                event = replace(event, role=Role.HUMAN, text=words)
            case {"agent": words}:
                event = replace(event, role=Role.AGENT, text=words)
            case {"propose": words, "because": reason}:
                said = (Testimony(Source.SELF_REPORT, reason),)
                proposal = Proposal(
                    words, project.id, Kind.HYPOTHESIS, channel="mcp", evidence=said
                )
                mind.beliefs.proposals.propose(proposal, Actor(session.client), now=at)
                continue
            case {"edit": file}:
                event = replace(event, tool="edit", files=(file,))
            case {"run": [command, code, output]}:
                event = replace(event, tool="shell", command=command, exit_code=code, text=output)
        mind.capture.record([event])
    mind.capture.close_session(session.client, session.session)


def _review(mind: Mind, projects: Mapping[str, Project], actions: list[Scene], at: float) -> None:
    """An action whose card the pipeline did not raise is passed over."""
    finish(mind)
    beliefs = mind.beliefs
    for action in actions:
        verb, words = next(iter(action.items()))
        if verb == "remember":
            kind = Kind(action.get("kind", Kind.OBSERVATION))
            said = Proposal(words, projects[action["project"]].id, kind)
            beliefs.verdicts.remember(said, HUMAN, now=at)
        for item in beliefs.find(f'"{words}" is:live -is:accepted', None, everywhere=True)[:1]:
            project = projects[item.project_name or ""]
            match action:
                case {"accept": _}:
                    beliefs.verdicts.accept(item.id, HUMAN, now=at)
                case {"snooze": _}:
                    beliefs.verdicts.snooze(item.id, HUMAN, now=at)
                case {"check": _, "contains": [file, text]}:
                    condition = Condition(Probe.CONTAINS, file, text)
                    mind.checks.add(item.id, condition, project.root, HUMAN, approve=True)
                    mind.checks.run_for(item.id, HUMAN)
                case {"contest": _, "with": command}:
                    hit = mind.recall.search(command, project, 1, types=[MemoryType.EVENT])[0]
                    event = Events(mind.store).find(ids.parse(hit.id)[1])
                    assert event is not None
                    against = testimony_of(item, event, supports=False)
                    beliefs.proposals.add_evidence(item.id, against, HUMAN, now=at, by_hand=True)
