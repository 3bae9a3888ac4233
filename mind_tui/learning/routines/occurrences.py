"""An episode as the miner reads it: what the person asked for, and the operations that followed."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from mind_tui.domain.remarks import Remark
from mind_tui.domain.work import Episode, Role, StoredEvent
from mind_tui.language.sentences.remarks import as_remark, find_remarks
from mind_tui.language.tokens import roots
from mind_tui.learning.command_runs import error_line, inside
from mind_tui.recall.context.relevance import telling
from mind_tui.redaction import MARK
from mind_tui.shell.commands import Purpose, Step, results, steps
from mind_tui.shell.programs import operands
from mind_tui.skills.drafting import relative_to

MIN_SESSIONS = 3
SCRATCH = re.compile(r"(?:(?<![\w.])(?:/private)?/(?:tmp|var/folders)\b|\$\{?TMPDIR)\S*")

_MOST_OPERATIONS = 60
_LONGEST_REQUEST = 200
_MOST_REMARKS = 3
"""A request opens its message. What follows is the detail of that one task."""
_KEPT_OF_OUTPUT = 600
_CHECKS = (Purpose.TEST, Purpose.LINT, Purpose.FORMAT, Purpose.BUILD)
_BOOKKEEPING = re.compile(r"git (?:add|commit|push|pull|fetch|stash|checkout|switch|branch)")
_GLANCE = re.compile(r"git (?:status|diff|log|show|branch|blame|grep|ls-files|rev-parse)")
_INLINE_SCRIPT = re.compile(r"(?:python[\d.]*|node|ruby|perl|(?:ba|z)?sh)(?: -| .*\s.*)?", re.S)
_NAME = re.compile(r"[a-z][a-z:_-]+")
_RANGE = re.compile(r"[\w>)]\.\.\.?(?![./])")


@dataclass(frozen=True, slots=True)
class Operation:
    """One command of a shell line."""

    name: str
    """What it has in common with other runs of the same thing, such as `gh pr`."""
    qualifier: str
    """The next word, which is a subcommand (`view`) if it recurs and otherwise a value."""
    step: Step
    folder: str
    event: int
    place: int
    """Of its event, within the episode."""
    passed: bool | None
    output: str

    @property
    def is_check(self) -> bool:
        return self.step.purpose in _CHECKS

    @property
    def is_everyday(self) -> bool:
        return _is_everyday(self.step)


@dataclass(frozen=True, slots=True, eq=False)
class Occurrence:
    episode: Episode
    events: tuple[StoredEvent, ...]
    """Those that it was read from."""
    prompt: StoredEvent | None
    """None where no person typed one, as with a slash command."""
    terms: frozenset[str]
    operations: tuple[Operation, ...]
    edits: tuple[tuple[int, str], ...]
    """The place of each change to a file of the project, and its path there."""
    last: StoredEvent | None = None
    """The event that ends it."""

    @property
    def session(self) -> int:
        return self.episode.session_id

    @property
    def remarks(self) -> tuple[Remark, ...]:
        """The clauses that the person typed. They cost far more to find than `terms`."""
        return _remarks(self.prompt.text) if self.prompt else ()

    @property
    def worked(self) -> list[Operation]:
        """Those not seen to fail."""
        return [one for one in self.operations if one.passed is not False]


def sessions(occurrences: Iterable[Occurrence]) -> int:
    return len({one.session for one in occurrences})


def subject_terms(wording: str) -> frozenset[str]:
    return frozenset(term for term in telling(roots(wording)) if not re.search(r"\d", term))


def does_particular_work(episode: Episode) -> bool:
    """Most episodes only look, edit and check, and their events need not be read."""
    ran = (step for run in episode.commands for step in steps(run.command))
    return any(not _is_everyday(step) and _is_work(step) for step in ran)


def as_background(episode: Episode) -> Occurrence:
    """Only its words count: they were asked, and no routine followed."""
    return Occurrence(episode, (), None, _opening_terms(episode.goal), (), ())


def read_occurrence(episode: Episode, events: Sequence[StoredEvent], root: str) -> Occurrence:
    first = next((event for event in events if event.role is Role.HUMAN), None)
    prompt = first if first and first.text[:80] == episode.goal[:80] else None
    paths = (
        (place, posixpath.normpath(relative_to(root, file)))
        for place, event in enumerate(events)
        for file in event.files
    )
    return Occurrence(
        episode,
        tuple(event for event in events if event.command or event is prompt),
        prompt,
        _opening_terms(prompt.text) if prompt else frozenset(),
        tuple(operations_of(events, root))[:_MOST_OPERATIONS],
        tuple((place, path) for place, path in paths if not path.startswith(("/", ".."))),
        events[-1] if events else None,
    )


def operations_of(events: Sequence[StoredEvent], root: str) -> Iterator[Operation]:
    for place, event in enumerate(events):
        if not event.command:
            continue
        found = results(event.command, event.exit_code, event.text)
        heads = [one for at, one in enumerate(found) if at == 0 or found[at - 1][0].then != "|"]
        working = [one for one in heads if one[0].purpose is not Purpose.SHELL]
        for step, passed in working:
            if passed is None and (event.exit_code or _opens_with_error(event.text)):
                if len(working) > 1:
                    break  # one of them failed, and nothing says which
                passed = False
            folder = inside(step.folder, root)
            if folder is not None and _is_work(step):
                if root in event.command:
                    step = replace(step, words=tuple(relative_to(root, w) for w in step.words))
                output = event.text[:_KEPT_OF_OUTPUT]
                yield Operation(*_name(step), step, folder, event.number, place, passed, output)


def with_subcommands(occurrences: Sequence[Occurrence]) -> list[Occurrence]:
    """With each qualifier that recurs joined to its name: `gh pr view`, but not `git tag beta`."""
    seen: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    several = set()
    for each in occurrences:
        first: dict[str, str] = {}
        for one in each.operations:
            if one.qualifier:
                seen[one.name, one.qualifier].add(each.session)
                if first.setdefault(one.name, one.qualifier) != one.qualifier:
                    several.add(one.name)

    def named(one: Operation) -> Operation:
        if len(seen.get((one.name, one.qualifier), ())) < MIN_SESSIONS:
            return one
        # A script that a task runs once takes a parameter: `deploy.sh staging`.
        if "." in one.name and one.name not in several:
            return one
        return replace(one, name=f"{one.name} {one.qualifier}")

    return [replace(each, operations=tuple(map(named, each.operations))) for each in occurrences]


def _opening_terms(prompt: str) -> frozenset[str]:
    """Of its first line or, if that is long, of a question or a short sentence that opens it."""
    line = prompt[: _LONGEST_REQUEST + 1].partition("\n")[0]
    if len(line) > _LONGEST_REQUEST:
        opening = re.match(r"[^?]*+\?|.{0,80}?[.!。](?!\w)", line)
        line = opening[0] if opening else ""
    return subject_terms(line)


@lru_cache(maxsize=256)
def _remarks(prompt: str) -> tuple[Remark, ...]:
    """One word, such as "deploy", is too short for a remark but is a request."""
    found = find_remarks(prompt)
    if not found and re.fullmatch(r"[\w ]{1,30}[.!?]?", prompt.strip()):
        found = [as_remark(prompt)]
    return tuple(one for one in found[:_MOST_REMARKS] if MARK not in one.wording)


def _opens_with_error(output: str) -> bool:
    """A pipe hides the exit code, but a program that complains at once has not done its work."""
    brief = output.count("\n") < 6 and not output.startswith(("{", "["))
    return brief and error_line(output.partition("\n")[0]) is not None


def _is_everyday(step: Step) -> bool:
    """Whatever the task, a client checks its work and commits it."""
    return step.purpose in _CHECKS or bool(_BOOKKEEPING.fullmatch(step.key))


def _is_work(step: Step) -> bool:
    if step.purpose is Purpose.SHELL:
        return False
    if step.purpose is Purpose.LOOK:
        # To compare two revisions takes knowing which; any client glances at the tree unbidden.
        compares = not _GLANCE.fullmatch(step.key) or any(map(_RANGE.search, step.core))
        return step.program == "git" and compares
    if step.purpose is Purpose.EDIT:
        # An edit through a redirection has lost its target.
        unseen = step.program in ("cat", "echo", "printf") or _GLANCE.fullmatch(step.key)
        return not (unseen or "\n" in step.text or SCRATCH.search(step.text))
    one_off = _INLINE_SCRIPT.fullmatch(step.key) or SCRATCH.search(f"{step.words[0]} {step.key}")
    return not one_off and bool(re.match(r"\w", step.program))


def _name(step: Step) -> tuple[str, str]:
    if step.purpose is Purpose.EDIT:
        return step.text, ""
    name, words = step.key, operands(step.core)
    if step.purpose in _CHECKS:
        return name, ""
    if step.purpose is Purpose.LOOK:
        # What is new since a tag or a commit is another question than what is new on a branch.
        since = next(filter(_RANGE.search, step.core), "").partition("..")[0]
        return name + (" since" if re.search(r"[\d$]", since) else " branch" if since else ""), ""
    last = name.rpartition(" ")[2]
    words = words[words.index(last) + 1 :] if last in words else words[name.count(" ") :]
    flagged = {word for flag, word in pairwise(step.core) if flag.startswith("-")}
    words = [word for word in words if word not in flagged]
    if name == step.program and "." not in name and words and _NAME.fullmatch(words[0]):
        name = f"{name} {words.pop(0)}"
    following = words[0].partition("?")[0].rpartition("/")[2] if words else ""
    return name, following if _NAME.fullmatch(following) else ""
