from contextlib import ExitStack, closing

import numpy as np
import pytest

from acl.audit import AuditFilter, read_entries
from catalog.errors import Unavailable
from ops.bench.clients import GrpcConversation, drive
from ops.bench.index.cases import make_case
from ops.bench.served_peers import served_pgvector
from shotbase.v1.search_pb2 import SearchRequest
from tests.support.servers import add_filed

SEARCH = "/shotbase.v1.Library/Search"


def test_every_call_that_is_timed_was_a_real_search(server):
    vectors = add_filed(server.library, "a.mp4", ["unsorted"] * 30)
    requests = [SearchRequest(vector=one.tobytes()).SerializeToString() for one in vectors]

    def connect(token):
        conversation = GrpcConversation(server.address, SEARCH, token, requests)
        return server.enter_context(closing(conversation))

    times = drive([connect(server.token("root", "admin")) for _ in range(4)], range(200))

    server.library.audit.flush()
    with server.library.engine.connect() as connection:
        assert (
            len(times) == len(read_entries(connection, AuditFilter("root", "search"), 999)) == 200
        )
    with pytest.raises(Unavailable, match="the call failed"):
        drive([connect("wrong")], range(1))


def test_pgvector_answers_many_clients_and_its_errors_are_noticed():
    vectors = np.random.default_rng(0).normal(size=(200, 16)).astype(np.float32)
    case = make_case("half", vectors, np.arange(200) < 100, vectors[:5])
    too_short = make_case("half", vectors[:, :8], case.mask, vectors[:5, :8])
    setting = {"hnsw": False}

    with served_pgvector(vectors, [case]) as peer, ExitStack() as stack:
        assert case.recall(vectors, list(map(peer.asker(case, setting), range(5)))) > 0.95
        [good], [bad] = (peer.ways_to_connect(one, setting) for one in (case, too_short))
        assert len(drive([stack.enter_context(closing(good())) for _ in range(3)], range(20))) == 20
        with pytest.raises(Unavailable, match="dimensions"):
            drive([stack.enter_context(closing(bad()))], range(1))
