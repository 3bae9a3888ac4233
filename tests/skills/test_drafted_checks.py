from types import SimpleNamespace

from mind_tui.domain.work import CommandRun
from mind_tui.skills.drafting import fixed_command


def episode(commands):
    runs = [(command, 0) if isinstance(command, str) else command for command in commands]
    return SimpleNamespace(commands=[CommandRun(n, *run) for n, run in enumerate(runs)])


def test_a_drafted_check_is_the_command_that_went_from_failing_to_passing():
    mended = [("grep x a", 1), ("make test", 2), "grep x a", "make lint", "make test"]
    assert fixed_command(episode(mended)) == "make test"
    assert fixed_command(episode([*mended, ("make test", 1)])) is None
    assert fixed_command(episode([("make test", 2), ("make test | tail", None)])) is None
