import pytest

from mind_tui.shell.diagnostics import diagnostics

CLIPPY = """error: used `unwrap()` on a `Result` value
 --> src/main.rs:4:13
  |
4 |     let n = parse().unwrap();
  |             ^^^^^^^^^^^^^^^^
  = help: for further information visit https://rust-lang.github.io/x/index.html#unwrap_used
"""


@pytest.mark.parametrize(
    ("output", "rule", "said"),
    [
        ("[lint:go] a/b.go:4:8: Error is lost (errcheck)", "errcheck", "Error is lost"),
        ("a.go:4:8: ifElseChain: use a switch (gocritic)", "gocritic ifElseChain", "use a switch"),
        ("shop/a.py:3:1: T201 `print` found", "T201", "`print` found"),
        ("shop/a.py:3:89: E501 Line too long (99 > 88)", "E501", "Line too long (99 > 88)"),
        ("UP006 [*] Use `list`\n  --> shop/a.py:3:1", "UP006", "Use `list`"),
        ("a.py:1:0: C0114: No docstring (missing-docstring)", "missing-docstring", "No docstring"),
        ("a.py:9: error: No annotation  [no-untyped-def]", "no-untyped-def", "No annotation"),
        ("  /w/a.py:9:2 - error: Private (reportPrivateUsage)", "reportPrivateUsage", "Private"),
        ("/w/a.ts\n  3:9  error  Unexpected any  @ts/no-any", "@ts/no-any", "Unexpected any"),
        ("web:lint: 3:9  Warning: No console  no-console", "no-console", "No console"),
        ("src/a.ts(3,9): error TS6133: 'x' is never read.", "TS6133", "'x' is never read."),
        ("src/a.ts:3:9 - error TS7006: Implicit any.", "TS7006", "Implicit any."),
        (
            r"C:\w\A.cs(3,9): warning CA1822: Can be static [C:\w\A.csproj]",
            "CA1822",
            "Can be static",
        ),
        (
            "a.rb:1:1: C: [Correctable] Style/Quotes: Prefer single.",
            "Style/Quotes",
            "Prefer single.",
        ),
        ("     ^--^ SC2086 (info): Double quote it.", "SC2086", "Double quote it."),
        ("a.ts:1:1 lint/style/noVar ━━━\n\n  ✖ Use let.", "lint/style/noVar", "Use let."),
        (CLIPPY, "unwrap_used", "used `unwrap()` on a `Result` value"),
    ],
)
def test_a_rule_is_read_from_any_toolchain(output, rule, said):
    assert [(one.rule, one.said) for one in diagnostics(output)] == [(rule, said)]


@pytest.mark.parametrize(
    "output",
    [
        "a.go:4:8: undefined: errors (typecheck)",
        "a.go:4:8: undefined: errors",
        "src/a.ts(3,9): error TS2304: Cannot find name 'x'.",
        "a.py:9: error: Argument 1 has incompatible type  [arg-type]",
        "A.cs(3,9): error CS0103: The name 'x' does not exist",
        "error[E0425]: cannot find value `x`\n --> src/main.rs:4:13",
        "tests/test_a.py:12: AssertionError",
        "    cart_test.go:31: got 3, want 4 (total)",
    ],
)
def test_unfinished_code_and_failing_tests_break_no_rule(output):
    assert diagnostics(output) == []
