import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from catalog.hierarchy_file import default_hierarchy
from catalog.settings import Settings
from indexer.events.cues import Cue, ShotCues
from indexer.labelling import label_video
from ops.backup.restoring import restore
from ops.bench.generated_videos import add_generated, generated_video
from ops.cli.main import app
from service.library import Library
from service.store import next_filings
from service.store.transactions import changing_content
from service.store.videos import load_videos
from service.use_cases.mining.ingest import serve_run
from service.use_cases.mining.remining import remine_structure
from shotbase.v1 import improvements_pb2 as pb
from shotbase.v1.admin_pb2 import ListAuditRequest
from shotbase.v1.curation_pb2 import AddPinRequest
from shotbase.v1.jobs_pb2 import GetJobRequest
from tests.support.databases import external_url, scratch_database
from tests.support.servers import Server, fails_with
from tests.support.sights import (
    RED_FLAG,
    SURGERY,
    add_sights,
    filer_of,
    make_it_a_first_release,
    sight,
)

POLICY = """
roles: [student]
rules:
  - {allow: all, roles: student}
  - {deny: {concept: medicine/surgery}, roles: student}
  - {deny: {event: presentation}, roles: student}
"""


@pytest.fixture
def released(server):
    """The second calibration opens the red flags, and the faint slide, which is an event."""
    library, filer = server.library, filer_of(server.library)
    add_sights(library, "flags.mp4", [RED_FLAG, {SURGERY: 0.1}, RED_FLAG])
    mined = generated_video(np.array([sight(filer, {"nature/forest": 0.1})]))
    mined = replace(mined, shots=replace(mined.shots, cues=[ShotCues(4, {}, {Cue.SLIDE: 0.2}, 0)]))
    labels = label_video(filer.scorer, mined.shots, mined.keyframes.rounded(), ())
    add_generated(library, "slide.mp4", mined, labels)
    make_it_a_first_release(library)
    server.apply(POLICY)
    return server


def seen(server):
    hits = server.user("sam", "student").search(event="other", k=None)
    return sorted((shot.video, shot.start, shot.end) for shot in hits)


def offered(server):
    found = server.admin.improvements.ListImprovements(pb.ListImprovementsRequest())
    return {one.name: one for one in found.improvements}


def adopt(server, **request):
    return server.admin.improvements.AdoptCalibration(pb.AdoptCalibrationRequest(**request))


def test_a_new_library_is_offered_nothing(server):
    add_sights(server.library, "a.mp4", [RED_FLAG])
    assert not offered(server)
    with fails_with("FAILED_PRECONDITION", "already has the newest calibration"):
        adopt(server)
    with fails_with("FAILED_PRECONDITION", "already has the newest mining"):
        server.admin.improvements.RemineOutdated(pb.RemineOutdatedRequest())


def test_adopting_opens_what_its_dry_run_told_and_keeps_pins(released):
    pin = {"video": "flags.mp4", "start": 9, "concept": SURGERY}
    released.admin.curation.AddPin(AddPinRequest(pin=pin))
    concepts = set(filer_of(released.library).stored.hierarchy.concepts)

    foreseen = adopt(released, dry_run=True)

    [impact] = foreseen.impacts
    gains = {video.video: video.gained_seconds for video in impact.videos}
    assert (gains, impact.lost_seconds.find) == ({"flags.mp4": 5, "slide.mp4": 4}, 0)
    assert (seen(released), list(offered(released))) == ([], ["calibration", "pictures"])

    change = adopt(released)

    assert (change.impacts, change.added) == (foreseen.impacts, foreseen.added)
    assert seen(released) == [("flags.mp4", 0, 4), ("flags.mp4", 8, 9), ("slide.mp4", 0, 4)]
    assert (
        set(filer_of(released.library).stored.hierarchy.concepts)
        == set(default_hierarchy().concepts)
        != concepts
    )
    assert list(offered(released)) == ["pictures"]
    entries = released.admin.admin.ListAudit(ListAuditRequest()).entries
    [detail] = [json.loads(e.detail) for e in entries if e.action == "calibration.adopt"]
    assert detail["calibration"] == 2


def test_an_adoption_that_fails_half_way_changes_nothing(released, monkeypatch):
    save, saved = next_filings.write_labels, []

    def save_one(*arguments):
        if saved:
            raise RuntimeError("the second video")
        saved.append(save(*arguments))

    monkeypatch.setattr(next_filings, "write_labels", save_one)
    with fails_with("INTERNAL"):
        adopt(released)
    assert (len(saved), seen(released)) == (1, [])
    assert filer_of(released.library).stored.calibration == 1


def test_only_a_new_decoding_brings_a_video_up_to_date(released):
    library = released.library
    with library.engine.connect() as connection:
        flags, slide = sorted(load_videos(connection).values(), key=lambda video: video.name)
    remine_structure(library.engine, library.models, flags)
    decoded = generated_video(np.array([sight(filer_of(library), {SURGERY: 0.1})]))
    with changing_content(library.engine) as connection:
        serve_run(library.models, connection, slide.id, decoded)

    pictures = offered(released)["pictures"]
    [job_id] = released.admin.improvements.RemineOutdated(pb.RemineOutdatedRequest()).job_ids

    assert (pictures.videos, pictures.video_seconds) == (1, 12)
    assert pictures.core_seconds == pytest.approx(12 * 12_000 / 100_000)
    job = released.admin.jobs.GetJob(GetJobRequest(job_id=job_id))
    assert (job.stage, job.name) == ("pictures", "flags.mp4")


def test_the_commands_that_doctor_offers_take_them_up(released, commands_open_library):
    def run(command):
        return CliRunner().invoke(app, command, catch_exceptions=False).stdout

    findings = json.loads(run("doctor --json"))["findings"]
    remedies = [f["remedy"] for f in findings if f["check"].startswith("improvement")]
    assert all(remedy.endswith("for 16 seconds in 2 videos.") for remedy in remedies)
    calibration, pictures = (r.split("`")[1].removeprefix("shotbase ") for r in remedies)

    assert "slide.mp4" in run(f"{calibration} --dry-run")
    assert calibration in run("improve list")
    run(calibration)
    assert calibration not in run("improve list")
    assert len(json.loads(run(f"{pictures} --json"))["job_ids"]) == 2


def test_a_library_of_the_first_release_is_offered_both(postgres, encoder, tmp_path):
    with scratch_database(postgres, template="template0") as engine:
        url = external_url(postgres, engine)
        settings = replace(Settings.from_environment(), data=tmp_path, database_url=url)
        restore(settings, Path(__file__).parents[3] / "releases" / "0.1.0" / "backup.zip")
        with closing(Library(engine, settings, encoder)) as library, Server(library) as server:
            server.tokens["root"] = server.token("eve", "admin")
            videos = {name: one.videos for name, one in offered(server).items()}
            assert videos == {"calibration": 5, "pictures": 5}
            taught = filer_of(library).detectors[
                filer_of(library).stored.hierarchy.position("marked")
            ]

            adopt(server)

            filer = filer_of(library)
            kept = filer.detectors[filer.stored.hierarchy.position("marked")]
            assert len(taught.pulls)
            assert np.array_equal(kept.pulls, taught.pulls)
            assert list(offered(server)) == ["pictures"]
