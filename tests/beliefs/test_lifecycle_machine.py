"""Any run of actions keeps the rules, and undo and redo walk it exactly."""

from contextlib import suppress
from tempfile import TemporaryDirectory

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from mind_tui import Mind
from mind_tui.domain.items import BELIEF_KINDS, HUMAN, Actor, Kind, Source, Status
from mind_tui.domain.review import Proposal, Resolution, Scope
from mind_tui.domain.review import Testimony as Said
from mind_tui.errors import Refused

TEXTS = st.sampled_from(
    ["Always use pnpm", "Never use pnpm", "Use yarn", "Serve on port 3000", "Serve on port 8080"]
)
KINDS = st.sampled_from(BELIEF_KINDS)
PICK = st.integers(0, 20)
has_items = precondition(lambda self: self.items())


class Lifecycle(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.mind = Mind.open(f"{self.folder.name}/home", project=f"{self.folder.name}/shop")
        self.beliefs, self.project = self.mind.beliefs, self.mind.own_project()
        self.done, self.undone = [], []

    def teardown(self):
        self.mind.close()
        self.folder.cleanup()

    def items(self):
        return sorted(self.beliefs.find("", self.project), key=lambda item: item.number)

    def pick(self, index):
        items = self.items()
        return items[index % len(items)].id

    def state(self):
        cards = [self.beliefs.card(item.id) for item in self.items()]
        return {
            card.item.id: (
                (card.item.status, card.item.text, card.item.kind, card.item.project_id),
                (card.item.flags, card.item.supports, card.item.contradictions),
                [
                    [one.id for one in tied]
                    for tied in (card.conflicts, card.supersedes, card.overrides)
                ],
            )
            for card in cards
        }

    def act(self, action):
        before, entries = self.state(), self.beliefs.journal(1)
        with suppress(Refused):
            action()
        if self.beliefs.journal(1) == entries:
            assert self.state() == before
        else:
            self.done.append(before)
            self.undone.clear()

    def assert_back_at(self, expected):
        now = self.state()
        assert {key: now[key] for key in expected} == expected
        assert all(now[key][0][0] is Status.RETIRED for key in now.keys() - expected.keys())

    @rule(text=TEXTS, kind=KINDS, everywhere=st.booleans(), verdict=st.booleans())
    def add(self, text, kind, everywhere, verdict):
        proposal = Proposal(text, None if everywhere else self.project.id, kind)
        if verdict:
            self.act(lambda: self.beliefs.verdicts.remember(proposal, HUMAN))
        else:
            self.act(lambda: self.beliefs.proposals.propose(proposal, HUMAN, by_hand=True))

    @has_items
    @rule(at=PICK, reason=st.sampled_from(["", "sure"]), how=st.sampled_from([None, *Resolution]))
    def accept(self, at, reason, how):
        item = self.beliefs.get(self.pick(at))
        self.act(lambda: self.beliefs.verdicts.accept(item.id, HUMAN, reason, how))
        if item.kind is Kind.HYPOTHESIS and not reason:
            assert self.beliefs.get(item.id).status is item.status

    @has_items
    @rule(
        at=PICK,
        verb=st.sampled_from(["reject", "retire", "restore", "snooze", "pin", "revalidate"]),
    )
    def decide(self, at, verb):
        part = self.beliefs.editing if verb == "pin" else self.beliefs.verdicts
        self.act(lambda: getattr(part, verb)(self.pick(at), HUMAN))

    @has_items
    @rule(at=PICK, other=PICK, verb=st.sampled_from(["merge", "supersede"]))
    def tie(self, at, other, verb):
        self.act(
            lambda: getattr(self.beliefs.verdicts, verb)(self.pick(at), self.pick(other), HUMAN)
        )

    @has_items
    @rule(at=PICK, text=TEXTS, kind=KINDS, everywhere=st.booleans())
    def edit(self, at, text, kind, everywhere):
        scope = Scope(None if everywhere else self.project.id)
        self.act(
            lambda: self.beliefs.editing.edit(
                self.pick(at), HUMAN, text=text, kind=kind, scope=scope
            )
        )

    @has_items
    @rule(at=PICK, supports=st.booleans())
    def testify(self, at, supports):
        said = Said(Source.HUMAN, "seen it", supports)
        self.act(
            lambda: self.beliefs.proposals.add_evidence(self.pick(at), said, HUMAN, by_hand=True)
        )

    @has_items
    @rule(at=PICK, verb=st.sampled_from(["accept", "reject", "retire", "restore"]))
    def a_client_tries(self, at, verb):
        before = self.state()
        with suppress(Refused):
            getattr(self.beliefs.verdicts, verb)(self.pick(at), Actor("codex"))
        assert self.state() == before

    @precondition(lambda self: self.done)
    @rule()
    def undo(self):
        self.undone.append(self.state())
        self.beliefs.verdicts.undo(HUMAN)
        self.assert_back_at(self.done.pop())

    @precondition(lambda self: self.undone)
    @rule()
    def redo(self):
        self.done.append(self.state())
        self.beliefs.verdicts.redo(HUMAN)
        self.assert_back_at(self.undone.pop())

    @invariant()
    def context_holds_only_what_is_accepted(self):
        text = self.mind.context("install with pnpm or yarn, then serve on a port").text
        for item in self.items():
            assert item.status is Status.ACCEPTED or f"[{item.id} " not in text
            assert item.revision == len(self.beliefs.revisions(item.id))


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(max_examples=25, stateful_step_count=25)
