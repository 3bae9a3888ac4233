"""A rule that is sent and still said again or broken: limit it, guard it or reword it."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from mind_tui.beliefs import rules
from mind_tui.beliefs.adherence import AdherenceCounts
from mind_tui.beliefs.guards.service import Guards
from mind_tui.domain.adherence import Adherence, Lapse, LapseKind
from mind_tui.domain.guards import GuardState
from mind_tui.domain.ids import parse
from mind_tui.domain.items import Item
from mind_tui.domain.reflections import Concern, Finding, NextStep, StepKind
from mind_tui.domain.remarks import Follows
from mind_tui.language import globs
from mind_tui.language.display import count
from mind_tui.language.sentences.remarks import as_remark, constrains, tidied
from mind_tui.language.tokens import roots
from mind_tui.reflection.watchers import MOST_CITED, PATTERN
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.remarks import RemarkIndex

SESSIONS_WATCHED = 30
"""The latest that had the rule."""
_LOCAL = 1 / 3
"""A folder is a part of the project if at most this share of the sessions change it."""
_OFTEN = 1 / 3
"""No wording stops a client from slipping now and then, as when a linter catches it."""
_NEW_WORDS = 2


class LapsingRules:
    def __init__(self, store: Store) -> None:
        self._store, self._guards = store, Guards(store)

    def failures(self, item: Item, since: float, until: float = float("inf")) -> Adherence:
        """The recorded sessions of that time, with the lapses that speak against the rule.

        A guard that fires has done its job. And to open a session with "review this branch" is to
        set a task, unless it is put as a rule.
        """
        found = AdherenceCounts(self._store).of(item)
        found = found.where(lambda each: each.session_id is not None and since <= each.time < until)
        return replace(found, lapses=tuple(filter(self._tells, found.lapses)))

    def finding(
        self, item: Item, since: float, standing: NextStep | None, declined: Collection[StepKind]
    ) -> Finding | None:
        """A `standing` step stays, so that what the person is reading does not change."""
        found = latest(self.failures(item, since), SESSIONS_WATCHED)
        if self._is_guarded(item):  # a client that retries past a guard has read the words
            said = (each for each in found.lapses if each.kind is LapseKind.REPEATED)
            found = replace(found, lapses=tuple(said))
        if found.lapsed < PATTERN:
            return None
        steps = (step for step in self._steps(item, found) if step.kind not in declined)
        if (step := standing or next(steps, None)) is None:
            return None
        again = f"you had to say it again in {found.repeated}" * bool(found.repeated)
        broken = f"the client broke it in {found.broken}" * bool(found.broken)
        where = f", always while working in {globs.base(step.detail)}/" * (
            step.kind is StepKind.SCOPE
        )
        text = (
            f"Of the last {count(found.sent, 'session')} that had {item.id}, "
            f"{' and '.join(filter(None, (again, broken)))}{where}."
        )
        return Finding(Concern.LAPSING, item.id, text, cited(found), step=step, about=item.id)

    def changed_files(self, found: Adherence) -> dict[tuple[str, str], set[str]]:
        """By client and session."""
        episodes = Episodes(self._store)
        return {
            (each.client, each.session): {
                name for episode in episodes.of_session(each.session_id) for name in episode.files
            }
            for each in found.deliveries
            if each.session_id
        }

    def _is_guarded(self, item: Item) -> bool:
        return any(guard.state is GuardState.ARMED for guard in self._guards.of(item))

    def _tells(self, lapse: Lapse) -> bool:
        if lapse.kind is not LapseKind.REPEATED:
            return lapse.kind is not LapseKind.STOPPED
        if constrains(as_remark(lapse.quote)):
            return True
        message = Events(self._store).find(parse(lapse.source)[1])
        return bool(message and RemarkIndex(self._store).lead_up(message) is not Follows.NOTHING)

    def _steps(self, item: Item, found: Adherence) -> Iterator[NextStep]:
        """The best first. Each is worked out only if those before it have been declined."""
        if not self._is_guarded(item):
            for condition in self._guards.suggest(item)[:1]:
                yield NextStep.guarding(item.revision, condition)
        if item.project_id and not item.paths and (folder := self._folder(found)):
            yield NextStep(StepKind.SCOPE, item.revision, f"{folder}/**")
        if found.repeated or found.lapsed >= _OFTEN * found.sent:
            yield NextStep(StepKind.REWORD, item.revision, _fuller(item.text, found.lapses))

    def _folder(self, found: Adherence) -> str:
        """The one that holds all that the sessions with a lapse changed, if few others go there."""
        changed = self.changed_files(found)
        lapsed = [changed[each.client, each.session] for each in found.lapses]
        names = [name for files in lapsed for name in files]
        if not all(lapsed) or any(name.startswith(("/", "~", "..")) for name in names):
            return ""
        folder = posixpath.commonpath([posixpath.dirname(name) for name in names])
        working = [files for files in changed.values() if files]
        there = sum(any(name.startswith(f"{folder}/") for name in files) for files in working)
        is_local = folder and not globs.is_pattern(folder) and there <= _LOCAL * len(working)
        return folder if is_local else ""


def latest(found: Adherence, sessions: int) -> Adherence:
    return found.among(found.deliveries[-sessions:])


def cited(found: Adherence) -> tuple[str, ...]:
    """One lapse for each of the latest sessions that had any."""
    sources = {(each.client, each.session): each.source for each in found.lapses}
    return tuple(sources.values())[-MOST_CITED:]


def _fuller(rule: str, lapses: Sequence[Lapse]) -> str:
    """The rule, and after it what the person last laid down that it does not say."""
    for lapse in reversed(lapses):
        remark = as_remark(lapse.quote)
        adds = len(roots(remark.wording) - roots(rule)) >= _NEW_WORDS
        if lapse.kind is LapseKind.REPEATED and adds and constrains(remark):
            fuller = f"{rule}{'.' * rule[-1].isalnum()} {tidied(lapse.quote)}"
            return fuller if len(fuller) <= rules.LONGEST_TEXT else ""
    return ""
