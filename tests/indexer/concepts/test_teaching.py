import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.arrays import unit_rows
from catalog.errors import Refused
from indexer.concepts.detector import Detector, fit
from indexer.concepts.encoder import DIMENSIONS
from indexer.concepts.scorer import weigh
from indexer.concepts.teaching import MAX_KEPT, train_detector
from tests.support.concepts import AXES, REFERENCE, keyframe

UNTAUGHT = Detector(AXES[:1])  # of "med"


def pictures(look, count, odds=-9, seed=0):
    """Keyframes that share one look, on which the descriptions give about these odds."""
    noise = np.random.default_rng([look, seed]).normal(0, 0.008, (count, DIMENSIONS))
    vectors = np.tile(keyframe({"med": odds}), (count, 1))
    vectors[:, 100 + look], vectors[:, -2] = vectors[:, -2], 0
    vectors[:, 20:-2] += noise[:, 20:-2]
    return unit_rows(vectors)


def train(videos, detector=UNTAUGHT):
    """From (pictures, present) for each video."""
    lengths = [len(frames) for frames, _ in videos]
    present = np.repeat([label for _, label in videos], lengths)
    sources = np.repeat(np.arange(len(videos)) * 10**15, lengths)
    embeddings = np.concatenate([frames for frames, _ in videos])
    return train_detector(detector, REFERENCE, embeddings, present, sources)


def test_teaching_finds_what_was_missed_and_drops_what_was_mistaken():
    missed = [(pictures(0, 10, seed=seed), True) for seed in range(3)]
    mistaken = [(pictures(1, 10, odds=1, seed=seed), False) for seed in range(3)]
    training = train(missed + mistaken)
    assert (training.before.f1, training.after.f1, training.improved) == (0, 1, True)
    unseen = np.concatenate([pictures(0, 1, seed=9), pictures(1, 1, 1, seed=9), pictures(2, 1)])
    taught, untaught = weigh([training.detector, UNTAUGHT], REFERENCE, unseen).odds
    assert taught[0] > 0 > -4 > taught[1]
    assert taught[2] == pytest.approx(untaught[2], abs=0.2)


def test_videos_that_share_nothing_show_no_gain_even_when_taught_before():
    videos = [(pictures(look, 10), look < 3) for look in range(6)]
    training = train(videos, train(videos).detector)
    assert (training.before.recall, training.after.recall, training.improved) == (0, 0, False)


def test_precision_is_unknown_without_absent_pictures():
    training = train([(pictures(0, 1, seed=seed), True) for seed in range(2)])
    assert (training.after.precision, training.after.recall) == (None, 1)
    assert training.improved


@pytest.mark.parametrize("showing", [0, 1])
def test_too_few_videos_are_refused(showing):
    with pytest.raises(Refused, match=f"at least 2 videos .* has it in {showing}"):
        train([(pictures(look, 30), look < showing) for look in range(3)])


def test_long_video_does_not_crowd_out_a_rare_look():
    training = train([(pictures(0, 2 * MAX_KEPT), True), (pictures(1, 1), True)])
    assert len(training.detector.examples) == MAX_KEPT
    assert weigh([training.detector], REFERENCE, pictures(1, 1, seed=1)).odds[0, 0] > 0


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(-9, 5), st.booleans()), min_size=1))
def test_no_lesson_lifts_a_doubt(lessons):
    examples = np.concatenate([pictures(look, 1, odds) for look, odds, _ in lessons])
    taught = fit(UNTAUGHT, REFERENCE.lexicon, examples, np.array([label for *_, label in lessons]))
    before, after = weigh([UNTAUGHT, taught], REFERENCE, examples).doubt
    assert after[before].all()
