"""Searches that the event loop answers itself, and batches and streams of them."""

import asyncio
import queue
import threading
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from acl.audit import AuditFilter, read_entries
from acl.tokens import issue_token, revoke_token
from service.api import caller
from service.api.grpc import shared_revision
from service.use_cases.searching import search
from shotbase import Client
from shotbase.v1.library_pb2 import GetShotsRequest
from shotbase.v1.metadata_pb2 import SetMetadataRequest
from shotbase.v1.search_pb2 import SearchBatchRequest, SearchRequest
from tests.support.databases import database_closed
from tests.support.jobs import OPEN_POLICY, deny
from tests.support.servers import add_filed, fails_with


@pytest.fixture
def vectors(server):
    add_filed(server.library, "b.mp4", ["unsorted", "medicine"] * 10)
    server.apply(OPEN_POLICY)
    return [one.tobytes() for one in add_filed(server.library, "a.mp4", ["medicine"] * 20)]


@pytest.fixture
def threads_used(monkeypatch):
    names, results = [], search._results

    def noting(*arguments, **named):
        names.append("loop" if threading.current_thread().name == "grpc" else "lane")
        return results(*arguments, **named)

    monkeypatch.setattr(search, "_results", noting)
    return names


def test_only_what_is_ready_and_short_is_answered_on_the_loop(server, vectors, threads_used):
    search = server.user("ann", "student").library.Search
    plain, filtered = ({"vector": vectors[0], "concept": c} for c in ("", "medicine"))
    long = plain | {"exact": True}, plain | {"k": 101}, plain | {"counts": True}

    answers = [search(SearchRequest(**one)) for one in (plain, plain, filtered, filtered, *long)]

    assert threads_used == ["lane", "loop", "lane", "loop", "lane", "lane", "lane"]
    assert (answers[0], answers[2]) == (answers[1], answers[3])
    server.library.audit.flush()
    with server.library.engine.connect() as connection:
        assert len(read_entries(connection, AuditFilter("ann", "search"), 100)) == 7


def test_a_deny_a_revocation_and_an_expiry_hold_at_once(server, vectors, threads_used, monkeypatch):
    engine, request = server.library.engine, SearchRequest(vector=vectors[0], k=40)
    server.token("ann", "student")
    with engine.begin() as connection:
        tomorrow = datetime.now(UTC) + timedelta(days=1)
        tokens = [issue_token(connection, "ann", tomorrow) for _ in range(2)]
    revoked, expiring = (
        server.enter_context(Client(server.address, token=one.secret)).library.Search
        for one in tokens
    )

    def found(search):
        [videos] = {frozenset(hit.video for hit in search(request).hits) for _ in range(2)}
        assert threads_used[-1] == "loop"
        return videos

    assert found(revoked) == {"a.mp4", "b.mp4"}
    deny(server, "a.mp4")
    assert found(revoked) == {"b.mp4"}
    with engine.begin() as connection:
        revoke_token(connection, tokens[0].token.id)
    with fails_with("UNAUTHENTICATED"):
        revoked(request)
    assert found(expiring) == {"b.mp4"}
    monkeypatch.setattr(caller, "datetime", type("Later", (), {"now": lambda _: tomorrow}))
    with fails_with("UNAUTHENTICATED"):
        expiring(request)


def test_a_request_never_shares_a_read_that_began_before_it(monkeypatch):
    revisions = iter([1, 2])

    class Reader:
        async def read(self):
            await asyncio.sleep(0)
            return next(revisions)

    async def reads():
        shared = shared_revision.SharedRevision(None)
        early = [shared.answer(int) for _ in range(3)]
        await asyncio.sleep(0)
        return await asyncio.gather(*early, shared.answer(int), shared.answer(int))

    monkeypatch.setattr(shared_revision, "AsyncRevisionReader", lambda _: Reader())
    assert asyncio.run(reads()) == [1, 1, 1, 2, 2]


def test_searches_fail_while_the_database_is_away_and_are_quick_again(
    server, vectors, threads_used, postgres
):
    ask = partial(server.user("ann", "student").library.Search, SearchRequest(vector=vectors[0]))
    assert ask() == ask()

    with database_closed(postgres, server.library.engine.url.database), fails_with("UNAVAILABLE"):
        ask()

    assert ask() == ask()
    assert threads_used[-1] == "loop"


@pytest.mark.parametrize("title", ["", "é" * 70, "\N{GRINNING FACE}" * 1000])
def test_hits_from_prepared_bytes_are_the_shots(server, vectors, title):
    server.admin.metadata.SetMetadata(SetMetadataRequest(video="a.mp4", title=title))
    library = server.user("ann", "student").library

    hits = library.Search(SearchRequest(vector=vectors[0], k=40)).hits

    assert (len(hits), hits[0].title, round(hits[0].score, 2)) == (40, title, 1)
    for hit in hits:
        hit.score = 0
    assert hits == library.GetShots(GetShotsRequest(shot_ids=[h.shot_id for h in hits])).shots


def test_a_batch_gives_what_its_searches_give_alone(server, vectors):
    vectors += [one.tobytes() for one in add_filed(server.library, "c.mp4", ["sport"] * 2200)[:9]]
    server.library.live.index.wait()
    library = server.user("ann", "student").library
    searches = [
        SearchRequest(vector=vector, k=k, concept=concept)
        for vector in vectors[::4]
        for k, concept in ((3, ""), (10, ""), (10, "medicine"), (50, "medicine"))
    ]
    searches += [SearchRequest(shot_id=library.Search(searches[0]).hits[1].shot_id)]
    searches += [SearchRequest(video="b.mp4")]

    batch = library.SearchBatch(SearchBatchRequest(searches=searches))

    assert list(batch.results) == [library.Search(search) for search in searches]


def test_each_batch_of_a_stream_has_the_rights_of_its_moment(server, vectors):
    sent = queue.Queue()
    answers = server.user("ann", "student").library.SearchStream(iter(sent.get, None))

    def found(**search):
        sent.put(SearchBatchRequest(searches=[SearchRequest(vector=vectors[0], **search)]))
        return {hit.video for hit in next(answers).results[0].hits}

    assert found(k=40) == {"a.mp4", "b.mp4"}
    deny(server, "a.mp4")
    assert found(k=40) == {"b.mp4"}
    with fails_with("NOT_FOUND", "a.mp4"):
        found(video="a.mp4")
    sent.put(None)
