from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.search.excerpts import excerpt
from catalog.errors import Conflict
from catalog.settings import Settings
from indexer.media.frames import read_frames
from retrieval.query.opening import read_opening
from service.api.caller import Caller, Claim
from service.api.handlers.search import search_of
from service.library import Library
from shotbase.v1.search_pb2 import SearchRequest
from tests.support.databases import scratch_database
from tests.support.jobs import ingest
from tests.support.searches import ask
from tests.support.servers import Server, fails_with
from tests.support.videos import SOUND_RATE, hold, pan, scenery, write_video

POLICY = """
roles: {previewer: {}, player: {}}
rules:
  - {allow: all, roles: [previewer], level: preview}
  - {allow: all, roles: [player]}
  - {deny: {video: pans.mp4, start: 4.5, end: 7.5}, roles: [player], level: play}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two pans of four seconds, and one still picture with sound that swells and fades."""
    folder, random = tmp_path_factory.mktemp("clips"), np.random.default_rng(0)
    write_video(folder / "pans.mp4", pan(1, 100) + pan(2, 100))
    swell = np.repeat(random.uniform(0, 0.5, 80) ** 2, SOUND_RATE // 10)
    sound = swell * random.normal(size=len(swell))
    write_video(folder / "still.mp4", hold(scenery(3), 200), sound=sound)
    write_video(folder / "stranger.mp4", pan(4, 100))
    return folder


@pytest.fixture(scope="module")
def served(postgres, encoder, folder):
    settings = replace(Settings.from_environment(), data=folder / "data")
    with (
        scratch_database(postgres) as engine,
        closing(Library(engine, settings, encoder)) as library,
    ):
        for name in ("pans.mp4", "still.mp4"):
            ingest(library, folder / name)
        with Server(library) as server:
            server.apply(POLICY)
            yield server


def located(client, path, start, *, sound=False):
    reply = ask(client, clip=excerpt(path, start, 0.6, sound=sound))
    return [(hit.video, m.moment) for hit, m in zip(reply.hits, reply.matches, strict=True)]


def test_an_excerpt_across_a_cut_gives_its_source_and_offset(served, folder):
    found = located(served.admin, folder / "pans.mp4", 2.3)

    assert found == [("pans.mp4", pytest.approx(2.3, abs=0.1))]


def test_sound_places_an_excerpt_of_a_still_picture(served, folder):
    found = located(served.admin, folder / "still.mp4", 3.7, sound=True)

    assert found == [("still.mp4", pytest.approx(3.7, abs=0.1))]


def test_other_footage_has_no_source(served, folder):
    assert located(served.admin, folder / "stranger.mp4", 0.5) == []


def test_only_frames_that_the_user_may_play_are_compared(served, folder):
    player, previewer = served.user("ann", "player"), served.user("bob", "previewer")
    pans = folder / "pans.mp4"

    assert located(player, pans, 0.5) == [("pans.mp4", pytest.approx(0.5, abs=0.1))]
    assert located(player, pans, 4.5) == located(previewer, pans, 0.5) == []


def test_a_missing_source_is_not_taken_for_no_match(served, folder):
    moved = (folder / "pans.mp4").rename(folder / "moved.mp4")
    try:
        with fails_with("UNAVAILABLE", '"pans.mp4" is missing'):
            located(served.admin, moved, 0.5)
    finally:
        moved.rename(folder / "pans.mp4")


@pytest.mark.parametrize(("name", "views"), [("still.mp4", [1]), ("pans.mp4", [2, 3])])
def test_each_view_of_a_clip_is_embedded_once(folder, name, views):
    assert len(read_opening(folder / name).views) in views


def test_clip_with_too_many_pixels_a_second_is_refused(served, tmp_path):
    path = write_video(tmp_path / "fast.mp4", [np.zeros((1080, 1920, 3), np.uint8)] * 90, rate=5000)

    with fails_with("INVALID_ARGUMENT", "exceeds 600,000,000 pixels a second"):
        ask(served.admin, clip=path.read_bytes())


def test_library_is_not_decoded_for_a_client_that_has_left(served, folder, monkeypatch):
    decoded = []

    def leaving(*arguments):
        for frame in read_frames(*arguments):
            decoded.append(frame)
            yield frame

    monkeypatch.setattr("retrieval.query.clip.read_frames", leaving)
    caller = Caller(served.library, Claim("", is_owner=True))
    caller.is_awaited = lambda: not decoded
    request = SearchRequest(clip=excerpt(folder / "pans.mp4", 2.3, 0.6, sound=False))

    with pytest.raises(Conflict, match="cancelled"):
        served.library.searcher.query(caller.scope, caller.actor, search_of(request))
    assert len(decoded) == 1
