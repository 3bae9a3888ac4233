"""Finds the sequences of commands that keep succeeding, and says when each applies."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePosixPath

from mind_tui.domain.skills import SkillContent
from mind_tui.domain.work import Episode, Outcome
from mind_tui.language.tokens import STOP_WORDS, words
from mind_tui.shell.commands import Purpose, Step, results
from mind_tui.skills.drafting import relative_to

MIN_SESSIONS = 3
MAX_STEPS = 10
_LAST_ACTIONS = 40
_CHECKING = (Purpose.TEST, Purpose.LINT, Purpose.FORMAT)
_EVERYDAY = (*_CHECKING, Purpose.BUILD, Purpose.VCS)
_ROUTINE = re.compile(
    r"git (add|commit|stash|checkout|switch)|(python[\d.]*|node|ruby|(ba)?sh)( -)?"
)
_SCRATCH = re.compile(r"(?<![\w.])(/private)?/(tmp|var/folders)\b|\$TMPDIR")
_ASKING = frozenset(
    {"please", "fix", "add", "make", "run", "update", "new", "need", "want", "let's"}
)

Keys = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Action:
    key: str
    words: tuple[str, ...]
    purpose: Purpose
    event: int
    passed: bool
    """An exit code shows it. Otherwise it merely is not known to have failed."""


@dataclass(frozen=True, slots=True)
class Occurrence:
    episode: Episode
    actions: tuple[Action, ...]


@dataclass(frozen=True, slots=True)
class Procedure:
    keys: Keys
    occurrences: tuple[Occurrence, ...]

    @property
    def sessions(self) -> int:
        return _sessions(self.occurrences)


def actions_of(episode: Episode, root: str) -> tuple[Action, ...]:
    """What an episode did that could belong to a procedure, up to its last proven success."""
    actions: list[Action] = []
    for run in episode.commands:
        if run.exit_code or _SCRATCH.search(command := relative_to(root, run.command)):
            continue
        folder: tuple[str, ...] = ()
        piped = False
        for step, passed in results(command, run.exit_code):
            if step.program == "cd" and step.words[1:] not in ((), (".",), ("./",)):
                folder = ("cd", step.words[1], "&&")
            elif not piped and _is_work(step) and not any(w[:1] in "/~" for w in folder):
                key = step.text if step.purpose is Purpose.EDIT else step.key
                spoken = (*folder, *re.findall(r"(?:'[^']*'|\S)+", step.text))
                actions.append(Action(key, spoken, step.purpose, run.event, bool(passed)))
            piped = step.then == "|"
    while actions and not actions[-1].passed:
        actions.pop()
    return tuple(actions[-_LAST_ACTIONS:])


class Miner:
    def __init__(self, episodes: Iterable[Episode], root: str) -> None:
        self._whole = [
            Occurrence(episode, actions)
            for episode in episodes
            if episode.outcome is not Outcome.FAILURE and (actions := actions_of(episode, root))
        ]
        self._purposes: dict[str, Purpose] = {}
        self._holding: defaultdict[str, list[Occurrence]] = defaultdict(list)
        for whole in self._whole:
            for key, action in {action.key: action for action in whole.actions}.items():
                self._purposes[key] = action.purpose
                self._holding[key].append(whole)
        recurring = {k for k, found in self._holding.items() if _sessions(found) >= MIN_SESSIONS}
        # The episodes in which one step directly followed another, one-offs aside.
        self._follows: defaultdict[Keys, set[int]] = defaultdict(set)
        for whole in self._whole:
            for pair in pairwise(a.key for a in whole.actions if a.key in recurring):
                if pair[0] != pair[1]:
                    self._follows[pair].add(whole.episode.number)

    @property
    def keys(self) -> Iterable[str]:
        return self._purposes

    def find(self, keys: Keys, among: Sequence[Occurrence] | None = None) -> Procedure:
        """Where these steps ran in this order, whatever came between them."""
        found = []
        for whole in min((self._holding[key] for key in keys), key=len) if among is None else among:
            rest = reversed(whole.actions)
            actions = [next((a for a in rest if a.key == key), None) for key in reversed(keys)]
            if all(actions):
                found.append(Occurrence(whole.episode, tuple(filter(None, reversed(actions)))))
        return Procedure(keys, tuple(found))

    def discover(self, known: Iterable[Keys]) -> Iterator[Procedure]:
        """New procedures, commonest first. A variation on a known one is not new."""
        covered = {key for keys in known for key in keys}
        for seed in self._seeds():
            if self._is_new(seed.keys, covered):
                procedure = self._grow(seed)
                # The card of routine commands says all that such a skill would.
                routine = all(self._purposes[key] in _EVERYDAY for key in procedure.keys)
                if not routine and self._is_new(procedure.keys, covered):
                    covered.update(procedure.keys)
                    yield procedure

    def _is_new(self, keys: Keys, covered: set[str]) -> bool:
        fresh = [key for key in keys if key not in covered]
        return len(fresh) == len(keys) or any(self._purposes[k] not in _CHECKING for k in fresh)

    def _seeds(self) -> list[Procedure]:
        """Tests follow almost anything by chance, so the rarer step must usually be in the pair."""
        habits = (
            self.find(pair)
            for pair, episodes in self._follows.items()
            if len(episodes) >= MIN_SESSIONS
            and 2 * len(episodes) > min(len(self._holding[key]) for key in pair)
        )
        seeds = [seed for seed in habits if seed.sessions >= MIN_SESSIONS]
        return sorted(seeds, key=lambda seed: (-seed.sessions, seed.keys))

    def _belongs(self, keys: Keys, at: int, episodes: set[int]) -> bool:
        """Whether the step at this place stands next to a neighbour in a good share of them."""
        beside = pairwise(keys[max(0, at - 1) : at + 2])
        return any(3 * len(self._follows.get(p, set()) & episodes) > len(episodes) for p in beside)

    def _grow(self, procedure: Procedure) -> Procedure:
        """Add steps for as long as most of the sessions that ran the first two ran those too."""
        needed = max(MIN_SESSIONS, procedure.sessions // 2 + 1)
        while len(keys := procedure.keys) < MAX_STEPS:
            episodes = {found.episode.number for found in procedure.occurrences}
            among = [whole for whole in self._holding[keys[0]] if whole.episode.number in episodes]
            counts = Counter(key for whole in among for key in {a.key for a in whole.actions})
            longer = (
                self.find(grown, among)
                for key in sorted(counts)
                if key not in keys and counts[key] >= needed
                for at in range(len(keys) + 1)
                if self._belongs(grown := (*keys[:at], key, *keys[at:]), at, episodes)
            )
            best = max(longer, key=lambda p: (p.sessions, len(p.occurrences)), default=None)
            if best is None or best.sessions < needed:
                break
            procedure = best
        return procedure


def describe(procedure: Procedure, root: str) -> SkillContent:
    occasion, trigger = _occasion(procedure, root)
    lines = [f"{at + 1}. Run `{_wording(procedure, at)}`." for at in range(len(procedure.keys))]
    doing = dict.fromkeys(PurePosixPath(key.split()[-1]).stem for key in procedure.keys)
    return SkillContent(f"{occasion} run {' '.join(doing)}", trigger, "\n".join(lines))


def _sessions(occurrences: Iterable[Occurrence]) -> int:
    return len({found.episode.session_id for found in occurrences})


def _is_work(step: Step) -> bool:
    if step.purpose in (Purpose.LOOK, Purpose.SHELL) or _ROUTINE.fullmatch(step.key):
        return False
    # An edit whose target was a redirection has lost it, and an inline script is a one-off.
    writes_unseen = step.purpose is Purpose.EDIT and step.program in ("cat", "echo", "printf")
    return not writes_unseen and "\n" not in step.text and not step.only_asks


def _shared(procedure: Procedure, features: Callable[[Occurrence], Iterable[str]]) -> list[str]:
    """What at least two thirds of the sessions have in common, commonest first."""
    sessions: defaultdict[str, set[int]] = defaultdict(set)
    for found in procedure.occurrences:
        for feature in features(found):
            sessions[feature].add(found.episode.session_id)
    common = [f for f, seen in sessions.items() if 3 * len(seen) >= 2 * procedure.sessions]
    return sorted(common, key=lambda feature: -len(sessions[feature]))


def _wording(procedure: Procedure, at: int) -> str:
    """The command as most sessions ran it, with a placeholder for what differed each time."""
    if usual := _shared(procedure, lambda found: [" ".join(found.actions[at].words)]):
        return usual[0]
    common = _shared(procedure, lambda found: found.actions[at].words)
    shortest = min((found.actions[at].words for found in procedure.occurrences), key=len)
    kept = " ".join(word if word in common else "<...>" for word in shortest)
    return re.sub(r"<\.\.\.>( <\.\.\.>)+", "<...>", kept)


def _occasion(procedure: Procedure, root: str) -> tuple[str, str]:
    """Words for the name, and the trigger. Codex shows a model the name alone."""

    def paths(found: Occurrence) -> list[PurePosixPath]:
        relative = (PurePosixPath(relative_to(root, file)) for file in found.episode.files)
        return [path for path in relative if not path.is_absolute()]

    def asked(found: Occurrence) -> list[str]:
        spoken = words(found.episode.goal[:300])
        return [w for w in spoken if w.isalpha() and w not in STOP_WORDS and w not in _ASKING]

    if files := _shared(procedure, lambda found: map(str, paths(found))):
        name = PurePosixPath(files[0]).name
        return f"after changing {name}", f"Use after changing {files[0]}."
    if topic := " ".join(_shared(procedure, asked)[:3]):
        return f"for {topic}", f'Use when the request is about "{topic}".'
    if kinds := _shared(procedure, lambda found: (p.suffix for p in paths(found) if p.suffix)):
        return f"after changing {kinds[0]} files", f"Use after changing {kinds[0]} files."
    return "before finishing", "Use before finishing a task in this project."
