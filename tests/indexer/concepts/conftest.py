import pytest

from catalog.settings import Settings
from indexer.concepts.encoder import Encoder


@pytest.fixture(scope="session")
def encoder():
    """The real model, from the user's models folder. The first run downloads it."""
    return Encoder(Settings.from_environment().models, threads=1)
