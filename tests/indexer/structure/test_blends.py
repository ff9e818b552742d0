import numpy as np
import pytest

from benchmarks.mining.montage import joined
from indexer.structure.blends import mixed_frames
from indexer.structure.transitions.spans import Transition
from tests.support.signatures import signatures_of
from tests.support.videos import pan

LENGTH = 29
SHARES = np.arange(1, LENGTH + 1) / (LENGTH + 1)


def shots():
    """Two that move, the second in other colours."""
    return pan(1, 80), [picture // np.uint8([1, 2, 3]) for picture in pan(2, 80)]


@pytest.mark.parametrize("kind", ["dissolve", "eased dissolve", "wipe", "soft wipe", "push"])
@pytest.mark.parametrize("found", [(54, 54), (50, 58), (60, 69)])
def test_a_transition_is_measured_whole_however_little_of_it_was_found(kind, found):
    old, new = shots()
    between = [joined(kind, *each) for each in zip(old[40:], new, SHARES, strict=False)]
    frames = signatures_of(old[:40] + between + new[LENGTH:])
    start, stop = mixed_frames(frames, Transition(*found))
    assert 40 - 15 <= start <= 40
    assert 69 <= stop <= 69 + 15


def test_a_clean_cut_between_moving_shots_has_no_mixed_frame():
    old, new = shots()
    frames = signatures_of(old[:40] + new)
    assert mixed_frames(frames, Transition(40, 40)) == (40, 40)
