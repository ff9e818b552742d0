"""Exports of the hits of a search, across videos."""

import csv
import os
from datetime import UTC, datetime
from urllib.parse import unquote
from zipfile import ZipFile

import pytest

from catalog.vocabulary import Event
from shotbase.v1.admin_pb2 import AddRuleRequest
from shotbase.v1.library_pb2 import ExportRequest, ListVideosRequest
from shotbase.v1.metadata_pb2 import SetMetadataRequest
from shotbase.v1.words_pb2 import AddSubtitlesRequest
from tests.support.numbered_video import DENIED_PITCH, loudness, number_of, play
from tests.support.planted_videos import RATE, PlantedShot, numbered_video, plant
from tests.support.servers import fails_with
from tests.support.words import srt

SUBJECT = {"concept": "sport or medicine"}


@pytest.fixture
def match(server, source, tmp_path):
    """Silent, and aired, so it plays before the lecture. Its last shot may only be watched."""
    concepts = ("sport", "food", "sport", "sport")
    shots = [PlantedShot(0, at, at + 1.0, path, Event.OTHER) for at, path in enumerate(concepts)]
    video = numbered_video(1, "match .. é.mp4", shots)
    plant(server.library, video, tmp_path)
    aired = datetime(2020, 5, 1, tzinfo=UTC)
    described = SetMetadataRequest(video=video.id, title="=Finale à Paris", air_time=aired)
    server.admin.metadata.SetMetadata(described)
    rule = {"deny": {"video": video.id, "start": 3}, "roles": ["student"], "level": "export"}
    server.admin.admin.AddRule(AddRuleRequest(rule=rule))
    return video


@pytest.fixture
def export(student, match, tmp_path):
    def to_file(kind, client=student, **search):
        told, target = [], tmp_path / f"hits.{kind}"
        client.save(ExportRequest(search=search or SUBJECT), target, told.append)
        return target, (told[0].shots, told[0].videos, told[0].shots_left_out)

    return to_file


def test_a_reel_plays_what_may_be_exported_in_order_of_airing(export, match):
    reel, summary = export("mp4")

    played, first = play(reel), match.first_number
    assert summary == (3, 2, 1)
    numbers = [number_of(picture[55:65]) for picture in played.pictures]  # between any bars
    assert numbers == [*range(first, first + 10), *range(first + 20, first + 30), *range(8)]
    assert loudness(played.sound, DENIED_PITCH).max() < 0.01


def test_a_hit_s_footage_holds_its_sentence_but_nothing_closed(export, server, match):
    lines = srt((0.5, 1.5, "kick off"), (2.5, 3.5, "final whistle"))
    server.admin.words.AddSubtitles(
        AddSubtitlesRequest(video=match.id, name="a.srt", content=lines)
    )

    def frames(text):
        pictures = play(export("mp4", text=text)[0]).pictures
        return [number_of(picture) - match.first_number for picture in pictures]

    assert frames('"kick off"') == list(range(15))
    assert frames('"final whistle"') == list(range(20, 30))


def test_an_archive_holds_each_clip_with_a_spreadsheet_and_a_timeline_of_them(export, tmp_path):
    adapters = pytest.importorskip("opentimelineio.adapters")
    with ZipFile(export("zip")[0]) as archive:
        archive.extractall(folder := tmp_path / "unpacked")

    files = [row["file"] for row in rows_of(folder / "shots.csv")]
    pictures = adapters.read_from_file(str(folder / "timeline.otio")).tracks[0]
    assert files == ["0001-match_é.mp4", "0002-match_é.mp4", "0003-_Zoë_s_lecture_1.mp4"]
    assert [unquote(clip.media_reference.target_url) for clip in pictures] == files
    assert [clip.duration().value for clip in pictures] == [10, 10, 8]
    assert [len(play(folder / name).pictures) for name in files] == [10, 10, 8]


def test_a_spreadsheet_lists_all_that_may_be_found_with_its_metadata(export):
    sheet, summary = export("csv", text="finale", fields=["title"])

    rows = rows_of(sheet)
    assert summary == (4, 1, 0)
    assert [row["level"] for row in rows] == ["export", "export", "export", "play"]
    assert {(row["title"], row["air_time"], row["matched"]) for row in rows} == {
        ("'=Finale à Paris", "2020-05-01T00:00:00+00:00", "title")
    }


def test_a_timeline_cuts_the_sources_in_their_frames_even_while_one_is_offline(
    export, match, tmp_path
):
    adapters = pytest.importorskip("opentimelineio.adapters")
    (tmp_path / f"source-{match.id}.mp4").unlink()

    pictures, sound = adapters.read_from_file(str(export("otio")[0])).tracks

    starts = [clip.source_range.start_time for clip in pictures]
    assert [(t.value, t.rate) for t in starts] == [(0, 1000), (2000, 1000), (3000, 1000), (0, RATE)]
    assert [item.schema_name() for item in sound] == ["Gap", "Gap", "Gap", "Clip"]
    assert pictures.duration().to_seconds() == sound.duration().to_seconds() == 4


def test_what_cannot_be_exported_is_refused_with_its_cause(export, server, lecture, monkeypatch):
    with fails_with("INVALID_ARGUMENT", "give k"):
        export("csv", shot_id=lecture.shots[0].id)
    assert export("csv", shot_id=lecture.shots[0].id, k=2)[1][0] == 2
    with fails_with("INVALID_ARGUMENT", "nothing matches"):
        export("csv", concept="medicine")
    with fails_with("PERMISSION_DENIED", "export any"):
        export("zip", server.user("bob", "visitor"))
    monkeypatch.setattr("service.use_cases.exporting.footage.MOST_HOURS", 2.5 / 3600)
    with fails_with("INVALID_ARGUMENT", "hours"):
        export("mp4")


def test_the_draft_of_a_killed_server_is_removed_and_a_recent_one_kept(export, server):
    old, recent = (server.library.settings.data / f".partial-{name}" for name in ("old", "recent"))
    for folder in (old, recent):
        folder.mkdir()
    os.utime(old, (0, 0))

    export("csv")

    assert (old.exists(), recent.exists()) == (False, True)


def test_videos_are_listed_by_a_part_of_their_title_or_name(student, match, lecture):
    def listed(**fields):
        page = student.library.ListVideos(ListVideosRequest(**fields))
        return [video.video_id for video in page.videos], page.total

    assert listed(containing="a PARIS") == ([match.id], 1)
    assert listed(containing=".mp4", state="ready", page_size=1) == ([lecture.id], 2)
    assert listed(state="held") == ([], 0)
    assert student.search(video=match.id)[0].title == "=Finale à Paris"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
