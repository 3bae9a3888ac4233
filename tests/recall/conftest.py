import pytest

from tests.recall.world import World


@pytest.fixture
def world(mind, folder):
    return World(mind, folder)
