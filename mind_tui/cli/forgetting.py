"""`mind forget`: erasing a memory for good."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from mind_tui.cli.terminal import Json, ProjectPath, actor, confirm, emit, note, open_mind, say
from mind_tui.language.display import count, one_line

if TYPE_CHECKING:
    from mind_tui.admin.forget import ForgetPlan

commands = typer.Typer()


@commands.command()
def forget(
    short_id: Annotated[
        str, typer.Argument(metavar="ID", help="A belief, skill, episode or event.")
    ],
    everywhere: Annotated[
        bool,
        typer.Option("--everywhere", help="Erase its words in other sessions and projects too."),
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Erase a memory from the store, its indexes and Mind's backups. This cannot be undone."""
    from mind_tui.admin import forget as forgetting
    from mind_tui.beliefs.authority import require_person

    require_person(actor(), "forget a memory")
    with open_mind(project) as mind:
        if not yes:
            everywhere = _agreed(forgetting.plan(mind, short_id), everywhere)
        result = forgetting.forget(mind, short_id, actor(), everywhere=everywhere)
    plan = result.plan
    if as_json:
        emit(
            {
                "id": plan.id,
                "places": result.places,
                "also_in": result.also_in,
                "cards": plan.cards,
                "elsewhere": [
                    {"id": place, "project": name, "erased": everywhere}
                    for place, name in plan.elsewhere.items()
                ],
                "warnings": result.warnings,
            }
        )
    else:
        gone = ", ".join((plan.id, *plan.cards))
        say(f"Erased {gone}, and its words from {count(result.places, 'other row')}.")
    if plan.elsewhere and everywhere:
        note(f"Its words were also erased from {plan.listed}.")
    elif plan.elsewhere:
        note(f"The same words are still in {plan.listed}.")
        smallest_first = (one for sort in "vbse" for one in plan.elsewhere if one[0] == sort)
        if place := next(smallest_first, None):
            note(f"If they are a secret: mind forget {place} --everywhere")
    for warning in result.warnings:
        note(warning)


def _agreed(plan: "ForgetPlan", everywhere: bool) -> bool:
    """Returns only if the person agrees, and says whether to the wider reach."""
    cards = f" with {', '.join(plan.cards)}, drawn from it alone," * bool(plan.cards)
    question = f'Erase {plan.id}, "{one_line(plan.text)[:200]}",{cards} for good?'
    if plan.elsewhere:
        fate = "They go there too." if everywhere else "They stay there, unless you ask."
        question = f"The same words also stand in {plan.listed}. {fate} {question}"
    confirm(question, yes=False)
    if plan.elsewhere and not everywhere and sys.stdin.isatty():
        return typer.confirm("Erase its words in those other places too?", err=True)
    return everywhere
