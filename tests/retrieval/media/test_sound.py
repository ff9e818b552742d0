import numpy as np
import pytest

from catalog.vocabulary import Span
from retrieval.media.reel import Reel
from retrieval.media.sound import RATE, reel_sound
from tests.support.numbered_video import inside, numbered
from tests.support.videos import write_video

SPANS = [Span(0.0, 0.52), Span(1.0, 1.48), Span(2.04, 2.6)]


def noise(rate):
    return np.random.default_rng(0).uniform(-0.5, 0.5, 3 * rate).astype("f4")


def heard(path, reel):
    return np.hstack(list(reel_sound(path, reel, 0, round(reel.duration * RATE), 1)))[0]


def test_lossless_sound_is_cut_to_the_sample(tmp_path):
    sound = noise(RATE)
    path = write_video(
        tmp_path / "a.mov", numbered(75), sound=sound, sound_rate=RATE, sound_codec="pcm_f32le"
    )
    expected = sound[inside(np.arange(len(sound)) / RATE, SPANS)]
    assert np.array_equal(heard(path, Reel(SPANS)), expected)


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.mov", "pcm_s16le", 44_100),
        ("a.mkv", "flac", 22_050),
        ("a.mp4", "aac", 44_100),
        ("a.mp4", "aac", 16_000),
        ("a.mp4", "libmp3lame", 44_100),
        ("a.mp4", "ac3", 48_000),
        ("a.mp4", "libopus", 48_000),
    ],
)
def test_denied_noise_does_not_bleed_into_permitted_silence(tmp_path, name, codec, rate):
    sound = np.where(inside(np.arange(3 * rate) / rate, SPANS), 0, noise(rate))
    path = write_video(
        tmp_path / name, numbered(75), sound=sound, sound_rate=rate, sound_codec=codec
    )
    assert abs(heard(path, Reel([Span(0.6, 0.9)]))).max() > 0.3
    # Differences ignore the slow drift back to zero that Opus leaves after a loud sound.
    assert abs(np.diff(heard(path, Reel(SPANS)))).max() < 1e-3


def test_a_whole_transform_window_beside_denied_sound_is_silent(tmp_path):
    rate = 16_000
    path = write_video(tmp_path / "a.mp4", numbered(75), sound=noise(rate), sound_rate=rate)

    audible = np.flatnonzero(abs(heard(path, Reel([Span(1, 2)]))) > 1e-3) / RATE

    window = 2048 / rate  # AAC's
    assert [audible[0], 1 - audible[-1]] == pytest.approx([window, window], abs=0.002)


def test_a_clip_inside_permitted_time_loses_nothing_at_its_edges(tmp_path):
    path = write_video(tmp_path / "a.mp4", numbered(75), sound=noise(RATE), sound_rate=RATE)
    clip = heard(path, Reel([Span(0, 3)], [Span(1, 2)]))
    assert min(clip[:100].std(), clip[-100:].std()) > 0.1


def test_sound_that_starts_late_and_ends_early_keeps_its_place(tmp_path):
    path = write_video(
        tmp_path / "a.mkv",
        numbered(75),
        sound=np.full(RATE, 0.5),
        sound_rate=RATE,
        sound_start=1.0,
        sound_codec="pcm_s16le",
    )
    samples = heard(path, Reel([Span(0.5, 3)]))
    assert len(samples) == 2.5 * RATE
    assert np.flatnonzero(samples)[[0, -1]].tolist() == [RATE // 2, 3 * RATE // 2 - 1]


@pytest.mark.parametrize("name", ["a.mov", "a.mkv"])
def test_sound_far_into_a_file_is_found_by_seeking(tmp_path, name):
    ramp = np.arange(40 * 8000) / (40 * 8000)
    options = {"sound_rate": 8000, "sound_codec": "alac", "options": {"g": "2"}}
    path = write_video(tmp_path / name, numbered(40), rate=1, sound=ramp, **options)
    samples = heard(path, Reel([Span(0, 40)], [Span(30, 31)]))
    assert 40 * samples[[0, -1]] == pytest.approx([30, 31], abs=0.002)
