import pytest


@pytest.fixture
def elsewhere(monkeypatch, tmp_path):
    """elsewhere("b"): the following commands run in another home."""
    return lambda name: monkeypatch.setenv("MIND_HOME", str(tmp_path / name))
