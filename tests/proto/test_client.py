from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import grpc
import pytest

from service.api.calls import MAX_REQUEST_BYTES, SERVICES
from shotbase import Client, SearchRequest, channel
from shotbase.search_options import SearchOptions
from shotbase.v1.admin_pb2 import ApplyPolicyRequest, GetPolicyRequest
from shotbase.v1.auth_pb2 import WhoAmIRequest
from shotbase.v1.jobs_pb2 import CancelJobRequest
from tests.support.planted_videos import footage
from tests.support.servers import add_filed, fails_with

READING_VERBS = ("Get", "List", "Search", "Browse", "Explain", "Export", "Who")
_ANY_SIZE = ("grpc.max_receive_message_length", -1)


class Troubled(grpc.GenericRpcHandler):
    """Answers every call with an empty message, after `trouble` has had its way."""

    def __init__(self, trouble):
        self.trouble, self.calls = trouble, 0

    def service(self, _):
        return grpc.unary_unary_rpc_method_handler(self.answer)

    def answer(self, _, context):
        self.calls += 1
        self.trouble(self.calls, context)
        return b""

    @contextmanager
    def client(self, **options):
        server = grpc.server(ThreadPoolExecutor(1), [self], options=[_ANY_SIZE])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            with Client(f"127.0.0.1:{port}", **options) as client:
                yield client
        finally:
            server.stop(0)


def busy_at_first(calls, context):
    if calls == 1:
        context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "busy")


def silent(_, context):
    ended = Event()
    if context.add_callback(ended.set):
        ended.wait()


def test_a_read_is_tried_again():
    server = Troubled(busy_at_first)
    with server.client() as client:
        assert (client.search("a dog"), server.calls) == ([], 2)


def test_a_read_with_a_large_example_is_tried_again():
    server = Troubled(busy_at_first)
    with server.client() as client:
        assert (client.search(clip=bytes(MAX_REQUEST_BYTES - 100)), server.calls) == ([], 2)


def test_an_administrators_read_is_tried_again():
    server = Troubled(busy_at_first)
    with server.client() as client:
        assert (client.admin.GetPolicy(GetPolicyRequest()).version, server.calls) == (0, 2)


def test_a_change_is_not_repeated():
    with Troubled(busy_at_first).client() as client, fails_with("RESOURCE_EXHAUSTED"):
        client.admin.ApplyPolicy(ApplyPolicyRequest())


def test_a_read_does_not_wait_for_ever():
    with Troubled(silent).client(timeout=0.1) as client, fails_with("DEADLINE_EXCEEDED"):
        client.videos()


@pytest.mark.parametrize("tls", [None, ""])
def test_a_password_leaves_the_machine_only_over_tls(tls, monkeypatch):
    monkeypatch.setattr(channel, "is_local", lambda _: False)
    server = Troubled(busy_at_first)
    with server.client(tls=tls) as client, fails_with("UNAVAILABLE"):
        client.login("ann", "her password")
    assert server.calls == 0


def test_only_this_machine_is_local():
    local = ["localhost", "localhost:1", "127.0.0.2:1", "[::1]:1", "unix:/tmp/a:b"]
    remote = ["localhost.example:1", "10.0.0.1:1", "[2001:db8::1]:1", "127.0.0.1:1,10.0.0.1:1"]

    assert list(filter(channel.is_local, local + remote)) == local


def test_the_client_agrees_with_the_contract():
    left_to_the_client = {"text", "image", "clip", "shot_id", "k", "page_token"}
    for_whole_responses = {"counts", "only_counts"}
    fields = SearchRequest.DESCRIPTOR.fields_by_name

    assert SearchOptions.__optional_keys__ == set(fields) - left_to_the_client - for_whole_responses
    assert channel.MAX_REQUEST_BYTES == MAX_REQUEST_BYTES


def test_every_read_and_no_change_is_tried_again():
    for service in SERVICES:
        listed = channel.READS.get(service.name, ())
        reads = {name for name in service.methods_by_name if name.startswith(READING_VERBS)}

        assert set(service.methods_by_name if "" in listed else listed) == reads


def test_mistakes_are_named_before_anything_is_sent(tmp_path):
    with (tmp_path / "film.mp4").open("wb") as film:
        film.truncate(MAX_REQUEST_BYTES + 1)

    with pytest.raises(ValueError, match="host and port"):
        Client("http://localhost:8080")
    with Troubled(silent).client() as client:
        with pytest.raises(ValueError, match=r"film\.mp4 exceeds 32 MiB"):
            client.search(clip=film.name)
        with pytest.raises(FileNotFoundError, match=r"clips'$"):
            client.export("a.mp4", tmp_path / "clips" / "a.mp4")


def test_a_search_gives_as_many_hits_as_asked_for_or_all(server):
    add_filed(server.library, "match.mp4", ["sport"] * 1003)

    for k, count in ((3, 3), (1001, 1001), (None, 1003)):
        hits = server.admin.search(concept="sport", k=k)
        assert len(hits) == len({hit.shot_id for hit in hits}) == count


def test_futures_carry_a_token_that_was_read_from_a_file(server):
    with Client(server.address, token=server.token("ann") + "\n") as client:
        assert client.auth.WhoAmI.future(WhoAmIRequest(), 60).result().user == "ann"


def test_waiting_gives_the_job_as_it_ended(server, tmp_path):
    (tmp_path / "a.mp4").write_bytes(footage(0))
    queued = server.admin.upload(tmp_path / "a.mp4")
    server.admin.jobs.CancelJob(CancelJobRequest(job_id=queued.job_id))

    assert (queued.state, server.admin.wait(queued).state) == ("queued", "cancelled")
