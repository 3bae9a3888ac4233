"""The C-brain's word on a step that was taken: did it help? It compares before with after.

How many sessions it waits for is fixed by what came before the step, not by how they turn out.
"""

from math import ceil
from typing import NamedTuple

from mind_tui.beliefs.adherence import AdherenceCounts
from mind_tui.domain.adherence import LapseKind
from mind_tui.domain.ids import parse
from mind_tui.domain.items import Item, Status
from mind_tui.domain.reflections import Concern, Finding, NextStep, Reflection, StepKind
from mind_tui.language import globs
from mind_tui.language.display import count
from mind_tui.reflection.oversight import follow_up_subject
from mind_tui.reflection.steps.lapsing import SESSIONS_WATCHED, LapsingRules, cited, latest
from mind_tui.reflection.steps.off_topic import OffTopicEpisodes
from mind_tui.reflection.steps.taking import TakenSteps
from mind_tui.reflection.steps.unused import UnusedRules
from mind_tui.reflection.watchers import MOST_CITED, PATTERN
from mind_tui.store.adherence import AdherenceRows
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.items import Items
from mind_tui.store.traces import Traces

FEWEST = 5
WITHOUT_RULE = 10
"""Sessions that must do without a rule before its absence tells anything."""
PROMPTS_COMPARED = 50
_QUIET = 3600
"""Seconds after which the newest session is taken to be over."""
_NO_HELP = "did not help"
_DOING = {
    StepKind.REWORD: "rewording",
    StepKind.SCOPE: "limiting",
    StepKind.GUARD: "guarding",
    StepKind.RETIRE: "retiring",
    StepKind.MUTE: "muting",
}


class _Comparison(NamedTuple):
    seen: int
    needed: int
    unit: str
    helped: bool = False
    counts: str = ""
    cites: tuple[str, ...] = ()


def report(
    store: Store, applied: Reflection, step: NextStep, at: float, now: float
) -> Finding | None:
    """None if the rule has since been withdrawn, so that there will be nothing to compare."""
    about = applied.finding.about
    item = None if step.kind is StepKind.MUTE else Items(store).find(parse(about)[1])
    if item is None:
        found = _stray_episodes(store, applied, at)
    elif applied.finding.concern is Concern.UNUSED:
        found = _need(store, applied, step, item, at)
    elif (heir := TakenSteps(store).successor(item) or item).status is Status.ACCEPTED:
        found = _lapses(store, step, item, heir, at, now)
    else:
        return None
    cites = found.cites
    doing, concern = f"{_DOING[step.kind]} {about}", Concern.FOLLOW_UP
    if found.seen < found.needed:
        concern, cites = Concern.TOO_EARLY, ()
        text = (
            f"It is too early to tell whether {doing} helped: "
            f"that takes {count(found.needed, found.unit)}, and Mind has seen {found.seen}."
        )
    else:
        text = f"{doing.capitalize()} {'helped' if found.helped else _NO_HELP}: {found.counts}."
    return Finding(concern, follow_up_subject(applied), text, (applied.id, *cites), about=about)


def steps_ruled_out(step: NextStep, said: Finding) -> set[StepKind]:
    """By the report on a step: any other would blur its result, and what failed is not retried."""
    if said.concern is Concern.TOO_EARLY:
        return set(StepKind)
    return {step.kind} if _NO_HELP in said.text else set()


def _halved(was: int, of: int, now: int, among: int) -> bool:
    return 2 * now * of <= was * among and was > 0


def _enough(was: int, of: int, most: int) -> int:
    """As many as would hold a pattern, had nothing changed."""
    return min(most, max(FEWEST, ceil(PATTERN * of / max(1, was))))


def _lapses(
    store: Store, step: NextStep, item: Item, heir: Item, at: float, now: float
) -> _Comparison:
    rules, taken = LapsingRules(store), TakenSteps(store)
    before = latest(
        rules.failures(item, taken.unchanged_since(item, step.revision), at), SESSIONS_WATCHED
    )
    if step.kind is StepKind.SCOPE and heir.paths:  # only such sessions are sent it from then on
        changed = rules.changed_files(before)
        before = before.where(lambda d: globs.holds_any(heir.paths, changed[d.client, d.session]))
    needed = _enough(before.lapsed, before.sent, SESSIONS_WATCHED)
    after = rules.failures(heir, at)
    for newest in after.deliveries[-1:]:
        tasks = Episodes(store).of_session(newest.session_id or 0)
        if not tasks or now - tasks[-1].ended_at < _QUIET:  # it may yet go wrong
            after = after.among(after.deliveries[:-1])
    after = after.among(after.deliveries[:needed])
    counts = (
        f"it was said again or broken in {after.lapsed} of the next {after.sent} sessions, "
        f"against {before.lapsed} of {before.sent} before"
    )
    whole = AdherenceCounts(store).of(heir).among(after.deliveries)
    if stopped := whole.sessions_with(LapseKind.STOPPED):
        counts += f", and the guard stopped the client in {stopped}"
    helped = _halved(before.lapsed, before.sent, after.lapsed, after.sent)
    return _Comparison(after.sent, needed, "session", helped, counts, cited(whole))


def _need(store: Store, applied: Reflection, step: NextStep, item: Item, at: float) -> _Comparison:
    """Whether the sessions that went without the rule had any call for it."""

    def lost_it(project: int) -> bool:
        if step.kind is StepKind.SCOPE:
            return project != applied.project_id
        return item.project_id in (None, project)

    sessions = [
        each for each in AdherenceRows(store).sessions_since(at) if lost_it(each.project_id)
    ]
    if item.paths and step.kind is StepKind.RETIRE:
        calls = []
        missed = any(globs.holds_any(item.paths, each.files) for each in sessions)
    else:
        projects = {each.project_id for each in sessions}
        mentions = (UnusedRules(store).last_mention(item, project) for project in projects)
        calls = [event.id for event in mentions if event and event.time > at]
        missed = bool(calls)
    spared = f"{count(len(sessions), 'session')} went without it"
    counts = f"{spared}, and its subject {'has come up since' if missed else 'came up in none'}"
    return _Comparison(len(sessions), WITHOUT_RULE, "session", not missed, counts, tuple(calls))


def _stray_episodes(store: Store, applied: Reflection, at: float) -> _Comparison:
    """Of any episode, since the next most alike may take the place of the one that was muted."""
    traces, episodes = Traces(store), OffTopicEpisodes(store)
    before, after = (
        [
            each
            for each in traces.between(applied.project_id, *span)
            if each.action and each.is_for_prompt
        ]
        for span in ((0.0, at), (at, float("inf")))
    )
    before = before[-PROMPTS_COMPARED:]
    was = len(episodes.misled(before))
    needed = _enough(was, len(before), PROMPTS_COMPARED)
    misled = episodes.misled(after := after[:needed])
    counts = (
        f"{len(misled)} of the next {len(after)} prompts were sent an unrelated episode, "
        f"against {was} of {len(before)} before"
    )
    helped = not misled or _halved(was, len(before), len(misled), len(after))
    cites = tuple(each.id for each in misled[-MOST_CITED:])
    return _Comparison(len(after), needed, "prompt", helped, counts, cites)
