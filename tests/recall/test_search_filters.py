import json
import time
from datetime import datetime

import pytest

from mind_tui.beliefs.filter_grammar import parse, split_search, unparse
from mind_tui.daemon import recall
from mind_tui.domain.items import HUMAN
from mind_tui.language.snippets import passage
from mind_tui.language.time.dates import period
from mind_tui.language.tokens import query_terms
from mind_tui.transfer.importing.importer import import_paths
from tests.clients.transcripts import log_line, write
from tests.screens.driving import console

FILLER = "There are several things to weigh here before anything else. " * 12
QUESTION = "what did we decide about invoice rounding?"


@pytest.fixture
def history(mind, folder, tmp_path):
    """One weak match on 2 March, below 400 better ones on the 9th."""
    lines = []

    def add(day, session, branch, role, text, **more):
        when = datetime(2026, 3, day, 12, *divmod(len(lines), 60)).astimezone().isoformat()
        place = {"time": when, "cwd": str(folder), "branch": branch}
        lines.append(log_line(len(lines), role, text, session, **place, **more))

    add(2, "s1", "vat", "human", f"{FILLER}Invoice rounding is half to even. {FILLER}The cache.")
    add(2, "s1", "vat", "agent", "Understood.")
    for number in range(400):
        add(9, "s10", "main", "human", f"cache {number}")
    for number in range(300):
        add(9, "s10", "main", "tool", f"invoice rounding {number}", command="ls", exit_code=0)
    import_paths(mind, [write(tmp_path / "log.jsonl", lines)])


@pytest.mark.parametrize(
    "narrowing",
    [
        ["--until", "2026-03-02"],
        ["--on", "2026-03-02"],
        ["--session", "s1"],
        ["--branch", "vat"],
        ["on:2026-03-02"],
        ["since:2026-03", "until:2026-03-08"],
        ["session:s", "branch:vat"],
        ["--", "-branch:main"],
    ],
)
def test_a_filter_finds_what_ranks_far_down(cli, history, narrowing):
    assert "s1" not in {hit["session"] for hit in cli("search", "cache", "--json").json}
    [hit] = cli("search", "--json", "cache", *narrowing).json
    assert (hit["session"], hit["branch"], hit["source"]) == ("s1", "vat", "m0")
    assert [hit["id"] for hit in cli("search", "--json", *narrowing).json] == ["e1"]


def test_a_filter_alone_lists_the_newest_and_keeps_to_the_project(cli, history, tmp_path):
    hits = cli("search", "--since", "2026-03-09", "--limit", 2, "--json").json
    assert [hit["text"] for hit in hits] == ["cache 399", "cache 398"]
    elsewhere = cli("search", "branch:vat", "--project", tmp_path / "user", "--json")
    assert elsewhere.json == [] and "--all" in elsewhere.err


def test_the_daemon_applies_the_filter(mind, history, folder):
    question = ["search", str(folder), "cache", 5, [], False, ["branch", "vat", False]]
    hits = json.loads(recall.answer(mind, json.dumps(question).encode()))["hits"]
    assert [hit["source"] for hit in hits] == ["m0"]


def test_beliefs_are_filtered_by_where_they_were_heard(cli, folder, tmp_path):
    said = log_line(1, "human", "Always use pnpm, never npm.", cwd=str(folder), branch="vat")
    cli("import", write(tmp_path / "log.jsonl", [said]))
    assert len(cli("list", "branch:vat since:2026-03", "--json").json) == 1
    assert cli("list", "branch:main", "--json").json == []
    [hit] = cli("search", "pnpm", "--branch", "vat", "--type", "belief", "--json").json
    assert hit["type"] == "belief"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["x", "since:2026-13-01"], "`since:` takes a date, and '2026-13-01' is none"),
        (["x", "--on", "12h"], "`--on` takes a day or a month"),
        (["--", "-on:today"], "cannot be negated"),
        (["x", "--branch", ""], "`--branch` needs a value"),
        ([], "Give words"),
    ],
)
def test_a_bad_filter_is_explained(cli, arguments, complaint):
    ran = cli("search", *arguments)
    assert ran.code and complaint in ran.err


@pytest.mark.parametrize("query", ["session: expired", "session::new", '"on:click"', "is:x -v"])
def test_other_colons_are_text(query):
    assert split_search(query) == (query, ())


def test_a_filter_survives_being_written_out():
    terms = parse('on:yesterday -session:"a b" branch:Fix/1')
    assert parse(unparse(terms)) == terms


def test_days_are_local_even_when_the_clocks_change(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        start, end = period("yesterday", "on:", datetime(2026, 3, 30, 0, 30).timestamp())
        began = datetime.fromtimestamp(start)
    time.tzset()
    assert (began, end - start) == (datetime(2026, 3, 29), 23 * 3600)


def test_a_question_shows_its_answer_through_a_flood_of_output(cli, history, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli("search", QUESTION).out.splitlines()
    assert len(lines) <= 20
    [at] = [at for at, line in enumerate(lines) if "…Invoice rounding is half to even." in line]
    assert at <= 4 and lines[at + 1].startswith("2026-03-02")


def test_what_no_longer_stands_comes_last_and_can_be_found(world):
    for number in range(12):
        world.work(f"Please look into why worker {number} loses its connection to redis at night")
        world.mind.beliefs.verdicts.reject(world.propose(f"Redis breaks shard {number}").id, HUMAN)
    assert [hit.is_past for hit in world.search("redis")] == [False] * 9 + [True]
    assert world.search("shard")[0].standing == "rejected hypothesis"


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        (f"{FILLER}We **migrated** `src/cart.py`.", "migrating cart", ["migrated", "src/cart.py"]),
        ("很长的说明" * 50 + "配置在根目录", "配置", ["配置"]),
        ("a\x1b[2J " * 50 + "autenticação", "autenticacao", ["autenticação"]),
    ],
)
def test_a_passage_holds_what_matched(text, query, marked):
    shown = passage(text, query_terms(query), 40)
    assert len(shown.text) <= 40
    assert [shown.text[start:end] for start, end in shown.marks] == marked


async def test_memory_answers_a_question_on_its_first_screen(mind, history, world):
    for number in range(10):
        mind.beliefs.verdicts.reject(
            world.propose(f"Invoice rounding breaks shard {number}").id, HUMAN
        )
    async with console(mind, size=(80, 24)) as ui:
        await ui.press("4", "/", *QUESTION)
        assert " e1 " in ui.text
        [row] = [line for line in ui.lines if " e1 " in line and "episode" not in line]
        assert "Invoice rounding is half to even" in row and "2026-03-02" in row
        await ui.press("ctrl+u", *"rounding", "enter")
        rows = [ui.screen.items.rows.at(at) for at in range(ui.screen.items.rows.length)]
        assert [getattr(row, "status", "") for row in rows] == [""] * 2 + ["rejected"] * 10


async def test_memory_filters_episodes_with_and_without_words(mind, history):
    async with console(mind) as ui:
        await ui.press("4", "/", *"branch:vat")
        assert (ui.screen.current_id(), ui.screen.items.rows.length) == ("e1", 1)
        await ui.press(*" cache")
        assert (ui.screen.current_id(), ui.screen.items.rows.length) == ("e1", 1)
        assert "The cache." in ui.text
        await ui.press(*" since:soon")
        assert "takes a date" in ui.text
