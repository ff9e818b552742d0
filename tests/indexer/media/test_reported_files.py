"""Files of the kinds that users report, whose two sentences are at 0 to 3 s and 5 to 8.3 s."""

import numpy as np
import pytest

from catalog.vocabulary import Span
from indexer.footage import read_footage
from indexer.media.frames import read_frames
from indexer.media.sound import read_sound
from retrieval.media.reel import Reel
from tests.support.serving_media import export, stream

RATE = 16_000


def mine(path):
    return read_footage(path, lambda _: np.ones(4, "f4"), lambda _: None)


def with_copies(path, footage, folder):
    reel = Reel([Span(footage.shots[0].start, footage.duration)])
    export(path, reel, folder / "export.mp4")
    (folder / "played.ts").write_bytes(stream(path, reel))
    return path, folder / "export.mp4", folder / "played.ts"


def loudness(path, start, seconds):
    samples = next(read_sound(path, RATE, start=start, block_seconds=seconds))
    return samples[: seconds * RATE].reshape(-1, RATE // 5).std(axis=1)


@pytest.mark.parametrize(
    "name",
    ["sparse_tail.webm", "sound_longer.mp4", "sound_first.mkv", "described.ts", "antiphase.mp4"],
)
def test_both_sentences_are_mined_played_and_exported(real_data, tmp_path, name):
    path = real_data / "reported" / name
    footage, control = mine(path), loudness(path.with_name("control.mp4"), 0, 9)
    assert (footage.shots[0].start, footage.duration) == pytest.approx((0, 10), abs=0.05)
    for copy in with_copies(path, footage, tmp_path):
        assert np.corrcoef(loudness(copy, 0, 9), control)[0, 1] > 0.95


def test_a_still_screen_recording_lasts_as_long_as_its_sound(real_data):
    assert mine(real_data / "reported" / "chromium_still.webm").duration == pytest.approx(
        9, abs=0.5
    )


def test_the_microphone_on_the_second_track_is_heard(real_data, tmp_path):
    path = real_data / "reported" / "mono_pair.mxf"
    for copy in with_copies(path, mine(path), tmp_path):
        assert loudness(copy, 0, 3).mean() > 0.02


def test_the_clean_aperture_hides_the_red_sides(real_data, tmp_path):
    path = real_data / "reported" / "clap.mov"
    footage = mine(path)
    assert (footage.width, footage.height) == (160, 180)
    for copy in with_copies(path, footage, tmp_path):
        picture = next(read_frames(copy)).picture().astype(int)
        assert picture.shape == (180, 160, 3)
        assert not (abs(picture - [255, 0, 0]).max(axis=2) < 30).all(axis=0).any()
