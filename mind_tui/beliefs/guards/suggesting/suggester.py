"""Turns what a belief demands into conditions. No suggestion is better than a wrong one."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mind_tui.beliefs.guards.matching import matches_command
from mind_tui.beliefs.guards.suggesting.patterns import command_pattern, has_gap
from mind_tui.beliefs.guards.suggesting.surroundings import Surroundings
from mind_tui.domain.guards import GuardCondition, GuardKind
from mind_tui.domain.items import Item
from mind_tui.domain.pitfalls import IncidentKind
from mind_tui.domain.work import StoredEvent
from mind_tui.language import globs
from mind_tui.language.demands.reading import Act, RuleDemand, demands
from mind_tui.language.named_commands import job_named
from mind_tui.language.tokens import terms
from mind_tui.shell import commands
from mind_tui.shell.commands import Purpose, Step
from mind_tui.store.database import Store
from mind_tui.store.projects import Projects

MOST_SUGGESTIONS = 8
_MOST_WAYS = _MOST_EXCEPTIONS = 4
_TOLERATED = 0.25
"""The share of a pattern's recorded matches that may be ones in which the client did no wrong."""
_SHORTEST_ROOT = 4
_RETRIED = (IncidentKind.COMMAND, IncidentKind.ADDITION)
_TASKS = (Purpose.OTHER, Purpose.INSTALL)
"""Commands whose arguments say what they do: `prisma migrate reset`, `npm install dayjs`."""
_NO_CODE = ("*.md", ".*")
"""Prose, and the settings of tools. Excepted only where history shows the need."""
_WHOLE_JOB = frozenset(terms("full whole entire suite"))


class Suggester:
    def __init__(self, store: Store, item: Item) -> None:
        self._item, self._around = item, Surroundings(store, item)
        self._root = Projects(store).get(item.project_id).root if item.project_id else None

    def conditions(self) -> list[GuardCondition]:
        """The best first: what the words spell out, then what the evidence fills in."""
        found: list[GuardCondition] = []
        asked = sorted(demands(self._item.text), key=lambda demand: not demand.named)
        for demand in asked[:MOST_SUGGESTIONS]:
            kind, patterns = {
                Act.RUN: (GuardKind.COMMAND, self._commands),
                Act.EDIT: (GuardKind.PATH, self._paths),
                Act.PASS: (GuardKind.BEFORE_FINISH, self._checks),
            }[demand.act]
            found += (GuardCondition(kind, pattern) for pattern in patterns(demand) if pattern)
        if not found:
            found += (GuardCondition(GuardKind.COMMAND, one) for one in self._pitfalls() if one)
        return list(dict.fromkeys(found))[:MOST_SUGGESTIONS]

    def _commands(self, demand: RuleDemand) -> Iterator[str]:
        if not globs.covers(self._item.paths, ["?"]):
            return  # a guard on a command cannot see which files the work is about
        for command in [demand.named] if demand.named else self._described_commands(demand):
            pattern = command_pattern(command, demand.allowed, on_trunk=demand.on_trunk)
            ran = self._around.matches(pattern) if pattern else []
            is_doubtful = demand.named and not demand.sure and not _is_own_program(command, ran)
            if not is_doubtful and not self._were_right(ran, pattern, demand):
                yield pattern + _enquiries(ran, pattern, command)

    def _described_commands(self, demand: RuleDemand) -> list[str]:
        """ "The e2e tests" are what has those words in its name; "that" is what was refused."""
        wanted = set(terms(demand.described))
        attempts = self._around.attempts
        refused = [step for each in attempts if each.was_refused for step in each.steps]
        if not wanted:
            return [step.text for step in refused if len(refused) == 1]
        verb = terms(demand.described)[0]

        def is_named(step: Step) -> bool:
            return _covers(_name(step), wanted) and (demand.sure or not step.purpose.verifies)

        longest = max(demand.described.split(), key=len)[:_SHORTEST_ROOT]
        before = [step for each in attempts for step in each.steps]
        named = [*filter(is_named, before), *self._around.all_that(is_named, longest)]
        if named:
            return list(dict.fromkeys(_up_to(wanted, step) for step in named))[:_MOST_WAYS]
        # With less to go by, it must be the very command that the person objected to.
        for step in before if demand.sure else refused:
            shared = {term for term in wanted if _covers(_terms(step.words), [term])}
            is_meant = shared if demand.sure else verb in shared
            if (is_meant and step.purpose in _TASKS) or (
                shared == wanted and demand.sure and step.purpose.verifies
            ):
                return [_up_to(shared, step)]
        return []

    def _were_right(self, ran: Sequence[StoredEvent], pattern: str, demand: RuleDemand) -> bool:
        """Whether too many of its matches were asked for, or worked where they should fail."""
        if demand.unless_asked:
            words = demand.described or " ".join(demand.named.split()[1:2]) or demand.named
            subject = set(terms(words))
            right = sum(subject <= set(terms(self._around.request(event))) for event in ran)
        elif self._around.incidents:
            right = sum(_passed(event, pattern) for event in ran)
        else:
            return False
        return right > max(1, _TOLERATED * len(ran))

    def _pitfalls(self) -> Iterator[str]:
        """What failed, told apart from what then worked."""
        incidents = self._around.incidents
        stranded = (each.worked for each in incidents if each.sort is IncidentKind.DIRECTORY)
        for top, _ in Counter(folder.partition("/")[0] for folder in stranded).most_common():
            if re.fullmatch(r"\w[\w.-]*", top):
                yield f"cd {top}{{,/*}}"
        retried = [each for each in incidents if each.sort in _RETRIED]
        worked = tuple(dict.fromkeys(each.worked for each in retried))
        found: list[str] = []
        for tried in sorted({each.tried for each in retried}, key=lambda line: (len(line), line)):
            if not any(matches_command(pattern, tried) for pattern in found):
                found += filter(None, self._commands(RuleDemand(Act.RUN, tried, allowed=worked)))
        yield from found

    def _paths(self, demand: RuleDemand) -> Iterator[str]:
        if demand.named:
            yield self._placed(demand.named)
        elif not demand.described and self._item.paths:
            if not any(path.startswith("!") for path in self._item.paths):
                yield from self._item.paths
        else:
            wanted = terms(demand.described)
            attempts = [each for each in self._around.attempts if each.was_refused or demand.sure]
            edited = [path for each in attempts for path in each.paths]
            if wanted:
                yield from filter(None, (_part_named(wanted, path) for path in edited))
            elif demand.sure:
                refused = [path for each in attempts if each.was_refused for path in each.paths]
                yield from refused[:1] or (edited if len(set(edited)) == 1 else ())

    def _placed(self, path: str) -> str:
        """A name that is not at the top of the project is looked for at any depth."""
        if path.startswith("/"):
            return path[1:] if self._exists(path[1:]) else ""  # otherwise it is not the project's
        path = path.removeprefix("./")
        if len(scope := self._item.paths) == 1 and not globs.covers(scope, [path.rstrip("/")]):
            folder = globs.base(scope[0])
            if folder and not self._exists(path):
                return globs.under(folder, path)
        is_placed = "/" in path.rstrip("/") or globs.is_pattern(path) or self._exists(path)
        return path if is_placed else f"**/{path}"

    def _exists(self, path: str) -> bool:
        return bool(self._root and os.path.lexists(os.path.join(self._root, globs.base(path))))

    def _checks(self, demand: RuleDemand) -> Iterator[str]:
        edits, scope = demand.after_editing, self._item.paths
        if edits is not None and not (scope and all(_is_within(one, edits) for one in scope)):
            return  # the guard would count edits that the rule does not
        for command in [demand.named] if demand.named else self._described_checks(demand.described):
            jobs = {step.purpose for step in commands.steps(command)} - {Purpose.SHELL}
            is_check = all(job.verifies or job is Purpose.FORMAT for job in jobs)
            is_plain = not has_gap(command) and not commands.is_destructive(command)
            if jobs and is_plain and (is_check or demand.sure) and command[0] not in "/-":
                of_code = not scope and jobs <= {Purpose.TEST, Purpose.BUILD}
                excepted = filter(self._around.has_edited, _NO_CODE if of_code else ())
                yield " !".join((command, *excepted))

    def _described_checks(self, words: str) -> list[str]:
        """Any way to run "the tests" meets the words. Second comes the one that was meant."""
        job, wanted = job_named(words), set(terms(words)) - _WHOLE_JOB
        particular = {term for term in wanted if not job_named(term) or term == "e2e"}

        def fits(step: Step) -> bool:
            is_job = step.purpose is job if job else step.purpose is not Purpose.VCS
            return is_job and _covers(_name(step), particular)

        if not (job or particular):
            return []
        answer = self._around.answer(fits)
        usual = self._around.usual(fits, min(particular, default="")[:_SHORTEST_ROOT])
        ways = list(dict.fromkeys(filter(None, (answer, *usual))))
        families = {way.partition(":")[0] for way in ways if ":" in way and not particular}
        tasks = dict.fromkeys(
            f"{family}*" if (family := way.partition(":")[0]) in families else way for way in ways
        )
        return [" || ".join(list(tasks)[:_MOST_WAYS]), answer]


def _name(step: Step) -> set[str]:
    """The words for what it does, and not for the files that it does it to."""
    plain = (word for word in step.core[1:4] if re.fullmatch(r"[a-z][\w:-]*", word))
    return _terms((step.key, *(plain if step.purpose in _TASKS else ())))


def _up_to(wanted: set[str], step: Step) -> str:
    """The command as far as the words reach, and at least to its task."""
    reached = (
        at
        for at in range(len(step.head.split()), len(step.words) + 1)
        if _covers(_terms(step.words[:at]), wanted)
    )
    return " ".join(step.words[: next(reached, len(step.words))])


def _terms(names: Iterable[str]) -> set[str]:
    return set(terms(re.sub(r"\W|_", " ", " ".join(names))))


def _covers(found: set[str], wanted: Iterable[str]) -> bool:
    """ "Lockfile" meets `lock`, and "formatter" `format`."""
    roots = tuple(term for term in found if len(term) >= _SHORTEST_ROOT)
    return all(term in found or term.startswith(roots) for term in wanted)


def _part_named(wanted: Sequence[str], path: str) -> str:
    """The first folder or the file on the path at which all the words have come."""
    names = path.split("/")
    for depth in range(1, len(names) + 1):
        if _covers(_terms(names[:depth]), wanted):
            return "/".join(names[:depth]) + "/" * (depth < len(names))
    return ""


def _is_within(scope: str, paths: Sequence[str]) -> bool:
    return not paths or globs.covers(paths, [scope, globs.base(scope)])


def _is_own_program(command: str, ran: Sequence[StoredEvent]) -> bool:
    """Something that the client has run here, and that no language has as a word."""
    return bool(ran) and commands.purpose(command) not in (Purpose.LOOK, Purpose.SHELL)


def _passed(event: StoredEvent, pattern: str) -> bool:
    results = commands.results(event.command or "", event.exit_code, event.text)
    return any(passed and matches_command(pattern, step.text) for step, passed in results)


def _enquiries(ran: Sequence[StoredEvent], pattern: str, command: str) -> str:
    """Exceptions for the recorded matches that only ask, as `git stash list` does."""
    if any(step.only_asks for step in commands.steps(command)):
        return ""
    found = (step for event in ran for step in commands.steps(event.command or ""))
    asking = (step for step in found if step.only_asks and matches_command(pattern, step.text))
    size = len(command.split()) + 1
    shortened = (commands.steps(" ".join(step.words[:size]))[0] for step in asking)
    starts = dict.fromkeys(step.text for step in shortened if step.only_asks)
    return "".join(f" !{start}" for start in list(starts)[:_MOST_EXCEPTIONS])
