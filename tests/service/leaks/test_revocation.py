"""A revocation holds on the next request: here, in another process, and during playback."""

import os
import re
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http.client import HTTPResponse, IncompleteRead
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import httpx
import pytest
from sqlalchemy import text

from catalog.settings import Settings
from ops.postgres.connection import embedded_engine
from retrieval.media.export import Export
from service.library import Library
from shotbase import Client
from shotbase.v1 import admin_pb2, curation_pb2
from shotbase.v1.library_pb2 import ExportRequest
from tests.support.clinic import Clinic
from tests.support.databases import scratch_database
from tests.support.servers import Server, fails_with
from tests.support.wire import Wire, bearer, outcome

POLICY = """
roles: [student, suspended]
rules:
  - {allow: all, roles: [student], level: export, name: open}
  - {deny: all, roles: [suspended]}
  - {deny: {tag: blood}, roles: [student]}
"""
LONG_FILE = 64 << 20
SECOND_SERVER = """
import sys
from catalog.settings import Settings
from ops.listeners import Listening, serving_grpc, serving_http
from ops.wiring import open_library

with open_library(Settings.from_environment()) as library:
    with serving_grpc(library, Listening()) as address, serving_http(library, Listening()) as url:
        print(address, url, flush=True)
        sys.stdin.read()
"""


class Viewer:
    """A new student, who has played the first segment of a new video on each of the servers."""

    def __init__(self, server, clinic, wires, expires=None):
        self.name = f"user{len(clinic.files)}"
        self.video = clinic.add(f"{self.name}.mp4", ["sport"] * 4)
        server.token(self.name, "student")
        wanted = admin_pb2.CreateTokenRequest(user=self.name, expires=expires)
        self.token = server.admin.admin.CreateToken(wanted)
        self.headers, self.wires = bearer(self.token.token), wires
        self.playlist = f"/media/videos/{self.video.id}/playlist.m3u8"
        lines = wires[0].fetch(self.headers, self.playlist).decode().splitlines()
        self.segments = [urljoin(self.playlist, line) for line in lines if line[0] != "#"]
        assert self.outcomes(self.segments[:1]) == {"OK"}

    def outcomes(self, segments=None):
        shot, clip = self.video.shots[0].id, {"video": self.video.id}
        calls = {
            "Library.Search": {"shot_id": shot},
            "Library.GetVideo": clip,
            "Library.GetThumbnail": {"shot_id": shot},
            "Library.Export": {"clip": clip, "format": "csv"},
        }
        paths = [*(segments or self.segments), self.playlist, f"/media/shots/{shot}.jpg"]
        return {outcome(w.fetch, self.headers, path) for w in self.wires for path in paths} | {
            outcome(wire.over_grpc, self.headers, name, **fields)
            for wire in self.wires
            for name, fields in calls.items()
        }


@pytest.fixture(scope="module")
def clinic(postgres, encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("revocation")
    settings = replace(Settings.from_environment(), data=folder / "data")
    with (
        scratch_database(postgres) as engine,
        closing(Library(engine, settings, encoder)) as opened,
    ):
        yield Clinic(opened, folder)


@pytest.fixture(scope="module")
def server(clinic):
    with Server(clinic.library) as serving:
        yield serving


@pytest.fixture(scope="module")
def here(server):
    with Wire(server.address, server.url) as wire:
        yield wire


@pytest.fixture(scope="module")
def elsewhere(postgres, clinic):
    """A server in a process of its own, on the same database and data folder."""
    url = clinic.library.engine.url.update_query_dict({"host": str(postgres.socket_folder())})
    settings = {"SHOTBASE_DATABASE_URL": str(url), "SHOTBASE_DATA": str(clinic.folder / "data")}
    with (
        subprocess.Popen(
            [sys.executable, "-c", SECOND_SERVER],
            cwd=Path(__file__).parents[3],
            env=os.environ | settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process,
        Wire(*process.stdout.readline().split()) as wire,
    ):
        yield wire


@pytest.fixture(autouse=True)
def policy(server):
    server.apply(POLICY)


def add_a_deny(client, viewer):
    rule = {"deny": {"video": viewer.video.id}, "users": [viewer.name]}
    client.admin.AddRule(admin_pb2.AddRuleRequest(rule=rule))


def remove_the_allow(client, viewer):
    client.admin.RemoveRule(admin_pb2.RemoveRuleRequest(rule_id="open"))


def take_the_role(client, viewer):
    client.admin.SetRoles(admin_pb2.SetRolesRequest(name=viewer.name))


def give_a_denied_role(client, viewer):
    roles = ["student", "suspended"]
    client.admin.SetRoles(admin_pb2.SetRolesRequest(name=viewer.name, roles=roles))


def pin_a_denied_tag(client, viewer):
    pin = {"video": viewer.video.id, "concept": "blood"}
    client.curation.AddPin(curation_pb2.AddPinRequest(pin=pin))


def delete_the_video(client, viewer):
    client.curation.DeleteVideo(curation_pb2.DeleteVideoRequest(video=viewer.video.id))


def revoke_the_token(client, viewer):
    client.admin.RevokeToken(admin_pb2.RevokeTokenRequest(token_id=viewer.token.token_id))


def remove_the_user(client, viewer):
    client.admin.RemoveUser(admin_pb2.RemoveUserRequest(name=viewer.name))


@pytest.mark.parametrize(
    ("revoke", "status"),
    [
        (add_a_deny, "NOT_FOUND"),
        (remove_the_allow, "NOT_FOUND"),
        (take_the_role, "NOT_FOUND"),
        (give_a_denied_role, "NOT_FOUND"),
        (pin_a_denied_tag, "NOT_FOUND"),
        (delete_the_video, "NOT_FOUND"),
        (revoke_the_token, "UNAUTHENTICATED"),
        (remove_the_user, "UNAUTHENTICATED"),
    ],
)
def test_it_holds_at_once_on_every_server(server, clinic, here, elsewhere, revoke, status):
    viewer = Viewer(server, clinic, [elsewhere, here])

    revoke(server.admin, viewer)

    assert viewer.outcomes() == {status}


def test_closing_one_shot_stops_the_playlist_that_held_it(server, clinic, here, elsewhere):
    viewer = Viewer(server, clinic, [elsewhere, here])

    close_one_shot(server.admin, viewer)

    for wire in viewer.wires:
        assert outcome(wire.fetch, viewer.headers, viewer.segments[-1]) == "ABORTED"
        lengths = re.findall(rb"#EXTINF:([\d.]+)", wire.fetch(viewer.headers, viewer.playlist))
        assert sum(map(float, lengths)) == 3


def test_an_address_opens_nothing_for_another_user(server, clinic, here):
    viewer = Viewer(server, clinic, [here])

    viewer.headers = bearer(server.token("stranger"))

    assert viewer.outcomes() == {"NOT_FOUND"}


def test_an_export_that_is_being_made_is_withheld(server, clinic, here, monkeypatch):
    viewer = Viewer(server, clinic, [here])

    write = Export.write

    def revoke_meanwhile(*arguments):
        for step in write(*arguments):
            take_the_role(server.admin, viewer)
            yield step

    monkeypatch.setattr(Export, "write", revoke_meanwhile)

    clip = {"video": viewer.video.id}
    assert outcome(here.over_grpc, viewer.headers, "Library.Export", clip=clip) == "NOT_FOUND"


@pytest.fixture
def long_export(monkeypatch):
    """Far more bytes than the buffers between a server and its client hold."""

    write = Export.write

    def lengthened(export, outlet, *words):
        [*_, last] = write(export, outlet, *words)
        outlet.write(outlet.take().ljust(LONG_FILE, b"\0"))
        yield last

    monkeypatch.setattr(Export, "write", lengthened)


def close_one_shot(client, viewer):
    pin = {"video": viewer.video.id, "start": 3, "concept": "blood"}
    client.curation.AddPin(curation_pb2.AddPinRequest(pin=pin))


def close_a_moment(client, viewer):
    rule = {"deny": {"video": viewer.video.id, "start": 1.3, "end": 1.5}, "roles": ["student"]}
    client.admin.AddRule(admin_pb2.AddRuleRequest(rule=rule))


@pytest.mark.parametrize(
    ("revoke", "status"),
    [
        (close_one_shot, "ABORTED"),
        (close_a_moment, "ABORTED"),
        (revoke_the_token, "UNAUTHENTICATED"),
    ],
)
def test_it_stops_downloads_that_have_begun(server, clinic, here, long_export, revoke, status):
    viewer = Viewer(server, clinic, [here])
    path = f"/media/videos/{viewer.video.id}/export.mp4"
    with (
        Client(server.address, token=viewer.token.token) as client,
        here.http.stream("GET", path, headers=viewer.headers) as response,
    ):
        over_grpc = client.library.Export(ExportRequest(clip={"video": viewer.video.id}))
        over_http = response.iter_raw()
        assert any(reply.data for reply in over_grpc)
        assert next(over_http)

        revoke(server.admin, viewer)

        with fails_with(status):
            list(over_grpc)
        with pytest.raises(httpx.TransportError):
            list(over_http)
        assert response.num_bytes_downloaded < LONG_FILE / 2


def test_over_http_1_0_a_stopped_download_falls_short_of_its_stated_length(
    server, clinic, here, long_export
):
    viewer, address = Viewer(server, clinic, [here]), urlsplit(server.url)

    @contextmanager
    def download():
        with socket.create_connection((address.hostname, address.port), 60) as connection:
            lines = [f"GET /media/videos/{viewer.video.id}/export.mp4 HTTP/1.0"]
            lines += map(": ".join, {"Host": address.netloc, **viewer.headers}.items())
            connection.sendall("\r\n".join([*lines, "", ""]).encode())
            with HTTPResponse(connection) as response:
                response.begin()
                assert (response.status, response.length) == (200, LONG_FILE)
                yield response

    with download() as response:
        assert len(response.read()) == LONG_FILE
    with download() as response:
        close_a_moment(server.admin, viewer)
        with pytest.raises(IncompleteRead):
            response.read()


def test_a_download_outlasts_changes_that_take_nothing_from_it(server, clinic, here, long_export):
    viewer = Viewer(server, clinic, [here])
    path = f"/media/videos/{viewer.video.id}/export.mp4"
    with here.http.stream("GET", path, headers=viewer.headers) as response:
        delete_the_video(server.admin, Viewer(server, clinic, [here]))

        assert sum(map(len, response.iter_raw())) == LONG_FILE


def test_a_grant_and_a_token_end_on_time_with_no_write(server, clinic, here, monkeypatch):
    until = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=1)
    server.apply(POLICY.replace("name: open", f"until: {until.isoformat()}"))
    viewer = Viewer(server, clinic, [here], expires=until + timedelta(hours=1))

    class Clock:
        @staticmethod
        def now(_zone):
            return moment

    for module in ("service.use_cases.live_state", "service.api.caller"):
        monkeypatch.setattr(f"{module}.datetime", Clock)

    moment = until - timedelta(microseconds=1)
    assert viewer.outcomes() == {"OK"}
    moment = until
    assert viewer.outcomes() == {"NOT_FOUND"}
    moment = until + timedelta(hours=1)
    assert viewer.outcomes() == {"UNAUTHENTICATED"}


def test_nothing_is_served_from_memory_while_the_database_is_down(postgres, server, clinic, here):
    viewer = Viewer(server, clinic, [here])

    with unreachable(postgres, clinic.library.engine.url.database):
        assert viewer.outcomes() == {"UNAVAILABLE"}

    assert viewer.outcomes() == {"OK"}


@contextmanager
def unreachable(postgres, database):
    engine = embedded_engine(postgres).execution_options(isolation_level="AUTOCOMMIT")
    ending = "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = :name"
    with engine.connect() as connection:
        connection.execute(text(f"ALTER DATABASE {database} ALLOW_CONNECTIONS false"))
        try:
            connection.execute(text(ending), {"name": database})
            yield
        finally:
            connection.execute(text(f"ALTER DATABASE {database} ALLOW_CONNECTIONS true"))
    engine.dispose()
