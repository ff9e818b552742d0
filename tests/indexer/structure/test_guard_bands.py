import pytest

from catalog.shots import Shot
from indexer.structure.guard_bands import with_guard_band


@pytest.mark.parametrize(
    ("start", "blend_start", "guarded"), [(0, 10, 10), (0, 9.8, 9.3), (0, 7, 5.8), (8, 9, 8.5)]
)
def test_band_grows_with_the_transition_and_leaves_half_of_the_shot(start, blend_start, guarded):
    shot = with_guard_band(Shot(0, start, 10, blend_start))
    assert (shot.start, shot.blend_start, shot.end) == pytest.approx((start, guarded, 10))
