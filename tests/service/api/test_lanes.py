"""Clients that hold what they can, and the searches of others meanwhile."""

import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from itertools import islice
from unittest.mock import Mock
from urllib.parse import urlsplit

import grpc
import httpx
import pytest

from acl.users import set_roles
from catalog.errors import Conflict
from service.api.grpc import exchange
from service.api.grpc.exchange import Places
from service.api.grpc.scheduling import starting_threads
from service.api.handlers import library as library_handlers
from service.api.lanes import PLAYBACK, READS, TRANSFERS
from service.use_cases.exporting import footage, plans
from service.use_cases.viewing import playback
from shotbase.v1.library_pb2 import Clip, ExportRequest
from tests.support.jobs import clip, eventually, queue_files, work_off
from tests.support.servers import Server, add_filed, fails_with

BROWSE = "/shotbase.v1.Library/Browse"


@pytest.fixture
def release():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def hold(server, release):
    """Opens a call whose request, if it has one, comes only at the release."""

    def late(requests):
        release.wait()
        yield from requests

    def open_call(path, token="", requests=()):
        metadata = [("authorization", f"Bearer {token}")]
        return channel.stream_unary(path).future(late(requests), metadata=metadata)

    with grpc.insecure_channel(server.address) as channel:
        yield open_call


def ended(calls):
    return [call.code().name for call in calls if call.done()]


def test_anonymous_calls_are_refused_before_their_request_arrives(server, hold):
    calls = [hold(BROWSE) for _ in range(2 * READS.running)]

    assert {call.code().name for call in calls} == {"UNAUTHENTICATED"}


@pytest.mark.parametrize(
    "path",
    [
        "/shotbase.v1.Jobs/Upload",
        "/shotbase.v1.Auth/Login",
        "/shotbase.v1.Library/SearchBatch",
        "/shotbase.v1.Library/Export",
        "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
    ],
)
def test_idle_streams_fill_only_their_own_lane(server, hold, path):
    calls = [hold(path, server.token("root", "admin")) for _ in range(60)]

    assert eventually(lambda: "RESOURCE_EXHAUSTED" in ended(calls))
    assert server.admin.videos() == []
    assert len(ended(calls)) < len(calls)


def test_a_silent_call_is_cancelled(server, hold, monkeypatch):
    monkeypatch.setattr(exchange, "REQUEST_PATIENCE", 0)

    assert hold(BROWSE, server.token("root", "admin")).code().name == "CANCELLED"


def test_a_request_that_was_held_back_gets_the_rights_of_its_arrival(
    server, hold, release, monkeypatch
):
    read, is_read = exchange.Exchange.only_request, threading.Event()
    monkeypatch.setattr(exchange.Exchange, "only_request", lambda one: is_read.set() or read(one))
    server.token("root", "admin")
    call = hold("/shotbase.v1.Jobs/ListJobs", server.token("ann", "admin"), [b""])
    assert is_read.wait(60)
    with server.library.engine.begin() as connection:
        set_roles(connection, "ann", [])
    release.set()

    assert call.code().name == "PERMISSION_DENIED"


def test_the_http_port_refuses_what_a_lane_cannot_hold(library, release, monkeypatch):
    def stuck(*_):
        release.wait()
        raise LookupError

    monkeypatch.setattr(plans.Exporter, "of_clip", stuck)
    room = TRANSFERS.running + TRANSFERS.waiting
    with Server(library) as server, ThreadPoolExecutor(room + 3) as threads:
        web = server.http("root", "admin")
        asked = [threads.submit(web.get, "/media/videos/a/export.json") for _ in range(room + 3)]
        try:
            refused = [done.result() for done in islice(as_completed(asked, 60), 3)]
            assert web.post(BROWSE, json={}).status_code == 200
        finally:
            release.set()

        assert {(r.status_code, r.json()["code"]) for r in refused} == {(429, "resource_exhausted")}
        assert sum(done.result().status_code == 429 for done in asked) == 3
        assert web.get("/media/videos/a/export.json").status_code != 429


def test_viewers_who_read_slowly_keep_no_other_from_playing(server, monkeypatch):
    segment, made = bytes(8 << 20), []  # more than a socket's buffers take
    monkeypatch.setattr(playback, "segment", lambda *_: made.append(1) or segment)
    web, path = server.http("root", "admin"), "/media/videos/a/b/0/0-1.ts"
    headers = f"host: localhost\r\nauthorization: {web.headers['authorization']}"
    with ExitStack() as viewers:
        for _ in range(PLAYBACK.running):
            viewer = socket.create_connection((web.base_url.host, web.base_url.port))
            viewers.enter_context(viewer).sendall(
                f"GET {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode()
            )
        eventually(lambda: len(made) == PLAYBACK.running)

        assert web.get(path, timeout=8).content == segment


@pytest.mark.parametrize("framing", [f"content-length: {1 << 30}", "transfer-encoding: chunked"])
def test_a_long_body_that_nobody_reads_ends_its_connection(server, framing):
    address = urlsplit(server.url)
    with socket.create_connection((address.hostname, address.port), timeout=8) as connection:
        connection.sendall(f"POST /livez HTTP/1.1\r\nhost: localhost\r\n{framing}\r\n\r\n".encode())

        assert b"Connection: close" in connection.makefile("rb").read()


def test_silent_connections_hold_no_http_thread(server):
    address = urlsplit(server.url)
    for _ in range(320):
        server.enter_context(socket.create_connection((address.hostname, address.port)))

    assert httpx.get(f"{server.url}/livez", timeout=8).status_code == 200


def test_endless_headers_are_refused(server):
    assert httpx.get(f"{server.url}/livez", headers={"x": "x" * 70_000}).status_code == 413


@pytest.mark.parametrize("port", ["grpc", "http"])
def test_an_export_stops_when_its_caller_has_gone(server, tmp_path, monkeypatch, port):
    queue_files(server.library, clip(tmp_path / "a.mp4", 1))
    work_off(server.library)
    real_export, begun, outcomes = footage.Export, threading.Event(), []

    def when_gone(parts, form, encoders, check):
        begun.set()
        eventually(lambda: not check.__self__.is_awaited())
        try:
            return real_export(parts, form, encoders, check)
        except Conflict as error:
            outcomes.append(str(error))
            raise

    monkeypatch.setattr(footage, "Export", when_gone)
    if port == "grpc":
        call = server.admin.library.Export(ExportRequest(clip=Clip(video="a.mp4")))
        assert begun.wait(60)
        call.cancel()
    else:
        web = server.http("root", "admin")
        with socket.create_connection((web.base_url.host, web.base_url.port)) as connection:
            headers = f"host: localhost\r\nauthorization: {web.headers['authorization']}"
            connection.sendall(
                f"GET /media/videos/a.mp4/export.mp4 HTTP/1.1\r\n{headers}\r\n\r\n".encode()
            )
            assert begun.wait(60)

    assert "cancelled" in eventually(lambda: outcomes)[0]


def test_a_request_that_is_no_message_is_refused_as_such(server, hold, release):
    release.set()

    assert hold("/shotbase.v1.Auth/Login", requests=[b"\xff" * 3]).code().name == "INVALID_ARGUMENT"


def test_a_stream_that_nobody_reads_is_ended_and_only_so_many_may_linger(server, monkeypatch):
    def more_than_any_window(*_):
        monkeypatch.setattr(exchange, "STREAM_PATIENCE", 0.1)
        yield bytes(48 << 20), 0

    monkeypatch.setattr(exchange, "_MOST_ENDING", 1)
    monkeypatch.setattr(library_handlers, "plan_export", lambda *_: Mock(rows=[], left_out=0))
    monkeypatch.setattr(library_handlers, "download", more_than_any_window)
    add_filed(server.library, "a.mp4", ["unsorted"])
    export, places = server.admin.library.Export, set()
    ending = exchange.Places.ending
    monkeypatch.setattr(exchange.Places, "ending", lambda own: places.add(own) or ending(own))

    stalled = export(ExportRequest())
    eventually(lambda: places)

    with fails_with("RESOURCE_EXHAUSTED"):
        next(export(ExportRequest()))
    with fails_with("CANCELLED"):
        list(stalled)


def test_a_lanes_threads_do_not_inherit_the_loops_core_or_policy():
    def settings():
        return os.sched_getaffinity(0), os.sched_getscheduler(0)

    def as_the_loop():
        with starting_threads(min(os.sched_getaffinity(0))), Places(READS).threads as threads:
            return settings(), threads.submit(settings).result()

    with ThreadPoolExecutor(1) as loop:
        own, lanes = loop.submit(as_the_loop).result()

    assert own == ({min(os.sched_getaffinity(0))}, os.SCHED_BATCH)
    assert lanes == settings()
