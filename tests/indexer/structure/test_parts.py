import numpy as np
import pytest

from benchmarks.mining.denials import open_frames
from catalog.shots import Shot
from catalog.vocabulary import Span
from indexer.structure.blends import Blend
from indexer.structure.parts import blend_parts

PARTS = [Shot(0, 0, 4, 4), Shot(4, 4, 6, 6, True), Shot(6, 6, 10, 10, True)]


@pytest.mark.parametrize(("boundary", "denied"), [(4, 0), (6, 2)])
def test_a_blend_that_overruns_a_part_is_withheld_whole(boundary, denied):
    parts, part_of = blend_parts(PARTS, np.arange(3), [Blend(Span(boundary, boundary), Span(3, 7))])
    shown = open_frames(parts, np.arange(len(parts)) != part_of[denied], np.arange(10.0))
    assert not shown[3:7].any()


def test_parts_with_frames_of_their_own_stay_apart():
    parts, part_of = blend_parts(PARTS, np.arange(3), [Blend(Span(4, 4), Span(3, 5))])
    assert [(part.blend_in, part.blend_start) for part in parts] == [(0, 3), (1, 6), (0, 10)]
    assert part_of.tolist() == [0, 1, 2]
