from itertools import pairwise

import pytest

from ops.cli.jobs import _progress
from service.worker.time_left import TimeLeft
from shotbase.v1.jobs_pb2 import Job


def test_a_skipped_part_and_a_slow_start_do_not_sway_the_estimate():
    steps = [(0, 0), (1, 0.35), (40, 0.36), (42, 0.37), (44, 0.38), (46, 0.39), (48, 0.4)]
    left = TimeLeft()

    told = [
        left.after(now - then, before, after) for (then, before), (now, after) in pairwise(steps)
    ]

    assert told[:2] == [None, None]
    assert told[-1] == pytest.approx(120)


def test_the_list_of_jobs_tells_the_time_left_once_it_is_known():
    assert _progress(Job(progress=0.4)) == "40%"
    assert _progress(Job(progress=0.4, seconds_left=125.3)) == "40%, 2:05 left"
