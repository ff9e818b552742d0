from itertools import pairwise

import pytest

from service.worker.time_left import TimeLeft


def test_a_skipped_part_and_a_slow_start_do_not_sway_the_estimate():
    steps = [(0, 0), (1, 0.35), (40, 0.36), (42, 0.37), (44, 0.38), (46, 0.39), (48, 0.4)]
    left = TimeLeft()

    told = [
        left.after(now - then, before, after) for (then, before), (now, after) in pairwise(steps)
    ]

    assert told[:2] == [None, None]
    assert told[-1] == pytest.approx(120)
