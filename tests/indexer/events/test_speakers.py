import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.events.camera_views import voice_contrasts
from indexer.events.speakers import Speakers, Voice, delta_bic


def frames(speaker, count=150, take=0):
    centre = np.random.default_rng(speaker).normal(0, 6, 14)
    return centre + np.random.default_rng([speaker, take]).normal(size=(count, 14))


def numbered(speakers):
    found = Speakers()
    for take, speaker in enumerate(speakers):
        found.hear(Voice.of(frames(speaker, take=take)))
    return found.numbers()


def test_without_drift_the_test_is_the_papers_equation():
    first, second = frames(1, 200), frames(2, 120)

    def half_log(x):
        return len(x) / 2 * np.log(np.linalg.det(np.cov(x.T, bias=True)))

    ratio = half_log(np.vstack([first, second])) - half_log(first) - half_log(second)
    expected = -ratio + 2 * 0.5 * (14 + 0.5 * 14 * 15) * np.log(320)
    [found] = delta_bic(Voice.of(first), [Voice.of(second)], penalty=2, drift=0)
    assert found * (4 * 200 * 120 / 320) == pytest.approx(expected, abs=1)


def test_sum_of_voices_is_the_voice_of_all_their_frames():
    first, second = frames(1, 50), frames(2, 300)
    added, whole = Voice.of(first) + Voice.of(second), Voice.of(np.vstack([first, second]))
    assert added.frames == whole.frames
    np.testing.assert_allclose(added.mean, whole.mean)
    np.testing.assert_allclose(added.covariance, whole.covariance)


def test_a_small_shift_over_a_long_talk_is_not_a_new_speaker():
    early, late = Voice.of(frames(1, 20_000)), [Voice.of(frames(1, 20_000, take=1) + 0.3)]
    assert delta_bic(early, late, drift=0) < 0 < delta_bic(early, late)


@given(st.lists(st.integers(0, 4), max_size=12))
def test_speakers_are_numbered_in_the_order_of_their_first_words(speakers):
    order = list(dict.fromkeys(speakers))
    assert numbered(speakers) == [order.index(speaker) for speaker in speakers]


def test_contrast_shows_a_voice_that_follows_the_picture_though_too_alike_to_part():
    def contrasts(shift):
        voices = [Voice.of(frames(1, 300, take) + shift * (take % 2)) for take in range(4)]
        assert (delta_bic(voices[0], voices[1:]) > 0).all()
        return voice_contrasts([0, 1, 9, 0, 1], [*voices[:2], None, *voices[2:]])

    assert contrasts(0)[:3] == [None] * 3
    assert max(contrasts(0)[3:]) < 0.1
    assert min(contrasts(0.7)[3:]) > 0.3


def test_speaker_is_known_again_many_minutes_later():
    speakers = [0] * 5 + [1] * 150 + [0, 2, 1]
    assert numbered(speakers) == speakers
