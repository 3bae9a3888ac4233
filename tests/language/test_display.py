import pytest

from mind_tui.language.display import one_line, visible


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("\x1b[1;31mFAILED\x1b[0m", "FAILED"),
        ("\x1b]0;new title\x07", "\\x1b]0;new title\\x07"),
        ("\x9b2J", "\\x9b2J"),
        ("safe\u202egnp.exe", "safe<U+202E>gnp.exe"),
        ("hidden\U000e0041", "hidden<U+E0041>"),
        ("half \ud83d", "half <U+D83D>"),
        ("shown\rhidden", "shown\\x0dhidden"),
        ("one\r\n\ttwo", "one\n    two"),
    ],
)
def test_control_and_direction_characters_cannot_act_on_the_terminal(stored, shown):
    assert visible(stored) == shown


@pytest.mark.parametrize("text", ["list[str] [/bold]", "心灵社会", "می\u200cخواهم", "a\nb"])
def test_ordinary_text_is_unchanged(text):
    assert visible(text) == text


def test_one_line_folds_white_space():
    assert one_line("  Use\n\n\tpnpm ") == "Use pnpm"
