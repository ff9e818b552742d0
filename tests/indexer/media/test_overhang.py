"""Sound that begins before the pictures, or goes on after them."""

import numpy as np
import pytest

from catalog.vocabulary import Span
from indexer.footage import read_footage
from retrieval.media.reel import Reel
from tests.support.numbered_video import numbered, play
from tests.support.serving_media import export, stream
from tests.support.videos import hold, scenery, tone, write_video

TWO_SHOTS = hold(scenery(1), 25) + hold(scenery(2), 25)


def write(path, frames, first):
    """Seven seconds of sound, and pictures from `first` seconds."""
    options = {"codec": "libvpx", "sound_codec": "libopus"} if path.suffix == ".webm" else {}
    times = first + np.arange(len(frames)) / 25
    sound = tone(7, rate=48_000)
    return write_video(path, frames, times=times, sound=sound, sound_rate=48_000, **options)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm", "ts"])
@pytest.mark.parametrize("first", [0, 3, 5])
def test_the_outer_shots_cover_all_the_sound(tmp_path, suffix, first):
    path = write(tmp_path / f"a.{suffix}", TWO_SHOTS, first)
    footage = read_footage(path, lambda _: np.ones(4, "f4"), lambda _: None)
    bounds = [time for shot in footage.shots for time in shot.span]
    assert bounds == pytest.approx([0, first + 1, first + 1, 7], abs=0.06)
    assert footage.damage is None


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_the_nearest_frame_stands_while_the_sound_plays(tmp_path, suffix):
    path, reel = write(tmp_path / f"a.{suffix}", numbered(25), 2.5), Reel([Span(0, 7)])
    export(path, reel, tmp_path / "export.mp4")
    streamed = play(stream(path, reel))

    assert play(tmp_path / "export.mp4").numbers == list(range(25))
    assert streamed.numbers == sorted(streamed.numbers)
    assert (streamed.numbers[0], streamed.numbers[-1]) == (0, 24)
    for played in (streamed, play(tmp_path / "export.mp4")):
        assert played.sound[4800:331_200].reshape(-1, 4800).std(axis=1).min() > 0.3


def test_times_stored_before_the_sound_counted_still_name_the_same_frames(tmp_path):
    path = write(tmp_path / "a.mkv", numbered(50), 3)
    export(path, Reel([Span(3, 4)]), tmp_path / "export.mp4")
    assert play(tmp_path / "export.mp4").numbers == list(range(25))
