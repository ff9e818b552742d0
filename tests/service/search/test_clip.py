from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.search.excerpts import excerpt
from catalog.settings import Settings
from retrieval.query.clip import read_clip
from service.library import Library
from service.mining.ingest import ingest_file
from tests.support.databases import scratch_database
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
            ingest_file(library, folder / name)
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
    embedded = []

    read_clip(folder / name, embedded.append)

    assert len(embedded) in views
