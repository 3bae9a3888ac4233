"""A card that rests on many sessions, in the console and on the command line."""

import itertools
import time

import pytest

from mind_tui.domain.durations import DAY
from mind_tui.domain.items import HUMAN, MIND, Kind, Source, Status
from mind_tui.domain.review import Proposal, Scope
from mind_tui.domain.review import Testimony as Said
from mind_tui.domain.work import Event, Role
from mind_tui.store.events import Events, select_events
from mind_tui.store.learned_cards import LearnedCards
from mind_tui.store.models.work import EventRow
from mind_tui.store.reflections import Reflections
from tests.screens.driving import console

WIDE, NARROW = (120, 36), (80, 24)
RULE = "Add tests for every change."
ASKED = ("cover it with tests", "Cover it  with tests?", "write a [b]regression[/] test")
TIDIED = ("Cover it with tests.", "Write a [b]regression[/] test.")
LONG_AGO = 1_735_732_800.0  # 1 January 2025


@pytest.fixture
def said(mind, folder):
    """said("quote"): evidence from a session of its own, a month after the one before."""
    numbers = itertools.count()

    def record(quote, cwd=folder, source=Source.HUMAN, padding=""):
        n = next(numbers)
        turns = (
            (Role.AGENT, f"{padding}Feature {n} is done."),
            (Role.HUMAN, f"{padding}nice, but {quote} first {padding}"),
            (Role.TOOL, "ok"),
            (Role.AGENT, f"Writing test {n}. {padding}"),
        )
        mind.capture.record(
            Event("codex", f"s{n}", f"v{at}", LONG_AGO + 31 * n * DAY + at, role, text, str(cwd))
            for at, (role, text) in enumerate(turns)
        )
        role = "human" if source is Source.HUMAN else "tool"
        event = Events(mind.store).load(select_events(EventRow.role == role).order_by(EventRow.id))[
            -1
        ]
        start = max(0, event.text.find(quote))
        return Said(source, quote, event=event.number, span=(start, start + len(quote)))

    return record


@pytest.fixture
def raise_card(mind, project):
    def make(evidence, text=RULE, kind=Kind.DIRECTIVE, actor=HUMAN, **fields):
        proposal = Proposal(text, project.id, kind, evidence=tuple(evidence), **fields)
        item = mind.beliefs.proposals.propose(proposal, actor, now=LONG_AGO).item
        LearnedCards(mind.store).add(item.number, time.time())
        return item.id

    return make


@pytest.fixture
def habit(said, raise_card):
    return raise_card(map(said, ASKED), worded_by="mind")


@pytest.mark.parametrize("size", [WIDE, NARROW])
async def test_many_quotes_leave_the_six_answers_in_view(mind, said, raise_card, size):
    raise_card([said(f"add test number {n}") for n in range(24)], worded_by="mind")
    async with console(mind, size) as ui:
        for shown in ("You asked for this in 24", "you ×24", "worded by", "evalidated"):
            assert shown in ui.text

        drawn = [getattr(each, "content", each).plain for each in ui.screen.card.pane.lines]
        assert sum(each.startswith("+ ") and "add test number" in each for each in drawn) == 24


def test_each_source_of_a_recurrence_has_its_own_words(cli, said, raise_card, habit):
    outputs = [said("no such file", source=Source.PROGRAM) for _ in range(2)]
    pitfall = raise_card(outputs, "`cmd/x` does not exist.", Kind.OBSERVATION, MIND)
    fact = raise_card([said("it is slow"), said("so slow")], "CI is slow.", Kind.HYPOTHESIS)
    once = raise_card([said("use tabs")], "Use tabs.")
    assert "You asked for this in 3 sessions, 2025-01-0" in cli("show", habit).out
    assert "Seen in program output in 2 sessions" in cli("show", pitfall).out
    assert "You said this in 2 sessions" in cli("show", fact).out
    assert cli("show", once, "--json").json["recurrence"] is None
    shown = cli("show", habit, "--json").json
    assert (shown["worded_by"], shown["recurrence"]["last"][:10]) == ("mind", "2025-03-04")


async def test_the_exchange_follows_the_wording_and_nothing_is_stored(mind, habit):
    async with console(mind, WIDE) as ui:
        assert "Feature 0 is done." in ui.text
        assert "nice, but «cover it with tests» first" in ui.text
        await ui.press("w", "w")
        for shown in ("wording 3 of 3", "«write a [b]regression[/] test»", "Writing test 2."):
            assert shown in ui.text
        assert "worded by" not in ui.text
        await ui.press("W")
        assert "wording 2 of 3" in ui.text
        await ui.press("w", "w")
        assert "worded by" in ui.text
    assert mind.beliefs.get(habit).revision == 1


async def test_accepting_takes_the_wording_shown_and_is_one_undo(mind, habit):
    async with console(mind) as ui:
        await ui.press("W", "a")
        item = mind.beliefs.get(habit)
        assert (item.status, item.text, item.worded_by) == (Status.ACCEPTED, TIDIED[1], "")
        await ui.press("u")
    item = mind.beliefs.get(habit)
    assert (item.status, item.text, item.worded_by) == (Status.CANDIDATE, RULE, "mind")


async def test_a_new_wording_still_supersedes_the_conflict_that_was_shown(mind, habit, remember):
    old = remember("Ship without looking back.")
    mind.beliefs.upkeep.flag_conflict(habit, old)
    async with console(mind) as ui:
        await ui.press("w", "S")
    assert mind.beliefs.get(old).status is Status.SUPERSEDED
    assert mind.beliefs.get(habit).text == TIDIED[0]


async def test_editing_starts_from_the_wording_shown(mind, habit):
    async with console(mind) as ui:
        await ui.press("w", "e", "escape")
        assert not ui.controller.drafts
        await ui.press("e", *" too", "ctrl+s")
    assert mind.beliefs.get(habit).text == f"{TIDIED[0]} too"


@pytest.mark.parametrize("keys", [("j", "k"), ("*",)])
async def test_leaving_or_marking_the_card_drops_the_preview(mind, habit, propose, keys):
    propose("Deploy on weekdays only.")
    async with console(mind) as ui:
        await ui.press("w", *keys)
        assert "ording 2" not in ui.text
        await ui.press("a")
    item = mind.beliefs.get(habit)
    assert (item.status, item.text) == (Status.ACCEPTED, RULE)


async def test_the_key_is_offered_only_where_there_is_another_wording(mind, habit, propose):
    propose("Deploy on weekdays only.")
    async with console(mind) as ui:
        assert "w wording" in ui.lines[-1]
        await ui.press("j")
        assert "w wording" not in ui.lines[-1]
        await ui.press("w")
        assert "no other wording" in ui.status


def test_the_command_line_lists_wordings_and_accepts_one(cli, mind, habit):
    listed = cli("show", habit, "--json").json["wordings"]
    assert [each["text"] for each in listed] == [RULE, *TIDIED]
    assert f"3. {listed[2]['text']}" in cli("show", habit).out
    assert "has 3 wordings" in cli("accept", habit, "--wording", 4).err
    assert "one id" in cli("accept", habit, habit, "--wording", 2).err
    assert mind.beliefs.get(habit).status is Status.CANDIDATE
    assert cli("accept", habit, "--wording", 3, "--json").json["text"] == listed[2]["text"]
    assert "mind edit" in cli("accept", habit, "--wording", 2).err
    cli("undo")
    assert mind.beliefs.get(habit).text == RULE


async def test_an_exchange_is_bounded(cli, mind, said, raise_card):
    id = raise_card([said("add tests", padding="word\n心灵 " * 150)])
    exchange = cli("show", id, "--json").json["exchange"]
    assert max(map(len, exchange.values())) <= 300
    assert exchange["before"].endswith("Feature 0 is done.")
    async with console(mind, WIDE) as ui:
        for shown in ("is done.", "«add tests»", "Writing test 0.", "Evidence"):
            assert shown in ui.text


async def test_what_was_pruned_or_forgotten_is_left_out(cli, mind, habit):
    assert cli("prune", "--older-than", "1d", "--yes").code == 0
    exchange = cli("show", habit, "--json").json["exchange"]
    assert (exchange["before"], exchange["quote"], exchange["reply"]) == ("", ASKED[0], "")
    for piece in cli("show", habit, "--json").json["provenance"]["supporting"]:
        assert cli("forget", piece["episode"], "--yes").code == 0
    shown = cli("show", habit, "--json").json
    assert (shown["exchange"], len(shown["wordings"])) == (None, 1)
    assert shown["recurrence"]["sessions"] == 3
    async with console(mind, WIDE) as ui:
        assert RULE in ui.text
        assert "Exchange" not in ui.text


def test_a_client_sees_no_other_project_s_words(cli, mind, said, raise_card, tmp_path, monkeypatch):
    (secret := tmp_path / "secret").mkdir()
    id = raise_card([said("test the merger plan", secret), said("add a test")])
    mind.beliefs.editing.edit(id, HUMAN, scope=Scope(None))
    assert "Feature 0" in cli("show", id).out
    monkeypatch.setenv("CLAUDECODE", "1")
    for shown in (cli("show", id).out, cli("show", id, "--json").out):
        assert "Feature 1" in shown
        assert not any(words in shown for words in ("merger", "Feature 0", "2 sessions"))


async def test_imported_history_has_not_been_waiting(cli, mind, project, habit, said, raise_card):
    weak = raise_card([said("use tabs")], "Use tabs.", weak=True)
    mind.learner.upkeep.work()
    assert [item["id"] for item in cli("list", "is:weak", "--json").json] == [weak]
    assert cli("list", "is:candidate age:>1d", "--json").json == []
    (listed,) = cli("list", "is:candidate age:<1h", "--json").json
    assert listed["created_at"][:10] == "2025-01-01" < listed["raised_at"]
    assert Reflections(mind.store).waiting(project.id, time.time()) == {}
    async with console(mind) as ui:
        assert " now" in next(line for line in ui.lines if line.startswith(f"│> {habit}"))
    mind.beliefs.verdicts.accept(habit, HUMAN)
    assert [item["id"] for item in cli("list", "age:>30d", "--json").json] == [habit]
