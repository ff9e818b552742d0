"""Uploads in parts. test_buckets.py sends them to two servers, and through an outage."""

import shutil
from contextlib import ExitStack
from random import Random

import pytest
from sqlalchemy import text

from catalog import ids
from ops.listeners import Listening, serving_grpc
from service.store import staging
from service.store.uploads import claim_arrival
from shotbase import Client, uploading
from shotbase.v1.jobs_pb2 import CancelUploadRequest, ContinueUploadRequest, UploadRequest
from tests.support.jobs import jobs_of
from tests.support.servers import fails_with

CONTENT = Random(0).randbytes(250)


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr(staging, "_LEAST_PART_BYTES", 100)


@pytest.fixture
def upload_id(server):
    return server.admin.jobs.StartUpload(UploadRequest(name="a.mp4", size=len(CONTENT))).upload_id


@pytest.fixture
def send(server, upload_id):
    jobs = server.admin.jobs
    return lambda offset, length=100: jobs.ContinueUpload(
        ContinueUploadRequest(upload_id=upload_id, offset=offset, data=CONTENT[offset:][:length])
    )


def stored(library):
    return [path.read_bytes() for path in library.settings.data.glob("uploads/*/*")]


def test_parts_in_any_order_and_any_number_of_times_make_one_file_and_one_job(library, send):
    random, received, states = Random(1), 0, []
    for offset in (random.choice([0, 50, 100, 200, 900]) for _ in range(40)):
        received = min(received + 100 * (offset == received), len(CONTENT))
        states.append(state := send(offset))
        assert (state.received, state.HasField("job")) == (received, received == len(CONTENT))

    assert stored(library) == [CONTENT]
    assert [job.id for job in jobs_of(library)] == [states[-1].job.job_id]


def test_a_short_part_and_lost_parts_are_refused(library, send):
    with fails_with("INVALID_ARGUMENT", "has 99 bytes, not 100"):
        send(0, 99)
    send(0)
    shutil.rmtree(library.settings.data / "uploads")
    with fails_with("FAILED_PRECONDITION", "send it again"):
        send(100)


def test_a_request_beside_another_only_learns_the_state(library, upload_id, send):
    with library.engine.begin() as connection:
        claim_arrival(connection, ids.parse_id("upload", upload_id), "root")
        assert send(0).received == 0
    assert send(0).received == 100


def test_one_request_hashes_and_places_the_file_outside_any_transaction(library, send, monkeypatch):
    open_ones = text(
        "SELECT count(*) FROM pg_stat_activity JOIN pg_locks USING (pid)"
        " WHERE datname = current_database() AND state = 'idle in transaction'"
        " AND (locktype = 'advisory' OR relation = 'resumable_uploads'::regclass)"
    )
    meanwhile = []

    def watched(step):
        def watch(*given):
            with library.engine.connect() as connection:
                meanwhile.append((connection.scalar(open_ones), send(250).HasField("job")))
            return step(*given)

        return watch

    for name in ("content_hash", "publish"):
        monkeypatch.setattr(staging._OnDisk, name, watched(getattr(staging._OnDisk, name)))

    assert [send(offset).HasField("job") for offset in (0, 100, 200)] == [False, False, True]
    assert (meanwhile, stored(library)) == ([(0, False)] * 2, [CONTENT])


@pytest.mark.parametrize("ending", ["cancelled", "expired"])
def test_an_upload_that_has_ended_takes_no_more(library, server, upload_id, send, ending):
    send(0)
    if ending == "cancelled":
        server.admin.jobs.CancelUpload(CancelUploadRequest(upload_id=upload_id))
        assert stored(library) == []
    else:
        with library.engine.begin() as connection:
            connection.execute(
                text("UPDATE resumable_uploads SET touched = now() - interval '1 day'")
            )
    with fails_with("NOT_FOUND", "no upload"):
        send(100)


def test_the_client_carries_on_with_a_server_that_comes_back(
    library, server, tmp_path, monkeypatch
):
    (tmp_path / "a.mp4").write_bytes(CONTENT)
    offsets, first = [], ExitStack()
    address = first.enter_context(serving_grpc(library, Listening()))
    monkeypatch.setattr(uploading, "_PAUSE_SECONDS", 0.05)

    with first, Client(address, token=server.token("root", "admin")) as client:
        ask = client.jobs.ContinueUpload

        def interrupted(part):
            offsets.append(part.offset)
            if offsets == [0, 100]:
                first.close()
            return (ask if len(offsets) < 3 else server.admin.jobs.ContinueUpload)(part)

        client.jobs.ContinueUpload = interrupted
        job = client.upload(tmp_path / "a.mp4")

    assert (offsets, job.state, stored(library)) == ([0, 100, 100, 200], "queued", [CONTENT])


@pytest.mark.parametrize("changed", [CONTENT[:150], 2 * CONTENT], ids=["shorter", "longer"])
def test_a_file_that_is_still_being_written_is_not_sent_in_part(library, server, tmp_path, changed):
    (file := tmp_path / "a.mp4").write_bytes(CONTENT)

    with Client(server.address, token=server.token("root", "admin")) as client:
        ask = client.jobs.ContinueUpload
        client.jobs.ContinueUpload = lambda part: (file.write_bytes(changed), ask(part))[1]
        with pytest.raises(ValueError, match="changed in size"):
            client.upload(file)

    assert (stored(library), jobs_of(library)) == ([], [])
