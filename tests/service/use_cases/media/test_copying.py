"""Renditions, proxies, shared encoding, and exports that leave while they are made."""

import threading
from concurrent.futures import ThreadPoolExecutor
from time import sleep
from urllib.parse import urljoin

import grpc
import pytest
from prometheus_client.parser import text_string_to_metric_families

from catalog.vocabulary import Event
from retrieval.media import thumbnails
from retrieval.media.encoding import FrameEncoder
from service.api.monitoring import exposition
from service.use_cases.sandbox import Work
from service.use_cases.viewing.proxies import prepare_playback
from shotbase.v1.curation_pb2 import DeleteVideoRequest
from shotbase.v1.library_pb2 import ExportRequest, GetPlaybackRequest
from tests.support.jobs import eventually, jobs_of, work_off
from tests.support.numbered_video import numbered, play
from tests.support.planted_videos import FRAMES, RATE, PlantedShot, PlantedVideo, id_of, plant
from tests.support.videos import write_video

PERMITTED_FRAMES = [*range(10), *range(20, 40)]


@pytest.fixture
def add(server, student, tmp_path):
    """Plants a video whose second second is denied to Ann."""

    def added(name, size=(80, 16), **coding):
        path = write_video(tmp_path / name, numbered(FRAMES, size), rate=RATE, **coding)
        content, concepts = path.read_bytes(), ["sport", "medicine/surgery", "food", "food"]
        shots = (
            PlantedShot(id_of(content), n, n + 1, c, Event.OTHER) for n, c in enumerate(concepts)
        )
        plant(server.library, video := PlantedVideo(name, content, tuple(shots)), tmp_path)
        return video

    return added


@pytest.fixture
def old_tape(add):
    return add("tape.mkv", codec="mpeg4")


@pytest.fixture
def web(server, student):
    return server.http("ann")


def listed(web, address):
    lines = web.get(address).raise_for_status().text.splitlines()
    return [urljoin(address, line) for line in lines if not line.startswith("#")]


def segments_of(web, video):
    return listed(web, f"/media/videos/{video.id}/playlist.m3u8")


def played(web, segments):
    return play(b"".join(web.get(address).raise_for_status().content for address in segments))


def metrics(server):
    families = text_string_to_metric_families(exposition(server.library).decode())
    return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}


def seconds(server, use="playback"):
    found = metrics(server)
    made = ("copied", "encoded")
    return [round(found["shotbase_media_seconds_total", how, use], 3) for how in made]


def test_the_source_s_size_comes_first_and_smaller_renditions_are_made_on_request(
    add, student, web
):
    video = add("large.mp4", (800, 736), options={"preset": "ultrafast"})
    clip = {"video": video.id, "start": 0.8, "end": 2.2}
    addresses = student.library.GetPlayback(GetPlaybackRequest(clip=clip))

    playlists = listed(web, addresses.master_playlist)

    renditions = [played(web, listed(web, playlist)) for playlist in playlists]
    assert playlists[0] == addresses.playlist
    assert [r.pictures[0].shape[:2] for r in renditions] == [(736, 800), (720, 782), (360, 390)]
    assert [r.numbers for r in renditions] == [[8, 9, 20, 21]] * 3
    assert web.get(f"/media/videos/{video.id}/1080p.m3u8").status_code == 404


def test_a_proxy_is_made_once_and_losing_it_costs_only_time(server, old_tape, web):
    before = [segments_of(web, old_tape) for _ in range(2)]
    assert played(web, before[0]).numbers == PERMITTED_FRAMES
    assert seconds(server) == [0, 3]

    work_off(server.library)

    after = segments_of(web, old_tape)
    assert played(web, after).numbers == PERMITTED_FRAMES
    assert seconds(server) == [3, 3]
    assert [job.state for job in jobs_of(server.library, "proxy")] == ["done"]
    assert metrics(server)["shotbase_disk_used_bytes", "proxies"] > 0
    assert metrics(server)["shotbase_viewers",] == 1

    for proxy in server.library.files.proxies.folder.glob("*/*"):
        proxy.unlink()
    assert played(web, after).numbers == PERMITTED_FRAMES
    segments_of(web, old_tape)
    assert [job.state for job in jobs_of(server.library, "proxy")] == ["done", "queued"]


def test_a_new_video_gets_its_proxy_unasked_and_takes_it_along_when_deleted(
    server, student, old_tape, lecture, tmp_path
):
    files, videos = server.library.files, server.library.live.contents().videos
    for video in videos.values():
        prepare_playback(files, video, Work())
    work_off(server.library)

    student.export(old_tape.id, tmp_path / "out.mp4")

    assert [job.name for job in jobs_of(server.library, "proxy")] == [old_tape.name]
    assert (play(tmp_path / "out.mp4").numbers, seconds(server, "export")) == (
        PERMITTED_FRAMES,
        [3, 0],
    )
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video=old_tape.id))
    assert files.proxies.size() == 0


@pytest.mark.parametrize(("budget", "jobs"), [(0, []), (500, ["failed"])])
def test_proxies_stay_within_their_budget(server, old_tape, web, budget, jobs):
    server.library.files.proxies.budget = budget
    for _ in range(2):
        assert played(web, segments_of(web, old_tape)).numbers == PERMITTED_FRAMES
        work_off(server.library)

    assert [job.state for job in jobs_of(server.library, "proxy")] == jobs
    assert server.library.files.proxies.size() == 0


@pytest.fixture
def encodings(monkeypatch):
    """The thread of each frame that is encoded. Encoding is slow."""
    threads, encode = [], FrameEncoder.encode

    def slowly(*arguments):
        threads.append(threading.current_thread().name)
        sleep(0.05)
        return encode(*arguments)

    monkeypatch.setattr(FrameEncoder, "encode", slowly)
    return threads


def test_a_piece_is_encoded_once_for_all_who_ask_and_apart_from_requests(old_tape, web, encodings):
    first = segments_of(web, old_tape)[0]

    with ThreadPoolExecutor(6) as viewers:
        answers = list(viewers.map(lambda _: web.get(first).content, range(6)))

    assert len(set(answers)) == 1
    assert len(encodings) == len(play(answers[0]).pictures)
    assert all(name.startswith("encoder") for name in encodings)


def test_an_export_starts_before_it_is_made_and_cancelling_stops_the_work(
    server, old_tape, encodings
):
    responses = server.admin.library.Export(ExportRequest(clip={"video": old_tape.id}))

    first = next(response for response in responses if response.data)
    responses.cancel()

    eventually(lambda: not list(server.library.settings.data.glob(".partial-*")))
    assert 0 < first.progress < 0.5
    assert len(encodings) < FRAMES
    with pytest.raises(grpc.RpcError):
        next(responses)


@pytest.mark.parametrize("kind", ["mp4", "mov", "zip"])
def test_progress_rises_to_one(student, lecture, tmp_path, kind):
    request, told = ExportRequest(search={"video": lecture.id}), []

    student.save(request, tmp_path / f"out.{kind}", on_progress=told.append)

    assert told == sorted(told)
    assert (told[0], told[-1], len(set(told)) > 3) == (0, 1, True)


@pytest.mark.parametrize("step", [(FrameEncoder, "finish"), (thumbnails, "thumbnail")])
def test_nothing_of_a_file_that_was_replaced_meanwhile_is_stored(
    server, web, old_tape, tmp_path, monkeypatch, step
):
    """Another request, which has found a good copy of the file, could take it at once."""
    make, stored = getattr(*step), []
    poster = f"/media/videos/{old_tape.id}/poster.jpg"
    address = poster if thumbnails in step else segments_of(web, old_tape)[0]

    def replacing(*arguments):
        made = make(*arguments)
        (tmp_path / f"source-{old_tape.id}.mp4").write_bytes(b"another video")
        return made

    monkeypatch.setattr(*step, replacing)
    monkeypatch.setattr(server.library.files.cache, "keep", lambda *entry: stored.append(entry))

    assert (web.get(address).status_code, stored) == (503, [])
