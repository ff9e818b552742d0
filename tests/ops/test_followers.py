"""One `serve` of two processes."""

import os
import signal
import socket
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from catalog.errors import Unavailable
from ops import followers
from ops.bench.server_process import ServerProcess, processor_seconds
from ops.listeners import Listening
from shotbase import Client
from tests.support.databases import external_url
from tests.support.jobs import OPEN_POLICY, deny, eventually
from tests.support.servers import add_filed

CONNECTIONS = 24  # all reach the same one of two processes once in eight million runs


def scrape(url):
    text = httpx.get(f"{url}/metrics", headers={"authorization": "Bearer s3cret"}).text
    samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
    return {(s.name, s.labels.get("call"), s.labels.get("status")): s.value for s in samples}


def has_ended(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def cores_of_grpc(process_id):
    """Of its own threads, which give way to the loop."""
    found = defaultdict(list)
    for thread in map(int, (one.name for one in Path(f"/proc/{process_id}/task").iterdir())):
        with suppress(ProcessLookupError):
            found[os.sched_getscheduler(thread)].append(sorted(os.sched_getaffinity(thread)))
    cores = min(found[os.SCHED_BATCH], key=len)
    assert found[os.SCHED_BATCH] == [cores] * len(found[os.SCHED_BATCH])
    return cores


def test_two_processes_act_as_one_server(server, postgres, monkeypatch):
    library = server.library
    settings = replace(library.settings, database_url=external_url(postgres, library.engine))
    monkeypatch.setenv("SHOTBASE_METRICS_TOKEN", "s3cret")
    for name in ("first.mp4", "second.mp4"):
        add_filed(library, name, ["unsorted"] * 5)
    server.apply(OPEN_POLICY)
    example = server.user("ann", "student").search(video="first.mp4")[0].shot_id
    searches = "shotbase_request_seconds_count", "Library.Search", "OK"

    with ServerProcess(settings, "--no-worker", "--processes=2") as both:
        clients = [
            server.enter_context(Client(both.address, token=server.tokens["ann"]))
            for _ in range(CONNECTIONS)
        ]

        def found():
            return {frozenset(hit.video for hit in c.search(shot=example)) for c in clients}

        assert found() == found() == {frozenset({"first.mp4", "second.mp4"})}
        deny(server, "second.mp4")
        assert found() == {frozenset({"first.mp4"})}
        eventually(
            lambda: all(scrape(both.url).get(searches) == 3 * CONNECTIONS for _ in range(12))
        )
        eventually(lambda: scrape(both.url)["shotbase_processes", None, None] == 2)

        stray = Listening(grpc_port=int(both.address.rpartition(":")[2]))
        with pytest.raises(Unavailable, match="--grpc-port"), stray.claimed():
            pass

        [first] = both.followers()
        usable = sorted(os.sched_getaffinity(0))
        own = [[core] for core in usable] if len(usable) == 2 else [usable] * 2
        assert [cores_of_grpc(one) for one in (both.process.pid, first)] == own
        os.kill(first, signal.SIGKILL)
        [second] = eventually(lambda: [one for one in both.followers() if one != first])
        assert found() == {frozenset({"first.mp4"})}
        assert scrape(both.url)[searches] >= 3 * CONNECTIONS

        eventually(lambda: processor_seconds(second) > 0.5)
        both.process.kill()
        eventually(lambda: has_ended(second))
    socket.create_server(("127.0.0.1", stray.grpc_port)).close()


def test_ports_are_claimed_before_they_are_listened_on():
    with Listening().claimed() as first:
        assert len({0, first.grpc_port, first.http_port}) == 3
        with pytest.raises(Unavailable, match="--http-port"), replace(first, grpc_port=0).claimed():
            pass
    with first.claimed() as again:
        assert again == first


@pytest.mark.parametrize("hosts", [("0.0.0.0", "127.0.0.1"), ("127.0.0.1", "0.0.0.0")])
def test_a_port_on_every_address_is_also_that_port_on_one(hosts):
    with Listening(hosts[0], behind_tls_proxy=True).claimed() as first:
        second = replace(first, host=hosts[1])
        with pytest.raises(Unavailable, match="has that port"), second.claimed():
            pass


def test_servers_on_two_addresses_may_use_one_number():
    with Listening().claimed() as first, replace(first, host="127.0.0.2").claimed() as second:
        assert second.grpc_port == first.grpc_port


@pytest.mark.parametrize(
    ("cores", "asked", "count"), [(1, None, 1), (4, None, 4), (64, None, 8), (2, 5, 5)]
)
def test_there_is_a_process_for_each_core(library, monkeypatch, cores, asked, count):
    monkeypatch.setattr(followers, "cpu_count", lambda: cores)

    assert (
        followers.process_count(library.engine, replace(library.settings, processes=asked)) == count
    )


def test_the_processes_fit_the_connections_of_the_database(library, monkeypatch):
    monkeypatch.setattr(followers, "cpu_count", lambda: 8)
    monkeypatch.setattr(followers, "_CONNECTIONS", 150)

    assert followers.process_count(library.engine, replace(library.settings, processes=None)) == 2
