import pytest

from benchmarks.mining.montage import RATE
from benchmarks.workers.crashes import FAULTS, compare, crash_report
from benchmarks.workers.workload import Moment, Workload
from catalog.vocabulary import ignore_progress
from tests.support.jobs import OPEN_POLICY, work_off
from tests.support.servers import add_filed


@pytest.mark.usefixtures("encoder")
def test_a_kill_of_each_process_loses_and_exposes_nothing():
    report = crash_report(kills=3, seed=0, progress=ignore_progress)
    assert report["faults"] == [dict.fromkeys(FAULTS, 0)], report
    assert report["kills"] == [{"worker": 1, "server": 1, "postgres": 1}]
    assert all(report["workload"][0][kind] for kind in ("uploads", "hits_checked"))


def test_the_checks_notice_a_lost_write_and_an_exposed_shot(library, server, tmp_path):
    add_filed(library, "a.mp4", ["sport"])
    server.apply(OPEN_POLICY)
    workload = Workload(tmp_path, seed=0)
    workload.ledger.uploads.add("0" * 16)
    workload.ledger.denies["never-stored"] = Moment(server.admin.videos()[0].video_id, 0.5)
    workload.read(server.user("ann", "student"))
    with library.engine.connect() as connection:
        faults = compare(connection, workload.ledger)["faults"]
    assert faults == [dict.fromkeys(FAULTS, 0) | {"lost": 2, "exposed": 1}]


def test_the_check_of_exports_tells_a_masked_shot_from_an_exposed_one(library, server, tmp_path):
    workload = Workload(tmp_path, seed=0)
    video, ledger = workload.new_clip(tmp_path / "a.mp4"), workload.ledger
    server.admin.upload(tmp_path / "a.mp4")
    work_off(library)
    server.apply(f"""
        roles: [student]
        rules:
          - {{allow: all, roles: [student], level: export}}
          - {{mask: {{video: '{video}', start: 1}}, region: [0, 0, 1, 1], roles: [student]}}
    """)
    ann = server.user("ann", "student")

    ledger.masks["stored"] = Moment(video, 1.5)
    workload.export(ann, video)
    assert (ledger.frames_checked, ledger.shots_copied, ledger.exposed) == (2 * RATE, 1, 0)
    ledger.masks["never-stored"] = Moment(video, 0.5)
    workload.export(ann, video)
    assert ledger.exposed == 1
