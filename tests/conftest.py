from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from migrations.upgrade import upgrade
from ops.postgres.embedded import EmbeddedPostgres
from tests.support.databases import scratch_database

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real, labelled video. Tests that need it skip without it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"no labelled video at {folder}")
    return folder


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """One embedded server, with a migrated database to copy from."""
    with closing(EmbeddedPostgres(tmp_path_factory.mktemp("postgres"))) as server:
        with scratch_database(server, template="template0", name="migrated", keep=True) as engine:
            upgrade(engine)
        yield server


@pytest.fixture
def database(postgres):
    """An engine on an empty, migrated database."""
    with scratch_database(postgres) as engine:
        yield engine
