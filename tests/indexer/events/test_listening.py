import tracemalloc
from itertools import pairwise, repeat

import numpy as np
import pytest

from benchmarks.recordings import whole_sound
from catalog.vocabulary import Span
from indexer.events.clips import CLIP_FEATURES, RATE, measure_clip
from indexer.events.listening import ShotSound, hear, listen
from tests.support.videos import RED, tone, write_shots

NOISE = np.random.default_rng(0).normal(0, 0.1, 4 * RATE).astype("f4")


@pytest.fixture(scope="module")
def interview(real_data):
    """Two readers that the speech model was not fitted on, in turns of four seconds: A B A B."""
    first, second = (
        whole_sound({"path": real_data / f"speech/libri/{name}.flac"})
        for name in ("125-121124-0000", "2384-152900-0000")
    )
    return np.concatenate([v[s * RATE : (s + 4) * RATE] for s in (0, 4) for v in (first, second)])


def speakers(sounds):
    return [[turn.speaker for turn in sound.turns] for sound in sounds]


def test_speakers_are_followed_across_shots_in_a_real_file(interview, tmp_path):
    path = write_shots(tmp_path / "a.mp4", [RED], 16, rate=2, sound=interview)
    sounds = listen(path, [Span(*ends) for ends in pairwise(range(0, 17, 4))])
    assert speakers(sounds) == [[0], [1], [0], [1]]
    assert all(sound.representative for sound in sounds)


@pytest.mark.parametrize(("gain", "blocks"), [(1, 1), (0.01, 1), (1, 777)])
def test_turns_inside_one_take_at_any_volume_and_block_size(interview, gain, blocks):
    [sound] = hear(np.array_split(interview * gain, blocks), [Span(0, 16)])
    assert sound.turns == ((0, 4), (1, 4), (0, 4), (1, 4))


def test_spans_may_skip_sound_be_too_short_or_outlast_it(interview):
    spans = [Span(4, 8), Span(8, 8.3), Span(12, 30), Span(30, 40)]
    assert speakers(hear(np.array_split(interview, 9), spans)) == [[0], [], [0], []]


def test_fifty_seconds_of_unfitted_music_and_noise_hold_almost_no_speech(real_data):
    [sound] = listen(real_data / "speech/other/noise_music_speech.mp3", [Span(0, 50)])
    assert sound.audible
    assert sum(turn.seconds for turn in sound.turns) < 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "samples",
    [
        NOISE,
        tone(4),
        np.sign(tone(4, 100)),
        np.eye(1, 4 * RATE, 5000)[0],
        np.eye(1, 2 * RATE - 1, 2 * RATE - 2)[0],
    ],
    ids=["noise", "tone", "buzz", "click", "click after the last frame"],
)
def test_other_sounds_have_no_speakers(samples):
    assert hear([samples], [Span(0, 4)]) == [ShotSound(audible=True)]


@pytest.mark.parametrize("value", [0, 0.5, np.nan])
def test_flat_or_broken_sound_is_silence(value):
    assert hear([np.full(4 * RATE, value)], [Span(0, 4)]) == [ShotSound()]


def test_clip_measures_do_not_depend_on_volume():
    loud, quiet = measure_clip(NOISE), measure_clip(NOISE / 100)
    assert loud.features.shape == (len(CLIP_FEATURES),) == (14,)
    np.testing.assert_allclose(quiet.features, loud.features, atol=1e-3)
    np.testing.assert_allclose(quiet.mfccs, loud.mfccs, atol=1e-3)


def test_an_hour_of_sound_is_never_held_at_once():
    tracemalloc.start()
    hear(repeat(np.zeros(10 * RATE, "f4"), 360), [Span(0, 1200), Span(3000, 3600)])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5e6


def test_silent_video_has_no_sound(tmp_path):
    assert listen(write_shots(tmp_path / "a.mp4", [RED], 2), [Span(0, 2)]) == [ShotSound()]
