"""Adding beliefs and looking at them."""

import os
from typing import Annotated

import typer

from mind_tui.cli.item_output import (
    card_json,
    note_out_of_time,
    note_redaction,
    print_card,
    print_item,
    print_items,
)
from mind_tui.cli.terminal import (
    Json,
    ProjectPath,
    Until,
    actor,
    emit,
    end_of,
    item_json,
    note,
    open_mind,
    say,
)
from mind_tui.domain.adherence import Adherence
from mind_tui.domain.filters import Order
from mind_tui.domain.items import BELIEF_KINDS, Flag, Item, Kind, Status
from mind_tui.domain.review import Card, Proposal
from mind_tui.errors import MindError
from mind_tui.mind import Mind
from mind_tui.recall.context.paths import as_typed

commands = typer.Typer()

Text = Annotated[str, typer.Argument(metavar="TEXT", help="One claim, in your own words.")]
KindOption = Annotated[
    str | None,
    typer.Option("--kind", metavar="K", help=f"{', '.join(BELIEF_KINDS)}. Default: inferred."),
]
Global = Annotated[bool, typer.Option("--global", help="Let it hold in every project.")]
Paths = Annotated[
    list[str] | None,
    typer.Option(
        "--path",
        metavar="PATTERN",
        help="Let it hold only for these files of the project. Repeatable.",
    ),
]
Supersedes = Annotated[
    list[str] | None,
    typer.Option("--supersedes", metavar="ID", help="The belief that it replaces."),
]


def belief_kind(name: str | None) -> Kind | None:
    if name is not None and name.strip().lower() not in BELIEF_KINDS:
        raise MindError(f"{name!r} is not a kind. Use {', '.join(BELIEF_KINDS)}.")
    return None if name is None else Kind(name.strip().lower())


@commands.command()
def remember(
    text: Text,
    kind: KindOption = None,
    everywhere: Global = False,
    paths: Paths = None,
    supersedes: Supersedes = None,
    until: Until = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Tell Mind something. Your word accepts it, unless it is a hypothesis."""
    with open_mind(project) as mind:
        proposal = _proposal(mind, text, kind, everywhere, paths, supersedes, until)
        item = mind.beliefs.verdicts.remember(proposal, who := actor())
        _report(mind, "Remembered" if item.status is Status.ACCEPTED else "Proposed", item, as_json)
        note_redaction(text)
        note_idle_paths(mind, item)
        if item.status is Status.CANDIDATE and not who.is_human:
            note(
                f"This is running as {who.name}, so a person decides on it in the console: `mind`."
            )
        elif Flag.ENDED in item.flags:
            note_out_of_time(item)
        elif item.status is Status.CANDIDATE and not as_json:
            note(f"It waits for evidence, or for `mind accept {item.id} --anyway REASON`.")


@commands.command()
def propose(
    text: Text,
    kind: KindOption = None,
    everywhere: Global = False,
    paths: Paths = None,
    supersedes: Supersedes = None,
    until: Until = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Put a claim in the inbox, for review."""
    with open_mind(project) as mind:
        proposal = _proposal(mind, text, kind, everywhere, paths, supersedes, until)
        proposed = mind.beliefs.proposals.propose(proposal, actor(), by_hand=True)
        _report(mind, "Proposed" if proposed.is_new else "Already known as", proposed.item, as_json)
        note_redaction(text)
        note_idle_paths(mind, proposed.item)


# A negated term such as -is:weak looks like an option.
@commands.command(
    "list", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
def list_items(
    terms: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILTER]",
            help="Words and is: kind: by: scope: has: from: age: terms. A leading - negates one.",
        ),
    ] = None,
    everywhere: Annotated[bool, typer.Option("--all", help="Every project.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, help="At most so many.")] = None,
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """List the beliefs and skills of this project and of global scope."""
    if unknown := [term for term in terms or () if term.startswith("--")]:
        raise MindError(f"There is no option {unknown[0]}. See `mind list --help`.")
    query = " ".join(terms or ())
    queue = any(state in query for state in ("is:candidate", "is:review", "is:weak"))
    with open_mind(project) as mind:
        order = Order.WORTH if queue else Order.NEWEST
        here = mind.project()
        items = mind.beliefs.find(query, here, everywhere=everywhere, limit=limit, order=order)
        if as_json:
            emit([item_json(item) for item in items])
        elif items:
            print_items(items, with_project=everywhere)
        else:
            say("Nothing matches here." if query else "Nothing here yet.")
        if not items and (elsewhere := mind.beliefs.count(query, None, everywhere=True)):
            note(f"Other projects have {elsewhere}: add --all to see them.")


@commands.command()
def show(
    short_id: Annotated[str, typer.Argument(metavar="ID", help="A belief, skill or episode.")],
    project: ProjectPath = None,
    as_json: Json = False,
) -> None:
    """Show an item with the answers to the six provenance questions, or an episode."""
    with open_mind(project) as mind:
        if short_id.strip("[ ")[:1].lower() in ("e", "v") and len(short_id) < 20:
            from mind_tui.cli.episode_output import show_episode

            show_episode(mind, short_id, as_json)
            return
        card, adherence = _card(mind, short_id)
        if as_json:
            emit(card_json(card, mind.store, adherence))
        else:
            print_card(card, mind.store, adherence)
            if card.item.kind is Kind.SKILL:
                from mind_tui.cli.skill_output import say_trials

                say_trials(mind.skills.card(card.item.id).trials)


def _card(mind: Mind, short_id: str) -> tuple[Card, Adherence | None]:
    """A client is shown nothing from another project."""
    card = mind.beliefs.card(short_id)
    adherence = mind.adherence.for_card(card.item)
    if actor().is_human or card.item.project_id is not None:
        return card, adherence
    here = project.id if (project := mind.project()) else None
    return card.within(here), adherence and adherence.where(lambda each: each.project_id == here)


def typed_paths(mind: Mind, paths: list[str] | None) -> tuple[str, ...]:
    if not paths:
        return ()
    folder, top = os.path.realpath(mind.folder), mind.top
    return tuple(as_typed(path, folder, top) for path in paths)


def note_idle_paths(mind: Mind, item: Item) -> None:
    from mind_tui.beliefs.scopes import scope_warning

    if warning := scope_warning(mind.store, item):
        note(f"{warning} To change that: mind edit {item.id} --path PATTERN")


def _proposal(
    mind: Mind,
    text: str,
    kind: str | None,
    everywhere: bool,
    paths: list[str] | None,
    supersedes: list[str] | None,
    until: str | None,
) -> Proposal:
    return Proposal(
        text,
        kind=belief_kind(kind),
        project_id=None if everywhere else mind.own_project().id,
        paths=typed_paths(mind, paths),
        supersedes=tuple(mind.beliefs.get(old).id for old in supersedes or ()),
        ends_at=end_of(until),
    )


def _report(mind: Mind, verb: str, item: Item, as_json: bool) -> None:
    card, adherence = _card(mind, item.id)
    if as_json:
        emit(card_json(card, mind.store, adherence))
        return
    print_item(verb, item)
    for old in card.overrides:
        print_item("In this project it overrides", old)
    for old in card.supersedes:
        print_item("It replaces" if item.status is Status.ACCEPTED else "It would replace", old)
    for other in card.conflicts:
        print_item("It conflicts with", other)
    if card.conflicts:
        say(f"Decide with `mind accept {item.id}` and --supersede, --keep-both or --override.")
