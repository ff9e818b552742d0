import numpy as np
import pytest

from catalog.arrays import unit_rows
from catalog.words import Origin
from indexer.merge_policy import PASSAGES
from indexer.words.embedder import DIMENSIONS
from retrieval.selection import Filter
from retrieval.words.nearest import nearest_passages
from service.api.caller import Caller, Claim
from service.store.passage_index import PassageIndex
from service.store.passages import passage_state
from service.store.words import delete_tracks
from shotbase.v1.curation_pb2 import DeleteVideoRequest, HoldVideoRequest
from tests.support.servers import add_filed
from tests.support.words import plant_passages, store_words


class Planted:
    """Videos of one shot, whose passages have random vectors."""

    def __init__(self, library):
        self.library, self.index = library, library.meanings.index
        self.folder, self.vectors = library.settings.data / "passages", {}

    @property
    def scope(self):
        return Caller(self.library, Claim("", is_owner=True)).scope

    def add(self, name, count):
        add_filed(self.library, name, ["sport"])
        video_id, random = self.scope.video(name).id, np.random.default_rng(len(self.vectors))
        self.vectors[name] = unit_rows(random.normal(size=(count, DIMENSIONS)))
        store_words(self.library, video_id, [(1, 2, "words")])
        plant_passages(self.library, video_id, [(1, 2, "words")] * count, self.vectors[name])

    def finds(self, name):
        """Its last passage, once, both before and after any merge."""
        vectors, scope, outcomes = self.vectors[name], self.scope, set()
        for _ in range(2):
            with self.library.engine.connect() as connection:
                segments = self.index.segments(passage_state(connection).version)
            found = nearest_passages(
                scope, scope.select(Filter()), segments, vectors[-1], 5, exact=False
            )
            wanted = len(vectors) - 1, scope.contents.rows_of(scope.video(name)).start
            same = [(near.place, near.row) for near in found if near.likeness > 0.9]
            assert same in ([wanted], [])
            outcomes.add(bool(same))
            self.index.wait()
        [outcome] = outcomes
        return outcome

    def saved(self):
        return {folder.name for folder in self.folder.glob("*/")}


@pytest.fixture
def planted(library, monkeypatch):
    monkeypatch.setattr(PASSAGES, "most_unsaved", 20)
    return Planted(library)


def test_a_small_change_leaves_a_large_segment_alone_and_small_ones_merge(planted):
    planted.add("large", 2100)
    assert planted.finds("large")
    [large] = planted.saved()

    for name in "abcdef":
        planted.add(name, 15)
        assert planted.finds(name)

    assert all(map(planted.finds, planted.vectors))
    assert large in planted.saved()
    assert len(planted.saved()) == 2


def test_removed_words_are_not_found_and_leave_the_disk(planted):
    planted.add("kept", 30)
    planted.add("removed", 30)
    assert planted.finds("removed")
    before = planted.saved()

    with planted.library.engine.begin() as connection:
        delete_tracks(connection, planted.scope.video("removed").id, Origin.ADDED)

    assert not planted.finds("removed")
    assert planted.finds("kept")
    assert not before & planted.saved()


def test_another_process_uses_the_saved_segments_unless_they_are_damaged(planted):
    planted.add("a", 30)
    assert planted.finds("a")
    [name] = planted.saved()
    planted.index = PassageIndex(planted.library.engine, planted.folder)
    assert planted.finds("a")
    assert planted.saved() == {name}

    times = planted.folder / name / "times.npy"
    times.write_bytes(times.read_bytes()[:-1] + b"\x01")
    planted.index = PassageIndex(planted.library.engine, planted.folder)

    assert planted.finds("a")
    assert name not in planted.saved()


def test_a_deleted_video_leaves_no_passage_even_if_its_row_stays(planted, server):
    planted.add("a", 30)
    assert planted.finds("a")
    server.admin.curation.HoldVideo(HoldVideoRequest(video="a"))

    server.admin.curation.DeleteVideo(DeleteVideoRequest(video="a"))

    planted.index.wait()
    assert not planted.saved()
    with planted.library.engine.connect() as connection:
        assert passage_state(connection) == (0, False)
