import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.errors import InvalidInput
from catalog.settings import Settings
from service.use_cases.mining.uploads import discard_abandoned_uploads, safe_name
from shotbase.v1.curation_pb2 import DeleteVideoRequest, ReleaseVideoRequest
from shotbase.v1.jobs_pb2 import CancelJobRequest, GetJobRequest, UploadRequest
from tests.support.jobs import OPEN_POLICY, InProcess, clip, jobs_of, listed, work_off
from tests.support.servers import fails_with


def send(server, name, content, size=None):
    header = UploadRequest(name=name, size=len(content) if size is None else size)
    pieces = (UploadRequest(data=content[at : at + 1000]) for at in range(0, len(content), 1000))
    return server.admin.jobs.Upload(iter([header, *pieces]))


def kept(library):
    return [path.name for path in (library.settings.data / "uploads").rglob("*") if path.is_file()]


def test_upload_is_kept_once_mined_and_deleted_with_its_video(library, server, tmp_path):
    content = clip(tmp_path / "a.mp4", 1).read_bytes()
    job = send(server, "..\\..//Über uns.mp4", content)
    assert send(server, "other.mp4", content) == job
    assert (job.state, kept(library)) == ("queued", ["Über uns.mp4"])
    work_off(library)
    ended = server.admin.jobs.GetJob(GetJobRequest(job_id=job.job_id))
    assert (ended.state, ended.progress, ended.detail) == ("done", 1, "1 shot")
    assert listed(server.admin) == [("Über uns.mp4", "ready")]
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video=job.video_id))
    assert kept(library) == []


def test_a_held_upload_is_hidden_until_it_is_released(library, server, tmp_path):
    server.apply(OPEN_POLICY)
    student, path = server.user("ann", "student"), clip(tmp_path / "a.mp4", 1)
    server.admin.upload(path, hold=True)
    work_off(library)
    assert (listed(server.admin), listed(student)) == ([("a.mp4", "held")], [])
    server.admin.curation.ReleaseVideo(ReleaseVideoRequest(video="a.mp4"))
    for hold, seen in ((False, [("a.mp4", "ready")]), (True, [])):
        server.admin.upload(path, hold=hold)
        work_off(library)
        assert listed(student) == seen


def test_a_cancelled_upload_leaves_neither_its_file_nor_its_name(library, server, tmp_path):
    content = clip(tmp_path / "a.mp4", 1).read_bytes()
    job, other = send(server, "private name.mp4", content), send(server, "other.mp4", b"junk")
    server.admin.jobs.CancelJob(CancelJobRequest(job_id=job.job_id))
    assert (kept(library), other.state) == (["other.mp4"], "queued")
    send(server, "case 7.mp4", content)
    work_off(library)
    assert listed(server.admin) == [("case 7.mp4", "ready")]
    again = send(server, "again.mp4", content)
    server.admin.jobs.CancelJob(CancelJobRequest(job_id=again.job_id))
    assert kept(library) == ["case 7.mp4"]


def test_bad_upload_leaves_nothing(library, server):
    for name, size, cause in [
        ("a.mp4", 1 << 60, "at most"),
        ("a.mp4", 9, "4 bytes arrived, not 9"),
        ("a.mp4", 0, "name and size"),
        ("..", 4, "needs a file name"),
    ]:
        with fails_with("INVALID_ARGUMENT", cause):
            send(server, name, b"junk", size)
    job = send(server, "a.mp4", b"junk")
    work_off(library)
    ended = server.admin.jobs.GetJob(GetJobRequest(job_id=job.job_id))
    assert (ended.state, ended.detail) == ("failed", "a.mp4: not a video in any supported format")
    assert kept(library) == []


@given(st.text("./\\a é\0\n", max_size=8) | st.text(max_size=300))
def test_any_name_is_refused_or_names_a_file_in_its_folder(tmp_path, name):
    try:
        path = tmp_path / safe_name(name)
    except InvalidInput:
        return
    path.write_bytes(b"")
    assert path.resolve().parent == tmp_path.resolve()


@pytest.mark.parametrize("name", ["-rf 100%.mp4", "手術 1.mov", "a\u200cb.mkv", ".hidden.mp4"])
def test_ordinary_names_stay_as_they_are(name):
    assert safe_name(name) == name


def test_upload_that_could_not_be_read_is_kept_for_a_retry(library, server, tmp_path):
    class Touching(InProcess):
        def run(self, function, arguments, progress):
            arguments[-1].chmod(0o600)
            return super().run(function, arguments, progress)

    server.admin.upload(clip(tmp_path / "a.mp4", 1))
    work_off(library, Touching())
    assert ([job.state for job in jobs_of(library)], kept(library)) == (["failed"], ["a.mp4"])


def test_a_half_received_upload_is_abandoned_only_when_its_file_has_stopped_growing(tmp_path):
    for name in ("slow", "dead"):
        file = tmp_path / "uploads" / f".partial-{name}" / "draft" / "a.mp4"
        file.parent.mkdir(parents=True)
        file.touch()
        for path in (*file.parents[:2], *([file] if name == "dead" else [])):
            os.utime(path, (0, 0))

    discard_abandoned_uploads(Settings(tmp_path, tmp_path))

    assert [path.name for path in (tmp_path / "uploads").iterdir()] == [".partial-slow"]


def test_deleting_a_video_spares_the_file_of_an_upload_that_waits(library, server, tmp_path):
    content = clip(tmp_path / "a.mp4", 1).read_bytes()
    send(server, "a.mp4", content)
    work_off(library)
    job = send(server, "a.mp4", content)
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video=job.video_id))
    work_off(library)
    assert listed(server.admin) == [("a.mp4", "ready")]
