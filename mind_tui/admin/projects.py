"""Finding a project by what a person calls it; renaming and merging."""

import os
import shlex

from mind_tui.beliefs.authority import require_person
from mind_tui.capture import merging
from mind_tui.capture.projects import resolve
from mind_tui.domain.items import Actor
from mind_tui.domain.work import Project
from mind_tui.errors import NotFound, Refused
from mind_tui.mind import Mind
from mind_tui.redaction import redact
from mind_tui.remotes import is_nickname
from mind_tui.store import project_changes
from mind_tui.store.database import Store
from mind_tui.store.projects import AliasKind, Projects

LONGEST_NAME = 80

_RESERVED = ("global", "all")  # words of the filter grammar and of the project switch


def project_named(mind: Mind, name: str) -> Project:
    """By its name, its UUID or a folder in it."""
    projects = Projects(mind.store)
    name = name.encode(errors="replace").decode()
    if number := projects.holder_of(name):
        return projects.get(number)
    # A mistyped name would otherwise be read as a missing subfolder of the present project.
    is_path = os.path.isabs(name) or os.path.isdir(os.path.expanduser(name))
    if is_path and (project := resolve(mind.store, name, create=False)):
        return project
    raise NotFound(f"No project is called {name[:LONGEST_NAME]!r}. `mind project list` shows them.")


def rename(mind: Mind, project: Project, name: str, actor: Actor) -> Project:
    require_person(actor, "rename a project")
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise Refused(f"A project's name is 1 to {LONGEST_NAME} printable characters.")
    if name.lower() in _RESERVED:
        raise Refused(f"{name!r} names a scope, so a project cannot be called that.")
    if redact(name) != name:
        raise Refused("That name looks like a secret.")
    projects = Projects(mind.store)
    with mind.store.writing():
        holder = projects.holder_of(name)
        if holder and projects.get(holder).id != project.id:
            raise Refused(
                f"Another project is called {name!r}. To join them: `mind project merge`."
            )
        project_changes.rename(mind.store, project, name, actor)
    return projects.get(project.id)


def merge(mind: Mind, source: Project, target: Project, actor: Actor) -> Project:
    """Everything of `source`, and whatever happens in its folders later, goes to `target`."""
    require_person(actor, "merge projects")
    projects = Projects(mind.store)
    with mind.store.writing():
        source, target = projects.get(source.id), projects.get(target.id)
        if source.id == target.id:
            raise Refused(f"Both of those are the project {target.name!r}.")
        merging.merge(mind.store, source, target, actor)
    return target


def merge_offers(store: Store) -> list[tuple[str, str]]:
    """For projects whose remotes may differ only by a host's nickname: the doubt, and a command."""
    projects = Projects(store)
    by_path: dict[str, dict[str, str]] = {}
    for project in projects.all():
        for alias in projects.aliases(project.id, AliasKind.REMOTE):
            by_path.setdefault(alias.value.partition("/")[2], {})[project.name] = alias.value
    offers = []
    for remotes in by_path.values():
        kept, *others = sorted(remotes, key=lambda name: is_nickname(remotes[name]))
        for name in (each for each in others if _may_be_one_host(remotes[each], remotes[kept])):
            doubt = f"{name} ({remotes[name]}) and {kept} ({remotes[kept]}) may be one repository."
            offers.append((doubt, f"If so, run `mind project merge {shlex.join((name, kept))}`."))
    return offers


def _may_be_one_host(one: str, other: str) -> bool:
    """`github-work` is no host; `github.work` and `work.github.com` are named after one."""
    names = [set(each.partition("/")[0].split(".")[:-1]) - {"git"} for each in (one, other)]
    return is_nickname(one) or bool(names[0] & names[1])
