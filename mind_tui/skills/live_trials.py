"""Starting, stopping and finishing a trial on real sessions."""

from dataclasses import dataclass
from pathlib import Path

from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.service import Beliefs
from mind_tui.beliefs.writer import describe
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Actor, Item, Status
from mind_tui.domain.live_trials import TURNS, Design, LiveTrial
from mind_tui.domain.review import Seen
from mind_tui.domain.skills import SkillContent
from mind_tui.errors import MindError, Refused
from mind_tui.skills import news
from mind_tui.skills.content import content_hash, from_body, is_manual
from mind_tui.skills.evidence import add_result
from mind_tui.skills.folder import copies_under
from mind_tui.skills.live_results import live_result, power
from mind_tui.skills.risks import risks
from mind_tui.store.database import Store
from mind_tui.store.journal import Journal
from mind_tui.store.live_trials import LiveTrialRows
from mind_tui.store.projects import Projects
from mind_tui.store.skills import TrialRows

FEWEST_SESSIONS, MOST_SESSIONS = 10, 200
GAINS = ((0.3, 0.9), (0.4, 0.7))
"""A great gain and a good one, as the share of sessions that go well without and with a skill."""


@dataclass(frozen=True, slots=True)
class LivePlan:
    item: Item
    design: Design
    cautions: tuple[str, ...]

    @property
    def powers(self) -> list[tuple[float, float, float]]:
        return [(*gain, min(0.99, power(self.design, *gain))) for gain in GAINS]

    @property
    def outline(self) -> list[str]:
        (low, high, great), (lower, higher, good) = self.powers
        where = f"in {self.item.project_name}" if self.item.project_id else "in any project"
        return [
            f"Each of the next {self.design.sessions} sessions {where} that match its trigger "
            "gets a coin toss: it is offered the skill, labelled as on trial, or nothing.",
            f"Measure: over {TURNS} turns, a point each if the work ends on a pass, if no step "
            "fails, and if you make no correction. Doing less, or claiming success, earns nothing.",
            f"Verdict: after the last session, by an exact test at {self.design.alpha:g} each way. "
            "Stopping early gives none, and no verdict activates it.",
            f"Power: if it lifts the sessions that go well from {low:.0%} to {high:.0%}, the trial "
            f"finds that {great:.0%} of the time; from {lower:.0%} to {higher:.0%}, {good:.0%}. "
            "If work often ends unchecked, far less.",
        ]


class LiveTrials:
    def __init__(self, store: Store) -> None:
        self._store, self._beliefs, self._rows = store, Beliefs(store), LiveTrialRows(store)

    def running(self, item: Item) -> LiveTrial | None:
        return next((each for each in self._rows.of_skill(item.number) if each.is_running), None)

    def plan(self, item: Item, sessions: int | None = None) -> LivePlan:
        design = Design() if sessions is None else Design(sessions)
        if not FEWEST_SESSIONS <= design.sessions <= MOST_SESSIONS:
            raise MindError(
                f"A trial takes from {FEWEST_SESSIONS} to {MOST_SESSIONS} sessions, "
                f"not {design.sessions:,}."
            )
        self.require_startable(item)
        return LivePlan(item, design, self._cautions(item))

    def require_startable(self, item: Item) -> None:
        if item.status is not Status.CANDIDATE:
            standing = "active" if item.status is Status.ACCEPTED else item.status
            raise Refused(f"{item.id} is {standing}. Only a candidate is tried on real sessions.")
        if is_manual(item.body):
            raise Refused(f"{item.id}'s frontmatter says that only a person may call it.")
        if trial := self.running(item):
            raise Refused(f"{item.id} is already on trial, in {trial.id}.")

    def start(self, plan: LivePlan, actor: Actor, now: float | None = None) -> LiveTrial:
        """Of the revision that the plan was made for."""
        from mind_tui.triggers.reading import occasions_in  # its patterns are slow to compile

        require_person(actor, "start a trial")
        with Journal(self._store).entry(actor, "start trial", now=now) as entry:
            item = self._beliefs.get(Seen.of(plan.item))
            self.require_startable(item)
            entry.summary = describe("start the trial of", item.id, item.text)
            content = from_body(item.body)
            on_tools = bool(occasions_in(content.trigger))
            self._rows.stop(entry, [item.number])  # a restored one, which cannot run
            self._rows.begin(entry, item, content_hash(content), plan.design, on_tools)
            return self._rows.of_skill(item.number)[-1]

    def stop(self, item: Item, actor: Actor) -> LiveTrial:
        require_person(actor, "stop a trial")
        with Journal(self._store).entry(actor, "stop trial") as entry:
            if self.running(item) is None:
                raise Refused(f"{item.id} is not on trial in real sessions.")
            entry.summary = describe("stop the trial of", item.id, item.text)
            self._rows.stop(entry, [item.number])
            return self._rows.of_skill(item.number)[-1]

    def complete(self) -> list[LiveTrial]:
        """Those whose every session has been judged, and that wait for their verdict."""
        return [each for each in self._rows.running() if each.judged >= each.design.sessions]

    def finish(self, now: float) -> int:
        with self._store.writing():
            for trial in (complete := self.complete()):
                TrialRows(self._store).finish(trial.number, now)
                item, result = self._beliefs.get(Prefix.SKILL.of(trial.skill)), live_result(trial)
                add_result(self._beliefs, item, trial.id, result)
                said = f"The trial of {item.id} has finished, {result.summary}."
                news.add(self._store, f"{said} See `mind skill show {item.id}`.")
        return len(complete)

    def ticketed(self, item: Item, ticket: str) -> SkillContent:
        """What a session that was offered the skill may read of it."""
        trial = self.running(item)
        if not (ticket and trial and any(each.ticket == ticket for each in trial.enrolments)):
            raise Refused(f"{item.id} is not on trial with that ticket. Carry on without it.")
        return from_body(item.body)

    def _cautions(self, item: Item) -> tuple[str, ...]:
        content = from_body(item.body)
        found = [f"Clients will be told this in your real work, {risk}" for risk in risks(content)]
        roots = [Path.home()]
        if item.project_id is not None:
            roots.append(Path(Projects(self._store).get(item.project_id).root))
        found += [
            f"{folder} holds this skill too: a client that reads it there has it in both arms."
            for root in dict.fromkeys(roots)
            for folder in copies_under(root, {content.name})
        ]
        digest = content_hash(content)
        if earlier := [t.id for t in self._rows.of_skill(item.number) if t.content_hash == digest]:
            found.append(
                f"It was on trial before ({', '.join(earlier)}). Each trial is one more chance "
                "for a useless skill to look helpful."
            )
        return tuple(found)
