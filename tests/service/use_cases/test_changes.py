import json
import struct
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random

import grpc
import pytest

from catalog.errors import InvalidInput
from catalog.ids import format_id
from ops.listeners import Listening, serving_grpc
from service.api.lanes import STREAMS
from service.store.job_requests import Priority, file_job
from service.use_cases.administering.jobs import queue_jobs
from service.use_cases.mining import words
from service.use_cases.viewing.changes import MOST_PER_USER
from shotbase import Client
from shotbase.v1.admin_pb2 import SetDisabledRequest
from shotbase.v1.curation_pb2 import DeleteVideoRequest
from shotbase.v1.jobs_pb2 import CancelJobRequest, ListJobsRequest
from shotbase.v1.metadata_pb2 import SetMetadataRequest
from tests.support.jobs import OPEN_POLICY, clip, eventually, pin, queue_files, work_off
from tests.support.servers import add_filed, fails_with


@pytest.fixture(autouse=True)
def _quick_looks(monkeypatch):
    monkeypatch.setattr("service.use_cases.viewing.changes.LOOK_SECONDS", 0.05)


@pytest.fixture
def ann(server, library):
    """A student, who may see two videos."""
    for name in ("a.mp4", "b.mp4"):
        add_filed(library, name, ["sport", "nature"])
    server.apply(OPEN_POLICY)
    return server.user("ann", "student")


def close(server, *targets):
    server.apply(OPEN_POLICY + "".join(f"  - {{deny: {t}, roles: [student]}}\n" for t in targets))


def retitle(server, video, title):
    server.admin.metadata.SetMetadata(SetMetadataRequest(video=video, title=title))


def since(client, token=""):
    """The names that changed, the ids that went, and the next token."""
    batches = list(client.watch_videos(token, follow=False))
    names = sorted(video.name for batch in batches for video in batch.videos)
    return names, [i for b in batches for i in b.removed_video_ids], batches[-1].resume_token


def test_a_copy_that_resumes_at_random_equals_the_listing(server, library, ann, monkeypatch):
    monkeypatch.setattr("service.use_cases.viewing.changes.BATCH", 2)
    random, names, copies = Random(0), ["a.mp4", "b.mp4"], [[{}, ""], [{}, ""]]
    for step in range(24):
        match random.choice(["add", "title", "close", "close", "delete"]):
            case "add":
                names.append(f"{step}.mp4")
                add_filed(library, names[-1], ["sport", "nature"])
            case "title":
                retitle(server, random.choice(names), str(step))
            case "close":
                ranges = ["", ", start: 4"]
                close(
                    server,
                    *(f"{{video: {n}{random.choice(ranges)}}}" for n in random.sample(names, 2)),
                )
            case "delete" if len(names) > 2:
                server.admin.curation.DeleteVideo(DeleteVideoRequest(video=names.pop()))
        copy = random.choice(copies)  # two programs share the user
        for batch in ann.watch_videos(copy[1], follow=False):
            copy[0].update((video.video_id, video) for video in batch.videos)
            for gone in batch.removed_video_ids:
                copy[0].pop(gone, None)
            copy[1] = batch.resume_token
            if not batch.caught_up and random.random() < 0.5:
                break
        else:
            assert copy[0] == {video.video_id: video for video in ann.videos()}, step


def test_what_is_hidden_causes_no_event_and_moves_no_token(server, library, ann):
    pin(server, "b.mp4", "nature", start=0, end=8)  # the next one refiles the video, but not this
    close(server, "{video: a.mp4}", "{video: b.mp4, start: 4}", "{concept: medicine}")
    names, removed, token = since(ann)
    assert (names, removed) == (["b.mp4"], [])

    add_filed(library, "c.mp4", ["medicine/surgery"])
    retitle(server, "a.mp4", "Another title")
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video="a.mp4"))
    pin(server, "b.mp4", "food", start=4, end=8)
    since(server.admin)
    assert since(ann, token) == ([], [], token)

    close(server, "{video: b.mp4, start: 3}", "{concept: medicine}")
    assert since(ann, token)[:2] == (["b.mp4"], [])
    for foreign in (token, "nonsense"):
        with fails_with("ABORTED", "begin again"):
            since(server.admin, foreign)


def test_a_revocation_narrows_an_open_stream_and_then_ends_it(server, ann):
    stream = ann.watch_videos()
    first = {video.name: video.video_id for video in next(stream).videos}

    soon = datetime.now(UTC) + timedelta(seconds=1)  # when nothing is written
    close(server, f"{{video: a.mp4}}, from: {soon.isoformat()}")
    assert next(stream).removed_video_ids == [first["a.mp4"]]

    server.admin.admin.SetDisabled(SetDisabledRequest(name="ann", disabled=True))
    with fails_with("UNAUTHENTICATED"):
        next(stream)


def test_a_stream_over_http_is_sent_as_it_happens(server, ann):
    request = json.dumps({"follow": True}).encode()
    with server.http("ann").stream(
        "POST",
        "/shotbase.v1.Changes/WatchVideos",
        content=struct.pack(">BI", 0, len(request)) + request,
        headers={"content-type": "application/connect+json"},
    ) as response:
        chunks = response.iter_bytes()
        assert any(b"a.mp4" in chunk for chunk in chunks)
        retitle(server, "b.mp4", "Meanwhile")
        assert any(b"Meanwhile" in chunk for chunk in chunks)


def test_the_client_takes_a_stream_up_again_after_a_restart(server, library, ann, monkeypatch):
    monkeypatch.setattr("service.api.grpc.server.GRACE_SECONDS", 0)
    with ExitStack() as stack:
        with serving_grpc(library, Listening()) as address:
            client = stack.enter_context(Client(address, token=server.token("ann")))
            stream = stack.enter_context(closing(client.watch_videos()))
            assert len(next(stream).videos) == 2
        retitle(server, "b.mp4", "Meanwhile")

        port = int(address.rpartition(":")[2])
        stack.enter_context(serving_grpc(library, Listening(grpc_port=port)))

        assert [video.title for video in next(stream).videos] == ["Meanwhile"]


def test_streams_are_limited_and_leave_searches_their_room(server, ann):
    def opened(client):
        stream = stack.enter_context(closing(client.watch_videos()))
        next(stream)

    with ExitStack() as stack:
        for _ in range(MOST_PER_USER):
            opened(ann)
        with fails_with("RESOURCE_EXHAUSTED", "a user may have"):
            opened(ann)
        for number in range(STREAMS.running - MOST_PER_USER):
            eventually(lambda n=number: _succeeds(opened, server.user(f"u{n // MOST_PER_USER}")))
        with fails_with("RESOURCE_EXHAUSTED", STREAMS.name):
            opened(server.admin)
        assert len(ann.search(video="a.mp4")) == 2

    eventually(lambda: _succeeds(since, ann))


def _succeeds(ask, client):
    """A call that has ended keeps its place for a moment."""
    try:
        ask(client)
    except grpc.RpcError:
        return False
    return True


def test_one_signal_says_that_pictures_and_words_are_ready(server, library, tmp_path, monkeypatch):
    def readiness():
        return {video.name: video.readiness for video in admin.videos()}

    def mine_words(*arguments):
        meanwhile[arguments[2].name] = readiness()[arguments[2].name]
        if arguments[2].name == "bad.mp4":
            raise InvalidInput("no words today")
        return words.mine_words(*arguments)

    admin, meanwhile = server.admin, {}
    library.settings = replace(library.settings, speech=False, slides=False)
    monkeypatch.setattr("service.worker.stages.mine_words", mine_words)
    good, _ = (admin.upload(clip(tmp_path / f"{n}.mp4", len(n))) for n in ("good", "bad"))
    queue_files(library, clip(tmp_path / "mute.mp4", 5))
    dropped = admin.upload(clip(tmp_path / "dropped.mp4", 6))
    [queued] = admin.watch_jobs(follow=False)
    admin.jobs.CancelJob(CancelJobRequest(job_id=dropped.job_id))

    work_off(library)

    assert meanwhile == {"good.mp4": "mining", "bad.mp4": "mining"}
    assert readiness() == {"good.mp4": "complete", "bad.mp4": "failed", "mute.mp4": "pictures_only"}
    assert [admin.wait_for_video(good)] == admin.videos(readiness="complete")
    with pytest.raises(RuntimeError, match="cancelled"):
        admin.wait_for_video(dropped)
    [ended] = admin.watch_jobs(queued.resume_token, follow=False)
    assert {job.state for job in queued.jobs} == {"queued"}
    assert sorted(job.state for job in ended.jobs) == ["cancelled", *["done"] * 4, "failed"]

    def jobs(**wanted):
        return [(j.stage, j.name) for j in admin.jobs.ListJobs(ListJobsRequest(**wanted)).jobs]

    assert jobs(stage="words", containing="BAD") == [("words", "bad.mp4")]
    assert jobs(video_id=good.video_id) == [("words", "good.mp4"), ("upload", "good.mp4")]
    assert jobs(since=datetime.now(UTC)) == []


def test_the_mining_of_a_hidden_namesake_tells_nothing(server, library, ann, tmp_path, monkeypatch):
    def meanwhile(_files, video, _work):
        told.append(since(ann, token)[:2])
        told.append({v.video_id: v.readiness for v in server.admin.videos()}[format_id(video.id)])

    told, token = [], since(ann)[2]
    monkeypatch.setattr("service.worker.stages.prepare_playback", meanwhile)
    server.admin.upload(clip(tmp_path / "a.mp4", 1), hold=True)
    file = clip(tmp_path / "b.mp4", 2)
    job = file_job("ingest", file, Priority.ASKED_FILE, words=False, metadata={}, hold=True)
    queue_jobs(library.engine, [job])
    monkeypatch.setattr("service.worker.stages.words_are_due", lambda *_: False)

    work_off(library)

    assert told == [([], []), "mining"] * 2


def test_videos_are_listed_by_channel(server, ann):
    server.admin.metadata.SetMetadata(SetMetadataRequest(video="b.mp4", channel="Télé 1"))

    assert [video.name for video in ann.videos(channel="tele 1")] == ["b.mp4"]
    with fails_with("INVALID_ARGUMENT", "complete"):
        ann.videos(readiness="done")
