from dataclasses import replace

import cv2
import numpy as np
import pytest
from sqlalchemy import select

from catalog.errors import Refused, Unavailable
from catalog.schema.mined import runs
from service.store.hierarchy import save_detectors
from service.store.videos import find_video
from service.use_cases import models
from service.use_cases.mining.remining import change_model, remine_pictures
from service.use_cases.sandbox import Work
from shotbase.v1.jobs_pb2 import RemineRequest
from tests.support.jobs import OPEN_POLICY, Observed, clip, ingest, jobs_of, pin, work_off
from tests.support.servers import fails_with
from tests.support.videos import scenery

OTHER_MODEL = models.parse_model("siglip-fp32")


@pytest.fixture
def video(library, server, tmp_path):
    """Of two shots. A pin closes the second to students."""
    ingested = ingest(library, clip(tmp_path / "a.mp4", 1, 2))
    server.apply(f"{OPEN_POLICY}  - {{deny: {{concept: sport}}, roles: [student]}}\n")
    pin(server, "a.mp4", "sport", start=0.8)
    return ingested.video


@pytest.fixture
def mirrored_model(encoder, monkeypatch):
    """The real model with every vector negated: as good by itself, and wrong beside the other."""

    class Mirrored:
        name, fetch = OTHER_MODEL, encoder.fetch

        def __getattr__(self, method):
            return lambda *arguments: -getattr(encoder, method)(*arguments)

    encoders = {encoder.name: encoder, OTHER_MODEL: Mirrored()}
    monkeypatch.setattr(models, "_encoder", lambda _folder, model, *_: encoders[model])


def seen(client, image=None):
    return [(hit.shot_id, round(hit.score, 2)) for hit in client.search(image=image, video="a.mp4")]


@pytest.mark.parametrize("stage", ["pictures", "structure", "filing"])
def test_shot_ids_and_pins_survive(library, server, video, stage):
    clients = server.admin, server.user("ann", "student")
    before = [seen(client) for client in clients]
    with library.engine.connect() as connection:
        stamp = find_video(connection, video.id).stamp
    server.admin.jobs.Remine(RemineRequest(stage=stage))
    work_off(library)
    assert [len(hits) for hits in before] == [2, 1]
    assert [seen(client) for client in clients] == before
    with library.engine.connect() as connection:
        assert find_video(connection, video.id).stamp != stamp


def test_old_results_serve_meanwhile_and_after_a_failure(library, server, video, tmp_path):
    student, meanwhile = server.user("ann", "student"), []
    before = seen(student)
    remine_pictures(
        library.models, library.files, video, Observed(lambda: meanwhile.append(seen(student)))
    )
    clip(tmp_path / "a.mp4", 3)
    with pytest.raises(Unavailable, match="missing or has changed"):
        remine_pictures(library.models, library.files, video, Work())
    assert [*meanwhile, seen(student)] == [before] * 2


@pytest.mark.usefixtures("mirrored_model")
def test_model_changes_for_all_videos_at_once(library, server, video, tmp_path):
    student, meanwhile = server.user("ann", "student"), []
    picture = cv2.imencode(".png", scenery(1))[1].tobytes()
    before, late = seen(student, picture), clip(tmp_path / "late.mp4", 3)

    def look_and_add():
        meanwhile.append(seen(student, picture))
        ingest(library, late)

    change_model(
        library.models,
        library.files,
        library.live.index,
        OTHER_MODEL,
        Observed(look_and_add),
        forget_teaching=False,
    )
    assert before[0][1] > 0.5  # so vectors of two models would give the opposite score
    assert [*meanwhile, seen(student, picture)] == [before] * 3
    with library.engine.connect() as connection:
        assert connection.scalars(select(runs.c.model)).all() == [OTHER_MODEL] * 2
    assert ingest(library, clip(tmp_path / "new.mp4", 4)).video.model == OTHER_MODEL


@pytest.mark.usefixtures("mirrored_model")
def test_what_was_taught_is_not_lost_unasked(library, server, video):
    with library.engine.begin() as connection:
        concept_id, detector = next(iter(library.models.filer(connection).by_concept_id().items()))
        taught = replace(detector, examples=detector.descriptions[:1], pulls=np.ones(1))
        save_detectors(connection, video.model, {concept_id: taught})
    with fails_with("FAILED_PRECONDITION", "taught of medicine"):
        server.admin.jobs.Remine(RemineRequest(model="siglip-fp32"))
    with pytest.raises(Refused):
        change_model(
            library.models,
            library.files,
            library.live.index,
            OTHER_MODEL,
            Work(),
            forget_teaching=False,
        )
    server.admin.jobs.Remine(RemineRequest(model="siglip-fp32", forget_teaching=True))
    work_off(library)
    assert [job.state for job in jobs_of(library, "prepare", "model")] == ["done"] * 2
    assert library.models.served().name == OTHER_MODEL


def test_a_read_that_breaks_off_never_replaces_a_whole_run(library, server, video):
    class BreakingOff(Work):
        def run(self, function, *arguments):
            mined = super().run(function, *arguments)
            return replace(mined, facts=replace(mined.facts, damage="cut short at 0:00:01"))

    with pytest.raises(Unavailable, match="could not be read through"):
        remine_pictures(library.models, library.files, video, BreakingOff())
    assert [listed.state for listed in server.admin.videos()] == ["ready"]
