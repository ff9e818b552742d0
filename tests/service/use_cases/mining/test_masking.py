"""The job that examines a video, and people's corrections of what it finds."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from catalog.errors import Unavailable
from catalog.vocabulary import Event
from catalog.words import Origin
from service.use_cases.mining.masks import due_mask_jobs, mine_masks
from service.use_cases.sandbox import Work
from service.worker.worker import Worker
from shotbase.v1 import masks_pb2 as pb
from shotbase.v1.admin_pb2 import AddRuleRequest, ApplyPolicyRequest, ExplainRequest
from shotbase.v1.curation_pb2 import DeleteVideoRequest
from shotbase.v1.jobs_pb2 import RemineRequest
from shotbase.v1.library_pb2 import GetVideoRequest
from shotbase.v1.search_pb2 import SearchRequest
from shotbase.v1.words_pb2 import AddSubtitlesRequest, GetTranscriptRequest, RemoveSubtitlesRequest
from tests.support.jobs import InProcess, eventually, jobs_of, listed, queue_files, work_off
from tests.support.masks import is_covered, store_tracks, work_off_masks
from tests.support.planted_videos import PlantedShot, PlantedVideo, id_of, plant
from tests.support.servers import fails_with
from tests.support.videos import write_video
from tests.support.words import slide, srt, store_words

POLICY = """
roles: [student, visitor, lecturer]
rules:
  - {allow: all, roles: [student, visitor]}
  - {manage: {collection: Ours}, roles: [lecturer]}
"""
ON_TEXT = "  - {mask: {collection: Ours}, what: [text], roles: [student]}\n"
WRITING, CORNER = (0.07, 0.14, 0.3, 0.2), (0.7, 0.7, 0.9, 0.9)


def planted(library, folder, name, collection):
    content = write_video(folder / name, [slide(f"Okafor {name}")] * 40, rate=10).read_bytes()
    shot = PlantedShot(id_of(content), 0.0, 4.0, "food", Event.OTHER, collection=collection)
    plant(library, video := PlantedVideo(name, content, (shot,)), folder)
    return video


@pytest.fixture
def video(library, tmp_path):
    planted(library, tmp_path, "theirs.mp4", "Theirs")
    return planted(library, tmp_path, "ours.mp4", "Ours")


def covered(client, video):
    picture = np.asarray(Image.open(BytesIO(client.thumbnail(video.shots[0].id))))
    return [box for box in (WRITING, CORNER) if is_covered(picture, box)]


def boxes(client):
    return client.masks.ListBoxes(pb.ListBoxesRequest(video="ours.mp4"))


def clear(client):
    track = boxes(client).tracks[0].track_id
    return client.masks.ClearTrack(pb.ClearTrackRequest(video="ours.mp4", track_id=track))


def draw(client, **changes):
    box = dict(zip(("left", "top", "right", "bottom"), CORNER, strict=True)) | changes
    return client.masks.DrawBox(pb.DrawBoxRequest(video="ours.mp4", kind="text", box=box))


def undo(client, correction):
    request = pb.RemoveCorrectionRequest(video="ours.mp4", correction_id=correction.correction_id)
    client.masks.RemoveCorrection(request)


def test_time_is_withheld_until_a_worker_has_examined_just_the_videos_reached(server, video):
    server.apply(POLICY + ON_TEXT)
    ann, viv = server.user("ann", "student"), server.user("viv", "visitor")

    assert [name for name, _ in listed(ann)] == ["theirs.mp4"]
    why = server.admin.admin.Explain(ExplainRequest(user="ann", shot_id=video.shots[0].id))
    assert "masks text, for which it is not yet examined" in repr(why)

    with Worker(server.library, sandbox=InProcess()):
        eventually(lambda: any(job.has_ended for job in jobs_of(server.library)))

    assert {(job.stage, job.name) for job in jobs_of(server.library)} == {("masks", "ours.mp4")}
    assert (covered(ann, video), covered(viv, video)) == ([WRITING], [])
    assert not due_mask_jobs(server.library.engine, server.library.live)


def test_a_new_video_is_examined_as_part_of_its_ingest(server, tmp_path):
    server.apply("roles: [student]\nrules:\n  - {mask: all, what: [text], roles: [student]}\n")
    queue_files(server.library, write_video(tmp_path / "ours.mp4", [slide("Okafor")] * 5))

    work_off(server.library)

    assert [track.kind for track in boxes(server.admin).tracks] == ["text"]


def test_without_the_face_model_faces_stay_withheld_and_text_is_mined(server, video, tmp_path):
    server.apply(POLICY + ON_TEXT + "  - {mask: all, what: [faces], roles: [visitor]}\n")
    library = server.library
    library.models.settings = replace(library.settings, face_model=tmp_path / "gone.onnx")

    with pytest.raises(Unavailable, match=r"no face model at .*set SHOTBASE_FACE_MODEL"):
        mine_masks(
            library.models, library.files, library.live, int(video.id, 16), Work(), again=False
        )

    assert not listed(server.user("viv", "visitor"))
    assert covered(server.user("ann", "student"), video) == [WRITING]


def test_corrections_hold_at_once_and_outlast_mining_and_deletion(server, video, tmp_path):
    server.apply(POLICY + ON_TEXT)
    work_off_masks(server.library)
    ann, admin = server.user("ann", "student"), server.admin

    draw(admin)
    assert covered(ann, video) == [WRITING, CORNER]
    clearing = clear(admin)
    assert covered(ann, video) == [CORNER]

    first = boxes(admin).tracks[0].track_id
    admin.jobs.Remine(RemineRequest(videos=["ours.mp4"], stage="masks"))
    work_off(server.library)
    [track] = boxes(admin).tracks
    assert (track.track_id != first, track.cleared_by) == (True, clearing.correction_id)
    assert covered(ann, video) == [CORNER]
    undo(admin, clearing)
    assert covered(ann, video) == [WRITING, CORNER]

    admin.curation.DeleteVideo(DeleteVideoRequest(video="ours.mp4"))
    queue_files(server.library, tmp_path / "ours.mp4")
    work_off(server.library)
    assert [one.clears for one in boxes(admin).corrections] == [False]


def test_a_manager_uncovers_nothing_under_an_admins_mask(server, video):
    store_tracks(server.library, video.id, text=[(0, 4, *WRITING)])
    server.apply(POLICY)
    ann, viv = server.user("ann", "student"), server.user("viv", "visitor")
    lee = server.user("lee", "lecturer")
    own = {"mask": {"video": "ours.mp4"}, "what": ["text"], "roles": ["visitor"]}
    lee.admin.AddRule(AddRuleRequest(rule=own))
    assert covered(viv, video) == [WRITING]
    clear(lee)
    assert covered(viv, video) == []

    server.admin.admin.AddRule(AddRuleRequest(rule=own | {"roles": ["student"]}))
    assert covered(ann, video) == [WRITING]
    by_manager, by_admin = draw(lee), draw(server.admin)
    for refused in (clear, lambda c: undo(c, by_manager), lambda c: undo(c, by_admin)):
        with fails_with("PERMISSION_DENIED", "only an admin"):
            refused(lee)
    assert covered(ann, video) == [WRITING, CORNER]

    with fails_with("NOT_FOUND"):
        lee.masks.ListBoxes(pb.ListBoxesRequest(video="theirs.mp4"))
    server.admin.admin.AddRule(AddRuleRequest(rule=own | {"roles": ["lecturer"]}))
    assert covered(lee, video) == [WRITING, CORNER]
    with fails_with("PERMISSION_DENIED", "unmasked"):
        boxes(lee)


def test_an_admins_mask_keeps_a_managers_box_in_the_dissolve_that_it_reaches(server, tmp_path):
    content = write_video(tmp_path / "ours.mp4", [slide("Okafor")] * 40, rate=10).read_bytes()
    shot = PlantedShot(id_of(content), 0.0, 2.0, "food", Event.OTHER, collection="Ours")
    shots = replace(shot, blended=5), replace(shot, start=2.0, end=4.0)
    plant(server.library, PlantedVideo("ours.mp4", content, shots), tmp_path)
    server.apply(POLICY + ON_TEXT.replace("collection: Ours", "video: ours.mp4, start: 2"))
    lee = server.user("lee", "lecturer")

    undo(lee, draw(lee, start=1, end=1.4))
    with fails_with("PERMISSION_DENIED", "only an admin"):
        undo(lee, draw(lee, start=1.6, end=1.9))


def test_a_manager_cannot_use_up_the_room_for_an_admins_box(server, video, monkeypatch):
    monkeypatch.setattr("service.use_cases.curating.masks.MOST_CORRECTIONS", 1)
    server.apply(POLICY)

    for client in (server.user("lee", "lecturer"), server.admin):
        draw(client)
        with fails_with("FAILED_PRECONDITION", "1 corrections"):
            draw(client)


def test_a_box_that_covers_nothing_is_refused(server, video):
    for changes, cause in (
        ({"right": 640}, "is not a box"),
        ({"top": float("nan")}, "is not a box"),
        ({"start": 9}, "lasts 4 s"),
        ({"start": 2, "end": 1}, "not a range"),
    ):
        with fails_with("INVALID_ARGUMENT", cause):
            draw(server.admin, **changes)


def test_a_dry_run_shows_the_time_that_loses_a_mask(server, video):
    server.apply(POLICY + ON_TEXT)
    work_off_masks(server.library)

    request = ApplyPolicyRequest(content=POLICY.encode(), dry_run=True)
    impacts = server.admin.admin.ApplyPolicy(request).impacts

    changes = [(*i.roles, v.video, v.gained_seconds) for i in impacts for v in i.videos]
    assert changes == [("student", "ours.mp4", 4)]


def test_a_mask_on_pictures_leaves_a_manager_the_subtitles(server, video):
    server.apply(POLICY + ON_TEXT)
    words = server.user("lee", "lecturer").words
    name = {"video": "ours.mp4", "name": "a.srt"}
    words.AddSubtitles(AddSubtitlesRequest(**name, content=srt((1, 2, "Hello"))))

    server.apply(POLICY + ON_TEXT.replace("text", "sound"))
    with fails_with("PERMISSION_DENIED", "only an admin"):
        words.RemoveSubtitles(RemoveSubtitlesRequest(**name))
    server.apply(POLICY + ON_TEXT)
    words.RemoveSubtitles(RemoveSubtitlesRequest(**name))


def test_a_box_drawn_for_faces_withholds_the_slide_text_of_its_time(server, video):
    server.apply(POLICY + ON_TEXT.replace("text", "faces"))
    store_tracks(server.library, video.id, faces=[(0, 4, *CORNER)])
    lines = [(0, 1, "agenda"), (1, 2, "Okafor"), (2, 3, "Okafor again"), (3, 4, "thanks")]
    store_words(server.library, int(video.id, 16), lines, Origin.SLIDES)
    work_off_masks(server.library)
    ann, viv = server.user("ann", "student"), server.user("viv", "visitor")

    def read(client):
        [track] = client.words.GetTranscript(GetTranscriptRequest(video="ours.mp4")).tracks
        return [line.text for line in track.lines]

    assert read(ann) == [text for *_, text in lines]
    box = dict(zip(("left", "top", "right", "bottom"), WRITING, strict=True))
    for start in (1.5, 2.5):
        drawing = {"video": "ours.mp4", "kind": "faces"}
        box |= {"start": start, "end": start + 0.2}
        server.admin.masks.DrawBox(pb.DrawBoxRequest(box=box, **drawing))

    assert (read(ann), len(read(viv))) == (["agenda", "thanks"], 4)
    assert ann.search("Okafor", fields=["words"]) == []


@pytest.fixture
def lecture(server, tmp_path):
    """Four shots of one slide, stored as two scenes."""
    content = write_video(tmp_path / "a.mp4", [slide("Agenda")] * 40, rate=10).read_bytes()
    shots = (
        PlantedShot(id_of(content), start, start + 1, "food", Event.PRESENTATION, collection="Ours")
        for start in np.arange(4.0)
    )
    plant(server.library, PlantedVideo("a.mp4", content, tuple(shots)), tmp_path)
    server.apply(POLICY)
    return server.user("ann", "student"), server.user("viv", "visitor")


def outline(user):
    return user.library.GetVideo(GetVideoRequest(video="a.mp4")).outline


def presenting(user):
    """By the outline, with which a search must agree."""
    starts = [shot.start for shot in outline(user).shots if shot.event == "presentation"]
    assert sorted(hit.start for hit in user.search(event="presentation")) == starts
    return starts


def test_a_muted_shot_tells_neither_who_speaks_nor_that_anyone_does(server, lecture):
    ann, viv = lecture
    server.apply(POLICY + "  - {mask: {video: a.mp4, end: 0.5}, what: [sound], roles: [student]}\n")

    assert [bool(shot.speakers) for shot in outline(ann).shots] == [False, True, True, True]
    assert (presenting(ann), presenting(viv)) == ([1, 2, 3], [0, 1, 2, 3])

    server.apply(POLICY + "  - {mask: all, what: [sound], roles: [student]}\n")
    assert ["speaker" in repr(outline(user).scenes) for user in lecture] == [False, True]


def test_events_and_scenes_go_by_what_a_box_leaves(server, lecture):
    def scenes(user):
        reply = user.library.Search(SearchRequest(video="a.mp4", group_by="scene"))
        sizes = sorted(match.group_size for match in reply.matches)
        return [list(scene.shots) for scene in outline(user).scenes], sizes

    ann, viv = lecture
    corner = "  - {mask: all, region: [0.9, 0.9, 1, 1], roles: [student]}\n"
    server.apply(POLICY + corner)
    assert presenting(ann) == []

    work_off_masks(server.library)
    assert presenting(ann) == [0, 1, 2, 3]
    assert scenes(viv) == ([[0, 1, 2], [3]], [1, 3])
    assert scenes(ann) == ([[0, 1, 2, 3]], [1, 1, 1, 1])

    whole = "  - {mask: {video: a.mp4, start: 3}, region: [0, 0, 1, 1], roles: [student]}\n"
    server.apply(POLICY + corner + whole)
    work_off_masks(server.library)
    assert (presenting(ann), presenting(viv)) == ([0, 1, 2], [0, 1, 2, 3])
