import httpx
import pytest

from acl.users import add_user
from tests.support.browsers import PASSWORD, password_hash
from tests.support.planted_videos import numbered_video, plant
from tests.support.web_library import planted_shots


@pytest.fixture
def video(library, tmp_path):
    """A shot of nature, then one of surgery."""
    shots = planted_shots([("nature", "other"), ("medicine/surgery", "other")], seconds=2)
    planted = numbered_video(0, "=1+1.mp4", shots)
    plant(library, planted, tmp_path)
    return planted


@pytest.fixture
def credentials(library):
    with library.engine.begin() as connection:
        add_user(connection, "ada", ["admin"], password_hash())
    return {"user": "ada", "password": PASSWORD}


@pytest.fixture
def visitor(server):
    with httpx.Client(base_url=server.url, timeout=60) as client:
        yield client


@pytest.fixture
def signed_in(visitor, credentials):
    visitor.post("/session", data=credentials, headers={"shotbase-page": "1"}).raise_for_status()
    return visitor
