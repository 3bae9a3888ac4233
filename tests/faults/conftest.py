import pytest

from benchmarks.sandbox import Sandbox


@pytest.fixture
def box(tmp_path_factory):
    """Not in `tmp_path`: messages quote the path, and that one repeats the test's name."""
    with Sandbox(tmp_path_factory.mktemp("box"), MIND_HOOK_TIMEOUT="60") as box:
        yield box
