import pytest

from mind_tui.language.session_titles import LONGEST, headline
from mind_tui.store import timeline
from tests.clients.transcripts import log_line, write


@pytest.fixture
def history(cli, folder, tmp_path):
    def line(day, number, role, text, session, **fields):
        when = f"2026-03-{day:02}T12:00:{number:02}Z"
        return log_line(number, role, text, session, time=when, cwd=str(folder), **fields)

    lines = [
        line(2, 1, "human", "push", "monday", branch="main"),
        line(2, 2, "human", "Can you round the invoice totals to cents?", "monday", branch="vat"),
        line(2, 3, "tool", "FAIL", "monday", command="pytest", exit_code=1),
        line(2, 4, "human", "Why is that?", "monday"),
        line(
            4, 5, "human", "Explain how [bold]refund webhooks get retried.", "later", branch="main"
        ),
    ]
    assert cli("import", write(tmp_path / "log.jsonl", lines)).code == 0


def test_sessions_come_newest_first_with_what_they_were_about(cli, history):
    later, monday = cli("recent", "--json").json
    assert (later["session"], later["outcome"]) == ("later", None)
    assert monday == {
        "session": "monday",
        "client": "event-log",
        "project": "shop-api",
        "branch": "vat",
        "started_at": "2026-03-02T12:00:01+00:00",
        "ended_at": "2026-03-02T12:00:04+00:00",
        "summary": "round the invoice totals to cents?",
        "tasks": 3,
        "outcome": "observed failure",
    }
    assert "[bold]refund" in cli("recent").out


@pytest.mark.parametrize("page", [1, 500])
@pytest.mark.parametrize(
    ("options", "found"),
    [
        (["--limit", "1"], [("later", 1)]),
        (["--branch", "main"], [("later", 1), ("monday", 1)]),
        (["--branch", "vat"], [("monday", 1)]),
        (["--since", "2026-03-04"], [("later", 1)]),
        (["--until", "2026-03-03"], [("monday", 3)]),
        (["--since", "2026-04"], []),
    ],
)
def test_filters_choose_sessions_and_their_tasks(cli, history, monkeypatch, page, options, found):
    monkeypatch.setattr(timeline, "_PAGE", page)
    assert [(s["session"], s["tasks"]) for s in cli("recent", *options, "--json").json] == found


def test_other_projects_are_mentioned_and_not_shown(cli, history, tmp_path):
    (other := tmp_path / "other").mkdir()
    ran = cli("recent", "--project", other, "--json")
    assert (ran.json, ran.err) == ([], "Other projects have sessions: add --all.\n")
    assert len(cli("recent", "--project", other, "--all", "--json").json) == 2


@pytest.mark.parametrize("date", ["2026-02-30", "soon", "", "999999y"])
def test_a_bad_date_is_named(cli, date):
    ran = cli("recent", "--since", date)
    assert ran.code and f"`--since` takes a date, and {date!r} is none" in ran.err


@pytest.mark.parametrize(
    ("requests", "files", "line"),
    [
        (["/team:review-all-open-prs", "Move price\nrules to Go"], [], "Move price rules to Go"),
        (["yes", "fix lint"], ["src/a.py", "b.py"], "fix lint (changed a.py, b.py)"),
        ([""], ["a.py"], "Changed a.py"),
    ],
)
def test_a_summary_passes_over_what_any_session_could_say(requests, files, line):
    assert headline(requests, files) == line


def test_a_summary_is_bounded():
    assert len(headline(["长" * 900], [])) == LONGEST
