import pytest

from catalog.vocabulary import ignore_progress
from ops.bench.workers.crashes import FAULTS, crash_report


@pytest.mark.usefixtures("encoder")
def test_a_kill_of_each_process_loses_and_exposes_nothing():
    report = crash_report(kills=3, seed=0, progress=ignore_progress)
    assert report["faults"] == [dict.fromkeys(FAULTS, 0)], report
    assert report["kills"] == [{"worker": 1, "server": 1, "postgres": 1}]
    assert all(report["workload"][0][kind] for kind in ("uploads", "hits_checked"))
