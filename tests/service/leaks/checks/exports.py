import csv

from catalog.vocabulary import Level
from tests.service.leaks.checks.media import open_frames
from tests.support.leaks import checks
from tests.support.numbered_video import play
from tests.support.wire import outcome

EVERY_SHOT = {"min_duration": 0}


@checks("Library.Export")
def a_spreadsheet_of_hits_lists_the_permitted_shots(probe):
    if not probe.shots():
        assert outcome(_export, probe, "csv") == "INVALID_ARGUMENT"
        return
    rows = csv.DictReader(_export(probe, "csv").decode().splitlines())

    assert {row["shot_id"] for row in rows} == {shot.id for shot in probe.shots()}


@checks("Library.Export", costly=True)
def a_reel_of_hits_decodes_to_the_permitted_frames(probe):
    if not probe.shots(Level.EXPORT):
        assert outcome(_export, probe, "mp4") in ("INVALID_ARGUMENT", "PERMISSION_DENIED")
        return

    assert sorted(probe.numbers(play(_export(probe, "mp4")).pictures)) == sorted(
        video.first_number + frame
        for video in probe.videos
        for frame in open_frames(probe, video, Level.EXPORT)
    )


@checks("download.hits")
def a_download_of_hits_lists_the_permitted_shots(probe):
    http = probe.world.wire.http
    response = http.post("/media/hits.trec", json=EVERY_SHOT, headers=probe.headers)

    listed = [] if response.status_code == 400 else response.text.split()[2::6]
    assert set(listed) == {shot.id for shot in probe.shots()}


def _export(probe, kind):
    replies = probe.call("Library.Export", search=EVERY_SHOT, format=kind)
    return b"".join(reply.data for reply in replies)
