import json
import os
from io import BytesIO
from urllib.parse import urljoin

import httpx
import numpy as np
import pytest
from PIL import Image

from retrieval.media import thumbnails
from service.store.files import file_state
from service.store.sources import Source, save_source
from shotbase.v1.admin_pb2 import ListAuditRequest
from shotbase.v1.library_pb2 import GetPlaybackRequest, GetThumbnailRequest
from tests.support.numbered_video import DENIED_PITCH, PERMITTED_PITCH, loudness, number_of, play
from tests.support.planted_videos import footage
from tests.support.servers import fails_with

PERMITTED_FRAMES = [*range(8), *range(20, 40)]


def thumbnail(client, shot, **options):
    reply = client.library.GetThumbnail(GetThumbnailRequest(shot_id=shot.id, **options))
    return np.asarray(Image.open(BytesIO(reply.jpeg)))


def stream(server, name, **clip):
    """The playlist's segments, end to end."""
    http = server.http(name)
    address = server.user(name).library.GetPlayback(GetPlaybackRequest(clip=clip)).playlist
    lines = http.get(address).raise_for_status().text.splitlines()
    segments = (urljoin(address, line) for line in lines if not line.startswith("#"))
    return b"".join(http.get(segment).raise_for_status().content for segment in segments)


def audited(server, action):
    entries = server.admin.admin.ListAudit(ListAuditRequest(actor="ann", action=action)).entries
    return [json.loads(entry.detail) for entry in reversed(entries)]


def assert_only_permitted(played):
    assert played.numbers == PERMITTED_FRAMES
    assert loudness(played.sound, DENIED_PITCH).max() < 0.01
    assert np.median(loudness(played.sound, PERMITTED_PITCH)) > 0.4


def test_playback_holds_no_denied_frame_or_sound_and_is_audited(server, student, lecture):
    whole = play(stream(server, "root", video=lecture.id))  # now the cache holds the denied shot
    assert whole.numbers == list(range(40))
    assert loudness(whole.sound, DENIED_PITCH).max() > 0.4

    assert_only_permitted(play(stream(server, "ann", video=lecture.name)))

    assert [entry["spans"] for entry in audited(server, "media.segment")] == [[[0, 0.8], [2, 4]]]
    clip = stream(server, "ann", video=lecture.id, start=0.5, end=2.5)
    assert play(clip).numbers == [5, 6, 7, 20, 21, 22, 23, 24]


def test_an_export_holds_no_denied_frame_or_sound_and_is_audited(
    server, student, lecture, tmp_path
):
    student.export(lecture.id, tmp_path / "export.mp4")

    assert_only_permitted(play(tmp_path / "export.mp4"))
    assert [entry["spans"] for entry in audited(server, "media.export")] == [[[0, 0.8], [2, 4]]]
    assert not list(server.library.settings.data.glob(".partial-*"))


def test_a_thumbnail_stops_short_of_a_dissolve_into_a_denied_shot(server, student, lecture):
    first = lecture.shots[0]

    assert number_of(thumbnail(server.admin, first, position=1)) == 9
    assert number_of(thumbnail(student, first, position=1)) == 7
    assert thumbnail(student, first, width=80).shape == (60, 80, 3)
    for options, message in (({"width": 1921}, "16 to 1920"), ({"position": 1.5}, "from 0 to 1")):
        with fails_with("INVALID_ARGUMENT", message):
            thumbnail(student, first, **options)
    assert [entry["shot"] for entry in audited(server, "media.thumbnail")] == [first.id] * 2


def test_preview_gives_one_frame_of_a_shot_and_no_choice_of_it(server, source, lecture):
    visitor = server.user("bob", "visitor")

    assert number_of(thumbnail(visitor, lecture.shots[2])) == 25
    with fails_with("PERMISSION_DENIED", "play"):
        thumbnail(visitor, lecture.shots[2], position=0.1)


def test_a_changed_source_is_never_served(server, student, source, lecture, tmp_path):
    shot, status = lecture.shots[2], source.stat()
    thumbnail(student, shot)

    source.write_bytes(footage(1).ljust(status.st_size, b"\0"))
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))

    with fails_with("UNAVAILABLE", "missing or has changed"):
        thumbnail(student, shot)
    with fails_with("UNAVAILABLE", "missing or has changed"):
        student.export(lecture.id, tmp_path / "export.mp4")
    with pytest.raises(httpx.HTTPStatusError, match="503"):
        stream(server, "ann", video=lecture.id)
    source.write_bytes(lecture.content)
    assert number_of(thumbnail(student, shot)) == 25


def test_a_source_that_changes_while_it_is_read_is_not_served_or_kept(
    student, source, lecture, monkeypatch
):
    make = thumbnails.thumbnail

    def replace_first(*arguments):
        source.write_bytes(footage(1))
        return make(*arguments)

    with monkeypatch.context() as patch, fails_with("UNAVAILABLE", "missing or has changed"):
        patch.setattr(thumbnails, "thumbnail", replace_first)
        thumbnail(student, lecture.shots[2])

    source.write_bytes(lecture.content)
    assert number_of(thumbnail(student, lecture.shots[2])) == 25


def test_a_failure_to_decode_names_the_file_only_in_the_log(
    server, student, source, lecture, tmp_path, caplog
):
    source.write_bytes(b"rotted")  # as a failing disk would leave it, with nothing else amiss
    with server.library.engine.begin() as connection:
        save_source(connection, Source(source, int(lecture.id, 16), file_state(source)))
    told = f'"{lecture.name}" cannot be served; the server\'s log has the cause'

    with fails_with("UNAVAILABLE", told):
        thumbnail(student, lecture.shots[2])
    with fails_with("UNAVAILABLE", told):
        student.export(lecture.id, tmp_path / "export.mp4")

    assert source.name in caplog.text


def test_one_failed_read_of_a_touched_source_is_not_remembered(
    student, source, lecture, monkeypatch
):
    def failing(_path):
        raise OSError("a passing fault")

    os.utime(source, (1, 1))
    with monkeypatch.context() as patch, fails_with("UNAVAILABLE", "missing or has changed"):
        patch.setattr("service.use_cases.video_files.content_hash", failing)
        thumbnail(student, lecture.shots[2])

    assert number_of(thumbnail(student, lecture.shots[2])) == 25
