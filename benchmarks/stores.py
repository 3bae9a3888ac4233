"""Stores for the recall benchmarks, filled by the real importer and background work."""

import json
import time
import uuid
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks.memories import Question
from mind_tui import Mind
from mind_tui.background import finish
from mind_tui.config import Config
from mind_tui.domain.meaning import Embedder
from mind_tui.embedding.embedder import load_embedder
from mind_tui.transfer.importing.importer import import_paths


class Said(NamedTuple):
    id: str
    session: str
    role: str
    text: str


def default_model() -> Embedder:
    embedder = load_embedder(Config.model, wait=True)
    if embedder.state != "ready":
        raise SystemExit(f"This benchmark needs the model: {embedder.state}")
    return embedder


def open_at(place: Path, embedder: Embedder | None) -> Mind:
    """With default settings, whatever the caller's environment says."""
    (place / "project").mkdir(parents=True, exist_ok=True)
    switches = {"MIND_DAEMON": "off"} | ({} if embedder else {"MIND_SEMANTIC": "off"})
    return Mind.open(place / "home", project=place / "project", embedder=embedder, environ=switches)


def import_events(mind: Mind, events: Sequence[Said]) -> None:
    log, start = mind.home.parent / "events.jsonl", time.time() - 20 * len(events)
    with log.open("w", encoding="utf-8") as file:
        for place, event in enumerate(events):
            moment = datetime.fromtimestamp(start + 20 * place, UTC).isoformat()
            file.write(json.dumps({**event._asdict(), "time": moment, "cwd": mind.folder}) + "\n")
    import_paths(mind, [log], consolidate=False)
    log.unlink()
    finish(mind)


def plant_beliefs(mind: Mind, texts: Iterable[str]) -> None:
    """Accepted beliefs, one in five a directive, written as rows.

    `remember` would fold the generated sentences that resemble each other, and take an hour.
    """
    project, now = mind.own_project(), time.time()
    rows = [
        (uuid.uuid4().hex, "observation" if place % 5 else "directive", text, project.id, now, now)
        for place, text in enumerate(texts)
    ]
    with mind.store.writing():
        mind.store.sql.run_many(
            "INSERT INTO items (uuid, kind, status, text, project_id, created_at, updated_at) "
            "VALUES (?, ?, 'accepted', ?, ?, ?, ?)",
            rows,
        )
    while mind.recall.work():
        pass


def evidence_found(questions: Sequence[Question], answers: Sequence[Sequence[str | None]]) -> float:
    """The mean share of a question's evidence turns among the sources of its hits, in percent."""
    return 100 * mean(
        len(question.evidence & set(sources)) / len(question.evidence)
        for question, sources in zip(questions, answers, strict=True)
    )
