import json

import pytest

from benchmarks import restatements
from benchmarks.restatements import Result

RULE = "Never mock the database in tests."
CHORE = "look at the changelog"


def history(folder, prompts, entries):
    """A prompt is (session, day and hour, text). An entry is (keyword, its prompts' places)."""
    events = [
        {"id": f"e{at}", "session": session, "time": f"2026-03-{time}:00:00Z", "role": "human"}
        | {"text": text}
        for at, (session, time, text) in enumerate(prompts)
    ]
    key = [
        {"memory": f"Always mind the {word}.", "clear": True, "keys": [[word]]}
        | {"said": [{"session": prompts[n][0], "event": f"e{n}", "quote": "?"} for n in places]}
        for word, places in entries
    ]
    folder.mkdir()
    for name, rows in (("events", events), ("key", key)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def test_a_rule_counts_only_if_the_session_had_it_before_it_was_said_again(tmp_path):
    prompts = [
        ("a", "02T09", RULE),
        ("b", "02T10", RULE),
        ("b", "03T09", RULE),
        ("b", "03T10", RULE),
        ("c", "03T11", RULE),
    ]
    folder = history(tmp_path / "history", prompts, [("database", [4, 3, 2, 1, 0])])
    score = restatements.run(folder, tmp_path / "run", None)
    expected = [Result.SAME_DAY, Result.WITH_PROMPT, Result.DELIVERED, Result.DELIVERED]
    assert [each.result for each in score.restatements] == expected
    cells = restatements.row("All", [score]).split(" | ")
    assert cells[1:5] == ["2 of 4 (50%)", "3 of 4 (75%)", "3 of 4 (75%)", "1"]


def test_the_reviewer_leaves_a_card_that_is_not_in_the_key_and_a_miss_has_its_cause(tmp_path):
    prompts = [("a", "02T09", RULE), ("a", "02T10", CHORE), ("b", "03T09", f"{CHORE}. {RULE}")]
    folder = history(tmp_path / "history", prompts, [("changelog", [1, 2])])
    score = restatements.run(folder, tmp_path / "run", None)
    assert [each.result for each in score.restatements] == [Result.NO_CARD]
    assert not score.repeats


def test_a_repeat_is_noticed_once_a_session_and_only_after_the_verdict(tmp_path):
    again = "do not mock the database in the tests"
    prompts = [("a", "02T09", RULE), ("b", "03T09", again), ("c", "04T09", "hm, not like that")]
    prompts.append(("d", "05T09", again))
    folder = history(tmp_path / "history", prompts, [("database", [0, 1, 2])])
    score = restatements.run(folder, tmp_path / "run", None)
    assert score.noticed == [True, False]
    assert {each.session: each.is_in_key for each in score.repeats} == {"b": True, "d": False}


def test_a_rule_entered_in_the_keys_words_is_delivered_from_the_next_day(tmp_path):
    prompts = [("a", "02T09", CHORE), ("b", "02T10", CHORE), ("c", "03T09", CHORE)]
    folder = history(tmp_path / "history", prompts, [("changelog", [0, 1, 2])])
    score = restatements.run(folder, tmp_path / "run", None, remember=True)
    assert [each.result for each in score.restatements] == [Result.SAME_DAY, Result.DELIVERED]


def test_a_quote_that_no_event_holds_fails_the_run(tmp_path):
    folder = history(tmp_path / "history", [("a", "02T09", RULE)], [("database", [0])])
    key = folder / "key.jsonl"
    key.write_text(key.read_text().replace("e0", "e9"))
    with pytest.raises(SystemExit, match="No event holds"):
        restatements.run(folder, tmp_path / "run", None)
