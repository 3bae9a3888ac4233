import pytest

from mind_tui.beliefs.names.mentions import mentions


def named(text, *, is_rule=True, needed=True):
    return {m.name.text for m in mentions(text, is_rule=is_rule) if m.needed is needed}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Always write "steps_count" now.', {("identifier", "steps_count")}),
        ("Call `util.TruncateRunes(s, 3)`.", {("identifier", "TruncateRunes")}),
        ("The bug is in parseOrder().", {("identifier", "parseOrder")}),
        ("Pass `--local-dev` first.", {("identifier", "--local-dev")}),
        ("See `src/a.py:12` and `docs/`.", {("path", "src/a.py"), ("path", "docs")}),
        ("Run `bash ./scripts/ship.sh -x`.", {("path", "scripts/ship.sh")}),
        ("Run `cd web && npm run test:ci`.", {("task", "npm run test:ci")}),
        ("Run `make -j 4 gen V=1 docs`.", {("task", "make gen"), ("task", "make docs")}),
        ("Run mise run fmt, then just test.", {("task", "mise run fmt"), ("task", "just test")}),
        ("Ship from the `release` branch.", {("branch", "release")}),
        ("Work on branch feature/pay.", {("branch", "feature/pay")}),
        ("Make sure to just ask, and make it short.", set()),
        ("Use TypeScript and GitHub, e.g. on macOS.", set()),
        ('It says "no step_count in a.py" at https://x.io/a_b or a_b@x.io.', set()),
        ("Run `npm install` and read `src/*.ts`, `/etc/x.conf` or `../up/a.py`.", set()),
        ("総数は`steps_count`に保存する。", {("identifier", "steps_count")}),
    ],
)
def test_names_are_told_from_prose(text, expected):
    assert {(m.name.sort, m.name.text) for m in mentions(text, is_rule=True)} == expected


@pytest.mark.parametrize(
    "text",
    [
        "Use `new_way` instead of `old_way`.",
        "Use new_way, not old_way.",
        "Prefer `new_way` over `old_way`.",
        "Never use `old_way`; call `new_way`.",
        "Always call `new_way` and never `old_way`.",
        "`old_way` was renamed `new_way`.",
        "`old_way` has been renamed to `new_way`.",
        "We renamed `old_way` to `new_way`.",
        "Replace `old_way` with `new_way`.",
        "`new_way` replaces `old_way`.",
        "`old_way` is now `new_way`.",
        '"old_way" -> "new_way"',
        "We moved from `old_way` to `new_way`.",
        "`old_way` is deprecated in favour of `new_way`.",
        "`old_way` is slow, so don't use it. Call `new_way`.",
        "Call `new_way` (formerly `old_way`).",
        "There is no `old_way`: the function is `new_way`.",
        "`old_way` no longer exists; `new_way` does the work.",
        "Используй `new_way` вместо `old_way`.",
        "Use `new_way` em vez de `old_way`.",
    ],
)
@pytest.mark.parametrize("is_rule", [True, False])
def test_what_is_forbidden_or_replaced_is_not_needed(text, is_rule):
    assert named(text, is_rule=is_rule) == {"new_way"}
    assert named(text, is_rule=is_rule, needed=False) == {"old_way"}


@pytest.mark.parametrize(
    "text",
    [
        "Never ship without `the_name`.",
        "Use `the_name` to remove old files.",
        "`the_name` removes old entries.",
        "Call `the_name` when there is no cache.",
        "Don't use floats. Use `the_name`.",
        "Don't forget to call `the_name`.",
    ],
)
def test_a_denial_or_removal_of_something_else_leaves_it_needed(text):
    assert named(text) == {"the_name"}


@pytest.mark.parametrize(
    "text",
    [
        "Never use `a_one`, `a_two`, `a_three`.",
        "`a_one` and `a_two` were removed.",
        "Don't › Call `a_one`.",
        "Keep helpers small, e.g. `a_one`.",
    ],
)
def test_lists_headings_and_examples(text):
    assert not named(text)
    assert "a_one" in named(text, needed=False)


def test_a_fact_needs_the_thing_that_it_denies_something_of():
    assert named("`total_due` is not rounded.", is_rule=False) == {"total_due"}
    assert named("`total_due` is not used.", is_rule=False) == set()
