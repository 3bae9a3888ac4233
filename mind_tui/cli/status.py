"""How much the store holds, and finishing the work that waits."""

from dataclasses import asdict

import typer

from mind_tui.cli.terminal import Json, ProjectPath, emit, note, open_mind, safe, say, table
from mind_tui.mind import Mind
from mind_tui.store.totals import store_totals

commands = typer.Typer()


@commands.command()
def status(project: ProjectPath = None, as_json: Json = False) -> None:
    """Count what the whole store holds, and say which search serves."""
    from mind_tui.admin import pause
    from mind_tui.admin.model import inspect
    from mind_tui.admin.projects import merge_offers

    with open_mind(project) as mind:
        here = mind.project()
        facts = asdict(store_totals(mind.store)) | {
            "to_review": mind.beliefs.count("is:review", None, everywhere=True),
            "search": _search(mind, inspect(mind).state),
            "project": here.name if here else None,
            "home": str(mind.home),
        }
        paused = pause.standing(mind.settings())
        if warning := mind.reflection.steering.society(here).warning:
            note(warning)
        for offer in merge_offers(mind.store):
            note(" ".join(offer))
    if as_json:
        emit(facts | {"paused": paused})
        return
    grid = table("", "")
    for name, value in facts.items():
        shown = f"{value:,}" if isinstance(value, int) else value or "none in this folder yet"
        grid.add_row(safe(name.replace("_", " ").capitalize(), "dim"), safe(shown))
    for switch, cause in paused.items():
        grid.add_row(safe(switch.capitalize(), "dim"), safe(f"paused here by {cause}", "yellow"))
    say(grid)


@commands.command()
def consolidate(project: ProjectPath = None, as_json: Json = False) -> None:
    """Finish all pending background work: candidates, evidence, checks, indexes, reflections."""
    from mind_tui.admin.model import choose_embedder
    from mind_tui.background import finish

    with open_mind(project) as mind:
        before = store_totals(mind.store).candidates
        mind.embedder = choose_embedder(mind.config, wait=True)
        finish(mind, revalidate=True)
        new = max(store_totals(mind.store).candidates - before, 0)
        problems = mind.learner.problems()
    if as_json:
        emit({"candidates": new, "problems": problems})
    else:
        say(f"Nothing is pending. New candidates: {new}.")
    for problem in problems:
        note(problem)


def _search(mind: Mind, model: str) -> str:
    if not mind.settings().semantic:
        return "text (models are off)"
    usable = model.startswith(("compiled", "served"))
    return f"hybrid (model {model})" if usable else f"text (model {model})"
