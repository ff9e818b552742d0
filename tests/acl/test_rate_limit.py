import pytest

from acl.rate_limit import RateLimit
from catalog.errors import LimitExceeded
from ops.followers import sharing
from shotbase.v1.search_pb2 import SearchBatchRequest, SearchRequest
from tests.support.servers import add_filed, fails_with


def granted(limit, user):
    for count in range(1000):
        try:
            limit.spend(user)
        except LimitExceeded:
            return count
    pytest.fail("there is no limit")


def test_a_user_gets_a_burst_then_the_rate_and_saves_up_no_more_than_a_burst():
    now = [0.0]
    limit = RateLimit(8, clock=lambda: now[0])

    assert (granted(limit, "ann"), granted(limit, "bob")) == (16, 16)
    now[0] += 1
    assert granted(limit, "ann") == 8
    now[0] += 3600
    assert granted(limit, "ann") == 16


def test_both_ports_and_every_search_of_a_batch_draw_on_one_allowance(server):
    add_filed(server.library, "a.mp4", ["unsorted"] * 2)
    server.library.rate_limit = RateLimit(4, clock=lambda: 0.0)
    ann, web = server.user("ann", "admin"), server.http("ann")
    search = SearchRequest(shot_id=ann.search(video="a.mp4")[0].shot_id)

    ann.library.SearchBatch(SearchBatchRequest(searches=[search] * 6))
    assert web.post("/shotbase.v1.Auth/WhoAmI", json={}).status_code == 200

    with fails_with("RESOURCE_EXHAUSTED", "4 requests a second"):
        ann.videos()
    assert web.get("/media/videos/a.mp4/playlist.m3u8").json()["code"] == "resource_exhausted"
    assert server.admin.videos()


def test_the_processes_of_a_server_share_each_allowance():
    with sharing() as shared:
        one, other = (RateLimit(8, shared, lambda: 0.0) for _ in range(2))

    one.spend("ann", 10)

    assert (granted(other, "ann"), granted(other, "bob"), granted(one, "bob")) == (6, 16, 0)
