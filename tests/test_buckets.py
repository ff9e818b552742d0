"""Videos, uploads and proxies in a real S3 server, behind a line that can fail."""

import os
import shutil
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count
from random import Random
from threading import Event
from urllib.parse import urljoin
from uuid import uuid4
from zipfile import ZipFile

import httpx
import pytest
from typer.testing import CliRunner

from benchmarks.buckets.relay import Relay
from benchmarks.buckets.seaweed import BUCKET, pointed_at, seaweed
from benchmarks.workers.processes import WorkerProcess, wait_for_jobs
from catalog.errors import InvalidInput, Refused
from catalog.settings import Settings
from catalog.storage import bucket, ranges, s3
from catalog.storage.locations import ObjectPath
from indexer.words.sidecars import read_sidecars, sidecars_of
from ops.backup.restoring import restore
from ops.backup.writing import back_up
from ops.bench.server_process import ServerProcess
from ops.cli.main import app
from ops.doctor.files import check_files
from ops.doctor.storage import check_bucket, check_prefixes
from retrieval.media.recording import examine_packed
from service.library import Library
from service.store import staging
from service.store.files import chunks_of, files_to_mine, state_if_there, video_locations
from service.store.shared_media import SharedMedia
from service.store.uploads import kept_files
from service.use_cases.mining.relocating import relocate_uploads
from service.use_cases.mining.watching import Watcher
from service.use_cases.video_files import VideoFiles
from service.worker import attempts
from service.worker.worker import Worker
from shotbase import Client, uploading
from shotbase.v1.admin_pb2 import ApplyPolicyRequest
from shotbase.v1.curation_pb2 import DeleteVideoRequest
from shotbase.v1.jobs_pb2 import ContinueUploadRequest, UploadRequest
from tests.support.databases import external_url, scratch_database
from tests.support.jobs import (
    OPEN_POLICY,
    InProcess,
    clip,
    eventually,
    ingest,
    jobs_of,
    listed,
    pin,
    pins,
    queue_files,
    work_off,
)
from tests.support.numbered_video import marked_sound, numbered, play
from tests.support.servers import Server, fails_with
from tests.support.videos import write_video

SUBTITLES = b"1\n00:00:00,100 --> 00:00:00,600\nthe mitral valve\n"
AWKWARD = ["a b+c.mp4", "100%25 &=?#.mp4", "手術/é ü.mp4", "<x>'\";.mp4", "tab\t~*.mp4", "é.mp4"]


@pytest.fixture(scope="module")
def ports():
    with seaweed(Settings.from_environment().models) as running:
        yield running


@pytest.fixture(scope="module")
def line(ports):
    with Relay(ports.s3) as relay:
        yield relay


@pytest.fixture
def relay(line, monkeypatch):
    """The client itself tries only once, so that a test waits for no pause of its own."""
    line.trouble, line.requests = lambda _: None, []
    ranges.forget_blocks()
    monkeypatch.setattr(attempts, "_LONGEST_WAIT_SECONDS", 0)
    monkeypatch.setattr(attempts, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(uploading, "_PAUSE_SECONDS", 0)
    with pointed_at(line.server_port, AWS_MAX_ATTEMPTS="1"):
        yield line


@pytest.fixture
def top(relay):
    return ObjectPath(f"s3://{BUCKET}/{uuid4().hex}")


@pytest.fixture
def storage(library, top):
    """The library keeps its uploads and proxies there."""
    keep_in(library, top / "library")
    return top / "library"


def keep_in(library, prefix):
    library.settings = replace(library.settings, storage=prefix, speech=False, slides=False)
    library.files = VideoFiles(library.engine, library.settings)


def put(path, content):
    bucket.put(path, content if isinstance(content, bytes) else content.read_bytes())
    return path


def failing(trouble, wanted, times):
    """For the next requests of some kind."""
    left = iter(range(times))
    return lambda request: trouble if wanted(request) and next(left, None) is not None else None


def reads_content(request):
    return request.reads_content


def everything_in(folder):
    return [path for path, _ in bucket.objects(BUCKET, bucket.prefix_of(folder))]


def segments_of(web, name):
    address = f"/media/videos/{name}/playlist.m3u8"
    lines = web.get(address).raise_for_status().text.splitlines()
    return [urljoin(address, line) for line in lines if not line.startswith("#")]


def frames_of(web, segments, tmp_path):
    stream = b"".join(web.get(segment).raise_for_status().content for segment in segments)
    (tmp_path / "played.ts").write_bytes(stream)
    return play(tmp_path / "played.ts").numbers


def lecture(path, frames=20, **coding):
    sound = {"sound": marked_sound(frames / 10, [(0, 1)], 48_000), "sound_rate": 48_000}
    return write_video(path, numbered(frames), rate=10, **sound, **coding)


def padded(path, megabytes):
    """With a box that players skip."""
    filler = Random(0).randbytes(megabytes << 20)
    path.write_bytes(path.read_bytes() + (len(filler) + 8).to_bytes(4) + b"free" + filler)
    return path


def test_any_read_gives_the_bytes_of_the_version_that_was_opened(top, relay, monkeypatch):
    monkeypatch.setattr(ranges, "_BLOCK", 100)
    monkeypatch.setattr(ranges, "_MOST_KEPT", 8)
    random = Random(0)
    path = put(top / "a", content := random.randbytes(20_001))
    file = path.open("rb")
    for _ in range(40):
        start, size = random.randrange(21_000), random.choice([0, 1, 100, 101, 5000])
        assert (file.seek(start), file.read(size)) == (start, content[start : start + size])
    assert len(ranges._recent) <= 8

    file.seek(0), relay.requests.clear()
    assert b"".join(iter(lambda: file.read(30), b"")) == content
    assert len(relay.requests) < 20
    assert all({"if-match", "range"} <= request.headers.keys() for request in relay.requests)

    version = path.version()
    relay.trouble = failing("cut", reads_content, 2)
    assert ranges.read_range(version, 5, 9000) == content[5:9000]
    relay.trouble = failing("other version", reads_content, 1)
    for change in (lambda: None, lambda: put(path, content[::-1]), lambda: bucket.delete(path)):
        change()
        with pytest.raises(s3.Replaced):
            ranges.read_range(version, 0, 10)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
def test_an_object_is_examined_as_its_file_is(top, tmp_path, name):
    file = lecture(tmp_path / name)

    assert examine_packed(put(top / name, file), False) == examine_packed(file, False)


def test_a_fault_gives_its_cause(top, relay):
    path = put(top / "a.mp4", b"content")
    for variable, cause in [
        ("AWS_ACCESS_KEY_ID", "does not know the key"),
        ("AWS_SECRET_ACCESS_KEY", "refuses AWS_SECRET_ACCESS_KEY"),
    ]:
        with (
            pointed_at(relay.server_port, **{variable: "wrong"}),
            pytest.raises(s3.StoreRefusal, match=cause),
        ):
            bucket.state(path)
    for ask in (bucket.state, bucket.was_removed, bucket.is_folder):
        with pytest.raises(s3.StoreRefusal, match='no bucket "absent"'):
            ask(ObjectPath("s3://absent/a.mp4"))
    relay.trouble = failing((403, "InvalidObjectState"), reads_content, 1)
    with pytest.raises(s3.StoreRefusal, match=r"a\.mp4: it is archived"):
        list(chunks_of(path))
    relay.trouble = failing((503, "SlowDown"), reads_content, 2)
    with pytest.raises(s3.StoreAway, match="SlowDown"):
        list(chunks_of(path))
    with pointed_at(relay.server_port):  # as users have it
        assert list(chunks_of(path)) == [b"content"]


def test_a_gateway_that_has_lost_the_store_says_nothing_of_an_object(top, relay):
    path = put(top / "a.srt", SUBTITLES)
    version, relay.trouble = path.version(), lambda _: (404, "404")  # boto3's code for no code

    for ask in (state_if_there, bucket.is_missing, bucket.delete, lambda p: read_sidecars([p], "")):
        with pytest.raises(s3.StoreAway):
            ask(path)
    with pytest.raises(s3.StoreAway):
        ranges.read_range(version, 0, 1)


def test_proxies_make_way_for_new_ones_and_other_objects_are_left_alone(top):
    proxies, foreign = SharedMedia(top), put(top / "2019/reel.mp4", bytes(50))
    for content in "ab":
        proxies.keep(64 * content, "proxy", [bytes(10)], 10)
    assert proxies.size() == 20

    proxies.shrink_to(15)

    assert (proxies.size(), len(everything_in(top))) == (10, 2)
    assert foreign in everything_in(top)


def test_the_librarys_own_prefix_is_not_mined(top, tmp_path):
    settings = Settings(tmp_path, tmp_path, storage=top / "library")

    assert video_locations([f"{top}/lib/"], settings) == [top / "lib"]
    for overlapping in (top, top / "library", top / "library/proxies/a"):
        with pytest.raises(InvalidInput, match="own uploads"):
            video_locations([str(overlapping)], settings)


@pytest.mark.usefixtures("commands_open_library")
def test_awkward_keys_are_ingested(server, top, tmp_path):
    content = clip(tmp_path / "a.mp4", 1).read_bytes()
    for key in (*AWKWARD, ".hidden/a.mp4", "notes.txt"):
        put(top / key, content)
    put(top / "folder/", b"")

    found = list(files_to_mine([top]))
    queued = CliRunner().invoke(app, ["ingest", f"{top}/", "--no-words", "--no-wait"])
    work_off(server.library)

    assert sorted(found) == sorted(top / key for key in AWKWARD)
    assert queued.exit_code == 0, queued.output
    assert [job.state for job in jobs_of(server.library, "ingest")] == ["done"] * len(AWKWARD)
    assert [state for _, state in listed(server.admin)] == ["ready"]


def test_a_watched_prefix_is_followed_as_a_folder_is(
    library, server, top, storage, relay, tmp_path
):
    folder = top / "videos"
    watcher = Watcher(library.engine, folder, names_collections=True)

    def catch_up():
        for _ in range(3):
            watcher.scan()
        work_off(library)
        return [(video.name, video.collection) for video in server.admin.videos()]

    first, second = (clip(tmp_path / f"{seed}.mp4", seed) for seed in (1, 2))
    put(folder / "Medicine/Heart/a.mp4", first)
    assert catch_up() == [("a.mp4", "Medicine/Heart")]
    put(folder / "Medicine/Heart/A.en.srt", SUBTITLES)
    catch_up()
    assert "A.en.srt: 1 lines" in jobs_of(library, "words")[-1].detail

    pinned = pin(server, "a.mp4")
    put(folder / "Medicine/Heart/b.mp4", first)
    bucket.delete(folder / "Medicine/Heart/a.mp4")
    relay.trouble = failing((503, "SlowDown"), reads_content, 99)
    assert catch_up() == [("a.mp4", "Medicine/Heart")]
    relay.trouble = lambda _: None
    assert (catch_up(), pins(server)) == ([("b.mp4", "Medicine/Heart")], [pinned])

    put(folder / "Medicine/Heart/b.mp4", second)
    assert catch_up() == [("b.mp4", "Medicine/Heart")]
    assert listed(server.admin) == [("b.mp4", "held")]  # in the place of one that had a pin
    bucket.remove(folder)
    assert catch_up() == []
    assert sum(job.did_work for job in jobs_of(library, "watch")) == 2


def test_a_poll_of_many_pages_reads_no_content_and_a_broken_one_loses_nothing(
    library, server, top, relay, ports, tmp_path
):
    with pointed_at(ports.s3):
        for number in range(1001):
            put(top / f"n{number:04}.txt", b"")
        last = put(top / "z.mp4", clip(tmp_path / "z.mp4", 1))
        subtitles = put(top / "Z.de.srt", SUBTITLES)
    ingest(library, last)
    watcher = Watcher(library.engine, top)
    watcher.scan(), watcher.scan()
    assert [job.name for job in jobs_of(library, "watch")] == ["z.mp4"]
    assert sidecars_of(last) == [subtitles]

    relay.requests.clear()
    watcher.scan()
    assert [("list-type" in request.target) for request in relay.requests] == [True] * 3
    for trouble in ("cut", (500, "InternalError")):
        relay.trouble = failing(trouble, lambda request: "continuation" in request.target, 9)
        with pytest.raises(s3.StoreAway):
            watcher.scan()
    assert listed(server.admin) == [("z.mp4", "ready")]


def test_an_outage_in_the_middle_of_mining_damages_nothing(
    library, server, top, relay, tmp_path, monkeypatch
):
    monkeypatch.setattr(ranges, "_BLOCK", 1024)
    monkeypatch.setattr(ranges, "_MOST_KEPT", 0)
    path, away = put(top / "a.mkv", clip(tmp_path / "a.mkv", 1, 2)), iter([1, 2, 3, 4])

    class Interrupted(InProcess):
        """Each try at mining loses the store after more reads than the last."""

        def run(self, function, arguments, progress):
            relay.trouble = lambda _: None
            if function.__name__ == "mine_with" and (after := next(away, None)):
                reads = count()
                relay.trouble = lambda _: "drop" if next(reads) >= after else None
            try:
                return super().run(function, arguments, progress)
            finally:
                relay.trouble = lambda _: None

    queue_files(library, path)
    work_off(library, Interrupted())

    assert next(away, None) is None
    [job] = jobs_of(library, "ingest")
    assert (job.state, job.detail, job.failures) == ("done", "2 shots", 0)
    assert listed(server.admin) == [("a.mkv", "ready")]


def test_playback_outlasts_an_outage_and_never_shows_a_replaced_object(
    library, server, top, relay, tmp_path
):
    ingest(library, path := put(top / "a.mp4", lecture(tmp_path / "a.mp4")))
    server.apply(
        f"{OPEN_POLICY}  - {{deny: {{video: a.mp4, start: 1.5, end: 2}}, roles: [student]}}"
    )
    web = server.http("ann", "student")
    segments = segments_of(web, "a.mp4")

    for trouble, wanted in [("drop", reads_content), ((404, "NoSuchBucket"), bool)]:
        relay.trouble = failing(trouble, wanted, 99)
        ranges.forget_blocks()
        answer = web.get(segments[0])
        assert answer.status_code == 503
        assert not any(word in answer.text for word in (BUCKET, top.name, "s3:", "127.0.0.1"))
    relay.trouble = lambda _: None
    assert frames_of(web, segments, tmp_path) == list(range(15))

    other = lecture(tmp_path / "other.mp4", 30)

    def replace_before_it_is_read(request):
        if request.reads_content:
            relay.trouble = lambda _: None
            put(path, other)

    relay.trouble = replace_before_it_is_read
    ranges.forget_blocks()
    assert [web.get(segments[0]).status_code for _ in range(2)] == [503, 503]
    assert "missing or has changed" in web.get(segments[0]).text


def test_an_upload_outlasts_an_outage_and_goes_with_its_video(
    library, server, storage, relay, tmp_path, monkeypatch
):
    file = padded(lecture(tmp_path / "é 1.mp4"), 9)
    troubles = [
        failing("drop", lambda r: r.method == "PUT" and r.target.endswith("8388608"), 2),
        failing((503, "SlowDown"), lambda r: "partNumber=2" in r.target, 1),
    ]
    relay.trouble = lambda request: next(filter(None, (t(request) for t in troubles)), None)

    with Client(server.address, token=server.token("root", "admin")) as client:
        job = client.upload(file)
    first_parts = [r for r in relay.requests if r.method == "PUT" and r.target.endswith("0" * 15)]
    [kept] = everything_in(storage)
    assert (len(first_parts), kept.name) == (1, "é 1.mp4")
    assert b"".join(chunks_of(kept)) == file.read_bytes()
    assert not s3.request("list_multipart_uploads", BUCKET).get("Uploads")
    work_off(library)
    assert listed(server.admin) == [("é 1.mp4", "ready")]
    assert not (library.settings.data / "uploads").exists()

    relay.trouble = lambda _: "drop"
    with fails_with("UNAVAILABLE", "the storage is unavailable"):
        server.admin.upload(file)
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video=job.video_id))
    relay.trouble = lambda _: None
    staging.draft_in(storage / "uploads", 1).write(0, b"left behind")
    Worker(library)._tidy()
    assert len(everything_in(storage)) == 1
    monkeypatch.setattr(staging, "ABANDONED_SECONDS", -60)
    Worker(library)._tidy()
    assert everything_in(storage) == []


def test_uploads_are_moved_backed_up_and_restored(
    library, server, postgres, encoder, top, relay, tmp_path
):
    def verdicts(opened):
        with opened.engine.connect() as connection:
            found = check_bucket(opened.settings), check_files(connection, deep=False)
            findings = [*found[0], *found[1], *check_prefixes(connection, opened.settings)]
        return {finding.check: finding.detail for finding in findings if finding.verdict != "ok"}

    server.admin.upload(lecture(tmp_path / "mined.mp4"))
    work_off(library)
    server.admin.upload(clip(tmp_path / "waiting.mp4", 2))
    server.admin.upload(clip(tmp_path / "rotten.mp4", 3))
    [rotten] = library.settings.data.glob("uploads/*/rotten.mp4")
    rotten.write_bytes(b"other bytes")
    keep_in(library, top / "first")

    moved = {
        m.path.name: m.problem[:10] for m in relocate_uploads(library.engine, library.settings)
    }

    assert moved == {"mined.mp4": "", "waiting.mp4": "", "rotten.mp4": "it is not "}
    assert verdicts(library) == {"uploads still in the data folder": "rotten.mp4"}
    relay.trouble = failing(
        (403, "InvalidObjectState"), lambda r: r.reads_content and "mined" in r.target, 1
    )
    assert "archived" in verdicts(library)["videos that cannot be read from their bucket"]

    source = replace(library.settings, database_url=external_url(postgres, library.engine))
    assert back_up(replace(source, storage=None), tmp_path / "all.zip") == []
    back_up(source, tmp_path / "less.zip", with_bucket=False)
    assert "mined.mp4" not in " ".join(ZipFile(tmp_path / "less.zip").namelist())
    with scratch_database(postgres) as engine:
        beside = replace(source, database_url=external_url(postgres, engine), data=tmp_path / "b")
        with pytest.raises(Refused, match="--take-over"):
            restore(beside, tmp_path / "less.zip")
        assert restore(beside, tmp_path / "less.zip", take_over=True).schema
    bucket.remove(top / "first")
    assert [path.name for path in back_up(source, tmp_path / "lacking.zip")] == ["mined.mp4"]
    for prefix in (top / "second", None):
        with scratch_database(postgres) as engine:
            url = external_url(postgres, engine)
            settings = replace(
                source, database_url=url, data=tmp_path / f"{bool(prefix)}", storage=prefix
            )
            restore(settings, tmp_path / "all.zip", resume=True)
            with closing(Library(engine, settings, encoder)) as again, Server(again) as serving:
                serving.tokens = server.tokens
                web = serving.http("root")
                assert frames_of(web, segments_of(web, "mined.mp4"), tmp_path) == list(range(20))
                assert verdicts(again) == {}
                assert len(list(kept_files((prefix or settings.data) / "uploads"))) == 3


class Machine(ExitStack):
    """A server or a worker with a disk of its own: in this process, or in a process of its own."""

    def __init__(self, kind, library, settings, encoder):
        super().__init__()
        self.data = settings.data
        if encoder is None:
            start = WorkerProcess if kind == "worker" else lambda s: ServerProcess(s, "--no-worker")
            self.running = self.enter_context(start(settings))
            self.callback(self.running.process.kill)
        else:
            own = self.enter_context(closing(Library(library.engine, settings, encoder)))
            self.running = self.enter_context(
                Worker(own, sandbox=InProcess()) if kind == "worker" else Server(own)
            )

    def lose(self):
        self.close()
        shutil.rmtree(self.data, ignore_errors=True)
        ranges.forget_blocks()


LONG = pytest.mark.skipif(not os.environ.get("SHOTBASE_LONG_RUN"), reason="needs SHOTBASE_LONG_RUN")


@pytest.mark.parametrize("apart", [False, pytest.param(True, marks=LONG)])
def test_machines_that_share_only_the_database_and_the_bucket(
    library, server, storage, relay, postgres, encoder, tmp_path, apart, request, monkeypatch
):
    for stage in ("SPEECH", "SLIDES"):
        monkeypatch.setenv(f"SHOTBASE_{stage}", "off")

    def start(kind):
        url = external_url(postgres, library.engine)
        settings = replace(library.settings, data=tmp_path / uuid4().hex[:8], database_url=url)
        request.addfinalizer(
            (machine := Machine(kind, library, settings, None if apart else encoder)).close
        )
        return machine

    def client(machine, *user):
        return machine.enter_context(Client(machine.running.address, token=server.token(*user)))

    def web(machine):
        headers = {"authorization": f"Bearer {server.token('ann', 'student')}"}
        return machine.enter_context(
            httpx.Client(base_url=machine.running.url, headers=headers, timeout=120)
        )

    server.apply(OPEN_POLICY)
    first, second = start("server"), start("server")
    content = padded(lecture(tmp_path / "tape.mp4", codec="mpeg4"), 8).read_bytes()
    jobs = client(first, "root", "admin").jobs
    state = jobs.StartUpload(UploadRequest(name="tape.mp4", size=len(content)))
    part = ContinueUploadRequest(upload_id=state.upload_id, data=content[: state.part_bytes])
    part.offset = jobs.ContinueUpload(part).received
    first.lose()
    part.data = content[part.offset :]
    assert client(second, "root").jobs.ContinueUpload(part).job.state == "queued"

    is_reading = Event()

    def hang_once(asked):
        if asked.reads_content and not is_reading.is_set():
            is_reading.set()
            time.sleep(1)
            return "drop"
        return None

    relay.trouble, doomed = hang_once, start("worker")
    eventually(is_reading.is_set)
    doomed.lose()
    workers = start("worker"), start("worker")
    wait_for_jobs(library.engine, 600)
    assert [job.state for job in jobs_of(library, "upload", "words", "proxy")] == ["done"] * 3
    for worker in workers:
        worker.lose()

    third = start("server")
    relay.requests.clear()
    for machine in (second, third):
        assert client(machine, "ann", "student").search(video="tape.mp4")[0].video == "tape.mp4"
        segments = segments_of(web(machine), "tape.mp4")
        assert frames_of(web(machine), segments, tmp_path) == list(range(20))
    assert any("/proxies/" in asked.target for asked in filter(reads_content, relay.requests))
    assert len(jobs_of(library, "proxy")) == 1

    closed = ApplyPolicyRequest(content=b"roles: [student]\nrules: []", force=True)
    client(second, "root").admin.ApplyPolicy(closed)
    assert web(third).get(segments[0]).status_code == 404


@pytest.mark.parametrize("parts", [1, 2])
def test_a_part_that_is_replaced_after_it_was_hashed_is_not_published(top, parts):
    content = bytes(parts * staging.part_bytes(0))
    with staging.passing_draft(top) as draft:
        draft.fill([content], len(content))
        draft.content_hash(len(content))
        put(everything_in(top)[-1], b"other")

        with pytest.raises(s3.Replaced):
            draft.publish(top / "whole")

    assert everything_in(top) == []
