import csv
import json
from urllib.parse import unquote

import av
import pytest

from shotbase.v1.editor_pb2 import EditChapterRequest
from tests.support.planted_videos import RATE
from tests.support.servers import fails_with


@pytest.fixture
def export(student, lecture, tmp_path):
    def to_file(kind, **clip):
        student.export(lecture.id, tmp_path / f"outline.{kind}", **clip)
        return tmp_path / f"outline.{kind}"

    return to_file


def test_json_holds_the_permitted_shots_of_a_range(export, lecture):
    document = json.loads(export("json", start=0.5, end=2.5).read_text())

    assert document["name"] == lecture.name
    assert [shot["shot_id"] for shot in document["shots"]] == [s.id for s in lecture.shots[0:3:2]]
    with fails_with("INVALID_ARGUMENT", "nothing to show"):
        export("json", start=1, end=2)
    with fails_with("INVALID_ARGUMENT", "Use one of: mp4"):
        export("doc")


def test_csv_has_a_row_for_each_permitted_shot_and_no_formula(export, lecture):
    with export("csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))

    assert [(r["shot"], float(r["start"]), r["scene"], r["concept"]) for r in rows] == [
        ("1", 0, "1", "sport"),
        ("2", 2, "1", "food"),
        ("3", 3, "2", "food"),
    ]
    assert rows[0]["video"] == f"'{lecture.name}"


def test_ffmpeg_reads_a_chapter_for_each_scene(export):
    with av.open(export("vtt")) as container:
        packets = [packet for packet in container.demux() if packet.size]
        chapters = [(p.pts * p.time_base, p.duration * p.time_base, bytes(p)) for p in packets]

    assert chapters == [(0, 3, b"Scene 1"), (3, 1, b"Scene 2: dialog")]


def test_a_timeline_keeps_each_shot_at_its_time(export, lecture):
    adapters = pytest.importorskip("opentimelineio.adapters")
    track, sound = adapters.read_from_file(str(export("otio"))).tracks
    clips = list(track.find_clips())

    assert [clip.range_in_parent().start_time.to_seconds() for clip in clips] == [0, 2, 3]
    assert [clip.source_range.start_time.to_seconds() for clip in clips] == [0, 2, 3]
    assert (clips[0].source_range.duration.rate, sound.kind) == (RATE, "Audio")
    assert unquote(clips[0].media_reference.target_url) == lecture.name
    assert [marker.name for marker in track.markers] == ["Scene 1", "Scene 2: dialog"]


def test_every_export_of_a_video_names_its_chapters(export, server, lecture):
    for start, title in (0, "Zoë's operation"), (2.5, "=Größe <b>"):
        after = {"start": start, "title": title}
        server.admin.editor.EditChapter(EditChapterRequest(video=lecture.id, after=after))

    for kind in ("mp4", "mov", "mkv", "webm"):
        with av.open(export(kind)) as container:
            found = [(c["start"] * c["time_base"], c["metadata"]) for c in container.chapters()]
        assert [(float(at), *tags.values()) for at, tags in found] == [
            (0, "Chapter 1"),
            (pytest.approx(1.3), "=Größe <b>"),
        ], kind
    assert export("vtt").read_text().endswith("00:00:02.500 --> 00:00:04.000\n=Größe &lt;b&gt;\n")
    assert export("csv").read_text().endswith(",'=Größe <b>\n")
    [only] = json.loads(export("json", start=3).read_text())["chapters"]
    assert only == {"start": 3, "end": 4, "title": "=Größe <b>", "proposed": False}
