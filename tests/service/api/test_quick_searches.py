"""Searches that the event loop answers itself, and batches and streams of them."""

import asyncio
import queue
import threading
import weakref
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import product, starmap
from types import SimpleNamespace

import numpy as np
import pytest

from acl.audit import AuditFilter, read_entries
from acl.tokens import issue_token, revoke_token
from catalog.errors import ShotbaseError
from indexer.structure.visual import VISUAL_SIZE
from service.api import caller
from service.api.grpc import quick_searches
from service.api.handlers import library as handlers
from service.api.lanes import READS
from service.use_cases.actor import Actor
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
    names, entry = [], Actor.entry

    def noting(actor, action, **detail):
        if action == "search":
            names.append("loop" if threading.current_thread().name == "grpc" else "lane")
        return entry(actor, action, **detail)

    monkeypatch.setattr(Actor, "entry", noting)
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


def test_a_vector_that_could_need_a_scan_is_left_to_a_thread(server, vectors, threads_used):
    search = server.user("ann", "student").library.Search
    own = np.frombuffer(vectors[0], "<f4")
    shot_id = search(SearchRequest(vector=vectors[0])).hits[0].shot_id
    search(SearchRequest(shot_id=shot_id, space="visual"))
    threads_used.clear()

    for scale in (1e-6, 1e-20, 0):
        search(SearchRequest(vector=(own * scale).tobytes()))
    search(SearchRequest(shot_id=shot_id, space="visual"))
    search(SearchRequest(vector=np.ones(VISUAL_SIZE, "<f4").tobytes(), space="visual"))

    assert threads_used == ["loop", "lane", "lane", "loop", "lane"]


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
    revisions, given = iter([1, 2]), []
    asker = SimpleNamespace(recall=given.append)

    class Reader:
        async def read(self):
            await asyncio.sleep(0)
            return next(revisions)

    async def reads():
        ask = partial(quick_searches.QuickSearches(None).answer, asker, SearchRequest())
        early = [ask() for _ in range(3)]
        await asyncio.sleep(0)
        await asyncio.gather(*early, ask(), ask())

    monkeypatch.setattr(quick_searches, "AsyncRevisionReader", lambda _: Reader())
    asyncio.run(reads())
    assert given == [1, 1, 1, 2, 2]


def test_requests_that_were_given_up_do_not_pile_up_behind_a_stalled_read(monkeypatch):
    class Asker:
        pass

    async def retry():
        quick, kept = quick_searches.QuickSearches(None), weakref.WeakSet()
        for _ in range(1000):
            kept.add(asker := Asker())
            quick.answer(asker, SearchRequest()).cancel()
            await asyncio.sleep(0)
        count = len(kept)
        await quick.close()
        return count

    stalled = SimpleNamespace(read=asyncio.Future, close=lambda: None)
    monkeypatch.setattr(quick_searches, "AsyncRevisionReader", lambda _: stalled)
    assert asyncio.run(retry()) <= 1 + READS.running + READS.waiting


def test_searches_that_arrive_together_keep_their_own_views_errors_and_entries(server, vectors):
    deny(server, "a.mp4")
    tokens = {"ann": server.token("ann", "student"), "bo": server.token("bo", "admin")}
    hidden = server.admin.search(video="a.mp4")[0].shot_id
    requests = [SearchRequest(vector=vector, k=30) for vector in vectors[:2]]
    requests += [SearchRequest(shot_id=hidden, k=20), SearchRequest(vector=b"\xff" * 3072, k=5)]
    asked = list(product(tokens, requests))

    def sender(name):
        return caller.Caller(server.library, caller.Claim(name, tokens[name]))

    def alone(name, request):
        with suppress(ShotbaseError):
            return handlers.search(sender(name), request)

    async def together():
        quick = quick_searches.QuickSearches(server.library.engine)
        answers = await asyncio.gather(*(quick.answer(sender(who), what) for who, what in asked))
        await quick.close()
        return answers

    expected = list(starmap(alone, asked))
    assert [len(one.hits) if one else 0 for one in expected] == [20, 20, 0, 0, 30, 30, 20, 0]
    assert asyncio.run(together()) == expected
    server.library.audit.flush()
    with server.library.engine.connect() as connection:
        logged = [read_entries(connection, AuditFilter(name, "search"), 99) for name in tokens]
    addresses = [[one.address for one in some.values()] for some in logged]
    assert addresses == [["ann"] * 4, ["bo"] * 6]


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

    # A width, even the usual one, keeps a search from the short way.
    alone = [library.Search(_with_width(search)) for search in searches]
    assert list(batch.results) == alone


def _with_width(search):
    search.width = 1
    return search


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


@pytest.mark.parametrize("name", ["shot_ids", "fields", "right", "wrong"])
def test_an_enormous_list_is_refused_by_its_length(server, vectors, name):
    search = server.user("ann", "student").library.Search
    search(SearchRequest(vector=vectors[0]))

    with fails_with("INVALID_ARGUMENT", f"{name} has 100,000 items"):
        search(SearchRequest(**{name: [""] * 100_000}))
