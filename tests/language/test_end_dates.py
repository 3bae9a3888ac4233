import time
from datetime import datetime

import pytest

from mind_tui.errors import MindError
from mind_tui.language.time.dates import last_day
from mind_tui.language.time.end_dates import timing, typed_end

TUESDAY = datetime(2026, 10, 27, 8, 33)


@pytest.mark.parametrize(
    ("text", "until"),
    [
        ("Do not merge any PR before next Monday.", "2026-11-01"),
        ("Don't deploy tonight", "2026-10-28 06:00"),
        ("Never push to main this week.", "2026-11-01"),
        ("Use the staging database until Friday.", "2026-10-30"),
        ("Never push until Friday", "2026-10-30"),
        ("No deploys until 5pm on Friday", "2026-10-30"),
        ("No deploys until 5pm", "2026-10-27 17:00"),
        ("For the next two days, always ask before pushing.", "2026-10-29"),
        ("Skip the slow tests for the next 3 hours", "2026-10-27 11:33"),
        ("Keep the flag on for two more weeks", "2026-11-10"),
        ("Hold releases for the next week", "2026-11-03"),
        ("Don't touch the schema, we release tomorrow", "2026-10-28"),
        ("Don't deploy before tomorrow's demo", "2026-10-27"),
        ("The API is frozen until March 3.", "2027-03-03"),
        ("Freeze until Friday, 6 November 2026", "2026-11-06"),
        ("Keep the shim until 2027-01-15.", "2027-01-15"),
        ("Code freeze until Oct 20", "2026-10-20"),
        ("Don't upgrade React until next month", "2026-11-01"),
        ("Don't upgrade React until January", "2027-01-01"),
        ("Pin node through next week", "2026-11-08"),
        ("Finish the migration by the end of the month", "2026-10-31"),
        ("Use the mirror for the rest of the week", "2026-11-01"),
        ("Don't run migrations today", "2026-10-27"),
        ("Staging is down today", "2026-10-27"),
        ("Ana is on leave next week, so ask Bo", "2026-11-08"),
        ("Don't merge for the next 48h", "2026-10-29 08:33"),
        ("Don't merge until Tue", "2026-11-03"),
        ("Don't merge until 11/15", "2026-11-15"),
        ("Don't merge until 3/11", "2026-11-03"),
        ("Freeze main until end of Q4", "2026-12-31"),
        ("Don't change the dashboard filters this week", "2026-11-01"),
        ("When you deploy tonight, use the blue cluster", "2026-10-28 06:00"),
        ("Não faça deploy até sexta-feira", "2026-10-30"),
        ("No hagas merge hasta el viernes", "2026-10-30"),
        ("Bis Freitag nicht deployen", "2026-10-30"),
        ("Не деплой до пятницы", "2026-10-30"),
        ("下周一之前不要合并", "2026-11-01"),
        ("金曜日までデプロイしないで", "2026-10-30"),
    ],
)
def test_words_that_give_an_end(text, until):
    assert last_day(timing(text, TUESDAY.timestamp()).end) == until


@pytest.mark.parametrize(
    "text",
    [
        "Finish the importer by end of sprint",
        "We moved to pnpm today, so use pnpm",
        "Starting tomorrow, use the new registry",
        "From next week on all PRs need two reviews",
        "Use v2 because v1 shuts down next month",
        "The outage yesterday came from Redis",
        "We only support Postgres today",
        "The demo is on Friday",
        "If CI is down, try again tomorrow",
        "Sessions stay valid until midnight",
        "Do not merge for two weeks",
    ],
)
def test_words_that_give_only_their_day(text):
    assert timing(text, TUESDAY.timestamp()).end is None


@pytest.mark.parametrize(
    "text",
    [
        "Never deploy on Fridays",
        "Never deploy on Friday",
        "Always use today's date in file names",
        "Cache for two days",
        "Always submit timesheets by Friday",
        "No deploys before 10am",
        "Every Friday, write the plan for next week",
        "If a PR lands on a weekend, wait until Monday",
        "The dashboard shows orders for the next 7 days",
        "The picker defaults to tomorrow",
        "Ignore rows created before March 3",
        "Call `date.today()`, not datetime.today()",
        'Label the button "Tomorrow"',
        "You may retry until the lock is free",
        "Wait until May approves it",
        "Deploys are allowed Monday through Thursday",
        "Always use this year in the copyright header",
        "Retry for the next 5 minutes after a failure",
        "Freeze until February 30",
    ],
)
def test_lasting_rules_that_name_a_time(text):
    assert timing(text, TUESDAY.timestamp()) is None


def test_days_are_those_of_the_local_time_zone(monkeypatch):
    late_on_tuesday_in_utc = 1793143800
    ends = {}
    with monkeypatch.context() as patch:
        for zone in ("UTC0", "JST-9"):
            patch.setenv("TZ", zone)
            time.tzset()
            ends[zone] = last_day(timing("Don't deploy today", late_on_tuesday_in_utc).end)
    time.tzset()
    assert ends == {"UTC0": "2026-10-27", "JST-9": "2026-10-28"}


@pytest.mark.parametrize(
    ("typed", "until"),
    [
        ("2026-11-05", "2026-11-05"),
        ("2026-11", "2026-11-30"),
        ("2026-11-05 09:30", "2026-11-05 09:30"),
        ("today", "2026-10-27"),
        ("Friday", "2026-10-30"),
        ("March 3", "2027-03-03"),
        ("3d", "2026-10-30"),
        ("2w", "2026-11-10"),
        ("2h", "2026-10-27 10:33"),
    ],
)
def test_a_typed_end(typed, until):
    assert last_day(typed_end(typed, TUESDAY.timestamp())) == until


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("soonish", "not a date"),
        ("2026-02-30", "not a date"),
        ("friday or so", "not a date"),
        ("999999y", "not a date"),
        ("9999-12-31", "not a date"),
        ("2026-10-26", "has passed"),
        ("yesterday", "has passed"),
    ],
)
def test_a_bad_end_is_named(typed, cause):
    with pytest.raises(MindError, match=cause):
        typed_end(typed, TUESDAY.timestamp())
