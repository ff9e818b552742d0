import shutil

import pytest

from catalog.errors import InvalidInput, Unavailable
from service.store.files import file_state
from service.store.words import load_tracks
from service.use_cases.mining.watching import Watcher
from service.use_cases.sandbox import Work
from service.worker.stages import STAGES
from shotbase.v1.curation_pb2 import DeleteVideoRequest
from tests.support.jobs import InProcess, clip, deny, ingest, jobs_of, listed, pin, pins, work_off


@pytest.fixture
def folder(tmp_path):
    clip(tmp_path / "mount" / "a.mp4", 1)
    return tmp_path / "mount"


@pytest.fixture
def catch_up(library, folder):
    watcher = Watcher(library.engine, folder, settle_seconds=0)

    def catch_up():
        for _ in range(3):
            watcher.scan()
        work_off(library)

    catch_up()
    return catch_up


def minings(library):
    return sum(job.did_work for job in jobs_of(library, "watch"))


def test_a_watcher_may_hold_what_is_new(library, server, folder):
    ingest(library, folder / "a.mp4")
    clip(folder / "b.mp4", 2)
    watcher = Watcher(library.engine, folder, settle_seconds=0, hold=True)
    for _ in range(2):
        watcher.scan()
    work_off(library)
    assert listed(server.admin) == [("a.mp4", "ready"), ("b.mp4", "held")]


def test_file_waits_while_it_is_being_copied(library, folder):
    content = (folder / "a.mp4").read_bytes()
    (folder / "a.mp4").rename(folder / "b.mp4.part")
    watcher = Watcher(library.engine, folder, settle_seconds=0)
    for end in (100, 200, 300):  # it grows
        (folder / "a.mp4").write_bytes(content[:end])
        watcher.scan()
    with (folder / "a.mp4").open("ab") as file:  # it stalls
        watcher.scan()
        watcher.scan()
        file.write(content[300:])
    patient = Watcher(library.engine, folder, settle_seconds=600)  # it is fresh
    patient.scan()
    patient.scan()
    assert jobs_of(library) == []

    for other in (watcher, Watcher(library.engine, folder, settle_seconds=0)):
        other.scan()
        other.scan()
    assert [job.name for job in jobs_of(library)] == ["a.mp4"]


def test_moved_file_is_never_absent_nor_mined_again(library, server, folder, catch_up):
    student, pin_id = deny(server, "a.mp4"), pin(server, "a.mp4")
    (folder / "sub").mkdir()
    (folder / "a.mp4").rename(folder / "sub" / "b.mp4")
    watcher = Watcher(library.engine, folder, settle_seconds=0)
    for _ in range(3):
        watcher.scan()
        assert len(listed(server.admin)) == 1
    assert listed(server.admin) == [("b.mp4", "ready")]  # although no job has run
    assert not server.admin.search("a", fields=["title"])
    catch_up()
    assert listed(server.admin) == [("b.mp4", "ready")]
    assert (minings(library), pins(server), listed(student)) == (1, [pin_id], [])


def test_changed_file_takes_the_place_of_its_video(server, folder, catch_up):
    clip(folder / "a.mp4", 2, 3)
    catch_up()
    assert [(video.name, video.shots) for video in server.admin.videos()] == [("a.mp4", 2)]


def test_absent_mount_changes_nothing(library, server, folder, catch_up):
    away = folder.rename(folder.with_name("away"))
    Watcher(library.engine, folder)  # a server may start without it
    catch_up()
    folder.mkdir()  # the bare mount point
    catch_up()
    assert listed(server.admin) == [("a.mp4", "ready")]
    away.rename(folder)
    catch_up()
    assert (listed(server.admin), minings(library)) == ([("a.mp4", "ready")], 1)
    with pytest.raises(InvalidInput, match="no such folder"):
        Watcher(library.engine, folder.with_name("mistyped"))


def test_removed_file_is_unlisted_until_it_returns(library, server, folder, catch_up, tmp_path):
    student, pin_id = deny(server, "a.mp4"), pin(server, "a.mp4")
    (folder / "notes.txt").touch()
    shutil.move(folder / "a.mp4", tmp_path)
    catch_up()
    assert listed(server.admin) == []
    shutil.move(tmp_path / "a.mp4", folder / "back.mp4")
    catch_up()
    assert listed(server.admin) == [("back.mp4", "ready")]
    assert (minings(library), pins(server), listed(student)) == (1, [pin_id], [])


def test_deleted_video_stays_out_until_it_is_asked_for(library, server, folder, catch_up):
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video="a.mp4"))
    catch_up()
    renamed = (folder / "a.mp4").rename(folder / "b.mp4")
    catch_up()
    assert listed(server.admin) == []
    assert ingest(library, renamed).is_new


def test_bad_file_fails_once_and_is_tried_again_when_it_changes(library, folder, catch_up):
    (folder / "b.mp4").write_text("not a video")
    catch_up()
    catch_up()
    clip(folder / "b.mp4", 2)
    catch_up()
    assert [job.state for job in jobs_of(library, "watch")] == ["done", "failed", "done"]


def test_subtitles_that_come_later_are_read(library, folder, catch_up):
    (folder / "A.en.srt").write_text("1\n00:00:00,000 --> 00:00:00,500\nscalpel\n")
    catch_up()
    with library.engine.connect() as connection:
        [track] = load_tracks(connection, jobs_of(library)[0].video_id)
    assert ([line.text for line in track.lines], minings(library)) == (["scalpel"], 1)


def test_words_wait_for_a_mount_that_went_away(library, folder, catch_up):
    class Unmounting(InProcess):
        def run(self, function, arguments, progress):
            if function.__name__ not in ("_hash", "mine_with"):
                folder.rename(folder.with_name("away"))
            return super().run(function, arguments, progress)

    clip(folder / "b.mp4", 2)
    watcher = Watcher(library.engine, folder, settle_seconds=0)
    watcher.scan()
    watcher.scan()
    work_off(library, Unmounting())
    catch_up()
    folder.with_name("away").rename(folder)
    catch_up()
    words = [job for job in jobs_of(library, "words") if job.name == "b.mp4"]
    assert [(job.state, job.detail.startswith("put off")) for job in words] == [
        ("done", True),
        ("done", False),
    ]


def test_a_file_behind_an_empty_mount_point_is_not_taken_for_gone(library, folder):
    state = file_state(folder / "a.mp4")
    folder.rename(folder.with_name("away"))
    folder.mkdir()

    with pytest.raises(Unavailable, match="cannot be reached"):
        STAGES["watch"](library, Work(), path=str(folder / "a.mp4"), state=state)


def test_a_watcher_holds_known_content_that_comes_into_its_folder(library, server, folder):
    ingest(library, clip(folder.with_name("public") / "b.mp4", 2))
    shutil.copy(folder.with_name("public") / "b.mp4", folder)
    watcher = Watcher(library.engine, folder, settle_seconds=0, hold=True)
    for _ in range(2):
        watcher.scan()
    work_off(library)
    assert listed(server.admin) == [("a.mp4", "held"), ("b.mp4", "held")]


def test_a_removal_is_noted_beside_another_file_of_its_size(library, server, folder, catch_up):
    (folder / "junk.mp4").write_bytes(bytes((folder / "a.mp4").stat().st_size))
    (folder / "a.mp4").unlink()
    watcher = Watcher(library.engine, folder, settle_seconds=0)
    for _ in range(3):
        watcher.scan()
    assert listed(server.admin) == []


def test_deep_folders_stop_no_watcher(library, server, folder, catch_up):
    folders = [folder]
    for _ in range(1500):
        folders.append(folders[-1] / "d")
        folders[-1].mkdir()
    files = [clip(folders[1100] / "b.mp4", 2), clip(folders[-1] / "too deep.mp4", 3)]
    try:
        catch_up()
        assert listed(server.admin) == [("a.mp4", "ready"), ("b.mp4", "ready")]
        with pytest.raises(InvalidInput, match="its path has over 2,600 bytes"):
            ingest(library, files[-1])
    finally:  # pytest's own clean-up recurses
        for file in files:
            file.unlink()
        for nested in folders[:0:-1]:
            nested.rmdir()
