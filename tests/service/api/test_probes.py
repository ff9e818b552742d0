from dataclasses import replace

import grpc
import httpx
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import select

from catalog.schema.access import audit_log
from ops.listeners import Listening
from shotbase.v1.auth_pb2 import LoginRequest
from shotbase.v1.auth_pb2_grpc import AuthStub
from tests.support.databases import database_closed
from tests.support.servers import Server, add_filed, fails_with

SERVING, NOT_SERVING = HealthCheckResponse.SERVING, HealthCheckResponse.NOT_SERVING


def test_readiness_follows_the_database_and_the_shutdown(library, postgres):
    listening = Listening()
    with Server(library, listening) as server, grpc.insecure_channel(server.address) as channel:
        health = HealthStub(channel)
        watched = health.Watch(HealthCheckRequest(), timeout=60)

        def probes():
            live, ready = (httpx.get(f"{server.url}/{p}").status_code for p in ("livez", "readyz"))
            return next(watched).status, health.Check(HealthCheckRequest()).status, live, ready

        assert probes() == (SERVING, SERVING, 200, 200)
        with database_closed(postgres, library.engine.url.database):
            assert probes() == (NOT_SERVING, NOT_SERVING, 200, 503)
        assert probes() == (SERVING, SERVING, 200, 200)
        listening.stopping.set()
        assert probes() == (NOT_SERVING, NOT_SERVING, 200, 503)


def test_health_knows_its_services_and_watchers_delay_no_check(server):
    known, unknown = (HealthCheckRequest(service=name) for name in ("shotbase.v1.Auth", "other"))
    with grpc.insecure_channel(server.address) as channel:
        health = HealthStub(channel)
        watchers = [health.Watch(known, timeout=60) for _ in range(20)]

        assert {next(watcher).status for watcher in watchers} == {SERVING}
        assert health.Check(known, timeout=60).status == SERVING
        assert next(health.Watch(unknown)).status == HealthCheckResponse.SERVICE_UNKNOWN
        with fails_with("NOT_FOUND"):
            health.Check(unknown)


def test_metrics_need_their_own_token_and_quote_no_request(server):
    url, admin = f"{server.url}/metrics", server.http("root", "admin")
    assert admin.get(url).status_code == 404
    server.library.settings = replace(server.library.settings, metrics_token="s3cret")
    assert (httpx.get(url).status_code, admin.get(url).status_code) == (401, 401)

    def scrape():
        text = httpx.get(url, headers={"authorization": "Bearer s3cret"}).text
        assert "private" not in text
        families = text_string_to_metric_families(text)
        return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}

    before = scrape()
    add_filed(server.library, "private.mp4", ["unsorted"])
    admin.get("/media/videos/private.mp4/playlist.m3u8")
    admin.get("/private")
    server.admin.video("private.mp4")
    with fails_with("NOT_FOUND"):
        server.admin.video("private.mkv")
    after = scrape()

    for status in ("OK", "NOT_FOUND"):
        key = ("shotbase_request_seconds_count", "Library.GetVideo", status, "grpc")
        assert after[key] - before.get(key, 0) == 1
    assert (after["shotbase_database_up",], after["shotbase_jobs", "queued"]) == (1, 0)


def test_a_forwarded_address_counts_only_behind_a_proxy(library):
    forwarded = {"x-forwarded-for": "192.0.2.1, 192.0.2.7"}
    for proxied in (False, True):
        with (
            Server(library, Listening(behind_tls_proxy=proxied)) as server,
            grpc.insecure_channel(server.address) as channel,
        ):
            with fails_with("UNAUTHENTICATED"):
                AuthStub(channel).Login(LoginRequest(user="a"), metadata=list(forwarded.items()))
            httpx.post(f"{server.url}/shotbase.v1.Auth/WhoAmI", json={}, headers=forwarded)

    library.audit.flush()
    with library.engine.connect() as connection:
        addresses = connection.scalars(select(audit_log.c.address).order_by(audit_log.c.id))
        assert list(addresses) == ["127.0.0.1"] * 2 + ["192.0.2.7"] * 2
