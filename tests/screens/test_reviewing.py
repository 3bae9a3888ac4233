import json
import threading
import time

import pytest

from mind_tui.domain.items import HUMAN, Actor, Flag, Kind, Source
from mind_tui.domain.review import Proposal
from mind_tui.domain.review import Testimony as Said
from mind_tui.screens.app import summary
from mind_tui.store.journal import Journal
from mind_tui.transfer.importing.importer import import_paths
from tests.screens.driving import console

SIX = ("Proposed by", "Supports", "Contradicts", "Scope", "Replaces", "Revalidated")


async def test_six_answers_are_in_view_at_80_by_24_however_long_the_card(mind, guess, remember):
    id = guess("Redis causes the checkout race condition " + "under heavy load " * 40)
    mind.beliefs.proposals.add_evidence(
        id, Said(Source.PROGRAM, "1 failed\n" * 50, False), Actor("mind")
    )
    async with console(mind) as ui:
        answers = {label: next(line for line in ui.lines if label in line) for label in SIX}
        assert "codex" in answers["Proposed by"]
        assert "1 self-report" in answers["Supports"]
        assert "1 program output" in answers["Contradicts"]
        assert "shop-api" in answers["Scope"]
        assert "nothing" in answers["Replaces"]
        assert "never" in answers["Revalidated"]
        assert "Advice" in ui.text


async def test_verdicts_typed_ahead_each_fall_on_their_own_card(mind, three, status):
    async with console(mind) as ui:
        await ui.press("a", "x", "z")
        assert status(*three) == ["accepted", "rejected", "candidate"]
        assert Flag.SNOOZED in mind.beliefs.get(three[2]).flags
        assert "Nothing needs you" in ui.text
    assert "cents" in mind.context("anything").text
    assert "English" not in mind.context("write commits in English").text


async def test_enter_and_space_never_give_a_verdict(mind, three, status):
    async with console(mind) as ui:
        await ui.press("space", "t", "enter", "space", "escape", "escape", "enter")
    assert status(*three) == ["candidate"] * 3
    assert mind.beliefs.get(three[1]).revision == 1


async def test_a_snoozed_card_waits_in_its_view_until_woken(mind, three):
    async with console(mind) as ui:
        await ui.press("s")
        assert 0 < mind.beliefs.get(three[0]).snoozed_until - time.time() <= 25 * 3600
        await ui.click("Snoozed 1")
        await ui.press("s")
        assert "Needs me 3" in ui.text


async def test_undo_survives_a_restart_and_returns_to_the_card(mind, three, status):
    async with console(mind) as ui:
        await ui.press("j", "x")
    async with console(mind) as ui:
        await ui.press("u")
        assert ui.screen.current_id() == three[1]
        assert status(three[1]) == ["candidate"]
        await ui.press("U")
        assert status(three[1]) == ["rejected"]


async def test_undo_says_when_an_agent_already_has_the_belief(mind, three):
    async with console(mind) as ui:
        await ui.press("a")
        mind.context("price an order")
        await ui.press("u")
        assert "cannot be recalled" in ui.status


async def test_say_so_needs_a_reason(mind, guess, status):
    id = guess()
    async with console(mind) as ui:
        await ui.press("a")
        assert status(id) == ["candidate"]
        assert "A accepts it anyway" in ui.status
        await ui.press("A", "enter", *"I saw it", "enter")
    assert status(id) == ["accepted"]
    assert mind.beliefs.history(id)[0].reason == "I saw it"


@pytest.mark.parametrize("noticed", [True, False])
async def test_a_verdict_on_a_card_that_changed_is_refused(mind, three, status, noticed):
    async with console(mind, timers=noticed) as ui:
        mind.beliefs.editing.edit(three[0], HUMAN, text="Store money as floats.")
        if noticed:
            await ui.until(lambda: "changed while it was open" in ui.status)
        await ui.press("a")
        assert status(three[0]) == ["candidate"]
        assert "changed" in ui.status
        assert "Store money as floats." in ui.text
        await ui.press("a")
        assert status(three[0]) == ["accepted"]


async def test_a_key_meant_for_a_card_that_left_does_not_hit_the_next(mind, three, status):
    async with console(mind) as ui:
        mind.beliefs.verdicts.reject(three[0], HUMAN)
        await ui.notice_other_writers()
        await ui.press("a")
        assert status(*three) == ["rejected", "candidate", "candidate"]


async def test_arrivals_are_counted_and_leave_the_cursor_alone(mind, three, propose):
    from mind_tui.store.items import Items

    async with console(mind) as ui:
        await ui.press("j")
        new = propose("Name branches after their ticket.")
        Items(mind.store).set_worth([(mind.beliefs.get(new).number, 999)])
        await ui.notice_other_writers()
        assert ui.screen.items.rows.at(0).id == new
        assert ui.screen.current_id() == three[1]
        assert "+1 new" in ui.text


async def test_no_more_cards_are_new_than_are_waiting(mind, three, propose):
    async with console(mind) as ui:
        new = propose("Name branches after their ticket.")
        await ui.notice_other_writers()
        assert "+1 new" in ui.text
        for id in (*three, new):
            mind.beliefs.verdicts.reject(id, HUMAN)
        await ui.notice_other_writers()
        assert "+1 new" not in ui.text


async def test_a_bulk_verdict_names_what_it_skipped_and_is_one_undo(mind, three, guess, status):
    doubtful = guess()
    async with console(mind) as ui:
        await ui.press("*", "a")
        assert "Accepted 3 of 4" in ui.status
        assert doubtful in ui.status
        await ui.press("u")
    assert status(*three, doubtful) == ["candidate"] * 4


async def test_a_range_and_a_group_are_marked_with_one_key(mind, three, propose, status):
    group = [
        propose(text, batch='my "rules".md') for text in ("Prefer small files.", "Log as JSON.")
    ]
    async with console(mind) as ui:
        ui.screen.reveal(group[0])
        await ui.press("b", "a", "g", "space", "G", "v", "x")
    assert status(*group, *three) == ["accepted"] * 2 + ["rejected"] * 3


@pytest.mark.parametrize(
    ("press", "is_global", "older"),
    [("S", False, "superseded"), ("B", False, "accepted"), ("O", True, "accepted")],
)
async def test_one_key_settles_a_conflict(mind, remember, propose, status, press, is_global, older):
    old = remember("Use tabs, not spaces.", **({"project_id": None} if is_global else {}))
    new = propose("Use spaces, not tabs.")
    async with console(mind) as ui:
        assert any("Conflict" in line and "Use tabs" in line for line in ui.lines)
        assert "conflict Use spaces" in ui.text
        assert any("Contradicts" in line and old in line for line in ui.lines)
        await ui.press(press)
    assert status(new, old) == ["accepted", older]
    card = mind.beliefs.card(new)
    assert not card.conflicts
    assert bool(card.overrides) == is_global


async def test_kind_scope_and_merge(mind, three, status):
    async with console(mind) as ui:
        await ui.press("t", "p", "c", "g")
        item = mind.beliefs.get(three[0])
        assert (item.kind, item.project_id) == (Kind.PREFERENCE, None)
        ui.screen.reveal(three[1])
        await ui.press("m", *"weekdays", "enter")
    assert status(three[1]) == ["superseded"]


async def test_evidence_is_added_by_hand_and_a_wrong_link_removed(mind, guess):
    id = guess()
    async with console(mind, size=(120, 36)) as ui:
        await ui.press("n", "a", *"it races with Redis off", "enter")
        assert [e.quote for e in mind.beliefs.card(id).contradicting] == ["it races with Redis off"]
        await ui.press("tab", "j", "-")
    card = mind.beliefs.card(id)
    assert (len(card.contradicting), len(card.supporting)) == (1, 0)


async def test_a_check_added_on_the_card_confirms_an_observation(mind, propose, folder, status):
    (folder / "Makefile").write_text("test:\n")
    id = propose("The project has a Makefile.", Kind.OBSERVATION)
    async with console(mind) as ui:
        await ui.press("C", "f", *"Makefile", "enter")
        assert "passed" in ui.status
        assert "Auto 1" in ui.text
    assert status(id) == ["accepted"]


async def test_a_bad_filter_term_keeps_the_results(mind, three):
    async with console(mind) as ui:
        await ui.press("/", *"money kind:z")
        assert "directive" in ui.status
        assert ui.screen.items.rows.length == 1
        await ui.press("escape")
        assert ui.screen.items.rows.length == 3


async def test_a_filter_that_matched_nothing_can_be_typed_on_into_one_that_does(mind, three):
    async with console(mind) as ui:
        for typed, found in (("kind:directive", 3), (three[0], 1), ("-mon", 2), ("moneyz", 0)):
            await ui.press("/", *typed)
            assert ui.screen.items.rows.length == found
            await ui.press("escape")


def write_session(path, folder):
    rows = [
        {"role": "human", "text": "Fix the login test. Never commit to main, always use a branch."},
        {"role": "tool", "text": "1 failed", "command": "pytest -x", "exit_code": 1},
    ]
    common = {"session": "one", "time": "2026-01-05T10:00:00Z", "cwd": str(folder)}
    path.write_text(
        "".join(json.dumps({"id": str(n), **common, **r}) + "\n" for n, r in enumerate(rows))
    )
    return path


async def test_enter_opens_the_episode_behind_the_card(mind, folder, tmp_path):
    import_paths(mind, [write_session(tmp_path / "log.jsonl", folder)])
    async with console(mind) as ui:
        await ui.press("enter")
        assert "Episode e1" in ui.text
        assert "$ pytest -x  exit 1" in ui.text


async def test_an_import_that_nobody_watched_ends_on_the_best_card(mind, monkeypatch):
    from mind_tui.transfer.importing import importer

    carry_on = threading.Event()

    def slow_import(own, progress):
        project_id = own.own_project().id
        own.beliefs.proposals.propose(
            Proposal("The API is slow.", project_id, Kind.HYPOTHESIS), HUMAN
        )
        progress(importer.ImportProgress(importer.READING, 1, 4))
        carry_on.wait(60)
        own.beliefs.proposals.propose(Proposal("Use pnpm.", project_id, Kind.DIRECTIVE), HUMAN)
        return importer.ImportReport(events=9)

    monkeypatch.setattr(importer, "discover", lambda: [importer.Found("Codex", (), 4)])
    monkeypatch.setattr(importer, "import_paths", slow_import)
    async with console(mind) as ui:
        ui.send("i")
        await ui.until(lambda: "The API is slow." in ui.text)
        carry_on.set()
        await ui.settle()
        assert "b2 · directive" in ui.text


async def test_an_empty_store_offers_the_sessions_it_found(mind, folder, tmp_path):
    transcripts = tmp_path / "user/.claude/projects/shop"
    transcripts.mkdir(parents=True)
    message = {"role": "user", "content": "Never commit to main, always use a branch."}
    record = {"type": "user", "uuid": "1", "sessionId": "s", "cwd": str(folder), "message": message}
    (transcripts / "s.jsonl").write_text(
        json.dumps({**record, "timestamp": "2026-01-05T10:00:00Z"}) + "\n"
    )
    async with console(mind) as ui:
        assert any("Claude Code" in line and "1 session" in line for line in ui.lines)
        await ui.press("i")
        assert "Imported 1 event" in ui.status
        assert "Never commit to main" in ui.text


async def test_an_empty_store_offers_the_projects_instruction_files(mind, folder):
    (folder / "AGENTS.md").write_text("- Always name your columns.\n")
    async with console(mind) as ui:
        assert "Import your instruction files" in ui.text
        assert any("This project" in line and "AGENTS.md" in line for line in ui.lines)
        await ui.press("i")
        assert "Imported 1 file; 1 new candidate" in ui.status
        assert "Always name your columns." in ui.text


async def test_a_scope_that_matches_no_file_is_saved_with_a_warning(mind, folder):
    (folder / "a.ts").touch()
    mind.beliefs.proposals.propose(
        Proposal("Avoid enums.", mind.own_project().id, Kind.DIRECTIVE), HUMAN
    )
    async with console(mind) as ui:
        await ui.press("c", "f", *"*.{ts,tsx},scr", "enter")
        assert mind.beliefs.get("b1").paths == ("*.{ts,tsx}", "scr")
        assert "No file in shop-api matches scr." in ui.status


async def test_the_first_cards_can_be_reviewed_while_the_import_goes_on(mind, monkeypatch):
    from mind_tui.transfer.importing import importer

    carry_on = threading.Event()

    def slow_import(own, progress):
        proposal = Proposal("Use pnpm.", own.own_project().id, Kind.DIRECTIVE)
        own.beliefs.proposals.propose(proposal, HUMAN)
        progress(importer.ImportProgress(importer.READING, 1, 4))
        carry_on.wait(60)
        return importer.ImportReport(events=9)

    monkeypatch.setattr(importer, "discover", lambda: [importer.Found("Codex", (), 4)])
    monkeypatch.setattr(importer, "import_paths", slow_import)
    async with console(mind) as ui:
        ui.send("i")
        await ui.until(lambda: "importing 25%" in ui.text)
        assert "Use pnpm." in ui.text
        ui.send("a")
        await ui.until(lambda: "Accepted b1" in ui.text)
        carry_on.set()
        await ui.settle()
        assert "Imported 9 events" in ui.status
        assert "importing" not in ui.text


async def test_an_empty_store_offers_the_demo(mind):
    async with console(mind) as ui:
        await ui.press("d")
        assert ui.controller.wants_demo


async def test_leaving_tells_what_was_decided_and_what_is_left(mind, three):
    start = Journal(mind.store).latest()
    async with console(mind) as ui:
        for key in "axuq":
            await ui.press(key)
    told = summary(mind, start)
    assert three[0] in told
    assert three[1] not in told
    assert "2 cards left" in told
