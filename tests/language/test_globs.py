import pytest

from mind_tui.language.globs import covers, split, under
from mind_tui.recall.context.paths import mentioned
from mind_tui.society.symbols import any_matches, lookup_key, parse_action, parse_symbol

CASES = [
    ("src/**/*.[ch]", "src/net/io.c", "src/net/io.o"),
    ("src/**/*.[ch]", "src/io.h", "lib/io.h"),
    ("app/[slug]/**", "app/[slug]/page.tsx", "app/s/page.tsx"),
    ("app/[[...rest]]/*.tsx", "app/[[...rest]]/page.tsx", "app/rest/page.tsx"),
    ("app/(shop)/[id].*", "app/(shop)/[id].vue", "app/shop/id.vue"),
    ("v[0-9]/**", "v2/api.go", "vx/api.go"),
    ("**/*.tsx", "web/x.tsx", "web/x.ts"),
    ("*.svelte", "ui/routes/+page.svelte", "ui/routes/+page.ts"),
    ("src/*.py", "src/a.py", "src/deep/a.py"),
    ("src/**.ts", "src/deep/a.ts", "src/deep/a.js"),
    ("src/api", "src/api/orders.py", "src/apiary/bees.py"),
    ("src/api/", "src/api/v1/orders.py", "src/orders.py"),
    ("**/db/**/*.sql", "svc/db/a.sql", "svc/mydb/a.sql"),
    ("{src,lib}/**/*.{ts,tsx}", "lib/a/b.tsx", "bin/a/b.tsx"),
    ("src/**, !src/gen/**", "src/a.ts", "src/gen/a.ts"),
    ("!**/*.test.ts, src/**", "src/a.ts", "src/a.test.ts"),
    ("!src/gen/**", "web/a.ts", "src/gen/a.ts"),
]


@pytest.mark.parametrize(("listed", "inside", "outside"), CASES)
def test_scopes_and_klines_agree_on_the_paths_in_an_action(listed, inside, outside):
    patterns = split(listed)
    symbols = [parse_symbol(pattern) for pattern in patterns]
    for path, expected in ((inside, True), (outside, False)):
        for action in (f"fix {path}.", f"see `{path}:12`", f"open [it]({path})"):
            assert covers(patterns, mentioned(action, None)) == expected
        assert any_matches(symbols, parse_action(f"fix {path}.")) == expected
    assert lookup_key(symbols[0]) in parse_action(f"fix {inside}").keys


@pytest.mark.parametrize(
    ("pattern", "path"), [("src/api/**", "src/api"), ("src/*.py", "src"), ("src/tax.py", "tax.py")]
)
def test_naming_the_folder_or_the_file_alone_is_enough(pattern, path):
    assert covers([pattern], [path])


def test_a_scope_starts_at_the_root():
    assert not covers(["db/**"], ["src/db/a.py"])


def test_abbreviations_are_not_paths():
    assert mentioned("fix it and/or ask, e.g. at 9 a.m.", None) == []


def test_a_pattern_made_to_backtrack_gets_its_answer():
    assert not covers(["**/a/" * 50 + "b", "*a" * 140 + "b"], ["a/" * 500 + "a" * 250])


@pytest.mark.parametrize(
    ("written", "placed"),
    [
        ("*.ts", "pkg/**/*.ts"),
        ("./src/**", "pkg/src/**"),
        ("pkg/src/**", "pkg/src/**"),
        ("!gen/**", "!pkg/gen/**"),
    ],
)
def test_a_pattern_written_in_a_folder_holds_under_it(written, placed):
    assert under("pkg", written) == placed
