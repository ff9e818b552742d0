import shutil
from contextlib import closing
from functools import partial

import pytest

from catalog.database import consistent_read
from indexer.snapshot import Snapshots
from service.library import Library
from service.store.transactions import changing_content
from service.store.videos import ServedVideos, load_videos, update_video
from shotbase.v1.curation_pb2 import AddPinRequest, DeleteVideoRequest, Pin
from shotbase.v1.search_pb2 import SearchRequest
from tests.support.servers import Server, add_filed


@pytest.fixture
def indexed(library):
    """The embeddings of two videos that are in the snapshot."""
    vectors = {name: add_filed(library, name, ["food", "sport"] * 75) for name in ("a", "b")}
    library.live.index.rebuild_soon()
    library.live.index.wait()
    return vectors


def snapshot(library):
    return Snapshots(library.settings.data / "index").newest()


def best(server, vector):
    hit = server.admin.library.Search(SearchRequest(vector=vector.tobytes(), k=1)).hits[0]
    return hit.video, hit.start, hit.concept


def test_a_new_video_is_found_on_the_next_request_without_a_rebuild(server, library, indexed):
    assert best(server, indexed["b"][3]) == ("b", 12, "sport")

    added = add_filed(library, "c", ["news"] * 3)

    assert best(server, added[2]) == ("c", 8, "news")
    assert best(server, indexed["b"][3]) == ("b", 12, "sport")
    assert len(snapshot(library).shots) == 300


def test_a_deleted_video_is_gone_at_once_and_then_leaves_the_disk(server, library, indexed):
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video="a"))

    assert best(server, indexed["a"][0])[0] == "b"
    library.live.index.wait()
    assert len(snapshot(library).shots) == 150
    assert best(server, indexed["b"][149]) == ("b", 596, "sport")


def test_a_refiled_video_is_served_once_under_its_new_labels(server, indexed):
    pin = Pin(video="a", start=0, end=4, concept="news")

    server.admin.curation.AddPin(AddPinRequest(pin=pin))

    assert best(server, indexed["a"][0]) == ("a", 0, "news")
    assert server.admin.browse().node.shots == 300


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
def test_a_missing_or_damaged_snapshot_is_rebuilt(library, indexed, harm):
    harm(library.settings.data / "index")
    assert snapshot(library) is None

    restarted = Library(library.engine, library.settings, library.models.served())
    with closing(restarted), Server(restarted) as server:
        assert best(server, indexed["a"][5]) == ("a", 20, "sport")

    assert len(snapshot(library).shots) == 300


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
