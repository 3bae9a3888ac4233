"""Each of these once took minutes or for ever. `benchmarks.patterns` measures the growth."""

from mind_tui.language.cues import cues, reads_as
from mind_tui.language.globs import covers
from mind_tui.language.sentences.statements import find_statements
from mind_tui.language.tokens import query_terms
from mind_tui.shell.runner_output import tally


def test_blank_lines_hide_nothing_that_follows_them():
    blank = "\n" * 300_000
    assert reads_as("machine", f"Look:{blank}** High severity")
    assert not reads_as("machine", f"Look:{blank}it fails")
    assert tally(f"{blank}ok\n{blank}  FAILED tests/a.py::test_b").failing == (
        "tests/a.py::test_b",
    )


def test_a_rule_in_capitals_is_read():
    rule = "ALWAYS RUN THE INTEGRATION TESTS AGAINST THE STAGING DATABASE BEFORE MERGING to main."
    assert [each.text for each in find_statements(rule)] == [rule]


def test_a_run_of_ideographs_is_read_to_its_end():
    assert "contrast" in cues("中" * 20_000 + " over tabs")
    assert query_terms("中" * 300_000 + "文") == {"中中": "中中", "中文": "中文"}


def test_many_braces_give_their_first_choices():
    pattern = "{a,b}" * 50 + "/*.py"
    assert covers([pattern], ["a" * 49 + "b/x.py"])
    assert not covers([pattern], ["c/x.py"])
    assert covers(["{src,lib/{a,b}}/*.{ts,tsx}"], ["lib/b/x.tsx"])
