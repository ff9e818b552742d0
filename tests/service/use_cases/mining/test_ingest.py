import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, text

from catalog.errors import InvalidInput
from catalog.schema import metadata
from service.store.sources import source_at
from service.store.transactions import changing_content
from service.store.videos import update_video
from service.use_cases.filing import Filer
from service.use_cases.mining.remining import remine_pictures
from service.use_cases.mining.sources import note_gone
from service.use_cases.mining.words import mine_words
from service.use_cases.sandbox import Work
from shotbase.v1.curation_pb2 import DeleteVideoRequest, ReleaseVideoRequest, RemovePinRequest
from shotbase.v1.jobs_pb2 import ForgetAbsentVideoRequest, ListAbsentVideosRequest
from tests.support.jobs import (
    OPEN_POLICY,
    Observed,
    clip,
    deny,
    ingest,
    listed,
    pin,
    pins,
    work_off,
)
from tests.support.servers import fails_with


def row_counts(library):
    with library.engine.connect() as connection:
        return {
            name: connection.scalar(select(func.count()).select_from(table))
            for name, table in metadata.tables.items()
        }


def test_video_is_stored_whole_or_not_at_all(library, server, tmp_path, monkeypatch):
    path, before = clip(tmp_path / "a.mp4", 1, 2), row_counts(library)
    with monkeypatch.context() as patch:
        patch.setattr(Filer, "file", lambda *_: 1 / 0)  # the last step of the transaction
        with pytest.raises(ZeroDivisionError):
            ingest(library, path)
    assert row_counts(library) == before

    assert ingest(library, path).is_new
    assert [(hit.start, hit.end) for hit in server.admin.search(video="a.mp4")] == [
        (0, pytest.approx(0.8)),
        (pytest.approx(0.8), pytest.approx(1.6)),
    ]


def test_file_that_changes_while_it_is_mined_is_not_stored(library, server, tmp_path):
    path = clip(tmp_path / "a.mp4", 1)
    with pytest.raises(InvalidInput, match="changed while it was being read"):
        ingest(library, path, Observed(lambda: clip(path, 2)))
    assert listed(server.admin) == []


def test_content_is_mined_once_however_it_is_named_or_touched(library, server, tmp_path):
    path, work = clip(tmp_path / "a.mp4", 1), Observed()
    first = ingest(library, path, work)
    path.touch()
    odd = shutil.copy(path, tmp_path / os.fsdecode(b"caf\xe9 %41.mp4"))
    again = [ingest(library, other, work) for other in (path, odd)]
    assert (work.minings, again) == (1, [(first.video, False)] * 2)
    assert listed(server.admin) == [("a.mp4", "ready")]


def test_two_ingests_at_once_mine_once(library, tmp_path):
    paths = [clip(tmp_path / "a.mp4", 1), shutil.copy(tmp_path / "a.mp4", tmp_path / "b.mp4")]
    waiting = threading.Event()
    work = Observed(lambda: waiting.wait(60))
    work.progress = lambda fraction: (
        fraction == 0 and waiting.set()
    )  # as the other does at the lock
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda path: ingest(library, path, work), paths))
    assert (work.minings, sorted(result.is_new for result in results)) == (1, [False, True])


def test_moved_file_keeps_its_identity_pins_and_rules(library, server, tmp_path):
    video = ingest(library, clip(tmp_path / "a.mp4", 1)).video
    student, pin_id = deny(server, "a.mp4"), pin(server, "a.mp4")
    moved = ingest(library, (tmp_path / "a.mp4").rename(tmp_path / "b.mp4"))
    assert (moved.video.id, moved.video.name, moved.is_new) == (video.id, "b.mp4", False)
    assert (pins(server), listed(student)) == ([pin_id], [])
    assert server.admin.thumbnail(server.admin.search(video="b.mp4")[0].shot_id)


def test_files_that_swap_names_swap_videos(library, tmp_path):
    a, b = clip(tmp_path / "a.mp4", 1), clip(tmp_path / "b.mp4", 2)
    before = [ingest(library, path).video.id for path in (a, b)]
    spare = a.rename(tmp_path / "spare")
    b.rename(a)
    spare.rename(b)
    assert not any(ingest(library, path).is_new for path in (a, b))
    after = [ingest(library, path).video for path in (b, a)]
    assert [(video.id, video.name) for video in after] == [
        (before[0], "b.mp4"),
        (before[1], "a.mp4"),
    ]


def test_overwritten_video_leaves_no_twin(library, server, tmp_path):
    path, seen = tmp_path / "a.mp4", []
    ingest(library, clip(path, 1))
    ingest(library, clip(path, 2, 3), Observed(lambda: seen.append(listed(server.admin))))
    assert seen == [[]]  # the old labels went before the new ones were ready
    assert [(v.name, v.state, v.shots) for v in server.admin.videos()] == [("a.mp4", "ready", 2)]


@pytest.mark.parametrize("protect", [deny, pin])
def test_new_content_at_a_protected_path_is_held(library, server, tmp_path, protect):
    path = tmp_path / "a.mp4"
    server.apply(OPEN_POLICY)
    ingest(library, clip(path, 1))
    protect(server, "a.mp4")
    path.write_text("half a copy")
    with pytest.raises(InvalidInput):
        ingest(library, path)
    for seed in (2, 3):  # the hold passes on to whatever replaces a held video
        ingest(library, clip(path, seed))
        assert listed(server.admin) == [("a.mp4", "held")]
        assert listed(server.user("ann", "student")) == []
    server.admin.curation.ReleaseVideo(ReleaseVideoRequest(video="a.mp4"))
    assert listed(server.user("ann")) == [("a.mp4", "ready")]


def test_overwritten_video_returns_with_its_pins_and_rules(library, server, tmp_path):
    path = clip(tmp_path / "a.mp4", 1)
    original, work = path.read_bytes(), Observed()
    ingest(library, path)
    student, pin_id = deny(server, "a.mp4"), pin(server, "a.mp4", "sport")
    ingest(library, clip(path, 2))
    path.write_bytes(original)
    ingest(library, path, work)
    assert (work.minings, pins(server), listed(student)) == (0, [pin_id], [])
    assert listed(server.admin) == [("a.mp4", "ready")]
    assert server.admin.search(video="a.mp4")[0].concept.startswith("sport")


def test_deletion_removes_all_but_the_file_and_what_protects_it(library, server, tmp_path):
    admin, path = server.admin, clip(tmp_path / "a.mp4", 1)
    before = row_counts(library)
    path.with_suffix(".srt").write_text("1\n00:00:00,000 --> 00:00:00,500\nhello\n")
    for seed in (1, 2):
        mine_words(library.files, library.settings, ingest(library, clip(path, seed)).video, Work())
        pin(server, "a.mp4")
    [absent] = admin.jobs.ListAbsentVideos(ListAbsentVideosRequest()).videos
    with fails_with("NOT_FOUND"):
        admin.jobs.ForgetAbsentVideo(ForgetAbsentVideoRequest(video_id=admin.videos()[0].video_id))
    admin.jobs.ForgetAbsentVideo(ForgetAbsentVideoRequest(video_id=absent.video_id))
    admin.curation.DeleteVideo(DeleteVideoRequest(video="a.mp4"))
    grown = {name for name, count in row_counts(library).items() if count != before[name]}
    assert grown == {"audit_log", "deleted_videos", "video_names", "videos", "pins"}
    assert path.exists()
    assert not admin.jobs.ListAbsentVideos(ListAbsentVideosRequest()).videos
    for pin_id in pins(server):
        admin.curation.RemovePin(RemovePinRequest(pin_id=pin_id))
    assert pins(server) == []


def delete(server, library, path):
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video=path.name))


def forget(server, library, path):
    with library.engine.connect() as connection:
        source = source_at(connection, path)
    note_gone(library.engine, source)
    server.admin.jobs.ForgetAbsentVideo(
        ForgetAbsentVideoRequest(video_id=f"{source.video_id:016x}")
    )


@pytest.mark.parametrize("protect", [deny, pin])
@pytest.mark.parametrize("remove", [delete, forget])
def test_another_cut_of_a_deleted_video_is_held(library, server, tmp_path, protect, remove):
    server.apply(OPEN_POLICY)
    ingest(library, path := clip(tmp_path / "a.mp4", 1))
    protect(server, "a.mp4")
    remove(server, library, path)
    ingest(library, clip(path, 1, 2))
    ingest(library, clip(tmp_path / "b.mp4", 3))
    assert listed(server.admin) == [("a.mp4", "held"), ("b.mp4", "ready")]


def test_another_cut_uploaded_under_the_same_name_is_held(library, server, tmp_path):
    ingest(library, clip(tmp_path / "a.mp4", 1))
    student = deny(server, "a.mp4")
    server.admin.upload(clip(tmp_path / "elsewhere" / "A.MP4", 1, 2))
    work_off(library)
    assert (listed(server.admin), listed(student)) == ([("A.MP4", "held"), ("a.mp4", "ready")], [])


def test_a_deleted_video_returns_with_its_pins_and_its_hold(library, server, tmp_path):
    server.apply(f"{OPEN_POLICY}  - {{deny: {{tag: nudity}}, roles: [student]}}\n")
    student = server.user("ann", "student")
    paths = clip(tmp_path / "a.mp4", 1, 2), clip(tmp_path / "b.mp4", 3)
    ingest(library, paths[0])
    ingest(library, paths[1], hold=True)
    pin_id = pin(server, "a.mp4", "nudity", end=0.8)
    for path in paths:
        delete(server, library, path)
        ingest(library, path)
    assert pins(server) == [pin_id]
    assert [(video.name, video.shots) for video in student.videos()] == [("a.mp4", 1)]


def test_known_content_is_held_when_that_is_asked(library, server, tmp_path):
    work = Observed()
    ingest(library, path := clip(tmp_path / "a.mp4", 1))
    for asked in (path, shutil.copy(path, tmp_path / "b.mp4")):
        ingest(library, asked, work, hold=True)
        assert (work.minings, listed(server.admin)) == (0, [("a.mp4", "held")])
        server.admin.curation.ReleaseVideo(ReleaseVideoRequest(video="a.mp4"))


def test_a_pin_to_the_end_also_closes_what_mining_again_adds(library, server, tmp_path):
    video = ingest(library, clip(tmp_path / "a.mp4", 1, 2)).video
    server.apply(f"{OPEN_POLICY}  - {{deny: {{tag: nudity}}, roles: [student]}}\n")
    with changing_content(library.engine) as connection:  # as if its end had been missed
        update_video(connection, video.id, duration=1.2)
    pin(server, "a.mp4", "nudity")
    remine_pictures(library.models, library.files, video, Work())
    assert listed(server.user("ann", "student")) == []


def test_a_video_whose_pins_went_with_it_returns_held(library, server, tmp_path):
    paths = clip(tmp_path / "a.mp4", 1), clip(tmp_path / "b.mp4", 2)
    for path in paths:
        ingest(library, path)
    pin(server, "a.mp4")
    with library.engine.begin() as connection:  # as 0.1.0 deleted them
        connection.execute(text("INSERT INTO deleted_videos SELECT id FROM videos"))
        connection.execute(text("DELETE FROM videos"))
    assert [ingest(library, path).video.held for path in paths] == [True, False]


def test_every_name_under_which_a_video_was_sent_protects_it(library, server, tmp_path):
    server.admin.upload(clip(tmp_path / "a.mp4", 1))
    server.admin.upload(shutil.copy(tmp_path / "a.mp4", tmp_path / "case.mp4"))
    work_off(library)
    deny(server, "a.mp4")
    assert ingest(library, clip(tmp_path / "case.mp4", 1, 2)).video.held
