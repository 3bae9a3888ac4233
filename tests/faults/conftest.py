import pytest

from benchmarks.sandbox import Sandbox


@pytest.fixture
def box(tmp_path):
    with Sandbox(tmp_path, MIND_HOOK_TIMEOUT="60") as box:
        yield box
