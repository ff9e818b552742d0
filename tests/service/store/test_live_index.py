import errno
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial

import pytest

from catalog.database import consistent_read
from indexer.merge_policy import SHOTS
from indexer.segment import open_segment
from indexer.segment_folder import Draft, SegmentFolder
from indexer.tree.tree import Tree
from service.library import Library
from service.store.transactions import changing_content
from service.store.videos import ServedVideos, load_videos, update_video
from shotbase.v1.curation_pb2 import AddPinRequest, DeleteVideoRequest, Pin
from shotbase.v1.search_pb2 import SearchRequest
from tests.support.databases import external_url
from tests.support.servers import Server, add_filed


@pytest.fixture
def indexed(library):
    """The embeddings of two videos that are in one saved segment."""
    vectors = {name: add_filed(library, name, ["food", "sport"] * 75) for name in ("a", "b")}
    settle(library)
    return vectors


def settle(library):
    library.live.index.rebuild_soon()
    library.live.index.wait()


def saved(library):
    """The shots in each sound segment."""
    opened = SegmentFolder(library.settings.data / "index", open_segment).open().values()
    return sorted(len(segment.shots) for segment in opened if segment)


def folders(library):
    return list((library.settings.data / "index").glob("*/"))


def best(server, vector):
    hit = server.admin.library.Search(SearchRequest(vector=vector.tobytes(), k=1)).hits[0]
    return hit.video, hit.start, hit.concept


def test_a_new_video_is_found_on_the_next_request_without_a_rebuild(server, library, indexed):
    assert best(server, indexed["b"][3]) == ("b", 12, "sport")

    added = add_filed(library, "c", ["news"] * 3)

    assert best(server, added[2]) == ("c", 8, "news")
    assert best(server, indexed["b"][3]) == ("b", 12, "sport")
    assert saved(library) == [300]


def test_a_deleted_video_is_gone_at_once_and_then_leaves_the_disk(server, library, indexed):
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video="a"))

    assert best(server, indexed["a"][0])[0] == "b"
    library.live.index.wait()
    assert (saved(library), len(folders(library))) == ([150], 1)
    assert best(server, indexed["b"][149]) == ("b", 596, "sport")


def test_a_refiled_video_is_served_once_under_its_new_labels(server, indexed):
    pin = Pin(video="a", start=0, end=4, concept="news")

    server.admin.curation.AddPin(AddPinRequest(pin=pin))

    assert best(server, indexed["a"][0]) == ("a", 0, "news")
    assert server.admin.browse().node.shots == 300


def test_growth_leaves_a_large_segment_and_its_open_branches_alone(server, library):
    large = add_filed(library, "large", ["food"] * 1700)
    settle(library)
    assert best(server, large[1]) == ("large", 4, "food")
    [folder], [placed] = folders(library), library.live.contents().placed

    small = add_filed(library, "small", ["news"] * 201)
    assert best(server, small[200]) == ("small", 800, "news")
    settle(library)

    assert saved(library) == [201, 1700]
    assert folder in folders(library)
    assert library.live.contents().placed[0] is placed
    assert best(server, small[200]) == ("small", 800, "news")


def test_searches_and_changes_go_on_during_a_merge(server, library, indexed, monkeypatch):
    merging, go_on, publish = threading.Event(), threading.Event(), Draft.publish
    monkeypatch.setattr(Draft, "publish", lambda d: (merging.set(), go_on.wait(), publish(d)))
    try:
        added = add_filed(library, "c", ["news"] * 250)
        assert best(server, added[0]) == ("c", 0, "news")
        assert merging.wait(120)

        late = add_filed(library, "d", ["sport"] * 2)
        server.admin.curation.AddPin(AddPinRequest(pin=Pin(video="c", end=4, concept="food")))
        server.admin.curation.DeleteVideo(DeleteVideoRequest(video="a"))
        found = [best(server, vector) for vector in (late[1], added[0], indexed["a"][0])]
        assert found[:2] == [("d", 4, "sport"), ("c", 0, "food")]
        assert found[2][0] != "a"
    finally:
        go_on.set()
    library.live.index.wait()

    assert [best(server, vector) for vector in (late[1], added[0], indexed["a"][0])] == found
    assert saved(library) == [402]


def test_a_server_that_stops_does_not_wait_for_a_large_merge(library, indexed, monkeypatch):
    add_filed(library, "c", ["news"] * 250)
    merging, go_on, publish = threading.Event(), threading.Event(), Draft.publish
    settle(library)
    monkeypatch.setattr(SHOTS, "large", 100)
    monkeypatch.setattr(Draft, "publish", lambda d: (merging.set(), go_on.wait(120), publish(d)))
    with changing_content(library.engine) as connection:
        update_video(connection, min(load_videos(connection)), absent=True)
    library.live.index.rebuild_soon()
    assert merging.wait(120)

    library.live.index.abandon_large_merges()
    library.live.index.close()

    assert saved(library) == [550]
    go_on.set()
    with library.live.index.mergers[-1].turn:
        assert saved(library) in ([300], [400])


KILLED = """
import os, signal, sys
from pathlib import Path
from sqlalchemy import create_engine, make_url
from indexer.segment_folder import Draft
from indexer.tree.tree import Tree
from service.store.live_index import LiveIndex

url, folder, step = sys.argv[1:]
owner = Tree if step == "save" else Draft
done = getattr(owner, step)
setattr(owner, step, lambda *given: (done(*given), os.kill(os.getpid(), signal.SIGKILL)))
engine = create_engine(make_url(url).set(drivername="postgresql+psycopg2"))
index = LiveIndex(engine, Path(folder), lambda: None)
index.rebuild_soon()
index.wait()
"""


@pytest.mark.parametrize("step", ["save", "publish"])
def test_a_kill_during_a_merge_loses_nothing(postgres, library, indexed, step):
    """With its result half written, or in place beside its inputs."""
    added = add_filed(library, "c", ["news"] * 250)
    given = external_url(postgres, library.engine), library.settings.data / "index", step

    assert subprocess.call([sys.executable, "-c", KILLED, *given]) == -signal.SIGKILL
    assert len(folders(library)) > 1

    restarted = Library(library.engine, library.settings, library.models.served())
    with closing(restarted), Server(restarted) as server:
        assert best(server, added[5]) == ("c", 20, "news")
        assert best(server, indexed["a"][5]) == ("a", 20, "sport")
        assert server.admin.browse().node.shots == 550
    assert (saved(library), len(folders(library))) == ([550], 1)


def test_a_full_disk_during_a_merge_loses_nothing(server, library, indexed, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "full")

    with monkeypatch.context() as patch:
        patch.setattr(Tree, "save", fail)
        server.admin.curation.DeleteVideo(DeleteVideoRequest(video="a"))
        assert best(server, indexed["a"][0])[0] == "b"
        library.live.index.wait()
        assert (saved(library), len(folders(library))) == ([300], 1)

    added = add_filed(library, "c", ["news"] * 3)
    assert best(server, added[2]) == ("c", 8, "news")
    library.live.index.wait()
    assert saved(library) == [150]


def test_a_failed_merge_is_tried_again_unasked(library, indexed, monkeypatch):
    failures, published, publish = (
        [OSError(errno.EIO, "failed")] * 2,
        threading.Event(),
        Draft.publish,
    )

    def fail_twice(draft):
        if failures:
            raise failures.pop()
        publish(draft)
        published.set()

    monkeypatch.setattr("service.store.merger._FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(Draft, "publish", fail_twice)
    add_filed(library, "c", ["news"] * 250)

    library.live.index.rebuild_soon()

    assert published.wait(120)
    library.live.index.wait()
    assert (saved(library), len(folders(library))) == ([550], 1)


def test_an_index_that_is_deleted_under_a_server_comes_back_private(server, library, indexed):
    assert best(server, indexed["a"][5]) == ("a", 20, "sport")
    shutil.rmtree(library.settings.data / "index")

    settle(library)

    assert (saved(library), best(server, indexed["a"][5])) == ([300], ("a", 20, "sport"))
    assert [folder.stat().st_mode & 0o077 for folder in folders(library)] == [0]


def flip_a_bit(column, folder):
    [path] = folder.glob(f"*/{column}.npy")
    content = bytearray(path.read_bytes())
    content[-4] ^= 1
    path.write_bytes(content)


def truncate_everything(folder):
    for path in folder.glob("*/**/*.*"):
        path.write_bytes(path.read_bytes()[:50])


@pytest.mark.parametrize(
    "harm",
    [
        shutil.rmtree,
        partial(flip_a_bit, "concept"),
        partial(flip_a_bit, "scores"),
        truncate_everything,
    ],
)
def test_a_missing_or_damaged_segment_is_rebuilt(library, indexed, harm):
    harm(library.settings.data / "index")
    assert saved(library) == []

    restarted = Library(library.engine, library.settings, library.models.served())
    with closing(restarted), Server(restarted) as server:
        assert best(server, indexed["a"][5]) == ("a", 20, "sport")

    assert saved(library) == [300]


def test_only_changed_videos_are_read_again_and_no_change_is_missed(library, indexed):
    served = ServedVideos()

    def load():
        with consistent_read(library.engine) as connection:
            videos = served.load(connection)
            assert list(videos.items()) == list(load_videos(connection).items())
            return videos

    changed, other = load().values()
    for changes in {"held": True}, {"title": "New"}, {"absent": True}, {"absent": False}:
        with changing_content(library.engine) as connection:
            update_video(connection, changed.id, **changes)
        assert load()[other.id] is other
    assert (load()[changed.id].held, load()[changed.id].metadata.title) == (True, "New")
