"""Videos that arrive in collections: by upload, by command and through folders."""

import shutil

import pytest

from service.use_cases.mining import ingest as ingesting
from service.use_cases.mining.deliveries import Delivery
from service.use_cases.mining.watching import Watcher
from shotbase.v1 import jobs_pb2
from shotbase.v1.admin_pb2 import AddUserRequest, RemoveUserRequest, SetDisabledRequest
from shotbase.v1.collections_pb2 import AddCollectionRequest, RenameCollectionRequest
from shotbase.v1.curation_pb2 import DeleteVideoRequest, ReleaseVideoRequest
from shotbase.v1.words_pb2 import GetTranscriptRequest
from tests.support.jobs import clip, ingest, work_off
from tests.support.servers import fails_with
from tests.support.words import srt

POLICY = """
roles: [student, lecturer]
rules:
  - {allow: all, roles: [student]}
  - {deny: {collection: Closed}, roles: [student]}
  - {manage: {collection: Open}, roles: [lecturer]}
"""
SUBTITLES = srt((0.1, 0.5, "guten Morgen"))


@pytest.fixture
def student(server):
    for path in ("Open", "Closed"):
        server.admin.collections.AddCollection(AddCollectionRequest(path=path))
    server.apply(POLICY)
    return server.user("ann", "student")


def placed(client):
    return [(video.name, video.collection, video.state) for video in client.videos()]


def into(collection):
    return {"delivery": Delivery({"collection": collection})}


def watch(library, folder, **options):
    watcher = Watcher(library.engine, folder, settle_seconds=0, **options)
    for _ in range(3):
        watcher.scan()
    work_off(library)


def move(file, folder):
    folder.mkdir(exist_ok=True)
    return file.rename(folder / file.name)


def test_a_video_appears_with_all_that_its_upload_carried(
    library, server, student, tmp_path, monkeypatch
):
    (tmp_path / "a.de.srt").write_bytes(SUBTITLES)
    said = {"title": "Exam", "collection": "closed", "subtitles": [tmp_path / "a.de.srt"]}
    server.admin.upload(clip(tmp_path / "a.mp4", 1), **said)
    first_seen, store = [], ingesting._store
    monkeypatch.setattr(
        ingesting, "_store", lambda *a, **k: first_seen.append(store(*a, **k)) or first_seen[0]
    )

    work_off(library)

    assert (first_seen[0].metadata.title, first_seen[0].metadata.collection) == ("Exam", "Closed")
    [track] = server.admin.words.GetTranscript(GetTranscriptRequest(video="a.mp4")).tracks
    assert (track.language, track.lines[0].text, placed(student)) == ("de", "guten Morgen", [])


@pytest.mark.usefixtures("student")
def test_a_form_carries_subtitles_and_a_bad_upload_leaves_nothing(library, server, tmp_path):
    http, content = server.http("root", "admin"), clip(tmp_path / "a.mp4", 1).read_bytes()
    video, subtitles = ("video", ("a.mp4", content)), ("subtitles", ("a.srt", SUBTITLES))
    whole = http.build_request("POST", "/uploads", files=[video])
    kind = {"content-type": whole.headers["content-type"]}
    for cause, refused in {
        'Did you mean "Closed"': http.post("/uploads?collection=Closd", files=[video]),
        "and then one": http.post("/uploads", files=[video, subtitles]),
        "a.srt": http.post("/uploads", files=[("subtitles", ("a.srt", b"?")), video]),
        "cut short": http.post("/uploads", content=whole.read()[:-60], headers=kind),
    }.items():
        assert (refused.status_code, cause in refused.json()["message"]) == (400, True)
    assert not list(library.settings.data.glob("uploads/*/*"))

    http.post("/uploads?collection=Open&title=Talk", files=[subtitles, video])
    work_off(library)

    assert [file.read_bytes() for file in library.settings.data.glob("uploads/*/*")] == [content]
    assert [(v.title, v.collection) for v in server.admin.videos()] == [("Talk", "Open")]
    assert server.admin.words.GetTranscript(GetTranscriptRequest(video="a.mp4")).tracks


def test_a_file_moved_out_of_a_denied_folder_is_held(library, server, student, tmp_path):
    mount = tmp_path / "mount"
    file = clip(mount / "Open" / "Week 1" / "a.mp4", 1)
    watch(library, mount)
    assert placed(student) == [("a.mp4", "", "ready")]
    watch(library, mount, names_collections=True)
    assert placed(student) == [("a.mp4", "Open/Week 1", "ready")]
    file = move(file, mount / "Closed")
    watch(library, mount)
    assert (placed(server.admin), placed(student)) == ([("a.mp4", "Closed", "ready")], [])

    move(file, mount / "Open")
    watch(library, mount)

    assert (placed(server.admin), placed(student)) == ([("a.mp4", "Open", "held")], [])
    server.admin.curation.ReleaseVideo(ReleaseVideoRequest(video="a.mp4"))
    watch(library, mount)
    assert placed(student) == [("a.mp4", "Open", "ready")]


def test_a_copy_in_a_denied_folder_closes_and_a_renamed_folder_still_does(
    library, server, student, tmp_path
):
    mount = tmp_path / "mount"
    file = clip(mount / "Open" / "a.mp4", 1)
    watch(library, mount, names_collections=True)
    server.admin.collections.RenameCollection(
        RenameCollectionRequest(path="Closed", new_path="Shut")
    )
    clip(mount / "Closed" / "b.mp4", 2)
    shutil.copy(file, mount / "Closed")

    watch(library, mount)

    assert placed(server.admin) == [("a.mp4", "Open", "held"), ("b.mp4", "Shut", "ready")]
    assert placed(student) == []


def test_neither_a_return_nor_another_cut_escapes_a_collections_deny(
    library, server, student, tmp_path
):
    file = clip(tmp_path / "a.mp4", 1)
    ingest(library, file, **into("Closed"))
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video="a.mp4"))

    within = ingest(library, clip(tmp_path / "x" / "a.mp4", 2), **into("Closed/New")).video
    outside = ingest(library, clip(tmp_path / "y" / "A.mp4", 3), **into("Open")).video
    returned = ingest(library, file.rename(tmp_path / "b.mp4")).video

    assert ([v.held for v in (within, outside, returned)], placed(student)) == (
        [False, True, True],
        [],
    )


def test_a_manager_uploads_holds_and_follows_only_their_own(library, server, student, tmp_path):
    lecturer = server.user("lee", "lecturer")
    theirs = server.admin.upload(clip(tmp_path / "b.mp4", 2), collection="Closed")
    with fails_with("INVALID_ARGUMENT", 'no collection "Closed"'):
        lecturer.upload(tmp_path / "b.mp4", collection="Closed")
    own = lecturer.upload(clip(tmp_path / "a.mp4", 1), hold=True)
    assert lecturer.jobs.RetryJob(jobs_pb2.RetryJobRequest(all=True)).queued == 0
    for call, kind in (
        ("GetJob", jobs_pb2.GetJobRequest),
        ("CancelJob", jobs_pb2.CancelJobRequest),
    ):
        with fails_with("NOT_FOUND"):
            getattr(lecturer.jobs, call)(kind(job_id=theirs.job_id))
    work_off(library)

    listed = lecturer.jobs.ListJobs(jobs_pb2.ListJobsRequest())
    assert ([job.job_id for job in listed.jobs], sum(listed.counts.values())) == ([own.job_id], 1)
    assert (placed(lecturer), placed(student)) == ([("a.mp4", "Open", "held")], [])
    lecturer.curation.ReleaseVideo(ReleaseVideoRequest(video="a.mp4"))
    assert placed(student) == [("a.mp4", "Open", "ready")]

    before = server.admin.video("b.mp4")
    job = lecturer.upload(shutil.copy(tmp_path / "b.mp4", tmp_path / "c.mp4"), title="X", hold=True)
    work_off(library)
    job = lecturer.wait(job)
    assert (job.name, job.state, "waits for an admin" in job.detail) == ("c.mp4", "failed", True)
    assert server.admin.video("b.mp4") == before


def test_what_a_manager_deletes_and_sends_again_waits_for_an_admin(
    library, server, student, tmp_path
):
    lecturer = server.user("lee", "lecturer")
    lecturer.upload(file := clip(tmp_path / "a.mp4", 1))
    work_off(library)
    lecturer.curation.DeleteVideo(DeleteVideoRequest(video="a.mp4"))

    lecturer.upload(file, hold=True)
    work_off(library)
    repeated = lecturer.upload(file, title="Mine")
    work_off(library)

    assert "until an admin releases it" in lecturer.wait(repeated).detail
    assert (placed(lecturer), placed(student)) == ([], [])
    assert [(video.state, video.title) for video in server.admin.videos()] == [("held", "")]
    with fails_with("NOT_FOUND"):
        lecturer.curation.ReleaseVideo(ReleaseVideoRequest(video="a.mp4"))


@pytest.mark.usefixtures("student")
def test_a_managers_hold_passes_to_another_cut_only_in_their_collection(library, server, tmp_path):
    lecturer = server.user("lee", "lecturer")
    for seed, hold in ((1, True), (2, False)):
        lecturer.upload(clip(tmp_path / str(seed) / "a.mp4", seed), hold=hold)
        work_off(library)

    elsewhere = ingest(library, clip(tmp_path / "a.mp4", 3), **into("Others")).video

    assert (placed(lecturer), elsewhere.held) == ([("a.mp4", "Open", "held")] * 2, False)


def test_an_upload_ends_with_its_managers_account(library, server, student, tmp_path):
    admin = server.admin
    job = server.user("lee", "lecturer").upload(clip(tmp_path / "a.mp4", 1))
    admin.admin.SetDisabled(SetDisabledRequest(name="lee", disabled=True))

    work_off(library)

    assert (placed(student), "is disabled" in admin.wait(job).detail) == ([], True)
    admin.admin.RemoveUser(RemoveUserRequest(name="lee"))
    admin.admin.AddUser(AddUserRequest(name="lee", roles=["lecturer"]))
    namesake = admin.jobs.ListJobs(jobs_pb2.ListJobsRequest(), metadata=[("shotbase-as", "lee")])
    assert not namesake.jobs
